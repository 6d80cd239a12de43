"""The slice ops of the tensor dialect."""

from eqsat.dialects.definition import Effects, OpDefinition, ViewKind, has_static_shapes, register_op
from eqsat.dialects.enodes import (
    EGraphQueries,
    ENode,
    InternTables,
    OperationState,
    Window,
    create_enode,
    get_static_sizes,
    split_static_entries,
    to_index_fields,
)
from eqsat.ir import attributes
from eqsat.ir.operation import Op
from eqsat.ir.types import DYNAMIC, Type, get_shape

SLICE_ATTRIBUTES = ("static_offsets", "static_sizes", "static_strides")


def get_slice_parameters(op: Op) -> Window:
    """Return the parameters of an extract_slice, insert_slice or parallel_insert_slice, as ints and values."""
    dynamic = op.get_operand_groups()[-3:]
    offsets, sizes, strides = (
        tuple(op.get_mixed_values(name, group)) for name, group in zip(SLICE_ATTRIBUTES, dynamic, strict=True)
    )
    slice_shape = get_shape(op.result.type if op.name == "tensor.extract_slice" else op.operands[0].type)
    retained_dims: list[int] = []
    for dim, size in enumerate(sizes):
        if len(retained_dims) < len(slice_shape) and slice_shape[len(retained_dims)] == (
            size if isinstance(size, int) else DYNAMIC
        ):
            retained_dims.append(dim)
    return Window(offsets, sizes, strides, tuple(retained_dims))


def _import_window(op: Op) -> Window:
    offsets, sizes, strides, retained_dims = get_slice_parameters(op)
    return Window(to_index_fields(offsets), to_index_fields(sizes), to_index_fields(strides), retained_dims)


def _import_extract_slice(op: Op, tables: InternTables) -> ENode:
    return create_enode("ExtractSlice", op, op.operands[0], _import_window(op))


def _export_extract_slice(
    egraph: EGraphQueries, result_type: Type, source: int, window: Window
) -> OperationState | None:
    return _export_slice("tensor.extract_slice", (source,), egraph, egraph.types[source], result_type, window)


def _import_insert_slice(op: Op, tables: InternTables) -> ENode:
    return create_enode("InsertSlice", op, *op.operands[:2], _import_window(op))


def _export_insert_slice(
    egraph: EGraphQueries, result_type: Type, source: int, destination: int, window: Window
) -> OperationState | None:
    return _export_slice(
        "tensor.insert_slice", (source, destination), egraph, result_type, egraph.types[source], window
    )


def _export_slice(
    name: str, tensors: tuple[int, ...], egraph: EGraphQueries, full_type: Type, slice_type: Type, window: Window
) -> OperationState | None:
    sizes: list[int | None] = [1] * len(window.sizes)
    for dim, size in zip(window.retained_dims, get_static_sizes(get_shape(slice_type)), strict=True):
        sizes[dim] = size
    offsets = [egraph.integers.get(eclass) for eclass in window.offsets]
    strides = [egraph.integers.get(eclass) for eclass in window.strides]
    for dim, extent in enumerate(get_shape(full_type)):
        # Constants that are legal as operands, in dead code, may be illegal as attributes.
        if not is_valid_static_offset(offsets[dim], sizes[dim], strides[dim], extent):
            offsets[dim] = None
    split_lists = [split_static_entries(*pair) for pair in zip(window[:3], (offsets, sizes, strides), strict=True)]
    groups = [group for _, group in split_lists]
    op_attributes = {key: attribute for key, (attribute, _) in zip(SLICE_ATTRIBUTES, split_lists, strict=True)}
    op_attributes |= attributes.create_segment_sizes(*[1] * len(tensors), *map(len, groups))
    return OperationState(name, (*tensors, *groups[0], *groups[1], *groups[2]), op_attributes)


def is_valid_static_offset(offset: int | None, size: int | None, stride: int | None, extent: int) -> bool:
    """Return whether MLIR's verifier accepts `offset` as an attribute, in a dimension of size `extent`."""
    if offset is None or offset < 0:
        return False
    if extent == DYNAMIC:
        return True
    return offset < extent and (size is None or stride is None or 0 <= offset + (size - 1) * stride < extent)


def _is_static_slice(tensor_count: int, op: Op) -> bool:
    """MLIR's verifier checks the bounds of a slice only if all its parameters are attributes."""
    return len(op.operands) == tensor_count and has_static_shapes(op)


register_op(
    "tensor.extract_slice",
    OpDefinition(
        is_speculatable=lambda op: _is_static_slice(1, op),
        view=ViewKind.SLICE,
        importer=_import_extract_slice,
        known_attributes=SLICE_ATTRIBUTES,
        exporters={"ExtractSlice": _export_extract_slice},
    ),
)
register_op(
    "tensor.insert_slice",
    OpDefinition(
        is_speculatable=lambda op: _is_static_slice(2, op),
        destination_index=1,
        is_insertion=True,
        importer=_import_insert_slice,
        known_attributes=SLICE_ATTRIBUTES,
        exporters={"InsertSlice": _export_insert_slice},
    ),
)
register_op("tensor.parallel_insert_slice", OpDefinition(effects=Effects.TERMINATOR))
