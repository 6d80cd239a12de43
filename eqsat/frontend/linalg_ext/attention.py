"""Attention as a contraction, a softmax and a second contraction."""

from collections.abc import Callable, Sequence

from eqsat.frontend.builder import Builder, Size, is_float
from eqsat.ir import affine, attributes, types
from eqsat.ir.affine import AffineMap
from eqsat.ir.operation import Op, Value, walk
from eqsat.ir.types import BOOL, get_element_type

_NEGATIVE_INFINITY = {"f32": "0xFF800000", "f64": "0xFFF0000000000000"}
_LOWEST_FINITE = {"f32": "0xFF7FFFFF", "f64": "0xFFEFFFFFFFFFFFFF"}

type _Operand = tuple[Value, AffineMap]
"""A tensor with its indexing map from the loops of the attention op."""


def expand_attention(builder: Builder, op: Op) -> list[Value]:
    """Compute `softmax(region(query * key^T * scale) + mask) * value`, in f32 if the operands are narrower.

    A false entry of a boolean mask excludes a key. A row without any key gives zeros, as in PyTorch.
    """
    query, key, value, (scale, _), *masks, output = zip(
        op.operands, (entry.value for entry in op.get("indexing_maps")), strict=True
    )
    loop_count = output[1].dims
    output_loops = _get_loops(output)
    key_loops = [loop for loop in _get_loops(value) if loop not in output_loops]
    feature_loops = [loop for loop in _get_loops(query) if loop not in output_loops + key_loops]
    row_loops = [loop for loop in output_loops if loop in _get_loops(query) + _get_loops(key)]
    score_loops = row_loops + key_loops
    sizes: dict[int, Size] = {}
    for operand in (query, key, value):
        for dimension, loop in enumerate(_get_loops(operand)):
            if loop not in sizes:
                sizes[loop] = builder.get_size(operand[0], dimension)
    output_type = get_element_type(output[0].type)
    compute_type = types.get_named_type("f64" if get_element_type(query[0].type).text == "f64" else "f32")
    zero = builder.create_constant(0.0, compute_type)

    def compute(
        result_loops: list[int],
        reduction_loops: list[int],
        inputs: Sequence[_Operand],
        initial_value: Value | None,
        body: Callable[..., Value],
        element_type: types.Type = compute_type,
    ) -> _Operand:
        loops = result_loops + reduction_loops
        renumbered = [affine.get_dim_expr(loops.index(loop) if loop in loops else 0) for loop in range(loop_count)]
        result_sizes = [sizes[loop] for loop in result_loops]
        if initial_value is None:
            destination = builder.create_empty(result_sizes, element_type)
        else:
            destination = builder.create_filled(result_sizes, initial_value)
        (result,) = builder.create_generic(
            [(tensor, indexing_map.substitute(renumbered, len(loops))) for tensor, indexing_map in inputs],
            [(destination, affine.get_projection_map(len(loops), range(len(result_loops))))],
            lambda *arguments: [body(*arguments)],
        )
        return result, affine.get_projection_map(loop_count, result_loops)

    def multiply_add(left: Value, right: Value, total: Value) -> Value:
        product = builder.apply("arith.mulf", builder.convert(left, compute_type), builder.convert(right, compute_type))
        return builder.apply("arith.addf", total, product)

    def modify_score(product: Value, *arguments: Value) -> Value:
        score = builder.apply("arith.mulf", product, builder.convert(scale, compute_type))
        first_inlined = len(builder.ops)
        (score,) = builder.inline_block(op.body, [builder.convert(score, op.body.arguments[0].type)])
        for inlined in builder.ops[first_inlined:]:
            _convert_index_ops(inlined, score_loops)
        score = builder.convert(score, compute_type)
        return _apply_mask(builder, score, arguments[0]) if masks else score

    def subtract_and_exponentiate(score: Value, maximum: Value, _: Value) -> Value:
        return builder.apply("math.exp", builder.apply("arith.subf", score, maximum))

    def normalize(weighted_sum: Value, total: Value, _: Value) -> Value:
        quotient = builder.apply("arith.divf", weighted_sum, total)
        return builder.convert(builder.select(builder.compare("oeq", total, zero), zero, quotient), output_type)

    # With a finite initial maximum, a fully masked row has the weights exp(-inf) = 0 and not NaN.
    lowest = builder.create_constant(_LOWEST_FINITE[compute_type.text], compute_type)
    products = compute(score_loops, feature_loops, [query, key], zero, multiply_add)
    scores = compute(score_loops, [], [products, *masks], None, modify_score)
    maxima = compute(row_loops, key_loops, [scores], lowest, lambda *pair: builder.apply("arith.maximumf", *pair))
    weights = compute(score_loops, [], [scores, maxima], None, subtract_and_exponentiate)
    totals = compute(row_loops, key_loops, [weights], zero, lambda *pair: builder.apply("arith.addf", *pair))
    weighted_sums = compute(output_loops, key_loops, [weights, value], zero, multiply_add)
    return [compute(output_loops, [], [weighted_sums, totals], None, normalize, output_type)[0]]


def _get_loops(operand: _Operand) -> list[int]:
    return [loop for loop in operand[1].positions if loop is not None]


def _apply_mask(builder: Builder, score: Value, mask: Value) -> Value:
    if is_float(mask.type):
        return builder.apply("arith.addf", score, builder.convert(mask, score.type))
    if mask.type is not BOOL:
        mask = builder.create("arith.trunci", [mask], [BOOL]).result
    return builder.select(mask, score, builder.create_constant(_NEGATIVE_INFINITY[score.type.text], score.type))


def _convert_index_ops(root: Op, score_loops: list[int]) -> None:
    for op in walk(root):
        if op.name == "iree_linalg_ext.index":
            op.name, op.original = "linalg.index", None
            op.attributes = {"dim": attributes.create_integer(score_loops.index(op.get("dim")))}
