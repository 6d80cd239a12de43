"""StableHLO, with CHLO and the serialised form VHLO."""

from typing import Any

from iree.compiler import ir

from eqsat.frontend.accumulators import widen_accumulators
from eqsat.frontend.bounds_checks import clamp_indices
from eqsat.frontend.float_order import order_top_k_totally
from eqsat.frontend.importer import Importer, mark_unsigned_types, run_passes, walk_operations


def convert(module: Any) -> None:
    _extend_unsigned_indices(module)
    run_passes(module, "iree-stablehlo-input-transformation-pipeline")
    mark_unsigned_types(module)
    # A barrier only hides a value from a compiler's rewrites. JAX emits it to force recomputation.
    for op in [op for op in walk_operations(module.operation) if op.name == "util.optimization_barrier"]:
        for result, operand in zip(op.results, op.operands, strict=True):
            result.replace_all_uses_with(operand)
        op.erase()


def _extend_unsigned_indices(module: Any) -> None:
    """The passes would extend them by their sign."""
    for op in list(walk_operations(module.operation)):
        if op.name in ("stablehlo.gather", "stablehlo.scatter"):
            index = len(op.results)
            index_type = op.operands[index].type
            if index_type.element_type.is_unsigned and index_type.element_type.width < 64:
                wide_type = ir.RankedTensorType.get(index_type.shape, ir.IntegerType.get_signless(64))
                with ir.InsertionPoint(op), op.location:
                    op.operands[index] = ir.Operation.create(
                        "stablehlo.convert", [wide_type], [op.operands[index]]
                    ).result


IMPORTER = Importer(
    frozenset({"chlo", "stablehlo", "vhlo"}), convert, [clamp_indices, order_top_k_totally, widen_accumulators]
)
