"""Replacing the structured ops of a bufferized program by calls of tiled and vectorized kernel functions."""

from eqsat.transforms.loops.outlining import mark_possible_aliasing
from eqsat.transforms.loops.stage import generate_loops

__all__ = ["generate_loops", "mark_possible_aliasing"]
