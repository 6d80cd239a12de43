"""Captured tensors that a body reads at its own loop indices. See `broadcast-extract` in `rules/core/kernels.egg`."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace

from eqsat.ir import affine
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import get_element_type
from eqsat.kernels.builder import KernelBuilder, OperandTypes
from eqsat.kernels.kernel import Kernel

_EQUAL_PREDICATE = 0


@dataclass
class Lookup:
    position: int
    op_index: int
    """The index of the tensor.extract in the body."""
    loops: list[int] = field(default_factory=list)
    zeros: list[int] = field(default_factory=list)
    ones: list[int] = field(default_factory=list)
    tested: list[int] = field(default_factory=list)
    tested_loops: list[int] = field(default_factory=list)


def find_lookups(kernel: Kernel) -> Iterator[Lookup]:
    captured = {
        kernel.body.arguments[operand_index]: operand_index
        for operand_index, indexing_map in enumerate(kernel.maps)
        if indexing_map is None
    }
    if not captured:
        return
    for op_index, op in enumerate(kernel.body.ops):
        if op.name == "tensor.extract" and op.operands[0] in captured:
            tensor, *indices = op.operands
            lookup = Lookup(captured[tensor], op_index)
            has_single_use = sum(tensor in candidate.operands for candidate in kernel.steps) == 1
            if has_single_use and all(_add_index(lookup, index, captured) for index in indices):
                yield lookup


def _add_index(lookup: Lookup, index: Value, captured: dict[Value, int]) -> bool:
    def may_equal(value: Value, expected: int, assumptions: list[int]) -> bool:
        if value in captured:
            assumptions.append(captured[value])
            return True
        constant = _get_defining_op(value, "arith.constant")
        return constant is not None and constant.get("value") == expected

    select = _get_defining_op(index, "arith.select")
    loop = _get_defining_op(select.operands[2] if select else index, "linalg.index")
    lookup.loops.append(loop.get("dim") if loop else -1)
    if select is None:
        return loop is not None or may_equal(index, 0, lookup.zeros)
    comparison = _get_defining_op(select.operands[0], "arith.cmpi")
    if (
        loop is None
        or comparison is None
        or comparison.get("predicate") != _EQUAL_PREDICATE
        or comparison.operands[0] not in captured
    ):
        return False
    lookup.tested.append(captured[comparison.operands[0]])
    lookup.tested_loops.append(loop.get("dim"))
    return may_equal(comparison.operands[1], 1, lookup.ones) and may_equal(select.operands[1], 0, lookup.zeros)


def _get_defining_op(value: Value, name: str) -> Op | None:
    return value.op if value.op and value.op.name == name else None


def convert_lookup_to_map(operand_types: OperandTypes, kernel: Kernel, position: int) -> KernelBuilder:
    """Read the captured tensor at `position` through an indexing map instead of a tensor.extract."""
    lookup = next(candidate for candidate in find_lookups(kernel) if candidate.position == position)
    builder = KernelBuilder.from_kernel(kernel, operand_types)
    indices = (affine.get_dim_expr(loop) if loop >= 0 else affine.get_constant_expr(0) for loop in lookup.loops)
    element = Value(get_element_type(operand_types[position]))
    indexing_map = affine.get_affine_map(len(kernel.reductions), indices)
    builder.inputs[position] = replace(builder.inputs[position], map=indexing_map, argument=element)
    builder.replace_uses({builder.payload_ops.pop(lookup.op_index).result: element})
    return builder
