"""Ops that have no vector form, written with ops that have one: copies, softmax and small integer powers."""

from collections.abc import Callable, Sequence

from eqsat.dialects.arith import get_constant_int
from eqsat.dialects.linalg import create_fill
from eqsat.ir import affine, attributes, types
from eqsat.ir.affine import AffineMap
from eqsat.ir.attributes import Attribute
from eqsat.ir.operation import Block, Op, Value, create_op
from eqsat.ir.types import DYNAMIC, INDEX, MemRefType, get_element_type
from eqsat.kernels.kernel import GENERIC, KernelTable
from eqsat.kernels.regions import write_structured

_MAX_EXPANDED_EXPONENT = 16


def expand_op(op: Op, kernels: KernelTable) -> list[Op]:
    """Return the ops that replace `op`, which may be `op` itself."""
    if not all(isinstance(operand.type, MemRefType) for operand in op.operands):
        return [op]
    if op.name == "memref.copy" and any(getattr(operand.type, "layout", None) for operand in op.operands):
        identity = affine.get_identity_map(len(types.get_shape(op.operands[0].type)))
        return [_create_generic(op, kernels, op.operands, [identity, identity], lambda source, target: [])]
    if op.name == "linalg.softmax":
        return _expand_softmax(op, kernels)
    return [op]


def _create_generic(
    origin: Op,
    kernels: KernelTable,
    operands: Sequence[Value],
    maps: Sequence[AffineMap],
    build_body: Callable[..., list[Op]],
) -> Op:
    """The last operand is the output. It receives the last result of the body, or else the first input."""
    arguments = [Value(get_element_type(operand.type)) for operand in operands]
    body_ops = build_body(*arguments)
    terminator = create_op("linalg.yield", body_ops[-1].results if body_ops else arguments[:1])
    reductions = [loop not in maps[-1].positions for loop in range(maps[-1].dims)]
    kernel = kernels.intern(GENERIC, {}, maps, reductions, 1, Block(arguments, [*body_ops, terminator]))
    return write_structured(kernel, operands, (), origin.location)


def _expand_softmax(op: Op, kernels: KernelTable) -> list[Op]:
    """The steps are those of MLIR's decomposition, so the result has the same bits."""
    source, target = op.operands
    shape, element, axis = types.get_shape(source.type), get_element_type(source.type), op.get("dimension")
    kept_dimensions = [dimension for dimension in range(len(shape)) if dimension != axis]
    ops: list[Op] = []

    def emit(name: str, operands: Sequence[Value], result_type: types.Type, **op_attributes: Attribute) -> Value:
        ops.append(create_op(name, operands, [result_type], op_attributes, location=op.location))
        return ops[-1].result

    dynamic_sizes = [
        emit(
            "memref.dim",
            [source, emit("arith.constant", (), INDEX, value=attributes.create_integer(dimension, INDEX))],
            INDEX,
        )
        for dimension in kept_dimensions
        if shape[dimension] == DYNAMIC
    ]
    row_type = types.get_memref_type(tuple(shape[dimension] for dimension in kept_dimensions), element)
    rows = emit("memref.alloc", dynamic_sizes, row_type, **attributes.create_segment_sizes(len(dynamic_sizes), 0))
    zero = emit("arith.constant", (), element, value=Attribute(f"0.0 : {element}", 0.0))
    not_a_number = emit("arith.divf", [zero, zero], element)
    whole, row = affine.get_identity_map(len(shape)), affine.get_projection_map(len(shape), kept_dimensions)

    def apply(name: str) -> Callable[..., list[Op]]:
        return lambda left, right, *_: [create_op(name, [left, right], [element])]

    def build_exponential(value: Value, maximum: Value, _: Value) -> list[Op]:
        difference = create_op("arith.subf", [value, maximum], [element])
        return [difference, create_op("math.exp", difference.results, [element])]

    return [
        *ops,
        create_fill(not_a_number, rows, [], op.location),
        _create_generic(op, kernels, [source, rows], [whole, row], apply("arith.maxnumf")),
        _create_generic(op, kernels, [source, rows, target], [whole, row, whole], build_exponential),
        create_fill(zero, rows, [], op.location),
        _create_generic(op, kernels, [target, rows], [whole, row], apply("arith.addf")),
        _create_generic(op, kernels, [target, rows, target], [whole, row, whole], apply("arith.divf")),
        create_op("memref.dealloc", [rows], location=op.location),
    ]


def expand_power(op: Op) -> list[Op]:
    """For a math.fpowi with a small constant exponent, return the products that LLVM computes for it on scalars."""
    if op.name != "math.fpowi":
        return []
    exponent = get_constant_int(op.operands[1]) or 0
    # LLVM widens a narrower float once, and not for each product.
    if not 2 <= exponent <= (_MAX_EXPANDED_EXPONENT if op.result.type.text in ("f32", "f64") else 2):
        return []
    products: list[Op] = []

    def multiply(left: Value, right: Value) -> Value:
        products.append(create_op("arith.mulf", [left, right], [left.type], op.attributes, location=op.location))
        return products[-1].result

    square, result = op.operands[0], None
    for bit in range(exponent.bit_length()):
        square = multiply(square, square) if bit else square
        if exponent >> bit & 1:
            result = multiply(result, square) if result else square
    products[-1].results, op.result.op = op.results, products[-1]
    return products
