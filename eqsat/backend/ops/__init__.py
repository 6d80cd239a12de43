"""The lowering of each supported op to LLVM IR. Importing this package registers them all."""

from eqsat.backend.ops import (  # noqa: F401
    affine,
    complex_numbers,
    control,
    floats,
    functions,
    integers,
    memory,
    parallel,
    scalars,
    structured,
    vector_memory,
    vectors,
    views,
)
