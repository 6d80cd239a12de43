"""Constants and globals."""

import contextlib
from collections.abc import Mapping

import numpy as np

from eqsat.interpret.backing import create_backed_tensor
from eqsat.interpret.faults import UnsupportedError
from eqsat.interpret.machine import Machine, register_op
from eqsat.interpret.memory import Buffer, Origin, read_contents
from eqsat.interpret.values import Array, create_undefined
from eqsat.ir.attributes import UNIT
from eqsat.ir.operation import Op
from eqsat.ir.types import DYNAMIC, Type, is_memref, is_tensor
from eqsat.mlir.elements import UnreadableError, get_dtype, split_shaped_type, to_array


@register_op("arith.constant", "index.constant", "index.bool.constant", lanewise=True)
@register_op("flow.tensor.constant", "flow.tensor.dynamic_constant", "util.unfoldable_constant")
def _run_constant(machine: Machine, op: Op) -> Array:
    return Array(to_array(op.attributes["value"], op.result.type))


@register_op("complex.constant", lanewise=True)
def _run_complex_constant(machine: Machine, op: Op) -> Array:
    return Array(np.array(complex(*(part.value for part in op.get("value"))), get_dtype(op.result.type)))


@register_op("ub.poison", lanewise=True)
def _run_poison(machine: Machine, op: Op) -> Array:
    return create_undefined(*_split_static_type(op.result.type))


def _split_static_type(type_: Type) -> tuple[tuple[int, ...], Type]:
    if DYNAMIC in split_shaped_type(type_)[0]:
        raise UnsupportedError(f"cannot create a value of type {type_}, which has dynamic sizes")
    return split_shaped_type(type_)


def is_global(symbol: Op) -> bool:
    return symbol.name in ("memref.global", "util.global", "ml_program.global")


def is_mutable(symbol: Op) -> bool:
    attributes = symbol.attributes
    return "constant" not in attributes if symbol.name == "memref.global" else "is_mutable" in attributes


def initialize_globals(machine: Machine, module: Op, state: Mapping[str, Array] | None = None) -> None:
    """Initialize the globals of `module`, and then overwrite those that `state` names."""
    for op in module.body.ops:
        if is_global(op) and is_mutable(op):
            # A global that cannot be initialized is an error only for a function that uses it.
            with contextlib.suppress(UnsupportedError, UnreadableError):
                load_global(machine, op.get("sym_name"))
        elif op.name == "util.initializer":
            machine.call(op, ())
    for name, value in (state or {}).items():
        _set_global(machine, machine.symbols[name], value)


def _set_global(machine: Machine, symbol: Op, value: Array) -> None:
    name, global_type, mutable = symbol.get("sym_name"), symbol.get("type"), is_mutable(symbol)
    if is_memref(global_type):
        counted = mutable and name not in machine.globals
        machine.globals[name] = machine.memory.allocate_copy(
            value, global_type, Origin.GLOBAL, writable=mutable, counted=counted
        )
    else:
        machine.globals[name] = value


def load_global(machine: Machine, name: str) -> Array | Buffer:
    if name not in machine.globals:
        op = machine.symbols.get(name)
        if op is None:
            raise UnsupportedError(f"the global @{name} is not in this module")
        type_, initial = op.get("type"), op.attributes.get("initial_value") or op.attributes.get("value")
        if initial is None and op.name == "util.global":
            shape, element = _split_static_type(type_)
            value = Array(np.zeros(shape, get_dtype(element)))
        elif initial is None:
            raise UnsupportedError(f"the contents of @{name} are not in this module")
        else:
            value = create_undefined(*_split_static_type(type_)) if initial == UNIT else Array(to_array(initial, type_))
        _set_global(machine, op, value)
    return machine.globals[name]


@register_op("memref.get_global", "util.global.load", "ml_program.global_load_const")
def _run_get_global(machine: Machine, op: Op) -> object:
    return load_global(machine, op.get("name" if op.name == "memref.get_global" else "global"))


@register_op("ml_program.global_load")
def _run_load_mutable_global(machine: Machine, op: Op) -> object:
    name = op.get("global")
    value = load_global(machine, name)
    if isinstance(value, Buffer) or not is_tensor(op.result.type):
        return value
    if name not in machine.global_tensors:
        buffer = machine.memory.allocate_copy(value, op.result.type, Origin.GLOBAL, writable=False)
        machine.global_tensors[name] = create_backed_tensor(machine.memory, buffer, writable=False)
    return machine.global_tensors[name]


@register_op("util.global.store", "ml_program.global_store")
def _run_store_global(machine: Machine, op: Op, value: Array | Buffer) -> None:
    machine.globals[op.get("global")] = value if isinstance(value, Buffer) else read_contents(value)
    if loaded := machine.global_tensors.pop(op.get("global"), None):
        loaded.backing.buffer.allocation.version += 1
