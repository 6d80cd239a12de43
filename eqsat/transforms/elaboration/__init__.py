"""Elaboration: rebuilds a program from the selected e-nodes and the skeleton."""

from eqsat.transforms.elaboration.elaborator import elaborate

__all__ = ["elaborate"]
