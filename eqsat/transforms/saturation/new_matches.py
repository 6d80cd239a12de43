"""Decides whether the extracted program may match rules that its e-graph could not, so that another round pays."""

from eqsat.support.search_config import SearchLimits
from eqsat.transforms.saturation.candidates import TensorCandidate, TensorSelection, is_refinement
from eqsat.transforms.saturation.input_view import get_skeleton_eclass
from eqsat.transforms.saturation.problem import TensorProblem


def exposes_new_matches(problem: TensorProblem, selection: TensorSelection, limits: SearchLimits) -> bool:
    """Return whether `selection` inlines a region, retypes a shared output or follows enough refinements.

    Elaboration makes these changes. None is an equality in the e-graph, so no rule has matched their results.
    """
    skeleton_ops = problem.egraph_input.skeleton_ops
    if any(skeleton_ops[number].nested_ops for number in problem.inlinable_regions):
        return True
    if problem.retyped_operands and _has_retyped_operand(problem, selection):
        return True
    refinement_count = _count_visible_refinements(problem, selection)
    if refinement_count * limits.config.eclasses_per_refinement > len(selection):
        return True
    if refinement_count:
        limits.record("eclasses_per_refinement")
    return False


def _has_retyped_operand(problem: TensorProblem, selection: TensorSelection) -> bool:
    return any(
        problem.get_operand_eclass(user, index) != problem.eclass_by_value_number[user.operands[index]]
        for user in problem.egraph_input.skeleton_ops
        if get_skeleton_eclass(user) in selection
        for index in user.optional_operands
    )


def _count_visible_refinements(problem: TensorProblem, selection: TensorSelection) -> int:
    """Count the selected refinements, except those that only give a linalg op another destination."""
    count = 0
    for refinement in filter(is_refinement, selection.values()):
        new_op = _get_linalg_op_key(selection[refinement.children[0]])
        if new_op is None or new_op not in map(_get_linalg_op_key, problem.problem.candidates[refinement.eclass]):
            count += 1
    return count


def _get_linalg_op_key(candidate: TensorCandidate) -> object:
    op_state = candidate.payload.op_state
    if op_state is None or not op_state.name.startswith("linalg."):
        return None
    return op_state.kernel or op_state.name
