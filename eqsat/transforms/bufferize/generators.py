"""Converts tensor.generate and tensor.pad whose bodies have side effects to linalg.generic.

Such an op is not an e-node, so the rules that decompose the pure ones cannot match it.
"""

from eqsat.dialects import effects
from eqsat.ir import affine, attributes
from eqsat.ir.attributes import Attributes
from eqsat.ir.operation import Block, Op, Value, create_op, walk
from eqsat.ir.types import BOOL, DYNAMIC, INDEX, Type, get_element_type, get_shape
from eqsat.kernels import regions

_UNSIGNED_LESS_THAN = {"predicate": attributes.create_integer(6)}


def convert_effectful_generators(block: Block) -> None:
    ops: list[Op] = []
    for op in block.ops:
        if op.name in ("tensor.generate", "tensor.pad") and not effects.is_memory_effect_free(op):
            if op.name == "tensor.pad":
                ops += _convert_pad_to_generate(op)
            ops.append(_convert_generate_to_generic(op))
        ops.append(op)
    block.ops = ops


def _convert_generate_to_generic(op: Op) -> Op:
    """Convert `op` in place, and return the tensor.empty that must precede it."""
    indices = [regions.create_loop_index(axis) for axis in range(len(op.body.arguments))]
    value_map = {argument: index.result for argument, index in zip(op.body.arguments, indices, strict=True)}
    for nested in walk(op):
        nested.operands = [value_map.get(value, value) for value in nested.operands]
    empty = create_op("tensor.empty", op.operands, [op.result.type], location=op.location)
    op.body.ops[-1].name = "linalg.yield"
    op.regions = [[Block([Value(get_element_type(op.result.type))], [*indices, *op.body.ops])]]
    op.name, op.operands, op.maps = "linalg.generic", [empty.result], (affine.get_identity_map(len(indices)),)
    op.attributes = regions.get_structure_attributes(op.maps, (False,) * len(indices), 1)
    return empty


def _convert_pad_to_generate(op: Op) -> list[Op]:
    """Convert `op` in place, and return the ops that must precede it. Its body still executes only for the padding."""
    (source,), lows, highs = op.get_operand_groups()
    outer_ops: list[Op] = []
    inner_ops: list[Op] = []

    def append(
        ops: list[Op], name: str, operands: list[Value], result_type: Type, op_attributes: Attributes | None = None
    ) -> Value:
        ops.append(create_op(name, operands, [result_type], op_attributes, location=op.location))
        return ops[-1].result

    def to_value(entry: int | Value, entry_type: Type = INDEX) -> Value:
        if isinstance(entry, Value):
            return entry
        return append(
            outer_ops, "arith.constant", [], entry_type, {"value": attributes.create_integer(entry, entry_type)}
        )

    sizes, indices, is_inside = [], [], to_value(1, BOOL)
    paddings = zip(op.get_mixed_values("static_low", lows), op.get_mixed_values("static_high", highs), strict=True)
    for axis, (low, high) in enumerate(map(to_value, padding) for padding in paddings):
        size = append(outer_ops, "tensor.dim", [source, to_value(axis)], INDEX)
        if get_shape(op.result.type)[axis] == DYNAMIC:
            source_end = append(outer_ops, "arith.addi", [size, low], INDEX)
            sizes.append(append(outer_ops, "arith.addi", [source_end, high], INDEX))
        indices.append(append(inner_ops, "arith.subi", [op.body.arguments[axis], low], INDEX))
        is_in_bounds = append(inner_ops, "arith.cmpi", [indices[-1], size], BOOL, _UNSIGNED_LESS_THAN)
        is_inside = append(inner_ops, "arith.andi", [is_inside, is_in_bounds], BOOL)
    extract = create_op("tensor.extract", [source, *indices], [get_element_type(source.type)], location=op.location)
    op.body.ops[-1].name = "scf.yield"
    branch_regions = [[Block([], [extract, create_op("scf.yield", extract.results)])], [Block([], op.body.ops)]]
    branch = create_op("scf.if", [is_inside], [extract.result.type], None, branch_regions, op.location)
    op.body.ops = [*inner_ops, branch, create_op("tensor.yield", branch.results)]
    op.name, op.operands, op.attributes = "tensor.generate", sizes, {}
    return outer_ops
