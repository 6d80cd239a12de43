// m[2:8] receives the old m[0:6], through a temporary.
// COUNTS: memref.alloc=1
func.func @main(%m: memref<8xf32>) {
  %t = bufferization.to_tensor %m restrict : memref<8xf32> to tensor<8xf32>
  %s = tensor.extract_slice %t[0] [6] [1] : tensor<8xf32> to tensor<6xf32>
  %e = tensor.empty() : tensor<6xf32>
  %c = linalg.copy ins(%s : tensor<6xf32>) outs(%e : tensor<6xf32>) -> tensor<6xf32>
  %w = memref.subview %m[2] [6] [1] : memref<8xf32> to memref<6xf32, strided<[1], offset: 2>>
  bufferization.materialize_in_destination %c in writable %w : (tensor<6xf32>, memref<6xf32, strided<[1], offset: 2>>) -> ()
  return
}
