// A donated cache is updated without a copy of the cache.
// FLAGS: --bufferize
// FIRES: overwrite-destination build-in-window
// COUNTS: memref.alloc=0 memref.copy=0
func.func @main(%cache: tensor<8x4xf32> {bufferization.writable = true}, %row: tensor<4xf32>, %at: index) -> tensor<8x4xf32> {
  %0 = arith.negf %row : tensor<4xf32>
  %1 = tensor.insert_slice %0 into %cache[%at, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<8x4xf32>
  return %1 : tensor<8x4xf32>
}

// -----

// The old row is read later in the text, and is moved up rather than the cache copied.
// FLAGS: --bufferize
// COUNTS: memref.alloc=1 memref.copy=1
func.func @main(%cache: tensor<8x4xf32> {bufferization.writable = true}, %row: tensor<4xf32>, %at: index, %from: index) -> (tensor<8x4xf32>, tensor<4xf32>) {
  %1 = tensor.insert_slice %row into %cache[%at, 0] [1, 4] [1, 1] : tensor<4xf32> into tensor<8x4xf32>
  %old = tensor.extract_slice %cache[%from, 0] [1, 4] [1, 1] : tensor<8x4xf32> to tensor<4xf32>
  %2 = arith.negf %old : tensor<4xf32>
  return %1, %2 : tensor<8x4xf32>, tensor<4xf32>
}

// -----

// FLAGS: --bufferize
// FIRES: reads-where-it-writes overwrite-input
// COUNTS: memref.alloc=0 memref.copy=0
func.func @main(%a: tensor<1x4xf32> {bufferization.writable = true}, %b: tensor<1x4xf32>) -> tensor<1x4xf32> {
  %0 = arith.addf %b, %a : tensor<1x4xf32>
  return %0 : tensor<1x4xf32>
}

// -----

// x + transpose(x) reads x at another position too.
// FLAGS: --bufferize
// COUNTS: memref.alloc=1 memref.copy=0
func.func @main(%a: tensor<3x3xf32> {bufferization.writable = true}) -> tensor<3x3xf32> {
  %e = tensor.empty() : tensor<3x3xf32>
  %t = linalg.transpose ins(%a : tensor<3x3xf32>) outs(%e : tensor<3x3xf32>) permutation = [1, 0]
  %0 = arith.addf %a, %t : tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}

// -----

// FLAGS: --bufferize
// SILENT: reads-where-it-writes overwrite-input
// COUNTS: memref.alloc=1
func.func @main(%a: tensor<3x3xf32> {bufferization.writable = true}) -> tensor<3x3xf32> {
  %0 = linalg.transpose ins(%a : tensor<3x3xf32>) outs(%a : tensor<3x3xf32>) permutation = [1, 0]
  return %0 : tensor<3x3xf32>
}

// -----

// Elements of another width, and a destination that is read, keep their own buffers.
// FLAGS: --bufferize
// SILENT: overwrite-input
// COUNTS: memref.alloc=2
func.func @main(%a: tensor<4xf32> {bufferization.writable = true}, %b: tensor<4xf32> {bufferization.writable = true}, %sum: tensor<4xf32>) -> (tensor<4xf64>, tensor<4xf32>) {
  %0 = arith.extf %a : tensor<4xf32> to tensor<4xf64>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%b : tensor<4xf32>) outs(%sum : tensor<4xf32>) {
  ^bb0(%x: f32, %old: f32):
    %y = arith.addf %x, %old : f32
    linalg.yield %y : f32
  } -> tensor<4xf32>
  return %0, %1 : tensor<4xf64>, tensor<4xf32>
}

// -----

// A tiled loop updates each tile where it is.
// FLAGS: --bufferize
// FIRES: already-in-window loop-in-place
// COUNTS: memref.alloc=0 memref.copy=0 iter_args=0
func.func @main(%m: tensor<8x3xf32>, %v: tensor<3xf32>, %sum: tensor<8xf32> {bufferization.writable = true}) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %0 = scf.for %i = %c0 to %c8 step %c2 iter_args(%t = %sum) -> tensor<8xf32> {
    %rows = tensor.extract_slice %m[%i, 0] [2, 3] [1, 1] : tensor<8x3xf32> to tensor<2x3xf32>
    %tile = tensor.extract_slice %t[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
    %1 = linalg.matvec ins(%rows, %v : tensor<2x3xf32>, tensor<3xf32>) outs(%tile : tensor<2xf32>) -> tensor<2xf32>
    %2 = tensor.insert_slice %1 into %t[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
    scf.yield %2 : tensor<8xf32>
  }
  return %0 : tensor<8xf32>
}

// -----

// FLAGS: --bufferize
// COUNTS: memref.alloc=1 memref.copy=0
func.func @main(%a: tensor<8xf32>) -> tensor<8xf32> {
  %e = tensor.empty() : tensor<8xf32>
  %0 = scf.forall (%i) = (0) to (8) step (2) shared_outs(%t = %e) -> tensor<8xf32> {
    %tile = tensor.extract_slice %a[%i] [2] [1] : tensor<8xf32> to tensor<2xf32>
    %1 = arith.negf %tile : tensor<2xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %1 into %t[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
    }
  }
  return %0 : tensor<8xf32>
}

// -----

// Two tiles are updated before either is put back.
// FLAGS: --bufferize
// COUNTS: memref.alloc=0 memref.copy=0
func.func @main(%m: tensor<2x3xf32>, %v: tensor<3xf32>, %t: tensor<8xf32> {bufferization.writable = true}) -> tensor<8xf32> {
  %a = tensor.extract_slice %t[0] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %b = tensor.extract_slice %t[4] [2] [1] : tensor<8xf32> to tensor<2xf32>
  %0 = linalg.matvec ins(%m, %v : tensor<2x3xf32>, tensor<3xf32>) outs(%a : tensor<2xf32>) -> tensor<2xf32>
  %1 = linalg.matvec ins(%m, %v : tensor<2x3xf32>, tensor<3xf32>) outs(%b : tensor<2xf32>) -> tensor<2xf32>
  %2 = tensor.insert_slice %0 into %t[0] [2] [1] : tensor<2xf32> into tensor<8xf32>
  %3 = tensor.insert_slice %1 into %2[4] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %3 : tensor<8xf32>
}

// -----

// The first part is computed from the second, which it reads in its window, through a reshape.
// FLAGS: --bufferize
// COUNTS: memref.alloc=1 memref.copy=0
func.func @main(%m: tensor<4x4xf32>, %v: tensor<4xf32>) -> tensor<2x4xf32> {
  %z = arith.constant dense<0.0> : tensor<4xf32>
  %0 = linalg.matvec ins(%m, %v : tensor<4x4xf32>, tensor<4xf32>) outs(%z : tensor<4xf32>) -> tensor<4xf32>
  %1 = linalg.matvec ins(%m, %0 : tensor<4x4xf32>, tensor<4xf32>) outs(%z : tensor<4xf32>) -> tensor<4xf32>
  %a = tensor.expand_shape %0 [[0, 1]] output_shape [1, 4] : tensor<4xf32> into tensor<1x4xf32>
  %b = tensor.expand_shape %1 [[0, 1]] output_shape [1, 4] : tensor<4xf32> into tensor<1x4xf32>
  %2 = tensor.concat dim(0) %b, %a : (tensor<1x4xf32>, tensor<1x4xf32>) -> tensor<2x4xf32>
  return %2 : tensor<2x4xf32>
}

// -----

// FLAGS: --bufferize
// FIRES: branch-in-place blank-is-allocation
// COUNTS: memref.alloc=0 memref.copy=0
func.func @main(%c: i1, %a: tensor<2xf32>, %t: tensor<8xf32> {bufferization.writable = true}) -> tensor<8xf32> {
  %0 = scf.if %c -> tensor<2xf32> {
    %1 = arith.negf %a : tensor<2xf32>
    scf.yield %1 : tensor<2xf32>
  } else {
    %1 = arith.mulf %a, %a : tensor<2xf32>
    scf.yield %1 : tensor<2xf32>
  }
  %2 = tensor.insert_slice %0 into %t[3] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %2 : tensor<8xf32>
}

// -----

// FLAGS: --bufferize
// FIRES: branch-overwrites
// SILENT: blank-is-allocation
// COUNTS: memref.alloc=0 memref.copy=0
func.func @main(%c: i1, %x: f32, %i: index, %t: tensor<?xf32> {bufferization.writable = true}) -> tensor<?xf32> {
  %0 = scf.if %c -> tensor<?xf32> {
    %1 = tensor.insert %x into %t[%i] : tensor<?xf32>
    scf.yield %1 : tensor<?xf32>
  } else {
    scf.yield %t : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// -----

// The arms may differ in size, so neither buffer serves both.
// FLAGS: --bufferize
// SILENT: branch-overwrites
// COUNTS: memref.copy=2
func.func @main(%c: i1, %s: tensor<?xf32> {bufferization.writable = true}, %t: tensor<?xf32>) -> tensor<?xf32> {
  %0 = scf.if %c -> tensor<?xf32> {
    %x = arith.constant 1.0 : f32
    %i = arith.constant 0 : index
    %1 = tensor.insert %x into %s[%i] : tensor<?xf32>
    scf.yield %1 : tensor<?xf32>
  } else {
    scf.yield %t : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// -----

// FLAGS: --bufferize
// FIRES: invariant-loop-in-place size-across-scopes
// SILENT: loop-in-place
// COUNTS: memref.alloc=0 memref.copy=0
func.func @main(%n: index, %t: tensor<?xf32> {bufferization.writable = true}) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%s = %t) -> tensor<?xf32> {
    %1 = arith.addf %s, %s : tensor<?xf32>
    scf.yield %1 : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// -----

// A tensor that grows gets a new buffer in each iteration.
// FLAGS: --bufferize
// SILENT: invariant-loop-in-place loop-in-place
// CHECK: scf.for
// CHECK: memref.alloc
// CHECK: memref.dealloc
// CHECK: scf.yield
func.func @main(%n: index, %t: tensor<?xf32>, %more: tensor<2xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%s = %t) -> tensor<?xf32> {
    %1 = tensor.concat dim(0) %s, %more : (tensor<?xf32>, tensor<2xf32>) -> tensor<?xf32>
    scf.yield %1 : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// -----

// A product cannot overwrite its input, so two buffers swap, whatever their size.
// FLAGS: --bufferize
// COUNTS: memref.alloc=2 memref.copy=1
// CHECK: scf.for
// CHECK-NOT: memref.alloc
// CHECK-NOT: memref.copy
// CHECK: scf.yield
func.func @main(%n: index, %m: tensor<?x?xf32>, %v: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %zero = arith.constant 0.0 : f32
  %0 = scf.for %i = %c0 to %n step %c1 iter_args(%s = %v) -> tensor<?xf32> {
    %z = linalg.fill ins(%zero : f32) outs(%s : tensor<?xf32>) -> tensor<?xf32>
    %1 = linalg.matvec ins(%m, %s : tensor<?x?xf32>, tensor<?xf32>) outs(%z : tensor<?xf32>) -> tensor<?xf32>
    scf.yield %1 : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// -----

// FLAGS: --bufferize
// COUNTS: memref.alloc=0 memref.copy=0
func.func @main(%n: index, %t: tensor<4xf32> {bufferization.writable = true}) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0:2 = scf.while (%i = %c0, %s = %t) : (index, tensor<4xf32>) -> (index, tensor<4xf32>) {
    %more = arith.cmpi slt, %i, %n : index
    scf.condition(%more) %i, %s : index, tensor<4xf32>
  } do {
  ^bb0(%i: index, %s: tensor<4xf32>):
    %1 = arith.addf %s, %s : tensor<4xf32>
    %j = arith.addi %i, %c1 : index
    scf.yield %j, %1 : index, tensor<4xf32>
  }
  return %0#1 : tensor<4xf32>
}

// -----

// FLAGS: --bufferize
// CHECK: scf.while
// CHECK-NOT: memref.alloc
// CHECK: return
func.func @main(%n: index, %m: tensor<4x4xf32>, %v: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %z = arith.constant dense<0.0> : tensor<4xf32>
  %0:2 = scf.while (%i = %c0, %s = %v) : (index, tensor<4xf32>) -> (index, tensor<4xf32>) {
    %more = arith.cmpi slt, %i, %n : index
    scf.condition(%more) %i, %s : index, tensor<4xf32>
  } do {
  ^bb0(%i: index, %s: tensor<4xf32>):
    %1 = linalg.matvec ins(%m, %s : tensor<4x4xf32>, tensor<4xf32>) outs(%z : tensor<4xf32>) -> tensor<4xf32>
    %j = arith.addi %i, %c1 : index
    scf.yield %j, %1 : index, tensor<4xf32>
  }
  return %0#1 : tensor<4xf32>
}

// -----

// A private function updates its caller's buffer, call after call.
// FLAGS: --bufferize
// COUNTS: memref.alloc=1 memref.copy=0
func.func @main(%a: tensor<4xf32>, %x: f32, %i: index, %j: index) -> tensor<4xf32> {
  %0 = arith.negf %a : tensor<4xf32>
  %1 = func.call @set(%0, %x, %i) : (tensor<4xf32>, f32, index) -> tensor<4xf32>
  %2 = func.call @set(%1, %x, %j) : (tensor<4xf32>, f32, index) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}
func.func private @set(%t: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %0 = tensor.insert %x into %t[%i] : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// A size is read from a buffer before the loop takes it over and frees it.
// FLAGS: --bufferize
// CHECK: scf.for
func.func @main(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %n: index, %axis: index) -> (tensor<?x?xf32>, index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = arith.negf %a : tensor<?x?xf32>
  %1 = scf.for %i = %c0 to %n step %c1 iter_args(%s = %0) -> tensor<?x?xf32> {
    scf.yield %b : tensor<?x?xf32>
  }
  %size = tensor.dim %0, %axis : tensor<?x?xf32>
  return %1, %size : tensor<?x?xf32>, index
}

// -----

// A window with no elements meets no other.
// FLAGS: --bufferize
// CHECK: return
func.func @main(%whole: tensor<3x0xf32>, %part: tensor<0x?xf32>, %x: f32, %n: index) -> tensor<3x0xf32> {
  %0 = tensor.pad %part low[0, 0] high[1, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : f32
  } : tensor<0x?xf32> to tensor<1x?xf32>
  %1 = tensor.insert_slice %0 into %whole[0, %n] [1, %n] [1, 1] : tensor<1x?xf32> into tensor<3x0xf32>
  return %1 : tensor<3x0xf32>
}

// -----

// The input's type is not that of the result, whose buffer it could then not be.
// FLAGS: --bufferize
// SILENT: reads-where-it-writes
// COUNTS: memref.alloc=1
func.func @main(%arg0: tensor<?xf32> {bufferization.writable = true}) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<?xf32>) outs(%0 : tensor<4xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// Each element is written three times, so the second trip would read what the first wrote.
// FLAGS: --bufferize
// SILENT: reads-where-it-writes
// COUNTS: memref.alloc=1
func.func @main(%arg0: tensor<2x3xf32>, %arg1: tensor<2xf32> {bufferization.writable = true}) -> tensor<2xf32> {
  %0 = tensor.empty() : tensor<2xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i)>],
                      iterator_types = ["parallel", "reduction"]}
      ins(%arg0, %arg1 : tensor<2x3xf32>, tensor<2xf32>) outs(%0 : tensor<2xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.addf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// The condition passes the tensor on as it is, but the body makes it longer.
// FLAGS: --bufferize
// SILENT: invariant-loop-in-place
// CHECK: scf.while
func.func @main(%arg0: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0:2 = scf.while (%x = %arg0, %i = %c0) : (tensor<?xf32>, index) -> (tensor<?xf32>, index) {
    %more = arith.cmpi ult, %i, %c2 : index
    scf.condition(%more) %x, %i : tensor<?xf32>, index
  } do {
  ^bb0(%y: tensor<?xf32>, %j: index):
    %longer = tensor.concat dim(0) %y, %arg0 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    %next = arith.addi %j, %c1 : index
    scf.yield %longer, %next : tensor<?xf32>, index
  }
  return %0#0 : tensor<?xf32>
}

// -----

// Neither the input nor the destination is writable.
// FLAGS: --bufferize --without unread-destination
// FIRES: reads-where-it-writes
// SILENT: overwrite-input
// COUNTS: memref.alloc=1 memref.copy=0
func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.copy {marker} ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// A read-only argument is neither overwritten nor computed in a subview.
// FLAGS: --bufferize --out-params
// SILENT: overwrite-destination
// COUNTS: memref.alloc=0 memref.copy=2
func.func @main(%a: tensor<2xf32>, %b: tensor<8xf32>, %i: index) -> tensor<8xf32> {
  %0 = tensor.insert_slice %a into %b[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %0 : tensor<8xf32>
}

// -----

// FLAGS: --bufferize
// SILENT: already-in-window build-in-window
// COUNTS: memref.alloc=0 memref.copy=1
func.func @main(%a: tensor<2xf32>, %b: tensor<8xf32> {bufferization.writable = true}, %i: index) -> tensor<8xf32> {
  %0 = tensor.insert_slice %a into %b[%i] [2] [1] : tensor<2xf32> into tensor<8xf32>
  return %0 : tensor<8xf32>
}
