"""Every limit and threshold of the search, and the record of those that a run has reached."""

from collections import Counter
from dataclasses import dataclass, field, fields

from eqsat.support.errors import ErrorCode, InputError


@dataclass(frozen=True)
class Budget:
    """The size of the search. All limits but `timeout` are counts, so the output does not depend on the machine."""

    iterations: int = 24
    """The maximum number of iterations. Each runs up to `steps` steps, and then extracts."""
    steps: int = 32
    """The maximum number of steps in one iteration. A step applies every rule once."""
    nodes: int | None = None
    """The maximum number of e-nodes. By default 20,000, plus 20 for each e-node of the input."""
    unguided_nodes: int = 300
    """Above this many e-nodes or kernel transforms, rules rewrite only the kernels of the current extraction."""
    timeout: float | None = None
    """In seconds, for the whole run."""
    branches: int = 1000
    """Exact extractor: the maximum number of branch-and-bound nodes for each subproblem, in each solver round."""
    solver_rounds: int = 100
    """Exact extractor: the maximum number of solver calls. Each adds constraints for new cycles and conflicts."""

    def compute_node_limit(self, input_node_count: int) -> int:
        return 20_000 + 20 * input_node_count if self.nodes is None else self.nodes


@dataclass(frozen=True)
class SearchConfig:
    """The thresholds of the heuristics. They trade compile time for cost: no value makes a program wrong.

    For example, `SearchConfig(prune_threshold=0)` prunes the e-graph of a small program like that of a large one.
    """

    # Saturation. The thresholds count the e-nodes of the current extraction.
    prune_threshold: int = 400
    """Above this, later extractions omit the e-nodes that an extraction has rejected."""
    subsume_threshold: int = 2000
    """Above this, rules stop matching the unselected ops that share a kernel with a selected op."""
    max_naming_depth: int = 12
    """An op is subsumed only if it is within this many e-classes of the input's."""
    min_saving: float = 0.1
    """Saturation stops after an iteration that saves less than this many mean costs of a selected e-node."""
    relative_saving_threshold: int = 2000
    """Above this, `min_relative_saving` replaces `min_saving`."""
    min_relative_saving: float = 0.05
    """Saturation stops after an iteration that saves less than this fraction of both the cost and the e-nodes."""

    # Transitive rules, which have the guard `(walking)`.
    transitive_node_allowance: int = 2000
    """These rules are disabled for the round once the steps in which they match have added this many e-nodes."""
    transitive_nodes_per_input_node: int = 2
    """Added to `transitive_node_allowance` for each e-node of the input."""
    transitive_free_steps: int = 2
    """The first consecutive steps with a match are not charged, since other rules add most of their e-nodes."""

    # User rules. The group of a rule that exceeds a limit is disabled for the round.
    step_matches_per_node: int = 2
    """The maximum number of matches of one rule in one step, as a multiple of the node limit."""
    round_matches_per_node: int = 20
    """The maximum number of matches of one rule in one round, as a multiple of the node limit."""
    max_rule_bytes: int = 2**29
    """The maximum growth of the process in the steps in which user rules match."""

    # Rounds.
    max_rounds: int = 8
    """The maximum number of rounds in one pass of an order. At least one runs."""
    eclasses_per_refinement: int = 500
    """Refinements cause another round if more than one in this many selected e-classes follows one."""
    max_order_repetitions: int = 8
    """The maximum number of repetitions of `a*` in an order."""

    # Greedy extractor: local search.
    greedy_passes: int = 3
    """The maximum number of passes over the e-classes."""
    incremental_pass_threshold: int = 2000
    """From this many e-classes on, a later pass visits only the changed e-classes and their parents."""
    max_parents_moved: int = 16
    """The parents of an e-class are revisited after a move only if there are at most this many."""
    max_newly_live: int = 16
    """The maximum number of newly live e-classes that one move tries to share with other parents."""
    long_move_length: int = 100
    """A tentative move with more changes than this is charged to `long_move_allowance`."""
    long_move_allowance: int = 50_000
    """Once long moves have made this many changes in one pass, further ones are deferred."""
    long_move_allowance_per_eclass: int = 4
    """Added to `long_move_allowance` for each e-class."""

    # Greedy extractor: conflict repair.
    repair_rounds: int = 40
    """The maximum number of rounds that repair and optimise, and then the number of those that only repair."""
    improvement_effort: int = 4000
    """Divided by the number of e-classes, the number of repair rounds that also optimise."""
    min_improvement_rounds: int = 3
    """The minimum of that quotient."""
    max_learned_literals: int = 250_000
    """Once the nogoods have this many candidates in all, conflicts are resolved with fallback candidates."""
    learned_literals_per_eclass: int = 10
    """Added to `max_learned_literals` for each e-class."""
    max_reverts: int = 8
    """After this many reverts to fallback candidates, the search restarts without the aggressive candidates."""
    max_local_occurrences: int = 3
    """A candidate is local to a conflict if it occurs in at most this many conflicts of a repair round."""
    long_conflict_length: int = 8
    """A recurring conflict with at least this many other candidates is shortened to its local ones."""

    # Exact extractor.
    presolve_rounds: int = 4
    """The maximum number of rounds that remove dominated candidates."""
    small_component_size: int = 16
    """In strongly connected components up to this size, short cycles are excluded before the first solver call."""
    short_cycle_length: int = 3
    """The maximum length of such a cycle."""

    # Bufferization. Past one of these limits, an analysis gives its conservative answer.
    max_subset_search_values: int = 64
    """The maximum number of values visited to find whether an inserted tensor can be in a slice of its destination."""
    max_write_lookahead: int = 64
    """The maximum number of later writes examined to prove that two writes do not conflict."""
    max_pending_reads: int = 64
    """Above this many unordered reads of one buffer version, they are ordered before the next write."""
    max_write_lookback: int = 64
    """The maximum number of earlier writes skipped to find the one that a subset insertion depends on."""
    max_index_expression_depth: int = 8
    """The maximum depth of an index computation that is expanded to prove two slices disjoint."""

    # Memory planning.
    max_schedule_lookahead: int = 8
    """The maximum number of ops that are scheduled early to end the live range of a buffer."""
    arena_end_samples: int = 6
    """About this many ops are tried as the point at which an arena is freed."""
    max_reuse_candidates: int = 32
    """The maximum number of earlier buffers that are examined for reuse by one allocation."""
    max_size_expression_depth: int = 64
    """The maximum depth of a size computation that is expanded to a product of dimensions."""

    def __post_init__(self) -> None:
        for parameter in fields(self):
            value = getattr(self, parameter.name)
            is_integer = isinstance(parameter.default, int)
            if not (isinstance(value, int if is_integer else (int, float)) and value >= 0):
                expected = "integer" if is_integer else "number"
                raise InputError(
                    f"SearchConfig.{parameter.name} must be a non-negative {expected}, but is {value!r}",
                    code=ErrorCode.INVALID_OPTION,
                )


_LIMIT_NAMES = frozenset(parameter.name for parameter in (*fields(Budget), *fields(SearchConfig)))


@dataclass(frozen=True)
class SearchLimits:
    """A `SearchConfig`, and how often each limit has cut the search short in one run."""

    config: SearchConfig = SearchConfig()
    reached: Counter[str] = field(default_factory=Counter)

    def record(self, name: str) -> None:
        """Count one action of the limit `name`, which is a field of `SearchConfig` or `Budget`."""
        assert name in _LIMIT_NAMES, name
        self.reached[name] += 1

    def is_exceeded(self, name: str, value: float) -> bool:
        """Return whether `value` is above the field `name` of `config`, and record the limit if it is."""
        if value <= getattr(self.config, name):
            return False
        self.record(name)
        return True
