"""Arena offsets, the prices of memory planning, and hoisting out of loops that may not execute."""

from itertools import combinations
from random import Random

import pytest

import eqsat
from eqsat.check import check
from eqsat.ir import types
from eqsat.transforms.bufferize.plan import Buffer, SymbolicSize
from eqsat.transforms.memory.arenas import assign_offsets


@pytest.mark.parametrize("seed", range(5))
def test_buffers_with_overlapping_live_ranges_get_disjoint_bytes(seed):
    random, tensor_type = Random(seed), types.get_tensor_type((1,), types.get_named_type("i8"))
    sizes = {Buffer(tensor_type, None): random.randint(1, 500) for _ in range(100)}
    live_ranges = {}
    for buffer, size in sizes.items():
        buffer.symbolic_size, start = SymbolicSize(size, (), None), random.randrange(300)
        live_ranges[buffer] = (start, start + random.randrange(100))
    arena = assign_offsets(sizes, live_ranges, 16)
    assert all(offset % 16 == 0 and offset + sizes[buffer] <= arena.size for buffer, offset in arena.offsets.items())
    assert arena.size < sum(sizes.values()) / 2
    for first, second in combinations(sorted(sizes, key=arena.offsets.get), 2):
        if live_ranges[first][0] <= live_ranges[second][1] and live_ranges[second][0] <= live_ranges[first][1]:
            assert arena.offsets[first] + sizes[first] <= arena.offsets[second]


def create_matvec_chain(sizes):
    lines, arguments = [], [f"%v0: tensor<{sizes[0]}xf32>", "%i: index"]
    for index in range(1, len(sizes)):
        source_type, result_type = f"tensor<{sizes[index - 1]}xf32>", f"tensor<{sizes[index]}xf32>"
        matrix_type = f"tensor<{sizes[index]}x{sizes[index - 1]}xf32>"
        arguments.append(f"%m{index}: {matrix_type}")
        lines += [
            f"%z{index} = arith.constant dense<0.0> : {result_type}",
            f"%v{index} = linalg.matvec ins(%m{index}, %v{index - 1} : {matrix_type}, {source_type})"
            f" outs(%z{index} : {result_type}) -> {result_type}",
        ]
    lines += [f"%r = tensor.extract %v{index}[%i] : {result_type}", "return %r : f32"]
    return f"func.func @main({', '.join(arguments)}) -> f32 {{\n{'\n'.join(lines)}\n}}"


@pytest.mark.parametrize(
    ("cost_file", "view_count"),
    [("", 3), ('[ops]\n"memref.view" = 1e9', 0), ("[weights]\nmax_peak_growth = 0.5", 0)],
    ids=["default", "expensive-view", "bounded-peak"],
)
def test_cost_model_decides_whether_temporaries_share_an_arena(cost_file, view_count, tmp_path):
    text, path = create_matvec_chain([2, 48, 32, 40]), tmp_path / "cost.toml"
    path.write_text(cost_file)
    output = eqsat.optimize(text, eqsat.Options(bufferize=True, cost=path, without=["loop-order"])).text()
    assert output.count("memref.view") == view_count
    assert check(text, output, trials=2)


LOOPS = {
    "for": ("scf.for %i = %c0 to %count step %c1 iter_args(%sum = %x) -> f32 {", "scf.yield %next : f32 }"),
    "nested-for": (
        "scf.for %j = %c0 to %c2 step %c1 iter_args(%outer = %x) -> f32 { %bound = arith.muli %j, %count : index\n"
        "%inner = scf.for %i = %c0 to %bound step %c1 iter_args(%sum = %outer) -> f32 {",
        "scf.yield %next : f32 }\nscf.yield %inner : f32 }",
    ),
    "while": (
        "scf.while (%start = %x) : (f32) -> f32 { %more = arith.cmpi sgt, %count, %c0 : index\n"
        "scf.condition(%more) %start : f32 } do { ^bb0(%sum: f32):",
        "scf.yield %next : f32 }",
    ),
}


@pytest.mark.parametrize("loop", LOOPS)
def test_loop_with_zero_iterations_does_not_allocate_its_huge_temporary(loop):
    head, tail = LOOPS[loop]
    text = f"""func.func @main(%x: f32, %a: tensor<?xf32>) -> f32 {{
      %c0 = arith.constant 0 : index
      %c1 = arith.constant 1 : index
      %c2 = arith.constant 2 : index
      %huge = arith.constant 1099511627776 : index
      %length = tensor.dim %a, %c0 : tensor<?xf32>
      %count = arith.divui %length, %huge : index
      %size = arith.addi %length, %huge : index
      %r = {head}
        %e = tensor.empty(%size) : tensor<?xf32>
        %t = tensor.insert %sum into %e[%length] : tensor<?xf32>
        %next = tensor.extract %t[%count] : tensor<?xf32>
      {tail}
      return %r : f32
    }}"""
    output = eqsat.optimize(text, eqsat.Options(bufferize=True, without=["elements"])).text()
    assert "memref.alloc" in output
    verdict = check(text, output, trials=2)
    assert verdict and verdict.compared, verdict
