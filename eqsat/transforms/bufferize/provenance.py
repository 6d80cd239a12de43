"""Computes the reasons for the locations of tensors, from which conflicts are built."""

from eqsat.transforms.bufferize.plan import PlanTensor, Reason
from eqsat.transforms.bufferize.views import Subview


def explain_location(tensor: PlanTensor, *, stops_at_subview: bool = False) -> Reason:
    """Return the candidates that determine the location of `tensor`.

    If `stops_at_subview` is true, return only those that make it a part of its nearest subview.
    """
    ancestors = []
    for buffer in tensor.buffer.list_ancestors():
        ancestors.append(buffer)
        if stops_at_subview and isinstance(buffer.transform, Subview):
            break
    reason = [candidate for buffer in ancestors for candidate in buffer.reason]
    while tensor.buffer in ancestors:
        reason += tensor.reason
        if not tensor.version.defining_write:
            break
        tensor = tensor.version.defining_write.target
    return tuple(reason)


def explain_update_chain(earlier: PlanTensor, later: PlanTensor) -> Reason | None:
    """Return the candidates that make `later` a version of `earlier` in the same buffer, or None if it is not."""
    reason = list(earlier.reason)
    while later.buffer is earlier.buffer:
        reason += later.reason
        if later.version is earlier.version:
            return tuple(reason)
        if not later.version.defining_write:
            break
        later = later.version.defining_write.target
    return None
