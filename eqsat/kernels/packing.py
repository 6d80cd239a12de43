"""linalg.pack and linalg.unpack as generics."""

from dataclasses import replace

from eqsat.ir import affine, attributes
from eqsat.ir.attributes import Attributes
from eqsat.ir.operation import Value, create_op
from eqsat.ir.types import BOOL, INDEX, TensorType, Type, get_element_type, get_shape
from eqsat.kernels.builder import KernelBuilder, KernelOperand, OperandTypes
from eqsat.kernels.regions import create_loop_index

type Ints = tuple[int, ...]

UNSIGNED_LESS = {"predicate": attributes.create_integer(6)}


def _create_transpose(operand_types: OperandTypes, packed_index: int, dims: Ints, order: Ints) -> KernelBuilder:
    """Return a transpose over the packed dimensions. The unpacked operand is expanded to the same rank."""
    shape, unpacked_type = get_shape(operand_types[packed_index]), operand_types[1 - packed_index]
    assert isinstance(unpacked_type, TensorType)
    loops: list[int] = []
    for dim in range(len(order)):
        loops += [order.index(dim), len(order) + dims.index(dim)] if dim in dims else [order.index(dim)]
    source, target = (
        KernelOperand(n, operand_types[n], affine.get_identity_map(len(shape)), Value(unpacked_type.element))
        for n in range(2)
    )
    expanded_type = unpacked_type.with_shape(tuple(shape[loop] for loop in loops))
    expanded_map = affine.get_projection_map(len(shape), loops)
    if packed_index:
        source = replace(source, type=expanded_type, map=expanded_map)
    else:
        target = replace(target, type=expanded_type, map=expanded_map)
    return KernelBuilder([source], [target], [False] * len(shape), [], [source.argument])


def create_pack_transpose(operand_types: OperandTypes, dims: Ints, order: Ints) -> KernelBuilder:
    return _create_transpose(operand_types, 1, dims, order)


def create_unpack_transpose(operand_types: OperandTypes, dims: Ints, order: Ints) -> KernelBuilder:
    return _create_transpose(operand_types, 0, dims, order)


class _GatherBuilder:
    """Builds a generic over its destination that captures every other operand."""

    def __init__(self, operand_types: OperandTypes, tiled_count: int) -> None:
        rank = len(get_shape(operand_types[-1]))
        inputs = [
            KernelOperand(source, value_type, None, Value(value_type))
            for source, value_type in enumerate(operand_types[:-1])
        ]
        self.element = get_element_type(operand_types[-1])
        output = KernelOperand(len(inputs), operand_types[-1], affine.get_identity_map(rank), Value(self.element))
        self.builder = KernelBuilder(
            inputs, [output], [False] * rank, [create_loop_index(loop) for loop in range(rank)], []
        )
        self.indices = [op.result for op in self.builder.payload_ops]
        self.source, *scalars = (operand.argument for operand in inputs)
        self.tiles, self.padding = scalars[:tiled_count], scalars[tiled_count:]

    def append_op(
        self, name: str, *operands: Value, value_type: Type = INDEX, op_attributes: Attributes | None = None
    ) -> Value:
        self.builder.payload_ops.append(create_op(name, operands, [value_type], op_attributes))
        return self.builder.payload_ops[-1].result

    def create_index(self, value: int) -> Value:
        return self.append_op("arith.constant", op_attributes={"value": attributes.create_integer(value, INDEX)})

    def linearize_index(self, outer: Value, tile: Value, inner: Value) -> Value:
        return self.append_op("arith.addi", self.append_op("arith.muli", outer, tile), inner)

    def create_less_than(self, position: Value, size: Value) -> Value:
        return self.append_op("arith.cmpi", position, size, value_type=BOOL, op_attributes=UNSIGNED_LESS)

    def yield_element(self, element: Value) -> KernelBuilder:
        self.builder.yielded = [element]
        return self.builder


def create_pack_gather(operand_types: OperandTypes, dims: Ints, order: Ints) -> KernelBuilder:
    gather = _GatherBuilder(operand_types, len(dims))
    position = [gather.indices[order.index(dim)] for dim in range(len(order))]
    inside = []
    for dim, tile, inner in zip(dims, gather.tiles, gather.indices[len(order) :], strict=True):
        position[dim] = gather.linearize_index(position[dim], tile, inner)
        if gather.padding:
            size = gather.append_op("tensor.dim", gather.source, gather.create_index(dim))
            inside.append(gather.create_less_than(position[dim], size))
            # A source with no elements has no tiles either, so position 0 exists.
            position[dim] = gather.append_op("arith.select", inside[-1], position[dim], gather.create_index(0))
    element = gather.append_op("tensor.extract", gather.source, *position, value_type=gather.element)
    for condition in inside:
        element = gather.append_op("arith.select", condition, element, *gather.padding, value_type=gather.element)
    return gather.yield_element(element)


def create_unpack_gather(operand_types: OperandTypes, dims: Ints, order: Ints) -> KernelBuilder:
    gather = _GatherBuilder(operand_types, len(dims))
    outer, inner = list(gather.indices), []
    for dim, tile in zip(dims, gather.tiles, strict=True):
        inner.append(gather.append_op("arith.remui", outer[dim], tile))
        outer[dim] = gather.append_op("arith.divui", outer[dim], tile)
    position = [*(outer[dim] for dim in order), *inner]
    return gather.yield_element(gather.append_op("tensor.extract", gather.source, *position, value_type=gather.element))


def create_padding_mask(operand_types: OperandTypes, dims: Ints, order: Ints) -> KernelBuilder:
    """Return a kernel that replaces the padding of a packed source by another value."""
    gather = _GatherBuilder(operand_types, 2 * len(dims))
    element = Value(gather.element)
    gather.builder.inputs[0] = replace(gather.builder.outputs[0], source=0, argument=element)
    sizes, tiles = gather.tiles[: len(dims)], gather.tiles[len(dims) :]
    for dim, size, tile, inner in zip(dims, sizes, tiles, gather.indices[len(order) :], strict=True):
        inside = gather.create_less_than(gather.linearize_index(gather.indices[order.index(dim)], tile, inner), size)
        element = gather.append_op("arith.select", inside, element, *gather.padding, value_type=gather.element)
    return gather.yield_element(element)
