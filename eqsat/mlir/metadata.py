"""Facts about the input's spelling that a module of the bindings cannot hold.

They are kept in fused locations, which survive cloning and bytecode, and which no pass or verifier interprets.
Printing removes them.
"""

from collections.abc import Mapping
from typing import Any

from iree.compiler import ir

NAMED_OP = "eqsat.named_op"
"""On a `linalg.elementwise` that stands for a named op of MLIR 22."""
MLIR_VERSION = "eqsat.mlir_version"
"""On a module whose input needed MLIR 24."""
EXTERNAL_RESOURCES = "eqsat.external_resources"
"""On a module: the text of the input's `external_resources` sections."""
_KEYS = frozenset({NAMED_OP, MLIR_VERSION, EXTERNAL_RESOURCES})


def format_resources(resources: bytes) -> bytes:
    """Return the text that follows a module whose `EXTERNAL_RESOURCES` are `resources`."""
    return b"\n{-#\n  %s\n#-}\n" % resources


def attach_metadata(location: Any, metadata: Mapping[str, bytes]) -> Any:
    if not metadata:
        return location
    dictionary = ir.DictAttr.get({key: ir.StringAttr.get(value) for key, value in metadata.items()})
    return ir.Location.fused([location], dictionary)


def split_metadata(location: Any) -> tuple[Any, dict[str, bytes]]:
    """The inverse of `attach_metadata`."""
    if not isinstance(location, ir.FusedLoc) or location.metadata is None:
        return location, {}
    if isinstance(dictionary := location.metadata.maybe_downcast(), ir.DictAttr):
        metadata = {entry.name: entry.attr for entry in dictionary}
        if metadata and all(key in _KEYS and isinstance(value, ir.StringAttr) for key, value in metadata.items()):
            return location.locations[0], {key: value.value_bytes for key, value in metadata.items()}
    return location, {}
