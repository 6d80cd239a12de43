"""The op definitions agree with MLIR, and the queries follow from them."""

import pytest

import eqsat
from eqsat.dialects import control, definition, storage
from eqsat.dialects.definition import OpDefinition, get_constructor_definition, register_op, select_op_names
from eqsat.ir.operation import walk
from eqsat.mlir import Document
from eqsat.mlir.names import is_misspelt_op

LOOP = """
func.func @main(%x: tensor<1024xf32>) -> tensor<1024xf32> {{
  {constants}
  %result = {header} iter_args(%carried = %x) -> (tensor<1024xf32>) {{
    %y = math.exp %carried : tensor<1024xf32>
    {dialect}.yield %y : tensor<1024xf32>
  }}
  return %result : tensor<1024xf32>
}}"""
CONSTANTS = "".join(f"%c{value} = arith.constant {value} : index\n" for value in (0, 1, 3, 10, 1000))
AFFINE_LOOP = LOOP.format(constants=CONSTANTS, header="affine.for %i = %c0 to %c1000", dialect="affine")
SCF_LOOP = LOOP.format(constants=CONSTANTS, header="scf.for %i = %c0 to %c1000 step %c1", dialect="scf")


def find_loop(source):
    return next(op for op in walk(Document(source).program) if op.name in control.LOOPS)


@pytest.mark.parametrize("model", ["latency", "balanced"])
def test_affine_for_costs_as_much_as_scf_for(model):
    assert eqsat.price(AFFINE_LOOP, model) == pytest.approx(eqsat.price(SCF_LOOP, model), rel=1e-6)
    assert eqsat.price(AFFINE_LOOP, model) > 50 * eqsat.price(AFFINE_LOOP.replace("to %c1000", "to %c10"), model)


@pytest.mark.parametrize(
    ("loop", "expected"),
    [
        ("affine.for %i = 2 to 11 step 4 {}", (3,)),
        ("affine.for %i = 5 to 5 {}", (0,)),
        ("affine.for %i = 0 to %n {}", (None,)),
        ("affine.for %i = max affine_map<(d) -> (d, 1)>(%c3) to min affine_map<()[s] -> (s, 20)>()[%c10] {}", (7,)),
        ("affine.for %i = 0 to affine_map<()[s] -> (8 floordiv s)>()[%c0] {}", (None,)),
        ("affine.parallel (%i, %j) = (0, max(1, %c3)) to (4, min(%c10, 20)) step (2, 1) {}", (2, 7)),
        ("affine.parallel (%i) = (0) to (symbol(%n)) {}", (None,)),
        ("scf.for %i = %c0 to %c10 step %c3 {}", (4,)),
        ("scf.forall (%i, %j) in (4, %n) {}", (4, None)),
        ("scf.parallel (%i, %j) = (%c0, %c1) to (%c10, %n) step (%c3, %c1) {}", (4, None)),
    ],
)
def test_trip_counts(loop, expected):
    source = f"func.func @main(%n: index) {{ {CONSTANTS} {loop}\n return }}"
    assert control.get_trip_counts(find_loop(source)) == expected


@pytest.mark.parametrize("source", [AFFINE_LOOP, SCF_LOOP], ids=["affine", "scf"])
def test_iteration_arguments(source):
    loop = find_loop(source)
    (iter_arg,) = control.get_iter_args(loop)
    assert iter_arg == (loop.operands[-1], loop.body.arguments[1], loop.body.ops[0].result, loop.result)


def test_view_sources_and_destinations():
    function = Document("""
    func.func @main(%t: tensor<8xf32>, %m: memref<8xf32>) {
      %slice = tensor.extract_slice %t[0] [4] [1] : tensor<8xf32> to tensor<4xf32>
      %updated = tensor.insert_slice %slice into %t[4] [4] [1] : tensor<4xf32> into tensor<8xf32>
      %subview = memref.subview %m[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>
      %bits = tensor.bitcast %t : tensor<8xf32> to tensor<8xi32>
      return
    }""").program.body.ops[0]
    tensor, memref = function.body.arguments
    results = [op.result for op in function.body.ops[:-1]]
    assert list(map(storage.get_view_source, results)) == [tensor, None, memref, None]
    assert list(map(storage.get_destination, results)) == [None, tensor, None, None]


def test_every_defined_op_exists_in_mlir():
    names = select_op_names(lambda op: True) - {definition.GENERIC_OP, definition.STRUCTURED_OP}
    assert list(filter(is_misspelt_op, names)) == []
    assert is_misspelt_op("tensor.emty")


def test_an_op_or_a_constructor_cannot_be_defined_twice():
    with pytest.raises(ValueError, match=r"'tensor\.empty' is already defined"):
        register_op("tensor.empty", OpDefinition())
    with pytest.raises(ValueError, match="'Empty' already has an exporter"):
        register_op((), get_constructor_definition("Empty"))
