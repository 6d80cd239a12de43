"""Conversion of a program to e-nodes and a side-effect skeleton."""

from eqsat.transforms.encoding.skeleton import EGraphInput, RegionSlot, Scope, ScopeKind, SkeletonOp
from eqsat.transforms.encoding.to_egraph import convert_to_egraph

__all__ = ["EGraphInput", "RegionSlot", "Scope", "ScopeKind", "SkeletonOp", "convert_to_egraph"]
