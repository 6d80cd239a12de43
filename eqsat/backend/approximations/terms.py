"""Writing elementwise formulas with Python's operators, each of which appends one op to a block."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np

from eqsat.ir import attributes, types
from eqsat.ir.attributes import Attribute, Attributes
from eqsat.ir.operation import Block, Op, Value, create_op
from eqsat.ir.types import Shape, Type

# The values of arith::CmpFPredicate. Ordered comparisons are false for NaN.
_ORDERED_EQUAL, _ORDERED_GREATER, _ORDERED_LESS = 1, 2, 4

type Operand = Term | float
"""A number stands for a constant of the other operand's type."""


class Builder:
    """Appends ops to `ops`. All terms have the vector shape `shape`, or are scalars if that is None."""

    def __init__(self, use_fma: bool) -> None:
        self.use_fma = use_fma
        self.ops: list[Op] = []
        self.shape: Shape | None = None
        self.location: object = None
        self._constants: dict[tuple[Attribute, Shape | None], Term] = {}

    def create(
        self, name: str, operands: Sequence[Term], element: str, op_attributes: Attributes | None = None
    ) -> Term:
        values = [operand.value for operand in operands]
        return Term(self, self._append(name, values, _get_type(element, self.shape), op_attributes).result, element)

    def create_constant(self, number: float, element: str) -> Term:
        scalar_type = types.get_named_type(element)
        if element.startswith("f"):
            rounded = np.array(number, f"float{element[1:]}")
            attribute = Attribute(f"0x{rounded.view(f'uint{element[1:]}').item():X} : {element}", rounded.item())
        else:
            attribute = attributes.create_integer(int(number), scalar_type)
        key = (attribute, self.shape)
        if key not in self._constants:
            value = self._append("arith.constant", [], scalar_type, {"value": attribute}).result
            if self.shape is not None:
                value = self._append("vector.broadcast", [value], _get_type(element, self.shape)).result
            self._constants[key] = Term(self, value, element)
        return self._constants[key]

    def create_fallback(self, condition: Term, name: str, operand: Term, result: Term) -> Term:
        """Return the op `name` of `operand` where `condition` holds, else `result`. The op runs only if needed."""
        is_needed = condition.value
        if self.shape is not None:
            if len(self.shape) != 1:
                flat_type = _get_type("i1", (int(np.prod(self.shape)),))
                is_needed = self._append("vector.shape_cast", [is_needed], flat_type).result
            kind = {"kind": Attribute("#vector.kind<or>")}
            is_needed = self._append("vector.reduction", [is_needed], types.BOOL, kind).result
        result_types = [result.value.type]
        fallback = create_op(name, [operand.value], result_types, location=self.location)
        merged = create_op(
            "arith.select", [condition.value, fallback.result, result.value], result_types, location=self.location
        )
        branch = self._append("scf.if", [is_needed], result.value.type)
        branch.regions = [
            [Block(ops=[fallback, merged, create_op("scf.yield", merged.results, location=self.location)])],
            [Block(ops=[create_op("scf.yield", [result.value], location=self.location)])],
        ]
        return Term(self, branch.result, result.element)

    def _append(
        self, name: str, operands: list[Value], result_type: Type, op_attributes: Attributes | None = None
    ) -> Op:
        self.ops.append(create_op(name, operands, [result_type], op_attributes, location=self.location))
        return self.ops[-1]


def _get_type(element: str, shape: Shape | None) -> Type:
    return types.get_named_type(element if shape is None else f"vector<{'x'.join([*map(str, shape), element])}>")


def _define_operator(
    float_name: str, integer_name: str = "", *, is_reflected: bool = False
) -> Callable[[Term, Operand], Term]:
    def apply(self: Term, other: Operand) -> Term:
        operands = [self, self.coerce(other)]
        name = float_name if self.element.startswith("f") else integer_name
        return self.builder.create(f"arith.{name}", operands[::-1] if is_reflected else operands, self.element)

    return apply


@dataclass(frozen=True, eq=False)
class Term:
    """An SSA value whose elements have the type `element`."""

    builder: Builder
    value: Value
    element: str

    __add__ = __radd__ = _define_operator("addf", "addi")
    __sub__ = _define_operator("subf", "subi")
    __rsub__ = _define_operator("subf", "subi", is_reflected=True)
    __mul__ = __rmul__ = _define_operator("mulf")
    __truediv__ = _define_operator("divf")
    __rtruediv__ = _define_operator("divf", is_reflected=True)
    __xor__ = _define_operator("", "xori")
    __lshift__ = _define_operator("", "shli")
    __rshift__ = _define_operator("", "shrsi")

    def __neg__(self) -> Term:
        return self.apply("arith.negf")

    def __abs__(self) -> Term:
        return self.apply("math.absf")

    def __lt__(self, other: Operand) -> Term:
        return self._compare(_ORDERED_LESS, other)

    def __gt__(self, other: Operand) -> Term:
        return self._compare(_ORDERED_GREATER, other)

    def is_equal(self, other: Operand) -> Term:
        return self._compare(_ORDERED_EQUAL, other)

    def _compare(self, predicate: int, other: Operand) -> Term:
        op_attributes = {"predicate": attributes.create_integer(predicate)}
        return self.builder.create("arith.cmpf", [self, self.coerce(other)], "i1", op_attributes)

    def coerce(self, operand: Operand) -> Term:
        return operand if isinstance(operand, Term) else self.builder.create_constant(operand, self.element)

    def apply(self, name: str, *others: Operand) -> Term:
        """Return the op `name` of this term and `others`, which all have the type of the result."""
        return self.builder.create(name, [self, *map(self.coerce, others)], self.element)

    def convert_to(self, element: str, name: str) -> Term:
        return self.builder.create(name, [self], element)

    def bitcast(self) -> Term:
        """Reinterpret a float as an integer of the same width, or the reverse."""
        return self.convert_to(f"{'i' if self.element.startswith('f') else 'f'}{self.element[1:]}", "arith.bitcast")

    def replace_where(self, condition: Term, replacement: Operand) -> Term:
        return self.builder.create("arith.select", [condition, self.coerce(replacement), self], self.element)

    # These two keep NaN. Each is one x86 instruction, which arith.minimumf and arith.maximumf are not.
    def clamp_above(self, maximum: float) -> Term:
        return self.replace_where(self > maximum, maximum)

    def clamp_below(self, minimum: float) -> Term:
        return self.replace_where(self < minimum, minimum)

    def copy_sign(self, source: Term) -> Term:
        return self.apply("math.copysign", source)

    def multiply_add(self, factor: Operand, addend: Operand) -> Term:
        return self.apply("math.fma", factor, addend) if self.builder.use_fma else self * factor + addend

    def evaluate_polynomial(self, coefficients: Sequence[float]) -> Term:
        """Horner's method. `coefficients` starts with the lowest degree."""
        result = self.coerce(coefficients[-1])
        for coefficient in reversed(coefficients[:-1]):
            result = result.multiply_add(self, coefficient)
        return result
