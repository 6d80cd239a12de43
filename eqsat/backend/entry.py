"""The exported functions of a compiled program. docs/native.md describes their C ABI."""

from eqsat.backend.builder import Operand
from eqsat.backend.descriptors import (
    DONATED,
    NOT_ALLOCATED,
    MemRef,
    NativeValue,
    create_contiguous,
    emit_address,
    get_layout,
)
from eqsat.backend.emitter import Emitter, ModuleState
from eqsat.backend.llvm_types import UnsupportedError
from eqsat.backend.ops.functions import emit_call
from eqsat.backend.ops.memory import emit_allocation, emit_clone, emit_load, emit_store, has_row_major_layout
from eqsat.backend.signature import Access, Parameter, Signature
from eqsat.backend.support.allocator import WORKSPACE_SLOT_COUNT, BufferField
from eqsat.ir.operation import Op
from eqsat.ir.types import DYNAMIC, FunctionType, MemRefType, Type, get_byte_width, get_element_type

_EXPORTED_FUNCTIONS = """
@workspaces = internal global [{slot_count} x ptr] zeroinitializer

declare ptr @eqsat_begin_call(ptr) nounwind
declare ptr @eqsat_end_call(ptr, ptr) nounwind
declare ptr @eqsat_allocate(ptr, i64, i64) nounwind
declare void @eqsat_free(ptr, ptr) nounwind
declare void @eqsat_export(ptr, ptr, ptr, ptr, i64) nounwind
declare void @eqsat_release_workspaces(ptr) nounwind
declare void @eqsat_parallel_for(ptr, ptr, ptr, i64, i64) nounwind

define ptr @{prefix}_run(ptr %arguments, ptr %results) nounwind {{
  %workspace = call ptr @eqsat_begin_call(ptr @workspaces)
  %has_workspace = icmp ne ptr %workspace, null
  br i1 %has_workspace, label %run, label %fail
run:
  call void @call_entry(ptr %workspace, ptr %arguments, ptr %results)
  %error = call ptr @eqsat_end_call(ptr @workspaces, ptr %workspace)
  ret ptr %error
fail:
  ret ptr {out_of_memory}
}}

define void @{prefix}_release_memory() nounwind {{
  call void @eqsat_release_workspaces(ptr @workspaces)
  ret void
}}
"""


def get_descriptor_length(signature: Signature) -> int:
    return BufferField.SHAPE + signature.max_rank


def define_entry_points(module: ModuleState, function: Op, signature: Signature, symbol_prefix: str) -> None:
    """Define `<symbol_prefix>_run`, which calls `function`, and `<symbol_prefix>_release_memory`."""
    function_type: FunctionType = function.get("function_type")
    emitter, descriptor_length = Emitter(module), get_descriptor_length(signature)

    def emit_descriptor_address(array: str, index: int) -> str:
        return emitter.emit(f"getelementptr i64, ptr {array}, i64 {index * descriptor_length}")

    arguments = []
    for index, (value_type, parameter) in enumerate(zip(function_type.inputs, signature.arguments, strict=True)):
        buffer = _emit_argument(emitter, emit_descriptor_address("%arguments", index), value_type, parameter)
        is_valid = emitter.conjoin([emitter.compare("ult", size, 2**63 - 1) for size in buffer.sizes])
        emitter.emit_check(is_valid, function, f"{signature.describe_argument(index)} has a negative size")
        arguments.append(buffer if isinstance(value_type, MemRefType) else emit_load(emitter, buffer, ()))
    results = emit_call(emitter, function, arguments)
    for index, (value_type, result) in enumerate(zip(function_type.results, results, strict=True)):
        _emit_result(emitter, function, emit_descriptor_address("%results", index), value_type, result)
    emitter.emit_void("ret void")
    header = "define internal void @call_entry(ptr %workspace, ptr %arguments, ptr %results) nounwind"
    header += "" if emitter.may_loop else " noinline optnone"
    module.definitions.append(emitter.format_function(header))
    out_of_memory = module.intern_message("error: out of memory: failed to allocate the workspace")
    module.definitions.append(
        _EXPORTED_FUNCTIONS.format(prefix=symbol_prefix, slot_count=WORKSPACE_SLOT_COUNT, out_of_memory=out_of_memory)
    )


def _emit_size_address(emitter: Emitter, descriptor: Operand, axis: int) -> str:
    return emitter.emit(f"getelementptr i64, ptr {descriptor}, i64 {BufferField.SHAPE + axis}")


def _emit_argument(emitter: Emitter, descriptor: Operand, value_type: Type, parameter: Parameter) -> MemRef:
    sizes = [
        emitter.emit(f"load i64, ptr {_emit_size_address(emitter, descriptor, axis)}") if size == DYNAMIC else size
        for axis, size in enumerate(parameter.shape)
    ]
    if isinstance(value_type, MemRefType) and not has_row_major_layout(emitter, value_type, sizes):
        raise UnsupportedError(f"the entry function's argument of type {value_type} is not in row-major order")
    block = DONATED if parameter.access is Access.DONATED else NOT_ALLOCATED
    return create_contiguous(
        emitter, get_element_type(value_type), block, emitter.emit(f"load ptr, ptr {descriptor}"), sizes
    )


def _emit_result(emitter: Emitter, function: Op, descriptor: Operand, value_type: Type, result: NativeValue) -> None:
    if not isinstance(result, MemRef):
        buffer = emit_allocation(emitter, function, value_type, ())
        emit_store(emitter, result, buffer, ())
    elif isinstance(value_type, MemRefType) and get_layout(value_type):
        buffer = emit_clone(emitter, function, result)
    else:
        buffer = result
    for axis, size in enumerate(buffer.sizes):
        emitter.emit_void(f"store i64 {size}, ptr {_emit_size_address(emitter, descriptor, axis)}")
    byte_count = emitter.multiply_all([*buffer.sizes, get_byte_width(buffer.element)])
    contents = f"ptr {buffer.block}, ptr {emit_address(emitter, buffer)}, i64 {byte_count}"
    emitter.emit_void(f"call void @eqsat_export(ptr %workspace, ptr {descriptor}, {contents})")
