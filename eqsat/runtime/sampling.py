"""Random arguments for a quick run of a model."""

import math
from collections.abc import Collection, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eqsat.backend.signature import Signature
from eqsat.ir.types import DYNAMIC, Shape
from eqsat.support.errors import ArgumentError


def sample_arguments(
    signature: Signature, given_indices: Collection[int], shapes: Mapping[str, Shape], dynamic_size: int, seed: int
) -> dict[int, NDArray[Any]]:
    """Sample each argument that is not in `given_indices`. A key of `shapes` is an argument's index or name."""
    generator, unused_keys, arrays = np.random.default_rng(seed), set(shapes), {}
    for index, parameter in enumerate(signature.arguments):
        if index in given_indices:
            continue
        shape = tuple(dynamic_size if size == DYNAMIC else size for size in parameter.shape)
        for key in (parameter.name, str(index)):
            if key is not None and key in shapes:
                shape = shapes[key]
                unused_keys.discard(key)
        if math.prod(size or 1 for size in shape) >= 2**56:
            raise ArgumentError(f"the shape {list(shape)} of {signature.describe_argument(index)} is too large")
        arrays[index] = _sample_array(generator, shape, parameter.dtype)
    if unused_keys:
        raise ArgumentError(f"@{signature.function_name} has no random argument {min(unused_keys)!r}")
    return arrays


def _sample_array(generator: np.random.Generator, shape: Shape, dtype: np.dtype[Any]) -> NDArray[Any]:
    """The values suit any role that an argument of this type has in a network, and keep deep networks finite."""
    if dtype.kind in "biu":
        values = generator.integers(0, 2, shape)  # Valid as indices and as masks.
    elif len(shape) < 2:
        values = generator.uniform(0.5, 1, shape)  # Valid as variances and as divisors.
    else:
        values = generator.standard_normal(shape, np.float32) / math.sqrt(math.prod(shape[1:]) or 1)
    return np.asarray(values).astype(dtype)
