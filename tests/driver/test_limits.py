"""Very large or deep input, and diverging rules, end with a correct result or a clear error."""

import subprocess
import sys
from pathlib import Path

import pytest
from iree.compiler import ir

import eqsat
from benchmarks import synthetic
from eqsat import limits
from eqsat.check import check
from eqsat.rewrite.library import RuleFile, RuleLibrary
from eqsat.support import timer

REPORTED = Path(__file__).parents[1] / "programs" / "reported"
BUFFERIZE = eqsat.Options(bufferize=True)
INTEGER_PROGRAM = """
func.func @main(%x: i32, %y: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %a = arith.addi %x, %zero : i32
  %b = arith.xori %a, %y : i32
  return %b : i32
}"""


def create_options_with_rules(text, **options):
    return eqsat.Options(rules=[RuleFile.from_text("mine.egg", text)], **options)


# ---- Size and nesting


def create_nested_program(nesting, depth):
    """`depth` counts the module and the function too."""
    tensor = "tensor<2xi32>"
    text = f"%r{depth} = linalg.add ins(%x{depth}, %x2 : {tensor}, {tensor}) outs(%x{depth} : {tensor}) -> {tensor}"
    for n in reversed(range(2, depth)):
        inner = f"{{\n{text}\nscf.yield %r{n + 1} : {tensor}\n}}"
        if nesting == "loops":
            text = f"%r{n} = scf.for %i{n} = %n to %m step %m iter_args(%x{n + 1} = %x{n}) -> {tensor} {inner}"
        else:
            inner = inner.replace(f"%x{n + 1},", f"%x{n},").replace(f"%x{n + 1} ", f"%x{n} ")
            text = f"%r{n} = scf.if %c{n} -> {tensor} {inner} else {{ scf.yield %x{n} : {tensor} }}"
    conditions = "".join(f", %c{n}: i1" for n in range(depth))
    body = f"{{ {text} return %r2 : {tensor} }}"
    return f"func.func @main(%x2: {tensor}, %n: index, %m: index{conditions}) -> {tensor} {body}"


@pytest.mark.parametrize("nesting", ["loops", "branches"])
def test_the_deepest_regions_fit_the_stack_and_deeper_ones_are_refused(nesting):
    # The body of the innermost op is a region too.
    result = eqsat.optimize(create_nested_program(nesting, limits.MAX_REGION_DEPTH - 1), BUFFERIZE)
    assert "tensor" not in result.text()
    assert result.report.as_dict()["cost_after"] > 0
    with pytest.raises(eqsat.InputError, match=r"^<input>:\d+:\d+: error: regions are nested more than"):
        eqsat.optimize(create_nested_program(nesting, limits.MAX_REGION_DEPTH))


@pytest.mark.parametrize(
    "text",
    [
        "module {" * 100_000 + "}" * 100_000,
        "module attributes {a.b = " + "[" * 100_000,
        "!t = " + "tuple<" * 100_000,
        "#m = affine_map<(i) -> " + "(" * 100_000,
    ],
    ids=["modules", "arrays", "types", "maps"],
)
def test_nesting_that_would_crash_the_parser_is_refused(text):
    with pytest.raises(eqsat.InputError, match=r"^<input>:2: error: brackets are nested more than"):
        eqsat.optimize("\n" + text)


def test_brackets_in_strings_comments_and_comparisons_do_not_nest():
    opening = "(" * 1000
    sets = ", ".join(f"affine_set<(i) : (i <= {n}, i >= 0)>" for n in range(1000))
    text = f'// {opening}\nmodule attributes {{a.b = "\\"{opening}\\\\", a.c = "{opening}", a.d = [{sets}]}} {{}}'
    assert eqsat.optimize(text).text().count(opening) == 2


@pytest.mark.parametrize("depth", [1000, 100_000])
def test_nesting_through_aliases_is_refused(depth):
    aliases = "".join(f"#a{n + 1} = [#a{n}]\n" for n in range(depth))
    with pytest.raises(eqsat.InputError, match="too deep"):
        eqsat.optimize(f"#a0 = 0\n{aliases}module attributes {{a.b = #a{depth}}} {{}}")


def test_deep_bytecode_is_refused():
    # Only a large stack can write it.
    writer = """
import os, sys, threading
from iree.compiler import ir
def write():
    with ir.Context() as context, ir.Location.unknown():
        context.allow_unregistered_dialects = True
        module = ir.Module.create()
        blocks = [module.body]
        for _ in range(20_000):
            op = ir.Operation.create("demo.nest", regions=1, ip=ir.InsertionPoint(blocks[-1]))
            blocks.append(op.regions[0].blocks.append())
        module.operation.write_bytecode(sys.stdout.buffer)
        sys.stdout.flush()
        os._exit(0)
threading.stack_size(2**29)
threading.Thread(target=write).start()
"""
    data = subprocess.run([sys.executable, "-c", writer], capture_output=True, check=True).stdout
    with pytest.raises(eqsat.InputError, match="nested far too deep"):
        eqsat.optimize(data, eqsat.Options(allow_unregistered_dialect=True))


def test_a_deep_module_of_the_bindings_is_refused():
    with ir.Context():
        module = ir.Module.parse("module {" * 500 + "}" * 500)
    with pytest.raises(eqsat.InputError, match="regions are nested more than"):
        eqsat.optimize(module)


@pytest.mark.parametrize(("limit", "unit"), [("MAX_INPUT_BYTES", "bytes"), ("MAX_OPS", "ops")])
def test_too_large_an_input_is_refused(monkeypatch, limit, unit):
    monkeypatch.setattr(limits, limit, 5)
    with pytest.raises(eqsat.InputError, match=f"over the limit of 5 {unit}"):
        eqsat.optimize(INTEGER_PROGRAM)


def test_a_chain_may_be_longer_than_the_stack_is_deep():
    length = sys.getrecursionlimit() + 200
    output = eqsat.optimize(synthetic.generate_chain(length), BUFFERIZE).text()
    assert output.count("linalg.matmul") + output.count('"reduction"') == length // 4


@pytest.mark.parametrize("shape", ["slices", "concats", "updates", "loops"])
def test_the_egraph_of_a_chain_grows_linearly(shape):
    def count_nodes(op_count):
        report = eqsat.optimize(synthetic.SHAPES[shape](op_count)).report
        assert not report.stop_reason.is_limit
        return max(iteration.nodes for iteration in report.iterations)

    assert count_nodes(400) < 2.5 * count_nodes(200)


def test_a_long_chain_of_slices_still_becomes_one():
    text = synthetic.generate_slices(200)
    output = eqsat.optimize(text).text()
    assert output.count("tensor.extract_slice") == 1
    assert check(text, output)


def test_deeply_nested_concats_use_one_buffer():
    text = synthetic.generate_concats(150)
    output = eqsat.optimize(text, BUFFERIZE).text()
    assert output.count("memref.alloc") == 1
    assert check(text, output)


@pytest.mark.parametrize("cost", ["balanced", "ops", "memory", "latency"])
@pytest.mark.parametrize("bufferize", [False, True])
def test_sizes_whose_product_overflows(cost, bufferize):
    size = 2**62
    huge, flat, more = f"tensor<{size}x{size}x4xf32>", f"tensor<{size}x?xf32>", f"tensor<?x{size}x4xf32>"
    text = f"""
func.func @main(%x: {huge}, %v: f32) -> ({flat}, {more}, {huge}, index) {{
  %e = tensor.empty() : {huge}
  %f = linalg.fill ins(%v : f32) outs(%e : {huge}) -> {huge}
  %s = linalg.add ins(%x, %f : {huge}, {huge}) outs(%e : {huge}) -> {huge}
  %d = tensor.cast %s : {huge} to tensor<{size}x?x4xf32>
  %c = tensor.collapse_shape %d [[0], [1, 2]] : tensor<{size}x?x4xf32> into {flat}
  %u = tensor.cast %e : {huge} to {more}
  %j = tensor.concat dim(0) %u, %u, %u : ({more}, {more}, {more}) -> {more}
  %one = arith.constant 1 : index
  %n = tensor.dim %c, %one : {flat}
  return %c, %j, %s, %n : {flat}, {more}, {huge}, index
}}"""
    result = eqsat.optimize(text, eqsat.Options(cost=cost, bufferize=bufferize))
    assert 0 < result.report.cost_after <= result.report.cost_before


# ---- Diverging rules

DIVERGING_RULES = {
    "values": '(rewrite (Op2 t "arith.xori" a x y) (Op2 t "arith.xori" a y (Op2 t "arith.ori" "" x x)) :name "grow")',
    "counter": '(relation seen (i64)) (rule () ((seen 0))) (rule ((seen n)) ((seen (+ n 1))) :name "grow")',
    "doubling": """(relation seen (i64)) (rule () ((seen 1)))
        (rule ((seen n)) ((seen (* n 2)) (seen (+ (* n 2) 1))) :name "grow")""",
    "explosion": """(relation six (Value Value Value Value Value Value))
        (rule () (INDICES))
        (rule ((= a (Index i)) (= b (Index j)) (= c (Index k)) (= d (Index l)) (= e (Index m)) (= f (Index n)))
              ((six a b c d e f)) :name "grow")""".replace("INDICES", " ".join(f"(Index {n})" for n in range(100))),
    "birewrite": '(birewrite (Op2 t "arith.ori" "" x x) (Op2 t "arith.ori" "" (Op2 t "arith.ori" "" x x) x))'
    '(rule ((= e (Op2 t n a x y))) ((union e (Op2 t n a (Op2 t "arith.andi" "" x x) y)) (Op2 t "arith.muli" "" e e)'
    ' (Op2 t "arith.subi" "" e x)) :name "grow")',
}


@pytest.mark.parametrize("case", DIVERGING_RULES)
def test_a_diverging_rule_is_stopped_and_named(case):
    rules = DIVERGING_RULES[case]
    budget = eqsat.Budget(nodes=500, iterations=3)
    result = eqsat.optimize(
        INTEGER_PROGRAM,
        create_options_with_rules(rules, budget=budget, without=["arithmetic"] if case == "values" else []),
    )
    assert result.report.stop_reason.is_limit
    assert "grow" in result.report.growing
    assert result.report.matches.get("grow", 0) <= eqsat.SearchConfig.round_matches_per_node * budget.nodes
    assert check(INTEGER_PROGRAM, result.text())
    assert case == "values" or "arith.addi" not in result.text()


def test_a_rule_that_doubles_a_string_is_stopped_by_its_memory():
    run = f"""
import eqsat
from eqsat.rewrite.library import RuleFile
len(b"x" * 2**30)  # An earlier peak must not hide the growth.
search = eqsat.SearchConfig(max_rule_bytes=2**24)
rules = '(relation s (String)) (rule () ((s "a")))'
rules += '(rule ((s x) (< (count-matches x "a") 268435456)) ((s (+ x x))) :name "grow")'
options = eqsat.Options(rules=[RuleFile.from_text("mine.egg", rules)], search=search)
report = eqsat.optimize({INTEGER_PROGRAM!r}, options).report
print(report.stop_reason, *report.growing)
"""
    assert subprocess.run([sys.executable, "-c", run], capture_output=True, text=True).stdout == "rule-limit grow\n"


def test_a_rule_that_saturates_is_not_named():
    report = eqsat.optimize(
        INTEGER_PROGRAM, create_options_with_rules('(birewrite (Op2 t "arith.xori" a x y) (Op2 t "arith.xori" a y x))')
    ).report
    assert (report.stop_reason, report.growing) == ("saturated", ())


def test_the_timeout_spans_all_rounds(monkeypatch):
    stages = []
    monkeypatch.setattr(timer.time, "monotonic", lambda: stages.count("emit"))
    options = eqsat.Options(order="fusion; casts; empties; fills; slices; pads", budget=eqsat.Budget(timeout=1.5))
    result = eqsat.optimize(INTEGER_PROGRAM, options, on_stage=stages.append)
    assert result.report.stop_reason == "timeout"
    assert stages.count("emit") == 3
    assert "arith.addi" not in result.text()


@pytest.mark.parametrize("budget", [eqsat.Budget(timeout=0), eqsat.Budget(nodes=1)], ids=["timeout", "nodes"])
@pytest.mark.parametrize("name", ["splat-pack-keeps-pad-value", "pad-around-computed-interior"])
def test_a_run_with_no_budget_left_still_bufferizes(name, budget):
    text = (REPORTED / f"{name}.mlir").read_text()
    result = eqsat.optimize(text, eqsat.Options(bufferize=True, budget=budget, extractor="exact"))
    assert result.report.stop_reason.is_limit
    assert check(text, result.text())


# ---- Determinism and idempotence


@pytest.mark.parametrize("path", sorted(REPORTED.glob("*.mlir")), ids=lambda path: path.stem)
def test_output_is_deterministic_and_optimising_it_again_does_not_raise_the_cost(path):
    options = eqsat.Options(allow_unregistered_dialect=True)
    once = eqsat.optimize(path.read_text(), options).text()
    twice = eqsat.optimize(once, options).text()
    assert eqsat.optimize(path.read_text(), options).text() == once
    assert eqsat.price(twice, allow_unregistered_dialect=True) <= eqsat.price(once, allow_unregistered_dialect=True)


def test_rules_of_every_form_can_be_counted_and_counting_changes_nothing(monkeypatch):
    text = (REPORTED / "pad-around-computed-interior.mlir").read_text()
    expected = eqsat.optimize(text).text()
    monkeypatch.setattr(RuleLibrary, "user_rewrites", property(lambda library: library.rewrites))
    assert eqsat.optimize(text).text() == expected
