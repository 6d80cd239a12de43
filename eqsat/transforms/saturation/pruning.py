"""Finds the e-nodes that an extraction has rejected, so that a large e-graph stops considering them."""

from eqsat.dialects import ENode
from eqsat.extract.problem import Extraction
from eqsat.kernels.kernel import Kernel
from eqsat.transforms.saturation.candidates import ENodePayload, PrunedENodes, TensorSelection, is_refinement
from eqsat.transforms.saturation.problem import TensorProblem


def find_pruned_enodes(problem: TensorProblem, extraction: Extraction[ENodePayload]) -> PrunedENodes:
    """Return the e-nodes that `problem` already omits, and those that `extraction` has rejected."""
    pruned_enodes = dict(problem.pruned_enodes)
    for eclass, chosen in {**extraction.inactive_choices, **extraction.selection}.items():
        candidates = problem.problem.candidates[eclass]
        # The program point of an e-class comes from its own e-nodes, so a refined e-class keeps them.
        if len(candidates) > 1 and not is_refinement(chosen):
            rejected = {candidate.payload.node for candidate in candidates if candidate is not chosen}
            pruned_enodes[eclass] = rejected.union(pruned_enodes.get(eclass, ()))
    return pruned_enodes


def list_selected_kernels(selection: TensorSelection) -> list[Kernel]:
    enodes = (candidate.payload.node for candidate in selection.values())
    return list(dict.fromkeys(enode.fields[0] for enode in enodes if enode.constructor == "Linalg"))


def find_unselected_kernel_users(problem: TensorProblem, selection: TensorSelection) -> list[ENode]:
    """Return the structured ops that rules would rewrite only because a selected op has the same kernel."""
    kernels = set(list_selected_kernels(selection))
    used_enodes = {candidate.payload.node for candidate in selection.values()}
    for candidate in filter(is_refinement, selection.values()):
        # Rules match the e-nodes of a refined e-class, not those of its refinement.
        used_enodes.update(sibling.payload.node for sibling in problem.problem.candidates[candidate.eclass])
    return [
        enode
        for enodes in problem.snapshot.nodes.values()
        for enode in enodes
        if enode.constructor == "Linalg" and enode.fields[0] in kernels and enode not in used_enodes
    ]
