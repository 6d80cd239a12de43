"""Expansion of `iree_linalg_ext` ops on tensors into `linalg`, `tensor` and `scf` ops.

The importers emit these ops for what no single structured op can express. IREE lowers them only on buffers.
"""

from collections.abc import Callable, Sequence

from eqsat.frontend.builder import Builder, replace_ops
from eqsat.frontend.linalg_ext.attention import expand_attention
from eqsat.frontend.linalg_ext.fft import expand_fft
from eqsat.frontend.linalg_ext.indexing import expand_gather, expand_scatter
from eqsat.frontend.linalg_ext.reductions import expand_arg_compare, expand_scan
from eqsat.frontend.linalg_ext.sorting import expand_sort, expand_topk
from eqsat.ir.operation import Op, Value

_EXPANSIONS: dict[str, Callable[[Builder, Op], Sequence[Value]]] = {
    "iree_linalg_ext.arg_compare": expand_arg_compare,
    "iree_linalg_ext.attention": expand_attention,
    "iree_linalg_ext.fft": expand_fft,
    "iree_linalg_ext.gather": expand_gather,
    "iree_linalg_ext.scan": expand_scan,
    "iree_linalg_ext.scatter": expand_scatter,
    "iree_linalg_ext.sort": expand_sort,
    "iree_linalg_ext.topk": expand_topk,
    "iree_linalg_ext.topk_v2": expand_topk,
}


def expand_ops(program: Op) -> None:
    """An op without results works on buffers, and stays as it is."""
    replace_ops(
        program,
        lambda op: op.name in _EXPANSIONS and bool(op.results),
        lambda builder, op: _EXPANSIONS[op.name](builder, op),
    )
