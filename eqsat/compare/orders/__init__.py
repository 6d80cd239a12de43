"""Phase ordering: compares sequences of rule groups, run as separate passes, with joint saturation."""

DEFAULT_BUDGET = 120
"""The number of permutations to try. It covers all those of five groups."""
