"""The programs in `tests/programs/reported`, on tensors. `tests/rules` has more cases of each kind of fault."""

import re
from pathlib import Path

import pytest

import eqsat
from eqsat.check import check

PROGRAM_DIRECTORY = Path(__file__).parents[1] / "programs" / "reported"


def optimize_and_check(name, **options):
    text = (PROGRAM_DIRECTORY / f"{name}.mlir").read_text()
    result = eqsat.optimize(text, eqsat.Options(**options))
    assert not result.report.stop_reason.is_limit
    verdict = check(text, result.text(), trials=6)
    assert verdict, verdict
    return result.text()


@pytest.mark.parametrize("cost", ["balanced", "ops"])
@pytest.mark.parametrize("name", sorted(path.stem for path in PROGRAM_DIRECTORY.glob("*.mlir")))
def test_the_output_refines_the_input(name, cost):
    optimize_and_check(name, cost=cost)


def test_a_dynamic_regrouping_is_no_identity():
    assert "tensor.expand_shape" in optimize_and_check("dynamic-regroup-is-not-identity")


def test_a_more_static_tile_keeps_its_encoding():
    output = optimize_and_check("encoding-lost-on-insert-source")
    assert 'tensor<?x2xf32, "banded"> into tensor<5x6xf32>' in output
    assert not re.search(r"tensor<\?x.xf32>", output)


def test_no_cast_is_left_in_a_branch_when_casts_are_forbidden():
    output = optimize_and_check("flow-empty-cast-stuck-in-branch", forbid=["tensor.cast"])
    assert re.findall(r"= ((?:flow\.)?tensor\.\w+)", output) == ["flow.tensor.empty", "flow.tensor.slice"]


def test_invalid_constants_stay_dynamic():
    output = optimize_and_check("guarded-invalid-slice-constants")
    assert "[5] [3]" not in output
    assert "tensor<-" not in output
    assert "tensor<1xf32>" not in output


def test_casts_around_an_insertion_are_removed():
    assert "tensor.cast" not in optimize_and_check("insert-slice-casts-in-and-out")


def test_a_shrinking_tensor_stays_dynamic_in_its_loop():
    assert re.search(r"scf.for .* -> \(tensor<\?xf32>\)", optimize_and_check("loop-carried-shape-shrinks"))


def test_a_rank_expanding_insertion_keeps_its_dimensions():
    output = optimize_and_check("rank-expanding-insert-constant-sizes")
    assert "[1, 3, 1, 4] [1, 1, 1, 1] : tensor<1x3x4xf32> into" in output
    assert "tensor.cast" not in output


def test_a_packed_splat_keeps_its_padding():
    assert optimize_and_check("splat-pack-keeps-pad-value").count("padding_value") == 2
