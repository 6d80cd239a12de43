"""A mutable kernel, and the canonical form that every kernel transformation produces."""

from collections.abc import Hashable, Sequence
from dataclasses import dataclass, replace
from typing import NamedTuple

from eqsat.ir import affine, attributes
from eqsat.ir.affine import AffineMap, Expr
from eqsat.ir.operation import Block, Op, Value, clone_op, create_op, find_captured_values, get_blocks, walk
from eqsat.ir.types import DYNAMIC, INDEX, Type, get_shape
from eqsat.kernels.kernel import GENERIC, Kernel, KernelTable
from eqsat.kernels.regions import create_loop_index

type OperandTypes = Sequence[Type]
"""The types of the operands that a rule passed."""


class PackLayout(NamedTuple):
    """The parameters of a `linalg.pack` with static tile sizes."""

    dims: tuple[int, ...]
    tiles: tuple[int, ...]
    order: tuple[int, ...]
    padding: int = 0
    """The number of padding values. With none, the tile sizes must divide the sizes."""


@dataclass(frozen=True)
class KernelOperand:
    source: int
    """Its position among the operands that the rule passed."""
    type: Type
    """If this is not the type of the source, the source is packed as `layout` says, or else reshaped."""
    map: AffineMap | None
    argument: Value
    layout: PackLayout | None = None


@dataclass
class KernelBuilder:
    inputs: list[KernelOperand]
    outputs: list[KernelOperand]
    reductions: list[bool]
    payload_ops: list[Op]
    yielded: list[Value]
    may_be_named: bool = True

    @staticmethod
    def from_kernel(kernel: Kernel, operand_types: Sequence[Type], first_source: int = 0) -> KernelBuilder:
        """Return a copy of `kernel`, whose operands start at `first_source` among those of the rule."""
        value_map = {argument: Value(argument.type) for argument in kernel.body.arguments}
        operands = [
            KernelOperand(source, operand_types[source], indexing_map, argument)
            for source, (indexing_map, argument) in enumerate(
                zip(kernel.maps, value_map.values(), strict=True), first_source
            )
        ]
        *payload_ops, terminator = (clone_op(op, value_map) for op in kernel.body.ops)
        return KernelBuilder(
            operands[: kernel.inputs],
            operands[kernel.inputs :],
            list(kernel.reductions),
            payload_ops,
            terminator.operands,
        )

    @property
    def operands(self) -> list[KernelOperand]:
        return self.inputs + self.outputs

    def set_operands(self, operands: Sequence[KernelOperand]) -> None:
        self.inputs, self.outputs = list(operands[: len(self.inputs)]), list(operands[len(self.inputs) :])

    def replace_uses(self, value_map: dict[Value, Value]) -> None:
        for payload_op in self.payload_ops:
            for op in walk(payload_op):
                op.operands = [value_map.get(value, value) for value in op.operands]
        self.yielded = [value_map.get(value, value) for value in self.yielded]

    def change_loops(self, old_loops: Sequence[Expr], reductions: Sequence[bool]) -> None:
        """Replace the loops by those of `reductions`. `old_loops` gives each old index in terms of the new ones."""
        count = len(reductions)
        self.set_operands(
            [
                replace(operand, map=operand.map and operand.map.substitute(old_loops, count))
                for operand in self.operands
            ]
        )
        self.reductions = list(reductions)
        indices = [op for payload_op in self.payload_ops for op in walk(payload_op) if op.name == "linalg.index"]
        computed = {op.result: _materialize_index(old_loops[op.get("dim")], count) for op in indices}
        self.replace_uses({old: ops[-1].result for old, ops in computed.items()})
        for block in (block for payload_op in self.payload_ops for op in walk(payload_op) for block in get_blocks(op)):
            block.ops = [op for op in block.ops if op not in indices]
        self.payload_ops = [op for ops in computed.values() for op in ops] + [
            op for op in self.payload_ops if op not in indices
        ]

    def reorder_loops(self, order: Sequence[int]) -> None:
        """Make old loop `order[i]` the new loop `i`. Loops that are left out must have a trip count of 1."""
        old = [
            affine.get_dim_expr(order.index(loop)) if loop in order else affine.get_constant_expr(0)
            for loop in range(len(self.reductions))
        ]
        self.change_loops(old, [self.reductions[loop] for loop in order])


def _materialize_index(index: Expr, loops: int) -> list[Op]:
    """Return ops of which the last computes `index` from the loop indices."""
    if index.dim is not None:
        return [create_loop_index(index.dim)]
    if not index.terms:
        return [create_op("arith.constant", (), [INDEX], {"value": attributes.create_integer(index.offset, INDEX)})]
    used = sorted(index.dims)
    ops = [create_loop_index(loop) for loop in used]
    dense = [
        affine.get_dim_expr(used.index(loop)) if loop in used else affine.get_constant_expr(0) for loop in range(loops)
    ]
    indexing_map = attributes.create_map_attribute(affine.get_affine_map(len(used), [index.substitute(dense)]))
    return [*ops, create_op("affine.apply", [op.result for op in ops], [INDEX], {"map": indexing_map})]


def canonicalize_kernel(
    builder: KernelBuilder, first_equal_source: Sequence[int], kernels: KernelTable
) -> tuple[Kernel, list[KernelOperand]] | None:
    """Apply CSE and DCE, and return the interned kernel with its operands, or None if MLIR would reject it.

    `first_equal_source` gives, for each source, the first source that is the same value.
    """
    order = builder.outputs[0].map.positions if builder.outputs[0].map else ()
    if (
        not any(builder.reductions)
        and _is_permutation(order, len(builder.reductions))
        and list(order) != list(range(len(order)))
    ):
        builder.reorder_loops([loop for loop in order if loop is not None])
    _deduplicate_inputs(builder, first_equal_source)
    _eliminate_common_subexpressions(builder, kernels)
    used = _eliminate_dead_code(builder)
    _drop_unused_inputs(builder, used)
    if not is_well_formed(builder):
        return None
    operands = builder.operands
    body = Block(
        [operand.argument for operand in operands], [*builder.payload_ops, create_op("linalg.yield", builder.yielded)]
    )
    name, op_attributes = _select_named_op(builder) if builder.may_be_named else (GENERIC, {})
    return kernels.intern(
        name, op_attributes, [operand.map for operand in operands], builder.reductions, len(builder.outputs), body
    ), operands


def _is_permutation(positions: Sequence[int | None], loops: int) -> bool:
    return len(positions) == loops and set(positions) == set(range(loops))


def _deduplicate_inputs(builder: KernelBuilder, first_equal_source: Sequence[int]) -> None:
    first: dict[Hashable, KernelOperand] = {}
    value_map = {}
    for operand in builder.inputs:
        value_map[operand.argument] = first.setdefault(
            (first_equal_source[operand.source], operand.type, operand.map, operand.layout), operand
        ).argument
    builder.inputs = list(first.values())
    builder.replace_uses(value_map)


def _eliminate_common_subexpressions(builder: KernelBuilder, kernels: KernelTable) -> None:
    first: dict[Hashable, Op] = {}
    value_map: dict[Value, Value] = {}
    for payload_op in builder.payload_ops:
        for op in walk(payload_op):
            op.operands = [value_map.get(value, value) for value in op.operands]
        earlier = first.setdefault(
            payload_op if payload_op.regions else (kernels.get_op_key(payload_op), tuple(payload_op.operands)),
            payload_op,
        )
        value_map.update(zip(payload_op.results, earlier.results, strict=True))
    builder.payload_ops = list(first.values())
    builder.yielded = [value_map.get(value, value) for value in builder.yielded]


def _eliminate_dead_code(builder: KernelBuilder) -> dict[Value, None]:
    """Remove unused payload ops. Return the used values, in an order that depends only on what the body computes."""
    asserts = [payload_op for payload_op in builder.payload_ops if payload_op.name == "cf.assert"]
    top_level_ops = set(builder.payload_ops)
    live_ops: dict[Op, None] = {}
    used: dict[Value, None] = {}
    worklist: list[Value | Op] = [*reversed(builder.yielded), *reversed(asserts)]
    visited: set[Op] = set()
    while worklist:
        item = worklist.pop()
        if isinstance(item, Value):
            used[item] = None
            if item.op in top_level_ops and item.op not in visited:
                worklist.append(item.op)
        elif item in visited:
            live_ops[item] = None
        else:
            visited.add(item)
            worklist += [item, *reversed(item.operands + (find_captured_values(item) if item.regions else []))]
    # An assert guards the ops after it, so a body with one keeps its order.
    builder.payload_ops = (
        [payload_op for payload_op in builder.payload_ops if payload_op in live_ops] if asserts else list(live_ops)
    )
    return used


def _drop_unused_inputs(builder: KernelBuilder, used: dict[Value, None]) -> None:
    """Remove the inputs that are not in `used`, unless one is the only source of a loop's trip count."""
    rank = {value: position for position, value in enumerate(used)}
    retained = sorted(
        (operand for operand in builder.inputs if operand.argument in used), key=lambda operand: rank[operand.argument]
    )
    bound = {loop for operand in retained + builder.outputs if operand.map for loop in operand.map.positions} | {None}
    for operand in builder.inputs:
        if operand.argument not in used and operand.map and not bound.issuperset(operand.map.positions):
            retained.append(operand)
            bound.update(operand.map.positions)
    builder.inputs = sorted(retained, key=lambda operand: operand.map is None)


def is_well_formed(builder: KernelBuilder) -> bool:
    accesses = [
        (index, size)
        for operand in builder.operands
        if operand.map
        for index, size in zip(operand.map.results, get_shape(operand.type), strict=True)
    ]
    extents: dict[int, int] = {}
    for index, size in accesses:
        if index.dim is not None and extents.get(index.dim, DYNAMIC) == DYNAMIC:
            extents[index.dim] = size
    if len(extents) != len(builder.reductions):
        return False
    first, terminator = [0] * len(extents), [extents[loop] - 1 for loop in range(len(extents))]
    for index, size in accesses:
        if size == DYNAMIC or any(extents[loop] == DYNAMIC for loop in index.dims):
            continue
        if index.dim is not None:
            if extents[index.dim] != size:
                return False
        elif not all(0 <= index.evaluate(corner) < size for corner in (first, terminator)):
            return False
    return True


def has_consistent_static_sizes(builder: KernelBuilder) -> bool:
    """Return whether no loop is static in one operand and dynamic in another, which some named ops forbid."""
    sizes = {
        pair
        for operand in builder.operands
        if operand.map
        for pair in zip(operand.map.positions, get_shape(operand.type), strict=True)
    }
    return len(sizes) == len(builder.reductions)


def _select_named_op(builder: KernelBuilder) -> tuple[str, attributes.Attributes]:
    """Return the op name and attributes: a plain transpose or broadcast, and otherwise a generic."""
    loops = len(builder.reductions)
    if (
        len(builder.inputs) == len(builder.outputs) == 1
        and not builder.payload_ops
        and builder.yielded == [builder.inputs[0].argument]
    ):
        source, target = builder.operands
        if (
            source.map
            and target.map is affine.get_identity_map(loops)
            and not any(builder.reductions)
            and source.map.results
        ):
            read = [loop for loop in source.map.positions if loop is not None]
            if len(read) == len(source.map.results) == len(set(read)) and has_consistent_static_sizes(builder):
                if len(read) == loops and read != sorted(read):
                    return "linalg.transpose", {
                        "permutation": attributes.create_integer_array(map(read.index, range(loops)))
                    }
                if len(read) < loops and read == sorted(read):
                    return "linalg.broadcast", {
                        "dimensions": attributes.create_integer_array(sorted(set(range(loops)) - set(read)))
                    }
    return GENERIC, {}
