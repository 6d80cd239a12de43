// FIRES: identity-reshape reshape-of-reshape
// CHECK: return %arg0
func.func @main(%arg0: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %0 = tensor.collapse_shape %arg0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [2, 3] : tensor<6xf32> into tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

// -----

// FIRES: reshape-of-reshape
// SILENT: identity-reshape
// CHECK: collapse_shape %arg0
// CHECK-NOT: expand_shape
func.func @main(%arg0: tensor<6x4xf32>) -> tensor<24xf32> {
  %0 = tensor.expand_shape %arg0 [[0, 1], [2]] output_shape [2, 3, 4] : tensor<6x4xf32> into tensor<2x3x4xf32>
  %1 = tensor.collapse_shape %0 [[0, 1, 2]] : tensor<2x3x4xf32> into tensor<24xf32>
  return %1 : tensor<24xf32>
}

// -----

// FIRES: static-rearrangement
// CHECK: tensor.expand_shape %arg0
func.func @main(%arg0: tensor<2x6xf32>) -> tensor<2x2x3xf32> {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %0 = tensor.from_elements %c2, %c2, %c3 : tensor<3xindex>
  %1 = tensor.reshape %arg0(%0) : (tensor<2x6xf32>, tensor<3xindex>) -> tensor<2x2x3xf32>
  return %1 : tensor<2x2x3xf32>
}

// -----

// The sizes disagree where the reshape never runs.
// FIRES: static-expand
// CHECK: tensor.expand_shape
func.func @main(%arg0: tensor<6xf32>, %arg1: tensor<2x2xf32>, %arg2: index) -> tensor<?x?xf32> {
  %c12345 = arith.constant 12345 : index
  %c2 = arith.constant 2 : index
  %0 = tensor.cast %arg0 : tensor<6xf32> to tensor<?xf32>
  %1 = tensor.cast %arg1 : tensor<2x2xf32> to tensor<?x?xf32>
  %2 = arith.cmpi eq, %arg2, %c12345 : index
  %3 = scf.if %2 -> tensor<?x?xf32> {
    %4 = tensor.expand_shape %0 [[0, 1]] output_shape [%c2, %c2] : tensor<?xf32> into tensor<?x?xf32>
    scf.yield %4 : tensor<?x?xf32>
  } else {
    scf.yield %1 : tensor<?x?xf32>
  }
  return %3 : tensor<?x?xf32>
}

// -----

// FIRES: collapse-of-collapse
// CHECK: collapse_shape %arg0 {{.*}}[0, 1], [2, 3]]
// CHECK-NOT: collapse_shape
func.func @main(%arg0: tensor<?x2x?x3xf32>) -> tensor<?x?xf32> {
  %0 = tensor.collapse_shape %arg0 [[0, 1], [2], [3]] : tensor<?x2x?x3xf32> into tensor<?x?x3xf32>
  %1 = tensor.collapse_shape %0 [[0], [1, 2]] : tensor<?x?x3xf32> into tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// -----

// FIRES: expand-of-expand
// CHECK: expand_shape %arg0 {{.*}}[0], [1, 2, 3]]
// CHECK-NOT: expand_shape
func.func @main(%arg0: tensor<?x12xf32>) -> tensor<?x2x2x3xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?x12xf32>
  %1 = tensor.expand_shape %arg0 [[0], [1, 2]] output_shape [%0, 2, 6] : tensor<?x12xf32> into tensor<?x2x6xf32>
  %2 = tensor.expand_shape %1 [[0], [1], [2, 3]] output_shape [%0, 2, 2, 3] : tensor<?x2x6xf32> into tensor<?x2x2x3xf32>
  return %2 : tensor<?x2x2x3xf32>
}

// -----

// FIRES: collapse-of-expand
// CHECK: return %arg0
func.func @main(%arg0: tensor<?xf32>, %arg1: index, %arg2: index) -> tensor<?xf32> {
  %0 = tensor.expand_shape %arg0 [[0, 1]] output_shape [%arg1, %arg2] : tensor<?xf32> into tensor<?x?xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// FIRES: wider-collapse-of-expand
// CHECK: collapse_shape %arg0 {{.*}}[0, 1], [2]]
// CHECK-NOT: expand_shape
func.func @main(%arg0: tensor<?x3x5xf32>, %arg1: index) -> tensor<?x5xf32> {
  %0 = tensor.expand_shape %arg0 [[0, 1], [2], [3]] output_shape [%arg1, 2, 3, 5] : tensor<?x3x5xf32> into tensor<?x2x3x5xf32>
  %1 = tensor.collapse_shape %0 [[0, 1, 2], [3]] : tensor<?x2x3x5xf32> into tensor<?x5xf32>
  return %1 : tensor<?x5xf32>
}

// -----

// FIRES: narrower-collapse-of-expand
// CHECK: expand_shape %arg0 {{.*}} into tensor<?x6xf32>
// CHECK-NOT: collapse_shape
func.func @main(%arg0: tensor<?xf32>, %arg1: index) -> tensor<?x6xf32> {
  %0 = tensor.expand_shape %arg0 [[0, 1, 2]] output_shape [%arg1, 2, 3] : tensor<?xf32> into tensor<?x2x3xf32>
  %1 = tensor.collapse_shape %0 [[0], [1, 2]] : tensor<?x2x3xf32> into tensor<?x6xf32>
  return %1 : tensor<?x6xf32>
}

// -----

// The groups cross.
// SILENT: wider-collapse-of-expand narrower-collapse-of-expand
// CHECK: expand_shape
// CHECK: collapse_shape
func.func @main(%arg0: tensor<?x3x5xf32>, %arg1: index) -> tensor<?x30xf32> {
  %0 = tensor.expand_shape %arg0 [[0, 1], [2], [3]] output_shape [%arg1, 2, 3, 5] : tensor<?x3x5xf32> into tensor<?x2x3x5xf32>
  %1 = tensor.collapse_shape %0 [[0], [1, 2, 3]] : tensor<?x2x3x5xf32> into tensor<?x30xf32>
  return %1 : tensor<?x30xf32>
}

// -----

// They cross here too, and the rank grows.
// SILENT: narrower-collapse-of-expand
// CHECK: expand_shape
// CHECK: collapse_shape
func.func @main(%arg0: tensor<?x15xf32>, %arg1: index) -> tensor<?x6x5xf32> {
  %0 = tensor.expand_shape %arg0 [[0, 1], [2, 3]] output_shape [%arg1, 2, 3, 5] : tensor<?x15xf32> into tensor<?x2x3x5xf32>
  %1 = tensor.collapse_shape %0 [[0], [1, 2], [3]] : tensor<?x2x3x5xf32> into tensor<?x6x5xf32>
  return %1 : tensor<?x6x5xf32>
}

// -----

// FIRES: flat-to-flat
// CHECK: return %arg0
func.func @main(%arg0: tensor<?xf32>, %arg1: index) -> tensor<?xf32> {
  %0 = tensor.from_elements %arg1 : tensor<1xindex>
  %1 = tensor.reshape %arg0(%0) : (tensor<?xf32>, tensor<1xindex>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// SILENT: flat-to-flat
// CHECK: tensor.reshape
func.func @main(%arg0: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %arg0, %c1 : tensor<?x?xf32>
  %1 = tensor.dim %arg0, %c0 : tensor<?x?xf32>
  %2 = tensor.from_elements %0, %1 : tensor<2xindex>
  %3 = tensor.reshape %arg0(%2) : (tensor<?x?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %3 : tensor<?x?xf32>
}

// -----

// FIRES: bitcast-of-bitcast identity-bitcast
// CHECK: return %arg0
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.bitcast %arg0 : tensor<4xf32> to tensor<4xi32>
  %1 = tensor.bitcast %0 : tensor<4xi32> to tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// FIRES: expand-of-collapse
// CHECK: return %arg0
func.func @main(%arg0: tensor<?x2xf32>, %arg1: index) -> tensor<?x2xf32> {
  %0 = tensor.collapse_shape %arg0 [[0, 1]] : tensor<?x2xf32> into tensor<?xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%arg1, 2] : tensor<?xf32> into tensor<?x2xf32>
  return %1 : tensor<?x2xf32>
}

// -----

// Two dynamic sizes may have been swapped.
// SILENT: expand-of-collapse regrouped-identity
// CHECK: collapse_shape
// CHECK: expand_shape
func.func @main(%arg0: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %0 = tensor.collapse_shape %arg0 [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %1 = tensor.dim %arg0, %c1 : tensor<?x?xf32>
  %2 = tensor.dim %arg0, %c0 : tensor<?x?xf32>
  %3 = tensor.expand_shape %0 [[0, 1]] output_shape [%1, %2] : tensor<?xf32> into tensor<?x?xf32>
  return %3 : tensor<?x?xf32>
}

// -----

// With a size of 0 the other could be anything.
// SILENT: expand-of-collapse
// CHECK: tensor.expand_shape
func.func @main(%arg0: tensor<?x0xf32>, %arg1: index) -> tensor<?x0xf32> {
  %0 = tensor.collapse_shape %arg0 [[0, 1]] : tensor<?x0xf32> into tensor<?xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%arg1, 0] : tensor<?xf32> into tensor<?x0xf32>
  return %1 : tensor<?x0xf32>
}

// -----

// FIRES: regrouped-identity
// CHECK: return %arg0
func.func @main(%arg0: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = tensor.collapse_shape %arg0 [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  %1 = tensor.dim %arg0, %c0 : tensor<?x?xf32>
  %2 = tensor.dim %arg0, %c1 : tensor<?x?xf32>
  %3 = tensor.expand_shape %0 [[0, 1]] output_shape [%1, %2] : tensor<?xf32> into tensor<?x?xf32>
  return %3 : tensor<?x?xf32>
}

// -----

// FIRES: regrouped-collapse
// CHECK: collapse_shape %arg0 {{.*}}[0], [1, 2]]
func.func @main(%arg0: tensor<?x2x3xf32>) -> tensor<?x6xf32> {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?x2x3xf32>
  %1 = tensor.from_elements %0, %c6 : tensor<2xindex>
  %2 = tensor.reshape %arg0(%1) : (tensor<?x2x3xf32>, tensor<2xindex>) -> tensor<?x6xf32>
  return %2 : tensor<?x6xf32>
}

// -----

// FIRES: regrouped-expand
// CHECK: expand_shape %arg0 {{.*}}[0], [1], [2, 3]]
func.func @main(%arg0: tensor<?x?x6xf32>) -> tensor<?x?x2x3xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?x?x6xf32>
  %1 = tensor.dim %arg0, %c1 : tensor<?x?x6xf32>
  %2 = tensor.from_elements %0, %1, %c2, %c3 : tensor<4xindex>
  %3 = tensor.reshape %arg0(%2) : (tensor<?x?x6xf32>, tensor<4xindex>) -> tensor<?x?x2x3xf32>
  return %3 : tensor<?x?x2x3xf32>
}

// -----

// The dynamic sizes are swapped.
// SILENT: regrouped-expand
// CHECK: tensor.reshape
func.func @main(%arg0: tensor<?x?x6xf32>) -> tensor<?x?x2x3xf32> {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %0 = tensor.dim %arg0, %c1 : tensor<?x?x6xf32>
  %1 = tensor.dim %arg0, %c0 : tensor<?x?x6xf32>
  %2 = tensor.from_elements %0, %1, %c2, %c3 : tensor<4xindex>
  %3 = tensor.reshape %arg0(%2) : (tensor<?x?x6xf32>, tensor<4xindex>) -> tensor<?x?x2x3xf32>
  return %3 : tensor<?x?x2x3xf32>
}

// -----

// No old dimension is a product of consecutive new ones.
// SILENT: regrouped-expand
// CHECK: tensor.reshape
func.func @main(%arg0: tensor<?x6xf32>) -> tensor<2x?x3xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?x6xf32>
  %1 = tensor.from_elements %c2, %0, %c3 : tensor<3xindex>
  %2 = tensor.reshape %arg0(%1) : (tensor<?x6xf32>, tensor<3xindex>) -> tensor<2x?x3xf32>
  return %2 : tensor<2x?x3xf32>
}

// -----

// A static size is not mistaken for a dynamic one.
// SILENT: regrouped-identity
// CHECK: tensor.reshape
func.func @main(%arg0: tensor<?x251xf32>) -> tensor<251x?xf32> {
  %c0 = arith.constant 0 : index
  %c251 = arith.constant 251 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?x251xf32>
  %1 = tensor.from_elements %c251, %0 : tensor<2xindex>
  %2 = tensor.reshape %arg0(%1) : (tensor<?x251xf32>, tensor<2xindex>) -> tensor<251x?xf32>
  return %2 : tensor<251x?xf32>
}

// -----

// FIRES: partial-expand-of-collapse
// CHECK: collapse_shape %arg0 {{.*}}[0], [1], [2, 3]]
// CHECK-NOT: expand_shape
func.func @main(%arg0: tensor<?x2x?x3xf32>, %arg1: index) -> tensor<?x2x?xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.collapse_shape %arg0 [[0, 1], [2, 3]] : tensor<?x2x?x3xf32> into tensor<?x?xf32>
  %1 = tensor.dim %0, %c1 : tensor<?x?xf32>
  %2 = tensor.expand_shape %0 [[0, 1], [2]] output_shape [%arg1, 2, %1] : tensor<?x?xf32> into tensor<?x2x?xf32>
  return %2 : tensor<?x2x?xf32>
}

// -----

// The group is split in another way.
// SILENT: partial-expand-of-collapse
// CHECK: tensor.expand_shape
func.func @main(%arg0: tensor<?x2x?x3xf32>) -> tensor<2x?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = tensor.collapse_shape %arg0 [[0, 1], [2, 3]] : tensor<?x2x?x3xf32> into tensor<?x?xf32>
  %1 = tensor.dim %arg0, %c0 : tensor<?x2x?x3xf32>
  %2 = tensor.dim %0, %c1 : tensor<?x?xf32>
  %3 = tensor.expand_shape %0 [[0, 1], [2]] output_shape [2, %1, %2] : tensor<?x?xf32> into tensor<2x?x?xf32>
  return %3 : tensor<2x?x?xf32>
}

// -----

// FIRES: to-shape-of-rearranged
// CHECK: tensor.reshape %arg0
func.func @main(%arg0: tensor<?x6xf32>) -> tensor<2x?x3xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %0 = tensor.collapse_shape %arg0 [[0, 1]] : tensor<?x6xf32> into tensor<?xf32>
  %1 = tensor.dim %arg0, %c0 : tensor<?x6xf32>
  %2 = tensor.from_elements %c2, %1, %c3 : tensor<3xindex>
  %3 = tensor.reshape %0(%2) : (tensor<?xf32>, tensor<3xindex>) -> tensor<2x?x3xf32>
  return %3 : tensor<2x?x3xf32>
}

// -----

// FIRES: known-rearrangement
// CHECK-NOT: tensor.reshape
// CHECK: tensor<4x3xf32> to tensor<?x?xf32>
func.func @main(%arg0: tensor<2x6xf32>) -> tensor<?x?xf32> {
  %c4 = arith.constant 4 : index
  %c3 = arith.constant 3 : index
  %0 = tensor.from_elements %c4, %c3 : tensor<2xindex>
  %1 = tensor.reshape %arg0(%0) : (tensor<2x6xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// -----

// The counts differ where the reshape never runs.
// SILENT: known-rearrangement static-reshape
// CHECK: tensor.reshape
func.func @main(%arg0: tensor<2x6xf32>, %arg1: tensor<?x?xf32>, %arg2: index) -> tensor<?x?xf32> {
  %c12345 = arith.constant 12345 : index
  %c4 = arith.constant 4 : index
  %0 = arith.cmpi eq, %arg2, %c12345 : index
  %1 = scf.if %0 -> tensor<?x?xf32> {
    %2 = tensor.from_elements %c4, %c4 : tensor<2xindex>
    %3 = tensor.reshape %arg0(%2) : (tensor<2x6xf32>, tensor<2xindex>) -> tensor<?x?xf32>
    scf.yield %3 : tensor<?x?xf32>
  } else {
    scf.yield %arg1 : tensor<?x?xf32>
  }
  return %1 : tensor<?x?xf32>
}

// -----

// The same, between two static shapes.
// SILENT: to-shape-of-rearranged
// CHECK: tensor.reshape
// CHECK: tensor.reshape
func.func @main(%arg0: tensor<2x6xf32>, %arg1: tensor<4x4xf32>, %arg2: index, %arg3: index) -> tensor<4x4xf32> {
  %c12345 = arith.constant 12345 : index
  %c4 = arith.constant 4 : index
  %0 = arith.cmpi eq, %arg3, %c12345 : index
  %1 = scf.if %0 -> tensor<4x4xf32> {
    %2 = tensor.from_elements %arg2 : tensor<1xindex>
    %3 = tensor.reshape %arg0(%2) : (tensor<2x6xf32>, tensor<1xindex>) -> tensor<?xf32>
    %4 = tensor.from_elements %c4, %c4 : tensor<2xindex>
    %5 = tensor.reshape %3(%4) : (tensor<?xf32>, tensor<2xindex>) -> tensor<4x4xf32>
    scf.yield %5 : tensor<4x4xf32>
  } else {
    scf.yield %arg1 : tensor<4x4xf32>
  }
  return %1 : tensor<4x4xf32>
}

// -----

// The reshape adds an encoding.
// SILENT: static-rearrangement
// CHECK: tensor.reshape
func.func @main(%arg0: tensor<2x6xf32>) -> tensor<4x3xf32, "tagged"> {
  %c4 = arith.constant 4 : index
  %c3 = arith.constant 3 : index
  %0 = tensor.from_elements %c4, %c3 : tensor<2xindex>
  %1 = tensor.reshape %arg0(%0) : (tensor<2x6xf32>, tensor<2xindex>) -> tensor<4x3xf32, "tagged">
  return %1 : tensor<4x3xf32, "tagged">
}

// -----

// There are no elements.
// SILENT: static-rearrangement
// CHECK: tensor.reshape
func.func @main(%arg0: tensor<2x0xf32>) -> tensor<0x3xf32> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %0 = tensor.from_elements %c0, %c3 : tensor<2xindex>
  %1 = tensor.reshape %arg0(%0) : (tensor<2x0xf32>, tensor<2xindex>) -> tensor<0x3xf32>
  return %1 : tensor<0x3xf32>
}

// -----

// The groups differ.
// SILENT: collapse-of-expand
// CHECK: tensor.collapse_shape
func.func @main(%arg0: tensor<?x?xf32>, %arg1: index) -> tensor<?x?xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.dim %arg0, %c1 : tensor<?x?xf32>
  %1 = tensor.expand_shape %arg0 [[0, 1], [2]] output_shape [%arg1, 2, %0] : tensor<?x?xf32> into tensor<?x2x?xf32>
  %2 = tensor.collapse_shape %1 [[0], [1, 2]] : tensor<?x2x?xf32> into tensor<?x?xf32>
  return %2 : tensor<?x?xf32>
}

// -----

// SILENT: identity-bitcast
// CHECK: tensor.bitcast
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xi32> {
  %0 = tensor.bitcast %arg0 : tensor<4xf32> to tensor<4xi32>
  return %0 : tensor<4xi32>
}

// -----

// The new shape is dynamic.
// SILENT: static-rearrangement known-rearrangement
// CHECK: tensor.expand_shape
func.func @main(%a: tensor<?xf32>) -> tensor<?x2xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %0 = tensor.dim %a, %c0 : tensor<?xf32>
  %1 = arith.divui %0, %c2 : index
  %2 = tensor.expand_shape %a [[0, 1]] output_shape [%1, 2] : tensor<?xf32> into tensor<?x2xf32>
  return %2 : tensor<?x2xf32>
}

// -----

// Only the new shape is static.
// SILENT: static-rearrangement
// CHECK: tensor.reshape
func.func @main(%a: tensor<?xf32>) -> tensor<1x2xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = tensor.from_elements %c1, %c2 : tensor<2xindex>
  %1 = tensor.reshape %a(%0) : (tensor<?xf32>, tensor<2xindex>) -> tensor<1x2xf32>
  return %1 : tensor<1x2xf32>
}

// -----

// The reshape adds an encoding.
// SILENT: known-rearrangement
// CHECK: tensor.reshape
func.func @main(%a: tensor<4xf32>) -> tensor<?x?xf32, "e"> {
  %c2 = arith.constant 2 : index
  %0 = tensor.from_elements %c2, %c2 : tensor<2xindex>
  %1 = tensor.reshape %a(%0) : (tensor<4xf32>, tensor<2xindex>) -> tensor<?x?xf32, "e">
  return %1 : tensor<?x?xf32, "e">
}

// -----

// There are no elements.
// SILENT: known-rearrangement
// CHECK: return
func.func @main(%a: tensor<0xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %0 = tensor.from_elements %c0, %c2 : tensor<2xindex>
  %1 = tensor.reshape %a(%0) : (tensor<0xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// -----

// Only the analysis knows one of the new sizes.
// SILENT: known-rearrangement
// CHECK: tensor.reshape
func.func @main(%a: tensor<4xf32>, %n: index, %cond: i1, %other: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c2 = arith.constant 2 : index
  %r = scf.if %cond -> tensor<?x?xf32> {
    %0 = tensor.from_elements %n, %c2 : tensor<2xindex>
    %1 = tensor.reshape %a(%0) : (tensor<4xf32>, tensor<2xindex>) -> tensor<?x?xf32>
    scf.yield %1 : tensor<?x?xf32>
  } else {
    scf.yield %other : tensor<?x?xf32>
  }
  return %r : tensor<?x?xf32>
}

// -----

// The types are equal, and the sizes may be swapped.
// SILENT: flat-to-flat regrouped-identity
// CHECK: tensor.reshape
func.func @main(%a: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = tensor.dim %a, %c0 : tensor<?x?xf32>
  %1 = tensor.dim %a, %c1 : tensor<?x?xf32>
  %2 = tensor.from_elements %1, %0 : tensor<2xindex>
  %3 = tensor.reshape %a(%2) : (tensor<?x?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %3 : tensor<?x?xf32>
}

// -----

// The reshape adds an encoding.
// SILENT: flat-to-flat regrouped-identity
// CHECK: tensor.reshape
func.func @main(%a: tensor<?xf32>) -> tensor<?xf32, "e"> {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %a, %c0 : tensor<?xf32>
  %1 = tensor.from_elements %0 : tensor<1xindex>
  %2 = tensor.reshape %a(%1) : (tensor<?xf32>, tensor<1xindex>) -> tensor<?xf32, "e">
  return %2 : tensor<?xf32, "e">
}

// -----

// The static sizes are swapped.
// SILENT: expand-of-collapse partial-expand-of-collapse
// CHECK: tensor.expand_shape
func.func @main(%a: tensor<?x2x3xf32>) -> tensor<?x3x2xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %a, %c0 : tensor<?x2x3xf32>
  %1 = tensor.collapse_shape %a [[0], [1, 2]] : tensor<?x2x3xf32> into tensor<?x6xf32>
  %2 = tensor.expand_shape %1 [[0], [1, 2]] output_shape [%0, 3, 2] : tensor<?x6xf32> into tensor<?x3x2xf32>
  return %2 : tensor<?x3x2xf32>
}

// -----

// The collapse adds an encoding.
// SILENT: collapse-of-expand
// CHECK: return
func.func @main(%a: tensor<?xf32>) -> tensor<?xf32, "e"> {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %a, %c0 : tensor<?xf32>
  %1 = tensor.expand_shape %a [[0, 1]] output_shape [%0, 1] : tensor<?xf32> into tensor<?x1xf32>
  %2 = tensor.collapse_shape %1 [[0, 1]] : tensor<?x1xf32> into tensor<?xf32, "e">
  return %2 : tensor<?xf32, "e">
}

// -----

// No new dimension is a product of consecutive old ones.
// SILENT: regrouped-collapse
// CHECK: tensor.reshape
func.func @main(%a: tensor<?x2x3x2xf32>) -> tensor<?x4x3xf32> {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %c4 = arith.constant 4 : index
  %0 = tensor.dim %a, %c0 : tensor<?x2x3x2xf32>
  %1 = tensor.from_elements %0, %c4, %c3 : tensor<3xindex>
  %2 = tensor.reshape %a(%1) : (tensor<?x2x3x2xf32>, tensor<3xindex>) -> tensor<?x4x3xf32>
  return %2 : tensor<?x4x3xf32>
}

// -----

// The dynamic size moves past a static one.
// SILENT: regrouped-collapse
// CHECK: tensor.reshape
func.func @main(%a: tensor<?x2x3xf32>) -> tensor<6x?xf32> {
  %c0 = arith.constant 0 : index
  %c6 = arith.constant 6 : index
  %0 = tensor.dim %a, %c0 : tensor<?x2x3xf32>
  %1 = tensor.from_elements %c6, %0 : tensor<2xindex>
  %2 = tensor.reshape %a(%1) : (tensor<?x2x3xf32>, tensor<2xindex>) -> tensor<6x?xf32>
  return %2 : tensor<6x?xf32>
}

// -----

// The group that is split again has two dynamic sizes.
// SILENT: partial-expand-of-collapse
// CHECK: return
func.func @main(%a: tensor<?x?x2x3xf32>) -> tensor<?x?x6xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = tensor.dim %a, %c0 : tensor<?x?x2x3xf32>
  %1 = tensor.dim %a, %c1 : tensor<?x?x2x3xf32>
  %2 = tensor.collapse_shape %a [[0, 1], [2, 3]] : tensor<?x?x2x3xf32> into tensor<?x6xf32>
  %3 = tensor.expand_shape %2 [[0, 1], [2]] output_shape [%1, %0, 6] : tensor<?x6xf32> into tensor<?x?x6xf32>
  return %3 : tensor<?x?x6xf32>
}

// -----

// Beside a size of 0 the dynamic one could be anything.
// SILENT: partial-expand-of-collapse
// CHECK: return
func.func @main(%a: tensor<?x0x2x3xf32>, %n: index) -> tensor<?x0x6xf32> {
  %0 = tensor.collapse_shape %a [[0, 1], [2, 3]] : tensor<?x0x2x3xf32> into tensor<?x6xf32>
  %1 = tensor.expand_shape %0 [[0, 1], [2]] output_shape [%n, 0, 6] : tensor<?x6xf32> into tensor<?x0x6xf32>
  return %1 : tensor<?x0x6xf32>
}

// -----

// The outer sizes disagree, in dead code.
// SILENT: bitcast-of-bitcast
// CHECK: tensor.bitcast
func.func @main(%a: tensor<2xf32>, %cond: i1, %other: tensor<3xf32>) -> tensor<3xf32> {
  %r = scf.if %cond -> tensor<3xf32> {
    %0 = tensor.bitcast %a : tensor<2xf32> to tensor<?xi32>
    %1 = tensor.bitcast %0 : tensor<?xi32> to tensor<3xf32>
    scf.yield %1 : tensor<3xf32>
  } else {
    scf.yield %other : tensor<3xf32>
  }
  return %r : tensor<3xf32>
}

// -----

// Each reshape has one side that is not static.
// FLAGS: --without known-rearrangement --without casts
// SILENT: static-rearrangement
// CHECK-COUNT-2: tensor.reshape
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<4xf32>) -> (tensor<2x2xf32>, tensor<?x?xf32>) {
  %new = arith.constant dense<2> : tensor<2xindex>
  %0 = tensor.reshape %arg0(%new) : (tensor<?xf32>, tensor<2xindex>) -> tensor<2x2xf32>
  %1 = tensor.reshape %arg1(%new) : (tensor<4xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %0, %1 : tensor<2x2xf32>, tensor<?x?xf32>
}

// -----

// A tensor with as many elements is not therefore its source.
// SILENT: known-rearrangement
// CHECK: tensor.cast %arg0
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<2x2xf32>) -> (tensor<?xf32>, tensor<2x2xf32>) {
  %0 = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
  return %0, %arg1 : tensor<?xf32>, tensor<2x2xf32>
}

// -----

// The new dimension of size 1 has no old one to be collapsed from.
// SILENT: regrouped-collapse
// CHECK: tensor.reshape
func.func @main(%arg0: tensor<?x2x3x2xf32>) -> tensor<?x1x12xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c12 = arith.constant 12 : index
  %n = tensor.dim %arg0, %c0 : tensor<?x2x3x2xf32>
  %0 = tensor.from_elements %n, %c1, %c12 : tensor<3xindex>
  %1 = tensor.reshape %arg0(%0) : (tensor<?x2x3x2xf32>, tensor<3xindex>) -> tensor<?x1x12xf32>
  return %1 : tensor<?x1x12xf32>
}

// -----

// The old dimension of size 1 has no new one to be expanded into.
// SILENT: regrouped-expand
// CHECK: tensor.reshape
func.func @main(%arg0: tensor<?x1x12xf32>) -> tensor<?x2x3x2xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %n = tensor.dim %arg0, %c0 : tensor<?x1x12xf32>
  %0 = tensor.from_elements %n, %c2, %c3, %c2 : tensor<4xindex>
  %1 = tensor.reshape %arg0(%0) : (tensor<?x1x12xf32>, tensor<4xindex>) -> tensor<?x2x3x2xf32>
  return %1 : tensor<?x2x3x2xf32>
}

// -----

// Every group is split again, which leaves nothing to collapse.
// SILENT: partial-expand-of-collapse
// CHECK: return %arg0
func.func @main(%arg0: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %arg0, %c0 : tensor<?x2xf32>
  %0 = tensor.collapse_shape %arg0 [[0, 1]] : tensor<?x2xf32> into tensor<?xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%n, 2] : tensor<?xf32> into tensor<?x2xf32>
  return %1 : tensor<?x2xf32>
}
