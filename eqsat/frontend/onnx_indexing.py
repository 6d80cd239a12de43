"""Rewrites of the forms of `Slice` and `Pad` that the importer converts to out-of-bounds accesses."""

import onnx
from iree.compiler import ir

from eqsat.frontend.importer import UnsupportedOpError
from eqsat.frontend.onnx_graph import GraphRewriter, Operand, get_attributes, get_inputs


def rewrite_indexing(rewriter: GraphRewriter, node: onnx.NodeProto) -> str | None:
    rewrite = {"Slice": _rewrite_slice, "Pad": _rewrite_pad}.get(node.op_type)
    return rewrite(rewriter, node) if rewrite else None


def _rewrite_slice(rewriter: GraphRewriter, node: onnx.NodeProto) -> str | None:
    """Unless all steps are positive constants, gather along each axis."""
    data, starts, ends, axes, steps = get_inputs(node, 5)
    constant_steps = rewriter.get_constant(steps)
    if not steps or (constant_steps is not None and (constant_steps > 0).all()):
        return None
    create = rewriter.create
    result = data
    for index, axis in enumerate(_get_axes(rewriter, node, axes, (rewriter.get_shape(steps) or ["?"])[0])):
        start, end, step = (
            create("Gather", create("Cast", operand, to=onnx.TensorProto.INT64), index)
            for operand in (starts, ends, steps)
        )
        indices = _create_slice_indices(rewriter, rewriter.create_size(data, axis), start, end, step)
        result = create("Gather", result, indices, axis=axis)
    return result


def _create_slice_indices(rewriter: GraphRewriter, size: str, start: str, end: str, step: str) -> str:
    create = rewriter.create

    def clamp_bound(bound: str, lower: Operand) -> str:
        absolute = create("Where", create("Less", bound, 0), create("Add", bound, size), bound)
        return _create_clamp(rewriter, absolute, lower, create("Add", size, offset))

    # A backward slice starts at `size - 1` at most, and can end at -1.
    offset = create("Where", create("Less", step, 0), -1, 0)
    start, end = clamp_bound(start, 0), clamp_bound(end, offset)
    distance = create("Where", create("Less", step, 0), create("Sub", start, end), create("Sub", end, start))
    # The bounds on `stride` prevent an overflow and a division by zero.
    stride = create("Max", create("Abs", _create_clamp(rewriter, step, -(2**62), 2**62)), 1)
    count = create("Div", create("Add", create("Max", distance, 0), create("Sub", stride, 1)), stride)
    return create("Add", create("Mul", create("Range", 0, count, 1), step), start)


def _rewrite_pad(rewriter: GraphRewriter, node: onnx.NodeProto) -> str | None:
    """A negative pad crops. In the modes that copy elements, it does so before any are copied."""
    data, pads, _, axes = get_inputs(node, 4)
    mode = get_attributes(node).get("mode", b"constant").decode()
    constant_pads, shape = rewriter.get_constant(pads), rewriter.get_shape(data)
    if mode == "constant" and constant_pads is not None and (constant_pads >= 0).all():
        return None
    create = rewriter.create
    padded_axes = _get_axes(rewriter, node, axes, "?" if shape is None else len(shape))
    if constant_pads is not None and constant_pads.shape != (2 * len(padded_axes),):
        raise _create_error(node, f"'pads' has {constant_pads.size} entries for {len(padded_axes)} axes")
    result = data
    if mode == "constant":
        result = create("Pad", data, create("Max", pads, 0), *node.input[2:])
    for index, axis in enumerate(padded_axes):
        if constant_pads is not None and not constant_pads[index :: len(padded_axes)].any():
            continue
        before, after = (create("Gather", pads, entry) for entry in (index, index + len(padded_axes)))
        size = rewriter.create_size(data, axis)
        first = create("Max", create("Neg", before), 0)
        result_size = create("Max", create("Add", create("Add", size, before), after), 0)
        if mode == "constant":
            bounds = (create("Unsqueeze", bound, [0]) for bound in (first, create("Add", first, result_size)))
            result = create("Slice", result, *bounds, [axis])
            continue
        cropped_size = create("Add", create("Sub", size, first), create("Min", after, 0))
        offsets = create("Sub", create("Range", 0, result_size, 1), create("Max", before, 0))
        indices = create("Add", _map_offsets(rewriter, node, mode, offsets, cropped_size), first)
        # If cropping leaves no element to copy, the index `size` makes the call fail.
        result = create("Gather", result, create("Where", create("Less", 0, cropped_size), indices, size), axis=axis)
    return result


def _map_offsets(rewriter: GraphRewriter, node: onnx.NodeProto, mode: str, offsets: str, size: str) -> str:
    """Map `offsets`, which may be negative or too large, to indices below `size`."""
    create = rewriter.create
    last_index = create("Sub", size, 1)
    match mode:
        case "edge":
            return _create_clamp(rewriter, offsets, 0, last_index)
        case "wrap":
            return create("Mod", offsets, create("Max", size, 1))
        case "reflect":
            period = create("Max", create("Mul", last_index, 2), 1)
            phase = create("Mod", offsets, period)
            return create("Min", phase, create("Sub", period, phase))
    raise _create_error(node, f"unknown mode {mode!r}")


def _create_clamp(rewriter: GraphRewriter, value: str, lower: Operand, upper: Operand) -> str:
    return rewriter.create("Min", rewriter.create("Max", value, lower), upper)


def _get_axes(rewriter: GraphRewriter, node: onnx.NodeProto, axes: str, default_count: int | str) -> list[int]:
    """Return the value of the operand `axes`, or the first `default_count` axes if it is omitted."""
    if not axes and isinstance(default_count, int):
        return list(range(default_count))
    constant_axes, shape = rewriter.get_constant(axes), rewriter.get_shape(node.input[0])
    if constant_axes is None or shape is None:
        raise _create_error(node, "its axes must be constant, and the rank of its input must be known")
    if not all(-len(shape) <= axis < len(shape) for axis in constant_axes.flat):
        raise _create_error(node, f"the axes {constant_axes.tolist()} are out of range for rank {len(shape)}")
    return [int(axis) % len(shape) for axis in constant_axes.flat]


def _create_error(node: onnx.NodeProto, reason: str) -> UnsupportedOpError:
    return UnsupportedOpError(f"onnx.{node.op_type}", ir.Location.name(node.name), reason)
