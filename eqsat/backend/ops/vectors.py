"""Vector ops on registers. Vectors are flattened, so each rearrangement is a shuffle of row-major lane numbers."""

import math
import re
from collections.abc import Sequence
from functools import partial, reduce
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eqsat.backend.builder import Operand
from eqsat.backend.emitter import Emitter, register_lowering
from eqsat.backend.llvm_types import LlvmType, UnsupportedError, convert_type
from eqsat.backend.ops.floats import emit_float_op
from eqsat.backend.ops.operands import get_mixed_list
from eqsat.ir.operation import Op, Value
from eqsat.mlir.elements import split_shaped_type

_INTEGER_REDUCTIONS = {"minsi": "smin", "maxsi": "smax", "minui": "umin", "maxui": "umax"}


def get_lane_numbers(vector: Value) -> NDArray[np.int64]:
    shape = split_shaped_type(vector.type)[0]
    return np.arange(math.prod(shape)).reshape(shape)


def emit_shuffle(
    emitter: Emitter, llvm_type: LlvmType, lanes: NDArray[Any], first: Operand, second: Operand = "poison"
) -> Operand:
    """Select `lanes` from the concatenation of `first` and `second`. A negative lane is poison."""
    mask = ", ".join(f"i32 {lane if lane >= 0 else 'poison'}" for lane in lanes.reshape(-1).tolist())
    return emitter.emit(f"shufflevector {llvm_type} {first}, {llvm_type} {second}, <{lanes.size} x i32> <{mask}>")


def emit_splat(emitter: Emitter, scalar: Operand, vector_type: LlvmType) -> Operand:
    vector = emitter.emit(f"insertelement {vector_type} poison, {vector_type.element} {scalar}, i32 0")
    mask_type = vector_type.with_element("i32")
    return emitter.emit(f"shufflevector {vector_type} {vector}, {vector_type} poison, {mask_type} zeroinitializer")


def _emit_two_source_shuffle(emitter: Emitter, sources: Sequence[Value], lanes: NDArray[Any]) -> Operand:
    """Like `emit_shuffle`, for two `sources` whose lengths may differ."""
    source_types = [convert_type(source.type) for source in sources]
    first_count, second_count = (source_type.lane_count or 1 for source_type in source_types)
    common_type = LlvmType(source_types[0].element, max(first_count, second_count))
    common_lanes, padded = np.arange(max(first_count, second_count)), []
    for source_type, value in zip(source_types, emitter.get_values(sources), strict=True):
        padding_lanes = np.where(common_lanes < (source_type.lane_count or 1), common_lanes, -1)
        padded.append(value if source_type == common_type else emit_shuffle(emitter, source_type, padding_lanes, value))
    lanes = np.where(lanes < first_count, lanes, lanes - first_count + common_lanes.size)
    return emit_shuffle(emitter, common_type, lanes, *padded)


def _get_integer_list(op: Op, attribute_name: str) -> list[int]:
    """Read a dense array, or an array of integer attributes."""
    return [getattr(entry, "value", entry) for entry in op.get(attribute_name)]


@register_lowering("vector.broadcast")
def _lower_broadcast(emitter: Emitter, op: Op, source: Operand) -> Operand:
    source_type = convert_type(op.operands[0].type)
    if source_type.lane_count is None:
        return emit_splat(emitter, source, convert_type(op.result.type))
    lanes = np.broadcast_to(get_lane_numbers(op.operands[0]), split_shaped_type(op.result.type)[0])
    return emit_shuffle(emitter, source_type, lanes, source)


@register_lowering("vector.shape_cast")
def _lower_shape_cast(emitter: Emitter, op: Op, source: Operand) -> Operand:
    return source


@register_lowering("vector.transpose")
def _lower_transpose(emitter: Emitter, op: Op, source: Operand) -> Operand:
    lanes = get_lane_numbers(op.operands[0]).transpose(_get_integer_list(op, "permutation"))
    return emit_shuffle(emitter, convert_type(op.operands[0].type), lanes, source)


@register_lowering("vector.shuffle", "vector.interleave")
def _lower_shuffle(emitter: Emitter, op: Op, *sources: Operand) -> Operand:
    first, second = (np.atleast_1d(get_lane_numbers(source)) for source in op.operands)
    if op.name == "vector.interleave":
        lanes = np.stack([first, second + first.size], axis=-1)
    else:
        poison_row = np.full_like(first[:1], -1)
        lanes = np.concatenate([first, second + first.size, poison_row])[list(op.get("mask"))]
    return _emit_two_source_shuffle(emitter, op.operands, lanes)


@register_lowering("vector.deinterleave")
def _lower_deinterleave(emitter: Emitter, op: Op, source: Operand) -> list[Operand]:
    lanes, llvm_type = get_lane_numbers(op.operands[0]), convert_type(op.operands[0].type)
    return [emit_shuffle(emitter, llvm_type, lanes[..., parity::2], source) for parity in (0, 1)]


def _emit_first_lane(emitter: Emitter, op: Op, vector: Value, dynamic_position: Sequence[Operand]) -> Operand:
    """Return the first lane of the element or subvector that `op` extracts or inserts."""
    shape = split_shaped_type(vector.type)[0]
    lane: Operand = 0
    for axis, index in enumerate(get_mixed_list(op, "static_position", iter(dynamic_position))):
        lane = emitter.add(lane, emitter.multiply(index, math.prod(shape[axis + 1 :])))
    return lane


def _get_subvector_lanes(first_lane: Operand, subvector: Value) -> NDArray[np.int64]:
    if not isinstance(first_lane, int):
        raise UnsupportedError("a subvector at a dynamic position is not supported")
    return get_lane_numbers(subvector).reshape(-1) + first_lane


def _emit_insertion(emitter: Emitter, op: Op, replaced_lanes: NDArray[np.int64]) -> Operand:
    """Return the second operand of `op` with `replaced_lanes` taken from its first operand."""
    lanes = get_lane_numbers(op.operands[1]).reshape(-1) + replaced_lanes.size
    lanes[replaced_lanes.reshape(-1)] = np.arange(replaced_lanes.size)
    return _emit_two_source_shuffle(emitter, op.operands[:2], lanes)


@register_lowering("vector.extract")
def _lower_extract(emitter: Emitter, op: Op, source: Operand, *dynamic_position: Operand) -> Operand:
    source_type, lane = (
        convert_type(op.operands[0].type),
        _emit_first_lane(emitter, op, op.operands[0], dynamic_position),
    )
    if convert_type(op.result.type).lane_count is None:
        return emitter.emit(f"extractelement {source_type} {source}, i64 {lane}")
    return emit_shuffle(emitter, source_type, _get_subvector_lanes(lane, op.result), source)


@register_lowering("vector.insert")
def _lower_insert(emitter: Emitter, op: Op, value: Operand, target: Operand, *dynamic_position: Operand) -> Operand:
    value_type, lane = convert_type(op.operands[0].type), _emit_first_lane(emitter, op, op.result, dynamic_position)
    if value_type.lane_count is None:
        return emitter.emit(f"insertelement {convert_type(op.result.type)} {target}, {value_type} {value}, i64 {lane}")
    return _emit_insertion(emitter, op, _get_subvector_lanes(lane, op.operands[0]))


def _get_slice_lanes(op: Op, vector: Value, part: Value) -> NDArray[np.int64]:
    lanes, part_shape = get_lane_numbers(vector), split_shaped_type(part.type)[0]
    sizes = (1,) * (lanes.ndim - len(part_shape)) + part_shape
    windows = zip(_get_integer_list(op, "offsets"), sizes, strict=False)
    return lanes[tuple(slice(offset, offset + size) for offset, size in windows)]


@register_lowering("vector.extract_strided_slice")
def _lower_extract_slice(emitter: Emitter, op: Op, source: Operand) -> Operand:
    lanes = _get_slice_lanes(op, op.operands[0], op.result)
    return emit_shuffle(emitter, convert_type(op.operands[0].type), lanes, source)


@register_lowering("vector.insert_strided_slice")
def _lower_insert_slice(emitter: Emitter, op: Op, value: Operand, target: Operand) -> Operand:
    return _emit_insertion(emitter, op, _get_slice_lanes(op, op.result, op.operands[0]))


@register_lowering("vector.from_elements")
def _lower_from_elements(emitter: Emitter, op: Op, *elements: Operand) -> Operand:
    llvm_type, vector = convert_type(op.result.type), "poison"
    for lane, element in enumerate(elements):
        vector = emitter.emit(f"insertelement {llvm_type} {vector}, {llvm_type.element} {element}, i32 {lane}")
    return vector


@register_lowering("vector.to_elements")
def _lower_to_elements(emitter: Emitter, op: Op, source: Operand) -> list[Operand]:
    llvm_type = convert_type(op.operands[0].type)
    return [
        emitter.emit(f"extractelement {llvm_type} {source}, i32 {lane}") for lane in range(llvm_type.lane_count or 1)
    ]


@register_lowering("vector.reduction")
def _lower_reduction(emitter: Emitter, op: Op, source: Operand, *accumulator: Operand) -> Operand:
    """Floats are combined in the order of the lanes, starting from the accumulator."""
    kind = re.findall(r"\w+", op.attributes["kind"].text)[-1]
    llvm_type, element = convert_type(op.operands[0].type), op.result.type
    if "f" in element.text:
        lanes = [*accumulator, *_lower_to_elements(emitter, op, source)]
        return reduce(partial(emit_float_op, emitter, f"arith.{kind.removesuffix('f')}f", element), lanes)
    name = _INTEGER_REDUCTIONS.get(kind, kind)
    total = emitter.emit(f"call {llvm_type.element} @llvm.vector.reduce.{name}({llvm_type} {source})")
    if accumulator and kind in _INTEGER_REDUCTIONS:
        return emitter.emit_intrinsic(name, llvm_type.element, total, accumulator[0])
    return emitter.emit(f"{name} {llvm_type.element} {total}, {accumulator[0]}") if accumulator else total


@register_lowering("vector.step")
def _lower_step(emitter: Emitter, op: Op) -> Operand:
    return convert_type(op.result.type).format_array(get_lane_numbers(op.result))


def emit_bound_mask(emitter: Emitter, coordinates: NDArray[np.int64], bound: Operand) -> Operand:
    """Return the mask of the lanes whose entry in `coordinates` is below the index `bound`."""
    if isinstance(bound, int):
        return LlvmType("i1", coordinates.size).format_array(coordinates < bound)
    # After clamping, 32-bit lanes suffice, which take half as many registers as index lanes.
    clamped = emitter.emit_intrinsic("smin", "i64", emitter.emit_intrinsic("smax", "i64", bound, 0), coordinates.size)
    llvm_type = LlvmType("i32", coordinates.size)
    bounds = emit_splat(emitter, emitter.emit(f"trunc i64 {clamped} to i32"), llvm_type)
    return emitter.emit(f"icmp slt {llvm_type} {llvm_type.format_array(coordinates)}, {bounds}")


@register_lowering("vector.create_mask", "vector.constant_mask")
def _lower_mask(emitter: Emitter, op: Op, *dynamic_bounds: Operand) -> Operand:
    llvm_type = convert_type(op.result.type)
    bounds = dynamic_bounds or _get_integer_list(op, "mask_dim_sizes")
    mask = llvm_type.format_splat(1)
    # A mask of rank 0 has one bound too.
    for coordinates, bound in zip(np.indices(split_shaped_type(op.result.type)[0] or (1,)), bounds, strict=True):
        mask = emitter.emit(f"and {llvm_type} {mask}, {emit_bound_mask(emitter, coordinates, bound)}")
    return mask
