// FIRES: unpack-of-pack
// CHECK: return %arg0
func.func @main(%arg0: tensor<5x3xf32>, %arg1: f32) -> tensor<5x3xf32> {
  %0 = tensor.empty() : tensor<3x3x2xf32>
  %1 = linalg.pack %arg0 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<5x3xf32> -> tensor<3x3x2xf32>
  %2 = tensor.empty() : tensor<5x3xf32>
  %3 = linalg.unpack %1 inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<3x3x2xf32> -> tensor<5x3xf32>
  return %3 : tensor<5x3xf32>
}

// -----

// The result keeps a row of the padding.
// SILENT: unpack-of-pack
// CHECK: linalg.pack
// CHECK: linalg.unpack
func.func @main(%arg0: tensor<5x3xf32>, %arg1: f32) -> tensor<6x3xf32> {
  %0 = tensor.empty() : tensor<3x3x2xf32>
  %1 = linalg.pack %arg0 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<5x3xf32> -> tensor<3x3x2xf32>
  %2 = tensor.empty() : tensor<6x3xf32>
  %3 = linalg.unpack %1 inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<3x3x2xf32> -> tensor<6x3xf32>
  return %3 : tensor<6x3xf32>
}

// -----

// The outer dimensions are in another order.
// SILENT: unpack-of-pack
// CHECK: linalg.
func.func @main(%arg0: tensor<4x2xf32>) -> tensor<4x2xf32> {
  %0 = tensor.empty() : tensor<2x2x2xf32>
  %1 = linalg.pack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<4x2xf32> -> tensor<2x2x2xf32>
  %2 = tensor.empty() : tensor<4x2xf32>
  %3 = linalg.unpack %1 outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<2x2x2xf32> -> tensor<4x2xf32>
  return %3 : tensor<4x2xf32>
}

// -----

// FIRES: dynamic-unpack-of-pack
// CHECK: return %arg0
func.func @main(%arg0: tensor<?x3xf32>, %arg1: f32) -> tensor<?x3xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?x3xf32>
  %1 = arith.ceildivsi %0, %c2 : index
  %2 = tensor.empty(%1) : tensor<?x3x2xf32>
  %3 = linalg.pack %arg0 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<?x3xf32> -> tensor<?x3x2xf32>
  %4 = tensor.dim %arg0, %c0 : tensor<?x3xf32>
  %5 = tensor.empty(%4) : tensor<?x3xf32>
  %6 = linalg.unpack %3 inner_dims_pos = [0] inner_tiles = [2] into %5 : tensor<?x3x2xf32> -> tensor<?x3xf32>
  return %6 : tensor<?x3xf32>
}

// -----

// The sizes may differ within the last tile.
// SILENT: dynamic-unpack-of-pack
// CHECK: linalg.unpack
func.func @main(%arg0: tensor<?x3xf32>, %arg1: f32, %arg2: tensor<?x3xf32>) -> tensor<?x3xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?x3xf32>
  %1 = arith.ceildivsi %0, %c2 : index
  %2 = tensor.empty(%1) : tensor<?x3x2xf32>
  %3 = linalg.pack %arg0 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<?x3xf32> -> tensor<?x3x2xf32>
  %4 = linalg.unpack %3 inner_dims_pos = [0] inner_tiles = [2] into %arg2 : tensor<?x3x2xf32> -> tensor<?x3xf32>
  return %4 : tensor<?x3xf32>
}

// -----

// FIRES: pack-of-unpack
// CHECK: return %arg0
func.func @main(%arg0: tensor<2x3x2xf32>, %arg1: f32) -> tensor<2x3x2xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x2xf32> -> tensor<4x3xf32>
  %2 = tensor.empty() : tensor<2x3x2xf32>
  %3 = linalg.pack %1 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<4x3xf32> -> tensor<2x3x2xf32>
  return %3 : tensor<2x3x2xf32>
}

// -----

// The padding replaces the end of the last tile.
// SILENT: pack-of-unpack dynamic-pack-of-unpack
// CHECK: arith.cmpi ult
// CHECK: arith.select {{.*}}, %arg1 : f32
func.func @main(%arg0: tensor<2x3x2xf32>, %arg1: f32) -> tensor<2x3x2xf32> {
  %0 = tensor.empty() : tensor<3x3xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x2xf32> -> tensor<3x3xf32>
  %2 = tensor.empty() : tensor<2x3x2xf32>
  %3 = linalg.pack %1 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<3x3xf32> -> tensor<2x3x2xf32>
  return %3 : tensor<2x3x2xf32>
}

// -----

// FIRES: dynamic-pack-of-unpack
// CHECK: return %arg0
func.func @main(%arg0: tensor<?x3x2xf32>) -> tensor<?x3x2xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?x3x2xf32>
  %1 = arith.muli %0, %c2 : index
  %2 = tensor.empty(%1) : tensor<?x3xf32>
  %3 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<?x3x2xf32> -> tensor<?x3xf32>
  %4 = tensor.dim %3, %c0 : tensor<?x3xf32>
  %5 = arith.ceildivsi %4, %c2 : index
  %6 = tensor.empty(%5) : tensor<?x3x2xf32>
  %7 = linalg.pack %3 inner_dims_pos = [0] inner_tiles = [2] into %6 : tensor<?x3xf32> -> tensor<?x3x2xf32>
  return %7 : tensor<?x3x2xf32>
}

// -----

// SILENT: dynamic-pack-of-unpack
// CHECK: arith.select {{.*}}, %arg2 : f32
func.func @main(%arg0: tensor<?x3x2xf32>, %arg1: tensor<?x3xf32>, %arg2: f32) -> tensor<?x3x2xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %0 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %arg1 : tensor<?x3x2xf32> -> tensor<?x3xf32>
  %1 = tensor.dim %0, %c0 : tensor<?x3xf32>
  %2 = arith.ceildivsi %1, %c2 : index
  %3 = tensor.empty(%2) : tensor<?x3x2xf32>
  %4 = linalg.pack %0 padding_value(%arg2 : f32) inner_dims_pos = [0] inner_tiles = [2] into %3 : tensor<?x3xf32> -> tensor<?x3x2xf32>
  return %4 : tensor<?x3x2xf32>
}

// -----

// FIRES: needless-padding
// CHECK: linalg.pack %arg0 inner_dims_pos
func.func @main(%arg0: tensor<4x?xf32>, %arg1: f32) -> tensor<2x?x2xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.dim %arg0, %c1 : tensor<4x?xf32>
  %1 = tensor.empty(%0) : tensor<2x?x2xf32>
  %2 = linalg.pack %arg0 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [2] into %1 : tensor<4x?xf32> -> tensor<2x?x2xf32>
  return %2 : tensor<2x?x2xf32>
}

// -----

// SILENT: needless-padding
// CHECK: padding_value
func.func @main(%arg0: tensor<5x3xf32>, %arg1: f32) -> tensor<3x3x2xf32> {
  %0 = tensor.empty() : tensor<3x3x2xf32>
  %1 = linalg.pack %arg0 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<5x3xf32> -> tensor<3x3x2xf32>
  return %1 : tensor<3x3x2xf32>
}

// -----

// FIRES: trivial-pack
// CHECK: tensor.expand_shape %arg0
// CHECK-NOT: linalg.pack
func.func @main(%arg0: tensor<2x8xf32>) -> tensor<2x2x1x4xf32> {
  %0 = tensor.empty() : tensor<2x2x1x4xf32>
  %1 = linalg.pack %arg0 inner_dims_pos = [0, 1] inner_tiles = [1, 4] into %0 : tensor<2x8xf32> -> tensor<2x2x1x4xf32>
  return %1 : tensor<2x2x1x4xf32>
}

// -----

// The tiles are taken out of order.
// SILENT: trivial-pack
// CHECK: linalg.pack
func.func @main(%arg0: tensor<4x8xf32>) -> tensor<2x2x2x4xf32> {
  %0 = tensor.empty() : tensor<2x2x2x4xf32>
  %1 = linalg.pack %arg0 inner_dims_pos = [0, 1] inner_tiles = [2, 4] into %0 : tensor<4x8xf32> -> tensor<2x2x2x4xf32>
  return %1 : tensor<2x2x2x4xf32>
}

// -----

// A tile is partial.
// SILENT: trivial-pack
// CHECK: linalg.pack
func.func @main(%arg0: tensor<7xf32>, %arg1: f32) -> tensor<2x4xf32> {
  %0 = tensor.empty() : tensor<2x4xf32>
  %1 = linalg.pack %arg0 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [4] into %0 : tensor<7xf32> -> tensor<2x4xf32>
  return %1 : tensor<2x4xf32>
}

// -----

// FIRES: trivial-unpack
// CHECK: tensor.collapse_shape %arg0
func.func @main(%arg0: tensor<2x4xf32>) -> tensor<8xf32> {
  %0 = tensor.empty() : tensor<8xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [4] into %0 : tensor<2x4xf32> -> tensor<8xf32>
  return %1 : tensor<8xf32>
}

// -----

// SILENT: trivial-unpack
// CHECK: linalg.unpack
func.func @main(%arg0: tensor<2x3x2xf32>) -> tensor<4x3xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x2xf32> -> tensor<4x3xf32>
  return %1 : tensor<4x3xf32>
}

// -----

// FIRES: pack-of-elementwise
// CHECK-NOT: linalg.pack
// CHECK-NOT: linalg.unpack
// CHECK: return
func.func @main(%arg0: tensor<2x2x2x4xf32>, %arg1: tensor<8xf32>) -> tensor<2x2x2x4xf32> {
  %0 = tensor.empty() : tensor<4x8xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0, 1] inner_tiles = [2, 4] into %0 : tensor<2x2x2x4xf32> -> tensor<4x8xf32>
  %2 = tensor.empty() : tensor<4x8xf32>
  %3 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%1, %arg1 : tensor<4x8xf32>, tensor<8xf32>) outs(%2 : tensor<4x8xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.addf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<4x8xf32>
  %4 = tensor.empty() : tensor<2x2x2x4xf32>
  %5 = linalg.pack %3 inner_dims_pos = [0, 1] inner_tiles = [2, 4] into %4 : tensor<4x8xf32> -> tensor<2x2x2x4xf32>
  return %5 : tensor<2x2x2x4xf32>
}

// -----

// The body reads its loop index.
// FIRES: pack-of-elementwise
// CHECK-NOT: linalg.pack
// CHECK: return
func.func @main() -> tensor<2x3x2xindex> {
  %0 = tensor.empty() : tensor<4x3xindex>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      outs(%0 : tensor<4x3xindex>) {
  ^bb0(%out: index):
    %r = linalg.index 0 : index
    linalg.yield %r : index
  } -> tensor<4x3xindex>
  %2 = tensor.empty() : tensor<2x3x2xindex>
  %3 = linalg.pack %1 inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<4x3xindex> -> tensor<2x3x2xindex>
  return %3 : tensor<2x3x2xindex>
}

// -----

// The padding must not be negated.
// SILENT: pack-of-elementwise
// CHECK: linalg.generic
// CHECK: linalg.pack
func.func @main(%arg0: tensor<3x3xf32>, %arg1: f32) -> tensor<2x3x2xf32> {
  %0 = tensor.empty() : tensor<3x3xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<3x3xf32>) outs(%0 : tensor<3x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<3x3xf32>
  %2 = tensor.empty() : tensor<2x3x2xf32>
  %3 = linalg.pack %1 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<3x3xf32> -> tensor<2x3x2xf32>
  return %3 : tensor<2x3x2xf32>
}

// -----

// An input of dynamic size can be packed too, which gains nothing here.
// FIRES: pack-of-elementwise
// CHECK: linalg.generic
// CHECK: linalg.pack
func.func @main(%arg0: tensor<?x?xf32>) -> tensor<2x3x2xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<?x?xf32>) outs(%0 : tensor<4x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<4x3xf32>
  %2 = tensor.empty() : tensor<2x3x2xf32>
  %3 = linalg.pack %1 inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<4x3xf32> -> tensor<2x3x2xf32>
  return %3 : tensor<2x3x2xf32>
}

// -----

// FIRES: pack-of-reduction
// CHECK-NOT: linalg.pack
// CHECK-NOT: linalg.unpack
// CHECK: return
func.func @main(%arg0: tensor<2x3x5x2xf32>, %arg1: f32) -> tensor<2x3x2xf32> {
  %0 = tensor.empty() : tensor<4x3x5xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x5x2xf32> -> tensor<4x3x5xf32>
  %2 = tensor.empty() : tensor<4x3xf32>
  %3 = linalg.fill ins(%arg1 : f32) outs(%2 : tensor<4x3xf32>) -> tensor<4x3xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j)>],
                      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%1 : tensor<4x3x5xf32>) outs(%3 : tensor<4x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<4x3xf32>
  %5 = tensor.empty() : tensor<2x3x2xf32>
  %6 = linalg.pack %4 inner_dims_pos = [0] inner_tiles = [2] into %5 : tensor<4x3xf32> -> tensor<2x3x2xf32>
  return %6 : tensor<2x3x2xf32>
}

// -----

// FIRES: op-of-unpack
// CHECK: ins(%arg0
// CHECK: linalg.unpack
func.func @main(%arg0: tensor<3x2x16x2xf32>, %arg1: f32) -> tensor<4x3xf32> {
  %0 = tensor.empty() : tensor<4x3x16xf32>
  %1 = linalg.unpack %arg0 outer_dims_perm = [1, 0, 2] inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<3x2x16x2xf32> -> tensor<4x3x16xf32>
  %2 = tensor.empty() : tensor<4x3xf32>
  %3 = linalg.fill ins(%arg1 : f32) outs(%2 : tensor<4x3xf32>) -> tensor<4x3xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j)>],
                      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%1 : tensor<4x3x16xf32>) outs(%3 : tensor<4x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<4x3xf32>
  return %4 : tensor<4x3xf32>
}

// -----

// The padding must not be summed.
// SILENT: op-of-unpack
// CHECK: linalg.unpack
// CHECK: linalg.generic
func.func @main(%arg0: tensor<2x3x2xf32>, %arg1: tensor<3xf32>) -> tensor<3xf32> {
  %0 = tensor.empty() : tensor<3x3xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x2xf32> -> tensor<3x3xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>],
                      iterator_types = ["reduction", "parallel"]}
      ins(%1 : tensor<3x3xf32>) outs(%arg1 : tensor<3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<3xf32>
  return %2 : tensor<3xf32>
}

// -----

// FIRES: reduction-of-unpack
// SILENT: op-of-unpack
// CHECK-NOT: linalg.unpack
// CHECK: ins(%arg0
func.func @main(%arg0: tensor<2x3x2xf32>, %arg1: tensor<3xf32>) -> tensor<3xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x2xf32> -> tensor<4x3xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>],
                      iterator_types = ["reduction", "parallel"]}
      ins(%1 : tensor<4x3xf32>) outs(%arg1 : tensor<3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<3xf32>
  return %2 : tensor<3xf32>
}

// -----

// FIRES: pack-of-transpose
// CHECK: linalg.pack %arg0 {{.*}} outer_dims_perm = [2, 0, 1] inner_dims_pos = [2]
func.func @main(%arg0: tensor<3x4x5xf32>, %arg1: f32) -> tensor<3x3x4x2xf32> {
  %0 = tensor.empty() : tensor<5x3x4xf32>
  %1 = linalg.transpose ins(%arg0 : tensor<3x4x5xf32>) outs(%0 : tensor<5x3x4xf32>) permutation = [2, 0, 1]
  %2 = tensor.empty() : tensor<3x3x4x2xf32>
  %3 = linalg.pack %1 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<5x3x4xf32> -> tensor<3x3x4x2xf32>
  return %3 : tensor<3x3x4x2xf32>
}

// -----

// FIRES: transpose-of-unpack
// CHECK: linalg.unpack %arg0 outer_dims_perm = [1, 2, 0] inner_dims_pos = [1]
// CHECK-NOT: linalg.transpose
func.func @main(%arg0: tensor<3x3x4x2xf32>) -> tensor<4x5x3xf32> {
  %0 = tensor.empty() : tensor<5x3x4xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<3x3x4x2xf32> -> tensor<5x3x4xf32>
  %2 = tensor.empty() : tensor<4x5x3xf32>
  %3 = linalg.transpose ins(%1 : tensor<5x3x4xf32>) outs(%2 : tensor<4x5x3xf32>) permutation = [2, 0, 1]
  return %3 : tensor<4x5x3xf32>
}

// -----

// FIRES: transpose-of-pack
// CHECK: outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [4, 2]
// CHECK-NOT: linalg.transpose
func.func @main(%arg0: tensor<5x9xf32>, %arg1: f32) -> tensor<3x3x4x2xf32> {
  %0 = tensor.empty() : tensor<3x3x2x4xf32>
  %1 = linalg.pack %arg0 padding_value(%arg1 : f32) inner_dims_pos = [0, 1] inner_tiles = [2, 4] into %0 : tensor<5x9xf32> -> tensor<3x3x2x4xf32>
  %2 = tensor.empty() : tensor<3x3x4x2xf32>
  %3 = linalg.transpose ins(%1 : tensor<3x3x2x4xf32>) outs(%2 : tensor<3x3x4x2xf32>) permutation = [1, 0, 3, 2]
  return %3 : tensor<3x3x4x2xf32>
}

// -----

// A tile moves outwards.
// SILENT: transpose-of-pack
// CHECK: linalg.transpose
func.func @main(%arg0: tensor<5x3xf32>, %arg1: f32) -> tensor<2x3x3xf32> {
  %0 = tensor.empty() : tensor<3x3x2xf32>
  %1 = linalg.pack %arg0 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<5x3xf32> -> tensor<3x3x2xf32>
  %2 = tensor.empty() : tensor<2x3x3xf32>
  %3 = linalg.transpose ins(%1 : tensor<3x3x2xf32>) outs(%2 : tensor<2x3x3xf32>) permutation = [2, 0, 1]
  return %3 : tensor<2x3x3xf32>
}

// -----

// FIRES: unpack-of-transpose
// CHECK: linalg.unpack %arg0 outer_dims_perm = [2, 0, 1]
func.func @main(%arg0: tensor<4x3x5x2xf32>) -> tensor<5x5x4xf32> {
  %0 = tensor.empty() : tensor<3x5x4x2xf32>
  %1 = linalg.transpose ins(%arg0 : tensor<4x3x5x2xf32>) outs(%0 : tensor<3x5x4x2xf32>) permutation = [1, 2, 0, 3]
  %2 = tensor.empty() : tensor<5x5x4xf32>
  %3 = linalg.unpack %1 inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<3x5x4x2xf32> -> tensor<5x5x4xf32>
  return %3 : tensor<5x5x4xf32>
}

// -----

// A tile comes from outside.
// SILENT: unpack-of-transpose
// CHECK: linalg.transpose
func.func @main(%arg0: tensor<2x3x4xf32>) -> tensor<5x4xf32> {
  %0 = tensor.empty() : tensor<3x4x2xf32>
  %1 = linalg.transpose ins(%arg0 : tensor<2x3x4xf32>) outs(%0 : tensor<3x4x2xf32>) permutation = [1, 2, 0]
  %2 = tensor.empty() : tensor<5x4xf32>
  %3 = linalg.unpack %1 inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<3x4x2xf32> -> tensor<5x4xf32>
  return %3 : tensor<5x4xf32>
}

// -----

// FIRES: pack-of-pad
// CHECK: linalg.pack %arg0 padding_value(%arg1
func.func @main(%arg0: tensor<3x3xf32>, %arg1: f32) -> tensor<2x3x2xf32> {
  %0 = tensor.pad %arg0 low[0, 0] high[1, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %arg1 : f32
  } : tensor<3x3xf32> to tensor<4x3xf32>
  %1 = tensor.empty() : tensor<2x3x2xf32>
  %2 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %1 : tensor<4x3xf32> -> tensor<2x3x2xf32>
  return %2 : tensor<2x3x2xf32>
}

// -----

// The pad adds a whole tile.
// SILENT: pack-of-pad
// CHECK: tensor.pad
func.func @main(%arg0: tensor<3x3xf32>, %arg1: f32) -> tensor<3x3x2xf32> {
  %0 = tensor.pad %arg0 low[0, 0] high[3, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %arg1 : f32
  } : tensor<3x3xf32> to tensor<6x3xf32>
  %1 = tensor.empty() : tensor<3x3x2xf32>
  %2 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %1 : tensor<6x3xf32> -> tensor<3x3x2xf32>
  return %2 : tensor<3x3x2xf32>
}

// -----

// The pad is in front.
// SILENT: pack-of-pad
// CHECK: tensor.pad
func.func @main(%arg0: tensor<3x3xf32>, %arg1: f32) -> tensor<2x3x2xf32> {
  %0 = tensor.pad %arg0 low[1, 0] high[0, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %arg1 : f32
  } : tensor<3x3xf32> to tensor<4x3xf32>
  %1 = tensor.empty() : tensor<2x3x2xf32>
  %2 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %1 : tensor<4x3xf32> -> tensor<2x3x2xf32>
  return %2 : tensor<2x3x2xf32>
}

// -----

// The padding values differ.
// SILENT: pack-of-pad
// CHECK: tensor.pad
func.func @main(%arg0: tensor<5x3xf32>, %arg1: f32, %arg2: f32) -> tensor<2x3x4xf32> {
  %0 = tensor.pad %arg0 low[0, 0] high[1, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %arg1 : f32
  } : tensor<5x3xf32> to tensor<6x3xf32>
  %1 = tensor.empty() : tensor<2x3x4xf32>
  %2 = linalg.pack %0 padding_value(%arg2 : f32) inner_dims_pos = [0] inner_tiles = [4] into %1 : tensor<6x3xf32> -> tensor<2x3x4xf32>
  return %2 : tensor<2x3x4xf32>
}

// -----

// FIRES: slice-of-unpack
// CHECK: -> tensor<3x3xf32>
// CHECK-NOT: extract_slice
func.func @main(%arg0: tensor<2x3x2xf32>) -> tensor<3x3xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x2xf32> -> tensor<4x3xf32>
  %2 = tensor.extract_slice %1[0, 0] [3, 3] [1, 1] : tensor<4x3xf32> to tensor<3x3xf32>
  return %2 : tensor<3x3xf32>
}

// -----

// The slice drops a whole tile.
// SILENT: slice-of-unpack
// CHECK: tensor.extract_slice
func.func @main(%arg0: tensor<2x3x2xf32>) -> tensor<2x3xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x2xf32> -> tensor<4x3xf32>
  %2 = tensor.extract_slice %1[0, 0] [2, 3] [1, 1] : tensor<4x3xf32> to tensor<2x3xf32>
  return %2 : tensor<2x3xf32>
}

// -----

// FIRES: pack-through-pad unpack-through-pad
// CHECK: tensor.pad %arg0 low[1, 0, 0] high[2, 0, 0]
// CHECK-NOT: linalg.pack
func.func @main(%arg0: tensor<3x2x2xf32>, %arg1: f32) -> tensor<6x2x2xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.unpack %arg0 outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<3x2x2xf32> -> tensor<4x3xf32>
  %2 = tensor.pad %1 low[0, 1] high[0, 2] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %arg1 : f32
  } : tensor<4x3xf32> to tensor<4x6xf32>
  %3 = tensor.empty() : tensor<6x2x2xf32>
  %4 = linalg.pack %2 outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [2] into %3 : tensor<4x6xf32> -> tensor<6x2x2xf32>
  return %4 : tensor<6x2x2xf32>
}

// -----

// The tiled dimension is padded.
// SILENT: pack-through-pad unpack-through-pad
// CHECK: linalg.unpack
// CHECK: linalg.pack
func.func @main(%arg0: tensor<2x3x2xf32>, %arg1: f32) -> tensor<3x3x2xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x2xf32> -> tensor<4x3xf32>
  %2 = tensor.pad %1 low[1, 0] high[1, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %arg1 : f32
  } : tensor<4x3xf32> to tensor<6x3xf32>
  %3 = tensor.empty() : tensor<3x3x2xf32>
  %4 = linalg.pack %2 inner_dims_pos = [0] inner_tiles = [2] into %3 : tensor<6x3xf32> -> tensor<3x3x2xf32>
  return %4 : tensor<3x3x2xf32>
}

// -----

// FIRES: pack-through-reshape unpack-through-reshape
// CHECK: tensor.collapse_shape %arg0
// CHECK-NOT: linalg.pack
func.func @main(%arg0: tensor<3x2x5x2xf32>) -> tensor<6x5x2xf32> {
  %0 = tensor.empty() : tensor<3x4x5xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [1] inner_tiles = [2] into %0 : tensor<3x2x5x2xf32> -> tensor<3x4x5xf32>
  %2 = tensor.collapse_shape %1 [[0, 1], [2]] : tensor<3x4x5xf32> into tensor<12x5xf32>
  %3 = tensor.empty() : tensor<6x5x2xf32>
  %4 = linalg.pack %2 inner_dims_pos = [0] inner_tiles = [2] into %3 : tensor<12x5xf32> -> tensor<6x5x2xf32>
  return %4 : tensor<6x5x2xf32>
}

// -----

// A tile spans two rows of the other shape.
// SILENT: pack-through-reshape
// CHECK: collapse_shape
// CHECK: linalg.pack
func.func @main(%arg0: tensor<4x3x5xf32>) -> tensor<6x5x2xf32> {
  %0 = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<4x3x5xf32> into tensor<12x5xf32>
  %1 = tensor.empty() : tensor<6x5x2xf32>
  %2 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %1 : tensor<12x5xf32> -> tensor<6x5x2xf32>
  return %2 : tensor<6x5x2xf32>
}

// -----

// A tile spans two rows of the other shape.
// SILENT: unpack-through-reshape
// CHECK: linalg.unpack
// CHECK: expand_shape
func.func @main(%arg0: tensor<6x5x2xf32>) -> tensor<4x3x5xf32> {
  %0 = tensor.empty() : tensor<12x5xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<6x5x2xf32> -> tensor<12x5xf32>
  %2 = tensor.expand_shape %1 [[0, 1], [2]] output_shape [4, 3, 5] : tensor<12x5xf32> into tensor<4x3x5xf32>
  return %2 : tensor<4x3x5xf32>
}

// -----

// An unknown attribute.
// SILENT: pack-of-elementwise
// CHECK: tuned
// CHECK: linalg.pack
func.func @main(%arg0: tensor<4x3xf32>) -> tensor<2x3x2xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<4x3xf32>) outs(%0 : tensor<4x3xf32>) attrs = {tuned} {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<4x3xf32>
  %2 = tensor.empty() : tensor<2x3x2xf32>
  %3 = linalg.pack %1 inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<4x3xf32> -> tensor<2x3x2xf32>
  return %3 : tensor<2x3x2xf32>
}

// -----

// The tile size is dynamic.
// SILENT: pack-of-elementwise
// CHECK: linalg.generic
// CHECK: linalg.pack
func.func @main(%arg0: tensor<4x3xf32>, %arg1: index, %arg2: f32) -> tensor<?x3x?xf32> {
  %c4 = arith.constant 4 : index
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<4x3xf32>) outs(%0 : tensor<4x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<4x3xf32>
  %2 = arith.ceildivsi %c4, %arg1 : index
  %3 = tensor.empty(%2, %arg1) : tensor<?x3x?xf32>
  %4 = linalg.pack %1 padding_value(%arg2 : f32) inner_dims_pos = [0] inner_tiles = [%arg1] into %3 : tensor<4x3xf32> -> tensor<?x3x?xf32>
  return %4 : tensor<?x3x?xf32>
}

// -----

// No input of a product has every loop.
// SILENT: pack-of-reduction op-of-unpack
// CHECK: linalg.unpack
// CHECK: linalg.pack
func.func @main(%arg0: tensor<2x3x2xf32>, %arg1: tensor<3x5xf32>, %arg2: tensor<4x5xf32>) -> tensor<2x5x2xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x2xf32> -> tensor<4x3xf32>
  %2 = linalg.matmul ins(%1, %arg1 : tensor<4x3xf32>, tensor<3x5xf32>) outs(%arg2 : tensor<4x5xf32>) -> tensor<4x5xf32>
  %3 = tensor.empty() : tensor<2x5x2xf32>
  %4 = linalg.pack %2 inner_dims_pos = [0] inner_tiles = [2] into %3 : tensor<4x5xf32> -> tensor<2x5x2xf32>
  return %4 : tensor<2x5x2xf32>
}

// -----

// An unknown attribute.
// SILENT: op-of-unpack
// CHECK: linalg.unpack
// CHECK: tuned
func.func @main(%arg0: tensor<2x3x2xf32>) -> tensor<4x3xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x2xf32> -> tensor<4x3xf32>
  %2 = tensor.empty() : tensor<4x3xf32>
  %3 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%1 : tensor<4x3xf32>) outs(%2 : tensor<4x3xf32>) attrs = {tuned} {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<4x3xf32>
  return %3 : tensor<4x3xf32>
}

// -----

// A broadcast is not a transpose.
// SILENT: pack-of-transpose
// CHECK: linalg.pack
func.func @main(%arg0: tensor<3xf32>, %arg1: f32) -> tensor<2x3x2xf32> {
  %0 = tensor.empty() : tensor<3x3xf32>
  %1 = linalg.broadcast ins(%arg0 : tensor<3xf32>) outs(%0 : tensor<3x3xf32>) dimensions = [0]
  %2 = tensor.empty() : tensor<2x3x2xf32>
  %3 = linalg.pack %1 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<3x3xf32> -> tensor<2x3x2xf32>
  return %3 : tensor<2x3x2xf32>
}

// -----

// The slice does not start at 0.
// SILENT: slice-of-unpack
// CHECK: tensor.extract_slice
func.func @main(%arg0: tensor<2x3x2xf32>) -> tensor<3x3xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x2xf32> -> tensor<4x3xf32>
  %2 = tensor.extract_slice %1[1, 0] [3, 3] [1, 1] : tensor<4x3xf32> to tensor<3x3xf32>
  return %2 : tensor<3x3xf32>
}

// -----

// A tile is partial.
// SILENT: pack-through-pad
// CHECK: tensor.pad
// CHECK: linalg.pack
func.func @main(%arg0: tensor<3x3xf32>, %arg1: f32, %arg2: f32) -> tensor<2x5x2xf32> {
  %0 = tensor.pad %arg0 low[0, 1] high[0, 1] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %arg1 : f32
  } : tensor<3x3xf32> to tensor<3x5xf32>
  %1 = tensor.empty() : tensor<2x5x2xf32>
  %2 = linalg.pack %0 padding_value(%arg2 : f32) inner_dims_pos = [0] inner_tiles = [2] into %1 : tensor<3x5xf32> -> tensor<2x5x2xf32>
  return %2 : tensor<2x5x2xf32>
}

// -----

// The outer dimensions are permuted.
// SILENT: pack-through-reshape
// CHECK: collapse_shape
// CHECK: linalg.pack
func.func @main(%arg0: tensor<3x4x5xf32>) -> tensor<5x6x2xf32> {
  %0 = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<3x4x5xf32> into tensor<12x5xf32>
  %1 = tensor.empty() : tensor<5x6x2xf32>
  %2 = linalg.pack %0 outer_dims_perm = [1, 0] inner_dims_pos = [0] inner_tiles = [2] into %1 : tensor<12x5xf32> -> tensor<5x6x2xf32>
  return %2 : tensor<5x6x2xf32>
}

// -----

// A tile is partial.
// SILENT: pack-through-reshape
// CHECK: collapse_shape
// CHECK: linalg.pack
func.func @main(%arg0: tensor<3x3x5xf32>, %arg1: f32) -> tensor<5x5x2xf32> {
  %0 = tensor.collapse_shape %arg0 [[0, 1], [2]] : tensor<3x3x5xf32> into tensor<9x5xf32>
  %1 = tensor.empty() : tensor<5x5x2xf32>
  %2 = linalg.pack %0 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [2] into %1 : tensor<9x5xf32> -> tensor<5x5x2xf32>
  return %2 : tensor<5x5x2xf32>
}

// -----

// The result has another encoding.
// SILENT: unpack-of-pack trivial-unpack
// CHECK: linalg.unpack
func.func @main(%a: tensor<4xf32>, %b: tensor<2x2xf32>, %d: tensor<4xf32, "e">) -> tensor<4xf32, "e"> {
  %0 = linalg.pack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<4xf32> -> tensor<2x2xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<2x2xf32> -> tensor<4xf32, "e">
  return %1 : tensor<4xf32, "e">
}

// -----

// The result has another encoding.
// SILENT: pack-of-unpack trivial-pack
// CHECK: linalg.pack
func.func @main(%a: tensor<2x2xf32>, %b: tensor<4xf32>, %d: tensor<2x2xf32, "e">) -> tensor<2x2xf32, "e"> {
  %0 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<2x2xf32> -> tensor<4xf32>
  %1 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<4xf32> -> tensor<2x2xf32, "e">
  return %1 : tensor<2x2xf32, "e">
}

// -----

// The sizes may differ within the last tile.
// SILENT: unpack-of-pack
// CHECK: linalg.unpack
func.func @main(%a: tensor<?xf32>, %b: tensor<?x2xf32>, %d: tensor<?xf32>, %p: f32) -> tensor<?xf32> {
  %0 = linalg.pack %a padding_value(%p : f32) inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<?xf32> -> tensor<?x2xf32>
  %1 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<?x2xf32> -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// The result has another encoding.
// SILENT: dynamic-pack-of-unpack
// CHECK: linalg.pack
func.func @main(%a: tensor<?x2xf32>, %b: tensor<?xf32>, %d: tensor<?x2xf32, "e">) -> tensor<?x2xf32, "e"> {
  %0 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<?x2xf32> -> tensor<?xf32>
  %1 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<?xf32> -> tensor<?x2xf32, "e">
  return %1 : tensor<?x2xf32, "e">
}

// -----

// The result has another encoding.
// SILENT: dynamic-unpack-of-pack
// CHECK: linalg.unpack
func.func @main(%a: tensor<?xf32>, %b: tensor<?x2xf32>, %p: f32) -> tensor<?xf32, "e"> {
  %c0 = arith.constant 0 : index
  %0 = linalg.pack %a padding_value(%p : f32) inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<?xf32> -> tensor<?x2xf32>
  %1 = tensor.dim %a, %c0 : tensor<?xf32>
  %2 = tensor.empty(%1) : tensor<?xf32, "e">
  %3 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<?x2xf32> -> tensor<?xf32, "e">
  return %3 : tensor<?xf32, "e">
}

// -----

// The size is not known.
// SILENT: needless-padding
// CHECK: padding_value
func.func @main(%a: tensor<?xf32>, %d: tensor<?x1xf32>, %p: f32) -> tensor<?x1xf32> {
  %0 = linalg.pack %a padding_value(%p : f32) inner_dims_pos = [0] inner_tiles = [1] into %d : tensor<?xf32> -> tensor<?x1xf32>
  return %0 : tensor<?x1xf32>
}

// -----

// The tile size is not known.
// SILENT: needless-padding
// CHECK: padding_value
func.func @main(%a: tensor<4xf32>, %d: tensor<?x?xf32>, %p: f32, %n: index, %cond: i1, %other: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = scf.if %cond -> tensor<?x?xf32> {
    %0 = linalg.pack %a padding_value(%p : f32) inner_dims_pos = [0] inner_tiles = [%n] into %d : tensor<4xf32> -> tensor<?x?xf32>
    scf.yield %0 : tensor<?x?xf32>
  } else {
    scf.yield %other : tensor<?x?xf32>
  }
  return %r : tensor<?x?xf32>
}

// -----

// A tile is partial.
// SILENT: trivial-unpack
// CHECK: linalg.unpack
func.func @main(%a: tensor<2x2xf32>, %d: tensor<3xf32>) -> tensor<3xf32> {
  %0 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<2x2xf32> -> tensor<3xf32>
  return %0 : tensor<3xf32>
}

// -----

// The high padding is not known.
// SILENT: pack-of-pad pack-through-pad
// CHECK: tensor.pad
func.func @main(%a: tensor<3xf32>, %d: tensor<2x2xf32>, %p: f32, %n: index, %cond: i1, %other: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %r = scf.if %cond -> tensor<2x2xf32> {
    %0 = tensor.pad %a low[0] high[%n] {
    ^bb0(%i: index):
      tensor.yield %p : f32
    } : tensor<3xf32> to tensor<4xf32>
    %1 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<4xf32> -> tensor<2x2xf32>
    scf.yield %1 : tensor<2x2xf32>
  } else {
    scf.yield %other : tensor<2x2xf32>
  }
  return %r : tensor<2x2xf32>
}

// -----

// The source has an unknown size.
// SILENT: pack-of-pad
// CHECK: tensor.pad
func.func @main(%a: tensor<?xf32>, %d: tensor<?x2xf32>, %p: f32, %cond: i1, %other: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %r = scf.if %cond -> tensor<?x2xf32> {
    %0 = tensor.pad %a low[0] high[1] {
    ^bb0(%i: index):
      tensor.yield %p : f32
    } : tensor<?xf32> to tensor<?xf32>
    %1 = linalg.pack %0 padding_value(%p : f32) inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<?xf32> -> tensor<?x2xf32>
    scf.yield %1 : tensor<?x2xf32>
  } else {
    scf.yield %other : tensor<?x2xf32>
  }
  return %r : tensor<?x2xf32>
}

// -----

// The slice drops a dimension.
// SILENT: slice-of-unpack
// CHECK: linalg.unpack
func.func @main(%a: tensor<2x1x2xf32>, %d: tensor<3x1xf32>) -> tensor<3xf32> {
  %0 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<2x1x2xf32> -> tensor<3x1xf32>
  %1 = tensor.extract_slice %0[0, 0] [3, 1] [1, 1] : tensor<3x1xf32> to tensor<3xf32>
  return %1 : tensor<3xf32>
}

// -----

// The slice has an unknown size.
// SILENT: slice-of-unpack
// CHECK: tensor.extract_slice
func.func @main(%a: tensor<1x16xf32>, %d: tensor<15xf32>, %n: index) -> tensor<?xf32> {
  %0 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [16] into %d : tensor<1x16xf32> -> tensor<15xf32>
  %1 = tensor.extract_slice %0[0] [%n] [1] : tensor<15xf32> to tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// A tile is partial.
// SILENT: unpack-through-pad
// CHECK: linalg.unpack
func.func @main(%a: tensor<2x2x2xf32>, %d: tensor<3x2xf32>, %p: f32) -> tensor<3x3xf32> {
  %0 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<2x2x2xf32> -> tensor<3x2xf32>
  %1 = tensor.pad %0 low[0, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %p : f32
  } : tensor<3x2xf32> to tensor<3x3xf32>
  return %1 : tensor<3x3xf32>
}

// -----

// The padding is not known.
// SILENT: unpack-through-pad
// CHECK: linalg.unpack
func.func @main(%a: tensor<2x2x2xf32>, %d: tensor<4x2xf32>, %p: f32, %n: index) -> tensor<4x?xf32> {
  %0 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<2x2x2xf32> -> tensor<4x2xf32>
  %1 = tensor.pad %0 low[0, 0] high[0, %n] {
  ^bb0(%i: index, %j: index):
    tensor.yield %p : f32
  } : tensor<4x2xf32> to tensor<4x?xf32>
  return %1 : tensor<4x?xf32>
}

// -----

// A tile is partial.
// SILENT: unpack-through-reshape
// CHECK: linalg.unpack
func.func @main(%a: tensor<2x2x2xf32>, %d: tensor<3x2xf32>) -> tensor<6xf32> {
  %0 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<2x2x2xf32> -> tensor<3x2xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<3x2xf32> into tensor<6xf32>
  return %1 : tensor<6xf32>
}

// -----

// The padding must not be summed.
// SILENT: reduction-of-unpack
// CHECK: linalg.unpack
func.func @main(%a: tensor<2x2xf32>, %b: tensor<3xf32>, %d: tensor<f32>) -> tensor<f32> {
  %0 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<2x2xf32> -> tensor<3xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%0 : tensor<3xf32>) outs(%d : tensor<f32>) {
  ^bb0(%x: f32, %o: f32):
    %s = arith.addf %x, %o : f32
    linalg.yield %s : f32
  } -> tensor<f32>
  return %1 : tensor<f32>
}

// -----

// The tiled dimension is not reduced.
// SILENT: reduction-of-unpack
// CHECK: linalg.generic
func.func @main(%a: tensor<2x3x2xf32>, %b: tensor<4x3xf32>, %d: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<2x3x2xf32> -> tensor<4x3xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%0 : tensor<4x3xf32>) outs(%d : tensor<4xf32>) {
  ^bb0(%x: f32, %o: f32):
    %s = arith.addf %x, %o : f32
    linalg.yield %s : f32
  } -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// The transpose adds an encoding.
// SILENT: transpose-of-unpack
// CHECK: linalg.unpack
func.func @main(%a: tensor<2x2x2xf32>, %b: tensor<3x2xf32>, %d: tensor<2x3xf32, "e">) -> tensor<2x3xf32, "e"> {
  %0 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %b : tensor<2x2x2xf32> -> tensor<3x2xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%0 : tensor<3x2xf32>) outs(%d : tensor<2x3xf32, "e">) {
  ^bb0(%x: f32, %o: f32):
    linalg.yield %x : f32
  } -> tensor<2x3xf32, "e">
  return %1 : tensor<2x3xf32, "e">
}

// -----

// The op reduces.
// SILENT: pack-of-elementwise
// CHECK: linalg.generic
func.func @main(%a: tensor<4x3xf32>, %b: tensor<4xf32>, %d: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<4x3xf32>) outs(%b : tensor<4xf32>) {
  ^bb0(%x: f32, %o: f32):
    %s = arith.addf %x, %o : f32
    linalg.yield %s : f32
  } -> tensor<4xf32>
  %1 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<4xf32> -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// -----

// The transpose drops an encoding.
// SILENT: pack-of-transpose
// CHECK: linalg.pack
func.func @main(%a: tensor<2x?xf32, "e">, %b: tensor<?x2xf32>, %d: tensor<?x1x2xf32>, %cond: i1, %other: tensor<?x1x2xf32>) -> tensor<?x1x2xf32> {
  %r = scf.if %cond -> tensor<?x1x2xf32> {
    %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
        ins(%a : tensor<2x?xf32, "e">) outs(%b : tensor<?x2xf32>) {
    ^bb0(%x: f32, %o: f32):
      linalg.yield %x : f32
    } -> tensor<?x2xf32>
    %1 = linalg.pack %0 inner_dims_pos = [1] inner_tiles = [2] into %d : tensor<?x2xf32> -> tensor<?x1x2xf32>
    scf.yield %1 : tensor<?x1x2xf32>
  } else {
    scf.yield %other : tensor<?x1x2xf32>
  }
  return %r : tensor<?x1x2xf32>
}

// -----

// The unpack drops an encoding.
// SILENT: unpack-through-pad
// CHECK: tensor.pad
func.func @main(%a: tensor<2x2x2xf32, "e">, %d: tensor<4x2xf32>, %p: f32) -> tensor<4x3xf32> {
  %0 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<2x2x2xf32, "e"> -> tensor<4x2xf32>
  %1 = tensor.pad %0 low[0, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %p : f32
  } : tensor<4x2xf32> to tensor<4x3xf32>
  return %1 : tensor<4x3xf32>
}

// -----

// The unpack drops an encoding.
// SILENT: unpack-through-reshape
// CHECK: linalg.unpack
func.func @main(%a: tensor<2x6x2xf32, "e">, %d: tensor<4x6xf32>) -> tensor<4x2x3xf32> {
  %0 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<2x6x2xf32, "e"> -> tensor<4x6xf32>
  %1 = tensor.expand_shape %0 [[0], [1, 2]] output_shape [4, 2, 3] : tensor<4x6xf32> into tensor<4x2x3xf32>
  return %1 : tensor<4x2x3xf32>
}

// -----

// The pack adds an encoding.
// SILENT: pack-through-reshape
// CHECK: linalg.pack
func.func @main(%a: tensor<4x2x3xf32>, %d: tensor<2x6x2xf32, "e">) -> tensor<2x6x2xf32, "e"> {
  %0 = tensor.collapse_shape %a [[0], [1, 2]] : tensor<4x2x3xf32> into tensor<4x6xf32>
  %1 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<4x6xf32> -> tensor<2x6x2xf32, "e">
  return %1 : tensor<2x6x2xf32, "e">
}

// -----

// A layer stays packed with partial tiles, and a select writes the padding.
// FIRES: padding-written-later loose-pack-of-op loose-pack-of-unpack loose-pack-of-empty any-float-is-zero
// CHECK: linalg.pack %arg1
// CHECK: arith.select
// COUNTS: linalg.pack=1 linalg.unpack=0 linalg.generic=1 tensor.extract=0
func.func @main(%arg0: tensor<2x64x4xf32>, %arg1: tensor<7xf32>, %arg2: f32) -> tensor<2x64x4xf32> {
  %0 = tensor.empty() : tensor<7x64xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [4] into %0 : tensor<2x64x4xf32> -> tensor<7x64xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%1, %arg1 : tensor<7x64xf32>, tensor<7xf32>) outs(%0 : tensor<7x64xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.addf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<7x64xf32>
  %3 = tensor.empty() : tensor<2x64x4xf32>
  %4 = linalg.pack %2 padding_value(%arg2 : f32) inner_dims_pos = [0] inner_tiles = [4] into %3 : tensor<7x64xf32> -> tensor<2x64x4xf32>
  return %4 : tensor<2x64x4xf32>
}

// -----

// The same with a dynamic size, and integers.
// FIRES: loose-pack-of-op any-integer-is-zero
// SILENT: dynamic-pack-of-op
// CHECK: linalg.pack %arg1
// COUNTS: linalg.pack=1 linalg.unpack=0 tensor.extract=0
func.func @main(%arg0: tensor<?x64x4xi32>, %arg1: tensor<?xi32>, %arg2: i32) -> tensor<?x64x4xi32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %arg1, %c0 : tensor<?xi32>
  %m = tensor.dim %arg0, %c0 : tensor<?x64x4xi32>
  %0 = tensor.empty(%n) : tensor<?x64xi32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [4] into %0 : tensor<?x64x4xi32> -> tensor<?x64xi32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%1, %arg1 : tensor<?x64xi32>, tensor<?xi32>) outs(%0 : tensor<?x64xi32>) {
  ^bb0(%a: i32, %b: i32, %out: i32):
    %r = arith.addi %a, %b : i32
    linalg.yield %r : i32
  } -> tensor<?x64xi32>
  %3 = tensor.empty(%m) : tensor<?x64x4xi32>
  %4 = linalg.pack %2 padding_value(%arg2 : i32) inner_dims_pos = [0] inner_tiles = [4] into %3 : tensor<?x64xi32> -> tensor<?x64x4xi32>
  return %4 : tensor<?x64x4xi32>
}

// -----

// The padding may hold a 0, by which nothing may be divided.
// SILENT: loose-pack-of-op op-of-ragged-unpack
// CHECK: linalg.unpack
// CHECK: arith.divsi
// CHECK: linalg.pack
func.func @main(%arg0: tensor<2x64x4xi32>, %arg1: tensor<7xi32>, %arg2: i32) -> tensor<2x64x4xi32> {
  %0 = tensor.empty() : tensor<7x64xi32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [4] into %0 : tensor<2x64x4xi32> -> tensor<7x64xi32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%1, %arg1 : tensor<7x64xi32>, tensor<7xi32>) outs(%0 : tensor<7x64xi32>) {
  ^bb0(%a: i32, %b: i32, %out: i32):
    %r = arith.divsi %b, %a : i32
    linalg.yield %r : i32
  } -> tensor<7x64xi32>
  %3 = tensor.empty() : tensor<2x64x4xi32>
  %4 = linalg.pack %2 padding_value(%arg2 : i32) inner_dims_pos = [0] inner_tiles = [4] into %3 : tensor<7x64xi32> -> tensor<2x64x4xi32>
  return %4 : tensor<2x64x4xi32>
}

// -----

// With no padding value the tiles are whole, so even a division may run on them.
// FIRES: dynamic-pack-of-op
// SILENT: op-of-unpack op-of-ragged-unpack padding-written-later
// CHECK: linalg.pack %arg1
// COUNTS: linalg.pack=1 linalg.unpack=0
func.func @main(%arg0: tensor<?x64x4xi32>, %arg1: tensor<?xi32>) -> tensor<?x64x4xi32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %arg1, %c0 : tensor<?xi32>
  %m = tensor.dim %arg0, %c0 : tensor<?x64x4xi32>
  %0 = tensor.empty(%n) : tensor<?x64xi32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [4] into %0 : tensor<?x64x4xi32> -> tensor<?x64xi32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%1, %arg1 : tensor<?x64xi32>, tensor<?xi32>) outs(%0 : tensor<?x64xi32>) {
  ^bb0(%a: i32, %b: i32, %out: i32):
    %r = arith.divsi %b, %a : i32
    linalg.yield %r : i32
  } -> tensor<?x64xi32>
  %3 = tensor.empty(%m) : tensor<?x64x4xi32>
  %4 = linalg.pack %2 inner_dims_pos = [0] inner_tiles = [4] into %3 : tensor<?x64xi32> -> tensor<?x64x4xi32>
  return %4 : tensor<?x64x4xi32>
}

// -----

// One unpack serves both operands.
// FIRES: op-of-ragged-unpack
// CHECK: ins(%arg0, %arg1
// COUNTS: linalg.pack=0 linalg.unpack=1
func.func @main(%arg0: tensor<2x64x4xf32>, %arg1: tensor<2x64x4xf32>) -> tensor<7x64xf32> {
  %0 = tensor.empty() : tensor<7x64xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [4] into %0 : tensor<2x64x4xf32> -> tensor<7x64xf32>
  %2 = linalg.unpack %arg1 inner_dims_pos = [0] inner_tiles = [4] into %0 : tensor<2x64x4xf32> -> tensor<7x64xf32>
  %3 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%1, %2 : tensor<7x64xf32>, tensor<7x64xf32>) outs(%0 : tensor<7x64xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.addf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<7x64xf32>
  return %3 : tensor<7x64xf32>
}

// -----

// The sums of the padding are dropped with it.
// FIRES: op-of-ragged-unpack loose-pack-of-uniform
// CHECK: ins(%arg0
// CHECK: linalg.unpack {{.*}} -> tensor<7xf32>
// COUNTS: linalg.pack=0
func.func @main(%arg0: tensor<2x64x4xf32>, %arg1: f32) -> tensor<7xf32> {
  %0 = tensor.empty() : tensor<7x64xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [4] into %0 : tensor<2x64x4xf32> -> tensor<7x64xf32>
  %2 = tensor.empty() : tensor<7xf32>
  %3 = linalg.fill ins(%arg1 : f32) outs(%2 : tensor<7xf32>) -> tensor<7xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                      iterator_types = ["parallel", "reduction"]}
      ins(%1 : tensor<7x64xf32>) outs(%3 : tensor<7xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<7xf32>
  return %4 : tensor<7xf32>
}

// -----

// The padding must not be summed.
// SILENT: op-of-ragged-unpack reduction-of-unpack
// CHECK: linalg.unpack
// CHECK: linalg.generic
func.func @main(%arg0: tensor<2x64x4xf32>, %arg1: tensor<64xf32>) -> tensor<64xf32> {
  %0 = tensor.empty() : tensor<7x64xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [4] into %0 : tensor<2x64x4xf32> -> tensor<7x64xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>],
                      iterator_types = ["reduction", "parallel"]}
      ins(%1 : tensor<7x64xf32>) outs(%arg1 : tensor<64xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<64xf32>
  return %2 : tensor<64xf32>
}

// -----

// Whole tiles, beside a dynamic size
// FIRES: reduction-of-unpack
// COUNTS: linalg.pack=0 linalg.unpack=0
func.func @main(%arg0: tensor<?x2x4xf32>, %arg1: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %arg0, %c0 : tensor<?x2x4xf32>
  %0 = tensor.empty(%n) : tensor<?x8xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [1] inner_tiles = [4] into %0 : tensor<?x2x4xf32> -> tensor<?x8xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                      iterator_types = ["parallel", "reduction"]}
      ins(%1 : tensor<?x8xf32>) outs(%arg1 : tensor<?xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<?xf32>
  return %2 : tensor<?xf32>
}

// -----

// The new padding replaces the old.
// FIRES: padding-written-later loose-pack-of-unpack
// CHECK: arith.select
// COUNTS: linalg.pack=0 linalg.unpack=0
func.func @main(%arg0: tensor<3x2x8x4xf32>, %arg1: f32) -> tensor<3x2x8x4xf32> {
  %0 = tensor.empty() : tensor<7x20xf32>
  %1 = linalg.unpack %arg0 outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [8, 4] into %0 : tensor<3x2x8x4xf32> -> tensor<7x20xf32>
  %2 = tensor.empty() : tensor<3x2x8x4xf32>
  %3 = linalg.pack %1 padding_value(%arg1 : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1, 0] inner_tiles = [8, 4] into %2 : tensor<7x20xf32> -> tensor<3x2x8x4xf32>
  return %3 : tensor<3x2x8x4xf32>
}

// -----

// With both casts gone, MLIR's verifier would divide by the 0 tiles.
// FIRES: pack-of-widened pack-into-widened
// CHECK: tensor.cast
// CHECK: linalg.pack
func.func @main(%arg0: tensor<0xf32>, %arg1: tensor<0x?xf32>, %arg2: index) -> tensor<?x?xf32> {
  %0 = tensor.cast %arg0 : tensor<0xf32> to tensor<?xf32>
  %1 = tensor.cast %arg1 : tensor<0x?xf32> to tensor<?x?xf32>
  %2 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [%arg2] into %1 : tensor<?xf32> -> tensor<?x?xf32>
  return %2 : tensor<?x?xf32>
}

// -----

// The verifier would do the same here, if the tile size did not stay a constant.
// SILENT: needless-padding
// CHECK: return
func.func @main(%arg0: tensor<0xf32>, %arg1: tensor<0x?xf32>, %arg2: f32) -> tensor<0x?xf32> {
  %c4 = arith.constant 4 : index
  %0 = linalg.pack %arg0 padding_value(%arg2 : f32) inner_dims_pos = [0] inner_tiles = [%c4] into %arg1 : tensor<0xf32> -> tensor<0x?xf32>
  return %0 : tensor<0x?xf32>
}

// -----

// FIRES: loose-pack-through-pad
// CHECK: tensor.pad %arg0 low[1, 0, 0] high[2, 0, 0]
// COUNTS: linalg.pack=0 linalg.unpack=0
func.func @main(%arg0: tensor<?x2x4xf32>, %arg1: f32) -> tensor<?x2x4xf32> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %n = tensor.dim %arg0, %c0 : tensor<?x2x4xf32>
  %m = arith.addi %n, %c3 : index
  %0 = tensor.empty(%n) : tensor<?x8xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [1] inner_tiles = [4] into %0 : tensor<?x2x4xf32> -> tensor<?x8xf32>
  %2 = tensor.pad %1 low[1, 0] high[2, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %arg1 : f32
  } : tensor<?x8xf32> to tensor<?x8xf32>
  %3 = tensor.empty(%m) : tensor<?x2x4xf32>
  %4 = linalg.pack %2 inner_dims_pos = [1] inner_tiles = [4] into %3 : tensor<?x8xf32> -> tensor<?x2x4xf32>
  return %4 : tensor<?x2x4xf32>
}

// -----

// The pad fills the padding too, so that is written again.
// FIRES: loose-pack-through-pad
// CHECK: tensor.pad %arg0
// CHECK: arith.select {{.*}}, %arg2
// COUNTS: linalg.pack=0 linalg.unpack=0
func.func @main(%arg0: tensor<30x2x4xf32>, %arg1: f32, %arg2: f32) -> tensor<33x2x4xf32> {
  %0 = tensor.empty() : tensor<30x7xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [1] inner_tiles = [4] into %0 : tensor<30x2x4xf32> -> tensor<30x7xf32>
  %2 = tensor.pad %1 low[1, 0] high[2, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %arg1 : f32
  } : tensor<30x7xf32> to tensor<33x7xf32>
  %3 = tensor.empty() : tensor<33x2x4xf32>
  %4 = linalg.pack %2 padding_value(%arg2 : f32) inner_dims_pos = [1] inner_tiles = [4] into %3 : tensor<33x7xf32> -> tensor<33x2x4xf32>
  return %4 : tensor<33x2x4xf32>
}

// -----

// The pad shifts the elements within their tiles.
// SILENT: loose-pack-through-pad
// CHECK: linalg.unpack
// CHECK: linalg.pack
func.func @main(%arg0: tensor<3x2x4xf32>, %arg1: f32, %arg2: f32) -> tensor<3x2x4xf32> {
  %0 = tensor.empty() : tensor<3x6xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [1] inner_tiles = [4] into %0 : tensor<3x2x4xf32> -> tensor<3x6xf32>
  %2 = tensor.pad %1 low[0, 1] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %arg1 : f32
  } : tensor<3x6xf32> to tensor<3x7xf32>
  %3 = tensor.empty() : tensor<3x2x4xf32>
  %4 = linalg.pack %2 padding_value(%arg2 : f32) inner_dims_pos = [1] inner_tiles = [4] into %3 : tensor<3x7xf32> -> tensor<3x2x4xf32>
  return %4 : tensor<3x2x4xf32>
}

// -----

// The packs change the encoding, which the op and the pad would then have to do.
// SILENT: dynamic-pack-of-op loose-pack-of-op loose-pack-through-pad
// COUNTS: linalg.pack=2
func.func @main(%arg0: tensor<?x3xf32>, %arg1: tensor<?x3x4xf32, "other">, %arg2: tensor<?x2xf32>, %arg3: f32) -> (tensor<?x3x4xf32, "other">, tensor<?x3x4xf32, "other">) {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<?x3xf32>) outs(%arg0 : tensor<?x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<?x3xf32>
  %1 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [4] into %arg1 : tensor<?x3xf32> -> tensor<?x3x4xf32, "other">
  %2 = tensor.pad %arg2 low[0, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %arg3 : f32
  } : tensor<?x2xf32> to tensor<?x3xf32>
  %3 = linalg.pack %2 inner_dims_pos = [0] inner_tiles = [4] into %arg1 : tensor<?x3xf32> -> tensor<?x3x4xf32, "other">
  return %1, %3 : tensor<?x3x4xf32, "other">, tensor<?x3x4xf32, "other">
}

// -----

// The tile size is not known.
// SILENT: dynamic-pack-of-op loose-pack-of-op loose-pack-through-pad
// COUNTS: linalg.pack=2
func.func @main(%arg0: tensor<?x3xf32>, %arg1: tensor<?x3x?xf32>, %arg2: tensor<?x2xf32>, %arg3: f32, %arg4: index) -> (tensor<?x3x?xf32>, tensor<?x3x?xf32>) {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<?x3xf32>) outs(%arg0 : tensor<?x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<?x3xf32>
  %1 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [%arg4] into %arg1 : tensor<?x3xf32> -> tensor<?x3x?xf32>
  %2 = tensor.pad %arg2 low[0, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %arg3 : f32
  } : tensor<?x2xf32> to tensor<?x3xf32>
  %3 = linalg.pack %2 inner_dims_pos = [0] inner_tiles = [%arg4] into %arg1 : tensor<?x3xf32> -> tensor<?x3x?xf32>
  return %1, %3 : tensor<?x3x?xf32>, tensor<?x3x?xf32>
}

// -----

// No size can be divided into tiles of 0. That is valid in packs that never run.
// SILENT: dynamic-pack-of-op loose-pack-of-op loose-pack-through-pad
// COUNTS: linalg.pack=0
func.func @main(%arg0: tensor<?x3xf32>, %arg1: tensor<?x3x?xf32>, %arg2: tensor<?x2xf32>, %arg3: f32, %arg4: i1) -> tensor<?x3xf32> {
  %c1 = arith.constant 1 : index
  %none = arith.subi %c1, %c1 : index
  %result = scf.if %arg4 -> tensor<?x3xf32> {
    %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                        iterator_types = ["parallel", "parallel"]}
        ins(%arg0 : tensor<?x3xf32>) outs(%arg0 : tensor<?x3xf32>) {
    ^bb0(%a: f32, %out: f32):
      %r = arith.negf %a : f32
      linalg.yield %r : f32
    } -> tensor<?x3xf32>
    %1 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [%none] into %arg1 : tensor<?x3xf32> -> tensor<?x3x?xf32>
    %2 = tensor.pad %arg2 low[0, 0] high[0, 1] {
    ^bb0(%i: index, %j: index):
      tensor.yield %arg3 : f32
    } : tensor<?x2xf32> to tensor<?x3xf32>
    %3 = linalg.pack %2 inner_dims_pos = [0] inner_tiles = [%none] into %arg1 : tensor<?x3xf32> -> tensor<?x3x?xf32>
    scf.yield %0 : tensor<?x3xf32>
  } else {
    scf.yield %arg0 : tensor<?x3xf32>
  }
  return %result : tensor<?x3xf32>
}

// -----

// The pack has no padding to write, whatever the unpack beside it has.
// SILENT: padding-written-later
// COUNTS: arith.select=0
func.func @main(%arg0: tensor<8x3xf32>, %arg1: tensor<2x3x4xf32>, %arg2: f32) -> (tensor<2x3x4xf32>, tensor<7x3xf32>) {
  %0 = tensor.empty() : tensor<2x3x4xf32>
  %1 = linalg.pack %arg0 padding_value(%arg2 : f32) inner_dims_pos = [0] inner_tiles = [4] into %0 : tensor<8x3xf32> -> tensor<2x3x4xf32>
  %2 = tensor.empty() : tensor<7x3xf32>
  %3 = linalg.unpack %arg1 inner_dims_pos = [0] inner_tiles = [4] into %2 : tensor<2x3x4xf32> -> tensor<7x3xf32>
  return %1, %3 : tensor<2x3x4xf32>, tensor<7x3xf32>
}

// -----

// The padding value is undefined already. The pack has another type than what was unpacked, and a defined source.
// FLAGS: --without any-float-is-zero
// SILENT: padding-written-later loose-pack-of-unpack loose-pack-of-empty
// CHECK: linalg.unpack
// CHECK: linalg.pack
func.func @main(%arg0: tensor<2x3x4xf32, "other">) -> tensor<2x3x4xf32> {
  %0 = tensor.empty() : tensor<7x3xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [4] into %0 : tensor<2x3x4xf32, "other"> -> tensor<7x3xf32>
  %2 = tensor.empty() : tensor<f32>
  %3 = tensor.extract %2[] : tensor<f32>
  %4 = tensor.empty() : tensor<2x3x4xf32>
  %5 = linalg.pack %1 padding_value(%3 : f32) inner_dims_pos = [0] inner_tiles = [4] into %4 : tensor<7x3xf32> -> tensor<2x3x4xf32>
  return %5 : tensor<2x3x4xf32>
}

// -----

// The padding is observable, and must be neither negated nor filled nor padded with the other value.
// SILENT: loose-pack-of-op loose-pack-of-uniform loose-pack-through-pad
// COUNTS: linalg.pack=3 padding_value=3
func.func @main(%arg0: tensor<7x3xf32>, %arg1: tensor<7x2xf32>, %arg2: f32, %arg3: f32) -> (tensor<2x3x4xf32>, tensor<2x3x4xf32>, tensor<2x3x4xf32>) {
  %0 = tensor.empty() : tensor<2x3x4xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<7x3xf32>) outs(%arg0 : tensor<7x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<7x3xf32>
  %2 = tensor.splat %arg2 : tensor<7x3xf32>
  %3 = tensor.pad %arg1 low[0, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %arg2 : f32
  } : tensor<7x2xf32> to tensor<7x3xf32>
  %4 = linalg.pack %1 padding_value(%arg3 : f32) inner_dims_pos = [0] inner_tiles = [4] into %0 : tensor<7x3xf32> -> tensor<2x3x4xf32>
  %5 = linalg.pack %2 padding_value(%arg3 : f32) inner_dims_pos = [0] inner_tiles = [4] into %0 : tensor<7x3xf32> -> tensor<2x3x4xf32>
  %6 = linalg.pack %3 padding_value(%arg3 : f32) inner_dims_pos = [0] inner_tiles = [4] into %0 : tensor<7x3xf32> -> tensor<2x3x4xf32>
  return %4, %5, %6 : tensor<2x3x4xf32>, tensor<2x3x4xf32>, tensor<2x3x4xf32>
}

// -----

// A complex padding value has neither kind of 0, and stays undefined.
// SILENT: any-integer-is-zero any-float-is-zero
// CHECK: linalg.unpack
func.func @main(%arg0: tensor<2x3x4xcomplex<f32>>) -> tensor<7x3xcomplex<f32>> {
  %0 = tensor.empty() : tensor<7x3xcomplex<f32>>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [4] into %0 : tensor<2x3x4xcomplex<f32>> -> tensor<7x3xcomplex<f32>>
  return %1 : tensor<7x3xcomplex<f32>>
}

// -----

// Each transpose also makes a size dynamic, or static. The pack or unpack would have to take on a type that may not suit it.
// FLAGS: --without casts
// SILENT: transpose-of-unpack transpose-of-pack unpack-of-transpose
// COUNTS: linalg.generic=3
func.func @main(%arg0: tensor<2x2x2xf32>, %arg1: tensor<4x2xf32>, %arg2: tensor<2x?xf32>, %arg3: tensor<?x2x2xf32>) -> (tensor<2x?xf32>, tensor<?x2x2xf32>, tensor<4x2xf32>) {
  %0 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %arg1 : tensor<2x2x2xf32> -> tensor<4x2xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%0 : tensor<4x2xf32>) outs(%arg2 : tensor<2x?xf32>) {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> tensor<2x?xf32>
  %2 = linalg.pack %arg1 inner_dims_pos = [0] inner_tiles = [2] into %arg0 : tensor<4x2xf32> -> tensor<2x2x2xf32>
  %3 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (j, i, k)>, affine_map<(i, j, k) -> (i, j, k)>],
                      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%2 : tensor<2x2x2xf32>) outs(%arg3 : tensor<?x2x2xf32>) {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> tensor<?x2x2xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (j, i, k)>, affine_map<(i, j, k) -> (i, j, k)>],
                      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%arg3 : tensor<?x2x2xf32>) outs(%arg0 : tensor<2x2x2xf32>) {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> tensor<2x2x2xf32>
  %5 = linalg.unpack %4 inner_dims_pos = [0] inner_tiles = [2] into %arg1 : tensor<2x2x2xf32> -> tensor<4x2xf32>
  return %1, %3, %5 : tensor<2x?xf32>, tensor<?x2x2xf32>, tensor<4x2xf32>
}

// -----

// The transposes change the encoding.
// SILENT: transpose-of-pack unpack-of-transpose
// COUNTS: linalg.pack=1 linalg.unpack=1
func.func @main(%arg0: tensor<2x2x2xf32>, %arg1: tensor<4x2xf32>, %arg2: tensor<2x2x2xf32, "other">) -> (tensor<2x2x2xf32, "other">, tensor<4x2xf32>) {
  %0 = linalg.pack %arg1 inner_dims_pos = [0] inner_tiles = [2] into %arg0 : tensor<4x2xf32> -> tensor<2x2x2xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (j, i, k)>, affine_map<(i, j, k) -> (i, j, k)>],
                      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%0 : tensor<2x2x2xf32>) outs(%arg2 : tensor<2x2x2xf32, "other">) {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> tensor<2x2x2xf32, "other">
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (j, i, k)>, affine_map<(i, j, k) -> (i, j, k)>],
                      iterator_types = ["parallel", "parallel", "parallel"]}
      ins(%arg2 : tensor<2x2x2xf32, "other">) outs(%arg0 : tensor<2x2x2xf32>) {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> tensor<2x2x2xf32>
  %3 = linalg.unpack %2 inner_dims_pos = [0] inner_tiles = [2] into %arg1 : tensor<2x2x2xf32> -> tensor<4x2xf32>
  return %1, %3 : tensor<2x2x2xf32, "other">, tensor<4x2xf32>
}

// -----

// The slice may drop whole tiles.
// SILENT: slice-of-unpack
// CHECK: tensor.extract_slice
func.func @main(%arg0: tensor<?x3x4xf32>, %arg1: tensor<?x3xf32>, %arg2: index) -> tensor<?x3xf32> {
  %0 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [4] into %arg1 : tensor<?x3x4xf32> -> tensor<?x3xf32>
  %1 = tensor.extract_slice %0[0, 0] [%arg2, 3] [1, 1] : tensor<?x3xf32> to tensor<?x3xf32>
  return %1 : tensor<?x3xf32>
}

// -----

// The pack changes the encoding, which the pad would then have to do.
// SILENT: pack-through-pad
// CHECK: tensor.pad
// CHECK: linalg.pack
func.func @main(%arg0: tensor<4x2xf32>, %arg1: f32, %arg2: tensor<2x3x2xf32, "other">) -> tensor<2x3x2xf32, "other"> {
  %0 = tensor.pad %arg0 low[0, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %arg1 : f32
  } : tensor<4x2xf32> to tensor<4x3xf32>
  %1 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %arg2 : tensor<4x3xf32> -> tensor<2x3x2xf32, "other">
  return %1 : tensor<2x3x2xf32, "other">
}

// -----

// The amount of padding is not known.
// SILENT: pack-through-pad
// CHECK: tensor.pad
// CHECK: linalg.pack
func.func @main(%arg0: tensor<4x?xf32>, %arg1: f32, %arg2: tensor<2x3x2xf32>, %arg3: index) -> tensor<2x3x2xf32> {
  %0 = tensor.pad %arg0 low[0, 0] high[0, %arg3] {
  ^bb0(%i: index, %j: index):
    tensor.yield %arg1 : f32
  } : tensor<4x?xf32> to tensor<4x3xf32>
  %1 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %arg2 : tensor<4x3xf32> -> tensor<2x3x2xf32>
  return %1 : tensor<2x3x2xf32>
}

// -----

// What is padded is packed elsewhere, and was never unpacked.
// SILENT: unpack-through-pad
// CHECK: tensor.pad %arg0
func.func @main(%arg0: tensor<4x3xf32>, %arg1: f32, %arg2: tensor<2x3x2xf32>) -> (tensor<4x4xf32>, tensor<2x3x2xf32>) {
  %0 = tensor.pad %arg0 low[0, 0] high[0, 1] {
  ^bb0(%i: index, %j: index):
    tensor.yield %arg1 : f32
  } : tensor<4x3xf32> to tensor<4x4xf32>
  %1 = linalg.pack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %arg2 : tensor<4x3xf32> -> tensor<2x3x2xf32>
  return %0, %1 : tensor<4x4xf32>, tensor<2x3x2xf32>
}

// -----

// The reshape is of the pack's source, not the other way round.
// SILENT: pack-through-reshape
// CHECK: return
func.func @main(%arg0: tensor<2x6x2xf32>) -> (tensor<4x2x3xf32>, tensor<2x6x2xf32>) {
  %0 = tensor.empty() : tensor<4x6xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x6x2xf32> -> tensor<4x6xf32>
  %2 = tensor.expand_shape %1 [[0], [1, 2]] output_shape [4, 2, 3] : tensor<4x6xf32> into tensor<4x2x3xf32>
  %3 = linalg.pack %1 inner_dims_pos = [0] inner_tiles = [2] into %arg0 : tensor<4x6xf32> -> tensor<2x6x2xf32>
  return %2, %3 : tensor<4x2x3xf32>, tensor<2x6x2xf32>
}

// -----

// The tensor that is reshaped back is packed, and was never unpacked.
// SILENT: unpack-through-reshape
// CHECK: return %arg0
func.func @main(%arg0: tensor<4x2x3xf32>, %arg1: tensor<2x6x2xf32>) -> (tensor<4x2x3xf32>, tensor<2x6x2xf32>) {
  %0 = tensor.collapse_shape %arg0 [[0], [1, 2]] : tensor<4x2x3xf32> into tensor<4x6xf32>
  %1 = tensor.expand_shape %0 [[0], [1, 2]] output_shape [4, 2, 3] : tensor<4x6xf32> into tensor<4x2x3xf32>
  %2 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %arg1 : tensor<4x6xf32> -> tensor<2x6x2xf32>
  return %1, %2 : tensor<4x2x3xf32>, tensor<2x6x2xf32>
}

// -----

// The packed types are dynamic, and a static reshape takes none such.
// SILENT: pack-through-reshape unpack-through-reshape
// COUNTS: linalg.pack=1 linalg.unpack=1
func.func @main(%arg0: tensor<4x2x3xf32>, %arg1: tensor<?x6x2xf32>) -> (tensor<?x6x2xf32>, tensor<4x2x3xf32>) {
  %0 = tensor.collapse_shape %arg0 [[0], [1, 2]] : tensor<4x2x3xf32> into tensor<4x6xf32>
  %1 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %arg1 : tensor<4x6xf32> -> tensor<?x6x2xf32>
  %2 = tensor.empty() : tensor<4x6xf32>
  %3 = linalg.unpack %arg1 inner_dims_pos = [0] inner_tiles = [2] into %2 : tensor<?x6x2xf32> -> tensor<4x6xf32>
  %4 = tensor.expand_shape %3 [[0], [1, 2]] output_shape [4, 2, 3] : tensor<4x6xf32> into tensor<4x2x3xf32>
  return %1, %4 : tensor<?x6x2xf32>, tensor<4x2x3xf32>
}

// -----

// The tile sizes fold to 0 and to 3, which does not divide 4. MLIR's verifier refuses both as constants.
// COUNTS: arith.maxsi=2
func.func @main(%x: tensor<4xf32>, %packed: tensor<?x?xf32>, %runs: i1) -> (tensor<?x?xf32>, tensor<4xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %none = arith.subi %c1, %c1 : index
  %three = arith.addi %c1, %c2 : index
  %0:2 = scf.if %runs -> (tensor<?x?xf32>, tensor<4xf32>) {
    %1 = linalg.pack %x inner_dims_pos = [0] inner_tiles = [%three] into %packed : tensor<4xf32> -> tensor<?x?xf32>
    %2 = linalg.unpack %packed inner_dims_pos = [0] inner_tiles = [%none] into %x : tensor<?x?xf32> -> tensor<4xf32>
    scf.yield %1, %2 : tensor<?x?xf32>, tensor<4xf32>
  } else {
    scf.yield %packed, %x : tensor<?x?xf32>, tensor<4xf32>
  }
  return %0#0, %0#1 : tensor<?x?xf32>, tensor<4xf32>
}

// -----

// With a constant tile size the verifier does not divide by the 0 tiles.
// CHECK: return
func.func @main(%arg0: tensor<0xf32>, %arg1: tensor<0x?xf32>) -> tensor<0x?xf32> {
  %c4 = arith.constant 4 : index
  %0 = linalg.pack %arg0 inner_dims_pos = [0] inner_tiles = [%c4] into %arg1 : tensor<0xf32> -> tensor<0x?xf32>
  return %0 : tensor<0x?xf32>
}

// -----

// The slice drops a dimension too.
// SILENT: slice-of-unpack
// CHECK: linalg.unpack
func.func @main(%arg0: tensor<2x1x1x2x2xf32>) -> tensor<2x1xf32> {
  %0 = tensor.empty() : tensor<2x1x1xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [1, 2] inner_tiles = [2, 2] into %0 : tensor<2x1x1x2x2xf32> -> tensor<2x1x1xf32>
  %2 = tensor.extract_slice %1[0, 0, 0] [2, 1, 1] [1, 1, 1] : tensor<2x1x1xf32> to tensor<2x1xf32>
  return %2 : tensor<2x1xf32>
}
