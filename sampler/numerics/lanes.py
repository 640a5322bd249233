"""Eight float64 numbers as one value in compiled code, so that kernels use vector instructions.

numba's own vectoriser gives up on loops as short as the number of clusters, and on exp and log.
LLVM maps a `Lanes` to the registers that the processor has. Arithmetic may mix lanes and numbers.
`Singles` are eight float32 numbers, which take half the time. They serve only for bounds.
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
Singles = Any
"""For annotations: the values exist in compiled code only."""

_FLOATS = ir.VectorType(ir.DoubleType(), WIDTH)
_BITS = ir.VectorType(ir.IntType(64), WIDTH)
_FUSE = ("contract",)


class _LanesType(types.Type):
    def __init__(self, name: str, number: Any) -> None:
        self.number = number
        super().__init__(name)


_LANES, _SINGLES = _LanesType("Lanes", types.float64), _LanesType("Singles", types.float32)


@register_model(_LanesType)
class _LanesModel(models.PrimitiveModel):
    def __init__(self, manager: Any, numba_type: Any) -> None:
        number = manager.lookup(numba_type.number).get_value_type()
        super().__init__(manager, numba_type, ir.VectorType(number, WIDTH))


def padded(size: int) -> int:
    """The next multiple of the width."""
    return -(-size // WIDTH) * WIDTH


def aligned(*shape: int, fill: float = 0.0, dtype: Any = np.float64) -> np.ndarray:
    """An array whose last axis is padded to whole lanes, and whose rows start on cache lines."""
    shape = (*shape[:-1], padded(shape[-1]))
    size = int(np.prod(shape))
    memory = np.full(size + 64, fill, dtype)
    return memory[-memory.ctypes.data % 64 // memory.itemsize :][:size].reshape(shape)


def _as_lanes(context: Any, builder: Any, value: Any, numba_type: Any, kind: _LanesType) -> Any:
    if numba_type == kind:
        return value
    number = context.cast(builder, value, numba_type, kind.number)
    first = builder.insert_element(context.get_value_type(kind)(ir.Undefined), number, ir.IntType(32)(0))
    return builder.shuffle_vector(first, first, ir.VectorType(ir.IntType(32), WIDTH)(None))


def _kind(*numba_types: Any) -> _LanesType:
    return _SINGLES if _SINGLES in numba_types else _LANES


def _lowering(emit: Callable[..., Any]) -> Callable[..., Any]:
    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        typed, kind = zip(values, signature.args, strict=True), _kind(signature.return_type, *signature.args)
        return emit(builder, *(_as_lanes(context, builder, *pair, kind) for pair in typed))

    return lower


def _operator(instruction: str, *functions: Any) -> None:
    def typer(left: Any, right: Any) -> Any:
        return _kind(left, right) if {left, right} & {_LANES, _SINGLES} else None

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
def load_singles(_: Any, array: Any, index: Any) -> Any:
    """As `load`, rounding a float64 array."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        stored = builder.load(_address(context, builder, signature, values), align=1)
        return builder.fptrunc(stored, context.get_value_type(_SINGLES))

    return _SINGLES(array, index), lower


@intrinsic
def store(_: Any, array: Any, index: Any, lanes: Any) -> Any:
    """Write eight numbers from `array[index]` on, into an array of their own precision."""
    assert array.dtype == lanes.number

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        builder.store(values[2], _address(context, builder, signature, values), align=1)

    return types.void(array, index, lanes), lower


@intrinsic
def prefetch(_: Any, array: Any, index: Any) -> Any:
    """Start to bring `array[index]` into the processor's cache, without waiting for it."""

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> None:
        address = builder.bitcast(_address(context, builder, signature, values), ir.IntType(8).as_pointer())
        to_read, keep_near, as_data = map(ir.IntType(32), (0, 3, 1))
        arguments = [address, to_read, keep_near, as_data]
        kind = ir.FunctionType(ir.VoidType(), [argument.type for argument in arguments])
        builder.call(hooks.declare_llvm_function(builder.module, kind, "llvm.prefetch.p0"), arguments)

    return types.void(array, index), lower


@intrinsic
def broadcast(_: Any, number: Any) -> Any:
    """The number in every lane."""
    return _LANES(number), _lowering(lambda builder, lanes: lanes)


@intrinsic
def broadcast_singles(_: Any, number: Any) -> Any:
    return _SINGLES(number), _lowering(lambda builder, lanes: lanes)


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
    return _kind(left, right)(left, right), _lowering(_larger)


@intrinsic
def minimum(_: Any, left: Any, right: Any) -> Any:
    def emit(builder: Any, left: Any, right: Any) -> Any:
        return builder.select(builder.fcmp_ordered("<", left, right), left, right)

    return _kind(left, right)(left, right), _lowering(emit)


def _reduction(combine: Callable[..., Any]) -> Any:
    def emit(builder: Any, lanes: Any) -> Any:
        for distance in (4, 2, 1):
            partners = ir.VectorType(ir.IntType(32), WIDTH)([lane ^ distance for lane in range(WIDTH)])
            lanes = combine(builder, lanes, builder.shuffle_vector(lanes, lanes, partners))
        return builder.extract_element(lanes, ir.IntType(32)(0))

    @intrinsic
    def reduce(_: Any, lanes: Any) -> Any:
        return lanes.number(lanes), _lowering(emit)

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
def chord_of_power_of_two(_: Any, exponent: Any) -> Any:
    """2 ** exponent on singles from -126 to 127, interpolated linearly between whole exponents.

    That is how the bits of a float run. The power is convex, so this lies above it, by 6.2% at most.
    """

    def emit(builder: Any, singles: Any) -> Any:
        shifted = builder.fadd(singles, singles.type([127.0] * WIDTH))
        bits = builder.fmul(shifted, singles.type([2.0**23] * WIDTH))
        return builder.bitcast(builder.fptosi(bits, ir.VectorType(ir.IntType(32), WIDTH)), singles.type)

    return _SINGLES(_SINGLES), _lowering(emit)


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
