"""Builds the extraction problem of an e-graph: the candidates of each reachable e-class, and their costs."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass
from itertools import filterfalse

from eqsat.dialects import ENode, OperationState, enode_to_op
from eqsat.extract.problem import Candidate, Problem, Selection
from eqsat.ir.operation import Value
from eqsat.ir.types import DYNAMIC, get_shape
from eqsat.transforms.encoding import Scope, SkeletonOp
from eqsat.transforms.saturation.dominance import ProgramPoint, filter_by_dominance
from eqsat.transforms.saturation.input_view import IllegalOpPredicate, InputView, get_skeleton_eclass
from eqsat.transforms.saturation.pricing import CostCache

REFINEMENT = "Refinement"
"""The constructor of a pseudo e-node that follows a `refines` edge."""
ALIAS_CONSTRUCTORS = frozenset({"Within", "Anchored", REFINEMENT})
"""These stand for their last field, and generate no op."""
# Among programs of equal cost, prefer the one with fewer ops, then the one with fewer operands.
_OP_TIE_BREAK = 2.0**-20
_OPERAND_TIE_BREAK = 2.0**-36


@dataclass(slots=True)
class ENodePayload:
    node: ENode
    op_state: OperationState | None
    """None for an e-node that is not an op by itself."""
    cost: float = 0.0
    """Under the cost model, without tie-breaks."""


type TensorCandidate = Candidate[ENodePayload]
type TensorSelection = Selection[ENodePayload]
type PrunedENodes = Mapping[int, Collection[ENode]]
"""By e-class."""


def is_refinement(candidate: TensorCandidate) -> bool:
    return candidate.payload.node.constructor == REFINEMENT


class ProblemBuilder:
    def __init__(self, view: InputView, cost_cache: CostCache, is_illegal_op: IllegalOpPredicate | None) -> None:
        """`cost_cache` must be bound to the snapshot of `view`."""
        self._view, self._cost_cache, self._is_illegal_op = view, cost_cache, is_illegal_op
        self._input, self._snapshot = view.egraph_input, view.snapshot
        snapshot = view.snapshot
        self._refinements: dict[int, list[int]] = defaultdict(list)
        for original, refined in snapshot.read_rows("refines"):
            if original != refined and snapshot.types.get(refined) is snapshot.types.get(original):
                self._refinements[original].append(refined)
        self._negative_sizes = {
            enode.fields
            for eclass, value in snapshot.integers.items()
            if value < 0
            for enode in snapshot.nodes.get(eclass, ())
            if enode.constructor == "Dim"
        }
        """The pairs of a tensor e-class and an axis whose size is a negative constant."""
        self._fixed_points: dict[TensorCandidate, ProgramPoint] = {}
        self._earliest_points: dict[TensorCandidate, ProgramPoint] = {}

    def build_problem(self, pruned_enodes: PrunedENodes) -> Problem[ENodePayload]:
        """Return the problem without `pruned_enodes`. If it has no solution, its root has no entry in `candidates`."""
        self._fixed_points, self._earliest_points = {}, {}
        root = get_skeleton_eclass(self._input.skeleton_ops[0])
        candidates = self._collect_candidates(root, pruned_enodes)
        points = filter_by_dominance(
            candidates, self._fixed_points, self._earliest_points, self._input.scopes[0], is_refinement
        )
        self._assign_costs(candidates, points)
        problem = Problem(candidates, [root])
        problem.prune()
        return problem

    def _collect_candidates(self, root: int, pruned_enodes: PrunedENodes) -> dict[int, list[TensorCandidate]]:
        candidates_by_eclass: dict[int, list[TensorCandidate]] = {}
        enodes_by_eclass = self._snapshot.nodes
        worklist = [root]
        while worklist:
            eclass = worklist.pop()
            if eclass in candidates_by_eclass:
                continue
            if eclass < 0:
                candidates = [self._create_skeleton_candidate(self._view.get_skeleton_op(eclass))]
            else:
                pruned = pruned_enodes.get(eclass, ())
                enodes = filterfalse(pruned.__contains__, enodes_by_eclass.get(eclass, ()))
                candidates = [candidate for enode in enodes if (candidate := self._create_candidate(eclass, enode))]
                for refined in self._refinements.get(eclass, ()):
                    enode = ENode(REFINEMENT, self._snapshot.types[eclass], (refined,))
                    if enode not in pruned:
                        candidates.append(Candidate(eclass, 0.0, (refined,), ENodePayload(enode, None)))
            candidates_by_eclass[eclass] = candidates
            for candidate in candidates:
                worklist += candidate.children
                worklist += candidate.back_edges
        return candidates_by_eclass

    def _create_skeleton_candidate(self, skeleton_op: SkeletonOp) -> TensorCandidate:
        view = self._view
        children = [
            get_skeleton_eclass(nested_op)
            for block in view.get_live_blocks(skeleton_op)
            for nested_op in skeleton_op.nested_ops[block]
            if not nested_op.removable
        ]
        cost = 0.0
        if skeleton_op.number and skeleton_op.number not in view.inlinable_regions:
            for index in range(len(skeleton_op.operands)):
                if index not in skeleton_op.optional_operands:
                    children.append(view.get_operand_eclass(skeleton_op, index))
            cost = self._cost_cache.compute_skeleton_op_cost(skeleton_op, view.eclass_by_value_number)
        enode = ENode("Statement", None, (skeleton_op.number,))  # type: ignore[arg-type]
        payload = ENodePayload(enode, None, cost)
        candidate = Candidate(get_skeleton_eclass(skeleton_op), cost, tuple(dict.fromkeys(children)), payload)
        self._fixed_points[candidate] = (0, skeleton_op.scope)
        return candidate

    def _create_candidate(self, eclass: int, enode: ENode) -> TensorCandidate | None:
        """Return None if `enode` cannot be elaborated."""
        snapshot = self._snapshot
        if enode.constructor == "Dim" and eclass in snapshot.integers:
            return None  # A constant is used everywhere, while the tensor may exist only in dead code.
        op_state = enode_to_op(enode, snapshot)
        if not op_state:
            return self._create_non_op_candidate(eclass, enode)
        is_illegal_op = self._is_illegal_op is not None and self._is_illegal_op(
            enode, op_state, [snapshot.types[operand] for operand in op_state.operands]
        )
        is_illegal = is_illegal_op or self._has_invalid_static_size(enode)
        children = tuple(dict.fromkeys(op_state.operands))
        candidate = Candidate(eclass, 0.0, children, ENodePayload(enode, op_state), (), is_illegal)
        if is_illegal_op and enode.constructor in ("Pad", "PadWith"):
            self._inherit_scope(candidate, (*enode.fields[1], *enode.fields[2]))
        return candidate

    def _create_non_op_candidate(self, eclass: int, enode: ENode) -> TensorCandidate | None:
        """For the e-nodes that stand for a result, a block argument or an alias."""
        candidate = Candidate(eclass, 0.0, (), ENodePayload(enode, None))
        view, egraph_input, fields = self._view, self._input, enode.fields
        match enode.constructor:
            case "Result":
                candidate.children = fields[:1]
            case "Within" | "Anchored":
                candidate.children = fields[1:]
                self._earliest_points[candidate] = _get_scope_start(egraph_input.scopes[fields[0]])
            case "Leaf":
                opaque = egraph_input.opaque_values[fields[0]]
                if opaque.captured:
                    candidate.back_edges = (view.eclass_by_value_number[egraph_input.numbers[opaque.value]],)
                elif opaque.skeleton_op:
                    producer = get_skeleton_eclass(opaque.skeleton_op)
                    candidate.children = (producer, *self._find_incoming_eclasses(opaque.value))
                else:
                    candidate.back_edges = self._find_incoming_eclasses(opaque.value)
                self._fixed_points[candidate] = (opaque.time, opaque.scope)
            case "If" | "Exit" | "Carried" if fields[0] not in view.inlinable_regions:
                skeleton_op = egraph_input.skeleton_ops[fields[0]]
                incoming = fields[2:] if enode.constructor == "If" else view.slots.get((enode.type, *fields[:2]))
                if incoming is None:
                    return None
                if enode.constructor == "Carried":
                    candidate.back_edges = incoming
                    self._fixed_points[candidate] = _get_scope_start(egraph_input.scope_of[skeleton_op.op.body])
                else:
                    candidate.children = tuple(dict.fromkeys((get_skeleton_eclass(skeleton_op), *incoming)))
                    self._fixed_points[candidate] = (skeleton_op.end, skeleton_op.scope)
            case _:
                return None
        return candidate

    def _find_incoming_eclasses(self, value: Value) -> tuple[int, ...]:
        """Return what flows into `value`, a block argument or a result of a skeleton op, and is dead without it."""
        slot = self._input.slot_of.get(value)
        if slot is None:
            return ()
        eclasses = [self._view.get_operand_eclass(skeleton_op, index) for skeleton_op, index in slot.sources]
        if slot.insertions and value is slot.result:
            eclasses += map(get_skeleton_eclass, slot.insertions)
        return tuple(dict.fromkeys(eclasses))

    def _has_invalid_static_size(self, enode: ENode) -> bool:
        """Return whether a static size of `enode` is a sum with a negative term, as it can be in dead code.

        Such a type verifies, but MLIR's bufferizer then creates an out-of-bounds subview.
        """
        if enode.constructor == "Concat":
            axis, parts = enode.fields
            is_static = get_shape(enode.type)[axis] != DYNAMIC
            return is_static and any((part, axis) in self._negative_sizes for part in parts)
        if enode.constructor not in ("Pad", "PadWith"):
            return False
        source, lows, highs = enode.fields[:3]
        integers = self._snapshot.integers
        return any(
            (source, axis) in self._negative_sizes or min(integers.get(low, 0), integers.get(high, 0)) < 0
            for axis, (size, low, high) in enumerate(zip(get_shape(enode.type), lows, highs, strict=True))
            if size != DYNAMIC
        )

    def _inherit_scope(self, candidate: TensorCandidate, constants: Iterable[int]) -> None:
        """Keep `candidate` in the scope of its `constants`, although they become attributes and not children.

        Otherwise the illegal op would be available earlier than its replacements, which would then be filtered out.
        """
        for eclass in constants:
            enodes = self._snapshot.nodes[eclass]
            if all(enode.constructor in ("Within", "Anchored") for enode in enodes):
                self._earliest_points[candidate] = _get_scope_start(self._input.scopes[enodes[0].fields[0]])

    def _assign_costs(
        self, candidates_by_eclass: dict[int, list[TensorCandidate]], points: dict[TensorCandidate, ProgramPoint]
    ) -> None:
        ops = [
            (candidate, op_state)
            for candidates in candidates_by_eclass.values()
            for candidate in candidates
            if (op_state := candidate.payload.op_state)
        ]
        for candidate, op_state in ops:
            scope = points[candidate][1]
            candidate.payload.cost = self._cost_cache.compute_enode_cost(candidate.eclass, op_state, scope)
        # The scale is final only once every op has been priced.
        tie_break = _OP_TIE_BREAK * self._cost_cache.tie_break_scale
        for candidate, op_state in ops:
            cost = candidate.payload.cost + tie_break * (1 + len(op_state.helpers))
            candidate.cost = cost * (1 + _OPERAND_TIE_BREAK * len(op_state.operands))


def _get_scope_start(scope: Scope) -> ProgramPoint:
    return scope.start, scope
