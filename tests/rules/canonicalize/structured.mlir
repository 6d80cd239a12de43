// FIRES: unread-destination
// CHECK-NOT: arith.addf
// CHECK: arith.negf
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg1, %arg2 : tensor<4xf32>, tensor<4xf32>) outs(%0 : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.addf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<4xf32>) outs(%1 : tensor<4xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// -----

// The body reads the destination.
// SILENT: unread-destination
// CHECK: outs(%arg1
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<4xf32>) outs(%arg1 : tensor<4xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// Only the diagonal is written.
// SILENT: unread-destination
// CHECK: outs(%arg1
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<4xf32>) outs(%arg1 : tensor<4x4xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}

// -----

// FIRES: unused-input
// CHECK: ins(%arg0 : tensor<4xf32>)
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0, %arg1 : tensor<4xf32>, tensor<4xf32>) outs(%0 : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// The input alone gives a loop its trip count.
// FIRES: unused-input
// CHECK: ins(%arg0
func.func @main(%arg0: tensor<3xf32>, %arg1: tensor<f32>) -> tensor<f32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
                      iterator_types = ["reduction"]}
      ins(%arg0 : tensor<3xf32>) outs(%arg1 : tensor<f32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %out, %out : f32
    linalg.yield %r : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

// FIRES: repeated-input
// CHECK: ins(%arg0 : tensor<4xf32>)
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0, %arg0 : tensor<4xf32>, tensor<4xf32>) outs(%0 : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.addf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// FIRES: needless-step
// COUNTS: math.exp=1 math.sin=0
func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%a : tensor<4xf32>) {
  ^bb0(%x: f32):
    %first = math.exp %x : f32
    %second = math.exp %x : f32
    %unused = math.sin %x : f32
    %r = arith.addf %first, %second : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// An unknown attribute.
// SILENT: needless-step
// COUNTS: math.sin=1
func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%a : tensor<4xf32>) attrs = {note} {
  ^bb0(%x: f32):
    %unused = math.sin %x : f32
    %r = math.exp %x : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// The maps differ.
// SILENT: repeated-input needless-step
// CHECK: ins(%arg0, %arg0
func.func @main(%arg0: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = tensor.empty() : tensor<3x3xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg0, %arg0 : tensor<3x3xf32>, tensor<3x3xf32>) outs(%0 : tensor<3x3xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.addf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<3x3xf32>
  return %1 : tensor<3x3xf32>
}

// -----

// FIRES: single-result
// CHECK-NOT: math.absf
// CHECK: return
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = tensor.empty() : tensor<4xf32>
  %2, %3 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<4xf32>) outs(%0, %1 : tensor<4xf32>, tensor<4xf32>) {
  ^bb0(%a: f32, %out: f32, %other: f32):
    %r = arith.negf %a : f32
    %s = math.absf %a : f32
    linalg.yield %r, %s : f32, f32
  } -> (tensor<4xf32>, tensor<4xf32>)
  return %2 : tensor<4xf32>
}

// -----

// Each result needs the other.
// SILENT: single-result
// CHECK: -> (tensor<4xf32>, tensor<4xf32>)
func.func @main(%arg0: tensor<4x3xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>) -> tensor<4xf32> {
  %0, %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
                      iterator_types = ["parallel", "reduction"]}
      ins(%arg0 : tensor<4x3xf32>) outs(%arg1, %arg2 : tensor<4xf32>, tensor<4xf32>) {
  ^bb0(%a: f32, %out: f32, %other: f32):
    %r = arith.addf %a, %other : f32
    %s = arith.mulf %a, %out : f32
    linalg.yield %r, %s : f32, f32
  } -> (tensor<4xf32>, tensor<4xf32>)
  return %0 : tensor<4xf32>
}

// -----

// FIRES: identity-copy
// CHECK: return %arg0
func.func @main(%arg0: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
  %1 = tensor.empty(%0) : tensor<?xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<?xf32>) outs(%1 : tensor<?xf32>) {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> tensor<?xf32>
  return %2 : tensor<?xf32>
}

// -----

// A transpose of a square has its type.
// SILENT: identity-copy unit-move-is-reshape
// CHECK: linalg.transpose
func.func @main(%arg0: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = tensor.empty() : tensor<3x3xf32>
  %1 = linalg.transpose ins(%arg0 : tensor<3x3xf32>) outs(%0 : tensor<3x3xf32>) permutation = [1, 0]
  return %1 : tensor<3x3xf32>
}

// -----

// A generic that only copies keeps an unknown attribute: it may ask for that copy.
// SILENT: identity-copy
// CHECK: tuned
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<4xf32>) outs(%0 : tensor<4xf32>) attrs = {tuned} {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// A named copy with an attribute is there on purpose.
// SILENT: identity-copy
// CHECK: tuned
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.copy {tuned} ins(%arg0 : tensor<4xf32>) outs(%arg1 : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// FIRES: unchanged-output
// CHECK: return %arg0
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      outs(%arg0 : tensor<4xf32>) {
  ^bb0(%out: f32):
    linalg.yield %out : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// FIRES: unit-move-is-reshape
// CHECK-NOT: linalg
// CHECK: return
func.func @main(%arg0: tensor<1x3x4xf32>, %arg1: tensor<3xf32>) -> (tensor<3x1x4xf32>, tensor<1x3xf32>) {
  %0 = tensor.empty() : tensor<3x1x4xf32>
  %1 = linalg.transpose ins(%arg0 : tensor<1x3x4xf32>) outs(%0 : tensor<3x1x4xf32>) permutation = [1, 0, 2]
  %2 = tensor.empty() : tensor<1x3xf32>
  %3 = linalg.broadcast ins(%arg1 : tensor<3xf32>) outs(%2 : tensor<1x3xf32>) dimensions = [0]
  return %1, %3 : tensor<3x1x4xf32>, tensor<1x3xf32>
}

// -----

// The broadcast repeats elements.
// SILENT: unit-move-is-reshape
// CHECK: linalg.broadcast
func.func @main(%arg0: tensor<3xf32>) -> tensor<2x3xf32> {
  %0 = tensor.empty() : tensor<2x3xf32>
  %1 = linalg.broadcast ins(%arg0 : tensor<3xf32>) outs(%0 : tensor<2x3xf32>) dimensions = [0]
  return %1 : tensor<2x3xf32>
}

// -----

// FIRES: yield-is-fill
// CHECK: linalg.fill ins(%arg0
func.func @main(%arg0: f32) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      outs(%0 : tensor<4xf32>) {
  ^bb0(%out: f32):
    linalg.yield %arg0 : f32
  } -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// FLAGS: --cost latency
// FIRES: lookup-is-input
// CHECK: ins(%arg0
// CHECK-NOT: tensor.extract
func.func @main(%arg0: tensor<?x1xf32>) -> tensor<?x4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?x1xf32>
  %1 = tensor.empty(%0) : tensor<?x4xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      outs(%1 : tensor<?x4xf32>) {
  ^bb0(%out: f32):
    %row = linalg.index 0 : index
    %unit = arith.cmpi eq, %0, %c1 : index
    %at = arith.select %unit, %c0, %row : index
    %r = tensor.extract %arg0[%at, %c0] : tensor<?x1xf32>
    linalg.yield %r : f32
  } -> tensor<?x4xf32>
  return %2 : tensor<?x4xf32>
}

// -----

// The tensor may have one row for many.
// SILENT: lookup-is-input
// CHECK: tensor.extract
func.func @main(%arg0: tensor<?x1xf32>, %arg1: index) -> tensor<?x4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?x1xf32>
  %1 = tensor.empty(%arg1) : tensor<?x4xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      outs(%1 : tensor<?x4xf32>) {
  ^bb0(%out: f32):
    %row = linalg.index 0 : index
    %unit = arith.cmpi eq, %0, %c1 : index
    %at = arith.select %unit, %c0, %row : index
    %r = tensor.extract %arg0[%at, %c0] : tensor<?x1xf32>
    linalg.yield %r : f32
  } -> tensor<?x4xf32>
  return %2 : tensor<?x4xf32>
}

// -----

// The size is tested for 2.
// SILENT: lookup-is-input
// CHECK: tensor.extract
func.func @main(%arg0: tensor<?x1xf32>) -> tensor<?x4xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?x1xf32>
  %1 = tensor.empty(%0) : tensor<?x4xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      outs(%1 : tensor<?x4xf32>) {
  ^bb0(%out: f32):
    %row = linalg.index 0 : index
    %unit = arith.cmpi eq, %0, %c2 : index
    %at = arith.select %unit, %c0, %row : index
    %r = tensor.extract %arg0[%at, %c0] : tensor<?x1xf32>
    linalg.yield %r : f32
  } -> tensor<?x4xf32>
  return %2 : tensor<?x4xf32>
}

// -----

// The column is not 0.
// SILENT: lookup-is-input
// CHECK: tensor.extract
func.func @main(%arg0: tensor<3x2xf32>) -> tensor<3x4xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.empty() : tensor<3x4xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      outs(%0 : tensor<3x4xf32>) {
  ^bb0(%out: f32):
    %row = linalg.index 0 : index
    %r = tensor.extract %arg0[%row, %c1] : tensor<3x2xf32>
    linalg.yield %r : f32
  } -> tensor<3x4xf32>
  return %1 : tensor<3x4xf32>
}

// -----

// Only the unused input gives the trip count.
// FIRES: unused-input
// CHECK: ins(%arg0
func.func @main(%a: tensor<?xf32>, %d: tensor<f32>) -> tensor<f32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%a : tensor<?xf32>) outs(%d : tensor<f32>) {
  ^bb0(%x: f32, %o: f32):
    %s = arith.addf %o, %o : f32
    linalg.yield %s : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

// An unknown attribute.
// SILENT: unused-input repeated-input
// CHECK: ins(%arg0, %arg0
func.func @main(%a: tensor<2xf32>, %d: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a, %a : tensor<2xf32>, tensor<2xf32>) outs(%d : tensor<2xf32>) attrs = {note} {
  ^bb0(%x: f32, %y: f32, %o: f32):
    %s = arith.negf %x : f32
    linalg.yield %s : f32
  } -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// A named op keeps its two inputs.
// SILENT: repeated-input unused-input
// CHECK: linalg.mul
func.func @main(%a: tensor<2xf32>, %d: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.mul ins(%a, %a : tensor<2xf32>, tensor<2xf32>) outs(%d : tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// An unknown attribute.
// SILENT: single-result
// CHECK: :2 = linalg.generic
func.func @main(%a: tensor<2xf32>, %d: tensor<2xf32>) -> tensor<2xf32> {
  %0:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<2xf32>) outs(%d, %d : tensor<2xf32>, tensor<2xf32>) attrs = {note} {
  ^bb0(%x: f32, %o: f32, %q: f32):
    linalg.yield %x, %x : f32, f32
  } -> (tensor<2xf32>, tensor<2xf32>)
  return %0#0 : tensor<2xf32>
}

// -----

// The copy adds an encoding.
// SILENT: identity-copy unit-move-is-reshape
// CHECK: linalg.generic
func.func @main(%a: tensor<2xf32>, %d: tensor<2xf32, "e">) -> tensor<2xf32, "e"> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<2xf32>) outs(%d : tensor<2xf32, "e">) {
  ^bb0(%x: f32, %o: f32):
    linalg.yield %x : f32
  } -> tensor<2xf32, "e">
  return %0 : tensor<2xf32, "e">
}

// -----

// Only the diagonal is copied.
// SILENT: identity-copy unchanged-output
// CHECK: linalg.generic
func.func @main(%a: tensor<2x2xf32>, %d: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<2x2xf32>) outs(%d : tensor<2x2xf32>) {
  ^bb0(%x: f32, %o: f32):
    linalg.yield %x : f32
  } -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// -----

// With no iteration of the second loop, nothing is copied.
// SILENT: identity-copy
// CHECK: linalg.generic
func.func @main(%a: tensor<2xf32>, %b: tensor<?xf32>, %d: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a, %b : tensor<2xf32>, tensor<?xf32>) outs(%d : tensor<2xf32>) {
  ^bb0(%x: f32, %y: f32, %o: f32):
    linalg.yield %x : f32
  } -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// An unknown attribute.
// SILENT: unchanged-output
// CHECK: linalg.generic
func.func @main(%d: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%d : tensor<2xf32>) attrs = {note} {
  ^bb0(%o: f32):
    linalg.yield %o : f32
  } -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// The two outputs are swapped.
// SILENT: unchanged-output single-result
// CHECK: linalg.generic
func.func @main(%a: tensor<2xf32>, %d: tensor<2xf32>) -> tensor<2xf32> {
  %0:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%a, %d : tensor<2xf32>, tensor<2xf32>) {
  ^bb0(%o: f32, %q: f32):
    linalg.yield %q, %o : f32, f32
  } -> (tensor<2xf32>, tensor<2xf32>)
  return %0#0 : tensor<2xf32>
}

// -----

// Only the diagonal is filled.
// SILENT: yield-is-fill
// CHECK: linalg.generic
func.func @main(%d: tensor<2x2xf32>, %p: f32) -> tensor<2x2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      outs(%d : tensor<2x2xf32>) {
  ^bb0(%o: f32):
    linalg.yield %p : f32
  } -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// -----

// An unknown attribute.
// SILENT: yield-is-fill
// CHECK: linalg.generic
func.func @main(%d: tensor<2xf32>, %p: f32) -> tensor<2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%d : tensor<2xf32>) attrs = {note} {
  ^bb0(%o: f32):
    linalg.yield %p : f32
  } -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// What is yielded is an element, and no scalar from outside.
// SILENT: yield-is-fill
// CHECK: linalg.broadcast
func.func @main(%a: tensor<f32>, %d: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.broadcast ins(%a : tensor<f32>) outs(%d : tensor<2xf32>) dimensions = [0]
  return %0 : tensor<2xf32>
}

// -----

// A size is dynamic.
// SILENT: unit-move-is-reshape
// CHECK: linalg.transpose
func.func @main(%a: tensor<1x?xf32>, %d: tensor<?x1xf32>) -> tensor<?x1xf32> {
  %0 = linalg.transpose ins(%a : tensor<1x?xf32>) outs(%d : tensor<?x1xf32>) permutation = [1, 0]
  return %0 : tensor<?x1xf32>
}

// -----

// There is no element.
// SILENT: unit-move-is-reshape
// CHECK: return
func.func @main(%a: tensor<1x0xf32>, %d: tensor<0x1xf32>) -> tensor<0x1xf32> {
  %0 = linalg.transpose ins(%a : tensor<1x0xf32>) outs(%d : tensor<0x1xf32>) permutation = [1, 0]
  return %0 : tensor<0x1xf32>
}

// -----

// The body asserts.
// SILENT: identity-copy
// CHECK: cf.assert
func.func @main(%a: tensor<2xf32>, %d: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<2xf32>) outs(%d : tensor<2xf32>) {
  ^bb0(%x: f32, %o: f32):
    %t = arith.cmpf ord, %x, %x : f32
    cf.assert %t, "a number"
    linalg.yield %x : f32
  } -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// The body asserts.
// SILENT: unchanged-output
// CHECK: cf.assert
func.func @main(%a: tensor<2xf32>, %d: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<2xf32>) outs(%d : tensor<2xf32>) {
  ^bb0(%x: f32, %o: f32):
    %t = arith.cmpf ord, %x, %x : f32
    cf.assert %t, "a number"
    linalg.yield %o : f32
  } -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// The body asserts.
// SILENT: yield-is-fill
// CHECK: cf.assert
func.func @main(%a: tensor<2xf32>, %d: tensor<2xf32>, %p: f32) -> tensor<2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<2xf32>) outs(%d : tensor<2xf32>) {
  ^bb0(%x: f32, %o: f32):
    %t = arith.cmpf ord, %x, %x : f32
    cf.assert %t, "a number"
    linalg.yield %p : f32
  } -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// The body reads its input.
// SILENT: unused-input
// CHECK: ins(%arg0
func.func @main(%a: tensor<2xf32>, %d: tensor<f32>) -> tensor<f32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%a : tensor<2xf32>) outs(%d : tensor<f32>) {
  ^bb0(%x: f32, %o: f32):
    %s = arith.addf %x, %o : f32
    linalg.yield %s : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

// A pooling op needs the window that its body ignores.
// SILENT: unused-input
// CHECK: linalg.pooling_nwc_sum
func.func @main(%a: tensor<1x3x1xf32>, %w: tensor<2xf32>, %d: tensor<1x2x1xf32>) -> tensor<1x2x1xf32> {
  %0 = linalg.pooling_nwc_sum ins(%a, %w : tensor<1x3x1xf32>, tensor<2xf32>) outs(%d : tensor<1x2x1xf32>) -> tensor<1x2x1xf32>
  return %0 : tensor<1x2x1xf32>
}

// -----

// The op yields its output, and not its input.
// SILENT: identity-copy
// CHECK: return %arg1
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<4xf32>) outs(%arg1 : tensor<4xf32>) {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %out : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// Only one of the two outputs is unchanged. Its result, unlike the pair, may be that output.
// FLAGS: --without single-result
// SILENT: unchanged-output
// CHECK: linalg.generic
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %0:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                        iterator_types = ["parallel"]}
      ins(%arg0 : tensor<4xf32>) outs(%arg1, %arg2 : tensor<4xf32>, tensor<4xf32>) {
  ^bb0(%a: f32, %first: f32, %second: f32):
    linalg.yield %first, %a : f32, f32
  } -> (tensor<4xf32>, tensor<4xf32>)
  return %0#0, %0#1 : tensor<4xf32>, tensor<4xf32>
}

// -----

// A static reshape takes neither a dynamic source nor a dynamic result.
// FLAGS: --without casts
// SILENT: unit-move-is-reshape
// COUNTS: tensor.expand_shape=0
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<4xf32>, %arg2: tensor<1x?xf32>) -> (tensor<1x4xf32>, tensor<1x?xf32>) {
  %0 = tensor.empty() : tensor<1x4xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<?xf32>) outs(%0 : tensor<1x4xf32>) {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> tensor<1x4xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg1 : tensor<4xf32>) outs(%arg2 : tensor<1x?xf32>) {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> tensor<1x?xf32>
  return %1, %2 : tensor<1x4xf32>, tensor<1x?xf32>
}

// -----

// The tensor is longer than the loop, which an input must not be.
// SILENT: lookup-is-input
// CHECK: tensor.extract
func.func @main(%arg0: tensor<6xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      outs(%arg1 : tensor<4xf32>) {
  ^bb0(%out: f32):
    %at = linalg.index 0 : index
    %r = tensor.extract %arg0[%at] : tensor<6xf32>
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// The number that is tested for 1 is not the trip count.
// SILENT: lookup-is-input
// CHECK: tensor.extract
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>, %arg2: index) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      outs(%arg1 : tensor<4xf32>) {
  ^bb0(%out: f32):
    %row = linalg.index 0 : index
    %unit = arith.cmpi eq, %arg2, %c1 : index
    %at = arith.select %unit, %c0, %row : index
    %r = tensor.extract %arg0[%at] : tensor<4xf32>
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// The op reduces, so its result does not give the trip count of every loop.
// SILENT: lookup-is-input
// CHECK: tensor.extract
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>, %arg2: tensor<2x3xf32>) -> tensor<2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                      iterator_types = ["parallel", "reduction"]}
      ins(%arg2 : tensor<2x3xf32>) outs(%arg1 : tensor<2xf32>) {
  ^bb0(%a: f32, %out: f32):
    %at = linalg.index 0 : index
    %x = tensor.extract %arg0[%at] : tensor<2xf32>
    %y = arith.mulf %a, %x : f32
    %r = arith.addf %y, %out : f32
    linalg.yield %r : f32
  } -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// A named op keeps its name.
// SILENT: needless-step
// CHECK: linalg.map
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.map ins(%arg0 : tensor<4xf32>) outs(%arg0 : tensor<4xf32>) (%a: f32, %out: f32) {
    %unused = math.sin %a : f32
    %r = math.exp %a : f32
    linalg.yield %r : f32
  }
  return %0 : tensor<4xf32>
}

// -----

// The copy only makes a size static.
// FIRES: identity-copy
// CHECK: tensor.cast %arg0
// COUNTS: linalg.generic=0
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<?xf32>) outs(%arg1 : tensor<4xf32>) {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}
