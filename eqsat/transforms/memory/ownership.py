"""Frees the buffers that memref code passes between blocks, with an `i1` flag for each memref that may be owned.

This is MLIR's ownership-based buffer deallocation, restricted to the aliases of given allocations. A buffer has one
owner at a time. At its terminator, a block passes each buffer that it owns to the first operand that aliases it, and
frees the others.
"""

from collections.abc import Collection

from eqsat.analysis.aliases import AliasGraph, EdgeKind
from eqsat.dialects import control
from eqsat.dialects.storage import MEMREF_VIEWS
from eqsat.ir import attributes, types
from eqsat.ir.operation import Block, Op, Value, create_op, get_blocks, walk
from eqsat.ir.types import BOOL, INDEX, MemRefType
from eqsat.transforms.bufferize.builder import Builder
from eqsat.transforms.bufferize.control_flow import list_conditional_jumps, pass_as_block_arguments, split_edges

type Condition = bool | Value

_EQUAL = {"predicate": attributes.create_integer(0)}
# The views that have the aligned pointer of their source.
_VIEWS = MEMREF_VIEWS - {"memref.view", "memref.memory_space_cast"}


def insert_ownership_deallocations(function: Op, allocations: Collection[Value], builder: Builder) -> None:
    """Free each of `allocations` in `function` on every path that does not return it."""
    aliases = AliasGraph(function).find_aliases(allocations)
    predecessors: dict[Block, Block] = {}
    for region in [region for op in walk(function) for region in op.regions if len(region) > 1]:
        old_arguments = {argument for block in region for argument in block.arguments}
        pass_as_block_arguments(region, aliases.__contains__)
        aliases.update(
            (argument, None) for block in region for argument in block.arguments if argument not in old_arguments
        )
        for block, jump in list_conditional_jumps(region).items():
            new_blocks = split_edges(jump, [])
            predecessors.update(dict.fromkeys(new_blocks, block))
            region += new_blocks
    _Deallocator(function, allocations, predecessors).run(builder)


class _Deallocator:
    def __init__(self, function: Op, allocations: Collection[Value], predecessors: dict[Block, Block]) -> None:
        """`predecessors` maps each block on a split edge to the block whose buffers it frees or passes on."""
        self._graph = AliasGraph(function)
        self._predecessors = predecessors
        self._flags: dict[Value, Condition] = dict.fromkeys(allocations, True)
        """For each memref that its block may own, whether it does."""
        self._origins: dict[Value, set[Value]] = {}
        for allocation in allocations:
            for alias in self._graph.find_aliases([allocation], EdgeKind.CALL):
                self._origins.setdefault(alias, set()).add(allocation)
        self._transfers = {
            block: self._list_transfers(block)
            for block in self._graph.owner_of
            if block.ops and len(block.ops[-1].successors) < 2
        }

    def run(self, builder: Builder) -> None:
        self._find_owners()
        for block, transfers in self._transfers.items():
            epilogue = builder.create_nested()
            epilogue.location = block.ops[-1].location
            self._emit_block_epilogue(block, transfers, epilogue)
            block.ops[-1:-1] = epilogue.block.ops
        for block, owner in self._graph.owner_of.items():
            block.arguments += self._list_flags(block.arguments)
            if block is next(iter(get_blocks(owner))) and owner.name not in control.FUNCTIONS:
                self._extend_signature(owner, builder.create_nested())

    def _list_transfers(self, block: Block) -> list[tuple[Value, list[Value]]]:
        """Return each operand that the terminator of `block` passes on, with the values that receive it."""
        terminator, owner = block.ops[-1], self._graph.owner_of[block]
        operands = terminator.operands
        if terminator.name == "cf.br":
            receivers = [terminator.successors[0].arguments]
        elif terminator.name == "scf.condition":
            operands, receivers = operands[1:], [owner.results, owner.regions[1][0].arguments]
        elif owner.name == "scf.while":
            receivers = [owner.body.arguments]
        elif owner.name in control.SEQUENTIAL_LOOPS:
            receivers = [owner.results, owner.body.arguments[1:]]
        else:
            receivers = [owner.results] if owner.name in control.BRANCHES else []
        return [(operand, [values[index] for values in receivers]) for index, operand in enumerate(operands)]

    def _list_owned(self, block: Block) -> list[Value]:
        block = self._predecessors.get(block, block)
        defined = (*block.arguments, *(result for op in block.ops for result in op.results))
        return [value for value in defined if value in self._flags]

    def _may_alias(self, owned: Value, other: Value) -> bool:
        return not self._origins[owned].isdisjoint(self._origins.get(other, ()))

    def _find_owners(self) -> None:
        """Create a flag for each block argument and result that may receive ownership."""
        flag_count = 0
        while flag_count < len(self._flags):
            flag_count = len(self._flags)
            for block, transfers in self._transfers.items():
                owned = self._list_owned(block)
                for operand, receivers in transfers:
                    if any(self._may_alias(memref, operand) for memref in owned):
                        self._flags.update(
                            (value, Value(BOOL, value.op)) for value in receivers if value not in self._flags
                        )

    def _list_flags(self, values: list[Value]) -> list[Value]:
        return [flag for value in values if isinstance(flag := self._flags.get(value), Value)]

    def _emit_block_epilogue(self, block: Block, transfers: list[tuple[Value, list[Value]]], builder: Builder) -> None:
        passed: list[Condition] = [False] * len(transfers)
        for memref in self._list_owned(block):
            is_owned = self._flags[memref]
            for index, (operand, receivers) in enumerate(transfers):
                if is_owned is not False and self._may_alias(memref, operand):
                    is_same = _emit_pointer_comparison(memref, operand, builder)
                    if receivers:
                        passed[index] = _emit_or(passed[index], _emit_and(is_owned, is_same, builder), builder)
                    is_owned = _emit_and(is_owned, _emit_not(is_same, builder), builder)
            _emit_conditional_dealloc(is_owned, memref, builder)
        terminator = block.ops[-1]
        for flag, (_, receivers) in zip(passed, transfers, strict=True):
            if receivers and receivers[0] in self._flags:
                terminator.operands, terminator.original = [*terminator.operands, _emit_flag(flag, builder)], None

    def _extend_signature(self, op: Op, builder: Builder) -> None:
        """Add the flags to the results of `op`. A loop does not own its initial values."""
        result_flags = self._list_flags(op.results)
        initial_count = len(self._list_flags(op.body.arguments))
        if not (result_flags or initial_count):
            return
        op.results, op.original = [*op.results, *result_flags], None
        if initial_count:
            builder.location = op.location
            op.operands = [*op.operands, *[_emit_flag(False, builder)] * initial_count]
            ops = self._graph.block_of[op].ops
            ops.insert(ops.index(op), *builder.block.ops)
            if sizes := op.get("operandSegmentSizes"):
                op.attributes = {
                    **op.attributes,
                    **attributes.create_segment_sizes(*sizes[:-1], sizes[-1] + initial_count),
                }


def _emit_pointer_comparison(first: Value, second: Value, builder: Builder) -> Condition:
    while second is not first and second.op and second.op.name in _VIEWS:
        second = second.op.operands[0]
    if second is first:
        return True
    pointers = [
        builder.emit_value("memref.extract_aligned_pointer_as_index", [memref], INDEX) for memref in (first, second)
    ]
    return builder.emit_value("arith.cmpi", pointers, BOOL, _EQUAL)


def _emit_conditional_dealloc(condition: Condition, memref: Value, builder: Builder) -> None:
    if condition is True:
        builder.emit_op("memref.dealloc", memref)
    elif isinstance(condition, Value):
        branch = builder.create_nested()
        if isinstance(memref.type, MemRefType):
            # It may be a view, and only the base of an allocation can be freed.
            base_type = types.get_memref_type((), memref.type.element, None, memref.type.space)
            result_types = [base_type, *[INDEX] * (1 + 2 * memref.type.rank)]
            metadata = create_op("memref.extract_strided_metadata", [memref], result_types, location=builder.location)
            memref = branch.append(metadata).results[0]
        branch.emit_op("memref.dealloc", memref)
        branch.emit_op("scf.yield")
        builder.append(create_op("scf.if", [condition], (), None, [[branch.block], []], builder.location))


def _emit_flag(condition: Condition, builder: Builder) -> Value:
    if isinstance(condition, Value):
        return condition
    return builder.emit_integer(condition, BOOL)


def _emit_not(condition: Condition, builder: Builder) -> Condition:
    if isinstance(condition, bool):
        return not condition
    return builder.emit_value("arith.xori", [condition, _emit_flag(True, builder)], BOOL)


def _emit_and(first: Condition, second: Condition, builder: Builder) -> Condition:
    if isinstance(first, bool):
        return first and second
    return (second and first) if isinstance(second, bool) else builder.emit_value("arith.andi", [first, second], BOOL)


def _emit_or(first: Condition, second: Condition, builder: Builder) -> Condition:
    if isinstance(first, bool):
        return first or second
    return (second or first) if isinstance(second, bool) else builder.emit_value("arith.ori", [first, second], BOOL)
