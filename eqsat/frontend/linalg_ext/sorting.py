"""Sort and top-k as a stable bottom-up merge sort."""

from collections.abc import Callable, Sequence
from itertools import chain

from eqsat.frontend.builder import Builder, Size, insert_at, remove_at
from eqsat.ir import affine, attributes, types
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import DYNAMIC, I64, INDEX, get_element_type, get_shape

type _Comparator = Callable[[list[Value], list[Value]], Value]
"""Takes the elements of all sorted tensors at two indices, and returns whether the first may precede the second."""


def expand_sort(builder: Builder, op: Op) -> list[Value]:
    def compare(first: list[Value], second: list[Value]) -> Value:
        return builder.inline_block(op.body, list(chain.from_iterable(zip(first, second, strict=True))))[0]

    return _merge_sort(builder, op.operands[: len(op.results)], op.get("dimension"), compare)


def expand_topk(builder: Builder, op: Op) -> list[Value]:
    """Sort values and indices, and keep a prefix. Of equal values, the first one is selected."""
    dimension = op.get("dimension")
    inputs, outputs = op.operands[: -len(op.results)], op.operands[-len(op.results) :]
    if len(inputs) < len(outputs):
        inputs.append(_create_iota(builder, inputs[0], dimension, get_element_type(outputs[1].type)))
    if op.name == "iree_linalg_ext.topk" and (outputs[0].op is None or outputs[0].op.name != "tensor.empty"):
        # The output operands of this form are candidates too.
        inputs = [_concatenate(builder, *pair, dimension) for pair in zip(inputs, outputs, strict=True)]
    ordered = _merge_sort(
        builder, inputs, dimension, lambda first, second: builder.inline_block(op.body, [first[0], second[0]])[0]
    )
    return [builder.extract_prefix(tensor, builder.get_sizes(outputs[0])) for tensor in ordered]


def _create_iota(builder: Builder, like: Value, dimension: int, index_type: types.Type) -> Value:
    sizes = builder.get_sizes(like)
    output = (builder.create_empty(sizes, index_type), affine.get_identity_map(len(sizes)))
    return builder.create_generic(
        [], [output], lambda _: [builder.convert(builder.get_loop_index(dimension), index_type)]
    )[0]


def _concatenate(builder: Builder, first: Value, second: Value, dimension: int) -> Value:
    shape = list(get_shape(first.type))
    lengths = (shape[dimension], get_shape(second.type)[dimension])
    shape[dimension] = DYNAMIC if DYNAMIC in lengths else sum(lengths)
    result_type = types.get_tensor_type(tuple(shape), get_element_type(first.type))
    return builder.create(
        "tensor.concat", [first, second], [result_type], {"dim": attributes.create_integer(dimension)}
    ).result


def _merge_sort(builder: Builder, tensors: Sequence[Value], dimension: int, compare: _Comparator) -> list[Value]:
    sizes = builder.get_sizes(tensors[0])

    def merge_runs(pass_index: Value, sources: list[Value]) -> list[Value]:
        run_length = builder.apply("arith.shli", 1, pass_index)

        def merge_row(batch: list[Value], destinations: list[Value]) -> list[Value]:
            row = _Row(builder, batch, dimension, sizes[dimension])
            return row.merge_runs(sources, destinations, run_length, compare)

        destinations = [builder.create_empty_like(source) for source in sources]
        return builder.create_loop_nest(remove_at(sizes, dimension), destinations, merge_row)

    return builder.create_loop(_count_passes(builder, sizes[dimension]), tensors, merge_runs)


def _count_passes(builder: Builder, length: Size) -> Size:
    """Return `ceil(log2(length))`, and 0 for an empty row."""
    if isinstance(length, int):
        return max(length - 1, 0).bit_length()
    last_index = builder.apply("arith.subi", builder.apply("arith.maxsi", length, 1), 1)
    leading_zeros = builder.apply("math.ctlz", builder.convert(last_index, I64))
    return builder.apply("arith.subi", 64, builder.convert(leading_zeros, INDEX))


class _Row:
    """The `length` elements along `dimension` at the indices `batch` of the other dimensions."""

    def __init__(self, builder: Builder, batch: list[Value], dimension: int, length: Size) -> None:
        self._builder, self._batch, self._dimension, self._length = builder, batch, dimension, length

    def merge_runs(
        self, sources: list[Value], destinations: list[Value], run_length: Value, compare: _Comparator
    ) -> list[Value]:
        """Merge each pair of adjacent sorted runs of `sources` into `destinations`."""
        builder = self._builder

        def advance(index: Value, distance: Value) -> Value:
            return builder.apply("arith.minsi", builder.apply("arith.addi", index, distance), self._length)

        def write_element(index: Value, state: list[Value]) -> list[Value]:
            left, *outputs = state
            pair_mask = builder.apply("arith.subi", builder.apply("arith.addi", run_length, run_length), 1)
            written_count = builder.apply("arith.andi", index, pair_mask)
            start = builder.apply("arith.subi", index, written_count)
            middle = advance(start, run_length)
            left = builder.select(builder.compare("eq", written_count, 0), start, left)
            right = builder.apply("arith.addi", middle, builder.apply("arith.subi", index, left))
            left_elements, right_elements = self._read(sources, left), self._read(sources, right)
            # Asking in both directions keeps equal elements in order, whether the comparator is `<` or `<=`.
            is_inverted = builder.negate_condition(compare(left_elements, right_elements))
            is_inverted = builder.apply("arith.andi", is_inverted, compare(right_elements, left_elements))
            prefers_right = builder.apply("arith.ori", builder.compare("sge", left, middle), is_inverted)
            has_right = builder.compare("slt", right, advance(middle, run_length))
            takes_right = builder.apply("arith.andi", prefers_right, has_right)
            indices = insert_at(self._batch, self._dimension, index)
            outputs = [
                builder.insert(builder.select(takes_right, right_element, left_element), output, indices)
                for left_element, right_element, output in zip(left_elements, right_elements, outputs, strict=True)
            ]
            return [builder.select(takes_right, left, builder.apply("arith.addi", left, 1)), *outputs]

        return builder.create_loop(self._length, [builder.materialize(0), *destinations], write_element)[1:]

    def _read(self, tensors: list[Value], index: Value) -> list[Value]:
        """`index` is past the end of the row once the last run is exhausted; the result is then unused."""
        builder = self._builder
        clamped = builder.apply("arith.minsi", index, builder.apply("arith.subi", self._length, 1))
        return [builder.extract(tensor, insert_at(self._batch, self._dimension, clamped)) for tensor in tensors]
