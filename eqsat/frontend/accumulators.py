"""Sums of f16 and bf16 values accumulate in f32, as they do in PyTorch and XLA.

The conversion passes accumulate in the result type, in which a bf16 sum of ones stops at 256.
"""

from eqsat.frontend.builder import Builder, replace_ops
from eqsat.ir import affine, types
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import get_element_type, get_shape

_F32 = types.get_named_type("f32")
_NARROW_TYPES = (types.get_named_type("f16"), types.get_named_type("bf16"))


def widen_accumulators(program: Op) -> None:
    replace_ops(program, _is_narrow_sum, _widen_sum)


def _is_narrow_sum(op: Op) -> bool:
    if op.maps is None or len(op.results) != 1 or get_element_type(op.result.type) not in _NARROW_TYPES:
        return False
    *arithmetic, _ = op.body.ops
    return [inner.name for inner in arithmetic] in (["arith.addf"], ["arith.mulf", "arith.addf"]) and op.body.arguments[
        -1
    ] in arithmetic[-1].operands


def _widen_sum(builder: Builder, op: Op) -> list[Value]:
    def compute_in_f32(*arguments: Value) -> list[Value]:
        mapping = dict(zip(op.body.arguments, arguments, strict=True))
        for inner in op.body.ops[:-1]:
            operands = [builder.convert(mapping.get(operand, operand), _F32) for operand in inner.operands]
            mapping[inner.result] = builder.apply(inner.name, *operands)
        return [mapping[operand] for operand in op.body.ops[-1].operands]

    *inputs, output = op.operands
    accumulator = _convert_tensor(builder, output, _F32)
    argument_types = [argument.type for argument in op.body.arguments[:-1]]
    body = builder.create_block([*argument_types, _F32], "linalg.yield", compute_in_f32)
    widened = builder.create(op.name, [*inputs, accumulator], [accumulator.type], op.attributes, [body])
    return [_convert_tensor(builder, widened.result, get_element_type(output.type))]


def _convert_tensor(builder: Builder, tensor: Value, element_type: types.Type) -> Value:
    sizes = builder.get_sizes(tensor)
    if tensor.op is not None and tensor.op.name == "linalg.fill" and tensor.op.operands[0].type in _NARROW_TYPES:
        return builder.create_filled(sizes, builder.convert(tensor.op.operands[0], element_type))
    identity = affine.get_identity_map(len(get_shape(tensor.type)))
    output = (builder.create_empty(sizes, element_type), identity)
    return builder.create_generic([(tensor, identity)], [output], lambda x, _: [builder.convert(x, element_type)])[0]
