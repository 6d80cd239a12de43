"""Building scalar, loop and structured ops on tensors, in the manner of MLIR's `ImplicitLocOpBuilder`."""

from collections.abc import Callable, Iterable, Sequence

from eqsat.ir import attributes, types
from eqsat.ir.affine import AffineMap
from eqsat.ir.attributes import DYNAMIC_ENTRY, Attribute, Attributes
from eqsat.ir.operation import Block, Op, Value, clone_op, create_op, get_blocks, walk
from eqsat.ir.types import BOOL, DYNAMIC, INDEX, Type, get_bit_width, get_element_type, get_shape

type Size = int | Value
"""A static size or index, or a value of type `index`."""
type LoopBody[Index] = Callable[[Index, list[Value]], Sequence[Value]]
"""Takes the induction variables and the iteration arguments, and returns the values to yield."""

_INTEGER_PREDICATES = ("eq", "ne", "slt", "sle", "sgt", "sge", "ult", "ule", "ugt", "uge")
_FLOAT_PREDICATES = {"oeq": 1, "ogt": 2, "olt": 4, "ord": 7, "ugt": 9, "ult": 11, "uno": 14}


class Builder:
    """Appends ops to `ops`, all with one `location`. Callbacks that build a region append to that region."""

    def __init__(self, location: object) -> None:
        self.location = location
        self.ops: list[Op] = []

    def create(
        self,
        name: str,
        operands: Iterable[Size] = (),
        result_types: Iterable[Type] = (),
        op_attributes: Attributes | None = None,
        blocks: Sequence[Block] = (),
    ) -> Op:
        """Append an op with one region for each of `blocks`. An `int` operand becomes an `index` constant."""
        values = [self.materialize(operand) for operand in operands]
        op = create_op(name, values, result_types, op_attributes, [[block] for block in blocks], self.location)
        self.ops.append(op)
        return op

    def create_block(
        self, argument_types: Iterable[Type], terminator: str, body: Callable[..., Sequence[Value]]
    ) -> Block:
        block = Block([Value(argument_type) for argument_type in argument_types])
        outer_ops, self.ops = self.ops, block.ops
        self.create(terminator, body(*block.arguments))
        self.ops = outer_ops
        return block

    def inline_block(self, block: Block, arguments: Sequence[Value]) -> list[Value]:
        """Append a copy of `block` applied to `arguments`, and return the operands of its terminator."""
        mapping = dict(zip(block.arguments, arguments, strict=True))
        self.ops += [clone_op(op, mapping) for op in block.ops[:-1]]
        return [mapping.get(value, value) for value in block.ops[-1].operands]

    def create_constant(self, literal: float | str, scalar_type: Type) -> Value:
        value = Attribute(f"{literal} : {scalar_type}")
        return self.create("arith.constant", (), [scalar_type], {"value": value}).result

    def materialize(self, size: Size) -> Value:
        return self.create_constant(size, INDEX) if isinstance(size, int) else size

    def apply(self, name: str, *operands: Size) -> Value:
        """Append a scalar op whose result has the type of its last operand."""
        values = [self.materialize(operand) for operand in operands]
        return self.create(name, values, [values[-1].type]).result

    def select(self, condition: Value, if_true: Size, if_false: Size) -> Value:
        return self.apply("arith.select", condition, if_true, if_false)

    def compare(self, predicate: str, left: Size, right: Size) -> Value:
        if isinstance(left, Value) and is_float(left.type):
            name, code = "arith.cmpf", _FLOAT_PREDICATES[predicate]
        else:
            name, code = "arith.cmpi", _INTEGER_PREDICATES.index(predicate)
        return self.create(name, [left, right], [BOOL], {"predicate": attributes.create_integer(code)}).result

    def negate_condition(self, condition: Value) -> Value:
        return self.apply("arith.xori", condition, self.create_constant(1, BOOL))

    def convert(self, value: Value, result_type: Type) -> Value:
        """Convert between two float types, or between `index` and a signed integer type."""
        if value.type is result_type:
            return value
        name = "arith.index_cast"
        if is_float(result_type):
            name = (
                "arith.extf" if (get_bit_width(result_type) or 0) > (get_bit_width(value.type) or 0) else "arith.truncf"
            )
        return self.create(name, [value], [result_type]).result

    def create_assert(self, condition: Value, message: str) -> None:
        self.create("cf.assert", [condition], (), {"msg": attributes.create_string(message)})

    def get_size(self, tensor: Value, dimension: int) -> Size:
        size = get_shape(tensor.type)[dimension]
        return self.create("tensor.dim", [tensor, dimension], [INDEX]).result if size == DYNAMIC else size

    def get_sizes(self, tensor: Value) -> list[Size]:
        return [self.get_size(tensor, dimension) for dimension in range(len(get_shape(tensor.type)))]

    def create_empty(self, sizes: Sequence[Size], element_type: Type) -> Value:
        return self.create("tensor.empty", _get_dynamic(sizes), [_get_tensor_type(sizes, element_type)]).result

    def create_empty_like(self, tensor: Value) -> Value:
        return self.create("tensor.empty", _get_dynamic(self.get_sizes(tensor)), [tensor.type]).result

    def create_filled(self, sizes: Sequence[Size], scalar: Value) -> Value:
        empty = self.create_empty(sizes, scalar.type)
        body = self.create_block([scalar.type] * 2, "linalg.yield", lambda value, _: [value])
        return self.create(
            "linalg.fill", [scalar, empty], [empty.type], attributes.create_segment_sizes(1, 1), [body]
        ).result

    def cast_tensor(self, tensor: Value, result_type: Type) -> Value:
        return tensor if tensor.type is result_type else self.create("tensor.cast", [tensor], [result_type]).result

    def extract(self, tensor: Value, indices: Sequence[Size]) -> Value:
        return self.create("tensor.extract", [tensor, *indices], [get_element_type(tensor.type)]).result

    def insert(self, scalar: Value, tensor: Value, indices: Sequence[Size]) -> Value:
        return self.create("tensor.insert", [scalar, tensor, *indices], [tensor.type]).result

    def extract_prefix(self, tensor: Value, sizes: Sequence[Size]) -> Value:
        """The slice of `tensor` with the given `sizes` at offset zero."""
        dynamic_sizes = _get_dynamic(sizes)
        slice_attributes = attributes.create_segment_sizes(1, 0, len(dynamic_sizes), 0) | {
            "static_offsets": attributes.create_integer_array([0] * len(sizes)),
            "static_sizes": attributes.create_integer_array(
                size if isinstance(size, int) else DYNAMIC_ENTRY for size in sizes
            ),
            "static_strides": attributes.create_integer_array([1] * len(sizes)),
        }
        result_type = _get_tensor_type(sizes, get_element_type(tensor.type))
        return self.create("tensor.extract_slice", [tensor, *dynamic_sizes], [result_type], slice_attributes).result

    def get_loop_index(self, dimension: int) -> Value:
        return self.create("linalg.index", (), [INDEX], {"dim": attributes.create_integer(dimension)}).result

    def create_generic(
        self,
        inputs: Sequence[tuple[Value, AffineMap]],
        outputs: Sequence[tuple[Value, AffineMap]],
        body: Callable[..., Sequence[Value]],
    ) -> list[Value]:
        """Append a `linalg.generic`. A loop that the first output's indexing map omits is a reduction."""
        operands, maps = zip(*inputs, *outputs, strict=True)
        output_map = outputs[0][1]
        iterators = ("parallel" if loop in output_map.positions else "reduction" for loop in range(output_map.dims))
        generic_attributes = attributes.create_segment_sizes(len(inputs), len(outputs)) | {
            "indexing_maps": attributes.create_array(map(attributes.create_map_attribute, maps)),
            "iterator_types": attributes.create_array(
                Attribute(f"#linalg.iterator_type<{name}>") for name in iterators
            ),
        }
        block = self.create_block([get_element_type(operand.type) for operand in operands], "linalg.yield", body)
        result_types = [output.type for output, _ in outputs]
        return self.create("linalg.generic", operands, result_types, generic_attributes, [block]).results

    def create_loop(self, trip_count: Size, initial_values: Sequence[Value], body: LoopBody[Value]) -> list[Value]:
        result_types = [value.type for value in initial_values]
        block = self.create_block([INDEX, *result_types], "scf.yield", lambda index, *rest: body(index, list(rest)))
        return self.create("scf.for", [0, trip_count, 1, *initial_values], result_types, None, [block]).results

    def create_loop_nest(
        self, trip_counts: Sequence[Size], initial_values: Sequence[Value], body: LoopBody[list[Value]]
    ) -> list[Value]:
        if not trip_counts:
            return list(body([], list(initial_values)))

        def create_inner_loops(index: Value, values: list[Value]) -> list[Value]:
            return self.create_loop_nest(trip_counts[1:], values, lambda inner, rest: body([index, *inner], rest))

        return self.create_loop(trip_counts[0], initial_values, create_inner_loops)

    def create_conditional(self, condition: Value, then_body: Callable[[], Value], default: Value) -> Value:
        """Append an `scf.if` that yields `then_body()` if `condition` holds, and `default` otherwise."""
        then_block = self.create_block((), "scf.yield", lambda: [then_body()])
        else_block = self.create_block((), "scf.yield", lambda: [default])
        return self.create("scf.if", [condition], [default.type], None, [then_block, else_block]).result


def replace_ops(
    program: Op, is_match: Callable[[Op], bool], create_replacement: Callable[[Builder, Op], Sequence[Value]]
) -> None:
    """Replace each op for which `is_match` holds by the values that `create_replacement` builds."""
    replacements: dict[Value, Value] = {}
    for block in [block for op in walk(program) for block in get_blocks(op)][::-1]:
        new_ops = []
        for op in block.ops:
            if not is_match(op):
                new_ops.append(op)
                continue
            builder = Builder(op.location)
            for result, value in zip(op.results, create_replacement(builder, op), strict=True):
                replacements[result] = builder.cast_tensor(value, result.type)
            new_ops += builder.ops
        block.ops = new_ops
    if replacements:
        for op in walk(program):
            op.operands = [replacements.get(operand, operand) for operand in op.operands]


def is_float(scalar_type: Type) -> bool:
    return scalar_type.text.startswith(("f", "bf", "tf"))


def insert_at[Item](items: Sequence[Item], index: int, item: Item) -> list[Item]:
    return [*items[:index], item, *items[index:]]


def remove_at[Item](items: Sequence[Item], index: int) -> list[Item]:
    return [*items[:index], *items[index + 1 :]]


def _get_dynamic(sizes: Sequence[Size]) -> list[Value]:
    return [size for size in sizes if isinstance(size, Value)]


def _get_tensor_type(sizes: Sequence[Size], element_type: Type) -> Type:
    return types.get_tensor_type(tuple(size if isinstance(size, int) else DYNAMIC for size in sizes), element_type)
