"""Semantics that native code cannot check: undefined elements, undefined behaviour, and ops that it cannot compile."""

import numpy as np
import pytest

from eqsat.interpret import LimitError, UndefinedBehaviourError, UnsupportedError
from tests.interpret.support import compute_results, create_module, run_main

T, D = "tensor<2x3xi32>", "tensor<?x?xi32>"
GRID = [[1, 2, 3], [4, 5, 6]]
PRELUDE = f"""%d = tensor.cast %a : {T} to {D}
    %e = tensor.empty() : {T}
    %nine = arith.constant 9 : i32
    %zero = arith.constant 0 : i32
    %minus = arith.constant -1 : index
    %unknown = ub.poison : i32
    %some = tensor.insert %nine into %e[%c0, %c1] : {T}
"""
SIZED_TYPE = f"{D}{{%c2, %c3}}"


def evaluate(type_, body, declarations=""):
    return compute_results(
        create_module(f"(%a: {T}) -> {type_}", f"{PRELUDE}{body}\n return %r : {type_}", declarations), GRID
    )[0]


def format_coordinates(*values):
    return f"%at = arith.constant dense<{list(values)}> : tensor<{len(values)}x1xindex>\n"


@pytest.mark.parametrize(
    ("type_", "body", "expected"),
    [
        (T, f"%r = arith.addi %a, %some : {T}", [[None, 11, None], [None] * 3]),
        (
            T,
            f"""%m = arith.constant dense<[[true, false, false], [true, true, true]]> : tensor<2x3xi1>
            %r = arith.select %m, %a, %some : tensor<2x3xi1>, {T}""",
            [[1, 9, None], [4, 5, 6]],
        ),
        (
            "tensor<3xi32>",
            f"""%u = tensor.insert %unknown into %a[%c0, %c2] : {T}
            %z = tensor.splat %zero : tensor<3xi32>
            %r = linalg.reduce {{arith.addi}} ins(%u : {T}) outs(%z : tensor<3xi32>) dimensions = [0]""",
            [5, 7, None],
        ),
        (
            "tensor<2x2x2xi32>",
            f"""%o = tensor.empty() : tensor<2x2x2xi32>
            %r = linalg.pack %a padding_value(%unknown : i32) inner_dims_pos = [1] inner_tiles = [2] into %o
                : {T} -> tensor<2x2x2xi32>""",
            [[[1, 2], [3, None]], [[4, 5], [6, None]]],
        ),
        ("i32", "%n = arith.constant 32 : i32 %r = arith.shli %nine, %n : i32", None),
        ("i8", "%n = arith.constant 100 : i8 %r = arith.addi %n, %n overflow<nsw> : i8", None),
        ("i8", "%n = arith.constant 100 : i8 %r = arith.addi %n, %n overflow<nuw> : i8", -56),
        ("i8", "%n = arith.constant 128.0 : f32 %r = arith.fptosi %n : f32 to i8", None),
        ("i32", "%r = math.ipowi %nine, %nine : i32", 9**9),
        ("bf16", "%x = arith.constant 256.0 : bf16 %y = arith.constant 1.0 : bf16 %r = arith.addf %x, %y : bf16", 256),
        ("index", "%r = affine.min affine_map<(d0)[s0] -> (d0 floordiv 2, s0 mod 3)>(%minus)[%c8]", -1),
        (
            "index",
            """%p:2 = affine.delinearize_index %c7 into (4, %c3) : index, index
            %r = affine.linearize_index [%p#1, %p#0] by (10) : index""",
            12,
        ),
        ("i1", "%r = index.cmp ult(%c1, %minus)", True),
        (
            "tensor<?xi32>",
            f"%r = tensor.extract_slice %a[1, 2] [1, %c3] [1, %minus] : {T} to tensor<?xi32>",
            [6, 5, 4],
        ),
        (
            "tensor<?x?xi32>",
            f"""%s = tensor.from_elements %c3, %c2 : tensor<2xindex>
            %r = tensor.reshape %a(%s) : ({T}, tensor<2xindex>) -> {D}""",
            [[1, 2], [3, 4], [5, 6]],
        ),
        (
            "tensor<2x2xi32>",
            f"""{format_coordinates([2], [0])} %r = tensor.gather %a[%at] gather_dims([1])
                : ({T}, tensor<2x1xindex>) -> tensor<2x2xi32>""",
            [[3, 6], [1, 4]],
        ),
        (
            T,
            f"""{format_coordinates([1], [0])} %r = tensor.scatter %a into %e[%at] scatter_dims([0]) unique
                : ({T}, {T}, tensor<2x1xindex>) -> {T}""",
            GRID[::-1],
        ),
        (
            "tensor<?xi32>",
            f"""%r = tensor.generate %c4 {{ ^bb0(%i: index):
                %inside = arith.cmpi ult, %i, %c3 : index
                %v = scf.if %inside -> i32 {{ %x = tensor.extract %a[%c1, %i] : {T} scf.yield %x : i32 }}
                     else {{ scf.yield %nine : i32 }}
                tensor.yield %v : i32 }} : tensor<?xi32>""",
            [4, 5, 6, 9],
        ),
        (
            T,
            f"""%r = scf.forall (%i) in (2) shared_outs(%o = %e) -> {T} {{
                %j = arith.subi %c1, %i : index
                %row = tensor.extract_slice %a[%j, 0] [1, 2] [1, 1] : {T} to tensor<2xi32>
                scf.forall.in_parallel {{
                    tensor.parallel_insert_slice %row into %o[%i, 0] [1, 2] [1, 1] : tensor<2xi32> into {T} }} }}""",
            [[4, 5, None], [1, 2, None]],
        ),
        (
            "index",
            """%r = scf.while (%n = %c1) : (index) -> index {
                %more = arith.cmpi slt, %n, %c7 : index
                scf.condition(%more) %n : index
            } do { ^bb0(%n: index): %t = arith.muli %n, %c3 : index scf.yield %t : index }""",
            9,
        ),
        (
            "index",
            """%r = scf.parallel (%i) = (%c1) to (%c6) step (%c2) init (%c0) -> index {
                scf.reduce(%i : index) { ^bb0(%x: index, %y: index):
                    %s = arith.addi %x, %y : index scf.reduce.return %s : index } }""",
            9,
        ),
        (
            "index",
            """%r = scf.index_switch %c5 -> index case 2 { scf.yield %c1 : index } case 5 { scf.yield %c2 : index }
                default { scf.yield %c3 : index }""",
            2,
        ),
        (
            "index",
            """%r = scf.execute_region -> index {
                cf.switch %nine : i32, [default: ^end(%c0 : index), 3: ^end(%c1 : index), 9: ^next(%c2 : index)]
            ^next(%n: index):
                %no = arith.constant false
                cf.cond_br %no, ^end(%c7 : index), ^end(%n : index)
            ^end(%v: index):
                scf.yield %v : index }""",
            2,
        ),
        (
            D,
            f"""%s = flow.tensor.slice %d[%c0, %c1 for %c1, %c2] : {SIZED_TYPE} -> tensor<1x2xi32>
            %u = flow.tensor.update %s, %d[%c1, %c0] : tensor<1x2xi32> -> %d as {SIZED_TYPE}
            %x = flow.tensor.load %u[%c1, %c2] : {SIZED_TYPE}
            %t = flow.tensor.store %x, %u[%c0, %c0] : {SIZED_TYPE}
            %k = flow.tensor.clone %t : {SIZED_TYPE}
            %r = flow.tensor.reshape %k : {SIZED_TYPE} -> {D}{{%c1, %c6}}""",
            [[6, 2, 3, 2, 3, 6]],
        ),
        (
            "tensor<4xi4>",
            """%b = arith.constant dense<[0x21, 0x7F]> : tensor<2xi8>
            %r = flow.tensor.bitcast %b : tensor<2xi8> -> tensor<4xi4>""",
            [1, 2, -1, 7],
        ),
        (
            T,
            f"""%v = vector.transfer_read %a[%c1, %c1], %nine : {T}, vector<3xi32>
            %k = arith.constant dense<[10, 20, 30]> : vector<3xi32>
            %w = arith.addi %v, %k : vector<3xi32>
            %r = vector.transfer_write %w, %e[%c0, %c0] : vector<3xi32>, {T}""",
            [[15, 26, 39], [None] * 3],
        ),
        (
            T,
            f"""%two = vector.create_mask %c2 : vector<3xi1>
            %one = vector.constant_mask [1] : vector<3xi1>
            %v = vector.mask %one {{ vector.transfer_read %a[%c1, %c0], %nine : {T}, vector<3xi32> }}
                : vector<3xi1> -> vector<3xi32>
            %r = vector.mask %two {{ vector.transfer_write %v, %e[%c0, %c0] : vector<3xi32>, {T} }}
                : vector<3xi1> -> {T}""",
            [[4, 9, None], [None] * 3],
        ),
        (
            "ui8",
            """%k = arith.constant -2 : i8
            %r = builtin.unrealized_conversion_cast %k : i8 to ui8""",
            254,
        ),
    ],
)
def test_values(type_, body, expected):
    assert evaluate(type_, body) == expected


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (f"%x = tensor.cast %d : {D} to tensor<3x?xi32>", "must be"),
        ("%x = tensor.empty(%minus) : tensor<?xi32>", "negative"),
        (f"%x = tensor.extract %a[%minus, %c0] : {T}", "out of bounds"),
        (f"%x = tensor.extract_slice %a[0, %c2] [1, 2] [1, 1] : {T} to tensor<2xi32>", "out of bounds"),
        (f"%x = tensor.dim %a, %c2 : {T}", "no dimension"),
        (f"%o = tensor.empty(%c2, %c1) : {D} %x = arith.addi %d, %o : {D}", "must be"),
        (f"%o = tensor.empty(%c2, %c1) : {D} %x = linalg.copy ins(%d : {D}) outs(%o : {D}) -> {D}", "both size"),
        (f"%x = tensor.expand_shape %d [[0], [1, 2]] output_shape [%c2, %c1, 2] : {D} into tensor<?x?x2xi32>", "must"),
        (f"%x = flow.tensor.clone %d : {D}{{%c3, %c2}}", "must be"),
        ("%x = arith.divsi %nine, %zero : i32", "division by zero"),
        ("%m = arith.constant -1 : i32\n %x = arith.divsi %unknown, %m : i32", "signed division overflows"),
        ("%x = arith.remui %nine, %unknown : i32", "divisor is undefined"),
        ("%x = affine.apply affine_map<(d0)[s0] -> (d0 mod s0)>(%c1)[%c0]", "division by zero"),
        ('%no = arith.constant false cf.assert %no, "too bad"', "too bad"),
        ("%u = ub.poison : i1 scf.if %u { }", "undefined"),
        ("scf.for %i = %c0 to %c1 step %minus { }", "not positive"),
        (
            f"""%o = tensor.empty(%c2, %c2) : tensor<?x?x2xi32>
            %x = linalg.pack %d inner_dims_pos = [1] inner_tiles = [2] into %o : {D} -> tensor<?x?x2xi32>""",
            "must be",
        ),
        (f"%x = linalg.conv_2d ins(%d, %d : {D}, {D}) outs(%d : {D}) -> {D}", "out of bounds"),
    ],
)
def test_undefined_behaviour(body, message):
    with pytest.raises(UndefinedBehaviourError, match=message):
        evaluate("index", f"{body}\n %r = arith.constant 0 : index")


@pytest.mark.parametrize("zeros", [(0.0, -0.0), (-0.0, 0.0)])
def test_negative_zero_is_below_positive_zero(zeros):
    body = "%high = arith.maximumf %x, %y : f32 %low = arith.minimumf %x, %y : f32 return %high, %low : f32, f32"
    assert np.signbit(compute_results(create_module("(%x: f32, %y: f32) -> (f32, f32)", body), *zeros)).tolist() == [
        False,
        True,
    ]


def test_softmax():
    type_, values = "tensor<2x3xf32>", np.array(GRID, np.float32) ** 2 / 9
    body = f"%r = linalg.softmax dimension(1) ins(%a : {type_}) outs(%a : {type_}) -> {type_}\n return %r : {type_}"
    (result,) = run_main(create_module(f"(%a: {type_}) -> {type_}", body), values).results
    np.testing.assert_allclose(result.data, np.exp(values) / np.exp(values).sum(1, keepdims=True), rtol=1e-6)


def test_util_functions_and_globals():
    text = """util.global private mutable @count = 5 : i32
        util.func private @twice(%x: i32) -> i32 { %y = arith.addi %x, %x : i32 util.return %y : i32 }
        util.func public @main() { %x = util.global.load @count : i32
            %y = util.call @twice(%x) : (i32) -> i32
            util.global.store %y, @count : i32
            util.return }"""
    assert int(run_main(text).globals["count"]) == 10


def test_an_unknown_op_is_named():
    with pytest.raises(UnsupportedError, match=r"<input>:\d+:\d+: vector.print: "):
        run_main(create_module("()", "vector.print %c0 : index\n return"))


def test_only_a_signedness_cast_is_supported():
    with pytest.raises(UnsupportedError, match="only a conversion between"):
        run_main(create_module("()", "%x = builtin.unrealized_conversion_cast %c0 : index to i64\n return"))


@pytest.mark.parametrize("body", ["cf.br ^again ^again: cf.br ^again", "func.call @main() : () -> ()\n return"])
def test_an_infinite_loop_reaches_a_limit(body):
    with pytest.raises(LimitError):
        run_main(create_module("()", body), iterations=5000)


@pytest.mark.parametrize("op", ["addf", "subf", "mulf", "divf", "maximumf", "minimumf"])
@pytest.mark.parametrize("size", [1, 3, 70])
@pytest.mark.parametrize("sign", [1, -1])
def test_the_first_of_two_nans_propagates_at_every_size(op, size, sign):
    floats, bits = f"tensor<{size}xf32>", f"tensor<{size}xi32>"
    body = f"""%r = arith.{op} %a, %b : {floats}
        %bits = tensor.bitcast %r : {floats} to {bits}
        return %bits : {bits}"""
    first = np.copysign(np.full(size, np.nan, np.float32), sign)
    actual = compute_results(create_module(f"(%a: {floats}, %b: {floats}) -> {bits}", body), first, -first)
    assert actual == [first.view(np.int32).tolist()]
