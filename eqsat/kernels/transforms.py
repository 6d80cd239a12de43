"""The implementation of each `KernelTransform` of `rules/core/kernels.egg`. Rules decide where one applies.

A transformation takes the types of the operands that the rule passed, then its own fields. It returns None if
the op that it would describe does not exist.
"""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from eqsat.ir import affine, attributes, types
from eqsat.ir.attributes import Attributes
from eqsat.ir.operation import Block, Op, Value, create_op
from eqsat.ir.types import BOOL, INDEX, TensorType, Type, get_element_type, get_shape
from eqsat.kernels import lookups, packing, splitting
from eqsat.kernels.builder import KernelBuilder, KernelOperand, OperandTypes
from eqsat.kernels.kernel import Kernel


def copy_kernel(operand_types: OperandTypes, kernel: Kernel) -> KernelBuilder:
    return KernelBuilder.from_kernel(kernel, operand_types)


def generalize_kernel(operand_types: OperandTypes, kernel: Kernel) -> KernelBuilder:
    return replace(KernelBuilder.from_kernel(kernel, operand_types), may_be_named=False)


def fuse_producer(
    operand_types: OperandTypes, consumer: Kernel, operand_index: int, producer: Kernel
) -> KernelBuilder | None:
    """Inline `producer` for input `operand_index` of `consumer`. The consumer's operands come first."""
    outer, inner = (
        KernelBuilder.from_kernel(consumer, operand_types),
        KernelBuilder.from_kernel(producer, operand_types, len(consumer.maps)),
    )
    read, written = outer.inputs[operand_index].map, inner.outputs[0].map
    assert read and written
    before = inner.operands
    inner.change_loops([read.results[written.positions.index(loop)] for loop in range(written.dims)], outer.reductions)
    if any(_becomes_loop_bound(old, new) for old, new in zip(before, inner.operands, strict=True)):
        return None
    outer.replace_uses({outer.inputs[operand_index].argument: inner.yielded[0]})
    outer.inputs += inner.operands
    outer.payload_ops = inner.payload_ops + outer.payload_ops
    return outer


def _becomes_loop_bound(old: KernelOperand, new: KernelOperand) -> bool:
    """Return whether a dimension that may be read only in part would now determine a loop's trip count."""
    if not old.map or not new.map:
        return False
    return any(
        old_dim is None and new_dim is not None
        for old_dim, new_dim in zip(old.map.positions, new.map.positions, strict=True)
    )


def inline_scalar_operand(operand_types: OperandTypes, kernel: Kernel, operand_index: int) -> KernelBuilder:
    """Replace input `operand_index` by a scalar, which the rule passes at the same index."""
    builder = KernelBuilder.from_kernel(kernel, operand_types)
    builder.inputs[operand_index] = replace(builder.inputs[operand_index], map=None)
    return builder


def keep_single_result(operand_types: OperandTypes, kernel: Kernel, operand_index: int) -> KernelBuilder | None:
    """Compute only result `operand_index`, which must not depend on the others."""
    builder = KernelBuilder.from_kernel(kernel, operand_types)
    retained = builder.outputs.pop(operand_index)
    # As inputs the other outputs are removed, unless the body needs them or they bound a loop.
    builder.inputs += builder.outputs
    builder.outputs, builder.yielded = [retained], [builder.yielded[operand_index]]
    return builder


def move_loop_innermost(operand_types: OperandTypes, kernel: Kernel, loop: int) -> KernelBuilder:
    builder = KernelBuilder.from_kernel(kernel, operand_types)
    builder.reorder_loops([*(other for other in range(len(builder.reductions)) if other != loop), loop])
    return builder


def permute_operand(
    operand_types: OperandTypes, kernel: Kernel, operand_index: int, order: tuple[int, ...]
) -> KernelBuilder:
    """Transpose an operand: its new dimension `i` is its old dimension `order[i]`."""
    builder = KernelBuilder.from_kernel(kernel, operand_types)
    operands = builder.operands
    old = operands[operand_index].map
    assert old
    operands[operand_index] = replace(
        operands[operand_index], map=affine.get_affine_map(old.dims, (old.results[n] for n in order))
    )
    builder.set_operands(operands)
    return builder


def restrict_to_border(operand_types: OperandTypes, kernel: Kernel) -> KernelBuilder:
    """Run the body of a pad only outside a window. The operands are the kernel's, the offsets and the sizes."""
    builder, rank = KernelBuilder.from_kernel(kernel, operand_types), len(kernel.reductions)
    window = [
        KernelOperand(source, INDEX, None, Value(INDEX)) for source in range(len(kernel.maps), len(operand_types))
    ]
    # Such a body starts with the index of each loop.
    payload_ops, border_ops = builder.payload_ops[:rank], builder.payload_ops[rank:]

    def append_op(name: str, operands: list[Value], value_type: Type, op_attributes: Attributes | None = None) -> Value:
        payload_ops.append(create_op(name, operands, [value_type], op_attributes))
        return payload_ops[-1].result

    inside = append_op("arith.constant", [], BOOL, {"value": attributes.create_integer(1, BOOL)})
    for index, offset, size in zip(payload_ops[:rank], window[:rank], window[rank:], strict=True):
        distance = append_op("arith.subi", [index.result, offset.argument], INDEX)
        is_in_range = append_op("arith.cmpi", [distance, size.argument], BOOL, packing.UNSIGNED_LESS)
        inside = append_op("arith.andi", [inside, is_in_range], BOOL)
    old = builder.outputs[0].argument
    branch_regions = [
        [Block([], [create_op("scf.yield", [old])])],
        [Block([], [*border_ops, create_op("scf.yield", builder.yielded)])],
    ]
    payload_ops.append(create_op("scf.if", [inside], [old.type], regions=branch_regions))
    return replace(builder, inputs=builder.inputs + window, payload_ops=payload_ops, yielded=[payload_ops[-1].result])


def create_elementwise_kernel(operand_types: OperandTypes, name: str, op_attributes: Attributes) -> KernelBuilder:
    """Apply the scalar op `name` to each element. The last operand is the output; scalar inputs are captured."""
    rank = len(get_shape(operand_types[-1]))
    *inputs, output = (
        KernelOperand(
            source,
            value_type,
            affine.get_identity_map(rank) if isinstance(value_type, TensorType) else None,
            Value(get_element_type(value_type)),
        )
        for source, value_type in enumerate(operand_types)
    )
    payload_ops: list[Op] = []

    def convert(value: Value, value_type: Type) -> Value:
        if value.type is not value_type:
            payload_ops.append(create_op("builtin.unrealized_conversion_cast", [value], [value_type]))
        return value if value.type is value_type else payload_ops[-1].result

    # tensor.bitcast takes integers with a sign, which arith does not.
    arguments = [convert(operand.argument, _get_signless_type(operand.argument.type)) for operand in inputs]
    payload_ops.append(create_op(name, arguments, [_get_signless_type(output.argument.type)], op_attributes))
    result = convert(payload_ops[-1].result, output.argument.type)
    return KernelBuilder(inputs, [output], [False] * rank, payload_ops, [result])


def _get_signless_type(value_type: Type) -> Type:
    return types.get_named_type(value_type.text[1:]) if value_type.text.startswith(("si", "ui")) else value_type


TRANSFORMS: dict[str, Callable[..., KernelBuilder | None]] = {
    "Canonicalize": copy_kernel,
    "FuseProducer": fuse_producer,
    "InlineScalarOperand": inline_scalar_operand,
    "ExtractToInput": lookups.convert_lookup_to_map,
    "IsolateResult": keep_single_result,
    "Interchange": move_loop_innermost,
    "TransposeOperand": permute_operand,
    "Generalize": generalize_kernel,
    "PackToTranspose": packing.create_pack_transpose,
    "UnpackToTranspose": packing.create_unpack_transpose,
    "PackToGather": packing.create_pack_gather,
    "UnpackToGather": packing.create_unpack_gather,
    "ElementwiseToGeneric": create_elementwise_kernel,
    "ExpandLoops": splitting.expand_loops,
    "UnrollAndJam": splitting.unroll_and_jam,
    "TileLoops": splitting.tile_loops,
    "TileLoopsPadded": partial(splitting.tile_loops, padding=1),
    "GuardPadBody": restrict_to_border,
    "WritePadding": packing.create_padding_mask,
}
