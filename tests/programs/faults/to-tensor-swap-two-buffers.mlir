// %m and %n exchange their elements.
// FLAGS:
// COUNTS: linalg.copy=2
func.func @main(%m: memref<4xf32>, %n: memref<4xf32>) {
  %t = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>
  %u = bufferization.to_tensor %n restrict : memref<4xf32> to tensor<4xf32>
  %e = tensor.empty() : tensor<4xf32>
  %a = linalg.copy ins(%t : tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %b = linalg.copy ins(%u : tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  bufferization.materialize_in_destination %a in writable %n : (tensor<4xf32>, memref<4xf32>) -> ()
  bufferization.materialize_in_destination %b in writable %m : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// -----

// The same, with tensors as destinations.
func.func @main(%m: memref<4xi32>, %n: memref<4xi32>) {
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %u = bufferization.to_tensor %n restrict writable : memref<4xi32> to tensor<4xi32>
  %e = tensor.empty() : tensor<4xi32>
  %a = linalg.copy ins(%t : tensor<4xi32>) outs(%e : tensor<4xi32>) -> tensor<4xi32>
  %b = linalg.copy ins(%u : tensor<4xi32>) outs(%e : tensor<4xi32>) -> tensor<4xi32>
  %new_u = bufferization.materialize_in_destination %a in %u : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %new_t = bufferization.materialize_in_destination %b in %t : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}
