// The results are -m[0] and m[0]: no op writes %m.
func.func @main(%m: memref<4xf32>) -> (f32, f32) {
  %c0 = arith.constant 0 : index
  %t = bufferization.to_tensor %m restrict writable : memref<4xf32> to tensor<4xf32>
  %e = tensor.empty() : tensor<4xf32>
  %x = linalg.negf ins(%t : tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %v = tensor.extract %x[%c0] : tensor<4xf32>
  %w = memref.load %m[%c0] : memref<4xf32>
  return %v, %w : f32, f32
}

// -----

// A writable tensor does not become the destination of an update of its copy.
// FLAGS:
// COUNTS: linalg.copy=1
func.func @main(%m: memref<4xi32>, %x: i32, %i: index) -> tensor<4xi32> {
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %e = tensor.empty() : tensor<4xi32>
  %copy = linalg.copy ins(%t : tensor<4xi32>) outs(%e : tensor<4xi32>) -> tensor<4xi32>
  %r = tensor.insert %x into %copy[%i] : tensor<4xi32>
  return %r : tensor<4xi32>
}

// -----

// A load between an update and its materialization sees the old element.
func.func @main(%m: memref<4xi32>, %x: i32, %i: index) -> i32 {
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %u = tensor.insert %x into %t[%i] : tensor<4xi32>
  %old = memref.load %m[%i] : memref<4xi32>
  bufferization.materialize_in_destination %u in writable %m : (tensor<4xi32>, memref<4xi32>) -> ()
  return %old : i32
}
