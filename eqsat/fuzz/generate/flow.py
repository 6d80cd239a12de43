"""IREE's flow.tensor ops."""

from eqsat.fuzz.generate.builder import Builder, register_generator
from eqsat.fuzz.generate.concrete_types import BIT_WIDTHS, ConcreteType, GeneratedValue, format_list
from eqsat.fuzz.generate.scalars import sample_reshape_source
from eqsat.fuzz.generate.slices import sample_container_type, sample_indices, sample_slice_of, sample_slice_with_result
from eqsat.fuzz.patterns import ANY, Pattern

_STORAGE_BITS = BIT_WIDTHS | {"i1": 8}


def _format_sized_type(builder: Builder, type_: ConcreteType, sizes: list[int | GeneratedValue] | None = None) -> str:
    """Format `type_`, followed by the values of its dynamic sizes."""
    dynamic_sizes = format_list(
        size for size in sizes or builder.create_sizes(type_) if isinstance(size, GeneratedValue)
    )
    return f"{type_}{{{dynamic_sizes}}}" if dynamic_sizes else str(type_)


def _format_indices(builder: Builder, entries: list[int | GeneratedValue]) -> str:
    """Format `entries` as operands. In dead code there may be one too many, which the verifier accepts."""
    extra = builder.sample_invalid_sizes(0.1) and builder.choices.choose_bool("extra_index", 0.5)
    builder.is_malformed |= extra
    return format_list(map(builder.to_operand, entries + [0] * extra))


@register_generator("FlowEmpty")
def _generate_empty(builder: Builder, type_: ConcreteType, *_: Pattern) -> GeneratedValue | None:
    return builder.emit(f"flow.tensor.empty : {_format_sized_type(builder, type_)}", type_) if type_.is_tensor else None


@register_generator("FlowSplat")
def _generate_splat(
    builder: Builder, type_: ConcreteType, element: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    if not type_.is_tensor:
        return None
    return builder.emit(
        f"flow.tensor.splat {builder.create_value(type_.scalar, element)} : {_format_sized_type(builder, type_)}", type_
    )


@register_generator("FlowClone")
def _generate_clone(builder: Builder, type_: ConcreteType, source: Pattern = ANY, *_: Pattern) -> GeneratedValue | None:
    if not type_.is_tensor:
        return None
    return builder.emit(
        f"flow.tensor.clone {builder.create_value(type_, source)} : {_format_sized_type(builder, type_)}", type_
    )


@register_generator("FlowReshape")
def _generate_reshape(
    builder: Builder, type_: ConcreteType, source: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    return _create_reinterpretation(builder, "reshape", type_, type_.element, source)


@register_generator("FlowBitcast")
def _generate_bitcast(
    builder: Builder, type_: ConcreteType, source: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    bits = _STORAGE_BITS[type_.element] * type_.count
    elements = [candidate for candidate in BIT_WIDTHS if candidate != "index" and not bits % _STORAGE_BITS[candidate]]
    same_width = [candidate for candidate in elements if BIT_WIDTHS[candidate] == BIT_WIDTHS[type_.element]]
    element = builder.choices.choose(
        "source_element",
        elements if builder.choices.choose_bool("different_width", 0.2) or not same_width else same_width,
    )
    return _create_reinterpretation(builder, "bitcast", type_, element, source)


def _create_reinterpretation(
    builder: Builder, name: str, type_: ConcreteType, element: str, source: Pattern
) -> GeneratedValue | None:
    if not type_.is_tensor or type_.element == "index":  # IREE's verifier crashes on elements that have no width.
        return None
    source_type, source_bits, result_bits = (
        type_.with_element(element),
        _STORAGE_BITS[element],
        _STORAGE_BITS[type_.element],
    )
    if builder.sample_invalid_sizes(0.3):
        builder.is_malformed = True
        source_type = source_type.with_shape(
            [*type_.dimensions, (2, False)]
            if builder.choices.choose_bool("wrong_element_count", 0.5)
            else type_.dimensions
        )
    elif source_bits != result_bits:
        source_type = source_type.with_shape([(type_.count * result_bits // source_bits, any(type_.dynamic))])
    operand = builder.create_value(sample_reshape_source(builder, source_type, source), source)
    builder.is_malformed |= operand.type.count * source_bits != type_.count * result_bits
    source_text, result_text = _format_sized_type(builder, operand.type), _format_sized_type(builder, type_)
    return builder.emit(f"flow.tensor.{name} {operand} : {source_text} -> {result_text}", type_)


@register_generator("FlowSlice")
def _generate_slice(builder: Builder, type_: ConcreteType, source: Pattern = ANY, *_: Pattern) -> GeneratedValue | None:
    if not type_.rank:
        return None
    slice_ = sample_slice_with_result(builder, type_, source, is_simple=True)
    whole, sizes = builder.vary_type(slice_.whole), slice_.sizes
    starts, lengths = (_format_indices(builder, entries) for entries in (slice_.offsets, sizes))
    operand, source_text, result_text = (
        builder.create_value(whole, source),
        _format_sized_type(builder, whole),
        _format_sized_type(builder, type_, sizes),
    )
    return builder.emit(f"flow.tensor.slice {operand}[{starts} for {lengths}] : {source_text} -> {result_text}", type_)


@register_generator("FlowUpdate")
def _generate_update(
    builder: Builder, type_: ConcreteType, target: Pattern = ANY, *other_fields: Pattern
) -> GeneratedValue | None:
    if not type_.rank:
        return None
    pattern = other_fields[2] if other_fields else ANY
    _, part, offsets, sizes, _ = sample_slice_of(builder, type_, pattern, is_simple=True)
    destination, source = builder.create_value(type_, target), builder.create_value(builder.vary_type(part), pattern)
    source_text = _format_sized_type(builder, source.type, sizes if source.type.dynamic == part.dynamic else None)
    starts, result_text = _format_indices(builder, offsets), _format_sized_type(builder, type_)
    return builder.emit(
        f"flow.tensor.update {source}, {destination}[{starts}] : {source_text} -> {destination} as {result_text}", type_
    )


@register_generator("FlowLoad", scalars=1)
def _generate_load(builder: Builder, type_: ConcreteType, source: Pattern = ANY, *_: Pattern) -> GeneratedValue | None:
    whole = sample_container_type(builder, type_, source)
    if whole is None:
        return None
    indices, operand = sample_indices(builder, whole), builder.create_value(whole, source)
    return builder.emit(
        f"flow.tensor.load {operand}{indices and f'[{indices}]'} : {_format_sized_type(builder, whole)}", type_
    )


@register_generator("FlowStore")
def _generate_store(
    builder: Builder, type_: ConcreteType, element: Pattern = ANY, target: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    if not type_.is_tensor or not type_.count:
        return None
    indices, destination = sample_indices(builder, type_), builder.create_value(type_, target)
    scalar, type_text = builder.create_value(type_.scalar, element), _format_sized_type(builder, type_)
    return builder.emit(f"flow.tensor.store {scalar}, {destination}{indices and f'[{indices}]'} : {type_text}", type_)


@register_generator("flow.tensor.transfer")
def _generate_transfer(
    builder: Builder, type_: ConcreteType, source: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    if not type_.is_tensor:
        return None
    operand, device = (
        builder.create_value(type_, source),
        builder.choices.choose("device", ("first", "first", "second")),
    )
    return builder.emit(f'flow.tensor.transfer {operand} : {_format_sized_type(builder, type_)} to "{device}"', type_)


@register_generator("any flow op", tensors=2)
def _generate_any_op(builder: Builder, type_: ConcreteType) -> GeneratedValue | None:
    generators = (
        _generate_clone,
        _generate_update,
        _generate_slice,
        _generate_reshape,
        _generate_splat,
        _generate_empty,
        _generate_store,
        _generate_bitcast,
    )
    return builder.choices.choose("flow_op", generators)(builder, type_)
