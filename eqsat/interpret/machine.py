"""Executes blocks and regions, and dispatches each op to its registered implementation."""

from collections.abc import Callable, Collection, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from eqsat.interpret.backing import BackedTensor
from eqsat.interpret.faults import (
    Fault,
    LimitError,
    TooManyIterationsError,
    UndefinedBehaviourError,
    UnsupportedError,
    require_shape,
)
from eqsat.interpret.limits import ELEMENTS_PER_WORK_UNIT, MAX_CALL_DEPTH, MAX_WORK
from eqsat.interpret.memory import Allocation, Buffer, Memory
from eqsat.interpret.values import Array, Data
from eqsat.ir.operation import Block, Op, Region, Value
from eqsat.ir.types import DYNAMIC, ShapedType, Type
from eqsat.mlir.elements import UnreadableError
from eqsat.support.errors import InternalError

type OpImplementation = Callable[..., Any]
"""Takes the machine, the op and the operands' values. Returns one value, a sequence of them, a `Jump`, or None."""

OP_IMPLEMENTATIONS: dict[str, OpImplementation] = {}
LANEWISE_OPS: set[str] = set()
"""The ops that can run on many points of a loop nest at once, if their results are scalars."""
STRUCTURED = "<structured>"
"""The key in `OP_IMPLEMENTATIONS` for every linalg op that has indexing maps and a body."""
OPAQUE = "<opaque>"
"""The key in `OP_IMPLEMENTATIONS` for the unknown ops that the caller declares pure."""


def register_op(*names: str, lanewise: bool = False) -> Callable[[OpImplementation], OpImplementation]:
    """Register the decorated function as the implementation of the ops `names`."""

    def register(function: OpImplementation) -> OpImplementation:
        OP_IMPLEMENTATIONS.update(dict.fromkeys(names, function))
        LANEWISE_OPS.update(names if lanewise else ())
        return function

    return register


class Jump(NamedTuple):
    """The effect of a terminator: a branch to `target`, or an exit from the region if that is None."""

    target: Block | None
    values: Sequence[Any]


@dataclass
class Frame:
    values: dict[Value, Any] = field(default_factory=dict)
    stack: list[Allocation] = field(default_factory=list)
    tensor_bytes: dict[Value, int] = field(default_factory=dict)
    depth: int = 0


class Machine:
    """The state of one run."""

    def __init__(self, module: Op, iterations: int, opaque: Collection[str], max_work: int = MAX_WORK) -> None:
        self.symbols = {op.get("sym_name"): op for op in module.body.ops}
        self.memory = Memory()
        self.globals: dict[str, Array | Buffer] = {}
        self.global_tensors: dict[str, BackedTensor] = {}
        """The loaded values of `ml_program` globals, which bufferize to views of the globals."""
        self.frame = Frame()
        self.read_only_tensors: list[Array] = []
        self.read_only_copies: dict[Allocation, int] = {}
        """The buffers that `to_buffer` created for read-only tensors, each with its version at that time."""
        self.point: Sequence[Data] = ()
        """The indices of the innermost structured op that is running."""
        self.steps = self.work = 0
        self.has_undefined_arithmetic = False
        self._max_work = max_work
        self._iterations, self._iterations_left = iterations, iterations
        self._opaque = opaque

    def count_iterations(self, count: int = 1) -> None:
        """Count loop iterations against the limit, since a sampled input can make a loop infinite."""
        self._iterations_left -= count
        if self._iterations_left < 0:
            raise TooManyIterationsError(f"the run takes more than {self._iterations} loop iterations")

    def add_work(self, work: int) -> None:
        self.work += work
        if self.work > self._max_work:
            raise LimitError(f"the run is over the limit of {self._max_work:,} units of work")

    def call(self, function: Op, arguments: Sequence[Any]) -> Sequence[Any]:
        if not function.regions or not function.regions[0]:
            raise UnsupportedError(f"@{function.get('sym_name')} has no body to run")
        if self.frame.depth == MAX_CALL_DEPTH:
            raise LimitError(f"calls nest more than {MAX_CALL_DEPTH:,} deep")
        caller, self.frame = self.frame, Frame(depth=self.frame.depth + 1)
        results = self.run_region(function.regions[0], arguments)
        for allocation in self.frame.stack:
            self.memory.release(allocation)
        self.memory.reserve(-sum(self.frame.tensor_bytes.values()))
        for result in results:
            if isinstance(result, BackedTensor):
                result.backing.buffer.allocation.returned_as_tensor = True
        self.frame = caller
        return results

    def run_region(self, region: Region, arguments: Sequence[Any] = ()) -> Sequence[Any]:
        jump = self.run_block(region[0], arguments)
        while jump.target is not None:
            self.count_iterations()
            jump = self.run_block(jump.target, jump.values)
        return jump.values

    def run_block(self, block: Block, arguments: Sequence[Any]) -> Jump:
        values = self.frame.values
        # The body of a `linalg.map` may have no argument for its output.
        values.update(zip(block.arguments, arguments, strict=False))
        self.steps += len(block.ops)
        self.add_work(len(block.ops))
        for op in block.ops:
            try:
                implementation = OP_IMPLEMENTATIONS.get(op.name) or self._find_fallback_implementation(op)
                results = implementation(self, op, *[values[operand] for operand in op.operands])
                if type(results) is Jump:
                    return results
                if results is not None:
                    is_sequence = isinstance(results, list | tuple)
                    for result, value in zip(op.results, results if is_sequence else (results,), strict=True):
                        if isinstance(result.type, ShapedType):
                            check_conformance(value, result.type)
                            if type(value) is Array and value.data.size >= ELEMENTS_PER_WORK_UNIT:
                                self._account_for_tensor(result, value.data)
                        values[result] = value
            except (Fault, UnreadableError) as error:
                fault = error if isinstance(error, Fault) else UnsupportedError(str(error))
                if fault.op is None:
                    fault.op, fault.location = op, op.get_source_location()
                raise fault from None
            except (ArithmeticError, AttributeError, LookupError, TypeError, ValueError) as error:
                for result in op.results:
                    _check_element_type(result.type)
                raise InternalError(
                    f"the interpreter fails on {op.name}: {error!r}", op.get_source_location()
                ) from error
        return Jump(None, ())

    def _account_for_tensor(self, result: Value, data: Data) -> None:
        self.add_work(data.size // ELEMENTS_PER_WORK_UNIT)
        byte_count = 0 if 0 in data.strides else data.nbytes
        self.memory.reserve(byte_count - self.frame.tensor_bytes.get(result, 0))
        self.frame.tensor_bytes[result] = byte_count

    def _find_fallback_implementation(self, op: Op) -> OpImplementation:
        if op.maps is not None:
            return OP_IMPLEMENTATIONS[STRUCTURED]
        if op.name not in self._opaque:
            raise UnsupportedError("the interpreter cannot run this op")
        return OP_IMPLEMENTATIONS[OPAQUE]


def _check_element_type(value_type: Type) -> None:
    if isinstance(value_type, ShapedType) and value_type.element.text.startswith("vector<"):
        raise UnsupportedError(f"values of type {value_type} are not supported")


def check_conformance(value: Array | Buffer, value_type: Type) -> None:
    """Raise `UndefinedBehaviourError` unless `value` has the static sizes and the layout of `value_type`."""
    if not isinstance(value_type, ShapedType):
        return
    _check_element_type(value_type)
    shape = value.shape
    if shape != value_type.shape:
        actual_sizes = iter(shape)
        sizes = [(size, next(actual_sizes, 0)) for size in value_type.shape]
        require_shape(shape, [actual_size if size == DYNAMIC else size for size, actual_size in sizes])
    if isinstance(value, Buffer) and not value.matches_type(value_type):
        raise UndefinedBehaviourError(
            f"strides {list(value.strides)} and offset {value.offset} do not fit {value_type}"
        )
