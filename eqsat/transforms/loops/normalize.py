"""From a structured op on memrefs to a `LoopNest`: linearize addresses, drop unit loops, and coalesce the others."""

from collections.abc import Mapping, Sequence

from eqsat.dialects import effects
from eqsat.dialects.arith import get_constant_int
from eqsat.ir.affine import AffineMap, Expr, Variable
from eqsat.ir.operation import Op, Value, create_op, walk
from eqsat.ir.polynomial import ZERO, Polynomial
from eqsat.ir.types import I64, INDEX
from eqsat.kernels.nest import (
    Access,
    Loop,
    LoopNest,
    Node,
    Output,
    can_coalesce,
    list_polynomials,
)
from eqsat.transforms.loops.buffers import Geometry, emit_flat_view, emit_geometry, is_strided_memref
from eqsat.transforms.loops.builder import KernelBuilder
from eqsat.transforms.loops.dependences import Computation, create_nodes, find_combiner
from eqsat.transforms.loops.expansion import expand_power
from eqsat.transforms.loops.size_checks import emit_bounds_check, emit_extents

_READ_ONLY_OPS = frozenset({"memref.load", "memref.dim", "cf.assert", "scf.if", "scf.yield", "linalg.index"})
_POLYNOMIAL_OPS = {
    "arith.addi": Polynomial.__add__,
    "arith.subi": Polynomial.__sub__,
    "arith.muli": Polynomial.__mul__,
}
_MAX_POLYNOMIAL_SIZE = 32
_ORDERING_SIZE = 1 << 10
"""The value assumed for a dynamic size when strides are compared."""


def normalize_op(op: Op, initial_values: Mapping[int, Value], builder: KernelBuilder, *, may_alias: bool) -> LoopNest:
    """`op` and its body are consumed. `initial_values` has, by output position, the scalar of a fused fill.

    Unless `may_alias`, an output shares memory with another operand only at the index that an iteration writes.
    """
    return _Normalizer(op, builder, may_alias).create_nest(initial_values)


def list_output_loops(op: Op) -> list[int] | None:
    """Return the loops that index every output directly, or None if another loop affects which element is written."""
    assert op.maps
    output_maps = op.maps[-len(op.body.ops[-1].operands) :]
    loops = [loop for loop in range(op.maps[0].dims) if all(loop in mapping.positions for mapping in output_maps)]
    indices = [index for mapping in output_maps for index in mapping.results]
    is_invariant = all(index.is_linear and index.dims.issubset(loops) for index in indices)
    return loops if is_invariant else None


def is_reorderable(op: Op) -> bool:
    """Whether the iterations of `op` interact only through accumulators, given that its operands do not overlap."""
    body_ops = (inner for body_op in op.body.ops[:-1] for inner in walk(body_op))
    is_read_only = all(inner.name in _READ_ONLY_OPS or effects.is_memory_effect_free(inner) for inner in body_ops)
    return is_read_only and list_output_loops(op) is not None


class _Normalizer:
    def __init__(self, op: Op, builder: KernelBuilder, may_alias: bool) -> None:
        assert op.maps
        self._op, self._maps, self._builder = op, op.maps, builder
        *self._body_ops, terminator = op.body.ops
        self._yielded = terminator.operands
        self._input_count = len(op.operands) - len(self._yielded)
        self._parallel_loops = list_output_loops(op)
        self._is_sequential = may_alias or not is_reorderable(op)
        self._loops = [Loop(builder.create_symbol(), extent) for extent in emit_extents(builder, op)]
        self._indices = [
            ZERO if loop.extent.constant == 1 else Polynomial.from_symbol(loop.variable) for loop in self._loops
        ]
        self._computations: list[Computation] = []
        self._polynomials: dict[Value, Polynomial] = {}
        self._body_symbols: dict[int, Value] = {}
        self._views: dict[Value, tuple[Value, Geometry]] = {}

    def create_nest(self, initial_values: Mapping[int, Value]) -> LoopNest:
        parallel = [] if self._is_sequential else [self._loops[loop] for loop in self._parallel_loops or ()]
        reductions = [loop for loop in self._loops if loop not in parallel and loop.extent.constant != 1]
        parallel = [loop for loop in parallel if loop.extent.constant != 1]
        has_accumulators = bool(reductions) and not self._is_sequential
        output_accesses = self._define_arguments(initial_values, has_accumulators)
        for body_op in self._body_ops:
            self._define_op(body_op)

        def estimate_output_stride(loop: Loop) -> int:
            stride = output_accesses[0].address.get_coefficient(loop.variable) or ZERO
            return abs(stride.evaluate(lambda symbol: _ORDERING_SIZE))

        parallel.sort(key=estimate_output_stride, reverse=True)
        # Dead index arithmetic must not keep loops apart.
        live_ids = {id(node.results) for node in self._create_nodes([])[0]}
        self._computations = [computation for computation in self._computations if id(computation.results) in live_ids]
        polynomials = list_polynomials(
            [*output_accesses, *(computation.definition for computation in self._computations)]
        )
        eliminated: dict[int, Polynomial] = {}
        parallel = _coalesce(parallel, polynomials, eliminated)
        reductions = _coalesce(reductions, polynomials, eliminated)
        self._computations = [_substitute(computation, eliminated) for computation in self._computations]

        nodes, statements = self._create_nodes(parallel + reductions)
        accumulators = {node.results[0]: node for node in nodes if node.definition is None}
        output_arguments = self._op.body.arguments[self._input_count :]
        outputs = [
            Output(
                Access(access.buffer, access.address.substitute(eliminated)),
                self._yielded[position],
                accumulators.get(output_arguments[position]),
                initial_values.get(position),
                find_combiner(nodes, self._yielded, position, output_arguments[position]) if has_accumulators else None,
            )
            for position, access in enumerate(output_accesses)
        ]
        return LoopNest(
            parallel + reductions, len(parallel), nodes, statements, outputs, self._body_symbols, self._is_sequential
        )

    def _get_argument(self, position: int) -> Value:
        # The body of a linalg.map may have no argument for its output.
        arguments = self._op.body.arguments
        while len(arguments) <= position:
            arguments.append(Value(self._yielded[len(arguments) - self._input_count].type))
        return arguments[position]

    def _define_arguments(self, initial_values: Mapping[int, Value], has_accumulators: bool) -> list[Access]:
        """Return the accesses of the outputs."""
        replacements: dict[Value, Value] = {}
        output_accesses = []
        for position, (operand, mapping) in enumerate(zip(self._op.operands, self._maps, strict=True)):
            argument, output_position = self._get_argument(position), position - self._input_count
            if not is_strided_memref(operand):
                replacements[argument] = operand
                continue
            access = self._create_access(operand, mapping)
            if output_position >= 0:
                output_accesses.append(access)
            if output_position >= 0 and has_accumulators:
                self._computations.append(Computation([argument], None))
            elif output_position in initial_values:
                replacements[argument] = initial_values[output_position]
            else:
                self._computations.append(Computation([argument], access))
        for inner in walk(self._op):
            inner.operands = [replacements.get(operand, operand) for operand in inner.operands]
        self._yielded = self._op.body.ops[-1].operands
        return output_accesses

    def _create_access(self, operand: Value, mapping: AffineMap) -> Access:
        extents = {
            dimension: self._loops[loop].extent for dimension, loop in enumerate(mapping.positions) if loop is not None
        }
        geometry = emit_geometry(self._builder, operand, extents)
        indices = list(map(self._convert_affine, mapping.results))
        for dimension, expression in enumerate(mapping.results):
            if expression.dim is None and expression.is_linear:
                emit_bounds_check(self._builder, self._loops, operand, dimension, indices[dimension])
        return Access(emit_flat_view(self._builder, operand, geometry), geometry.get_address(indices))

    def _convert_affine(self, expression: Expr) -> Polynomial:
        total = Polynomial.from_constant(expression.offset)
        for atom, coefficient in expression.terms:
            if isinstance(atom, Variable):
                total += self._indices[atom.position] * coefficient
                continue
            left, right = self._convert_affine(atom.left), self._convert_affine(atom.right)
            if atom.operator == "*":
                total += left * right * coefficient
                continue
            name = "arith.ceildivsi" if atom.operator == "ceildiv" else "arith.floordivsi"
            division = create_op(name, [Value(INDEX), Value(INDEX)], [INDEX])
            self._computations += [Computation(division.operands[:1], left), Computation(division.operands[1:], right)]
            self._computations.append(Computation(division.results, division))
            quotient = self._create_body_symbol(division.result)
            total += (left - quotient * right if atom.operator == "mod" else quotient) * coefficient
        return total

    def _define_op(self, op: Op) -> None:
        if op.name == "arith.constant":
            self._builder.append(op, self._builder.root)
        elif op.name == "linalg.index":
            self._polynomials[op.result] = self._indices[op.get("dim")]
            self._computations.append(Computation(op.results, self._polynomials[op.result]))
        elif op.name == "memref.load" and self._is_kernel_argument(op.operands[0]):
            memref, *indices = op.operands
            if memref not in self._views:
                geometry = emit_geometry(self._builder, memref)
                self._views[memref] = emit_flat_view(self._builder, memref, geometry), geometry
            view, geometry = self._views[memref]
            address = geometry.get_address([self._convert_index(index) for index in indices])
            self._computations.append(Computation(op.results, Access(view, address), is_body_load=True))
        else:
            self._computations += [Computation(part.results, part) for part in expand_power(op) or [op]]

    def _is_kernel_argument(self, memref: Value) -> bool:
        return is_strided_memref(memref) and memref in self._builder.root.block.arguments

    def _convert_index(self, value: Value) -> Polynomial:
        """Express an index through the loops where that is exact, which shows the strides of a load in the body."""
        if value not in self._polynomials:
            self._polynomials[value] = self._expand_index(value) or self._create_body_symbol(value)
        return self._polynomials[value]

    def _expand_index(self, value: Value) -> Polynomial | None:
        constant, op = get_constant_int(value), value.op
        if constant is not None:
            return Polynomial.from_constant(constant)
        if op and op.name in _POLYNOMIAL_OPS:
            result = _POLYNOMIAL_OPS[op.name](*map(self._convert_index, op.operands))
            return result if sum(1 + len(monomial) for monomial, _ in result.terms) <= _MAX_POLYNOMIAL_SIZE else None
        if op and op.name == "arith.index_cast" and op.operands[0].type in (INDEX, I64):
            return self._convert_index(op.operands[0])
        return None

    def _create_body_symbol(self, value: Value) -> Polynomial:
        cast = create_op("arith.index_cast", [value], [INDEX]) if value.type is not INDEX else None
        if cast:
            self._computations.append(Computation(cast.results, cast))
            value = cast.result
        if not any(value in computation.results for computation in self._computations):
            return self._builder.to_polynomial(value)
        symbol = self._builder.create_symbol()
        self._body_symbols[symbol] = value
        return Polynomial.from_symbol(symbol)

    def _create_nodes(self, loops: Sequence[Loop]) -> tuple[list[Node], list[Node]]:
        return create_nodes(
            self._computations, self._yielded, loops, self._body_symbols, is_sequential=self._is_sequential
        )


def _coalesce(loops: list[Loop], polynomials: list[Polynomial], eliminated: dict[int, Polynomial]) -> list[Loop]:
    """Merge adjacent loops where possible. The inner variable takes over, and `eliminated` maps the outer one to 0."""
    merged: list[Loop] = []
    for loop in loops:
        if merged and can_coalesce(merged[-1], loop, polynomials):
            outer = merged.pop()
            eliminated[outer.variable] = ZERO
            loop = Loop(loop.variable, outer.extent * loop.extent)
        merged.append(loop)
    return merged


def _substitute(computation: Computation, replacements: Mapping[int, Polynomial]) -> Computation:
    definition = computation.definition
    if isinstance(definition, Access):
        definition = Access(definition.buffer, definition.address.substitute(replacements))
    elif isinstance(definition, Polynomial):
        definition = definition.substitute(replacements)
    return computation._replace(definition=definition)
