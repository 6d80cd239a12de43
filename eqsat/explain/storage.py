"""Remarks on each allocation and copy of a function. Each strategy that would avoid it is tried for its conflicts."""

from dataclasses import dataclass

from eqsat.extract.problem import Candidate, Selection
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import Type, is_tensor
from eqsat.transforms.bufferize import use_def
from eqsat.transforms.bufferize.conflicts import ConflictCause, ConflictKind
from eqsat.transforms.bufferize.enumeration import list_read_only_candidates
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.plan import Buffer, Ownership, Plan, PlanOp
from eqsat.transforms.bufferize.requests import BufferRequest, RequestKind
from eqsat.transforms.bufferize.selection import StrategySelectionProblem

_REJECTION_TEMPLATES = {
    "Overwritten": "it does not take the buffer of {}",
    "Viewed": "it is not a view of {}",
    "Placed": "{} is not inserted in place",
    "Built": "{} is not computed in the destination slice",
}
"""For each strategy that shares a buffer, the statement that it was not selected."""
_INAPPLICABILITY_REASONS = {
    "Viewed": "its user requires another layout",
    "Placed": "it is stored outside the destination slice",
    "Built": "it has no allocation of its own that the slice could replace",
}
# Of several conflicts, the first in this order is reported, since it would remain if the others were resolved.
_CONFLICT_PRIORITY = (
    ConflictKind.READ_ONLY,
    ConflictKind.NEXT_ITERATION,
    ConflictKind.OWN_READ,
    ConflictKind.READER,
    ConflictKind.OTHER_WRITER,
    ConflictKind.STRIDES,
)
# Each trial plans the whole function. In a large function, one trial tests several distant strategies at once.
_MAX_TRIALS = 24


@dataclass(frozen=True)
class AllocationRemark:
    """The field names are keys of `eqsat explain --json`."""

    location: str
    op: str
    kind: str
    """One of "allocation", "copy" and "allocation and copy"."""
    type: str
    reasons: tuple[str, ...]


class AllocationExplainer:
    def __init__(self, function: FunctionState, problem: StrategySelectionProblem, selection: Selection) -> None:
        self._function, self._problem, self._selection = function, problem, selection
        self._requests = {eclass: request for eclass, request in problem.get_requests().items() if eclass in selection}
        self._rejection_reasons: dict[Candidate, str] = {}

    def list_remarks(self) -> list[AllocationRemark]:
        """Return a remark for each allocation and copy of the selection, in program order."""
        plan, _ = self._problem.build_plan(self._selection)
        allocations = [
            buffer for buffer in plan.buffers if buffer.ownership is Ownership.ALLOCATED and buffer.parent is None
        ]
        allocating = {buffer.reason[0].eclass for buffer in allocations if buffer.reason}
        copying = {eclass for eclass in self._requests if self._selection[eclass].payload.is_copy}
        eclasses = [eclass for eclass in self._requests if eclass in allocating or eclass in copying]
        alternatives = [candidate for eclass in eclasses for candidate in self._list_sharing_candidates(eclass)]
        for offset in range(min(len(alternatives), _MAX_TRIALS)):
            self._run_trial(alternatives[offset::_MAX_TRIALS])
        op_indices = {op: index for index, op in enumerate(self._function.op_positions)}
        remarks: list[tuple[int, AllocationRemark]] = []

        def add_remark(op: Op, allocates: bool, copies: bool, type_: Type, reasons: tuple[str, ...]) -> None:
            kind = "allocation" if not copies else "allocation and copy" if allocates else "copy"
            remarks.append(
                (op_indices.get(op, 0), AllocationRemark(op.format_location(), op.name, kind, type_.text, reasons))
            )

        for eclass in eclasses:
            request = self._requests[eclass]
            add_remark(
                request.op, eclass in allocating, eclass in copying, request.tensor.type, self._list_reasons(eclass)
            )
        for buffer in allocations:
            if not buffer.reason and buffer.defining_op:
                op = buffer.defining_op.source
                copies = op.name == "bufferization.alloc_tensor" and any(is_tensor(value.type) for value in op.operands)
                add_remark(op, True, copies, buffer.tensor_type, (f"{op.name} creates a new tensor",))
        return [remark for _, remark in sorted(remarks, key=lambda entry: entry[0])]

    def _list_sharing_candidates(self, eclass: int) -> list[Candidate]:
        request = self._requests[eclass]
        return [
            candidate
            for candidate in self._problem.problem.candidates[eclass]
            if candidate.payload.name in _REJECTION_TEMPLATES
            and not use_def.is_rematerializable(candidate.payload.get_shared_tensor(request))
        ]

    def _run_trial(self, candidates: list[Candidate]) -> None:
        """Plan the function with `candidates` selected, and record each conflict that only one of them causes."""
        problem = self._problem.problem
        selection = {
            candidate.eclass: candidate
            for candidate in (*problem.fallback_selection, *self._selection.values(), *candidates)
        }
        plan, analysis = self._problem.build_plan(problem.select_reachable(selection))
        for candidate in candidates:
            others = set(candidates) - {candidate}
            conflicts = [conflict for conflict in analysis.conflicts if candidate in conflict]
            causes = [
                cause for cause in analysis.causes if candidate in cause.reason and others.isdisjoint(cause.reason)
            ]
            if causes and any(others.isdisjoint(conflict) for conflict in conflicts):
                main_cause = min(causes, key=lambda cause: _CONFLICT_PRIORITY.index(cause.kind))
                self._rejection_reasons[candidate] = self._describe_conflict(main_cause, plan)
            elif not conflicts and selection[candidate.eclass] is candidate:
                self._rejection_reasons[candidate] = "that does not lower the cost"

    def _list_reasons(self, eclass: int) -> tuple[str, ...]:
        request, reasons = self._requests[eclass], []
        for tensor in list_read_only_candidates(request, self._function):
            reasons.append(f"{self._describe_value(use_def.get_view_root(tensor))} is read-only")
        for candidate in self._list_sharing_candidates(eclass):
            name = candidate.payload.name
            reason = self._rejection_reasons.get(candidate) or _describe_inapplicability(name, request)
            subject = self._describe_value(use_def.get_view_root(candidate.payload.get_shared_tensor(request)))
            reasons.append(f"{_REJECTION_TEMPLATES[name].format(subject)}: {reason}")
        return tuple(dict.fromkeys(reasons)) or (_describe_lack_of_alternatives(request),)

    def _describe_conflict(self, cause: ConflictCause, plan: Plan) -> str:
        origin = cause.origin
        if isinstance(origin, PlanOp):
            if cause.kind is ConflictKind.OWN_READ:
                return "the op does not access it elementwise"
            if cause.kind is ConflictKind.OTHER_WRITER:
                return f"{_describe_op(origin.source)} overwrites that buffer"
            return f"{_describe_op(origin.source)} reads the old contents, and cannot run first"
        if cause.kind is ConflictKind.STRIDES:
            return "its strides are incompatible with a later reshape or user"
        if cause.kind is ConflictKind.NEXT_ITERATION:
            return "the next iteration of the loop reads it again"
        if origin.storage.ownership is Ownership.ALIAS:
            return "it may alias any of several buffers"
        return f"{self._describe_buffer(origin.storage, plan)} is read-only"

    def _describe_buffer(self, buffer: Buffer, plan: Plan) -> str:
        arguments = next(plan.root.list_blocks()).arguments
        if buffer in arguments[: len(self._function.arguments)]:
            return self._describe_value(self._function.arguments[arguments.index(buffer)])
        plan_op = buffer.defining_op or (buffer.block.owner if buffer.block else None)
        if plan_op is None or plan_op.source is self._function.op:
            return "the argument that it aliases"
        return f"the buffer of {_describe_op(plan_op.source)}"

    def _describe_value(self, value: Value) -> str:
        if value.op:
            return f"the result of {_describe_op(value.op)}"
        if value in self._function.arguments:
            return f"argument {self._function.arguments.index(value)} of @{self._function.op.get('sym_name')}"
        return "a block argument"


def _describe_op(op: Op) -> str:
    return f"{op.name} at {op.format_location()}"


def _describe_inapplicability(strategy_name: str, request: BufferRequest) -> str:
    if strategy_name in _INAPPLICABILITY_REASONS:
        return _INAPPLICABILITY_REASONS[strategy_name]
    if request.op.results:
        return "a later op requires the result in a separate allocation or in another buffer"
    return "ownership can be transferred only for a whole buffer that the function owns"


def _describe_lack_of_alternatives(request: BufferRequest) -> str:
    if request.kind is RequestKind.INSERTION:
        return "the value must be stored in a given buffer, and is computed in another"
    if request.kind is RequestKind.BRANCH_RESULT:
        return "all regions of the branch write their result to one buffer"
    if request.op.name == "linalg.fill" or use_def.find_splat_value(request.tensor) is not None:
        return "its destination is a fill, which needs a buffer"
    if request.op.maps is not None:
        return "no input has the type of the result and is accessed elementwise"
    if use_def.is_rematerializable(request.tensor):
        return "its destination is an empty tensor"
    return "no enabled rule bufferizes it in place"
