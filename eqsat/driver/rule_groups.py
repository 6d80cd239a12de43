"""The rule groups that an order can name, and their order in a classical pipeline."""

from eqsat.rewrite.library import RuleLibrary
from eqsat.transforms.context import BUFFER_GROUPS, SIZE_GROUPS

SUPPORT_GROUPS = (*SIZE_GROUPS, "scopes")
"""These run in every step, like the analyses of a classical pass: guards and costs depend on what they derive."""
DECOMPOSE = "decompose"
JOINT = "all"

# Canonicalise, lower, fuse, then reorder loops. Any other group runs as the last canonicalisation.
_EARLY_GROUPS = ("control", "casts", "flow", "layouts", "reshapes", "empties", "fills", "structured")
_LATE_GROUPS = (DECOMPOSE, "fusion", "loop-order")


def list_tensor_groups(library: RuleLibrary) -> list[str]:
    return [group for group in library.groups if group not in BUFFER_GROUPS]


def list_orderable_groups(library: RuleLibrary) -> list[str]:
    """Return the tensor groups other than `SUPPORT_GROUPS`, in the order of a classical pipeline."""
    groups = [group for group in list_tensor_groups(library) if group not in SUPPORT_GROUPS]
    other_groups = [group for group in groups if group not in _EARLY_GROUPS + _LATE_GROUPS]
    return [group for group in (*_EARLY_GROUPS, *other_groups, *_LATE_GROUPS) if group in groups]
