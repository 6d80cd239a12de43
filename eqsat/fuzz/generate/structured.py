"""Structured ops: fills, generics and named ops."""

from collections.abc import Callable, Sequence

from eqsat.fuzz.edge_cases import EdgeCase
from eqsat.fuzz.generate.builder import Builder, adapt_to_pattern, register_generator
from eqsat.fuzz.generate.concrete_types import (
    BOOL,
    INDEX,
    ConcreteType,
    GeneratedValue,
    format_arguments,
    format_list,
    format_typed_values,
    format_types,
)
from eqsat.fuzz.generate.convolutions import choose_convolution
from eqsat.fuzz.generate.packing import create_destination
from eqsat.fuzz.generate.scalars import TOTAL_ON_FLOATS, TOTAL_ON_INTEGERS
from eqsat.fuzz.patterns import ANY, Pattern

type Dimension = tuple[int, bool]
type Access = tuple[list[str], ConcreteType]
"""The results of an indexing map, and the type of the operand that it indexes."""

_NAMED_OPS = ("copy", "transpose", "transpose", "broadcast", "add", "sub", "mul", "matmul", "matmul", "reduce", "map")
_OPS = ("linalg.generic",) * 20 + tuple(f"linalg.{name}" for name in _NAMED_OPS) + ("convolution",) * 3
_OPS_WITH_TRAIT = {
    "reduction-loops": ("generic", "generic", "generic", "matmul", "reduce", "convolution"),
    "contracts": ("matmul", "matmul", "convolution"),
    "convolves": ("convolution",),
    "permutation-input": ("generic", "generic", "reduce"),
    "is-copy": ("transpose", "broadcast", "copy", "generic"),
    "is-transpose": ("transpose", "transpose", "generic"),
    "broadcast-extract": ("generic",),
    "yields-operand": ("generic", "generic", "copy"),
}


@register_generator("Fill", tensors=4)
def _generate_fill(
    builder: Builder, type_: ConcreteType, element: Pattern = ANY, target: Pattern = ANY
) -> GeneratedValue | None:
    if not type_.is_tensor:
        return None
    scalar, out = builder.create_value(type_.scalar, element), create_destination(builder, type_, target)
    return builder.emit(
        f"linalg.fill ins({format_typed_values([scalar])}) outs({format_typed_values([out])}) -> {type_}", type_
    )


@register_generator("linalg.softmax", tensors=1)
def _generate_softmax(
    builder: Builder, type_: ConcreteType, source: Pattern = ANY, target: Pattern = ANY
) -> GeneratedValue | None:
    if not type_.rank or not type_.is_float:
        return None
    operand, destination = builder.create_value(type_, source), create_destination(builder, type_, target)
    operands = f"ins({format_typed_values([operand])}) outs({format_typed_values([destination])})"
    axis = builder.choices.choose_index("axis", type_.rank)
    return builder.emit(f"linalg.softmax dimension({axis}) {operands} -> {type_}", type_)


@register_generator("Result", tensors=2)
def _generate_result(
    builder: Builder, type_: ConcreteType, source: Pattern = ANY, *_: Pattern
) -> GeneratedValue | None:
    kernel, operands = source.fields if source.head == "Linalg" else (ANY, ANY)
    return _create_generic(builder, type_, kernel, operands, 2) if type_.is_tensor else None


@register_generator("Linalg", tensors=18)
def _generate_structured(
    builder: Builder, type_: ConcreteType, kernel: Pattern = ANY, operands: Pattern = ANY
) -> GeneratedValue | None:
    if not type_.is_tensor:
        return None
    name = builder.choose_name(_OPS).removeprefix("linalg.")
    for trait, names in _OPS_WITH_TRAIT.items():
        if _should_have_trait(builder, kernel, trait):
            name = builder.choices.choose("op_for_trait", names)
    if builder.sample_edge_case(EdgeCase.MAPS, 0, 0.7) or builder.sample_edge_case(EdgeCase.DYNAMIC_SIZES, 0, 0.5):
        name = "generic"
    named = _create_named_op(builder, name, type_, operands)
    return named or _create_generic(
        builder, type_, kernel, operands, 1 + builder.choices.choose_bool("second_result", 0.06)
    )


def _should_have_trait(builder: Builder, kernel: Pattern, trait: str) -> bool:
    """Return true with high probability if the rule requires `trait` of `kernel`. The exceptions test its guards."""
    return trait in kernel.traits and not builder.choices.choose_bool(("ignore_trait", trait), 0.25)


def _create_operands(
    builder: Builder,
    inputs: list[ConcreteType],
    outputs: list[ConcreteType],
    pattern: Pattern,
    *,
    allow_static: bool = False,
) -> tuple[list[GeneratedValue], str]:
    """Return the operands, and their `ins` and `outs` text.

    If `allow_static`, an input may be more static than the rest.
    """
    includes_outputs = not inputs or builder.choices.choose_bool("pattern_on_output", 0.35)
    patterns = builder.expand_list_pattern(len(inputs + outputs), pattern, None if includes_outputs else len(inputs))
    inputs = [
        builder.vary_encoding(adapt_to_pattern(input_type, input_pattern) if allow_static else input_type)
        for input_type, input_pattern in zip(inputs, patterns, strict=False)
    ]
    values = list(map(builder.create_value, inputs + outputs, patterns, strict=False))
    ins, outs = values[: len(inputs)], values[len(inputs) :]
    return values, f"{f'ins({format_typed_values(ins)}) ' if ins else ''}outs({format_typed_values(outs)})"


def _create_named_op(builder: Builder, name: str, type_: ConcreteType, pattern: Pattern) -> GeneratedValue | None:
    choices, dimensions = builder.choices, type_.dimensions
    prefix, suffix = "", f"-> {type_}"
    combine = builder.choose_name(TOTAL_ON_FLOATS if type_.is_float else TOTAL_ON_INTEGERS)
    if name == "copy":
        inputs = [builder.vary_dynamic(type_)]
    elif name in ("add", "sub", "mul") and type_.element not in ("i1", "index"):
        inputs = [builder.vary_dynamic(type_), type_]
    elif name == "map":
        inputs, prefix, suffix = [type_, type_], f"{{ {combine} }} ", ""
    elif name == "transpose" and type_.rank:
        order = choices.choose_distinct("permutation", type_.rank, type_.rank)
        inputs = [type_.with_shape(dimensions[order.index(axis)] for axis in range(type_.rank))]
        suffix = f"permutation = {order}"
    elif name == "broadcast" and type_.rank:
        added = sorted(
            choices.choose_distinct(
                "broadcast_axes", type_.rank, choices.choose_int("broadcast_axis_count", 0, type_.rank)
            )
        )
        inputs = [type_.with_shape(dimension for axis, dimension in enumerate(dimensions) if axis not in added)]
        suffix = f"dimensions = {added}"
    elif name == "matmul" and type_.rank == 2 and type_.element not in ("i1", "index"):
        inner = builder.sample_dimension()
        inputs = [type_.with_shape([dimensions[0], inner]), type_.with_shape([inner, dimensions[1]])]
    elif name == "reduce" and builder.can_grow(type_):
        axis = choices.choose_int("reduced_axis", 0, type_.rank)
        inputs = [type_.with_shape([*dimensions[:axis], builder.sample_dimension(), *dimensions[axis:]])]
        prefix, suffix = f"{{ {combine} }} ", f"dimensions = [{axis}]"
    elif name == "convolution" and (convolution := choose_convolution(builder, type_)):
        name, inputs = convolution
    else:
        return None
    _, operands = _create_operands(builder, inputs, [type_], pattern)
    return builder.emit(f"linalg.{name} {prefix}{operands} {suffix}", type_)


def _create_generic(
    builder: Builder, type_: ConcreteType, kernel: Pattern, pattern: Pattern, result_count: int
) -> GeneratedValue:
    choices = builder.choices
    reduces = _should_have_trait(builder, kernel, "reduction-loops") or _should_have_trait(
        builder, kernel, "reduces-input"
    )
    counts = (0, 1, 2) if "permutation-input" in kernel.traits else (0, 0, 0, 0, 0, 1, 1, 2)
    reduction_count = choices.choose("reduction_count", (1, 1, 2) if reduces else counts)
    if not builder.can_grow(type_) or _should_have_trait(builder, kernel, "elementwise"):
        reduction_count = 0
    has_lookup = _should_have_trait(builder, kernel, "broadcast-extract") or builder.sample_edge_case(
        EdgeCase.MAPS, 0, 0.15
    )
    is_copy = any(_should_have_trait(builder, kernel, trait) for trait in ("is-copy", "is-transpose", "yields-operand"))
    # Each output axis usually has its own loop. Rarely its index is 0, or the loop of an earlier axis.
    loops: list[Dimension] = []
    output_loops: list[int | None] = []
    for dimension in type_.dimensions:
        is_irregular = builder.sample_edge_case(EdgeCase.MAPS, 0.04, 0.25)
        if is_irregular and (dimension in loops or dimension[0]):
            output_loops.append(loops.index(dimension) if dimension in loops else None)
        else:
            output_loops.append(len(loops))
            loops.append(dimension)
    parallel_count = len(loops)
    loops += [builder.sample_dimension() for _ in range(reduction_count)]
    order = (
        choices.choose_permutation("loop_order", len(loops))
        if choices.choose_bool("permute_loops", 0.5)
        else list(range(len(loops)))
    )
    names = [f"d{index}" for index in order]
    input_count = max(
        choices.choose("input_count", (1, 1, 1, 0) if is_copy else (1, 1, 2, 2, 2, 3, 0)), bool(reduction_count)
    )
    accesses: list[Access] = []
    for index in range(input_count):
        is_repeated = accesses and choices.choose_bool("repeat_access", 0.25)
        uses_every_loop = bool(reduction_count and not index)
        accesses.append(
            accesses[-1] if is_repeated else _sample_access(builder, type_, loops, names, uses_every_loop, kernel)
        )
    types = [
        type_,
        *(builder.vary_dynamic(type_.with_element(builder.sample_element())) for _ in range(1, result_count)),
    ]
    types = types[::-1] if result_count > 1 and choices.choose_bool("swap_results", 0.5) else types
    outputs = [(["0" if loop is None else names[loop] for loop in output_loops], result_type) for result_type in types]
    if (
        input_count
        and not reduction_count
        and "yields-operand" in kernel.traits
        and choices.choose_bool("input_like_output", 0.4)
    ):
        accesses[0] = outputs[0]
    values, operands = _create_operands(
        builder, [input_type for _, input_type in accesses], types, pattern, allow_static=True
    )
    arguments = [GeneratedValue(builder.create_name(), value.type.scalar) for value in values]

    def emit_index(axis: int) -> GeneratedValue:
        loop = output_loops[axis]
        return builder.emit_constant(0) if loop is None else builder.emit(f"linalg.index {order[loop]} : index", INDEX)

    with builder.enter_region() as body:
        used = (
            arguments
            if choices.choose_bool("use_outputs", 0.85 if reduction_count else 0.3)
            else arguments[:input_count]
        )
        yielded = [
            output
            if choices.choose_bool("yield_output", 0.25 if "yields-operand" in kernel.traits else 0.06)
            else create_scalar_body(builder, result_type, used, emit_index, has_lookup=has_lookup, is_copy=is_copy)
            for result_type, output in zip(types, arguments[input_count:], strict=True)
        ]
    dims = format_list(f"d{loop}" for loop in range(len(loops)))
    maps = format_list(f"affine_map<({dims}) -> ({format_list(expressions)})>" for expressions, _ in accesses + outputs)
    iterators = format_list(
        '"parallel"' if order.index(loop) < parallel_count else '"reduction"' for loop in range(len(loops))
    )
    extra_attribute = " attrs = {lowering_config = 1}" if choices.choose_bool("unknown_attribute", 0.03) else ""
    text = (
        f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}} {operands}{extra_attribute} {{\n"
        f"^bb0({format_arguments(arguments)}):\n{body}\nlinalg.yield {format_typed_values(yielded)}\n"
        f"}} -> ({format_types(values[input_count:])})"
    )
    return builder.emit_multi_result(text, types)[types.index(type_)]


def _sample_access(
    builder: Builder,
    type_: ConcreteType,
    loops: list[Dimension],
    names: list[str],
    uses_every_loop: bool,
    kernel: Pattern,
) -> Access:
    choices = builder.choices
    if choices.choose_bool("convert_input", 0.06):
        type_ = type_.with_element(choices.choose("input_element", ("i32", "f32", "i8")))
    style = choices.choose(
        "map_style",
        ("same",) * 6 + ("permuted",) * 2 + (() if uses_every_loop else ("part", "part", "scalar", "irregular")),
    )
    if ("invert-permutation" in builder.keywords or "is-transpose" in kernel.traits) and choices.choose_bool(
        "force_permutation", 0.5
    ):
        style = "permuted"
    if not uses_every_loop and builder.sample_edge_case(EdgeCase.MAPS, 0):
        style = "irregular"
    if style == "scalar":
        return [], choices.choose("scalar_input", (type_.with_shape([]), type_.scalar))
    used = list(range(len(loops)))
    if style in ("permuted", "part"):
        used = choices.choose_distinct(
            "map_loops", len(loops), len(loops) if style == "permuted" else choices.choose_index("map_rank", len(loops))
        )
    results = [(names[loop], loops[loop]) for loop in used]
    if style == "irregular" and loops and all(size for size, _ in loops):
        axis, other = choices.choose_index("irregular_axis", len(loops)), choices.choose_index("other_loop", len(loops))
        name, (size, is_dynamic) = results[axis]
        text, extent = choices.choose(
            "irregular_expression",
            (
                ("0", 1),
                ("0", size),
                (f"{name} + 1", size + 1),
                (f"{name} * 2", 2 * size),
                (f"{name} + {names[other]}", size + loops[other][0] - 1),
                (f"{size - 1} - {name}", size),
                (f"{name} floordiv 2", size),
                (names[other], loops[other][0]),
            ),
        )
        results[axis] = text, (extent, is_dynamic)
    return [text for text, _ in results], builder.vary_dynamic(
        type_.with_shape(dimension for _, dimension in results), 0.15
    )


def create_scalar_body(
    builder: Builder,
    type_: ConcreteType,
    arguments: Sequence[GeneratedValue],
    emit_index: Callable[[int], GeneratedValue],
    *,
    has_lookup: bool = False,
    is_copy: bool = False,
) -> GeneratedValue:
    """Compute an element of `type_` in the current region. `emit_index` returns the index along an axis."""
    choices = builder.choices
    if (
        is_copy
        and arguments
        and arguments[0].type == type_.scalar
        and not choices.choose_bool("compute_despite_copy", 0.2)
    ):
        return arguments[0]
    terms = [argument for argument in arguments if not choices.choose_bool("drop_argument", 0.12)]
    if not terms or has_lookup or choices.choose_bool("extra_term", 0.2):
        sources = ("lookup",) if has_lookup else ("outer", "outer", "index", "lookup")
        source = choices.choose("term_source", sources) if type_.rank else "outer"
        if source == "index":
            terms.append(emit_index(choices.choose_index("index_axis", type_.rank)))
        else:
            with builder.enter_parent_scope():
                table = _sample_table_type(builder, type_) if source == "lookup" else type_.scalar
                outer = builder.create_value(table)
            if source == "lookup":
                indices = [_create_lookup_index(builder, outer, axis, type_, emit_index) for axis in range(type_.rank)]
                outer = builder.emit(f"tensor.extract {outer}[{format_list(indices)}] : {table}", type_.scalar)
            terms.append(outer)
    result, *other_terms = (_convert_scalar(builder, term, type_.scalar) for term in terms)
    if not other_terms and not is_copy and choices.choose_bool("combine_with_itself", 0.55):
        other_terms = [result]
    for term in other_terms:
        name = builder.choose_name(
            TOTAL_ON_FLOATS[:3] * 2 + TOTAL_ON_FLOATS if type_.is_float else TOTAL_ON_INTEGERS[:4]
        )
        if (
            type_.element not in ("i1", "index")
            and not type_.is_float
            and builder.sample_edge_case(EdgeCase.TRAPS, 0.01, 0.6)
        ):
            name = "arith.divui"
        result = builder.emit(f"{name} {result}, {term} : {type_.element}", type_.scalar)
    return result


def _create_lookup_index(
    builder: Builder, table: GeneratedValue, axis: int, type_: ConcreteType, emit_index: Callable[[int], GeneratedValue]
) -> GeneratedValue:
    """Return a loop index, 0, or `select(size == 1, 0, index)`. A captured number sometimes has another value."""

    def capture_number(number: int, alternative: int) -> GeneratedValue:
        with builder.enter_parent_scope():
            return builder.create_number(
                alternative if builder.choices.choose_bool("wrong_outer_number", 0.15) else number
            )

    size, style = (
        type_.shape[axis],
        builder.choices.choose("lookup_index", ("index", "index", "index", "zero", "select", "select")),
    )
    if style == "index":
        return emit_index(axis)
    zero = capture_number(0, min(1, max(0, table.type.shape[axis] - 1)))
    if style == "zero":
        return zero
    left, right = capture_number(size, 1), capture_number(1, size)
    is_one = builder.emit(f"arith.cmpi eq, {left}, {right} : index", BOOL)
    return builder.emit(f"arith.select {is_one}, {zero}, {emit_index(axis)} : index", INDEX)


def _sample_table_type(builder: Builder, type_: ConcreteType) -> ConcreteType:
    """Return `type_`, or sometimes a type that is longer along one axis."""
    if not builder.choices.choose_bool("larger_table", 0.3):
        return type_
    axis = builder.choices.choose_index("larger_axis", type_.rank)
    return type_.with_size(axis, type_.shape[axis] + 1, type_.dynamic[axis])


def _convert_scalar(builder: Builder, value: GeneratedValue, type_: ConcreteType) -> GeneratedValue:
    """Convert `value` to `type_` through i64."""
    if value.type == type_:
        return value
    to_i64 = "fptosi" if value.type.is_float else "index_cast" if value.type == INDEX else "extsi"
    from_i64 = "sitofp" if type_.is_float else "index_cast" if type_ == INDEX else "trunci"
    for name, target in ((to_i64, ConcreteType("i64")), (from_i64, type_)):
        if value.type != target:
            value = builder.emit(f"arith.{name} {value} : {value.type} to {target}", target)
    return value
