// A tensor of vectors becomes a memref of vectors.
// NOT-RUN: vectors as elements
// CHECK: memref<5xvector<3xf32>>
func.func @main(%x: f32) -> f32 {
  %c0 = arith.constant 0 : index
  %v = vector.broadcast %x : f32 to vector<3xf32>
  %t = tensor.splat %v : tensor<5xvector<3xf32>>
  %w = arith.negf %v : vector<3xf32>
  %i = arith.fptoui %x : f32 to i32
  %j = arith.index_cast %i : i32 to index
  %u = tensor.insert %w into %t[%j] : tensor<5xvector<3xf32>>
  %e = tensor.extract %u[%c0] : tensor<5xvector<3xf32>>
  %r = vector.extract %e[1] : f32 from vector<3xf32>
  return %r : f32
}
