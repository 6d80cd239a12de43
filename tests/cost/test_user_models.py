"""Cost models from TOML files, Python files and objects."""

import codecs
import re

import numpy as np
import pytest

import eqsat
from eqsat import InputError, Options
from eqsat.cost import Estimates
from tests.cost.samples import CORPUS, SCALED

EXP = """
func.func @main(%x: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%v = %x) -> tensor<?xf32> {
    %e = linalg.exp ins(%v : tensor<?xf32>) outs(%v : tensor<?xf32>) -> tensor<?xf32>
    scf.yield %e : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}"""
ZERO_WEIGHTS = (
    "[weights]\ncycle = 0\nop = 0\nallocated_byte = 0\nin_place_byte = 0\ncopied_byte = 0\ndynamic_size = 0\n"
)


@pytest.fixture
def write_file(tmp_path):
    def write(content, name="model.toml"):
        (tmp_path / name).write_bytes(content.encode() if isinstance(content, str) else content)
        return tmp_path / name

    return write


def test_an_empty_file_is_the_balanced_model(write_file):
    assert eqsat.price(SCALED, write_file("")) == eqsat.price(SCALED, "balanced")


def test_weights_and_machine_parameters(write_file):
    cycles = ZERO_WEIGHTS.replace("cycle = 0", "cycle = 2")
    assert eqsat.price(SCALED, write_file(cycles)) == 2 * eqsat.price(SCALED, "latency")
    assert eqsat.price(SCALED, write_file(cycles + "[machine]\nvector_lanes = 1")) > 2 * eqsat.price(SCALED, "latency")


@pytest.mark.parametrize(
    ("ops", "cost"),
    [
        ('"linalg.exp" = 3', 3 * 16),
        ("linalg.exp = 3", 3 * 16),
        ("linalg.exp = { per_run = 1, per_element = 2, per_byte = 3 }", (1 + 2 * 32 + 3 * 128) * 16),
        ("math.exp = 5", 5 * 32 * 16),
        ("math.exp = 5\n[estimates]\ndynamic_size = 10\ntrip_count = 3", 5 * 10 * 3),
        ("mine.unregistered = 5", 0),
    ],
)
def test_op_cost_overrides(write_file, ops, cost):
    assert eqsat.price(EXP, write_file(f"{ZERO_WEIGHTS}[ops]\n{ops}")) == cost


def test_options_override_the_estimates_of_the_model(write_file):
    model = write_file(f"{ZERO_WEIGHTS}[ops]\nmath.exp = 1\n[estimates]\ndynamic_size = 10\ntrip_count = 3")
    assert eqsat.optimize(EXP, Options(cost=model, trip_count=7)).report.cost_after == 10 * 7
    with pytest.raises(InputError, match="dynamic_size must be a positive integer, got 0"):
        eqsat.optimize(EXP, Options(dynamic_size=0))


@pytest.mark.parametrize(
    ("name", "text"),
    [
        ("model.toml", f"{ZERO_WEIGHTS}[ops]\nlinalg.exp = 1\n"),
        ("model.py", "def cost(site):\n    return site.runs * (site.name == 'linalg.exp')\n"),
    ],
)
def test_a_byte_order_mark_and_crlf(write_file, name, text):
    assert eqsat.price(EXP, write_file(codecs.BOM_UTF8 + text.replace("\n", "\r\n").encode(), name)) == 16


def test_a_python_file_with_an_object(write_file):
    text = """from __future__ import annotations
import dataclasses
from eqsat.cost import Estimates
@dataclasses.dataclass
class Runs:
    estimates: Estimates = Estimates(trip_count=5)
    def cost(self, site): return site.runs * (site.name == "linalg.exp")
model = Runs()
"""
    assert eqsat.price(EXP, write_file(text, "runs.py")) == 5


class ScaledModel:
    estimates = Estimates()

    def __init__(self, name, factor):
        self.model, self.factor = eqsat.cost.MODELS[name](), factor

    def cost(self, site):
        return np.float64(self.factor) * self.model.cost(site)


@pytest.mark.parametrize("extractor", ["greedy", "exact"])
@pytest.mark.parametrize("factor", [2.0**-36, 2.0**80])
@pytest.mark.parametrize("text", [SCALED, CORPUS["one-fill-two-accumulations"]], ids=["scaled", "fill"])
def test_extraction_is_invariant_under_cost_scaling(text, factor, extractor):
    unscaled, scaled = (
        eqsat.optimize(text, Options(bufferize=True, cost=ScaledModel("latency", scale), extractor=extractor)).report
        for scale in (1, factor)
    )
    assert scaled.cost_after == unscaled.cost_after * factor


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("m.toml", "[weights]\nop = -1", "weights.op must be a finite, non-negative number, got -1"),
        ("m.toml", "[weights]\nop = inf", "weights.op must be a finite, non-negative number, got inf"),
        ("m.toml", "[weights]\nop = nan", "weights.op must be a finite, non-negative number, got nan"),
        ("m.toml", "[weights]\nop = true", "weights.op must be a finite, non-negative number, got True"),
        ("m.toml", "[weights]\nop = 1e300", "could overflow"),
        ("m.toml", "[weights]\ncopied_bytes = 1", "[weights] has no key 'copied_bytes'; did you mean 'copied_byte'?"),
        ("m.toml", "zzz = 1", "its keys are weights, machine, estimates, ops"),
        ("m.toml", "weights = 1", "[weights] must be a table"),
        ("m.toml", "[machine]\nvector_lanes = 0", "must be greater than 0"),
        ("m.toml", "[estimates]\ntrip_count = 1.5", "must be a positive integer"),
        ("m.toml", "[ops]\ntensor.padd = 1", "names the unknown op 'tensor.padd'"),
        ("m.toml", "[ops]\npad = 1", "names the unknown op 'pad'"),
        ("m.toml", "[ops]\ntensor.pad = 'high'", "ops.tensor.pad must be a finite, non-negative number, got 'high'"),
        ("m.toml", "[ops]\ntensor.pad = { per_bite = 1 }", "did you mean 'per_byte'?"),
        ("m.toml", "[weights", "m.toml: error: Expected ']'"),
        ("m.toml", "op = 1".encode("utf-16"), "must be UTF-8 text"),
        ("m.py", "def cost(site):\n  return -1", "the cost model gives -1.0"),
        ("m.py", "def cost(site):\n  return float('nan')", "the cost model gives nan"),
        ("m.py", "def cost(site):\n  pass", "the cost model gives None"),
        ("m.py", "def cost(site):\n  return site.nmae", "m.py:2: error: the model in"),
        ("m.py", "\ndef cost(:", "m.py:2: error: "),
        ("m.py", "\nimport no_such_module", "m.py:2: error: failed to load the cost model: ModuleNotFoundError"),
        ("m.py", "x = 1", "must define a function cost(site) or an object `model`"),
        ("m.py", "class model:\n  def cost(self, site): return 1", "must be an object with a method cost(site)"),
    ],
)
def test_invalid_model_raises_a_specific_error(write_file, name, content, message):
    with pytest.raises(InputError, match=re.escape(message)):
        eqsat.optimize(EXP, Options(cost=write_file(content, name)))


def test_unknown_names(tmp_path):
    for options, message in [
        (Options(cost="latncy"), "did you mean 'latency'"),
        (Options(cost=tmp_path), str(tmp_path)),
        (Options(extractor="best"), "no extractor 'best'"),
    ]:
        with pytest.raises(InputError, match=re.escape(message)):
            eqsat.optimize(EXP, options)
