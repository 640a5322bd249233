"""Eight float64 numbers as one value in compiled code, so that kernels use vector instructions.

numba's own vectoriser gives up on loops as short as the number of clusters, and on exp and log.
LLVM maps a `Lanes` to the registers that the processor has. Arithmetic may mix lanes and numbers.
"""

import operator
from collections.abc import Callable
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from sampler import hooks

WIDTH = 8
Lanes = Any
"""For annotations: the values exist in compiled code only."""

_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(64), WIDTH)
_FUSE = ("contract",)


class _LanesType(types.Type):
    def __init__(self) -> None:
        super().__init__("Lanes")


_LANES = _LanesType()


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        super().__init__(manager, numba_type, _FLOATS)


def padded(size: int) -> int:
    """The next multiple of the width."""
    return -(-size // WIDTH) * WIDTH


def aligned(*shape: int, fill: float = 0.0, dtype: Any = np.float64) -> np.ndarray:
    """An array whose last axis is padded to whole lanes, and whose rows start on cache lines."""
    shape = (*shape[:-1], padded(shape[-1]))
    size = int(np.prod(shape))
    memory = np.full(size + 64, fill, dtype)
    return memory[-memory.ctypes.data % 64 // memory.itemsize :][:size].reshape(shape)


def _as_lanes(context: Any, builder: Any, value: Any, numba_type: Any) -> Any:
    if numba_type == _LANES:
        return value
    number = context.cast(builder, value, numba_type, types.float64)
    first = builder.insert_element(_FLOATS(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        typed = zip(values, signature.args, strict=True)
        return emit(builder, *(_as_lanes(context, builder, *pair) for pair in typed))

    return lower


def _operator(instruction: str, *functions: Any) -> None:
    def typer(left: Any, right: Any) -> Any:
        return _LANES if _LANES in (left, right) else None

    for function in functions:
        type_callable(function)(lambda context: typer)
        for operands in ((_LanesType, _LanesType), (_LanesType, types.Number), (types.Number, _LanesType)):
            lower_builtin(function, *operands)(
                _lowering(lambda builder, a, b: getattr(builder, instruction)(a, b, flags=_FUSE))
            )


_operator("fadd", operator.add, operator.iadd)
_operator("fsub", operator.sub, operator.isub)
_operator("fmul", operator.mul, operator.imul)
_operator("fdiv", operator.truediv)


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    """The lanes that start at `array[index]`, unchecked."""
    array_type, index_type = signature.args[:2]
    array = context.make_array(array_type)(context, builder, values[0])
    if isinstance(index_type, types.BaseTuple):
        parts = zip(hooks.unpack_tuple(builder, values[1]), index_type, strict=True)
    else:
        parts = zip([values[1]], [index_type], strict=True)
    index = [context.cast(builder, value, kind, types.intp) for value, kind in parts]
    pointer = hooks.element_pointer(context, builder, array_type, array, index)
    return builder.bitcast(
        pointer, ir.VectorType(context.get_data_type(array_type.dtype), WIDTH).as_pointer()
    )


@intrinsic
def load(_: Any, array: Any, index: Any) -> Any:
    """The eight numbers from `array[index]` on, along the last axis."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        stored = builder.load(_address(context, builder, signature, values), align=1)
        if array.dtype == types.float64:
            return stored
        return (builder.fpext if array.dtype == types.float32 else builder.sitofp)(stored, _FLOATS)

    return _LANES(array, index), lower


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write eight numbers into a float64 array from `array[index]` on."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=1)

    return types.void(array, index, _LANES), lower


@intrinsic
def broadcast(_: Any, number: Any) -> Any:
    """The number in every lane."""
    return _LANES(number), _lowering(lambda builder, lanes: lanes)


@intrinsic
def count_from(_: Any, start: Any) -> Any:
    """start, start + 1, ..."""
    return _LANES(start), _lowering(lambda builder, lanes: builder.fadd(lanes, _FLOATS(list(range(WIDTH)))))


def _choice(comparison: str) -> Any:
    def emit(builder: Any, left: Any, right: Any, yes: Any, no: Any) -> Any:
        return builder.select(builder.fcmp_ordered(comparison, left, right), yes, no)

    @intrinsic
    def choose(_: Any, left: Any, right: Any, yes: Any, no: Any) -> Any:
        return _LANES(left, right, yes, no), _lowering(emit)

    return choose


if_less = _choice("<")
"""`yes if left < right else no`, lane by lane."""
if_equal = _choice("==")


def _larger(builder: Any, left: Any, right: Any) -> Any:
    return builder.select(builder.fcmp_ordered(">", left, right), left, right)


@intrinsic
def maximum(_: Any, left: Any, right: Any) -> Any:
    return _LANES(left, right), _lowering(_larger)


@intrinsic
def minimum(_: Any, left: Any, right: Any) -> Any:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", left, right), left, right)

    return _LANES(left, right), _lowering(emit)


def _reduction(combine: Callable[..., Any]) -> Any:
    def emit(builder: Any, lanes: Any) -> Any:
        for distance in (4, 2, 1):
            partners = ir.VectorType(ir.IntType(32), WIDTH)([lane ^ distance for lane in range(WIDTH)])
            lanes = combine(builder, lanes, builder.shuffle_vector(lanes, lanes, partners))
        return builder.extract_element(lanes, ir.IntType(32)(0))

    @intrinsic
    def reduce(_: Any, lanes: Any) -> Any:
        return types.float64(_LANES), _lowering(emit)

    return reduce


total = _reduction(lambda builder, left, right: builder.fadd(left, right))
largest = _reduction(_larger)


@intrinsic
def power_of_two(_: Any, exponent: Any) -> Any:
    """2 ** exponent for whole exponents from -1022 to 1023, and 0 for -1023."""

    def emit(builder: Any, lanes: Any) -> Any:
        low_bits = builder.bitcast(builder.fadd(lanes, _FLOATS([2.0**52 + 1023] * WIDTH)), _BITS)
        return builder.bitcast(builder.shl(low_bits, _BITS([52] * WIDTH)), _FLOATS)

    return _LANES(_LANES), _lowering(emit)


@intrinsic
def exponent_of(_: Any, positive: Any) -> Any:
    """floor(log2(x)) for positive normal numbers."""

    def emit(builder: Any, lanes: Any) -> Any:
        field = builder.lshr(builder.bitcast(lanes, _BITS), _BITS([52] * WIDTH))
        shifted = builder.bitcast(builder.or_(field, _BITS([0x433 << 52] * WIDTH)), _FLOATS)
        return builder.fsub(shifted, _FLOATS([2.0**52 + 1023] * WIDTH))

    return _LANES(_LANES), _lowering(emit)


@intrinsic
def sqrt(_: Any, lanes: Any) -> Any:
    def emit(builder: Any, lanes: Any) -> Any:
        kind = ir.FunctionType(_FLOATS, [_FLOATS])
        return builder.call(hooks.declare_llvm_function(builder.module, kind, "llvm.sqrt.v8f64"), [lanes])

    return _LANES(_LANES), _lowering(emit)
