import numpy as np
import pytest

from eqsat.interpret import MemoryCounts, UndefinedBehaviourError
from tests.interpret.support import compute_results, create_module, run_main

M = "memref<4xi32>"
FOUR = [1, 2, 3, 4]
ALLOC = f"%m = memref.alloc() : {M}\n"
FREE = f"memref.dealloc %m : {M}\n"
COPY = f"{ALLOC} memref.copy %a, %m : {M} to {M}\n"
LOW, HIGH = "memref<3xi32, strided<[1]>>", "memref<3xi32, strided<[1], offset: 1>>"
OVERLAPPING_VIEWS = (
    f"%low = memref.subview %m[0] [3] [1] : {M} to {LOW}\n %high = memref.subview %m[1] [3] [1] : {M} to {HIGH}\n"
)
ARENA = "%arena = memref.alloc() : memref<32xi8>\n"
GLOBAL = f'memref.global "private" constant @g : {M} = dense<[5, 6, 7, 8]>'
GET = f"%g = memref.get_global @g : {M}\n"
VIEW = "memref.view %arena[%c{}][] : memref<32xi8> to memref<{}>\n"


@pytest.mark.parametrize(
    ("body", "message"),
    [
        (ALLOC, "leaks"),
        (ALLOC + FREE + FREE, "freed twice"),
        (f"{ALLOC}{FREE} %x = memref.load %m[%c0] : {M}", "after it is freed"),
        (f"{ALLOC}{FREE} %z = arith.constant 0 : i32 linalg.fill ins(%z : i32) outs(%m : {M})", "after it is freed"),
        (f"%x = memref.load %a[%c4] : {M}", "out of bounds"),
        (f"memref.dealloc %a : {M}", "an argument is freed"),
        (f"%m = memref.alloca() : {M} {FREE}", "a stack buffer is freed"),
        (f"{ALLOC} memref.copy %m, %a : {M} to {M} {FREE}", "an argument is written"),
        (f"{GET} memref.copy %a, %g : {M} to {M}", "a global is written"),
        (f"{COPY}{OVERLAPPING_VIEWS} memref.copy %low, %high : {LOW} to {HIGH} {FREE}", "overlap"),
        (f"%s = memref.subview %a[%c2] [3] [1] : {M} to memref<3xi32, strided<[1], offset: ?>>", "out of bounds"),
        (f"{ARENA} %v = {VIEW.format(4, '8xi32')}", "view is out of bounds"),
        (f"{ARENA} %v = {VIEW.format(2, '2xi32')}", "not aligned"),
        (
            f"""%s = memref.subview %a[%c1] [3] [1] : {M} to memref<3xi32, strided<[1], offset: ?>>
            %t = memref.cast %s : memref<3xi32, strided<[1], offset: ?>> to memref<3xi32>""",
            "do not fit",
        ),
        (
            f"""%r = memref.reinterpret_cast %a to offset: [0], sizes: [5], strides: [1] : {M} to memref<5xi32>
            %x = memref.load %r[%c4] : memref<5xi32>""",
            "outside its allocation",
        ),
        (
            """%m = memref.alloca(%c4, %c4) : memref<?x?xi32>
            %w = memref.subview %m[0, 0] [%c2, %c2] [1, 1] : memref<?x?xi32> to memref<?x?xi32, strided<[?, 1]>>
            %f = memref.collapse_shape %w [[0, 1]] : memref<?x?xi32, strided<[?, 1]>>
                into memref<?xi32, strided<[?]>>""",
            "does not collapse",
        ),
    ],
)
def test_faults(body, message):
    with pytest.raises(UndefinedBehaviourError, match=message):
        run_main(create_module(f"(%a: {M})", f"{body}\n return", GLOBAL), FOUR)


@pytest.mark.parametrize(("body", "returned"), [("", "%a, %a"), (GET + ALLOC, "%m, %g"), (ALLOC, "%m, %m")])
def test_a_result_must_not_alias_another_buffer(body, returned):
    with pytest.raises(UndefinedBehaviourError, match="not a buffer of its own"):
        run_main(create_module(f"(%a: {M}) -> ({M}, {M})", f"{body} return {returned} : {M}, {M}", GLOBAL), FOUR)


def test_a_donated_argument_may_be_written_and_returned():
    argument = np.array(FOUR, np.int32)
    body = f"linalg.add ins(%a, %a : {M}, {M}) outs(%a : {M})\n return %a : {M}"
    assert compute_results(create_module(f"(%a: {M} {{bufferization.writable = true}}) -> {M}", body), argument) == [
        [2, 4, 6, 8]
    ]
    assert argument.tolist() == FOUR


def run_in_place(body):
    return compute_results(create_module(f"(%a: {M}) -> {M}", f"{COPY}{body}\n return %m : {M}"), FOUR)[0]


def test_a_shifted_update_in_place_runs_in_loop_order():
    assert run_in_place(f"{OVERLAPPING_VIEWS} linalg.copy ins(%low : {LOW}) outs(%high : {HIGH})") == [1, 1, 1, 1]


def test_a_transpose_in_place_runs_in_loop_order():
    square = "memref<2x2xi32>"
    body = f"""%s = memref.expand_shape %m [[0, 1]] output_shape [2, 2] : {M} into {square}
        linalg.transpose ins(%s : {square}) outs(%s : {square}) permutation = [1, 0]"""
    assert run_in_place(body) in ([1, 3, 3, 4], [1, 2, 2, 4])


def test_a_load_in_a_body_sees_earlier_iterations():
    body = f"""linalg.map outs(%m : {M}) (%out: i32) {{
        %i = linalg.index 0 : index
        %j = arith.subi %c3, %i : index
        %x = memref.load %m[%j] : {M}
        linalg.yield %x : i32 }}"""
    assert run_in_place(body) == [4, 3, 3, 4]


def test_bytes_written_under_another_type_are_undefined():
    body = f"""{ARENA} %whole = {VIEW.format(0, "4xi32")} %part = {VIEW.format(6, "2xi16")} {ALLOC}
        memref.copy %a, %whole : {M} to {M}
        %z = arith.constant 0 : i16
        linalg.fill ins(%z : i16) outs(%part : memref<2xi16>)
        memref.copy %whole, %m : {M} to {M}
        memref.dealloc %arena : memref<32xi8>
        return %m : {M}"""
    assert compute_results(create_module(f"(%a: {M}) -> {M}", body), FOUR) == [[1, None, None, 4]]


def test_counts_and_freeing_through_a_view():
    body = f"""{COPY} %v = memref.cast %m : {M} to memref<?xi32>
        memref.dealloc %v : memref<?xi32>
        %stack = memref.alloca() : memref<2xi8>
        %r = bufferization.clone %a : {M} to {M}
        return %r : {M}"""
    counts = run_main(create_module(f"(%a: {M}) -> {M}", body), FOUR).memory
    assert counts == MemoryCounts(allocations=3, allocated=34, peak=18, copied=32)


def wrap_in_tensor_signature(body, flag="read_only"):
    edge = f"%a = bufferization.to_buffer %t {flag} : tensor<4xi32> to {M}\n"
    back = f"%r = bufferization.to_tensor %m : {M} to tensor<4xi32>\n"
    return create_module("(%t: tensor<4xi32>) -> tensor<4xi32>", f"{edge}{COPY}{back}{body} return %r : tensor<4xi32>")


def test_the_buffer_behind_a_returned_tensor_is_no_leak():
    assert compute_results(wrap_in_tensor_signature(""), FOUR) == [FOUR]


@pytest.mark.parametrize(("body", "message"), [(FREE, "freed"), (f"memref.copy %m, %a : {M} to {M}\n", "read-only")])
def test_faults_behind_tensor_signatures(body, message):
    with pytest.raises(UndefinedBehaviourError, match=message):
        run_main(wrap_in_tensor_signature(body, flag=""), FOUR)


def test_out_parameters_are_results():
    text = create_module(f"(%a: {M}, %out: {M} {{bufferize.result}})", f"memref.copy %a, %out : {M} to {M}\n return")
    assert compute_results(text, FOUR) == [FOUR]


def test_metadata_rebuilds_a_view():
    body = f"""{COPY}{OVERLAPPING_VIEWS}
        %base, %offset, %size, %stride = memref.extract_strided_metadata %high
            : {HIGH} -> memref<i32>, index, index, index
        %v = memref.reinterpret_cast %base to offset: [%offset], sizes: [%size], strides: [%stride]
            : memref<i32> to memref<?xi32, strided<[?], offset: ?>>
        %x = memref.load %v[%c2] : memref<?xi32, strided<[?], offset: ?>>
        %no = arith.constant false
        %yes = arith.constant true
        bufferization.dealloc (%base, %a : memref<i32>, {M}) if (%yes, %no)
        return %x : i32"""
    assert compute_results(create_module(f"(%a: {M}) -> i32", body), FOUR) == [4]
