"""Conversion between the regions of MLIR ops and kernels."""

from collections.abc import Sequence
from functools import lru_cache

from eqsat.ir import affine, attributes
from eqsat.ir.affine import AffineMap
from eqsat.ir.attributes import Attribute
from eqsat.ir.operation import Block, Op, Value, clone_op, create_op, find_captured_values, walk
from eqsat.ir.types import INDEX, Type, get_element_type, get_shape
from eqsat.kernels.kernel import GENERIC, Kernel, KernelTable

_ITERATORS = (Attribute("#linalg.iterator_type<parallel>"), Attribute("#linalg.iterator_type<reduction>"))
_STRUCTURE_ATTRIBUTES = ("indexing_maps", "iterator_types", "operandSegmentSizes")


def read_structured(op: Op, kernels: KernelTable) -> tuple[Kernel, tuple[Value, ...]]:
    """Return the kernel of a linalg op on tensors or memrefs, and its operands: inputs, captures, outputs."""
    assert op.maps is not None
    outputs = len(op.body.ops[-1].operands)
    inputs = len(op.operands) - outputs
    captured = find_captured_values(op)
    op_attributes = op.attributes
    if op.name == GENERIC:
        reductions = [iterator != _ITERATORS[0] for iterator in op.get("iterator_types")]
        op_attributes = {name: value for name, value in op_attributes.items() if name not in _STRUCTURE_ATTRIBUTES}
    else:
        reductions = [
            all(loop not in result.dims for result in op.maps[-1].results) for loop in range(op.maps[-1].dims)
        ]
    arguments = op.body.arguments
    body = Block([*arguments[:inputs], *captured, *arguments[inputs:]], op.body.ops)
    maps = [*op.maps[:inputs], *[None] * len(captured), *op.maps[inputs:]]
    kernel = kernels.intern(op.name, op_attributes, maps, reductions, outputs, body)
    return kernel, (*op.operands[:inputs], *captured, *op.operands[inputs:])


def write_structured(kernel: Kernel, operands: Sequence[Value], results: Sequence[Type], location: object) -> Op:
    value_map = dict(zip(kernel.body.arguments, operands, strict=True))
    for index, _ in kernel.list_mapped_operands():
        argument = kernel.body.arguments[index]
        value_map[argument] = Value(argument.type)
    arguments = [value_map[kernel.body.arguments[index]] for index, _ in kernel.list_mapped_operands()]
    body = Block(arguments, _clone_ops(kernel.body.ops, value_map, location))
    maps = tuple(indexing_map for _, indexing_map in kernel.list_mapped_operands())
    op_attributes = dict(kernel.attributes)
    if kernel.name == GENERIC:
        op_attributes |= get_structure_attributes(maps, kernel.reductions, kernel.outputs)
    op = create_op(
        kernel.name,
        [operands[index] for index, _ in kernel.list_mapped_operands()],
        results,
        op_attributes,
        [[body]],
        location,
    )
    op.maps = maps
    return op


@lru_cache(maxsize=1024)
def get_structure_attributes(
    maps: tuple[AffineMap, ...], reductions: tuple[bool, ...], outputs: int
) -> attributes.Attributes:
    return {
        "indexing_maps": attributes.create_array(map(attributes.create_map_attribute, maps)),
        "iterator_types": attributes.create_array(_ITERATORS[reduces] for reduces in reductions),
        **attributes.create_segment_sizes(len(maps) - outputs, outputs),
    }


def read_generator(op: Op, kernels: KernelTable) -> tuple[Kernel, tuple[Value, ...]]:
    """Return the body of a tensor.generate or tensor.pad as the kernel of a generic, and its captured values."""
    captured = find_captured_values(op)
    rank = len(get_shape(op.result.type))
    index_ops = [create_loop_index(loop) for loop in range(rank)]
    value_map = {argument: index_op.result for argument, index_op in zip(op.body.arguments, index_ops, strict=True)}
    *payload_ops, terminator = (clone_op(payload_op, value_map) for payload_op in op.body.ops)
    arguments = [*captured, Value(get_element_type(op.result.type))]
    body = Block(arguments, [*index_ops, *payload_ops, create_op("linalg.yield", terminator.operands)])
    maps = [*[None] * len(captured), affine.get_identity_map(rank)]
    return kernels.intern(GENERIC, {}, maps, [False] * rank, 1, body), tuple(captured)


def write_generator(kernel: Kernel, captured: Sequence[Value], location: object) -> Block:
    """The inverse of `read_generator`."""
    rank = len(kernel.reductions)
    arguments = [Value(INDEX) for _ in range(rank)]
    value_map = dict(zip(kernel.body.arguments, captured, strict=False))
    value_map.update(
        (index_op.result, argument) for index_op, argument in zip(kernel.body.ops, arguments, strict=False)
    )
    *payload_ops, terminator = _clone_ops(kernel.body.ops[rank:], value_map, location)
    return Block(arguments, [*payload_ops, create_op("tensor.yield", terminator.operands, location=location)])


def create_loop_index(loop: int) -> Op:
    return create_op("linalg.index", (), [INDEX], {"dim": attributes.create_integer(loop)})


def get_fill_maps(rank: int) -> tuple[AffineMap, AffineMap]:
    return affine.get_affine_map(rank, ()), affine.get_identity_map(rank)


def _clone_ops(ops: Sequence[Op], value_map: dict[Value, Value], location: object) -> list[Op]:
    copies = [clone_op(op, value_map) for op in ops]
    for copy in copies:
        for nested in walk(copy):
            nested.location = location
    return copies
