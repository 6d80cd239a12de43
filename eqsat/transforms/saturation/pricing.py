"""Evaluates the cost model on e-nodes and skeleton ops."""

import math
from collections.abc import Hashable, Iterable, Mapping
from dataclasses import replace
from functools import cache

from eqsat.cost import Contents, CostModel, Estimates, Site, ValueInfo
from eqsat.cost.site import intern_value_info
from eqsat.dialects import OperationState
from eqsat.egraph.snapshot import Snapshot
from eqsat.ir import types
from eqsat.ir.operation import Value
from eqsat.ir.types import Shape, Type
from eqsat.support.errors import ErrorCode, InputError
from eqsat.target import Target
from eqsat.transforms.encoding import Scope, SkeletonOp

# If an e-class is in several of these relations, the last one decides.
_CONTENTS_RELATIONS = {Contents.BORROWED: "read-only", Contents.UNIFORM: "uniform", Contents.UNDEFINED: "undefined"}


class CostCache:
    def __init__(self, model: CostModel, estimates: Estimates, target: Target | None = None) -> None:
        self._model, self.estimates, self.target = model, estimates, target
        self._enode_costs: dict[Hashable, float] = {}
        self.tie_break_scale = 1.0
        """The factor for tie-breaks. It shrinks for a model whose costs are tiny, such as one in seconds."""
        self.buffer_shapes: dict[Value, Shape] = {}
        """For allocations: estimated shapes that are more precise than their types."""

    def bind_snapshot(self, snapshot: Snapshot, *, follow_refinements: bool = True) -> None:
        """Take the shapes and contents of e-classes from `snapshot` from now on.

        If `follow_refinements` is true, an e-class that refines to undefined contents counts as undefined: the
        refinement is free, and its user then has to allocate.
        """
        contents_by_eclass = {
            row[0]: contents
            for contents, relation in _CONTENTS_RELATIONS.items()
            for row in snapshot.read_rows(relation)
        }
        if follow_refinements:
            _propagate_undefined(contents_by_eclass, snapshot.read_rows("refines"))
        eclass_types, static_shapes = snapshot.types, snapshot.static_shapes
        estimate_shape = cache(self.estimates.estimate_shape)

        @cache
        def describe_eclass(eclass: int) -> ValueInfo:
            type_ = eclass_types[eclass]
            shape = static_shapes.get(eclass) or types.get_shape(type_)
            return intern_value_info(type_, estimate_shape(shape), contents_by_eclass.get(eclass, Contents.COMPUTED))

        self._describe_eclass = describe_eclass

    def describe_type(self, type_: Type, shape: Shape | None = None) -> ValueInfo:
        """Return a computed value of `type_` as a cost model sees it. `shape` defaults to an estimate."""
        return intern_value_info(
            type_, shape or self.estimates.estimate_shape(types.get_shape(type_)), Contents.COMPUTED
        )

    def compute_enode_cost(self, eclass: int, op_state: OperationState, scope: Scope) -> float:
        """Return the cost of computing `eclass` with the op `op_state` and its helper ops, inside `scope`."""
        operands, result = tuple(map(self._describe_eclass, op_state.operands)), self._describe_eclass(eclass)
        kernel = op_state.kernel
        # A kernel determines the attributes of its op.
        key = (op_state.name, kernel or tuple(op_state.attributes.values()), operands, result, scope.trip_counts)
        cost = self._enode_costs.get(key)
        if cost is None:
            results: tuple[ValueInfo, ...] = (result,)
            if isinstance(result.type, types.ResultsType):
                outputs = operands[kernel.inputs :] if kernel else ()
                results = outputs or tuple(map(self.describe_type, result.type.members))
            trip_counts = self.estimates.estimate_trip_counts(scope.trip_counts)
            sites = [Site(name, {}, operands, results, trip_counts) for name in op_state.helpers]
            sites.append(Site(op_state.name, op_state.attributes, operands, results, trip_counts, kernel))
            cost = self._enode_costs[key] = self.compute_site_cost(sites)
        return cost

    def compute_skeleton_op_cost(self, skeleton_op: SkeletonOp, eclass_by_value_number: Mapping[int, int]) -> float:
        op, kernel = skeleton_op.op, skeleton_op.kernel
        if op.name == "affine.yield":
            return 0.0  # Like the terminator of scf.for and scf.if, which is not a skeleton op.
        operands = [self._describe_eclass(eclass_by_value_number[number]) for number in skeleton_op.operands]
        if kernel:
            # A skeleton op lists its captured values last, and a kernel lists them before its outputs.
            first_captured = len(op.operands)
            first_output = first_captured - kernel.outputs
            operands = operands[:first_output] + operands[first_captured:] + operands[first_output:first_captured]
        results = tuple(self.describe_type(result.type, self.buffer_shapes.get(result)) for result in op.results)
        trip_counts = self.estimates.estimate_trip_counts(skeleton_op.scope.trip_counts)
        if op.name == "linalg.fill":
            kernel = None  # A fill has no kernel on tensors or as a buffer form, and must cost the same here.
        return self.compute_site_cost([Site(op.name, op.attributes, tuple(operands), results, trip_counts, kernel)])

    def compute_site_cost(self, sites: Iterable[Site]) -> float:
        """Return the total cost of `sites`, or raise `InputError` if the model returns an invalid cost."""
        total = 0.0
        for site in sites:
            cost = self._model.cost(replace(site, target=self.target) if self.target else site)
            if not isinstance(cost, int | float) or not math.isfinite(cost) or cost < 0:
                raise InputError(
                    f"the cost model gives {cost!r} for {site.name}; a cost is finite and not negative",
                    code=ErrorCode.INVALID_COST_MODEL,
                )
            total += cost
            if 0 < cost < self.tie_break_scale / 16:
                self.tie_break_scale = cost
        return total


def _propagate_undefined(contents_by_eclass: dict[int, Contents], refinements: Iterable[tuple[int, ...]]) -> None:
    """Mark each e-class without known contents as undefined if a chain of `refinements` leads to an undefined one."""
    edges = list(refinements)
    while undefined := [
        original
        for original, refined in edges
        if original not in contents_by_eclass and contents_by_eclass.get(refined) is Contents.UNDEFINED
    ]:
        contents_by_eclass.update(dict.fromkeys(undefined, Contents.UNDEFINED))
        edges = [edge for edge in edges if edge[0] not in contents_by_eclass]
