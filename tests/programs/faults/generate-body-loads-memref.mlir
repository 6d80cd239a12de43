// The result is the exponential of the elements that %m has before the store.
// CHECK: memref.load
// CHECK: memref.store
func.func @main(%m: memref<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %x = tensor.generate {
  ^bb0(%i: index):
    %v = memref.load %m[%i] : memref<4xf32>
    tensor.yield %v : f32
  } : tensor<4xf32>
  %z = arith.constant 5.0 : f32
  memref.store %z, %m[%c0] : memref<4xf32>
  %y = math.exp %x : tensor<4xf32>
  return %y : tensor<4xf32>
}

// -----

// The body of a pad runs only for the padding; elsewhere this load would be out of bounds.
func.func @main(%a: tensor<?xi32>, %m: memref<2xi32>, %x: i32) -> tensor<?xi32> {
  %c0 = arith.constant 0 : index
  %p = tensor.pad %a low[2] high[0] {
  ^bb0(%i: index):
    %v = memref.load %m[%i] : memref<2xi32>
    tensor.yield %v : i32
  } : tensor<?xi32> to tensor<?xi32>
  memref.store %x, %m[%c0] : memref<2xi32>
  return %p : tensor<?xi32>
}

// -----

// A body that stores runs although its result is unused, and reads the elements from before its stores.
func.func @main(%m: memref<4xi32>) {
  %c3 = arith.constant 3 : index
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  %unused = tensor.generate {
  ^bb0(%i: index):
    %j = arith.subi %c3, %i : index
    %v = tensor.extract %t[%j] : tensor<4xi32>
    memref.store %v, %m[%i] : memref<4xi32>
    tensor.yield %v : i32
  } : tensor<4xi32>
  return
}
