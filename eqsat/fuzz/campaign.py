"""A fuzzing campaign: creating the tasks, running them in parallel, and merging their results."""

import re
import time
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from itertools import count
from pathlib import Path

from eqsat.check.compare import Tolerance
from eqsat.egraph.pool import SHARED_POOL
from eqsat.fuzz.case import Case, RuleSelection, TargetRule
from eqsat.fuzz.findings import Finding, create_unshrunk_finding
from eqsat.fuzz.inputs import ENTRY
from eqsat.fuzz.isolation import replay_isolated_case, run_isolated_task, shrink_isolated_case
from eqsat.fuzz.native import can_run_target
from eqsat.fuzz.plan import Plan
from eqsat.fuzz.rule_dependencies import needs_buffers
from eqsat.fuzz.task import FailingCase, FuzzTask, TaskResult
from eqsat.interpret.functions import collect_functions
from eqsat.mlir import Document
from eqsat.rewrite.library import format_suggestion, read_rule_file
from eqsat.rewrite.rule import Rule
from eqsat.support.errors import ErrorCode, InputError
from eqsat.support.parallel import TaskResults, run_tasks
from eqsat.target import HOST

_MIN_EXAMPLES_PER_TASK, _MAX_EXAMPLES_PER_TASK = 100, 400
_TASKS_PER_TARGET = 16


@dataclass(frozen=True)
class FuzzReport:
    """The result of a campaign. It is true only if the campaign finished, every rule fired, and nothing failed."""

    programs: int
    firings: Mapping[str, int]
    """For each selected rule, the number of checked programs on which it matched."""
    untested: tuple[str, ...]
    findings: tuple[Finding, ...]
    interrupted: bool = False
    bufferized: int = 0
    """The number of programs that were bufferized, had a valid input, and agreed on it."""
    cluster_error: str | None = None
    native: int = 0
    """The number of bufferized programs that ran as native code."""

    def __bool__(self) -> bool:
        return not (self.untested or self.findings or self.interrupted)


def fuzz_rules(plan: Plan | None = None) -> FuzzReport:
    """Run the campaign that `plan` describes, and shrink its failures."""
    plan = plan or Plan()
    rules = load_rule_selection(plan.rules, plan.without)
    selected_rules = select_rules(plan, rules)
    targeted_rules = [] if plan.pipeline_only else selected_rules
    deadline = None if plan.seconds is None else time.time() + plan.seconds
    results: list[TaskResult] = []
    for round_index in count():
        tasks = list(_create_tasks(plan, rules, targeted_rules, round_index, deadline))
        finished = run_tasks(
            run_isolated_task,
            tasks,
            jobs=plan.jobs,
            cluster=plan.cluster,
            label="fuzzing",
            is_continuation=round_index > 0,
        )
        results += finished.results.values()
        has_time_left = deadline is not None and time.time() < deadline
        if finished.interrupted or not has_time_left or any(result.failing_case for result in results):
            break

    failing_cases = _deduplicate_cases([result.failing_case for result in results if result.failing_case])
    shrunk: TaskResults[Finding] = TaskResults({}, True)
    if not finished.interrupted:
        shrunk = run_tasks(
            shrink_isolated_case,
            failing_cases,
            jobs=plan.jobs,
            cluster=plan.cluster,
            label="shrinking",
            is_continuation=True,
        )
    findings = [shrunk.results.get(index) or create_unshrunk_finding(case) for index, case in enumerate(failing_cases)]
    firings: Counter[str] = sum((result.firings for result in results), Counter())
    failed_names = {case.task.target.name for case in failing_cases if case.task.target}
    return FuzzReport(
        programs=sum(result.program_count for result in results),
        firings={rule.name: firings[rule.name] for rule in selected_rules},
        untested=tuple(rule.name for rule in targeted_rules if not (firings[rule.name] or rule.name in failed_names)),
        findings=_deduplicate_findings(findings),
        interrupted=shrunk.interrupted,
        bufferized=sum(result.bufferized_count for result in results),
        cluster_error=finished.cluster_error or shrunk.cluster_error,
        native=sum(result.native_count for result in results),
    )


def _create_tasks(
    plan: Plan, rules: RuleSelection, targeted_rules: Sequence[Rule], round_index: int, deadline: float | None
) -> Iterator[FuzzTask]:
    tolerance = Tolerance(plan.rtol, plan.atol)
    batches: list[tuple[TargetRule | None, int, bool]] = [
        (TargetRule(rule.name), plan.examples_per_rule, plan.native and needs_buffers(rule)) for rule in targeted_rules
    ]
    batches += [(None, plan.pipeline_examples - plan.native_examples, False), (None, plan.native_examples, True)]
    for target, example_count, native in batches:
        # Each task compiles the rules again, so a long campaign has larger tasks.
        task_size = min(max(example_count // _TASKS_PER_TARGET, _MIN_EXAMPLES_PER_TASK), _MAX_EXAMPLES_PER_TASK)
        for start in range(0, example_count, task_size):
            seed = f"{plan.seed} {target and target.name} {round_index} {start}{' native' if native else ''}"
            size = min(task_size, example_count - start)
            yield FuzzTask(rules, target, seed, size, deadline, native=native, tolerance=tolerance)


def replay(
    text: str, name: str = "<input>", *, rules: Sequence[str | Path] = (), without: Sequence[str] = ()
) -> Finding | None:
    """Check the saved case `text` again. Return None if it no longer fails."""
    case, selection = Case.from_file(text, name), load_rule_selection(rules, without)
    if ENTRY not in collect_functions(Document(text, name).program):
        raise InputError(f"there is no function @{ENTRY} to run", name)
    if case.native and not can_run_target(case.target or HOST):
        raise InputError(f"this CPU cannot run code for the target {case.target!r}", name)
    return replay_isolated_case(case, selection)


def load_rule_selection(files: Sequence[str | Path], without: Sequence[str]) -> RuleSelection:
    """Read and compile the rules, so that an error in one of `files` is reported once and not as a finding."""
    rules = RuleSelection(tuple(map(read_rule_file, files)), tuple(without))
    with SHARED_POOL.acquire(rules.library):
        return rules


def select_rules(plan: Plan, rules: RuleSelection) -> list[Rule]:
    """Return the rewrites that `plan.only` names, or all of them if it is empty."""
    rewrites = rules.library.rewrites
    known_names = [*rules.library.groups, *(rule.name for rule in rewrites)]
    for name in plan.only:
        if name not in known_names:
            message = f"there is no rule or group named {name!r}{format_suggestion(name, known_names)}"
            raise InputError(message, code=ErrorCode.INVALID_OPTION)
    return [rule for rule in rewrites if not plan.only or rule.name in plan.only or rule.group in plan.only]


def _deduplicate_cases(failing_cases: Sequence[FailingCase]) -> list[FailingCase]:
    """Keep the shortest case for each target and category. Without a target, the message's wording counts too."""
    shortest: dict[object, FailingCase] = {}
    for case in sorted(failing_cases, key=lambda case: len(case.choice_bytes)):
        target, failure = case.task.target, case.failure
        wording = None if target else re.sub(r"<.*>|\[.*\]|[-\d.]+", "", failure.message.partition("\n")[0])
        shortest.setdefault((target, failure.category, wording), case)
    return list(shortest.values())


def _deduplicate_findings(findings: Sequence[Finding]) -> tuple[Finding, ...]:
    """Keep the smallest finding for each set of rules, or for each message if no rule is the cause."""
    smallest: dict[object, Finding] = {}
    for finding in sorted(findings, key=lambda finding: finding.op_count):
        smallest.setdefault(finding.rules or finding.message, finding)
    return tuple(smallest.values())
