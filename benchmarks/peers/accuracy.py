"""Comparing results with those of a peer, which rounds differently."""

from collections.abc import Sequence

import numpy as np

MAX_RELATIVE_ERROR = 1e-4


def compute_relative_error(actual: Sequence[np.ndarray], expected: Sequence[np.ndarray]) -> float:
    """Return the largest difference in any result, relative to the largest value of that result. NaN propagates."""
    pairs = [(np.float64(left), np.float64(right)) for left, right in zip(actual, expected, strict=True)]
    return float(np.max([np.abs(left - right).max() / (np.abs(right).max() or 1) for left, right in pairs]))
