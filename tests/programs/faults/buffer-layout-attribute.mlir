// A layout other than the identity is refused.
// ERROR: :3:1: error: argument 0 has bufferization.buffer_layout
func.func @main(%a: tensor<2x3xf32> {bufferization.buffer_layout = affine_map<(d0, d1) -> (d0 + d1 * 2)>}) -> f32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %r = tensor.extract %a[%c0, %c1] : tensor<2x3xf32>
  return %r : f32
}

// -----

// CHECK: @main(%arg0: memref<4xi32>
func.func @main(%a: tensor<4xi32> {bufferization.buffer_layout = affine_map<(i) -> (i)>}, %i: index) -> i32 {
  %r = tensor.extract %a[%i] : tensor<4xi32>
  return %r : i32
}
