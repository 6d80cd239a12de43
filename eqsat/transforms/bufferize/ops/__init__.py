"""One `BufferizableOp` for each kind of op."""

from eqsat.transforms.bufferize.ops import (  # noqa: F401
    bitcast,
    bufferization,
    cf,
    forall,
    func,
    loops,
    regions,
    tensor,
    unknown,
)
