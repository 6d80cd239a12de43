"""Rewrites the spellings of MLIR 22 to those that the bindings parse. Text for MLIR 24 passes through unchanged."""

import math
import re
from dataclasses import dataclass, field
from functools import cached_property

from eqsat.mlir import booleans
from eqsat.mlir.metadata import NAMED_OP
from eqsat.mlir.scanner import (
    COMMENT,
    SPACE,
    STRING,
    Entry,
    find_separators,
    join_lines,
    list_entries,
    skip_group,
    skip_space,
    skip_term,
)
from eqsat.mlir.source_map import Edit
from eqsat.mlir.versions import (
    CLAUSE_SYNTAX,
    ELEMENTWISE,
    NAMED_OP_KINDS,
    RENAMED_ENUMS,
    TOSA_OPS_WITH_OWN_SYNTAX,
    ClauseSyntax,
)

# Every alternative starts with a literal, which lets `re` skip to the candidates.
_CANDIDATE = re.compile(
    rb"%s|%s|%s|call(?=%s@)|call_indirect(?=%s%%)|dense(?![\w.$])|sparse(?![\w.$])"
    rb"|tosa\.\w++(?![.$])|#index[\w.]*|#gpu[\w.]*|\{-#"
    % (
        STRING,
        COMMENT,
        "|".join(
            rf"{re.escape(name)}(?![\w.$])" for name in sorted({*CLAUSE_SYNTAX, *NAMED_OP_KINDS, ELEMENTWISE})
        ).encode(),
        SPACE,
        SPACE,
    )
)
_IDENTIFIER_BYTES = frozenset(b"%@#!^._$-0123456789abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ")
_OPERANDS = re.compile(rb'(?:[^{:"/]++|%s|%s)*+' % (STRING, COMMENT))
_NAME_TOKEN = re.compile(rb"%s|%s|[%%@]?[\w.$-]+" % (STRING, COMMENT))
_GENERIC_OPERANDS = re.compile(rb"%s\((?:[^()/]++|%s)*+\)" % (SPACE, COMMENT))
_KIND_KEYWORD = re.compile(rb"(kind)%s(=)" % SPACE)
_ENUM_MNEMONIC = re.compile(rb"[ \t]*<\s*(\w+)(?=\s)")
_TOSA_OPERANDS = re.compile(rb"(?:%%[\w.$#-]++|,|\s|%s)*+" % COMMENT)
_TOSA_ENUMS = {"mode": "resize_mode", **{key: key for key in ("nan_mode", "rounding_mode", "block_size")}}
_HEX_LITERAL = re.compile(rb'[<,]%s"0x([^"]*+)"%s>%s' % (SPACE, SPACE, SPACE))
_HEX_BYTES = re.compile(rb"(?:[0-9A-Fa-f]{2})*+")
_TYPE_ALIAS = re.compile(rb"%s|%s|(![\w$-]+)%s=" % (STRING, COMMENT, SPACE))
_SHAPED_TYPE = re.compile(rb"(?:tensor|vector|memref) ?< ?((?:(?:\d{1,19}|\?) ?x ?)*)(![\w$-]+|\w+)")
_ALIAS_NAME = re.compile(rb"![\w$-]+")
_INTEGER_SUFFIX = re.compile(rb" ?: ?i64$")
_BOOLEAN_TYPES = (b"i1", b"si1", b"ui1")
_BLANKS = bytes(byte if byte == ord("\n") else ord(" ") for byte in range(256))


@dataclass
class Upgrade:
    edits: list[Edit] = field(default_factory=list)
    has_mlir_24_spelling: bool = False
    """Whether MLIR 22 cannot parse the original text."""
    properties: dict[tuple[str, str], int] = field(default_factory=dict)
    """Each op name and property name of the generic form, with the position where it first occurs."""
    external_resources: bytes = b""
    """The `external_resources` sections, which the bindings discard."""


def plan_upgrade(text: bytes) -> Upgrade:
    return _Planner(text).plan_upgrade()


class _Planner:
    def __init__(self, text: bytes) -> None:
        self._text = text
        self._upgrade = Upgrade()
        self._has_unpacked_booleans = False
        self._ambiguous_edits: list[Edit] = []
        self._global_type_start = self._global_end = 0

    def plan_upgrade(self) -> Upgrade:
        text, upgrade = self._text, self._upgrade
        position = 0
        while candidate := _CANDIDATE.search(text, position):
            start, position = candidate.span()
            if text[start] == ord('"'):
                self._visit_generic_op(start, position)
            elif text[start] == ord("{"):
                self._visit_file_metadata(start)
            elif text[start] != ord("/") and (start == 0 or text[start - 1] not in _IDENTIFIER_BYTES):
                position = self._visit_keyword(candidate[0].decode(), start, position)
        # Some builds between 22 and 24 print unpacked booleans and the spellings of 22 otherwise.
        upgrade.has_mlir_24_spelling |= self._has_unpacked_booleans and not upgrade.edits
        if not upgrade.has_mlir_24_spelling:
            upgrade.edits += self._ambiguous_edits
        return upgrade

    def _replace(self, start: int, end: int, replacement: bytes) -> None:
        self._upgrade.edits.append(Edit(start, end, replacement))

    def _insert(self, position: int, insertion: bytes) -> None:
        self._replace(position, position, insertion)

    def _blank(self, start: int, end: int) -> None:
        self._replace(start, end, self._text[start:end].translate(_BLANKS))

    def _visit_keyword(self, keyword: str, start: int, end: int) -> int:
        """Return the position at which the search goes on."""
        following = skip_space(self._text, end)
        if self._text.startswith((b"=", b",", b"}", b">"), following):
            return end  # The name of an attribute.
        if keyword == "dense":
            return self._visit_elements(following, None) or end
        if keyword == "sparse":
            self._visit_sparse(following)
        elif keyword.startswith("#"):
            self._visit_enum(keyword[1:], end)
        elif keyword.startswith("tosa."):
            self._visit_tosa_op(keyword, start, end)
        elif keyword == ELEMENTWISE:
            if kind := _KIND_KEYWORD.match(self._text, following):
                self._blank(*kind.span(1))
                self._blank(*kind.span(2))
            else:
                self._upgrade.has_mlir_24_spelling |= self._text.startswith((b"<", b"#"), following)
        elif keyword in NAMED_OP_KINDS:
            self._replace(start, end, f"{ELEMENTWISE} <{NAMED_OP_KINDS[keyword]}>".encode())
            self._add_entries(skip_group(self._text, following, b"<"), NAMED_OP.encode())
        elif keyword == "memref.global":
            self._visit_global(end)
        else:
            return self._visit_op_with_clauses(keyword if "." in keyword else f"func.{keyword}", end)
        return end

    def _add_entries(self, position: int, entries: bytes, wrapper: bytes = b"%s") -> None:
        """Add `entries` to the dictionary at `position`, or insert a new one inside `wrapper`."""
        opening = skip_space(self._text, position + wrapper.index(b"%s"))
        if self._text.startswith(wrapper.partition(b"%")[0], position) and self._text.startswith(b"{", opening):
            is_empty = self._text.startswith(b"}", skip_space(self._text, opening + 1))
            self._insert(opening + 1, entries if is_empty else entries + b", ")
        else:
            self._insert(position, wrapper % (b"{%s}" % entries) + b" ")

    def _skip_operands(self, position: int) -> int:
        """Return the position of the first `{` or `:`."""
        operands = _OPERANDS.match(self._text, position)
        assert operands
        return operands.end()

    def _visit_op_with_clauses(self, name: str, end: int) -> int:
        syntax = CLAUSE_SYNTAX[name]
        opening = self._skip_operands(end)
        tokens = _NAME_TOKEN.findall(self._text, end, opening)
        if self._text[opening - 1] == ord("<") or any(key.encode() in tokens for key in syntax.properties):
            self._upgrade.has_mlir_24_spelling = True
        else:
            self._move_to_clauses(syntax, opening)
        return opening

    def _visit_global(self, end: int) -> None:
        text = self._text
        colon = self._skip_operands(end)
        if not text.startswith(b":", colon):
            return
        position = skip_term(text, colon + 1)
        if text.startswith(b"=", position):
            position = skip_term(text, position + 1)
        self._global_type_start, self._global_end = colon + 1, position
        self._upgrade.has_mlir_24_spelling |= text.startswith(b"alignment", position)
        self._move_to_clauses(CLAUSE_SYNTAX["memref.global"], position)

    def _move_to_clauses(self, syntax: ClauseSyntax, opening: int) -> None:
        """Move the properties out of the attribute dictionary at `opening`, if there is one."""
        if not self._text.startswith(b"{", opening):
            return
        entries = list_entries(self._text, opening)
        moved = {entry.key: entry for entry in entries if entry.key in syntax.properties}
        if not moved:
            return
        clauses = [self._format_clause(syntax, moved[key]) for key in syntax.properties if key in moved]
        self._insert(opening, b" %s " % (syntax.wrapper % syntax.separator.join(clauses)))
        last_kept = max((entry.start for entry in entries if moved.get(entry.key) is not entry), default=0)
        for entry in entries:
            if moved.get(entry.key) is entry:
                self._blank(entry.start, entry.end)
            if entry is not entries[-1] and (moved.get(entry.key) is entry or entry.start == last_kept):
                self._blank(entry.end, entry.end + 1)

    def _format_clause(self, syntax: ClauseSyntax, entry: Entry) -> bytes:
        value = _INTEGER_SUFFIX.sub(b"", join_lines(self._text[entry.value_start : entry.end]))
        return entry.key.encode() if value in (b"", b"unit") else syntax.clause % (entry.key.encode(), value)

    def _visit_generic_op(self, start: int, end: int) -> None:
        text = self._text
        operands = _GENERIC_OPERANDS.match(text, end)
        if not operands:
            return
        name = text[start + 1 : end - 1].decode(errors="replace")
        position = skip_group(text, operands.end(), b"[")
        if text.startswith(b"<", position) and text.startswith(b"{", opening := skip_space(text, position + 1)):
            for entry in list_entries(text, opening):
                self._upgrade.properties.setdefault((name, entry.key), entry.start)
        if name in NAMED_OP_KINDS:
            self._replace(start + 1, end - 1, ELEMENTWISE.encode())
            self._complete_named_op(name, position)

    def _complete_named_op(self, name: str, properties_start: int) -> None:
        """Add the kind and the identity maps, which the generic form of `linalg.elementwise` must state."""
        text = self._text
        attributes_start = skip_group(text, skip_group(text, properties_start, b"<"), b"(")
        types_start = skip_space(text, skip_group(text, attributes_start, b"{") + 1)
        separators = list(find_separators(text, types_start))
        output_type = self._parse_shaped_type(separators[-2] + 1) if len(separators) > 1 else None
        dims = ", ".join(f"d{dim}" for dim in range(len(output_type[0]) if output_type else 0))
        maps = ", ".join([f"affine_map<({dims}) -> ({dims})>"] * len(separators))
        properties = f"kind = #linalg.elementwise_kind<{NAMED_OP_KINDS[name]}>, indexing_maps = [{maps}]"
        self._add_entries(properties_start, properties.encode(), b"<%s>")
        self._add_entries(attributes_start, NAMED_OP.encode())

    def _visit_enum(self, prefix: str, end: int) -> None:
        self._upgrade.has_mlir_24_spelling |= prefix in RENAMED_ENUMS
        if (mnemonic := _ENUM_MNEMONIC.match(self._text, end)) and f"{prefix}.{mnemonic[1].decode()}" in RENAMED_ENUMS:
            self._insert(end, b".%s" % mnemonic[1])
            self._blank(*mnemonic.span(1))

    def _visit_tosa_op(self, name: str, start: int, end: int) -> None:
        """Rewrite an op that has an attribute dictionary to the generic form."""
        operands = _TOSA_OPERANDS.match(self._text, end)
        assert operands
        following = self._text[operands.end() : operands.end() + 1]
        if name in TOSA_OPS_WITH_OWN_SYNTAX or self._text.startswith(b"loc", operands.end()):
            return
        self._upgrade.has_mlir_24_spelling |= following.isalpha()
        if following == b"{":
            self._replace(start, end, b'"%s"(' % name.encode())
            self._insert(operands.end(), b") ")
            for entry in list_entries(self._text, operands.end()):
                value = _NAME_TOKEN.match(self._text, entry.value_start, entry.end)
                if entry.key in _TOSA_ENUMS and value and value[0].isupper():
                    self._replace(*value.span(), b"#tosa.%s<%s>" % (_TOSA_ENUMS[entry.key].encode(), value[0]))

    def _visit_sparse(self, opening: int) -> None:
        """`sparse<indices, values>` has a value for each index."""
        if self._text.startswith(b"<", opening):
            indices = skip_space(self._text, opening + 1)
            is_list = self._text.startswith(b"[", indices)
            index_count = len(list(find_separators(self._text, indices))) if is_list else 1
            self._visit_elements(next(find_separators(self._text, opening)), index_count)

    def _visit_elements(self, position: int, element_count: int | None) -> int | None:
        """Return the end of the hexadecimal literal after `position`. By default its type gives `element_count`."""
        literal = _HEX_LITERAL.match(self._text, position)
        if not literal:
            return None
        type_start = self._global_type_start if literal.end() == self._global_end else literal.end() + 1
        shaped_type = self._parse_shaped_type(type_start)
        if shaped_type and shaped_type[1] in _BOOLEAN_TYPES and b"?" not in shaped_type[0]:
            digits = literal[1]
            element_count = element_count or math.prod(map(int, shaped_type[0]))
            if booleans.is_packed(digits, element_count) and _HEX_BYTES.fullmatch(digits):
                # The bindings read a single byte too, but as a splat.
                edits = self._ambiguous_edits if len(digits) == 2 else self._upgrade.edits
                edits.append(Edit(*literal.span(1), booleans.unpack_bits(digits, element_count)))
            else:
                self._has_unpacked_booleans = True
        return literal.end()

    def _parse_shaped_type(self, position: int) -> tuple[list[bytes], bytes] | None:
        """Return the sizes and the element type of the type at `position`."""
        shaped_type = _SHAPED_TYPE.match(self._resolve_alias(self._read_term(position)))
        if not shaped_type:
            return None
        return shaped_type[1].replace(b"x", b" ").split(), self._resolve_alias(shaped_type[2])

    def _read_term(self, position: int) -> bytes:
        return join_lines(self._text[position : skip_term(self._text, position)])

    def _resolve_alias(self, type_text: bytes) -> bytes:
        return self._type_aliases.get(type_text, type_text) if _ALIAS_NAME.fullmatch(type_text) else type_text

    @cached_property
    def _type_aliases(self) -> dict[bytes, bytes]:
        aliases: dict[bytes, bytes] = {}
        for definition in _TYPE_ALIAS.finditer(self._text):
            if definition[1]:
                type_text = self._read_term(definition.end())
                aliases.setdefault(definition[1], aliases.get(type_text, type_text))
        return aliases

    def _visit_file_metadata(self, opening: int) -> None:
        """`{-# name: {...}, name: {...} #-}`."""
        position = skip_space(self._text, opening + len(b"{-#"))
        while self._text.startswith((b"dialect_resources", b"external_resources"), position):
            body_start = self._skip_operands(position) + 1
            following = skip_group(self._text, body_start, b"{")
            if self._text.startswith(b"external", position):
                separator = b"\n  ,\n  " if self._upgrade.external_resources else b""
                self._upgrade.external_resources += separator + self._text[position:following].rstrip()
            position = skip_space(self._text, following + self._text.startswith(b",", following))
