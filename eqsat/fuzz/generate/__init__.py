"""Generates well-typed programs together with valid inputs. Each constructor of the schema has one op generator."""

from enum import Enum, auto
from typing import NamedTuple

from eqsat.fuzz.choices import ChoiceSequence
from eqsat.fuzz.edge_cases import EdgeCase
from eqsat.fuzz.generate import control, flow, packing, scalars, slices, structured, tensors
from eqsat.fuzz.generate.arenas import create_temporaries
from eqsat.fuzz.generate.builder import OP_GENERATORS, Builder, register_generator
from eqsat.fuzz.generate.concrete_types import (
    BIT_WIDTHS,
    BOOL,
    VECTOR,
    ConcreteType,
    GeneratedValue,
    format_typed_values,
)
from eqsat.fuzz.generate.fast_math import create_float_nest
from eqsat.fuzz.generate.guarded import create_guarded_op
from eqsat.fuzz.generate.mixed import create_mixed_program
from eqsat.fuzz.patterns import GenerationTarget, Pattern

__all__ = [
    "OP_GENERATORS",
    "Program",
    "Scenario",
    "control",
    "flow",
    "generate_program",
    "packing",
    "scalars",
    "slices",
    "structured",
    "tensors",
]

_MAX_ROOT_TYPE_ATTEMPTS = 12
_SCOPE_CONSTRUCTORS = ("Within", "Anchored")


_NEST_SIZES = (5, 7, 9, 13, 16, 17, 23, 33, 37, 49, 67, 70)
_NEST_TRAITS = (
    "contracts",
    "contracts",
    "convolves",
    "reduction-loops",
    "reduction-loops",
    "is-transpose",
    "broadcast-extract",
    "elementwise",
    "any",
)


class Scenario(Enum):
    TENSORS = auto()
    MIXED = auto()
    """Tensors and memrefs."""
    ARENAS = auto()
    LOOP_NESTS = auto()
    """A structured op that is large enough for whole vector tiles and remainders."""
    FAST_MATH = auto()
    """A float loop nest whose rounding error is bounded."""


class Program(NamedTuple):
    text: str
    matches_target: bool
    """Whether the generator instantiated every pattern of the target."""
    static_results: bool
    is_malformed: bool
    """Whether it has an op that verifies but has no semantics, and so cannot be bufferized."""


def generate_program(
    choices: ChoiceSequence, target: GenerationTarget, scenario: Scenario = Scenario.TENSORS
) -> Program:
    """Return a program for `scenario`. `target` applies to `TENSORS`; without roots, the program has arbitrary ops."""
    builder = Builder(
        choices, target.keywords, target.edge_cases, choices.choose("fuel", (0, 0, 1, 1, 2, 3)) if target.roots else 0
    )
    if scenario is Scenario.TENSORS:
        results = _create_tensor_program(builder, target)
    elif scenario is Scenario.MIXED:
        results = create_mixed_program(builder)
    elif scenario is Scenario.FAST_MATH:
        results = [create_float_nest(builder)]
    elif scenario is Scenario.ARENAS:
        results = create_temporaries(builder)
    else:
        results = [_create_loop_nest(builder)]
    text = builder.format_function("@main", results, public=True)
    return Program(
        text, not builder.miss_count, not any(any(result.type.dynamic) for result in results), builder.is_malformed
    )


def _create_loop_nest(builder: Builder) -> GeneratedValue:
    choices = builder.choices
    builder.allow_long_sizes(_NEST_SIZES, choices.choose("max_size_product", (300, 1200, 3000)))
    builder.fuel = choices.choose("nest_fuel", (0, 0, 1, 2))
    type_ = ConcreteType(builder.sample_element(), True)
    for _ in range(choices.choose("nest_rank", (2, 2, 2, 2, 1, 3, 3, 4, 4, 5))):
        type_ = type_.with_shape([*type_.dimensions, builder.sample_dimension(None if builder.can_grow(type_) else 1)])
    return builder.create_value(
        type_, Pattern("Linalg", [Pattern(traits={choices.choose("nest_trait", _NEST_TRAITS)}), Pattern()])
    )


def _create_tensor_program(builder: Builder, target: GenerationTarget) -> list[GeneratedValue]:
    choices, results = builder.choices, []
    nesting_probability = 0.35 if "constant" in target.keywords else 0.2  # Dead code may have any constant.
    for root in target.roots:
        nested = choices.choose_bool("nest_root", nesting_probability) or any(
            pattern.head in _SCOPE_CONSTRUCTORS for pattern in (root, *root.fields)
        )
        is_dead = builder.sample_edge_case(EdgeCase.DEAD_CODE, 0, 0.8)
        results.append(
            _instantiate_in_region(builder, root, is_dead) if nested or is_dead else _instantiate_root(builder, root)
        )
    for _ in range(
        choices.choose_bool("extra_result", 0.15) if target.roots else choices.choose_int("result_count", 1, 3)
    ):
        builder.fuel = choices.choose_int("result_fuel", 1, 2 if target.roots else 4)
        results.append(
            builder.create_random_op(
                ConcreteType(builder.sample_element())
                if choices.choose_bool("scalar_result", 0.1)
                else builder.sample_tensor_type()
            )
        )
    # A returned value must outlive its other users.
    tensors = [value for value in builder.list_visible_values() if value.type.is_tensor]
    results += [
        choices.choose("returned_value", tensors)
        for _ in range(choices.choose("returned_count", (0, 0, 1, 2)) if tensors else 0)
    ]
    if not target.roots and choices.choose_bool("guarded_op", 0.06):
        results.append(create_guarded_op(builder))
    return results


def _sample_root_type(builder: Builder, pattern: Pattern) -> ConcreteType:
    type_pattern = pattern.type or Pattern()
    if type_pattern.head == "Named" and (element := type_pattern.fields[0].literal) in BIT_WIDTHS:
        return ConcreteType(str(element))
    is_arithmetic = str(pattern.head).startswith("Op")
    if is_arithmetic and builder.sample_edge_case(EdgeCase.RANK, 0.01, 0.2):
        return VECTOR
    if type_pattern.head == "Tensor" or not builder.choices.choose_bool(
        "scalar_root", 0.9 if type_pattern.head else 0.55 if is_arithmetic else 0.15
    ):
        return builder.sample_tensor_type(
            builder.choose_name(list(BIT_WIDTHS))
            if is_arithmetic and builder.choices.choose_bool("preferred_element", 0.4)
            else None
        )
    return ConcreteType(builder.choose_name(("index", "index", "i32", "f32", "i1", "i8", builder.sample_element())))


def _instantiate_root(builder: Builder, pattern: Pattern) -> GeneratedValue:
    for _ in range(_MAX_ROOT_TYPE_ATTEMPTS):
        type_ = _sample_root_type(builder, pattern)
        if (
            type_.is_tensor
            and builder.sample_edge_case(EdgeCase.RANK, 0.01)
            and (result := builder.instantiate(type_.without_rank(), pattern))
        ):
            return builder.emit_cast(result, type_)
        if result := builder.instantiate(type_, pattern):
            return result
    builder.miss_count += 1
    return builder.add_argument(builder.sample_tensor_type())


def _instantiate_in_region(builder: Builder, pattern: Pattern, is_dead: bool) -> GeneratedValue:
    inner = Pattern("any user", [pattern]) if pattern.head in _SCOPE_CONSTRUCTORS else pattern
    if is_dead or builder.choices.choose_bool("unexecuted_region", 0.5):
        return _instantiate_in_dead_code(builder, inner)
    wildcards = [Pattern() for _ in range(3)]
    arms = builder.choices.choose("arm_order", ([inner, Pattern()], [Pattern(), inner]))
    head, fields = builder.choices.choose("region_op", (("If", [*wildcards[:2], *arms]), ("Exit", [*wildcards, inner])))
    return _instantiate_root(builder, Pattern(head, fields, type=pattern.type))


def _instantiate_in_dead_code(builder: Builder, pattern: Pattern) -> GeneratedValue:
    condition = builder.add_argument(BOOL, 0)
    with builder.enter_region(is_dead=True) as arm:
        result = _instantiate_root(builder, pattern)
    with builder.enter_region() as other:
        builder.emit_line(f"scf.yield {format_typed_values([builder.create_value(result.type)])}")
    arms = f"{{\n{arm}\nscf.yield {format_typed_values([result])}\n}} else {{\n{other}\n}}"
    return builder.emit(f"scf.if {condition} -> ({result.type}) {arms}", result.type)


@register_generator("any user")
def _generate_user(builder: Builder, type_: ConcreteType, operand: Pattern) -> GeneratedValue:
    """Generate a value for the pattern `operand`, and then an op that is likely to use it."""
    builder.create_value(type_, operand)
    return builder.create_random_op(type_)
