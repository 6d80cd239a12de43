"""Scans and arg-reductions."""

from eqsat.frontend.builder import Builder, insert_at, remove_at
from eqsat.ir import affine
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import get_shape


def expand_scan(builder: Builder, op: Op) -> list[Value]:
    """An exclusive scan starts from the accumulator operand. The second result is the last element of each row."""
    source, output, accumulator = op.operands
    dimension, is_inclusive = op.get("dimension"), op.get("inclusive")
    sizes = builder.get_sizes(source)

    def scan_row(batch: list[Value], tensors: list[Value]) -> list[Value]:
        def scan_element(index: Value, state: list[Value]) -> list[Value]:
            destination, previous = state
            indices = insert_at(batch, dimension, index)

            def combine() -> Value:
                source_index = index if is_inclusive else builder.apply("arith.subi", index, 1)
                element = builder.extract(source, insert_at(batch, dimension, source_index))
                return builder.inline_block(op.body, [previous, element])[0]

            first = builder.extract(source, indices) if is_inclusive else previous
            current = builder.create_conditional(builder.compare("ne", index, 0), combine, first)
            return [builder.insert(current, destination, indices), current]

        initial_state = [tensors[0], builder.extract(accumulator, batch)]
        destination, last = builder.create_loop(sizes[dimension], initial_state, scan_element)
        return [destination, builder.insert(last, tensors[1], batch)]

    destinations = [builder.create_empty_like(output), builder.create_empty_like(accumulator)]
    return builder.create_loop_nest(remove_at(sizes, dimension), destinations, scan_row)


def expand_arg_compare(builder: Builder, op: Op) -> list[Value]:
    """The output operands are the initial candidate, unless they are undefined: then the first element is."""
    (source,), source_indices, (best_values,), (best_indices,), index_base = op.get_operand_groups()
    dimension, rank = op.get("dimension"), len(get_shape(source.type))
    is_initialized = best_values.op is None or best_values.op.name != "tensor.empty"
    input_map = affine.get_identity_map(rank)
    output_map = affine.get_projection_map(rank, remove_at(range(rank), dimension))

    def keep_better(value: Value, *arguments: Value) -> list[Value]:
        *explicit_index, best_value, best_index = arguments
        loop_index = builder.get_loop_index(dimension)
        offset_index = builder.apply("arith.addi", loop_index, *index_base) if index_base else loop_index
        index = explicit_index[0] if explicit_index else builder.convert(offset_index, best_index.type)
        if not is_initialized:
            is_first = builder.compare("eq", loop_index, 0)
            best_value = builder.select(is_first, value, best_value)
            best_index = builder.select(is_first, index, best_index)
        (is_better,) = builder.inline_block(op.body, [value, best_value])
        return [builder.select(is_better, value, best_value), builder.select(is_better, index, best_index)]

    inputs = [(tensor, input_map) for tensor in (source, *source_indices)]
    return builder.create_generic(inputs, [(best_values, output_map), (best_indices, output_map)], keep_better)
