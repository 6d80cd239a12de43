// The result is the buffer of the argument, which is freed once.
// NOT-RUN: a declaration
// COUNTS: memref.alloc=1 memref.dealloc=1
util.func private @update(%a: tensor<4xf32>) -> %a
util.func public @main(%x: tensor<4xf32>) -> f32 {
  %c0 = arith.constant 0 : index
  %y = arith.negf %x : tensor<4xf32>
  %r = util.call @update(%y) : (tensor<4xf32>) -> %y
  %e = tensor.extract %r[%c0] : tensor<4xf32>
  util.return %e : f32
}

// -----

// A definition leaves a tied result in its argument, also with --out-params.
// CHECK: util.func private @reverse
// CHECK: util.return %arg0
util.func private @reverse(%a: tensor<4xi32>) -> (%a, tensor<4xi32>) {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (3 - i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<4xi32>) outs(%a : tensor<4xi32>) {
  ^bb0(%x: i32, %unused: i32):
    linalg.yield %x : i32
  } -> tensor<4xi32>
  util.return %r, %a : tensor<4xi32>, tensor<4xi32>
}
util.func public @main(%a: tensor<4xi32>) -> tensor<4xi32> {
  %r:2 = util.call @reverse(%a) : (tensor<4xi32>) -> (%a, tensor<4xi32>)
  %sum = arith.addi %r#0, %a : tensor<4xi32>
  %product = arith.muli %sum, %r#1 : tensor<4xi32>
  util.return %product : tensor<4xi32>
}

// -----

// ERROR: cannot tie result 0 to argument 0: it is not marked bufferization.writable = true
util.func public @identity(%a: tensor<4xi32>) -> %a {
  util.return %a : tensor<4xi32>
}

// -----

// ERROR: cannot tie result 0 to argument 0: the two have different types
util.func private @reinterpret(%a: tensor<4xi32>) -> %a as tensor<4xf32>
