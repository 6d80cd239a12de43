"""Queries that follow the use-def chain of a tensor through views and destination operands."""

from collections.abc import Sequence

from eqsat.analysis.memory import TO_TENSOR
from eqsat.dialects.storage import TENSOR_VIEWS, get_destination, get_view_source
from eqsat.dialects.tensor_slices import get_slice_parameters
from eqsat.ir.attributes import Attribute, Elements
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import DYNAMIC, INDEX, TensorType, Type, get_shape, is_tensor
from eqsat.transforms.bufferize import layouts
from eqsat.transforms.bufferize.plan import Size

ALLOC_TENSOR = "bufferization.alloc_tensor"


def get_view_root(tensor: Value) -> Value:
    """Return the first tensor on the use-def chain of `tensor` that is not a view."""
    while tensor.op and tensor.op.name in TENSOR_VIEWS:
        tensor = tensor.op.operands[0]
    return tensor


def is_rematerializable(tensor: Value) -> bool:
    """Return whether `tensor` is a tensor.empty, or a linalg.fill of one."""
    op = tensor.op
    if op and op.name == "linalg.fill":
        op = op.operands[1].op
    return op is not None and op.name == "tensor.empty"


def find_splat_value(tensor: Value) -> Value | Attribute | None:
    """Return the element of `tensor` if it is a view of a linalg.fill or of a splat constant."""
    op = get_view_root(tensor).op
    if op and op.name == "linalg.fill":
        return op.operands[0]
    value = op.get("value") if op and op.name == "arith.constant" else None
    return value.splat if isinstance(value, Elements) else None


def find_reshape_sizes(reshape: Op) -> tuple[Size, ...] | None:
    """Return the result sizes of a tensor.reshape, or None if they have to be loaded from its shape operand."""
    result_type, shape_op = reshape.result.type, reshape.operands[1].op
    if not isinstance(result_type, TensorType):
        return None
    if result_type.static:
        return result_type.shape
    if not (shape_op and shape_op.name == "tensor.from_elements" and shape_op.operands[0].type is INDEX):
        return None
    return prefer_static_sizes(result_type, shape_op.operands)


def prefer_static_sizes(tensor_type: Type, sizes: Sequence[Size]) -> tuple[Size, ...]:
    """Return `sizes` with a constant in each static dimension of `tensor_type`."""
    pairs = zip(get_shape(tensor_type), sizes, strict=True)
    return tuple(size if static_size == DYNAMIC else static_size for static_size, size in pairs)


class UseDefAnalysis:
    """Memoizes its walks, so that querying every tensor of a chain takes linear time."""

    def __init__(self) -> None:
        self.same_sizes: dict[Value, Value] = {}
        """Maps each loop argument or result that keeps the sizes of its initial value to that value."""
        self._size_sources: dict[tuple[Value, int], Size] = {}
        self._first_versions: dict[Value, Value] = {}
        self._memory_spaces: dict[Value, str] = {}

    def find_size(self, tensor: Value, axis: int) -> Size:
        """Return the size of `tensor` in dimension `axis`, or the earliest tensor that has the same size there."""
        visited = []
        while True:
            visited.append(tensor)
            size = self._size_sources.get((tensor, axis), _get_explicit_size(tensor, axis))
            if size is not None:
                break
            source = self.same_sizes.get(tensor) or get_destination(tensor) or _get_ranked_cast_source(tensor)
            if source is None:
                size = tensor
                break
            tensor = source
        self._size_sources.update(((value, axis), size) for value in visited)
        return size

    def list_size_sources(self, tensor: Value) -> list[Value]:
        """Return the tensors whose buffers must be queried for the sizes of `tensor`."""
        if not isinstance(tensor.type, TensorType):
            return [tensor]
        if tensor.type.static:
            return []
        sizes = (self.find_size(tensor, axis) for axis in range(tensor.type.rank))
        return [size for size in sizes if isinstance(size, Value) and is_tensor(size.type)]

    def find_first_version(self, tensor: Value) -> Value:
        """Return the earliest tensor of which `tensor` is a view or an update, other than a rematerializable one."""
        visited = []
        while tensor not in self._first_versions:
            visited.append(tensor)
            source = get_view_source(tensor) or get_destination(tensor)
            if source is None or is_rematerializable(source):
                self._first_versions[tensor] = tensor
            else:
                tensor = source
        self._first_versions.update(dict.fromkeys(visited, self._first_versions[tensor]))
        return self._first_versions[tensor]

    def find_memory_space(self, tensor: Value) -> str:
        """Return the memory space of the alloc_tensor or to_tensor of which `tensor` is a view or an update."""
        memory_spaces, visited = self._memory_spaces, []
        while tensor not in memory_spaces:
            if source := get_view_source(tensor) or get_destination(tensor):
                visited.append(tensor)
                tensor = source
            else:
                memory_spaces[tensor] = _get_explicit_memory_space(tensor)
        for value in visited:
            memory_spaces[value] = memory_spaces[tensor]
        return memory_spaces[tensor]


def _get_explicit_memory_space(tensor: Value) -> str:
    op = tensor.op
    if op and op.name == ALLOC_TENSOR:
        memory_space = op.attributes.get("memory_space")
        return "" if memory_space is None or memory_space.value == 0 else memory_space.text
    return layouts.get_memory_space(op.operands[0].type) if op and op.name == TO_TENSOR else ""


def _get_ranked_cast_source(tensor: Value) -> Value | None:
    op = tensor.op
    return op.operands[0] if op and op.name == "tensor.cast" and isinstance(op.operands[0].type, TensorType) else None


def _get_explicit_size(tensor: Value, axis: int) -> Size | None:
    """Return the size if it is static, or an operand of the op that defines `tensor`."""
    shape, op = get_shape(tensor.type), tensor.op
    if shape[axis] != DYNAMIC:
        return shape[axis]
    if op is None:
        return None
    dynamic_index = shape[:axis].count(DYNAMIC)
    match op.name:
        case "tensor.empty" | "flow.tensor.alloca":
            return op.operands[dynamic_index]
        case "bufferization.alloc_tensor" if not op.get_operand_groups()[1]:
            return op.operands[dynamic_index]
        case "tensor.expand_shape":
            return op.get_mixed_values("static_output_shape", op.operands[1:])[axis]
        case "tensor.extract_slice":
            window = get_slice_parameters(op)
            size: Size = window.sizes[window.retained_dims[axis]]
            return size
        case "flow.tensor.bitcast":
            return op.get_operand_groups()[2][dynamic_index]
        case "tensor.reshape" if sizes := find_reshape_sizes(op):
            return sizes[axis]
    return None
