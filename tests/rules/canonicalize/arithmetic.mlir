// FIRES: fold-integers
// CHECK: return %c5, %c-8, %c-4, %c7, %c-3, %c-2 :
func.func @main() -> (index, index, index, index, index, index) {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %cm2 = arith.constant -2 : index
  %c4 = arith.constant 4 : index
  %cm7 = arith.constant -7 : index
  %c13 = arith.constant 13 : index
  %0 = arith.addi %c2, %c3 : index
  %1 = arith.muli %cm2, %c4 : index
  %2 = arith.floordivsi %cm7, %c2 : index
  %3 = arith.ceildivsi %c13, %c2 : index
  %4 = arith.remsi %cm7, %c4 : index
  %5 = arith.divsi %cm7, %c3 : index
  return %0, %1, %2, %3, %4, %5 : index, index, index, index, index, index
}

// -----

// The sum does not fit in an i8.
// SILENT: fold-integers
// CHECK: arith.addi
func.func @main() -> i8 {
  %c100_i8 = arith.constant 100 : i8
  %0 = arith.addi %c100_i8, %c100_i8 : i8
  return %0 : i8
}

// -----

// As an unsigned number, -2 is a large number.
// SILENT: fold-integers
// CHECK: arith.divui
func.func @main() -> i32 {
  %cm2_i32 = arith.constant -2 : i32
  %c2_i32 = arith.constant 2 : i32
  %0 = arith.divui %cm2_i32, %c2_i32 : i32
  return %0 : i32
}

// -----

// A division by zero that never executes.
// SILENT: fold-integers
// CHECK: arith.divsi
func.func @main(%arg0: index) -> index {
  %c1 = arith.constant 1 : index
  %c12345 = arith.constant 12345 : index
  %c4 = arith.constant 4 : index
  %c0 = arith.constant 0 : index
  %0 = arith.cmpi eq, %arg0, %c12345 : index
  %1 = scf.if %0 -> index {
    %2 = arith.divsi %c4, %c0 : index
    scf.yield %2 : index
  } else {
    scf.yield %c1 : index
  }
  return %1 : index
}

// -----

// FIRES: fold-logic
// CHECK: return %false, %true
func.func @main() -> (i1, i1) {
  %true = arith.constant true
  %false = arith.constant false
  %0 = arith.xori %true, %true : i1
  %1 = arith.ori %true, %false : i1
  return %0, %1 : i1, i1
}

// -----

// As a signed number, true is -1.
// SILENT: fold-logic fold-integers
// CHECK: arith.maxsi
func.func @main() -> i1 {
  %true = arith.constant true
  %false = arith.constant false
  %0 = arith.maxsi %true, %false : i1
  return %0 : i1
}

// -----

// FIRES: drop-unit
// CHECK: return %arg0
func.func @main(%arg0: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = arith.addi %arg0, %c0 : index
  %1 = arith.subi %0, %c0 : index
  %2 = arith.muli %c1, %1 : index
  return %2 : index
}

// -----

// Subtraction does not commute.
// SILENT: drop-unit
// CHECK: arith.subi
func.func @main(%arg0: index) -> index {
  %c0 = arith.constant 0 : index
  %0 = arith.subi %c0, %arg0 : index
  return %0 : index
}

// -----

// FIRES: absorb
// CHECK: return %c0
func.func @main(%arg0: index) -> index {
  %c0 = arith.constant 0 : index
  %0 = arith.muli %c0, %arg0 : index
  return %0 : index
}

// -----

// FIRES: idempotent
// CHECK: return %arg0
func.func @main(%arg0: index) -> index {
  %0 = arith.minsi %arg0, %arg0 : index
  return %0 : index
}

// -----

// SILENT: idempotent
// CHECK: arith.addi
func.func @main(%arg0: index) -> index {
  %0 = arith.addi %arg0, %arg0 : index
  return %0 : index
}

// -----

// FIRES: commuted-twins
// CHECK: arith.addi
// CHECK-NOT: arith.addi
func.func @main(%arg0: index, %arg1: index) -> (index, index) {
  %0 = arith.addi %arg0, %arg1 : index
  %1 = arith.addi %arg1, %arg0 : index
  return %0, %1 : index, index
}

// -----

// SILENT: commuted-twins
// CHECK: arith.subi
// CHECK: arith.subi
func.func @main(%arg0: index, %arg1: index) -> (index, index) {
  %0 = arith.subi %arg0, %arg1 : index
  %1 = arith.subi %arg1, %arg0 : index
  return %0, %1 : index, index
}

// -----

// FIRES: subtract-self
// CHECK: return %c0
func.func @main(%arg0: index) -> index {
  %0 = arith.subi %arg0, %arg0 : index
  return %0 : index
}

// -----

// FIRES: subtract-added
// CHECK: return %arg1
func.func @main(%arg0: index, %arg1: index) -> index {
  %0 = arith.addi %arg0, %arg1 : index
  %1 = arith.subi %0, %arg0 : index
  return %1 : index
}

// -----

// FIRES: add-subtracted
// CHECK: return %arg0
func.func @main(%arg0: index, %arg1: index) -> index {
  %0 = arith.subi %arg0, %arg1 : index
  %1 = arith.addi %0, %arg1 : index
  return %1 : index
}

// -----

// (x - y) + x is not y.
// SILENT: add-subtracted
// CHECK: arith.subi
// CHECK: arith.addi
func.func @main(%arg0: index, %arg1: index) -> index {
  %0 = arith.subi %arg0, %arg1 : index
  %1 = arith.addi %0, %arg0 : index
  return %1 : index
}

// -----

// FIRES: fold-integer-cast
// CHECK: return %c-3, %c5_i32
func.func @main() -> (index, i32) {
  %cm3_i32 = arith.constant -3 : i32
  %c5_i8 = arith.constant 5 : i8
  %0 = arith.index_cast %cm3_i32 : i32 to index
  %1 = arith.extui %c5_i8 : i8 to i32
  return %0, %1 : index, i32
}

// -----

// The constant does not fit.
// SILENT: fold-integer-cast
// CHECK: arith.trunci
func.func @main() -> i8 {
  %c300_i32 = arith.constant 300 : i32
  %0 = arith.trunci %c300_i32 : i32 to i8
  return %0 : i8
}

// -----

// As an unsigned number, -1 is 255.
// SILENT: fold-integer-cast
// CHECK: arith.extui
func.func @main() -> i32 {
  %cm1_i8 = arith.constant -1 : i8
  %0 = arith.extui %cm1_i8 : i8 to i32
  return %0 : i32
}

// -----

// As a signed number, true is -1.
// SILENT: fold-integer-cast fold-truth-cast
// CHECK: arith.extsi
func.func @main() -> i32 {
  %true = arith.constant true
  %0 = arith.extsi %true : i1 to i32
  return %0 : i32
}

// -----

// FIRES: fold-truth-cast
// CHECK: return %c1_i64
func.func @main() -> i64 {
  %true = arith.constant true
  %0 = arith.extui %true : i1 to i64
  return %0 : i64
}

// -----

// FIRES: index-cast-round-trip
// CHECK: return %arg0
func.func @main(%arg0: index) -> index {
  %0 = arith.index_cast %arg0 : index to i64
  %1 = arith.index_cast %0 : i64 to index
  return %1 : index
}

// -----

// An i32 loses bits.
// SILENT: index-cast-round-trip
// CHECK: to i32
func.func @main(%arg0: index) -> index {
  %0 = arith.index_cast %arg0 : index to i32
  %1 = arith.index_cast %0 : i32 to index
  return %1 : index
}

// -----

// The second cast has another result type.
// SILENT: index-cast-round-trip
// CHECK: to i32
func.func @main(%arg0: i64) -> i32 {
  %0 = arith.index_cast %arg0 : i64 to index
  %1 = arith.index_cast %0 : index to i32
  return %1 : i32
}

// -----

// FIRES: fold-comparison
// CHECK: return %true, %false
func.func @main() -> (i1, i1) {
  %cm1 = arith.constant -1 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %0 = arith.cmpi slt, %cm1, %c2 : index
  %1 = arith.cmpi uge, %c1, %c2 : index
  return %0, %1 : i1, i1
}

// -----

// As an unsigned number, -1 is the largest number.
// SILENT: fold-comparison
// CHECK: arith.cmpi
func.func @main() -> i1 {
  %cm1 = arith.constant -1 : index
  %c2 = arith.constant 2 : index
  %0 = arith.cmpi ult, %cm1, %c2 : index
  return %0 : i1
}

// -----

// As a signed number, true is -1.
// SILENT: fold-comparison
// CHECK: arith.cmpi
func.func @main() -> i1 {
  %true = arith.constant true
  %false = arith.constant false
  %0 = arith.cmpi slt, %true, %false : i1
  return %0 : i1
}

// -----

// FIRES: compare-same
// CHECK: return %true, %false
func.func @main(%arg0: index) -> (i1, i1) {
  %0 = arith.cmpi sle, %arg0, %arg0 : index
  %1 = arith.cmpi ne, %arg0, %arg0 : index
  return %0, %1 : i1, i1
}

// -----

// FIRES: compare-size
// CHECK: return %true, %false
func.func @main(%arg0: tensor<?xf32>) -> (i1, i1) {
  %c0 = arith.constant 0 : index
  %c0_i64 = arith.constant 0 : i64
  %cm1_i64 = arith.constant -1 : i64
  %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
  %1 = arith.index_cast %0 : index to i64
  %2 = arith.cmpi sge, %1, %c0_i64 : i64
  %3 = arith.cmpi eq, %1, %cm1_i64 : i64
  return %2, %3 : i1, i1
}

// -----

// A size may be 0.
// SILENT: compare-size
// CHECK: arith.cmpi
func.func @main(%arg0: tensor<?xf32>) -> i1 {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
  %1 = arith.cmpi sgt, %0, %c0 : index
  return %1 : i1
}

// -----

// As an unsigned number, -1 is above every size.
// SILENT: compare-size
// CHECK: arith.cmpi
func.func @main(%arg0: tensor<?xf32>) -> i1 {
  %c0 = arith.constant 0 : index
  %cm1 = arith.constant -1 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
  %1 = arith.cmpi ugt, %0, %cm1 : index
  return %1 : i1
}

// -----

// A size may be negative as an i8.
// SILENT: compare-size
// CHECK: arith.cmpi
func.func @main(%arg0: tensor<?xf32>) -> i1 {
  %c0 = arith.constant 0 : index
  %c0_i8 = arith.constant 0 : i8
  %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
  %1 = arith.index_cast %0 : index to i8
  %2 = arith.cmpi sge, %1, %c0_i8 : i8
  return %2 : i1
}

// -----

// An empty says nothing about its operand.
// SILENT: compare-size
// CHECK: arith.cmpi
func.func @main(%arg0: index) -> i1 {
  %c0 = arith.constant 0 : index
  %0 = tensor.empty(%arg0) : tensor<?xf32>
  %1 = tensor.dim %0, %c0 : tensor<?xf32>
  %2 = arith.cmpi sge, %1, %c0 : index
  return %2 : i1
}

// -----

// FIRES: apply-affine-map fold-integers
// CHECK: return %c9, %c3, %c11 :
func.func @main() -> (index, index, index) {
  %c2 = arith.constant 2 : index
  %cm1 = arith.constant -1 : index
  %c7 = arith.constant 7 : index
  %c5 = arith.constant 5 : index
  %c4 = arith.constant 4 : index
  %0 = affine.apply affine_map<(i, j) -> (i * 4 + j mod 3 - 1)>(%c2, %cm1)
  %1 = affine.min affine_map<(i, j) -> (i, j ceildiv 2)>(%c7, %c5)
  %2 = affine.max affine_map<(i) -> (i, 11)>(%c4)
  return %0, %1, %2 : index, index, index
}

// -----

// FIRES: apply-affine-map drop-unit
// CHECK: return %arg0
func.func @main(%arg0: index) -> index {
  %c0 = arith.constant 0 : index
  %0 = affine.apply affine_map<(i, j) -> (i + j)>(%arg0, %c0)
  return %0 : index
}

// -----

// The op stays affine.
// FIRES: apply-affine-map
// CHECK: affine.apply
func.func @main(%arg0: index, %arg1: index) -> index {
  %0 = affine.apply affine_map<(i, j) -> (i + j)>(%arg0, %arg1)
  return %0 : index
}

// -----

// The op has overflow flags.
// SILENT: fold-integers drop-unit
// CHECK: arith.addi
func.func @main() -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = arith.addi %c1, %c0 overflow<nsw> : index
  return %0 : index
}

// -----

// 0 absorbs a product, and not an or.
// SILENT: absorb
// CHECK: return %arg0
func.func @main(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %0 = arith.ori %n, %c0 : index
  return %0 : index
}

// -----

// The operands differ.
// SILENT: subtract-self subtract-added compare-same
// CHECK: arith.cmpi
func.func @main(%n: index, %m: index) -> i1 {
  %c1 = arith.constant 1 : index
  %0 = arith.addi %n, %c1 : index
  %1 = arith.subi %0, %m : index
  %2 = arith.cmpi slt, %1, %n : index
  return %2 : i1
}

// -----

// The sum overflows an index.
// SILENT: fold-integers
// CHECK: arith.addi
func.func @main() -> index {
  %c1 = arith.constant 1 : index
  %c9223372036854775807 = arith.constant 9223372036854775807 : index
  %0 = arith.addi %c9223372036854775807, %c1 : index
  return %0 : index
}

// -----

// The constant is above some sizes.
// SILENT: compare-size
// CHECK: arith.cmpi
func.func @main(%a: tensor<?xf32>) -> i1 {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %0 = tensor.dim %a, %c0 : tensor<?xf32>
  %1 = arith.cmpi sge, %0, %c2 : index
  return %1 : i1
}

// -----

// The source is not an i1.
// SILENT: fold-truth-cast
// CHECK: arith.extui
func.func @main() -> i32 {
  %0 = arith.constant -1 : i8
  %1 = arith.extui %0 : i8 to i32
  return %1 : i32
}

// -----

// A size may be 1 or not.
// SILENT: compare-size
// CHECK: arith.cmpi
func.func @main(%a: tensor<?xf32>) -> i1 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = tensor.dim %a, %c0 : tensor<?xf32>
  %1 = arith.cmpi ne, %0, %c1 : index
  return %1 : i1
}

// -----

// As a signed number, true is -1.
// SILENT: drop-unit
// CHECK: arith.divsi
func.func @main(%a: i1, %cond: i1, %other: i1) -> i1 {
  %r = scf.if %cond -> i1 {
    %0 = arith.constant true
    %1 = arith.divsi %a, %0 : i1
    scf.yield %1 : i1
  } else {
    scf.yield %other : i1
  }
  return %r : i1
}

// -----

// Constants of this width are not in the table `max-signed-value`.
// SILENT: subtract-self
// CHECK: arith.subi
func.func @main(%arg0: i4) -> i4 {
  %0 = arith.subi %arg0, %arg0 : i4
  return %0 : i4
}

// -----

// The index drops the upper bits.
// SILENT: index-cast-round-trip
// NOT-RUN: it has no i128
// CHECK-COUNT-2: arith.index_cast
func.func @main(%arg0: i128) -> i128 {
  %0 = arith.index_cast %arg0 : i128 to index
  %1 = arith.index_cast %0 : index to i128
  return %1 : i128
}
