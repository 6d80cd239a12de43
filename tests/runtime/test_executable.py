"""`eqsat.compile` and the calling convention of its result."""

import ctypes
import gc
import re
import resource
from concurrent.futures import ThreadPoolExecutor

import ml_dtypes
import numpy as np
import pytest

import eqsat
from eqsat.backend import program as backend_program
from eqsat.driver import compile as driver
from tests.backend.native_support import load_text

ADD = """
func.func @main(%a: tensor<?x3xf32>, %b: tensor<?x3xf32> {eqsat.name = "bias"}) -> tensor<?x3xf32> {
  %sum = arith.addf %a, %b : tensor<?x3xf32>
  return %sum : tensor<?x3xf32>
}"""

# Fills a temporary of `size` bytes, fails unless `is_valid`, and returns a copy of the temporary's first byte.
TEMPORARY = """
func.func @main(%size: index, %is_valid: i1) -> memref<i8> {
  %result = memref.alloc() : memref<i8>
  %temporary = memref.alloc(%size) : memref<?xi8>
  %seven = arith.constant 7 : i8
  linalg.fill ins(%seven : i8) outs(%temporary : memref<?xi8>)
  cf.assert %is_valid, "token \\"id\\" %s is out of range"
  %zero = arith.constant 0 : index
  %first = memref.load %temporary[%zero] : memref<?xi8>
  memref.store %first, %result[] : memref<i8>
  memref.dealloc %temporary : memref<?xi8>
  return %result : memref<i8>
}"""

MATRIX = np.arange(12, dtype=np.float32).reshape(4, 3)
MEBIBYTE = 2**20


@pytest.fixture(scope="module")
def add():
    return eqsat.compile(ADD)


@pytest.fixture(scope="module")
def temporary():
    return load_text(TEMPORARY)


def get_allocated_bytes():
    """Return the bytes that `malloc` has handed out, from its heaps and from mappings of their own."""

    class Statistics(ctypes.Structure):
        _fields_ = [("words", ctypes.c_size_t * 10)]

    gc.collect()
    words = ctypes.CFUNCTYPE(Statistics)(("mallinfo2", ctypes.CDLL(None)))().words
    return words[4] + words[7]


def test_dynamic_sizes_need_no_recompilation(add):
    for row_count in (0, 1, 4):
        np.testing.assert_array_equal(add(MATRIX[:row_count], MATRIX[:row_count]), 2 * MATRIX[:row_count], strict=True)
    assert add.report.seconds["codegen"] > 0
    assert add.report.target != "host"


def test_dynamic_sizes_that_disagree_raise(add):
    with pytest.raises(eqsat.ExecutionError, match="<input>:3:"):
        add(MATRIX, MATRIX[:2])


def test_any_memory_layout_gives_the_same_result(add):
    read_only = MATRIX.copy()
    read_only.flags.writeable = False
    unaligned = np.ndarray(MATRIX.shape, np.float32, bytearray(MATRIX.nbytes + 1), 1)
    unaligned[...] = MATRIX
    with_metadata = MATRIX.view(np.dtype(np.float32, metadata={"unit": "m"}))
    strided, reversed_rows = np.repeat(MATRIX, 2, 1)[:, ::2], MATRIX[::-1].copy()[::-1]
    layouts = [np.asfortranarray(MATRIX), strided, reversed_rows, read_only, unaligned, MATRIX.astype(">f4")]
    for array in [*layouts, with_metadata, np.ma.array(MATRIX)]:
        np.testing.assert_array_equal(add(array, np.broadcast_to(np.float32(1), (4, 3))), MATRIX + 1, strict=True)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ([MATRIX], "@main takes 2 arguments, but got 1"),
        ([MATRIX] * 3, "@main takes 2 arguments, but got 3"),
        ([MATRIX.astype(float), MATRIX], "argument 0 of @main must be float32[?, 3], but its dtype is float64"),
        ([MATRIX, MATRIX.view(np.int32)], "argument 1 ('bias') of @main must be float32[?, 3], but its dtype is int32"),
        ([MATRIX, MATRIX.T.copy()], "argument 1 ('bias') of @main must be float32[?, 3], but its shape is [3, 4]"),
        ([MATRIX[0], MATRIX], "its shape is [3]"),
        ([MATRIX.tolist(), MATRIX], "it is of type list"),
        ([None, MATRIX], "it is of type NoneType"),
        ([np.ma.masked_less(MATRIX, 1), MATRIX], "it has masked elements"),
    ],
)
def test_a_wrong_argument_is_named(add, arguments, message):
    with pytest.raises(eqsat.ArgumentError, match=re.escape(message)):
        add(*arguments)


def test_arguments_can_be_passed_by_name(add):
    np.testing.assert_array_equal(add(MATRIX, bias=MATRIX), 2 * MATRIX)
    with pytest.raises(eqsat.ArgumentError, match=r"argument 0 of @main is missing"):
        add(bias=MATRIX)
    with pytest.raises(eqsat.ArgumentError, match="no remaining argument named 'bias'"):
        add(MATRIX, MATRIX, bias=MATRIX)


def test_dlpack_tensors(add):
    torch = pytest.importorskip("torch")
    tensor = torch.from_numpy(MATRIX)
    negated = torch.complex(tensor, tensor).conj().imag
    np.testing.assert_array_equal(add(tensor.T.contiguous().T, negated), 0 * MATRIX)
    result = eqsat.compile(ADD.replace("f32", "bf16"))(tensor.bfloat16(), MATRIX.astype(ml_dtypes.bfloat16))
    np.testing.assert_array_equal(result, (2 * MATRIX).astype(ml_dtypes.bfloat16), strict=True)
    with pytest.raises(eqsat.ArgumentError, match=r"argument 0 .* DLPack"):
        add(tensor.clone().requires_grad_(), tensor)


def test_scalars_and_unsigned_integers():
    executable = eqsat.compile("""
    func.func @only(%i: i8, %x: f64, %flag: i1, %t: tensor<2xi8> {eqsat.unsigned})
        -> (i8, f64, i1, tensor<2xi8> {eqsat.unsigned}) {
      return %i, %x, %flag, %t : i8, f64, i1, tensor<2xi8>
    }""")
    unsigned = np.uint8([1, 255])
    results = executable(-3, 2, True, unsigned)
    assert [(result.dtype.name, result.tolist()) for result in results] == [
        ("int8", -3),
        ("float64", 2.0),
        ("bool", True),
        ("uint8", [1, 255]),
    ]
    for integer, message in ((300, "300 is out of its range"), (1.5, "it is the float 1.5")):
        with pytest.raises(eqsat.ArgumentError, match=message):
            executable(integer, 2.0, True, unsigned)


def test_results_are_independent_and_outlive_the_executable():
    executable = eqsat.compile("""
    func.func @main(%a: tensor<3xi32>) -> (tensor<3xi32>, tensor<3xi32>, tensor<3xi32>) {
      %constant = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
      return %a, %constant, %constant : tensor<3xi32>, tensor<3xi32>, tensor<3xi32>
    }""")
    argument = np.int32([4, 5, 6])
    first_results = executable(argument)
    for result in first_results[:2]:
        result[...] = 0
    second_results = executable(argument)
    del executable
    gc.collect()
    assert [result.tolist() for result in first_results] == [[0, 0, 0], [0, 0, 0], [1, 2, 3]]
    assert [result.tolist() for result in second_results] == [[4, 5, 6], [1, 2, 3], [1, 2, 3]]


def test_a_donated_argument_is_reused_unless_it_is_read_only_or_aliased():
    executable = eqsat.compile("""
    func.func @main(%a: tensor<3xf32> {bufferization.writable = true}, %b: tensor<3xf32>) -> (tensor<3xf32>, f32) {
      %c0 = arith.constant 0 : index
      %nine = arith.constant 9.0 : f32
      %updated = tensor.insert %nine into %a[%c0] : tensor<3xf32>
      %first = tensor.extract %b[%c0] : tensor<3xf32>
      return %updated, %first : tensor<3xf32>, f32
    }""")
    donated, other = np.zeros(3, np.float32), np.ones(3, np.float32)
    assert np.shares_memory(executable(donated, other)[0], donated)
    shared = np.ones(5, np.float32)
    overlapping_pairs = [(other, other), (shared[2:], shared[:3]), (shared[:3], shared[2:])]
    for arguments in [*overlapping_pairs, (np.broadcast_to(other, 3), other)]:
        assert [result.tolist() for result in executable(*arguments)] == [[9, 1, 1], 1]
        assert (arguments[0] == 1).all()


def test_writes_to_a_memref_argument_reach_the_caller():
    executable = eqsat.compile("""
    func.func @main(%source: memref<3xf32>, %target: memref<3xf32>) {
      memref.copy %source, %target : memref<3xf32> to memref<3xf32>
      return
    }""")
    source, target = np.broadcast_to(MATRIX[1], 3), np.zeros((3, 2), np.float32)
    assert executable(source, target[:, 1]) == ()
    assert target.tolist() == [[0, 3], [0, 4], [0, 5]]
    with pytest.raises(eqsat.ArgumentError, match="argument 1 of @main is written to, but it is read-only"):
        executable(MATRIX[0], source)


def test_more_than_1024_arguments():
    count = 1100
    arguments = ", ".join(f"%a{index}: tensor<2xi64>" for index in range(count))
    executable = eqsat.compile(f"""
    func.func @main({arguments}) -> tensor<2xi64> {{
      %difference = arith.subi %a{count - 1}, %a5 : tensor<2xi64>
      return %difference : tensor<2xi64>
    }}""")
    assert executable(*(np.full(2, index) for index in range(count))).tolist() == [count - 6] * 2


def test_the_entry_function_is_selected_by_name():
    source = "\n".join(
        f"func.func @f{n}() -> i32 {{\n%n = arith.constant {n} : i32\nreturn %n : i32\n}}" for n in range(2)
    )
    assert eqsat.compile(source, entry="f1")() == 1
    with pytest.raises(eqsat.InputError, match="no public function @main; choose the entry function among @f0, @f1"):
        eqsat.compile(source)


def test_options_that_cannot_run_here_are_refused(monkeypatch):
    with pytest.raises(eqsat.InputError, match="out_params does not apply"):
        eqsat.compile(ADD, eqsat.Options(out_params=True))
    monkeypatch.setattr(driver, "get_host_features", frozenset)
    with pytest.raises(eqsat.InputError, match=r"cannot run code for the target 'avx512': it lacks .*avx512f"):
        eqsat.compile(ADD, eqsat.Options(target="avx512"))


@pytest.mark.parametrize("is_resource", [False, True])
@pytest.mark.parametrize(("element", "dtype"), [("f32", np.float32), ("bf16", ml_dtypes.bfloat16)])
def test_weights_do_not_pass_through_llvm(monkeypatch, is_resource, element, dtype):
    weights = np.random.default_rng(0).standard_normal(100_000).astype(dtype)
    digits, tensor = weights.tobytes().hex(), f"tensor<{weights.size}x{element}>"
    value = "dense_resource<weights>" if is_resource else f'dense<"0x{digits}">'
    resources = f'{{-# dialect_resources: {{builtin: {{weights: "0x40000000{digits}"}}}} #-}}' if is_resource else ""
    ir_lengths, compile_object = [], backend_program.compile_object

    def record_length(llvm_ir, *arguments, **keywords):
        ir_lengths.append(len(llvm_ir))
        return compile_object(llvm_ir, *arguments, **keywords)

    monkeypatch.setattr(backend_program, "compile_object", record_length)
    source = f"func.func @main() -> {tensor} {{\n%w = arith.constant {value} : {tensor}\nreturn %w : {tensor}\n}}"
    assert eqsat.compile(source + resources)().tobytes() == weights.tobytes()
    assert ir_lengths[0] < weights.size / 10


def test_a_failed_assertion_raises_and_frees_everything(temporary):
    allocated_before = get_allocated_bytes()
    for _ in range(20):
        with pytest.raises(eqsat.ExecutionError) as caught:
            temporary(MEBIBYTE, False)
    assert str(caught.value) == '<input>:7:3: error: assertion failed: token "id" %s is out of range'
    assert get_allocated_bytes() - allocated_before < MEBIBYTE
    assert temporary(1, True) == 7


def test_a_failed_allocation_raises(temporary):
    with pytest.raises(eqsat.ExecutionError, match=r"<input>:4:16: error: out of memory"):
        temporary(2**60, True)
    assert temporary(1, True) == 7


def test_an_allocation_whose_size_overflows_raises():
    executable = load_text("""
    func.func @main(%m: index, %n: index, %k: index) -> memref<?x?x?xf32> {
      %buffer = memref.alloc(%m, %n, %k) : memref<?x?x?xf32>
      return %buffer : memref<?x?x?xf32>
    }""")
    with pytest.raises(eqsat.ExecutionError, match="negative or overflows"):
        executable(2**31, 2**31, 1)
    assert executable(2, 0, 3).shape == (2, 0, 3)


def test_ten_thousand_calls_leak_nothing(add, temporary):
    allocated_before = get_allocated_bytes()
    for index in range(10_000):
        add(MATRIX, MATRIX[::-1])
        temporary(80_001 - index * 8, True)
    # The smallest block that `malloc` hands out has 32 bytes.
    assert get_allocated_bytes() - allocated_before < 10_000 * 8


def test_large_temporaries_are_reused_and_later_released():
    executable, size = load_text(TEMPORARY), 64 * MEBIBYTE
    allocated_before = get_allocated_bytes()
    executable(size, True)
    faults_before = resource.getrusage(resource.RUSAGE_THREAD).ru_minflt
    for _ in range(3):
        executable(size, True)
    assert resource.getrusage(resource.RUSAGE_THREAD).ru_minflt - faults_before < 32
    assert size - MEBIBYTE < get_allocated_bytes() - allocated_before < size + MEBIBYTE
    for _ in range(5):
        executable(1, True)
    assert get_allocated_bytes() - allocated_before < MEBIBYTE
    executable(size, True)
    del executable
    assert get_allocated_bytes() - allocated_before < MEBIBYTE


def test_calls_from_several_threads(add):
    def check_calls(thread_index):
        array = np.full((3000 + thread_index, 3), thread_index, np.float32)
        for _ in range(100):
            assert (add(array, array) == 2 * thread_index).all()
            with pytest.raises(eqsat.ExecutionError):
                add(array, array[1:])

    with ThreadPoolExecutor(12) as pool:
        list(pool.map(check_calls, range(12)))
