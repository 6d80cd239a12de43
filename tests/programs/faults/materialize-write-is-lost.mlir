// The materialization reaches %state.
// RETURNS: 7
func.func @accumulate(%x: tensor<4xi32>, %state: memref<4xi32>, %counter: memref<i32>) -> i32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %dest = bufferization.to_tensor %state restrict writable : memref<4xi32> to tensor<4xi32>
  memref.store %one, %counter[] : memref<i32>
  %sum = arith.addi %x, %dest : tensor<4xi32>
  %new = bufferization.materialize_in_destination %sum in %dest : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  %first = tensor.extract %new[%c0] : tensor<4xi32>
  return %first : i32
}
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %three = arith.constant 3 : i32
  %x = arith.constant dense<[4, 5, 6, 7]> : tensor<4xi32>
  %state = memref.alloca() : memref<4xi32>
  %counter = memref.alloca() : memref<i32>
  linalg.fill ins(%three : i32) outs(%state : memref<4xi32>)
  %first = func.call @accumulate(%x, %state, %counter) : (tensor<4xi32>, memref<4xi32>, memref<i32>) -> i32
  %stored = memref.load %state[%c0] : memref<4xi32>
  return %stored : i32
}

// -----

// The destination is a window, chosen in a loop, of a tensor that the loop carries.
// RETURNS: 5
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c2 = arith.constant 2 : index
  %x = arith.constant dense<[4, 5]> : tensor<2xi32>
  %zero = arith.constant 0 : i32
  %m = memref.alloca() : memref<4xi32>
  linalg.fill ins(%zero : i32) outs(%m : memref<4xi32>)
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %unused = scf.for %i = %c0 to %c3 step %c2 iter_args(%carried = %t) -> tensor<4xi32> {
    %window = tensor.extract_slice %carried[%i] [2] [1] : tensor<4xi32> to tensor<2xi32>
    %new = bufferization.materialize_in_destination %x in %window : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
    %next = tensor.insert_slice %new into %carried[%i] [2] [1] : tensor<2xi32> into tensor<4xi32>
    scf.yield %next : tensor<4xi32>
  }
  %r = memref.load %m[%c3] : memref<4xi32>
  return %r : i32
}

// -----

// The materialization is in a callee with several blocks, and its destination is a reshape.
// RETURNS: 6
func.func private @set(%dest: tensor<4xi32>, %enabled: i1) {
  cf.cond_br %enabled, ^write, ^exit
^write:
  %x = arith.constant dense<[[4, 5], [6, 7]]> : tensor<2x2xi32>
  %matrix = tensor.expand_shape %dest [[0, 1]] output_shape [2, 2] : tensor<4xi32> into tensor<2x2xi32>
  %unused = bufferization.materialize_in_destination %x in %matrix : (tensor<2x2xi32>, tensor<2x2xi32>) -> tensor<2x2xi32>
  cf.br ^exit
^exit:
  return
}
memref.global "private" @state : memref<4xi32> = dense<1>
func.func @main() -> i32 {
  %c2 = arith.constant 2 : index
  %true = arith.constant true
  %m = memref.get_global @state : memref<4xi32>
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  func.call @set(%t, %true) : (tensor<4xi32>, i1) -> ()
  %r = memref.load %m[%c2] : memref<4xi32>
  return %r : i32
}

// -----

// An update that is materialized in its own memref runs in place.
// COUNTS: memref.alloc=0 memref.copy=0
func.func @main(%a: tensor<4xi32>, %m: memref<4xi32>) {
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %sum = arith.addi %t, %a : tensor<4xi32>
  %unused = bufferization.materialize_in_destination %sum in %t : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

// A result is computed in the memref that it is materialized in.
// COUNTS: memref.alloc=0 memref.copy=0
func.func @main(%m: memref<4xi32>, %out: memref<4xi32>) {
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  %square = arith.muli %t, %t : tensor<4xi32>
  bufferization.materialize_in_destination %square in restrict writable %out : (tensor<4xi32>, memref<4xi32>) -> ()
  return
}

// -----

// The source keeps its value when the destination is read before, and written after.
func.func @main(%a: tensor<4xi32>, %out: memref<4xi32>, %x: i32, %i: index) -> (i32, tensor<4xi32>) {
  %square = arith.muli %a, %a : tensor<4xi32>
  %old = memref.load %out[%i] : memref<4xi32>
  bufferization.materialize_in_destination %square in writable %out : (tensor<4xi32>, memref<4xi32>) -> ()
  memref.store %x, %out[%i] : memref<4xi32>
  return %old, %square : i32, tensor<4xi32>
}

// -----

// A writable argument is written although its old elements are returned.
// CHECK: memref.copy %arg1, %[[OLD:[a-z_0-9]*]]
// CHECK: outs(%arg1
// CHECK: return %[[OLD]]
func.func @main(%a: tensor<4xi32>, %out: tensor<4xi32> {bufferization.writable = true}) -> tensor<4xi32> {
  %square = arith.muli %a, %a : tensor<4xi32>
  %unused = bufferization.materialize_in_destination %square in %out : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return %out : tensor<4xi32>
}

// -----

// ERROR: :4:13: error: bufferization.materialize_in_destination cannot write
func.func @main(%a: tensor<4xi32>, %m: memref<4xi32>) {
  %t = bufferization.to_tensor %m restrict : memref<4xi32> to tensor<4xi32>
  %unused = bufferization.materialize_in_destination %a in %t : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

// ERROR: not a ranked argument marked bufferization.writable
func.func @main(%a: tensor<4xi32>, %out: tensor<4xi32>) {
  %unused = bufferization.materialize_in_destination %a in %out : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}

// -----

// ERROR: depends on control flow
func.func @main(%a: tensor<4xi32>, %m: memref<4xi32>, %n: memref<4xi32>, %c: i1) {
  %t = bufferization.to_tensor %m restrict writable : memref<4xi32> to tensor<4xi32>
  %u = bufferization.to_tensor %n restrict writable : memref<4xi32> to tensor<4xi32>
  %either = arith.select %c, %t, %u : tensor<4xi32>
  %unused = bufferization.materialize_in_destination %a in %either : (tensor<4xi32>, tensor<4xi32>) -> tensor<4xi32>
  return
}
