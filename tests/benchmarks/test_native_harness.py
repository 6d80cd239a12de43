"""The counters and fault detection of the native harness, and the report of `benchmarks.headline`."""

import json
from functools import partial

import numpy as np
import pytest

from benchmarks import headline, native
from benchmarks.corpus import list_model_names, load_model
from benchmarks.native import Fault, HeapCounts
from eqsat.support.errors import InputError

MISSING_TOOLS = native.list_missing_tools()
requires_tools = pytest.mark.skipif(bool(MISSING_TOOLS), reason=f"native compilation needs {', '.join(MISSING_TOOLS)}")

SQUARE = """
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %y = arith.mulf %x, %x : tensor<4xf32>
  return %y : tensor<4xf32>
}"""
DONATED = "{bufferization.writable = true}"
ALLOC_X = "%t = memref.alloc() : !m\n memref.copy %x, %t : !m to !m"


def format_square(source, target):
    return f"linalg.mul ins({source}, {source} : !m, !m) outs({target} : !m)"


def create_candidate(*lines, returned="%y", attributes=""):
    """A candidate for SQUARE."""
    body = "\n".join(lines)
    return f"!m = memref<4xf32>\nfunc.func @main(%x: !m {attributes}) -> !m {{\n{body}\nreturn {returned} : !m\n}}"


ALLOC_Y = "%y = memref.alloc() : !m"
CORRECT_BODY = f"{ALLOC_Y}\n{format_square('%x', '%y')}"


@pytest.fixture(scope="module")
def reference():
    return native.Reference.from_program(SQUARE)


@requires_tools
class TestFaults:
    def test_correct_program_has_no_faults(self, reference):
        evaluation = reference.evaluate(create_candidate(CORRECT_BODY))
        assert evaluation == native.Evaluation((), HeapCounts(allocs=1, allocated=16, peak=16, copied=0), finite=True)

    @pytest.mark.parametrize(
        ("fault", "candidate"),
        [
            (Fault.LEAK, create_candidate(CORRECT_BODY, ALLOC_X)),
            (Fault.BAD_FREE, create_candidate(CORRECT_BODY, "memref.dealloc %x : !m")),
            (
                Fault.BAD_FREE,
                create_candidate(CORRECT_BODY, ALLOC_X, "memref.dealloc %t : !m", "memref.dealloc %t : !m"),
            ),
            (
                Fault.WRITES_ARGUMENT,
                create_candidate(CORRECT_BODY, format_square("%x", "%x"), attributes=DONATED),
            ),
            (Fault.WRONG_RESULT, create_candidate(ALLOC_Y, "memref.copy %x, %y : !m to !m")),
            (
                Fault.WRONG_RESULT,
                create_candidate(ALLOC_Y, ALLOC_X, "memref.dealloc %t : !m", format_square("%t", "%y")),
            ),
            (Fault.WRONG_RESULT, SQUARE.replace("mulf", "addf")),
            (Fault.DOES_NOT_COMPILE, create_candidate(CORRECT_BODY, '"unknown.op"() : () -> ()')),
            (Fault.DOES_NOT_COMPILE, "not MLIR"),
            (Fault.DOES_NOT_RUN, create_candidate(CORRECT_BODY, "%no = arith.constant false", 'cf.assert %no, "stop"')),
        ],
        ids=lambda value: value.name if isinstance(value, Fault) else "",
    )
    def test_each_fault_is_detected_in_isolation(self, reference, fault, candidate):
        assert reference.evaluate(candidate).faults == (fault,)

    def test_only_a_donated_argument_may_be_returned(self, reference):
        in_place = create_candidate(format_square("%x", "%x"), returned="%x")
        assert reference.evaluate(in_place).faults == (Fault.WRITES_ARGUMENT, Fault.BORROWED_RESULT)
        evaluation = native.evaluate(SQUARE.replace("%x: tensor<4xf32>", f"%x: tensor<4xf32> {DONATED}"), in_place)
        assert (evaluation.faults, evaluation.counts) == ((), HeapCounts(0, 0, 0, 0))

    def test_two_results_may_not_share_a_buffer(self):
        program = native.compile_program("""
        func.func @main() -> (memref<4xf32>, memref<4xf32>) {
          %y = memref.alloc() : memref<4xf32>
          return %y, %y : memref<4xf32>, memref<4xf32>
        }""")
        assert program.run([]).faults == (Fault.BORROWED_RESULT,)

    def test_rounding_changes_by_the_c_compiler_are_accepted(self):
        # At -O2, pow(x, -1) becomes 1 / x.
        reciprocal = """
        func.func @main(%x: tensor<20000xf32>) -> tensor<20000xf32> {
          %exponent = arith.constant -1.0 : f32
          %y = linalg.map ins(%x : tensor<20000xf32>) outs(%x : tensor<20000xf32>) (%in: f32, %out: f32) {
            %power = math.powf %in, %exponent : f32
            linalg.yield %power : f32
          }
          return %y : tensor<20000xf32>
        }"""
        timed = native.Reference.from_program(reciprocal, timed=True)
        evaluation = timed.evaluate(native.run_upstream_pipeline(reciprocal, "plain").text)
        assert (evaluation.faults, evaluation.seconds is None) == ((), False)
        assert timed.evaluate(reciprocal.replace("-1.0", "-2.0")).faults == (Fault.WRONG_RESULT,)

    def test_tensor_program_is_evaluated_only_by_its_results(self, reference):
        assert reference.evaluate(SQUARE) == native.Evaluation((), finite=True)


@requires_tools
class TestCalls:
    def test_every_kind_of_allocation_and_copy_is_counted(self):
        program = native.compile_program("""
        !m = memref<?x2xf64>
        #same = affine_map<(i, j) -> (i, j)>
        memref.global "private" @state : memref<5xi8> = uninitialized
        memref.global "private" constant @table : memref<7xi8> = dense<1>
        func.func @main(%x: !m, %rows: index) -> !m {
          %stack = memref.alloca() : memref<3xi16>
          %a = memref.alloc(%rows) : !m
          linalg.copy ins(%x : !m) outs(%a : !m)
          %b = bufferization.clone %a : !m to !m
          memref.dealloc %a : !m
          %c = memref.alloc(%rows) : !m
          linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
              ins(%b : !m) outs(%c : !m) {
          ^bb0(%in: f64, %out: f64):
            linalg.yield %in : f64
          }
          memref.dealloc %b : !m
          return %c : !m
        }""")
        x = np.arange(6.0).reshape(2, 3).T
        run = program.run([x, 3])
        assert run.counts == HeapCounts(allocs=5, allocated=5 + 6 + 3 * 48, peak=5 + 6 + 2 * 48, copied=3 * 48)
        assert (run.faults, run.results[0].tolist()) == ((), x.tolist())

    def test_scalars_and_views_are_returned(self):
        program = native.compile_program("""
        !view = memref<2xi32, strided<[2], offset: 1>>
        func.func @main(%x: memref<4xi32>, %f: f32, %b: i1, %r: memref<f16>) -> (i1, !view, f32, memref<f16>) {
          %odd = memref.subview %x[1] [2] [2] : memref<4xi32> to !view
          return %b, %odd, %f, %r : i1, !view, f32, memref<f16>
        }""")
        results = program.run([[10, 11, 12, 13], 1.5, True, 0.25]).results
        assert [result.tolist() for result in results] == [True, [11, 13], 1.5, 0.25]
        with pytest.raises(native.NativeError, match=r"argument 0 of @main has shape \(4,\), not \(1,\)"):
            program.run([[10], 1.5, True, 0.25])

    def test_build_cache_is_keyed_by_program_and_flags(self, tmp_path):
        def call(text, optimize=False):
            return (
                native.compile_program(text, optimize=optimize, cache_directory=tmp_path).run([[3] * 4]).results[0][0]
            )

        assert call(SQUARE) == 9
        (cached_build,) = tmp_path.iterdir()
        first_build = cached_build.stat().st_ino
        assert (call(SQUARE), call(SQUARE, optimize=True), call(SQUARE.replace("mulf", "addf"))) == (9, 9, 6)
        assert (cached_build.stat().st_ino, len(list(tmp_path.iterdir()))) == (first_build, 3)

    def test_single_scalar_is_returned(self):
        program = native.compile_program("func.func @main(%x: i8) -> i8 { return %x : i8 }")
        assert program.run([-3]).results == (-3,)

    def test_only_defined_elements_are_compared_and_by_their_bits(self):
        program = native.compile_program("""
        func.func @main(%x: f32) -> tensor<2xf32> {
          %first = arith.constant 0 : index
          %empty = tensor.empty() : tensor<2xf32>
          %y = tensor.insert %x into %empty[%first] : tensor<2xf32>
          return %y : tensor<2xf32>
        }""")
        ((expected,),) = program.compute_expected_results([[0.0]])
        assert expected.defined.tolist() == [True, False]
        assert expected.matches(np.float32([0.0, 7.0]))
        assert not expected.matches(np.float32([-0.0, 7.0]))
        assert not expected.matches(np.float32([0.0]))


def bufferize_incorrectly(text):
    """Simulate an optimiser that miscompiles."""
    return native.run_upstream_pipeline(text.replace("arith.addf", "arith.subf"), "plain")


@requires_tools
def test_the_headline_compares_with_the_best_pipeline_and_shows_faults(tmp_path, capsys):
    variants = {
        headline.EQSAT: partial(native.run_upstream_pipeline, pipeline="plain"),
        "broken": bufferize_incorrectly,
    }
    assert headline.run_comparison(["mlp_dyn"], variants, len, tmp_path) == 1
    table = capsys.readouterr().out
    assert table == (tmp_path / "headline.md").read_text()
    # Upstream's figures hold only if each buffer is freed after its last use.
    assert "| mlp_dyn | 3,217,632 | 20,656 | 155.77x | 8,192 | 8,192 | 1.00x | 1,630,208 | 16,384 | 99.50x |" in table
    assert json.loads((tmp_path / "headline.json").read_text())["faults"] == ["mlp_dyn, broken: wrong result"]
    assert "mlp_dyn, broken: wrong result" in table


def test_the_summary_takes_means_sums_and_ranks():
    def create_measurement(amount, copied, latency):
        metrics = {"allocated": amount, "peak": amount, "seconds": amount, "copied": copied}
        return headline.Measurement(metrics, latency=latency)

    def create_row(measurement, best):
        return dict.fromkeys(native.PIPELINES, headline.Measurement(fault="leaks")) | {
            headline.EQSAT: measurement,
            "cse": best,
        }

    rows = {
        "a": create_row(create_measurement(1, 3, 10), create_measurement(8, 0, 20)),
        "b": create_row(create_measurement(32, 0, 30), create_measurement(16, 12, 40)),
    }
    summary = headline.summarize(rows, [headline.EQSAT])
    assert summary["ratios"][headline.EQSAT] == pytest.approx(
        {"allocated": 0.5, "peak": 0.5, "seconds": 0.5, "copied": 0.25}
    )
    assert (summary["spearman_overall"], summary["spearman_within_models"]) == pytest.approx((0.8, 0))


def test_models_load_by_name():
    assert all("func.func @main" in load_model(name) for name in list_model_names())
    with pytest.raises(InputError, match=r"there is no model 'nope'; the models are bert, "):
        load_model("nope")
