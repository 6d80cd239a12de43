// FLAGS: --bufferize --target avx2 --fast-math
// FIRES: fuse-multiply-add
// CHECK: math.fma %{{.*}} : vector<8xf32>
// CHECK-NOT: arith.mulf
func.func @main(%arg0: tensor<3x5xf32>, %arg1: tensor<5x16xf32>, %arg2: tensor<3x16xf32>) -> tensor<3x16xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
                      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%arg0, %arg1 : tensor<3x5xf32>, tensor<5x16xf32>) outs(%arg2 : tensor<3x16xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %r = arith.addf %out, %p : f32
    linalg.yield %r : f32
  } -> tensor<3x16xf32>
  return %0 : tensor<3x16xf32>
}

// -----

// Both differences: a * b - out, and a - b * that.
// FLAGS: --bufferize --target avx2 --fast-math
// FIRES: fuse-multiply-add
// CHECK-NOT: arith.mulf
// CHECK-NOT: arith.subf
func.func @main(%arg0: tensor<9xf32>, %arg1: tensor<9xf32>, %arg2: tensor<9xf32>) -> tensor<9xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0, %arg1 : tensor<9xf32>, tensor<9xf32>) outs(%arg2 : tensor<9xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %d = arith.subf %p, %out : f32
    %q = arith.mulf %b, %d : f32
    %r = arith.subf %a, %q : f32
    linalg.yield %r : f32
  } -> tensor<9xf32>
  return %0 : tensor<9xf32>
}

// -----

// A product with a second use is rounded once for both.
// FLAGS: --bufferize --target avx2 --fast-math
// SILENT: fuse-multiply-add
// CHECK-NOT: math.fma
func.func @main(%arg0: tensor<9xf32>, %arg1: tensor<9xf32>, %arg2: tensor<9xf32>) -> tensor<9xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0, %arg1 : tensor<9xf32>, tensor<9xf32>) outs(%arg2 : tensor<9xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %r = arith.subf %p, %p : f32
    linalg.yield %r : f32
  } -> tensor<9xf32>
  return %0 : tensor<9xf32>
}

// -----

// The generic target may have no FMA instruction.
// FLAGS: --bufferize --target generic --fast-math
// SILENT: fuse-multiply-add
// CHECK-NOT: math.fma
func.func @main(%arg0: tensor<9xf32>, %arg1: tensor<9xf32>, %arg2: tensor<9xf32>) -> tensor<9xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0, %arg1 : tensor<9xf32>, tensor<9xf32>) outs(%arg2 : tensor<9xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %r = arith.addf %out, %p : f32
    linalg.yield %r : f32
  } -> tensor<9xf32>
  return %0 : tensor<9xf32>
}

// -----

// Without the flag, no rule of the group runs.
// FLAGS: --bufferize --target avx2
// SILENT: fuse-multiply-add split-float-reduction
// CHECK-NOT: math.fma
func.func @main(%arg0: tensor<40xf32>, %arg1: tensor<40xf32>, %arg2: tensor<f32>) -> tensor<f32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
                      iterator_types = ["reduction"]}
      ins(%arg0, %arg1 : tensor<40xf32>, tensor<40xf32>) outs(%arg2 : tensor<f32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %r = arith.addf %out, %p : f32
    linalg.yield %r : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

// FLAGS: --bufferize --target avx2 --fast-math
// FIRES: multiply-by-reciprocal
// CHECK: arith.mulf %{{.*}} : vector<8xf32>
func.func @main(%arg0: tensor<16xf32>, %arg1: tensor<16xf32>) -> tensor<16xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<16xf32>) outs(%arg1 : tensor<16xf32>) {
  ^bb0(%a: f32, %out: f32):
    %c = arith.constant 3.0 : f32
    %r = arith.divf %a, %c : f32
    linalg.yield %r : f32
  } -> tensor<16xf32>
  return %0 : tensor<16xf32>
}

// -----

// The reciprocal of this divisor overflows.
// FLAGS: --bufferize --target avx2 --fast-math
// SILENT: multiply-by-reciprocal
// CHECK: arith.divf %{{.*}} : vector<8xf32>
func.func @main(%arg0: tensor<16xf32>, %arg1: tensor<16xf32>) -> tensor<16xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<16xf32>) outs(%arg1 : tensor<16xf32>) {
  ^bb0(%a: f32, %out: f32):
    %c = arith.constant 1.0e-40 : f32
    %r = arith.divf %a, %c : f32
    linalg.yield %r : f32
  } -> tensor<16xf32>
  return %0 : tensor<16xf32>
}

// -----

// FLAGS: --bufferize --target avx2 --fast-math
// FIRES: split-float-reduction
// CHECK: math.fma %{{.*}} : vector<8xf32>
// CHECK: arith.addf %{{.*}} : vector<4xf32>
func.func @main(%arg0: tensor<203xf32>, %arg1: tensor<203xf32>, %arg2: tensor<f32>) -> tensor<f32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> ()>],
                      iterator_types = ["reduction"]}
      ins(%arg0, %arg1 : tensor<203xf32>, tensor<203xf32>) outs(%arg2 : tensor<f32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %r = arith.addf %out, %p : f32
    linalg.yield %r : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}
