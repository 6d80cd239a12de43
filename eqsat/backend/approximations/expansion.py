"""Finding the `math` ops that have a formula, and replacing them."""

import re
from collections.abc import Callable
from functools import partial

from eqsat.backend.approximations import error_functions, exponentials, logarithms, powers, trigonometric
from eqsat.backend.approximations.terms import Builder, Term
from eqsat.ir.attributes import Elements
from eqsat.ir.operation import Op, Value, get_blocks, walk

type Formula = Callable[[Term], Term]

_FORMULAS: dict[str, Formula] = {
    "math.exp": exponentials.expand_exp,
    "math.exp2": exponentials.expand_exp2,
    "math.expm1": exponentials.expand_expm1,
    "math.sinh": exponentials.expand_sinh,
    "math.cosh": exponentials.expand_cosh,
    "math.tanh": exponentials.expand_tanh,
    "math.log": logarithms.expand_log,
    "math.log2": logarithms.expand_log2,
    "math.log10": logarithms.expand_log10,
    "math.log1p": logarithms.expand_log1p,
    "math.erf": error_functions.expand_erf,
    "math.erfc": error_functions.expand_erfc,
    "math.sin": trigonometric.expand_sin,
    "math.cos": trigonometric.expand_cos,
    "math.atan": trigonometric.expand_atan,
}
_SUPPORTED_TYPE = re.compile(r"(?:vector<(?P<shape>(?:\d+x)*))?(?P<element>f32|b?f16)>?")


def expand_math_ops(program: Op, use_fma: bool = False) -> None:
    """Replace `math` ops on f32, f16 and bf16 scalars and vectors by arithmetic, in place.

    Set `use_fma` only if the target has that instruction. Ops with no formula stay, and so does a rarely executed
    `math.sin` or `math.cos` for large arguments.
    """
    for block in [block for op in walk(program) for block in get_blocks(op)]:
        builder = Builder(use_fma)
        for op in block.ops:
            formula = _find_formula(op)
            if formula and (type_match := _SUPPORTED_TYPE.fullmatch(op.result.type.text)):
                shape = type_match["shape"]
                builder.shape = None if shape is None else tuple(map(int, shape.split("x")[:-1]))
                builder.location = op.location
                _expand_op(op, formula, Term(builder, op.operands[0], type_match["element"]))
            else:
                builder.ops.append(op)
        block.ops = builder.ops


def _expand_op(op: Op, formula: Formula, operand: Term) -> None:
    if operand.element == "f32":
        result = formula(operand)
    else:
        result = formula(operand.convert_to("f32", "arith.extf")).convert_to(operand.element, "arith.truncf")
    # A bitcast to the same type defines the original value, so its uses need no update. It generates no code.
    result.apply("arith.bitcast")
    definition = operand.builder.ops[-1]
    definition.results = op.results
    op.result.op = definition


def _find_formula(op: Op) -> Formula | None:
    if op.name in ("math.powf", "math.fpowi"):
        exponent = _get_splat_constant(op.operands[1])
        if exponent is not None and powers.is_supported_exponent(exponent):
            return partial(powers.expand_power, exponent=exponent)
    return _FORMULAS.get(op.name)


def _get_splat_constant(value: Value) -> float | None:
    while value.op and value.op.name == "vector.broadcast":
        value = value.op.operands[0]
    constant = value.op.get("value") if value.op and value.op.name == "arith.constant" else None
    if isinstance(constant, Elements) and constant.splat:
        constant = constant.splat.value
    # An i1 exponent reads as a bool, and its `true` is -1.
    return constant if type(constant) in (int, float) else None
