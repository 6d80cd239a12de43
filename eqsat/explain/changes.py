"""The difference between the input and the output of one round, grouped by replaced op."""

from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass
from typing import Any

from eqsat.compare.orders.search import is_cheaper
from eqsat.dialects import OperationState
from eqsat.egraph.encoding import ValueRef
from eqsat.explain.derivations import DerivationGraph
from eqsat.ir.operation import Op
from eqsat.rewrite.rule import Rule
from eqsat.transforms.saturation.candidates import TensorSelection
from eqsat.transforms.saturation.input_view import get_skeleton_eclass
from eqsat.transforms.saturation.problem import TensorProblem

# These stand in for rule names where hash-consing, extraction or elaboration made the change.
COMMON_SUBEXPRESSION, DEAD_CODE, LOOP_INVARIANT = "(common subexpression)", "(dead code)", "(loop invariant)"
REPRICED = "(priced anew)"
"""The e-graphs of two consecutive rounds may derive different shapes, and so costs, for the same program."""
_MAX_LABELED_PAYLOAD_OPS = 6


@dataclass(frozen=True)
class Change:
    """One replaced op. The field names are keys of `eqsat explain --json`."""

    location: str
    rules: tuple[str, ...]
    removed: tuple[str, ...]
    added: tuple[str, ...]
    saved: float
    """Negative if the change only enables another one, or if `--forbid` or `--bufferize` requires it."""
    trip: int
    """The index of the round that made the change."""
    eclass: int | None


def format_op_label(op_state: OperationState) -> str:
    """Return the name of the op, followed for a `linalg.generic` by its first payload ops."""
    if not op_state.kernel or op_state.name != "linalg.generic":
        return op_state.name
    names = [op.name.rpartition(".")[2] for op in op_state.kernel.steps]
    if len(names) > _MAX_LABELED_PAYLOAD_OPS:
        names[_MAX_LABELED_PAYLOAD_OPS:] = ["..."]
    return f"linalg.generic{{{' '.join(names)}}}"


def index_input_ops(problem: TensorProblem) -> dict[int, Op]:
    """Return the defining op of each input value, by ascending value number."""
    defining_ops = {number: value.op for value, number in problem.egraph_input.numbers.items() if value.op}
    return dict(sorted((defining_ops | problem.egraph_input.source_ops).items()))


class ChangeFinder:
    """An op that several changes share is attributed to the first, so that the savings sum to the total."""

    def __init__(
        self,
        problem: TensorProblem,
        selection: TensorSelection,
        input_costs: dict[int, float],
        derivations: DerivationGraph,
        round_index: int,
    ) -> None:
        self._problem, self._selection, self._input_costs = problem, selection, input_costs
        self._derivations, self._round_index = derivations, round_index
        self._eclasses = problem.eclass_by_value_number
        self._input_ops = index_input_ops(problem)
        self._unchanged_values: dict[int, int] = {}
        """By e-class, the first value number whose input e-node is still selected."""
        for number in self._input_ops:
            candidate = selection.get(self._eclasses[number])
            if candidate and candidate.payload.node == problem.resolve_input_enode(number):
                self._unchanged_values.setdefault(candidate.eclass, number)
        self._input_eclasses = {self._eclasses[number] for number in self._input_ops}
        self._attributed_values: set[int] = set()
        self._attributed_eclasses = set(self._unchanged_values)

    def find_changes(self) -> Iterator[Change]:
        for number in self._input_ops:
            if self._unchanged_values.get(self._eclasses[number]) == number:
                yield from self._find_hoisting(number)
            elif self._eclasses[number] in self._selection:
                yield from self._find_replacement(number)
        yield from self._find_skeleton_changes()
        for number in reversed(self._problem.egraph_input.source_ops):
            if number not in self._attributed_values and self._eclasses[number] not in self._selection:
                yield self._create_change(number, (DEAD_CODE,), self._attribute_removed_values(number), [], None)

    def _find_hoisting(self, number: int) -> Iterator[Change]:
        eclass = self._eclasses[number]
        is_in_loop = bool(self._problem.egraph_input.node_scopes[number].trip_counts)
        if is_in_loop and is_cheaper(self._selection[eclass].payload.cost, self._input_costs.get(number, 0.0)):
            yield self._create_change(number, (LOOP_INVARIANT,), [number], [eclass], eclass)

    def _find_replacement(self, number: int) -> Iterator[Change]:
        eclass = self._eclasses[number]
        removed_values, added_eclasses = self._attribute_removed_values(number), self._attribute_added_eclasses(eclass)
        input_enode = self._problem.resolve_input_enode(number)
        rules = []
        if input_enode != self._selection[eclass].payload.node:
            rules = self._derivations.find_rewrite_rules(eclass, input_enode, added_eclasses, self._selection)
        rule_names = _list_rule_names(rules) or (COMMON_SUBEXPRESSION,)
        change = self._create_change(number, rule_names, removed_values, added_eclasses, eclass)
        if change.removed or change.added:
            yield change

    def _find_skeleton_changes(self) -> Iterator[Change]:
        for skeleton_op in self._problem.egraph_input.skeleton_ops[1:]:
            eclass, op = get_skeleton_eclass(skeleton_op), skeleton_op.op
            region_index = self._problem.inlinable_regions.get(skeleton_op.number)
            if region_index is not None:
                rules = _list_rule_names(self._derivations.find_inlining_rules(skeleton_op.number, region_index))
            elif eclass not in self._selection:
                rules = (DEAD_CODE,)
            else:
                continue
            yield Change(
                op.format_location(), rules, (op.name,), (), self._input_costs[eclass], self._round_index, None
            )

    def _attribute_removed_values(self, root: int) -> list[int]:
        """Return the value number `root`, and its unattributed transitive operands that the output lacks."""

        def list_removed_operands(number: int) -> Iterator[int]:
            operands = _list_value_numbers(self._problem.egraph_input.nodes[number].fields)
            return (operand for operand in operands if self._eclasses[operand] not in self._selection)

        return _visit_breadth_first(root, list_removed_operands, self._attributed_values)

    def _attribute_added_eclasses(self, root: int) -> list[int]:
        """Return the e-class `root` and its transitive children that the input lacks, unless already attributed."""

        def list_new_children(eclass: int) -> Iterator[int]:
            children = self._selection[eclass].children
            return (child for child in children if child >= 0 and child not in self._input_eclasses)

        if root in self._attributed_eclasses:
            return []
        return _visit_breadth_first(root, list_new_children, self._attributed_eclasses)

    def _create_change(
        self,
        number: int,
        rules: tuple[str, ...],
        removed_values: list[int],
        added_eclasses: list[int],
        eclass: int | None,
    ) -> Change:
        source_ops = self._problem.egraph_input.source_ops
        payloads = [self._selection[added].payload for added in added_eclasses]
        removed_cost = sum(self._input_costs.get(removed, 0.0) for removed in removed_values)
        return Change(
            self._input_ops[number].format_location(),
            rules,
            tuple(source_ops[removed].name for removed in removed_values if removed in source_ops),
            tuple(format_op_label(payload.op_state) for payload in payloads if payload.op_state),
            removed_cost - sum(payload.cost for payload in payloads),
            self._round_index,
            eclass,
        )


def _visit_breadth_first(root: int, get_successors: Callable[[int], Iterable[int]], visited: set[int]) -> list[int]:
    """Return `root` and the nodes that it reaches outside `visited`, and add them to `visited`."""
    order, worklist = [], deque([root])
    visited.add(root)
    while worklist:
        order.append(worklist.popleft())
        for successor in get_successors(order[-1]):
            if successor not in visited:
                visited.add(successor)
                worklist.append(successor)
    return order


def _list_rule_names(rules: Sequence[Rule]) -> tuple[str, ...]:
    """Omit the analysis rules, unless there are no others."""
    rewrites = [rule for rule in rules if rule.is_rewrite]
    return tuple(rule.name for rule in rewrites or rules)


def _list_value_numbers(field: Any) -> Iterator[int]:
    if type(field) is ValueRef:
        yield field.number
    elif isinstance(field, tuple):
        for element in field:
            yield from _list_value_numbers(element)
