"""The side-effect skeleton, as in Cranelift's e-graph: the scopes, and the ops that keep their order.

A *time* is a position in the text. A value can be used from its time on, within its scope.
"""

from dataclasses import dataclass, field
from enum import Enum, auto
from typing import NamedTuple

from eqsat.dialects.enodes import ENode
from eqsat.egraph.encoding import Term
from eqsat.ir.operation import Block, Op, Value
from eqsat.kernels.kernel import Kernel


class ScopeKind(Enum):
    ISOLATED = auto()
    """No op moves in or out: a function, a non-entry block, or a region of an op that allows no code motion."""
    BRANCH = auto()
    LOOP = auto()


@dataclass(eq=False)
class Scope:
    number: int
    kind: ScopeKind
    parent: Scope | None = field(repr=False)
    start: int
    trip_counts: tuple[int | None, ...]
    """The trip counts of the enclosing loops, outermost first; None where unknown."""

    def __post_init__(self) -> None:
        self.depth: int = self.parent.depth + 1 if self.parent else 0
        self.isolation_root: Scope = (
            self.parent.isolation_root if self.parent and self.kind is not ScopeKind.ISOLATED else self
        )


@dataclass(eq=False)
class SkeletonOp:
    number: int
    op: Op
    scope: Scope
    operands: list[int]
    """E-node numbers. An scf.for lists only its bounds; an op with opaque regions adds the values that they capture."""
    removable: bool
    """Whether it is removed if none of its results is used."""
    end: int = 0
    nested_ops: dict[Block, list[SkeletonOp]] = field(default_factory=dict)
    """Empty if its regions are opaque."""
    kernel: Kernel | None = None
    """The kernel of a structured op on memrefs."""
    optional_operands: dict[int, RegionSlot] = field(default_factory=dict)
    """The operands, by index, that are removed if their slot is unused."""


class RegionSlot(NamedTuple):
    """A value that a skeleton op passes into its regions, out of them, or both."""

    argument: Value | None
    result: Value | None
    sources: list[tuple[SkeletonOp, int]]
    """The operands that supply it: of the op itself, and of its terminators."""
    insertions: list[SkeletonOp] | None = None
    """The ops that update it, if it is a shared output. Only the result needs them."""


class OpaqueValue(NamedTuple):
    value: Value
    scope: Scope
    time: int
    skeleton_op: SkeletonOp | None = None
    captured: bool = False
    """The value belongs to another scope, or is defined later in the text."""


@dataclass
class EGraphInput:
    nodes: list[ENode] = field(default_factory=list)
    """Each is numbered by its position, and refers to the others by `ValueRef`."""
    node_scopes: list[Scope] = field(default_factory=list)
    """For each e-node, the scope of its op."""
    source_ops: dict[int, Op] = field(default_factory=dict)
    """For the e-nodes that are pure ops of the input, that op."""
    facts: list[Term] = field(default_factory=list)
    numbers: dict[Value, int] = field(default_factory=dict)
    op_numbers: dict[Op, int] = field(default_factory=dict)
    opaque_values: dict[int, OpaqueValue] = field(default_factory=dict)
    slot_of: dict[Value, RegionSlot] = field(default_factory=dict)
    scopes: list[Scope] = field(default_factory=list)
    scope_of: dict[Block, Scope] = field(default_factory=dict)
    skeleton_ops: list[SkeletonOp] = field(default_factory=list)
    """The first is the module."""
    skeleton_op_of: dict[Op, SkeletonOp] = field(default_factory=dict)
