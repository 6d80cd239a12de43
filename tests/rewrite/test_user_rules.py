import random
import runpy
from collections import defaultdict
from functools import cache

import pytest

from eqsat import EqsatError, InputError, InternalError, Options, optimize
from eqsat.check import check
from eqsat.cost import MODELS
from eqsat.driver import pipeline
from eqsat.egraph import engine
from eqsat.rewrite import library
from eqsat.rewrite.library import RuleFile
from tests.manuals import EXAMPLES, check_page, read_code_blocks

chain = runpy.run_path(str(EXAMPLES / "matmul_chain.py"))["chain"]
CHAIN_RULES = [EXAMPLES / "matmul-chain.egg"]
PROGRAM = """func.func @f(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.addf %a, %b : tensor<4xf32>
  %1 = arith.mulf %0, %b : tensor<4xf32>
  %2 = arith.subf %1, %b : tensor<4xf32>
  return %2 : tensor<4xf32>
}"""
PATTERN = '(Op2 t "arith.subf" "" (Op2 t "arith.mulf" "" (Op2 t "arith.addf" "" x y) y) y)'
HARMLESS_RULE = '(rewrite (Op1 t "my.op" "" x) x)\n'


def run_with_rules(rules, program=PROGRAM):
    return optimize(program, Options(rules=[RuleFile.from_text("my.egg", rules)], allow_unregistered_dialect=True))


def test_the_manual_is_true(tmp_path, monkeypatch, capsys):
    check_page("user-rules.md", tmp_path, monkeypatch, capsys)
    assert read_code_blocks("user-rules.md", "lisp")[0] in (EXAMPLES / "peephole.egg").read_text()


def test_an_op_is_not_rewritten_unless_it_is_declared_pure():
    rules = (EXAMPLES / "peephole.egg").read_text().replace('(pure "dsp.conjugate")', "")
    assert run_with_rules(rules, (EXAMPLES / "peephole.mlir").read_text()).text().count("dsp.conjugate") == 2


class RecordingLatencyModel:
    """The latency model, which records its lowest cost for each op and list of shapes."""

    def __init__(self):
        self.model, self.costs = MODELS["latency"](), defaultdict(lambda: float("inf"))

    def cost(self, site):
        is_product = site.kernel and len(site.operands) == 3
        key = tuple(value.shape for value in site.operands[:2]) if is_product else site.name
        key = (key, *(value.shape for value in site.results))
        self.costs[key] = min(self.costs[key], self.model.cost(site))
        return self.model.cost(site)


def test_a_chain_of_twenty_matrices_reaches_the_optimum_of_dynamic_programming():
    sizes, model = random.Random(2).sample(range(8, 400), 21), RecordingLatencyModel()
    report = optimize(chain(sizes), Options(rules=CHAIN_RULES, cost=model)).report
    costs = dict(model.costs)

    @cache
    def compute_optimum(i, j):
        if j == i + 1:
            return 0
        shape = (sizes[i], sizes[j])
        splits = (
            compute_optimum(i, k) + compute_optimum(k, j) + costs[((sizes[i], sizes[k]), (sizes[k], sizes[j])), shape]
            for k in range(i + 1, j)
        )
        return min(splits) + costs["linalg.fill", shape] + costs["tensor.empty", shape]

    fixed_cost = costs["arith.constant", ()] + costs["func.func",] + costs["func.return",]
    assert report.cost_after == pytest.approx(compute_optimum(0, 20) + fixed_cost, abs=1e-3)
    assert report.cost_after < optimize(chain(sizes), Options(cost="latency")).report.cost_after


def test_reassociation_is_opt_in_and_needs_sums_from_zero():
    def is_reassociated(program, rules):
        return "tensor<2x2xf32>" in optimize(program, Options(rules=rules, cost="latency")).text()

    program = chain([40, 2, 50, 2])
    assert is_reassociated(program, CHAIN_RULES)
    assert not is_reassociated(program, [])
    assert not is_reassociated(program.replace("0.0 :", "1.0 :"), CHAIN_RULES)


def test_the_chain_rules_keep_the_product_where_arithmetic_is_exact():
    rules = RuleFile.from_text("chain.egg", CHAIN_RULES[0].read_text().replace("mulf arith.addf", "muli arith.addi"))
    rules.text = rules.text.replace('(literal zero) "0.000000e+00 : f32"', "(constant zero) 0")
    program = chain([9, 2, 7, 3, 8, 2]).replace("f32", "i32").replace("0.0 :", "0 :")
    result = optimize(program, Options(rules=[rules], cost="latency"))
    assert "tensor<2x2xi32>" in result.text()
    assert check(program, result.text())


@pytest.mark.parametrize(
    ("rule", "line", "message"),
    [
        ('(rewrite (Op1 t "a.b" ""\n shape) shape)', 3, "shape is already the name of a function"),
        ("(relation shape (Value))", 2, "shape is already the name"),
        ('(rewrite (Op1 t "a.b" "" x)\n\n (Opp1 t "a.c" "" x))', 4, "named Opp1; did you mean 'Op1'"),
        ("(constructor Mine (Valu) Value)", 2, "no sort named Valu; did you mean 'Value'"),
        ('(rewrite (Op1 t "a.b" x) x)', 2, r"Op1 takes 4 arguments: \(Type String String Value\)"),
        ('(rewrite (Op1 t "a.b" "" x) y)', 2, "y is unbound"),
        ("(pure a.b)", 2, "goes in quotes"),
        ('(rewrite (Op1 t "a.b" "" x) 3)', 2, "one side of the rewrite has sort Value"),
        (f'(rewrite {PATTERN} (Op1 t "a.b" "" (Op1 (Named "f3 3") "a.c" "" x)))', 2, "something invalid:\nf3 3"),
        (f'(rewrite {PATTERN} (Op1 t "a.b" "{{a = " x))', 2, "something invalid:\n.*expected attribute"),
        (f'(rewrite {PATTERN} (Op1 t "arith.addf" "" x))', 2, "something invalid:\n.*expected 2 operands"),
        (f"(rewrite {PATTERN} (Empty t (vec-empty)))", 2, "invalid for its constructor"),
        (f'(rule ((= e {PATTERN})) ((panic "no")))', 2, "failed: no"),
    ],
)
def test_an_error_names_its_line_and_cause(rule, line, message):
    with pytest.raises(EqsatError, match=rf"^my\.egg:{line}: error: .*{message}") as raised:
        run_with_rules(HARMLESS_RULE + rule)
    assert "bug in eqsat" not in str(raised.value)


def test_a_users_table_may_be_named_like_a_variable_of_the_built_in_rules():
    assert "arith.subf" in run_with_rules("(relation operands (Value))").text()


def test_user_rules_are_not_named_for_other_errors(monkeypatch):
    with pytest.raises(EqsatError, match=r"^<input>:1"):
        run_with_rules(HARMLESS_RULE, "func.func")

    def raise_internal_error(*arguments):
        raise InternalError("planted")

    monkeypatch.setattr(pipeline, "run_order", raise_internal_error)
    with pytest.raises(InternalError):
        run_with_rules(HARMLESS_RULE)


def test_a_panic_of_egglog_is_an_ordinary_error():
    class PanicException(BaseException):
        pass

    class PanickingEGraph:
        def parse_and_run_program(self, text):
            raise PanicException("index out of bounds")

    with pytest.raises(InputError, match="a rule failed: egglog panics: index out of bounds"):
        engine.Engine(library.load_built_in_library(), PanickingEGraph()).run_analyses()


@pytest.mark.parametrize(("permutation", "expected_count"), [("1, 0", 0), ("0, 1", 2)])
def test_a_rule_matches_inherent_attributes_as_mlir_prints_them(permutation, expected_count):
    rules = """(rewrite (Op1 t "stablehlo.transpose" p (Op1 u "stablehlo.transpose" p x)) x
                 :when ((= p "{permutation = array<i64: 1, 0>}")))"""
    program = f"""func.func @main(%x: tensor<4x4xf32>) -> tensor<4x4xf32> {{
      %0 = stablehlo.transpose %x, dims = [{permutation}] : (tensor<4x4xf32>) -> tensor<4x4xf32>
      %1 = stablehlo.transpose %0, dims = [{permutation}] : (tensor<4x4xf32>) -> tensor<4x4xf32>
      return %1 : tensor<4x4xf32>
    }}"""
    assert run_with_rules(rules, program).text().count("stablehlo.transpose") == expected_count
