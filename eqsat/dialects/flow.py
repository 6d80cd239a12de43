"""IREE's flow dialect. An e-node holds one size for each dimension, where the op has operands for the dynamic ones."""

import math
from collections.abc import Iterator

from eqsat.dialects.builtin import register_generic_op
from eqsat.dialects.definition import (
    DialectDefinition,
    Effects,
    OpDefinition,
    ViewKind,
    has_static_shapes,
    register_dialect,
    register_op,
)
from eqsat.dialects.enodes import (
    EClasses,
    EGraphQueries,
    ENode,
    Fact,
    InternTables,
    OperationState,
    create_enode,
    select_dynamic_sizes,
    to_index_field,
    to_size_fields,
)
from eqsat.ir.attributes import create_segment_sizes
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import Type, get_bit_width, get_element_type, get_shape


def _create_op_state(name: str, *groups: EClasses, segmented: bool = True) -> OperationState:
    operands = tuple(eclass for group in groups for eclass in group)
    return OperationState(f"flow.tensor.{name}", operands, create_segment_sizes(*map(len, groups)) if segmented else {})


def _import_empty(op: Op, tables: InternTables) -> ENode:
    return create_enode("FlowEmpty", op, to_size_fields(op.result.type, op.operands))


def _export_empty(egraph: EGraphQueries, result_type: Type, sizes: EClasses) -> OperationState:
    return _create_op_state("empty", select_dynamic_sizes(result_type, sizes), segmented=False)


def _import_splat(op: Op, tables: InternTables) -> ENode:
    return create_enode("FlowSplat", op, op.operands[0], to_size_fields(op.result.type, op.operands[1:]))


def _export_splat(egraph: EGraphQueries, result_type: Type, element: int, sizes: EClasses) -> OperationState:
    return _create_op_state("splat", (element,), select_dynamic_sizes(result_type, sizes), segmented=False)


def _import_clone(op: Op, tables: InternTables) -> ENode:
    return create_enode("FlowClone", op, op.operands[0], to_size_fields(op.result.type, op.operands[1:]))


def _export_clone(egraph: EGraphQueries, result_type: Type, source: int, sizes: EClasses) -> OperationState:
    return _create_op_state("clone", (source,), select_dynamic_sizes(result_type, sizes), segmented=False)


def _import_reshape(op: Op, tables: InternTables) -> ENode:
    (source,), source_sizes, result_sizes = op.get_operand_groups()
    constructor = "FlowReshape" if op.name == "flow.tensor.reshape" else "FlowBitcast"
    return create_enode(
        constructor, op, source, to_size_fields(source.type, source_sizes), to_size_fields(op.result.type, result_sizes)
    )


def _export_reshape(
    egraph: EGraphQueries,
    result_type: Type,
    source: int,
    source_sizes: EClasses,
    result_sizes: EClasses,
    name: str = "reshape",
) -> OperationState:
    return _create_op_state(
        name,
        (source,),
        select_dynamic_sizes(egraph.types[source], source_sizes),
        select_dynamic_sizes(result_type, result_sizes),
    )


def _export_bitcast(
    egraph: EGraphQueries, result_type: Type, source: int, source_sizes: EClasses, result_sizes: EClasses
) -> OperationState:
    return _export_reshape(egraph, result_type, source, source_sizes, result_sizes, "bitcast")


def _import_slice(op: Op, tables: InternTables) -> ENode:
    (source,), source_sizes, starts, lengths, result_sizes = op.get_operand_groups()
    sizes = to_size_fields(source.type, source_sizes)
    return create_enode(
        "FlowSlice", op, source, sizes, tuple(starts), tuple(lengths), to_size_fields(op.result.type, result_sizes)
    )


def _export_slice(
    egraph: EGraphQueries,
    result_type: Type,
    source: int,
    source_sizes: EClasses,
    starts: EClasses,
    lengths: EClasses,
    result_sizes: EClasses,
) -> OperationState:
    sizes = select_dynamic_sizes(egraph.types[source], source_sizes)
    return _create_op_state("slice", (source,), sizes, starts, lengths, select_dynamic_sizes(result_type, result_sizes))


def _import_update(op: Op, tables: InternTables) -> ENode:
    (target,), target_sizes, starts, (update,), update_sizes = op.get_operand_groups()
    sizes = to_size_fields(target.type, target_sizes)
    return create_enode(
        "FlowUpdate", op, target, sizes, tuple(starts), update, to_size_fields(update.type, update_sizes)
    )


def _export_update(
    egraph: EGraphQueries,
    result_type: Type,
    target: int,
    target_sizes: EClasses,
    starts: EClasses,
    update: int,
    update_sizes: EClasses,
) -> OperationState:
    sizes = select_dynamic_sizes(result_type, target_sizes)
    return _create_op_state(
        "update", (target,), sizes, starts, (update,), select_dynamic_sizes(egraph.types[update], update_sizes)
    )


def _import_indices(indices: list[Value], tensor_type: Type) -> tuple[object, ...] | None:
    """Return one field for each dimension, or None. A load or store without indices accesses the first element."""
    rank = len(get_shape(tensor_type))
    if not indices:
        return (to_index_field(0),) * rank
    return tuple(indices) if len(indices) == rank else None


def _import_load(op: Op, tables: InternTables) -> ENode | None:
    (source,), sizes, indices = op.get_operand_groups()
    if (index_fields := _import_indices(indices, source.type)) is None:
        return None
    return create_enode("FlowLoad", op, source, to_size_fields(source.type, sizes), index_fields)


def _export_load(
    egraph: EGraphQueries, result_type: Type, source: int, sizes: EClasses, indices: EClasses
) -> OperationState:
    return _create_op_state("load", (source,), select_dynamic_sizes(egraph.types[source], sizes), indices)


def _import_store(op: Op, tables: InternTables) -> ENode | None:
    (element,), (target,), sizes, indices = op.get_operand_groups()
    if (index_fields := _import_indices(indices, target.type)) is None:
        return None
    return create_enode("FlowStore", op, element, target, to_size_fields(target.type, sizes), index_fields)


def _export_store(
    egraph: EGraphQueries, result_type: Type, element: int, target: int, sizes: EClasses, indices: EClasses
) -> OperationState:
    return _create_op_state("store", (element,), (target,), select_dynamic_sizes(result_type, sizes), indices)


def _import_transfer(op: Op, tables: InternTables) -> ENode:
    """The rules about transfers match one constructor and one attribute text, whatever the types are."""
    return create_enode("OpN", op, op.name, register_generic_op(op, tables, ""), tuple(op.operands))


def _count_bits(shaped_type: Type) -> int:
    return math.prod(get_shape(shaped_type)) * (get_bit_width(get_element_type(shaped_type)) or 1)


def _is_reshape_speculatable(op: Op) -> bool:
    """MLIR's verifier does not compare the sizes of the source and the result."""
    return has_static_shapes(op) and _count_bits(op.operands[0].type) == _count_bits(op.result.type)


def _list_dispatch_facts(op: Op, tables: InternTables) -> Iterator[Fact]:
    for result, index in zip(op.results, op.get("tied_operands", ()), strict=False):
        if index.value >= 0:
            yield "tied", (result, op.get_operand_groups()[1][index.value])


register_dialect("flow.tensor.", DialectDefinition(is_generated=True))
register_op(
    "flow.tensor.empty",
    OpDefinition(
        is_speculatable=has_static_shapes,
        is_initializer=True,
        importer=_import_empty,
        exporters={"FlowEmpty": _export_empty},
    ),
)
register_op(
    "flow.tensor.splat",
    OpDefinition(
        is_speculatable=has_static_shapes,
        is_initializer=True,
        importer=_import_splat,
        exporters={"FlowSplat": _export_splat},
    ),
)
register_op(
    "flow.tensor.clone",
    OpDefinition(is_speculatable=has_static_shapes, importer=_import_clone, exporters={"FlowClone": _export_clone}),
)
register_op(
    "flow.tensor.reshape",
    OpDefinition(
        is_speculatable=_is_reshape_speculatable,
        view=ViewKind.RESHAPE,
        aliases_operand=False,
        importer=_import_reshape,
        known_attributes=["tied_operands"],
        exporters={"FlowReshape": _export_reshape},
    ),
)
register_op(
    "flow.tensor.bitcast",
    OpDefinition(
        is_speculatable=_is_reshape_speculatable,
        view=ViewKind.BITCAST,
        aliases_operand=False,
        importer=_import_reshape,
        known_attributes=["tied_operands"],
        exporters={"FlowBitcast": _export_bitcast},
    ),
)
register_op(
    "flow.tensor.slice",
    OpDefinition(
        view=ViewKind.SLICE, aliases_operand=False, importer=_import_slice, exporters={"FlowSlice": _export_slice}
    ),
)
register_op(
    "flow.tensor.update",
    OpDefinition(
        destination_index=0,
        is_insertion=True,
        aliases_operand=False,
        importer=_import_update,
        known_attributes=["tied_operands"],
        exporters={"FlowUpdate": _export_update},
    ),
)
register_op("flow.tensor.load", OpDefinition(importer=_import_load, exporters={"FlowLoad": _export_load}))
register_op(
    "flow.tensor.store",
    OpDefinition(
        destination_index=1,
        is_insertion=True,
        aliases_operand=False,
        importer=_import_store,
        exporters={"FlowStore": _export_store},
    ),
)
register_op("flow.tensor.transfer", OpDefinition(importer=_import_transfer, known_attributes=None))
register_op(
    "flow.tensor.alloca",
    OpDefinition(
        effects=Effects.ALLOCATE,
        list_facts=lambda op, tables: [("has-sizes", (op.result, to_size_fields(op.result.type, op.operands)))],
    ),
)
register_op(
    "flow.tensor.tie_shape",
    OpDefinition(view=ViewKind.CAST, list_facts=lambda op, tables: [("same-sizes-as", (op.result, op.operands[0]))]),
)
register_op("flow.dispatch", OpDefinition(list_facts=_list_dispatch_facts))
register_op("flow.dispatch.region", OpDefinition(effects=Effects.RECURSIVE))
register_op("flow.return", OpDefinition(effects=Effects.TERMINATOR))
