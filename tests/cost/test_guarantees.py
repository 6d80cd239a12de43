"""Guarantees of extraction and of the report, on whole programs."""

import random
import re
from dataclasses import replace
from functools import cache

import pytest

import eqsat
from benchmarks.native.pipelines import run_passes
from eqsat import Options
from eqsat.check import measure
from eqsat.cost import MODELS
from eqsat.dialects import effects
from eqsat.ir.operation import find_captured_values, get_blocks, walk
from eqsat.mlir import Document
from tests.cost.samples import CORPUS, generate_sample

EXACT = Options(bufferize=True, extractor="exact", allow_unregistered_dialect=True)


@cache
def assert_cost_does_not_increase(text, options):
    report = eqsat.optimize(text, options).report
    assert report.cost_after <= report.cost_before * (1 + 1e-12)
    return report


@pytest.mark.parametrize("bufferize", [False, True], ids=["tensors", "buffers"])
@pytest.mark.parametrize("name", CORPUS)
def test_exact_closes_the_gap(name, bufferize):
    report = assert_cost_does_not_increase(CORPUS[name], replace(EXACT, bufferize=bufferize))
    assert report.lower_bound == report.cost_after


@pytest.mark.parametrize("extractor", ["greedy", "exact"])
@pytest.mark.parametrize("model", MODELS)
def test_no_result_costs_more_than_the_input(model, extractor):
    first_seed = 6 * list(MODELS).index(model) + 3 * (extractor == "exact")
    for seed in range(first_seed, first_seed + 3):
        assert_cost_does_not_increase(
            generate_sample(seed), Options(bufferize=seed % 2 == 0, cost=model, extractor=extractor)
        )


@pytest.mark.parametrize("model", MODELS)
def test_refilling_costs_no_more_than_copying(model):
    text = """func.func @main() -> (tensor<f32>, tensor<f32>, tensor<f32>) {
      %zero = arith.constant dense<0.0> : tensor<f32>
      return %zero, %zero, %zero : tensor<f32>, tensor<f32>, tensor<f32>
    }"""
    assert_cost_does_not_increase(text, Options(bufferize=True, cost=model))


def shuffle_ops(text, seed):
    """Return `text` with its ops in a random order that respects data flow, effects and assertions."""
    document, rng = Document(text, allow_unregistered=True), random.Random(seed)
    for block in [block for op in walk(document.program) for block in get_blocks(op) if op.maps is None][1:]:
        unscheduled, block.ops = block.ops, []
        while len(unscheduled) > 1:
            movable = [op for index, op in enumerate(unscheduled[:-1]) if _can_move_before(op, unscheduled[:index])]
            block.ops.append(rng.choice(movable))
            unscheduled.remove(block.ops[-1])
        block.ops += unscheduled
    return document.write(document.program)


def _can_move_before(op, preceding_ops):
    defining_ops = {value.op for value in (*op.operands, *find_captured_values(op))}
    return not preceding_ops or (
        defining_ops.isdisjoint(preceding_ops) and all(map(effects.is_removable, (op, *preceding_ops)))
    )


ORDER_SENSITIVE_PROGRAMS = {
    "duplicate-payload-ops": """func.func @main(%a: tensor<64xf32>, %x: f32) -> (tensor<64xf32>, f32) {
      %two = arith.constant 2.0 : f32
      %dead = arith.addf %two, %x : f32
      %r = tensor.generate {
      ^bb0(%i: index):
        %c = arith.constant 2.0 : f32
        %first = tensor.extract %a[%i] : tensor<64xf32>
        %second = tensor.extract %a[%i] : tensor<64xf32>
        %p = arith.mulf %first, %c : f32
        %s = arith.subf %p, %second : f32
        tensor.yield %s : f32
      } : tensor<64xf32>
      return %r, %x : tensor<64xf32>, f32
    }""",
    "dead-buffer-fits-a-result": """func.func @main(%a: tensor<8xf32>, %b: tensor<64xf32>, %i: index)
        -> (tensor<8xf32>, f32, tensor<64xf32>) {
      %t = math.sin %a : tensor<8xf32>
      %x = tensor.extract %t[%i] : tensor<8xf32>
      %r = math.exp %a : tensor<8xf32>
      %large = math.cos %b : tensor<64xf32>
      return %r, %x, %large : tensor<8xf32>, f32, tensor<64xf32>
    }""",
}


def compute_exact_cost(source):
    report = eqsat.optimize(source, EXACT).report
    assert report.gap == 0
    return report.cost_after


@pytest.mark.parametrize("name", [*CORPUS, *ORDER_SENSITIVE_PROGRAMS, *range(16)])
def test_exact_cost_is_invariant_under_op_order_and_cse(name):
    text = generate_sample(name) if isinstance(name, int) else (CORPUS | ORDER_SENSITIVE_PROGRAMS)[name]
    cost = pytest.approx(assert_cost_does_not_increase(text, EXACT).cost_after, rel=1e-12)
    for seed in range(1, 5 if name in ORDER_SENSITIVE_PROGRAMS else 2):
        assert compute_exact_cost(shuffle_ops(text, seed)) == cost
    assert compute_exact_cost(run_passes(text, ["cse"])) == cost


def test_an_insertion_pays_for_a_destination_that_is_refined_to_an_empty():
    text = """func.func @main(%a: tensor<2xf32>, %i: index) -> tensor<64xf32> {
      %whole = tensor.empty() : tensor<64xf32>
      %part = tensor.empty() : tensor<3xf32>
      %0 = tensor.insert_slice %part into %whole[%i] [3] [1] : tensor<3xf32> into tensor<64xf32>
      %1 = tensor.insert_slice %a into %0[0] [2] [1] : tensor<2xf32> into tensor<64xf32>
      return %1 : tensor<64xf32>
    }"""
    result = eqsat.optimize(text, Options(cost="memory"))
    assert result.report.cost_before == 4 * (64 + 3 + 2)
    assert min(iteration.cost for iteration in result.report.iterations) == result.report.cost_after == 4 * (64 + 2)


def test_shuffle_reorders_ops():
    text = CORPUS["one-fill-two-accumulations"]
    assert len({str(shuffle_ops(text, seed)) for seed in range(3)}) == 3


def test_reported_memory_equals_interpreter_counts():
    compared_count = 0
    for text in [*CORPUS.values(), *map(generate_sample, range(4))]:
        result = eqsat.optimize(text, replace(EXACT, extractor="greedy"))
        reported = result.report.memory
        if not reported.estimated and re.findall(r"func\.func @(\w+)", text) == ["main"]:
            measured = measure(Document(result.module).program)
            assert vars(reported) == vars(measured) | {"estimated": False}
            compared_count += 1
    assert compared_count >= 8
