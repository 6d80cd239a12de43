// The result is [a[0] - 5, 0, 0, 0]: the two buffers do not alias.
// FLAGS:
// COUNTS: linalg.fill=2 tensor.empty=2
func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %z = arith.constant 5.0 : f32
  %e = tensor.empty() : tensor<4xf32>
  %f = tensor.empty() : tensor<4xf32>
  %x = linalg.fill ins(%z : f32) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %y = linalg.fill ins(%z : f32) outs(%f : tensor<4xf32>) -> tensor<4xf32>
  %m = bufferization.to_buffer %x : tensor<4xf32> to memref<4xf32>
  %n = bufferization.to_buffer %y : tensor<4xf32> to memref<4xf32>
  %v = tensor.extract %a[%c0] : tensor<4xf32>
  memref.store %v, %m[%c0] : memref<4xf32>
  %t = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>
  %u = bufferization.to_tensor %n restrict : memref<4xf32> to tensor<4xf32>
  %r = arith.subf %t, %u : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// A store to the buffer of a copy leaves the original as it is.
// FLAGS:
// COUNTS: linalg.copy=1
func.func @main(%a: tensor<4xi32>, %x: i32, %i: index) -> (tensor<4xi32>, tensor<4xi32>) {
  %e = tensor.empty() : tensor<4xi32>
  %copy = linalg.copy ins(%a : tensor<4xi32>) outs(%e : tensor<4xi32>) -> tensor<4xi32>
  %m = bufferization.to_buffer %copy : tensor<4xi32> to memref<4xi32>
  memref.store %x, %m[%i] : memref<4xi32>
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  return %t, %a : tensor<4xi32>, tensor<4xi32>
}

// -----

// Two equal tensors that are each deallocated stay two.
// FLAGS:
// NOT-RUN: it has no results
// COUNTS: arith.muli=2
func.func @main(%a: tensor<4xi32>) {
  %first = arith.muli %a, %a : tensor<4xi32>
  %second = arith.muli %a, %a : tensor<4xi32>
  bufferization.dealloc_tensor %first : tensor<4xi32>
  bufferization.dealloc_tensor %second : tensor<4xi32>
  return
}

// -----

// A store to the buffer of a writable to_tensor reaches its memref.
// COUNTS: memref.alloc=0
func.func @main(%m: memref<4xi32>, %x: i32) {
  %c0 = arith.constant 0 : index
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %part = tensor.extract_slice %t[2] [2] [1] : tensor<4xi32> to tensor<2xi32>
  %n = bufferization.to_buffer %part : tensor<2xi32> to memref<2xi32, strided<[?], offset: ?>>
  memref.store %x, %n[%c0] : memref<2xi32, strided<[?], offset: ?>>
  return
}
