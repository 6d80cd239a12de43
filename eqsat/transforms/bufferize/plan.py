"""The plan: a function as operations on buffers, for one selection of strategies.

A tensor is represented by a `Buffer`, its location, and a `MemoryVersion`, which identifies the data at that location
as in memory SSA. Each fact carries a `Reason`: the selected candidates that imply it, as in a SAT solver.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from enum import Enum, auto
from itertools import count
from typing import TYPE_CHECKING, NamedTuple, Protocol

from eqsat.analysis.memory import Memory
from eqsat.extract.problem import Candidate
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import Type
from eqsat.transforms.bufferize.layouts import Layout
from eqsat.transforms.bufferize.subset_analysis import SubsetPath

if TYPE_CHECKING:
    from eqsat.transforms.bufferize.builder import Builder
    from eqsat.transforms.bufferize.views import ViewTransform

type Reason = tuple[Candidate, ...]
type Size = int | Value


class Ownership(Enum):
    ALLOCATED = auto()
    """The plan allocates it, and may replace the allocation by another buffer."""
    RECEIVED = auto()
    """A call or a region returns it, and the plan must free it."""
    BORROWED = auto()
    """Code outside the plan frees it."""
    ALIAS = auto()
    """At run time it is one of several other buffers."""

    @property
    def is_owned(self) -> bool:
        return self is Ownership.ALLOCATED or self is Ownership.RECEIVED


class Action(Protocol):
    """What a `PlanOp` does. Every action is a dataclass, so that a plan can be printed and compared."""

    def emit(self, plan_op: PlanOp, builder: Builder) -> None: ...


@dataclass(slots=True, eq=False)
class PlanBlock:
    owner: PlanOp | None
    may_repeat: bool
    """Whether the block may execute more than once for one execution of `owner`."""
    arguments: list[Value | Buffer] = field(default_factory=list)
    ops: list[PlanOp] = field(default_factory=list)
    terminator: PlanOp | None = None

    def list_ancestors(self) -> Iterator[PlanBlock]:
        """Yield this block, and then the blocks that enclose it."""
        block: PlanBlock | None = self
        while block:
            yield block
            block = block.owner.block if block.owner else None


@dataclass(slots=True, eq=False)
class PlanOp:
    block: PlanBlock
    source: Op
    """The op of the tensor program that it was planned for."""
    action: Action | None
    """None for an op that only constrains the order."""
    is_lazy: bool = False
    """Whether it is scheduled as late as its users allow."""
    used_buffers: list[Buffer] = field(default_factory=list)
    reads: list[Read] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)
    dependencies: list[tuple[PlanOp, Reason]] = field(default_factory=list)
    """The ops whose results it uses."""
    regions: list[list[PlanBlock]] = field(default_factory=list)
    operands: list[Value | Buffer] = field(default_factory=list)
    results: list[Value | Buffer] = field(default_factory=list)
    transferred_buffers: list[Buffer] = field(default_factory=list)
    """The buffers whose ownership it passes on."""
    escaping_buffers: list[Buffer] = field(default_factory=list)
    """The buffers that escape through it, and that the plan must not free."""
    number: int = field(default_factory=count().__next__)
    """Increases in the order in which ops are planned."""

    def list_blocks(self) -> Iterator[PlanBlock]:
        for region in self.regions:
            yield from region


class SymbolicSize(NamedTuple):
    """A size in bytes: `coefficient` times the product of `factors`."""

    coefficient: int
    factors: tuple[Value, ...]
    product_key: object
    """Equal for two sizes whose factors have equal products, once both buffers are allocated."""


@dataclass(slots=True, eq=False)
class Buffer:
    """A memref: either a storage, which has no `parent`, or a view of another buffer."""

    tensor_type: Type
    defining_op: PlanOp | None
    """None for a block argument."""
    parent: Buffer | None = None
    transform: ViewTransform | None = None
    reason: Reason = ()
    source_tensor: PlanTensor | None = None
    """The tensor that the view was taken from, whose location determines its strides."""

    # Set for a storage.
    ownership: Ownership = Ownership.BORROWED
    block: PlanBlock | None = None
    memref_type: Type | None = None
    """None for an alias whose type is inferred from its `sources`."""
    sizes: tuple[Size, ...] = ()
    sources: tuple[Buffer, ...] = ()
    original_tensor: Value | None = None
    """The tensor of the output program of which it is the read-only to_buffer."""
    memory: Memory | None = None
    """Set if it is a memref of the input."""

    # Set by the conflict analysis.
    layout: Layout | None = None
    path: SubsetPath = ()
    storage: Buffer = field(init=False, repr=False)

    # Set by memory planning.
    guard_loops: tuple[Op, ...] = ()
    """The scf.for ops out of which it was hoisted, and which must execute for its sizes to be valid."""
    symbolic_size: SymbolicSize | None = None
    """Set for a temporary that can be a view of an arena."""

    # Set by emission.
    value: Value | None = None

    @property
    def root(self) -> Buffer:
        """The last of `list_ancestors`. Until the plan is complete, it may still become a view."""
        *_, root = self.list_ancestors()
        return root

    def list_ancestors(self) -> Iterator[Buffer]:
        """Yield this buffer, and then the buffers of which it is a view."""
        buffer: Buffer | None = self
        while buffer:
            yield buffer
            buffer = buffer.parent

    def list_storages(self) -> Iterator[Buffer]:
        """Yield every storage that this buffer may lie in."""
        worklist, visited = [self.storage], {self.storage}
        while worklist:
            storage = worklist.pop()
            yield storage
            for source in storage.sources:
                if source.storage not in visited:
                    visited.add(source.storage)
                    worklist.append(source.storage)

    def has_same_location(self, other: Buffer) -> bool:
        return self.storage is other.storage and self.path == other.path


@dataclass(slots=True, eq=False)
class MemoryVersion:
    block: PlanBlock
    is_writable: bool = True
    defining_write: Write | None = None
    sources: tuple[PlanTensor, ...] = ()
    """Set for an alias: a read of this version is also a read of each of these."""
    reads: list[Read] = field(default_factory=list)
    writes: list[Write] = field(default_factory=list)


class PlanTensor(NamedTuple):
    buffer: Buffer
    version: MemoryVersion
    producer: PlanOp | None
    """The op after which `buffer` holds `version`."""
    reason: Reason = ()
    """Why this tensor is a view of the value for which `version` was created."""

    def with_reason(self, reason: Reason) -> PlanTensor:
        """Return this tensor with `reason` appended to its own."""
        return PlanTensor(self.buffer, self.version, self.producer, self.reason + reason)


class Read(NamedTuple):
    op: PlanOp
    tensor: PlanTensor
    reason: Reason
    elementwise_writes: tuple[Write, ...] = ()
    """The writes of `op` that store to an element only after this read has loaded it."""


@dataclass(slots=True, eq=False)
class Write:
    """`op` consumes the version of `target`. Its elements are destroyed, or become a part of `result`."""

    op: PlanOp
    target: PlanTensor
    stored_view: Buffer | None
    """The elements that `op` stores to: all of `target`, a subview of it, or none."""
    result: MemoryVersion | None
    reason: Reason
    excluded_view: Buffer | None = None
    """A subview of `target` that is not consumed, because it already holds the elements of `result`."""


class ExternalVersion(NamedTuple):
    """A version in memory that ops of the input may write or free."""

    version: MemoryVersion
    memory: Memory
    reason: Reason = ()


class Fence(NamedTuple):
    """`op` must follow every access to `version` and to the versions derived from it."""

    version: MemoryVersion
    op: PlanOp
    reason: Reason = ()
    allows_own_access: bool = False


class Condition(Protocol):
    """A property of buffer locations, which can be evaluated only on the complete plan."""

    def is_satisfied(self, plan: Plan) -> bool: ...


class Requirement(NamedTuple):
    """If `condition` fails, the conflict consists of `reason` and the reasons for the locations of `tensors`."""

    condition: Condition
    tensors: tuple[PlanTensor, ...]
    reason: Reason
    stops_at_subview: bool
    """Passed to `explain_location`."""


@dataclass
class Plan:
    root: PlanOp
    """The function."""
    buffers: list[Buffer] = field(default_factory=list)
    versions: list[MemoryVersion] = field(default_factory=list)
    requirements: list[Requirement] = field(default_factory=list)
    conflicts: list[Reason] = field(default_factory=list)
    """The conflicts that were found during planning."""
    fences: list[Fence] = field(default_factory=list)
    restrict_operands: list[PlanTensor] = field(default_factory=list)
    """The operands of the `to_tensor restrict` ops that the plan emits."""
    size_queries: list[tuple[PlanOp, Buffer]] = field(default_factory=list)
    """The ops that read a size or the rank of a buffer. They need the buffer, but none of its versions."""
    returned_arguments: dict[int, int] = field(default_factory=dict)
    """For each result that is the buffer of an argument, the index of that argument."""
    unfreed_memrefs: list[Value] = field(default_factory=list)
    """The results of to_buffer ops that own their buffer. Ownership-based deallocation frees them."""

    def list_blocks(self) -> list[PlanBlock]:
        """Return all blocks, each after the blocks that are nested in it."""
        blocks = list(self.root.list_blocks())
        index = 0
        while index < len(blocks):
            blocks += [nested for op in blocks[index].ops if op.regions for nested in op.list_blocks()]
            index += 1
        return blocks[::-1]


class Insertion(NamedTuple):
    """`result` is `target` with `source` in `subview`, or with `source` in all of it if `subview` is None."""

    source: PlanTensor
    target: PlanTensor
    subview: Buffer | None
    result: MemoryVersion

    @property
    def location(self) -> Buffer:
        return self.subview or self.target.buffer
