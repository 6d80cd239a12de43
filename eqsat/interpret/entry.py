"""Calling an entry function: passing its arguments, reading its results, and checking buffer ownership."""

import math
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from eqsat.interpret import ops
from eqsat.interpret.backing import STALE_READ, BackedTensor, create_backed_tensor
from eqsat.interpret.faults import Fault, LimitError, UndefinedBehaviourError, UnsupportedError
from eqsat.interpret.functions import (
    DONATED,
    OUT_PARAMETER,
    collect_functions,
    find_arguments_with_attribute,
    get_signature,
)
from eqsat.interpret.limits import ELEMENTS_PER_WORK_UNIT, MAX_ITERATIONS, MAX_WORK, apply_limits
from eqsat.interpret.machine import Machine, check_conformance
from eqsat.interpret.memory import Allocation, Buffer, MemoryCounts, Origin, read_contents
from eqsat.interpret.values import Array, create_undefined
from eqsat.ir.operation import Op, walk
from eqsat.ir.types import ShapedType, Type, is_memref, is_tensor
from eqsat.mlir.elements import UnreadableError, get_dtype, is_integer, split_shaped_type, wrap_integers
from eqsat.support.errors import InputError


class Alias(NamedTuple):
    """Two memref arguments that overlap: `second` starts `shift` elements after `first`."""

    first: int
    second: int
    shift: int


@dataclass(frozen=True)
class Outcome:
    """The outputs and the statistics of one run."""

    results: tuple[Array, ...]
    """The returned values, followed by the out-parameters that the caller omitted."""
    memory: MemoryCounts
    arguments: tuple[Array, ...]
    """The final contents of the arguments."""
    globals: Mapping[str, Array]
    """The final contents of the mutable globals."""
    ownership_faults: tuple[str, ...]
    steps: int
    """The number of executed ops."""
    work: int
    """The steps, plus the cost of the elements that they computed."""
    materialized: tuple[int, ...]
    """The indices of the donated arguments that a `materialize_in_destination` wrote."""
    has_undefined_arithmetic: bool
    """Whether an elementwise op had an undefined operand."""
    initial_globals: Mapping[str, Array]


def run(
    program: Op,
    function: str,
    arguments: Sequence[Any],
    *,
    donated: Collection[int] | None = None,
    writable: Collection[int] = (),
    strict: bool = True,
    opaque: Collection[str] = (),
    iterations: int = MAX_ITERATIONS,
    max_work: int = MAX_WORK,
    state: Mapping[str, Array] | None = None,
    alias: Alias | None = None,
    padding: int = 0,
) -> Outcome:
    """Run `function` on `arguments`, or raise a `Fault`.

    The arguments are numbers, NumPy arrays or `Array`s, and are not modified. `donated` overrides the argument
    attributes. The arguments in `writable` may be written, but not returned. If `strict` is true, a leak or a result
    that aliases another buffer is undefined behaviour. The ops in `opaque` run as uninterpreted pure functions of their
    operands and attributes. `state` overrides the initial contents of globals. `padding` is added to the dynamic
    offsets and strides of arguments.
    """
    definition = collect_functions(program).get(function)
    if definition is None:
        raise InputError(f"there is no function @{function} with a body")
    entry, module = definition
    machine = Machine(module, iterations, opaque, max_work)
    donated_indices = find_arguments_with_attribute(entry, DONATED) if donated is None else donated
    try:
        with np.errstate(all="ignore"), apply_limits(max_work):
            ops.initialize_globals(machine, module, state)
            values = pass_arguments(
                machine,
                entry,
                arguments,
                {*donated_indices, *writable, *find_arguments_with_attribute(entry, OUT_PARAMETER)},
                padding,
            )
            if alias:
                first, second, shift = alias
                values[first], values[second] = machine.memory.alias_arguments(values[first], values[second], shift)
            machine.add_work(sum(math.prod(value.shape) for value in values) // ELEMENTS_PER_WORK_UNIT)
            initial_state = _read_state(machine)
            returned = machine.call(entry, values)
            if any(isinstance(value, Op) for value in returned):
                raise UnsupportedError("a result that is a function is not supported")
            results = tuple(map(read_contents, [*returned, *values[len(arguments) :]]))
    except Fault as fault:
        fault.work = machine.work
        raise
    except UnreadableError as error:
        raise UnsupportedError(str(error)) from None
    except RecursionError, MemoryError:
        raise LimitError("the run needs too much memory, or its calls nest too deeply") from None
    storage = [value.backing.buffer if isinstance(value, BackedTensor) else value for value in values]
    donations = {index: storage[index].allocation for index in donated_indices if isinstance(storage[index], Buffer)}
    materialized = tuple(index for index, allocation in donations.items() if allocation.is_materialization_target)
    faults = _find_ownership_faults(machine, returned, list(donations.values()))
    if strict and (errors := [fault for fault in faults if fault != STALE_READ]):
        raise UndefinedBehaviourError(errors[0])
    return Outcome(
        results,
        machine.memory.counts,
        tuple(map(read_contents, storage)),
        _read_state(machine),
        faults,
        machine.steps,
        machine.work,
        materialized,
        machine.has_undefined_arithmetic,
        initial_state,
    )


def _read_state(machine: Machine) -> dict[str, Array]:
    return {
        name: read_contents(value) for name, value in machine.globals.items() if ops.is_mutable(machine.symbols[name])
    }


def pass_arguments(
    machine: Machine, entry: Op, arguments: Sequence[Any], writable: Collection[int], padding: int
) -> list[Any]:
    """Convert `arguments` to the values that `entry` takes, and allocate any omitted out-parameters."""
    argument_types, all_arguments = get_signature(entry).inputs, list(arguments)
    for index in find_arguments_with_attribute(entry, OUT_PARAMETER):
        argument_type = argument_types[index]
        if index == len(all_arguments) and isinstance(argument_type, ShapedType) and argument_type.static:
            all_arguments.append(create_undefined(argument_type.shape, argument_type.element))
    if len(all_arguments) != len(argument_types):
        raise InputError(f"@{entry.get('sym_name')} takes {len(argument_types)} arguments, not {len(arguments)}")
    values: list[Any] = []
    # Only these ops can tell that a donated tensor has memory behind it.
    memory_ops = ("bufferization.to_buffer", "bufferization.materialize_in_destination")
    exposes_memory = writable and any(
        op.name in memory_ops for symbol in machine.symbols.values() for op in walk(symbol)
    )
    for index, (argument, argument_type) in enumerate(zip(all_arguments, argument_types, strict=True)):
        value = _convert_argument(argument, argument_type)
        check_conformance(value, argument_type)
        if is_memref(argument_type):
            values.append(
                machine.memory.allocate_copy(
                    value, argument_type, Origin.ARGUMENT, writable=index in writable, padding=padding
                )
            )
            continue
        if index not in writable:
            machine.read_only_tensors.append(value)
        elif exposes_memory and is_tensor(argument_type):
            buffer = machine.memory.allocate_copy(value, argument_type, Origin.ARGUMENT, writable=True)
            value = create_backed_tensor(machine.memory, buffer, writable=True)
        values.append(value)
    return values


def _convert_argument(argument: Any, argument_type: Type) -> Array:
    if isinstance(argument, Array):
        return Array(argument.data, argument.undefined)
    element = split_shaped_type(argument_type)[1]
    return Array(
        wrap_integers(argument, element) if is_integer(element) else np.asarray(argument).astype(get_dtype(element))
    )


def _find_ownership_faults(machine: Machine, returned: Sequence[Any], donated: Sequence[Allocation]) -> tuple[str, ...]:
    """Return the ownership violations of a finished run that has returned the values `returned`."""
    faults = list(machine.memory.faults)
    if any(allocation.version != version for allocation, version in machine.read_only_copies.items()):
        faults.append(f"{Origin.READ_ONLY_TENSOR.value} is written")
    returned_allocations: list[Allocation] = []
    for index, result in enumerate(returned):
        if isinstance(result, Buffer):
            allocation = result.allocation
            if allocation in returned_allocations or (
                allocation.origin not in (Origin.HEAP, Origin.TENSOR) and allocation not in donated
            ):
                faults.append(f"result {index} is not a buffer of its own")
            returned_allocations.append(allocation)
    if any(
        not allocation.returned_as_tensor and allocation not in returned_allocations
        for allocation in machine.memory.heap
    ):
        faults.append("a buffer leaks")
    return tuple(faults)
