"""The test oracle for an e-graph: it evaluates every e-node of every e-class, and compares the results.

Extraction may select any e-node of an e-class that the program computes, provided that its children are in scope. Each
such e-node must therefore be defined, and have the same sizes, bits and undefined elements as the others.
"""

from collections import defaultdict, deque
from collections.abc import Callable, Iterable
from typing import Any, NamedTuple

import numpy as np

from eqsat.check.compare import Tolerance, find_difference
from eqsat.dialects import ENode, enode_to_op
from eqsat.egraph.snapshot import Snapshot
from eqsat.fuzz.case import Failure
from eqsat.fuzz.schema import conforms_to_schema
from eqsat.fuzz.trace import MAX_LOOP_ITERATIONS, BlockState
from eqsat.interpret import Array, LimitError, UndefinedBehaviourError
from eqsat.interpret.machine import Machine, check_conformance
from eqsat.ir import attributes, types
from eqsat.ir.operation import Block, Op, Value, clone_op, create_op
from eqsat.support.errors import InternalError
from eqsat.support.graphs import list_post_order
from eqsat.transforms.elaboration.ops import build_ops
from eqsat.transforms.encoding import EGraphInput

_REFINEMENT = "refinement"
_STRUCTURAL_CONSTRUCTORS = frozenset({"Result", "Within", "Anchored", "If", "Exit", "Carried"})
# These have no MLIR op if their static sizes are inconsistent, as is allowed in dead code. Each maps to its children.
_CHILDREN_IF_INCONSISTENT: dict[str, Callable[[tuple[Any, ...]], tuple[int, ...]]] = {
    "Cast": lambda fields: fields,
    "Concat": lambda fields: fields[1],
    "Pack": lambda fields: fields[:2],
    "Unpack": lambda fields: fields[:2],
}


class _Member(NamedTuple):
    """An e-node of `eclass`, or a refinement edge from it."""

    eclass: int
    node: ENode
    children: tuple[int, ...]
    block: Block | None = None
    """If the e-node is an op: a block that takes the children's values, and whose last op computes the result."""

    def __str__(self) -> str:
        if self.node.constructor == _REFINEMENT:
            return "its refinement"
        return f"{self.block.ops[-1].name if self.block else self.node.constructor} : {self.node.type}"


class _MismatchError(Exception):
    pass


class EClassEquivalenceOracle:
    def __init__(self, program: Op, egraph_input: EGraphInput, snapshot: Snapshot, tolerance: Tolerance) -> None:
        self._tolerance = tolerance
        self._program, self._egraph_input, self._snapshot = program, egraph_input, snapshot
        self._malformed_node: ENode | None = None
        self._eclass_of = {
            value: snapshot.eclass_by_value_number[number] for value, number in egraph_input.numbers.items()
        }
        self._members = [
            member
            for eclass, nodes in snapshot.nodes.items()
            for node in nodes
            if (member := self._create_member(eclass, node))
        ]
        self._members += [
            _Member(old, ENode(_REFINEMENT, snapshot.types[old], ()), (new,))
            for old, new in snapshot.read_rows("refines")
            if old in snapshot.types and snapshot.types[old] is snapshot.types.get(new)
        ]
        self._users: dict[int, list[int]] = defaultdict(list)
        for index, member in enumerate(self._members):
            for child in dict.fromkeys(member.children):
                self._users[child].append(index)
        self._results: dict[tuple[Any, ...], Any] = {}
        self._values: dict[BlockState, dict[int, Any]] = {}

    def find_failure(self, states: Iterable[BlockState]) -> Failure | None:
        if self._malformed_node:
            return Failure(
                "ill-typed",
                f"the fields of a {self._malformed_node.constructor} do not fit {self._malformed_node.type}",
            )
        try:
            self._verify_ops()
        except InternalError as error:
            return Failure("ill-typed", f"a node is not valid MLIR: {' '.join(error.details.splitlines()[:1])}")
        try:
            with np.errstate(all="ignore"):
                for state in states:
                    self._evaluate_state(state, ())
        except _MismatchError as mismatch:
            return Failure("unequal", str(mismatch))
        except LimitError:
            pass
        return None

    def _create_member(self, eclass: int, node: ENode) -> _Member | None:
        if node.constructor in _STRUCTURAL_CONSTRUCTORS:
            children = {"Result": node.fields[:1], "Exit": (), "Carried": ()}.get(node.constructor, node.fields[1:2])
            return _Member(eclass, node, children)
        try:
            if not conforms_to_schema(node, self._snapshot):
                self._malformed_node = node
            state = enode_to_op(node, self._snapshot)
            if state is None and node.constructor == "Dense":
                return self._create_member(eclass, node._replace(constructor="FromElements"))
            if state is None:
                get_children = _CHILDREN_IF_INCONSISTENT.get(node.constructor)
                # The verifier also rejects some sound packs that have no elements.
                is_empty_pack = node.constructor == "Pack" and 0 in types.get_shape(node.type)
                return _Member(eclass, node, get_children(node.fields)) if get_children and not is_empty_pack else None
            arguments = [Value(self._snapshot.types[operand]) for operand in state.operands]
        except KeyError:
            return None  # It refers to a kernel transform that was declined.
        except IndexError, ValueError:
            self._malformed_node = node
            return None
        return _Member(eclass, node, state.operands, Block(arguments, build_ops(node, state, arguments, None)))

    def _verify_ops(self) -> None:
        """Run MLIR's verifier on one function with all the ops. Those that never run must be valid too."""
        body, integers = Block(), self._snapshot.integers
        for _, node, children, block in self._members:
            if block is None:
                continue
            # The verifier looks at constant tile sizes, and may crash without them.
            operands = zip(block.arguments, children, strict=True) if node.constructor in ("Pack", "Unpack") else ()
            constants = {
                argument: _create_constant(integers[eclass], argument.type)
                for argument, eclass in operands
                if eclass in integers
            }
            value_map = {argument: op.result for argument, op in constants.items()}
            body.arguments += block.arguments
            body.ops += (
                [*constants.values(), *(clone_op(op, value_map) for op in block.ops)] if constants else block.ops
            )
        body.ops.append(create_op("func.return"))
        signature = types.get_function_type(tuple(argument.type for argument in body.arguments), ())
        function_attributes = {
            "sym_name": attributes.create_string("members"),
            "function_type": attributes.create_type_attribute(signature),
        }
        function = create_op("func.func", attributes=function_attributes, regions=[[body]])
        self._snapshot.tables.document.write(create_op("builtin.module", regions=[[Block([], [function])]]))

    def _evaluate_state(self, state: BlockState, extra_eclasses: tuple[int, ...]) -> dict[int, Any]:
        """Return the value of each e-class that the program has computed in `state`, and of `extra_eclasses`."""
        values = self._values.get(state)
        if values is not None and all(eclass in values for eclass in extra_eclasses):
            return values
        values = self._values[state] = {}
        names: dict[int, str] = {}

        def record_value(eclass: int, value: Any, name: str, *, is_one_way: bool = False) -> None:
            if eclass in values:
                _compare_values(values[eclass], value, names[eclass], name, is_one_way, self._tolerance)
            else:
                values[eclass], names[eclass] = value, name

        for value, array in state.values.items():
            if value in self._eclass_of:
                record_value(
                    self._eclass_of[value], array, f"the program's {value.op.name if value.op else 'argument'}"
                )
        for member in self._filter_reachable(self._list_available_members(state, values), [*values, *extra_eclasses]):
            if any(child not in values for child in member.children):
                continue
            try:
                result = self._evaluate_member(member, [values[child] for child in member.children], state)
            except UndefinedBehaviourError as fault:
                raise _MismatchError(
                    f"{member} has undefined behaviour where the program has none: {fault.args[0]}"
                ) from None
            is_refinement = member.node.constructor == _REFINEMENT
            if result is not None and (member.eclass in values or not is_refinement):
                record_value(member.eclass, result, str(member), is_one_way=is_refinement)
        return values

    def _list_available_members(self, state: BlockState, known: Iterable[int]) -> list[_Member]:
        """Return the members that can be computed from the e-classes `known`, in topological order."""
        scopes = {
            self._egraph_input.scope_of[block].number for block in state.blocks if block in self._egraph_input.scope_of
        }

        def is_visible(node: ENode) -> bool:
            if node.constructor in ("Within", "Anchored"):
                return node.fields[0] in scopes
            return node.constructor not in ("If", "Exit", "Carried") or self._look_up_trace(node, state) is not None

        missing_child_counts = [len(set(member.children)) for member in self._members]
        ordered = [member for member in self._members if not member.children and is_visible(member.node)]
        worklist = deque([*known, *(member.eclass for member in ordered)])
        visited: set[int] = set()
        while worklist:
            eclass = worklist.popleft()
            if eclass in visited:
                continue
            visited.add(eclass)
            for index in self._users[eclass]:
                member = self._members[index]
                missing_child_counts[index] -= 1
                if not missing_child_counts[index] and is_visible(member.node):
                    ordered.append(member)
                    if member.node.constructor != _REFINEMENT:
                        worklist.append(member.eclass)
        return sorted(ordered, key=lambda member: member.node.constructor == _REFINEMENT)

    def _filter_reachable(self, members: list[_Member], roots: list[int]) -> list[_Member]:
        """Return the `members` that are reachable from `roots`. Any rule may query a size, so `Dim` nodes count too."""
        successors: dict[int, list[int]] = defaultdict(list)
        for member in members:
            is_size = member.node.constructor == "Dim"
            if is_size:
                successors[member.children[0]].append(member.eclass)
            # Extraction never selects a tensor.dim whose value is constant.
            if not (is_size and member.eclass in self._snapshot.integers):
                successors[member.eclass] += member.children
        reached = set(list_post_order(roots, successors.__getitem__))
        return [member for member in members if member.eclass in reached]

    def _look_up_trace(self, node: ENode, state: BlockState) -> Any:
        """Return the traced value of an `Exit` or a `Carried`, or the state of the arm that an `If` took."""
        op = self._egraph_input.skeleton_ops[node.fields[0]].op
        if node.constructor == "If":
            arms = (state.nested_states.get(region[0]) for region in op.regions if region)
            return next(filter(None, arms), None)
        slots = op.results if node.constructor == "Exit" else op.body.arguments[1:]
        return state.values.get(slots[node.fields[1]]) if node.fields[1] < len(slots) else None

    def _evaluate_member(self, member: _Member, operands: list[Any], state: BlockState) -> Any:
        node, block = member.node, member.block
        if block:
            key = (block, *operands)
            if key not in self._results:
                machine = Machine(self._program, MAX_LOOP_ITERATIONS * 100, ())
                machine.run_block(block, operands)
                results = tuple(machine.frame.values[result] for result in block.ops[-1].results)
                self._results[key] = results[0] if len(results) == 1 else results
            return self._results[key]
        if node.constructor in _CHILDREN_IF_INCONSISTENT:
            raise UndefinedBehaviourError("its sizes disagree with those of its operands")
        if node.constructor == "If":
            arm = self._look_up_trace(node, state)
            taken = 0 if arm.blocks[-1] in self._egraph_input.skeleton_ops[node.fields[0]].op.regions[0] else 1
            return self._evaluate_state(arm, (node.fields[2 + taken],)).get(node.fields[2 + taken])
        if node.constructor in ("Exit", "Carried"):
            check_conformance(value := self._look_up_trace(node, state), node.type)
            return value
        return operands[0][node.fields[1]] if node.constructor == "Result" else operands[0]


def _create_constant(number: int, integer_type: types.Type) -> Op:
    return create_op("arith.constant", (), [integer_type], {"value": attributes.create_integer(number, integer_type)})


def _compare_values(
    first: Any, second: Any, first_name: str, second_name: str, is_one_way: bool, tolerance: Tolerance
) -> None:
    if first is second:
        return
    pairs: Iterable[tuple[Array, Array]] = (
        zip(first, second, strict=True) if type(first) is tuple else [(first, second)]
    )
    for old, new in pairs:
        if problem := find_difference("the value", old, new, tolerance):
            raise _MismatchError(f"{first_name} (before) can be replaced by {second_name} (after), but {problem}")
        if not is_one_way and (problem := find_difference("the value", new, old, tolerance)):
            raise _MismatchError(
                f"{second_name} (before) can be replaced by {first_name} (after), but {problem};"
                " use `refines` for a rewrite that is valid in only one direction"
            )
