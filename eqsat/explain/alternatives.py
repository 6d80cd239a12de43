"""The neighbourhood of the extracted program in an e-graph, with the marginal cost of each unselected e-node."""

from collections import deque
from dataclasses import dataclass

from eqsat.explain.changes import format_op_label, index_input_ops
from eqsat.extract.local_search import IncrementalSelection
from eqsat.transforms.saturation.candidates import TensorCandidate, TensorSelection
from eqsat.transforms.saturation.problem import TensorProblem

_MAX_ENODES_PER_ECLASS = 8
_MAX_DISTANCE_FROM_SELECTION = 2
_CONSTRUCTOR_LABELS = {
    "Leaf": "argument or effect",
    "Refinement": "refinement",
    "Result": "one result",
    "Within": "outer value",
    "Anchored": "outer value",
    "If": "scf.if",
    "Exit": "scf.for",
    "Carried": "iter_arg",
}


@dataclass(frozen=True)
class ENodeSummary:
    label: str
    cost: float
    operands: tuple[int, ...]
    selected: bool
    marginal_cost: float | None
    """The increase in the program's cost if this e-node alone is selected instead, or None if it cannot be."""


@dataclass(frozen=True)
class EClassSummary:
    type: str
    location: str | None
    """That of the first input op in the e-class."""
    enodes: tuple[ENodeSummary, ...]
    """The selected e-node, followed by the cheapest others."""
    omitted_count: int


def summarize_eclasses(problem: TensorProblem, selection: TensorSelection) -> dict[int, EClassSummary]:
    """Return the selected e-classes, and those that a breadth-first search reaches from them within a few edges."""
    search = IncrementalSelection(problem.problem, selection.values())
    eclasses = problem.eclass_by_value_number
    first_input_ops = {eclasses[number]: op for number, op in reversed(index_input_ops(problem).items())}
    summaries: dict[int, EClassSummary] = {}
    worklist = deque((eclass, 0) for eclass in sorted(selection) if eclass >= 0)
    while worklist:
        eclass, distance = worklist.popleft()
        if eclass in summaries:
            continue
        candidates = problem.problem.candidates[eclass]
        enodes = [_summarize_enode(candidate, selection, search) for candidate in candidates]
        enodes.sort(key=lambda node: (not node.selected, node.marginal_cost is None, node.marginal_cost, node.cost))
        location = first_input_ops[eclass].format_location() if eclass in first_input_ops else None
        best_enodes = tuple(enodes[:_MAX_ENODES_PER_ECLASS])
        type_text = candidates[0].payload.node.type.text
        summaries[eclass] = EClassSummary(type_text, location, best_enodes, len(enodes) - len(best_enodes))
        if distance < _MAX_DISTANCE_FROM_SELECTION:
            worklist += ((operand, distance + 1) for enode in best_enodes for operand in enode.operands)
    return summaries


def _summarize_enode(
    candidate: TensorCandidate, selection: TensorSelection, search: IncrementalSelection
) -> ENodeSummary:
    enode, op_state = candidate.payload.node, candidate.payload.op_state
    is_selected = selection.get(candidate.eclass) is candidate
    marginal_cost = None
    if candidate.eclass in selection and not is_selected:
        if search.try_switch(candidate):
            marginal_cost = round(search.cost, 3) + 0.0  # The addition turns -0.0 into 0.0.
        search.undo()
    label = format_op_label(op_state) if op_state else _CONSTRUCTOR_LABELS.get(enode.constructor, enode.constructor)
    if enode.constructor in ("Index", "Int"):
        label += f" {enode.fields[0]}"
    if op_state and op_state.kernel and any(op_state.kernel.reductions):
        label += f" [{''.join('r' if is_reduction else 'p' for is_reduction in op_state.kernel.reductions)}]"
    operands = tuple(child for child in candidate.children if child >= 0)
    return ENodeSummary(label, candidate.payload.cost, operands, is_selected, marginal_cost)
