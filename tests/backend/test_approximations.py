"""The `math` functions of native code, against float64. benchmarks/approximations/accuracy.py sweeps more inputs."""

import math
from functools import cache

import numpy as np
import pytest

import eqsat
from benchmarks.approximations import accuracy, fit
from eqsat.backend.approximations import coefficients, expand_math_ops
from eqsat.ir.operation import walk
from eqsat.mlir import Document

NAMES = (*accuracy.FUNCTION_NAMES, "pow(0)", "pow(1)", "pow(-3)")
TARGETS = ("host", "generic")


@cache
def sample_inputs():
    """Return special values, the neighbours of each threshold, random bit patterns and values of ordinary size."""
    random = np.random.default_rng(0)
    float_format = np.finfo(np.float32)
    thresholds = [2.0**-149, 2.0**-126, 2.0**-25, 0.5**0.5, 1, 2**0.5, 4, 10, 10.5, 20, 128, 149, 150, 176, 254]
    thresholds += [2.0**20, *(float_format.max ** (1 / power) for power in (1, 2, 3))]
    thresholds += [power * math.log(2) for power in (0.5, 126, 128, 129, 150)]
    thresholds += [multiple * math.pi / 2 for multiple in (1, 2, 3, 161, 600_001)]
    neighbours = (np.float32(thresholds).view(np.int32)[:, None] + np.arange(-8, 8, dtype=np.int32)).view(np.float32)
    magnitudes = np.concatenate([np.float32([0, math.inf, math.nan, 2]), neighbours.ravel()])
    bit_patterns = random.integers(0, 2**32, 40_000, np.uint32).view(np.float32)
    ordinary = (random.standard_normal((3, 20_000)) * [[0.5], [3], [50]]).astype(np.float32)
    return np.concatenate([magnitudes, -magnitudes, bit_patterns, ordinary.ravel()])


@cache
def compute_results(target, is_vector):
    executable = accuracy.compile_functions(NAMES, target, is_vector=is_vector)
    return dict(zip(NAMES, executable(sample_inputs()), strict=True))


def list_math_ops_after_expansion(body, value_type="f32", use_fma=False):
    document = Document(f"func.func @f(%x: {value_type}) -> {value_type} {{ {body} return %y : {value_type} }}")
    expand_math_ops(document.program, use_fma)
    document.write(document.program)  # Runs MLIR's verifier.
    return {op.name for op in walk(document.program) if op.name.startswith("math.")}


@pytest.mark.parametrize("target", TARGETS)
@pytest.mark.parametrize("name", NAMES)
def test_the_error_is_within_the_bound(name, target):
    reference = accuracy.compute_reference(name, sample_inputs())
    assert accuracy.measure_ulp_error(compute_results(target, True)[name], reference) <= accuracy.MAX_ULP_ERROR


@pytest.mark.parametrize("target", TARGETS)
def test_scalars_and_vectors_agree(target):
    for name in NAMES:
        np.testing.assert_array_equal(compute_results(target, False)[name], compute_results(target, True)[name], name)


@pytest.mark.parametrize("target", TARGETS)
def test_exact_values_and_ranges(target):
    inputs, results = sample_inputs(), compute_results(target, True)
    for name in ("exp", "exp2", "cosh", "cos", "erfc"):
        assert set(results[name][inputs == 0]) == {1}
    for name in ("tanh", "erf"):
        assert set(results[name][inputs > 10]) == {1}
    for name in ("tanh", "erf", "sin", "cos"):
        assert np.nanmax(abs(results[name])) == 1
    assert set(results["log2"][inputs == 2.0**-149]) == {-149}


def test_every_f16_value():
    names = ("exp", "tanh", "log", "erf", "sin", "pow(3)")
    inputs = np.arange(2**16, dtype=np.uint16).view(np.float16)
    for name, results in zip(names, accuracy.compile_functions(names, "host", element="f16")(inputs), strict=True):
        assert accuracy.measure_ulp_error(results, accuracy.compute_reference(name, inputs)) < 0.51


def test_an_integer_exponent():
    executable = eqsat.compile("""func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
      %exponent = arith.constant -3 : i32
      %empty = tensor.empty() : tensor<4xf32>
      %y = linalg.map ins(%x : tensor<4xf32>) outs(%empty : tensor<4xf32>) (%element: f32, %unused: f32) {
        %power = math.fpowi %element, %exponent : f32, i32
        linalg.yield %power : f32
      }
      return %y : tensor<4xf32>
    }""")
    assert executable(np.float32([-2, -0.0, math.inf, 0.5])).tolist() == [-0.125, -math.inf, 0, 8]


@pytest.mark.parametrize("value_type", ["f32", "bf16", "vector<f32>", "vector<3xf16>", "vector<2x4xf32>"])
@pytest.mark.parametrize(("use_fma", "fma_ops"), [(False, set()), (True, {"math.fma"})])
def test_only_instructions_and_the_fallback_remain(value_type, use_fma, fma_ops):
    body = f"%a = math.exp %x : {value_type} %y = math.sin %a : {value_type}"
    assert list_math_ops_after_expansion(body, value_type, use_fma) == {"math.absf", "math.sin", *fma_ops}


@pytest.mark.parametrize(
    ("body", "value_type", "expected"),
    [
        ("%y = math.exp %x : f64", "f64", {"math.exp"}),
        ("%y = math.powf %x, %x : f32", "f32", {"math.powf"}),
        ("%c = arith.constant 0.25 : f32 %y = math.powf %x, %c : f32", "f32", {"math.powf"}),
        ("%c = arith.constant 0x7FC00000 : f32 %y = math.powf %x, %c : f32", "f32", {"math.powf"}),
        ("%c = arith.constant 17 : i32 %y = math.fpowi %x, %c : f32, i32", "f32", {"math.fpowi"}),
        ("%c = arith.constant 16 : i32 %y = math.fpowi %x, %c : f32, i32", "f32", set()),
        (
            """%c = arith.constant 2.0 : f32 %v = vector.broadcast %c : f32 to vector<4xf32>
            %y = math.powf %x, %v : vector<4xf32>""",
            "vector<4xf32>",
            set(),
        ),
    ],
)
def test_which_ops_are_left_to_libm(body, value_type, expected):
    assert list_math_ops_after_expansion(body, value_type) == expected


@pytest.mark.parametrize(
    ("result", "reference", "expected"),
    [(1 + 2**-21, 1, 4), (2**-147, 2**-149, 3), (-0.0, 0, math.inf), (1, math.nan, math.inf), (3e38, 1e39, math.inf)],
)
def test_the_error_measure(result, reference, expected):
    assert accuracy.measure_ulp_error(np.float32([result]), np.float64([reference])) == expected


def test_the_coefficients_come_from_the_fitting_script():
    assert fit.fit_coefficients(fit.FITS["EXP"])[0] == pytest.approx(coefficients.EXP, rel=1e-4)
