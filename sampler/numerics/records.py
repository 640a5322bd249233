"""NamedTuples that compiled code passes by reference.

numba passes a tuple field by field, and an array as seven or more numbers. A model would then be hundreds of
arguments to every function, which takes longer to compile than all of its arithmetic.
"""

from typing import Any

from llvmlite import ir
from numba import typeof, types
from numba.extending import NativeValue, infer_getattr, lower_getattr_generic, models, register_model, unbox

from sampler import hooks


class RecordType(types.Type):
    """A pointer to the fields, which are never changed. A field that is a NamedTuple is a record too."""

    def __init__(self, value: Any) -> None:
        self.instance_class = type(value)
        self.fields = {name: _type_of_field(field) for name, field in value._asdict().items()}
        super().__init__(self.instance_class.__name__)

    @property
    def key(self) -> tuple:
        return self.instance_class, *self.fields.values()

    @property
    def mangling_args(self) -> tuple:
        return self.name, tuple(self.fields.values())


def _type_of_field(value: Any) -> Any:
    numba_type = typeof(value)
    return RecordType(value) if isinstance(numba_type, types.BaseNamedTuple) else numba_type


@register_model(RecordType)
class RecordModel(models.PrimitiveModel):
    def __init__(self, manager: Any, record: RecordType) -> None:
        super().__init__(manager, record, ir.IntType(8).as_pointer())


@infer_getattr
class _Fields(hooks.AttributeTemplate):
    key = RecordType

    def generic_resolve(self, record: RecordType, name: str) -> Any:
        return record.fields.get(name)


def _layout(context: Any, record: RecordType) -> Any:
    return ir.LiteralStructType([context.get_value_type(field) for field in record.fields.values()])


@lower_getattr_generic(RecordType)
def _read_field(context: Any, builder: Any, record: RecordType, pointer: Any, name: str) -> Any:
    """LLVM is told that the field never changes, so that a loop need not read it again."""
    place = [ir.IntType(32)(0), ir.IntType(32)(list(record.fields).index(name))]
    fields = builder.bitcast(pointer, _layout(context, record).as_pointer())
    field = builder.load(builder.gep(fields, place, inbounds=True))
    field.set_metadata("invariant.load", builder.module.add_metadata([]))
    return hooks.borrowed(context, builder, record.fields[name], field)


@unbox(RecordType)
def _from_python(record: RecordType, value: Any, unboxer: Any) -> NativeValue:
    """The fields lie on the stack of the call from Python, so a record must not be returned or kept."""
    builder = unboxer.builder
    fields = unboxer.unbox(types.Tuple(list(record.fields.values())), value)
    with builder.goto_entry_block():
        memory = builder.alloca(fields.value.type)
    builder.store(fields.value, memory)
    address = builder.bitcast(memory, ir.IntType(8).as_pointer())
    # An empty instruction hides the address, or LLVM could move the reads of the fields before this store.
    hide = ir.InlineAsm(ir.FunctionType(address.type, [address.type]), "", "=r,0,~{memory}", side_effect=True)
    return NativeValue(builder.call(hide, [address]), fields.is_error, fields.cleanup)
