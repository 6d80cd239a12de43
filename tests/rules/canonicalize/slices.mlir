// FIRES: whole-slice
// CHECK: return %arg0
func.func @main(%arg0: tensor<?x4xf32>) -> tensor<?x4xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?x4xf32>
  %1 = tensor.extract_slice %arg0[0, 0] [%0, 4] [1, 1] : tensor<?x4xf32> to tensor<?x4xf32>
  return %1 : tensor<?x4xf32>
}

// -----

// The two dynamic sizes may differ.
// SILENT: whole-slice
// CHECK: tensor.extract_slice
func.func @main(%arg0: tensor<?xf32>, %arg1: index) -> tensor<?xf32> {
  %0 = tensor.extract_slice %arg0[0] [%arg1] [1] : tensor<?xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// FIRES: whole-slice-is-reshape
// CHECK: return %arg0
func.func @main(%arg0: tensor<1x4xf32>) -> tensor<1x4xf32> {
  %0 = tensor.extract_slice %arg0[0, 0] [1, 4] [1, 1] : tensor<1x4xf32> to tensor<4xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [1, 4] : tensor<4xf32> into tensor<1x4xf32>
  return %1 : tensor<1x4xf32>
}

// -----

// FIRES: slice-of-slice
// CHECK: %arg0[5] [2] [6]
func.func @main(%arg0: tensor<20xf32>) -> tensor<2xf32> {
  %0 = tensor.extract_slice %arg0[1] [8] [2] : tensor<20xf32> to tensor<8xf32>
  %1 = tensor.extract_slice %0[2] [2] [3] : tensor<8xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// The inner slice drops a dimension.
// FIRES: slice-of-slice
// CHECK: %arg0[2, 2, 3] [1, 1, 2] [1, 1, 1]
func.func @main(%arg0: tensor<4x5x6xf32>) -> tensor<2xf32> {
  %0 = tensor.extract_slice %arg0[1, 2, 1] [3, 1, 4] [1, 1, 1] : tensor<4x5x6xf32> to tensor<3x4xf32>
  %1 = tensor.extract_slice %0[1, 2] [1, 2] [1, 1] : tensor<3x4xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// The outer slice may be empty, at the end of a strided one.
// SILENT: slice-of-slice
// CHECK: extract_slice
// CHECK: extract_slice
func.func @main(%arg0: tensor<5xf32>, %arg1: index, %arg2: index) -> tensor<?xf32> {
  %0 = tensor.extract_slice %arg0[0] [3] [2] : tensor<5xf32> to tensor<3xf32>
  %1 = tensor.extract_slice %0[%arg1] [%arg2] [1] : tensor<3xf32> to tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// FIRES: slice-of-same-insert
// CHECK: return %arg0
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<8xf32>, %arg2: index) -> tensor<2xf32> {
  %0 = tensor.insert_slice %arg0 into %arg1[%arg2] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %1 = tensor.extract_slice %0[%arg2] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// The stride may be 0.
// SILENT: slice-of-same-insert
// CHECK: tensor.insert_slice
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<8xf32>, %arg2: index) -> tensor<2xf32> {
  %0 = tensor.insert_slice %arg0 into %arg1[0] [2] [%arg2] : tensor<2xf32> into tensor<8xf32>
  %1 = tensor.extract_slice %0[0] [2] [%arg2] : tensor<8xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// FIRES: slice-of-other-insert
// CHECK: extract_slice %arg1[3, 0]
func.func @main(%arg0: tensor<2x2xf32>, %arg1: tensor<8x8xf32>, %arg2: index) -> tensor<2x4xf32> {
  %0 = tensor.insert_slice %arg0 into %arg1[1, %arg2] [2, 2] [1, 1] : tensor<2x2xf32> into tensor<8x8xf32>
  %1 = tensor.extract_slice %0[3, 0] [2, 4] [1, 1] : tensor<8x8xf32> to tensor<2x4xf32>
  return %1 : tensor<2x4xf32>
}

// -----

// The slices share one element.
// SILENT: slice-of-other-insert slice-of-held-part
// CHECK: tensor.insert_slice
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<8xf32>) -> tensor<2xf32> {
  %0 = tensor.insert_slice %arg0 into %arg1[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %1 = tensor.extract_slice %0[2] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// The stride carries the insertion into the slice.
// SILENT: slice-of-other-insert
// CHECK: tensor.insert_slice
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<8xf32>) -> tensor<2xf32> {
  %0 = tensor.insert_slice %arg0 into %arg1[1] [2] [3] : tensor<2xf32> into tensor<8xf32>
  %1 = tensor.extract_slice %0[3] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// The stride is negative.
// SILENT: slice-of-other-insert
// CHECK: tensor.insert_slice
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<8xf32>) -> tensor<3xf32> {
  %cm1 = arith.constant -1 : index
  %0 = tensor.insert_slice %arg0 into %arg1[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %1 = tensor.extract_slice %0[4] [3] [%cm1] : tensor<8xf32> to tensor<3xf32>
  return %1 : tensor<3xf32>
}

// -----

// FIRES: slice-of-held-part
// CHECK: extract_slice %arg0[1] [2]
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<8xf32>) -> tensor<2xf32> {
  %0 = tensor.insert_slice %arg0 into %arg1[2] [4] [1] : tensor<4xf32> into tensor<8xf32>
  %1 = tensor.extract_slice %0[3] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// FIRES: slice-of-held-part
// CHECK: extract_slice %arg0[0, 0]
func.func @main(%arg0: tensor<2x?xf32>, %arg1: index) -> tensor<1x?xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.dim %arg0, %c1 : tensor<2x?xf32>
  %1 = tensor.empty(%0) : tensor<2x?xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<2x?xf32>) outs(%1 : tensor<2x?xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<2x?xf32>
  %3 = tensor.concat dim(0) %2, %arg0 : (tensor<2x?xf32>, tensor<2x?xf32>) -> tensor<4x?xf32>
  %4 = tensor.extract_slice %3[2, 0] [1, %arg1] [1, 1] : tensor<4x?xf32> to tensor<1x?xf32>
  return %4 : tensor<1x?xf32>
}

// -----

// FIRES: slice-of-held-part
// CHECK: return %arg0
func.func @main(%arg0: tensor<4x3xf32>, %arg1: f32) -> tensor<4x3xf32> {
  %0 = tensor.pad %arg0 low[1, 0] high[2, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %arg1 : f32
  } : tensor<4x3xf32> to tensor<7x3xf32>
  %1 = tensor.extract_slice %0[1, 0] [4, 3] [1, 1] : tensor<7x3xf32> to tensor<4x3xf32>
  return %1 : tensor<4x3xf32>
}

// -----

// The slice spans two parts.
// SILENT: slice-of-held-part
// CHECK: tensor.concat
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<3xf32>) -> tensor<2xf32> {
  %0 = tensor.concat dim(0) %arg0, %arg1 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  %1 = tensor.extract_slice %0[1] [2] [1] : tensor<5xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// The part is inserted with a stride.
// SILENT: slice-of-held-part
// CHECK: tensor.insert_slice
func.func @main(%arg0: tensor<3xf32>, %arg1: tensor<8xf32>) -> tensor<2xf32> {
  %0 = tensor.insert_slice %arg0 into %arg1[0] [3] [2] : tensor<3xf32> into tensor<8xf32>
  %1 = tensor.extract_slice %0[1] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// FIRES: slice-of-border
// CHECK: linalg.fill ins(%arg1
// CHECK-NOT: tensor.pad
func.func @main(%arg0: tensor<4xf32>, %arg1: f32) -> tensor<2xf32> {
  %0 = tensor.pad %arg0 low[1] high[3] {
  ^bb0(%i0: index):
    tensor.yield %arg1 : f32
  } : tensor<4xf32> to tensor<8xf32>
  %1 = tensor.extract_slice %0[5] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// The slice has one element of the source.
// SILENT: slice-of-border slice-of-held-part
// CHECK: tensor.pad
func.func @main(%arg0: tensor<4xf32>, %arg1: f32) -> tensor<2xf32> {
  %0 = tensor.pad %arg0 low[1] high[3] {
  ^bb0(%i0: index):
    tensor.yield %arg1 : f32
  } : tensor<4xf32> to tensor<8xf32>
  %1 = tensor.extract_slice %0[4] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// FIRES: slice-drops-units
// CHECK: tensor<4x5xf32> to tensor<3xf32>
func.func @main(%arg0: tensor<4x5xf32>) -> tensor<3xf32> {
  %0 = tensor.extract_slice %arg0[1, 1] [1, 3] [1, 1] : tensor<4x5xf32> to tensor<1x3xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<1x3xf32> into tensor<3xf32>
  return %1 : tensor<3xf32>
}

// -----

// SILENT: slice-drops-units
// CHECK: tensor.collapse_shape
func.func @main(%arg0: tensor<4x5xf32>) -> tensor<6xf32> {
  %0 = tensor.extract_slice %arg0[1, 1] [2, 3] [1, 1] : tensor<4x5xf32> to tensor<2x3xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  return %1 : tensor<6xf32>
}

// -----

// FIRES: insert-adds-units
// CHECK: tensor<3xf32> into tensor<4x5xf32>
func.func @main(%arg0: tensor<3xf32>, %arg1: tensor<4x5xf32>) -> tensor<4x5xf32> {
  %0 = tensor.expand_shape %arg0 [[0, 1]] output_shape [1, 3] : tensor<3xf32> into tensor<1x3xf32>
  %1 = tensor.insert_slice %0 into %arg1[1, 1] [1, 3] [1, 1] : tensor<1x3xf32> into tensor<4x5xf32>
  return %1 : tensor<4x5xf32>
}

// -----

// SILENT: insert-adds-units
// CHECK: tensor.expand_shape
func.func @main(%arg0: tensor<6xf32>, %arg1: tensor<4x5xf32>) -> tensor<4x5xf32> {
  %0 = tensor.expand_shape %arg0 [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  %1 = tensor.insert_slice %0 into %arg1[1, 1] [2, 3] [1, 1] : tensor<2x3xf32> into tensor<4x5xf32>
  return %1 : tensor<4x5xf32>
}

// -----

// FIRES: whole-insert
// CHECK: return %arg0
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.insert_slice %arg0 into %arg1[0] [4] [1] : tensor<4xf32> into tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// The destination may be longer.
// SILENT: whole-insert
// CHECK: tensor.insert_slice
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
  %1 = tensor.insert_slice %arg0 into %arg1[0] [%0] [1] : tensor<?xf32> into tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// FIRES: whole-insert-is-reshape
// CHECK: tensor.expand_shape %arg0
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<1x4xf32>) -> tensor<1x4xf32> {
  %0 = tensor.insert_slice %arg0 into %arg1[0, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<1x4xf32>
  return %0 : tensor<1x4xf32>
}

// -----

// FIRES: insert-of-nothing
// CHECK: return %arg1
func.func @main(%arg0: tensor<0xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.insert_slice %arg0 into %arg1[1] [0] [1] : tensor<0xf32> into tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// FIRES: insert-of-same-slice
// CHECK: return %arg0
func.func @main(%arg0: tensor<8xf32>, %arg1: index) -> tensor<8xf32> {
  %0 = tensor.extract_slice %arg0[%arg1] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %1 = tensor.insert_slice %0 into %arg0[%arg1] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %1 : tensor<8xf32>
}

// -----

// SILENT: insert-of-same-slice
// CHECK: tensor.insert_slice
func.func @main(%arg0: tensor<8xf32>) -> tensor<8xf32> {
  %0 = tensor.extract_slice %arg0[1] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %1 = tensor.insert_slice %0 into %arg0[2] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %1 : tensor<8xf32>
}

// -----

// FIRES: overwritten-insert
// CHECK: %arg0 into %arg2
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>, %arg2: tensor<8xf32>, %arg3: index) -> tensor<8xf32> {
  %0 = tensor.insert_slice %arg1 into %arg2[%arg3] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %1 = tensor.insert_slice %arg0 into %0[%arg3] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %1 : tensor<8xf32>
}

// -----

// SILENT: overwritten-insert enclosed-insert
// CHECK: insert_slice
// CHECK: insert_slice
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<2xf32>, %arg2: tensor<8xf32>) -> tensor<8xf32> {
  %0 = tensor.insert_slice %arg1 into %arg2[1] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %1 = tensor.insert_slice %arg0 into %0[2] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %1 : tensor<8xf32>
}

// -----

// FIRES: enclosed-insert
// CHECK: %arg0 into %arg2
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<2xf32>, %arg2: tensor<8xf32>) -> tensor<8xf32> {
  %0 = tensor.insert_slice %arg1 into %arg2[2] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %1 = tensor.insert_slice %arg0 into %0[1] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %1 : tensor<8xf32>
}

// -----

// The later slice is strided.
// SILENT: enclosed-insert
// CHECK: insert_slice
// CHECK: insert_slice
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<2xf32>, %arg2: tensor<8xf32>) -> tensor<8xf32> {
  %0 = tensor.insert_slice %arg1 into %arg2[2] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %1 = tensor.insert_slice %arg0 into %0[1] [4] [2] : tensor<4xf32> into tensor<8xf32>
  return %1 : tensor<8xf32>
}

// -----

// FIRES: insert-through-slice
// CHECK: %arg0 into %arg1[3] [2]
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<8xf32>) -> tensor<8xf32> {
  %0 = tensor.extract_slice %arg1[2] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %1 = tensor.insert_slice %arg0 into %0[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  %2 = tensor.insert_slice %1 into %arg1[2] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %2 : tensor<8xf32>
}

// -----

// The slice is inserted at another offset.
// SILENT: insert-through-slice
// CHECK: tensor.extract_slice
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<8xf32>) -> tensor<8xf32> {
  %0 = tensor.extract_slice %arg1[2] [4] [1] : tensor<8xf32> to tensor<4xf32>
  %1 = tensor.insert_slice %arg0 into %0[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  %2 = tensor.insert_slice %1 into %arg1[3] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %2 : tensor<8xf32>
}

// -----

// FIRES: insert-of-pad
// CHECK: insert_slice %arg0 into %{{.*}}[3] [2]
func.func @main(%arg0: tensor<2xf32>, %arg1: f32) -> tensor<8xf32> {
  %0 = tensor.pad %arg0 low[1] high[1] {
  ^bb0(%i0: index):
    tensor.yield %arg1 : f32
  } : tensor<2xf32> to tensor<4xf32>
  %1 = tensor.empty() : tensor<8xf32>
  %2 = linalg.fill ins(%arg1 : f32) outs(%1 : tensor<8xf32>) -> tensor<8xf32>
  %3 = tensor.insert_slice %0 into %2[2] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %3 : tensor<8xf32>
}

// -----

// The destination holds another value.
// SILENT: insert-of-pad
// CHECK: tensor.pad
func.func @main(%arg0: tensor<2xf32>, %arg1: f32, %arg2: f32) -> tensor<8xf32> {
  %0 = tensor.pad %arg0 low[1] high[1] {
  ^bb0(%i0: index):
    tensor.yield %arg1 : f32
  } : tensor<2xf32> to tensor<4xf32>
  %1 = tensor.empty() : tensor<8xf32>
  %2 = linalg.fill ins(%arg2 : f32) outs(%1 : tensor<8xf32>) -> tensor<8xf32>
  %3 = tensor.insert_slice %0 into %2[2] [4] [1] : tensor<4xf32> into tensor<8xf32>
  return %3 : tensor<8xf32>
}

// -----

// The slice has a negative stride.
// SILENT: whole-slice
// CHECK: tensor.extract_slice
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %cm1 = arith.constant -1 : index
  %0 = tensor.extract_slice %arg0[3] [4] [%cm1] : tensor<4xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// Every element is the first.
// SILENT: whole-slice
// CHECK: tensor.extract_slice
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.extract_slice %arg0[0] [4] [%c0] : tensor<4xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// The encodings differ.
// SILENT: whole-insert
// CHECK: tensor.insert_slice
func.func @main(%arg0: tensor<4xf32, "tagged">, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.insert_slice %arg0 into %arg1[0] [4] [1] : tensor<4xf32, "tagged"> into tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// The encodings differ.
// SILENT: whole-insert-is-reshape
// CHECK: tensor.insert_slice
func.func @main(%arg0: tensor<4xf32, "tagged">, %arg1: tensor<1x4xf32>) -> tensor<1x4xf32> {
  %0 = tensor.insert_slice %arg0 into %arg1[0, 0] [1, 4] [1, 1] : tensor<4xf32, "tagged"> into tensor<1x4xf32>
  return %0 : tensor<1x4xf32>
}

// -----

// The encodings differ.
// SILENT: slice-of-same-insert slice-of-held-part
// CHECK: tensor.insert_slice
func.func @main(%arg0: tensor<2xf32, "tagged">, %arg1: tensor<8xf32>) -> tensor<2xf32> {
  %0 = tensor.insert_slice %arg0 into %arg1[1] [2] [1] : tensor<2xf32, "tagged"> into tensor<8xf32>
  %1 = tensor.extract_slice %0[1] [2] [1] : tensor<8xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// The insertion adds a dimension.
// SILENT: slice-of-held-part
// CHECK: tensor.extract_slice
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<2x4xf32>) -> tensor<1x2xf32> {
  %0 = tensor.insert_slice %arg0 into %arg1[1, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<2x4xf32>
  %1 = tensor.extract_slice %0[1, 1] [1, 2] [1, 1] : tensor<2x4xf32> to tensor<1x2xf32>
  return %1 : tensor<1x2xf32>
}

// -----

// The outer slice is strided.
// SILENT: insert-through-slice
// CHECK: tensor.extract_slice
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<9xf32>) -> tensor<9xf32> {
  %0 = tensor.extract_slice %arg1[1] [4] [2] : tensor<9xf32> to tensor<4xf32>
  %1 = tensor.insert_slice %arg0 into %0[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  %2 = tensor.insert_slice %1 into %arg1[1] [4] [2] : tensor<4xf32> into tensor<9xf32>
  return %2 : tensor<9xf32>
}

// -----

// The slice is strided.
// SILENT: insert-of-pad
// CHECK: tensor.pad
func.func @main(%arg0: tensor<2xf32>, %arg1: f32) -> tensor<9xf32> {
  %0 = tensor.pad %arg0 low[1] high[1] {
  ^bb0(%i0: index):
    tensor.yield %arg1 : f32
  } : tensor<2xf32> to tensor<4xf32>
  %1 = tensor.empty() : tensor<9xf32>
  %2 = linalg.fill ins(%arg1 : f32) outs(%1 : tensor<9xf32>) -> tensor<9xf32>
  %3 = tensor.insert_slice %0 into %2[1] [4] [2] : tensor<4xf32> into tensor<9xf32>
  return %3 : tensor<9xf32>
}

// -----

// The size may not be 0.
// SILENT: insert-of-nothing
// CHECK: tensor.insert_slice
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<8xf32>) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
  %1 = tensor.insert_slice %arg0 into %arg1[1] [%0] [1] : tensor<?xf32> into tensor<8xf32>
  return %1 : tensor<8xf32>
}

// -----

// The slice has another encoding.
// SILENT: whole-slice whole-slice-is-reshape
// CHECK: tensor.extract_slice
func.func @main(%a: tensor<1x4xf32, "e">) -> tensor<4xf32> {
  %0 = tensor.extract_slice %a[0, 0] [1, 4] [1, 1] : tensor<1x4xf32, "e"> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// The slice drops a dimension, and a row.
// SILENT: whole-slice-is-reshape
// CHECK: tensor.extract_slice
func.func @main(%a: tensor<2x4xf32>) -> tensor<4xf32> {
  %0 = tensor.extract_slice %a[0, 0] [1, 4] [1, 1] : tensor<2x4xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// The slice drops a dimension, and has a negative stride.
// SILENT: whole-slice-is-reshape
// CHECK: tensor.extract_slice
func.func @main(%a: tensor<1x4xf32>) -> tensor<4xf32> {
  %0 = tensor.extract_slice %a[0, 3] [1, 4] [1, -1] : tensor<1x4xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// The slice drops a dimension beside a dynamic one.
// SILENT: whole-slice whole-slice-is-reshape
// CHECK: return
func.func @main(%a: tensor<1x?xf32>) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.dim %a, %c1 : tensor<1x?xf32>
  %1 = tensor.extract_slice %a[0, 0] [1, %0] [1, 1] : tensor<1x?xf32> to tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// There is no element to reshape.
// SILENT: whole-slice-is-reshape
// CHECK: return
func.func @main(%a: tensor<1x0xf32>) -> tensor<0xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.extract_slice %a[0, %c0] [1, 0] [1, 1] : tensor<1x0xf32> to tensor<0xf32>
  return %0 : tensor<0xf32>
}

// -----

// The offsets may be equal or not.
// SILENT: slice-of-same-insert slice-of-other-insert slice-of-held-part
// CHECK: tensor.extract_slice
func.func @main(%a: tensor<2xf32>, %b: tensor<16xf32>, %n: index, %m: index) -> tensor<2xf32> {
  %0 = tensor.insert_slice %a into %b[%n] [2] [1] : tensor<2xf32> into tensor<16xf32>
  %1 = tensor.extract_slice %0[%m] [2] [1] : tensor<16xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// The insertion may reach the slice.
// SILENT: slice-of-other-insert slice-of-held-part
// CHECK: tensor.insert_slice
func.func @main(%a: tensor<?xf32>, %b: tensor<16xf32>) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %a, %c0 : tensor<?xf32>
  %1 = tensor.insert_slice %a into %b[0] [%0] [1] : tensor<?xf32> into tensor<16xf32>
  %2 = tensor.extract_slice %1[2] [2] [1] : tensor<16xf32> to tensor<2xf32>
  return %2 : tensor<2xf32>
}

// -----

// A stride of 0 writes one element twice.
// SILENT: slice-of-same-insert
// CHECK: return
func.func @main(%a: tensor<2xf32>, %b: tensor<4xf32>, %cond: i1, %other: tensor<2xf32>) -> tensor<2xf32> {
  %r = scf.if %cond -> tensor<2xf32> {
    %0 = tensor.insert_slice %a into %b[1] [2] [0] : tensor<2xf32> into tensor<4xf32>
    %1 = tensor.extract_slice %0[1] [2] [0] : tensor<4xf32> to tensor<2xf32>
    scf.yield %1 : tensor<2xf32>
  } else {
    scf.yield %other : tensor<2xf32>
  }
  return %r : tensor<2xf32>
}

// -----

// The insertion drops another dimension than the slice keeps.
// SILENT: slice-of-same-insert
// CHECK: return
func.func @main(%a: tensor<1x2xf32>, %b: tensor<4x4xf32>) -> tensor<2xf32> {
  %0 = tensor.insert_slice %a into %b[1, 1] [1, 2] [1, 1] : tensor<1x2xf32> into tensor<4x4xf32>
  %1 = tensor.extract_slice %0[1, 1] [1, 2] [1, 1] : tensor<4x4xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// The border has an unknown width.
// SILENT: slice-of-border slice-of-held-part
// CHECK: tensor.pad
func.func @main(%a: tensor<4xf32>, %p: f32, %n: index) -> tensor<1xf32> {
  %0 = tensor.pad %a low[%n] high[0] {
  ^bb0(%i: index):
    tensor.yield %p : f32
  } : tensor<4xf32> to tensor<?xf32>
  %1 = tensor.extract_slice %0[1] [1] [1] : tensor<?xf32> to tensor<1xf32>
  return %1 : tensor<1xf32>
}

// -----

// The source may reach the slice.
// SILENT: slice-of-border slice-of-held-part
// CHECK: tensor.pad
func.func @main(%a: tensor<?xf32>, %p: f32) -> tensor<1xf32> {
  %0 = tensor.pad %a low[0] high[4] {
  ^bb0(%i: index):
    tensor.yield %p : f32
  } : tensor<?xf32> to tensor<?xf32>
  %1 = tensor.extract_slice %0[2] [1] [1] : tensor<?xf32> to tensor<1xf32>
  return %1 : tensor<1xf32>
}

// -----

// The part is inserted with a negative stride.
// SILENT: whole-insert
// CHECK: tensor.insert_slice
func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.insert_slice %a into %b[3] [4] [-1] : tensor<4xf32> into tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// The part has a lower rank, and is inserted with a negative stride.
// SILENT: whole-insert-is-reshape
// CHECK: tensor.insert_slice
func.func @main(%a: tensor<4xf32>, %b: tensor<1x4xf32>) -> tensor<1x4xf32> {
  %0 = tensor.insert_slice %a into %b[0, 3] [1, 4] [1, -1] : tensor<4xf32> into tensor<1x4xf32>
  return %0 : tensor<1x4xf32>
}

// -----

// The part is one row of two.
// SILENT: whole-insert-is-reshape
// CHECK: tensor.insert_slice
func.func @main(%a: tensor<4xf32>, %b: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %0 = tensor.insert_slice %a into %b[0, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// -----

// The part has a lower rank and a dynamic size.
// SILENT: whole-insert whole-insert-is-reshape
// CHECK: tensor.insert_slice
func.func @main(%a: tensor<?xf32>) -> tensor<1x?xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %a, %c0 : tensor<?xf32>
  %1 = tensor.empty(%0) : tensor<1x?xf32>
  %2 = tensor.insert_slice %a into %1[0, 0] [1, %0] [1, 1] : tensor<?xf32> into tensor<1x?xf32>
  return %2 : tensor<1x?xf32>
}

// -----

// There is no element to reshape.
// SILENT: whole-insert-is-reshape
// CHECK: return
func.func @main(%a: tensor<0xf32>, %b: tensor<1x0xf32>) -> tensor<1x0xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.insert_slice %a into %b[0, %c0] [1, 0] [1, 1] : tensor<0xf32> into tensor<1x0xf32>
  return %0 : tensor<1x0xf32>
}

// -----

// The slice is inserted into another tensor.
// SILENT: insert-of-same-slice
// CHECK: tensor.insert_slice
func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.extract_slice %a[1] [2] [1] : tensor<4xf32> to tensor<2xf32>
  %1 = tensor.insert_slice %0 into %b[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// The slices differ only in their strides.
// SILENT: overwritten-insert enclosed-insert
// CHECK: tensor.insert_slice %arg0
func.func @main(%a: tensor<2xf32>, %b: tensor<2xf32>, %d: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.insert_slice %a into %d[0] [2] [2] : tensor<2xf32> into tensor<4xf32>
  %1 = tensor.insert_slice %b into %0[0] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// The earlier slice may lie anywhere.
// SILENT: overwritten-insert enclosed-insert
// CHECK: tensor.insert_slice %arg0
func.func @main(%a: tensor<1xf32>, %b: tensor<3xf32>, %d: tensor<16xf32>, %n: index) -> tensor<16xf32> {
  %0 = tensor.insert_slice %a into %d[%n] [1] [1] : tensor<1xf32> into tensor<16xf32>
  %1 = tensor.insert_slice %b into %0[0] [3] [1] : tensor<3xf32> into tensor<16xf32>
  return %1 : tensor<16xf32>
}

// -----

// The slice is inserted into another tensor.
// SILENT: insert-through-slice
// CHECK: tensor.extract_slice
func.func @main(%a: tensor<1xf32>, %b: tensor<4xf32>, %d: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.extract_slice %b[1] [2] [1] : tensor<4xf32> to tensor<2xf32>
  %1 = tensor.insert_slice %a into %0[0] [1] [1] : tensor<1xf32> into tensor<2xf32>
  %2 = tensor.insert_slice %1 into %d[1] [2] [1] : tensor<2xf32> into tensor<4xf32>
  return %2 : tensor<4xf32>
}

// -----

// A static reshape takes neither a dynamic source nor a dynamic result.
// SILENT: whole-slice-is-reshape
// COUNTS: tensor.extract_slice=0
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %c4 = arith.constant 4 : index
  %0 = tensor.extract_slice %arg0[0] [%c4] [1] : tensor<4xf32> to tensor<?xf32>
  %1 = tensor.extract_slice %0[0] [4] [1] : tensor<?xf32> to tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// The same for insertions.
// SILENT: whole-insert-is-reshape
// COUNTS: tensor.insert_slice=0
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %c4 = arith.constant 4 : index
  %0 = tensor.cast %arg1 : tensor<4xf32> to tensor<?xf32>
  %1 = tensor.insert_slice %arg0 into %0[0] [4] [1] : tensor<4xf32> into tensor<?xf32>
  %2 = tensor.insert_slice %1 into %arg1[0] [%c4] [1] : tensor<?xf32> into tensor<4xf32>
  return %2 : tensor<4xf32>
}

// -----

// FIRES: slice-across-pad
// CHECK: tensor.extract_slice %arg0[0, 1] [3, 2] [1, 2]
// CHECK: tensor.pad
func.func @main(%arg0: tensor<3x4xf32>, %arg1: f32) -> tensor<5x2xf32> {
  %0 = tensor.pad %arg0 low[1, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %arg1 : f32
  } : tensor<3x4xf32> to tensor<5x4xf32>
  %1 = tensor.extract_slice %0[0, 1] [5, 2] [1, 2] : tensor<5x4xf32> to tensor<5x2xf32>
  return %1 : tensor<5x2xf32>
}

// -----

// Two pads of different dimensions become one.
// FLAGS: --cost ops
// FIRES: slice-across-pad
// COUNTS: tensor.pad=1 tensor.extract_slice=1
func.func @main(%arg0: tensor<8x8xf32>, %arg1: f32) -> tensor<4x4xf32> {
  %0 = tensor.extract_slice %arg0[2, 0] [3, 8] [1, 1] : tensor<8x8xf32> to tensor<3x8xf32>
  %1 = tensor.pad %0 low[0, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %arg1 : f32
  } : tensor<3x8xf32> to tensor<4x8xf32>
  %2 = tensor.extract_slice %1[0, 4] [4, 2] [1, 1] : tensor<4x8xf32> to tensor<4x2xf32>
  %3 = tensor.pad %2 low[0, 0] high[0, 2] {
  ^bb0(%i: index, %j: index):
    tensor.yield %arg1 : f32
  } : tensor<4x2xf32> to tensor<4x4xf32>
  return %3 : tensor<4x4xf32>
}

// -----

// The slice drops a row of the padding.
// SILENT: slice-across-pad
// CHECK: tensor.pad
// CHECK: tensor.extract_slice
func.func @main(%arg0: tensor<3x4xf32>, %arg1: f32) -> tensor<4x2xf32> {
  %0 = tensor.pad %arg0 low[1, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %arg1 : f32
  } : tensor<3x4xf32> to tensor<5x4xf32>
  %1 = tensor.extract_slice %0[0, 1] [4, 2] [1, 1] : tensor<5x4xf32> to tensor<4x2xf32>
  return %1 : tensor<4x2xf32>
}

// -----

// The slice takes the first row five times.
// SILENT: slice-across-pad
// CHECK: tensor.pad
// CHECK: tensor.extract_slice
func.func @main(%arg0: tensor<3x4xf32>, %arg1: f32) -> tensor<5x2xf32> {
  %0 = tensor.pad %arg0 low[1, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %arg1 : f32
  } : tensor<3x4xf32> to tensor<5x4xf32>
  %1 = tensor.extract_slice %0[0, 1] [5, 2] [0, 1] : tensor<5x4xf32> to tensor<5x2xf32>
  return %1 : tensor<5x2xf32>
}

// -----

// The slice drops a dimension, which the pad has.
// SILENT: slice-across-pad
// CHECK: tensor.pad
// CHECK: tensor.extract_slice
func.func @main(%arg0: tensor<3x4xf32>, %arg1: f32) -> tensor<5xf32> {
  %0 = tensor.pad %arg0 low[1, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %arg1 : f32
  } : tensor<3x4xf32> to tensor<5x4xf32>
  %1 = tensor.extract_slice %0[0, 1] [5, 1] [1, 1] : tensor<5x4xf32> to tensor<5xf32>
  return %1 : tensor<5xf32>
}

// -----

// The pad changes the encoding.
// SILENT: slice-across-pad
// CHECK: tensor.pad
// CHECK: tensor.extract_slice
func.func @main(%arg0: tensor<3x4xf32, "other">, %arg1: f32) -> tensor<5x2xf32> {
  %0 = tensor.pad %arg0 low[1, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %arg1 : f32
  } : tensor<3x4xf32, "other"> to tensor<5x4xf32>
  %1 = tensor.extract_slice %0[0, 1] [5, 2] [1, 1] : tensor<5x4xf32> to tensor<5x2xf32>
  return %1 : tensor<5x2xf32>
}

// -----

// The offset is not known.
// SILENT: slice-across-pad
// CHECK: tensor.pad
// CHECK: tensor.extract_slice
func.func @main(%arg0: tensor<3x4xf32>, %arg1: f32, %arg2: index) -> tensor<5x2xf32> {
  %0 = tensor.pad %arg0 low[1, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %arg1 : f32
  } : tensor<3x4xf32> to tensor<5x4xf32>
  %1 = tensor.extract_slice %0[%arg2, 1] [5, 2] [1, 1] : tensor<5x4xf32> to tensor<5x2xf32>
  return %1 : tensor<5x2xf32>
}
