// The pad has a buffer of its own.
// COUNTS: memref.alloc=1 memref.copy=1
func.func @main(%a: tensor<2x3xf32>, %f: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %p = tensor.pad %a nofold low[0, 0] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %f : f32
  } : tensor<2x3xf32> to tensor<2x3xf32>
  %r = tensor.extract %p[%c0, %c0] : tensor<2x3xf32>
  return %r : f32
}

// -----

// A pad that adds elements needs no second buffer.
// COUNTS: memref.alloc=1
func.func @main(%a: tensor<?xi32>, %x: i32) -> tensor<?xi32> {
  %p = tensor.pad %a nofold low[1] high[2] {
  ^bb0(%i: index):
    tensor.yield %x : i32
  } : tensor<?xi32> to tensor<?xi32>
  return %p : tensor<?xi32>
}
