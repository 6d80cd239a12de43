// The result is exp(-m) of the elements from before the store.
// FLAGS:
// CHECK: negf
// CHECK: memref.store
func.func @main(%m: memref<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %v = arith.constant 9.0 : f32
  %t = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>
  %e = tensor.empty() : tensor<4xf32>
  %x = linalg.negf ins(%t : tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  memref.store %v, %m[%c0] : memref<4xf32>
  %y = linalg.exp ins(%x : tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// With no store, the reader fuses.
// FLAGS:
// COUNTS: linalg.generic=1 linalg.map=0
func.func @main(%m: memref<4xi32>) -> tensor<4xi32> {
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  %e = tensor.empty() : tensor<4xi32>
  %x = linalg.map { arith.muli } ins(%t, %t : tensor<4xi32>, tensor<4xi32>) outs(%e : tensor<4xi32>)
  %y = linalg.map { arith.addi } ins(%x, %t : tensor<4xi32>, tensor<4xi32>) outs(%e : tensor<4xi32>)
  return %y : tensor<4xi32>
}

// -----

// A copy of a view outlives the allocation.
// FLAGS:
// CHECK: linalg.copy
// CHECK: memref.dealloc
func.func @main(%x: i32) -> tensor<2xi32> {
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%x : i32) outs(%m : memref<4xi32>)
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  %part = tensor.extract_slice %t[1] [2] [1] : tensor<4xi32> to tensor<2xi32>
  %e = tensor.empty() : tensor<2xi32>
  %copy = linalg.copy ins(%part : tensor<2xi32>) outs(%e : tensor<2xi32>) -> tensor<2xi32>
  memref.dealloc %m : memref<4xi32>
  return %copy : tensor<2xi32>
}

// -----

// A callee returns a copy, and its caller then writes the memref.
// FLAGS:
// COUNTS: linalg.copy=1
func.func private @snapshot(%m: memref<4xi32>) -> tensor<4xi32> {
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  %e = tensor.empty() : tensor<4xi32>
  %copy = linalg.copy ins(%t : tensor<4xi32>) outs(%e : tensor<4xi32>) -> tensor<4xi32>
  return %copy : tensor<4xi32>
}
func.func @main(%m: memref<4xi32>, %x: i32, %i: index) -> tensor<4xi32> {
  %t = func.call @snapshot(%m) : (memref<4xi32>) -> tensor<4xi32>
  memref.store %x, %m[%i] : memref<4xi32>
  return %t : tensor<4xi32>
}

// -----

// Each iteration reads the copy from before the loop.
func.func @main(%m: memref<4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  %e = tensor.empty() : tensor<4xi32>
  %copy = linalg.copy ins(%t : tensor<4xi32>) outs(%e : tensor<4xi32>) -> tensor<4xi32>
  scf.for %i = %c0 to %c3 step %c1 {
    %x = tensor.extract %copy[%i] : tensor<4xi32>
    %j = arith.addi %i, %c1 : index
    memref.store %x, %m[%j] : memref<4xi32>
  }
  return
}

// -----

// A branch yields a tensor of a buffer that is freed in that branch.
func.func @main(%a: tensor<4xi32>, %c: i1, %x: i32, %i: index) -> i32 {
  %c0 = arith.constant 0 : index
  %either = scf.if %c -> tensor<4xi32> {
    %m = bufferization.to_buffer %a : tensor<4xi32> to memref<4xi32>
    memref.store %x, %m[%c0] : memref<4xi32>
    %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
    scf.yield %t : tensor<4xi32>
  } else {
    scf.yield %a : tensor<4xi32>
  }
  %r = tensor.extract %either[%i] : tensor<4xi32>
  return %r : i32
}
