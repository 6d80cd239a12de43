"""Buffer sizes and live ranges follow a memref through every kind of loop."""

import pytest

from eqsat.cost import Estimates
from eqsat.cost.footprint import Footprint, compute_footprint
from eqsat.explain.lifetimes import build_timelines
from eqsat.mlir import Document

LOOPS = {
    "scf.for": "scf.for %i = %c0 to %c5 step %c5 iter_args(%x = %a) -> !m { scf.yield %x : !m }",
    "affine.for": "affine.for %i = 0 to 5 iter_args(%x = %a) -> !m { affine.yield %x : !m }",
}


@pytest.fixture(params=LOOPS)
def program(request):
    return Document(f"""!m = memref<?xf32>
    func.func @main(%out: !m) {{
      %c0 = arith.constant 0 : index
      %c5 = arith.constant 5 : index
      %a = memref.alloc(%c5) : !m
      %result = {LOOPS[request.param]}
      memref.copy %out, %result : !m to !m
      memref.dealloc %result : !m
      return
    }}""").program


def test_loop_result_has_the_size_of_its_initial_value(program):
    assert compute_footprint(program, Estimates()) == Footprint(1, allocated=20, copied=20, peak=20, estimated=True)


def test_live_range_extends_to_the_last_use_of_the_loop_result(program):
    (timeline,) = build_timelines(program, Estimates())
    (buffer,) = timeline.buffers
    assert (timeline.op_names[buffer.first], timeline.op_names[buffer.last]) == ("memref.alloc", "memref.dealloc")
