"""Makes the bindings' printer write the spellings of MLIR 22.

A copy of the module is edited so that the printer does most of the work. Substitutions in its output do the rest.
"""

import io
import re
import uuid
from collections.abc import Buffer, Callable, Iterable, Iterator
from typing import Any, BinaryIO

from iree.compiler import ir

from eqsat.mlir import booleans
from eqsat.mlir.versions import (
    CLAUSE_SYNTAX,
    DEFAULT_VALUES,
    NAMED_OPS_BY_KIND,
    NEW_PROPERTIES,
    RENAMED_ENUMS,
    TOSA_OPS_WITH_OWN_SYNTAX,
    has_non_default_value,
)

_CHUNK_BYTES = 2**20
# The custom printer needs these properties, so their clauses are deleted from the text instead.
_OPS_WITH_REQUIRED_CLAUSES = ("vector.extract_strided_slice", "vector.insert_strided_slice", "vector.scan")
_BOOLEAN_TYPE = re.compile(rb"i1[,>]")
_FOLLOWING_BOOLEAN_TYPE = re.compile(rb'"> : \w+<(?:\d+x)+[su]?i1[,>]')
_IREE_DIALECTS = ("iree_", "util.", "flow.", "stream.", "hal.", "tm_tensor.", "transform.")

type _Replacer = Callable[[re.Match[bytes]], bytes]


def _get_named_op(kind: bytes) -> bytes:
    return NAMED_OPS_BY_KIND[kind.decode()].encode()


def _format_booleans(digits: bytes, sizes: bytes) -> bytes:
    return b"dense<%s>" % booleans.format_list(digits, [int(size) for size in sizes.split(b"x")[:-1]])


# Each has a substring that every match contains, which is much faster to search for than the pattern.
_SUBSTITUTIONS: tuple[tuple[bytes, bytes, _Replacer], ...] = (
    (
        b"indexing_maps = []",
        rb"linalg\.elementwise <(\w+)> indexing_maps = \[\]",
        lambda match: _get_named_op(match[1]),
    ),
    (
        b"indexing_maps = []",
        rb'"linalg\.elementwise"(\([^()]*\) <\{)indexing_maps = \[\], kind = #linalg\.elementwise_kind<(\w+)>, ',
        lambda match: b'"%s"%s' % (_get_named_op(match[2]), match[1]),
    ),
    (
        b"linalg.elementwise <",
        rb"linalg\.elementwise <",
        lambda match: b"linalg.elementwise kind=#linalg.elementwise_kind<",
    ),
    (
        b"_strided_slice %",
        rb"(vector\.(?:extract|insert)_strided_slice [^{\n]*?) offsets = [^{\n]*(?= \{)",
        lambda match: match[1],
    ),
    (b"vector.scan <", rb"(vector\.scan [^{\n]*?) reduction_dim = [^{\n]*(?= \{)", lambda match: match[1]),
    *(
        (
            f"#{name}<".encode(),
            rb"#(%s)\.(%s)<" % tuple(name.encode().split(b".")),
            lambda match: b"#%s<%s " % match.groups(),
        )
        for name in RENAMED_ENUMS
    ),
    (
        b"sparse<",
        rb'(sparse<[^"<>]*)"0x([0-9A-F]++)"(?=> : (?:tensor|vector)<(?:\d+x)+[su]?i1[,>])',
        lambda match: match[1] + booleans.format_list(match[2], [len(match[2]) // 2]),
    ),
    (
        b'dense<"0x',
        rb'dense<"0x([0-9A-F]++)">(?= : (?:tensor|vector)<((?:\d+x)+)[su]?i1[,>])',
        lambda match: _format_booleans(match[1], match[2]),
    ),
    (
        b"memref.global ",
        rb'(memref\.global (?:"\w+" )?(?:constant )?@(?:"[^"]*"|\S+) : memref<((?:\d+x)+)[su]?i1[,>][^\n]*? ?= )'
        rb'dense<"0x([0-9A-F]++)">',
        lambda match: match[1] + _format_booleans(match[3], match[2]),
    ),
)


class Downgrader:
    def __init__(self, generic: bool) -> None:
        self._generic = generic
        # Hides the name of a property or an op from the printer. It is random so that no string contains it.
        self._suffix = f"${uuid.uuid4().hex}"
        self._placeholder = uuid.uuid4().hex.encode()
        self._has_clauses: dict[tuple[str, ...], bool] = {}

    def prepare_op(self, op: Any, is_named_op: bool) -> None:
        """Edit `op` for printing. It no longer verifies afterwards."""
        name = op.name
        if is_named_op:
            # No valid op has an empty list of maps, so it identifies a named op in the text.
            op.attributes["indexing_maps"] = ir.ArrayAttr.get([])
        elif self._generic or self._needs_generic_form(op):
            for key in NEW_PROPERTIES.get(name, ()):
                if key in op.attributes:
                    del op.attributes[key]
            if not self._generic:
                _replace_op(op, name + self._suffix)
        elif syntax := CLAUSE_SYNTAX.get(name):
            for key in syntax.properties:
                if name in _OPS_WITH_REQUIRED_CLAUSES:
                    op.attributes[key + self._suffix] = op.attributes[key]
                elif has_non_default_value(op, key):
                    op.attributes[key + self._suffix] = op.attributes[key]
                    _reset_property(op, key)

    def _needs_generic_form(self, op: Any) -> bool:
        """Whether `op` belongs to TOSA or IREE and has clauses. Both versions read its generic form."""
        name = op.name
        if name.startswith("tosa."):
            return name not in TOSA_OPS_WITH_OWN_SYNTAX and len(op.attributes) > 0
        if not name.startswith(_IREE_DIALECTS):
            return False
        signature = (name, *op.attributes)
        if signature not in self._has_clauses:
            text = op.get_asm(large_elements_limit=1, use_local_scope=True, assume_verified=True, skip_regions=True)
            self._has_clauses[signature] = any(f" <{key} = " in text or f" <{key}>" in text for key in op.attributes)
        return self._has_clauses[signature]

    def wrap_stream(self, stream: BinaryIO) -> BinaryIO:
        """Return a stream for the printer that writes converted text to `stream`. Closing it leaves `stream` open."""
        return io.BufferedWriter(_LineConverter(stream, self._convert_lines), _CHUNK_BYTES)

    def _convert_lines(self, text: bytes) -> Iterator[Buffer]:
        # Weights are most of the text of a model, so they bypass the substitutions.
        code, literals = _extract_numeric_literals(text, self._placeholder)
        for substring, pattern, replacer in _SUBSTITUTIONS:
            if substring in code:
                code = _substitute_outside_strings(pattern, replacer, code)
        parts = code.replace(self._suffix.encode(), b"").split(self._placeholder)
        for part, literal in zip(parts, [*literals, b""], strict=True):
            yield part
            yield literal


def _extract_numeric_literals(text: bytes, placeholder: bytes) -> tuple[bytes, list[Buffer]]:
    """Replace the digits of each hexadecimal literal with `placeholder`, unless its elements may be i1."""
    parts = []
    literals: list[Buffer] = []
    copied = position = 0
    while (start := text.find(b'"0x', position) + 1) and (end := text.find(b'"', start)) >= 0:
        position = end + 1
        line_start = text.rfind(b"\n", 0, start) + 1
        if not (_BOOLEAN_TYPE.search(text, line_start, start) or _FOLLOWING_BOOLEAN_TYPE.match(text, end)):
            parts.append(text[copied:start])
            literals.append(memoryview(text)[start:end])
            copied = end
    return placeholder.join([*parts, text[copied:]]), literals


def _replace_op(op: Any, name: str) -> None:
    """Replace `op` with an unregistered op, which is printed in the generic form."""
    replacement = ir.Operation.create(
        name,
        list(op.results.types),
        list(op.operands),
        dict(op.attributes.items()),
        list(op.successors),
        len(op.regions),
        op.location,
        ir.InsertionPoint(op),
    ).operation
    for region, new_region in zip(op.regions, replacement.regions, strict=True):
        for block in list(region.blocks):
            block.append_to(new_region)
    for result, new_result in zip(op.results, replacement.results, strict=True):
        result.replace_all_uses_with(new_result)
    op.erase()


def _reset_property(op: Any, key: str) -> None:
    # The custom printer crashes if a property that has a default value is absent.
    if key in DEFAULT_VALUES:
        op.attributes[key] = ir.Attribute.parse(DEFAULT_VALUES[key])
    else:
        del op.attributes[key]


def _substitute_outside_strings(pattern: bytes, replacer: _Replacer, text: bytes) -> bytes:
    def replace_match(match: re.Match[bytes]) -> bytes:
        # The printer escapes a quote in a string as \22, so every quote opens or closes one.
        quote_count = text.count(b'"', text.rfind(b"\n", 0, match.start()) + 1, match.start())
        return match[0] if quote_count % 2 else replacer(match)

    return re.sub(pattern, replace_match, text)


class _LineConverter(io.RawIOBase):
    """Passes whole lines through `convert`, so that the text of a large module is never in memory at once."""

    def __init__(self, stream: BinaryIO, convert: Callable[[bytes], Iterable[Buffer]]) -> None:
        self._stream, self._convert = stream, convert
        self._pending: list[bytes] = []

    def writable(self) -> bool:
        return True

    def write(self, data: Buffer) -> int:
        chunk = bytes(data)
        lines, line_break, remainder = chunk.rpartition(b"\n")
        if line_break:
            self._pending += lines, line_break
            self._write_pending()
        self._pending.append(remainder)
        return len(chunk)

    def close(self) -> None:
        if not self.closed:
            super().close()
            self._write_pending()

    def _write_pending(self) -> None:
        text = b"".join(self._pending)
        self._pending = []
        for part in self._convert(text):
            self._stream.write(part)
