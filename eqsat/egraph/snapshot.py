"""A copy of the e-graph's tables, decoded to Python objects on demand."""

import weakref
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Sequence
from functools import cached_property
from itertools import compress, repeat
from operator import attrgetter, itemgetter
from typing import Any

from eqsat.dialects.enodes import ENode, InternTables
from eqsat.egraph.encoding import Term, TermEncoder
from eqsat.egraph.engine import Engine
from eqsat.ir import attributes
from eqsat.ir.attributes import Attribute
from eqsat.ir.types import Shape, Type

type Decoder = Callable[[Any], Any]

AUXILIARY_CONSTRUCTORS = frozenset({"ValueNumber", "Draft", "MappedOperand", "TypeNumber"})
"""These stand for no op and no type."""
_ELEMENT_SORTS = {"Ints": "i64", "Maps": "Ints", "Values": "Value", "Types": "Type"}
_get_inputs, _get_output = attrgetter("inputs"), attrgetter("output")


class _MemoTable(dict[Any, Any]):
    def __init__(self, compute: Decoder) -> None:
        self._compute = compute

    def __missing__(self, key: Any) -> Any:
        value = self[key] = self._compute(key)
        return value


class EClassNumbering(dict[Any, int]):
    """A small integer for each e-class. It stays the same in later snapshots, unless the e-class is merged."""

    def __missing__(self, key: Any) -> int:
        number = self[key] = len(self)
        return number


class Snapshot:
    """Each table must be decoded before the e-graph changes, since vectors and strings are not copied."""

    def __init__(self, engine: Engine, encoder: TermEncoder, tables: InternTables, numbering: EClassNumbering) -> None:
        self.tables = tables
        self._native_egraph = engine.native_egraph
        self._constructors = engine.library.constructors
        self._functions = engine.native_egraph.freeze().functions
        self._encoder = encoder
        self._decoders: dict[str, Decoder] = {"Value": numbering.__getitem__}

    def read_rows(self, name: str) -> Iterator[tuple[Any, ...]]:
        """Yield the arguments of each row of the relation, function or constructor `name`."""
        function = self._functions[name]
        yield from self._decode_rows(function.rows, function.input_sorts)

    def read_raw_rows(self, name: str) -> Iterator[tuple[tuple[Any, ...], Any]]:
        """Yield arguments and output as egglog's values, which can only be compared. This works at any time."""
        return ((tuple(row.inputs), row.output) for row in self._functions[name].rows)

    def decode_eclass(self, raw_value: Any) -> int:
        eclass: int = self._decoders["Value"](raw_value)
        return eclass

    def read_function(self, name: str) -> dict[Any, Any]:
        """Return the function `name`, which has one argument."""
        function = self._functions[name]
        decode_key, decode_value = self._get_decoder(function.input_sorts[0]), self._get_decoder(function.output_sort)
        return {decode_key(row.inputs[0]): decode_value(row.output) for row in function.rows}

    def read_terms_by_eclass(self, sort: str) -> dict[Any, list[Term]]:
        """Return the terms of `sort`, by the raw value of their e-class."""
        terms: dict[Any, list[Term]] = defaultdict(list)
        for name, (_, output_sort) in self._constructors.items():
            if output_sort == sort:
                for row, fields in zip(self._functions[name].rows, self.read_rows(name), strict=True):
                    terms[row.output].append(Term(name, fields))
        return terms

    @cached_property
    def nodes(self) -> dict[int, list[ENode]]:
        """The e-nodes of each e-class. A failed kernel transform has no type; it and its parents are omitted."""
        enodes_by_eclass: dict[int, list[ENode]] = defaultdict(list)
        decode_eclass, types = self._decoders["Value"], self.types
        for name, (input_sorts, output_sort) in self._constructors.items():
            if output_sort != "Value" or name in AUXILIARY_CONSTRUCTORS:
                continue
            rows = self._functions[name].rows
            eclasses = list(map(decode_eclass, map(_get_output, rows)))
            has_type = list(map(types.__contains__, eclasses))
            rows, eclasses = list(compress(rows, has_type)), list(compress(eclasses, has_type))
            fields = self._decode_rows(rows, input_sorts, first_column=int(input_sorts[:1] == ("Type",)))
            enode_tuples = zip(repeat(name), map(types.__getitem__, eclasses), fields)
            for eclass, enode in zip(eclasses, map(tuple.__new__, repeat(ENode), enode_tuples), strict=True):
                enodes_by_eclass[eclass].append(enode)
        failed_transforms = set(map(decode_eclass, map(_get_output, self._functions["Draft"].rows))) - types.keys()
        if not failed_transforms:
            return dict(enodes_by_eclass)
        return {
            eclass: [enode for enode in enodes if failed_transforms.isdisjoint(self._list_children(enode))]
            for eclass, enodes in enodes_by_eclass.items()
        }

    def get_field_sorts(self, constructor: str, fields: Sequence[Any]) -> Sequence[str]:
        """Return the sorts of `fields`, which omit the constructor's leading `Type`."""
        sorts = self._constructors[constructor][0]
        return sorts[len(sorts) - len(fields) :]

    @cached_property
    def types(self) -> dict[int, Type]:
        return self.read_function("type")

    @cached_property
    def integers(self) -> dict[int, int]:
        return self.read_function("constant")

    @cached_property
    def constants(self) -> dict[int, Attribute]:
        """The value of each scalar constant."""
        types = self.types
        constants = {eclass: attributes.create_integer(value, types[eclass]) for eclass, value in self.integers.items()}
        for eclass, text in self.read_function("literal").items():
            if type(types[eclass]) is Type:
                constants[eclass] = self.tables.document.parse_attribute(text)
        return constants

    @cached_property
    def static_shapes(self) -> dict[int, Shape]:
        """For tensors with dynamic types: the shape, as far as the analysis knows it."""
        return self.read_function("static-shape")

    @cached_property
    def eclass_by_value_number(self) -> dict[int, int]:
        """The e-class of each `ValueRef`."""
        return self.read_function("ValueNumber")

    def find_index_eclass(self, value: int) -> int | None:
        """Return the e-class of the index constant `value`, if the e-graph has it."""
        return self._index_eclasses.get(value)

    @cached_property
    def _index_eclasses(self) -> dict[int, int]:
        return self.read_function("Index")

    def _list_children(self, enode: ENode) -> list[int]:
        children = []
        for sort, field in zip(self.get_field_sorts(enode.constructor, enode.fields), enode.fields, strict=True):
            if sort == "Value":
                children.append(field)
            elif sort == "Values":
                children += field
        return children

    def _decode_rows(
        self, rows: Sequence[Any], sorts: Sequence[str], first_column: int = 0
    ) -> Iterator[tuple[Any, ...]]:
        """Decode by column with `map`, so that no Python bytecode runs for each row."""
        inputs = list(map(_get_inputs, rows))
        indices = range(first_column, len(sorts))
        columns = [self._decode_column(sorts[index], map(itemgetter(index), inputs)) for index in indices]
        return zip(*columns, strict=True) if columns else repeat((), len(rows))

    def _decode_column(self, sort: str, values: Iterable[Any]) -> Iterator[Any]:
        if sort == "Values":  # Few of these vectors occur twice, so they are not memoised.
            vectors = map(self._native_egraph.value_to_vec, values)
            return map(tuple, map(map, repeat(self._decoders["Value"]), vectors))
        return map(self._get_decoder(sort), values)

    def _get_decoder(self, sort: str) -> Decoder:
        if sort not in self._decoders:
            self._decoders[sort] = _MemoTable(self._create_decoder(sort)).__getitem__
        return self._decoders[sort]

    def _create_decoder(self, sort: str) -> Decoder:
        egraph = self._native_egraph
        scalar_decoders = {"i64": egraph.value_to_i64, "String": egraph.value_to_string, "bool": egraph.value_to_bool}
        if sort in scalar_decoders:
            decoder: Decoder = scalar_decoders[sort]
            return decoder
        if sort in _ELEMENT_SORTS:
            decode_vector, decode_element = egraph.value_to_vec, self._get_decoder(_ELEMENT_SORTS[sort])
            return lambda value: tuple(map(decode_element, decode_vector(value)))
        definitions = {
            row.output: (name, row.inputs)
            for name, (_, output_sort) in self._constructors.items()
            if output_sort == sort and name not in AUXILIARY_CONSTRUCTORS
            for row in self._functions[name].rows
        }
        # A reference cycle would keep the copied tables alive, since a run pauses the garbage collector.
        snapshot = weakref.proxy(self)
        return lambda value: snapshot._decode_constructor(*definitions[value]) if value in definitions else value

    def _decode_constructor(self, name: str, inputs: list[Any]) -> Any:
        sorts = self._constructors[name][0]
        fields = tuple(self._get_decoder(sort)(value) for sort, value in zip(sorts, inputs, strict=True))
        return self._encoder.decode(name, fields, self.tables)
