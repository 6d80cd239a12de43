"""A bitcast that no rule converts to a linalg.generic becomes a loop over its wider elements.

The narrower elements are packed into those with the low bits first. They are moved by shifts, and not by a view,
because each element of a memref occupies at least one byte.
"""

import re
from dataclasses import dataclass
from functools import partial

from eqsat.ir import types
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import DYNAMIC, INDEX, TensorType, Type, get_bit_width, get_element_type
from eqsat.transforms.bufferize.builder import Builder, get_value
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.ops.interface import BufferizableOp, register_interface
from eqsat.transforms.bufferize.plan import Buffer, PlanOp, PlanTensor, Size
from eqsat.transforms.bufferize.planner import Planner
from eqsat.transforms.bufferize.requests import OpBufferRequests, request_view
from eqsat.transforms.bufferize.views import Cast

# IREE pads the other widths, including i1, unless an encoding specifies the packing.
_PACKED_WIDTHS = (2, 4, 8, 16, 32, 64, 128)


@dataclass(slots=True)
class RepackBits:
    """Copies the bits of `source` to `target`. Both have the identity layout."""

    source: Buffer
    target: Buffer
    source_sizes: tuple[Size, ...]
    target_sizes: tuple[Size, ...]

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        source_count: Size
        if isinstance(self.source.tensor_type, TensorType):
            source_count, target_count = (
                builder.emit_product(self.source_sizes),
                builder.emit_product(self.target_sizes),
            )
        else:
            source_count = target_count = builder.emit_element_count(get_value(self.source))
        source = _emit_flat_view(builder, get_value(self.source), source_count)
        target = _emit_flat_view(builder, get_value(self.target), target_count)
        if _get_width(source) > _get_width(target):
            builder.emit_loop_nest([source_count], partial(_emit_split, source, target))
        else:
            builder.emit_loop_nest([target_count], partial(_emit_join, source, target))


@register_interface("flow.tensor.bitcast")
class FlowBitcast(BufferizableOp):
    def is_supported(self, op: Op) -> bool:
        return all(
            isinstance(tensor_type, TensorType)
            and not tensor_type.encoding
            and tensor_type.element is not INDEX
            and get_bit_width(tensor_type.element) in _PACKED_WIDTHS
            for tensor_type in (op.operands[0].type, op.result.type)
        )

    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        requests = OpBufferRequests(is_removable=True)
        requests.add("source", request_view(op, op.operands[0]))
        return requests

    def plan(self, op: Op, planner: Planner) -> None:
        sizes = planner.get_sizes(op.operands[0])
        source = planner.cast_to_identity_layout(planner.plan_tensor(planner.get_request("source"), memory_space=""))
        allocation = self._allocate_result(op, source, sizes, planner)
        target = planner.cast_to_identity_layout(allocation)  # A subview may replace the allocation.
        action = RepackBits(source.buffer, target.buffer, sizes, allocation.buffer.sizes)
        loop = planner.add_op(action, [*sizes, *allocation.buffer.sizes])
        planner.add_read(loop, source)
        planner.define(op.result, planner.create_view(planner.overwrite(loop, target), Cast(), op.result.type))

    def _allocate_result(
        self, op: Op, source: PlanTensor, source_sizes: tuple[Size, ...], planner: Planner
    ) -> PlanTensor:
        return planner.allocate(op.result)


@register_interface("tensor.bitcast")
class TensorBitcast(FlowBitcast):
    """The result has the sizes of the source, but its type may be more or less static, or unranked."""

    def is_supported(self, op: Op) -> bool:
        return True

    def _allocate_result(
        self, op: Op, source: PlanTensor, source_sizes: tuple[Size, ...], planner: Planner
    ) -> PlanTensor:
        source_type, element_type = op.operands[0].type, get_element_type(op.result.type)
        if isinstance(source_type, TensorType):
            placeholder = Value(types.get_tensor_type(source_type.shape, element_type))
        else:
            placeholder = Value(types.get_unranked_type(element_type, True))
        planner.define(placeholder, source)
        return planner.allocate(placeholder, sizes=source_sizes)


def _get_width(value: Value) -> int:
    return get_bit_width(get_element_type(value.type)) or 0


def _emit_flat_view(builder: Builder, memref: Value, element_count: Size) -> Value:
    shape = (element_count if isinstance(element_count, int) else DYNAMIC,)
    return builder.emit_reinterpret_cast(
        memref, types.get_memref_type(shape, get_element_type(memref.type)), [element_count]
    )


def _emit_split(source: Value, target: Value, builder: Builder, indices: list[Value]) -> None:
    bits = _emit_load_bits(builder, source, indices[0])
    for position, index in enumerate(
        _emit_narrow_indices(builder, indices[0], _get_width(source) // _get_width(target))
    ):
        field_bits = _emit_bit_field(builder, bits, position, _get_width(target))
        builder.emit_op(
            "memref.store", _emit_from_bits(builder, field_bits, get_element_type(target.type)), target, index
        )


def _emit_join(source: Value, target: Value, builder: Builder, indices: list[Value]) -> None:
    narrow_indices = _emit_narrow_indices(builder, indices[0], _get_width(target) // _get_width(source))
    bits = _emit_concatenation(builder, [_emit_load_bits(builder, source, index) for index in narrow_indices])
    builder.emit_op("memref.store", _emit_from_bits(builder, bits, get_element_type(target.type)), target, *indices)


def _emit_narrow_indices(builder: Builder, wide_index: Value, count: int) -> list[Value]:
    """Return the indices of the `count` narrow elements in the wide element at `wide_index`."""
    first = builder.emit_index(builder.emit_product([count, wide_index]))
    return [
        first,
        *(builder.emit_value("arith.addi", [first, builder.emit_index(offset)], INDEX) for offset in range(1, count)),
    ]


def _emit_load_bits(builder: Builder, source: Value, index: Value) -> Value:
    return _emit_to_bits(builder, builder.emit_value("memref.load", [source, index], get_element_type(source.type)))


def _emit_shift(builder: Builder, name: str, bits: Value, amount: int) -> Value:
    return builder.emit_value(name, [bits, builder.emit_integer(amount, bits.type)], bits.type) if amount else bits


def _emit_bit_field(builder: Builder, bits: Value, position: int, width: int) -> Value:
    shifted = _emit_shift(builder, "arith.shrui", bits, position * width)
    return builder.emit_value("arith.trunci", [shifted], types.get_named_type(f"i{width}"))


def _emit_concatenation(builder: Builder, bit_fields: list[Value]) -> Value:
    if len(bit_fields) == 1:
        return bit_fields[0]
    width = _get_width(bit_fields[0])
    wide_type = types.get_named_type(f"i{width * len(bit_fields)}")
    result, *others = (
        _emit_shift(builder, "arith.shli", builder.emit_value("arith.extui", [bits], wide_type), position * width)
        for position, bits in enumerate(bit_fields)
    )
    for other in others:
        result = builder.emit_value("arith.ori", [result, other], wide_type)
    return result


def _get_complex_part_type(element_type: Type) -> Type | None:
    match = re.fullmatch(r"complex<(.*)>", element_type.text)
    return types.get_named_type(match[1]) if match else None


def _emit_to_bits(builder: Builder, element: Value) -> Value:
    if part_type := _get_complex_part_type(element.type):
        parts = (builder.emit_value(name, [element], part_type) for name in ("complex.re", "complex.im"))
        return _emit_concatenation(builder, [_emit_to_bits(builder, part) for part in parts])
    return _emit_scalar_bitcast(builder, element, types.get_named_type(f"i{_get_width(element)}"))


def _emit_from_bits(builder: Builder, bits: Value, element_type: Type) -> Value:
    if part_type := _get_complex_part_type(element_type):
        halves = (_emit_bit_field(builder, bits, position, _get_width(bits) // 2) for position in range(2))
        parts = [_emit_from_bits(builder, half, part_type) for half in halves]
        return builder.emit_value("complex.create", parts, element_type)
    return _emit_scalar_bitcast(builder, bits, element_type)


def _emit_scalar_bitcast(builder: Builder, value: Value, result_type: Type) -> Value:
    if value.type is result_type:
        return value
    # The arith dialect accepts only signless integers.
    has_signedness = any(scalar_type.text.startswith(("si", "ui")) for scalar_type in (value.type, result_type))
    name = "builtin.unrealized_conversion_cast" if has_signedness else "arith.bitcast"
    return builder.emit_value(name, [value], result_type)
