"""Structured linalg ops, named or generic, on tensors or memrefs.

The semantics is the loop nest, run in order. Loops whose iterations write different elements are vectorized as the
lanes of one NumPy operation. The others run sequentially, so each element is updated in loop order.
"""

import itertools
import math
from collections.abc import Sequence
from typing import Any

import numpy as np

from eqsat.interpret.faults import SizeMismatchError, UnsupportedError, require
from eqsat.interpret.limits import ELEMENTS_PER_WORK_UNIT
from eqsat.interpret.machine import STRUCTURED, Machine, register_op
from eqsat.interpret.memory import Buffer, Origin, compute_row_major_strides, load_elements, read_contents
from eqsat.interpret.ops.loops import is_lanewise
from eqsat.interpret.shapes import create_index_grid
from eqsat.interpret.values import Array, Data, create_index, normalize_mask, validate_shape
from eqsat.ir.affine import AffineMap, Expr
from eqsat.ir.operation import Op, find_captured_values


@register_op("linalg.index", lanewise=True)
def _run_index(machine: Machine, op: Op) -> Array:
    return create_index(machine.point[op.get("dim")])


@register_op(STRUCTURED)
def _run_structured_op(machine: Machine, op: Op, *operands: Any) -> list[Array]:
    nest = _LoopNest(machine, op, operands)
    outer = machine.point
    results = nest.run()
    machine.point = outer
    if _is_copy(op) and isinstance(operands[1], Buffer):
        machine.memory.count_copy(operands[1])
    destinations = operands[nest.outputs.start :] if op.results else ()
    return [old if new is old else old.overwrite(new.read()) for old, new in zip(destinations, results, strict=False)]


def _is_copy(op: Op) -> bool:
    if op.name != "linalg.generic" or len(op.operands) != 2 or op.maps is None:
        return op.name == "linalg.copy"
    body = op.body
    return len(body.ops) == 1 and body.ops[0].operands == body.arguments[:1] and op.maps[0] is op.maps[1]


def _compute_trip_counts(maps: Sequence[AffineMap], operands: Sequence[Any]) -> list[int]:
    sizes: dict[int, int] = {}
    for mapping, operand in zip(maps, operands, strict=True):
        for loop, size in zip(mapping.positions, operand.shape, strict=False):
            if loop is not None and sizes.setdefault(loop, size) != size:
                raise SizeMismatchError(f"loop {loop} has both size {sizes[loop]} and {size}", (size, sizes[loop]))
    if len(sizes) != maps[0].dims or maps[0].symbols:
        raise UnsupportedError("the operand sizes do not determine the trip count of every loop")
    return [sizes[loop] for loop in range(len(sizes))]


def _compute_bounds(expression: Expr, sizes: Sequence[int]) -> tuple[int, int]:
    """Return the minimum and the maximum of `expression` over loops with the trip counts `sizes`."""
    if expression.is_linear:
        ends = [factor * (sizes[atom.position] - 1) for atom, factor in expression.terms]  # type: ignore[union-attr]
        low, high = sum(min(end, 0) for end in ends), sum(max(end, 0) for end in ends)
        return expression.offset + low, expression.offset + high
    values = expression.evaluate(create_index_grid(sizes))
    return np.min(values), np.max(values)


class _LoopNest:
    def __init__(self, machine: Machine, op: Op, operands: Sequence[Any]) -> None:
        self.machine, self.op, self.operands = machine, op, operands
        self.maps = op.maps or ()
        self.sizes = _compute_trip_counts(self.maps, operands)
        self.outputs = range(len(operands) - len(op.body.ops[-1].operands), len(operands))

    def run(self) -> list[Array]:
        if 0 in self.sizes:
            for operand in self.operands:
                if isinstance(operand, Buffer):
                    operand.check_alive()
            return [self.operands[output] for output in self.outputs]
        self.machine.add_work(math.prod(self.sizes) * len(self.op.body.ops) // ELEMENTS_PER_WORK_UNIT)
        self._check_bounds()
        loops, output_maps = range(len(self.sizes)), [self.maps[output] for output in self.outputs]
        lane_loops = [loop for loop in loops if all(loop in mapping.positions for mapping in output_maps)]
        reduces = any(self.sizes[loop] > 1 for loop in loops if loop not in lane_loops)
        hazard = self._find_hazard(reduces)
        # Parallel iterators assert that there is no such dependence, so the caller must not create one.
        require(not (hazard and hazard.allocation.is_aliased), "an output overlaps another argument")
        if hazard or not is_lanewise(self.op):
            self.machine.count_iterations(math.prod(self.sizes))
            return self._run_with_stores([])
        if all(
            expression.is_linear and expression.dims.issubset(lane_loops)
            for mapping in output_maps
            for expression in mapping.results
        ):
            return self._run_with_accumulators(lane_loops)
        return self._run_with_stores(lane_loops)

    def _check_bounds(self) -> None:
        for mapping, operand in zip(self.maps, self.operands, strict=True):
            for expression, size in zip(mapping.results, operand.shape, strict=False):
                if expression.dim is None:
                    low, high = _compute_bounds(expression, self.sizes)
                    require(low >= 0 and high < size, f"the index {expression} is out of bounds for size {size}")

    def _find_hazard(self, reduces: bool) -> Buffer | None:
        """Return an output that one iteration writes and another may read, other than as its accumulator."""
        for output in self.outputs:
            target = self.operands[output]
            if not isinstance(target, Buffer):
                continue
            captured = (self.machine.frame.values[value] for value in find_captured_values(self.op))
            if target.may_overlap_itself or any(
                isinstance(value, Buffer) and target.overlaps(value) for value in captured
            ):
                return target
            for operand_index, other in enumerate(self.operands):
                shared = operand_index != output and isinstance(other, Buffer) and target.overlaps(other)
                if shared and (
                    reduces or operand_index in self.outputs or not self._have_same_addresses(operand_index, output)
                ):
                    return target
        return None

    def _have_same_addresses(self, first: int, second: int) -> bool:
        point = create_index_grid(self.sizes)
        first_addresses, second_addresses = (
            self.operands[operand_index].addresses(_apply_map(self.maps[operand_index], point))
            for operand_index in (first, second)
        )
        return bool(np.all(first_addresses == second_addresses))

    def _iterate_steps(self, lane_loops: Sequence[int]) -> Any:
        """Yield the indices of the sequential loops at each step, and set the machine's `point`."""
        point: list[Data] = [0] * len(self.sizes)
        for loop, indices in zip(
            lane_loops, create_index_grid(validate_shape(self.sizes[loop] for loop in lane_loops)), strict=True
        ):
            point[loop] = indices
        sequential_loops = [loop for loop in range(len(point)) if loop not in lane_loops]
        for step in itertools.product(*(range(self.sizes[loop]) for loop in sequential_loops)):
            for loop, value in zip(sequential_loops, step, strict=True):
                point[loop] = value
            self.machine.point = point
            yield step

    def _run_with_stores(self, lane_loops: Sequence[int]) -> list[Array]:
        """Run the nest with a load and a store at every step."""
        storage = list(self.operands)
        for output in self.outputs:
            if not isinstance(storage[output], Buffer):
                output_type = self.op.operands[output].type
                storage[output] = self.machine.memory.allocate_copy(
                    storage[output], output_type, Origin.TENSOR, writable=True
                )
        for _ in self._iterate_steps(lane_loops):
            keys = [_apply_map(mapping, self.machine.point) for mapping in self.maps]
            values = self.machine.run_region(self.op.regions[0], list(map(load_elements, storage, keys, strict=False)))
            for output, value in zip(self.outputs, values, strict=True):
                storage[output].write(value, keys[output])
        return [storage[output].read() for output in self.outputs] if self.op.results else []

    def _run_with_accumulators(self, lane_loops: Sequence[int]) -> list[Array]:
        """Run the nest with an accumulator for each output, which is stored after the last step."""
        sequential_loops = [loop for loop in range(len(self.sizes)) if loop not in lane_loops]
        input_count, body = self.outputs.start, self.op.body
        used_values = {operand for inner in body.ops for operand in inner.operands}
        unused_indices = {
            operand_index for operand_index, argument in enumerate(body.arguments) if argument not in used_values
        }
        inputs = [
            None
            if operand_index in unused_indices
            else self._view_by_loops(operand_index, sequential_loops, lane_loops)
            for operand_index in range(input_count)
        ]
        accumulators: Sequence[Any] = [
            None if output in unused_indices else self._view_by_loops(output, [], lane_loops) for output in self.outputs
        ]
        for operand_index in unused_indices:
            if isinstance(self.operands[operand_index], Buffer):
                self.operands[operand_index].check_alive()
        for step in self._iterate_steps(lane_loops):
            current = [value and _select_step(value, step) for value in inputs]
            accumulators = self.machine.run_block(body, [*current, *accumulators]).values
        return [
            self._store_output(output, value, lane_loops)
            for output, value in zip(self.outputs, accumulators, strict=True)
        ]

    def _view_by_loops(self, operand_index: int, sequential_loops: Sequence[int], lane_loops: Sequence[int]) -> Array:
        """Return an operand with one axis for each loop, `sequential_loops` first.

        A lane loop that it does not use has size 1.
        """
        value, mapping = read_contents(self.operands[operand_index]), self.maps[operand_index]
        used = frozenset[int]().union(*(expression.dims for expression in mapping.results))
        order = [*sequential_loops, *lane_loops]
        shape = [self.sizes[loop] if loop in used or loop in sequential_loops else 1 for loop in order]
        if not all(expression.is_linear for expression in mapping.results):
            point = dict(zip(order, create_index_grid(shape), strict=True))
            key = _apply_map(mapping, [point[loop] for loop in range(len(order))])
            return value.rearrange(lambda data: np.broadcast_to(data[key], shape))
        start, strides = 0, dict.fromkeys(order, 0)
        for expression, stride in zip(mapping.results, compute_row_major_strides(value.shape), strict=False):
            start += expression.offset * stride
            for atom, factor in expression.terms:
                strides[atom.position] += factor * stride  # type: ignore[union-attr]

        def view(data: Data) -> Data:
            flat, width = np.ascontiguousarray(data), data.dtype.itemsize
            return np.ndarray(
                shape, flat.dtype, flat, start * width, [element_stride * width for element_stride in strides.values()]
            )

        has_undefined = value.undefined is not None and normalize_mask(value.mask) is not None
        return Array(view(value.data), view(value.mask) if has_undefined else None)

    def _store_output(self, output: int, value: Array, lane_loops: Sequence[int]) -> Any:
        target, mapping = self.operands[output], self.maps[output]
        loops = [loop for loop in mapping.positions if loop is not None]
        key: Any = ...
        if len(loops) == len(lane_loops) and math.prod(target.shape) == math.prod(
            self.sizes[loop] for loop in lane_loops
        ):
            axes, value = (
                [lane_loops.index(loop) for loop in loops],
                value.broadcast([self.sizes[loop] for loop in lane_loops]),
            )
            value = value.rearrange(lambda data: data.transpose(axes).reshape(target.shape))
        else:
            key = _apply_map(mapping, self.machine.point)
        if isinstance(target, Buffer):
            return target.write(value, key)
        return value if key is ... else target.update(key, value)


def _apply_map(mapping: AffineMap, point: Sequence[Data]) -> tuple[Data, ...]:
    return tuple(expression.evaluate(point) for expression in mapping.results)


def _select_step(value: Array, step: tuple[int, ...]) -> Array:
    return Array(value.data[step], None if value.undefined is None else value.undefined[step])
