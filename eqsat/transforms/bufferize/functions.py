"""Orders the functions of a program, callees first, and converts their signatures to memrefs."""

from collections import deque
from collections.abc import Iterator

from eqsat.analysis.memory import MemoryAnalysis
from eqsat.dialects import control
from eqsat.ir import attributes, types
from eqsat.ir.attributes import UNIT
from eqsat.ir.operation import Op, Value, get_blocks, walk
from eqsat.ir.types import BOOL, FunctionType, TensorType, is_tensor
from eqsat.options import Options
from eqsat.support.search_config import SearchLimits
from eqsat.transforms.bufferize import layouts
from eqsat.transforms.bufferize.diagnostics import create_bufferization_error
from eqsat.transforms.bufferize.function_state import FunctionState
from eqsat.transforms.bufferize.ops.interface import collect_function_requests, has_tensor_values
from eqsat.transforms.bufferize.requests import RequestKind
from eqsat.transforms.bufferize.signatures import check_buffer_layouts, get_tied_results, move_results_to_arguments
from eqsat.transforms.bufferize.use_def import get_view_root


def analyze_functions(program: Op, options: Options, limits: SearchLimits) -> list[FunctionState]:
    """Return the state of each function, with its requests collected. Callees precede their callers."""
    functions: list[FunctionState] = []
    modules, memory = deque([program]), MemoryAnalysis(program)
    while modules:
        module = modules.popleft()
        callees: dict[str, FunctionState] = {}
        other_ops = []
        for op in (op for block in get_blocks(module) for op in block.ops):
            if op.name in control.FUNCTIONS:
                callees[op.get("sym_name")] = FunctionState(op, module, options, limits, callees, memory)
            else:
                other_ops.append(op)
        nested_modules = [op for op in other_ops if any(nested.name in control.FUNCTIONS for nested in walk(op))]
        modules += nested_modules
        functions += _order_call_graph(callees, other_ops)
        if any(has_tensor_values(nested) for op in other_ops if op not in nested_modules for nested in walk(op)):
            functions.append(FunctionState(module, module, options, limits, callees, memory))
    for function in functions:
        if function.op.name in control.FUNCTIONS:
            _analyze_results(function)
            _analyze_arguments(function)
    for function in functions:
        collect_function_requests(function)
        if function.is_internal:
            function.writable_arguments |= _find_destination_arguments(function)
    return functions


def _order_call_graph(functions: dict[str, FunctionState], other_ops: list[Op]) -> Iterator[FunctionState]:
    """Yield `functions` in reverse topological order of their components, and set `is_recursive` and `is_internal`."""
    callees: dict[str, list[str]] = {name: [] for name in functions}
    referenced_symbols: set[str] = set()
    for owner in (*(function.op for function in functions.values()), *other_ops):
        for op in walk(owner):
            if op.name in control.CALLS and op.get("callee") in functions and owner.name in control.FUNCTIONS:
                callees[owner.get("sym_name")].append(op.get("callee"))
                continue
            for attribute in op.attributes.values():
                if attribute.text[0] == "@" and isinstance(attribute.value, str):
                    referenced_symbols.add(attribute.value)
    called_names = {name for names in callees.values() for name in names}
    components = [[name] for name in functions]
    if called_names:
        import networkx

        graph = networkx.condensation(networkx.DiGraph(callees))
        members = {node: sorted(graph.nodes[node]["members"]) for node in graph}
        order = networkx.lexicographical_topological_sort(graph.reverse(), key=lambda node: members[node][0])
        components = [members[node] for node in order]
    for component in components:
        for name in component:
            function = functions[name]
            function.is_recursive = len(component) > 1 or name in callees[name]
            are_calls_visible = (
                not control.is_public(function.op) and name in called_names and name not in referenced_symbols
            )
            is_convertible = bool(function.op.regions[0]) and not function.options.keep_signatures
            function.is_internal = are_calls_visible and is_convertible and not function.is_recursive
            yield function


def _analyze_results(function: FunctionState) -> None:
    """Record the tied results and the out parameters, which callers may rely on."""
    op, options = function.op, function.options
    if not options.keep_signatures:
        check_buffer_layouts(op)
        function.tied_arguments = get_tied_results(op)
        function.returned_arguments = dict(function.tied_arguments)
        function.writable_arguments.update(function.tied_arguments.values())
    if not options.out_params or function.is_internal:
        return
    # A declaration gets the signature that its definition gets when it is compiled separately.
    for index, result_type in enumerate(op.get("function_type").results):
        if index in function.tied_arguments:
            continue
        if isinstance(result_type, TensorType) and result_type.static:
            function.out_params[index] = Value(result_type)
        elif is_tensor(result_type) and control.is_public(op):
            raise create_bufferization_error(op, f"--out-params needs static results, and {result_type} is not")


def _analyze_arguments(function: FunctionState) -> None:
    """Record the arguments that the function may write, according to its attributes."""
    op, function_type = function.op, function.op.get("function_type")
    is_declaration = not op.regions[0]
    stored_results = function.out_params | function.tied_arguments
    returned_types = [
        result_type for index, result_type in enumerate(function_type.results) if index not in stored_results
    ]
    for index, argument_type in enumerate(function_type.inputs):
        writable = control.get_argument_attribute(op, index, control.WRITABLE)
        access = control.get_argument_attribute(op, index, "bufferization.access")
        may_write = is_declaration and writable is not False and access not in ("read", "none")
        if is_tensor(argument_type) and (writable is True or may_write):
            function.writable_arguments.add(index)
        if (
            is_declaration
            and writable is True
            and argument_type in returned_types
            and not function.options.keep_signatures
        ):
            raise create_bufferization_error(op, "cannot tell whether this declaration returns its writable argument")


def _find_destination_arguments(function: FunctionState) -> set[int]:
    """Return the indices of the arguments that are destinations, and would have to be copied if they were read-only."""
    requests = function.list_requests()
    destinations = {get_view_root(request.tensor) for request in requests if request.kind is RequestKind.DESTINATION}
    return {
        index
        for index, argument in enumerate(function.arguments)
        if argument in destinations
        and control.get_argument_attribute(function.op, index, control.WRITABLE) is not False
    }


def convert_signature(function: FunctionState) -> None:
    op, out_params = function.op, function.out_params
    old_type: FunctionType = op.get("function_type")
    input_types = [*old_type.inputs, *(placeholder.type for placeholder in out_params.values())]
    result_indices = [index for index in range(len(old_type.results)) if index not in out_params]
    new_type = types.get_function_type(
        tuple(map(layouts.get_identity_type, input_types)),
        tuple(layouts.get_identity_type(old_type.results[index]) for index in result_indices),
    )
    new_attributes = {
        **move_results_to_arguments(op.attributes, len(old_type.inputs), out_params),
        "function_type": attributes.create_type_attribute(new_type),
    }
    empty = attributes.create_dictionary({})
    argument_entries = list(op.get("arg_attrs", [empty] * len(old_type.inputs)))
    result_entries = op.get("res_attrs", [empty] * len(old_type.results))
    if function.is_internal:
        writable = {control.WRITABLE: attributes.create_integer(1, BOOL)}
        for index in function.writable_arguments:
            argument_entries[index] = attributes.create_dictionary({**argument_entries[index].value, **writable})
    for index in out_params:
        argument_entries.append(attributes.create_dictionary({**result_entries[index].value, "bufferize.result": UNIT}))
    result_entries = [result_entries[index] for index in result_indices]
    for key, entries in (("arg_attrs", argument_entries), ("res_attrs", result_entries)):
        new_attributes.pop(key, None)
        if any(entry != empty for entry in entries):
            new_attributes[key] = attributes.create_array(entries)
    op.attributes, op.original = new_attributes, None
