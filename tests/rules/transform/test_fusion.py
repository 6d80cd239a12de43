"""How fusion grows the e-graph, and what it does to whole models. `tests/rules/transform/fusion.mlir` tests the
individual rules.
"""

import eqsat
from benchmarks.corpus import load_model
from eqsat.check import check
from eqsat.egraph.graph import EGraph

TYPE = "tensor<16x16xf32>"


def build_program(ops):
    """Each entry of `ops` is the name of a linalg op, then the indices of its operands among the values."""
    lines = [f"func.func @main(%v0: {TYPE}) -> {TYPE} {{", f"%e = tensor.empty() : {TYPE}"]
    for number, (name, *inputs) in enumerate(ops, 1):
        operands = f"{', '.join(f'%v{index}' for index in inputs)} : {', '.join([TYPE] * len(inputs))}"
        lines.append(f"%v{number} = linalg.{name} ins({operands}) outs(%e : {TYPE}) -> {TYPE}")
    return "\n".join([*lines, f"return %v{len(ops)} : {TYPE}", "}"])


def build_chain(length):
    return build_program([(("negf", "abs", "floor")[number * number % 7 % 3], number) for number in range(length)])


def build_ladder(diamond_count):
    ops = []
    for top in range(0, 3 * diamond_count, 3):
        ops += [("negf", top), ("abs", top), ("add", top + 1, top + 2)]
    return build_program(ops)


def optimize_and_count(text):
    """Return the peak number of e-nodes, and the number of structured ops in the output."""
    result = eqsat.optimize(text)
    assert not result.report.stop_reason.is_limit
    assert check(text, result.text(), trials=1)
    return max(iteration.nodes for iteration in result.report.iterations), result.text().count("outs(")


def test_a_chain_of_200_fuses_with_few_nodes():
    node_count, op_count = optimize_and_count(build_chain(200))
    assert node_count < 200 * 40
    assert op_count <= 4


def test_a_ladder_of_diamonds_fuses_with_few_nodes():
    node_count, op_count = optimize_and_count(build_ladder(60))
    assert node_count < 180 * 40
    assert op_count <= 6


def test_subsuming_unselected_enodes_shrinks_the_search_and_keeps_the_cost(monkeypatch):
    text, options = load_model("llama_prefill"), eqsat.Options(bufferize=True)
    baseline = eqsat.optimize(text, options).report.iterations
    subsume_enodes = EGraph.subsume_enodes

    def subsume_without_creating_nodes(graph, *arguments):
        node_count = graph.count_nodes()
        skipped_count = subsume_enodes(graph, *arguments)
        assert graph.count_nodes() == node_count
        return skipped_count

    monkeypatch.setattr(EGraph, "subsume_enodes", subsume_without_creating_nodes)
    options = eqsat.Options(bufferize=True, search=eqsat.SearchConfig(subsume_threshold=0, relative_saving_threshold=0))
    subsumed = eqsat.optimize(text, options).report.iterations
    assert len(subsumed) < len(baseline)
    assert subsumed[-1].nodes < 0.95 * baseline[len(subsumed) - 1].nodes
    assert subsumed[-1].cost < 1.001 * baseline[-1].cost


def test_weights_are_not_transposed_or_broadcast_into_buffers():
    output = eqsat.optimize(load_model("mlp"), eqsat.Options(bufferize=True)).text()
    assert "linalg.transpose" not in output and "memref<784x512xf32" not in output


def test_an_activation_is_not_recomputed_inside_a_matmul():
    text = """
    func.func @main(%a: tensor<32x32xf32>, %b: tensor<32x32xf32>, %c: tensor<32x32xf32>) -> tensor<32x32xf32> {
      %e = tensor.empty() : tensor<32x32xf32>
      %0 = linalg.tanh ins(%a : tensor<32x32xf32>) outs(%e : tensor<32x32xf32>) -> tensor<32x32xf32>
      %1 = linalg.matmul ins(%0, %b : tensor<32x32xf32>, tensor<32x32xf32>) outs(%c : tensor<32x32xf32>)
          -> tensor<32x32xf32>
      return %1 : tensor<32x32xf32>
    }"""
    assert "linalg.tanh" in eqsat.optimize(text).text()
    assert "linalg.tanh" not in eqsat.optimize(text, eqsat.Options(cost="memory")).text()


def test_invariant_ops_are_hoisted_only_if_speculatable():
    text = """func.func @main(%a: tensor<4xf32>, %n: index, %x: i32, %y: i32) -> (tensor<4xf32>, i32) {
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %0:2 = scf.for %i = %c0 to %n step %c1 iter_args(%t = %a, %s = %x) -> (tensor<4xf32>, i32) {
        %1 = math.exp %a : tensor<4xf32>
        %2 = arith.addf %t, %1 : tensor<4xf32>
        %3 = arith.divsi %x, %y : i32
        %4 = arith.addi %s, %3 : i32
        scf.yield %2, %4 : tensor<4xf32>, i32
      }
      return %0#0, %0#1 : tensor<4xf32>, i32
    }"""
    before, inside = eqsat.optimize(text).text().split("scf.for")
    assert "math.exp" in before and "arith.divsi" in inside


def test_an_op_that_equals_its_input_does_not_fuse_with_itself():
    text = """
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %y = tensor.bitcast %x : tensor<?xf32> to tensor<?xf32>
  %z = tensor.bitcast %y : tensor<?xf32> to tensor<?xf32>
  return %z : tensor<?xf32>
}"""
    assert eqsat.optimize(text, eqsat.Options(bufferize=True)).report.matches.get("fuse-producer", 0) < 10
