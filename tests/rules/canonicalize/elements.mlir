// FIRES: element-of-uniform
// CHECK: return %arg0
func.func @main(%arg0: f32, %arg1: index) -> f32 {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = linalg.fill ins(%arg0 : f32) outs(%0 : tensor<4xf32>) -> tensor<4xf32>
  %2 = tensor.extract %1[%arg1] : tensor<4xf32>
  return %2 : f32
}

// -----

// FIRES: element-of-list
// CHECK: return %arg1, %c3_i32
func.func @main(%arg0: f32, %arg1: f32) -> (f32, i32) {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %0 = tensor.from_elements %arg0, %arg1 : tensor<2xf32>
  %1 = tensor.extract %0[%c1] : tensor<2xf32>
  %2 = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %3 = tensor.extract %2[%c1, %c0] : tensor<2x2xi32>
  return %1, %3 : f32, i32
}

// -----

// Out of bounds in one dimension, in dead code.
// SILENT: element-of-list
// CHECK: tensor.extract
func.func @main(%arg0: index) -> i32 {
  %c0_i32 = arith.constant 0 : i32
  %c12345 = arith.constant 12345 : index
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %0 = arith.constant dense<[[1, 2], [3, 4]]> : tensor<2x2xi32>
  %1 = arith.cmpi eq, %arg0, %c12345 : index
  %2 = scf.if %1 -> i32 {
    %3 = tensor.extract %0[%c0, %c2] : tensor<2x2xi32>
    scf.yield %3 : i32
  } else {
    scf.yield %c0_i32 : i32
  }
  return %2 : i32
}

// -----

// FIRES: element-of-same-insert
// CHECK: return %arg0
func.func @main(%arg0: f32, %arg1: tensor<4xf32>, %arg2: index) -> f32 {
  %0 = tensor.insert %arg0 into %arg1[%arg2] : tensor<4xf32>
  %1 = tensor.extract %0[%arg2] : tensor<4xf32>
  return %1 : f32
}

// -----

// FIRES: element-of-other-insert
// CHECK: tensor.extract %arg1
func.func @main(%arg0: f32, %arg1: tensor<4x4xf32>, %arg2: index, %arg3: index) -> f32 {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = tensor.insert %arg0 into %arg1[%c1, %arg2] : tensor<4x4xf32>
  %1 = tensor.extract %0[%c2, %arg3] : tensor<4x4xf32>
  return %1 : f32
}

// -----

// The indices may be equal.
// SILENT: element-of-other-insert element-of-same-insert
// CHECK: tensor.insert
func.func @main(%arg0: f32, %arg1: tensor<4xf32>, %arg2: index) -> f32 {
  %c2 = arith.constant 2 : index
  %0 = tensor.insert %arg0 into %arg1[%arg2] : tensor<4xf32>
  %1 = tensor.extract %0[%c2] : tensor<4xf32>
  return %1 : f32
}

// -----

// FIRES: overwritten-element
// CHECK: tensor.insert %arg0 into %arg2
func.func @main(%arg0: f32, %arg1: f32, %arg2: tensor<4xf32>, %arg3: index) -> tensor<4xf32> {
  %0 = tensor.insert %arg1 into %arg2[%arg3] : tensor<4xf32>
  %1 = tensor.insert %arg0 into %0[%arg3] : tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// FIRES: insert-of-same-element
// CHECK: return %arg0
func.func @main(%arg0: tensor<4xf32>, %arg1: index) -> tensor<4xf32> {
  %0 = tensor.extract %arg0[%arg1] : tensor<4xf32>
  %1 = tensor.insert %0 into %arg0[%arg1] : tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// FIRES: element-of-cast
// CHECK: tensor.extract %arg0
func.func @main(%arg0: tensor<4xf32>, %arg1: index) -> f32 {
  %0 = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
  %1 = tensor.extract %0[%arg1] : tensor<?xf32>
  return %1 : f32
}

// -----

// FIRES: element-of-slice
// CHECK: tensor.extract %arg0[%c2, %c7]
func.func @main(%arg0: tensor<4x9xf32>) -> f32 {
  %c3 = arith.constant 3 : index
  %0 = tensor.extract_slice %arg0[2, 1] [1, 4] [1, 2] : tensor<4x9xf32> to tensor<4xf32>
  %1 = tensor.extract %0[%c3] : tensor<4xf32>
  return %1 : f32
}

// -----

// FIRES: element-of-held-part
// CHECK: tensor.extract %arg1[%c1]
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<3xf32>) -> f32 {
  %c3 = arith.constant 3 : index
  %0 = tensor.concat dim(0) %arg0, %arg1 : (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
  %1 = tensor.extract %0[%c3] : tensor<5xf32>
  return %1 : f32
}

// -----

// The element is in the border.
// SILENT: element-of-held-part
// CHECK: tensor.pad
func.func @main(%arg0: tensor<2xf32>, %arg1: f32) -> f32 {
  %c3 = arith.constant 3 : index
  %0 = tensor.pad %arg0 low[1] high[1] {
  ^bb0(%i0: index):
    tensor.yield %arg1 : f32
  } : tensor<2xf32> to tensor<4xf32>
  %1 = tensor.extract %0[%c3] : tensor<4xf32>
  return %1 : f32
}

// -----

// FIRES: element-of-reshape
// CHECK: tensor.extract %arg0[%c9]
func.func @main(%arg0: tensor<12xf32>) -> f32 {
  %c2 = arith.constant 2 : index
  %c1 = arith.constant 1 : index
  %0 = tensor.expand_shape %arg0 [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %1 = tensor.extract %0[%c2, %c1] : tensor<3x4xf32>
  return %1 : f32
}

// -----

// FIRES: element-of-move
// CHECK: tensor.extract %arg0[%arg3, %arg1, %arg2]
func.func @main(%arg0: tensor<2x3x4xf32>, %arg1: index, %arg2: index, %arg3: index) -> f32 {
  %0 = tensor.empty() : tensor<3x4x2xf32>
  %1 = linalg.transpose ins(%arg0 : tensor<2x3x4xf32>) outs(%0 : tensor<3x4x2xf32>) permutation = [1, 2, 0]
  %2 = tensor.extract %1[%arg1, %arg2, %arg3] : tensor<3x4x2xf32>
  return %2 : f32
}

// -----

// FIRES: element-of-generate
// CHECK-NOT: tensor.generate
// CHECK: arith.index_cast %arg1
// CHECK: arith.sitofp
func.func @main(%arg0: index, %arg1: index) -> f32 {
  %0 = tensor.generate %arg0 {
  ^bb0(%i0: index):
    %whole = arith.index_cast %i0 : index to i32
    %real = arith.sitofp %whole : i32 to f32
    tensor.yield %real : f32
  } : tensor<?xf32>
  %1 = tensor.extract %0[%arg1] : tensor<?xf32>
  return %1 : f32
}

// -----

// The body reads a tensor from outside.
// FIRES: element-of-generate
// CHECK: tensor.extract %arg0[%c2]
func.func @main(%arg0: tensor<4xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %0 = tensor.generate {
  ^bb0(%i: index):
    %last = arith.constant 3 : index
    %j = arith.subi %last, %i : index
    %r = tensor.extract %arg0[%j] : tensor<4xf32>
    tensor.yield %r : f32
  } : tensor<4xf32>
  %1 = tensor.extract %0[%c1] : tensor<4xf32>
  return %1 : f32
}

// -----

// FIRES: reshape-of-from-elements
// CHECK: tensor.from_elements %arg0, %arg1 : tensor<2x1xf32>
func.func @main(%arg0: f32, %arg1: f32) -> tensor<2x1xf32> {
  %0 = tensor.from_elements %arg0, %arg1 : tensor<2xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [2, 1] : tensor<2xf32> into tensor<2x1xf32>
  return %1 : tensor<2x1xf32>
}

// -----

// FIRES: insert-into-from-elements
// CHECK: tensor.from_elements %arg1, %arg0 :
func.func @main(%arg0: f32, %arg1: f32, %arg2: f32) -> tensor<2xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.from_elements %arg1, %arg2 : tensor<2xf32>
  %1 = tensor.insert %arg0 into %0[%c1] : tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// The index is not known.
// SILENT: insert-into-from-elements insert-into-list
// CHECK: tensor.insert
func.func @main(%arg0: f32, %arg1: f32, %arg2: f32, %arg3: index) -> tensor<2xf32> {
  %0 = tensor.from_elements %arg1, %arg2 : tensor<2xf32>
  %1 = tensor.insert %arg0 into %0[%arg3] : tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// FIRES: list-is-constant
// CHECK: dense<[1.000000e+00, -0.000000e+00]>
func.func @main() -> tensor<2xf32> {
  %c1_0 = arith.constant 1.0 : f32
  %cm0_0 = arith.constant -0.0 : f32
  %0 = tensor.from_elements %c1_0, %cm0_0 : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// One element is not a constant.
// FIRES: list-is-constant
// CHECK: tensor.from_elements
func.func @main(%arg0: f32) -> tensor<2xf32> {
  %c1_0 = arith.constant 1.0 : f32
  %0 = tensor.from_elements %c1_0, %arg0 : tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// A NaN keeps its bits.
// FIRES: reshape-of-list
// CHECK: [1.000000e+00], [0x7FC00001]
func.func @main() -> tensor<2x1xf32> {
  %0 = arith.constant dense<[1.0, 0x7FC00001]> : tensor<2xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [2, 1] : tensor<2xf32> into tensor<2x1xf32>
  return %1 : tensor<2x1xf32>
}

// -----

// FIRES: slice-of-list
// CHECK: dense<[4, 6]>
func.func @main() -> tensor<2xi32> {
  %0 = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %1 = tensor.extract_slice %0[1, 0] [1, 2] [1, 2] : tensor<2x3xi32> to tensor<2xi32>
  return %1 : tensor<2xi32>
}

// -----

// FIRES: insert-slice-into-list
// CHECK: dense<[1, 8, 3, 9]>
func.func @main() -> tensor<4xi32> {
  %0 = arith.constant dense<[8, 9]> : tensor<2xi32>
  %1 = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %2 = tensor.insert_slice %0 into %1[1] [2] [2] : tensor<2xi32> into tensor<4xi32>
  return %2 : tensor<4xi32>
}

// -----

// FIRES: insert-into-list
// CHECK: dense<[true, false, true]>
func.func @main() -> tensor<3xi1> {
  %true = arith.constant true
  %c2 = arith.constant 2 : index
  %0 = arith.constant dense<[true, false, false]> : tensor<3xi1>
  %1 = tensor.insert %true into %0[%c2] : tensor<3xi1>
  return %1 : tensor<3xi1>
}

// -----

// FIRES: transpose-of-list
// CHECK: [1], [4]], {{.*}}[2], [5]], {{.*}}[3], [6]
func.func @main() -> tensor<3x2x1xi32> {
  %0 = arith.constant dense<[[[1, 2, 3]], [[4, 5, 6]]]> : tensor<2x1x3xi32>
  %1 = tensor.empty() : tensor<3x2x1xi32>
  %2 = linalg.transpose ins(%0 : tensor<2x1x3xi32>) outs(%1 : tensor<3x2x1xi32>) permutation = [2, 0, 1]
  return %2 : tensor<3x2x1xi32>
}

// -----

// The index is not known.
// SILENT: element-of-list
// CHECK: tensor.extract
func.func @main(%arg0: f32, %arg1: f32, %arg2: index) -> f32 {
  %0 = tensor.from_elements %arg0, %arg1 : tensor<2xf32>
  %1 = tensor.extract %0[%arg2] : tensor<2xf32>
  return %1 : f32
}

// -----

// The index is not known.
// SILENT: element-of-reshape
// CHECK: tensor.expand_shape
func.func @main(%arg0: tensor<12xf32>, %arg1: index) -> f32 {
  %c2 = arith.constant 2 : index
  %0 = tensor.expand_shape %arg0 [[0, 1]] output_shape [3, 4] : tensor<12xf32> into tensor<3x4xf32>
  %1 = tensor.extract %0[%c2, %arg1] : tensor<3x4xf32>
  return %1 : f32
}

// -----

// The op computes.
// SILENT: element-of-move
// CHECK: linalg.generic
func.func @main(%arg0: tensor<4xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %0 = tensor.empty() : tensor<4xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<4xf32>) outs(%0 : tensor<4xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  %2 = tensor.extract %1[%c1] : tensor<4xf32>
  return %2 : f32
}

// -----

// The indices may differ.
// SILENT: overwritten-element
// CHECK: tensor.insert
// CHECK: tensor.insert
func.func @main(%arg0: f32, %arg1: f32, %arg2: tensor<4xf32>, %arg3: index, %arg4: index) -> tensor<4xf32> {
  %0 = tensor.insert %arg1 into %arg2[%arg3] : tensor<4xf32>
  %1 = tensor.insert %arg0 into %0[%arg4] : tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// The indices may differ.
// SILENT: insert-of-same-element
// CHECK: tensor.insert
func.func @main(%arg0: tensor<4xf32>, %arg1: index, %arg2: index) -> tensor<4xf32> {
  %0 = tensor.extract %arg0[%arg1] : tensor<4xf32>
  %1 = tensor.insert %0 into %arg0[%arg2] : tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// The slice is out of bounds in dead code.
// SILENT: slice-of-list
// CHECK: tensor.extract_slice
func.func @main(%arg0: tensor<2xi32>, %arg1: index) -> tensor<2xi32> {
  %c12345 = arith.constant 12345 : index
  %c2 = arith.constant 2 : index
  %0 = arith.constant dense<[1, 2, 3]> : tensor<3xi32>
  %1 = arith.cmpi eq, %arg1, %c12345 : index
  %2 = scf.if %1 -> tensor<2xi32> {
    %3 = tensor.extract_slice %0[%c2] [2] [1] : tensor<3xi32> to tensor<2xi32>
    scf.yield %3 : tensor<2xi32>
  } else {
    scf.yield %arg0 : tensor<2xi32>
  }
  return %2 : tensor<2xi32>
}

// -----

// One element differs.
// SILENT: element-of-uniform
// CHECK: tensor.extract
func.func @main(%a: f32, %p: f32, %n: index) -> f32 {
  %c1 = arith.constant 1 : index
  %0 = tensor.splat %p : tensor<16xf32>
  %1 = tensor.insert %a into %0[%c1] : tensor<16xf32>
  %2 = tensor.extract %1[%n] : tensor<16xf32>
  return %2 : f32
}

// -----

// The source has no rank.
// SILENT: element-of-cast
// CHECK: tensor.cast
func.func @main(%a: tensor<2xf32>, %cond: i1, %other: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %r = scf.if %cond -> f32 {
    %0 = tensor.cast %a : tensor<2xf32> to tensor<*xf32>
    %1 = tensor.cast %0 : tensor<*xf32> to tensor<?x?xf32>
    %2 = tensor.extract %1[%c0, %c0] : tensor<?x?xf32>
    scf.yield %2 : f32
  } else {
    scf.yield %other : f32
  }
  return %r : f32
}

// -----

// The indices agree in the one dimension that is known.
// SILENT: element-of-other-insert
// CHECK: tensor.insert
func.func @main(%a: tensor<2x16xf32>, %p: f32, %n: index) -> f32 {
  %c1 = arith.constant 1 : index
  %0 = tensor.insert %p into %a[%c1, %n] : tensor<2x16xf32>
  %1 = tensor.extract %0[%c1, %c1] : tensor<2x16xf32>
  return %1 : f32
}

// -----

// The index is not known.
// SILENT: element-of-held-part
// CHECK: tensor.concat
func.func @main(%a: tensor<8xf32>, %b: tensor<8xf32>, %n: index) -> f32 {
  %0 = tensor.concat dim(0) %a, %b : (tensor<8xf32>, tensor<8xf32>) -> tensor<16xf32>
  %1 = tensor.extract %0[%n] : tensor<16xf32>
  return %1 : f32
}

// -----

// What the op moves is a scalar.
// SILENT: element-of-move
// CHECK: linalg.generic
func.func @main(%a: f32, %d: tensor<2xf32>, %t: tensor<f32>) -> (f32, tensor<f32>) {
  %c1 = arith.constant 1 : index
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> ()>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : f32) outs(%d : tensor<2xf32>) {
  ^bb0(%x: f32, %o: f32):
    linalg.yield %x : f32
  } -> tensor<2xf32>
  %1 = tensor.extract %0[%c1] : tensor<2xf32>
  return %1, %t : f32, tensor<f32>
}

// -----

// The op reads the last element of a row, which no loop of the result gives.
// SILENT: element-of-move
// CHECK: linalg.generic
func.func @main(%a: tensor<2x2xf32>, %d: tensor<2xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i, 1)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<2x2xf32>) outs(%d : tensor<2xf32>) {
  ^bb0(%x: f32, %o: f32):
    linalg.yield %x : f32
  } -> tensor<2xf32>
  %1 = tensor.extract %0[%c1] : tensor<2xf32>
  return %1 : f32
}

// -----

// The element comes from another tensor.
// SILENT: insert-of-same-element
// CHECK: tensor.insert
func.func @main(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<2xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.extract %a[%c1] : tensor<2xf32>
  %1 = tensor.insert %0 into %b[%c1] : tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// The new shape is dynamic.
// SILENT: reshape-of-list
// CHECK: tensor.reshape
func.func @main(%s: tensor<2xindex>, %cond: i1, %other: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = scf.if %cond -> tensor<?x?xf32> {
    %0 = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
    %1 = tensor.reshape %0(%s) : (tensor<4xf32>, tensor<2xindex>) -> tensor<?x?xf32>
    scf.yield %1 : tensor<?x?xf32>
  } else {
    scf.yield %other : tensor<?x?xf32>
  }
  return %r : tensor<?x?xf32>
}

// -----

// The offset is not known.
// SILENT: slice-of-list
// CHECK: tensor.extract_slice
func.func @main(%n: index) -> tensor<1xf32> {
  %0 = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
  %1 = tensor.extract_slice %0[%n] [1] [1] : tensor<4xf32> to tensor<1xf32>
  return %1 : tensor<1xf32>
}

// -----

// The slice is out of bounds in dead code.
// SILENT: insert-slice-into-list
// CHECK: tensor.insert_slice
func.func @main(%cond: i1, %other: tensor<4xf32>) -> tensor<4xf32> {
  %c3 = arith.constant 3 : index
  %r = scf.if %cond -> tensor<4xf32> {
    %0 = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
    %1 = arith.constant dense<[5.0, 6.0]> : tensor<2xf32>
    %2 = tensor.insert_slice %1 into %0[%c3] [2] [1] : tensor<2xf32> into tensor<4xf32>
    scf.yield %2 : tensor<4xf32>
  } else {
    scf.yield %other : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// -----

// A stride of 0 writes one element twice.
// SILENT: insert-slice-into-list
// CHECK: tensor.insert_slice
func.func @main(%cond: i1, %other: tensor<4xf32>) -> tensor<4xf32> {
  %r = scf.if %cond -> tensor<4xf32> {
    %0 = arith.constant dense<[1.0, 2.0, 3.0, 4.0]> : tensor<4xf32>
    %1 = arith.constant dense<[5.0, 6.0]> : tensor<2xf32>
    %2 = tensor.insert_slice %1 into %0[1] [2] [0] : tensor<2xf32> into tensor<4xf32>
    scf.yield %2 : tensor<4xf32>
  } else {
    scf.yield %other : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

// -----

// The index is out of bounds in dead code.
// SILENT: insert-into-list insert-into-from-elements
// CHECK: tensor.insert
func.func @main(%a: f32, %p: f32, %cond: i1, %other: tensor<2xf32>) -> tensor<2xf32> {
  %c2 = arith.constant 2 : index
  %r = scf.if %cond -> tensor<2xf32> {
    %0 = tensor.from_elements %a, %a : tensor<2xf32>
    %1 = tensor.insert %p into %0[%c2] : tensor<2xf32>
    scf.yield %1 : tensor<2xf32>
  } else {
    scf.yield %other : tensor<2xf32>
  }
  return %r : tensor<2xf32>
}

// -----

// Another tensor with as many elements is not a reshape of this one.
// SILENT: element-of-reshape
// CHECK: tensor.extract %arg0
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<2x2xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %0 = tensor.extract %arg0[%c1] : tensor<4xf32>
  return %0 : f32
}

// -----

// With no elements there is not a constant to make.
// SILENT: list-is-constant
// CHECK-NOT: arith.constant
// CHECK: return
func.func @main() -> tensor<0xf32> {
  %0 = tensor.from_elements : tensor<0xf32>
  return %0 : tensor<0xf32>
}

// -----

// A list of elements needs a static shape.
// FLAGS: --without casts --without reshapes
// SILENT: reshape-of-list
// CHECK: tensor.reshape
func.func @main() -> tensor<?x?xf32> {
  %0 = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %new = arith.constant dense<[3, 2]> : tensor<2xindex>
  %1 = tensor.reshape %0(%new) : (tensor<2x3xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// -----

// The transpose has a dynamic type, and the argument only has the shape that it would have.
// FLAGS: --without casts
// SILENT: transpose-of-list
// CHECK: linalg.generic
func.func @main(%arg0: tensor<?x?xf32>, %arg1: tensor<3x2xf32>) -> (tensor<?x?xf32>, tensor<3x2xf32>) {
  %0 = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%0 : tensor<2x3xf32>) outs(%arg0 : tensor<?x?xf32>) {
  ^bb0(%a: f32, %out: f32):
    linalg.yield %a : f32
  } -> tensor<?x?xf32>
  return %1, %arg1 : tensor<?x?xf32>, tensor<3x2xf32>
}

// -----

// What is transposed is not the constant.
// SILENT: transpose-of-list
// CHECK: linalg.transpose ins(%arg0
func.func @main(%arg0: tensor<2x3xf32>, %arg1: tensor<3x2xf32>) -> (tensor<2x3xf32>, tensor<3x2xf32>) {
  %0 = arith.constant dense<[[1.0, 2.0, 3.0], [4.0, 5.0, 6.0]]> : tensor<2x3xf32>
  %1 = linalg.transpose ins(%arg0 : tensor<2x3xf32>) outs(%arg1 : tensor<3x2xf32>) permutation = [1, 0]
  return %0, %1 : tensor<2x3xf32>, tensor<3x2xf32>
}
