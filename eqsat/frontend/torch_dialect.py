"""The torch dialect of torch-mlir, with ONNX operators in their `torch.operator` form, and `tm_tensor`."""

from typing import Any

from eqsat.frontend.accumulators import widen_accumulators
from eqsat.frontend.bounds_checks import assert_indices_in_bounds
from eqsat.frontend.float_conversions import widen_float_conversions
from eqsat.frontend.float_order import order_nans_as_largest
from eqsat.frontend.importer import (
    Importer,
    UnsupportedOpError,
    get_source_name,
    mark_unsigned_types,
    on_functions,
    run_passes,
    walk_operations,
)

# The decompositions of these ops fail for dynamic sizes, or lose structure.
_DIRECTLY_CONVERTED_OPS = ",".join(
    f"aten.{name}"
    for name in (
        "adaptive_avg_pool1d",
        "adaptive_avg_pool2d",
        "adaptive_max_pool1d",
        "convolution_backward",
        "fft_rfft",
        "flatten.using_ints",
        "scaled_dot_product_attention",
        "unflatten.int",
    )
)
_OPERAND_OPS = ("torch.constant.", "torch.prim.ListConstruct", "torch.vtensor.literal", "torch_c.")
"""These remain as long as an op that uses them does."""


def convert(module: Any) -> None:
    """The conversions of IREE's `torch-to-iree`, with plain function signatures in place of its runtime's ABI."""
    mark_unsigned_types(module)
    ops = list(walk_operations(module.operation))
    if any(get_source_name(op).startswith("onnx.") for op in ops):
        run_passes(module, f"torch-onnx-to-torch-backend-pipeline{{backend-legal-ops={_DIRECTLY_CONVERTED_OPS}}}")
    else:
        for op in [op for op in ops if op.name in ("torch.bind_symbolic_shape", "torch.symbolic_int")][::-1]:
            op.erase()
    run_passes(
        module,
        "inline",
        on_functions(
            "torch-recompose-complex-ops",
            "torch-reduce-op-variants",
            "torch-maximize-value-semantics",
            f"torch-decompose-complex-ops{{legal-ops={_DIRECTLY_CONVERTED_OPS}}}",
            "torch-fuse-quantized-ops",
            "canonicalize",
            "torch-scalarize-shapes",
            "torch-restructure-non-constant-axes",
            "convert-torch-to-tmtensor",
            "convert-torch-to-tensor",
            "convert-torch-to-linalg",
            "cse",
            "convert-torch-to-scf",
            "convert-torch-to-arith",
            "canonicalize",
            "resolve-shaped-type-result-dims",
            "cse",
        ),
    )
    for op in walk_operations(module.operation):
        if op.name.startswith("torch.") and not op.name.startswith(_OPERAND_OPS):
            raise UnsupportedOpError(get_source_name(op), op.location)
    run_passes(
        module,
        "torch-func-backend-type-conversion",
        on_functions("canonicalize", "torch-finalizing-backend-type-conversion"),
    )
    convert_tm_tensor(module)


def convert_tm_tensor(module: Any) -> None:
    run_passes(module, on_functions("torch-iree-tm-tensor-to-linalg-ext"))


IMPORTER = Importer(
    frozenset({"torch", "torch_c"}),
    convert,
    [assert_indices_in_bounds, order_nans_as_largest, widen_accumulators, widen_float_conversions],
)
TM_TENSOR_IMPORTER = Importer(frozenset({"tm_tensor"}), convert_tm_tensor)
