"""Builds terms for e-nodes that rules have created. An egglog command can refer to an e-class only through a term."""

from typing import Any

from eqsat.dialects.enodes import ENode, Tiling, Window
from eqsat.egraph.encoding import Term, ValueRef
from eqsat.egraph.snapshot import Snapshot


class _NoTermError(Exception):
    pass


class TermBuilder:
    def __init__(self, snapshot: Snapshot, max_depth: int) -> None:
        """A term may pass through at most `max_depth` e-classes before it reaches those that have a `ValueRef`."""
        self._snapshot, self._max_depth = snapshot, max_depth
        self._references: dict[int, ValueRef | None] = {
            eclass: ValueRef(number) for number, eclass in snapshot.eclass_by_value_number.items()
        }
        self.definitions: list[Term] = []
        """The actions that number further e-classes. They must run before a term is used."""

    def build_term(self, enode: ENode, depth: int = 0) -> ENode | None:
        """Return `enode` with a `ValueRef` for each child, or None if the term would be too deep."""
        try:
            return enode._replace(fields=self._convert_fields(enode.constructor, enode.fields, depth))
        except _NoTermError:
            return None

    def _convert_fields(self, constructor: str, fields: tuple[Any, ...], depth: int) -> tuple[Any, ...]:
        sorts = self._snapshot.get_field_sorts(constructor, fields)
        return tuple([self._convert_field(sort, field, depth) for sort, field in zip(sorts, fields, strict=True)])

    def _convert_field(self, sort: str, field: Any, depth: int) -> Any:
        if sort == "Value":
            return self._get_reference(field, depth)
        if sort == "Values":
            return tuple([self._get_reference(eclass, depth) for eclass in field])
        if isinstance(field, Window | Tiling):
            return type(field)(*self._convert_fields(type(field).__name__, field, depth))
        return field

    def _get_reference(self, eclass: int, depth: int) -> ValueRef:
        if eclass not in self._references and depth < self._max_depth:
            self._references[eclass] = None  # Breaks cycles.
            terms = (self.build_term(enode, depth + 1) for enode in self._snapshot.nodes.get(eclass, ()))
            if term := next(filter(None, terms), None):
                number = len(self._snapshot.eclass_by_value_number) + len(self.definitions)
                self._references[eclass] = ValueRef(number)
                self.definitions.append(Term("union", (ValueRef(number), term)))
        reference = self._references.get(eclass)
        if reference is None:
            raise _NoTermError
        return reference
