"""What differs between MLIR 22 and MLIR 24, the version of the bindings."""

import re
from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any

from iree.compiler import ir

ELEMENTWISE = "linalg.elementwise"
NAMED_OP_KINDS = {
    f"linalg.{name}": {"max": "max_signed", "min": "min_signed"}.get(name, name)
    for name in (
        *("abs", "ceil", "erf", "exp", "floor", "log", "negf", "reciprocal", "round", "rsqrt", "sqrt", "square"),
        *("tanh", "add", "div", "div_unsigned", "max", "min", "mul", "powf", "sub", "select"),
    )
}
"""The named ops that MLIR 24 has removed, each with the kind of the `linalg.elementwise` that replaces it."""
NAMED_OPS_BY_KIND = {kind: name for name, kind in NAMED_OP_KINDS.items()}


@dataclass(frozen=True)
class ClauseSyntax:
    """How MLIR 24 spells the `properties` that MLIR 22 has in an op's attribute dictionary, just before it."""

    properties: tuple[str, ...]
    clause: bytes = b"%s = %s"
    separator: bytes = b" "
    wrapper: bytes = b"%s"


CLAUSE_SYNTAX: Mapping[str, ClauseSyntax] = {
    **{f"memref.{name}": ClauseSyntax(("alignment",)) for name in ("alloc", "alloca", "realloc", "global")},
    **{f"memref.{name}": ClauseSyntax(("alignment", "nontemporal"), b"%s(%s)") for name in ("load", "store")},
    **{f"vector.{name}": ClauseSyntax(("alignment", "nontemporal")) for name in ("load", "store")},
    **{
        f"vector.{name}": ClauseSyntax(("alignment",))
        for name in ("maskedload", "maskedstore", "expandload", "compressstore", "gather", "scatter")
    },
    **{f"math.{name}": ClauseSyntax(("fastmath",), b"%s %s") for name in ("isfinite", "isinf", "isnan", "isnormal")},
    "vector.extract_strided_slice": ClauseSyntax(("offsets", "sizes", "strides"), separator=b", "),
    "vector.insert_strided_slice": ClauseSyntax(("offsets", "strides"), separator=b", "),
    "vector.scan": ClauseSyntax(("reduction_dim", "inclusive"), separator=b", "),
    "func.call": ClauseSyntax(("arg_attrs", "res_attrs", "no_inline"), separator=b", ", wrapper=b"<%s>"),
    "func.call_indirect": ClauseSyntax(("arg_attrs", "res_attrs"), separator=b", "),
    "bufferization.alloc_tensor": ClauseSyntax(("memory_space",), wrapper=b"<{%s}>"),
    "shape.broadcast": ClauseSyntax(("error",)),
    **{
        f"iree_linalg_ext.{name}": ClauseSyntax(
            ("indexing_maps", "decomposition_config"), separator=b", ", wrapper=b"<%s>"
        )
        for name in ("attention", "online_attention")
    },
    "iree_codegen.inner_tiled": ClauseSyntax(
        ("indexing_maps", "iterator_types", "kind", "permutations", "semantics"), separator=b", ", wrapper=b"<%s>"
    ),
}

TOSA_OPS_WITH_OWN_SYNTAX = frozenset(
    f"tosa.{name}" for name in ("cond_if", "while_loop", "yield", "variable", "variable_read", "variable_write")
)
"""MLIR 22 spells the other TOSA ops as `operands {attributes} : types`; MLIR 24 has a clause for each property."""

RENAMED_ENUMS = (
    "index.cmp_predicate",
    *(f"gpu.{name}" for name in ("all_reduce_op", "broadcast", "dim", "mat_transpose_mode", "mma_element_wise")),
    *(f"gpu.{name}" for name in ("prune_2to4_spmat_flag", "shuffle_mode", "spgemm_work_estimation_or_compute_kind")),
)
"""`#index<cmp_predicate eq>` in MLIR 22 is `#index.cmp_predicate<eq>` in MLIR 24."""

_NEW_OPS = frozenset(
    {f"arith.{name}" for name in ("convertf", "flush_denormals", "maximumnumf", "minimumnumf", "subui_extended")}
    | {f"tosa.{name}" for name in ("argmin", "assert_equal_shape", "avg_pool2d_adaptive", "max_pool2d_adaptive")}
    | {f"tosa.{name}_block_scaled" for name in ("conv2d", "reshape", "row_gather")}
    | {"tosa.matmul_t", "tosa.row_gather", "linalg.scaled_contract"}
    | {f"iree_linalg_ext.{name}" for name in ("dequantize_affine", "quantize_affine", "group_matmul", "group_mmt4d")}
    | {"iree_linalg_ext.topk_v2", "iree_linalg_ext.sort"}  # The operands of sort have changed.
)
NEW_PROPERTIES: Mapping[str, tuple[str, ...]] = {
    **{f"affine.{name}": ("alignment",) for name in ("load", "store", "vector_load", "vector_store")},
    **{f"arith.{name}": ("roundingmode",) for name in ("addf", "subf", "mulf", "divf")},
    **{f"arith.{name}": ("nonNeg",) for name in ("extui", "index_castui", "uitofp")},
    "math.fma": ("roundingmode",),
    "memref.load": ("invariant",),
    "scf.parallel": ("unsignedCmp",),
    "vector.contract": ("fastmath",),
    "vector.multi_reduction": ("fastmath",),
    "tm_tensor.attention": ("scale",),
    "tosa.cast": ("input_unsigned",),
}
"""The properties that MLIR 22 does not have. It would drop them from the generic form with no message."""
DEFAULT_VALUES = {"fastmath": "#arith.fastmath<none>"} | dict.fromkeys(
    ("nontemporal", "invariant", "input_unsigned"), "false"
)
_NEW_TYPE = re.compile(r"""f8E5M3FNU\b|(?<![\w.!"])token\b""")
_MLIR_22_KINDS = frozenset({*NAMED_OPS_BY_KIND, "max_unsigned", "min_unsigned"})


def parse_kind(text: str) -> str:
    """Return `add` for `#linalg.elementwise_kind<add>`."""
    return text.partition("<")[2].removesuffix(">")


def has_non_default_value(op: Any, key: str) -> bool:
    return key in op.attributes and str(op.attributes[key]) != DEFAULT_VALUES.get(key)


def find_mlir_24_feature(module: Any) -> tuple[str, Any] | None:
    """Return a description and the location of the first thing in `module` that MLIR 22 cannot express."""
    features: list[tuple[str, Any]] = []
    checked_types: set[Any] = set()

    def visit_op(op: Any) -> Any:
        if feature := _find_new_op_feature(op) or _find_new_type(op, checked_types):
            features.append((feature, op.location))
            return ir.WalkResult.INTERRUPT
        return ir.WalkResult.ADVANCE

    module.operation.walk(visit_op, ir.WalkOrder.PRE_ORDER)
    return features[0] if features else None


def _find_new_op_feature(op: Any) -> str | None:
    name: str = op.name
    if name in _NEW_OPS:
        return name
    if name == ELEMENTWISE and (kind := parse_kind(str(op.attributes["kind"]))) not in _MLIR_22_KINDS:
        return f"{name} of kind {kind}"
    for key in NEW_PROPERTIES.get(name, ()):
        if has_non_default_value(op, key):
            return f"the property '{key}' of {name}"
    return None


def _find_new_type(op: Any, checked_types: set[Any]) -> str | None:
    types = [*op.results.types]
    if not types:
        types = [op.attributes[key].value for key in ("function_type", "type") if _has_type_attribute(op, key)]
    for type_ in types:
        if type_ not in checked_types:
            checked_types.add(type_)
            if new_type := _NEW_TYPE.search(str(type_)):
                return f"the type {new_type[0]}"
    return None


def _has_type_attribute(op: Any, key: str) -> bool:
    return key in op.attributes and isinstance(op.attributes[key], ir.TypeAttr)
