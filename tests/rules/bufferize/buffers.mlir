// FLAGS: --bufferize
// FIRES: empty-is-allocation
// COUNTS: memref.alloc=1 memref.copy=0
// CHECK: memref.alloc(%arg0) {alignment = 64 : i64} : memref<?x3xf32>
func.func @main(%n: index) -> tensor<?x3xf32> {
  %0 = tensor.empty(%n) : tensor<?x3xf32>
  return %0 : tensor<?x3xf32>
}

// -----

// FLAGS: --bufferize --alignment 128 --without unread-destination
// FIRES: unread-is-allocation
// SILENT: empty-is-allocation
// COUNTS: memref.alloc=1 memref.copy=0
// CHECK: alignment = 128
func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.negf ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// An accumulator is read, so it is copied.
// FLAGS: --bufferize
// SILENT: unread-is-allocation fill-again
// COUNTS: memref.alloc=1 memref.copy=1
func.func @main(%m: tensor<2x3xf32>, %v: tensor<3xf32>, %sum: tensor<2xf32>) -> tensor<2xf32> {
  %0 = linalg.matvec ins(%m, %v : tensor<2x3xf32>, tensor<3xf32>) outs(%sum : tensor<2xf32>) -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// Only the diagonal is written, so the rest is copied.
// FLAGS: --bufferize
// SILENT: unread-is-allocation
// COUNTS: memref.copy=1
func.func @main(%v: tensor<3xf32>, %m: tensor<3x3xf32>) -> tensor<3x3xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%v : tensor<3xf32>) outs(%m : tensor<3x3xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> tensor<3x3xf32>
  return %0 : tensor<3x3xf32>
}

// -----

// FLAGS: --bufferize --without fills --without empties
// FIRES: filled-is-allocation
// COUNTS: memref.alloc=1 memref.copy=0
func.func @main(%x: f32, %old: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.fill ins(%x : f32) outs(%old : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// FLAGS: --bufferize
// FIRES: fill-again
// COUNTS: memref.alloc=2 memref.copy=0 linalg.fill=2 memref.global=0
func.func @main(%m: tensor<2x3xf32>, %v: tensor<3xf32>, %w: tensor<3xf32>) -> (tensor<2xf32>, tensor<2xf32>) {
  %start = arith.constant dense<0.5> : tensor<2xf32>
  %0 = linalg.matvec ins(%m, %v : tensor<2x3xf32>, tensor<3xf32>) outs(%start : tensor<2xf32>) -> tensor<2xf32>
  %1 = linalg.matvec ins(%m, %w : tensor<2x3xf32>, tensor<3xf32>) outs(%start : tensor<2xf32>) -> tensor<2xf32>
  return %0, %1 : tensor<2xf32>, tensor<2xf32>
}

// -----

// FLAGS: --bufferize
// FIRES: copy-only-the-frame
// COUNTS: memref.alloc=1 memref.copy=2
// CHECK: memref.copy {{.*}} : memref<1x64xf32
// CHECK: memref.copy {{.*}} : memref<1x64xf32
func.func @main(%a: tensor<62x64xf32>, %whole: tensor<64x64xf32>) -> tensor<64x64xf32> {
  %e = tensor.empty() : tensor<62x64xf32>
  %0 = linalg.negf ins(%a : tensor<62x64xf32>) outs(%e : tensor<62x64xf32>) -> tensor<62x64xf32>
  %1 = tensor.insert_slice %0 into %whole[1, 0] [62, 64] [1, 1] : tensor<62x64xf32> into tensor<64x64xf32>
  return %1 : tensor<64x64xf32>
}

// -----

// A strided window, and one at an unknown offset, have no frame.
// FLAGS: --bufferize
// SILENT: copy-only-the-frame
// COUNTS: memref.alloc=2 memref.copy=4
func.func @main(%a: tensor<32xf32>, %whole: tensor<64xf32>, %at: index) -> (tensor<64xf32>, tensor<64xf32>) {
  %0 = tensor.insert_slice %a into %whole[0] [32] [2] : tensor<32xf32> into tensor<64xf32>
  %1 = tensor.insert_slice %a into %whole[%at] [32] [1] : tensor<32xf32> into tensor<64xf32>
  return %0, %1 : tensor<64xf32>, tensor<64xf32>
}

// -----

// Whole rows collapse as a view.
// FLAGS: --bufferize
// FIRES: view-in-place
// COUNTS: memref.alloc=0 memref.copy=0
func.func @main(%a: tensor<6x4xf32>, %row: index, %v: tensor<8xf32>, %sum: tensor<f32> {bufferization.writable = true}) -> tensor<f32> {
  %0 = tensor.extract_slice %a[%row, 0] [2, 4] [1, 1] : tensor<6x4xf32> to tensor<2x4xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x4xf32> into tensor<8xf32>
  %2 = linalg.dot ins(%1, %v : tensor<8xf32>, tensor<8xf32>) outs(%sum : tensor<f32>) -> tensor<f32>
  return %2 : tensor<f32>
}

// -----

// Parts of rows do not, though MLIR's verifier would let a dynamic window pass.
// FLAGS: --bufferize
// COUNTS: memref.alloc=1 memref.copy=1
func.func @main(%a: tensor<?x?xf32>, %n: index, %i: index) -> f32 {
  %0 = tensor.extract_slice %a[0, 0] [2, %n] [1, 1] : tensor<?x?xf32> to tensor<2x?xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x?xf32> into tensor<?xf32>
  %2 = func.call @first(%1, %i) : (tensor<?xf32>, index) -> f32
  return %2 : f32
}
func.func private @first(%a: tensor<?xf32>, %i: index) -> f32 {
  %0 = tensor.extract %a[%i] : tensor<?xf32>
  return %0 : f32
}

// -----

// FLAGS: --bufferize --keep-signatures
// FIRES: select-picks-a-buffer
// COUNTS: memref.alloc=0 memref.copy=0
// CHECK: arith.select {{.*}} : memref<4xf32
func.func @main(%c: i1, %a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.select %c, %a, %b : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// FLAGS: --bufferize
// SILENT: select-picks-a-buffer
// CHECK: linalg.generic
// CHECK: arith.select {{.*}} : f32
func.func @main(%c: tensor<4xi1>, %a: tensor<4xf32>, %b: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.select %c, %a, %b : tensor<4xi1>, tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// One arm lends an argument and the other a buffer of ours, which is freed either way.
// FLAGS: --bufferize
// FIRES: branch-picks-a-buffer
// COUNTS: memref.alloc=1 memref.copy=0 memref.dealloc=1
func.func @main(%c: i1, %a: tensor<4xf32>, %i: index) -> f32 {
  %0 = scf.if %c -> tensor<4xf32> {
    scf.yield %a : tensor<4xf32>
  } else {
    %e = tensor.empty() : tensor<4xf32>
    %1 = linalg.negf ins(%a : tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
    scf.yield %1 : tensor<4xf32>
  }
  %2 = tensor.extract %0[%i] : tensor<4xf32>
  return %2 : f32
}

// -----

// Constants are read-only globals, and a result is a buffer of its own even when it is returned twice.
// FLAGS: --bufferize
// COUNTS: memref.global=1 memref.alloc=2 memref.copy=2
// CHECK: memref.global "private" constant
func.func @main() -> (tensor<2xi32>, tensor<2xi32>) {
  %0 = arith.constant dense<[1, 2]> : tensor<2xi32>
  return %0, %0 : tensor<2xi32>, tensor<2xi32>
}

// -----

// FLAGS: --bufferize --out-params
// COUNTS: memref.alloc=0 memref.copy=1
// CHECK: @main(%arg0: memref<4xf32>, %arg1: memref<4xf32> {bufferize.result}, %arg2: memref<4xf32> {bufferize.result}) -> i32
func.func @main(%a: tensor<4xf32>) -> (tensor<4xf32>, i32, tensor<4xf32>) {
  %e = tensor.empty() : tensor<4xf32>
  %one = arith.constant 1 : i32
  %0 = linalg.negf ins(%a : tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  return %0, %one, %a : tensor<4xf32>, i32, tensor<4xf32>
}

// -----

// Temporaries of different sizes, of which two are alive at a time, share one allocation.
// FLAGS: --bufferize --without loop-order
// COUNTS: memref.alloc=1 memref.view=3 memref.dealloc=1
// CHECK: memref.alloc() {{.*}} : memref<320xi8>
func.func @main(%v: tensor<2xf32>, %m: tensor<48x2xf32>, %n: tensor<32x48xf32>, %o: tensor<40x32xf32>, %i: index) -> f32 {
  %z0 = arith.constant dense<0.0> : tensor<48xf32>
  %z1 = arith.constant dense<0.0> : tensor<32xf32>
  %z2 = arith.constant dense<0.0> : tensor<40xf32>
  %0 = linalg.matvec ins(%m, %v : tensor<48x2xf32>, tensor<2xf32>) outs(%z0 : tensor<48xf32>) -> tensor<48xf32>
  %1 = linalg.matvec ins(%n, %0 : tensor<32x48xf32>, tensor<48xf32>) outs(%z1 : tensor<32xf32>) -> tensor<32xf32>
  %2 = linalg.matvec ins(%o, %1 : tensor<40x32xf32>, tensor<32xf32>) outs(%z2 : tensor<40xf32>) -> tensor<40xf32>
  %3 = tensor.extract %2[%i] : tensor<40xf32>
  return %3 : f32
}

// -----

// Five results of one type take turns in two buffers, of which one is returned.
// FLAGS: --bufferize
// COUNTS: memref.alloc=2 memref.view=0 memref.dealloc=1
func.func @main(%m: tensor<16x16xf32>, %v: tensor<16xf32>) -> tensor<16xf32> {
  %z = arith.constant dense<0.0> : tensor<16xf32>
  %0 = linalg.matvec ins(%m, %v : tensor<16x16xf32>, tensor<16xf32>) outs(%z : tensor<16xf32>) -> tensor<16xf32>
  %1 = linalg.matvec ins(%m, %0 : tensor<16x16xf32>, tensor<16xf32>) outs(%z : tensor<16xf32>) -> tensor<16xf32>
  %2 = linalg.matvec ins(%m, %1 : tensor<16x16xf32>, tensor<16xf32>) outs(%z : tensor<16xf32>) -> tensor<16xf32>
  %3 = linalg.matvec ins(%m, %2 : tensor<16x16xf32>, tensor<16xf32>) outs(%z : tensor<16xf32>) -> tensor<16xf32>
  %e = tensor.empty() : tensor<16xf32>
  %4 = linalg.matvec ins(%m, %3 : tensor<16x16xf32>, tensor<16xf32>) outs(%z : tensor<16xf32>) -> tensor<16xf32>
  return %4 : tensor<16xf32>
}

// -----

// FLAGS: --bufferize
// COUNTS: memref.copy=0 memref.alloc=1
// CHECK: linalg.softmax {{.*}} memref<2x3xf32>
func.func @main(%a: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %e = tensor.empty() : tensor<2x3xf32>
  %0 = linalg.softmax dimension(1) ins(%a : tensor<2x3xf32>) outs(%e : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// -----

// FLAGS: --bufferize
// COUNTS: memref.alloc=0 memref.copy=0
// CHECK: vector.transfer_read {{.*}} memref<8xf32>
// CHECK: vector.transfer_write {{.*}} memref<8xf32>
func.func @main(%a: tensor<8xf32> {bufferization.writable = true}) -> tensor<8xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %pad = arith.constant 0.0 : f32
  %v = vector.transfer_read %a[%c0], %pad : tensor<8xf32>, vector<4xf32>
  %0 = vector.transfer_write %v, %a[%c4] : vector<4xf32>, tensor<8xf32>
  return %0 : tensor<8xf32>
}

// -----

// A buffer stays in the memory space that was asked for, and a result comes back in the default one.
// FLAGS: --bufferize
// CHECK: memref.alloc() {{.*}} : memref<4xf32, 1>
// CHECK: linalg.negf {{.*}} outs({{.*}} : memref<4xf32, 1>)
// CHECK: return {{.*}} : memref<4xf32>
func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %e = bufferization.alloc_tensor() {memory_space = 1 : i64} : tensor<4xf32>
  %0 = linalg.negf ins(%a : tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// The memref changes before the tensor's last use, so the tensor is read, or copied, first.
// FLAGS: --bufferize
// CHECK: memref.store
func.func @main(%m: memref<4xf32>, %x: f32, %out: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %t = bufferization.to_tensor %m restrict : memref<4xf32> to tensor<4xf32>
  %0 = arith.negf %t : tensor<4xf32>
  memref.store %x, %m[%c0] : memref<4xf32>
  %1 = arith.mulf %0, %0 : tensor<4xf32>
  bufferization.materialize_in_destination %1 in writable %out : (tensor<4xf32>, memref<4xf32>) -> ()
  return
}

// -----

// FLAGS: --bufferize
// COUNTS: memref.alloc=1 memref.dealloc=1
// CHECK: memref.load
// CHECK: memref.dealloc
func.func @main(%a: tensor<4xf32>, %i: index) -> f32 {
  %0 = arith.negf %a : tensor<4xf32>
  %m = bufferization.to_buffer %0 read_only : tensor<4xf32> to memref<4xf32>
  %1 = memref.load %m[%i] : memref<4xf32>
  return %1 : f32
}

// -----

// FLAGS: --bufferize
// COUNTS: memref.alloc=0 memref.copy=0
func.func @main(%a: tensor<4xf32>, %out: tensor<4xf32> {bufferization.writable = true}) -> tensor<4xf32> {
  %0 = arith.negf %a : tensor<4xf32>
  %1 = bufferization.materialize_in_destination %0 in %out : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// FLAGS: --bufferize
// CHECK: @main(%arg0: memref<2x3xf32>) -> memref<*xf32>
// CHECK: memref.reshape
func.func @main(%a: tensor<2x3xf32>) -> tensor<*xf32> {
  %0 = tensor.cast %a : tensor<2x3xf32> to tensor<*xf32>
  %1 = func.call @same(%0) : (tensor<*xf32>) -> tensor<*xf32>
  return %1 : tensor<*xf32>
}
func.func private @same(%a: tensor<*xf32> {bufferization.writable = false}) -> tensor<*xf32> {
  return %a : tensor<*xf32>
}

// -----

// FLAGS: --bufferize
// COUNTS: memref.copy=1
func.func @main(%a: tensor<6xf32>, %shape: tensor<2xi32>) -> tensor<?x?xf32> {
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %c0 = arith.constant 0 : index
  %x = tensor.extract %shape[%c0] : tensor<2xi32>
  %even = arith.trunci %x : i32 to i1
  %rows = arith.select %even, %c2, %c3 : i32
  %columns = arith.select %even, %c3, %c2 : i32
  %s = tensor.from_elements %rows, %columns : tensor<2xi32>
  %0 = tensor.reshape %a(%s) : (tensor<6xf32>, tensor<2xi32>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----

// Unstructured control flow: a loop made of blocks, and a tensor that only one exit uses.
// FLAGS: --bufferize
// COUNTS: memref.copy=0 memref.alloc=2
func.func @main(%a: tensor<4xf32>, %n: index, %c: i1) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %start = arith.negf %a : tensor<4xf32>
  %other = arith.mulf %a, %a : tensor<4xf32>
  cf.br ^head(%c0, %start : index, tensor<4xf32>)
^head(%i: index, %t: tensor<4xf32>):
  %more = arith.cmpi slt, %i, %n : index
  cf.cond_br %more, ^body, ^done
^body:
  %next = arith.addf %t, %a : tensor<4xf32>
  %j = arith.addi %i, %c1 : index
  cf.br ^head(%j, %next : index, tensor<4xf32>)
^done:
  cf.cond_br %c, ^exit(%t : tensor<4xf32>), ^exit(%other : tensor<4xf32>)
^exit(%r: tensor<4xf32>):
  return %r : tensor<4xf32>
}

// -----

// FLAGS: --bufferize --allow-unknown-ops --allow-unregistered-dialect
// NOT-RUN: an unknown op
// CHECK: %[[T:.*]] = bufferization.to_tensor
// CHECK: %[[R:.*]] = "demo.sort"(%[[T]])
// CHECK: bufferization.to_buffer %[[R]]
func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %0 = arith.negf %a : tensor<4xf32>
  %1 = "demo.sort"(%0) : (tensor<4xf32>) -> tensor<4xf32>
  %2 = arith.negf %1 : tensor<4xf32>
  return %2 : tensor<4xf32>
}

// -----

// A declaration may write what it is given, so an argument is copied unless the declaration says otherwise.
// FLAGS: --bufferize
// NOT-RUN: functions without a body
// COUNTS: memref.copy=1 memref.dealloc=1
// CHECK: memref.copy
// CHECK: call @unknown(%alloc)
// CHECK: call @reader(%arg0)
func.func @main(%a: tensor<4xf32>) {
  func.call @unknown(%a) : (tensor<4xf32>) -> ()
  func.call @reader(%a) : (tensor<4xf32>) -> ()
  return
}
func.func private @unknown(tensor<4xf32>)
func.func private @reader(tensor<4xf32> {bufferization.access = "read"})

// -----

// FLAGS: --bufferize
// CHECK: call @main
func.func @main(%a: tensor<4xf32> {bufferization.writable = true}, %n: index) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %done = arith.cmpi sle, %n, %c0 : index
  %0 = scf.if %done -> tensor<4xf32> {
    scf.yield %a : tensor<4xf32>
  } else {
    %less = arith.subi %n, %c1 : index
    %twice = arith.addf %a, %a : tensor<4xf32>
    %1 = func.call @main(%twice, %less) : (tensor<4xf32>, index) -> tensor<4xf32>
    scf.yield %1 : tensor<4xf32>
  }
  return %0 : tensor<4xf32>
}

// -----

// FLAGS: --bufferize
// COUNTS: memref.alloc=1 memref.copy=0
func.func @main(%s: tensor<4x4xf32>, %i: tensor<3x1xindex>) -> tensor<3x4xf32> {
  %0 = tensor.gather %s[%i] gather_dims([0]) : (tensor<4x4xf32>, tensor<3x1xindex>) -> tensor<3x4xf32>
  return %0 : tensor<3x4xf32>
}

// -----

// FLAGS: --bufferize
// COUNTS: memref.alloc=1 memref.copy=1
func.func @main(%s: tensor<3x4xf32>, %d: tensor<4x4xf32>, %i: tensor<3x1xindex>) -> tensor<4x4xf32> {
  %0 = tensor.scatter %s into %d[%i] scatter_dims([0]) unique : (tensor<3x4xf32>, tensor<4x4xf32>, tensor<3x1xindex>) -> tensor<4x4xf32>
  return %0 : tensor<4x4xf32>
}

// -----

// FLAGS: --bufferize
// CHECK: memref.reshape
func.func @main(%s: tensor<*xf32>, %i: tensor<?xindex>) -> (tensor<*xf32>, index) {
  %0 = tensor.reshape %s(%i) : (tensor<*xf32>, tensor<?xindex>) -> tensor<*xf32>
  %r = tensor.rank %0 : tensor<*xf32>
  return %0, %r : tensor<*xf32>, index
}

// -----

// FLAGS: --bufferize
// COUNTS: memref.alloc=2 memref.copy=0
func.func @main(%s: tensor<4xi32>) -> (tensor<4xi32>, tensor<4xi1>) {
  %0, %1 = arith.addui_extended %s, %s : tensor<4xi32>, tensor<4xi1>
  return %0, %1 : tensor<4xi32>, tensor<4xi1>
}

// -----

// FLAGS: --bufferize
// CHECK: arith.bitcast
func.func @main(%s: tensor<4xi32>, %t: tensor<?xf32>) -> (tensor<4xui32>, tensor<?xi32>) {
  %0 = tensor.bitcast %s : tensor<4xi32> to tensor<4xui32>
  %1 = tensor.bitcast %t : tensor<?xf32> to tensor<?xi32>
  return %0, %1 : tensor<4xui32>, tensor<?xi32>
}

// -----

// FLAGS: --bufferize
// CHECK: vector.mask {{.*}} vector.transfer_write {{.*}} memref<4xf32>
func.func @main(%s: tensor<4xf32>, %m: vector<4xi1>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %p = arith.constant 0.0 : f32
  %v = vector.mask %m { vector.transfer_read %s[%c0], %p : tensor<4xf32>, vector<4xf32> } : vector<4xi1> -> vector<4xf32>
  %0 = vector.mask %m { vector.transfer_write %v, %s[%c0] : vector<4xf32>, tensor<4xf32> } : vector<4xi1> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// FLAGS: --bufferize
// COUNTS: memref.global=1
func.func @main(%s: tensor<4xf32>) -> tensor<4xf32> {
  %0 = flow.tensor.constant dense<[1.0,2.0,3.0,4.0]> : tensor<4xf32>
  %1 = arith.addf %0, %s : tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// Of two unit dimensions with unknown strides, a subview could not say which it drops.
// FLAGS: --bufferize
// CHECK: memref.subview
// CHECK: memref.collapse_shape
func.func @main(%whole: tensor<3x4x2x3x?xf16>, %part: tensor<4x2x1x?xf16>, %n: index) -> tensor<3x4x2x3x?xf16> {
  %0 = tensor.insert_slice %part into %whole[2, 0, 0, 0, 0] [1, 4, 2, 1, %n] [1, 1, 1, 1, 1] : tensor<4x2x1x?xf16> into tensor<3x4x2x3x?xf16>
  return %0 : tensor<3x4x2x3x?xf16>
}

// -----

// A layout of symbols suits any buffer.
// FLAGS: --bufferize
// NOT-RUN: a layout that is not written with strides
// COUNTS: memref.alloc=0 memref.copy=0
func.func @main(%a: tensor<2x3xi32>, %i: index) -> i32 {
  %m = bufferization.to_buffer %a read_only : tensor<2x3xi32> to memref<2x3xi32, affine_map<(d0, d1)[s0, s1, s2] -> (d0 * s1 + s0 + d1 * s2)>>
  %0 = memref.load %m[%i, %i] : memref<2x3xi32, affine_map<(d0, d1)[s0, s1, s2] -> (d0 * s1 + s0 + d1 * s2)>>
  return %0 : i32
}

// -----

// The op adds to what its destination holds, which a fresh buffer would not.
// FLAGS: --bufferize --without structured
// SILENT: unread-is-allocation filled-is-allocation
// COUNTS: memref.copy=1
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<4xf32>) outs(%arg1 : tensor<4xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// An unranked empty has no sizes to allocate with.
// FLAGS: --bufferize --without empties
// SILENT: empty-is-allocation
// COUNTS: memref.alloc=1 memref.copy=0
func.func @main() -> tensor<*xf32> {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = tensor.cast %0 : tensor<4xf32> to tensor<*xf32>
  return %1 : tensor<*xf32>
}

// -----

// The slice has a dynamic size.
// FLAGS: --bufferize
// SILENT: copy-only-the-frame
// COUNTS: memref.alloc=1 memref.copy=2
func.func @main(%a: tensor<?xf32>, %b: tensor<64xf32>) -> tensor<64xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %0 = tensor.insert_slice %a into %b[1] [%n] [1] : tensor<?xf32> into tensor<64xf32>
  return %0 : tensor<64xf32>
}

// -----

// The destination has a dynamic size.
// FLAGS: --bufferize
// SILENT: copy-only-the-frame
// COUNTS: memref.alloc=1 memref.copy=2
func.func @main(%a: tensor<1xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tensor.insert_slice %a into %b[0] [1] [1] : tensor<1xf32> into tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// The result of the branch is updated, so it cannot be a read-only alias.
// FLAGS: --bufferize
// SILENT: branch-picks-a-buffer
// COUNTS: memref.alloc=1 memref.copy=2
func.func @main(%c: i1, %a: tensor<4xf32>, %b: tensor<4xf32>, %x: f32, %i: index) -> tensor<4xf32> {
  %0 = scf.if %c -> tensor<4xf32> {
    %1 = tensor.insert %x into %a[%i] : tensor<4xf32>
    scf.yield %1 : tensor<4xf32>
  } else {
    scf.yield %b : tensor<4xf32>
  }
  %2 = tensor.insert %x into %0[%i] : tensor<4xf32>
  return %2 : tensor<4xf32>
}

// -----

// The sizes are not operands of a tensor.from_elements, so they are loaded from the buffer of the shape.
// FLAGS: --bufferize
// SILENT: reshape-with-index-sizes
// COUNTS: memref.reshape=1 memref.alloc=0
func.func @main(%a: tensor<?xf32>, %i: index) -> f32 {
  %shape = arith.constant dense<[1, 1]> : tensor<2xindex>
  %0 = func.call @first(%a, %shape) : (tensor<?xf32>, tensor<2xindex>) -> f32
  return %0 : f32
}
func.func private @first(%a: tensor<?xf32>, %shape: tensor<2xindex>) -> f32 {
  %c0 = arith.constant 0 : index
  %0 = tensor.extract_slice %a[0] [1] [1] : tensor<?xf32> to tensor<1xf32>
  %1 = tensor.reshape %0(%shape) : (tensor<1xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  %2 = tensor.extract %1[%c0, %c0] : tensor<?x?xf32>
  return %2 : f32
}
