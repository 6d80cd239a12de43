"""Running native cases in a child process, so that a crash is a finding. One child runs a whole task."""

from pathlib import Path
from tempfile import TemporaryDirectory

from eqsat.fuzz.case import Case, Failure, RuleSelection
from eqsat.fuzz.checks import check_case
from eqsat.fuzz.findings import Finding, create_unshrunk_finding, diagnose_failure, shrink_failing_case
from eqsat.fuzz.task import FailingCase, FuzzTask, TaskResult, run_fuzz_task
from eqsat.support.child_process import ChildProcessCrashError, call_in_child_process


def run_isolated_task(task: FuzzTask) -> TaskResult:
    if not task.native:
        return run_fuzz_task(task)
    with TemporaryDirectory() as directory:
        journal = Path(directory, "choices")
        try:
            return call_in_child_process(run_fuzz_task, task, journal)
        except ChildProcessCrashError as error:
            if not journal.exists():
                raise
            failing_case = FailingCase(task, journal.read_bytes(), _describe_crash(error))
            return TaskResult(program_count=1, failing_case=failing_case)


def shrink_isolated_case(failing_case: FailingCase) -> Finding:
    """Shrink `failing_case`. It is returned unchanged if it or a smaller case crashes."""
    if not failing_case.task.native:
        return shrink_failing_case(failing_case)
    try:
        return call_in_child_process(shrink_failing_case, failing_case)
    except ChildProcessCrashError:
        return create_unshrunk_finding(failing_case)


def replay_isolated_case(case: Case, rules: RuleSelection) -> Finding | None:
    if not case.native:
        return _replay_case(case, rules)
    try:
        return call_in_child_process(_replay_case, case, rules)
    except ChildProcessCrashError as error:
        return Finding((), _describe_crash(error).message, case)


def _replay_case(case: Case, rules: RuleSelection) -> Finding | None:
    failure = check_case(case, rules).failure
    return diagnose_failure(case, failure, rules) if failure else None


def _describe_crash(error: ChildProcessCrashError) -> Failure:
    return Failure("crash", f"compiling or running native code crashes: {error}".strip())
