// FIRES: dim-of-sized
// CHECK: return %arg0, %arg2
func.func @main(%arg0: index, %arg1: tensor<8xf32>, %arg2: index) -> (index, index) {
  %c0 = arith.constant 0 : index
  %0 = tensor.empty(%arg0) : tensor<?xf32>
  %1 = tensor.dim %0, %c0 : tensor<?xf32>
  %2 = tensor.extract_slice %arg1[0] [%arg2] [1] : tensor<8xf32> to tensor<?xf32>
  %3 = tensor.dim %2, %c0 : tensor<?xf32>
  return %1, %3 : index, index
}

// -----

// The dropped dimension does not count.
// FIRES: dim-of-sized
// CHECK: return %arg1
func.func @main(%arg0: tensor<4x8xf32>, %arg1: index) -> index {
  %c0 = arith.constant 0 : index
  %0 = tensor.extract_slice %arg0[0, 0] [1, %arg1] [1, 1] : tensor<4x8xf32> to tensor<?xf32>
  %1 = tensor.dim %0, %c0 : tensor<?xf32>
  return %1 : index
}

// -----

// FIRES: dim-of-shaped
// CHECK-NOT: linalg
// CHECK: tensor.dim %arg1
func.func @main(%arg0: f32, %arg1: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %0 = linalg.fill ins(%arg0 : f32) outs(%arg1 : tensor<?xf32>) -> tensor<?xf32>
  %1 = tensor.dim %0, %c0 : tensor<?xf32>
  %2 = tensor.empty(%1) : tensor<?xf32>
  %3 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%0 : tensor<?xf32>) outs(%2 : tensor<?xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<?xf32>
  %4 = tensor.dim %3, %c0 : tensor<?xf32>
  return %4 : index
}

// -----

// The result is shaped like the destination, not the part.
// FIRES: dim-of-shaped
// CHECK: tensor.dim %arg1
func.func @main(%arg0: tensor<1xf32>, %arg1: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %0 = tensor.insert_slice %arg0 into %arg1[0] [1] [1] : tensor<1xf32> into tensor<?xf32>
  %1 = tensor.dim %0, %c0 : tensor<?xf32>
  return %1 : index
}

// -----

// FIRES: dim-within
// CHECK-NOT: linalg
// CHECK: return
func.func @main(%arg0: tensor<?xf32>, %arg1: i1) -> index {
  %c0 = arith.constant 0 : index
  %0 = scf.if %arg1 -> index {
    %1 = tensor.dim %arg0, %c0 : tensor<?xf32>
    %2 = tensor.empty(%1) : tensor<?xf32>
    %3 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                        iterator_types = ["parallel"]}
        ins(%arg0 : tensor<?xf32>) outs(%2 : tensor<?xf32>) {
    ^bb0(%a: f32, %out: f32):
      %r = arith.negf %a : f32
      linalg.yield %r : f32
    } -> tensor<?xf32>
    %4 = tensor.dim %3, %c0 : tensor<?xf32>
    scf.yield %4 : index
  } else {
    scf.yield %c0 : index
  }
  return %0 : index
}

// -----

// FIRES: dim-of-if
// CHECK-NOT: scf.if
// CHECK: tensor.dim %arg0
func.func @main(%arg0: tensor<?xf32>, %arg1: i1) -> index {
  %c0 = arith.constant 0 : index
  %0 = scf.if %arg1 -> tensor<?xf32> {
    scf.yield %arg0 : tensor<?xf32>
  } else {
    %1 = tensor.cast %arg0 : tensor<?xf32> to tensor<?xf32>
    %2 = tensor.cast %1 : tensor<?xf32> to tensor<?xf32>
    scf.yield %2 : tensor<?xf32>
  }
  %3 = tensor.dim %0, %c0 : tensor<?xf32>
  return %3 : index
}

// -----

// The branches may differ.
// SILENT: dim-of-if
// CHECK: scf.if
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>, %arg2: i1) -> index {
  %c0 = arith.constant 0 : index
  %0 = scf.if %arg2 -> tensor<?xf32> {
    scf.yield %arg0 : tensor<?xf32>
  } else {
    scf.yield %arg1 : tensor<?xf32>
  }
  %1 = tensor.dim %0, %c0 : tensor<?xf32>
  return %1 : index
}

// -----

// FIRES: dim-of-select
// CHECK-NOT: arith.select
// CHECK: tensor.dim %arg0
func.func @main(%arg0: tensor<?xf32>, %arg1: i1) -> index {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
  %1 = tensor.empty(%0) : tensor<?xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<?xf32>) outs(%1 : tensor<?xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<?xf32>
  %3 = arith.select %arg1, %arg0, %2 : tensor<?xf32>
  %4 = tensor.dim %3, %c0 : tensor<?xf32>
  return %4 : index
}

// -----

// SILENT: dim-of-select
// CHECK: arith.select
func.func @main(%arg0: i1, %arg1: tensor<?xf32>, %arg2: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %0 = arith.select %arg0, %arg1, %arg2 : tensor<?xf32>
  %1 = tensor.dim %0, %c0 : tensor<?xf32>
  return %1 : index
}

// -----

// FIRES: dim-of-invariant-loop
// CHECK-NOT: scf.for
// CHECK: tensor.dim %arg1
func.func @main(%arg0: index, %arg1: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %arg0 step %c1 iter_args(%carried = %arg1) -> tensor<?xf32> {
    %1 = tensor.dim %carried, %c0 : tensor<?xf32>
    %2 = tensor.empty(%1) : tensor<?xf32>
    %3 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                        iterator_types = ["parallel"]}
        ins(%carried : tensor<?xf32>) outs(%2 : tensor<?xf32>) {
    ^bb0(%a: f32, %out: f32):
      %r = arith.negf %a : f32
      linalg.yield %r : f32
    } -> tensor<?xf32>
    scf.yield %3 : tensor<?xf32>
  }
  %4 = tensor.dim %0, %c0 : tensor<?xf32>
  return %4 : index
}

// -----

// FIRES: dim-of-resetting-loop
// CHECK: return %c4
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>, %arg2: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
  %1 = tensor.cast %arg1 : tensor<4xf32> to tensor<?xf32>
  %2 = scf.for %i = %c0 to %arg2 step %c1 iter_args(%carried = %0) -> tensor<?xf32> {
    scf.yield %1 : tensor<?xf32>
  }
  %3 = tensor.dim %2, %c0 : tensor<?xf32>
  return %3 : index
}

// -----

// The loop changes the size.
// SILENT: dim-of-invariant-loop dim-of-resetting-loop
// CHECK: scf.for
func.func @main(%arg0: index, %arg1: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_0 = arith.constant 0.0 : f32
  %0 = scf.for %i = %c0 to %arg0 step %c1 iter_args(%carried = %arg1) -> tensor<?xf32> {
    %1 = tensor.pad %carried low[1] high[0] {
    ^bb0(%i0: index):
      tensor.yield %c0_0 : f32
    } : tensor<?xf32> to tensor<?xf32>
    scf.yield %1 : tensor<?xf32>
  }
  %2 = tensor.dim %0, %c0 : tensor<?xf32>
  return %2 : index
}

// -----

// FIRES: dim-of-concat-axis
// CHECK-NOT: tensor.concat
// CHECK: arith.addi
func.func @main(%arg0: tensor<?x2xf32>, %arg1: tensor<3x2xf32>) -> index {
  %c0 = arith.constant 0 : index
  %0 = tensor.concat dim(0) %arg0, %arg1 : (tensor<?x2xf32>, tensor<3x2xf32>) -> tensor<?x2xf32>
  %1 = tensor.dim %0, %c0 : tensor<?x2xf32>
  return %1 : index
}

// -----

// FIRES: dim-of-concat
// CHECK-NOT: tensor.concat
// CHECK: tensor.dim %arg0
func.func @main(%arg0: tensor<2x?xf32>) -> index {
  %c1 = arith.constant 1 : index
  %0 = tensor.concat dim(0) %arg0, %arg0 : (tensor<2x?xf32>, tensor<2x?xf32>) -> tensor<4x?xf32>
  %1 = tensor.dim %0, %c1 : tensor<4x?xf32>
  return %1 : index
}

// -----

// FIRES: dim-of-pad
// CHECK-NOT: tensor.pad
// CHECK: arith.addi
func.func @main(%arg0: tensor<?xf32>, %arg1: f32) -> index {
  %c0 = arith.constant 0 : index
  %0 = tensor.pad %arg0 low[1] high[2] {
  ^bb0(%i0: index):
    tensor.yield %arg1 : f32
  } : tensor<?xf32> to tensor<?xf32>
  %1 = tensor.dim %0, %c0 : tensor<?xf32>
  return %1 : index
}

// -----

// FIRES: dim-of-collapse
// CHECK-NOT: collapse_shape
// CHECK: arith.muli
func.func @main(%arg0: tensor<2x?x3x4xf32>) -> index {
  %c1 = arith.constant 1 : index
  %0 = tensor.collapse_shape %arg0 [[0], [1, 2, 3]] : tensor<2x?x3x4xf32> into tensor<2x?xf32>
  %1 = tensor.dim %0, %c1 : tensor<2x?xf32>
  return %1 : index
}

// -----

// FIRES: dim-of-reshape
// CHECK-NOT: tensor.reshape
// CHECK: tensor.dim %arg0
func.func @main(%arg0: tensor<?x2xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?x2xf32>
  %1 = tensor.from_elements %c2, %0 : tensor<2xindex>
  %2 = tensor.reshape %arg0(%1) : (tensor<?x2xf32>, tensor<2xindex>) -> tensor<2x?xf32>
  %3 = tensor.dim %2, %c1 : tensor<2x?xf32>
  return %3 : index
}

// -----

// An scf.forall keeps the sizes of its outputs.
// FLAGS: --without one-trip-region
// FIRES: dim-of-shaped
// CHECK-NOT: scf.forall
// CHECK: tensor.dim %arg0
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<1xf32>) -> index {
  %c0 = arith.constant 0 : index
  %0 = scf.forall (%i) in (1) shared_outs(%shared = %arg0) -> tensor<?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %arg1 into %shared[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
    }
  }
  %1 = tensor.dim %0, %c0 : tensor<?xf32>
  return %1 : index
}

// -----

// FIRES: dim-of-sized
// CHECK-NOT: alloca
// CHECK: return %arg0
func.func @main(%arg0: index) -> index {
  %c0 = arith.constant 0 : index
  %0 = flow.tensor.alloca : tensor<?xf32>{%arg0}
  %1 = tensor.dim %0, %c0 : tensor<?xf32>
  return %1 : index
}

// -----

// FIRES: static-rank
// CHECK: return %c2
func.func @main(%arg0: tensor<?x2xf32>) -> index {
  %0 = tensor.rank %arg0 : tensor<?x2xf32>
  return %0 : index
}

// -----

// FIRES: dim-of-constant-axis
// CHECK: return %c5
func.func @main(%arg0: tensor<?x5xf32>) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = arith.addi %c0, %c1 : index
  %1 = tensor.dim %arg0, %0 : tensor<?x5xf32>
  return %1 : index
}

// -----

// There is no such axis, in dead code.
// SILENT: dim-of-constant-axis
// CHECK: tensor.dim
func.func @main(%arg0: tensor<?x5xf32>, %arg1: index) -> index {
  %c0 = arith.constant 0 : index
  %c12345 = arith.constant 12345 : index
  %c1 = arith.constant 1 : index
  %0 = arith.cmpi eq, %arg1, %c12345 : index
  %1 = scf.if %0 -> index {
    %2 = arith.addi %c1, %c1 : index
    %3 = tensor.dim %arg0, %2 : tensor<?x5xf32>
    scf.yield %3 : index
  } else {
    scf.yield %c0 : index
  }
  return %1 : index
}

// -----

// FIRES: dim-of-rebuilding-loop
// CHECK-NOT: scf.for
// CHECK: tensor.dim %arg0
func.func @main(%arg0: tensor<?xf32>, %arg1: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
  %1 = scf.for %i = %c0 to %arg1 step %c1 iter_args(%carried = %arg0) -> tensor<?xf32> {
    %2 = tensor.empty(%0) : tensor<?xf32>
    %3 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                        iterator_types = ["parallel"]}
        ins(%carried : tensor<?xf32>) outs(%2 : tensor<?xf32>) {
    ^bb0(%a: f32, %out: f32):
      %r = arith.negf %a : f32
      linalg.yield %r : f32
    } -> tensor<?xf32>
    scf.yield %3 : tensor<?xf32>
  }
  %4 = tensor.dim %1, %c0 : tensor<?xf32>
  return %4 : index
}

// -----

// The axis is negative, in dead code.
// SILENT: dim-of-constant-axis
// CHECK: tensor.dim
func.func @main(%a: tensor<?xf32>, %cond: i1, %other: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = scf.if %cond -> index {
    %0 = arith.subi %c0, %c1 : index
    %1 = tensor.dim %a, %0 : tensor<?xf32>
    scf.yield %1 : index
  } else {
    scf.yield %other : index
  }
  return %r : index
}

// -----

// The size is along the axis.
// SILENT: dim-of-concat
// CHECK: arith.addi
func.func @main(%a: tensor<?xf32>, %b: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %0 = tensor.concat dim(0) %a, %b : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  %1 = tensor.dim %0, %c0 : tensor<?xf32>
  return %1 : index
}

// -----

// The size is not along the axis.
// SILENT: dim-of-concat-axis
// CHECK: tensor.dim %arg0
func.func @main(%a: tensor<1x?xf32>) -> index {
  %c1 = arith.constant 1 : index
  %0 = tensor.concat dim(0) %a, %a : (tensor<1x?xf32>, tensor<1x?xf32>) -> tensor<2x?xf32>
  %1 = tensor.dim %0, %c1 : tensor<2x?xf32>
  return %1 : index
}

// -----

// The loop sets another size from outside.
// SILENT: dim-of-rebuilding-loop dim-of-resetting-loop
// CHECK: scf.for
func.func @main(%v: f32, %a: tensor<?xf32>, %n: index, %m: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %m step %c1 iter_args(%t = %a) -> tensor<?xf32> {
    %e = tensor.splat %v[%n] : tensor<?xf32>
    scf.yield %e : tensor<?xf32>
  }
  %1 = tensor.dim %0, %c0 : tensor<?xf32>
  return %1 : index
}

// -----

// The body uses the initial size, but yields a tensor of another.
// SILENT: dim-of-rebuilding-loop
// CHECK: scf.for
// CHECK: tensor.dim
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>, %arg2: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %arg0, %c0 : tensor<?xf32>
  %0 = scf.for %i = %c0 to %arg2 step %c1 iter_args(%x = %arg0) -> tensor<?xf32> {
    %part = tensor.extract_slice %x[0] [%n] [1] : tensor<?xf32> to tensor<?xf32>
    %next = tensor.concat dim(0) %part, %arg1 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %next : tensor<?xf32>
  }
  %1 = tensor.dim %0, %c0 : tensor<?xf32>
  return %1 : index
}

// -----

// The size is seen from the branch around the loop, and that view of it does not belong to the loop's body.
// SILENT: dim-of-rebuilding-loop
// CHECK: scf.if
func.func @main(%arg0: tensor<?xf32>, %arg1: f32, %arg2: index, %arg3: i1) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %n = tensor.dim %arg0, %c0 : tensor<?xf32>
  %result = scf.if %arg3 -> tensor<?xf32> {
    %next = tensor.splat %arg1[%n] : tensor<?xf32>
    %0 = scf.for %i = %c0 to %arg2 step %c1 iter_args(%x = %arg0) -> tensor<?xf32> {
      scf.yield %next : tensor<?xf32>
    }
    scf.yield %0 : tensor<?xf32>
  } else {
    scf.yield %arg0 : tensor<?xf32>
  }
  return %result : tensor<?xf32>
}

// -----

// The listed sizes are those of the static reshape. Those of the dynamic one are not known.
// SILENT: dim-of-reshape
// CHECK: tensor.dim
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<2xindex>) -> (tensor<1x4xf32>, index) {
  %c0 = arith.constant 0 : index
  %0 = arith.constant dense<[1, 4]> : tensor<2xindex>
  %1 = tensor.reshape %arg0(%0) : (tensor<4xf32>, tensor<2xindex>) -> tensor<1x4xf32>
  %2 = tensor.reshape %arg0(%arg1) : (tensor<4xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %3 = tensor.dim %2, %c0 : tensor<?x?xf32>
  return %1, %3 : tensor<1x4xf32>, index
}
