"""Reconstructs from the match logs a short derivation of a selected e-node from an input e-node."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

from eqsat.dialects import ENode
from eqsat.egraph.snapshot import AUXILIARY_CONSTRUCTORS, Snapshot
from eqsat.explain.tracing import VALUE_SORT, InstrumentedLibrary
from eqsat.rewrite.rule import Rule
from eqsat.support.graphs import list_post_order
from eqsat.transforms.saturation.candidates import REFINEMENT, TensorSelection

type Row = tuple[str, tuple[Any, ...]]
"""The name of an egglog table, and the raw values of one row."""

# Many rules create these e-nodes, so the first rule to do so does not explain a particular use.
_UBIQUITOUS_CONSTRUCTORS = ("Index", "Int", "Empty")


@dataclass(eq=False, slots=True)
class _Match:
    rule: Rule
    matched_rows: list[Row]
    created_rows: list[Row]
    merged_eclasses: list[int]


class DerivationGraph:
    """A hypergraph whose nodes are table rows, and whose edges are rule matches."""

    def __init__(self, instrumented: InstrumentedLibrary, snapshot: Snapshot, input_enodes: Iterable[ENode]) -> None:
        self._eclass_by_row: dict[Row, int] = {}
        self._row_by_decoded: dict[tuple[object, ...], Row] = {}
        self._read_tables(instrumented, snapshot)
        self._matches = list(_read_match_logs(instrumented, snapshot))
        self._consumers: dict[Row, list[_Match]] = defaultdict(list)
        self._merges: dict[int, list[_Match]] = defaultdict(list)
        for match in self._matches:
            for row in match.matched_rows:
                self._consumers[row].append(match)
            for eclass in match.merged_eclasses:
                self._merges[eclass].append(match)
        self._producers = self._find_first_producers(set(filter(None, map(self._find_row, input_enodes))))

    def find_rewrite_rules(
        self, eclass: int, input_enode: ENode, added_eclasses: Iterable[int], selection: TensorSelection
    ) -> list[Rule]:
        """Return the rules that derived the selected e-nodes of `eclass` and `added_eclasses` from `input_enode`."""

        def find_selected_row(eclass: int) -> Row | None:
            enode = selection[eclass].payload.node
            if enode.constructor == REFINEMENT:
                return self._row_by_decoded.get(("refines", eclass, *enode.fields))
            return self._find_row(enode)

        matches = self._add_premises(self._find_path(eclass, self._find_row(input_enode), find_selected_row(eclass)))
        created_rows = dict.fromkeys(row for match in matches for row in match.created_rows)
        for row in map(find_selected_row, (eclass, *added_eclasses)):
            if row and row not in created_rows and row in self._producers and row[0] not in _UBIQUITOUS_CONSTRUCTORS:
                matches += self._add_premises([self._producers[row]])
        # An operand that these matches created may have been rewritten in turn.
        for row in created_rows:
            row_eclass = self._eclass_by_row.get(row, eclass)
            if row_eclass != eclass and row_eclass in selection and row[0] not in _UBIQUITOUS_CONSTRUCTORS:
                matches += self._find_shortest_paths(row_eclass, row).get(find_selected_row(row_eclass) or row, [])
        return list(dict.fromkeys(match.rule for match in matches))

    def find_inlining_rules(self, skeleton_op_number: int, region_index: int) -> list[Rule]:
        """Return the rules that proved that the region runs exactly once."""
        row = self._row_by_decoded.get(("runs-once", skeleton_op_number, region_index))
        if row is None or row not in self._producers:
            return []
        return [match.rule for match in self._add_premises([self._producers[row]])]

    def _find_row(self, enode: ENode) -> Row | None:
        """Not every constructor has a type field."""
        typed_row = self._row_by_decoded.get((enode.constructor, enode.type, *enode.fields))
        return typed_row or self._row_by_decoded.get((enode.constructor, *enode.fields))

    def _read_tables(self, instrumented: InstrumentedLibrary, snapshot: Snapshot) -> None:
        for name, sorts in instrumented.table_sorts.items():
            raw_rows = list(snapshot.read_raw_rows(name))
            is_constructor = name in instrumented.library.constructors
            if is_constructor or sorts[:1] == (VALUE_SORT,):
                for fields, output in raw_rows:
                    self._eclass_by_row[name, fields] = snapshot.decode_eclass(output if is_constructor else fields[0])
            if name in ("refines", "runs-once") or (is_constructor and name not in AUXILIARY_CONSTRUCTORS):
                for (fields, _), decoded in zip(raw_rows, snapshot.read_rows(name), strict=True):
                    self._row_by_decoded[name, *decoded] = (name, fields)

    def _find_first_producers(self, input_rows: set[Row]) -> dict[Row, _Match]:
        """Forward chaining in breadth-first order. A row that no logged match created counts as input."""
        derived_rows = {row for match in self._matches for row in match.created_rows} - input_rows
        missing_counts = {match: sum(row in derived_rows for row in match.matched_rows) for match in self._matches}
        worklist = deque(match for match in self._matches if not missing_counts[match])
        producers: dict[Row, _Match] = {}
        while worklist:
            match = worklist.popleft()
            for row in match.created_rows:
                if row in derived_rows and row not in producers:
                    producers[row] = match
                    for consumer in self._consumers.get(row, ()):
                        missing_counts[consumer] -= 1
                        if not missing_counts[consumer]:
                            worklist.append(consumer)
        return producers

    def _find_path(self, eclass: int, source: Row | None, target: Row | None) -> list[_Match]:
        """Return the matches that lead from `source` to `target`, or else to a union, within `eclass`."""
        if source is None or source == target:
            return []
        source_paths = self._find_shortest_paths(eclass, source)
        if target in source_paths:
            return source_paths[target]
        for row, path in source_paths.items():
            for match in self._consumers.get(row, ()):
                if eclass in match.merged_eclasses:
                    return [*path, match]
        # Both e-nodes may have been rewritten to a common one.
        target_paths = self._find_shortest_paths(eclass, target)
        for row, path in source_paths.items():
            if row in target_paths:
                return path + target_paths[row]
        return self._merges.get(eclass, [])[:1]

    def _find_shortest_paths(self, eclass: int, source: Row | None) -> dict[Row, list[_Match]]:
        """Breadth-first search for the rows of `eclass` that were derived from `source`."""
        paths: dict[Row, list[_Match]] = {source: []} if source else {}
        worklist = deque(paths)
        while worklist:
            row = worklist.popleft()
            for match in self._consumers.get(row, ()):
                for created_row in match.created_rows:
                    if created_row not in paths and self._eclass_by_row.get(created_row) == eclass:
                        paths[created_row] = [*paths[row], match]
                        worklist.append(created_row)
        return paths

    def _add_premises(self, matches: list[_Match]) -> list[_Match]:
        """Return `matches`, each preceded transitively by the matches that created its matched rows."""

        def list_premises(match: _Match) -> list[_Match]:
            return [self._producers[row] for row in reversed(match.matched_rows) if row in self._producers]

        return list_post_order(matches, list_premises)


def _read_match_logs(instrumented: InstrumentedLibrary, snapshot: Snapshot) -> Iterator[_Match]:
    for log in instrumented.logs:
        for columns, _ in snapshot.read_raw_rows(log.relation):
            rows: list[Row] = []
            offset = 0
            for name in log.matched_tables + log.created_tables:
                arity = len(instrumented.table_sorts[name])
                rows.append((name, columns[offset : offset + arity]))
                offset += arity
            matched_count = len(log.matched_tables)
            merged_eclasses = list(map(snapshot.decode_eclass, columns[offset:]))
            yield _Match(log.rule, rows[:matched_count], rows[matched_count:], merged_eclasses)
