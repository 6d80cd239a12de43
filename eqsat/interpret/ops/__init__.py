"""The implementation of each op, with one module for each family. Importing a module registers its ops."""

from eqsat.interpret.ops import (
    affine,
    bufferization,
    control,
    floats,
    flow,
    integers,
    memrefs,
    opaque,
    packing,
    softmax,
    structured,
    tensors,
    vectors,
)
from eqsat.interpret.ops.constants import initialize_globals, is_global, is_mutable, load_global

__all__ = [
    "affine",
    "bufferization",
    "control",
    "floats",
    "flow",
    "initialize_globals",
    "integers",
    "is_global",
    "is_mutable",
    "load_global",
    "memrefs",
    "opaque",
    "packing",
    "softmax",
    "structured",
    "tensors",
    "vectors",
]
