"""The common actions of plan ops, and the emission of a plan as memref ops."""

from dataclasses import dataclass

from eqsat.dialects.enodes import Window
from eqsat.dialects.linalg import create_fill
from eqsat.ir import attributes
from eqsat.ir.attributes import Attribute
from eqsat.ir.operation import Block, Op, Value, create_op
from eqsat.ir.types import Type, get_element_type
from eqsat.transforms.bufferize import layouts
from eqsat.transforms.bufferize.builder import Builder, get_value, set_results
from eqsat.transforms.bufferize.plan import Buffer, PlanOp


@dataclass(slots=True)
class Alloc:
    buffer: Buffer
    size_source: Buffer | None = None
    """For an unranked buffer, another one with the same sizes."""

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        buffer = self.buffer
        assert buffer.memref_type
        if self.size_source:
            buffer.value = builder.emit_unranked_alloc(buffer.memref_type, get_value(self.size_source))
        else:
            buffer.value = builder.emit_alloc(buffer.memref_type, builder.emit_valid_sizes(buffer))


@dataclass(slots=True)
class Dealloc:
    buffer: Buffer

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        builder.emit_op("memref.dealloc", get_value(self.buffer))


@dataclass(slots=True)
class View:
    """Derives `buffer` from its parent."""

    buffer: Buffer

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        view, parent = self.buffer, self.buffer.parent
        assert view.transform and view.layout and parent and parent.layout
        view.value = view.transform.emit(builder, get_value(parent), parent.layout, view.layout)


@dataclass(slots=True)
class Bind:
    """Makes `buffer` another name of `memref`, and emits nothing."""

    buffer: Buffer
    memref: Value | Buffer

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        self.buffer.value = get_value(self.memref)


@dataclass(slots=True)
class Dim:
    buffer: Buffer
    axis: int
    result: Value

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        operands = [get_value(self.buffer), builder.emit_index(self.axis)]
        set_results(builder.append(create_op("memref.dim", operands, location=builder.location)), [self.result])


@dataclass(slots=True)
class Fill:
    element: Value | Attribute
    buffer: Buffer

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        element = self.element
        if isinstance(element, Attribute):
            element_type = get_element_type(self.buffer.tensor_type)
            element = builder.emit_value("arith.constant", (), element_type, {"value": element})
        builder.append(create_fill(element, get_value(self.buffer), [], builder.location))


@dataclass(slots=True)
class Copy:
    source: Buffer
    target: Value | Buffer

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        builder.emit_copy(get_value(self.source), get_value(self.target))


@dataclass(slots=True)
class CopySlices:
    """Copies the elements in `slices` to the same indices of `target`."""

    source: Buffer
    target: Buffer
    slices: list[Window]

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        for window in self.slices:
            subviews = []
            for buffer in (self.source, self.target):
                assert buffer.layout
                view_type = layouts.infer_subview_layout(buffer.layout, window).type
                subviews.append(builder.emit_strided_view("memref.subview", get_value(buffer), view_type, *window[:3]))
            builder.emit_copy(*subviews)


@dataclass(slots=True)
class Keep:
    """Emits the source op unchanged."""

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        builder.append(plan_op.source)


@dataclass(slots=True)
class Rebuild:
    """Emits the op `name` with the source op's attributes, and the plan op's operands, results and regions."""

    name: str

    def emit(self, plan_op: PlanOp, builder: Builder) -> None:
        rebuild_op(plan_op, self.name, builder)


def rebuild_op(plan_op: PlanOp, name: str, builder: Builder) -> Op:
    """Append and return the op that `Rebuild` describes."""
    source = plan_op.source
    new_op = create_op(name, map(get_value, plan_op.operands), (), source.attributes, (), source.location)
    added_count = len(new_op.operands) - len(source.operands)
    if added_count and "operandSegmentSizes" in source.attributes:
        # Only the initial values of a loop are added or removed, and they are its last operand group.
        *group_sizes, initial_count = source.get("operandSegmentSizes")
        segment_sizes = attributes.create_segment_sizes(*group_sizes, initial_count + added_count)
        new_op.attributes = {**source.attributes, **segment_sizes}
    new_op.maps = source.maps
    new_op.successors = [builder.block_map[successor] for successor in source.successors]
    set_results(new_op, [_create_value(result) for result in plan_op.results])
    if _list_types(new_op) == _list_types(source):
        new_op.original = source.original
    new_op.regions = emit_regions(plan_op, builder) if plan_op.regions else source.regions
    return builder.append(new_op)


def emit_regions(owner: PlanOp, outer_builder: Builder) -> list[list[Block]]:
    """Emit the blocks of `owner`, and return them as regions."""
    builders = {block: outer_builder.create_nested() for block in owner.list_blocks()}
    for source_region, region in zip(owner.source.regions, owner.regions, strict=True):
        for source_block, block in zip(source_region, region, strict=True):
            new_block = outer_builder.block_map[source_block] = builders[block].block
            new_block.arguments = [_create_value(argument) for argument in block.arguments]
    for block, builder in builders.items():
        for plan_op in block.ops:
            if plan_op.action:
                builder.location = plan_op.source.location
                plan_op.action.emit(plan_op, builder)
    return [[builders[block].block for block in region] for region in owner.regions]


def _list_types(op: Op) -> list[Type]:
    return [value.type for value in (*op.operands, *op.results)]


def _create_value(definition: Value | Buffer) -> Value:
    """Return the SSA value for a result or a block argument of the plan."""
    if isinstance(definition, Buffer):
        assert definition.layout
        definition.value = Value(definition.layout.type)
    return get_value(definition)
