"""Run two programs on the same inputs, and compare them wherever the first is defined."""

from collections.abc import Collection, Iterable
from dataclasses import astuple, dataclass, field, replace

from eqsat.check.compare import Tolerance
from eqsat.check.constants import Constants, collect_constants
from eqsat.check.inputs import Call, Trial
from eqsat.check.interface import match_signatures
from eqsat.check.probes import Prober
from eqsat.check.reference import Candidate, Reference
from eqsat.check.sequences import compare_sequences
from eqsat.check.symbols import find_symbol_difference
from eqsat.check.verdict import Status, Verdict
from eqsat.frontend import ModelSource, read_for_interpreter
from eqsat.interpret import Fault, LimitError, MemoryCounts, UndefinedBehaviourError, UnsupportedError, ops
from eqsat.interpret.functions import collect_functions, get_signature, is_public, list_symbols
from eqsat.interpret.limits import MAX_ITERATIONS, MAX_WORK
from eqsat.ir.operation import Op
from eqsat.support.errors import ErrorCode, InputError

TRIALS = 16
_MIN_TRIALS = 2
_MAX_STEPS_FOR_TRIALS = 200_000
_MAX_WORK_FOR_TRIALS = 1_000_000
_MAX_WORK_FOR_PROBING = 20_000
"""A function is probed only if one of its runs takes less work."""
_MAX_KEPT_INPUT_BYTES = 2**24
_WORK_RATIO = 20
"""On a probe, AFTER may take this many times the work that BEFORE may, since it can have loops for tensor ops."""


def check(
    before: ModelSource,
    after: ModelSource,
    *,
    seed: int = 0,
    trials: int | None = None,
    allow_unregistered: bool = False,
    entry: str | None = None,
    opaque: Collection[str] = (),
    rtol: float = 0.0,
    atol: float = 0.0,
) -> Verdict:
    """Check that `after` refines `before`, in every public function or in `entry`.

    By default a function gets 16 random inputs, and a large one as few as 2. With 16 or more `trials`, it also gets
    boundary values. The ops in `opaque` run as uninterpreted pure functions of their operands and attributes. Floats
    must have equal bits, unless `rtol` or `atol` is set: see `Tolerance`.
    """
    first = read_for_interpreter(before, "<before>", allow_unregistered, opaque=opaque)
    second = read_for_interpreter(after, "<after>", allow_unregistered, opaque=opaque)
    return check_programs(
        first.program, second.program, seed=seed, trials=trials, entry=entry, opaque=opaque, rtol=rtol, atol=atol
    )


def check_programs(
    before: Op,
    after: Op,
    *,
    seed: int = 0,
    trials: int | None = None,
    entry: str | None = None,
    opaque: Collection[str] = (),
    rtol: float = 0.0,
    atol: float = 0.0,
) -> Verdict:
    """`check` for programs that are already read. A difference in any function outranks one that cannot be run."""
    if trials is not None and trials < 1:
        raise InputError("a check needs at least one trial", code=ErrorCode.INVALID_OPTION)
    tolerance = Tolerance(rtol, atol)
    if entry is None and (problem := find_symbol_difference(before, after)):
        return Verdict(Status.DIFFERS, problem)
    public = [name for name, (function, _) in collect_functions(before).items() if is_public(function)]
    constants = collect_constants(before, after)
    comparisons: list[_Comparison] = []
    failures: list[Verdict] = []
    for name in public if entry is None else [entry]:
        result = _check_function(Reference(before, name, seed, opaque, tolerance), after, trials, constants)
        if isinstance(result, _Comparison):
            comparisons.append(result)
        elif result.status is Status.DIFFERS:
            return replace(result, function=name)
        else:
            failures.append(replace(result, function=name))
    if comparisons and (_has_state(before) or _has_state(after)):
        failure = _check_sequences(comparisons, seed)
        if failure is not None:
            return failure
    return failures[0] if failures else _summarize(comparisons)


def measure(program: Op, function: str = "main", *, seed: int = 0, trials: int = 1) -> MemoryCounts:
    """Return the maximum of each memory count over sampled inputs. Raise a `Fault` if no input is valid."""
    reference = Reference(program, function, seed)
    counts = [trial.expected.memory for trial in reference.sample_trials(trials)]
    if not counts:
        raise UndefinedBehaviourError(reference.describe_invalid_inputs())
    return _get_maximum(counts)


@dataclass
class _Comparison:
    """The results for one function so far."""

    candidate: Candidate
    verdicts: list[Verdict] = field(default_factory=list)
    random_trials: list[Trial] = field(default_factory=list)
    memory: MemoryCounts = field(default_factory=MemoryCounts)
    limits_reached: list[LimitError] = field(default_factory=list)

    def run_random_trials(self, count: int | None) -> Verdict | None:
        """Return the verdict on the first input on which the programs differ, if any."""
        steps = work = kept_bytes = 0
        for trial in self.candidate.reference.sample_trials(count or TRIALS):
            try:
                verdict, _ = self.candidate.compare(trial)
            except Fault as fault:
                return Verdict(Status.UNSUPPORTED, f"cannot run AFTER: {fault}")
            if not verdict:
                return verdict
            self.verdicts.append(verdict)
            self.memory = _get_maximum([self.memory, verdict.memory])
            if kept_bytes < _MAX_KEPT_INPUT_BYTES:
                self.random_trials.append(trial)
                kept_bytes += sum(value.data.nbytes for value in trial.call.arguments)
            steps, work = steps + trial.expected.steps, work + trial.expected.work
            is_large = steps > _MAX_STEPS_FOR_TRIALS or work > _MAX_WORK_FOR_TRIALS
            if count is None and len(self.verdicts) >= _MIN_TRIALS and is_large:
                break
        return None

    def run_probes(self, constants: Constants) -> Verdict | None:
        """Return the verdict on the first probe on which the programs differ, if any."""
        if self.random_trials[0].expected.work > _MAX_WORK_FOR_PROBING:
            return None
        prober = Prober(self.candidate.reference, constants, self.random_trials)
        self.limits_reached = prober.limits_reached
        for call, expected in prober.generate_trials():
            try:
                verdict, _ = self.candidate.compare(Trial(_raise_limits(call), expected))
            except LimitError as error:
                self.limits_reached.append(error)
                continue
            except UnsupportedError as fault:
                return Verdict(Status.UNSUPPORTED, f"cannot run AFTER: {fault}")
            if not verdict:
                return verdict
            self.verdicts.append(verdict)
        return None


def _raise_limits(call: Call) -> Call:
    iterations, max_work = min(MAX_ITERATIONS, _WORK_RATIO * call.iterations), _WORK_RATIO * call.max_work
    return replace(call, iterations=iterations, max_work=min(MAX_WORK, max_work))


def _check_function(reference: Reference, after: Op, trials: int | None, constants: Constants) -> _Comparison | Verdict:
    """Return a `Verdict` only for a failure."""
    definition = collect_functions(after).get(reference.name)
    if definition is None:
        return Verdict(Status.DIFFERS, "AFTER does not have this function")
    interface = match_signatures(reference.function, definition[0])
    if interface is None:
        old, new = get_signature(reference.function), get_signature(definition[0])
        return Verdict(Status.DIFFERS, f"the signature is {old} before and {new} after")
    comparison = _Comparison(Candidate(reference, after, interface))
    try:
        failure = comparison.run_random_trials(trials)
        if failure is None and not comparison.verdicts:
            return Verdict(Status.NO_VALID_INPUT, reference.describe_invalid_inputs())
        if failure is None and (trials or TRIALS) >= TRIALS:
            failure = comparison.run_probes(constants)
    except UnsupportedError as fault:
        return Verdict(Status.UNSUPPORTED, f"cannot run BEFORE: {fault}")
    return comparison if failure is None else replace(failure, trials=len(comparison.verdicts))


def _has_state(program: Op) -> bool:
    return any(ops.is_global(op) and ops.is_mutable(op) for _, op, _ in list_symbols(program))


def _check_sequences(comparisons: list[_Comparison], seed: int) -> Verdict | None:
    by_candidate = {comparison.candidate: comparison for comparison in comparisons}
    inputs = {comparison.candidate: [trial.call for trial in comparison.random_trials] for comparison in comparisons}
    try:
        for candidate, verdict in compare_sequences(inputs, seed):
            if not verdict:
                return replace(verdict, function=candidate.reference.name)
            by_candidate[candidate].verdicts.append(verdict)
    except Fault as fault:
        return Verdict(Status.UNSUPPORTED, f"cannot run a sequence of calls: {fault}")
    return None


def _summarize(comparisons: list[_Comparison]) -> Verdict:
    if not comparisons:
        return Verdict(Status.UNSUPPORTED, "BEFORE has no public function to run")
    verdicts = [verdict for comparison in comparisons for verdict in comparison.verdicts]
    trials, compared = len(verdicts), sum(verdict.compared for verdict in verdicts)
    memory = _get_maximum(comparison.memory for comparison in comparisons)
    for comparison in comparisons:
        reference = comparison.candidate.reference
        # Beside functions that are compared, one may compute nothing, and only set a global or return `tensor.empty`.
        needs_comparison = not compared or comparison.random_trials[0].expected.has_undefined_arithmetic
        if needs_comparison and not any(verdict.compared for verdict in comparison.verdicts):
            message = "nothing was compared: BEFORE has no defined output element on any input"
            return Verdict(Status.NOTHING_COMPARED, message, reference.name, (), trials, compared, memory)
    message = f"the programs agree on {trials} input{'s' * (trials != 1)} ({compared} defined elements compared)"
    if limits := [error for comparison in comparisons for error in comparison.limits_reached]:
        message += f"; {len(limits)} more reached a limit, the first at {limits[0]}"
    return Verdict(Status.AGREES, message, None, (), trials, compared, memory)


def _get_maximum(counts: Iterable[MemoryCounts]) -> MemoryCounts:
    return MemoryCounts(*map(max, zip(*map(astuple, counts), strict=True)))
