"""Scoped elaboration, as in Cranelift: inserts the selected e-nodes into the skeleton, with value numbering.

The input is walked in order, and a value is computed where the input first computed it, or else just before
its first user. So an op that is not speculatable stays after its asserts and inside its branches.
Any other op is hoisted out of loops in which it is invariant, and out of a region after which it would be recomputed.
"""

from collections import defaultdict
from dataclasses import dataclass, field
from operator import attrgetter
from typing import Any, NamedTuple

from eqsat.dialects import ENode, control, effects
from eqsat.dialects.definition import get_constructor_definition
from eqsat.extract.problem import Selection
from eqsat.ir.operation import Block, Op, Value, clone_op, find_captured_values, recreate_op, walk
from eqsat.ir.types import Type
from eqsat.support.errors import InternalError
from eqsat.transforms.elaboration import retyping
from eqsat.transforms.elaboration.ops import build_ops, copy_inner_locations, remove_dead_ops
from eqsat.transforms.encoding import RegionSlot, Scope, ScopeKind, SkeletonOp
from eqsat.transforms.saturation.candidates import ALIAS_CONSTRUCTORS
from eqsat.transforms.saturation.input_view import get_skeleton_eclass
from eqsat.transforms.saturation.problem import TensorProblem


class _ElaboratedValue(NamedTuple):
    values: list[Value]
    outermost_scope: _ElaborationScope
    """The outermost scope in which it could be computed."""


@dataclass(eq=False)
class _ElaborationScope:
    """A block of the output."""

    block: Block
    scope: Scope
    parent: _ElaborationScope | None
    """None for an isolated scope."""
    elaborated_values: dict[int, _ElaboratedValue] = field(default_factory=dict)

    def __post_init__(self) -> None:
        self.depth: int = self.parent.depth + 1 if self.parent else 0
        self.isolation_root: _ElaborationScope = self.parent.isolation_root if self.parent else self

    def find_value(self, eclass: int) -> _ElaboratedValue | None:
        scope: _ElaborationScope | None = self
        while scope and eclass not in scope.elaborated_values:
            scope = scope.parent
        return scope.elaborated_values[eclass] if scope else None

    def define_values(self, eclass: int, *values: Value) -> None:
        self.elaborated_values[eclass] = _ElaboratedValue(list(values), self)


def elaborate(problem: TensorProblem, selection: Selection) -> Op:
    return _Elaborator(problem, selection).elaborate_program()


class _Elaborator:
    def __init__(self, problem: TensorProblem, selection: Selection) -> None:
        self._problem, self._selection = problem, selection
        self._input, self._eclass_of = problem.egraph_input, problem.eclass_by_value_number
        self._origins: dict[int, int] = {}
        self._computed_in: set[tuple[int, Scope]] = set()
        for number in self._input.source_ops:
            self._origins.setdefault(self._eclass_of[number], number)
            self._computed_in.add((self._eclass_of[number], self._input.node_scopes[number]))
        self._slots: dict[int, list[tuple[int, ENode]]] = defaultdict(list)
        for eclass, choice in selection.items():
            if choice.payload.node.constructor in ("If", "Exit", "Carried"):
                self._slots[choice.payload.node.fields[0]].append((eclass, choice.payload.node))
        self._pure_ops: set[Op] = set()
        self._blocks: dict[Block, Block] = {}
        self._arguments: dict[Value, Value] = {}
        self._placeholders = {
            opaque_value.value: Value(opaque_value.value.type)
            for opaque_value in self._input.opaque_values.values()
            if opaque_value.captured
        }
        self._replacements: dict[Value, Value] = {}

    def elaborate_program(self) -> Op:
        top = _ElaborationScope(Block(), self._input.scopes[0], None)
        self._elaborate_skeleton_op(self._input.skeleton_ops[0], top, top.block)
        (module,) = top.block.ops
        if self._placeholders:
            for op in walk(module):
                op.operands = [self._resolve_placeholder(value) for value in op.operands]
        remove_dead_ops(module, self._pure_ops.__contains__)
        return module

    def _resolve_placeholder(self, value: Value) -> Value:
        while value in self._replacements:
            value = self._replacements[value]
        return value

    def _elaborate_block(self, old: Block, ops: list[Op], scope: _ElaborationScope, target: Block) -> None:
        self._elaborate_captured_values(old.arguments, scope)
        for op in ops:
            skeleton_op = self._input.skeleton_op_of.get(op)
            if skeleton_op is None:
                eclass = self._eclass_of[self._input.op_numbers[op]]
                if eclass in self._selection:
                    self._elaborate_eclass(eclass, scope, op.location)
            elif skeleton_op.number in self._problem.inlinable_regions:
                for block in self._problem.get_live_blocks(skeleton_op):
                    self._elaborate_block(block, block.ops[:-1], scope, target)
            elif get_skeleton_eclass(skeleton_op) in self._selection:
                self._elaborate_skeleton_op(skeleton_op, scope, target)
            self._elaborate_captured_values(op.results, scope)

    def _elaborate_captured_values(self, values: list[Value], scope: _ElaborationScope) -> None:
        """Elaborate those of `values` that isolated regions use, where the input defines them."""
        for value in values:
            if value in self._placeholders:
                eclass = self._eclass_of[self._input.numbers[value]]
                if eclass in self._selection:
                    self._replacements[self._placeholders[value]] = self._elaborate_value(eclass, scope, None)

    def _elaborate_skeleton_op(self, skeleton_op: SkeletonOp, scope: _ElaborationScope, target: Block) -> None:
        op = skeleton_op.op
        operands = [
            self._elaborate_value(self._problem.get_operand_eclass(skeleton_op, index), scope, op.location)
            for index in range(len(skeleton_op.operands))
            if index not in skeleton_op.optional_operands or self._is_used(skeleton_op.optional_operands[index])
        ]
        results = self._filter_used(op.results)
        if op.name == "scf.if":
            new_op = self._elaborate_if(skeleton_op, operands, scope)
        elif op.name == "scf.for":
            new_op = self._elaborate_for(skeleton_op, operands, scope)
        elif op.name == control.PARALLEL_INSERT_SLICE and skeleton_op.removable:
            # `retype_insertion` reads the dropped dimensions from the old source's type.
            new_op = recreate_op(op, [op.operands[0], *operands[1:]], ())
            retyping.retype_insertion(new_op, operands[0], self._arguments[op.operands[1]], scope.block.ops)
        else:
            if skeleton_op.nested_ops or not op.regions:
                regions = [self._elaborate_region(region, scope) for region in op.regions]
                new_op = recreate_op(op, operands, regions, map(self._get_type, results))
                if len(operands) < len(op.operands) or len(results) < len(op.results):
                    new_op.original = None  # A clone would have them all.
            else:
                new_op = clone_op(op, dict(zip(op.operands + find_captured_values(op), operands, strict=True)))
            new_op.successors = [self._blocks[successor] for successor in op.successors]
        target.ops.append(new_op)
        if op.name == "scf.forall":
            retyping.update_output_segments(new_op)
        elif op.name == "flow.dispatch.region":
            retyping.update_size_segments(new_op)
        if op.name not in ("scf.if", "scf.for"):
            self._define_opaque_values(results, new_op.results, scope)

    def _is_selected(self, value: Value) -> bool:
        number = self._input.numbers[value]
        choice = self._selection.get(self._eclass_of[number])
        return choice is not None and choice.payload.node == self._input.nodes[number]

    def _is_used(self, slot: RegionSlot) -> bool:
        return any(self._is_selected(value) for value in (slot.argument, slot.result) if value)

    def _filter_used(self, values: list[Value]) -> list[Value]:
        slot_of = self._input.slot_of
        return [value for value in values if value not in slot_of or self._is_used(slot_of[value])]

    def _get_type(self, value: Value) -> Type:
        slot = self._input.slot_of.get(value)
        return self._problem.snapshot.types[self._problem.get_operand_eclass(*slot.sources[0])] if slot else value.type

    def _elaborate_region(self, region: list[Block], outer: _ElaborationScope) -> list[Block]:
        for old in region:
            arguments = {
                argument: Value(self._get_type(argument), None, argument.location)
                for argument in self._filter_used(old.arguments)
            }
            self._arguments.update(arguments)
            self._blocks[old] = Block(list(arguments.values()))
        for old in region:
            new = self._blocks[old]
            input_scope = self._input.scope_of[old]
            has_insertions = bool(old.ops) and old.ops[0].name == control.PARALLEL_INSERT_SLICE
            scope = outer if has_insertions else self._enter_scope(input_scope, new, outer)
            self._define_opaque_values(self._filter_used(old.arguments), new.arguments, scope)
            self._elaborate_block(old, old.ops, scope, new)
        return [self._blocks[old] for old in region]

    @staticmethod
    def _enter_scope(input_scope: Scope, block: Block, outer: _ElaborationScope) -> _ElaborationScope:
        return _ElaborationScope(block, input_scope, None if input_scope.kind is ScopeKind.ISOLATED else outer)

    def _define_opaque_values(self, old: list[Value], new: list[Value], scope: _ElaborationScope) -> None:
        for before, after in zip(old, new, strict=True):
            if self._is_selected(before):
                casts = retyping.cast_to_type(after, before.type)
                scope.block.ops += casts
                self._pure_ops.update(casts)
                scope.define_values(self._eclass_of[self._input.numbers[before]], casts[0].result if casts else after)

    def _elaborate_if(self, skeleton_op: SkeletonOp, operands: list[Value], scope: _ElaborationScope) -> Op:
        op = skeleton_op.op
        results = sorted(self._slots[skeleton_op.number], key=lambda pair: self._get_result_index(op, pair[0]))
        regions = [
            [
                self._elaborate_body(block, Block(), scope, {}, [enode.fields[2 + index] for _, enode in results])
                for block in region
            ]
            for index, region in enumerate(op.regions)
        ]
        new_op = recreate_op(op, operands, regions, [enode.type for _, enode in results])
        for (eclass, _), result in zip(results, new_op.results, strict=True):
            scope.define_values(eclass, result)
        return new_op

    def _get_result_index(self, op: Op, eclass: int) -> int:
        classes = [self._eclass_of[self._input.numbers[result]] for result in op.results]
        return classes.index(eclass) if eclass in classes else len(classes)

    def _elaborate_for(self, skeleton_op: SkeletonOp, bounds: list[Value], scope: _ElaborationScope) -> Op:
        op, users = skeleton_op.op, self._slots[skeleton_op.number]
        keys: list[tuple[Any, ...]] = sorted(
            dict.fromkeys((enode.type, *enode.fields[:2]) for _, enode in users), key=lambda key: (key[2], key[0].text)
        )
        initial = [self._elaborate_value(self._problem.slots[key][0], scope, op.location) for key in keys]
        old = op.body.arguments
        body = Block([Value(old[0].type, None, old[0].location)])
        body.arguments += [Value(argument_type, None, old[1 + slot].location) for argument_type, _, slot in keys]
        index_of = {eclass: keys.index((enode.type, *enode.fields[:2])) for eclass, enode in users}
        iter_args = {
            eclass: body.arguments[1 + index_of[eclass]] for eclass, enode in users if enode.constructor == "Carried"
        }
        self._elaborate_body(op.body, body, scope, iter_args, [self._problem.slots[key][1] for key in keys])
        new_op = recreate_op(op, bounds + initial, [[body]], [key[0] for key in keys])
        for eclass, enode in users:
            if enode.constructor == "Exit":
                scope.define_values(eclass, new_op.results[index_of[eclass]])
        return new_op

    def _elaborate_body(
        self, old: Block, new: Block, outer: _ElaborationScope, defined: dict[int, Value], yielded: list[int]
    ) -> Block:
        scope = self._enter_scope(self._input.scope_of[old], new, outer)
        self._define_opaque_values(old.arguments[:1], new.arguments[:1], scope)
        for eclass, value in defined.items():
            scope.define_values(eclass, value)
        *ops, terminator = old.ops
        self._elaborate_block(old, ops, scope, new)
        values = [self._elaborate_value(eclass, scope, terminator.location) for eclass in yielded]
        new.ops.append(recreate_op(terminator, values, ()))
        return new

    def _elaborate_value(self, eclass: int, scope: _ElaborationScope, location: object) -> Value:
        return self._elaborate_eclass(eclass, scope, location).values[0]

    def _elaborate_eclass(self, root: int, scope: _ElaborationScope, location: object) -> _ElaboratedValue:
        worklist = [root]
        while worklist:
            eclass = worklist[-1]
            if scope.find_value(eclass):
                worklist.pop()
                continue
            choice = self._selection[eclass]
            missing = [child for child in choice.children if child >= 0 and not scope.find_value(child)]
            if missing:
                worklist += reversed(missing)
            else:
                self._elaborate_enode(eclass, scope, location)
        elaborated = scope.find_value(root)
        assert elaborated
        return elaborated

    def _elaborate_enode(self, eclass: int, scope: _ElaborationScope, location: object) -> None:
        """Create the ops of the selected e-node of `eclass`, whose operands are all elaborated."""
        candidate = self._selection[eclass].payload
        enode, op_state = candidate.node, candidate.op_state
        if op_state is None:
            self._elaborate_alias(eclass, enode, scope)
            return
        origin = self._origins.get(eclass)
        source = None if origin is None else self._input.source_ops[origin]
        location = source.location if source else location
        inputs = [self._elaborate_eclass(operand, scope, location) for operand in op_state.operands]
        ops = build_ops(enode, op_state, [operand.values[0] for operand in inputs], location)
        operand_scopes = (operand.outermost_scope for operand in inputs)
        outermost_scope = max(operand_scopes, key=attrgetter("depth"), default=scope.isolation_root)
        if scope.depth > outermost_scope.depth and any(map(effects.may_be_undefined, ops)):
            outermost_scope = scope
        if enode.is_constant:
            target = scope.isolation_root
        else:
            target = self._select_insertion_scope(eclass, enode, scope, outermost_scope)
        if target is not scope and inputs:
            operands = [self._elaborate_value(operand, target, location) for operand in op_state.operands]
            ops = build_ops(enode, op_state, operands, location)
        if source and origin is not None and source.regions and self._has_same_body(self._input.nodes[origin], enode):
            copy_inner_locations(source, ops[-1])
        target.block.ops += ops
        self._pure_ops.update(ops)
        target.elaborated_values[eclass] = _ElaboratedValue(ops[-1].results, outermost_scope)

    def _select_insertion_scope(
        self, eclass: int, enode: ENode, scope: _ElaborationScope, outermost_scope: _ElaborationScope
    ) -> _ElaborationScope:
        """Return the outermost allowed scope in which the input also computes `eclass`, hoisted out of loops."""
        target = ancestor = scope
        while ancestor.parent and ancestor.depth > outermost_scope.depth:
            ancestor = ancestor.parent
            if (eclass, ancestor.scope) in self._computed_in:
                target = ancestor
        # Bufferization needs a destination in each iteration, so an initializer is hoisted only with a user.
        if get_constructor_definition(enode.constructor).is_initializer:
            return target
        while target.parent and target.scope.kind is ScopeKind.LOOP and target.depth > outermost_scope.depth:
            target = target.parent
        return target

    @staticmethod
    def _has_same_body(old: ENode, new: ENode) -> bool:
        return old.constructor == new.constructor and (old.constructor != "Linalg" or old.fields[0] is new.fields[0])

    def _elaborate_alias(self, eclass: int, enode: ENode, scope: _ElaborationScope) -> None:
        if enode.constructor in ALIAS_CONSTRUCTORS or enode.constructor == "Result":
            source = self._elaborate_eclass(enode.fields[0 if enode.constructor == "Result" else -1], scope, None)
            values = [source.values[enode.fields[1]]] if enode.constructor == "Result" else source.values
            scope.elaborated_values[eclass] = _ElaboratedValue(values, source.outermost_scope)
        elif enode.constructor == "Leaf" and (opaque_value := self._input.opaque_values[enode.fields[0]]).captured:
            scope.isolation_root.define_values(eclass, self._placeholders[opaque_value.value])
        else:
            raise InternalError(f"a {enode.constructor} of type {enode.type} is used outside its scope")
