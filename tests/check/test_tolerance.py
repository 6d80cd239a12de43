"""`--rtol` and `--atol`."""

from pathlib import Path

import ml_dtypes
import numpy as np
import pytest

from eqsat.check import Status, check
from eqsat.check.compare import Tolerance, find_difference
from eqsat.check.constants import Constants
from eqsat.check.values import Floats, Integers, ValueSampler
from eqsat.cli import main
from eqsat.interpret import Array
from eqsat.ir.types import get_named_type
from eqsat.support.errors import InputError

TEMPLATE = """func.func @f(%x: tensor<?xf32>) -> tensor<?xf32> {{
  %s = tensor.cast %x : tensor<?xf32> to tensor<8xf32>
  %k = arith.constant dense<{}> : tensor<8xf32>
  %y = arith.{} %s, %k : tensor<8xf32>
  %r = tensor.cast %y : tensor<8xf32> to tensor<?xf32>
  return %r : tensor<?xf32>
}}"""
QUOTIENT, PRODUCT = TEMPLATE.format("3.0", "divf"), TEMPLATE.format("0.333333343", "mulf")


@pytest.mark.parametrize("dtype", [np.float64, np.float16, ml_dtypes.bfloat16, np.complex64])
@pytest.mark.parametrize(
    ("before", "after", "passes"),
    [
        (8, 13, True),
        (8, 13.5, False),
        (8, 3, True),
        (3, 8, False),
        (0.0, -0.0, True),
        (np.nan, np.nan, True),
        (np.nan, 1, False),
        (1, np.nan, False),
        (np.inf, np.inf, True),
        (np.inf, -np.inf, False),
        (np.inf, 60000, False),
        (60000, np.inf, False),
    ],
)
def test_float_tolerance_is_relative_to_before(dtype, before, after, passes):
    expected, actual = (Array(np.array([value], dtype)) for value in (before, after))
    assert (find_difference("x", expected, actual, Tolerance(rtol=0.5, atol=1)) is None) == passes


def test_integers_and_undefined_elements_have_no_tolerance():
    tolerance = Tolerance(atol=10)
    assert find_difference("x", Array(np.int32(1)), Array(np.int32(2)), tolerance)
    assert find_difference("x", Array(np.float32(1)), Array(np.float32(1), np.True_), tolerance)


@pytest.mark.parametrize("element", ["f16", "bf16", "f32", "f64", "f8E5M2", "complex<f32>"])
def test_moderate_inputs_have_special_values_but_no_extreme_magnitudes(element):
    sampler = ValueSampler(np.random.default_rng(0), Constants((1e30, 1e-40, 0, 7.5)), moderate=True)
    element_type = get_named_type(element)
    samples = [sampler.sample(element_type, (2000,), Integers.SIGNED, floats) for floats in Floats]
    data = np.concatenate([*samples, sampler.get_boundary_values(element_type)]).real
    magnitudes = np.abs(data.astype(np.float64))
    assert np.isnan(magnitudes).any() and np.isinf(magnitudes).any() and (magnitudes == 0).any()
    nonzero = magnitudes[np.isfinite(magnitudes) & (magnitudes > 0)]
    assert float(ml_dtypes.finfo(data.dtype).smallest_normal) <= nonzero.min() and nonzero.max() <= 256


def test_a_reciprocal_needs_a_tolerance():
    assert check(QUOTIENT, PRODUCT).status is Status.DIFFERS
    assert check(QUOTIENT, PRODUCT, rtol=1e-6)
    assert check(QUOTIENT, PRODUCT, atol=1e-4)
    assert check(QUOTIENT, TEMPLATE.format("0.333", "mulf"), rtol=1e-6).status is Status.DIFFERS


@pytest.mark.parametrize("value", [-1e-3, np.nan, np.inf, "1"])
def test_invalid_tolerance_is_rejected(value):
    with pytest.raises(InputError, match="rtol must be a finite non-negative number"):
        check(QUOTIENT, PRODUCT, rtol=value)


def test_command_line_tolerance(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    Path("before.mlir").write_text(QUOTIENT)
    Path("after.mlir").write_text(PRODUCT)
    for flags, status in ([], 1), (["--rtol=1e-6"], 0), (["--atol=1e-4"], 0):
        assert main(["check", "before.mlir", "after.mlir", *flags]) == status
