// An update of one tensor does not change another tensor of the same memref.
// RETURNS: 10
func.func @update(%memory: memref<4xi32>, %i: index, %j: index) -> i32 {
  %seven = arith.constant 7 : i32
  %a = bufferization.to_tensor %memory writable : memref<4xi32> to tensor<4xi32>
  %b = bufferization.to_tensor %memory : memref<4xi32> to tensor<4xi32>
  %updated = tensor.insert %seven into %a[%i] : tensor<4xi32>
  %sum = arith.addi %updated, %b : tensor<4xi32>
  %result = tensor.extract %sum[%j] : tensor<4xi32>
  return %result : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %three = arith.constant 3 : i32
  %memory = memref.alloca() : memref<4xi32>
  linalg.fill ins(%three : i32) outs(%memory : memref<4xi32>)
  %result = func.call @update(%memory, %c0, %c0) : (memref<4xi32>, index, index) -> i32
  return %result : i32
}

// -----

// Both arguments are one memref, so the second tensor keeps its value across the store.
// RETURNS: 12
func.func private @update(%m: memref<4xi32>, %n: memref<4xi32>, %i: index) -> i32 {
  %a = bufferization.to_tensor %m writable : memref<4xi32> to tensor<4xi32>
  %b = bufferization.to_tensor %n : memref<4xi32> to tensor<4xi32>
  %square = arith.muli %a, %a : tensor<4xi32>
  bufferization.materialize_in_destination %square in writable %m : (tensor<4xi32>, memref<4xi32>) -> ()
  %old = tensor.extract %b[%i] : tensor<4xi32>
  %new = memref.load %m[%i] : memref<4xi32>
  %sum = arith.addi %old, %new : i32
  return %sum : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %three = arith.constant 3 : i32
  %m = memref.alloca() : memref<4xi32>
  linalg.fill ins(%three : i32) outs(%m : memref<4xi32>)
  %r = func.call @update(%m, %m, %c0) : (memref<4xi32>, memref<4xi32>, index) -> i32
  return %r : i32
}

// -----

// The callee reads its tensor after it has written the memref behind it.
// RETURNS: 3
func.func private @store_then_read(%t: tensor<4xi32>, %m: memref<4xi32>, %x: i32, %i: index) -> i32 {
  memref.store %x, %m[%i] : memref<4xi32>
  %r = tensor.extract %t[%i] : tensor<4xi32>
  return %r : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %three = arith.constant 3 : i32
  %nine = arith.constant 9 : i32
  %m = memref.alloca() : memref<4xi32>
  linalg.fill ins(%three : i32) outs(%m : memref<4xi32>)
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  %r = func.call @store_then_read(%t, %m, %nine, %c0) : (tensor<4xi32>, memref<4xi32>, i32, index) -> i32
  return %r : i32
}

// -----

// A callee that accesses no memory needs no copy.
// COUNTS: memref.alloc=0
func.func private @read(%t: tensor<4xi32>, %i: index) -> i32 {
  %r = tensor.extract %t[%i] : tensor<4xi32>
  return %r : i32
}
func.func @main(%m: memref<4xi32>, %i: index) -> i32 {
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  %r = func.call @read(%t, %i) : (tensor<4xi32>, index) -> i32
  return %r : i32
}
