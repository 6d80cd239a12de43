"""One MLIR module with its context: parse it, read it as a program, and write programs back."""

import codecs
import re
from typing import Any

from iree.compiler import ir

from eqsat.ir.attributes import Attribute
from eqsat.ir.operation import Op
from eqsat.ir.types import Type
from eqsat.mlir import diagnostics
from eqsat.mlir.bindings import enter_context
from eqsat.mlir.bytecode import check_producer, parse_bytecode
from eqsat.mlir.metadata import attach_metadata, split_metadata
from eqsat.mlir.parsing import parse_attribute, parse_text
from eqsat.mlir.reader import Reader
from eqsat.mlir.screening import BYTECODE_MAGIC, screen_input
from eqsat.mlir.source_map import SourceMap
from eqsat.mlir.writer import Writer
from eqsat.support.errors import ErrorCode, InputError, InternalError

type Source = str | bytes | ir.Module
"""MLIR text, the bytes of a text or bytecode file, or a module of the bindings."""


class Document:
    """A verified module. A module that the caller passes in is never changed."""

    def __init__(
        self,
        source: Source,
        name: str = "<input>",
        *,
        allow_unregistered: bool = False,
        first_line: int = 1,
        context: Any = None,
    ) -> None:
        """Text is parsed in `context` where that changes nothing, which saves loading the dialects again."""
        # A file's name need not be UTF-8, and a location's must.
        self.name = name = name.encode(errors="replace").decode()
        self._source_map = SourceMap(name, first_line)
        self._reader = Reader(self._source_map)
        self.metadata: dict[str, bytes] = {}
        """What `write` passes on to the printer, under the keys of `eqsat.mlir.metadata`."""
        source = source.encode(errors="surrogateescape") if isinstance(source, str) else source
        if not isinstance(source, bytes):
            self.context: Any = source.context
        elif context and context.allow_unregistered_dialects == allow_unregistered and not _may_hold_blobs(source):
            self.context = context
        else:
            # It loads every dialect now, because some, such as `index`, exist only as dependencies of others.
            self.context = ir.Context()
            self.context.enable_multithreading(False)
            self.context.allow_unregistered_dialects = allow_unregistered
        try:
            with enter_context(self.context):
                if isinstance(source, bytes):
                    check_producer(source, name)
                    screen_input(source, name, first_line)
                    self._module, self.metadata = (
                        parse_bytecode(source)
                        if source.startswith(BYTECODE_MAGIC)
                        else parse_text(source.removeprefix(codecs.BOM_UTF8), self._source_map)
                    )
                else:
                    self._module = source
                    source.operation.verify()
                self.metadata |= split_metadata(self._module.operation.location)[1]
                self.program: Op = self._reader.read_program(self._module)
        except ir.MLIRError as error:
            raise diagnostics.convert_mlir_error(error, self._source_map) from None
        except RecursionError:
            raise InputError("an attribute or a type is nested too deep", name, code=ErrorCode.INPUT_LIMIT) from None
        except RuntimeError as error:
            if "conversion error" not in str(error):
                raise
            raise InputError("a name in the input is not UTF-8 text", name) from None

    def parse_attribute(self, text: str) -> Attribute:
        """Return the attribute whose MLIR text or handle is `text`."""
        try:
            with enter_context(self.context):
                handle = self._reader.attribute_handles.get(text)
                return self._reader.read_attribute(parse_attribute(text) if handle is None else handle)
        except ir.MLIRError as error:
            raise diagnostics.convert_mlir_error(error, SourceMap(f"the attribute {text}")) from None

    def create_elements(self, data: Any, element: Type) -> Attribute:
        """Return a `dense` attribute with the bytes of the contiguous NumPy array `data`, as elements of `element`."""
        with enter_context(self.context):
            element_type = ir.Type.parse(element.text)
            return self._reader.read_attribute(ir.DenseElementsAttr.get(data, type=element_type, shape=data.shape))

    def format_hidden_properties(self, op: Op) -> str:
        """Return a text that differs for two ops without regions whose properties differ.

        It is empty if every property is also an attribute of `op`, so that rules can match the attributes alone.
        """
        if op.original is None:
            return ""
        with enter_context(self.context):
            # An op that is printed in place numbers every value of its function first.
            detached = op.original.clone(ip=False).operation
            text = detached.get_asm(print_generic_op_form=True, use_local_scope=True, assume_verified=True)
            detached.erase()
            match = re.search(r"\) <(.*)>", text, re.DOTALL)
            if match is None or _are_properties_attributes(text[match.start(1) :], op.original.attributes):
                return ""
        return match[1]

    def write(self, program: Op) -> Any:
        """Return a new, verified `ir.Module` in this document's context."""
        try:
            with enter_context(self.context):
                module = Writer(self._reader).write_module(program)
                module.operation.verify()
                module.operation.location = attach_metadata(module.operation.location, self.metadata)
        except ir.MLIRError as error:
            raise InternalError(
                "the output does not verify",
                code=ErrorCode.INVALID_OUTPUT,
                details=str(diagnostics.convert_mlir_error(error, self._source_map)),
            ) from None
        return module


def _are_properties_attributes(text: str, op_attributes: Any) -> bool:
    """Return whether `text` starts with a dictionary of properties, each of which is also in `op_attributes`."""
    try:
        # If a value contains the closing delimiter, this prefix does not parse, and the properties count as hidden.
        properties = ir.DictAttr(ir.Attribute.parse(text.partition("}> ")[0] + "}"))
    except ir.MLIRError, ValueError:
        return False
    entries = (properties[index] for index in range(len(properties)))
    return all(entry.name in op_attributes and op_attributes[entry.name] == entry.attr for entry in entries)


def _may_hold_blobs(data: bytes) -> bool:
    """A context renames a `dense_resource` blob whose name it has seen before."""
    return data.startswith(BYTECODE_MAGIC) or b"dense_resource" in data or b"{-#" in data
