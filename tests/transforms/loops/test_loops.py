"""Generated loops compute the bits of the structured op, under every schedule that the rules offer."""

import re
import shutil
import subprocess

import numpy as np
import pytest
from random_nests import RandomSchedules, create_case

import eqsat
from eqsat.cli import main
from eqsat.interpret import UndefinedBehaviourError, run
from eqsat.mlir import Document
from eqsat.target import resolve_target

TARGETS = ["avx2", "avx512", "generic"]
MATMUL = """
func.func @main(%a: tensor<{m}x{k}xf32>, %b: tensor<{k}x{n}xf32>) -> tensor<{m}x{n}xf32> {{
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<{m}x{n}xf32>
  %filled = linalg.fill ins(%zero : f32) outs(%empty : tensor<{m}x{n}xf32>) -> tensor<{m}x{n}xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<{m}x{k}xf32>, tensor<{k}x{n}xf32>)
      outs(%filled : tensor<{m}x{n}xf32>) -> tensor<{m}x{n}xf32>
  return %0 : tensor<{m}x{n}xf32>
}}"""
SHIFTED_SUM = """
func.func @main(%buffer: memref<64xf32>, %offset: index) {
  %source = memref.subview %buffer[0] [24] [1] : memref<64xf32> to memref<24xf32, strided<[1]>>
  %target = memref.subview %buffer[%offset] [24] [1] : memref<64xf32> to memref<24xf32, strided<[1], offset: ?>>
  linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%source : memref<24xf32, strided<[1]>>) outs(%target : memref<24xf32, strided<[1], offset: ?>>) {
  ^body(%x: f32, %y: f32):
    %sum = arith.addf %x, %y : f32
    linalg.yield %sum : f32
  }
  return
}"""


def schedule(text, target="avx2", **options):
    return eqsat.optimize(text, eqsat.Options(bufferize=True, target=target, **options))


def interpret(program, arguments, **options):
    """Return the bytes of the results and of the arguments after the call."""
    outcome = run(program, "main", arguments, **options)
    assert not any(value.mask.any() for value in outcome.results)
    return [np.asarray(value.data).tobytes() for value in (*outcome.results, *outcome.arguments)]


def assert_same_results(text, result, arguments, **options):
    assert interpret(result.program, arguments, **options) == interpret(Document(text).program, arguments, **options)


def sample_floats(*shape):
    return np.random.default_rng(shape).normal(size=shape).astype(np.float32)


@pytest.mark.parametrize("seed", range(40))
def test_random_schedule_keeps_the_bits_in_the_interpreter(seed):
    text, arguments = create_case(seed)
    result = schedule(text, TARGETS[seed % 3], cost=RandomSchedules(seed), threads=1 + seed % 2)
    assert "linalg." not in result.text()
    assert_same_results(text, result, arguments)


@pytest.mark.parametrize("seed", range(40, 80))
def test_random_schedule_keeps_the_bits_natively(seed):
    text, arguments = create_case(seed)
    results = eqsat.compile(text, eqsat.Options(cost=RandomSchedules(seed), threads=1 + seed % 2)).run(arguments)
    assert [result.tobytes() for result in results] == interpret(Document(text).program, arguments)[: len(results)]


@pytest.mark.parametrize("seed", range(80, 110))
def test_fast_math_changes_only_rounding(seed):
    text, arguments = create_case(seed, element="f64")
    arguments[0].flat[:: 97 * 3], arguments[1].flat[1::211] = np.inf, np.nan
    options = eqsat.Options(cost=RandomSchedules(seed), threads=1, fast_math=True)
    expected = run(Document(text).program, "main", arguments).results
    for result, reference in zip(eqsat.compile(text, options).run(arguments), expected, strict=True):
        np.testing.assert_allclose(result, reference.data, rtol=1e-9, atol=1e-9, equal_nan=True)


@pytest.mark.parametrize("thread_count", [2, 3, 16])
def test_results_do_not_depend_on_the_thread_count(thread_count):
    text, arguments = MATMUL.format(m=101, n=211, k=307), [sample_floats(101, 307), sample_floats(307, 211)]
    assert "scf.forall" in schedule(text, threads=thread_count).text()
    results = [eqsat.compile(text, eqsat.Options(threads=count))(*arguments) for count in (1, thread_count)]
    assert results[0].tobytes() == results[1].tobytes()


@pytest.mark.parametrize("sizes", [(37, 41, 1003), ("?", "?", "?"), (37, 41, "?")])
@pytest.mark.parametrize("thread_count", [1, 3])
def test_cache_blocks_keep_the_bits(sizes, thread_count):
    class SmallestBlocks:
        def cost(self, site):
            return 1 / (1 + np.count_nonzero(site.schedule.schedule.block)) if site.schedule else 1.0

    m, n, k = sizes
    text = f"""func.func @main(%a: tensor<{m}x{k}xf32>, %b: tensor<{k}x{n}xf32>, %c: tensor<{m}x{n}xf32>)
        -> tensor<{m}x{n}xf32> {{
      %one = arith.constant 1.0 : f32
      %filled = linalg.fill ins(%one : f32) outs(%c : tensor<{m}x{n}xf32>) -> tensor<{m}x{n}xf32>
      %0 = linalg.matmul ins(%a, %b : tensor<{m}x{k}xf32>, tensor<{k}x{n}xf32>)
          outs(%filled : tensor<{m}x{n}xf32>) -> tensor<{m}x{n}xf32>
      return %0 : tensor<{m}x{n}xf32>
    }}"""
    arguments = [sample_floats(37 if m == 37 else 401, 1003), sample_floats(1003, 41)]
    arguments.append(sample_floats(len(arguments[0]), 41))
    result = eqsat.compile(text, eqsat.Options(cost=SmallestBlocks(), threads=thread_count))(*arguments)
    assert result.tobytes() == interpret(Document(text).program, arguments)[0]


def test_a_small_dynamic_batch_has_a_version_of_its_own():
    text = """func.func @main(%x: tensor<?x96xf32>, %w: tensor<64x96xf32>, %y: tensor<?x64xf32>) -> tensor<?x64xf32> {
      %0 = linalg.matmul indexing_maps = [affine_map<(m, n, k) -> (m, k)>, affine_map<(m, n, k) -> (n, k)>,
                                          affine_map<(m, n, k) -> (m, n)>]
          ins(%x, %w : tensor<?x96xf32>, tensor<64x96xf32>) outs(%y : tensor<?x64xf32>) -> tensor<?x64xf32>
      return %0 : tensor<?x64xf32>
    }"""
    assert "} else {" in schedule(text).text()
    executable = eqsat.compile(text, eqsat.Options(threads=1))
    for batch_size in (0, 1, 4, 5, 17):
        arguments = [sample_floats(batch_size, 96), sample_floats(64, 96), sample_floats(batch_size, 64)]
        assert executable(*arguments).tobytes() == interpret(Document(text).program, arguments)[0]


def format_constant(array, element="f32"):
    return f'arith.constant dense<"0x{array.tobytes().hex()}"> : tensor<{"x".join(map(str, array.shape))}x{element}>'


@pytest.mark.parametrize("seed", range(8))
@pytest.mark.parametrize("batch_size", [1, 7, "?"])
def test_constant_weights_are_packed_at_compile_time(batch_size, seed):
    x, y, weights = f"tensor<{batch_size}x22xf32>", f"tensor<{batch_size}x37xf32>", "tensor<37x22xf32>"
    maps = ", ".join(f"affine_map<(m, n, k) -> ({indices})>" for indices in ("m, k", "n, k", "m, n"))
    text = f"""func.func @main(%x: {x}, %y: {y}) -> ({y}, {y}) {{
      %v = {format_constant(sample_floats(37, 22))}
      %w = {format_constant(-sample_floats(37, 22))}
      %0 = linalg.matmul indexing_maps = [{maps}] ins(%x, %v : {x}, {weights}) outs(%y : {y}) -> {y}
      %1 = linalg.matmul indexing_maps = [{maps}] ins(%x, %w : {x}, {weights}) outs(%y : {y}) -> {y}
      return %0, %1 : {y}, {y}
    }}"""
    result = schedule(text, cost=RandomSchedules(seed) if seed else "balanced")
    if not seed:
        assert re.findall(r"memref.global .* @__([a-z]+)", result.text()) == ["packed", "packed"]
        assert "vector.shuffle" not in result.text()
    row_count = 9 if batch_size == "?" else batch_size
    assert_same_results(text, result, [sample_floats(row_count, 22), sample_floats(row_count, 37)])


def test_a_constant_with_another_use_or_without_data_stays():
    text = """func.func @main(%x: tensor<4x8xf32>, %y: tensor<4x16xf32>) -> (tensor<4x16xf32>, tensor<8x16xf32>) {
      %w = CONSTANT
      %0 = linalg.matmul ins(%x, %w : tensor<4x8xf32>, tensor<8x16xf32>) outs(%y : tensor<4x16xf32>) -> tensor<4x16xf32>
      return %0, %w : tensor<4x16xf32>, tensor<8x16xf32>
    }"""
    with_data = text.replace("CONSTANT", format_constant(sample_floats(8, 16)))
    assert_same_results(with_data, schedule(with_data), [sample_floats(4, 8), sample_floats(4, 16)])
    elided = text.replace("CONSTANT", "arith.constant dense_resource<__elided__> : tensor<8x16xf32>")
    assert "__packed" not in schedule(elided).text()


def test_a_small_op_is_not_distributed():
    assert "scf.forall" not in schedule(MATMUL.format(m=8, n=8, k=8), threads=8).text()


def test_a_fill_becomes_the_initial_value_of_the_accumulators():
    assert len(re.findall(r"\bcall @", schedule(MATMUL.format(m=8, n=8, k=8)).text())) == 1


@pytest.mark.parametrize("static_size", ["0", "?"])
def test_a_fill_survives_an_empty_reduction(static_size):
    text = MATMUL.format(m=3, n=9, k=static_size)
    assert_same_results(text, schedule(text), [sample_floats(3, 0), sample_floats(0, 9)])


def test_an_empty_result_has_no_loops():
    text = MATMUL.format(m=0, n=4, k=4)
    assert_same_results(text, schedule(text), [sample_floats(0, 4), sample_floats(4, 4)])


def test_inconsistent_dynamic_sizes_fail_an_assertion():
    result = schedule(MATMUL.format(m=3, n=9, k="?"))
    with pytest.raises(UndefinedBehaviourError, match="inconsistent dynamic sizes"):
        run(result.program, "main", [sample_floats(3, 5), sample_floats(4, 9)])


@pytest.mark.parametrize("offset", [0, 1, 7, 23, 24, 40])
def test_overlapping_memrefs_run_in_the_original_order(offset):
    result = schedule(SHIFTED_SUM)
    assert "vector.store" in result.text() and "eqsat." not in result.text()
    assert_same_results(SHIFTED_SUM, result, [sample_floats(64), offset], writable=[0])


@pytest.mark.parametrize("shape, axis", [("5x19", 1), ("?x?", 0), ("?x19", 1)])
def test_softmax_is_scheduled(shape, axis):
    tensor = f"tensor<{shape}xf32>"
    text = f"""func.func @main(%x: {tensor}, %y: {tensor}) -> {tensor} {{
      %0 = linalg.softmax dimension({axis}) ins(%x : {tensor}) outs(%y : {tensor}) -> {tensor}
      return %0 : {tensor}
    }}"""
    result = schedule(text)
    assert "linalg." not in result.text()
    assert_same_results(text, result, [sample_floats(5, 19)] * 2)


@pytest.mark.parametrize(
    "index, source_size, body",
    [
        ("i floordiv 3", 7, "%y = arith.negf %x : f32"),
        ("(i + 5) mod 4 + i ceildiv 2", 16, "%y = arith.negf %x : f32"),
        ("20 - i", 21, "%y = arith.negf %x : f32"),
        ("i", 21, "%n = arith.constant 7 : i64\n%y = math.fpowi %x, %n : f32, i64"),
        ("i", 21, "%n = arith.constant -2 : i32\n%y = math.fpowi %x, %n : f32, i32"),
        ("i", 21, "%z = complex.create %x, %old : complex<f32>\n%y = complex.im %z : complex<f32>"),
        (
            "i",
            21,
            """%c = arith.cmpf olt, %x, %old : f32
            %y = scf.if %c -> f32 {
            scf.yield %x : f32 } else { %d = arith.subf %x, %old : f32 scf.yield %d : f32 }""",
        ),
    ],
)
def test_indices_and_ops_without_a_vector_form(index, source_size, body):
    text = f"""func.func @main(%a: tensor<{source_size}xf32>, %b: tensor<21xf32>) -> tensor<21xf32> {{
      %0 = linalg.generic {{indexing_maps = [affine_map<(i) -> ({index})>, affine_map<(i) -> (i)>],
          iterator_types = ["parallel"]}} ins(%a : tensor<{source_size}xf32>) outs(%b : tensor<21xf32>) {{
      ^body(%x: f32, %old: f32):
        {body}
        linalg.yield %y : f32
      }} -> tensor<21xf32>
      return %0 : tensor<21xf32>
    }}"""
    for seed in range(3):
        result = schedule(text, cost=RandomSchedules(seed))
        assert_same_results(text, result, [sample_floats(source_size), sample_floats(21)])


def test_the_report_names_the_resolved_target_and_counts_scratch_memory():
    result = schedule(MATMUL.format(m=64, n=64, k=512), "host")
    assert result.report.as_dict()["target"] == resolve_target("host").name != "host"
    outcome = run(schedule(MATMUL.format(m=24, n=24, k=24)).program, "main", [sample_floats(24, 24)] * 2)
    assert outcome.memory.peak == schedule(MATMUL.format(m=24, n=24, k=24)).report.memory.peak


def test_an_illegal_schedule_from_a_user_rule_is_refused(tmp_path):
    rules = tmp_path / "reorder.egg"
    rules.write_text("""(rule ((loop-nest n extents 2))
      ((has-schedule n -1 1 (vec-of 1 1 1) (vec-of 2 0 1) 0 (vec-of 0 0 0)))
      :name "reduce-first" :ruleset schedules)""")
    with pytest.raises(eqsat.UnsoundRuleError, match="the order must list 2 parallel loops"):
        schedule(MATMUL.format(m=8, n=8, k=8), rules=[rules])


@pytest.mark.parametrize(
    "options, message",
    [
        ({"target": "avx2"}, "needs bufferize"),
        ({"bufferize": True, "target": "sse"}, "unknown target 'sse'"),
        ({"bufferize": True, "target": "avx2", "threads": 0}, "threads is 0"),
    ],
)
def test_invalid_options_are_named(options, message):
    with pytest.raises(eqsat.InputError, match=message):
        eqsat.optimize(MATMUL.format(m=8, n=8, k=8), eqsat.Options(**options))


@pytest.mark.skipif(not shutil.which("mlir-opt-22"), reason="needs mlir-opt-22")
@pytest.mark.parametrize("seed", range(6))
def test_mlir_22_reads_the_output(seed):
    text = schedule(create_case(seed)[0], TARGETS[seed % 3], threads=2).text()
    process = subprocess.run(["mlir-opt-22"], input=text, capture_output=True, text=True)
    assert process.returncode == 0, process.stderr


def test_a_profile_counts_the_calls_of_each_kernel(tmp_path, capsys):
    path = tmp_path / "matmul.mlir"
    path.write_text(MATMUL.format(m=64, n=48, k=32))
    assert main(["run", str(path), "--random-inputs", "--profile"]) == 0
    *_, row, limits = capsys.readouterr().out.splitlines()
    name, call_count, _, time_share, _, extents, location = row.split()
    assert (name, call_count, time_share, extents) == ("__matmul_0", "1", "100", "64x48x32")
    assert location.startswith(f"{path}:6:") and "GFLOP/s" in limits
