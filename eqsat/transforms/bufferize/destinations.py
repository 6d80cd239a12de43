"""Rewrites each materialization and to_buffer that names memory to use that memref. See `analysis/memory.py`.

This runs before saturation, because rules treat tensors as values and may replace any destination.
"""

from collections import defaultdict
from typing import NamedTuple

from eqsat.analysis.aliases import AliasGraph, Edge, EdgeKind
from eqsat.analysis.memory import MATERIALIZE, RESOLVED, TO_BUFFER, TO_TENSOR
from eqsat.dialects import control, get_definition
from eqsat.dialects.definition import ViewKind
from eqsat.ir import attributes
from eqsat.ir.attributes import UNIT, Attributes
from eqsat.ir.operation import Op, Value, clone_op, create_op, walk
from eqsat.ir.types import BOOL, DYNAMIC, INDEX, MemRefType, TensorType, Type, get_shape, is_memref, is_tensor
from eqsat.support.errors import InputError
from eqsat.transforms.bufferize import layouts
from eqsat.transforms.bufferize.builder import Builder, Globals
from eqsat.transforms.bufferize.diagnostics import create_bufferization_error
from eqsat.transforms.bufferize.inlining import inline_boundary_calls
from eqsat.transforms.bufferize.use_def import ALLOC_TENSOR
from eqsat.transforms.bufferize.views import Cast, get_view_transform

ARGUMENT_BUFFER = "eqsat.argument_buffer"
"""Marks the to_buffer that is a writable argument's own buffer. It is true if a reshape needs that contiguous."""


class _TensorSubset(NamedTuple):
    """The part of the storage of the tensor `root` that the view ops `views` select."""

    root: Value
    views: tuple[Op, ...] = ()


def resolve_destinations(program: Op) -> Op:
    """Return `program` if it has nothing to resolve, and otherwise a rewritten copy."""
    if not any(_is_unresolved(op) or _is_memref_producing_call(op) for op in walk(program)):
        return program
    program = clone_op(program, {})
    inline_boundary_calls(program)
    _Resolver(program).run()
    return program


def _is_memref_producing_call(op: Op) -> bool:
    return op.name in control.CALLS and any(is_memref(result.type) for result in op.results)


def _is_unresolved(op: Op) -> bool:
    if RESOLVED in op.attributes:
        return False
    if op.name in (TO_BUFFER, MATERIALIZE):
        return is_tensor(op.operands[-1].type)
    return (
        bool(op.get_operand_groups()[1])
        if op.name == ALLOC_TENSOR
        else op.name == "tensor.pad" and "nofold" in op.attributes
    )


class _Resolver:
    def __init__(self, program: Op) -> None:
        self._program, self._graph = program, AliasGraph(program)
        self._globals = Globals(program)
        self._replacements: dict[Op, list[Op]] = {}
        self._value_map: dict[Value, Value] = {}
        self._public_arguments = {
            argument: (function, index)
            for function in walk(program)
            if function.name in control.FUNCTIONS and function.regions[0] and control.is_public(function)
            for index, argument in enumerate(function.body.arguments)
        }
        self._argument_buffers: dict[Value, Value] = {}

    def run(self) -> None:
        ops = list(filter(_is_unresolved, walk(self._program)))
        subsets = {
            op: subset for op in ops if op.name in (TO_BUFFER, MATERIALIZE) and (subset := self._find_named_subset(op))
        }
        prologues = self._expose_arguments(subsets)
        for op in ops:
            if op.name == "tensor.pad":
                self._allocate_pad(op)
            elif not (op in subsets and self._use_memref(op, subsets[op])):
                op.attributes = {**op.attributes, **self._inherit_memory_space(op), RESOLVED: UNIT}
                op.original = None if op.name == ALLOC_TENSOR else op.original
        for block in self._graph.owner_of:
            block.ops = [new_op for op in block.ops for new_op in self._replacements.get(op, [op])]
        for op in walk(self._program):
            op.operands = [self._value_map.get(value, value) for value in op.operands]
        for function, prologue in prologues.items():
            function.body.ops[:0] = prologue

    def _is_donated(self, tensor: Value) -> bool:
        return tensor in self._public_arguments and control.is_donated(*self._public_arguments[tensor])

    def _find_named_subset(self, op: Op) -> _TensorSubset | None:
        """Return the subset of memory that `op` must use, if any. Raises InputError if that is impossible."""
        subsets = self._trace(op.operands[-1], through_updates=op.name == MATERIALIZE)
        loads = [subset.root.op for subset in subsets if subset.root.op and subset.root.op.name == TO_TENSOR]
        is_writable = any("writable" in load.attributes for load in loads)
        subset = subsets[0] if len(subsets) == 1 and self._is_visible(subsets[0], op) else None
        if op.name == TO_BUFFER and "read_only" in op.attributes:
            return subset if loads else None
        if op.name == MATERIALIZE and loads and not is_writable:
            raise _create_destination_error(op, "it is a bufferization.to_tensor without 'writable'")
        if subset and (is_writable or (self._is_donated(subset.root) and isinstance(subset.root.type, TensorType))):
            return subset
        if is_writable:
            raise _create_destination_error(op, "which memref it names depends on control flow")
        is_argument = any(subset.root in self._public_arguments for subset in subsets)
        if op.name == MATERIALIZE and is_argument and not self._graph.users.get(op.result):
            raise _create_destination_error(
                op, f"it is not a ranked argument marked {control.WRITABLE} = true on every path"
            )
        return None

    def _trace(self, tensor: Value, *, through_updates: bool) -> list[_TensorSubset]:
        """Return the subsets that `tensor` may denote. Of several for one root, only two are kept."""

        def is_followed(edge: Edge) -> bool:
            if edge.kind is EdgeKind.DESTINATION:
                return through_updates or edge.op.name == MATERIALIZE
            return edge.kind is not EdgeKind.CALL

        subsets: dict[Value, list[_TensorSubset]] = {
            source: [] for source in self._graph.find_sources([tensor], EdgeKind.CALL)
        }
        worklist = [
            (value, _TensorSubset(value))
            for value in subsets
            if not any(map(is_followed, self._graph.incoming.get(value, ())))
        ]
        while worklist:
            value, subset = worklist.pop()
            if subset in subsets[value] or sum(other.root is subset.root for other in subsets[value]) > 1:
                continue
            subsets[value].append(subset)
            for edge in self._graph.outgoing.get(value, ()):
                if edge.target in subsets and is_followed(edge):
                    views = (*subset.views, edge.op) if edge.kind is EdgeKind.VIEW else subset.views
                    worklist.append((edge.target, _TensorSubset(subset.root, views)))
        return subsets[tensor]

    def _is_visible(self, subset: _TensorSubset, user: Op) -> bool:
        """Return whether `user` can refer to the operands of the ops that define `subset`."""
        graph = self._graph
        blocks = [graph.block_of[op] for op in graph.list_ancestors(user) if op in graph.block_of]
        visible = {
            peer for block in blocks for region in graph.owner_of[block].regions if block in region for peer in region
        }
        return all(graph.block_of[op] in visible for op in (subset.root.op, *subset.views) if op)

    def _expose_arguments(self, subsets: dict[Op, _TensorSubset]) -> dict[Op, list[Op]]:
        """Replace each named argument by a to_tensor of its buffer, and return those ops by function."""
        prologues: dict[Op, list[Op]] = defaultdict(list)
        for argument in dict.fromkeys(subset.root for subset in subsets.values() if subset.root.op is None):
            uses = {op: subset for op, subset in subsets.items() if subset.root is argument}
            is_reshaped = any(
                get_definition(view.name).view is ViewKind.RESHAPE for subset in uses.values() for view in subset.views
            )
            buffer_type = layouts.get_fully_dynamic_type(argument.type)
            if is_reshaped or any(op.name == TO_BUFFER and not _has_dynamic_layout(op.result.type) for op in uses):
                buffer_type = layouts.get_identity_type(argument.type)
            function = self._public_arguments[argument][0]
            marks = {ARGUMENT_BUFFER: attributes.create_integer(is_reshaped, BOOL), RESOLVED: UNIT}
            buffer = create_op(TO_BUFFER, [argument], [buffer_type], marks, location=function.location)
            load = create_op(TO_TENSOR, buffer.results, [argument.type], {"writable": UNIT}, location=function.location)
            prologues[function] += [buffer, load]
            self._argument_buffers[argument], self._value_map[argument] = buffer.result, load.result
        return prologues

    def _use_memref(self, op: Op, subset: _TensorSubset) -> bool:
        """Replace `op` by ops on the memref of `subset`. Returns False if `op` has to make a copy instead."""
        builder = Builder(self._globals)
        builder.location = op.location
        load = subset.root.op
        memref = load.operands[0] if load else self._argument_buffers[subset.root]
        layout = layouts.get_layout(memref.type)
        transforms = [(get_view_transform(view), view.result.type) for view in subset.views]
        if op.name == TO_BUFFER:
            transforms.append((Cast(op.result.type), op.operands[0].type))
        for transform, tensor_type in transforms:
            is_strided = not isinstance(getattr(layout.type, "layout", None), str)
            view_layout = transform.infer_layout(layout, tensor_type) if transform and is_strided else None
            if op.name == TO_BUFFER and tensor_type is op.operands[0].type and layout.type is op.result.type:
                view_layout = view_layout or layout
            if transform is None or view_layout is None:
                if op.name == TO_BUFFER and "read_only" in op.attributes:
                    return False
                raise _create_destination_error(op, f"the layout of {layout.type} does not allow this view")
            memref, layout = transform.emit(builder, memref, layout, view_layout), view_layout
        if op.name == TO_BUFFER:
            # The cast keeps the result defined, in case another subset has it as its memref.
            cast = builder.append(create_op("memref.cast", [memref], location=op.location))
            cast.results, op.result.op = op.results, cast
        else:
            flags = {"writable": UNIT, **({"restrict": UNIT} if load and "restrict" in load.attributes else {})}
            builder.append(create_op(MATERIALIZE, [op.operands[0], memref], (), flags, location=op.location))
            if self._graph.users.get(op.result):
                self._value_map[op.result] = builder.emit_value(TO_TENSOR, [memref], op.result.type, flags)
        self._replacements[op] = builder.block.ops
        return True

    def _inherit_memory_space(self, op: Op) -> Attributes:
        """An alloc_tensor without a memory space takes that of the tensor that it copies."""
        if op.name != ALLOC_TENSOR or "memory_space" in op.attributes:
            return {}
        for source in self._graph.find_sources(op.get_operand_groups()[1], EdgeKind.CALL):
            if source.op and source.op.name == ALLOC_TENSOR and "memory_space" in source.op.attributes:
                return {"memory_space": source.op.attributes["memory_space"]}
            if (
                source.op
                and source.op.name == TO_TENSOR
                and (space := layouts.get_memory_space(source.op.operands[0].type))
            ):
                return {"memory_space": attributes.Attribute(space)}
        return {}

    def _allocate_pad(self, pad: Op) -> None:
        """Materialize a `nofold` pad in an allocation, which no rule removes."""
        builder = Builder(self._globals)
        builder.location, result = pad.location, pad.result
        pad.attributes = {name: value for name, value in pad.attributes.items() if name != "nofold"}
        builder.append(pad)
        pad.results = [Value(result.type, pad)]
        axes = [axis for axis, size in enumerate(get_shape(result.type)) if size == DYNAMIC]
        sizes = [builder.emit_value("tensor.dim", [pad.result, builder.emit_index(axis)], INDEX) for axis in axes]
        allocation = builder.emit_value(
            ALLOC_TENSOR, sizes, result.type, attributes.create_segment_sizes(len(sizes), 0, 0)
        )
        self._value_map[result] = builder.emit_value(
            MATERIALIZE, [pad.result, allocation], result.type, {RESOLVED: UNIT}
        )
        self._replacements[pad] = builder.block.ops


def _has_dynamic_layout(memref_type: Type) -> bool:
    return isinstance(memref_type, MemRefType) and memref_type is layouts.get_fully_dynamic_type(memref_type)


def _create_destination_error(op: Op, reason: str) -> InputError:
    operand = "destination" if op.name == MATERIALIZE else "operand"
    return create_bufferization_error(op, f"{op.name} cannot write to the buffer of its {operand}: {reason}")
