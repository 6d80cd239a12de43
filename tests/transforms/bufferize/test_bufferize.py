"""`--bufferize` on the sample programs. `tests/rules/bufferize/buffers.mlir` and `in-place.mlir` have a case for
each form.
"""

import re
from pathlib import Path

import pytest

import eqsat
from benchmarks import native, synthetic
from benchmarks.corpus import load_model
from eqsat.check import check
from eqsat.transforms.bufferize import selection, verifier
from tests.interpret.support import assert_refines

PROGRAMS = Path(__file__).parents[2] / "programs"
REPORTED = sorted((PROGRAMS / "reported").glob("*.mlir"))
needs_native_tools = pytest.mark.skipif(
    bool(native.list_missing_tools()), reason=f"needs {native.list_missing_tools()}"
)


def run_bufferize(text, **options):
    return eqsat.optimize(text, eqsat.Options(bufferize=True, allow_unregistered_dialect=True, **options)).text()


@pytest.mark.parametrize("cost", ["balanced", "memory", "ops", "latency"])
@pytest.mark.parametrize("path", sorted(PROGRAMS.glob("core/*.mlir")) + REPORTED, ids=lambda path: path.stem)
def test_output_refines_input_and_has_no_tensors(path, cost):
    output = run_bufferize(path.read_text(), cost=cost)
    assert "tensor<" not in output
    assert_refines(path.read_text(), output, trials=4, allow_unregistered=True)


@pytest.mark.parametrize("path", [path for path in REPORTED if "// Minimum" in path.read_text()], ids=lambda p: p.stem)
def test_output_has_minimum_allocations_and_copies(path):
    allocations, copies = re.search(r"// Minimum: (\d+) alloc.*?(\d+) cop", path.read_text()).groups()
    output = run_bufferize(path.read_text())
    assert output.count("memref.alloc(") <= int(allocations)
    assert output.count("memref.copy") <= int(copies)
    assert "memref.alloc(" not in output.partition("scf.for")[2]


def test_only_a_used_empty_is_allocated():
    output = run_bufferize((PROGRAMS / "core/empty-becomes-allocation.mlir").read_text())
    assert re.findall(r"memref\.\w+.*", output) == ["memref.alloc() {alignment = 64 : i64} : memref<6xf32>"]


def test_only_a_scalar_condition_selects_a_buffer():
    output = run_bufferize((PROGRAMS / "core/select-picks-a-buffer.mlir").read_text(), keep_signatures=True)
    scalar, per_element = output.split("func.func")[1:]
    assert re.search(r"arith.select .* : memref<f32", scalar)
    assert "memref.alloc" not in scalar and "memref.copy" not in scalar
    assert not re.search(r"arith.select .*memref<", per_element)


@pytest.mark.parametrize("path", REPORTED, ids=lambda path: path.stem)
def test_output_refines_input_without_in_place_rules(path):
    assert_refines(path.read_text(), run_bufferize(path.read_text(), without=["in-place"]), trials=2)


@pytest.mark.parametrize(
    ("old", "new"), [("2x?", "?x3"), ("2x3", "?x?"), ("2x3", "*"), ("?x3", "*"), ("*", "2x?"), ("*", "*")]
)
def test_bitcast_may_change_static_shape(old, new):
    text = f"""func.func @main(%a: tensor<2x3xf32>) -> tensor<2x3xi32> {{
      %0 = tensor.cast %a : tensor<2x3xf32> to tensor<{old}xf32>
      %1 = tensor.bitcast %0 : tensor<{old}xf32> to tensor<{new}xi32>
      %2 = tensor.cast %1 : tensor<{new}xi32> to tensor<2x3xi32>
      return %2 : tensor<2x3xi32>
    }}"""
    output = run_bufferize(text)
    assert "tensor" not in output and check(text, output, trials=2)


def test_source_is_not_computed_in_its_own_alias():
    text = """func.func @main(%a: tensor<4xf32>, %c: i1, %i: index) -> tensor<4xf32> {
      %part = math.exp %a : tensor<4xf32>
      %either = arith.select %c, %part, %a : tensor<4xf32>
      %r = tensor.insert_slice %part into %either[%i] [4] [1] : tensor<4xf32> into tensor<4xf32>
      return %r : tensor<4xf32>
    }"""
    assert check(text, run_bufferize(text, without=["slices"]), trials=4)


@pytest.mark.parametrize("stride", ["0", "%stride"])
def test_subview_with_possibly_zero_stride_is_not_overwritten(stride):
    text = f"""func.func @main(%a: tensor<4xf32> {{bufferization.writable = true}},
        %b: tensor<4xf32>, %i: index) -> f32 {{
      %c3 = arith.constant 3 : index
      %stride = arith.shrui %i, %c3 : index
      %same = tensor.extract_slice %a[0] [4] [{stride}] : tensor<4xf32> to tensor<4xf32>
      %sum = arith.addf %same, %b : tensor<4xf32>
      %r = tensor.extract %sum[%i] : tensor<4xf32>
      return %r : f32
    }}"""
    assert check(text, run_bufferize(text), trials=4)


UNKNOWN = """func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = "demo.sort"(%a) : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}"""


def test_unknown_op_is_reported_with_its_location():
    with pytest.raises(eqsat.InputError, match=r"<input>:2:8: error: demo.sort has no buffer form"):
        run_bufferize(UNKNOWN)


def test_sparse_tensor_is_rejected():
    sparse = "tensor<4xf32, #sparse_tensor.encoding<{map = (i) -> (i : compressed)}>>"
    with pytest.raises(eqsat.InputError, match=r"cannot bufferize the sparse tensor"):
        run_bufferize(f"func.func @main(%a: {sparse}) -> {sparse} {{ return %a : {sparse} }}")


def test_out_params_need_static_results():
    with pytest.raises(eqsat.InputError, match=r"static results"):
        run_bufferize(
            "func.func @main(%a: tensor<?xf32>) -> tensor<?xf32> { return %a : tensor<?xf32> }", out_params=True
        )


@pytest.mark.parametrize("use", ["", "%0 = call @halve(%a, %n) : (tensor<?xf32>, index) -> tensor<?xf32>"])
def test_out_params_keep_the_dynamic_result_of_an_unused_or_recursive_private_function(use):
    text = f"""func.func private @halve(%a: tensor<?xf32>, %n: index) -> tensor<?xf32> {{
      %c1 = arith.constant 1 : index
      %last = arith.cmpi sle, %n, %c1 : index
      %0 = scf.if %last -> tensor<?xf32> {{
        scf.yield %a : tensor<?xf32>
      }} else {{
        %half = arith.shrsi %n, %c1 : index
        %1 = func.call @halve(%a, %half) : (tensor<?xf32>, index) -> tensor<?xf32>
        %2 = arith.negf %1 : tensor<?xf32>
        scf.yield %2 : tensor<?xf32>
      }}
      return %0 : tensor<?xf32>
    }}
    func.func @main(%a: tensor<?xf32>, %n: index, %b: tensor<2xf32>) -> tensor<2xf32> {{
      {use}
      return %b : tensor<2xf32>
    }}"""
    output = run_bufferize(text, out_params=True)
    assert output.count("bufferize.result") == 1 and "index) -> memref<?xf32>" in output
    assert check(text, output, entry="main")


def test_structured_op_keeps_its_attributes():
    text = """func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
      %e = tensor.empty() : tensor<4xf32>
      %0 = linalg.negf {lowering_config = "tiled"} ins(%a : tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
      %1 = arith.negf %0 : tensor<4xf32>
      return %1 : tensor<4xf32>
    }"""
    assert 'linalg.negf {lowering_config = "tiled"}' in run_bufferize(text)


def test_verifier_detects_ignored_conflict(monkeypatch):
    monkeypatch.setattr(selection.StrategySelectionProblem, "_find_conflicts", lambda self, selection: [])
    text = """func.func @main(%a: tensor<4xf32> {bufferization.writable = true}, %x: f32, %i: index, %j: index) -> f32 {
      %0 = tensor.insert %x into %a[%i] : tensor<4xf32>
      %1 = tensor.extract %0[%j] : tensor<4xf32>
      %2 = arith.fptoui %1 : f32 to i1
      %3 = arith.index_castui %2 : i1 to index
      %4 = tensor.extract %a[%3] : tensor<4xf32>
      return %4 : f32
    }"""
    with pytest.raises(eqsat.InternalError, match="would read an overwritten buffer"):
        run_bufferize(text)


def test_verifier_cache_does_not_change_query_results(monkeypatch):
    list_stores, cache_hits = verifier._PlanVerifier._list_stores_outside, []

    def compare_with_uncached(self, storage, subview, start):
        cache, self._cached_queries = self._cached_queries, {}
        expected = list_stores(self, storage, subview, start)
        self._cached_queries = cache
        cache_hits.append(storage in cache and start <= cache[storage].start)
        assert list_stores(self, storage, subview, start) == expected
        return expected

    monkeypatch.setattr(verifier._PlanVerifier, "_list_stores_outside", compare_with_uncached)
    for text in (synthetic.generate_concats(150), synthetic.generate_updates(30)):
        run_bufferize(text)
    assert any(cache_hits)


@needs_native_tools
@pytest.mark.parametrize(
    "name", ["branch-results-into-one-window", "loop-needs-old-and-new-state", "loop-carried-shape-shrinks"]
)
def test_reported_program_is_correct_as_native_code(name):
    text = (PROGRAMS / "reported" / f"{name}.mlir").read_text()
    assert not native.evaluate(text, run_bufferize(text)).faults


@needs_native_tools
@pytest.mark.parametrize("model", ["jax_wave_stencil", "mlp_dyn", "resnet18"])
def test_model_is_correct_as_native_code(model):
    assert not native.evaluate(load_model(model), run_bufferize(load_model(model))).faults


@pytest.mark.parametrize("temporaries", [1, 4])
def test_hoisted_allocation_is_valid_for_zero_trip_count(temporaries):
    tensor_type = "tensor<?x64xf32>"
    ops = (
        f"%t{n + 1} = linalg.softmax dimension(1) ins(%t{n} : {tensor_type}) outs(%e : {tensor_type}) -> {tensor_type}"
        for n in range(temporaries - 1)
    )
    text = f"""func.func @main(%x: f32, %a: tensor<?xf32>) -> f32 {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c1000 = arith.constant 1000 : index
      %length = tensor.dim %a, %c0 : tensor<?xf32>
      %n = arith.subi %length, %c1000 : index
      %r = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %x) -> f32 {{
        %e = tensor.empty(%n) : {tensor_type}
        %t0 = tensor.insert %sum into %e[%c0, %i] : {tensor_type}
        {"\n".join(ops)}
        %next = tensor.extract %t{temporaries - 1}[%i, %c0] : {tensor_type}
        scf.yield %next : f32
      }}
      return %r : f32
    }}"""
    output = run_bufferize(text)
    assert "memref.alloc(" in output and "memref.alloc(" not in output.partition("scf.for")[2]
    assert check(text, output, trials=2)


def _create_softmax_chain(size, prologue=""):
    """Return a chain of four temporaries, every second of a computed size, with a scalar result."""
    tensor_type = "tensor<?x64xf32>"
    ops = (
        f"%e{n} = tensor.empty({'%size' if n % 2 else '%n'}) : {tensor_type}\n"
        f"%t{n + 1} = linalg.softmax dimension(1) ins(%t{n} : {tensor_type})"
        f" outs(%e{n} : {tensor_type}) -> {tensor_type}"
        for n in range(4)
    )
    return f"""func.func @main(%t0: {tensor_type}, %other: tensor<?xf32>) -> f32 {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c3 = arith.constant 3 : index
      %n = tensor.dim %t0, %c0 : {tensor_type}
      %m = tensor.dim %other, %c0 : tensor<?xf32>
      %same = arith.cmpi eq, %n, %m : index
      {size}
      {prologue}
      {"\n".join(ops)}
      %r = tensor.extract %t4[%c0, %c0] : {tensor_type}
      return %r : f32
    }}"""


_SCALED = "%k = arith.muli %m, %c3 : index\n%all = arith.muli %n, %k : index\n"
_OTHER = "%size = arith.maxui %m, %m : index"


@pytest.mark.parametrize(
    ("text", "shared"),
    [
        (_create_softmax_chain(_SCALED + "%size = arith.divsi %all, %k : index"), True),
        (
            _create_softmax_chain(_SCALED + "%d = arith.muli %n, %c3 : index\n%size = arith.divsi %all, %d : index"),
            False,
        ),
        (_create_softmax_chain(_OTHER, prologue='cf.assert %same, "sizes"'), True),
        (
            _create_softmax_chain(_OTHER, prologue="%v = arith.cmpi ule, %n, %m : index\n" + 'cf.assert %v, "sizes"'),
            False,
        ),
        (_create_softmax_chain(_OTHER), False),
    ],
    ids=["cancels", "is-another", "asserted", "only-bounded", "unrelated"],
)
def test_dynamic_temporaries_share_an_arena_if_their_sizes_are_provably_equal(text, shared):
    output = run_bufferize(text)
    assert check(text, output, trials=4)
    assert (output.count("memref.view") == 4 and output.count("memref.alloc(") == 1) == shared


@pytest.mark.parametrize("update", ["tensor.insert %x into %t{n}[%i]", "arith.addf %t{n}, %t{n}"])
def test_a_chain_of_branches_updates_one_buffer(update):
    tensor_type = "tensor<64xf32>"
    branches = (
        f"%t{n + 1} = scf.if %c{n} -> {tensor_type} {{ %u = {update.format(n=n)} : {tensor_type}\n"
        f"scf.yield %u : {tensor_type} }}"
        f" else {{ scf.yield %t{n} : {tensor_type} }}"
        for n in range(25)
    )
    conditions = ", ".join(f"%c{n}: i1" for n in range(25))
    text = "\n".join(
        [
            f"func.func @main(%t0: {tensor_type}, %x: f32, %i: index, {conditions}) -> {tensor_type} {{",
            *branches,
            f"return %t25 : {tensor_type} }}",
        ]
    )
    output = run_bufferize(text)
    assert check(text, output, trials=4)
    assert output.count("memref.alloc(") <= 2 and output.count("memref.copy") <= 2


def test_an_empty_is_never_copied_despite_many_conflicts():
    def get_rows_type(count):
        return f"tensor<?x{count}xf32>"

    # Each concat must be contiguous for its reader, so none can be built in a subview of the next.
    count, lines = 12, []
    for n in range(1, count + 1):
        lines += [
            f"%v{n} = tensor.concat dim(1) %v{n - 1}, %v0"
            f" : ({get_rows_type(2 * n)}, {get_rows_type(2)}) -> {get_rows_type(2 * n + 2)}",
            f"%r{n} = tensor.collapse_shape %v{n} [[0, 1]] : {get_rows_type(2 * n + 2)} into tensor<?xf32>",
            f"%s{n} = linalg.dot ins(%r{n}, %r{n} : tensor<?xf32>, tensor<?xf32>)"
            f" outs(%s{n - 1} : tensor<f32>) -> tensor<f32>",
        ]
    head = f"func.func @main(%v0: {get_rows_type(2)}, %s0: tensor<f32>) -> tensor<f32> {{"
    text = "\n".join([head, *lines, f"return %s{count} : tensor<f32>", "}"])
    memory = eqsat.optimize(text, eqsat.Options(bufferize=True, dynamic_size=8)).report.memory
    assert memory.copied <= 4 + sum(4 * 8 * (2 * n + 2) for n in range(1, count + 1))


def create_unrolled_loop(count, reads):
    """Step n replaces row n + 1 by the sum of the rows at these distances from it."""
    full_type, row = f"tensor<{count + 2}x8xf32>", "tensor<1x8xf32>"
    lines = []
    for n in range(count):
        slices = [f"%s{n}_{k}" for k in range(len(reads))]
        for name, distance in zip(slices, reads, strict=True):
            lines.append(
                f"{name} = tensor.extract_slice %v{n}[{n + 1 + distance}, 0] [1, 8] [1, 1] : {full_type} to {row}"
            )
        lines += [
            f"%a{n} = arith.addf {slices[0]}, {slices[-1]} : {row}",
            f"%v{n + 1} = tensor.insert_slice %a{n} into %v{n}[{n + 1}, 0] [1, 8] [1, 1] : {row} into {full_type}",
        ]
    return "\n".join(
        [f"func.func @main(%v0: {full_type}) -> {full_type} {{", *lines, f"return %v{count} : {full_type}", "}"]
    )


@pytest.mark.parametrize("reads", [(0,), (1,), (-1, 1)], ids=["same row", "next row", "adjacent rows"])
def test_a_long_unrolled_loop_does_not_copy_the_tensor_at_each_step(reads):
    count = 100
    text = create_unrolled_loop(count, reads)
    result = eqsat.optimize(text, eqsat.Options(bufferize=True))
    assert result.report.memory.copied <= 4 * (count + 2) * 8 * 4
    assert check(text, result.text(), trials=1)
