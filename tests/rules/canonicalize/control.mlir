// FIRES: constant-branch if-true
// CHECK-NOT: scf.if
// CHECK: arith.negf
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %true = arith.constant true
  %0 = scf.if %true -> tensor<4xf32> {
    %1 = tensor.empty() : tensor<4xf32>
    %2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                        iterator_types = ["parallel"]}
        ins(%arg0 : tensor<4xf32>) outs(%1 : tensor<4xf32>) {
    ^bb0(%a: f32, %out: f32):
      %r = arith.negf %a : f32
      linalg.yield %r : f32
    } -> tensor<4xf32>
    scf.yield %2 : tensor<4xf32>
  } else {
    scf.yield %arg0 : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// -----

// FIRES: constant-branch if-false
// CHECK: return %arg0
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = arith.cmpi eq, %c1, %c2 : index
  %1 = scf.if %0 -> tensor<4xf32> {
    %2 = tensor.empty() : tensor<4xf32>
    %3 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                        iterator_types = ["parallel"]}
        ins(%arg0 : tensor<4xf32>) outs(%2 : tensor<4xf32>) {
    ^bb0(%a: f32, %out: f32):
      %r = arith.negf %a : f32
      linalg.yield %r : f32
    } -> tensor<4xf32>
    scf.yield %3 : tensor<4xf32>
  } else {
    scf.yield %arg0 : tensor<4xf32>
  }
  return %1 : tensor<4xf32>
}

// -----

// SILENT: constant-branch if-same
// CHECK: scf.if
func.func @main(%arg0: tensor<4xf32>, %arg1: i1) -> tensor<4xf32> {
  %0 = scf.if %arg1 -> tensor<4xf32> {
    %1 = tensor.empty() : tensor<4xf32>
    %2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                        iterator_types = ["parallel"]}
        ins(%arg0 : tensor<4xf32>) outs(%1 : tensor<4xf32>) {
    ^bb0(%a: f32, %out: f32):
      %r = arith.negf %a : f32
      linalg.yield %r : f32
    } -> tensor<4xf32>
    scf.yield %2 : tensor<4xf32>
  } else {
    scf.yield %arg0 : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// -----

// FIRES: if-same
// CHECK: return %arg0
func.func @main(%arg0: tensor<4xf32>, %arg1: i1) -> tensor<4xf32> {
  %0 = scf.if %arg1 -> tensor<4xf32> {
    scf.yield %arg0 : tensor<4xf32>
  } else {
    scf.yield %arg0 : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// -----

// FIRES: constant-select
// CHECK: return %arg0, %arg1
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %true = arith.constant true
  %false = arith.constant false
  %0 = arith.select %true, %arg0, %arg1 : tensor<4xf32>
  %1 = arith.select %false, %arg0, %arg1 : tensor<4xf32>
  return %0, %1 : tensor<4xf32>, tensor<4xf32>
}

// -----

// FIRES: select-same
// CHECK: return %arg1
func.func @main(%arg0: i1, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.select %arg0, %arg1, %arg1 : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// FIRES: true-assert
// CHECK-NOT: cf.assert
// CHECK: return
func.func @main(%arg0: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
  %1 = arith.cmpi sge, %0, %c0 : index
  cf.assert %1, "negative size"
  return %0 : index
}

// -----

// SILENT: true-assert
// CHECK: cf.assert
func.func @main(%arg0: tensor<?xf32>) -> index {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
  %1 = arith.cmpi sgt, %0, %c0 : index
  cf.assert %1, "no elements"
  return %0 : index
}

// -----

// FIRES: zero-trips zero-trip-result
// CHECK: return %arg0
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %c3 = arith.constant 3 : index
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c3 to %c2 step %c1 iter_args(%carried = %arg0) -> tensor<4xf32> {
    %1 = tensor.empty() : tensor<4xf32>
    %2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                        iterator_types = ["parallel"]}
        ins(%carried : tensor<4xf32>) outs(%1 : tensor<4xf32>) {
    ^bb0(%a: f32, %out: f32):
      %r = arith.negf %a : f32
      linalg.yield %r : f32
    } -> tensor<4xf32>
    scf.yield %2 : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// -----

// FIRES: equal-bounds
// CHECK: return %arg1
func.func @main(%arg0: index, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %arg0 to %arg0 step %c1 iter_args(%carried = %arg1) -> tensor<4xf32> {
    %1 = tensor.empty() : tensor<4xf32>
    %2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                        iterator_types = ["parallel"]}
        ins(%carried : tensor<4xf32>) outs(%1 : tensor<4xf32>) {
    ^bb0(%a: f32, %out: f32):
      %r = arith.negf %a : f32
      linalg.yield %r : f32
    } -> tensor<4xf32>
    scf.yield %2 : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// -----

// FIRES: one-trip one-trip-result
// CHECK-NOT: scf.for
// CHECK: arith.negf
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %c3 = arith.constant 3 : index
  %0 = scf.for %i = %c2 to %c5 step %c3 iter_args(%carried = %arg0) -> tensor<4xf32> {
    %1 = tensor.empty() : tensor<4xf32>
    %2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                        iterator_types = ["parallel"]}
        ins(%carried : tensor<4xf32>) outs(%1 : tensor<4xf32>) {
    ^bb0(%a: f32, %out: f32):
      %r = arith.negf %a : f32
      linalg.yield %r : f32
    } -> tensor<4xf32>
    scf.yield %2 : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// -----

// Two iterations.
// SILENT: one-trip zero-trips
// CHECK: scf.for
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %c2 = arith.constant 2 : index
  %c6 = arith.constant 6 : index
  %c3 = arith.constant 3 : index
  %0 = scf.for %i = %c2 to %c6 step %c3 iter_args(%carried = %arg0) -> tensor<4xf32> {
    %1 = tensor.empty() : tensor<4xf32>
    %2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                        iterator_types = ["parallel"]}
        ins(%carried : tensor<4xf32>) outs(%1 : tensor<4xf32>) {
    ^bb0(%a: f32, %out: f32):
      %r = arith.negf %a : f32
      linalg.yield %r : f32
    } -> tensor<4xf32>
    scf.yield %2 : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// -----

// FIRES: unchanged-carried
// CHECK: return %arg1
func.func @main(%arg0: index, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %arg0 step %c1 iter_args(%carried = %arg1) -> tensor<4xf32> {
    scf.yield %carried : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// -----

// FIRES: reset-carried
// CHECK: return %arg1
func.func @main(%arg0: index, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %arg0 step %c1 iter_args(%carried = %arg1) -> tensor<4xf32> {
    scf.yield %arg1 : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// -----

// With no iteration the result is the initial value.
// SILENT: reset-carried unchanged-carried
// CHECK: scf.for
func.func @main(%arg0: tensor<4xf32>, %arg1: index, %arg2: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %arg1 step %c1 iter_args(%carried = %arg2) -> tensor<4xf32> {
    scf.yield %arg0 : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// -----

// The bounds compare as unsigned.
// SILENT: zero-trips one-trip
// CHECK: scf.for unsigned
func.func @main(%arg0: f32) -> f32 {
  %c1_i8 = arith.constant 1 : i8
  %cm2_i8 = arith.constant -2 : i8
  %c100_i8 = arith.constant 100 : i8
  %0 = scf.for unsigned %i = %c1_i8 to %cm2_i8 step %c100_i8 iter_args(%carried = %arg0) -> f32 : i8 {
    %next = arith.negf %carried : f32
    scf.yield %next : f32
  }
  return %0 : f32
}

// -----

// An unused result of an scf.forall is removed with its shared output, its insertion and the inserted value.
// COUNTS: math.exp=0 tensor.parallel_insert_slice=1
// CHECK: shared_outs(%{{[a-z0-9]+}} = %arg1) -> (tensor<2xf32>)
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>, %arg2: tensor<1xf32>) -> tensor<2xf32> {
  %0:2 = scf.forall (%i) in (2) shared_outs(%a = %arg0, %b = %arg1) -> (tensor<2xf32>, tensor<2xf32>) {
    %1 = tensor.extract_slice %a[%i] [1] [1] : tensor<2xf32> to tensor<1xf32>
    %2 = math.exp %1 : tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %2 into %a[%i] [1] [1] : tensor<1xf32> into tensor<2xf32>
      tensor.parallel_insert_slice %arg2 into %b[%i] [1] [1] : tensor<1xf32> into tensor<2xf32>
    }
  }
  return %0#1 : tensor<2xf32>
}

// -----

// A shared output that another one reads loses only its insertion.
// FLAGS: --bufferize
// COUNTS: math.exp=0 scf.forall=1
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) -> tensor<2xf32> {
  %0:2 = scf.forall (%i) in (2) shared_outs(%a = %arg0, %b = %arg1) -> (tensor<2xf32>, tensor<2xf32>) {
    %1 = tensor.extract_slice %a[%i] [1] [1] : tensor<2xf32> to tensor<1xf32>
    %2 = math.exp %1 : tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %2 into %a[%i] [1] [1] : tensor<1xf32> into tensor<2xf32>
      tensor.parallel_insert_slice %1 into %b[%i] [1] [1] : tensor<1xf32> into tensor<2xf32>
    }
  }
  return %0#1 : tensor<2xf32>
}

// -----

// FIRES: untouched-shared-output
// CHECK: shared_outs(%{{[a-z0-9]+}} = %arg1) -> (tensor<2xf32>)
// CHECK: tensor.extract_slice %arg0
// CHECK: return %arg0
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %0:2 = scf.forall (%i) in (2) shared_outs(%a = %arg0, %b = %arg1) -> (tensor<2xf32>, tensor<2xf32>) {
    %1 = tensor.extract_slice %a[%i] [1] [1] : tensor<2xf32> to tensor<1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %1 into %b[%i] [1] [1] : tensor<1xf32> into tensor<2xf32>
    }
  }
  return %0#0, %0#1 : tensor<2xf32>, tensor<2xf32>
}

// -----

// An scf.while keeps the counter that its condition needs, and drops a value that only feeds itself.
// COUNTS: math.exp=0
// CHECK: scf.while {{.*}} : (index, f32) -> (f32, index)
func.func @main(%arg0: f32, %arg1: tensor<2xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %0:3 = scf.while (%t = %arg1, %i = %c0, %x = %arg0) : (tensor<2xf32>, index, f32) -> (f32, tensor<2xf32>, index) {
    %1 = arith.cmpi slt, %i, %c3 : index
    scf.condition(%1) %x, %t, %i : f32, tensor<2xf32>, index
  } do {
  ^bb0(%x: f32, %t: tensor<2xf32>, %i: index):
    %2 = math.exp %t : tensor<2xf32>
    %3 = arith.addi %i, %c1 : index
    %4 = arith.addf %x, %x : f32
    scf.yield %2, %3, %4 : tensor<2xf32>, index, f32
  }
  return %0#0 : f32
}

// -----

// An scf.index_switch drops an unused result from every region.
// COUNTS: math.exp=0
// CHECK: scf.index_switch %arg0 -> f32
func.func @main(%arg0: index, %arg1: f32, %arg2: tensor<2xf32>) -> f32 {
  %0:2 = scf.index_switch %arg0 -> tensor<2xf32>, f32
  case 1 {
    %1 = math.exp %arg2 : tensor<2xf32>
    scf.yield %1, %arg1 : tensor<2xf32>, f32
  }
  default {
    %2 = arith.negf %arg1 : f32
    scf.yield %arg2, %2 : tensor<2xf32>, f32
  }
  return %0#1 : f32
}

// -----

// A trip count of 0 is not 1.
// SILENT: one-trip one-trip-result
// CHECK: return %arg0
func.func @main(%p: f32) -> f32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = scf.for %i = %c2 to %c1 step %c1 iter_args(%x = %p) -> f32 {
    %y = arith.addf %x, %p : f32
    scf.yield %y : f32
  }
  return %0 : f32
}

// -----

// The bounds may differ.
// SILENT: equal-bounds zero-trip-result one-trip-result
// CHECK: scf.for
func.func @main(%p: f32, %n: index, %m: index) -> f32 {
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %n to %m step %c1 iter_args(%x = %p) -> f32 {
    %y = arith.addf %x, %p : f32
    scf.yield %y : f32
  }
  return %0 : f32
}

// -----

// The branches differ, and the condition is not known.
// SILENT: select-same constant-select
// CHECK: arith.select
func.func @main(%c: i1, %a: f32, %b: f32) -> f32 {
  %0 = arith.select %c, %a, %b : f32
  return %0 : f32
}

// -----

// The condition is not known.
// SILENT: if-true if-false
// CHECK: scf.if
func.func @main(%a: f32, %cond: i1, %other: f32) -> f32 {
  %r = scf.if %cond -> f32 {
    %0 = arith.negf %a : f32
    scf.yield %0 : f32
  } else {
    scf.yield %other : f32
  }
  return %r : f32
}

// -----

// FIRES: constant-switch
// COUNTS: scf.index_switch=0 math.exp=1 math.absf=0
func.func @main(%arg0: tensor<4xf32>, %arg1: index) -> tensor<4xf32> {
  %c2 = arith.constant 2 : index
  %0 = scf.index_switch %c2 -> tensor<4xf32>
  case 5 {
    %1 = math.absf %arg0 : tensor<4xf32>
    scf.yield %1 : tensor<4xf32>
  }
  case 2 {
    %1 = math.exp %arg0 : tensor<4xf32>
    scf.yield %1 : tensor<4xf32>
  }
  default {
    scf.yield %arg0 : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// -----

// No case has that number.
// FIRES: constant-switch
// CHECK-NOT: scf.index_switch
// CHECK: return %arg0
func.func @main(%arg0: tensor<4xf32>, %arg1: index) -> tensor<4xf32> {
  %c1 = arith.constant 1 : index
  %0 = scf.index_switch %c1 -> tensor<4xf32>
  case 5 {
    %1 = math.absf %arg0 : tensor<4xf32>
    scf.yield %1 : tensor<4xf32>
  }
  case 2 {
    %1 = math.exp %arg0 : tensor<4xf32>
    scf.yield %1 : tensor<4xf32>
  }
  default {
    scf.yield %arg0 : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// -----

// SILENT: constant-switch
// CHECK: scf.index_switch
func.func @main(%arg0: tensor<4xf32>, %arg1: index) -> tensor<4xf32> {
  %0 = scf.index_switch %arg1 -> tensor<4xf32>
  case 5 {
    %1 = math.absf %arg0 : tensor<4xf32>
    scf.yield %1 : tensor<4xf32>
  }
  case 2 {
    %1 = math.exp %arg0 : tensor<4xf32>
    scf.yield %1 : tensor<4xf32>
  }
  default {
    scf.yield %arg0 : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// -----

// FIRES: one-trip-region
// CHECK-NOT: scf.execute_region
// CHECK: return %arg0
func.func @main(%arg0: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = tensor.collapse_shape %arg0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %1 = scf.execute_region -> tensor<6xf32> {
    scf.yield %0 : tensor<6xf32>
  }
  %2 = tensor.expand_shape %1 [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}

// -----

// The op has `no_inline`.
// SILENT: one-trip-region
// CHECK: scf.execute_region
func.func @main(%arg0: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = tensor.collapse_shape %arg0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %1 = scf.execute_region -> tensor<6xf32> no_inline {
    scf.yield %0 : tensor<6xf32>
  }
  %2 = tensor.expand_shape %1 [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}

// -----

// FIRES: zero-trip-forall
// CHECK-NOT: scf.forall
// CHECK: return %arg0
func.func @main(%arg0: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = scf.forall (%i, %j) in (2, 0) shared_outs(%shared = %arg0) -> tensor<2x3xf32> {
    %part = tensor.extract_slice %shared[%i, %j] [1, 1] [1, 1] : tensor<2x3xf32> to tensor<1x1xf32>
    %new = math.absf %part : tensor<1x1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %shared[%i, %j] [1, 1] [1, 1] : tensor<1x1xf32> into tensor<2x3xf32>
    }
  }
  return %0 : tensor<2x3xf32>
}

// -----

// FIRES: one-trip-region
// CHECK: math.absf %arg0
// COUNTS: scf.forall=0 tensor.insert_slice=0
func.func @main(%arg0: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = scf.forall (%i, %j) in (1, 1) shared_outs(%shared = %arg0) -> tensor<2x3xf32> {
    %part = tensor.extract_slice %shared[%i, %j] [2, 3] [1, 1] : tensor<2x3xf32> to tensor<2x3xf32>
    %new = math.absf %part : tensor<2x3xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %shared[%i, %j] [2, 3] [1, 1] : tensor<2x3xf32> into tensor<2x3xf32>
    }
  }
  return %0 : tensor<2x3xf32>
}

// -----

// A loop that is mapped to threads stays, but its indices are 0.
// FIRES: one-trip-index
// SILENT: one-trip-region
// CHECK: scf.forall
// COUNTS: tensor.extract_slice=0
func.func @main(%arg0: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = scf.forall (%i, %j) in (1, 1) shared_outs(%shared = %arg0) -> tensor<2x3xf32> {
    %part = tensor.extract_slice %shared[%i, %j] [2, 3] [1, 1] : tensor<2x3xf32> to tensor<2x3xf32>
    %new = math.absf %part : tensor<2x3xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %shared[%i, %j] [2, 3] [1, 1] : tensor<2x3xf32> into tensor<2x3xf32>
    }
  } {mapping = [#gpu.thread<x>, #gpu.thread<y>]}
  return %0 : tensor<2x3xf32>
}

// -----

// Each dimension has several iterations.
// SILENT: zero-trip-forall one-trip-region one-trip-index
// CHECK: scf.forall
func.func @main(%arg0: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = scf.forall (%i, %j) in (2, 3) shared_outs(%shared = %arg0) -> tensor<2x3xf32> {
    %part = tensor.extract_slice %shared[%i, %j] [1, 1] [1, 1] : tensor<2x3xf32> to tensor<1x1xf32>
    %new = math.absf %part : tensor<1x1xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %new into %shared[%i, %j] [1, 1] [1, 1] : tensor<1x1xf32> into tensor<2x3xf32>
    }
  }
  return %0 : tensor<2x3xf32>
}

// -----

// Two insertions into one output, and an assert that must stay in its branch.
// FIRES: one-trip-region
// CHECK: scf.if
// CHECK: cf.assert
// CHECK-COUNT-2: tensor.insert_slice
// COUNTS: scf.forall=0
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<1xf32>, %arg2: i1, %arg3: i1) -> tensor<?xf32> {
  %0 = scf.if %arg2 -> tensor<?xf32> {
    %1 = scf.forall (%i) = (1) to (3) step (2) shared_outs(%shared = %arg0) -> tensor<?xf32> {
      cf.assert %arg3, "holds"
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %arg1 into %shared[%i] [1] [1] : tensor<1xf32> into tensor<?xf32>
        tensor.parallel_insert_slice %arg1 into %shared[0] [1] [1] : tensor<1xf32> into tensor<?xf32>
      }
    }
    scf.yield %1 : tensor<?xf32>
  } else {
    scf.yield %arg0 : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// -----

// A dispatch region loses the result that nothing uses, with its size.
// CHECK: flow.dispatch.region[%arg2] -> (tensor<?xf32>{%{{\w+}}}) {
// COUNTS: math.absf=0 math.exp=1 tensor.dim=1
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>, %arg2: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %arg0, %c0 : tensor<?xf32>
  %m = tensor.dim %arg1, %c0 : tensor<?xf32>
  %0:2 = flow.dispatch.region[%arg2] -> (tensor<?xf32>{%n}, tensor<?xf32>{%m}) {
    %1 = math.absf %arg0 : tensor<?xf32>
    %2 = math.exp %arg1 : tensor<?xf32>
    flow.return %1, %2 : tensor<?xf32>, tensor<?xf32>
  } count(%work: index) -> (index, index, index) {
    flow.return %work, %work, %work : index, index, index
  }
  return %0#1 : tensor<?xf32>
}

// -----

// A dispatch region with an effect keeps a result, without which its text would not parse.
// CHECK: flow.return %
func.func @main(%arg0: tensor<4xf32>, %arg1: i1) -> tensor<4xf32> {
  %0 = flow.dispatch.region -> (tensor<4xf32>) {
    cf.assert %arg1, "holds"
    flow.return %arg0 : tensor<4xf32>
  }
  return %arg0 : tensor<4xf32>
}

// -----

// Nothing says what the result is, as when a limit is reached in between, so the branch stays.
// FLAGS: --without if-true
// FIRES: constant-branch
// CHECK: scf.if
func.func @main(%a: f32, %b: f32) -> f32 {
  %true = arith.constant true
  %r = scf.if %true -> f32 {
    scf.yield %a : f32
  } else {
    scf.yield %b : f32
  }
  return %r : f32
}
