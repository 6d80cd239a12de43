"""Compilation of a finished memref program to object code."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import NDArray

import eqsat.backend.ops  # noqa: F401  Registers the lowerings.
from eqsat.backend.approximations import expand_math_ops
from eqsat.backend.emitter import ModuleState, create_refusal
from eqsat.backend.entry import define_entry_points
from eqsat.backend.llvm_types import UnsupportedError
from eqsat.backend.machine import Machine, compile_object
from eqsat.backend.ops.functions import define_function, sort_callees_first
from eqsat.backend.profiling import PROFILE_COLUMN_COUNT, PROFILE_SYMBOL
from eqsat.backend.signature import Signature, find_entry, read_signature
from eqsat.backend.support.allocator import DEFAULT_ALIGNMENT
from eqsat.ir.attributes import UNIT
from eqsat.ir.operation import Op, clone_op
from eqsat.mlir.elements import UnreadableError, get_dtype, to_array

DEFAULT_SYMBOL_PREFIX = "model"


@dataclass(frozen=True)
class GlobalData:
    """The contents of a `memref.global`. LLVM sees only an external symbol, which the loader or the linker defines."""

    symbol: str
    contents: NDArray[Any]
    alignment: int
    is_mutable: bool


@dataclass(frozen=True)
class NativeProgram:
    """Object code that exports `<symbol_prefix>_run`, and refers to `globals`, to the runtime and to libc and libm."""

    object_code: bytes
    machine: Machine
    symbol_prefix: str
    signature: Signature
    globals: tuple[GlobalData, ...]


def compile_program(
    program: Op,
    machine: Machine,
    *,
    thread_count: int = 1,
    entry: str | None = None,
    source_program: Op | None = None,
    symbol_prefix: str = DEFAULT_SYMBOL_PREFIX,
    profiled_functions: Sequence[str] | None = None,
) -> NativeProgram:
    """Compile the function `entry` and all that it calls. `source_program` is `program` before bufferization."""
    program, source_program = clone_op(program, {}), source_program or program
    expand_math_ops(program, use_fma=machine.has_fma)
    entry_function, parent_module = find_entry(program, entry)
    signature = read_signature(entry_function, find_entry(source_program, entry)[0])
    symbols = {op.get("sym_name"): op for op in parent_module.body.ops}
    profile_rows = {name: row for row, name in enumerate(profiled_functions or ())}
    module = ModuleState(symbols, thread_count, machine.has_native_f16, profile_rows)
    function = entry_function
    try:
        for function in sort_callees_first(entry_function, symbols):
            define_function(module, function, is_entry=function is entry_function)
        define_entry_points(module, entry_function, signature, symbol_prefix)
    except UnsupportedError as error:
        raise create_refusal(function, error) from None
    global_data = tuple(_read_global(definition, symbol) for definition, symbol in module.global_names.items())
    if profiled_functions is not None:
        profile_table = np.zeros((len(profiled_functions), PROFILE_COLUMN_COUNT), np.int64)
        global_data += (GlobalData(PROFILE_SYMBOL, profile_table, DEFAULT_ALIGNMENT, is_mutable=True),)
    global_declarations = [
        f"@{data.symbol} = external {'global' if data.is_mutable else 'constant'} [0 x i8]" for data in global_data
    ]
    llvm_ir = "\n".join([*global_declarations, *module.declarations, *module.definitions])
    object_code = compile_object(llvm_ir, machine, is_scheduled=not module.has_scalar_loop_nests)
    return NativeProgram(object_code, machine, symbol_prefix, signature, global_data)


def _read_global(definition: Op, symbol: str) -> GlobalData:
    memref_type, initial_value = definition.get("type"), definition.attributes["initial_value"]
    try:
        if initial_value == UNIT:
            contents = np.zeros(memref_type.shape, get_dtype(memref_type.element))
        else:
            contents = to_array(initial_value, memref_type)
    except UnreadableError as error:
        raise create_refusal(definition, error) from None
    alignment = max(definition.get("alignment") or 1, DEFAULT_ALIGNMENT)
    return GlobalData(symbol, contents, alignment, is_mutable="constant" not in definition.attributes)
