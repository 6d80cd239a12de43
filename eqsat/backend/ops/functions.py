"""Function definitions and calls."""

from collections.abc import Mapping, Sequence
from typing import Any

from eqsat.backend.descriptors import NativeValue, flatten_types, flatten_values, unflatten_values
from eqsat.backend.emitter import Emitter, ModuleState, register_lowering
from eqsat.backend.llvm_types import UnsupportedError
from eqsat.backend.profiling import measure_call
from eqsat.ir.operation import Op, walk
from eqsat.ir.types import FunctionType

_CALL_OPS = ("func.call", "util.call")


def _format_return_type(field_types: Sequence[str]) -> str:
    return f"{{{', '.join(field_types)}}}" if field_types else "void"


def _format_arguments(field_types: Sequence[str], fields: Sequence[object]) -> str:
    return ", ".join(["ptr %workspace", *(f"{t} {field}" for t, field in zip(field_types, fields, strict=True))])


def sort_callees_first(entry_function: Op, symbols: Mapping[str, Op]) -> list[Op]:
    """Return the functions that `entry_function` reaches, in post-order of the call graph."""
    ordered, visited = [], set[Op]()
    worklist = [(entry_function, False)]
    while worklist:
        function, are_callees_done = worklist.pop()
        if are_callees_done:
            ordered.append(function)
        elif function not in visited:
            visited.add(function)
            callees = (symbols.get(op.get("callee")) for op in walk(function) if op.name in _CALL_OPS)
            worklist += [(function, True), *((callee, False) for callee in callees if callee and callee.regions[0])]
    return ordered


def define_function(module: ModuleState, function: Op, *, is_entry: bool) -> None:
    function_type: FunctionType = function.get("function_type")
    parameter_types, result_field_types = flatten_types(function_type.inputs), flatten_types(function_type.results)
    emitter = Emitter(module, _format_return_type(result_field_types))
    parameters = [emitter.create_register() for _ in parameter_types]
    arguments = unflatten_values(emitter, function_type.inputs, parameters)
    results = emitter.emit_region(function.regions[0], arguments, function_type.results)
    aggregate = "poison"
    for index, field in enumerate(flatten_values(function_type.results, results)):
        inserted = f"{result_field_types[index]} {field}, {index}"
        aggregate = emitter.emit(f"insertvalue {emitter.return_type} {aggregate}, {inserted}")
    emitter.emit_void(f"ret {emitter.return_type} {aggregate}" if results else "ret void")
    if not emitter.can_fail:
        module.infallible_functions.add(function)
    signature = f"{module.get_function_name(function)}({_format_arguments(parameter_types, parameters)})"
    attributes = "nounwind noinline" if "no_inline" in function.attributes else "nounwind"
    if is_entry and not emitter.may_loop:
        # Each instruction runs once, and a model's thousands of calls and views are slow to optimise.
        attributes = "nounwind noinline optnone"
    module.definitions.append(
        emitter.format_function(f"define internal {emitter.return_type} {signature} {attributes}")
    )


def emit_call(emitter: Emitter, function: Op, arguments: Sequence[NativeValue]) -> list[NativeValue]:
    function_type: FunctionType = function.get("function_type")
    result_field_types = flatten_types(function_type.results)
    return_type = _format_return_type(result_field_types)
    fields = _format_arguments(flatten_types(function_type.inputs), flatten_values(function_type.inputs, arguments))
    call = f"call {return_type} {emitter.module.get_function_name(function)}({fields})"
    aggregate = emitter.create_register()
    with measure_call(emitter, function):
        emitter.emit_void(f"{aggregate} = {call}" if result_field_types else call)
    if function not in emitter.module.infallible_functions:
        emitter.emit_error_propagation()
    results = [emitter.emit(f"extractvalue {return_type} {aggregate}, {i}") for i in range(len(result_field_types))]
    return unflatten_values(emitter, function_type.results, results)


@register_lowering(*_CALL_OPS)
def _lower_call(emitter: Emitter, op: Op, *arguments: Any) -> list[NativeValue]:
    callee = emitter.module.symbols.get(op.get("callee"))
    if callee is None or not callee.regions[0]:
        raise UnsupportedError(f"the function {op.attributes['callee']} has no body")
    return emit_call(emitter, callee, arguments)
