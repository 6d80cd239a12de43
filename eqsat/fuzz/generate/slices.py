"""The tensor ops that read or write a slice or one element."""

from typing import NamedTuple

from eqsat.dialects.tensor_slices import is_valid_static_offset
from eqsat.fuzz.edge_cases import EdgeCase
from eqsat.fuzz.generate.builder import Builder, register_generator
from eqsat.fuzz.generate.concrete_types import ConcreteType, GeneratedValue, format_list
from eqsat.fuzz.patterns import ANY, Pattern


class Slice(NamedTuple):
    """The parameters of a slice of the type `part` in a tensor of the type `whole`."""

    whole: ConcreteType
    part: ConcreteType
    offsets: list[int | GeneratedValue]
    sizes: list[int | GeneratedValue]
    strides: list[int | GeneratedValue]

    def __str__(self) -> str:
        return f"[{format_list(self.offsets)}] [{format_list(self.sizes)}] [{format_list(self.strides)}]"


class ElementIndices(NamedTuple):
    whole: ConcreteType
    indices: str


def _find_retained_axes(whole: ConcreteType, part: ConcreteType) -> list[int] | None:
    """Return the axes of `whole` that a slice with the sizes of `part` can retain, or None if it does not fit."""
    retained_axes: list[int] = []
    for axis, extent in enumerate(whole.shape):
        if len(retained_axes) < part.rank and part.shape[len(retained_axes)] <= extent:
            retained_axes.append(axis)
        elif not extent:
            return None
    return (
        retained_axes if len(retained_axes) == part.rank and whole.has_same_elements(part) and part.is_tensor else None
    )


def _get_whole_slice_probability(builder: Builder) -> float:
    """Return the probability that a slice covers its whole tensor."""
    return 0.55 if "sizes" in builder.keywords else 0.25


def sample_slice_with_result(builder: Builder, part: ConcreteType, whole: Pattern, *, is_simple: bool = False) -> Slice:
    """Return a slice of the type `part`. If `is_simple`, it has unit strides and drops no dimension."""
    if not is_simple and (existing := builder.reuse_layout(Slice, lambda candidate: candidate.part == part)):
        return _vary_offsets(builder, existing)
    choices = builder.choices
    outer = builder.reuse_type(
        whole,
        lambda candidate: (
            _find_retained_axes(candidate, part) is not None and (candidate.rank == part.rank or not is_simple)
        ),
    )
    if outer:
        return _sample_offsets_and_strides(builder, outer, part, _find_retained_axes(outer, part) or [], is_simple)
    grows = builder.can_grow(part) and not choices.choose_bool("whole_slice", _get_whole_slice_probability(builder))
    sizes = [size + grows * choices.choose("source_growth", (0, 1, size, 2, size + 1)) for size in part.shape]
    dimensions = [
        (dimension, True)
        for dimension in (map(builder.sample_dimension, sizes) if grows else builder.vary_dynamic(part).dimensions)
    ]
    while (
        not is_simple
        and len(dimensions) < 5
        and choices.choose_bool("add_dropped_axis", 0.9 if not dimensions else 0.25 if grows else 0.45)
    ):
        dropped = builder.sample_dimension((builder.sample_size() or 1) if grows else 1)
        dimensions.insert(choices.choose_int("dropped_axis", 0, len(dimensions)), (dropped, False))
    retained_axes = [axis for axis, (_, is_kept) in enumerate(dimensions) if is_kept]
    return _sample_offsets_and_strides(
        builder, part.with_shape(dimension for dimension, _ in dimensions), part, retained_axes, is_simple
    )


def sample_slice_of(builder: Builder, whole: ConcreteType, part: Pattern, *, is_simple: bool = False) -> Slice:
    """Return a slice of a tensor of the type `whole`. `is_simple` is as for `sample_slice_with_result`."""
    if not is_simple and (existing := builder.reuse_layout(Slice, lambda candidate: candidate.whole == whole)):
        return _vary_offsets(builder, existing)
    choices = builder.choices
    inner = builder.reuse_type(
        part,
        lambda candidate: (
            _find_retained_axes(whole, candidate) is not None and (candidate.rank == whole.rank or not is_simple)
        ),
        0.35,
    )
    if inner is None and choices.choose_bool("whole_slice", _get_whole_slice_probability(builder)):
        retained_axes = [
            axis
            for axis, size in enumerate(whole.shape)
            if size != 1 or is_simple or not choices.choose_bool("drop_unit_axis_of_whole", 0.6)
        ]
        return _sample_offsets_and_strides(
            builder,
            whole,
            builder.vary_dynamic(whole.with_shape(whole.dimensions[axis] for axis in retained_axes)),
            retained_axes,
            is_simple,
        )
    if inner:
        return _sample_offsets_and_strides(builder, whole, inner, _find_retained_axes(whole, inner) or [], is_simple)
    sizes = [
        choices.choose("slice_size_extreme", (size, size // 2, min(1, size), choices.choose_int("slice_size", 0, size)))
        for size in whole.shape
    ]
    if builder.sample_edge_case(EdgeCase.STRIDES, 0, 0.5):
        sizes = [(size + 1) // 2 for size in whole.shape]
    retained_axes = [
        axis
        for axis, size in enumerate(sizes)
        if size != 1 or is_simple or not choices.choose_bool("drop_unit_axis", 0.4)
    ]
    return _sample_offsets_and_strides(
        builder,
        whole,
        whole.with_shape(builder.sample_dimension(sizes[axis]) for axis in retained_axes),
        retained_axes,
        is_simple,
    )


def _vary_offsets(builder: Builder, slice_: Slice) -> Slice:
    """Return `slice_`, or sometimes a slice with the same sizes at other offsets."""
    retained_axes = _find_retained_axes(slice_.whole, slice_.part)
    if retained_axes is None or not builder.choices.choose_bool("move_slice", 0.3):
        return slice_
    return _sample_offsets_and_strides(builder, slice_.whole, slice_.part, retained_axes, False)


def _sample_offsets_and_strides(
    builder: Builder, whole: ConcreteType, part: ConcreteType, retained_axes: list[int], is_simple: bool
) -> Slice:
    slice_ = Slice(whole, part, [], [], [])
    lengths = dict(zip(retained_axes, zip(part.shape, builder.create_sizes(part), strict=True), strict=True))
    for axis, (extent, is_dynamic) in enumerate(whole.dimensions):
        length, size = lengths.get(axis, (1, 1))
        stride = 1
        if (
            not is_simple
            and 2 * length - 1 <= extent
            and builder.sample_edge_case(EdgeCase.STRIDES, 0.3, 0.8 if length > 1 else 0)
        ):
            stride = 2
        if not is_simple and length and builder.sample_edge_case(EdgeCase.ZERO, 0.004, 0.2):
            stride = 0
        offset = builder.sample_offset(extent - max(0, (length - 1) * stride + 1))
        if isinstance(offset, int) and not is_valid_static_offset(offset, length, stride, -1 if is_dynamic else extent):
            offset = builder.create_number(offset)
        slice_.offsets.append(builder.vary_entry(offset))
        slice_.sizes.append(size)
        slice_.strides.append(
            builder.vary_entry(stride)
            if not is_simple and builder.choices.choose_bool("dynamic_stride", 0.4)
            else stride
        )
    return builder.record_layout(slice_)


@register_generator("ExtractSlice", tensors=8)
def _generate_extract_slice(
    builder: Builder, type_: ConcreteType, source: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    if not type_.is_tensor:
        return None
    slice_ = sample_slice_with_result(builder, type_, source)
    operand = builder.create_value(builder.vary_encoding(slice_.whole), source)
    return builder.emit(f"tensor.extract_slice {operand}{slice_} : {operand.type} to {type_}", type_)


@register_generator("InsertSlice", tensors=9)
def _generate_insert_slice(
    builder: Builder, type_: ConcreteType, part: Pattern = ANY, target: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    if not type_.is_tensor:
        return None
    slice_ = sample_slice_of(builder, type_, part)
    destination = builder.create_value(type_, target)
    if part.head is None and builder.choices.choose_bool("update_own_slice", 0.25):
        # Compute the new slice from the old one.
        builder.emit(f"tensor.extract_slice {destination}{slice_} : {type_} to {slice_.part}", slice_.part)
        source = builder.create_random_op(slice_.part)
    else:
        source = builder.create_value(builder.vary_encoding(slice_.part), part)
    return builder.emit(f"tensor.insert_slice {source} into {destination}{slice_} : {source.type} into {type_}", type_)


def sample_indices(builder: Builder, whole: ConcreteType) -> str:
    existing = builder.reuse_layout(ElementIndices, lambda candidate: candidate.whole == whole)
    existing = None if builder.choices.choose_bool("new_indices", 0.3) else existing
    indices = (builder.to_operand(builder.sample_offset(size - 1)) for size in whole.shape)
    return (existing or builder.record_layout(ElementIndices(whole, format_list(indices)))).indices


def sample_container_type(builder: Builder, element: ConcreteType, source: Pattern) -> ConcreteType | None:
    """Return a non-empty tensor type with the element type `element`, or None."""
    whole = builder.reuse_type(source, lambda candidate: candidate.element == element.element and candidate.count)
    whole = whole or builder.sample_tensor_type(element.element)
    return whole if whole.count and not element.is_tensor else None


@register_generator("Extract", scalars=5)
def _generate_extract(
    builder: Builder, type_: ConcreteType, source: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    whole = sample_container_type(builder, type_, source)
    if whole is None:
        return None
    indices = sample_indices(builder, whole)
    return builder.emit(f"tensor.extract {builder.create_value(whole, source)}[{indices}] : {whole}", type_)


@register_generator("Insert", tensors=3)
def _generate_insert(
    builder: Builder, type_: ConcreteType, element: Pattern = ANY, target: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    if not type_.is_tensor or not type_.count:
        return None
    indices, destination = sample_indices(builder, type_), builder.create_value(type_, target)
    scalar = builder.create_value(type_.scalar, element)
    return builder.emit(f"tensor.insert {scalar} into {destination}[{indices}] : {type_}", type_)


@register_generator("tensor.scatter")
def _generate_scatter(
    builder: Builder, type_: ConcreteType, source: Pattern = ANY, target: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    """Scatter one row."""
    if not type_.rank or not type_.count or type_.encoding:
        return None
    row = type_.with_shape([(1, False), (1, False), *type_.dimensions[1:]])
    index_type = ConcreteType("index", True, (1, 1), (False, False))
    row_index = builder.choices.choose_index("row", type_.shape[0])
    coordinates = builder.emit(f"arith.constant dense<{row_index}> : {index_type}", index_type)
    operands = f"{builder.create_value(row, source)} into {builder.create_value(type_, target)}[{coordinates}]"
    return builder.emit(
        f"tensor.scatter {operands} scatter_dims([0]) unique : ({row}, {type_}, {index_type}) -> {type_}", type_
    )


@register_generator("tensor.gather")
def _generate_gather(
    builder: Builder, type_: ConcreteType, source: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    """Gather one row, several times."""
    if not type_.rank or not type_.count or any(type_.dynamic) or type_.encoding:
        return None
    whole, index_type = type_.with_size(0, 2, False), ConcreteType("index", True, (type_.shape[0], 1), (False, False))
    coordinates = builder.emit(
        f"arith.constant dense<{builder.choices.choose_index('row', 2)}> : {index_type}", index_type
    )
    operands = f"{builder.create_value(whole, source)}[{coordinates}]"
    return builder.emit(f"tensor.gather {operands} gather_dims([0]) : ({whole}, {index_type}) -> {type_}", type_)
