"""Finds the read-after-write, write-after-write and layout conflicts of a plan, and the dependences between its ops.

On each execution path a version has at most one write, and all its reads precede that write. Both conditions hold per
element, so accesses to disjoint subsets do not conflict. Unlike in One-Shot Bufferize, the order of the ops is not
fixed: a read that follows the write in the input is a conflict only if it cannot be moved before it.
"""

from collections import defaultdict, deque
from collections.abc import Iterator, Sequence
from enum import Enum, auto
from itertools import combinations
from typing import NamedTuple

from eqsat.ir.types import MemRefType
from eqsat.support.errors import InternalError
from eqsat.support.graphs import break_cycles, list_post_order
from eqsat.support.search_config import SearchLimits
from eqsat.transforms.bufferize import layouts
from eqsat.transforms.bufferize.layouts import Layout
from eqsat.transforms.bufferize.plan import (
    Buffer,
    Fence,
    MemoryVersion,
    Plan,
    PlanBlock,
    PlanOp,
    PlanTensor,
    Read,
    Reason,
    Write,
)
from eqsat.transforms.bufferize.provenance import explain_location
from eqsat.transforms.bufferize.subset_analysis import (
    IndexAnalysis,
    SubsetPath,
    are_disjoint,
    contains,
    has_distinct_elements,
    is_empty,
)
from eqsat.transforms.bufferize.views import Cast

type Dependences = dict[PlanOp, dict[PlanOp, Reason]]
"""For each op, the ops of the same block that must precede it."""


class ConflictKind(Enum):
    STRIDES = auto()
    OTHER_WRITER = auto()
    READ_ONLY = auto()
    NEXT_ITERATION = auto()
    OWN_READ = auto()
    READER = auto()


class ConflictCause(NamedTuple):
    """Why the candidates in `reason` are in a conflict. Only `eqsat explain` reads it."""

    reason: Reason
    kind: ConflictKind
    origin: PlanOp | Buffer


class ConflictAnalysis(NamedTuple):
    conflicts: list[Reason]
    dependences: Dependences
    causes: list[ConflictCause]


def analyze_conflicts(plan: Plan, limits: SearchLimits) -> ConflictAnalysis:
    """Also set the `storage`, `path` and `layout` of each buffer, and the `returned_arguments` of `plan`."""
    analyzer = _ConflictAnalyzer(plan, limits)
    analyzer.locate_buffers()
    analyzer.check_requirements()
    analyzer.check_restrict_operands()
    analyzer.add_data_dependences()
    analyzer.add_memory_dependences()
    analyzer.order_size_queries_before_transfers()
    for block in plan.list_blocks():
        analyzer.report_cycles(block)
    unique = {frozenset(conflict): tuple(dict.fromkeys(conflict)) for conflict in analyzer.conflicts}
    return ConflictAnalysis(list(unique.values()), analyzer.dependences, analyzer.causes)


def list_exposed_storages(buffer: Buffer) -> list[Buffer]:
    """Return the storages to which a to_tensor of `buffer` gives the tensor ops access."""
    return [buffer.storage] if buffer.storage.original_tensor else list(buffer.list_storages())


class _ConflictAnalyzer:
    def __init__(self, plan: Plan, limits: SearchLimits) -> None:
        self._plan, self._limits = plan, limits
        self.conflicts = list(plan.conflicts)
        self.causes: list[ConflictCause] = []
        self.dependences: Dependences = defaultdict(dict)
        self._indices = IndexAnalysis(limits)

    def _report(self, reason: Reason, kind: ConflictKind, origin: PlanOp | Buffer) -> None:
        self.conflicts.append(reason)
        self.causes.append(ConflictCause(reason, kind, origin))

    def _list_ops(self) -> Iterator[PlanOp]:
        return (plan_op for block in self._plan.list_blocks() for plan_op in block.ops)

    # ---- Locations

    def locate_buffers(self) -> None:
        for buffer in list_post_order(self._plan.buffers, _list_layout_sources):
            if not all(source.layout for source in _list_layout_sources(buffer)):
                raise InternalError("a buffer is a view of itself", self._plan.root.source.get_source_location())
            self._locate(buffer)

    def _locate(self, buffer: Buffer) -> None:
        parent, transform = buffer.parent, buffer.transform
        if parent is None or transform is None:
            buffer.storage = buffer
            buffer.layout = (
                layouts.get_layout(buffer.memref_type) if buffer.memref_type else _infer_alias_layout(buffer)
            )
            return
        assert parent.layout
        buffer.storage = parent.storage
        buffer.path = transform.infer_path(buffer, parent, self._indices)
        buffer.layout = transform.infer_layout(parent.layout, buffer.tensor_type)
        if buffer.layout is None:
            assert buffer.source_tensor
            self._report(buffer.reason + explain_location(buffer.source_tensor), ConflictKind.STRIDES, buffer)
            buffer.layout = layouts.get_layout(layouts.get_identity_type(buffer.tensor_type))

    def check_requirements(self) -> None:
        for condition, tensors, reason, stops_at_subview in self._plan.requirements:
            if not condition.is_satisfied(self._plan):
                for tensor in tensors:
                    reason += explain_location(tensor, stops_at_subview=stops_at_subview)
                self.conflicts.append(reason)

    def check_restrict_operands(self) -> None:
        """`restrict` asserts that no other to_tensor has an aliasing operand."""
        if not self._plan.restrict_operands:
            return
        # The next owner of a buffer could pass it to another to_tensor.
        transferred = {buffer.storage for plan_op in self._list_ops() for buffer in plan_op.transferred_buffers}
        operands_by_memory: dict[object, list[PlanTensor]] = defaultdict(list)
        for tensor in self._plan.restrict_operands:
            for storage in list_exposed_storages(tensor.buffer):
                if storage in transferred:
                    self.conflicts.append(explain_location(tensor))
                earlier_operands = operands_by_memory[storage.memory.roots if storage.memory else storage]
                for other in reversed(earlier_operands):
                    if other is not tensor and _may_overlap(tensor.buffer, other.buffer):
                        self.conflicts.append(explain_location(tensor) + explain_location(other))
                        break
                earlier_operands.append(tensor)

    # ---- Dependences

    def add_data_dependences(self) -> None:
        for plan_op in self._list_ops():
            for producer, reason in plan_op.dependencies:
                user: PlanOp | None = plan_op
                while user and user.block is not producer.block:
                    user = user.block.owner
                if user is None or user is producer:
                    continue  # Between the blocks of one region, dominance holds as in the input.
                if not reason or producer not in self.dependences[user]:
                    self.dependences[user][producer] = reason

    def add_memory_dependences(self) -> None:
        """The versions are in topological order, so one pass propagates unordered reads to later versions."""
        pending_reads: dict[MemoryVersion, list[Read]] = defaultdict(list)
        for version in self._plan.versions:
            if not version.writes:
                continue
            reads = pending_reads.pop(version, []) + version.reads
            if version.is_writable:
                for first, second in combinations(version.writes, 2):
                    self._check_write_pair(first, second)
            for write in version.writes:
                if not self._check_write(write, version):
                    continue
                unordered = [read for read in reads if not self._order_read(read, write, len(reads))]
                if write.result:
                    pending_reads[write.result] += (
                        read._replace(reason=read.reason + write.reason) for read in unordered
                    )
        for fence in self._plan.fences:
            self._add_fence(fence)

    def _check_write(self, write: Write, version: MemoryVersion) -> bool:
        """Report a conflict and return False if `write` is illegal in every order."""
        target = write.target
        if not version.is_writable:
            self._report(write.reason, ConflictKind.READ_ONLY, target.buffer)
        elif _repeats_within(write.op.block, version.block):
            self._report(write.reason, ConflictKind.NEXT_ITERATION, target.buffer)
        elif write.stored_view and not has_distinct_elements(target.buffer.path):
            self._report(write.reason + explain_location(target), ConflictKind.STRIDES, target.buffer)
        else:
            return True
        return False

    def _check_write_pair(self, first: Write, second: Write) -> None:
        first_path, second_path = first.target.buffer.path, second.target.buffer.path
        if are_disjoint(first_path, second_path) or _are_mutually_exclusive(first.op, second.op):
            return
        if self._is_subset_unused(first, second_path) or self._is_subset_unused(second, first_path):
            return
        self.causes.append(ConflictCause(first.reason, ConflictKind.OTHER_WRITER, second.op))
        self.causes.append(ConflictCause(second.reason, ConflictKind.OTHER_WRITER, first.op))
        if first_path == second_path:
            # The strategy of an insertion matters only to a write of its subview.
            self.conflicts.append(first.target.reason + second.target.reason)
        else:
            self.conflicts.append(first.reason + second.reason)

    def _is_subset_unused(self, write: Write, path: SubsetPath) -> bool:
        """Return whether the versions after `write` do not access `path`, until an insertion finds its source there."""
        worklist = [(write, 1)]
        while worklist:
            write, depth = worklist.pop()
            if write.excluded_view and contains(write.excluded_view.path, path):
                continue
            subview = write.excluded_view or write.stored_view
            if not (subview and write.result and are_disjoint(subview.path, path)):
                return False
            if not all(are_disjoint(read.tensor.buffer.path, path) for read in write.result.reads):
                return False
            if self._limits.is_exceeded("max_write_lookahead", depth):
                return False
            later_writes = (later for later in write.result.writes if not are_disjoint(later.target.buffer.path, path))
            worklist += [(later, depth + 1) for later in later_writes]
        return True

    def _order_read(self, read: Read, write: Write, pending_count: int) -> bool:
        """Order `read` before `write` if that is needed. Return whether later writes can ignore `read`."""
        path = read.tensor.buffer.path
        if are_disjoint(path, write.target.buffer.path):
            return True
        if write.stored_view is None or are_disjoint(path, write.stored_view.path):
            # The elements survive. An earlier read is ordered all the same if too many are pending.
            is_earlier = write.result and read.op.number < write.op.number
            if not (is_earlier and self._limits.is_exceeded("max_pending_reads", pending_count)):
                return False
        if read.op is not write.op:
            return self._add_dependence(read.op, write.op, read.reason + write.reason)
        if write.stored_view:
            is_elementwise = write in read.elementwise_writes and read.tensor.buffer.has_same_location(
                write.stored_view
            )
            if not is_elementwise:
                self._report(read.reason + write.reason, ConflictKind.OWN_READ, read.op)
        return True

    def _add_fence(self, fence: Fence) -> None:
        worklist = deque([(fence.version, fence.reason)])
        while worklist:
            version, reason = worklist.popleft()
            accesses: list[Read | Write] = [*version.reads, *version.writes]
            for access in accesses:
                if not (fence.allows_own_access and access.op is fence.op):
                    self._add_dependence(access.op, fence.op, reason + access.reason)
            worklist += [(write.result, reason + write.reason) for write in version.writes if write.result]

    def order_size_queries_before_transfers(self) -> None:
        """The new owner of a buffer may free it."""
        # A read of an empty subview conflicts with no write, but still needs the buffer.
        reads = (read for version in self._plan.versions for read in version.reads)
        empty_reads = [(read.op, read.tensor.buffer) for read in reads if is_empty(read.tensor.buffer.path)]
        queries: dict[Buffer, list[PlanOp]] = defaultdict(list)
        for query, buffer in (*self._plan.size_queries, *empty_reads):
            for storage in buffer.list_storages():
                queries[storage].append(query)
        if not queries:
            return
        for plan_op in self._list_ops():
            for write in plan_op.writes:
                storage = write.target.buffer.storage
                if any(buffer.storage is storage for buffer in plan_op.transferred_buffers):
                    for query in queries[storage]:
                        self._add_dependence(query, plan_op, explain_location(write.target))

    def _add_dependence(self, first: PlanOp, second: PlanOp, reason: Reason) -> bool:
        """Require that `first` precedes `second`. Return False if the two are mutually exclusive."""
        first_ancestor, second_ancestor = _find_sibling_ancestors(first, second)
        if first_ancestor is not second_ancestor:
            self.dependences[second_ancestor].setdefault(first_ancestor, reason)
        elif _are_mutually_exclusive(first, second):
            return False
        elif not _is_in_entry_block_before(first, second, first_ancestor):
            self._report(reason, ConflictKind.READER, first)
        return True

    def report_cycles(self, block: PlanBlock) -> None:
        """Report each dependence cycle of `block` as a conflict."""
        break_cycles(block.ops, self.dependences.__getitem__, self._cut_cycle)
        if terminator := block.terminator:
            for plan_op in block.ops:
                if terminator in self.dependences[plan_op]:
                    self._report(self.dependences[plan_op].pop(terminator), ConflictKind.READER, terminator)

    def _cut_cycle(self, edges: list[tuple[PlanOp, PlanOp]]) -> tuple[PlanOp, PlanOp] | None:
        """Report the cycle, and remove its first edge that has a reason, so that the search finds the other cycles."""
        conflict: Reason = ()
        removed_edge = None
        for successor, predecessor in edges:
            if reason := self.dependences[successor][predecessor]:
                conflict += reason
                self.causes.append(ConflictCause(reason, ConflictKind.READER, predecessor))
                removed_edge = removed_edge or (successor, predecessor)
        self.conflicts.append(conflict)
        if removed_edge:
            del self.dependences[removed_edge[0]][removed_edge[1]]
        return removed_edge


def _list_layout_sources(buffer: Buffer) -> Sequence[Buffer]:
    """Return the buffers from whose layouts the layout of `buffer` is inferred."""
    if buffer.parent is None:
        return buffer.sources
    if isinstance(buffer.transform, Cast) and isinstance(buffer.transform.required, Buffer):
        return buffer.parent, buffer.transform.required
    return (buffer.parent,)


def _infer_alias_layout(alias: Buffer) -> Layout:
    source_layouts = [source.layout for source in alias.sources if source.layout]
    if all(layout.type is source_layouts[0].type for layout in source_layouts):
        contiguous = map(all, zip(*(layout.contiguous for layout in source_layouts), strict=True))
        return Layout(source_layouts[0].type, tuple(contiguous))
    memory_spaces = {layout.type.space for layout in source_layouts if isinstance(layout.type, MemRefType)}
    memory_space = memory_spaces.pop() if len(memory_spaces) == 1 else ""
    return layouts.get_layout(layouts.get_fully_dynamic_type(alias.tensor_type, memory_space))


def _may_overlap(first: Buffer, second: Buffer) -> bool:
    """Different storages are compared only if they may be the same memory."""
    return first.storage is not second.storage or not are_disjoint(first.path, second.path)


def _list_ancestors(plan_op: PlanOp) -> list[PlanOp]:
    """Return the ops that enclose `plan_op`, outermost first, and then `plan_op`."""
    ancestors = [plan_op]
    while owner := ancestors[-1].block.owner:
        ancestors.append(owner)
    return ancestors[::-1]


def _find_sibling_ancestors(first: PlanOp, second: PlanOp) -> tuple[PlanOp, PlanOp]:
    """Return the ancestors of the two ops that share a block, or else their common ancestor twice."""
    if first.block is second.block:
        return first, second
    common = first
    for first_ancestor, second_ancestor in zip(_list_ancestors(first), _list_ancestors(second), strict=False):
        if first_ancestor is not second_ancestor:
            if first_ancestor.block is second_ancestor.block:
                return first_ancestor, second_ancestor
            break
        common = first_ancestor
    return common, common


def _find_enclosing_block(owner: PlanOp, plan_op: PlanOp) -> PlanBlock | None:
    """Return the block of `owner` that contains `plan_op`."""
    return next((block for block in plan_op.block.list_ancestors() if block.owner is owner), None)


def _are_mutually_exclusive(first: PlanOp, second: PlanOp) -> bool:
    """Return whether the two ops are in different regions of a branch."""
    owner, other_ancestor = _find_sibling_ancestors(first, second)
    if owner is not other_ancestor:
        return False
    blocks = [_find_enclosing_block(owner, plan_op) for plan_op in (first, second)]
    return all(block and not block.may_repeat for block in blocks) and blocks[0] is not blocks[1]


def _is_in_entry_block_before(first: PlanOp, second: PlanOp, owner: PlanOp) -> bool:
    """Return whether `owner` is the function, with `first` in its entry block and `second` in a later block."""
    first_block, second_block = _find_enclosing_block(owner, first), _find_enclosing_block(owner, second)
    if owner.block.owner or first_block is None or second_block is None:
        return False
    return not first_block.may_repeat and second_block.may_repeat


def _repeats_within(inner: PlanBlock, outer: PlanBlock) -> bool:
    """Return whether `inner` may execute twice for one execution of `outer`."""
    for block in inner.list_ancestors():
        if block is outer:
            return False
        if block.may_repeat:
            return True
    return False
