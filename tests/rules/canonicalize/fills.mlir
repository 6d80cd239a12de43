// FIRES: uniform-is-fill
// CHECK: linalg.fill {{.*}} -> tensor<2x3xf32>
// CHECK-NOT: extract_slice
func.func @main(%arg0: f32) -> tensor<2x3xf32> {
  %0 = tensor.empty() : tensor<4x6xf32>
  %1 = linalg.fill ins(%arg0 : f32) outs(%0 : tensor<4x6xf32>) -> tensor<4x6xf32>
  %2 = tensor.empty() : tensor<6x4xf32>
  %3 = linalg.transpose ins(%1 : tensor<4x6xf32>) outs(%2 : tensor<6x4xf32>) permutation = [1, 0]
  %4 = tensor.extract_slice %3[1, 1] [2, 3] [1, 1] : tensor<6x4xf32> to tensor<2x3xf32>
  return %4 : tensor<2x3xf32>
}

// -----

// Back from a splat constant.
// FLAGS: --forbid tensor.collapse_shape --without uniform-is-constant
// FIRES: uniform-is-fill
// CHECK: linalg.fill
func.func @main() -> tensor<600xf32> {
  %0 = arith.constant dense<2.0> : tensor<20x30xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<20x30xf32> into tensor<600xf32>
  return %1 : tensor<600xf32>
}

// -----

// A fill stays a fill, which can be a destination.
// SILENT: uniform-is-constant
// CHECK: linalg.fill
func.func @main() -> tensor<4xf32> {
  %c0_0 = arith.constant 0.0 : f32
  %0 = tensor.empty() : tensor<4xf32>
  %1 = linalg.fill ins(%c0_0 : f32) outs(%0 : tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// FIRES: uniform-is-constant
// CHECK-NOT: tensor.gather
// CHECK: return
func.func @main() -> tensor<2x1xf32> {
  %0 = arith.constant dense<2.0> : tensor<400xf32>
  %1 = arith.constant dense<[[1], [3]]> : tensor<2x1xindex>
  %2 = tensor.gather %0[%1] gather_dims([0]) : (tensor<400xf32>, tensor<2x1xindex>) -> tensor<2x1xf32>
  return %2 : tensor<2x1xf32>
}

// -----

// FIRES: uniform-is-splat
// CHECK: tensor.splat %arg0 : tensor<6xf32>
func.func @main(%arg0: f32) -> tensor<6xf32> {
  %0 = tensor.splat %arg0 : tensor<2x3xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  return %1 : tensor<6xf32>
}

// -----

// FIRES: uniform-is-constant
// CHECK-NOT: tensor.
// CHECK: return
func.func @main() -> (tensor<600xf32>, tensor<100xf32>) {
  %c3_0 = arith.constant 3.0 : f32
  %0 = arith.constant dense<2.0> : tensor<20x30xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<20x30xf32> into tensor<600xf32>
  %2 = tensor.splat %c3_0 : tensor<100xf32>
  return %1, %2 : tensor<600xf32>, tensor<100xf32>
}

// -----

// A constant has a static shape.
// SILENT: uniform-is-constant
// CHECK: tensor.splat
func.func @main(%arg0: index) -> tensor<?xf32> {
  %c3_0 = arith.constant 3.0 : f32
  %0 = tensor.splat %c3_0[%arg0] : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// FIRES: pad-of-uniform
// CHECK: linalg.fill {{.*}} -> tensor<4xf32>
// CHECK-NOT: tensor.pad
func.func @main(%arg0: f32) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<2xf32>
  %1 = linalg.fill ins(%arg0 : f32) outs(%0 : tensor<2xf32>) -> tensor<2xf32>
  %2 = tensor.pad %1 low[1] high[1] {
  ^bb0(%i0: index):
    tensor.yield %arg0 : f32
  } : tensor<2xf32> to tensor<4xf32>
  return %2 : tensor<4xf32>
}

// -----

// -0.0 is not 0.0.
// SILENT: pad-of-uniform
// CHECK: tensor.pad
func.func @main() -> tensor<4xf32> {
  %c0_0 = arith.constant 0.0 : f32
  %cm0_0 = arith.constant -0.0 : f32
  %0 = tensor.empty() : tensor<2xf32>
  %1 = linalg.fill ins(%c0_0 : f32) outs(%0 : tensor<2xf32>) -> tensor<2xf32>
  %2 = tensor.pad %1 low[1] high[1] {
  ^bb0(%i0: index):
    tensor.yield %cm0_0 : f32
  } : tensor<2xf32> to tensor<4xf32>
  return %2 : tensor<4xf32>
}

// -----

// FIRES: pack-of-uniform
// CHECK: linalg.fill {{.*}} -> tensor<2x3x2xf32>
// CHECK-NOT: linalg.pack
func.func @main(%arg0: f32) -> tensor<2x3x2xf32> {
  %0 = tensor.empty() : tensor<3x3xf32>
  %1 = linalg.fill ins(%arg0 : f32) outs(%0 : tensor<3x3xf32>) -> tensor<3x3xf32>
  %2 = tensor.empty() : tensor<2x3x2xf32>
  %3 = linalg.pack %1 padding_value(%arg0 : f32) inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<3x3xf32> -> tensor<2x3x2xf32>
  return %3 : tensor<2x3x2xf32>
}

// -----

// The padding differs.
// SILENT: pack-of-uniform
// CHECK: linalg.pack
func.func @main(%arg0: f32, %arg1: f32) -> tensor<2x3x2xf32> {
  %0 = tensor.empty() : tensor<3x3xf32>
  %1 = linalg.fill ins(%arg0 : f32) outs(%0 : tensor<3x3xf32>) -> tensor<3x3xf32>
  %2 = tensor.empty() : tensor<2x3x2xf32>
  %3 = linalg.pack %1 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<3x3xf32> -> tensor<2x3x2xf32>
  return %3 : tensor<2x3x2xf32>
}

// -----

// FIRES: insert-of-uniform
// CHECK-NOT: insert_slice
// CHECK: return
func.func @main(%arg0: f32) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<2xf32>
  %1 = linalg.fill ins(%arg0 : f32) outs(%0 : tensor<2xf32>) -> tensor<2xf32>
  %2 = tensor.empty() : tensor<4xf32>
  %3 = linalg.fill ins(%arg0 : f32) outs(%2 : tensor<4xf32>) -> tensor<4xf32>
  %4 = tensor.insert_slice %1 into %3[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %4 : tensor<4xf32>
}

// -----

// SILENT: insert-of-uniform
// CHECK: tensor.insert_slice
func.func @main(%arg0: f32, %arg1: f32) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<2xf32>
  %1 = linalg.fill ins(%arg0 : f32) outs(%0 : tensor<2xf32>) -> tensor<2xf32>
  %2 = tensor.empty() : tensor<4xf32>
  %3 = linalg.fill ins(%arg1 : f32) outs(%2 : tensor<4xf32>) -> tensor<4xf32>
  %4 = tensor.insert_slice %1 into %3[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %4 : tensor<4xf32>
}

// -----

// FIRES: concat-of-uniform
// CHECK: linalg.fill {{.*}} -> tensor<5xf32>
// CHECK-NOT: concat
func.func @main(%arg0: f32) -> tensor<5xf32> {
  %0 = tensor.empty() : tensor<2xf32>
  %1 = linalg.fill ins(%arg0 : f32) outs(%0 : tensor<2xf32>) -> tensor<2xf32>
  %2 = tensor.empty() : tensor<3xf32>
  %3 = linalg.fill ins(%arg0 : f32) outs(%2 : tensor<3xf32>) -> tensor<3xf32>
  %4 = tensor.concat dim(0) %1, %3 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  return %4 : tensor<5xf32>
}

// -----

// SILENT: concat-of-uniform
// CHECK: tensor.concat
func.func @main(%arg0: f32, %arg1: f32) -> tensor<5xf32> {
  %0 = tensor.empty() : tensor<2xf32>
  %1 = linalg.fill ins(%arg0 : f32) outs(%0 : tensor<2xf32>) -> tensor<2xf32>
  %2 = tensor.empty() : tensor<3xf32>
  %3 = linalg.fill ins(%arg1 : f32) outs(%2 : tensor<3xf32>) -> tensor<3xf32>
  %4 = tensor.concat dim(0) %1, %3 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  return %4 : tensor<5xf32>
}

// -----

// A fill does not become a splat, which cannot be a destination.
// SILENT: uniform-is-splat uniform-is-flow-splat
// CHECK: linalg.fill
func.func @main(%d: tensor<4xf32>, %p: f32) -> tensor<2xf32> {
  %0 = linalg.fill ins(%p : f32) outs(%d : tensor<4xf32>) -> tensor<4xf32>
  %1 = tensor.extract_slice %0[1] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// Only the part is a splat.
// SILENT: insert-of-uniform
// CHECK: tensor.insert_slice
func.func @main(%d: tensor<4xf32>, %p: f32) -> tensor<4xf32> {
  %0 = tensor.splat %p : tensor<2xf32>
  %1 = tensor.insert_slice %0 into %d[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// Only the first two parts of three are splats.
// SILENT: concat-of-uniform
// CHECK: tensor.concat
func.func @main(%a: tensor<2xf32>, %p: f32) -> tensor<6xf32> {
  %0 = tensor.splat %p : tensor<2xf32>
  %1 = tensor.concat dim(0) %0, %0, %a : (tensor<2xf32>, tensor<2xf32>, tensor<2xf32>) -> tensor<6xf32>
  return %1 : tensor<6xf32>
}
