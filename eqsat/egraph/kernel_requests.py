"""Evaluates the kernel transforms that rules request. `rules/core/kernels.egg` describes the protocol."""

from collections.abc import Sequence

from eqsat.dialects.enodes import InternTables
from eqsat.egraph.encoding import Term
from eqsat.ir import types
from eqsat.ir.types import Type
from eqsat.kernels.builder import (
    KernelBuilder,
    KernelOperand,
    canonicalize_kernel,
    has_consistent_static_sizes,
    is_well_formed,
)
from eqsat.kernels.kernel import Kernel
from eqsat.kernels.transforms import TRANSFORMS

# The verifiers of these ops reject a size that is static in one operand and dynamic in another.
_STRICT_SHAPE_OPS = frozenset({"linalg.transpose", "linalg.broadcast", "linalg.reduce", "linalg.map"})


def evaluate_request(
    tables: InternTables, transform: Term, operand_types: tuple[Type, ...], differences: Sequence[Sequence[bool]]
) -> Term | None:
    """Return the fact with the result of `transform`, or None if that is no valid op.

    `differences[i][j]` says whether the operands `i` and `j` are different e-classes.
    """
    first_equal_operands = tuple(row.index(False) for row in differences)
    result = _apply_transform(transform, operand_types, first_equal_operands, tables)
    if result is None:
        return None
    kernel, operands = result
    request = Term("Request", (transform, operand_types, Term("int-inequality-matrix", (first_equal_operands,))))
    result_type = types.pack_result_types(tuple(operand.type for operand in operands[kernel.inputs :]))
    if all(operand.type is operand_types[operand.source] and not operand.layout for operand in operands):
        return Term("transform-result", (request, result_type, kernel, tuple(operand.source for operand in operands)))
    mappings = tuple(_create_operand_mapping(operand, operand_types) for operand in operands)
    return Term("mapped-transform-result", (request, result_type, kernel, mappings))


def _apply_transform(
    transform: Term, operand_types: tuple[Type, ...], first_equal_operands: tuple[int, ...], tables: InternTables
) -> tuple[Kernel, list[KernelOperand]] | None:
    arguments = transform.fields
    if transform.name == "RetypeOperands":
        kernel = arguments[0]
        retyped = KernelBuilder.from_kernel(kernel, operand_types)
        if kernel.name in _STRICT_SHAPE_OPS and not has_consistent_static_sizes(retyped):
            return canonicalize_kernel(retyped, first_equal_operands, tables.kernels)
        return (kernel, retyped.operands) if is_well_formed(retyped) else None
    if transform.name == "ElementwiseToGeneric":
        original_op = tables.opaque_ops.get(arguments)
        arguments = (arguments[0], original_op.attributes if original_op else {})
    builder = TRANSFORMS[transform.name](operand_types, *arguments)
    return canonicalize_kernel(builder, first_equal_operands, tables.kernels) if builder else None


def _create_operand_mapping(operand: KernelOperand, operand_types: tuple[Type, ...]) -> Term:
    if operand.layout:
        return Term("PackedOperand", (operand.source, operand.type, *operand.layout))
    if operand.type is operand_types[operand.source]:
        return Term("SameOperand", (operand.source,))
    return Term("ReshapedOperand", (operand.source, operand.type))
