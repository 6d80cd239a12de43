"""One stage of the radix-2 Cooley-Tukey FFT as an elementwise op."""

import math

from eqsat.frontend.builder import Builder
from eqsat.ir import affine
from eqsat.ir.operation import Op, Value
from eqsat.ir.types import I64, Type, get_element_type, get_shape


def expand_fft(builder: Builder, op: Op) -> list[Value]:
    """Each element of the last dimension computes its own half of a butterfly of `2 ** stage` elements."""
    stage, *coefficients, real, imaginary = op.operands
    rank = len(get_shape(real.type))
    half_size = builder.apply("arith.shli", 1, builder.apply("arith.subi", stage, 1))

    def compute_butterfly(*_: Value) -> list[Value]:
        *batch, index = [builder.get_loop_index(dimension) for dimension in range(rank)]
        half_bit = builder.apply("arith.andi", index, half_size)
        lower_index = builder.apply("arith.subi", index, half_bit)
        upper_index = builder.apply("arith.addi", lower_index, half_size)
        offset = builder.apply("arith.andi", index, builder.apply("arith.subi", half_size, 1))
        if coefficients:
            cosine, sine = (builder.extract(table, [offset]) for table in coefficients)
        else:
            cosine, sine = _compute_twiddle_factor(builder, offset, half_size, get_element_type(real.type))
        upper_real, upper_imaginary = (builder.extract(part, [*batch, upper_index]) for part in (real, imaginary))

        def combine_products(name: str, first: Value, second: Value) -> Value:
            products = builder.apply("arith.mulf", cosine, first), builder.apply("arith.mulf", sine, second)
            return builder.apply(name, *products)

        rotated = (
            combine_products("arith.subf", upper_real, upper_imaginary),
            combine_products("arith.addf", upper_imaginary, upper_real),
        )
        is_lower = builder.compare("eq", half_bit, 0)
        results = []
        for part, term in zip((real, imaginary), rotated, strict=True):
            lower = builder.extract(part, [*batch, lower_index])
            total, difference = builder.apply("arith.addf", lower, term), builder.apply("arith.subf", lower, term)
            results.append(builder.select(is_lower, total, difference))
        return results

    outputs = [(builder.create_empty_like(part), affine.get_identity_map(rank)) for part in (real, imaginary)]
    return builder.create_generic([], outputs, compute_butterfly)


def _compute_twiddle_factor(builder: Builder, offset: Value, half_size: Value, float_type: Type) -> tuple[Value, Value]:
    numerator, denominator = (
        builder.create("arith.sitofp", [builder.convert(index, I64)], [float_type]).result
        for index in (offset, half_size)
    )
    fraction = builder.apply("arith.divf", numerator, denominator)
    angle = builder.apply("arith.mulf", builder.create_constant(-math.pi, float_type), fraction)
    return builder.apply("math.cos", angle), builder.apply("math.sin", angle)
