// The result is -a[0] if %c, else 0. Each path frees the buffer.
// COUNTS: memref.alloc=1 memref.dealloc=2
func.func @main(%a: tensor<64xf32>, %c: i1) -> f32 {
  %c0 = arith.constant 0 : index
  %x = arith.negf %a : tensor<64xf32>
  %m = bufferization.to_buffer %x read_only : tensor<64xf32> to memref<64xf32>
  cf.cond_br %c, ^load, ^skip
^load:
  %v = memref.load %m[%c0] : memref<64xf32>
  return %v : f32
^skip:
  %z = arith.constant 0.0 : f32
  return %z : f32
}

// -----

// Each iteration of a loop of blocks replaces the buffer, and the tensor is still returned.
func.func @main(%a: tensor<4xi32>, %i: index) -> (i32, tensor<4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %square = arith.muli %a, %a : tensor<4xi32>
  %first = bufferization.to_buffer %square read_only : tensor<4xi32> to memref<4xi32>
  cf.br ^loop(%first, %c0 : memref<4xi32>, index)
^loop(%m: memref<4xi32>, %k: index):
  %t = bufferization.to_tensor %m : memref<4xi32> to tensor<4xi32>
  %sum = arith.addi %t, %square : tensor<4xi32>
  %next = bufferization.to_buffer %sum : tensor<4xi32> to memref<4xi32>
  %j = arith.addi %k, %c1 : index
  %more = arith.cmpi ult, %j, %c3 : index
  cf.cond_br %more, ^loop(%next, %j : memref<4xi32>, index), ^exit
^exit:
  %x = memref.load %m[%i] : memref<4xi32>
  %y = memref.load %first[%i] : memref<4xi32>
  %r = arith.addi %x, %y : i32
  return %r, %square : i32, tensor<4xi32>
}

// -----

// The buffer of a read-only argument outlives every block.
// COUNTS: memref.alloc=0
func.func @main(%a: tensor<4xi32>, %i: index) -> i32 {
  %m = bufferization.to_buffer %a read_only : tensor<4xi32> to memref<4xi32>
  cf.br ^exit
^exit:
  %r = memref.load %m[%i] : memref<4xi32>
  return %r : i32
}
