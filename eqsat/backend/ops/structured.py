"""Structured linalg ops on memrefs that have no schedule, as scalar loop nests in the order of their dimensions."""

from collections.abc import Sequence
from typing import Any

from eqsat.backend.builder import Operand
from eqsat.backend.descriptors import MemRef
from eqsat.backend.emitter import STRUCTURED_OP, Emitter, register_lowering
from eqsat.backend.llvm_types import UnsupportedError
from eqsat.backend.ops.affine import emit_expression, emit_map
from eqsat.backend.ops.memory import emit_load, emit_store
from eqsat.ir.affine import AffineMap, Variable
from eqsat.ir.operation import Op


@register_lowering("linalg.index")
def _lower_index(emitter: Emitter, op: Op) -> Operand:
    dimension: int = op.get("dim")
    return emitter.loop_indices[dimension]


@register_lowering(STRUCTURED_OP)
def _lower_structured(emitter: Emitter, op: Op, *operands: Any) -> None:
    if op.results or op.maps is None:
        raise UnsupportedError("the op has tensor operands")
    maps = op.maps
    accesses = [(maps[index], operand) for index, operand in enumerate(operands) if isinstance(operand, MemRef)]
    extents = _emit_loop_extents(emitter, op, accesses, maps[0].dims)
    _check_compound_indices(emitter, op, accesses, extents)
    outer_indices = emitter.loop_indices

    def emit_body(indices: Sequence[Operand], _: Sequence[Operand]) -> Sequence[Operand]:
        emitter.loop_indices = indices
        positions = [emit_map(emitter, op, indexing_map, indices) for indexing_map in maps]
        for indexing_map, operand, position in zip(maps, operands, positions, strict=True):
            for expression, index, size in zip(
                indexing_map.results, position, getattr(operand, "sizes", ()), strict=False
            ):
                if not expression.is_linear:
                    emitter.emit_check(emitter.compare("ult", index, size), op, _describe_overrun(op))
        elements = [
            emit_load(emitter, operand, position) if isinstance(operand, MemRef) else operand
            for operand, position in zip(operands, positions, strict=True)
        ]
        yielded = emitter.get_values(emitter.emit_block(op.body, elements))
        for index, value in enumerate(yielded, len(operands) - len(yielded)):
            emit_store(emitter, value, operands[index], positions[index])
        return ()

    emitter.emit_loop_nest([(0, extent, 1) for extent in extents], emit_body)
    emitter.loop_indices = outer_indices
    emitter.module.has_scalar_loop_nests = True


def _describe_overrun(op: Op) -> str:
    return f"an operand of '{op.name}' is too small for its indexing map"


def _emit_loop_extents(
    emitter: Emitter, op: Op, accesses: Sequence[tuple[AffineMap, MemRef]], loop_count: int
) -> list[Operand]:
    """Return the extent of each loop, and check that all operands agree on it."""
    sizes_by_loop: list[list[Operand]] = [[] for _ in range(loop_count)]
    for indexing_map, memref in accesses:
        for loop, size in zip(indexing_map.positions, memref.sizes, strict=True):
            if loop is not None:
                sizes_by_loop[loop].append(size)
    if not all(sizes_by_loop) or any(indexing_map.symbols for indexing_map, _ in accesses):
        raise UnsupportedError("the operands do not determine the extent of every loop")
    extents = [next((size for size in sizes if isinstance(size, int)), sizes[0]) for sizes in sizes_by_loop]
    for loop, (extent, sizes) in enumerate(zip(extents, sizes_by_loop, strict=True)):
        are_equal = emitter.conjoin([emitter.compare("eq", size, extent) for size in sizes])
        emitter.emit_check(are_equal, op, f"the operands of '{op.name}' have different sizes for dimension d{loop}")
    return extents


def _check_compound_indices(
    emitter: Emitter, op: Op, accesses: Sequence[tuple[AffineMap, MemRef]], extents: Sequence[Operand]
) -> None:
    """Check linear indices such as `d0 * 2 + d1` at the two corners of the iteration space where they are extreme."""
    conditions = []
    for indexing_map, memref in accesses:
        for expression, size in zip(indexing_map.results, memref.sizes, strict=True):
            if expression.dim is not None or not expression.is_linear:
                continue
            for sign in (1, -1):
                corner: list[Operand] = [0] * len(extents)
                for atom, factor in expression.terms:
                    if isinstance(atom, Variable) and factor * sign > 0:
                        corner[atom.position] = emitter.add(extents[atom.position], -1)
                conditions.append(emitter.compare("ult", emit_expression(emitter, op, expression, corner), size))
    is_inside = emitter.conjoin(conditions)
    if is_inside != 1:
        has_iterations = emitter.conjoin([emitter.compare("ne", extent, 0) for extent in extents])
        emitter.emit_check(emitter.emit_select(has_iterations, "i1", is_inside, 1), op, _describe_overrun(op))
