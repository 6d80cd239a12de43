"""Appends memref ops to a block."""

import math
from collections.abc import Callable, Iterable, Sequence

from eqsat.ir import affine, attributes, types
from eqsat.ir.attributes import DYNAMIC_ENTRY, Attribute, Attributes
from eqsat.ir.operation import Block, Op, Value, create_op
from eqsat.ir.types import BOOL, DYNAMIC, INDEX, MemRefType, Type, get_element_type, get_shape
from eqsat.target import DEFAULT_TARGET, Target
from eqsat.transforms.bufferize.plan import Buffer, Size

_SIGNED_LESS, _UNSIGNED_LESS = 2, 6
"""Predicates of arith.cmpi."""


class Globals:
    """The read-only globals that bufferization adds to one module."""

    def __init__(self, module: Op) -> None:
        self.ops: list[Op] = []
        self._used_names = {op.get("sym_name") for op in module.body.ops}
        self._names: dict[Attribute, str] = {}

    def get_or_create(self, value: Attribute, memref_type: Type, alignment: int, location: object) -> str:
        """Return the name of the global whose initial value is `value`."""
        if value not in self._names:
            number = len(self._names)
            while f"__constant_{number}" in self._used_names:
                number += 1
            name = self._names[value] = f"__constant_{number}"
            self._used_names.add(name)
            element_alignment = types.get_alignment(get_element_type(memref_type))
            global_attributes = {
                "sym_name": attributes.create_string(name),
                "sym_visibility": attributes.create_string("private"),
                "type": attributes.create_type_attribute(memref_type),
                "initial_value": value,
                "constant": attributes.UNIT,
                "alignment": attributes.create_integer(max(alignment, element_alignment)),
            }
            self.ops.append(create_op("memref.global", attributes=global_attributes, location=location))
        return self._names[value]


class Builder:
    def __init__(self, module_globals: Globals, alignment: int = 1, target: Target = DEFAULT_TARGET) -> None:
        self.block = Block()
        self.location: object = None
        self.globals, self.alignment, self._target = module_globals, alignment, target
        self.block_map: dict[Block, Block] = {}
        """The new block for each block of the input. Nested builders share it."""
        self._index_constants: dict[int, Value] = {}

    def create_nested(self) -> Builder:
        """Return a builder for a new block."""
        nested = Builder(self.globals, self.alignment, self._target)
        nested.location, nested.block_map = self.location, self.block_map
        return nested

    def append(self, op: Op) -> Op:
        self.block.ops.append(op)
        return op

    def emit_value(
        self, name: str, operands: Iterable[Value], result_type: Type, op_attributes: Attributes | None = None
    ) -> Value:
        """Append an op with one result, and return the result."""
        return self.append(create_op(name, operands, [result_type], op_attributes, location=self.location)).result

    def emit_op(self, name: str, *operands: Value) -> None:
        """Append an op without results."""
        self.append(create_op(name, operands, location=self.location))

    def emit_integer(self, value: int, integer_type: Type) -> Value:
        constant_attributes = {"value": attributes.create_integer(value, integer_type)}
        return self.emit_value("arith.constant", (), integer_type, constant_attributes)

    def emit_index(self, size: Size) -> Value:
        if isinstance(size, Value):
            return size
        if size not in self._index_constants:
            self._index_constants[size] = self.emit_integer(size, INDEX)
        return self._index_constants[size]

    def emit_product(self, factors: Sequence[Size]) -> Size:
        """Return the product of `factors`, with the constants folded."""
        product: Size = math.prod(factor for factor in factors if isinstance(factor, int))
        if product == 0:
            return 0
        for factor in factors:
            if isinstance(factor, int):
                continue
            if product == 1:
                product = factor
            else:
                product = self.emit_value("arith.muli", [factor, self.emit_index(product)], INDEX)
        return product

    def emit_valid_sizes(self, buffer: Buffer) -> list[Size]:
        """Return the sizes with which to allocate `buffer`. Dynamic ones are zero unless its guard loops execute."""
        sizes = list(buffer.sizes)
        for loop in buffer.guard_loops:
            predicate = attributes.create_integer(_UNSIGNED_LESS if "unsignedCmp" in loop.attributes else _SIGNED_LESS)
            executes = self.emit_value("arith.cmpi", loop.operands[:2], BOOL, {"predicate": predicate})
            for index, size in enumerate(sizes):
                if isinstance(size, Value):
                    sizes[index] = self.emit_value("arith.select", [executes, size, self.emit_index(0)], INDEX)
        return sizes

    def emit_dynamic_sizes(self, shaped_type: Type, sizes: Sequence[Size]) -> list[Value]:
        """Return the entries of `sizes` for the dynamic dimensions of `shaped_type`."""
        pairs = zip(get_shape(shaped_type), sizes, strict=True)
        return [self.emit_index(size) for static_size, size in pairs if static_size == DYNAMIC]

    def emit_alloc(self, memref_type: Type, sizes: Sequence[Size], min_alignment: int = 1) -> Value:
        operands = self.emit_dynamic_sizes(memref_type, sizes)
        alignment = max(self.alignment, min_alignment, types.get_alignment(get_element_type(memref_type)))
        alloc_attributes = {"alignment": attributes.create_integer(alignment)}
        alloc_attributes |= attributes.create_segment_sizes(len(operands), 0)
        return self.emit_value("memref.alloc", operands, memref_type, alloc_attributes)

    def emit_element_count(self, unranked: Value, shape_buffer: Value | None = None) -> Value:
        """Return the number of elements of the memref `unranked`, and store its sizes in `shape_buffer` if given."""
        rank = self.emit_value("memref.rank", [unranked], INDEX)
        loop = self.create_nested()
        axis, element_count = loop.block.arguments = [Value(INDEX), Value(INDEX)]
        size = loop.emit_value("memref.dim", [unranked, axis], INDEX)
        if shape_buffer:
            loop.emit_op("memref.store", size, shape_buffer, axis)
        loop.emit_op("scf.yield", loop.emit_value("arith.muli", [element_count, size], INDEX))
        operands = [self.emit_index(0), rank, self.emit_index(1), self.emit_index(1)]
        return self.append(create_op("scf.for", operands, [INDEX], None, [[loop.block]], self.location)).result

    def emit_unranked_alloc(self, memref_type: Type, size_source: Value) -> Value:
        """Return a flat allocation, reshaped to the run-time sizes of the memref `size_source`."""
        rank = self.emit_value("memref.rank", [size_source], INDEX)
        shape_buffer = self.emit_alloc(types.get_memref_type((DYNAMIC,), INDEX), [rank])
        element_count = self.emit_element_count(size_source, shape_buffer)
        flat = self.emit_alloc(types.get_memref_type((DYNAMIC,), get_element_type(memref_type)), [element_count])
        result = self.emit_value("memref.reshape", [flat, shape_buffer], memref_type)
        self.emit_op("memref.dealloc", shape_buffer)
        return result

    def emit_copy(self, source: Value, target: Value) -> None:
        """Emit a memref.copy, or a linalg.copy if the memrefs are strided and large."""
        target_type = target.type
        is_strided = any(getattr(memref.type, "layout", None) for memref in (source, target))
        if not (
            is_strided
            and isinstance(target_type, MemRefType)
            and target_type.static
            and math.prod(target_type.shape) >= self._target.min_loop_copy_elements
        ):
            self.emit_op("memref.copy", source, target)
            return
        arguments = [Value(target_type.element), Value(target_type.element)]
        body = Block(arguments, [create_op("linalg.yield", arguments[:1], location=self.location)])
        segment_sizes = attributes.create_segment_sizes(1, 1)
        copy = self.append(create_op("linalg.copy", [source, target], (), segment_sizes, [[body]], self.location))
        copy.maps = (affine.get_identity_map(target_type.rank),) * 2

    def emit_cast(self, memref: Value, memref_type: Type) -> Value:
        return memref if memref.type is memref_type else self.emit_value("memref.cast", [memref], memref_type)

    def emit_strided_view(self, name: str, source: Value, view_type: Type, *parameters: Sequence[Size]) -> Value:
        """Emit a memref.subview or memref.reinterpret_cast. `parameters` are the offsets, sizes and strides."""
        view_attributes: dict[str, Attribute] = {}
        groups = [[entry for entry in entries if isinstance(entry, Value)] for entries in parameters]
        for key, entries in zip(("static_offsets", "static_sizes", "static_strides"), parameters, strict=True):
            static_entries = (DYNAMIC_ENTRY if isinstance(entry, Value) else entry for entry in entries)
            view_attributes[key] = attributes.create_integer_array(static_entries)
        view_attributes |= attributes.create_segment_sizes(1, *map(len, groups))
        operands = [source, *(value for group in groups for value in group)]
        return self.emit_value(name, operands, view_type, view_attributes)

    def emit_reinterpret_cast(self, source: Value, view_type: MemRefType, sizes: Sequence[Size]) -> Value:
        """Return a view with another shape of `source`, which has the identity layout."""
        sizes = [
            self.emit_index(size) if static_size == DYNAMIC else size
            for static_size, size in zip(view_type.shape, sizes, strict=True)
        ]
        strides = [self.emit_product(sizes[dim + 1 :]) for dim in range(view_type.rank)]
        # MLIR infers a dynamic stride outside a dimension of size zero.
        strides = [stride or self.emit_index(0) for stride in strides]
        return self.emit_strided_view("memref.reinterpret_cast", source, view_type, [0], sizes, strides)

    def emit_loop_nest(
        self, sizes: Sequence[Size], emit_body: Callable[[Builder, list[Value]], None], indices: Sequence[Value] = ()
    ) -> None:
        """Emit one scf.for for each of `sizes`, and call `emit_body` with the innermost builder and the indices."""
        if not sizes:
            emit_body(self, list(indices))
            return
        loop = self.create_nested()
        loop.block.arguments = [Value(INDEX)]
        loop.emit_loop_nest(sizes[1:], emit_body, [*indices, *loop.block.arguments])
        loop.emit_op("scf.yield")
        bounds = map(self.emit_index, (0, sizes[0], 1))
        self.append(create_op("scf.for", bounds, (), None, [[loop.block]], self.location))


def get_value(operand: Value | Buffer) -> Value:
    """Return the SSA value of `operand`. A buffer must have been emitted."""
    if isinstance(operand, Value):
        return operand
    assert operand.value
    return operand.value


def set_results(op: Op, results: list[Value]) -> None:
    """Make `op` define `results`. Scalars of the tensor program keep their identity, so their users need no update."""
    op.results = results
    for result in results:
        result.op = op
