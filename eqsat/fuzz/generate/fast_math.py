"""Float loop nests for the rules that change rounding.

An arbitrary program can amplify a rounding error past any tolerance, as by a comparison or a division by a sum. These
nests have only sums of products and of quotients by constants, whose error is bounded on moderate inputs.
"""

from eqsat.check.compare import Tolerance
from eqsat.fuzz.generate.builder import Builder
from eqsat.fuzz.generate.concrete_types import (
    ConcreteType,
    GeneratedValue,
    format_arguments,
    format_list,
    format_typed_values,
)

# A sum of 70 products of magnitudes up to 256 may cancel, which leaves an absolute error of a few ulps of 2**18.
_F32_TOLERANCE = Tolerance(rtol=1e-4, atol=0.05)
_F64_TOLERANCE = Tolerance(rtol=1e-12, atol=1e-9)
_LONG_SIZES = (5, 8, 9, 16, 17, 33, 49, 64, 70)
_SHORT_SIZES = (1, 2, 3, 5, 9)
_DIVISORS = ("3.0", "-7.0", "0.1", "2.0", "49.0")
# Their reciprocals overflow, are subnormal or are just in range. A sum of such quotients could overflow.
_EXTREME_DIVISORS = {"f32": ("1.0e-39", "3.0e38", "1.0e30", "0.0"), "f64": ("1.0e-310", "1.0e308", "1.0e30", "0.0")}


def get_fast_math_tolerance(text: str) -> Tolerance:
    """Return the tolerance for the program `text`, whose nest is from `create_float_nest`."""
    return _F32_TOLERANCE if "f32" in text else _F64_TOLERANCE


def create_float_nest(builder: Builder) -> GeneratedValue:
    """Return the result of a `linalg.generic` with three inputs, which is elementwise or reduces one loop."""
    choices = builder.choices
    scalar = ConcreteType(choices.choose("element", ("f32", "f64")))
    loop_count = choices.choose_int("loop_count", 1, 3)
    sizes = [choices.choose("short_size", _SHORT_SIZES) for _ in range(loop_count - 1)]
    sizes.insert(loop_count - 1 - choices.choose_index("long_loop", loop_count), choices.choose("size", _LONG_SIZES))
    dimensions = [builder.sample_dimension(size) for size in sizes]
    loops = list(range(loop_count))
    reduced_loop = None
    if choices.choose_bool("has_reduction", 0.5):
        reduced_loop = loops[-1] if not choices.choose_bool("outer_reduction", 0.3) else choices.choose("loop", loops)
    operand_loops = [loops]
    for _ in range(2):
        is_broadcast = choices.choose_bool("broadcast_input", 0.3)
        rank = choices.choose_int("input_rank", 0, loop_count) if is_broadcast else loop_count
        operand_loops.append(loops[loop_count - rank :])
    operand_loops.append([loop for loop in loops if loop != reduced_loop])
    operands = [builder.add_argument(scalar.with_shape(dimensions[loop] for loop in used)) for used in operand_loops]
    arguments = [GeneratedValue(builder.create_name(), scalar) for _ in operands]
    with builder.enter_region() as body:
        result = _create_payload(builder, arguments, is_reduction=reduced_loop is not None)

    dims = format_list(f"d{loop}" for loop in loops)
    maps = format_list(
        f"affine_map<({dims}) -> ({format_list(f'd{loop}' for loop in used)})>" for used in operand_loops
    )
    iterators = format_list('"reduction"' if loop == reduced_loop else '"parallel"' for loop in loops)
    output = operands[-1]
    text = (
        f"linalg.generic {{indexing_maps = [{maps}], iterator_types = [{iterators}]}} "
        f"ins({format_typed_values(operands[:-1])}) outs({format_typed_values([output])}) {{\n"
        f"^bb0({format_arguments(arguments)}):\n{body}\nlinalg.yield {format_typed_values([result])}\n"
        f"}} -> {output.type}"
    )
    return builder.emit(text, output.type)


def _create_payload(builder: Builder, arguments: list[GeneratedValue], *, is_reduction: bool) -> GeneratedValue:
    choices, (first, second, addend, accumulator) = builder.choices, arguments
    scalar = first.type

    def emit_op(name: str, left: GeneratedValue, right: GeneratedValue) -> GeneratedValue:
        return builder.emit(f"arith.{name} {left}, {right} : {scalar}", scalar)

    def emit_division(divisors: tuple[str, ...]) -> GeneratedValue:
        divisor = builder.emit(f"arith.constant {choices.choose('divisor', divisors)} : {scalar}", scalar)
        return emit_op("divf", first, divisor)

    if choices.choose_bool("special_payload", 0.25):
        if not is_reduction:
            return emit_division(_EXTREME_DIVISORS[scalar.element])
        if scalar.element == "f64":  # In f32, the order of a product decides whether it overflows.
            return emit_op("mulf", accumulator, first)
    form = choices.choose("term", ("product", "product", "quotient", "argument"))
    if form == "product":
        term = emit_op("mulf", first, second)
    else:
        term = emit_division(_DIVISORS) if form == "quotient" else first
    operands = [accumulator if is_reduction else addend, term]
    if choices.choose_bool("swap_operands", 0.5):
        operands.reverse()
    result = emit_op(choices.choose("sum_op", ("addf", "addf", "subf")), *operands)
    # A product with a second use must not be fused.
    return emit_op("addf", result, term) if choices.choose_bool("reuse_term", 0.15) else result
