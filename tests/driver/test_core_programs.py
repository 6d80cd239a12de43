"""The programs in `tests/programs/core` give the tensor results that their comments state."""

import re
from pathlib import Path

import eqsat
from tests.interpret.support import assert_refines

PROGRAM_DIRECTORY = Path(__file__).parents[1] / "programs" / "core"


def optimize_functions(name, **options):
    """Optimise the program `name`, check the output against it, and return the text of each output function."""
    text = (PROGRAM_DIRECTORY / f"{name}.mlir").read_text()
    output = eqsat.optimize(text, eqsat.Options(allow_unregistered_dialect=True, **options)).text()
    assert_refines(text, output, allow_unregistered=True)
    _, *pieces = re.split(r"\.func (?:public )?@(\w+)", output)
    return dict(zip(pieces[::2], pieces[1::2], strict=True))


def list_op_names(function):
    return re.findall(r"= ((?:tensor|linalg|flow)\.[\w.]+)", function)


def test_an_unused_empty_is_removed():
    main = optimize_functions("empty-becomes-allocation")["main"]
    assert list_op_names(main) == ["tensor.empty"]
    assert "tensor<9xf32>" not in main


def test_constant_sizes_become_static():
    functions_by_name = optimize_functions("constant-dims-become-static")
    assert (
        list_op_names(functions_by_name["main"])
        == list_op_names(functions_by_name["no_rows"])
        == ["flow.tensor.empty", "tensor.cast"]
    )
    assert "flow.tensor.empty : tensor<?x7x2xf32>" in functions_by_name["main"]
    assert "flow.tensor.empty : tensor<0xi16>" in functions_by_name["no_rows"]
    assert list_op_names(functions_by_name["unknown"]) == ["flow.tensor.empty"]


def test_a_concat_of_empties_is_one_empty_with_their_encoding():
    main = optimize_functions("empty-keeps-encoding")["main"]
    assert list_op_names(main) == ["tensor.empty"]
    assert re.search(r"(%\w+) = arith.addi %arg0, %arg1.*tensor.empty\(\1, %arg2\) : tensor<3x\?x\?xf32, #", main, re.S)


def test_a_forbidden_pad_keeps_its_encoding():
    padded = optimize_functions("empty-keeps-encoding", forbid=["tensor.pad"])["padded"]
    assert [op for op in list_op_names(padded) if op != "tensor.dim"] == [
        "tensor.empty",
        "linalg.fill",
        "tensor.insert_slice",
    ]
    assert re.search(r"tensor.empty.* : tensor<\?x\?xf32, #demo", padded)


def test_a_pack_moves_up_and_leaves_rank_zero_unpacked():
    main = optimize_functions("pack-passes-rank-zero")["main"]
    assert list_op_names(main) == ["tensor.empty", "linalg.generic"]
    assert "ins(%arg0 : tensor<f32>)" in main
    assert main.count('"parallel"') == 5


def test_selects_stay_selects_on_tensors():
    for function in optimize_functions("select-picks-a-buffer").values():
        assert function.count("arith.select") == 1
        assert list_op_names(function) == []
