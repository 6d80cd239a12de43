"""The extraction problem of one snapshot, together with the view of the input that elaboration needs."""

from collections.abc import Iterable

from eqsat.dialects import ENode, enode_to_op
from eqsat.egraph.snapshot import Snapshot
from eqsat.transforms.encoding import EGraphInput
from eqsat.transforms.saturation.candidates import ProblemBuilder, PrunedENodes, TensorSelection
from eqsat.transforms.saturation.input_view import IllegalOpPredicate, InputView, get_skeleton_eclass
from eqsat.transforms.saturation.pricing import CostCache


class TensorProblem(InputView):
    def __init__(
        self,
        egraph_input: EGraphInput,
        snapshot: Snapshot,
        cost_cache: CostCache,
        is_illegal_op: IllegalOpPredicate | None,
        pruned_enodes: PrunedENodes,
    ) -> None:
        """Build `problem` without `pruned_enodes`, unless it then has no solution."""
        cost_cache.bind_snapshot(snapshot)
        super().__init__(egraph_input, snapshot, is_illegal_op)
        self._cost_cache = cost_cache
        self.pruned_enodes = pruned_enodes
        builder = ProblemBuilder(self, cost_cache, is_illegal_op)
        self.problem = builder.build_problem(pruned_enodes)
        if self.pruned_enodes and not self._has_solution():
            # E-classes have merged, and a selected e-node has become equal to a pruned one.
            self.pruned_enodes = {}
            self.problem = builder.build_problem({})
        if self.inlinable_regions and not self._has_solution():
            # A limit was reached before the rules had derived the results of an inlined region.
            self.inlinable_regions = {}
            self.problem = builder.build_problem({})

    def _has_solution(self) -> bool:
        return self.problem.roots[0] in self.problem.candidates

    def start_from(self, previous: TensorSelection) -> None:
        """Set the initial selection to the e-nodes of `previous`, from an earlier snapshot, that are unchanged."""
        self._set_initial_selection((eclass, chosen.payload.node) for eclass, chosen in previous.items() if eclass >= 0)

    def start_from_input(self) -> None:
        numbers = range(len(self.egraph_input.nodes))
        eclasses = self.eclass_by_value_number
        self._set_initial_selection((eclasses[number], self.resolve_input_enode(number)) for number in numbers)

    def _set_initial_selection(self, enodes: Iterable[tuple[int, ENode]]) -> None:
        candidates_by_eclass = self.problem.candidates
        selection = {eclass: candidates[0] for eclass, candidates in candidates_by_eclass.items() if eclass < 0}
        for eclass, enode in enodes:
            if eclass in selection:
                continue
            for candidate in candidates_by_eclass.get(eclass, ()):
                if candidate.payload.node == enode:
                    selection[eclass] = candidate
                    break
        self.problem.initial_selection = list(selection.values())

    def compute_cost(self, selection: TensorSelection) -> float:
        """Return the cost of `selection` under the cost model, without tie-breaks."""
        return sum(candidate.payload.cost for candidate in selection.values())

    def compute_input_cost(self) -> float:
        """Return the cost of every op of the input, including dead and duplicate ones."""
        return sum(self.compute_input_costs().values())

    def compute_input_costs(self) -> dict[int, float]:
        """Return the cost of each input op, by its value number, or by its e-class for a skeleton op."""
        cost_cache, eclasses = self._cost_cache, self.eclass_by_value_number
        cost_cache.bind_snapshot(self.snapshot, follow_refinements=False)
        costs = {
            get_skeleton_eclass(skeleton_op): cost_cache.compute_skeleton_op_cost(skeleton_op, eclasses)
            for skeleton_op in self.egraph_input.skeleton_ops[1:]
        }
        for number in self.egraph_input.source_ops:
            if op_state := enode_to_op(self.resolve_input_enode(number), self.snapshot):
                scope = self.egraph_input.node_scopes[number]
                costs[number] = cost_cache.compute_enode_cost(eclasses[number], op_state, scope)
        return costs
