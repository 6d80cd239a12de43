"""Constants, selects and casts that keep the bits, for any element type."""

from typing import Any

import numpy as np

from eqsat.backend.builder import Operand
from eqsat.backend.descriptors import NativeValue, flatten_types, unflatten_values
from eqsat.backend.emitter import Emitter, register_lowering
from eqsat.backend.llvm_types import UnsupportedError, convert_type
from eqsat.ir.operation import Op
from eqsat.ir.types import BOOL
from eqsat.mlir.elements import split_shaped_type, to_array


@register_lowering("arith.constant", "index.constant", "index.bool.constant", "util.unfoldable_constant")
def _lower_constant(emitter: Emitter, op: Op) -> Operand:
    result_type, value = convert_type(op.result.type), op.get("value")
    if isinstance(value, int):
        return int(value)
    return result_type.format_array(np.asarray(to_array(op.attributes["value"], op.result.type)))


@register_lowering("ub.poison")
def _lower_poison(emitter: Emitter, op: Op) -> NativeValue:
    """Any value refines poison. Zero keeps LLVM from deleting the code around a use."""
    fields = ["zeroinitializer"] * len(flatten_types([op.result.type]))
    return unflatten_values(emitter, [op.result.type], fields)[0]


@register_lowering("arith.select")
def _lower_select(emitter: Emitter, op: Op, condition: Operand, if_true: Any, if_false: Any) -> NativeValue:
    result_type = op.result.type
    if op.operands[0].type is not BOOL:
        llvm_type, condition_type = convert_type(result_type), convert_type(op.operands[0].type)
        return emitter.emit(f"select {condition_type} {condition}, {llvm_type} {if_true}, {llvm_type} {if_false}")
    choices = zip(
        flatten_types([result_type]), emitter.flatten(op.operands[1:2]), emitter.flatten(op.operands[2:]), strict=True
    )
    fields = [emitter.emit_select(condition, *choice) for choice in choices]
    return unflatten_values(emitter, [result_type], fields)[0]


@register_lowering("arith.bitcast", "vector.bitcast")
def _lower_bitcast(emitter: Emitter, op: Op, value: Operand) -> Operand:
    return emitter.emit(f"bitcast {convert_type(op.operands[0].type)} {value} to {convert_type(op.result.type)}")


@register_lowering("builtin.unrealized_conversion_cast")
def _lower_signedness_cast(emitter: Emitter, op: Op, *values: Operand) -> Operand:
    value_types = [value.type for value in (*op.operands, *op.results)]
    are_integers = all(split_shaped_type(value_type)[1].text.lstrip("su").startswith("i") for value_type in value_types)
    if len(values) != 1 or len(op.results) != 1 or not are_integers or len(set(map(convert_type, value_types))) > 1:
        raise UnsupportedError("only a cast between signed, unsigned and signless integers is supported")
    return values[0]


@register_lowering("util.optimization_barrier", "util.assume.int", "memref.assume_alignment")
def _lower_identity(emitter: Emitter, op: Op, *values: NativeValue) -> list[NativeValue]:
    return list(values)
