"""Ops that would be undefined on their operands, in code that does not run. No rewrite may execute them."""

from eqsat.fuzz.generate.builder import Builder
from eqsat.fuzz.generate.concrete_types import BOOL, INDEX, ConcreteType, GeneratedValue

_I32 = ConcreteType("i32")
_DIVISIONS = ("divsi", "divui", "remsi", "remui", "ceildivsi", "ceildivui", "floordivsi")


def create_guarded_op(builder: Builder) -> GeneratedValue:
    """Return the result of a branch or a loop whose body is not executed, and uses only values from outside."""
    choices = builder.choices
    text, type_ = choices.choose(
        "guarded_op", (_divide_integers, _raise_to_power, _query_dimension, _extract_element, _divide_index)
    )(builder)
    initial = builder.add_argument(type_, 1)
    if choices.choose_bool("guard_with_branch", 0.35):
        condition = builder.add_argument(BOOL, 0)
        with builder.enter_region() as arm:
            result = builder.emit(text, type_)
        arms = f"{{\n{arm}\nscf.yield {result} : {type_}\n}} else {{\nscf.yield {initial} : {type_}\n}}"
        return builder.emit(f"scf.if {condition} -> ({type_}) {arms}", type_)
    bounds = f"{builder.emit_constant(0)} to {builder.add_argument(INDEX, 0)} step {builder.emit_constant(1)}"
    induction, carried = builder.create_name(), builder.create_name()
    with builder.enter_region() as body:
        total = builder.emit(f"arith.addi {carried}, {builder.emit(text, type_)} : {type_}", type_)
    header = f"scf.for {induction} = {bounds} iter_args({carried} = {initial}) -> ({type_})"
    return builder.emit(f"{header} {{\n{body}\nscf.yield {total} : {type_}\n}}", type_)


def _divide_integers(builder: Builder) -> tuple[str, ConcreteType]:
    name = builder.choices.choose("division", _DIVISIONS)
    overflows = name.endswith("si") and builder.choices.choose_bool("overflowing_division", 0.4)
    dividend, divisor = builder.add_argument(_I32, -(2**31)), builder.create_number(-1 if overflows else 0, _I32)
    return f"arith.{name} {dividend}, {divisor} : i32", _I32


def _raise_to_power(builder: Builder) -> tuple[str, ConcreteType]:
    return f"math.ipowi {builder.add_argument(_I32, 0)}, {builder.create_number(-1, _I32)} : i32", _I32


def _query_dimension(builder: Builder) -> tuple[str, ConcreteType]:
    source = builder.add_argument(
        ConcreteType("f32", True, (2, 3), (True, builder.choices.choose_bool("dynamic_dimension", 0.5)))
    )
    return f"tensor.dim {source}, {builder.add_argument(INDEX, 5)} : {source.type}", INDEX


def _extract_element(builder: Builder) -> tuple[str, ConcreteType]:
    source = builder.add_argument(
        ConcreteType("i32", True, (3,), (builder.choices.choose_bool("dynamic_source", 0.5),))
    )
    return f"tensor.extract {source}[{builder.add_argument(INDEX, 3)}] : {source.type}", _I32


def _divide_index(builder: Builder) -> tuple[str, ConcreteType]:
    dividend, divisor = builder.add_argument(INDEX, 7), builder.add_argument(INDEX, 0)
    operator = builder.choices.choose("affine_operator", ("floordiv", "ceildiv", "mod"))
    forms = (
        f"affine.apply affine_map<(d0)[s0] -> (d0 {operator} s0)>({dividend})[{divisor}]",
        f"index.{builder.choices.choose('index_op', ('divs', 'remu', 'ceildivs'))} {dividend}, {divisor}",
    )
    return builder.choices.choose("division_dialect", forms), INDEX
