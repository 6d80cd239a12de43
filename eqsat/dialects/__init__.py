"""What eqsat knows about each op.

A module named after a dialect registers one `OpDefinition` for each of its ops. `control`, `effects`, `storage` and
`conversion` answer queries from that registry. The interpreter does not use it.
"""

from eqsat.dialects import (  # noqa: F401
    affine,
    arith,
    builtin,
    cf,
    flow,
    func,
    linalg,
    memref,
    scf,
    tensor,
    tensor_reshapes,
    tensor_slices,
    vector,
)
from eqsat.dialects.conversion import enode_to_op, op_to_enode
from eqsat.dialects.definition import get_definition, select_op_names
from eqsat.dialects.enodes import EGraphQueries, ENode, InternTables, OperationState

__all__ = [
    "EGraphQueries",
    "ENode",
    "InternTables",
    "OperationState",
    "enode_to_op",
    "get_definition",
    "op_to_enode",
    "select_op_names",
]
