"""Instruments a program on memrefs to report the size of each allocation and copy to heap.c."""

import math
from collections.abc import Iterable

from benchmarks.native.module import Module
from eqsat.ir import attributes, types
from eqsat.ir.operation import Op, Value, create_op, get_blocks, walk
from eqsat.ir.types import DYNAMIC, INDEX, MemRefType

_ALLOCATE, _RESERVE, _COPY = "heap_will_allocate", "heap_will_reserve", "heap_will_copy"
_HOOK_BY_OP = {"memref.alloc": _ALLOCATE, "memref.alloca": _RESERVE}


def instrument(module: Module) -> None:
    """Add the calls of heap.c, and give `@main` the wrapper that C can call."""
    all_ops = list(walk(module.program))
    for block in [block for op in all_ops for block in get_blocks(op)]:
        expanded_ops = [expanded for op in block.ops for expanded in _expand_clone(op)]
        block.ops = [new_op for op in expanded_ops for new_op in (*_create_hook_ops(op), op)]
    for op in all_ops:
        if op.name == "memref.global" and "constant" not in op.attributes:
            module.main.body.ops[:0] = _create_hook_call(_RESERVE, op.get("type"), [])
    module.program.body.ops += map(_declare_hook, (_ALLOCATE, _RESERVE, _COPY))
    module.main.attributes = {**module.main.attributes, "llvm.emit_c_interface": attributes.UNIT}


def _create_hook_ops(op: Op) -> list[Op]:
    """Return the ops to insert before `op`."""
    if op.name in _HOOK_BY_OP:
        return _create_hook_call(_HOOK_BY_OP[op.name], op.result.type, op.get_operand_groups()[0])
    if _is_copy(op) and isinstance(op.operands[1].type, MemRefType):
        size_ops, sizes = _create_dynamic_sizes(op.operands[1])
        return size_ops + _create_hook_call(_COPY, op.operands[1].type, sizes)
    return []


def _is_copy(op: Op) -> bool:
    """A `linalg.generic` that yields its input at the same indices counts as a copy."""
    if op.name == "linalg.generic" and op.maps and len(op.operands) == 2:
        first, *others = op.body.ops
        return not others and first.operands == op.body.arguments[:1] and op.maps[0] == op.maps[1]
    return op.name in ("memref.copy", "linalg.copy")


def _expand_clone(op: Op) -> list[Op]:
    """Expand a `bufferization.clone` into an allocation and a copy. Any other op is unchanged."""
    if op.name != "bufferization.clone" or not isinstance(type_ := op.result.type, MemRefType):
        return [op]
    size_ops, sizes = _create_dynamic_sizes(op.operands[0], type_)
    alloc = create_op(
        "memref.alloc",
        sizes,
        [types.get_memref_type(type_.shape, type_.element)],
        attributes.create_segment_sizes(len(sizes), 0),
    )
    cast = create_op("memref.cast", alloc.results)
    cast.results, op.result.op = op.results, cast
    return [*size_ops, alloc, create_op("memref.copy", [op.operands[0], alloc.result]), cast]


def _create_dynamic_sizes(buffer: Value, target_type: types.Type | None = None) -> tuple[list[Op], list[Value]]:
    """Return the ops that compute the dynamic sizes of `buffer`, and those sizes."""
    axes = [
        _create_index_constant(axis)
        for axis, size in enumerate(types.get_shape(target_type or buffer.type))
        if size == DYNAMIC
    ]
    dims = [create_op("memref.dim", [buffer, axis.result], [INDEX]) for axis in axes]
    return axes + dims, [dim.result for dim in dims]


def _create_hook_call(hook: str, type_: types.Type, dynamic_sizes: Iterable[Value]) -> list[Op]:
    static_count = math.prod(size for size in types.get_shape(type_) if size != DYNAMIC)
    ops = [_create_index_constant(static_count * types.get_byte_width(types.get_element_type(type_)))]
    for size in dynamic_sizes:
        ops.append(create_op("arith.muli", [ops[-1].result, size], [INDEX]))
    return [*ops, create_op("func.call", ops[-1].results, [], {"callee": attributes.create_symbol_ref(hook)})]


def _create_index_constant(number: int) -> Op:
    return create_op("arith.constant", [], [INDEX], {"value": attributes.create_integer(number, INDEX)})


def _declare_hook(hook: str) -> Op:
    function_attributes = {
        "sym_name": attributes.create_string(hook),
        "sym_visibility": attributes.create_string("private"),
        "function_type": attributes.create_type_attribute(types.get_function_type((INDEX,), ())),
    }
    return create_op("func.func", attributes=function_attributes, regions=[[]])
