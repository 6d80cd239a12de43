"""`to_tensor`, `to_buffer` and `materialize_in_destination`."""

import pytest

from eqsat.check import Status, check
from eqsat.interpret import UndefinedBehaviourError, UnsupportedError
from eqsat.interpret.backing import STALE_READ
from tests.interpret.support import create_module, run_main, to_lists

M, T, HALF = "memref<4xi32>", "tensor<4xi32>", "tensor<2xi32>"
WRAP = f"%t = bufferization.to_tensor %m restrict writable : {M} to {T}\n %nine = arith.constant 9 : i32\n"
STORE = f"memref.store %nine, %m[%c0] : {M}\n"
READ = f"%r = tensor.extract %t[%c0] : {T}\n"
NINES = f"%nines = tensor.splat %nine : {HALF}\n"
SLICE = f"%w = tensor.extract_slice %t[1] [2] [2] : {T} to {HALF}\n"
MATERIALIZE = f"%d = bufferization.materialize_in_destination %nines in %w : ({HALF}, {HALF}) -> {HALF}\n"
INSERT = f"%u = tensor.insert %nine into %t[%c0] : {T}\n"


def create_program(body):
    return create_module(f"(%m: {M}) -> i32", f"{body} return %r : i32")


def run_body(body):
    """Return the result, the final contents of `%m`, and the faults."""
    result = run_main(create_program(body), [1, 2, 3, 4], writable=[0], strict=False)
    return to_lists(result.results[0]), to_lists(result.arguments[0]), result.ownership_faults


def test_a_tensor_is_a_snapshot_and_a_stale_read_is_recorded():
    assert run_body(WRAP + READ + STORE) == (1, [9, 2, 3, 4], ())
    assert run_body(WRAP + STORE + READ) == (1, [9, 2, 3, 4], (STALE_READ,))


def test_staleness_is_checked_when_a_view_is_read():
    assert run_body(f"{WRAP}{SLICE}{STORE} %r = tensor.extract %w[%c0] : {HALF}")[2] == (STALE_READ,)
    assert run_body(WRAP + READ + STORE + SLICE)[2] == ()


def test_only_a_new_stale_read_is_a_difference():
    fresh, stale = create_program(WRAP + READ + STORE), create_program(WRAP + STORE + READ)
    assert check(fresh, stale).status is Status.DIFFERS
    assert check(stale, fresh) and check(stale, stale)


def test_a_destination_does_not_write_memory():
    assert run_body(WRAP + INSERT + READ) == (1, [1, 2, 3, 4], ())


@pytest.mark.parametrize("slice_ops", [SLICE, INSERT + SLICE.replace("%t", "%u")])
def test_a_materialization_writes_only_its_slice(slice_ops):
    assert run_body(WRAP + READ + NINES + slice_ops + MATERIALIZE) == (1, [1, 9, 3, 9], ())


def test_a_read_only_tensor_is_no_destination():
    with pytest.raises(UndefinedBehaviourError, match="read-only"):
        run_body(WRAP.replace("writable", "") + READ + NINES + SLICE + MATERIALIZE)


def test_a_materialization_into_a_donated_argument_is_an_output():
    signature, body = f"(%t: {T} {{bufferization.writable = true}}, %nine: i32) -> i32", NINES + SLICE
    before = create_module(signature, f"{body}{MATERIALIZE} return %nine : i32")
    assert check(before, before)
    assert "argument 0" in check(before, create_module(signature, "return %nine : i32")).message


def test_the_buffer_of_a_view_is_the_memory_behind_it():
    strided = "memref<2xi32, strided<[2], offset: 1>>"
    body = f"%b = bufferization.to_buffer %w : {HALF} to {strided}\n memref.store %nine, %b[%c1] : {strided}\n"
    assert run_body(WRAP + READ + SLICE + body)[1] == [1, 2, 3, 9]
    assert run_body(WRAP.replace("writable", "") + READ + SLICE + body)[1] == [1, 2, 3, 4]
    with pytest.raises(UndefinedBehaviourError, match="read-only"):
        run_body(WRAP + READ + SLICE + body.replace("%w", "%w read_only"))


def test_tensors_of_vectors_are_unsupported():
    body = "%v = arith.constant dense<1> : vector<3xi32> %t = tensor.splat %v : tensor<5xvector<3xi32>> return"
    with pytest.raises(UnsupportedError, match="not supported"):
        run_main(create_module("()", body))
