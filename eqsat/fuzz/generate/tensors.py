"""The tensor ops that create, reshape, concatenate and pad."""

import math
from itertools import pairwise
from typing import NamedTuple

from eqsat.fuzz.edge_cases import EdgeCase
from eqsat.fuzz.generate.builder import Builder, register_generator
from eqsat.fuzz.generate.concrete_types import (
    INDEX,
    ConcreteType,
    GeneratedValue,
    format_arguments,
    format_list,
    format_types,
)
from eqsat.fuzz.generate.structured import create_scalar_body
from eqsat.fuzz.patterns import ANY, Pattern


class _Reassociation(NamedTuple):
    """A reassociation between a collapsed type and an expanded one."""

    collapsed: ConcreteType
    expanded: ConcreteType
    groups: list[list[int]]


@register_generator("Empty", tensors=1)
def _generate_empty(builder: Builder, type_: ConcreteType, *_: Pattern) -> GeneratedValue | None:
    return (
        builder.emit(f"tensor.empty({builder.format_dynamic_sizes(type_)}) : {type_}", type_)
        if type_.is_tensor
        else None
    )


@register_generator("Splat", tensors=1)
def _generate_splat(
    builder: Builder, type_: ConcreteType, element: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    if not type_.is_tensor:
        return None
    scalar, sizes = builder.create_value(type_.scalar, element), builder.format_dynamic_sizes(type_)
    return builder.emit(f"tensor.splat {scalar}{sizes and f'[{sizes}]'} : {type_}", type_)


@register_generator("Generate", tensors=1)
def _generate_tensor_generate(builder: Builder, type_: ConcreteType, *_: Pattern) -> GeneratedValue | None:
    if not type_.rank:
        return None
    sizes, body = builder.format_dynamic_sizes(type_), _create_element_region(builder, type_)
    return builder.emit(f"tensor.generate {sizes} {body} : {type_}", type_)


def _create_element_region(builder: Builder, type_: ConcreteType, element: GeneratedValue | None = None) -> str:
    """Return the region of a `tensor.generate` or a `tensor.pad`."""
    indices = [GeneratedValue(builder.create_name(), INDEX) for _ in type_.shape]
    with builder.enter_region() as body:
        element = element or create_scalar_body(builder, type_, [], indices.__getitem__)
    return f"{{\n^bb0({format_arguments(indices)}):\n{body}\ntensor.yield {element} : {type_.element}\n}}"


@register_generator("FromElements", tensors=1)
def _generate_from_elements(builder: Builder, type_: ConcreteType, elements: Pattern = ANY) -> GeneratedValue | None:
    if not type_.is_tensor or any(type_.dynamic) or type_.count > 6:
        return None
    values = builder.create_values([type_.scalar] * type_.count, elements)
    return builder.emit(f"tensor.from_elements {format_list(values)} : {type_}", type_)


@register_generator("Dim", scalars=3)
def _generate_dim(
    builder: Builder, type_: ConcreteType, source: Pattern = ANY, axis: Pattern = ANY
) -> GeneratedValue | None:
    source_type = builder.reuse_type(source, lambda candidate: candidate.rank, 0.2) or builder.sample_tensor_type()
    axis_index = (
        axis.literal if isinstance(axis.literal, int) else builder.choices.choose_index("axis", source_type.rank)
    )
    if type_ != INDEX or not 0 <= axis_index < source_type.rank:
        return None
    if builder.sample_edge_case(EdgeCase.EXTREMES, 0.15):
        source_type = source_type.with_size(axis_index, builder.choices.choose_index("tiny_size", 2), True)
    return builder.emit_dim(builder.create_value(source_type, source), axis_index)


@register_generator("tensor.dim")
def _generate_dim_along_computed_axis(
    builder: Builder, type_: ConcreteType, source: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    source_type = builder.sample_tensor_type()
    if type_ != INDEX or not source_type.rank:
        return None
    start = builder.create_number(builder.choices.choose_index("axis", source_type.rank) + 1)
    axis = builder.emit(f"arith.subi {start}, {builder.emit_constant(1)} : index", INDEX)
    return builder.emit(f"tensor.dim {builder.create_value(source_type, source)}, {axis} : {source_type}", INDEX)


@register_generator("Cast", tensors=3)
def _generate_cast(builder: Builder, type_: ConcreteType, source: Pattern = ANY) -> GeneratedValue | None:
    if not type_.is_tensor:
        return None
    choices = builder.choices
    if not type_.is_unranked and builder.sample_edge_case(EdgeCase.RANK, 0.02):
        return builder.emit_cast(builder.create_value(type_.without_rank(), source), type_)
    source_type = builder.reuse_type(
        source, lambda candidate: candidate.has_same_elements(type_) and candidate.shape == type_.shape, 0.2
    )
    source_type = source_type or type_.with_shape(
        (size, choices.choose_bool("dynamic_source_size", 0.25 if is_dynamic else 0.5))
        for size, is_dynamic in type_.dimensions
    )
    if builder.scopes[-1].is_dead and choices.choose_bool("invalid_source_sizes", 0.5):
        source_type = source_type.with_larger_sizes()
    return builder.emit_cast(
        builder.create_value(builder.vary_encoding(source_type._replace(is_unranked=False)), source), type_
    )


@register_generator("Reshape")
def _generate_reshape(builder: Builder, type_: ConcreteType, source: Pattern = ANY) -> GeneratedValue | None:
    if any(type_.dynamic) or not type_.count:
        return None
    return builder.choices.choose(
        "reshape_op", (_generate_collapse, _generate_expand) if type_.rank > 1 else (_generate_collapse,)
    )(builder, type_, source)


@register_generator("Collapse", tensors=3)
def _generate_collapse(
    builder: Builder, type_: ConcreteType, source: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    if not type_.is_tensor or type_.rank > 4:
        return None
    existing = builder.reuse_layout(_Reassociation, lambda candidate: candidate.collapsed == type_)
    reassociation = (
        existing
        if existing and not builder.choices.choose_bool("new_reassociation", 0.45)
        else _sample_expansion(builder, type_, existing)
    )
    expanded, groups = builder.vary_encoding(reassociation.expanded), reassociation.groups
    if builder.choices.choose_bool("other_factors", 0.3):
        expanded = _redistribute_sizes(expanded, groups)
    return builder.emit(
        f"tensor.collapse_shape {builder.create_value(expanded, source)} {groups} : {expanded} into {type_}", type_
    )


def _redistribute_sizes(expanded: ConcreteType, groups: list[list[int]]) -> ConcreteType:
    """Return the same MLIR type with other dynamic sizes, such that each group keeps its product."""
    shape = list(expanded.shape)
    for group in groups:
        dynamic_axes = [axis for axis in group if expanded.dynamic[axis]]
        is_empty = any(not expanded.shape[axis] and not expanded.dynamic[axis] for axis in group)
        for axis, other in zip(dynamic_axes, reversed(dynamic_axes), strict=True):
            shape[axis] = expanded.shape[other] + is_empty
    return expanded._replace(shape=tuple(shape))


def _sample_expansion(builder: Builder, collapsed: ConcreteType, template: _Reassociation | None) -> _Reassociation:
    """Return a random expansion of `collapsed`. The axes that `template` splits are split in the same way."""
    choices = builder.choices
    expanded: list[tuple[int, bool]] = []
    groups = []
    split_axis, split_probability = (
        choices.choose_index("split_axis", collapsed.rank),
        0.35 if "group-boundaries" in builder.keywords else 0.12,
    )
    for axis, (size, is_dynamic) in enumerate(collapsed.dimensions):
        if template and len(template.groups[axis]) > 1:
            groups.append(list(range(len(expanded), len(expanded) + len(template.groups[axis]))))
            expanded += [template.expanded.dimensions[expanded_axis] for expanded_axis in template.groups[axis]]
            continue
        factors = [size]
        while len(factors) < 3 and (
            ((axis == split_axis or template) and len(factors) == 1)
            or choices.choose_bool("split_again", split_probability)
        ):
            divisors = [divisor for divisor in (2, 3, 4) if factors[-1] % divisor == 0 and divisor != factors[-1]]
            factor = choices.choose("factor", [*divisors * 3, 1, factors[-1] or 1])
            factors[-1:] = [factors[-1] // factor, factor]
        dynamic_index = choices.choose_index("dynamic_factor", len(factors))
        groups.append(list(range(len(expanded), len(expanded) + len(factors))))
        expanded += [
            (size_factor, is_dynamic and (index == dynamic_index or choices.choose_bool("extra_dynamic_factor", 0.3)))
            for index, size_factor in enumerate(factors)
        ]
    return builder.record_layout(
        _Reassociation(
            collapsed,
            collapsed.with_shape(expanded or [(1, False)] * choices.choose_int("unit_axis_count", 1, 2)),
            groups,
        )
    )


@register_generator("Expand", tensors=3)
def _generate_expand(
    builder: Builder, type_: ConcreteType, source: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    if type_.rank < 2 and type_.dimensions != [(1, False)]:
        return None
    existing = builder.reuse_layout(_Reassociation, lambda candidate: candidate.expanded == type_)
    reassociation = (
        existing
        if existing and not builder.choices.choose_bool("new_reassociation", 0.45)
        else _sample_collapse(builder, type_, existing)
    )
    collapsed, groups = builder.vary_encoding(reassociation.collapsed), reassociation.groups
    operand = builder.create_value(collapsed, source)
    sizes = format_list(builder.create_sizes(type_, like=operand))
    return builder.emit(
        f"tensor.expand_shape {operand} {groups} output_shape [{sizes}] : {collapsed} into {type_}", type_
    )


def _sample_collapse(builder: Builder, expanded: ConcreteType, template: _Reassociation | None) -> _Reassociation:
    """Return a collapse of `expanded`: a small change to `template`, one that drops only unit axes, or a random one."""
    choices = builder.choices
    if template and expanded.rank > 2:
        changed = {
            choices.choose_int("changed_cut", 1, expanded.rank - 1)
            for _ in range(choices.choose("changed_cut_count", (1, 1, 1, 3, 4)))
        }
        cuts = {group[0] for group in template.groups[1:]} ^ changed
    elif 1 in expanded.shape and choices.choose_bool("drop_unit_axes", 0.5):
        cuts = set([axis for axis, size in enumerate(expanded.shape) if size != 1][1:])
    else:
        cuts = {
            cut + 1
            for cut in choices.choose_distinct(
                "cuts", expanded.rank - 1, choices.choose_index("cut_count", expanded.rank - 1)
            )
        }
    bounds = [0, *sorted(cuts)[: expanded.rank - 2], expanded.rank] if expanded.rank > 1 else []
    collapsed = expanded.with_shape(
        (math.prod(expanded.shape[start:stop]), any(expanded.dynamic[start:stop])) for start, stop in pairwise(bounds)
    )
    return builder.record_layout(_Reassociation(collapsed, expanded, [list(range(*pair)) for pair in pairwise(bounds)]))


@register_generator("Concat", tensors=3)
def _generate_concat(
    builder: Builder, type_: ConcreteType, axis: Pattern = ANY, parts: Pattern = ANY
) -> GeneratedValue | None:
    if not type_.rank:
        return None
    choices = builder.choices
    axis_index = axis.literal if axis.literal in range(type_.rank) else choices.choose_index("axis", type_.rank)
    assert isinstance(axis_index, int)
    total, count = type_.shape[axis_index], len(parts.fields) or choices.choose("part_count", (2, 2, 2, 3, 1))
    cuts = sorted(
        choices.choose("cut_at_middle", (total // 2, choices.choose_int("cut", 0, total))) for _ in range(count - 1)
    )
    types = [
        builder.vary_encoding(
            builder.vary_dynamic(type_.with_size(axis_index, *builder.sample_dimension(stop - start)))
        )
        for start, stop in pairwise([0, *cuts, total])
    ]
    values = builder.create_values(types, parts)
    return builder.emit(
        f"tensor.concat dim({axis_index}) {format_list(values)} : ({format_types(values)}) -> {type_}", type_
    )


@register_generator("PadWith", tensors=1)
def _generate_pad_with(
    builder: Builder, type_: ConcreteType, source: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    return _create_pad(builder, type_, source, None)


@register_generator("Pad", tensors=2)
def _generate_pad(
    builder: Builder, type_: ConcreteType, source: Pattern = ANY, *other_fields: Pattern
) -> GeneratedValue | None:
    return _create_pad(builder, type_, source, other_fields[-1] if other_fields else ANY)


def _create_pad(
    builder: Builder, type_: ConcreteType, source: Pattern, padding: Pattern | None
) -> GeneratedValue | None:
    if not type_.rank:
        return None
    choices = builder.choices
    max_padding = choices.choose("max_padding", (1, 1, 2, 2, 0))
    low, high, inner = [], [], []
    padded_axis = choices.choose_index("padded_axis", type_.rank) if choices.choose_bool("pad_one_axis", 0.35) else None
    for axis, (size, is_dynamic) in enumerate(type_.dimensions):
        limit = max_padding * (padded_axis in (None, axis))
        before = choices.choose_int("low_padding", 0, min(limit, size))
        after = choices.choose_int("high_padding", 0, min(limit, size - before))
        inner.append(
            (
                size - before - after,
                is_dynamic != choices.choose_bool("flip_dynamic", 0.2 * bool(builder.dynamic_probability)),
            )
        )
        low.append(builder.vary_entry(before))
        high.append(builder.create_number(after) if is_dynamic and not inner[-1][1] else builder.vary_entry(after))
    element = builder.create_value(type_.scalar, padding) if padding else None
    operand = builder.create_value(builder.vary_encoding(type_.with_shape(inner)), source)
    nofold = "nofold " if choices.choose_bool("nofold", 0.04) else ""
    sides = f"{nofold}low[{format_list(low)}] high[{format_list(high)}]"
    body = _create_element_region(builder, type_, element)
    return builder.emit(f"tensor.pad {operand} {sides} {body} : {operand.type} to {type_}", type_)
