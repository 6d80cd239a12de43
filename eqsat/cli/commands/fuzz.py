"""find unsound rules by differential testing on generated programs"""

import argparse
import os
import re
import shlex
import signal
import sys
import zlib
from pathlib import Path
from typing import TYPE_CHECKING

from eqsat.cli.arguments import add_rule_flags, add_tolerance_flags, parse_positive_integer, parse_seconds
from eqsat.cli.files import read_input, write_output
from eqsat.cli.paths import check_output_paths
from eqsat.fuzz import plan as defaults
from eqsat.fuzz.plan import Plan

if TYPE_CHECKING:
    from eqsat.fuzz.campaign import FuzzReport
    from eqsat.fuzz.findings import Finding
    from eqsat.fuzz.mutants import MutationReport


def add_arguments(parser: argparse.ArgumentParser) -> None:
    add_rule_flags(parser)
    add_tolerance_flags(parser)
    parser.add_argument("--rule", action="append", default=[], metavar="NAME", help="fuzz only this rule or group")
    mode = parser.add_mutually_exclusive_group()
    mode.add_argument("--pipeline-only", action="store_true", help="only fuzz the whole pipeline, with random costs")
    mode.add_argument("--mutate", action="store_true", help="remove each guard in turn, and expect a failure")
    mode.add_argument("--replay", metavar="FILE.mlir", help="check a program that an earlier run wrote")
    parser.add_argument(
        "--native", action="store_true", help="also check every pipeline run as native code (default: one in 50)"
    )
    parser.add_argument("--seed", type=int, default=Plan.seed, help="(default: %(default)s)")
    parser.add_argument(
        "--examples",
        type=parse_positive_integer,
        metavar="N",
        help=f"programs on which each rule matches (default: {defaults.EXAMPLES_PER_RULE}; with --rule,"
        f" {defaults.EXAMPLES_PER_NAMED_RULE}; with --mutate, {defaults.EXAMPLES_PER_MUTANT});"
        f" with --pipeline-only, programs ({defaults.PIPELINE_EXAMPLES})",
    )
    parser.add_argument("--time", type=parse_seconds, metavar="SECONDS", help="run for this long, or until a failure")
    workers = parser.add_mutually_exclusive_group()
    workers.add_argument(
        "--jobs", type=parse_positive_integer, metavar="N", help="number of processes (default: one per core)"
    )
    workers.add_argument("--cluster", metavar="ADDRESS", help="run on the workers of a Dask scheduler")
    parser.add_argument(
        "--out", default="fuzz-failures", metavar="DIR", help="directory for failing cases (default: %(default)s)"
    )


def run(arguments: argparse.Namespace) -> int:
    if arguments.rule and (arguments.pipeline_only or arguments.replay):
        arguments.usage_error("--rule cannot be combined with --pipeline-only or --replay")
    if arguments.native and (arguments.mutate or arguments.replay):
        arguments.usage_error("--native cannot be combined with --mutate or --replay")
    if (arguments.rtol or arguments.atol) and arguments.replay:
        arguments.usage_error("--rtol and --atol cannot be combined with --replay, since the file has its tolerance")
    check_output_paths(arguments, [arguments.replay], [("--out", arguments.out)])
    if arguments.replay:
        return _replay_case(arguments)
    plan = Plan(
        rules=arguments.rules,
        without=arguments.without,
        only=arguments.rule,
        pipeline_only=arguments.pipeline_only,
        seed=arguments.seed,
        examples=arguments.examples,
        seconds=arguments.time,
        jobs=arguments.jobs or os.cpu_count() or 1,
        cluster=arguments.cluster,
        native=arguments.native,
        rtol=arguments.rtol,
        atol=arguments.atol,
    )
    report = _run_mutation_tests(plan) if arguments.mutate else _run_fuzzer(plan, arguments)
    if report.cluster_error:
        print(report.cluster_error, file=sys.stderr)
        return 1
    if report.interrupted:
        print("note: interrupted; only the completed tasks are reported", file=sys.stderr)
    return 128 + signal.SIGINT if report.interrupted else int(not report)


def _run_fuzzer(plan: Plan, arguments: argparse.Namespace) -> FuzzReport:
    from eqsat.fuzz.campaign import fuzz_rules

    report = fuzz_rules(plan)
    width = max(map(len, ["rule", *report.firings]))
    print(f"{'rule':{width}}  firings")
    for name, count in report.firings.items():
        suffix = "  untested" if name in report.untested else ""
        print(f"{name:{width}}  {count:7}{suffix}")
    for finding in report.findings:
        content = finding.case.to_file()
        stem = re.sub(r"[^\w-]", "-", finding.rules[-1] if finding.rules else "eqsat", flags=re.ASCII)[:80]
        path = Path(arguments.out, f"{stem}-{zlib.crc32(content.encode()):08x}.mlir")
        path.parent.mkdir(parents=True, exist_ok=True)
        write_output(str(path), content)
        flags = [f"--rules={file}" for file in plan.rules] + [f"--without={name}" for name in plan.without]
        print(f"\n{_format_finding(finding)}\n  replay: {shlex.join(['eqsat', 'fuzz', f'--replay={path}', *flags])}")
    print(f"\n{report.programs} programs, {len(report.findings)} failures, {len(report.untested)} rules untested")
    if report.bufferized:
        print(f"{report.bufferized} of the programs were bufferized, ran on a valid input and agreed")
    if report.native:
        print(f"{report.native} of those ran as native code, under guard pages")
    return report


def _format_finding(finding: Finding) -> str:
    cause = "with no rule to blame"
    if finding.rules:
        cause = f"rule {finding.rules[0]}" if len(finding.rules) == 1 else f"rules {', '.join(finding.rules)} together"
    size = "1 op" if finding.op_count == 1 else f"{finding.op_count} ops"
    return f"FAILED {cause}, on a program of {size}\n  {finding.message}"


def _replay_case(arguments: argparse.Namespace) -> int:
    data, name = read_input(arguments.replay)

    from eqsat.fuzz.campaign import replay

    finding = replay(data.decode(errors="replace"), name, rules=arguments.rules, without=arguments.without)
    print(_format_finding(finding) if finding else f"{name} passes")
    return int(finding is not None)


def _run_mutation_tests(plan: Plan) -> MutationReport:
    from eqsat.fuzz.mutants import REQUIRED_MUTATION_SCORE, MutantStatus, mutate_rules

    report = mutate_rules(plan)
    for mutant in report.mutants:
        line = f"{mutant.status:8}  {mutant.rule}  {mutant.guard}"
        if mutant.status is MutantStatus.KILLED:
            print(line)
        elif mutant.status is MutantStatus.SURVIVED:
            print(f"{line}  (made a difference on {mutant.exercised_count} programs)")
    caught, survived = report.count_mutants(MutantStatus.KILLED), report.count_mutants(MutantStatus.SURVIVED)
    print(
        f"\n{caught} of {caught + survived} mutants caught ({report.score:.0%}; {REQUIRED_MUTATION_SCORE:.0%} are"
        f" required), and {report.count_mutants(MutantStatus.EXEMPT)} guards are not for soundness"
    )
    return report
