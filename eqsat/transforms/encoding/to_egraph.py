"""Converts a program to e-nodes in one pre-order walk."""

from collections.abc import Collection
from functools import partial
from typing import Any

from eqsat.dialects import control, effects, op_to_enode
from eqsat.dialects.conversion import list_facts
from eqsat.dialects.definition import get_definition, get_dialect
from eqsat.dialects.enodes import ENode, InternTables
from eqsat.egraph.encoding import Term, ValueRef
from eqsat.ir.operation import Block, Op, Value, find_captured_values
from eqsat.ir.types import ShapedType, UnrankedType, is_tensor
from eqsat.kernels import regions
from eqsat.mlir.diagnostics import get_migration_advice
from eqsat.support.errors import InputError
from eqsat.transforms.encoding.inlining_facts import list_inlining_facts
from eqsat.transforms.encoding.skeleton import EGraphInput, OpaqueValue, Scope, ScopeKind, SkeletonOp
from eqsat.transforms.encoding.slots import list_slots


def convert_to_egraph(
    program: Op,
    tables: InternTables,
    declared_pure: Collection[str] = (),
    *,
    pin_to_scopes: bool = True,
    pinned: Collection[Op] = (),
) -> EGraphInput:
    """Return the e-nodes, facts and skeleton of `program`.

    With `pin_to_scopes`, an op that is not speculatable depends on its scope, so that no rule moves it out.
    The ops in `pinned` join the skeleton even if they are pure.
    """
    converter = _Converter(tables, declared_pure, pin_to_scopes, pinned)
    converter.add_skeleton_op(program, converter.create_scope(ScopeKind.ISOLATED, None, ()))
    return converter.result


class _Converter:
    def __init__(
        self, tables: InternTables, declared_pure: Collection[str], pin_to_scopes: bool, pinned: Collection[Op]
    ) -> None:
        self.result = EGraphInput()
        self._pinned = pinned
        self._tables, self._declared_pure, self._pin_to_scopes = tables, declared_pure, pin_to_scopes
        self._time = 0
        self._innermost_dependences: list[Scope | None] = []
        """For each e-node, the innermost scope that it depends on; None if it is made of constants."""
        self._interned: dict[object, int] = {}

    def create_scope(self, scope_kind: ScopeKind, parent: Scope | None, trip_counts: tuple[int | None, ...]) -> Scope:
        self._time += 1
        self.result.scopes.append(Scope(len(self.result.scopes), scope_kind, parent, self._time, trip_counts))
        return self.result.scopes[-1]

    def add_skeleton_op(self, op: Op, scope: Scope) -> SkeletonOp:
        if advice := get_migration_advice(op.name):
            raise InputError(advice, op.get_source_location())
        has_opaque_regions = get_dialect(op.name).has_opaque_regions
        if op.name == "scf.for":
            operands = op.operands[:3]  # The initial values belong to the `Exit` e-nodes.
        elif has_opaque_regions:
            operands = op.operands + find_captured_values(op)
        else:
            operands = op.operands
        removable = effects.is_removable(op, self._declared_pure) and not effects.is_terminator(op)
        skeleton_op = SkeletonOp(
            len(self.result.skeleton_ops), op, scope, self._get_numbers(operands, scope), removable
        )
        self.result.skeleton_ops.append(skeleton_op)
        self.result.skeleton_op_of[op] = skeleton_op
        if op.maps is not None:
            skeleton_op.kernel, _ = regions.read_structured(op, self._tables.kernels)
        if op.name == "cf.assert":
            self._add_fact("assertion", skeleton_op.number, ValueRef(skeleton_op.operands[0]))
        if op.name == "scf.if":
            self._convert_if(skeleton_op)
        elif op.name == "scf.for":
            self._convert_for(skeleton_op)
        else:
            if not has_opaque_regions:
                self._convert_regions(skeleton_op)
            self._mark_end(skeleton_op)
            for result in op.results:
                self.result.numbers[result] = self._add_opaque_value(
                    OpaqueValue(result, scope, skeleton_op.end, skeleton_op)
                )
            self._record_slots(op)
            for name, fields in list_inlining_facts(skeleton_op, partial(self._convert_synthetic_op, op)):
                self._add_fact(name, *(self._convert_fact_field(scope, op, field) for field in fields))
        return skeleton_op

    def _convert_synthetic_op(self, owner: Op, op: Op) -> None:
        enode = op_to_enode(op, self._tables)
        assert enode
        self._add_pure_op(op, enode, self.result.scope_of[owner.body])
        del self.result.source_ops[self.result.op_numbers.pop(op)]

    def _record_slots(self, op: Op) -> None:
        for slot in list_slots(op, self.result.skeleton_op_of):
            values = [value for value in (slot.argument, slot.result) if value]
            self.result.slot_of.update(dict.fromkeys(values, slot))
            for user, index in slot.sources:
                user.optional_operands[index] = slot
            if slot.insertions is not None:
                ((loop, index),) = slot.sources
                slot_values = (ValueRef(self.result.numbers[value]) for value in values)
                self._add_fact("shared-output", ValueRef(loop.operands[index]), *slot_values, len(slot.insertions))
                for insertion in slot.insertions:
                    insertion.removable = True
                    self._add_fact("inserted-part", ValueRef(insertion.operands[0]))

    def _convert_regions(self, skeleton_op: SkeletonOp) -> None:
        op = skeleton_op.op
        for region_index, region in enumerate(op.regions):
            for block in region:
                scope = self._enter_block(skeleton_op, region_index, block)
                for index, argument in enumerate(block.arguments):
                    number = self.result.numbers[argument] = self._add_opaque_value(
                        OpaqueValue(argument, scope, scope.start)
                    )
                    if op.name in control.FUNCTIONS and block is op.body and is_tensor(argument.type):
                        self._add_fact("parameter", ValueRef(number))
                        if not control.is_donated(op, index):
                            self._add_fact("read-only", ValueRef(number))
                skeleton_op.nested_ops[block] = self._convert_ops(block.ops, scope)

    def _convert_if(self, skeleton_op: SkeletonOp) -> None:
        op, condition = skeleton_op.op, ValueRef(skeleton_op.operands[0])
        yielded_by_region = []
        for index, region in enumerate(op.regions):
            for block in region:
                yielded_by_region.append(
                    self._convert_body(skeleton_op, block, self._enter_block(skeleton_op, index, block))
                )
        self._mark_end(skeleton_op)
        self._add_fact("branch", skeleton_op.number, condition)
        for result, *yielded in zip(op.results, *yielded_by_region, strict=True):
            self._define_value(
                result, ENode("If", result.type, (skeleton_op.number, condition, *yielded)), skeleton_op.scope
            )

    def _convert_for(self, skeleton_op: SkeletonOp) -> None:
        op = skeleton_op.op
        initial = [
            ValueRef(number)
            for number in self._get_numbers([arg.initial for arg in control.get_iter_args(op)], skeleton_op.scope)
        ]
        scope = self._enter_block(skeleton_op, 0, op.body)
        induction, *carried = op.body.arguments
        self.result.numbers[induction] = self._add_opaque_value(OpaqueValue(induction, scope, scope.start))
        for slot, argument in enumerate(carried):
            self._define_value(argument, ENode("Carried", argument.type, (skeleton_op.number, slot)), scope)
        yielded = self._convert_body(skeleton_op, op.body, scope)
        self._mark_end(skeleton_op)
        if not op.attributes:
            self._add_fact(
                "loop",
                skeleton_op.number,
                ValueRef(self.result.numbers[induction]),
                *map(ValueRef, skeleton_op.operands),
            )
        for slot, result in enumerate(op.results):
            enode = ENode("Exit", result.type, (skeleton_op.number, slot, initial[slot], yielded[slot]))
            self._define_value(result, enode, skeleton_op.scope)

    def _convert_body(self, skeleton_op: SkeletonOp, block: Block, scope: Scope) -> list[ValueRef]:
        """Convert the block of an scf.if or scf.for, and return the values that it yields."""
        skeleton_op.nested_ops[block] = self._convert_ops(block.ops[:-1], scope)
        return [ValueRef(number) for number in self._get_numbers(block.ops[-1].operands, scope)]

    def _enter_block(self, skeleton_op: SkeletonOp, index: int, block: Block) -> Scope:
        op, outer = skeleton_op.op, skeleton_op.scope
        if op.name == "scf.forall.in_parallel":
            scope = outer  # It may hold only insertions, so their operands are computed before it.
        elif block is not op.regions[index][0]:
            scope = self.create_scope(ScopeKind.ISOLATED, outer, outer.trip_counts)
        else:
            definition = get_definition(op.name)
            if not definition.allows_code_motion:
                scope_kind = ScopeKind.ISOLATED
            else:
                scope_kind = ScopeKind.LOOP if definition.loop else ScopeKind.BRANCH
            scope = self.create_scope(scope_kind, outer, outer.trip_counts + control.get_trip_counts(op))
        self.result.scope_of[block] = scope
        if op.name in ("scf.if", "scf.for"):
            self._add_fact("region", skeleton_op.number, index, scope.number)
        return scope

    def _mark_end(self, skeleton_op: SkeletonOp) -> None:
        self._time += 1
        skeleton_op.end = self._time

    def _convert_ops(self, ops: list[Op], scope: Scope) -> list[SkeletonOp]:
        skeleton_ops = []
        for op in ops:
            is_enode = op not in self._pinned and effects.is_memory_effect_free(op, self._declared_pure)
            enode = op_to_enode(op, self._tables) if is_enode else None
            if enode is None:
                skeleton_ops.append(self.add_skeleton_op(op, scope))
            else:
                self._add_pure_op(op, enode, scope)
            for name, fields in list_facts(op, self._tables):
                self._add_fact(name, *(self._convert_fact_field(scope, op, field) for field in fields))
        return skeleton_ops

    def _convert_fact_field(self, scope: Scope, op: Op, field: Any) -> Any:
        """Return a field of a fact about `op` as a term. Unlike `_resolve_field`, this adds no e-node."""
        if type(field) is Value:
            is_block_argument = bool(op.regions) and field in op.body.arguments
            return ValueRef(self.result.numbers[field] if is_block_argument else self._get_numbers([field], scope)[0])
        if type(field) is ENode:
            return field._replace(fields=self._convert_fact_field(scope, op, field.fields))
        return tuple(self._convert_fact_field(scope, op, item) for item in field) if type(field) is tuple else field

    def _add_pure_op(self, op: Op, enode: ENode, scope: Scope) -> None:
        used: list[Value] = []
        _collect_values(enode.fields, used)
        operands = dict(zip(used, self._get_numbers(used, scope), strict=True))
        if self._pin_to_scopes and operands and self._needs_pinning(op, operands, scope):
            self._pin_operands(operands, scope)
        dependence = max(
            filter(None, (self._innermost_dependences[n] for n in operands.values())),
            key=lambda s: s.depth,
            default=None,
        )
        number = self._add_enode(
            enode._replace(fields=self._resolve_field(enode.fields, operands, scope)), scope, dependence
        )
        self.result.source_ops[number] = op
        self.result.op_numbers[op] = number
        if len(op.results) == 1:
            self.result.numbers[op.result] = number
            return
        for index, result in enumerate(op.results):
            self.result.numbers[result] = self._add_enode(
                ENode("Result", result.type, (ValueRef(number), index)), scope, dependence
            )

    def _needs_pinning(self, op: Op, operands: dict[Value, int], scope: Scope) -> bool:
        dependences = [self._innermost_dependences[number] for number in operands.values()]
        if scope in dependences and all(
            dependence is scope or not self._may_gain_facts(v, n)
            for dependence, (v, n) in zip(dependences, operands.items(), strict=True)
        ):
            return False
        return effects.may_be_undefined(op)

    def _may_gain_facts(self, value: Value, number: int) -> bool:
        """Return whether an op could imply a fact about `value` that its type does not state."""
        if isinstance(value.type, ShapedType):
            return not value.type.static
        return isinstance(value.type, UnrankedType) or not self.result.nodes[number].is_constant

    def _pin_operands(self, operands: dict[Value, int], scope: Scope) -> None:
        def wrap(constructor: str, value: Value) -> None:
            enode = ENode(constructor, value.type, (scope.number, ValueRef(operands[value])))
            operands[value] = self._intern_enode(enode, scope, scope)

        for value, number in list(operands.items()):
            if self._innermost_dependences[number] is not scope and self._may_gain_facts(value, number):
                wrap("Within", value)
        if all(self._innermost_dependences[number] is not scope for number in operands.values()):
            wrap("Anchored", next(reversed(operands)))

    def _resolve_field(self, field: Any, operands: dict[Value, int], scope: Scope) -> Any:
        """Return `field` with every value and nested e-node replaced by its number."""
        if type(field) is Value:
            return ValueRef(operands[field])
        if type(field) is ENode:
            return ValueRef(
                self._intern_enode(
                    field._replace(fields=self._resolve_field(field.fields, operands, scope)), scope, None
                )
            )
        if not isinstance(field, tuple):
            return field
        resolved = [self._resolve_field(item, operands, scope) for item in field]
        return tuple(resolved) if type(field) is tuple else type(field)(*resolved)

    def _get_numbers(self, values: list[Value], scope: Scope) -> list[int]:
        numbers, node_scopes = self.result.numbers, self.result.node_scopes
        known_numbers = [numbers.get(value) for value in values]
        operand_numbers = []
        for value, number in zip(values, known_numbers, strict=True):
            if number is None or node_scopes[number].isolation_root is not scope.isolation_root:
                number = self._capture_value(value, scope.isolation_root)
            operand_numbers.append(number)
        return operand_numbers

    def _capture_value(self, value: Value, isolation_root: Scope) -> int:
        if (value, isolation_root) not in self._interned:
            number = self._interned[value, isolation_root] = self._add_opaque_value(
                OpaqueValue(value, isolation_root, isolation_root.start, captured=True)
            )
            if value in self.result.numbers:
                self._add_fact("captures", ValueRef(number), ValueRef(self.result.numbers[value]))
        return self._interned[value, isolation_root]

    def _add_opaque_value(self, opaque_value: OpaqueValue) -> int:
        number = len(self.result.nodes)
        self.result.opaque_values[number] = opaque_value
        return self._add_enode(
            ENode("Leaf", opaque_value.value.type, (number,)), opaque_value.scope, opaque_value.scope
        )

    def _define_value(self, value: Value, enode: ENode, scope: Scope) -> None:
        self.result.numbers[value] = self._add_enode(enode, scope, scope)

    def _intern_enode(self, enode: ENode, scope: Scope, dependence: Scope | None) -> int:
        if enode not in self._interned:
            self._interned[enode] = self._add_enode(enode, scope, dependence)
        return self._interned[enode]

    def _add_enode(self, enode: ENode, scope: Scope, dependence: Scope | None) -> int:
        self.result.nodes.append(enode)
        self.result.node_scopes.append(scope)
        self._innermost_dependences.append(dependence)
        return len(self._innermost_dependences) - 1

    def _add_fact(self, name: str, *fields: Any) -> None:
        self.result.facts.append(Term(name, fields))


def _collect_values(field: Any, values: list[Value]) -> None:
    if type(field) is Value:
        values.append(field)
    elif isinstance(field, tuple) and type(field) is not ENode:
        for item in field:
            _collect_values(item, values)
