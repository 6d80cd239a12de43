"""The linalg dialect."""

from eqsat.dialects.definition import (
    STRUCTURED_OP,
    DialectDefinition,
    Effects,
    OpDefinition,
    has_static_shapes,
    register_dialect,
    register_op,
)
from eqsat.dialects.enodes import (
    EClasses,
    EGraphQueries,
    ENode,
    InternTables,
    OperationState,
    Tiling,
    create_enode,
    get_static_sizes,
    split_static_entries,
    to_index_fields,
)
from eqsat.ir import attributes
from eqsat.ir.attributes import Attribute
from eqsat.ir.operation import Block, Op, Value, create_op
from eqsat.ir.types import DYNAMIC, Type, get_element_type, get_shape
from eqsat.kernels import regions
from eqsat.kernels.kernel import Kernel

_TILING_ATTRIBUTES = ("inner_dims_pos", "static_inner_tiles", "outer_dims_perm")


def _import_structured(op: Op, tables: InternTables) -> ENode:
    return create_enode("Linalg", op, *regions.read_structured(op, tables.kernels))


def _export_structured(egraph: EGraphQueries, result_type: Type, kernel: Kernel, operands: EClasses) -> OperationState:
    return OperationState(kernel.name, operands, kernel.attributes, kernel)


def _import_fill(op: Op, tables: InternTables) -> ENode | None:
    element, destination = op.operands
    return (
        create_enode("Fill", op, element, destination) if element.type is get_element_type(destination.type) else None
    )


def _export_fill(egraph: EGraphQueries, result_type: Type, element: int, destination: int) -> OperationState:
    return OperationState(
        "linalg.fill",
        (element, destination),
        {},
        None,
        lambda values, location: [create_fill(values[0], values[1], [result_type], location)],
    )


def create_fill(element: Value, destination: Value, results: list[Type], location: object) -> Op:
    arguments = [Value(element.type), Value(element.type)]
    body = Block(arguments, [create_op("linalg.yield", arguments[:1], location=location)])
    fill = create_op(
        "linalg.fill", [element, destination], results, attributes.create_segment_sizes(1, 1), [[body]], location
    )
    fill.maps = regions.get_fill_maps(len(get_shape(destination.type)))
    return fill


def _import_tiling(op: Op, tiles: list[Value], unpacked_type: Type) -> Tiling:
    order = op.get("outer_dims_perm") or tuple(range(len(get_shape(unpacked_type))))
    return Tiling(op.get("inner_dims_pos"), to_index_fields(op.get_mixed_values("static_inner_tiles", tiles)), order)


def _export_tiling(tiling: Tiling, packed_type: Type) -> tuple[dict[str, Attribute], tuple[int, ...]]:
    tiles, operands = split_static_entries(tiling.tiles, get_static_sizes(get_shape(packed_type)[len(tiling.order) :]))
    op_attributes = {"inner_dims_pos": attributes.create_integer_array(tiling.dims), "static_inner_tiles": tiles}
    if list(tiling.order) != sorted(tiling.order):
        op_attributes["outer_dims_perm"] = attributes.create_integer_array(tiling.order)
    return op_attributes, operands


def _are_shapes_consistent(
    unpacked_type: Type, packed_type: Type, tiling: Tiling, *, requires_full_tiles: bool
) -> bool:
    """Return whether the static sizes agree. In dead code they may not, and MLIR's verifier then rejects the op."""
    tiles = dict(zip(tiling.dims, get_shape(packed_type)[len(tiling.order) :], strict=True))
    for dim, outer in zip(tiling.order, get_shape(packed_type), strict=False):
        size, tile = get_shape(unpacked_type)[dim], tiles.get(dim, 1)
        if tile == 0:
            return False
        if DYNAMIC not in (size, tile) and (
            outer not in (DYNAMIC, -(-size // tile)) or (requires_full_tiles and size % tile)
        ):
            return False
    return True


def _may_have_full_tiles(egraph: EGraphQueries, unpacked_type: Type, packed_type: Type, tiling: Tiling) -> bool:
    """For a dynamic tile size, MLIR's verifier divides the size by the number of tiles instead, even by 0."""
    for dim, tile in zip(tiling.dims, tiling.tiles, strict=True):
        size, count = get_shape(unpacked_type)[dim], get_shape(packed_type)[tiling.order.index(dim)]
        if tile not in egraph.integers and DYNAMIC not in (size, count) and (count == 0 or size % count):
            return False
    return True


def _hide_invalid_tile_sizes(
    op_state: OperationState,
    egraph: EGraphQueries,
    result_type: Type,
    unpacked_type: Type,
    tiling: Tiling,
    tile_count: int,
    *,
    requires_full_tiles: bool,
) -> OperationState:
    """In dead code, a tile size may fold to a constant that MLIR's verifier rejects even as an operand.

    The last `tile_count` operands then pass through an identity op, which the verifier does not fold.
    """
    sizes = (get_shape(unpacked_type)[dim] for dim in tiling.dims)
    sizes_and_tiles = zip(sizes, (egraph.integers.get(tile, 1) for tile in tiling.tiles), strict=True)
    if not any(
        tile == 0 or (requires_full_tiles and size != DYNAMIC and size % tile) for size, tile in sizes_and_tiles
    ):
        return op_state

    def build(operands: list[Value], location: object) -> list[Op]:
        first = len(operands) - tile_count
        identities = [
            create_op("arith.maxsi", [tile, tile], [tile.type], location=location) for tile in operands[first:]
        ]
        new_operands = [*operands[:first], *(op.result for op in identities)]
        return [
            *identities,
            create_op(op_state.name, new_operands, [result_type], op_state.attributes, location=location),
        ]

    return op_state._replace(build=build, helpers=("arith.maxsi",) * tile_count)


def _import_pack(op: Op, tables: InternTables) -> ENode:
    (source,), (destination,), padding, tiles = op.get_operand_groups()
    return create_enode("Pack", op, source, destination, _import_tiling(op, tiles, source.type), tuple(padding))


def _export_pack(
    egraph: EGraphQueries, result_type: Type, source: int, destination: int, tiling: Tiling, padding: EClasses
) -> OperationState | None:
    if not _are_shapes_consistent(egraph.types[source], result_type, tiling, requires_full_tiles=not padding):
        return None
    if not padding and not _may_have_full_tiles(egraph, egraph.types[source], result_type, tiling):
        return None
    op_attributes, tiles = _export_tiling(tiling, result_type)
    op_attributes |= attributes.create_segment_sizes(1, 1, len(padding), len(tiles))
    op_state = OperationState("linalg.pack", (source, destination, *padding, *tiles), op_attributes)
    return _hide_invalid_tile_sizes(
        op_state, egraph, result_type, egraph.types[source], tiling, len(tiles), requires_full_tiles=not padding
    )


def _import_unpack(op: Op, tables: InternTables) -> ENode:
    source, destination, *tiles = op.operands
    return create_enode("Unpack", op, source, destination, _import_tiling(op, tiles, destination.type))


def _export_unpack(
    egraph: EGraphQueries, result_type: Type, source: int, destination: int, tiling: Tiling
) -> OperationState | None:
    if not _are_shapes_consistent(result_type, egraph.types[source], tiling, requires_full_tiles=False):
        return None
    op_attributes, tiles = _export_tiling(tiling, egraph.types[source])
    op_state = OperationState("linalg.unpack", (source, destination, *tiles), op_attributes)
    return _hide_invalid_tile_sizes(
        op_state, egraph, result_type, result_type, tiling, len(tiles), requires_full_tiles=False
    )


register_dialect("linalg.", DialectDefinition(is_pure=True, is_speculatable=has_static_shapes, has_opaque_regions=True))
register_op(
    STRUCTURED_OP,
    OpDefinition(has_trailing_destinations=True, importer=_import_structured, exporters={"Linalg": _export_structured}),
)
register_op("linalg.fill", OpDefinition(is_initializer=True, importer=_import_fill, exporters={"Fill": _export_fill}))
register_op(
    "linalg.pack",
    OpDefinition(
        destination_index=1,
        importer=_import_pack,
        known_attributes=_TILING_ATTRIBUTES,
        exporters={"Pack": _export_pack},
    ),
)
register_op(
    "linalg.unpack",
    OpDefinition(
        destination_index=1,
        importer=_import_unpack,
        known_attributes=_TILING_ATTRIBUTES,
        exporters={"Unpack": _export_unpack},
    ),
)
register_op("linalg.softmax", OpDefinition(destination_index=1))
register_op("linalg.yield", OpDefinition(effects=Effects.TERMINATOR))
