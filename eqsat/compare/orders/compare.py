"""Runs the trials of a phase-ordering comparison, and ranks their outcomes."""

import math
from collections.abc import Sequence
from dataclasses import dataclass, replace

from eqsat import mlir
from eqsat.compare.orders import DEFAULT_BUDGET, search, trials
from eqsat.compare.orders.search import GroupPair, Permutation
from eqsat.compare.orders.trials import Job, OrderTrial, Outcome, TrialKind
from eqsat.driver.order_syntax import parse_order
from eqsat.driver.rule_groups import JOINT, list_orderable_groups
from eqsat.frontend import ModelSource, read_document
from eqsat.options import Options
from eqsat.rewrite.library import RuleLibrary, load_library, read_rule_file
from eqsat.support.errors import ErrorCode, InputError
from eqsat.support.parallel import run_tasks


@dataclass(frozen=True)
class RankingEntry:
    """The orders of one kind that produce one program."""

    outcome: Outcome
    """That of the first of `orders`."""
    orders: tuple[str, ...]
    result: int
    """The rank of the program by cost, from 1. Entries with the same program have the same rank."""


@dataclass(frozen=True)
class OrderComparison:
    name: str
    groups: tuple[str, ...]
    """The rule groups that match on this program."""
    ranking: tuple[RankingEntry, ...]
    pairs: tuple[GroupPair, ...]
    failures: tuple[tuple[str, str], ...]
    """Each order that failed, with its error message."""
    tried: int
    """The number of permutations of `groups` that were run."""
    interrupted: bool
    """Whether Ctrl-C or a `cluster_error` ended the search early."""
    cluster_error: str | None = None
    """The message, if the connection to the Dask scheduler was lost."""

    @property
    def possible(self) -> int:
        """The number of permutations of `groups`."""
        return math.factorial(len(self.groups))

    @property
    def joint(self) -> Outcome | None:
        """The outcome of joint saturation, or None if it was interrupted."""
        return next((entry.outcome for entry in self.ranking if entry.outcome.kind is TrialKind.JOINT), None)

    @property
    def joint_loses(self) -> bool:
        """Whether some order, other than a baseline, gives a cheaper program than joint saturation."""
        costs = (entry.outcome.cost for entry in self.ranking if entry.outcome.kind is not TrialKind.BASELINE)
        return self.joint is not None and any(search.is_cheaper(cost, self.joint.cost) for cost in costs)


def compare_orders(
    source: ModelSource,
    options: Options | None = None,
    *,
    name: str = "<input>",
    orders: Sequence[str] = (),
    baselines: Sequence[str] = (),
    budget: int = DEFAULT_BUDGET,
    seed: int = 0,
    jobs: int = 1,
    cluster: str | None = None,
) -> OrderComparison:
    """Run up to `budget` permutations of the groups, each of `orders`, and each upstream pipeline in `baselines`.

    The trials run in `jobs` processes, or on the Dask scheduler at the address `cluster`.
    """
    if budget < 1:
        raise InputError(f"budget must be at least 1, got {budget}", code=ErrorCode.INVALID_OPTION)
    options = options or Options()
    options = replace(options, rules=tuple(map(read_rule_file, options.rules)))
    library = load_library(options.rules, options.without)
    user_orders = list(dict.fromkeys(orders if options.order is None else [*orders, options.order]))
    for spec in user_orders:
        parse_order(spec, library)  # Reject an invalid order before any trial runs.
    document = read_document(source, options, name)
    job = Job(mlir.to_bytecode(document.write(document.program)), name, options)
    collector = _OutcomeCollector(name, jobs, cluster)
    try:
        collector.run_batch(
            [
                OrderTrial(job, TrialKind.JOINT, JOINT),
                *(OrderTrial(job, TrialKind.USER, spec) for spec in user_orders),
                *(OrderTrial(job, TrialKind.BASELINE, passes) for passes in baselines),
            ]
        )
        groups = _find_matching_groups(library, collector.outcomes)
        for batch in search.generate_batches(groups, budget, seed, collector.costs):
            if collector.interrupted or not groups:
                break
            collector.run_batch(
                [OrderTrial(job, TrialKind.PASSES, search.format_order(order), order) for order in batch]
            )
    finally:
        trials.clear_cache()
    return OrderComparison(
        name,
        groups,
        _rank_outcomes(collector.outcomes),
        search.find_order_sensitive_pairs(collector.costs),
        tuple(collector.failures),
        collector.permutation_count,
        collector.interrupted,
        collector.cluster_error,
    )


class _OutcomeCollector:
    def __init__(self, label: str, jobs: int, cluster: str | None) -> None:
        self._label, self._jobs, self._cluster = label, jobs, cluster
        self.outcomes: list[Outcome] = []
        self.costs: dict[Permutation, float] = {}
        self.failures: list[tuple[str, str]] = []
        self.permutation_count, self.interrupted = 0, False
        self.cluster_error: str | None = None

    def run_batch(self, batch: Sequence[OrderTrial]) -> None:
        task_results = run_tasks(
            trials.run_trial,
            batch,
            jobs=self._jobs,
            cluster=self._cluster,
            label=self._label,
            is_continuation=bool(self.outcomes),
        )
        self.interrupted, self.cluster_error = task_results.interrupted, task_results.cluster_error
        for index, outcome in task_results.results.items():
            trial = batch[index]
            if trial.kind is TrialKind.PASSES:
                self.permutation_count += 1
            if isinstance(outcome, InputError):
                self.failures.append((trial.spec, str(outcome)))
                continue
            self.outcomes.append(outcome)
            if trial.kind is TrialKind.PASSES:
                self.costs[trial.groups] = outcome.cost


def _find_matching_groups(library: RuleLibrary, outcomes: Sequence[Outcome]) -> Permutation:
    """Joint saturation contains the terms of every order, so a group without a match there matches in none."""
    rule_names = {name for outcome in outcomes if outcome.kind is TrialKind.JOINT for name in outcome.matched_rules}
    matching_groups = {rule.group for rule in library.rewrites if rule.name in rule_names}
    return tuple(group for group in list_orderable_groups(library) if group in matching_groups)


def _rank_outcomes(outcomes: Sequence[Outcome]) -> tuple[RankingEntry, ...]:
    """Sort `outcomes` by cost, and merge the permutations that produce the same program into one entry."""
    outcomes_by_entry: dict[tuple[TrialKind, str], list[Outcome]] = {}
    ranks: dict[str, int] = {}
    for outcome in sorted(outcomes, key=lambda outcome: float(f"{outcome.cost:.10g}")):
        ranks.setdefault(outcome.text, len(ranks) + 1)
        key = (outcome.kind, outcome.text if outcome.kind is TrialKind.PASSES else outcome.order)
        outcomes_by_entry.setdefault(key, []).append(outcome)
    return tuple(
        RankingEntry(merged[0], tuple(outcome.order for outcome in merged), ranks[merged[0].text])
        for merged in outcomes_by_entry.values()
    )
