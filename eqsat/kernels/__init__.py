"""Kernels: the indexing maps and scalar bodies of structured ops, and the arithmetic that rules ask for on them."""
