"""Control flow, views and vector ops in native code, against the interpreter or against NumPy."""

import numpy as np
import pytest

import eqsat
from eqsat.backend.machine import Machine
from eqsat.backend.program import compile_program
from eqsat.backend.shared_library import link_shared_library
from eqsat.mlir import Document
from eqsat.runtime.executable import LoadedProgram
from tests.backend.native_support import assert_matches_interpreter, compile_text, load_text

CONSTANTS = "\n".join(f"%c{value} = arith.constant {value} : index" for value in range(6))
MATRIX = np.arange(24, dtype=np.float32).reshape(4, 6) / 7


def create_function(arguments, results, body, prelude=""):
    return f"{prelude}\nfunc.func @main({arguments}) -> ({results}) {{\n{CONSTANTS}\n{body}\n}}"


@pytest.mark.parametrize("number", [0, 1, 2, 9])
def test_control_flow(number):
    prelude = """
    func.func private @factorial(%n: index) -> index {
      %one = arith.constant 1 : index
      %is_small = index.cmp ule(%n, %one)
      cf.cond_br %is_small, ^exit(%one : index), ^recurse
    ^exit(%result: index):
      return %result : index
    ^recurse:
      %previous = index.sub %n, %one
      %partial = func.call @factorial(%previous) : (index) -> index
      %product = index.mul %partial, %n
      cf.br ^exit(%product : index)
    }"""
    body = """
      %factorial = func.call @factorial(%n) : (index) -> index
      %halvings:2 = scf.while (%x = %factorial, %count = %c0) : (index, index) -> (index, index) {
        %continues = arith.cmpi ugt, %x, %c1 : index
        scf.condition(%continues) %x, %count : index, index
      } do {
      ^body(%x: index, %count: index):
        %half = affine.apply affine_map<(x) -> (x floordiv 2)>(%x)
        %next = arith.addi %count, %c1 : index
        scf.yield %half, %next : index, index
      }
      %case = scf.index_switch %n -> index
      case 1 { scf.yield %c4 : index }
      case 9 { scf.yield %c2 : index }
      default { scf.yield %c5 : index }
      %sum = scf.parallel (%i, %j) = (%c0, %c1) to (%n, %c5) step (%c2, %c1) init(%c3) -> index {
        %term = affine.apply affine_map<(i, j) -> ((i - 7) mod 3 + (j - i) ceildiv 2)>(%i, %j)
        scf.reduce(%term : index) {
        ^combine(%left: index, %right: index):
          %total = arith.addi %left, %right : index
          scf.reduce.return %total : index
        }
      }
      %byte = arith.index_cast %n : index to i8
      %limit = arith.constant 127 : i8
      %step = arith.constant 100 : i8
      %trips = scf.for %i = %byte to %limit step %step iter_args(%count = %c0) -> index : i8 {
        %next = arith.addi %count, %c1 : index
        scf.yield %next : index
      }
      %digits:2 = affine.delinearize_index %factorial into (7, 5) : index, index
      %swapped = affine.linearize_index [%digits#1, %digits#0] by (5, 7) : index
      cf.switch %byte : i8, [default: ^exit(%c0 : index), 1: ^exit(%c3 : index), 9: ^exit(%sum : index)]
    ^exit(%chosen: index):
      return %halvings#1, %case, %sum, %trips, %swapped, %chosen : index, index, index, index, index, index"""
    assert_matches_interpreter(create_function("%n: index", ", ".join(["index"] * 6), body, prelude), [number])


def test_views_and_copies():
    window = "memref<?x3xf32, strided<[?, 2], offset: ?>>"
    column = "memref<?xf32, strided<[?], offset: 5>>"
    transposed = "memref<?x?xf32, strided<[1, ?]>>"
    results = f"memref<?x3xf32>, {column}, {transposed}, memref<?xf32>, memref<?x2x3xf32>, memref<4x6xf32>, index"
    body = f"""
      %rows = memref.dim %m, %c0 : memref<?x?xf32>
      %window = memref.subview %m[%c1, 1] [%c2, 3] [1, 2] : memref<?x?xf32> to {window}
      %copy = memref.alloc(%c2) : memref<?x3xf32>
      memref.copy %window, %copy : {window} to memref<?x3xf32>
      %column = memref.subview %m[0, 5] [%rows, 1] [1, 1] : memref<?x?xf32> to {column}
      %transposed = memref.transpose %m (i, j) -> (j, i) : memref<?x?xf32> to {transposed}
      %flat = memref.collapse_shape %m [[0, 1]] : memref<?x?xf32> into memref<?xf32>
      %cube = memref.expand_shape %flat [[0, 1, 2]] output_shape [%rows, 2, 3] : memref<?xf32> into memref<?x2x3xf32>
      %unranked = memref.cast %m : memref<?x?xf32> to memref<*xf32>
      %rank = memref.rank %unranked : memref<*xf32>
      %clone = memref.alloc() : memref<4x6xf32>
      memref.copy %unranked, %clone : memref<*xf32> to memref<4x6xf32>
      return %copy, %column, %transposed, %flat, %cube, %clone, %rank : {results}"""
    assert_matches_interpreter(create_function("%m: memref<?x?xf32>", results, body), [MATRIX])


def test_transfers_with_padding_masks_and_permutations():
    body = """
      %pad = arith.constant -1.0 : f32
      %out = memref.alloc() : memref<4x6xf32>
      linalg.fill ins(%pad : f32) outs(%out : memref<4x6xf32>)
      %tile = vector.transfer_read %m[%c2, %c3], %pad {permutation_map = affine_map<(i, j) -> (j, i)>}
          : memref<?x?xf32>, vector<4x3xf32>
      %mask = vector.create_mask %c3, %c5 : vector<4x3xi1>
      vector.transfer_write %tile, %out[%c0, %c0], %mask : vector<4x3xf32>, memref<4x6xf32>
      %rows = vector.transfer_read %m[%c1, %c1], %pad
          {in_bounds = [true, false], permutation_map = affine_map<(i, j) -> (0, j)>} : memref<?x?xf32>, vector<2x4xf32>
      %first_row = vector.constant_mask [1, 4] : vector<2x4xi1>
      vector.mask %first_row {
        vector.transfer_write %rows, %out[%c3, %c3] : vector<2x4xf32>, memref<4x6xf32>
      } : vector<2x4xi1>
      return %out : memref<4x6xf32>"""
    assert_matches_interpreter(create_function("%m: memref<?x?xf32>", "memref<4x6xf32>", body), [MATRIX])


def test_vector_rearrangements():
    body = """
      %v = vector.load %m[%c0, %c0] : memref<4x6xf32>, vector<4x6xf32>
      %transposed = vector.transpose %v, [1, 0] : vector<4x6xf32> to vector<6x4xf32>
      %column = vector.extract %transposed[2] : vector<4xf32> from vector<6x4xf32>
      %row = vector.extract %v[3] : vector<6xf32> from vector<4x6xf32>
      %mixed = vector.shuffle %column, %row [0, 9, 3, 4, 5, 1] : vector<4xf32>, vector<6xf32>
      %sum = vector.reduction <add>, %row : vector<6xf32> into f32
      %with_row = vector.insert %mixed, %v[1] : vector<6xf32> into vector<4x6xf32>
      %with_sum = vector.insert %sum, %with_row[%c2, 5] : f32 into vector<4x6xf32>
      %corner = vector.extract_strided_slice %transposed {offsets = [4, 1], sizes = [2, 2], strides = [1, 1]}
          : vector<6x4xf32> to vector<2x2xf32>
      %result = vector.insert_strided_slice %corner, %with_sum {offsets = [2, 0], strides = [1, 1]}
          : vector<2x2xf32> into vector<4x6xf32>
      %out = memref.alloc() : memref<4x6xf32>
      vector.store %result, %out[%c0, %c0] : memref<4x6xf32>, vector<4x6xf32>
      return %out : memref<4x6xf32>"""
    expected = MATRIX.copy()
    expected[1] = np.concatenate([MATRIX[:, 2], MATRIX[3]])[[0, 9, 3, 4, 5, 1]]
    expected[2, 5] = np.cumsum(MATRIX[3])[-1]
    expected[2:, :2] = MATRIX.T[4:, 1:3]
    result = load_text(create_function("%m: memref<4x6xf32>", "memref<4x6xf32>", body))(MATRIX)
    np.testing.assert_array_equal(result, expected)


def test_a_mutable_global_keeps_its_value_between_calls_but_not_between_executables():
    body = """
      %state = memref.get_global @state : memref<2xi32>
      affine.for %i = 0 to 2 {
        %old = affine.load %state[%i] : memref<2xi32>
        %new = arith.addi %old, %old : i32
        affine.store %new, %state[%i] : memref<2xi32>
      }
      return %state : memref<2xi32>"""
    program = compile_text(
        create_function("", "memref<2xi32>", body, "memref.global @state : memref<2xi32> = dense<[1, 3]>")
    )
    first, second = LoadedProgram(program), LoadedProgram(program)
    assert [result.tolist() for result in (first(), first(), second())] == [[2, 6], [4, 12], [2, 6]]


@pytest.mark.parametrize(
    ("operation", "message"),
    [
        (
            "%v = memref.subview %a[2] [%n] [1] : memref<?xf32> to memref<?xf32, strided<[1], offset: 2>>",
            "slice is out",
        ),
        ("%v = memref.cast %a : memref<?xf32> to memref<4xf32>", "do not match memref<4xf32>"),
        ("memref.copy %a, %b : memref<?xf32> to memref<?xf32>", "different sizes"),
        ("linalg.copy ins(%a : memref<?xf32>) outs(%b : memref<?xf32>)", "different sizes for dimension d0"),
        ("linalg.conv_1d ins(%a, %a : memref<?xf32>, memref<?xf32>) outs(%b : memref<?xf32>)", "too small"),
        ("%v = memref.expand_shape %a [[0, 1]] output_shape [%n, 2] : memref<?xf32> into memref<?x2xf32>", "multiply"),
        ("%zero = arith.subi %n, %c3 : index\n%q = arith.divui %n, %zero : index", "divides by zero"),
        ("%size = arith.subi %n, %c5 : index\n%v = memref.alloc(%size) : memref<?xf32>", "negative or overflows"),
    ],
)
def test_inconsistent_dynamic_values_raise(operation, message):
    executable = load_text(
        create_function("%a: memref<?xf32>, %b: memref<?xf32>, %n: index", "", f"{operation}\nreturn")
    )
    with pytest.raises(eqsat.ExecutionError, match=rf"<input>:\d+:\d+: error: .*{message}"):
        executable(np.zeros(3, np.float32), np.zeros(5, np.float32), 3)


@pytest.mark.parametrize(
    ("operation", "message"),
    [
        ("%v = vector.vscale", "'vector.vscale' to native code: the op is not supported"),
        ("%v = arith.constant 1.0 : f80", "'arith.constant' to native code: values of type f80"),
        ("func.call @external() : () -> ()", "'func.call' to native code: the function @external has no body"),
        ("%v = memref.get_global @elided : memref<2xf32>", "'memref.global' to native code: the data of .* is not in"),
    ],
)
def test_what_has_no_native_form_is_refused_with_its_location(operation, message):
    prelude = """func.func private @external()
    memref.global constant @elided : memref<2xf32> = dense_resource<__elided__>"""
    with pytest.raises(eqsat.InputError, match=rf"<input>:\d+:\d+: error: cannot compile {message}"):
        compile_text(create_function("", "", f"{operation}\nreturn", prelude))


def test_the_generic_target_links_for_aarch64(tmp_path):
    body = """
      %x = vector.load %a[%c0] : memref<4xf16>, vector<4xf16>
      %y = math.tanh %x : vector<4xf16>
      scf.forall (%i) in (2) { vector.store %y, %a[%c0] : memref<4xf16>, vector<4xf16> }
      return"""
    machine = Machine("aarch64-unknown-linux-gnu", "generic", has_native_f16=True, has_fma=True)
    program = compile_program(Document(create_function("%a: memref<4xf16>", "", body)).program, machine, thread_count=2)
    library = link_shared_library(program, tmp_path).read_bytes()
    elf_machine_aarch64 = 183
    assert int.from_bytes(library[18:20], "little") == elf_machine_aarch64
    assert b"hf2" not in library, "the library refers to an f16 conversion of the compiler's support library"
