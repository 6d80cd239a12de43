// The result is -a[0] if %c, else exp(a[0]), and both buffers are freed.
// COUNTS: memref.alloc=2 memref.dealloc=2
func.func @main(%a: tensor<4xf32>, %c: i1) -> f32 {
  %c0 = arith.constant 0 : index
  %x = arith.negf %a : tensor<4xf32>
  %y = math.exp %a : tensor<4xf32>
  %mx = bufferization.to_buffer %x read_only : tensor<4xf32> to memref<4xf32>
  %my = bufferization.to_buffer %y read_only : tensor<4xf32> to memref<4xf32>
  %m = scf.if %c -> memref<4xf32> { scf.yield %mx : memref<4xf32> } else { scf.yield %my : memref<4xf32> }
  %v = memref.load %m[%c0] : memref<4xf32>
  return %v : f32
}

// -----

// One arm yields a new buffer, and the other an argument, which the store must reach.
func.func @main(%a: tensor<4xi32>, %m: memref<4xi32>, %c: i1, %x: i32, %i: index) -> i32 {
  %c0 = arith.constant 0 : index
  %either = scf.if %c -> memref<4xi32> {
    %square = arith.muli %a, %a : tensor<4xi32>
    %n = bufferization.to_buffer %square : tensor<4xi32> to memref<4xi32>
    scf.yield %n : memref<4xi32>
  } else {
    scf.yield %m : memref<4xi32>
  }
  memref.store %x, %either[%c0] : memref<4xi32>
  %r = memref.load %either[%i] : memref<4xi32>
  return %r : i32
}

// -----

// A loop rotates two buffers, and replaces one of them in each iteration.
func.func @main(%m: memref<4xi32>, %n: index, %i: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %last:2 = scf.for %k = %c0 to %n step %c1 iter_args(%older = %m, %newer = %m) -> (memref<4xi32>, memref<4xi32>) {
    %t = bufferization.to_tensor %older : memref<4xi32> to tensor<4xi32>
    %u = bufferization.to_tensor %newer : memref<4xi32> to tensor<4xi32>
    %sum = arith.addi %t, %u : tensor<4xi32>
    %next = bufferization.to_buffer %sum read_only : tensor<4xi32> to memref<4xi32>
    scf.yield %newer, %next : memref<4xi32>, memref<4xi32>
  }
  %r = memref.load %last#0[%i] : memref<4xi32>
  return %r : i32
}

// -----

// A view of the buffer leaves an scf.while.
!view = memref<2xi32, strided<[1], offset: 1>>
func.func @main(%a: tensor<4xi32>) -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %last:2 = scf.while (%k = %c0) : (index) -> (!view, index) {
    %x = arith.index_cast %k : index to i32
    %t = tensor.insert %x into %a[%c1] : tensor<4xi32>
    %m = bufferization.to_buffer %t : tensor<4xi32> to memref<4xi32>
    %view = memref.subview %m[1] [2] [1] : memref<4xi32> to !view
    %more = arith.cmpi ult, %k, %c3 : index
    scf.condition(%more) %view, %k : !view, index
  } do {
  ^bb0(%view: !view, %k: index):
    %next = arith.addi %k, %c1 : index
    scf.yield %next : index
  }
  %r = memref.load %last#0[%c0] : !view
  return %r : i32
}

// -----

// The buffer that is not returned is freed.
func.func @main(%a: tensor<4xi32>, %c: i1) -> memref<4xi32> {
  %square = arith.muli %a, %a : tensor<4xi32>
  %m = bufferization.to_buffer %square : tensor<4xi32> to memref<4xi32>
  %n = bufferization.to_buffer %a read_only : tensor<4xi32> to memref<4xi32>
  %either = arith.select %c, %m, %n : memref<4xi32>
  return %either : memref<4xi32>
}

// -----

// A buffer that a callee returns is freed too.
func.func private @square(%a: tensor<4xi32>) -> memref<4xi32> {
  %square = arith.muli %a, %a : tensor<4xi32>
  %m = bufferization.to_buffer %square : tensor<4xi32> to memref<4xi32>
  return %m : memref<4xi32>
}
func.func @main(%a: tensor<4xi32>, %i: index) -> i32 {
  %m = func.call @square(%a) : (tensor<4xi32>) -> memref<4xi32>
  %r = memref.load %m[%i] : memref<4xi32>
  return %r : i32
}

// -----

// An allocation that the program does not free becomes the result.
// COUNTS: memref.alloc=1 memref.copy=0 memref.dealloc=0
func.func @main(%x: i32) -> tensor<4xi32> {
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%x : i32) outs(%m : memref<4xi32>)
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  return %t : tensor<4xi32>
}

// -----

// So does one that a callee allocates.
func.func private @create(%x: i32) -> memref<4xi32> {
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%x : i32) outs(%m : memref<4xi32>)
  return %m : memref<4xi32>
}
func.func @main(%x: i32) -> tensor<4xi32> {
  %m = func.call @create(%x) : (i32) -> memref<4xi32>
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  return %t : tensor<4xi32>
}

// -----

// If the memref is used afterwards, the result is a copy, and the allocation is freed.
// COUNTS: memref.alloc=2 memref.dealloc=1
func.func @main(%x: i32, %i: index) -> (tensor<4xi32>, i32) {
  %m = memref.alloc() : memref<4xi32>
  linalg.fill ins(%x : i32) outs(%m : memref<4xi32>)
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  %r = memref.load %m[%i] : memref<4xi32>
  return %t, %r : tensor<4xi32>, i32
}

// -----

// A buffer lives to the end of a region that yields nothing.
// CHECK: memref.store
// CHECK: memref.dealloc
func.func @main(%a: tensor<4xi32>, %c: i1, %x: i32, %i: index, %out: memref<4xi32>) {
  scf.if %c {
    %m = bufferization.to_buffer %a : tensor<4xi32> to memref<4xi32>
    memref.store %x, %m[%i] : memref<4xi32>
    memref.copy %m, %out : memref<4xi32> to memref<4xi32>
  }
  return
}

// -----

// The buffer of an op that stays on tensors may be that of its operand, which therefore outlives it.
// FLAGS: --bufferize --allow-unknown-ops
// CHECK-NOT: eqsat.
// CHECK: memref.load
// CHECK: memref.dealloc
!shifted = memref<4xi32, strided<[1], offset: 3>>
func.func @main(%a: tensor<4xi32>, %i: index) -> i32 {
  %square = arith.muli %a, %a : tensor<4xi32>
  %m = bufferization.to_buffer %square read_only : tensor<4xi32> to !shifted
  %r = memref.load %m[%i] : !shifted
  return %r : i32
}
