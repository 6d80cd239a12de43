"""Conversions of floats to narrow integers."""

from eqsat.frontend.builder import Builder, replace_ops
from eqsat.ir import types
from eqsat.ir.operation import Op, Value

_I32 = types.get_named_type("i32")
_NARROW_TYPES = (types.get_named_type("i8"), types.get_named_type("i16"))


def widen_float_conversions(program: Op) -> None:
    """The passes emit `arith.fptosi` for unsigned types too, whose upper half it converts to poison."""

    def convert_through_i32(builder: Builder, op: Op) -> list[Value]:
        wide = builder.create(op.name, op.operands, [_I32]).result
        return builder.create("arith.trunci", [wide], [op.result.type]).results

    replace_ops(program, lambda op: op.name == "arith.fptosi" and op.result.type in _NARROW_TYPES, convert_through_i32)
