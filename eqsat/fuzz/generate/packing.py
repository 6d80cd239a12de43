"""linalg.pack and linalg.unpack."""

import math
from typing import NamedTuple

from eqsat.fuzz.edge_cases import EdgeCase
from eqsat.fuzz.generate.builder import Builder, register_generator
from eqsat.fuzz.generate.concrete_types import ConcreteType, GeneratedValue, format_list
from eqsat.fuzz.patterns import ANY, Pattern


class _Tiling(NamedTuple):
    unpacked: ConcreteType
    packed: ConcreteType
    text: str
    tiles: list[int]
    """The tile size of each dimension of `unpacked`, or 1."""


def _create_tile_size(builder: Builder, size: int) -> GeneratedValue:
    if builder.sample_invalid_sizes():
        # The verifier rejects a wrong size that is a constant, but not one that folds to it.
        wrong_size = 0 if builder.sample_edge_case(EdgeCase.ZERO, 0.5, 0.9) else size + 1
        return builder.emit_dim(builder.add_argument(ConcreteType("f32", True, (wrong_size,), (False,))), 0)
    return builder.emit_constant(size) if builder.scopes[-1].is_dead else builder.create_number(size)


def _create_tiling(
    builder: Builder, unpacked: ConcreteType, packed: ConcreteType, axes: list[int], order: list[int]
) -> _Tiling:
    tiles = [
        _create_tile_size(builder, size) if is_dynamic else size
        for size, is_dynamic in packed.dimensions[unpacked.rank :]
    ]
    permuted = (
        f"outer_dims_perm = {order} "
        if order != sorted(order) or builder.choices.choose_bool("explicit_permutation", 0.2)
        else ""
    )
    text = f"{permuted}inner_dims_pos = {axes} inner_tiles = [{format_list(tiles)}]"
    tile_sizes = dict(zip(axes, packed.shape[unpacked.rank :], strict=True))
    return builder.record_layout(
        _Tiling(unpacked, packed, text, [tile_sizes.get(axis, 1) for axis in range(unpacked.rank)])
    )


def _sample_tiled_axes(builder: Builder, rank: int, count: int) -> list[int]:
    return (
        builder.choices.choose_distinct("tiled_axes", rank, count)
        if builder.choices.choose_bool("arbitrary_axes", 0.6)
        else list(range(rank - count, rank))
    )


def _sample_tiling_for_packed(builder: Builder, packed: ConcreteType) -> _Tiling | None:
    choices = builder.choices
    rank = packed.rank - (
        choices.choose_int("tiled_axis_count", 1, packed.rank // 2)
        if packed.rank > 1 and not choices.choose_bool("no_tiled_axes", 0.05)
        else 0
    )
    if not rank or 0 in packed.shape[rank:] or (packed.rank == 1 and not choices.choose_bool("pack_rank_one", 0.1)):
        return None
    axes, order = (
        _sample_tiled_axes(builder, rank, packed.rank - rank),
        choices.choose_permutation("outer_permutation", rank),
    )
    tiles, partial = (
        dict(zip(axes, packed.shape[rank:], strict=True)),
        builder.sample_edge_case(EdgeCase.PARTIAL_TILES, 0.35, 0.9),
    )
    dimensions = []
    for axis in range(rank):
        (outer, is_dynamic), tile = packed.dimensions[order.index(axis)], tiles.get(axis, 1)
        dimensions.append(
            (
                outer * tile
                - (choices.choose_int("partial_tile_size", tile > 1, tile - 1) if partial and outer else 0),
                is_dynamic,
            )
        )
    return _create_tiling(builder, builder.vary_dynamic(packed.with_shape(dimensions)), packed, axes, order)


def _sample_tiling_for_unpacked(builder: Builder, unpacked: ConcreteType) -> _Tiling | None:
    if not 0 < unpacked.rank < 5:
        return None
    choices = builder.choices
    axes, order = (
        _sample_tiled_axes(builder, unpacked.rank, choices.choose_int("tiled_axis_count", 1, min(2, unpacked.rank))),
        choices.choose_permutation("outer_permutation", unpacked.rank),
    )
    tiles = {axis: choices.choose("tile_size", (2, unpacked.shape[axis] or 1, 1, 2, 3)) for axis in axes}
    if "whole-tiles" in builder.keywords and choices.choose_bool("whole_tiles", 0.6):
        tiles = {axis: math.gcd(choices.choose("whole_tile_size", (2, 2, 2, 6)), unpacked.shape[axis]) for axis in axes}
    outer = [(-(-unpacked.shape[axis] // tiles.get(axis, 1)), unpacked.dynamic[axis]) for axis in order]
    inner = [
        (tile, choices.choose_bool("dynamic_tile_size", builder.dynamic_probability / 3)) for tile in tiles.values()
    ]
    return _create_tiling(builder, unpacked, unpacked.with_shape(outer + inner), axes, order)


def create_destination(builder: Builder, type_: ConcreteType, pattern: Pattern) -> GeneratedValue:
    return builder.create_value(
        type_,
        Pattern("Empty")
        if pattern.head is None and builder.choices.choose_bool("empty_destination", 0.35)
        else pattern,
    )


@register_generator("Pack", tensors=2)
def _generate_pack(
    builder: Builder, type_: ConcreteType, source: Pattern = ANY, target: Pattern = ANY, *other_fields: Pattern
) -> GeneratedValue | None:
    tiling = builder.reuse_layout(_Tiling, lambda candidate: candidate.packed == type_) or _sample_tiling_for_packed(
        builder, type_
    )
    if tiling is None:
        return None
    unpacked, padding = tiling.unpacked, ""
    if builder.choices.choose_bool("round_up_source", 0.15):
        unpacked = unpacked._replace(
            shape=tuple(-(-size // tile) * tile for size, tile in zip(unpacked.shape, tiling.tiles, strict=True))
        )
    if unpacked.count != type_.count or not type_.count or builder.choices.choose_bool("padding_value", 0.3):
        (padding_value,) = builder.create_values([type_.scalar], other_fields[-1] if other_fields else ANY)
        padding = f"padding_value({padding_value} : {type_.element}) "
    operand, out = builder.create_value(builder.vary_type(unpacked), source), create_destination(builder, type_, target)
    return builder.emit(f"linalg.pack {operand} {padding}{tiling.text} into {out} : {operand.type} -> {type_}", type_)


@register_generator("Unpack", tensors=2)
def _generate_unpack(
    builder: Builder, type_: ConcreteType, source: Pattern = ANY, target: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    tiling = builder.reuse_layout(
        _Tiling, lambda candidate: candidate.unpacked == type_
    ) or _sample_tiling_for_unpacked(builder, type_)
    if tiling is None:
        return None
    outer = builder.vary_type(tiling.packed.with_shape(tiling.packed.dimensions[: type_.rank]))
    packed = outer.with_shape(outer.dimensions + tiling.packed.dimensions[type_.rank :])
    operand, out = builder.create_value(packed, source), create_destination(builder, type_, target)
    return builder.emit(f"linalg.unpack {operand} {tiling.text} into {out} : {operand.type} -> {type_}", type_)
