"""The counterpart of MLIR's `BufferizableOpInterface`, its registry, and the traversals that call it."""

from collections.abc import Callable, Iterable, Mapping

from eqsat.dialects import control, effects
from eqsat.extract.problem import Candidate
from eqsat.ir.operation import Block, Op, Value, find_captured_values, get_blocks, walk
from eqsat.ir.types import is_tensor
from eqsat.transforms.bufferize.actions import Keep
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.plan import ExternalVersion, Fence, Ownership, Plan, PlanOp
from eqsat.transforms.bufferize.planner import Planner
from eqsat.transforms.bufferize.pricing import StrategyPrices
from eqsat.transforms.bufferize.requests import BufferRequest, OpBufferRequests

STRUCTURED, FUNCTION, CONTAINER, UNKNOWN = "<structured>", "<function>", "<container>", "<unknown>"
"""Registry keys for classes of ops. A container has tensors only inside its regions."""


class BufferizableOp:
    has_read_only_result = False

    def is_supported(self, op: Op) -> bool:
        return True

    def collect_requests(self, op: Op, function: FunctionState) -> OpBufferRequests:
        """By default, `op` only reads its tensor operands."""
        return OpBufferRequests(dependencies=list(filter_tensors(op.operands)))

    def compute_cost(self, op: Op, prices: StrategyPrices) -> float:
        """Return the cost that a selection saves if it does not need the results of `op`."""
        return 0.0

    def plan(self, op: Op, planner: Planner) -> PlanOp | None:
        """Plan `op`, and return the plan op that has its side effects and its scalar results."""
        raise NotImplementedError


_INTERFACES: dict[str, BufferizableOp] = {}


def register_interface[Interface: type[BufferizableOp]](*op_names: str) -> Callable[[Interface], Interface]:
    def register(interface: Interface) -> Interface:
        _INTERFACES.update(dict.fromkeys(op_names, interface()))
        return interface

    return register


def has_interface(op_name: str) -> bool:
    return op_name in _INTERFACES


def filter_tensors(values: Iterable[Value]) -> list[Value]:
    return [value for value in values if is_tensor(value.type)]


def has_tensor_values(op: Op) -> bool:
    """Return whether an operand or a result of `op` is a tensor."""
    return any(is_tensor(value.type) for value in (*op.operands, *op.results))


def _has_tensor_region_edges(op: Op) -> bool:
    return any(
        filter_tensors(block.arguments + (block.ops[-1].operands if block.ops else [])) for block in get_blocks(op)
    )


def _find_interface(op: Op) -> BufferizableOp | None:
    """Return None for an op that has no tensors to bufferize."""
    if op.name in control.FUNCTIONS or op.name == "builtin.module":
        return None
    is_structured = op.maps is not None
    if (
        has_tensor_values(op)
        or _has_tensor_region_edges(op)
        or (is_structured and filter_tensors(find_captured_values(op)))
    ):
        interface = _INTERFACES.get(STRUCTURED if is_structured else op.name)
        return interface if interface and interface.is_supported(op) else _INTERFACES[UNKNOWN]
    if op.regions and any(map(has_tensor_values, walk(op))):
        return _INTERFACES[CONTAINER]
    return None


def collect_function_requests(function: FunctionState) -> None:
    function.op_requests[function.op] = _INTERFACES[FUNCTION].collect_requests(function.op, function)


def collect_op_requests(ops: Iterable[Op], function: FunctionState) -> None:
    for op in ops:
        if interface := _find_interface(op):
            function.op_requests[op] = interface.collect_requests(op, function)
            function.interfaces[op] = interface


def plan_function(
    function: FunctionState, selection: Mapping[BufferRequest, Candidate], is_live: Callable[[Op], bool]
) -> Plan:
    """Return the plan of `function`. The parameters are those of `Planner`."""
    planner = Planner(function, selection, is_live)
    _INTERFACES[FUNCTION].plan(function.op, planner)
    for block, tensor in planner.retained_tensors:
        if block.terminator:
            planner.add_read(block.terminator, tensor)
    for version, _, reason in planner.block_local_versions:
        if version.block.terminator:
            planner.plan.fences.append(Fence(version, version.block.terminator, reason))
    return planner.plan


def plan_ops(ops: Iterable[Op], planner: Planner) -> None:
    """Plan the `ops` of one block. An op with side effects or undefined behaviour stays after the previous effect."""
    last_effect: PlanOp | None = None
    for op in filter(planner.is_live, ops):
        has_effects, may_be_undefined = planner.function.get_effects(op)
        external_versions = list(planner.external_versions) if has_effects else []
        with planner.enter_op(op, last_effect if has_effects or may_be_undefined else None):
            interface = planner.function.interfaces.get(op)
            plan_op = interface.plan(op, planner) if interface else _keep_op(op, planner, has_effects)
        if plan_op is None:
            continue
        planner.definitions.update((result, plan_op) for result in op.results if not is_tensor(result.type))
        if has_effects:
            last_effect = plan_op
            _add_fences(op, plan_op, external_versions, planner)
    planner.external_versions = [
        external for external in planner.external_versions if external.version.block is not planner.block
    ]


def plan_block(block: Block, planner: Planner) -> None:
    """Plan all ops of `block`, including its terminator."""
    plan_ops(block.ops, planner)
    for plan_op in reversed(planner.block.ops):
        if block.ops and plan_op.source is block.ops[-1] and not plan_op.is_lazy:
            planner.block.terminator = plan_op
            return


def receive_block_arguments(block: Block, planner: Planner) -> None:
    """Give the current block, which is planned for `block`, an owned buffer for each tensor argument."""
    for index, argument in enumerate(block.arguments):
        if is_tensor(argument.type):
            tensor = planner.create_storage(argument.type, None, Ownership.RECEIVED)
            planner.block.arguments[index] = tensor.buffer
            planner.define(argument, tensor)


def _keep_op(op: Op, planner: Planner, has_effects: bool) -> PlanOp:
    if op.successors:
        return planner.add_rebuilt_op(op)
    operands = op.operands + find_captured_values(op) if op.regions else op.operands
    return planner.add_op(Keep(), operands, is_lazy=not (has_effects or effects.is_terminator(op)))


def _add_fences(op: Op, plan_op: PlanOp, external_versions: list[ExternalVersion], planner: Planner) -> None:
    """Order `plan_op` after the accesses to those of `external_versions` that `op` may overwrite."""
    for external in external_versions:
        if planner.function.memory.may_write(op, external.memory):
            is_destination = op in planner.writable_loads and planner.writable_loads[op].version is external.version
            planner.plan.fences.append(Fence(external.version, plan_op, external.reason, is_destination))
            if external.version.block is planner.block:
                planner.external_versions.remove(external)
