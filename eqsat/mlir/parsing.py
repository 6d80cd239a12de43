"""Parsing the text of MLIR 22 or MLIR 24 with the bindings."""

import re
from typing import Any

from iree.compiler import ir

from eqsat.mlir.metadata import EXTERNAL_RESOURCES, MLIR_VERSION
from eqsat.mlir.names import has_property
from eqsat.mlir.scanner import COMMENT, SPACE, STRING, list_entries
from eqsat.mlir.screening import screen_aliases
from eqsat.mlir.source_map import SourceMap
from eqsat.mlir.upgrade import plan_upgrade
from eqsat.mlir.versions import find_mlir_24_feature
from eqsat.support.errors import InputError

_MISPLACED_PROPERTY = re.compile(r"inherent attribute '(\w\w+)' cannot be parsed from attr-dict")
# A brace after one of these characters opens a dictionary inside an attribute, not that of an op.
_BRACE = re.compile(rb"%s|%s|[=\[,<(]%s\{|(\{)(?=%s[\w\"])" % (STRING, COMMENT, SPACE, SPACE))


def parse_text(original: bytes, source_map: SourceMap) -> tuple[Any, dict[str, bytes]]:
    """Return the module, and the metadata that its output needs. `source_map` receives the changes to columns."""
    upgrade = plan_upgrade(original)
    for (op_name, key), position in upgrade.properties.items():
        if not has_property(op_name, key):
            location = source_map.get_location(original, position)
            raise InputError(f"'{op_name}' has no property '{key}'", location)
    module = _parse_module(source_map.apply_edits(original, upgrade.edits), source_map.name)
    metadata = {}
    if upgrade.has_mlir_24_spelling or find_mlir_24_feature(module):
        metadata[MLIR_VERSION] = b"24"
    if upgrade.external_resources:
        metadata[EXTERNAL_RESOURCES] = upgrade.external_resources
    return module, metadata


def parse_attribute(text: str) -> Any:
    data = text.encode()
    return ir.Attribute.parse(SourceMap(text).apply_edits(data, plan_upgrade(data).edits).decode())


def _parse_module(text: bytes, name: str) -> Any:
    """MLIR 22 accepts any property in the attribute dictionary, as in `arith.addf %a, %b {fastmath = ...}`.

    Each key that MLIR 24 refuses there is parsed under a placeholder name, and then set on its ops.
    """
    keys_by_placeholder: dict[str, str] = {}
    errors = []
    renamed_count = 0
    while True:
        screen_aliases(text, name)
        try:
            module = ir.Module.parse(text)
            break
        except ir.MLIRError as error:
            misplaced = _MISPLACED_PROPERTY.search(str(error))
            if not misplaced or (placeholder := f"{misplaced[1][:-1]}$") in keys_by_placeholder:
                raise
            errors.append(error)
            keys_by_placeholder[placeholder] = misplaced[1]
            text, count = _rename_key(text, misplaced[1], placeholder)
            renamed_count += count
    if errors:
        if _restore_keys(module, keys_by_placeholder) != renamed_count:
            raise errors[0]
        module.operation.verify()
    return module


def _rename_key(text: bytes, key: str, placeholder: str) -> tuple[bytes, int]:
    """Rename `key` in the attribute dictionary of every op. `placeholder` has the same length, so no column moves."""
    renamed = bytearray(text)
    count = 0
    for brace in _BRACE.finditer(text):
        for entry in list_entries(text, brace.start(1)) if brace[1] else ():
            if entry.key == key:
                start = text.index(key.encode(), entry.start)
                renamed[start : start + len(key)] = placeholder.encode()
                count += 1
    return bytes(renamed), count


def _restore_keys(module: Any, keys_by_placeholder: dict[str, str]) -> int:
    """Return how many attributes were restored. An op ignores a property's value that has the wrong type."""
    count = 0

    def restore_op(op: Any) -> Any:
        nonlocal count
        attributes = op.attributes
        for placeholder, key in keys_by_placeholder.items():
            if placeholder in attributes:
                value = attributes[key] = attributes[placeholder]
                del attributes[placeholder]
                count += key in attributes and attributes[key] == value
        return ir.WalkResult.ADVANCE

    module.operation.walk(restore_op)
    return count
