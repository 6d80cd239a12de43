"""The transforms that derive a view from another buffer."""

from dataclasses import dataclass
from itertools import pairwise
from typing import Protocol

from eqsat.dialects.enodes import Window
from eqsat.dialects.tensor_reshapes import create_reassociation, decompose_reshape, find_group_sizes, get_group_sizes
from eqsat.dialects.tensor_slices import get_slice_parameters
from eqsat.ir import attributes, types
from eqsat.ir.attributes import DYNAMIC_ENTRY
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import DYNAMIC, MemRefType, Shape, Type, get_shape
from eqsat.transforms.bufferize import layouts
from eqsat.transforms.bufferize.builder import Builder, get_value
from eqsat.transforms.bufferize.layouts import Layout
from eqsat.transforms.bufferize.plan import Buffer, Size
from eqsat.transforms.bufferize.subset_analysis import IndexAnalysis, ReshapeStep, SubsetPath, extend_path
from eqsat.transforms.bufferize.use_def import find_reshape_sizes, prefer_static_sizes


class ViewTransform(Protocol):
    def list_operands(self) -> list[Size]: ...

    def infer_layout(self, source: Layout, tensor_type: Type) -> Layout | None:
        """Return the layout of a view of `tensor_type`, or None if the strides of `source` allow no such view."""

    def infer_path(self, view: Buffer, parent: Buffer, indices: IndexAnalysis) -> SubsetPath: ...

    def emit(self, builder: Builder, source: Value, source_layout: Layout, view_layout: Layout) -> Value: ...


@dataclass(frozen=True, eq=False)
class Subview:
    window: Window

    def list_operands(self) -> list[Size]:
        return [entry for entries in self.window[:3] for entry in entries]

    def infer_layout(self, source: Layout, tensor_type: Type) -> Layout | None:
        if split := self._split_rank_reduction(source):
            return layouts.infer_collapse_layout(*split, get_shape(tensor_type))
        return layouts.infer_subview_layout(source, self.window)

    def _split_rank_reduction(self, source: Layout) -> tuple[Layout, tuple[int, ...]] | None:
        """If MLIR cannot infer which unit dimensions are dropped, return a full-rank layout and groups to collapse."""
        sizes, dims = self.window.sizes, self.window.retained_dims
        if len(dims) == len(sizes) or all(sizes[dim] != 1 for dim in dims):
            return None
        full_rank = layouts.infer_subview_layout(source, self.window._replace(retained_dims=tuple(range(len(sizes)))))
        strides = layouts.get_strides(full_rank.ranked_type).strides
        if None not in strides and len(set(strides)) == len(strides):
            return None
        return full_rank, tuple(stop - start for start, stop in pairwise([-1, *dims[:-1], len(sizes) - 1]))

    def infer_path(self, view: Buffer, parent: Buffer, indices: IndexAnalysis) -> SubsetPath:
        return extend_path(parent.path, indices.get_slice_step(self.window))

    def emit(self, builder: Builder, source: Value, source_layout: Layout, view_layout: Layout) -> Value:
        if not self.window.offsets:
            return builder.emit_cast(source, view_layout.type)
        if split := self._split_rank_reduction(source_layout):
            full_rank, group_sizes = split
            subview = builder.emit_strided_view("memref.subview", source, full_rank.type, *self.window[:3])
            reassociation = create_reassociation(group_sizes)
            return builder.emit_value("memref.collapse_shape", [subview], view_layout.type, reassociation)
        return builder.emit_strided_view("memref.subview", source, view_layout.type, *self.window[:3])


@dataclass(frozen=True, eq=False)
class Cast:
    required: Type | Buffer | None = None
    """The memref type of the view, or an alias whose type it takes. If None, only the static shape changes."""

    def list_operands(self) -> list[Size]:
        return []

    def infer_layout(self, source: Layout, tensor_type: Type) -> Layout | None:
        required = self.required
        if required is None:
            return layouts.infer_cast_layout(source, tensor_type)
        if isinstance(required, Buffer):
            # The type of an alias is compatible with the strides of all its sources.
            assert required.layout
            is_same_space = layouts.get_memory_space(required.layout.type) == layouts.get_memory_space(source.type)
            return required.layout if is_same_space else None
        if not isinstance(required, MemRefType) or not isinstance(source.type, MemRefType):
            return layouts.get_layout(required)
        is_compatible = required in (source.type, layouts.get_fully_dynamic_type(tensor_type, required.space)) or (
            source.is_identity and layouts.accepts_identity_layout(required)
        )
        return layouts.get_layout(required) if is_compatible and required.space == source.type.space else None

    def infer_path(self, view: Buffer, parent: Buffer, indices: IndexAnalysis) -> SubsetPath:
        return parent.path

    def emit(self, builder: Builder, source: Value, source_layout: Layout, view_layout: Layout) -> Value:
        return builder.emit_cast(source, view_layout.type)


@dataclass(frozen=True, eq=False)
class Reshape:
    sizes: tuple[Size, ...] | None
    """The sizes of the view. A collapse does not need them."""
    group_sizes: tuple[int, ...] | None = None
    """Set for a collapse or an expansion."""

    def list_operands(self) -> list[Size]:
        return list(self.sizes or ())

    def infer_layout(self, source: Layout, tensor_type: Type) -> Layout | None:
        if not isinstance(source.type, MemRefType) or source.type.layout is None:
            return layouts.get_layout(layouts.get_identity_type(tensor_type, layouts.get_memory_space(source.type)))
        steps = self._decompose(source.type.shape, get_shape(tensor_type))
        if steps is None:
            return None
        layout: Layout | None = source
        for group_sizes, shape in steps:
            layout = layout and _infer_reassociated_layout(layout, group_sizes, shape)
        return layout

    def _decompose(self, source_shape: Shape, result_shape: Shape) -> list[tuple[tuple[int, ...], Shape]] | None:
        """Return the group sizes and the result shape of each collapse or expansion, or None if there are none."""
        if self.group_sizes is not None:
            return [(self.group_sizes, result_shape)]
        if any(size <= 0 for size in source_shape + result_shape):
            return None
        steps = []
        for _, shape, _ in decompose_reshape(source_shape, result_shape):
            expanded_shape, collapsed_shape = sorted((source_shape, shape), key=len, reverse=True)
            steps.append((find_group_sizes(expanded_shape, collapsed_shape) or (), shape))
            source_shape = shape
        return steps

    def infer_path(self, view: Buffer, parent: Buffer, indices: IndexAnalysis) -> SubsetPath:
        tensor_types = (parent.tensor_type, view.tensor_type)
        if all(isinstance(tensor_type, types.ShapedType) and tensor_type.static for tensor_type in tensor_types):
            return extend_path(parent.path, ReshapeStep(*map(get_shape, tensor_types)))
        return extend_path(parent.path, ReshapeStep(None, self))

    def emit(self, builder: Builder, source: Value, source_layout: Layout, view_layout: Layout) -> Value:
        source_shape, view_type = get_shape(source_layout.type), view_layout.ranked_type
        steps = self._decompose(source_shape, view_type.shape) if isinstance(source_layout.type, MemRefType) else None
        # MLIR lowers an access through a collapse to divisions, which a memref.reinterpret_cast avoids.
        is_static_collapse = len(source_shape) > view_type.rank and view_type.static
        if steps is None or (view_type.layout is None and (is_static_collapse or len(steps) > 1)):
            sizes = view_type.shape if self.sizes is None else self.sizes
            return builder.emit_reinterpret_cast(source, view_type, sizes)
        for group_sizes, shape in steps:
            layout = _infer_reassociated_layout(source_layout, group_sizes, shape)
            assert layout
            op_attributes = create_reassociation(group_sizes)
            if len(shape) <= source_layout.ranked_type.rank:
                source = builder.emit_value("memref.collapse_shape", [source], layout.type, op_attributes)
            else:
                static_sizes = attributes.create_integer_array(
                    DYNAMIC_ENTRY if size == DYNAMIC else size for size in shape
                )
                op_attributes = op_attributes | {"static_output_shape": static_sizes}
                operands = [source]
                if DYNAMIC in shape and self.sizes:
                    operands += builder.emit_dynamic_sizes(layout.type, self.sizes)
                source = builder.emit_value("memref.expand_shape", operands, layout.type, op_attributes)
            source_layout = layout
        return source


@dataclass(frozen=True, eq=False)
class ReshapeFromBuffer:
    """A memref.reshape, which loads the sizes from `shape_buffer`. Its source has the identity layout."""

    shape_buffer: Buffer

    def list_operands(self) -> list[Size]:
        return []

    def infer_layout(self, source: Layout, tensor_type: Type) -> Layout | None:
        return layouts.get_layout(layouts.get_identity_type(tensor_type))

    def infer_path(self, view: Buffer, parent: Buffer, indices: IndexAnalysis) -> SubsetPath:
        return extend_path(parent.path, ReshapeStep(None, self))

    def emit(self, builder: Builder, source: Value, source_layout: Layout, view_layout: Layout) -> Value:
        return builder.emit_value("memref.reshape", [source, get_value(self.shape_buffer)], view_layout.type)


def get_view_transform(view: Op) -> ViewTransform | None:
    """Return the transform for the tensor op `view`, or None for a tensor.reshape whose sizes are not SSA values."""
    match view.name:
        case "tensor.extract_slice":
            return Subview(get_slice_parameters(view))
        case "tensor.collapse_shape":
            shape = get_shape(view.result.type)
            return Reshape(None if DYNAMIC in shape else shape, get_group_sizes(view))
        case "tensor.expand_shape":
            sizes = view.get_mixed_values("static_output_shape", view.operands[1:])
            return Reshape(prefer_static_sizes(view.result.type, sizes), get_group_sizes(view))
        case "tensor.reshape":
            reshape_sizes = find_reshape_sizes(view)
            return None if reshape_sizes is None else Reshape(reshape_sizes)
    return Cast()


def _infer_reassociated_layout(source: Layout, group_sizes: tuple[int, ...], shape: Shape) -> Layout | None:
    if len(shape) <= source.ranked_type.rank:
        return layouts.infer_collapse_layout(source, group_sizes, shape)
    return layouts.infer_expand_layout(source, group_sizes, shape)
