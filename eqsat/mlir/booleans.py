"""Hexadecimal `i1` constants. MLIR 22 packs eight elements into a byte; the bindings use a byte for each."""

import math
from collections.abc import Sequence

_UNPACKED_BYTES = [b"".join(b"01" if byte >> bit & 1 else b"00" for bit in range(8)) for byte in range(256)]
_SPLAT_BYTES = (b"00", b"FF")


def is_packed(digits: bytes, element_count: int) -> bool:
    """Whether MLIR 22 reads the hexadecimal `digits` as `element_count` elements."""
    return len(digits) == 2 * -(-element_count // 8) or (len(digits) == 2 and digits.upper() in _SPLAT_BYTES)


def unpack_bits(digits: bytes, element_count: int) -> bytes:
    """Return the digits that the bindings read as the elements that MLIR 22 reads from `digits`."""
    if len(digits) == 2 and digits.upper() in _SPLAT_BYTES:
        return b"00" if digits == b"00" else b"01"
    return b"".join(map(_UNPACKED_BYTES.__getitem__, bytes.fromhex(digits.decode())))[: 2 * element_count]


def format_list(digits: bytes, shape: Sequence[int]) -> bytes:
    """Return the nested list, which every version reads alike, for the `digits` that the bindings print."""
    elements = bytes.fromhex(digits.decode()).translate(b"\0" + b"\1" * 255)
    assert len(elements) == math.prod(shape)
    rows = [elements[start : start + shape[-1]] for start in range(0, len(elements), shape[-1])]
    rows = [b"[%s]" % row.replace(b"\1", b"true, ").replace(b"\0", b"false, ")[:-2] for row in rows]
    for size in reversed(shape[:-1]):
        rows = [b"[%s]" % b", ".join(rows[start : start + size]) for start in range(0, len(rows), size)]
    return rows[0]
