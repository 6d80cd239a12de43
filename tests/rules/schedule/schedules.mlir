// FLAGS: --bufferize --target avx2
// FIRES: vectorize-elementwise
// SILENT: vectorize-reduction register-tile
// CHECK: arith.negf %{{.*}} : vector<8xf32>
// CHECK: vector.maskedstore
// CHECK-NOT: linalg.
func.func @main(%arg0: tensor<5x7xf32>, %arg1: tensor<5x7xf32>) -> tensor<5x7xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<5x7xf32>) outs(%arg1 : tensor<5x7xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<5x7xf32>
  return %0 : tensor<5x7xf32>
}

// -----

// FLAGS: --bufferize --target avx512
// CHECK: arith.negf %{{.*}} : vector<16xf32>
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<?xf32>) outs(%arg1 : tensor<?xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// Without the group, the loops are scalar.
// FLAGS: --bufferize --target avx2 --without schedules
// CHECK-NOT: vector
// CHECK: scf.for
// CHECK-NOT: vector
func.func @main(%arg0: tensor<64xf32>, %arg1: tensor<64xf32>) -> tensor<64xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<64xf32>) outs(%arg1 : tensor<64xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<64xf32>
  return %0 : tensor<64xf32>
}

// -----

// A column sum is contiguous along its vector loop.
// FLAGS: --bufferize --target avx2
// FIRES: vectorize-reduction
// SILENT: vectorize-elementwise transpose-in-registers
// CHECK: iter_args
// CHECK: arith.addf %{{.*}} : vector<8xf32>
func.func @main(%arg0: tensor<20x16xf32>, %arg1: tensor<16xf32>) -> tensor<16xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i)>],
                      iterator_types = ["parallel", "reduction"]}
      ins(%arg0 : tensor<20x16xf32>) outs(%arg1 : tensor<16xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %out, %a : f32
    linalg.yield %r : f32
  } -> tensor<16xf32>
  return %0 : tensor<16xf32>
}

// -----

// A row sum keeps its order: each lane sums one row.
// FLAGS: --bufferize --target avx2
// FIRES: transpose-in-registers
// CHECK: vector.shuffle
// CHECK: arith.addf %{{.*}} : vector<8xf32>
// CHECK-NOT: vector.reduction
func.func @main(%arg0: tensor<16x42xf32>, %arg1: tensor<16xf32>) -> tensor<16xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                      iterator_types = ["parallel", "reduction"]}
      ins(%arg0 : tensor<16x42xf32>) outs(%arg1 : tensor<16xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %out, %a : f32
    linalg.yield %r : f32
  } -> tensor<16xf32>
  return %0 : tensor<16xf32>
}

// -----

// The contiguous loop is an outer reduction, which cannot be unrolled past the inner one.
// FLAGS: --bufferize --target avx2
// SILENT: transpose-in-registers
// CHECK: scf.for
func.func @main(%arg0: tensor<8x5x6xf32>, %arg1: tensor<8xf32>) -> tensor<8xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k, j)>, affine_map<(i, j, k) -> (i)>],
                      iterator_types = ["parallel", "reduction", "reduction"]}
      ins(%arg0 : tensor<8x5x6xf32>) outs(%arg1 : tensor<8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %out, %a : f32
    linalg.yield %r : f32
  } -> tensor<8xf32>
  return %0 : tensor<8xf32>
}

// -----

// A sum of all elements has no parallel loop, and cannot be reassociated.
// FLAGS: --bufferize --target avx2
// SILENT: vectorize-reduction split-exact-reduction
// CHECK-NOT: vector
func.func @main(%arg0: tensor<64xf32>, %arg1: tensor<f32>) -> tensor<f32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
                      iterator_types = ["reduction"]}
      ins(%arg0 : tensor<64xf32>) outs(%arg1 : tensor<f32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %out, %a : f32
    linalg.yield %r : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

// FLAGS: --bufferize --target avx2
// FIRES: register-tile reused-operand-outermost pack-reused-operand
// CHECK: func.func private
// CHECK: memref.alloc
// CHECK: vector.shuffle
// CHECK: %{{.*}}:12 = scf.for
// CHECK: memref.dealloc
func.func @main(%arg0: tensor<48x40xf32>, %arg1: tensor<48x40xf32>, %arg2: tensor<48x48xf32>) -> tensor<48x48xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
                      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%arg0, %arg1 : tensor<48x40xf32>, tensor<48x40xf32>) outs(%arg2 : tensor<48x48xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %r = arith.addf %out, %p : f32
    linalg.yield %r : f32
  } -> tensor<48x48xf32>
  return %0 : tensor<48x48xf32>
}

// -----

// A panel is memory.
// FLAGS: --bufferize --target avx2 --cost memory
// CHECK: func.func private
// CHECK-NOT: memref.alloc
func.func @main(%arg0: tensor<24x20xf32>, %arg1: tensor<24x20xf32>, %arg2: tensor<24x24xf32>) -> tensor<24x24xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
                      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%arg0, %arg1 : tensor<24x20xf32>, tensor<24x20xf32>) outs(%arg2 : tensor<24x24xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %r = arith.addf %out, %p : f32
    linalg.yield %r : f32
  } -> tensor<24x24xf32>
  return %0 : tensor<24x24xf32>
}

// -----

// A matrix-vector product has no second parallel loop.
// FLAGS: --bufferize --target avx2
// SILENT: register-tile
// CHECK: vector<8xf32>
func.func @main(%arg0: tensor<12x16xf32>, %arg1: tensor<12xf32>, %arg2: tensor<16xf32>) -> tensor<16xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i)>],
                      iterator_types = ["parallel", "reduction"]}
      ins(%arg0, %arg1 : tensor<12x16xf32>, tensor<12xf32>) outs(%arg2 : tensor<16xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %r = arith.addf %out, %p : f32
    linalg.yield %r : f32
  } -> tensor<16xf32>
  return %0 : tensor<16xf32>
}

// -----

// The operand that rows share does not vary along the lanes, and the other one is not shared.
// FLAGS: --bufferize --target avx2
// FIRES: register-tile
// SILENT: pack-reused-operand
// CHECK: vector<8xf32>
func.func @main(%arg0: tensor<3x8x8xf32>, %arg1: tensor<3xf32>, %arg2: tensor<8x8xf32>) -> tensor<8x8xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (k, j, i)>, affine_map<(i, j, k) -> (k)>, affine_map<(i, j, k) -> (i, j)>],
                      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%arg0, %arg1 : tensor<3x8x8xf32>, tensor<3xf32>) outs(%arg2 : tensor<8x8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %r = arith.addf %out, %p : f32
    linalg.yield %r : f32
  } -> tensor<8x8xf32>
  return %0 : tensor<8x8xf32>
}

// -----

// FLAGS: --bufferize --target avx2
// FIRES: split-exact-reduction
// CHECK: arith.maximumf %{{.*}} : vector<8xf32>
// CHECK: arith.maximumf %{{.*}} : vector<4xf32>
func.func @main(%arg0: tensor<203xf32>, %arg1: tensor<f32>) -> tensor<f32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
                      iterator_types = ["reduction"]}
      ins(%arg0 : tensor<203xf32>) outs(%arg1 : tensor<f32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.maximumf %out, %a : f32
    linalg.yield %r : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

// FLAGS: --bufferize --target avx2
// FIRES: block-for-caches
// CHECK: vector<8xf32>
func.func @main(%arg0: tensor<2x400xf32>, %arg1: tensor<9x400xf32>, %arg2: tensor<2x9xf32>) -> tensor<2x9xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
                      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%arg0, %arg1 : tensor<2x400xf32>, tensor<9x400xf32>) outs(%arg2 : tensor<2x9xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %r = arith.addf %out, %p : f32
    linalg.yield %r : f32
  } -> tensor<2x9xf32>
  return %0 : tensor<2x9xf32>
}

// -----

// FLAGS: --bufferize --target avx2
// FIRES: pack-whole-block
// CHECK: vector<8xf32>
func.func @main(%arg0: tensor<7x9xf32>, %arg1: tensor<9x40xf32>, %arg2: tensor<7x40xf32>) -> tensor<7x40xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
                      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%arg0, %arg1 : tensor<7x9xf32>, tensor<9x40xf32>) outs(%arg2 : tensor<7x40xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %r = arith.addf %out, %p : f32
    linalg.yield %r : f32
  } -> tensor<7x40xf32>
  return %0 : tensor<7x40xf32>
}
