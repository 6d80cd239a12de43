"""Checking one case: the e-classes of its e-graph, or the output of the whole pipeline under random costs."""

import math
import zlib
from collections.abc import Collection
from dataclasses import dataclass, replace

from eqsat.check.inputs import Call, Trial
from eqsat.check.interface import match_signatures
from eqsat.check.reference import Candidate, Reference
from eqsat.cost import Site
from eqsat.dialects import InternTables
from eqsat.driver.pipeline import optimize
from eqsat.egraph.encoding import Term
from eqsat.egraph.engine import MergeConflictError
from eqsat.egraph.graph import EGraph
from eqsat.egraph.pool import SHARED_POOL, EnginePool
from eqsat.egraph.runner import Runner, StopReason
from eqsat.fuzz.case import Case, CheckResult, Failure, RuleSelection, TargetRule, parse_program
from eqsat.fuzz.eclass_oracle import EClassEquivalenceOracle
from eqsat.fuzz.inputs import ENTRY, sample_valid_runs
from eqsat.fuzz.invariants import find_invariant_violation
from eqsat.fuzz.native import check_native
from eqsat.fuzz.rule_dependencies import find_optional_rules, find_unrelated_rules
from eqsat.fuzz.search_overrides import apply_search_overrides
from eqsat.fuzz.trace import MAX_LOOP_ITERATIONS, ExecutionTrace
from eqsat.interpret import Array, Outcome
from eqsat.interpret.functions import collect_functions
from eqsat.ir.operation import Op, walk
from eqsat.kernels.kernel import KernelTable
from eqsat.mlir import Document
from eqsat.options import Options
from eqsat.rewrite.library import RuleLibrary
from eqsat.support.errors import EqsatError, InputError, UnsoundRuleError
from eqsat.support.search_config import Budget
from eqsat.transforms.context import BUFFER_GROUPS
from eqsat.transforms.encoding import convert_to_egraph

_MAX_STEPS = 10
_MAX_NODES = 500
# Fusion can square the number of kernels in a step, long before e-nodes use them.
_MAX_KERNELS = 40
_BUDGET = Budget(iterations=3, steps=_MAX_STEPS, nodes=_MAX_NODES)


@dataclass(frozen=True)
class RandomCosts:
    """A cost model whose costs span several orders of magnitude, so that any e-node may be the cheapest."""

    seed: int

    def cost(self, site: Site) -> float:
        types = [value.type.text for value in (*site.operands, *site.results)]
        key = f"{self.seed} {site.name} {types} {site.kernel.number if site.kernel else dict(site.attributes)}"
        if site.schedule:
            key += str(site.schedule.schedule)
        # The CRC is squared because it is linear: the seed would otherwise change all costs in the same way.
        return math.exp2(zlib.crc32(key.encode()) ** 2 % 1021 / 80)


def check_case(
    case: Case,
    rules: RuleSelection,
    disabled_rules: Collection[str] = (),
    target: TargetRule | None = None,
    pool: EnginePool = SHARED_POOL,
) -> CheckResult:
    """Check `case` under `rules`. If it does not exercise `target`, its e-classes are not compared."""
    try:
        document = parse_program(case.text)
    except InputError:
        return CheckResult()  # The generator guesses the types of ops that only a user's rule mentions.
    try:
        without = [*rules.without, *disabled_rules]
        if case.alone:
            tested_names = (case.alone, target.original_name) if target and target.original_name else (case.alone,)
            without += find_unrelated_rules(rules.library, tested_names)
        if case.few_rules:
            without += find_optional_rules(rules.library)
        rules = replace(rules, without=tuple(without))
        if case.pipeline:
            # The pipeline declares counting rules for a user's rules, and a cleared engine would still have them.
            return _check_pipeline(case, document, rules, SHARED_POOL if rules.files else pool)
        return _check_eclasses(case, document, rules.library, target, pool)
    except UnsoundRuleError as error:
        return CheckResult(Failure("conflict", str(error)))
    except EqsatError as error:
        return CheckResult(Failure(f"{type(error).__name__} {error.code}", "\n".join(str(error).splitlines()[:2])))
    except Exception as error:  # A crash is a finding, and is shrunk like any other.
        return CheckResult(Failure(type(error).__name__, f"eqsat crashes with {error!r}"))


def _check_eclasses(
    case: Case, document: Document, library: RuleLibrary, target: TargetRule | None, pool: EnginePool
) -> CheckResult:
    program = document.program
    trace = ExecutionTrace(program, case.seed, case.tolerance)
    tables = InternTables(document, KernelTable(document.format_hidden_properties))
    egraph_input = convert_to_egraph(program, tables, library.pure_ops)
    facts = [*egraph_input.facts, *(_list_illegal_op_facts(program) if case.decompose else ())]
    failure = None
    try:
        with pool.acquire(library) as engine:
            egraph = EGraph(engine, tables)
            egraph.load(egraph_input.nodes, facts)
            _saturate(egraph, [group for group in library.groups if group not in BUFFER_GROUPS])
            if target is None or target.is_exercised(engine.statistics.matches):
                snapshot = egraph.take_snapshot()
                oracle = EClassEquivalenceOracle(program, egraph_input, snapshot, case.tolerance)
                failure = oracle.find_failure(trace.states) or find_invariant_violation(egraph_input, snapshot, trace)
    except MergeConflictError as conflict:
        failure = Failure("unequal", f"two values that differ in their {conflict} are merged")
    matches = dict(engine.statistics.matches)
    if target and not target.is_exercised(matches):
        return CheckResult(failure, matches)  # The program need not run.
    return CheckResult(failure, matches if trace.states else {})


def _list_illegal_op_facts(program: Op) -> list[Term]:
    op_names = dict.fromkeys(op.name for op in walk(program))
    return [Term("bufferizing", ()), *(Term("unwanted", (name,)) for name in op_names)]


def _saturate(egraph: EGraph, groups: list[str]) -> None:
    """Run the rules of `groups` with every scheduling guard on a kernel satisfied."""

    def check_kernel_limit(node_count: int) -> StopReason | None:
        return StopReason.NODE_LIMIT if len(egraph.kernels) > _MAX_KERNELS else None

    egraph.enable_exhaustive_mode()
    egraph.add_facts(Term("settled", (kernel,)) for kernel in egraph.kernels)
    Runner(egraph, step_limit=_MAX_STEPS, node_limit=_MAX_NODES, hooks=[check_kernel_limit]).run(groups)


def create_options(case: Case, rules: RuleSelection) -> Options:
    search, budget = apply_search_overrides(case.search, _BUDGET)
    return Options(
        bufferize=case.bufferize,
        keep_signatures=case.keep_signatures,
        out_params=case.out_params,
        allow_unknown_ops=case.allow_unknown_ops,
        alignment=case.alignment or Options.alignment,
        target=case.target,
        threads=case.threads,
        fast_math=case.fast_math,
        cost=RandomCosts(case.seed),
        rules=rules.files,
        without=rules.without,
        budget=budget,
        search=search,
    )


def _check_pipeline(case: Case, document: Document, rules: RuleSelection, pool: EnginePool) -> CheckResult:
    options = create_options(case, rules)
    reference = Reference(document.program, ENTRY, case.seed, tolerance=case.tolerance)

    def run_reference(arguments: list[Array]) -> Outcome:
        return reference.run(Call(arguments, iterations=MAX_LOOP_ITERATIONS))

    runs = sample_valid_runs(document.program, case.seed, run_reference, case.tolerance)
    if case.native:
        return check_native(case.text, options, runs, reference.buffers, case.tolerance)
    result = optimize(document.write(document.program), options, engine_pool=pool)
    matches = result.report.matches
    output = Document(result.module).program
    interface = match_signatures(reference.function, collect_functions(output)[ENTRY][0])
    if interface is None:
        return CheckResult(Failure("signature", "the signature of the output does not match the input's"), matches)
    has_valid_input = False
    candidate = Candidate(reference, output, interface)
    for arguments, expected in runs:
        verdict, _ = candidate.compare(Trial(Call(arguments), expected))
        if not verdict:
            return CheckResult(Failure(verdict.status, str(verdict)), matches)
        has_valid_input = True
    return CheckResult(None, matches if has_valid_input else {}, has_valid_input)
