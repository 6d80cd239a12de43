"""What the importers share: running the conversion passes of the IREE wheel, and reporting their failures."""

import re
from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from iree.compiler import ir, passmanager
from numpy.typing import NDArray

from eqsat.ir.operation import Op, parse_location
from eqsat.support.errors import ErrorCode, InputError

UNSIGNED_ATTRIBUTE = "eqsat.unsigned"
"""Marks an argument or result whose integer type was unsigned before the import made it signless."""
NAME_ATTRIBUTE = "eqsat.name"
"""The name that an argument or result has in an ONNX model."""

MIN_WEIGHT_ELEMENTS = 1024
"""A constant with fewer elements may be a shape, an axis or a scalar, whose value the conversions need."""
_MAX_MESSAGE_LENGTH = 400
_CALL_TARGET = re.compile(r'[{ ](?:call_target_)?name = "([^"]+)"')
_OP_NAME = re.compile(r"""['"](\w+\.[\w.]+)['"]""")


@dataclass(frozen=True)
class Importer:
    dialects: frozenset[str]
    convert: Callable[[Any], None]
    """Converts the ops of `dialects` in an `ir.Module`, in place. It must be picklable."""
    corrections: Sequence[Callable[[Op], None]] = ()
    """Each changes the converted program where the passes depart from the semantics of the source framework."""


class UnsupportedOpError(Exception):
    """Raised in the child process. `convert_module` turns it into an `InputError`."""

    def __init__(self, op_name: str, location: object, reason: str = "") -> None:
        super().__init__(op_name, str(location), reason)


def create_import_error(name: str, op_name: str, location: object, reason: str = "") -> InputError:
    """Return the error for an op of the input `name`. An ONNX node has a name in place of a line number."""
    source_location = parse_location(location)
    node_name = None if source_location else re.search(r'"(.+?)"', str(location))
    subject = f"'{op_name}'" if op_name else "this program"
    if node_name:
        subject += f" (node '{node_name[1]}')"
    reason = reason or "the importer has no conversion for this op with these operands and attributes"
    return InputError(f"cannot import {subject}: {reason}", source_location or name, code=ErrorCode.CANNOT_IMPORT)


def run_passes(module: Any, *passes: str) -> None:
    """Run `passes` on `module`. If one fails, raise `UnsupportedOpError` for the op that it reports."""
    try:
        passmanager.PassManager.parse(f"builtin.module({','.join(passes)})").run(module.operation)
    except ir.MLIRError as error:
        diagnostic = error.error_diagnostics[0]
        reason = diagnostic.message.partition("\n")[0][:_MAX_MESSAGE_LENGTH]
        # The diagnostic or its note prints the op in generic form.
        text = " ".join(entry.message for entry in (diagnostic, *diagnostic.notes))
        op_name = _CALL_TARGET.search(text) or _OP_NAME.search(text)
        is_illegal = reason.startswith("failed to legalize operation")
        raise UnsupportedOpError(
            op_name[1] if op_name else "", diagnostic.location, "" if is_illegal else reason
        ) from None


def on_functions(*passes: str) -> str:
    return f"func.func({','.join(passes)})"


def walk_operations(root: Any) -> Iterator[Any]:
    """The operations inside `root`, in the order of the text."""
    for region in root.regions:
        for block in region.blocks:
            for op in block.operations:
                yield op.operation
                yield from walk_operations(op.operation)


def get_source_name(op: Any) -> str:
    """`torch.operator` stands for any ONNX or PyTorch operator that the torch dialect does not define."""
    return str(op.attributes["name"].value if op.name == "torch.operator" else op.name)


def create_elements_attribute(array: NDArray[Any], tensor_type: Any) -> Any:
    """A weight becomes a resource, which MLIR neither hashes nor folds."""
    raw_data = array.ravel().view("u1")
    if array.size >= MIN_WEIGHT_ELEMENTS:
        return ir.DenseResourceElementsAttr.get_from_buffer(raw_data, "weight", tensor_type)
    return ir.DenseElementsAttr.get(raw_data, type=tensor_type)


def get_signature_attributes(function: Any, key: str) -> list[Any]:
    """Return the dictionary of each argument if `key` is `arg_attrs`, and of each result if it is `res_attrs`."""
    function_type = function.attributes["function_type"].value
    count = len(function_type.inputs if key == "arg_attrs" else function_type.results)
    return list(function.attributes[key]) if key in function.attributes else [ir.DictAttr.get({})] * count


def add_signature_attribute(function: Any, key: str, index: int, name: str, value: Any) -> None:
    """Add `name = value` to entry `index` of the `arg_attrs` or `res_attrs` (`key`) of `function`."""
    entries = get_signature_attributes(function, key)
    entries[index] = ir.DictAttr.get({entry.name: entry.attr for entry in entries[index]} | {name: value})
    function.attributes[key] = ir.ArrayAttr.get(entries)


def mark_unsigned_types(module: Any) -> None:
    """The StableHLO conversion keeps an unsigned type in the attribute `iree.abi.encoding`."""
    for function in module.body.operations:
        if function.operation.name != "func.func":
            continue
        function_type = function.attributes["function_type"].value
        for key, signature in (("arg_attrs", function_type.inputs), ("res_attrs", function_type.results)):
            for index, entry in enumerate(get_signature_attributes(function, key)):
                encodings = [named.attr for named in entry if named.name == "iree.abi.encoding"]
                if re.search(r"[<x,]ui\d+>", str((*encodings, signature[index])[0])):
                    add_signature_attribute(function, key, index, UNSIGNED_ATTRIBUTE, ir.UnitAttr.get())
