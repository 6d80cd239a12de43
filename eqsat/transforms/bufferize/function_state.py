"""One function, and the analysis results that do not depend on the selected strategies."""

from collections import deque
from collections.abc import Iterator
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, NamedTuple

from eqsat.analysis.memory import MemoryAnalysis
from eqsat.dialects import control, effects
from eqsat.ir.operation import Block, Op, Value, find_captured_values, get_blocks
from eqsat.options import Options
from eqsat.support.search_config import SearchLimits
from eqsat.transforms.bufferize.escapes import Escape
from eqsat.transforms.bufferize.requests import BufferRequest, OpBufferRequests
from eqsat.transforms.bufferize.use_def import UseDefAnalysis, get_view_root

if TYPE_CHECKING:
    from eqsat.transforms.bufferize.ops.interface import BufferizableOp


class OpPosition(NamedTuple):
    block: Block
    trip_counts: tuple[int | None, ...]
    """Of the enclosing loops, outermost first."""


@dataclass(eq=False)
class FunctionState:
    op: Op
    """A function, or a module with ops on tensors outside any function."""
    module: Op
    options: Options
    limits: SearchLimits
    callees: dict[str, FunctionState]
    """Every function of the module, by name."""
    memory: MemoryAnalysis
    """Of the whole program, before any function is converted."""
    is_internal: bool = False
    """Whether all its calls are visible, so that bufferization may choose which arguments it overwrites."""
    is_recursive: bool = False
    op_requests: dict[Op, OpBufferRequests] = field(default_factory=dict)
    interfaces: dict[Op, BufferizableOp] = field(default_factory=dict)
    use_def: UseDefAnalysis = field(default_factory=UseDefAnalysis)
    writable_arguments: set[int] = field(default_factory=set)
    out_params: dict[int, Value] = field(default_factory=dict)
    """For each result that is stored in a buffer of the caller, a placeholder for that buffer."""
    returned_arguments: dict[int, int] = field(default_factory=dict)
    """For each result that is the buffer of an argument, the index of that argument."""
    tied_arguments: dict[int, int] = field(default_factory=dict)
    """For each result that the signature ties to a tensor argument, the index of that argument."""
    escapes: dict[Op, Escape] = field(default_factory=dict)
    """How far the result of each to_buffer escapes."""
    owning_loads: set[Op] = field(default_factory=set)
    """The to_tensor ops that take ownership of an allocation which the input does not free."""
    unfreed_memrefs: dict[Value, None] = field(default_factory=dict)
    """The other allocations that a to_tensor reads and the input does not free."""

    _effects: dict[Op, tuple[bool, bool]] = field(default_factory=dict)
    _captured_values: dict[Op, list[Value]] = field(default_factory=dict)

    @property
    def arguments(self) -> list[Value]:
        return self.op.body.arguments if self.op.regions and self.op.regions[0] else []

    @cached_property
    def read_only_arguments(self) -> set[Value]:
        """For an internal function, valid only after its requests have been collected."""
        return {argument for index, argument in enumerate(self.arguments) if index not in self.writable_arguments}

    @cached_property
    def op_positions(self) -> dict[Op, OpPosition]:
        """The position of each op outside the payloads of structured ops, in breadth-first order."""
        positions: dict[Op, OpPosition] = {}
        worklist: deque[tuple[Op, tuple[int | None, ...]]] = deque([(self.op, ())])
        while worklist:
            op, trip_counts = worklist.popleft()
            trip_counts += control.get_trip_counts(op)
            for block in get_blocks(op):
                positions.update(dict.fromkeys(block.ops, OpPosition(block, trip_counts)))
                worklist += [(nested, trip_counts) for nested in block.ops if nested.regions and nested.maps is None]
        return positions

    def list_requests(self) -> Iterator[BufferRequest]:
        for op_requests in self.op_requests.values():
            yield from op_requests.requests.values()

    def is_read_only(self, tensor: Value) -> bool:
        """Return whether `tensor` is a view of a constant or of a read-only argument."""
        root = get_view_root(tensor)
        if root.op:
            return root.op in self.interfaces and self.interfaces[root.op].has_read_only_result
        return root in self.read_only_arguments

    def get_captured_values(self, op: Op) -> list[Value]:
        if op not in self._captured_values:
            self._captured_values[op] = find_captured_values(op) if op.regions else []
        return self._captured_values[op]

    def get_effects(self, op: Op) -> tuple[bool, bool]:
        """Return whether `op` has side effects, and whether it may have undefined behaviour."""
        if op not in self._effects:
            self._effects[op] = (not effects.is_removable(op), effects.may_be_undefined(op))
        return self._effects[op]
