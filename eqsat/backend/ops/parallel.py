"""Parallel loops. A one-dimensional `scf.forall` is outlined and distributed over the thread pool."""

from collections.abc import Sequence
from typing import Any

from eqsat.backend.builder import Operand
from eqsat.backend.descriptors import NativeValue, flatten_types, unflatten_values
from eqsat.backend.emitter import Emitter, get_types, register_lowering
from eqsat.backend.llvm_types import LlvmType, UnsupportedError
from eqsat.backend.ops.integers import emit_division
from eqsat.backend.ops.operands import get_mixed_list, group_operands
from eqsat.ir.operation import Op, find_captured_values


@register_lowering("scf.forall")
def _lower_forall(emitter: Emitter, op: Op, *operands: Any) -> None:
    if op.results:
        raise UnsupportedError("a loop with shared tensor outputs is not supported")
    remaining = iter(operands)
    bound_lists = [get_mixed_list(op, f"static{name}", remaining) for name in ("LowerBound", "UpperBound", "Step")]
    bounds = list(zip(*bound_lists, strict=True))
    if len(bounds) == 1 and emitter.module.thread_count > 1:
        _emit_distributed_loop(emitter, op, *bounds[0])
    else:
        emitter.emit_loop_nest(bounds, lambda indices, _: emitter.flatten(emitter.emit_block(op.body, indices)))


def _emit_distributed_loop(emitter: Emitter, op: Op, lower: Operand, upper: Operand, step: Operand) -> None:
    module, worker = emitter.module, Emitter(emitter.module)
    captured_values = find_captured_values(op)
    captured_types = get_types(captured_values)
    field_types = ["i64", "i64", *flatten_types(captured_types)]
    fields = [lower, step, *emitter.flatten(captured_values)]

    # Registers pass through a closure on the caller's stack. Constants are valid in any function.
    register_indices = [index for index, field in enumerate(fields) if str(field).startswith("%")]
    closure_type = f"<{{{', '.join(field_types[index] for index in register_indices)}}}>"
    closure = emitter.emit_entry_alloca(closure_type)
    for slot, index in enumerate(register_indices):
        address = emitter.emit(f"getelementptr {closure_type}, ptr {closure}, i32 0, i32 {slot}")
        emitter.emit_void(f"store {field_types[index]} {fields[index]}, ptr {address}, align 1")
        address = worker.emit(f"getelementptr {closure_type}, ptr %closure, i32 0, i32 {slot}")
        fields[index] = worker.emit(f"load {field_types[index]}, ptr {address}, align 1")

    worker.values.update(zip(captured_values, unflatten_values(worker, captured_types, fields[2:]), strict=True))
    worker.emit_block(op.body, [worker.add(fields[0], worker.multiply("%iteration", fields[1]))])
    worker.emit_void("ret void")
    module.outlined_count += 1
    name = f"@loop_body_{module.outlined_count}"
    header = f"define internal void {name}(ptr %workspace, ptr %closure, i64 %iteration) nounwind"
    module.definitions.append(worker.format_function(header))

    trip_count = emit_division(emitter, op, "sceil", LlvmType("i64"), emitter.subtract(upper, lower), step)
    arguments = f"ptr %workspace, ptr {name}, ptr {closure}, i64 {trip_count}, i64 {module.thread_count}"
    emitter.emit_void(f"call void @eqsat_parallel_for({arguments})")
    if worker.can_fail:
        emitter.emit_error_propagation()


@register_lowering("scf.parallel")
def _lower_parallel(emitter: Emitter, op: Op, *operands: Any) -> list[NativeValue]:
    """The iterations run in order, which fixes the order of the reductions."""
    result_types = get_types(op.results)

    def emit_body(indices: Sequence[Operand], fields: Sequence[Operand]) -> list[Operand]:
        totals = unflatten_values(emitter, result_types, fields)
        terms = emitter.get_values(emitter.emit_block(op.body, indices))
        reductions = zip(op.body.ops[-1].regions, totals, terms, strict=True)
        return emitter.flatten([emitter.emit_block(region[0], (total, term))[0] for region, total, term in reductions])

    bounds = list(zip(*group_operands(op, operands)[:3], strict=True))
    fields = emitter.emit_loop_nest(
        bounds, emit_body, flatten_types(result_types), emitter.flatten(op.get_operand_groups()[3])
    )
    return unflatten_values(emitter, result_types, fields)
