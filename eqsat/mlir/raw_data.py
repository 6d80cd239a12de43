"""The stored bytes of large constants, without printing them as text."""

import ctypes
import io
from functools import cache
from pathlib import Path
from typing import Any

from iree.compiler import _mlir_libs, ir

_MAGIC_LENGTH = 4
_RESOURCE_SECTION = 5
_HAS_ALIGNMENT = 0x80


@cache
def _load_c_api() -> ctypes.PyDLL:
    library = ctypes.PyDLL(Path(_mlir_libs.__file__).with_name("libIREECompiler.so"))
    library.mlirDenseElementsAttrGetRawData.argtypes = [ctypes.c_void_p]
    library.mlirDenseElementsAttrGetRawData.restype = ctypes.c_void_p
    return library


def read_dense_bytes(attribute: Any, byte_count: int) -> bytes:
    """Return the data of a `dense` attribute that is not a splat. The bindings expose it for few element types."""
    capsule, api = attribute._CAPIPtr, ctypes.pythonapi
    get_name = ctypes.PYFUNCTYPE(ctypes.c_char_p, ctypes.py_object)(("PyCapsule_GetName", api))
    get_pointer = ctypes.PYFUNCTYPE(ctypes.c_void_p, ctypes.py_object, ctypes.c_char_p)(("PyCapsule_GetPointer", api))
    address = _load_c_api().mlirDenseElementsAttrGetRawData(get_pointer(capsule, get_name(capsule)))
    return bytes((ctypes.c_char * byte_count).from_address(address))


def read_resource_bytes(attribute: Any) -> memoryview | None:
    """Return the blob of a `dense_resource` attribute, or None if it has none.

    The bindings have no accessor, so this writes the attribute as bytecode, whose resource section is then that blob.
    """
    stream = io.BytesIO()
    with attribute.context, ir.Location.unknown():
        holder = ir.Module.create()
        holder.operation.attributes["eqsat.blob"] = attribute
        holder.operation.write_bytecode(stream)
    stream.seek(_MAGIC_LENGTH)
    _read_varint(stream)  # The version.
    while stream.read(1) != b"\0":  # The producer.
        pass
    while header := stream.read(1):
        section_length = _read_varint(stream)
        if header[0] & _HAS_ALIGNMENT:
            alignment = _read_varint(stream)
            stream.seek(-stream.tell() % alignment, io.SEEK_CUR)
        section_end = stream.tell() + section_length
        if header[0] & ~_HAS_ALIGNMENT == _RESOURCE_SECTION and section_length:
            _read_varint(stream)  # The alignment of the blob, whose padding precedes it.
            return stream.getbuffer()[section_end - _read_varint(stream) : section_end]
        stream.seek(section_end)
    return None


def _read_varint(stream: io.BytesIO) -> int:
    """Read MLIR's prefix varint, in which the trailing zero bits of the first byte count the further bytes."""
    first = stream.read(1)
    if first == b"\0":
        return int.from_bytes(stream.read(8), "little")
    length = (first[0] & -first[0]).bit_length()
    return int.from_bytes(first + stream.read(length - 1), "little") >> length
