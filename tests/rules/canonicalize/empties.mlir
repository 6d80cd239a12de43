// FIRES: undefined-is-empty
// CHECK: tensor.empty() : tensor<4xf32, "tagged">
// CHECK-NOT: extract_slice
func.func @main(%arg0: index) -> tensor<4xf32, "tagged"> {
  %0 = tensor.empty(%arg0) : tensor<?x8xf32, "tagged">
  %1 = tensor.extract_slice %0[0, 1] [1, 4] [1, 1] : tensor<?x8xf32, "tagged"> to tensor<4xf32, "tagged">
  return %1 : tensor<4xf32, "tagged">
}

// -----

// FIRES: undefined-is-empty
// CHECK-NOT: linalg
// CHECK-NOT: collapse_shape
// CHECK: return
func.func @main(%arg0: index) -> (tensor<3x2xf32>, tensor<4x3xf32>, tensor<?xf32>) {
  %0 = tensor.empty() : tensor<2x3xf32>
  %1 = tensor.empty() : tensor<3x2xf32>
  %2 = linalg.transpose ins(%0 : tensor<2x3xf32>) outs(%1 : tensor<3x2xf32>) permutation = [1, 0]
  %3 = tensor.empty() : tensor<2x3x2xf32>
  %4 = tensor.empty() : tensor<4x3xf32>
  %5 = linalg.unpack %3 inner_dims_pos = [0] inner_tiles = [2] into %4 : tensor<2x3x2xf32> -> tensor<4x3xf32>
  %6 = tensor.empty(%arg0) : tensor<?x2xf32>
  %7 = tensor.collapse_shape %6 [[0, 1]] : tensor<?x2xf32> into tensor<?xf32>
  return %2, %5, %7 : tensor<3x2xf32>, tensor<4x3xf32>, tensor<?xf32>
}

// -----

// FIRES: reshape-of-empty
// CHECK: tensor.empty() : tensor<6xf32>
// CHECK-NOT: collapse_shape
func.func @main() -> tensor<6xf32> {
  %0 = tensor.empty() : tensor<2x3xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  return %1 : tensor<6xf32>
}

// -----

// FIRES: pack-of-empty
// CHECK-NOT: linalg
// CHECK: return
func.func @main(%arg0: f32) -> tensor<2x3x2xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = tensor.empty() : tensor<2x3x2xf32>
  %2 = linalg.pack %0 padding_value(%arg0 : f32) inner_dims_pos = [0] inner_tiles = [2] into %1 : tensor<4x3xf32> -> tensor<2x3x2xf32>
  return %2 : tensor<2x3x2xf32>
}

// -----

// The padding is defined.
// FIRES: padded-pack-of-empty
// SILENT: pack-of-empty
// CHECK: linalg.fill ins(%arg0
func.func @main(%arg0: f32) -> tensor<2x3x2xf32> {
  %0 = tensor.empty() : tensor<3x3xf32>
  %1 = tensor.empty() : tensor<2x3x2xf32>
  %2 = linalg.pack %0 padding_value(%arg0 : f32) inner_dims_pos = [0] inner_tiles = [2] into %1 : tensor<3x3xf32> -> tensor<2x3x2xf32>
  return %2 : tensor<2x3x2xf32>
}

// -----

// FIRES: concat-of-empties
// CHECK: tensor.empty() : tensor<5xf32>
// CHECK-NOT: concat
func.func @main() -> tensor<5xf32> {
  %0 = tensor.empty() : tensor<2xf32>
  %1 = tensor.empty() : tensor<3xf32>
  %2 = tensor.concat dim(0) %0, %1 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  return %2 : tensor<5xf32>
}

// -----

// SILENT: concat-of-empties
// CHECK: tensor.concat
func.func @main(%arg0: tensor<3xf32>) -> tensor<5xf32> {
  %0 = tensor.empty() : tensor<2xf32>
  %1 = tensor.concat dim(0) %0, %arg0 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  return %1 : tensor<5xf32>
}

// -----

// FIRES: slice-of-nothing
// CHECK: tensor.empty() : tensor<0x2xf32>
func.func @main(%arg0: tensor<4x4xf32>) -> tensor<0x2xf32> {
  %0 = tensor.extract_slice %arg0[0, 1] [0, 2] [1, 1] : tensor<4x4xf32> to tensor<0x2xf32>
  return %0 : tensor<0x2xf32>
}

// -----

// Two arguments do not become equal by way of the empty.
// FIRES: insert-of-empty
// CHECK: return %arg0, %arg1, %arg2
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = tensor.insert_slice %0 into %arg0[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
  %2 = tensor.insert_slice %0 into %arg1[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
  %3 = tensor.empty() : tensor<2xf32>
  %4 = tensor.insert_slice %3 into %arg2[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %1, %2, %4 : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

// -----

// FIRES: pad-of-empty
// CHECK: linalg.fill ins(%arg0
// CHECK-NOT: tensor.pad
func.func @main(%arg0: f32) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<2xf32>
  %1 = tensor.pad %0 low[1] high[1] {
  ^bb0(%i0: index):
    tensor.yield %arg0 : f32
  } : tensor<2xf32> to tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// FIRES: unread-pack-destination
// CHECK-NOT: arith.negf
// CHECK: linalg.pack
func.func @main(%arg0: tensor<4x3xf32>, %arg1: tensor<2x3x2xf32>) -> tensor<2x3x2xf32> {
  %0 = tensor.empty() : tensor<2x3x2xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>],
                      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%arg1 : tensor<2x3x2xf32>) outs(%0 : tensor<2x3x2xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<2x3x2xf32>
  %2 = linalg.pack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %1 : tensor<4x3xf32> -> tensor<2x3x2xf32>
  return %2 : tensor<2x3x2xf32>
}

// -----

// FIRES: unread-unpack-destination
// CHECK-NOT: arith.negf
// CHECK: linalg.unpack
func.func @main(%arg0: tensor<2x3x2xf32>, %arg1: tensor<4x3xf32>) -> tensor<4x3xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg1 : tensor<4x3xf32>) outs(%0 : tensor<4x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<4x3xf32>
  %2 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %1 : tensor<2x3x2xf32> -> tensor<4x3xf32>
  return %2 : tensor<4x3xf32>
}

// -----

// The size may not be 0.
// SILENT: slice-of-nothing undefined-is-empty
// CHECK: tensor.extract_slice
func.func @main(%a: tensor<16xf32>, %n: index) -> tensor<?xf32> {
  %0 = tensor.extract_slice %a[0] [%n] [1] : tensor<16xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// Only the destination is undefined.
// SILENT: insert-of-empty
// CHECK: tensor.insert_slice
func.func @main(%a: tensor<2xf32>) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = tensor.insert_slice %a into %0[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// One element of the source is defined.
// SILENT: pad-of-empty
// CHECK: tensor.insert
func.func @main(%p: f32) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.empty() : tensor<2xf32>
  %1 = tensor.insert %p into %0[%c0] : tensor<2xf32>
  %2 = tensor.pad %1 low[1] high[1] {
  ^bb0(%i: index):
    tensor.yield %p : f32
  } : tensor<2xf32> to tensor<4xf32>
  return %2 : tensor<4xf32>
}

// -----

// Only the destination is undefined.
// SILENT: pack-of-empty padded-pack-of-empty
// CHECK: %arg0
func.func @main(%a: tensor<3xf32>, %p: f32) -> tensor<2x2xf32> {
  %0 = tensor.empty() : tensor<2x2xf32>
  %1 = linalg.pack %a padding_value(%p : f32) inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<3xf32> -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// -----

// There is no padding value to fill with.
// SILENT: padded-pack-of-empty pack-of-empty
// CHECK: tensor.empty
func.func @main(%d: tensor<?x2xf32>, %n: index) -> tensor<?x2xf32> {
  %0 = tensor.empty(%n) : tensor<?xf32>
  %1 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<?xf32> -> tensor<?x2xf32>
  return %1 : tensor<?x2xf32>
}

// -----

// Only the last part is undefined.
// SILENT: concat-of-empties
// CHECK: %arg0
func.func @main(%a: tensor<2xf32>) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<2xf32>
  %1 = tensor.concat dim(0) %a, %0 : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// The source is defined, and the tiles are whole.
// SILENT: pack-of-empty
// CHECK: %arg0
func.func @main(%a: tensor<4xf32>, %d: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<4xf32> -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}
