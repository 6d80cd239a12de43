// FLAGS: --bufferize
// FIRES: parallel-loop-innermost
// CHECK: iterator_types = ["parallel", "reduction", "parallel"]
func.func @main(%arg0: tensor<16x16xf32>, %arg1: tensor<16x16xf32>, %arg2: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %0 = linalg.matmul ins(%arg0, %arg1 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%arg2 : tensor<16x16xf32>) -> tensor<16x16xf32>
  return %0 : tensor<16x16xf32>
}

// -----

// There is no reduction.
// FLAGS: --bufferize
// SILENT: parallel-loop-innermost
// CHECK: linalg.generic
func.func @main(%arg0: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %0 = tensor.empty() : tensor<16x16xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<16x16xf32>) outs(%0 : tensor<16x16xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<16x16xf32>
  return %1 : tensor<16x16xf32>
}

// -----

// The only parallel loop has one iteration.
// FLAGS: --bufferize
// SILENT: parallel-loop-innermost
// CHECK: ["parallel", "reduction"]
func.func @main(%arg0: tensor<1x16xf32>, %arg1: tensor<1xf32>) -> tensor<1xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                      iterator_types = ["parallel", "reduction"]}
      ins(%arg0 : tensor<1x16xf32>) outs(%arg1 : tensor<1xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<1xf32>
  return %0 : tensor<1xf32>
}

// -----

// An unknown attribute.
// FLAGS: --bufferize
// SILENT: parallel-loop-innermost
// CHECK: ["parallel", "parallel", "reduction"]
func.func @main(%arg0: tensor<16x16xf32>, %arg1: tensor<16x16xf32>, %arg2: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (k, j)>, affine_map<(i, j, k) -> (i, j)>],
                      iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%arg0, %arg1 : tensor<16x16xf32>, tensor<16x16xf32>) outs(%arg2 : tensor<16x16xf32>) attrs = {tuned} {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %p = arith.mulf %a, %b : f32
    %r = arith.addf %p, %out : f32
    linalg.yield %r : f32
  } -> tensor<16x16xf32>
  return %0 : tensor<16x16xf32>
}

// -----

// FLAGS: --bufferize
// FIRES: sums-side-by-side
// CHECK: ["parallel", "parallel", "reduction", "parallel"]
func.func @main(%a: tensor<2x512xf32>, %w: tensor<64x512xf32>, %sum: tensor<2x64xf32>) -> tensor<2x64xf32> {
  %e = tensor.empty() : tensor<512x64xf32>
  %t = linalg.transpose ins(%w : tensor<64x512xf32>) outs(%e : tensor<512x64xf32>) permutation = [1, 0]
  %0 = linalg.matmul ins(%a, %t : tensor<2x512xf32>, tensor<512x64xf32>) outs(%sum : tensor<2x64xf32>) -> tensor<2x64xf32>
  return %0 : tensor<2x64xf32>
}

// -----

// The trip count is not a multiple of 8.
// FLAGS: --bufferize
// SILENT: sums-side-by-side
// COUNTS: memref.expand_shape=0
func.func @main(%a: tensor<2x512xf32>, %w: tensor<60x512xf32>, %sum: tensor<2x60xf32>) -> tensor<2x60xf32> {
  %e = tensor.empty() : tensor<512x60xf32>
  %t = linalg.transpose ins(%w : tensor<60x512xf32>) outs(%e : tensor<512x60xf32>) permutation = [1, 0]
  %0 = linalg.matmul ins(%a, %t : tensor<2x512xf32>, tensor<512x60xf32>) outs(%sum : tensor<2x60xf32>) -> tensor<2x60xf32>
  return %0 : tensor<2x60xf32>
}

// -----

// On tensors the named op stays.
// SILENT: parallel-loop-innermost sums-side-by-side
// CHECK: linalg.matmul
func.func @main(%a: tensor<16x16xf32>, %b: tensor<16x16xf32>, %c: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<16x16xf32>, tensor<16x16xf32>) outs(%c : tensor<16x16xf32>) -> tensor<16x16xf32>
  return %0 : tensor<16x16xf32>
}

// -----

// FLAGS: --bufferize
// FIRES: rows-for-the-reader
// CHECK: memref.alloc() {{.*}} : memref<24x64xf32>
func.func @main(%a: tensor<30x24xf32>, %w: tensor<64x24xf32>, %sum: tensor<30x64xf32>) -> tensor<30x64xf32> {
  %0 = math.tanh %w : tensor<64x24xf32>
  %1 = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%a, %0 : tensor<30x24xf32>, tensor<64x24xf32>) outs(%sum : tensor<30x64xf32>) -> tensor<30x64xf32>
  return %1 : tensor<30x64xf32>
}

// -----

// An argument has only its own layout.
// FLAGS: --bufferize
// SILENT: rows-for-the-reader
// COUNTS: memref.alloc=1
func.func @main(%a: tensor<30x24xf32>, %w: tensor<64x24xf32>, %sum: tensor<30x64xf32>) -> tensor<30x64xf32> {
  %1 = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%a, %w : tensor<30x24xf32>, tensor<64x24xf32>) outs(%sum : tensor<30x64xf32>) -> tensor<30x64xf32>
  return %1 : tensor<30x64xf32>
}

// -----

// An unknown attribute.
// SILENT: parallel-loop-innermost
// CHECK: ["parallel", "reduction"]
func.func @main(%a: tensor<4x4xf32>, %d: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i)>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<4x4xf32>) outs(%d : tensor<4xf32>) attrs = {note} {
  ^bb0(%x: f32, %o: f32):
    %s = arith.addf %x, %o : f32
    linalg.yield %s : f32
  } -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// The second output does not have the parallel loop.
// SILENT: parallel-loop-innermost
// CHECK: ["parallel", "reduction"]
func.func @main(%a: tensor<4x4xf32>, %d: tensor<4xf32>, %e: tensor<f32>) -> tensor<4xf32> {
  %0:2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i)>, affine_map<(i, j) -> ()>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<4x4xf32>) outs(%d, %e : tensor<4xf32>, tensor<f32>) {
  ^bb0(%x: f32, %o: f32, %q: f32):
    %s = arith.addf %x, %q : f32
    linalg.yield %s, %o : f32, f32
  } -> (tensor<4xf32>, tensor<f32>)
  return %0#0 : tensor<4xf32>
}

// -----

// The loop is called parallel, but each iteration adds to the same element.
// SILENT: parallel-loop-innermost
// CHECK: ["parallel", "reduction"]
func.func @main(%a: tensor<4x4xf32>, %d: tensor<f32>) -> tensor<f32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> ()>], iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<4x4xf32>) outs(%d : tensor<f32>) {
  ^bb0(%x: f32, %o: f32):
    %s = arith.addf %x, %o : f32
    linalg.yield %s : f32
  } -> tensor<f32>
  return %0 : tensor<f32>
}

// -----

// The producer reads its destination, which an empty in the new layout would lose.
// FLAGS: --bufferize
// SILENT: rows-for-the-reader
// COUNTS: memref.alloc=2
func.func @main(%arg0: tensor<30x24xf32>, %arg1: tensor<64x24xf32>, %arg2: tensor<30x64xf32>, %arg3: tensor<64x24xf32>) -> tensor<30x64xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg3 : tensor<64x24xf32>) outs(%arg1 : tensor<64x24xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = math.tanh %out : f32
    linalg.yield %r : f32
  } -> tensor<64x24xf32>
  %1 = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%arg0, %0 : tensor<30x24xf32>, tensor<64x24xf32>) outs(%arg2 : tensor<30x64xf32>) -> tensor<30x64xf32>
  return %1 : tensor<30x64xf32>
}

// -----

// The producer writes only the diagonal, and an empty would lose the rest.
// FLAGS: --bufferize
// SILENT: rows-for-the-reader
// COUNTS: memref.alloc=2
func.func @main(%arg0: tensor<30x24xf32>, %arg1: tensor<24x24xf32>, %arg2: tensor<30x24xf32>, %arg3: tensor<24xf32>) -> tensor<30x24xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>],
                      iterator_types = ["parallel"]}
      ins(%arg3 : tensor<24xf32>) outs(%arg1 : tensor<24x24xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<24x24xf32>
  %1 = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%arg0, %0 : tensor<30x24xf32>, tensor<24x24xf32>) outs(%arg2 : tensor<30x24xf32>) -> tensor<30x24xf32>
  return %1 : tensor<30x24xf32>
}

// -----

// An empty in the new layout would need sizes.
// FLAGS: --bufferize
// SILENT: rows-for-the-reader
// COUNTS: memref.alloc=2
func.func @main(%arg0: tensor<30x24xf32>, %arg1: tensor<?x24xf32>, %arg2: tensor<30x?xf32>) -> tensor<30x?xf32> {
  %0 = math.tanh %arg1 : tensor<?x24xf32>
  %1 = linalg.matmul indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>]
      ins(%arg0, %0 : tensor<30x24xf32>, tensor<?x24xf32>) outs(%arg2 : tensor<30x?xf32>) -> tensor<30x?xf32>
  return %1 : tensor<30x?xf32>
}
