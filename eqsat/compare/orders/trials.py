"""The task of a worker process: run one order to completion, and evaluate its result."""

import hashlib
import time
import uuid
from collections.abc import Iterable
from dataclasses import dataclass, field, replace
from enum import StrEnum
from functools import lru_cache
from typing import NamedTuple

from eqsat import mlir
from eqsat.compare.orders.baseline import run_passes
from eqsat.driver.order_syntax import Pass
from eqsat.driver.pass_manager import run_pass
from eqsat.driver.pipeline import create_context, create_evaluator, optimize, resolve_cost_model
from eqsat.egraph.pool import SHARED_POOL
from eqsat.ir.operation import walk
from eqsat.ir.types import is_tensor
from eqsat.mlir import Document, Printing
from eqsat.options import Options
from eqsat.rewrite.library import load_library
from eqsat.support.errors import InputError
from eqsat.support.timer import StageTimer
from eqsat.transforms.saturation.saturate import Iteration

_EMPTY_ORDER = "commit"


class TrialKind(StrEnum):
    JOINT = "joint"
    PASSES = "passes"
    """A permutation of the groups that match, each as a separate pass."""
    USER = "own"
    BASELINE = "baseline"


@dataclass(frozen=True)
class Job:
    """The input and the options that all trials of one comparison share."""

    program: bytes = field(compare=False, repr=False)
    name: str = field(compare=False)
    options: Options = field(compare=False)
    cache_key: str = field(default_factory=lambda: uuid.uuid4().hex)
    """Identifies the job in a worker, which reuses pass results between its trials."""


class OrderTrial(NamedTuple):
    job: Job
    kind: TrialKind
    spec: str
    groups: tuple[str, ...] = ()


@dataclass(frozen=True)
class Outcome:
    kind: TrialKind
    order: str
    cost: float
    allocations: int | None
    """A program on tensors is bufferized for `allocations`, `copies` and `peak`. They are None if that fails."""
    copies: int | None
    peak: int | None
    nodes: int | None
    """The size of the largest e-graph."""
    seconds: float
    """Includes the original time of each pass whose result was reused."""
    text: str = field(repr=False)
    out_of_budget: bool = False
    matched_rules: tuple[str, ...] = ()
    """Empty for `TrialKind.PASSES`."""


class _PassResult(NamedTuple):
    program: bytes
    digest: str
    node_count: int = 0
    seconds: float = 0.0
    out_of_budget: bool = False


def run_trial(trial: OrderTrial) -> Outcome | InputError:
    """Return the outcome of `trial`, or the error of an order that leaves a forbidden or unbufferizable op."""
    runner = _get_runner(trial.job)
    if trial.kind is TrialKind.BASELINE:
        return runner.run_baseline(trial.spec)
    if trial.kind is TrialKind.JOINT:
        return runner.run_pipeline(trial.job.program, trial.kind, trial.spec)
    try:
        if trial.kind is TrialKind.USER:
            return runner.run_pipeline(trial.job.program, trial.kind, trial.spec)
        return runner.run_permutation(trial.groups, trial.spec)
    except InputError as error:
        return error


def clear_cache() -> None:
    _get_runner.cache_clear()


@lru_cache(maxsize=1)
def _get_runner(job: Job) -> _TrialRunner:
    return _TrialRunner(job)


class _TrialRunner:
    """Memoises each pass by its group and input program, so orders share prefixes and equal intermediate results."""

    def __init__(self, job: Job) -> None:
        self._job, self._options = job, resolve_cost_model(job.options)
        self._pass_results: dict[tuple[str, str], _PassResult] = {}
        self._outcomes_by_digest: dict[str, Outcome] = {}
        with SHARED_POOL.acquire(load_library(job.options.rules, job.options.without)):
            pass  # Compile the rules now, to exclude that from the time of the first order.

    def run_pipeline(self, program: bytes, kind: TrialKind, spec: str) -> Outcome:
        start = time.perf_counter()
        result = optimize(program, replace(self._options, order=spec), name=self._job.name, keep_structured_ops=True)
        seconds, report = time.perf_counter() - start, result.report
        return replace(
            self._evaluate_program(result.bytecode(), kind, spec, seconds),
            nodes=_find_max_node_count(report.iterations),
            out_of_budget=report.stop_reason.is_limit,
            matched_rules=tuple(report.matches),
        )

    def run_permutation(self, groups: tuple[str, ...], spec: str) -> Outcome:
        results = [_PassResult(self._job.program, "")]
        for group in groups:
            key = (results[-1].digest, group)
            if key not in self._pass_results:
                self._pass_results[key] = self._run_group(results[-1].program, group)
            results.append(self._pass_results[key])
        last = results[-1]
        if last.digest not in self._outcomes_by_digest:
            self._outcomes_by_digest[last.digest] = self.run_pipeline(last.program, TrialKind.PASSES, _EMPTY_ORDER)
        outcome = self._outcomes_by_digest[last.digest]
        return replace(
            outcome,
            order=spec,
            nodes=max(outcome.nodes or 0, *(result.node_count for result in results)),
            seconds=outcome.seconds + sum(result.seconds for result in results),
            out_of_budget=outcome.out_of_budget or any(result.out_of_budget for result in results),
            matched_rules=(),
        )

    def run_baseline(self, passes: str) -> Outcome:
        start = time.perf_counter()
        program = run_passes(passes, self._job.program, self._options)
        seconds = time.perf_counter() - start
        if self._options.bufferize and _needs_bufferization(self._read_document(program)):
            outcome = self.run_pipeline(program, TrialKind.BASELINE, _EMPTY_ORDER)
            order = f"{passes} (bufferized by eqsat)"
            return replace(outcome, order=order, seconds=seconds + outcome.seconds, nodes=None)
        return self._evaluate_program(program, TrialKind.BASELINE, passes, seconds)

    def _read_document(self, program: bytes) -> Document:
        return Document(program, self._job.name, allow_unregistered=self._options.allow_unregistered_dialect)

    def _run_group(self, program: bytes, group: str) -> _PassResult:
        document = self._read_document(program)
        start = time.perf_counter()
        rounds = run_pass(document.program, Pass(((group,),)), create_context(document, self._options, StageTimer()))
        seconds = time.perf_counter() - start
        module = document.write(rounds[-1].program)
        return _PassResult(
            mlir.to_bytecode(module),
            hashlib.sha256(mlir.to_text(module, Printing()).encode()).hexdigest(),
            max(_find_max_node_count(result.saturation.iterations) for result in rounds),
            seconds,
            any(result.saturation.stop_reason.is_limit for result in rounds),
        )

    def _evaluate_program(self, program: bytes, kind: TrialKind, spec: str, seconds: float) -> Outcome:
        """Evaluate the serialised `program`, so that all kinds of trial are measured in the same way."""
        document = self._read_document(program)
        text = mlir.to_text(document.write(document.program), Printing())
        evaluator = create_evaluator(document, self._options)
        outcome = Outcome(kind, spec, evaluator.compute_cost(document.program), None, None, None, None, seconds, text)
        bufferized = document.program
        if _needs_bufferization(document):
            try:
                bufferized = evaluator.bufferize_program(document.program)
            except InputError:
                return outcome
        footprint = evaluator.compute_footprint(bufferized)
        copy_count = sum(op.name == "memref.copy" for op in walk(bufferized))
        return replace(outcome, allocations=footprint.allocations, copies=copy_count, peak=footprint.peak)


def _needs_bufferization(document: Document) -> bool:
    """A program with conversions between tensors and memrefs counts as bufferized."""
    ops = list(walk(document.program))
    if any(op.name in ("bufferization.to_buffer", "bufferization.to_tensor") for op in ops):
        return False
    return any(is_tensor(value.type) for op in ops for value in (*op.operands, *op.results))


def _find_max_node_count(iterations: Iterable[Iteration]) -> int:
    return max((iteration.nodes for iteration in iterations), default=0)
