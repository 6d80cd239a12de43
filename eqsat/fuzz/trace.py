"""Execution traces: the values of a program at the end of each execution of a block."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np

from eqsat.check.compare import Tolerance
from eqsat.fuzz.inputs import ENTRY, sample_valid_runs
from eqsat.interpret import Array, UndefinedBehaviourError, ops
from eqsat.interpret.entry import pass_arguments
from eqsat.interpret.functions import collect_functions
from eqsat.interpret.machine import Jump, Machine
from eqsat.ir.operation import Block, Op, Value

MAX_LOOP_ITERATIONS = 1000
_MAX_STATES_PER_BLOCK = 3


@dataclass(eq=False)
class BlockState:
    """The state at the end of one execution of a block."""

    blocks: tuple[Block, ...]
    """The enclosing blocks within the function, followed by the block itself."""
    values: dict[Value, Array] = field(default_factory=dict)
    """The values in scope."""
    nested_states: dict[Block, BlockState] = field(default_factory=dict)
    """The last execution of each directly nested block."""
    execution_counts: Counter[Block] = field(default_factory=Counter)
    """The number of executions of each directly nested block."""


class _Recorder(Machine):
    def __init__(self, module: Op) -> None:
        super().__init__(module, MAX_LOOP_ITERATIONS, ())
        self.states: list[BlockState] = []
        self._active_states: list[BlockState] = []
        self._execution_counts: Counter[Block] = Counter()

    def call(self, function: Op, arguments: Sequence[Any]) -> Sequence[Any]:
        caller, self._active_states = self._active_states, []
        results = super().call(function, arguments)
        self._active_states = caller
        return results

    def run_block(self, block: Block, arguments: Sequence[Any]) -> Jump:
        if block.ops and block.ops[-1].name in ("linalg.yield", "tensor.yield"):
            return super().run_block(block, arguments)
        values = self.frame.values
        for value in _list_defined_values(block):
            values.pop(value, None)  # It is stale, from an earlier iteration.
        state = BlockState((*(self._active_states[-1].blocks if self._active_states else ()), block))
        self._active_states.append(state)
        jump = super().run_block(block, arguments)
        self._active_states.pop()
        state.values = {
            value: values[value] for outer in state.blocks for value in _list_defined_values(outer) if value in values
        }
        if self._active_states:
            self._active_states[-1].nested_states[block] = state
            self._active_states[-1].execution_counts[block] += 1
        self._execution_counts[block] += 1
        if self._execution_counts[block] <= _MAX_STATES_PER_BLOCK:
            self.states.append(state)
        return jump


def _list_defined_values(block: Block) -> list[Value]:
    return [*block.arguments, *(result for op in block.ops for result in op.results)]


def record_states(program: Op, function: Op, arguments: Sequence[Array]) -> list[BlockState]:
    """Run `function` and return the states of its blocks. Raise a `Fault` if `arguments` are invalid."""
    recorder = _Recorder(program)
    with np.errstate(all="ignore"):
        ops.initialize_globals(recorder, program)
        recorder.call(function, pass_arguments(recorder, function, arguments, range(len(arguments)), 0))
    return recorder.states


class ExecutionTrace:
    """The traces of a program on a few inputs. They are computed on first use."""

    def __init__(self, program: Op, seed: int, tolerance: Tolerance) -> None:
        self._program, self._seed, self._tolerance = program, seed, tolerance
        self._faulting_ops: set[Op | None] = set()

    @cached_property
    def states(self) -> list[BlockState]:
        """The states of all runs on valid inputs."""
        function = collect_functions(self._program)[ENTRY][0]

        def run(arguments: Sequence[Array]) -> list[BlockState]:
            try:
                return record_states(self._program, function, arguments)
            except UndefinedBehaviourError as fault:
                self._faulting_ops.add(fault.op)
                raise

        return [
            state
            for _, states in sample_valid_runs(self._program, self._seed, run, self._tolerance, thorough=True)
            for state in states
        ]

    def has_fault_at(self, op: Op) -> bool:
        """Return whether `op` has undefined behaviour on some input, while another input is valid."""
        return bool(self.states) and op in self._faulting_ops
