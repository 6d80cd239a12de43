"""The tensor dialect, except for its slices and reshapes."""

from collections.abc import Iterator
from functools import partial

from eqsat.dialects.arith import create_constant_enode, get_constant_int
from eqsat.dialects.conversion import op_to_enode
from eqsat.dialects.definition import (
    DialectDefinition,
    Effects,
    OpDefinition,
    ViewKind,
    has_static_shapes,
    register_dialect,
    register_op,
)
from eqsat.dialects.effects import is_memory_effect_free
from eqsat.dialects.enodes import (
    EClasses,
    EGraphQueries,
    ENode,
    Fact,
    InternTables,
    OperationState,
    create_enode,
    select_dynamic_sizes,
    split_static_entries,
    to_index_fields,
    to_size_fields,
)
from eqsat.ir import attributes
from eqsat.ir.attributes import Attributes
from eqsat.ir.operation import Block, Op, Value, create_op
from eqsat.ir.types import DYNAMIC, INDEX, ShapedType, TensorType, Type, get_shape
from eqsat.kernels import regions
from eqsat.kernels.kernel import Kernel

# A formula is written as a tree, whose size can double with eclass op.
_MAX_FORMULA_OPS = 8


def _import_empty(op: Op, tables: InternTables) -> ENode:
    return create_enode("Empty", op, to_size_fields(op.result.type, op.operands))


def _export_empty(egraph: EGraphQueries, result_type: Type, sizes: EClasses) -> OperationState:
    return OperationState("tensor.empty", select_dynamic_sizes(result_type, sizes), {})


def _import_splat(op: Op, tables: InternTables) -> ENode:
    return create_enode("Splat", op, op.operands[0], to_size_fields(op.result.type, op.operands[1:]))


def _export_splat(egraph: EGraphQueries, result_type: Type, element: int, sizes: EClasses) -> OperationState:
    return OperationState("tensor.splat", (element, *select_dynamic_sizes(result_type, sizes)), {})


def _import_cast(op: Op, tables: InternTables) -> ENode:
    return create_enode("Cast", op, op.operands[0])


def _export_cast(egraph: EGraphQueries, result_type: Type, source: int) -> OperationState | None:
    source_type = egraph.types[source]
    if isinstance(source_type, TensorType) and isinstance(result_type, TensorType):
        # Sizes can disagree in dead code, and MLIR has no cast for that.
        pairs = zip(source_type.shape, result_type.shape, strict=False)
        if source_type.rank != result_type.rank or any(a != b and DYNAMIC not in (a, b) for a, b in pairs):
            return None
    return OperationState("tensor.cast", (source,), {})


def _import_dim(op: Op, tables: InternTables) -> ENode | None:
    axis = _get_static_axis(op)
    return None if axis is None else create_enode("Dim", op, op.operands[0], axis)


def _export_dim(egraph: EGraphQueries, result_type: Type, source: int, axis: int) -> OperationState | None:
    axis_eclass = egraph.find_index_eclass(axis)
    return None if axis_eclass is None else OperationState("tensor.dim", (source, axis_eclass), {})


def _import_concat(op: Op, tables: InternTables) -> ENode:
    return create_enode("Concat", op, op.get("dim"), tuple(op.operands))


def _export_concat(egraph: EGraphQueries, result_type: Type, axis: int, parts: EClasses) -> OperationState | None:
    # Sizes can disagree in dead code, and then they cannot all be static.
    for dim, (size, *sizes) in enumerate(
        zip(get_shape(result_type), *(get_shape(egraph.types[p]) for p in parts), strict=True)
    ):
        if dim == axis:
            sizes = [DYNAMIC if DYNAMIC in sizes else sum(sizes)]
        if len({size, *sizes} - {DYNAMIC}) > 1:
            return None
    return OperationState("tensor.concat", parts, {"dim": attributes.create_integer(axis)})


def _import_pad(op: Op, tables: InternTables) -> ENode:
    (source,), low, high = op.get_operand_groups()
    fields = (
        source,
        to_index_fields(op.get_mixed_values("static_low", low)),
        to_index_fields(op.get_mixed_values("static_high", high)),
    )
    *payload_ops, terminator = op.body.ops
    padding = terminator.operands[0]
    if not payload_ops and padding not in op.body.arguments:
        return create_enode("Pad", op, *fields, padding)
    if padding.op and payload_ops == [padding.op] and padding.op.name == "arith.constant":
        return create_enode("Pad", op, *fields, create_constant_enode(padding.op.attributes["value"], padding.type))
    return create_enode("PadWith", op, *fields, *regions.read_generator(op, tables.kernels))


def _export_pad(
    egraph: EGraphQueries, result_type: Type, source: int, low: EClasses, high: EClasses, padding: int
) -> OperationState | None:
    return _export_pad_with(egraph, result_type, source, low, high, None, (padding,))


def _export_pad_with(
    egraph: EGraphQueries,
    result_type: Type,
    source: int,
    low: EClasses,
    high: EClasses,
    kernel: Kernel | None,
    captured: EClasses,
) -> OperationState | None:
    # Negative padding is legal as an operand, in dead code, and stays one.
    before, after = (
        [n if (n := egraph.integers.get(eclass, -1)) >= 0 else None for eclass in side] for side in (low, high)
    )
    for dim, (old, new) in enumerate(zip(get_shape(egraph.types[source]), get_shape(result_type), strict=True)):
        first, second = before[dim], after[dim]
        # If both sides are static, MLIR infers the size, and the type must agree.
        if old != DYNAMIC and first is not None and second is not None and old + first + second != new:
            after[dim] = None
    (static_low, lows), (static_high, highs) = split_static_entries(low, before), split_static_entries(high, after)
    op_attributes = {"static_low": static_low, "static_high": static_high} | attributes.create_segment_sizes(
        1, len(lows), len(highs)
    )
    operands = (source, *lows, *highs)
    build = partial(_build_generator, "tensor.pad", result_type, op_attributes, len(operands), kernel)
    return OperationState("tensor.pad", operands + captured, op_attributes, kernel, build)


def _import_generate(op: Op, tables: InternTables) -> ENode:
    return create_enode(
        "Generate", op, to_size_fields(op.result.type, op.operands), *regions.read_generator(op, tables.kernels)
    )


def _export_generate(
    egraph: EGraphQueries, result_type: Type, sizes: EClasses, kernel: Kernel, captured: EClasses
) -> OperationState:
    operands = select_dynamic_sizes(result_type, sizes)
    build = partial(_build_generator, "tensor.generate", result_type, {}, len(operands), kernel)
    return OperationState("tensor.generate", operands + captured, {}, kernel, build)


def _build_generator(
    name: str,
    result_type: Type,
    op_attributes: Attributes,
    operand_count: int,
    kernel: Kernel | None,
    operands: list[Value],
    location: object,
) -> list[Op]:
    if kernel:
        body = regions.write_generator(kernel, operands[operand_count:], location)
    else:
        body = Block(
            [Value(INDEX) for _ in get_shape(result_type)],
            [create_op("tensor.yield", operands[operand_count:], location=location)],
        )
    return [create_op(name, operands[:operand_count], [result_type], op_attributes, [[body]], location)]


def _import_extract(op: Op, tables: InternTables) -> ENode:
    return create_enode("Extract", op, op.operands[0], tuple(op.operands[1:]))


def _export_extract(egraph: EGraphQueries, result_type: Type, source: int, indices: EClasses) -> OperationState:
    return OperationState("tensor.extract", (source, *indices), {})


def _import_insert(op: Op, tables: InternTables) -> ENode:
    return create_enode("Insert", op, *op.operands[:2], tuple(op.operands[2:]))


def _export_insert(
    egraph: EGraphQueries, result_type: Type, element: int, destination: int, indices: EClasses
) -> OperationState:
    return OperationState("tensor.insert", (element, destination, *indices), {})


def _import_from_elements(op: Op, tables: InternTables) -> ENode:
    return create_enode("FromElements", op, tuple(op.operands))


def _export_from_elements(egraph: EGraphQueries, result_type: Type, elements: EClasses) -> OperationState:
    return OperationState("tensor.from_elements", elements, {})


def _get_static_axis(dim_op: Op) -> int | None:
    """Return the axis of a tensor.dim if it is a constant within the rank of the source."""
    axis = get_constant_int(dim_op.operands[1])
    return axis if axis in range(len(get_shape(dim_op.operands[0].type))) else None


def _is_cast_speculatable(op: Op) -> bool:
    """A cast cannot fail if its result type is no more static than its source type."""
    source_type, result_type = op.operands[0].type, op.result.type
    if not isinstance(result_type, ShapedType):
        return True
    if not isinstance(source_type, ShapedType):
        return False
    return all(new in (DYNAMIC, old) for old, new in zip(source_type.shape, result_type.shape, strict=True))


def _is_pad_speculatable(op: Op) -> bool:
    return has_static_shapes(op) and all(size >= 0 for size in (*op.get("static_low"), *op.get("static_high")))


def _list_generate_facts(op: Op, tables: InternTables) -> Iterator[Fact]:
    """Yield the body as a term, if it is short and has only scalar ops, constants and tensor.extract."""
    *payload_ops, terminator = op.body.ops
    if len(payload_ops) > _MAX_FORMULA_OPS:
        return
    terms = {argument: ENode("Coordinate", INDEX, (dim,)) for dim, argument in enumerate(op.body.arguments)}

    def get_term(value: Value) -> ENode:
        return terms.get(value) or ENode("Given", value.type, (value,))

    for nested in payload_ops:
        # The tensor.generate may have effects, so each nested op is checked.
        enode = op_to_enode(nested, tables) if len(nested.results) == 1 and is_memory_effect_free(nested) else None
        if enode and enode.constructor in ("Index", "Int", "Constant"):
            terms[nested.result] = ENode("Given", enode.type, (enode,))
        elif enode and enode.constructor in ("Op1", "Op2", "Op3", "Extract"):
            text = "" if enode.constructor == "Extract" else enode.fields[1]
            terms[nested.result] = ENode(
                "Applied", enode.type, (nested.name, text, tuple(map(get_term, nested.operands)))
            )
        else:
            return
    yield "generates", (op.result, get_term(terminator.operands[0]))


register_dialect("tensor.", DialectDefinition(is_pure=True, has_opaque_regions=True))
register_op(
    "tensor.empty",
    OpDefinition(
        is_speculatable=has_static_shapes,
        is_initializer=True,
        importer=_import_empty,
        exporters={"Empty": _export_empty},
    ),
)
register_op(
    "tensor.splat",
    OpDefinition(
        is_speculatable=has_static_shapes,
        is_initializer=True,
        importer=_import_splat,
        exporters={"Splat": _export_splat},
    ),
)
register_op(
    "tensor.cast",
    OpDefinition(
        is_speculatable=_is_cast_speculatable,
        view=ViewKind.CAST,
        importer=_import_cast,
        exporters={"Cast": _export_cast},
    ),
)
register_op(
    "tensor.bitcast", OpDefinition(is_speculatable=has_static_shapes, view=ViewKind.BITCAST, aliases_operand=False)
)
register_op(
    "tensor.dim",
    OpDefinition(
        is_speculatable=lambda op: _get_static_axis(op) is not None,
        importer=_import_dim,
        exporters={"Dim": _export_dim},
    ),
)
register_op(
    "tensor.concat",
    OpDefinition(
        is_speculatable=has_static_shapes,
        importer=_import_concat,
        known_attributes=["dim"],
        exporters={"Concat": _export_concat},
    ),
)
register_op(
    "tensor.pad",
    OpDefinition(
        is_speculatable=_is_pad_speculatable,
        importer=_import_pad,
        known_attributes=["static_low", "static_high"],
        exporters={"Pad": _export_pad, "PadWith": _export_pad_with},
    ),
)
register_op(
    "tensor.generate",
    OpDefinition(
        is_speculatable=has_static_shapes,
        importer=_import_generate,
        exporters={"Generate": _export_generate},
        list_facts=_list_generate_facts,
    ),
)
# An access with an index may be out of bounds; one at rank 0 has none.
register_op(
    "tensor.extract",
    OpDefinition(
        is_speculatable=lambda op: len(op.operands) == 1 and has_static_shapes(op),
        importer=_import_extract,
        exporters={"Extract": _export_extract},
    ),
)
register_op(
    "tensor.insert",
    OpDefinition(
        is_speculatable=lambda op: len(op.operands) == 2 and has_static_shapes(op),
        destination_index=1,
        is_insertion=True,
        importer=_import_insert,
        exporters={"Insert": _export_insert},
    ),
)
register_op(
    "tensor.from_elements",
    OpDefinition(
        is_speculatable=has_static_shapes,
        importer=_import_from_elements,
        exporters={"FromElements": _export_from_elements},
    ),
)
register_op("tensor.scatter", OpDefinition(destination_index=1))
register_op("tensor.yield", OpDefinition(effects=Effects.TERMINATOR, is_speculatable=has_static_shapes))
