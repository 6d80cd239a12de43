"""Buffer requests: the bufferization decisions of one function. The rules call a request a demand."""

from dataclasses import dataclass, field
from enum import Enum
from typing import TYPE_CHECKING

from eqsat.ir.operation import Block, Op, Value
from eqsat.ir.types import Shape

if TYPE_CHECKING:
    from eqsat.transforms.bufferize.strategies import BufferStrategy


class RequestKind(Enum):
    """Each value is the name of a relation in `rules/bufferize/buffers.egg`."""

    DESTINATION = "destination-demand"
    """A writable buffer that holds the elements of the tensor."""
    BRANCH_RESULT = "branch-buffer-demand"
    """A writable buffer with the sizes of the tensor, into which the regions of a branch store it."""
    VIEW = "view-demand"
    """A buffer from which the tensor is read."""
    INSERTION = "insertion-demand"
    """The tensor must be stored in a given buffer."""
    REGION_EDGE = "region-edge-demand"
    """The tensor enters or leaves a region."""
    SELECTION = "selection-demand"
    """The tensor is the result of an arith.select with a scalar condition."""


type RequestFact = tuple[object, ...]
"""The name of a relation, and its fields after the number of the request."""


@dataclass(eq=False)
class BufferRequest:
    kind: RequestKind
    op: Op
    tensor: Value
    candidates: tuple[Value, ...] = ()
    """The tensors whose buffers might be overwritten to meet the request."""
    facts: tuple[RequestFact, ...] = ()

    # Set from the results of the rules.
    strategies: list[BufferStrategy] = field(default_factory=list)
    elementwise_candidates: set[int] = field(default_factory=set)
    """The indices of the candidates that `op` reads only at the index that it writes."""
    replaced_slice: tuple[Shape, Shape] | None = None
    """The static offsets and sizes of the slice that `op` replaces in the destination."""


@dataclass(eq=False, kw_only=True)
class RegionEdgeRequest(BufferRequest):
    """One tensor that a branch returns or a loop carries. Its strategy needs only some of the nested requests."""

    operand_index: int | None
    """The index of the initial value among the operands of `op`."""
    argument_indices: dict[Block, int]
    exit_indices: dict[Block, int]
    """For each block that passes the tensor on, its index among the operands of the terminator."""
    result_index: int | None

    initial_buffer: BufferRequest | None = None
    """For the initial value of a loop, or for the shared result buffer of a branch."""
    exit_destinations: dict[Block, BufferRequest] = field(default_factory=dict)
    exit_insertions: dict[Block, BufferRequest] = field(default_factory=dict)

    def get_exit_value(self, block: Block) -> Value:
        return block.ops[-1].operands[self.exit_indices[block]]


type Dependency = BufferRequest | Value
"""A request that must be met, or a tensor whose defining op must be planned."""


@dataclass
class OpBufferRequests:
    requests: dict[object, BufferRequest] = field(default_factory=dict)
    """The op's `BufferizableOp` chooses the keys."""
    dependencies: list[Dependency] = field(default_factory=list)
    """What the op needs under every selection."""
    is_removable: bool = False
    """Whether the op is dropped if no selected strategy depends on its results."""

    def add(self, key: object, request: BufferRequest, *, is_required: bool = True) -> BufferRequest:
        self.requests[key] = request
        if is_required:
            self.dependencies.append(request)
        return request


def request_destination(op: Op, tensor: Value, *inputs: Value, facts: tuple[RequestFact, ...] = ()) -> BufferRequest:
    """Return a request for the destination `tensor`. `op` might overwrite one of `inputs` instead."""
    return BufferRequest(RequestKind.DESTINATION, op, tensor, (tensor, *inputs), facts)


def request_view(op: Op, tensor: Value) -> BufferRequest:
    return BufferRequest(RequestKind.VIEW, op, tensor)


def request_insertion(op: Op, tensor: Value) -> BufferRequest:
    return BufferRequest(RequestKind.INSERTION, op, tensor)
