"""Packing constant operands at compile time, into the layout in which the selected schedule reads them."""

import math
from collections.abc import Hashable, Sequence
from typing import Any

import numpy as np
from numpy.typing import NDArray

from eqsat.dialects.storage import MEMREF_RESHAPES
from eqsat.ir import attributes, types
from eqsat.ir.attributes import Elements
from eqsat.ir.operation import Op, Value, create_op, walk
from eqsat.ir.polynomial import ZERO
from eqsat.ir.types import MemRefType
from eqsat.kernels.nest import Access, LoopNest, Node
from eqsat.kernels.schedule import Schedule, get_constant_layout
from eqsat.mlir import Document
from eqsat.mlir.elements import UnreadableError, to_array
from eqsat.transforms.elaboration.ops import remove_dead_ops
from eqsat.transforms.loops.functions import KernelFunction, SymbolTable

_ALIGNMENT = 64


class ConstantPacker:
    """For the constant globals of one module."""

    def __init__(self, module: Op, symbols: SymbolTable, document: Document) -> None:
        self._module, self._symbols, self._document = module, symbols, document
        self._globals = {op.get("sym_name"): op for op in module.body.ops if op.name == "memref.global"}
        self._is_readable: dict[Op, bool] = {}
        self._packed_globals: dict[Hashable, Op] = {}
        self._replaced_globals: set[Op] = set()

    def find_global(self, value: Value) -> Op | None:
        """Return the constant global whose elements `value` views in their order, if its data is there."""
        while value.op and isinstance(value.type, MemRefType) and value.type.layout is None and value.type.static:
            if value.op.name == "memref.get_global":
                definition = self._globals.get(value.op.get("name"))
                return definition if definition and self._has_data(definition) else None
            if value.op.name not in MEMREF_RESHAPES:
                break
            value = value.op.operands[0]
        return None

    def _has_data(self, definition: Op) -> bool:
        elements = definition.get("initial_value")
        if "constant" not in definition.attributes or not isinstance(elements, Elements) or elements.splat:
            return False
        if definition not in self._is_readable:
            try:
                self._is_readable[definition] = _read_global(definition).size > 0
            except UnreadableError:
                self._is_readable[definition] = False
        return self._is_readable[definition]

    def pack_parameter(self, kernel: KernelFunction, node: Node, schedule: Schedule) -> Value:
        """Make every call pass the packed form of the constant that `node` loads, and return that parameter."""
        access, entry = node.definition, kernel.function.body
        assert isinstance(access, Access) and access.buffer.op
        parameter = access.buffer.op.operands[0]
        position = entry.arguments.index(parameter)
        entry.ops.remove(access.buffer.op)
        for block, call in kernel.calls:
            source = self.find_global(call.operands[position])
            assert source
            packed = self._get_packed_global(source, kernel.nest, node, schedule)
            op_attributes = {"name": attributes.create_symbol_ref(packed.get("sym_name"))}
            reference = create_op("memref.get_global", (), [packed.get("type")], op_attributes, location=call.location)
            block.ops.insert(block.ops.index(call), reference)
            call.operands[position], parameter.type = reference.result, reference.result.type
        return parameter

    def _get_packed_global(self, source: Op, nest: LoopNest, node: Node, schedule: Schedule) -> Op:
        assert isinstance(node.definition, Access)
        address, layout = node.definition.address, get_constant_layout(nest, node, schedule)
        strides = nest.get_static_strides(address)
        offset = address.substitute({loop.variable: ZERO for loop in nest.loops}).constant or 0
        dimensions = tuple((nest.loops[loop].extent.constant or 0, strides[loop] or 0) for loop in layout)
        tiling = (layout.index(schedule.vector_loop), schedule.tile[schedule.vector_loop])
        key = (source, offset, dimensions, tiling)
        if key not in self._packed_globals:
            data = _pack_array(_read_global(source).reshape(-1), offset, dimensions, *tiling)
            element = node.definition.element
            op_attributes = {
                "sym_name": attributes.create_string(self._symbols.create_name("packed")),
                "sym_visibility": attributes.create_string("private"),
                "type": attributes.create_type_attribute(types.get_memref_type(data.shape, element)),
                "initial_value": self._document.create_elements(data, element),
                "constant": attributes.UNIT,
                "alignment": attributes.create_integer(_ALIGNMENT),
            }
            self._packed_globals[key] = create_op("memref.global", attributes=op_attributes, location=source.location)
            self._replaced_globals.add(source)
        return self._packed_globals[key]

    def update_module(self) -> None:
        """Add the packed globals, and erase those that they have left without a use."""
        if not self._packed_globals:
            return
        remove_dead_ops(self._module, lambda op: op.name == "memref.get_global" or op.name in MEMREF_RESHAPES)
        references = [
            attribute for op in walk(self._module) for attribute in op.attributes.values() if "@" in attribute.text
        ]
        referenced_names = {reference.value for reference in references if isinstance(reference.value, str)}
        nested_references = " ".join(reference.text for reference in references if not isinstance(reference.value, str))
        unused = {
            op
            for op in self._replaced_globals
            if op.get("sym_visibility") == "private"
            and op.get("sym_name") not in referenced_names
            and op.attributes["sym_name"].text.strip('"') not in nested_references
        }
        self._module.body.ops = [
            *self._packed_globals.values(),
            *(op for op in self._module.body.ops if op not in unused),
        ]


def _read_global(definition: Op) -> NDArray[Any]:
    return to_array(definition.attributes["initial_value"], definition.get("type"))


def _pack_array(
    flat: NDArray[Any], offset: int, dimensions: Sequence[tuple[int, int]], tiled_axis: int, tile_size: int
) -> NDArray[Any]:
    """Gather the box with these sizes and strides, and move tiles of `tiled_axis`, padded with zeros, innermost."""
    shape = [size for size, _ in dimensions]
    strides = [stride * flat.itemsize for _, stride in dimensions]
    flat = np.ascontiguousarray(flat).view(f"u{flat.itemsize}")
    box = np.ndarray(shape, flat.dtype, flat, offset * flat.itemsize, strides)
    padding = [(0, -size % tile_size if axis == tiled_axis else 0) for axis, size in enumerate(shape)]
    if shape[tiled_axis] % tile_size:
        box = np.pad(box, padding)
    tile_count = math.ceil(shape[tiled_axis] / tile_size)
    tiled = box.reshape(*shape[:tiled_axis], tile_count, tile_size, *shape[tiled_axis + 1 :])
    return np.ascontiguousarray(np.moveaxis(tiled, tiled_axis + 1, -1)).reshape(-1)
