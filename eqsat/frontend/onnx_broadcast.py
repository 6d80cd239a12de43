"""Broadcasting of dynamic sizes. In ONNX a size of 1 broadcasts, but the importer requires dynamic sizes to be equal.

An operand is broadcast explicitly if one of its sizes can be 1 while the result's size is not. A symbolic shape
analysis rules that out for most operands, which then keep their affine indexing maps. If it misses an operand, the call
fails on unequal sizes.
"""

import operator
from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from functools import reduce
from typing import Any

import numpy as np
import onnx
from numpy.typing import NDArray

from eqsat.frontend.onnx_graph import GraphRewriter, get_attributes, get_inputs

_ELEMENTWISE_OPS = frozenset(
    {"Add", "Div", "Max", "Mean", "Min", "Mod", "Mul", "Pow", "PRelu", "Sub", "Sum", "Where"}
    | {"And", "BitShift", "BitwiseAnd", "BitwiseOr", "BitwiseXor", "Or", "Xor"}
    | {"Equal", "Greater", "GreaterOrEqual", "Less", "LessOrEqual"}
)
_MATRIX_PRODUCTS = ("MatMul", "MatMulInteger")


@dataclass(frozen=True)
class _Size:
    """The product of `factor` and `symbols`."""

    factor: int = 1
    symbols: Counter[str] = field(default_factory=Counter)

    def __mul__(self, other: _Size) -> _Size:
        return _Size(self.factor * other.factor, self.symbols + other.symbols)


type _Shape = list[_Size]


def broadcast_dynamic_sizes(model: onnx.ModelProto) -> None:
    GraphRewriter(model).apply(_Broadcaster().rewrite_node)


class _Broadcaster:
    def __init__(self) -> None:
        self._definitions: dict[str, _Size] = {}
        """The size that each dimension name of ONNX's shape inference stands for."""
        self._shape_values: dict[str, NDArray[Any]] = {}
        """The contents of integer tensors that are computed from shapes, as arrays of `_Size`."""

    def rewrite_node(self, rewriter: GraphRewriter, node: onnx.NodeProto) -> None:
        shapes = [self._get_shape(rewriter, name) for name in node.input]
        if not node.output or not shapes:
            return
        sizes: Sequence[_Size | None] = []
        if node.op_type in _ELEMENTWISE_OPS:
            sizes = _expand_operands(rewriter, node, shapes, core_rank=0)
        elif node.op_type in _MATRIX_PRODUCTS:
            sizes = _expand_operands(rewriter, node, shapes[:2], core_rank=2)
        elif shapes[0] is not None:
            sizes = self._infer_sizes(rewriter, node, shapes[0])
            if node.op_type == "Expand":
                self._expand_input(rewriter, node, shapes[0], sizes)
        if shapes[0] is not None:
            self._propagate_values(rewriter, node, shapes[0])
        for name, size in zip(rewriter.get_shape(node.output[0]) or [], sizes, strict=False):
            if isinstance(name, str) and size is not None:
                self._definitions.setdefault(name, size)

    def _expand_input(
        self, rewriter: GraphRewriter, node: onnx.NodeProto, shape: _Shape, result_shape: Sequence[_Size | None]
    ) -> None:
        """Broadcast the dynamic sizes of the input of an `Expand`. `result_shape` is empty if it is unknown."""
        data, target = node.input
        target_rank = (rewriter.get_shape(target) or [0])[0]
        for axis in range(-min(len(shape), target_rank if isinstance(target_rank, int) else 0), 0):
            result_size = result_shape[axis] if result_shape else None
            if _may_broadcast(shape[axis], result_size or _create_symbol(target)):
                sizes = [rewriter.create_size(data, len(shape) + axis), rewriter.create("Gather", target, axis)]
                _expand_axis(rewriter, node, 0, len(shape) + axis, sizes)

    def _get_shape(self, rewriter: GraphRewriter, name: str) -> _Shape | None:
        shape = rewriter.get_shape(name)
        if shape is None:
            return None
        return [
            _Size(size) if isinstance(size, int) else self._definitions.setdefault(size, _create_symbol(size))
            for size in shape
        ]

    def _get_values(self, rewriter: GraphRewriter, name: str) -> NDArray[Any] | None:
        constant = rewriter.get_constant(name)
        if constant is None:
            return self._shape_values.get(name)
        return np.array([_Size(int(entry)) for entry in constant.flat], object)

    def _propagate_values(self, rewriter: GraphRewriter, node: onnx.NodeProto, shape: _Shape) -> None:
        """Record the flattened contents of the result of `node`, whose first operand has `shape`."""
        attributes = get_attributes(node)
        operands: list[Any] = [self._get_values(rewriter, name) for name in node.input]
        constants: list[Any] = [rewriter.get_constant(name) for name in node.input[1:]]
        if node.op_type == "Shape":
            result: Any = shape[attributes.get("start") : attributes.get("end")]
        elif any(operand is None for operand in operands) or any(
            len(rewriter.get_shape(name) or []) > 1 for name in node.input
        ):
            return
        elif node.op_type in ("Cast", "Identity", "Reshape", "Squeeze", "Unsqueeze"):
            result = operands[0]
        elif node.op_type == "Concat":
            result = np.concatenate(operands)
        elif node.op_type == "Mul":
            result = operands[0] * operands[1]
        elif node.op_type == "Equal" and all(size == _Size(-1) for size in operands[1]):
            # Exporters replace the entries -1 of the shape of an `Expand` in this way.
            result = [_Size(int(size == _Size(-1))) for size in operands[0]]
        elif node.op_type == "Where":
            result = np.where(operands[0] == _Size(1), operands[1], operands[2])
        elif any(constant is None for constant in constants):
            return
        elif node.op_type == "Gather":
            result = operands[0].take(constants[0].ravel(), mode="wrap")
        elif node.op_type == "Slice":
            result = operands[0][
                constants[0].item() : constants[1].item() : constants[3].item() if constants[3:] else 1
            ]
        else:
            return
        self._shape_values[node.output[0]] = np.array(result, object)

    def _infer_sizes(self, rewriter: GraphRewriter, node: onnx.NodeProto, shape: _Shape) -> Sequence[_Size | None]:
        """Return leading sizes of the result of `node`, for the ops where ONNX's inference loses the relation."""
        values: list[Any] = [self._get_values(rewriter, name) for name in get_inputs(node, 5)]
        match node.op_type:
            case "Flatten":
                axis = get_attributes(node).get("axis", 1)
                return [_multiply_sizes(shape[:axis]), _multiply_sizes(shape[axis:])]
            case "Reshape" if values[1] is not None:
                return _infer_reshape_sizes(shape, list(values[1]))
            case "Expand" if values[1] is not None:
                return _broadcast_shapes([shape, list(values[1])])
            case "ConstantOfShape" if values[0] is not None:
                return list(values[0])
            case "Range" if all(entry is not None for entry in values[:3]):
                return list(values[1]) if (values[0][0], values[2][0]) == (_Size(0), _Size(1)) else []
            case "Slice":
                return _infer_slice_sizes(shape, rewriter.get_constant(get_inputs(node, 4)[3]), values, node)
            case "Conv" | "AveragePool" | "MaxPool":
                weight_shape = rewriter.get_shape(get_inputs(node, 2)[1]) or []
                return _infer_window_sizes(shape, {"kernel_shape": weight_shape[2:]} | get_attributes(node))
        return []


def _create_symbol(name: str) -> _Size:
    return _Size(1, Counter([name]))


def _multiply_sizes(sizes: Iterable[_Size]) -> _Size:
    return reduce(operator.mul, sizes, _Size())


def _infer_reshape_sizes(shape: _Shape, target: _Shape) -> list[_Size | None]:
    sizes = [shape[axis] if size == _Size(0) and axis < len(shape) else size for axis, size in enumerate(target)]
    total, known = _multiply_sizes(shape), _multiply_sizes(size for size in sizes if size != _Size(-1))
    quotient = None
    if known.factor and not total.factor % known.factor and known.symbols <= total.symbols:
        quotient = _Size(total.factor // known.factor, total.symbols - known.symbols)
    return [quotient if size == _Size(-1) else size for size in sizes]


def _infer_slice_sizes(
    shape: _Shape, axes: NDArray[Any] | None, values: list[Any], node: onnx.NodeProto
) -> list[_Size | None]:
    """A prefix `[:end]` of a static size above 1 has size 1 exactly if `end` is 1, so `end` stands for its size."""
    _, starts, ends, _, steps = values
    if axes is None:
        return []
    sizes: list[_Size | None] = list(shape)
    for index, axis in enumerate(axes.flat):
        has_unit_step = not get_inputs(node, 5)[4] or (steps is not None and steps[index] == _Size(1))
        is_prefix = has_unit_step and starts is not None and ends is not None and starts[index] == _Size(0)
        if is_prefix and ends[index].symbols and ends[index].factor > 0 and shape[axis].factor > 1:
            sizes[axis] = ends[index]
        elif not (is_prefix and ends[index].factor >= 2**31 - 1):
            sizes[axis] = None
    return sizes


def _infer_window_sizes(shape: _Shape, attributes: dict[str, Any]) -> list[_Size | None]:
    """Windows with equal strides and margins over equal sizes give equal sizes, as in a residual block."""
    rank = len(shape) - 2
    sizes: list[_Size | None] = [None, None]
    pads = attributes.get("pads", [0] * 2 * rank)
    for axis, (size, kernel_size) in enumerate(zip(shape[2:], attributes["kernel_shape"], strict=False)):
        if not isinstance(kernel_size, int):
            return []
        stride, dilation = (attributes.get(key, [1] * rank)[axis] for key in ("strides", "dilations"))
        margin = dilation * (kernel_size - 1) - pads[axis] - pads[rank + axis]
        if attributes.get("auto_pad", b"").startswith(b"SAME"):
            margin = 0
        key = (size, stride, margin, attributes.get("ceil_mode", 0))
        sizes.append(size if (stride, margin) == (1, 0) else _create_symbol(str(key)))
    return sizes


def _broadcast_sizes(left: _Size, right: _Size) -> _Size:
    """The result is 1 only if both sizes are, which the union of their symbols expresses."""
    if left.factor != 1 or right.factor != 1:
        return left if left.factor != 1 else right
    return _Size(1, left.symbols | right.symbols)


def _broadcast_shapes(shapes: Sequence[_Shape]) -> _Shape:
    rank = max(map(len, shapes))
    aligned = [[_Size()] * (rank - len(shape)) + shape for shape in shapes]
    return [reduce(_broadcast_sizes, sizes) for sizes in zip(*aligned, strict=True)]


def _may_broadcast(size: _Size, result_size: _Size) -> bool:
    """Whether `size` can be 1 while `result_size` is not, and is dynamic."""
    is_dynamic = size.factor == 1 and bool(size.symbols)
    return is_dynamic and (result_size.factor != 1 or not result_size.symbols.keys() <= size.symbols.keys())


def _expand_operands(
    rewriter: GraphRewriter, node: onnx.NodeProto, operand_shapes: Sequence[_Shape | None], core_rank: int
) -> _Shape:
    """Expand the operands that need it, and return the broadcast shape. The last `core_rank` axes take no part."""
    shapes = [shape[: max(len(shape) - core_rank, 0)] for shape in operand_shapes if shape is not None]
    if len(shapes) < len(operand_shapes):
        return []
    result_shape = _broadcast_shapes(shapes)
    operands = list(node.input)
    for axis in range(-len(result_shape), 0):
        sizes = {index: shape[axis] for index, shape in enumerate(shapes) if len(shape) >= -axis}
        if indices := [index for index, size in sizes.items() if _may_broadcast(size, result_shape[axis])]:
            size_values = [rewriter.create_size(operands[index], len(shapes[index]) + axis) for index in sizes]
            for index in indices:
                _expand_axis(rewriter, node, index, len(shapes[index]) + axis, size_values)
    return result_shape


def _expand_axis(rewriter: GraphRewriter, node: onnx.NodeProto, index: int, axis: int, sizes: list[str]) -> None:
    """Broadcast `axis` of input `index` of `node` to the largest of `sizes` other than 1.

    This is a `Gather`, because the importer's `Expand` does not broadcast a dynamic size either. It is
    skipped at run time if the size is right already.
    """
    create, operand = rewriter.create, node.input[index]
    candidates = [create("Where", create("Equal", size, 1), -1, size) for size in sizes]
    result_size = create("Abs", create("Max", *candidates))
    size = rewriter.create_size(operand, axis)

    def create_gather() -> str:
        step = create("Where", create("Equal", size, 1), 0, 1)
        return create("Gather", operand, create("Mul", create("Range", 0, result_size, 1), step), axis=axis)

    node.input[index] = rewriter.create_update(operand, axis, create("Equal", size, result_size), create_gather)
