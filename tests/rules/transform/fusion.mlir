// FIRES: fuse-producer
// CHECK: linalg.generic
// CHECK-NOT: linalg.generic
func.func @main(%arg0: tensor<64xf32>, %arg1: tensor<64xf32>) -> tensor<64xf32> {
  %0 = tensor.empty() : tensor<64xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<64xf32>) outs(%0 : tensor<64xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<64xf32>
  %2 = tensor.empty() : tensor<64xf32>
  %3 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%1, %arg1 : tensor<64xf32>, tensor<64xf32>) outs(%2 : tensor<64xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.addf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<64xf32>
  return %3 : tensor<64xf32>
}

// -----

// Transposes cancel.
// FIRES: fuse-producer
// CHECK: return %arg0
func.func @main(%arg0: tensor<2x3x4xf32>) -> tensor<2x3x4xf32> {
  %0 = tensor.empty() : tensor<3x4x2xf32>
  %1 = linalg.transpose ins(%arg0 : tensor<2x3x4xf32>) outs(%0 : tensor<3x4x2xf32>) permutation = [1, 2, 0]
  %2 = tensor.empty() : tensor<2x3x4xf32>
  %3 = linalg.transpose ins(%1 : tensor<3x4x2xf32>) outs(%2 : tensor<2x3x4xf32>) permutation = [2, 0, 1]
  return %3 : tensor<2x3x4xf32>
}

// -----

// Transposes compose.
// FIRES: fuse-producer
// CHECK: linalg.transpose ins(%arg0 {{.*}} permutation = [2, 0, 1]
func.func @main(%arg0: tensor<2x3x4xf32>) -> tensor<4x2x3xf32> {
  %0 = tensor.empty() : tensor<3x4x2xf32>
  %1 = linalg.transpose ins(%arg0 : tensor<2x3x4xf32>) outs(%0 : tensor<3x4x2xf32>) permutation = [1, 2, 0]
  %2 = tensor.empty() : tensor<4x2x3xf32>
  %3 = linalg.transpose ins(%1 : tensor<3x4x2xf32>) outs(%2 : tensor<4x2x3xf32>) permutation = [1, 2, 0]
  return %3 : tensor<4x2x3xf32>
}

// -----

// Broadcasts compose.
// FIRES: fuse-producer
// CHECK: linalg.broadcast ins(%arg0 {{.*}} dimensions = [0, 2]
func.func @main(%arg0: tensor<3xf32>) -> tensor<2x3x4xf32> {
  %0 = tensor.empty() : tensor<2x3xf32>
  %1 = linalg.broadcast ins(%arg0 : tensor<3xf32>) outs(%0 : tensor<2x3xf32>) dimensions = [0]
  %2 = tensor.empty() : tensor<2x3x4xf32>
  %3 = linalg.broadcast ins(%1 : tensor<2x3xf32>) outs(%2 : tensor<2x3x4xf32>) dimensions = [2]
  return %3 : tensor<2x3x4xf32>
}

// -----

// The producer reduces.
// SILENT: fuse-producer
// CHECK: linalg.generic
// CHECK: linalg.generic
func.func @main(%arg0: tensor<4x8xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                      iterator_types = ["parallel", "reduction"]}
      ins(%arg0 : tensor<4x8xf32>) outs(%arg1 : tensor<4xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  %1 = tensor.empty() : tensor<4xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%0 : tensor<4xf32>) outs(%1 : tensor<4xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// -----

// The producer has an unknown attribute.
// SILENT: fuse-producer
// CHECK: tuned
// CHECK: linalg.generic
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<4xf32>) outs(%0 : tensor<4xf32>) attrs = {tuned} {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  %2 = tensor.empty() : tensor<4xf32>
  %3 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%1 : tensor<4xf32>) outs(%2 : tensor<4xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %3 : tensor<4xf32>
}

// -----

// The consumer has an unknown attribute.
// SILENT: fuse-producer
// CHECK: linalg.generic
// CHECK: tuned
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<4xf32>) outs(%0 : tensor<4xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  %2 = tensor.empty() : tensor<4xf32>
  %3 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%1 : tensor<4xf32>) outs(%2 : tensor<4xf32>) attrs = {tuned} {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %3 : tensor<4xf32>
}

// -----

// FIRES: fuse-uniform
// CHECK-NOT: linalg.fill
// CHECK: arith.addf %{{.*}}, %arg1
func.func @main(%arg0: tensor<4xf32>, %arg1: f32) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = linalg.fill ins(%arg1 : f32) outs(%0 : tensor<4xf32>) -> tensor<4xf32>
  %2 = tensor.empty() : tensor<4xf32>
  %3 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0, %1 : tensor<4xf32>, tensor<4xf32>) outs(%2 : tensor<4xf32>) {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.addf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %3 : tensor<4xf32>
}

// -----

// SILENT: fuse-uniform
// CHECK: linalg.fill
func.func @main(%arg0: tensor<4xf32>, %arg1: f32) -> tensor<4xf32> {
  %0 = tensor.empty() : tensor<4xf32>
  %1 = linalg.fill ins(%arg1 : f32) outs(%0 : tensor<4xf32>) -> tensor<4xf32>
  %2 = tensor.empty() : tensor<4xf32>
  %3 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0, %1 : tensor<4xf32>, tensor<4xf32>) outs(%2 : tensor<4xf32>) attrs = {tuned} {
  ^bb0(%a: f32, %b: f32, %out: f32):
    %r = arith.addf %a, %b : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %3 : tensor<4xf32>
}

// -----

// FIRES: refine-consumer
// CHECK: linalg.generic
// CHECK-NOT: linalg.generic
func.func @main(%arg0: tensor<8xf32>) -> tensor<128xf32> {
  %0 = tensor.empty() : tensor<8x16xf32>
  %1 = linalg.broadcast ins(%arg0 : tensor<8xf32>) outs(%0 : tensor<8x16xf32>) dimensions = [1]
  %2 = tensor.collapse_shape %1 [[0, 1]] : tensor<8x16xf32> into tensor<128xf32>
  %3 = tensor.empty() : tensor<128xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%2 : tensor<128xf32>) outs(%3 : tensor<128xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<128xf32>
  return %4 : tensor<128xf32>
}

// -----

// FIRES: refine-producer
// CHECK: linalg.generic
// CHECK-NOT: linalg.generic
func.func @main(%arg0: tensor<128xf32>, %arg1: tensor<8xf32>) -> tensor<8xf32> {
  %0 = tensor.empty() : tensor<128xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<128xf32>) outs(%0 : tensor<128xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<128xf32>
  %2 = tensor.expand_shape %1 [[0, 1]] output_shape [8, 16] : tensor<128xf32> into tensor<8x16xf32>
  %3 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                      iterator_types = ["parallel", "reduction"]}
      ins(%2 : tensor<8x16xf32>) outs(%arg1 : tensor<8xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<8xf32>
  return %3 : tensor<8xf32>
}

// -----

// Neither shape is an expansion of the other.
// SILENT: refine-consumer refine-producer
// CHECK: linalg.generic
// CHECK: linalg.generic
func.func @main(%arg0: tensor<2x3xf32>) -> tensor<3x2xf32> {
  %0 = tensor.empty() : tensor<2x3xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<2x3xf32>) outs(%0 : tensor<2x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<2x3xf32>
  %2 = tensor.collapse_shape %1 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %3 = tensor.expand_shape %2 [[0, 1]] output_shape [3, 2] : tensor<6xf32> into tensor<3x2xf32>
  %4 = tensor.empty() : tensor<3x2xf32>
  %5 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%3 : tensor<3x2xf32>) outs(%4 : tensor<3x2xf32>) attrs = {tuned} {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<3x2xf32>
  return %5 : tensor<3x2xf32>
}

// -----

// FLAGS: --bufferize
// FIRES: transpose-reduction read-transposed
// COUNTS: memref.alloc=1
func.func @main(%a: tensor<16x4xf32>, %b: tensor<4x24xf32>, %w: tensor<24x16xf32>) -> tensor<24x16xf32> {
  %zero = arith.constant dense<0.0> : tensor<16x24xf32>
  %0 = linalg.matmul ins(%a, %b : tensor<16x4xf32>, tensor<4x24xf32>) outs(%zero : tensor<16x24xf32>) -> tensor<16x24xf32>
  %e = tensor.empty() : tensor<24x16xf32>
  %1 = linalg.transpose ins(%0 : tensor<16x24xf32>) outs(%e : tensor<24x16xf32>) permutation = [1, 0]
  %2 = arith.subf %w, %1 : tensor<24x16xf32>
  return %2 : tensor<24x16xf32>
}

// -----

// The sum starts from an argument, which has only its own layout.
// SILENT: transpose-reduction
// CHECK: linalg.transpose
func.func @main(%a: tensor<3x4xf32>, %b: tensor<4x2xf32>, %c: tensor<3x2xf32>) -> tensor<2x3xf32> {
  %0 = linalg.matmul ins(%a, %b : tensor<3x4xf32>, tensor<4x2xf32>) outs(%c : tensor<3x2xf32>) -> tensor<3x2xf32>
  %e = tensor.empty() : tensor<2x3xf32>
  %1 = linalg.transpose ins(%0 : tensor<3x2xf32>) outs(%e : tensor<2x3xf32>) permutation = [1, 0]
  return %1 : tensor<2x3xf32>
}

// -----

// Only the broadcast gives the trip count of the sum.
// FIRES: fuse-producer
// CHECK: linalg.generic
func.func @main(%a: tensor<f32>, %b: tensor<3xf32>, %d: tensor<f32>) -> tensor<f32> {
  %0 = linalg.broadcast ins(%a : tensor<f32>) outs(%b : tensor<3xf32>) dimensions = [0]
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%0 : tensor<3xf32>) outs(%d : tensor<f32>) {
  ^bb0(%x: f32, %o: f32):
    %s = arith.addf %x, %o : f32
    linalg.yield %s : f32
  } -> tensor<f32>
  return %1 : tensor<f32>
}

// -----

// Only the splat input gives the trip count of the sum.
// FIRES: fuse-uniform
// CHECK: linalg.generic
func.func @main(%v: f32, %d: tensor<f32>, %n: index) -> tensor<f32> {
  %0 = tensor.splat %v[%n] : tensor<?xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%0 : tensor<?xf32>) outs(%d : tensor<f32>) {
  ^bb0(%x: f32, %o: f32):
    %s = arith.addf %x, %o : f32
    linalg.yield %s : f32
  } -> tensor<f32>
  return %1 : tensor<f32>
}

// -----

// The producer writes only the diagonal.
// SILENT: fuse-producer
// CHECK: linalg.generic
func.func @main(%a: tensor<2xf32>, %d: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i, i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<2xf32>) outs(%d : tensor<2x2xf32>) {
  ^bb0(%x: f32, %o: f32):
    %s = arith.negf %x : f32
    linalg.yield %s : f32
  } -> tensor<2x2xf32>
  %1 = linalg.abs ins(%0 : tensor<2x2xf32>) outs(%d : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %1 : tensor<2x2xf32>
}

// -----

// An unknown attribute.
// SILENT: fuse-uniform
// CHECK: linalg.generic
func.func @main(%d: tensor<2xf32>, %p: f32) -> tensor<2xf32> {
  %0 = tensor.splat %p : tensor<2xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%0 : tensor<2xf32>) outs(%d : tensor<2xf32>) attrs = {note} {
  ^bb0(%x: f32, %o: f32):
    %s = arith.negf %x : f32
    linalg.yield %s : f32
  } -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// The splat is where a sum starts.
// SILENT: fuse-uniform
// CHECK: linalg.fill
func.func @main(%a: tensor<2xf32>, %d: tensor<f32>, %p: f32) -> tensor<f32> {
  %0 = linalg.fill ins(%p : f32) outs(%d : tensor<f32>) -> tensor<f32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> ()>], iterator_types = ["reduction"]}
      ins(%a : tensor<2xf32>) outs(%0 : tensor<f32>) {
  ^bb0(%x: f32, %o: f32):
    %s = arith.addf %x, %o : f32
    linalg.yield %s : f32
  } -> tensor<f32>
  return %1 : tensor<f32>
}

// -----

// The consumer has an unknown attribute.
// SILENT: refine-consumer
// CHECK: tensor.collapse_shape
func.func @main(%a: tensor<2x2xf32>, %b: tensor<2x2xf32>, %d: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.abs ins(%a : tensor<2x2xf32>) outs(%b : tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%1 : tensor<4xf32>) outs(%d : tensor<4xf32>) attrs = {note} {
  ^bb0(%x: f32, %o: f32):
    %s = arith.negf %x : f32
    linalg.yield %s : f32
  } -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// -----

// The result of the consumer is dynamic.
// SILENT: refine-consumer
// CHECK: tensor.collapse_shape
func.func @main(%a: tensor<2x2xf32>, %b: tensor<2x2xf32>, %d: tensor<4x?xf32>) -> tensor<4x?xf32> {
  %0 = linalg.abs ins(%a : tensor<2x2xf32>) outs(%b : tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%1 : tensor<4xf32>) outs(%d : tensor<4x?xf32>) {
  ^bb0(%x: f32, %o: f32):
    %s = arith.negf %x : f32
    linalg.yield %s : f32
  } -> tensor<4x?xf32>
  return %2 : tensor<4x?xf32>
}

// -----

// The result of the consumer has no element.
// SILENT: refine-consumer
// CHECK: return
func.func @main(%a: tensor<2x2xf32>, %b: tensor<2x2xf32>, %d: tensor<4x0xf32>) -> tensor<4x0xf32> {
  %0 = linalg.abs ins(%a : tensor<2x2xf32>) outs(%b : tensor<2x2xf32>) -> tensor<2x2xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x2xf32> into tensor<4xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%1 : tensor<4xf32>) outs(%d : tensor<4x0xf32>) {
  ^bb0(%x: f32, %o: f32):
    %s = arith.negf %x : f32
    linalg.yield %s : f32
  } -> tensor<4x0xf32>
  return %2 : tensor<4x0xf32>
}

// -----

// The producer has an unknown attribute.
// SILENT: refine-producer
// CHECK: tensor.expand_shape
func.func @main(%a: tensor<4xf32>, %b: tensor<4xf32>, %d: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%a : tensor<4xf32>) outs(%b : tensor<4xf32>) attrs = {note} {
  ^bb0(%x: f32, %o: f32):
    %s = arith.negf %x : f32
    linalg.yield %s : f32
  } -> tensor<4xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [2, 2] : tensor<4xf32> into tensor<2x2xf32>
  %2 = linalg.abs ins(%1 : tensor<2x2xf32>) outs(%d : tensor<2x2xf32>) -> tensor<2x2xf32>
  return %2 : tensor<2x2xf32>
}

// -----

// The sum has an unknown attribute.
// SILENT: transpose-reduction
// CHECK: linalg.generic
func.func @main(%a: tensor<2x3x2xf32>, %b: tensor<2x3xf32>, %d: tensor<3x2xf32>, %p: f32) -> tensor<3x2xf32> {
  %0 = linalg.fill ins(%p : f32) outs(%b : tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a : tensor<2x3x2xf32>) outs(%0 : tensor<2x3xf32>) attrs = {note} {
  ^bb0(%x: f32, %o: f32):
    %s = arith.addf %x, %o : f32
    linalg.yield %s : f32
  } -> tensor<2x3xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%1 : tensor<2x3xf32>) outs(%d : tensor<3x2xf32>) {
  ^bb0(%x: f32, %o: f32):
    %s = arith.negf %x : f32
    linalg.yield %s : f32
  } -> tensor<3x2xf32>
  return %2 : tensor<3x2xf32>
}

// -----

// The consumer has an unknown attribute.
// SILENT: read-transposed
// CHECK: linalg.generic
func.func @main(%a: tensor<2x3x2xf32>, %b: tensor<2x3xf32>, %d: tensor<3x2xf32>, %p: f32) -> tensor<3x2xf32> {
  %0 = linalg.fill ins(%p : f32) outs(%b : tensor<2x3xf32>) -> tensor<2x3xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a : tensor<2x3x2xf32>) outs(%0 : tensor<2x3xf32>) {
  ^bb0(%x: f32, %o: f32):
    %s = arith.addf %x, %o : f32
    linalg.yield %s : f32
  } -> tensor<2x3xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%1 : tensor<2x3xf32>) outs(%d : tensor<3x2xf32>) attrs = {note} {
  ^bb0(%x: f32, %o: f32):
    %s = arith.negf %x : f32
    linalg.yield %s : f32
  } -> tensor<3x2xf32>
  return %2 : tensor<3x2xf32>
}

// -----

// The sum has a dynamic size.
// SILENT: transpose-reduction
// CHECK: linalg.generic
func.func @main(%a: tensor<?x3x2xf32>, %b: tensor<?x3xf32>, %d: tensor<3x?xf32>, %p: f32) -> tensor<3x?xf32> {
  %0 = linalg.fill ins(%p : f32) outs(%b : tensor<?x3xf32>) -> tensor<?x3xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j)>], iterator_types = ["parallel", "parallel", "reduction"]}
      ins(%a : tensor<?x3x2xf32>) outs(%0 : tensor<?x3xf32>) {
  ^bb0(%x: f32, %o: f32):
    %s = arith.addf %x, %o : f32
    linalg.yield %s : f32
  } -> tensor<?x3xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
      ins(%1 : tensor<?x3xf32>) outs(%d : tensor<3x?xf32>) {
  ^bb0(%x: f32, %o: f32):
    %s = arith.negf %x : f32
    linalg.yield %s : f32
  } -> tensor<3x?xf32>
  return %2 : tensor<3x?xf32>
}

// -----

// What the consumer adds to is its destination, which cannot be computed in the body.
// SILENT: fuse-producer
// COUNTS: linalg.generic=2
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<4xf32>) outs(%arg0 : tensor<4xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg1 : tensor<4xf32>) outs(%0 : tensor<4xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// The shapes of the two ops differ by a reshape, but not of what either computes.
// SILENT: refine-consumer refine-producer
// COUNTS: linalg.generic=2 tensor.expand_shape=0 tensor.collapse_shape=1
func.func @main(%arg0: tensor<2x3xf32>, %arg1: tensor<6xf32>, %arg2: tensor<2x3xf32>) -> (tensor<2x3xf32>, tensor<6xf32>, tensor<6xf32>) {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<2x3xf32>) outs(%arg0 : tensor<2x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<2x3xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg1 : tensor<6xf32>) outs(%arg1 : tensor<6xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<6xf32>
  %2 = tensor.collapse_shape %arg2 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  return %0, %1, %2 : tensor<2x3xf32>, tensor<6xf32>, tensor<6xf32>
}

// -----

// No split of loops leads from 3x2 to 2x3 or back, although both are split elsewhere.
// SILENT: refine-consumer refine-producer
// COUNTS: linalg.generic=2
func.func @main(%arg0: tensor<2x3xf32>, %arg1: tensor<2x3x1xf32>, %arg2: tensor<3x2x1xf32>) -> (tensor<3x2xf32>, tensor<2x3xf32>, tensor<3x2xf32>) {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<2x3xf32>) outs(%arg0 : tensor<2x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<2x3xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %2 = tensor.expand_shape %1 [[0, 1]] output_shape [3, 2] : tensor<6xf32> into tensor<3x2xf32>
  %3 = tensor.empty() : tensor<3x2xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%2 : tensor<3x2xf32>) outs(%3 : tensor<3x2xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<3x2xf32>
  %5 = tensor.collapse_shape %arg1 [[0], [1, 2]] : tensor<2x3x1xf32> into tensor<2x3xf32>
  %6 = tensor.collapse_shape %arg2 [[0], [1, 2]] : tensor<3x2x1xf32> into tensor<3x2xf32>
  return %4, %5, %6 : tensor<3x2xf32>, tensor<2x3xf32>, tensor<3x2xf32>
}

// -----

// The reshaped tensor is the destination, so expanded loops would let nothing fuse.
// SILENT: refine-consumer
// COUNTS: linalg.generic=2
func.func @main(%arg0: tensor<2x3xf32>, %arg1: tensor<6xf32>) -> tensor<6xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%arg0 : tensor<2x3xf32>) outs(%arg0 : tensor<2x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<2x3xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<2x3xf32> into tensor<6xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg1 : tensor<6xf32>) outs(%1 : tensor<6xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<6xf32>
  return %2 : tensor<6xf32>
}

// -----

// The sums are broadcast, not transposed.
// SILENT: transpose-reduction
// COUNTS: linalg.generic=2
func.func @main(%arg0: tensor<2x3xf32>, %arg1: f32) -> tensor<2x3xf32> {
  %0 = tensor.empty() : tensor<3xf32>
  %1 = linalg.fill ins(%arg1 : f32) outs(%0 : tensor<3xf32>) -> tensor<3xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>],
                      iterator_types = ["reduction", "parallel"]}
      ins(%arg0 : tensor<2x3xf32>) outs(%1 : tensor<3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<3xf32>
  %3 = tensor.empty() : tensor<2x3xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%2 : tensor<3xf32>) outs(%3 : tensor<2x3xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<2x3xf32>
  return %4 : tensor<2x3xf32>
}

// -----

// The fill is an input. The sums start from an argument, which has only its own layout.
// SILENT: transpose-reduction
// CHECK: outs(%arg1
func.func @main(%arg0: tensor<4x3xf32>, %arg1: tensor<2x3xf32>, %arg2: f32) -> tensor<3x2xf32> {
  %0 = tensor.empty() : tensor<2x4xf32>
  %1 = linalg.fill ins(%arg2 : f32) outs(%0 : tensor<2x4xf32>) -> tensor<2x4xf32>
  %2 = linalg.matmul ins(%1, %arg0 : tensor<2x4xf32>, tensor<4x3xf32>) outs(%arg1 : tensor<2x3xf32>) -> tensor<2x3xf32>
  %3 = tensor.empty() : tensor<3x2xf32>
  %4 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
                      iterator_types = ["parallel", "parallel"]}
      ins(%2 : tensor<2x3xf32>) outs(%3 : tensor<3x2xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<3x2xf32>
  return %4 : tensor<3x2xf32>
}
