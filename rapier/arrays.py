"""Array types, and the decorator that compiles a function over them."""

from collections.abc import Callable
from contextlib import suppress
from typing import Any, TypeVar, cast

import numba
import numpy as np
from llvmlite import ir
from numba.core import cgutils, types
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.core.runtime import rtsys
from numba.extending import intrinsic
from numpy.typing import NDArray

Ints = NDArray[np.signedinteger[Any]]
Floats = NDArray[np.floating[Any]]
Flags = NDArray[np.bool_]
Bytes = NDArray[np.uint8]
Bits = NDArray[np.uint64]

AHEAD = 64  # How many look-ups before its own a row is fetched.

_Function = TypeVar("_Function", bound=Callable[..., Any])


class _Saver(CompileResultCacheImpl):  # type: ignore[misc]
    """Leaves out the environments that hold nothing, since loading each imports its module."""

    def reduce(self, cres: Any) -> Any:
        *code, environments = super().reduce(cres)
        return *code, tuple(each for each in environments if each.consts)


class _Cache(FunctionCache):  # type: ignore[misc]
    """Loads machine code without first importing all that Numba needs to compile (0.2 s)."""

    _impl_class = _Saver

    def load_overload(self, sig: Any, target_context: Any) -> Any:
        rtsys.initialize(target_context)
        with self._guard_against_spurious_io_errors():
            return self._load_overload(sig, target_context)


def kernel(function: _Function) -> _Function:
    """Compile on first use, and keep the machine code beside the source or in the user's cache."""
    compiled: Any = numba.njit(nogil=True, error_model="numpy")(function)
    with suppress(RuntimeError):  # If no folder can be written, each process compiles for itself.
        compiled._cache = _Cache(function)
    return cast(_Function, compiled)


def helper(function: _Function) -> _Function:
    """Compile a function into the kernels that call it; Python cannot.

    It counts no references, which is most of what slicing costs, so it may not make or return an
    array. One that returns a slice is `inlined`.
    """
    options = {"forceinline": True, "no_cpython_wrapper": True, "no_cfunc_wrapper": True}
    return cast(_Function, numba.njit(error_model="numpy", _nrt=False, **options)(function))


def inlined(function: _Function) -> _Function:
    """Compile a function as if it were written out in each kernel or helper that calls it."""
    return cast(_Function, numba.njit(inline="always")(function))


@intrinsic  # type: ignore[untyped-decorator]
def _prefetch(typing: Any, address: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        pointer, flag = cgutils.voidptr_t, cgutils.int32_t
        kind = ir.FunctionType(ir.VoidType(), [pointer, flag, flag, flag])
        function = builder.module.declare_intrinsic("llvm.prefetch", [pointer], kind)
        builder.call(function, [builder.inttoptr(arguments[0], pointer), flag(0), flag(3), flag(1)])

    return types.void(types.uint64), generate


@helper
def fetch(array: NDArray[Any], row: Any) -> None:
    """Start bringing a row into the processor's cache, so that a later look-up need not wait."""
    _prefetch(np.uint64(array.ctypes.data) + np.uint64(row) * np.uint64(array.strides[0]))


@helper
def ahead(array: NDArray[Any], at: Any) -> Any:
    """Return the item `AHEAD` places on, or the last."""
    return array[min(np.uint64(at) + np.uint64(AHEAD), np.uint64(len(array) - 1))]


def with_room(array: NDArray[Any], size: int, fill: int = 0) -> NDArray[Any]:
    """Return `array`, or a longer copy if it holds fewer than `size` items."""
    if size <= len(array):
        return array
    longer = np.zeros(max(size, 2 * len(array)), array.dtype)  # Takes memory only as it is used.
    if fill:
        longer[:] = fill
    longer[: len(array)] = array
    return longer


def offsets(lengths: Any) -> Ints:
    """Return where each row starts, and where the last ends, for rows of these lengths."""
    return np.concatenate(([0], np.cumsum(lengths, dtype=np.int64)))


def ranges(starts: Ints, stops: Ints) -> Ints:
    """Concatenate `range(start, stop)` for each pair."""
    lengths = stops - starts
    firsts = offsets(lengths)
    return np.arange(firsts[-1]) + np.repeat(starts - firsts[:-1], lengths)
