"""From `eqsat.ir` to a new module of the bindings."""

from contextlib import suppress
from dataclasses import replace
from typing import Any

from iree.compiler import ir

from eqsat.ir import affine, attributes
from eqsat.ir.attributes import Attribute
from eqsat.ir.operation import Block, Op, Region, Value
from eqsat.ir.types import Type, get_shape
from eqsat.mlir.metadata import NAMED_OP, attach_metadata
from eqsat.mlir.reader import Reader
from eqsat.mlir.versions import ELEMENTWISE, NAMED_OP_KINDS


class Writer:
    """Writes one program. Types and attributes that were read are written as the objects that they were read from."""

    def __init__(self, reader: Reader) -> None:
        self._types = reader.type_handles
        self._attributes = reader.attribute_handles
        self._values: dict[Value, Any] = {}
        self._blocks: dict[Block, Any] = {}
        self._placeholders: dict[Value, Any] = {}
        self._op_names: set[str] = set()
        self._unknown = ir.Location.unknown()
        self._scratch = ir.Module.create(self._unknown)

    def write_module(self, program: Op) -> Any:
        module = ir.Module.create(program.location or self._unknown)
        for name, attribute in program.attributes.items():
            module.operation.attributes[name] = self.write_attribute(attribute)
        self._write_block(module.body, program.body)
        for value, placeholder in self._placeholders.items():
            placeholder.replace_all_uses_with(self._values[value])
        return module

    def write_type(self, value_type: Type) -> Any:
        handle = self._types.get(value_type)
        if handle is None:
            handle = self._types[value_type] = ir.Type.parse(value_type.text)
        return handle

    def write_attribute(self, attribute: Attribute) -> Any:
        handle = self._attributes.get(attribute.text)
        if handle is None:
            value = attribute.value
            # The parts of an array or a dictionary may be handles, which have no text to parse.
            if isinstance(value, dict):
                handle = ir.DictAttr.get({name: self.write_attribute(item) for name, item in value.items()})
            elif isinstance(value, tuple) and attribute.text.startswith("["):
                handle = ir.ArrayAttr.get([self.write_attribute(item) for item in value])
            else:
                handle = ir.Attribute.parse(attribute.text)
            self._attributes[attribute.text] = handle
        return handle

    def _write_block(self, handle: Any, block: Block) -> None:
        insertion_point = ir.InsertionPoint(handle)
        values = self._values
        for op in block.ops:
            operands = [values[value] if value in values else self._get_placeholder(value) for value in op.operands]
            written = (
                self._create_op(op, operands, insertion_point)
                if op.original is None
                else self._clone_op(op, operands, handle)
            )
            values.update(zip(op.results, written.results, strict=True))

    def _create_op(self, op: Op, operands: list[Any], insertion_point: Any) -> Any:
        owner = op
        if op.name in NAMED_OP_KINDS:
            op = self._convert_to_elementwise(op)
        if op.name not in self._op_names:
            self._op_names.add(op.name)
            # Asking for a dialect loads it. The verifier reports a dialect that does not exist.
            with suppress(ValueError):
                ir.Context.current.get_dialect_descriptor(op.name.partition(".")[0])
        written = ir.Operation.create(
            op.name,
            [self.write_type(result.type) for result in op.results],
            operands,
            {name: self.write_attribute(attribute) for name, attribute in op.attributes.items()},
            [self._blocks[successor] for successor in op.successors],
            len(op.regions),
            op.location or self._unknown,
            insertion_point,
        ).operation
        for index, region in enumerate(op.regions):
            handle = written.regions[index]
            self._write_region(region, [self._append_block(handle, block, owner) for block in region])
        return written

    def _convert_to_elementwise(self, op: Op) -> Op:
        identity = attributes.create_map_attribute(affine.get_identity_map(len(get_shape(op.operands[-1].type))))
        properties = {
            "kind": Attribute(f"#linalg.elementwise_kind<{NAMED_OP_KINDS[op.name]}>"),
            "indexing_maps": attributes.create_array([identity] * len(op.operands)),
        }
        location = attach_metadata(op.location or self._unknown, {NAMED_OP: b""})
        return replace(op, name=ELEMENTWISE, attributes={**op.attributes, **properties}, location=location)

    def _append_block(self, region: Any, block: Block, owner: Op) -> Any:
        argument_types = [self.write_type(argument.type) for argument in block.arguments]
        locations = [argument.location or owner.location or self._unknown for argument in block.arguments]
        return region.blocks.append(*argument_types, arg_locs=locations)

    def _clone_op(self, op: Op, operands: list[Any], block: Any) -> Any:
        written = op.original.clone(ip=False).operation
        written.location = op.location or self._unknown
        block.append(written)
        for index, operand in enumerate(operands):
            written.operands[index] = operand
        for index, successor in enumerate(op.successors):
            written.successors[index] = self._blocks[successor]
        for index, region in enumerate(op.regions):
            handles = list(written.regions[index].blocks)
            self._clear_blocks(handles)
            self._write_region(region, handles)
        return written

    def _clear_blocks(self, blocks: list[Any]) -> None:
        """Erase the ops that were cloned into `blocks`."""
        stale = [op.operation for block in blocks for op in block]
        dummy = self._create_dummy_value(ir.IndexType.get())
        for op in stale:
            for result in op.results:
                result.replace_all_uses_with(dummy)
        for op in stale:
            op.erase()

    def _write_region(self, region: Region, handles: list[Any]) -> None:
        for block, handle in zip(region, handles, strict=True):
            self._blocks[block] = handle
            self._values.update(zip(block.arguments, handle.arguments, strict=True))
        for block, handle in zip(region, handles, strict=True):
            self._write_block(handle, block)

    def _get_placeholder(self, value: Value) -> Any:
        """Return a placeholder for `value`, which is used before its definition in the text."""
        if value not in self._placeholders:
            self._placeholders[value] = self._create_dummy_value(self.write_type(value.type))
        return self._placeholders[value]

    def _create_dummy_value(self, mlir_type: Any) -> Any:
        insertion_point = ir.InsertionPoint(self._scratch.body)
        return ir.Operation.create(
            "builtin.unrealized_conversion_cast", [mlir_type], loc=self._unknown, ip=insertion_point
        ).result
