"""Constants, and the ops that use the generic constructors `Op1` to `OpN`."""

from eqsat.fuzz.edge_cases import EdgeCase
from eqsat.fuzz.generate.builder import OP_GENERATORS, Builder, adapt_to_pattern, register_generator
from eqsat.fuzz.generate.concrete_types import (
    BIT_WIDTHS,
    INDEX,
    VECTOR,
    ConcreteType,
    GeneratedValue,
    format_list,
    format_types,
)
from eqsat.fuzz.patterns import ANY, Pattern


def _qualify_names(dialect: str, names: str) -> tuple[str, ...]:
    return tuple(f"{dialect}.{name}" for name in names.split())


TOTAL_ON_INTEGERS = _qualify_names("arith", "addi subi muli xori andi ori maxsi minsi maxui minui")
TOTAL_ON_FLOATS = _qualify_names("arith", "addf subf mulf divf maximumf minimumf")
_BINARY_ON_INTEGERS = TOTAL_ON_INTEGERS * 3 + _qualify_names(
    "arith", "divsi divui remsi remui ceildivsi ceildivui floordivsi shli shrsi shrui"
)
_UNARY_ON_FLOATS = ("arith.negf", *_qualify_names("math", "absf exp sqrt floor tanh"))
_CONVERSIONS = _qualify_names(
    "arith", "extsi extui trunci extf truncf sitofp uitofp fptosi fptoui index_cast index_castui"
)
_BITCASTS = ("arith.bitcast", "tensor.bitcast")
_AFFINE = _qualify_names("affine", "apply min max")
_INTEGERS = (0, 1, -1, 2, 0, 1, 3, 4, -3, 7)
_FLOATS = ("0.0", "1.0", "-0.0", "-1.0", "2.0", "0.0", "0.5", "3.0")


def _sample_literal(builder: Builder, type_: ConcreteType) -> str:
    if type_.is_float:
        return builder.choices.choose("float_literal", _FLOATS)
    if type_.element == "i1":
        return builder.choices.choose("boolean_literal", ("false", "true"))
    limit = 2 ** (BIT_WIDTHS[type_.element] - 1)
    extremes = (limit - 1, -limit, limit - 1, -limit + 1)
    return str(
        builder.choices.choose(
            "integer_literal", extremes if builder.sample_edge_case(EdgeCase.EXTREMES, 0.1, 0.6) else _INTEGERS
        )
    )


def _format_literal(builder: Builder, type_: ConcreteType, pattern: Pattern) -> str | None:
    """Return the text of the literal that `pattern` requires, or None if `type_` cannot represent it."""
    literal = pattern.literal
    if isinstance(literal, str):
        text, _, element = literal.partition(" : ")
        return text if element == type_.element else None
    if literal is None or builder.choices.choose_bool("ignore_literal", 0.05):
        return _sample_literal(builder, type_)
    if type_.element == "i1":
        return {0: "false", 1: "true"}.get(literal)
    return str(literal) if not type_.is_float and literal.bit_length() < BIT_WIDTHS[type_.element] else None


@register_generator("Int")
@register_generator("Index")
def _generate_integer(builder: Builder, type_: ConcreteType, value: Pattern = ANY) -> GeneratedValue | None:
    return None if type_.is_float or type_.is_tensor else _generate_constant(builder, type_, value)


@register_generator("Constant", tensors=1, scalars=1)
def _generate_constant(builder: Builder, type_: ConcreteType, value: Pattern = ANY) -> GeneratedValue | None:
    if not type_.is_tensor:
        text = _format_literal(builder, type_, value)
        suffix = "" if type_.element == "i1" else f" : {type_}"
        return builder.emit(f"arith.constant {text}{suffix}", type_) if text else None
    if any(type_.dynamic) or not 0 < type_.count <= 64:
        return None
    literals = [_sample_literal(builder, type_) for _ in range(5)]
    rows = [literals[index % len(literals)] for index in range(type_.count)]
    for size in reversed(type_.shape):
        rows = [f"[{format_list(rows[start : start + size])}]" for start in range(0, len(rows), size)]
    return builder.emit(f"arith.constant dense<{rows[0]}> : {type_}", type_)


@register_generator("SplatConstant", tensors=1)
def _generate_splat_constant(builder: Builder, type_: ConcreteType, element: Pattern = ANY) -> GeneratedValue | None:
    text = _format_literal(builder, type_, element.fields[0] if len(element.fields) == 1 else ANY)
    if not type_.is_tensor or any(type_.dynamic) or text is None:
        return None
    return builder.emit(f"arith.constant dense<{text}> : {type_}", type_)


@register_generator("Op1", tensors=1, scalars=1)
def _generate_unary(
    builder: Builder, type_: ConcreteType, name: Pattern = ANY, attributes: Pattern = ANY, operand: Pattern = ANY
) -> GeneratedValue | None:
    names = (*_UNARY_ON_FLOATS * type_.is_float, *_CONVERSIONS, *_BITCASTS, *_AFFINE, "tensor.rank")
    return _create_op(builder, type_, names, name, attributes, [operand])


@register_generator("Op2", tensors=4, scalars=4)
def _generate_binary(
    builder: Builder, type_: ConcreteType, name: Pattern = ANY, attributes: Pattern = ANY, *operands: Pattern
) -> GeneratedValue | None:
    names = TOTAL_ON_FLOATS * 5 if type_.is_float else _BINARY_ON_INTEGERS
    if type_.element == "i1":
        names += ("arith.cmpi", "arith.cmpf") * 12
    if type_.is_tensor:
        names += ("tensor.reshape",) * 2
    if type_ == INDEX:
        names += _AFFINE
    return _create_op(builder, type_, names, name, attributes, list(operands or [ANY] * 2))


@register_generator("Op3", tensors=3, scalars=1)
def _generate_ternary(
    builder: Builder, type_: ConcreteType, name: Pattern = ANY, attributes: Pattern = ANY, *operands: Pattern
) -> GeneratedValue | None:
    names = ("arith.select",) * 6 + ("math.fma",) * type_.is_float
    return _create_op(builder, type_, names, name, attributes, list(operands or [ANY] * 3))


@register_generator("OpN")
def _generate_variadic(
    builder: Builder, type_: ConcreteType, name: Pattern = ANY, attributes: Pattern = ANY, operands: Pattern = ANY
) -> GeneratedValue | None:
    return _create_op(
        builder,
        type_,
        _AFFINE,
        name,
        attributes,
        operands.fields
        or [member for _, member in operands.members]
        or [ANY] * builder.choices.choose("operand_count", (0, 4)),
    )


def _create_op(
    builder: Builder,
    type_: ConcreteType,
    names: tuple[str, ...],
    name_pattern: Pattern,
    attributes: Pattern,
    patterns: list[Pattern],
) -> GeneratedValue | None:
    name = (
        name_pattern.literal
        if isinstance(name_pattern.literal, str)
        else builder.names.get(name_pattern) or builder.choose_name(names)
    )
    if name in OP_GENERATORS:
        return None if type_.is_unranked or type_ == VECTOR else OP_GENERATORS[name](builder, type_, *patterns)
    types = _sample_operand_types(builder, name, type_, len(patterns))
    if types is None:
        return None
    if name_pattern is not ANY:
        builder.names[name_pattern] = name
    operands: list[GeneratedValue] = []
    if (
        name == "arith.select"
        and any(type_.dynamic)
        and not types[0].is_tensor
        and builder.sample_edge_case(EdgeCase.SIZES, 0.1, 0.6)
    ):
        taken = builder.choices.choose_index("selected_operand", 2)
        operands, types[1 + taken] = [builder.create_number(taken, types[0])], type_.with_larger_sizes()
    operands += map(builder.create_value, types[len(operands) :], patterns[len(operands) :], strict=False)
    attribute_text = (
        attributes.literal if isinstance(attributes.literal, str) else _sample_attributes(builder, name, len(types))
    )
    return builder.emit(
        f'"{name}"({format_list(operands)}) {attribute_text} : ({format_types(operands)}) -> {type_}', type_
    )


def _sample_operand_types(builder: Builder, name: str, type_: ConcreteType, count: int) -> list[ConcreteType] | None:
    if name in _AFFINE or name.startswith("index."):
        return [INDEX] * count if type_ == INDEX else None
    if name == "tensor.rank":
        return [builder.sample_tensor_type()] if type_ == INDEX else None
    if name == "arith.select":
        condition = (
            type_.with_element("i1")
            if not (type_.is_unranked or builder.choices.choose_bool("scalar_condition", 0.5))
            else ConcreteType("i1")
        )
        return [condition, type_, type_]
    if name in ("arith.cmpi", "arith.cmpf"):
        element = "f32" if name == "arith.cmpf" else builder.choose_name(("i32", "index", "i8", "i1"))
        return [type_.with_element(element)] * 2 if type_.element == "i1" else None
    if name in _CONVERSIONS + _BITCASTS:
        sources = [
            source_element
            for source_element in BIT_WIDTHS
            if type_ != VECTOR and _is_valid_conversion(name.partition(".")[2], source_element, type_.element)
        ]
        if not sources or (name == "tensor.bitcast" and not type_.is_tensor):
            return None
        source = type_.with_element(builder.choose_name(sources))
        if name != "tensor.bitcast":
            return None if type_.is_unranked else [source]
        source = builder.vary_type(source._replace(is_unranked=False))
        return [source.without_rank() if builder.sample_edge_case(EdgeCase.RANK, 0.02) else source]
    if type_.is_unranked:
        return None
    # Assume that any other op has one type, which is an integer type if its name ends in `i`.
    return [type_] * count if type_.is_float != (name[-1] == "i") else None


def _is_valid_conversion(name: str, source: str, target: str) -> bool:
    if "index" in (source, target) or name.startswith("index"):
        return name.startswith("index") and (source == "index") != (target == "index") and source[0] == target[0]
    if name == "bitcast":
        return BIT_WIDTHS[source] == BIT_WIDTHS[target]
    if "to" in name:
        return source[0] + target[0] == ("fi" if name[0] == "f" else "if")
    added_bits = BIT_WIDTHS[target] - BIT_WIDTHS[source]
    return source[0] == target[0] == name[-1] and (added_bits > 0 if name.startswith("ext") else added_bits < 0)


def _sample_attributes(builder: Builder, name: str, count: int) -> str:
    choices = builder.choices
    if name in ("arith.cmpi", "arith.cmpf"):
        return f"{{predicate = {choices.choose_index('predicate', 10 if name == 'arith.cmpi' else 16)} : i64}}"
    if name in ("arith.addi", "arith.subi", "arith.muli") and choices.choose_bool("has_overflow_flag", 0.15):
        return f"{{overflowFlags = #arith.overflow<{choices.choose('overflow_flag', ('nsw', 'nuw'))}>}}"
    if name not in _AFFINE:
        return ""
    symbols = [f"s{index}" for index in range(count)]
    forms = ("{0}", "{0} + {1}", "{0} * 2", "{0} - {1} + 1", "{0} floordiv 2", "{0} ceildiv 2", "{0} mod 3", "4")
    terms = symbols or ["3"]
    results = (
        choices.choose("affine_expression", forms).format(terms[0], terms[-1])
        for _ in range(1 if name == "affine.apply" else 2)
    )
    return f"{{map = affine_map<()[{format_list(symbols)}] -> ({format_list(results)})>}}"


@register_generator("tensor.reshape")
def _generate_reshape_to_shape(
    builder: Builder, type_: ConcreteType, source: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    if not type_.rank:
        return None
    operand = builder.create_value(sample_reshape_source(builder, type_, source), source)
    element = builder.choices.choose("shape_element", ("index", "index", "i64", "i32"))
    shape_type = ConcreteType(element, True, (type_.rank,), (False,))
    sizes = list(map(builder.to_operand, builder.create_sizes(type_, like=operand)))
    if element != "index":
        sizes = [builder.emit(f"arith.index_cast {size} : index to {element}", ConcreteType(element)) for size in sizes]
    shape = builder.emit(f"tensor.from_elements {format_list(sizes)} : {shape_type}", shape_type)
    return builder.emit(f"tensor.reshape {operand}({shape}) : ({operand.type}, {shape_type}) -> {type_}", type_)


def sample_reshape_source(builder: Builder, type_: ConcreteType, pattern: Pattern) -> ConcreteType:
    """Return a type with as many elements as `type_`."""
    existing_type = builder.reuse_type(
        pattern, lambda candidate: candidate.has_same_elements(type_) and candidate.count == type_.count
    )
    dimensions, flat = type_.dimensions, (type_.count, any(type_.dynamic))
    shapes = [
        dimensions,
        [flat],
        dimensions[::-1],
        [(1, False), *dimensions],
        [dimension for dimension in dimensions if dimension != (1, False)],
    ]
    for axis, (size, is_dynamic) in enumerate(dimensions):
        if not is_dynamic and size % 2 == 0:
            shapes.append([*dimensions[:axis], (2, False), (size // 2, False), *dimensions[axis + 1 :]])
        if axis and not (is_dynamic or type_.dynamic[axis - 1]):
            shapes.append([*dimensions[: axis - 1], (type_.shape[axis - 1] * size, False), *dimensions[axis + 1 :]])
    if any(type_.dynamic) and builder.sample_edge_case(
        EdgeCase.DYNAMIC_SIZES, 0.5 if "more-static-type" in builder.keywords else 0.1, 0.5
    ):
        return type_.with_shape((size, False) for size, _ in builder.choices.choose("static_source_shape", shapes))
    return adapt_to_pattern(
        builder.vary_encoding(
            builder.vary_dynamic(existing_type or type_.with_shape(builder.choices.choose("source_shape", shapes)))
        ),
        pattern,
    )
