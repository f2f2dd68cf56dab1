"""Processor instructions that Numba has no name for. They can be called only from kernels.

LLVM gives each the best code that the machine has. A vector is 64 floats, 64 short integers or
8 words, held in registers; `+` adds vectors of floats, and `&`, `|`, `^`, `<<` and `>>` work on
those of words.
"""

import operator
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

WORDS = 8  # In a vector.
unsigned: Any = np.uint64  # An index of this type is not tested for being negative.

_CODES = {
    types.float32: ir.VectorType(ir.FloatType(), 64),
    types.int16: ir.VectorType(ir.IntType(16), 64),
    types.uint64: ir.VectorType(ir.IntType(64), WORDS),
}


class _Vector(types.Type):  # type: ignore[misc]
    def __init__(self, item: Any) -> None:
        self.item = item
        super().__init__(f"vector({item})")


class _VectorModel(models.PrimitiveModel):  # type: ignore[misc]
    def __init__(self, manager: Any, vector: _Vector) -> None:
        super().__init__(manager, vector, _CODES[vector.item])


register_model(_Vector)(_VectorModel)


def _define(operation: Any, instruction: str) -> None:
    def result(a: Any, b: Any) -> Any:
        return a if isinstance(a, _Vector) and a == b else None

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return getattr(builder, instruction)(*arguments)

    type_callable(operation)(lambda context: result)
    lower_builtin(operation, _Vector, _Vector)(emit)


_define(operator.add, "fadd")
_define(operator.and_, "and_")
_define(operator.or_, "or_")
_define(operator.xor, "xor")
_define(operator.lshift, "shl")
_define(operator.rshift, "lshr")


def _address(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
    array = signature.args[0]
    data = context.make_array(array)(context, builder, arguments[0]).data
    return builder.bitcast(builder.gep(data, [arguments[1]]), _CODES[array.dtype].as_pointer())


def _repeated(builder: Any, number: Any, item: Any) -> Any:
    one = builder.insert_element(_CODES[item](None), number, ir.IntType(32)(0))
    return builder.shuffle_vector(one, one, ir.VectorType(ir.IntType(32), one.type.count)(None))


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


def _load(typing: Any, array: Any, start: Any) -> Any:
    """The vector that begins at an item of a contiguous array, counted as if it were flat."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.load(_address(context, builder, signature, arguments), align=4)

    return _Vector(array.dtype)(array, types.int64), emit


def _gather(typing: Any, array: Any, start: Any, step: Any) -> Any:
    """The vector of words that begins as `load`'s does, but takes them `step` items apart."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        vector, at = _CODES[types.uint64](None), arguments[1]
        for index in range(WORDS):
            word = builder.load(builder.gep(data, [at]))
            vector = builder.insert_element(vector, word, ir.IntType(32)(index))
            at = builder.add(at, arguments[2])
        return vector

    return _Vector(types.uint64)(array, types.int64, types.int64), emit


def _store(typing: Any, array: Any, start: Any, vector: Any) -> Any:
    """Write a vector where `load` would read it."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        builder.store(arguments[2], _address(context, builder, signature, arguments), align=4)

    return types.void(array, types.int64, _Vector(array.dtype)), emit


def _spread(typing: Any, number: Any) -> Any:
    """A vector that repeats a number."""
    item = types.float32 if isinstance(number, types.Float) else number
    item = item if item in _CODES else types.uint64

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return _repeated(builder, arguments[0], item)

    return _Vector(item)(item), emit


def _add_where(typing: Any, vector: Any, word: Any, amount: Any) -> Any:
    """A vector with an amount added to those numbers whose bits are set in a word."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        chosen = builder.bitcast(arguments[1], ir.VectorType(ir.IntType(1), 64))
        add = builder.fadd if vector.item == types.float32 else builder.add
        added = add(arguments[0], _repeated(builder, arguments[2], vector.item))
        return builder.select(chosen, added, arguments[0])

    return vector(vector, types.uint64, vector.item), emit


def _scaled(typing: Any, integers: Any, factor: Any) -> Any:
    """A vector of short integers as floats, each multiplied by a factor."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floats = builder.sitofp(arguments[0], _CODES[types.float32])
        return builder.fmul(floats, _repeated(builder, arguments[1], types.float32))

    return _Vector(types.float32)(integers, types.float32), emit


def _above(typing: Any, floats: Any, floor: Any) -> Any:
    """A word with a bit for each float of a vector that is above a floor."""

    def emit(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        floors = _repeated(builder, arguments[1], types.float32)
        return builder.bitcast(builder.fcmp_ordered(">", arguments[0], floors), ir.IntType(64))

    return types.uint64(floats, types.float32), emit


lowest: Any = intrinsic(_lowest)
population: Any = intrinsic(_population)
load: Any = intrinsic(_load)
gather: Any = intrinsic(_gather)
store: Any = intrinsic(_store)
spread: Any = intrinsic(_spread)
add_where: Any = intrinsic(_add_where)
scaled: Any = intrinsic(_scaled)
above: Any = intrinsic(_above)
