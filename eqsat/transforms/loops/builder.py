"""Building the body of a kernel function, with value numbering and loop-invariant code motion on the way."""

from collections.abc import Callable, Hashable, Iterable, Sequence
from dataclasses import dataclass
from functools import cache, reduce

from eqsat.ir import attributes, types
from eqsat.ir.attributes import DYNAMIC_ENTRY, Attribute, Attributes
from eqsat.ir.operation import Block, Op, Value, create_op
from eqsat.ir.polynomial import Polynomial
from eqsat.ir.types import BOOL, INDEX, Type

_PREDICATES = {"eq": 0, "ne": 1, "slt": 2, "sle": 3, "sgt": 4, "sge": 5}


@dataclass(eq=False)
class Scope:
    """A block under construction. Its op joins the parent block last, so what is added there runs before it."""

    block: Block
    depth: int
    is_open: bool = True


@cache
def get_vector_type(lane_count: int, element: Type) -> Type:
    return types.get_named_type(f"vector<{lane_count}x{element}>")


class KernelBuilder:
    def __init__(self, entry: Block, location: object) -> None:
        self.location = location
        self.root = self.current = Scope(entry, 0)
        self._scopes: dict[Value, Scope] = {}
        self._numbered_values: dict[Hashable, Value] = {}
        self._symbol_values: dict[int, Value] = {}
        self._symbols: dict[Value, int] = {}
        self._symbol_count = 0

    def get_scope(self, value: Value) -> Scope:
        return self._scopes.get(value, self.root)

    def append(self, op: Op, outermost: Scope, captured: Iterable[Value] = ()) -> Scope:
        """Add `op` to the outermost scope that has its operands, but not outside `outermost`. Return that scope."""
        scope = find_innermost([outermost, *map(self.get_scope, (*op.operands, *captured))])
        op.location = op.location or self.location
        scope.block.ops.append(op)
        self._scopes.update(dict.fromkeys(op.results, scope))
        return scope

    def emit(
        self,
        name: str,
        operands: Iterable[Value],
        result_type: Type,
        outermost: Scope,
        op_attributes: Attributes | None = None,
    ) -> Value:
        op = create_op(name, operands, [result_type], op_attributes)
        self.append(op, outermost)
        return op.result

    def emit_effect(self, name: str, operands: Iterable[Value], op_attributes: Attributes | None = None) -> None:
        self.append(create_op(name, operands, (), op_attributes), self.current)

    def emit_pure(
        self, name: str, operands: Sequence[Value], result_type: Type, op_attributes: Attributes | None = None
    ) -> Value:
        """Emit a speculatable op, unless an equal one is in scope."""
        key = (name, tuple(operands), result_type, tuple((op_attributes or {}).values()))
        value = self._numbered_values.get(key)
        if value is None:
            value = self._numbered_values[key] = self.emit(name, operands, result_type, self.root, op_attributes)
        return value

    def emit_constant(self, value: float, value_type: Type = INDEX) -> Value:
        """`value` is an integer, or -0.0."""
        if "f" in value_type.text:
            attribute = Attribute(f"{value:.1f} : {value_type}", float(value))
        else:
            attribute = attributes.create_integer((int(value) + 2**63) % 2**64 - 2**63, value_type)
        return self.emit_pure("arith.constant", (), value_type, {"value": attribute})

    def emit_broadcast(self, scalar: Value, lane_count: int) -> Value:
        return self.emit_pure("vector.broadcast", [scalar], get_vector_type(lane_count, scalar.type))

    def emit_assertion(self, condition: Value, message: str) -> None:
        self.emit_effect("cf.assert", [condition], {"msg": attributes.create_string(message)})

    # Index arithmetic

    def create_symbol(self) -> int:
        self._symbol_count += 1
        return self._symbol_count

    def to_polynomial(self, value: Value) -> Polynomial:
        """Return the symbol for the index `value`."""
        if value not in self._symbols:
            self._symbols[value] = self.create_symbol()
            self._symbol_values[self._symbols[value]] = value
        return Polynomial.from_symbol(self._symbols[value])

    def emit_index(self, polynomial: Polynomial) -> Value:
        """Sum outer terms first so that they are hoisted, and the constant last so that it becomes a displacement."""
        terms, offset = [], 0
        for monomial, coefficient in polynomial.terms:
            if not monomial:
                offset = coefficient
                continue
            factors = [self._symbol_values[symbol] for symbol in monomial]
            if coefficient != 1:
                factors.append(self.emit_constant(coefficient))
            terms.append(self._emit_chain("arith.muli", factors))
        if not terms:
            return self.emit_constant(offset)
        total = self._emit_chain("arith.addi", terms)
        return self.emit_pure("arith.addi", [total, self.emit_constant(offset)], INDEX) if offset else total

    def _emit_chain(self, name: str, operands: list[Value]) -> Value:
        ordered = sorted(operands, key=lambda operand: self.get_scope(operand).depth)
        return reduce(lambda left, right: self.emit_pure(name, [left, right], INDEX), ordered)

    def _emit_binary(
        self, name: str, fold: Callable[[int, int], int], left: Polynomial, right: Polynomial
    ) -> Polynomial:
        if left.constant is not None and right.constant is not None:
            return Polynomial.from_constant(fold(left.constant, right.constant))
        return self.to_polynomial(self.emit_pure(name, [self.emit_index(left), self.emit_index(right)], INDEX))

    def emit_minimum(self, left: Polynomial, right: Polynomial) -> Polynomial:
        return self._emit_binary("arith.minsi", min, left, right)

    def emit_maximum(self, left: Polynomial, right: Polynomial) -> Polynomial:
        return self._emit_binary("arith.maxsi", max, left, right)

    def emit_quotient(self, dividend: Polynomial, divisor: int) -> Polynomial:
        """`dividend` must not be negative."""
        if divisor == 1:
            return dividend
        return self._emit_binary("arith.divui", int.__floordiv__, dividend, Polynomial.from_constant(divisor))

    def emit_comparison(self, predicate: str, left: Polynomial, right: Polynomial) -> Value:
        op_attributes = {"predicate": attributes.create_integer(_PREDICATES[predicate])}
        return self.emit_pure("arith.cmpi", [self.emit_index(left), self.emit_index(right)], BOOL, op_attributes)

    def emit_conjunction(self, conditions: Iterable[Value]) -> Value:
        return reduce(lambda left, right: self.emit_pure("arith.andi", [left, right], BOOL), conditions)

    # Control flow

    def _build_block(self, argument_types: Iterable[Type], build: Callable[[list[Value]], object]) -> Block:
        parent = self.current
        scope = self.current = Scope(
            Block([Value(argument_type) for argument_type in argument_types]), parent.depth + 1
        )
        self._scopes.update(dict.fromkeys(scope.block.arguments, scope))
        build(scope.block.arguments)
        scope.is_open, self.current = False, parent
        return scope.block

    def emit_for(
        self,
        start: Polynomial,
        stop: Polynomial,
        step: int,
        initial_values: Sequence[Value],
        build_body: Callable[[Polynomial, Sequence[Value]], Sequence[Value]],
    ) -> Sequence[Value]:
        """`build_body` takes the induction variable and the carried values, and returns their next values."""
        if start.constant is not None and stop.constant is not None and stop.constant - start.constant <= step:
            return build_body(start, initial_values) if start.constant < stop.constant else initial_values

        def build(arguments: list[Value]) -> None:
            self.emit_effect("scf.yield", build_body(self.to_polynomial(arguments[0]), arguments[1:]))

        bounds = [self.emit_index(start), self.emit_index(stop), self.emit_constant(step)]
        carried_types = [value.type for value in initial_values]
        body = self._build_block([INDEX, *carried_types], build)
        loop = create_op("scf.for", [*bounds, *initial_values], carried_types, None, [[body]])
        self.append(loop, self.current)
        return loop.results

    def emit_forall(self, trip_count: Polynomial, build_body: Callable[[Polynomial], None]) -> None:
        def build(arguments: list[Value]) -> None:
            build_body(self.to_polynomial(arguments[0]))
            self.append(create_op("scf.forall.in_parallel", regions=[[Block()]]), self.current)

        operands = [self.emit_index(trip_count)] if trip_count.constant is None else []
        op_attributes = {
            "staticLowerBound": attributes.create_integer_array([0]),
            "staticUpperBound": attributes.create_integer_array([trip_count.constant or DYNAMIC_ENTRY]),
            "staticStep": attributes.create_integer_array([1]),
            **attributes.create_segment_sizes(0, len(operands), 0, 0),
        }
        self.append(
            create_op("scf.forall", operands, (), op_attributes, [[self._build_block([INDEX], build)]]), self.current
        )

    def emit_if(
        self, condition: Value, build_then: Callable[[], None], build_else: Callable[[], None] | None = None
    ) -> None:
        def build_region(build_arm: Callable[[], None]) -> list[Block]:
            def build(arguments: list[Value]) -> None:
                build_arm()
                self.emit_effect("scf.yield", ())

            return [self._build_block((), build)]

        regions = [build_region(build_then), build_region(build_else) if build_else else []]
        self.append(create_op("scf.if", [condition], regions=regions), self.current)


def find_innermost(scopes: Iterable[Scope]) -> Scope:
    return max(scopes, key=lambda scope: scope.depth)
