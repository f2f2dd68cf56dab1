"""Processor instructions that Numba has no name for. They can be called only from kernels.

LLVM gives each the best code that the machine has.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.extending import intrinsic

_FLOATS = ir.VectorType(ir.FloatType(), 64)


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    data = context.make_array(signature.args[0])(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _FLOATS.as_pointer())


def _repeated(builder: Any, number: Any) -> Any:
    one = builder.insert_element(_FLOATS(None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), 64)(None))


def _lowest(typing: Any, word: Any) -> Any:
    """The index of a word's lowest set bit."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.uint64), emit


def _population(typing: Any, word: Any) -> Any:
    """The number of a word's set bits."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.ctpop(arguments[0])

    return types.int64(types.uint64), emit


def _add_where(typing: Any, array: Any, start: Any, word: Any, amount: Any) -> Any:
    """Add an amount to those of 64 floats, from `start` on, whose bits are set."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        address = _address(context, builder, signature, arguments)
        chosen = builder.bitcast(arguments[2], ir.VectorType(ir.IntType(1), 64))
        old = builder.load(address, align=4)
        new = builder.fadd(old, _repeated(builder, arguments[3]))
        builder.store(builder.select(chosen, new, old), address, align=4)

    return types.void(array, types.int64, types.uint64, types.float32), emit


def _above(typing: Any, array: Any, start: Any, floor: Any) -> Any:
    """A word with a bit for each of 64 floats, from `start` on, that is above a floor."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats = builder.load(_address(context, builder, signature, arguments), align=4)
        higher = builder.fcmp_ordered(">", floats, _repeated(builder, arguments[2]))
        return builder.bitcast(higher, ir.IntType(64))

    return types.uint64(array, types.int64, types.float32), emit


lowest: Any = intrinsic(_lowest)
population: Any = intrinsic(_population)
add_where: Any = intrinsic(_add_where)
above: Any = intrinsic(_above)
