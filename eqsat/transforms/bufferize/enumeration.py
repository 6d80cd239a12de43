"""Runs the rules in `rules/bufferize/`, which enumerate the strategies of each request.

An e-class identifies a value, and not its storage. So the facts about storage that the guards need are stated for each
request, from the use-def chains of the IR.
"""

from collections.abc import Iterator, Sequence
from operator import attrgetter

from eqsat.dialects import control, effects
from eqsat.egraph.encoding import Term, ValueRef
from eqsat.egraph.engine import RuleStatistics
from eqsat.egraph.graph import EGraph
from eqsat.egraph.runner import Runner
from eqsat.egraph.snapshot import Snapshot
from eqsat.ir.operation import Op, Value
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.requests import BufferRequest, RegionEdgeRequest, RequestFact, RequestKind
from eqsat.transforms.bufferize.strategies.base import create_strategy
from eqsat.transforms.bufferize.strategies.region_edges import Pinned
from eqsat.transforms.bufferize.strategies.tensors import Fresh
from eqsat.transforms.bufferize.use_def import find_splat_value, get_view_root, is_rematerializable
from eqsat.transforms.context import BUFFER_GROUPS, SIZE_GROUPS, CompileContext
from eqsat.transforms.encoding import EGraphInput, convert_to_egraph


def enumerate_strategies(program: Op, functions: Sequence[FunctionState], context: CompileContext) -> RuleStatistics:
    """Set the `strategies` of each request of `functions`, and the other fields that the rules derive."""
    egraph_input = convert_to_egraph(program, context.tables, context.library.pure_ops, pin_to_scopes=False)
    requests: list[BufferRequest] = []
    facts = list(egraph_input.facts)
    for function in functions:
        destinations = _find_destinations(function)
        for request in function.list_requests():
            for name, *fields in _list_facts(request, function, destinations, egraph_input):
                facts.append(Term(str(name), (len(requests), *(_encode_field(item, egraph_input) for item in fields))))
            requests.append(request)
    groups = [group for group in context.library.groups if group in BUFFER_GROUPS + SIZE_GROUPS]
    with context.engine_pool.acquire(context.library) as engine:
        egraph = EGraph(engine, context.tables)
        egraph.load(egraph_input.nodes, facts)
        egraph.enable_exhaustive_mode()
        Runner(egraph, step_limit=context.budget.steps).run(groups)
        _read_results(egraph.take_snapshot(), requests)
    for function in functions:
        _record_invariant_sizes(function)
    return engine.statistics


def list_read_only_candidates(request: BufferRequest, function: FunctionState) -> list[Value]:
    """Return the tensors whose buffers the rules do not offer for `request` because they are read-only."""
    if request.kind is RequestKind.INSERTION:
        tensors = [request.tensor]
    elif request.kind is RequestKind.DESTINATION:
        # An input can replace only a destination whose elements are not needed.
        indices = sorted(request.elementwise_candidates) if Fresh() in request.strategies else []
        tensors = [request.candidates[index] for index in (0, *indices)]
    else:
        tensors = list(request.candidates)
    return [tensor for tensor in tensors if tensor.type is request.tensor.type and function.is_read_only(tensor)]


def _find_destinations(function: FunctionState) -> set[Value]:
    """Return the tensors that an op needs in a writable buffer. Whether a yield does depends on the selection."""
    return {
        request.tensor
        for request in function.list_requests()
        if request.kind is RequestKind.DESTINATION and not effects.is_terminator(request.op)
    }


def _list_facts(
    request: BufferRequest, function: FunctionState, destinations: set[Value], egraph_input: EGraphInput
) -> Iterator[RequestFact]:
    tensor, use_def = request.tensor, function.use_def
    if isinstance(request, RegionEdgeRequest):
        yield (request.kind.value,)
        if request.result_index is not None and request.op.results[request.result_index] not in destinations:
            yield ("result-only-read",)
    else:
        yield request.kind.value, tensor
    for fact in request.facts:
        # An op with side effects has no e-node.
        if not isinstance(fact[1], Op) or fact[1] in egraph_input.op_numbers:
            yield fact
    for index, candidate in enumerate(request.candidates):
        if candidate.type is not tensor.type:
            continue
        if candidate is tensor or use_def.find_memory_space(candidate) == use_def.find_memory_space(tensor):
            yield "candidate-for", index, candidate
            is_replaceable = candidate is tensor and is_rematerializable(tensor)
            if not (is_replaceable or function.is_read_only(candidate)):
                yield "reusable-candidate", index
    if request.kind is RequestKind.DESTINATION and find_splat_value(tensor) is not None:
        yield ("has-fill-value",)
    if request.kind is RequestKind.INSERTION and not function.is_read_only(tensor):
        yield ("writable-source",)
        if get_view_root(tensor).op:
            yield ("source-has-producer",)


def _encode_field(item: object, egraph_input: EGraphInput) -> object:
    if isinstance(item, Value):
        return ValueRef(egraph_input.numbers[item])
    if isinstance(item, Op):
        return ValueRef(egraph_input.op_numbers[item])
    if isinstance(item, tuple):
        return tuple(_encode_field(entry, egraph_input) for entry in item)
    return item


def _read_results(snapshot: Snapshot, requests: Sequence[BufferRequest]) -> None:
    for number, index in snapshot.read_rows("elementwise-access"):
        requests[number].elementwise_candidates.add(index)
    for number, offsets, sizes in snapshot.read_rows("replaced-slice"):
        requests[number].replaced_slice = offsets, sizes
    for terms in snapshot.read_terms_by_eclass("Form").values():
        forms = [term for term in terms if term.name != "Demand"]
        for request in (requests[term.fields[0]] for term in terms if term.name == "Demand"):
            strategies = (create_strategy(form.name, form.fields[1:], request) for form in forms)
            request.strategies = sorted(strategies, key=attrgetter("name", "candidate"))


def _record_invariant_sizes(function: FunctionState) -> None:
    """The rules offer one buffer for an iteration argument exactly if its sizes are loop-invariant."""
    for request in function.list_requests():
        if not isinstance(request, RegionEdgeRequest) or Pinned() not in request.strategies:
            continue
        if request.result_index is None or request.op.name in control.BRANCHES:
            continue
        iter_arg = control.get_iter_args(request.op)[request.result_index]
        if iter_arg.result:
            function.use_def.same_sizes.update({iter_arg.argument: iter_arg.initial, iter_arg.result: iter_arg.initial})
