// Both allocations are in memory space 1.
// CHECK-COUNT-2: memref.alloc() {{.*}}: memref<4xf32, 1>
func.func @main(%f: f32, %i: index) -> f32 {
  %a = bufferization.alloc_tensor() {memory_space = 1 : i64} : tensor<4xf32>
  %b = linalg.fill ins(%f : f32) outs(%a : tensor<4xf32>) -> tensor<4xf32>
  %c = bufferization.alloc_tensor() copy(%b) : tensor<4xf32>
  %r = tensor.extract %c[%i] : tensor<4xf32>
  return %r : f32
}

// -----

// A copy of a memref stays in its memory space.
// CHECK: memref.alloc() {{.*}}: memref<4xi32, 3>
func.func @main(%m: memref<4xi32, 3>, %x: i32, %i: index, %j: index) -> i32 {
  %t = bufferization.to_tensor %m restrict : memref<4xi32, 3> to tensor<4xi32>
  %u = tensor.insert %x into %t[%i] : tensor<4xi32>
  %r = tensor.extract %u[%j] : tensor<4xi32>
  return %r : i32
}

// -----

// A destination keeps its memory space although its elements are not read.
// CHECK: memref.alloc() {{.*}}: memref<4xi32, 1>
// CHECK: linalg.generic {{.*}} outs(%{{.*}} : memref<4xi32, 1>)
func.func @main(%a: tensor<4xi32>, %i: index) -> i32 {
  %d = bufferization.alloc_tensor() {memory_space = 1 : i64} : tensor<4xi32>
  %s = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<4xi32>) outs(%d : tensor<4xi32>) {
  ^bb0(%x: i32, %unused: i32):
    %y = arith.muli %x, %x : i32
    linalg.yield %y : i32
  } -> tensor<4xi32>
  %m = bufferization.to_buffer %s read_only : tensor<4xi32> to memref<4xi32, 1>
  %r = memref.load %m[%i] : memref<4xi32, 1>
  return %r : i32
}
