"""The reshapes of the tensor dialect. All static ones share the constructor `Reshape`."""

import math
from collections.abc import Sequence
from functools import cache, partial
from itertools import accumulate, pairwise
from operator import mul

from eqsat.dialects.definition import (
    OpDefinition,
    ViewKind,
    has_static_shapes,
    register_op,
)
from eqsat.dialects.enodes import (
    EClasses,
    EGraphQueries,
    ENode,
    InternTables,
    OperationState,
    create_enode,
    get_static_sizes,
    split_static_entries,
    to_index_fields,
)
from eqsat.ir import attributes
from eqsat.ir.attributes import Attribute, Attributes
from eqsat.ir.operation import Op, Value, create_op
from eqsat.ir.types import Shape, TensorType, Type, get_shape


def get_group_sizes(op: Op) -> tuple[int, ...]:
    """Return the size of each reassociation group of an expand_shape or a collapse_shape."""
    return tuple(len(group.value) for group in op.get("reassociation"))


def create_reassociation(groups: Sequence[int]) -> dict[str, Attribute]:
    bounds = pairwise(accumulate(groups, initial=0))
    index_arrays = (
        attributes.create_array(map(attributes.create_integer, range(start, stop))) for start, stop in bounds
    )
    return {"reassociation": attributes.create_array(index_arrays)}


def _is_static_reshape(op: Op) -> bool:
    source, result = op.operands[0].type, op.result.type
    return (
        isinstance(source, TensorType)
        and isinstance(result, TensorType)
        and source.static
        and result.static
        and source.encoding == result.encoding
        and 0 not in source.shape
    )


def _import_collapse(op: Op, tables: InternTables) -> ENode:
    if _is_static_reshape(op):
        return create_enode("Reshape", op, op.operands[0])
    return create_enode("Collapse", op, op.operands[0], get_group_sizes(op))


def _export_collapse(egraph: EGraphQueries, result_type: Type, source: int, groups: tuple[int, ...]) -> OperationState:
    return OperationState("tensor.collapse_shape", (source,), create_reassociation(groups))


def _import_expand(op: Op, tables: InternTables) -> ENode:
    if _is_static_reshape(op):
        return create_enode("Reshape", op, op.operands[0])
    return create_enode(
        "Expand",
        op,
        op.operands[0],
        get_group_sizes(op),
        to_index_fields(op.get_mixed_values("static_output_shape", op.operands[1:])),
    )


def _export_expand(
    egraph: EGraphQueries, result_type: Type, source: int, groups: tuple[int, ...], sizes: EClasses
) -> OperationState:
    shape, operands = split_static_entries(sizes, get_static_sizes(get_shape(result_type)))
    return OperationState(
        "tensor.expand_shape", (source, *operands), create_reassociation(groups) | {"static_output_shape": shape}
    )


def find_group_sizes(fine: Shape, coarse: Shape) -> tuple[int, ...] | None:
    """Return the group sizes that collapse `fine` to `coarse`, or None. Both shapes are static, without a zero."""
    groups: list[int] = []
    dim = 0
    for size in coarse:
        start, product = dim, 1
        while dim < len(fine) and (dim == start or product < size):
            if size == 1 and fine[dim] != 1:
                return None
            product *= fine[dim]
            dim += 1
        if product != size or dim == start:
            return None
        groups.append(dim - start)
    if groups:
        groups[-1] += len(fine) - dim
    return tuple(groups) if math.prod(fine[dim:]) == 1 else None


@cache
def decompose_reshape(source: Shape, result: Shape) -> list[tuple[str, Shape, Attributes]]:
    """Return the collapse, the expansion, or both, that convert the static shape `source` to `result`."""
    common_products = set(accumulate(source, mul)) & set(accumulate(result, mul))
    intermediate = tuple(after // before for before, after in pairwise([1, *sorted(common_products - {1})]))
    if find_group_sizes(source, result) is not None:
        intermediate = result
    elif find_group_sizes(result, source) is not None:
        intermediate = source
    steps: list[tuple[str, Shape, Attributes]] = []
    if intermediate != source:
        steps.append(
            ("collapse_shape", intermediate, create_reassociation(find_group_sizes(source, intermediate) or ()))
        )
    if intermediate != result:
        shape = {"static_output_shape": attributes.create_integer_array(result)}
        steps.append(
            ("expand_shape", result, create_reassociation(find_group_sizes(result, intermediate) or ()) | shape)
        )
    return steps


def _export_reshape(egraph: EGraphQueries, result_type: TensorType, source: int) -> OperationState | None:
    steps = decompose_reshape(get_shape(egraph.types[source]), result_type.shape)
    if not steps:
        return None
    *helpers, name = (f"tensor.{step[0]}" for step in steps)
    return OperationState(
        name, (source,), steps[-1][2], None, partial(_build_reshape, result_type, steps), tuple(helpers)
    )


def _build_reshape(
    result_type: TensorType, steps: list[tuple[str, Shape, Attributes]], operands: list[Value], location: object
) -> list[Op]:
    ops: list[Op] = []
    for name, shape, op_attributes in steps:
        ops.append(
            create_op(f"tensor.{name}", operands, [result_type.with_shape(shape)], op_attributes, location=location)
        )
        operands = ops[-1].results
    return ops


register_op(
    "tensor.collapse_shape",
    OpDefinition(
        is_speculatable=has_static_shapes,
        view=ViewKind.RESHAPE,
        importer=_import_collapse,
        known_attributes=["reassociation"],
        exporters={"Collapse": _export_collapse},
    ),
)
register_op(
    "tensor.expand_shape",
    OpDefinition(
        is_speculatable=has_static_shapes,
        view=ViewKind.RESHAPE,
        importer=_import_expand,
        known_attributes=["reassociation", "static_output_shape"],
        exporters={"Expand": _export_expand, "Reshape": _export_reshape},
    ),
)
register_op("tensor.reshape", OpDefinition(view=ViewKind.RESHAPE))
