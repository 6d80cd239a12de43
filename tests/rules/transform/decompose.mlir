// FLAGS: --forbid tensor.splat
// FIRES: splat-as-fill
// CHECK: linalg.fill
func.func @main(%arg0: f32, %arg1: index) -> tensor<?xf32> {
  %0 = tensor.splat %arg0[%arg1] : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// FLAGS: --forbid linalg.fill
// FIRES: fill-as-splat
// CHECK: tensor.splat
func.func @main(%arg0: f32, %arg1: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.fill ins(%arg0 : f32) outs(%arg1 : tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// FLAGS: --forbid tensor.generate
// FIRES: generate-as-generic
// CHECK: linalg.generic
func.func @main(%arg0: index) -> tensor<?x2xf32> {
  %0 = tensor.generate %arg0 {
  ^bb0(%i0: index, %i1: index):
    %whole = arith.index_cast %i0 : index to i32
    %real = arith.sitofp %whole : i32 to f32
    tensor.yield %real : f32
  } : tensor<?x2xf32>
  return %0 : tensor<?x2xf32>
}

// -----

// FLAGS: --forbid tensor.pad
// FIRES: pad-as-insert
// CHECK: linalg.fill
// CHECK: tensor.insert_slice
func.func @main(%arg0: tensor<?xf32>, %arg1: f32) -> tensor<?xf32> {
  %0 = tensor.pad %arg0 low[1] high[2] {
  ^bb0(%i0: index):
    tensor.yield %arg1 : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// Nothing asks for it.
// SILENT: pad-as-insert
// CHECK: tensor.pad
func.func @main(%arg0: tensor<?xf32>, %arg1: f32) -> tensor<?xf32> {
  %0 = tensor.pad %arg0 low[1] high[2] {
  ^bb0(%i0: index):
    tensor.yield %arg1 : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// FLAGS: --forbid tensor.pad
// FIRES: computed-pad-as-insert
// CHECK: linalg.generic
// CHECK: tensor.insert_slice
func.func @main(%arg0: tensor<3xf32>) -> tensor<6xf32> {
  %0 = tensor.pad %arg0 low[1] high[2] {
  ^bb0(%i0: index):
    %whole = arith.index_cast %i0 : index to i32
    %real = arith.sitofp %whole : i32 to f32
    tensor.yield %real : f32
  } : tensor<3xf32> to tensor<6xf32>
  return %0 : tensor<6xf32>
}

// -----

// The border reads a table that is too short for the interior.
// FLAGS: --bufferize
// FIRES: trapping-pad-as-insert
// SILENT: computed-pad-as-insert
// CHECK: scf.if
// CHECK: else
// CHECK-NEXT: memref.load
func.func @main(%arg0: tensor<3xf32>, %arg1: tensor<2xf32>) -> tensor<5xf32> {
  %0 = tensor.pad %arg0 low[2] high[0] {
  ^bb0(%i0: index):
    %1 = tensor.extract %arg1[%i0] : tensor<2xf32>
    tensor.yield %1 : f32
  } : tensor<3xf32> to tensor<5xf32>
  return %0 : tensor<5xf32>
}

// -----

// FLAGS: --forbid tensor.concat
// FIRES: concat-as-inserts
// CHECK: insert_slice %arg0
// CHECK: insert_slice %arg1
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<3xf32>) -> tensor<?xf32> {
  %0 = tensor.concat dim(0) %arg0, %arg1 : (tensor<?xf32>, tensor<3xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// FLAGS: --forbid linalg.pack --forbid tensor.extract
// FIRES: pack-as-transpose
// CHECK: tensor.expand_shape
// CHECK: linalg.transpose
func.func @main(%arg0: tensor<4x3xf32>) -> tensor<2x3x2xf32> {
  %0 = tensor.empty() : tensor<2x3x2xf32>
  %1 = linalg.pack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<4x3xf32> -> tensor<2x3x2xf32>
  return %1 : tensor<2x3x2xf32>
}

// -----

// FLAGS: --forbid linalg.unpack --forbid tensor.extract
// FIRES: unpack-as-transpose
// CHECK: linalg.transpose
// CHECK: tensor.collapse_shape
func.func @main(%arg0: tensor<2x3x2xf32>) -> tensor<4x3xf32> {
  %0 = tensor.empty() : tensor<4x3xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x2xf32> -> tensor<4x3xf32>
  return %1 : tensor<4x3xf32>
}

// -----

// A tile is partial.
// FLAGS: --forbid linalg.pack
// FIRES: pack-as-gather
// SILENT: pack-as-transpose
// CHECK: tensor.extract
func.func @main(%arg0: tensor<3x3xf32>, %arg1: f32) -> tensor<2x3x2xf32> {
  %0 = tensor.empty() : tensor<2x3x2xf32>
  %1 = linalg.pack %arg0 padding_value(%arg1 : f32) inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<3x3xf32> -> tensor<2x3x2xf32>
  return %1 : tensor<2x3x2xf32>
}

// -----

// A tile is partial.
// FLAGS: --forbid linalg.unpack
// FIRES: unpack-as-gather
// SILENT: unpack-as-transpose
// CHECK: tensor.extract
func.func @main(%arg0: tensor<2x3x2xf32>) -> tensor<3x3xf32> {
  %0 = tensor.empty() : tensor<3x3xf32>
  %1 = linalg.unpack %arg0 inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<2x3x2xf32> -> tensor<3x3xf32>
  return %1 : tensor<3x3xf32>
}

// -----

// FLAGS: --bufferize
// FIRES: arithmetic-as-generic
// CHECK: memref.alloc
// CHECK: linalg.generic
func.func @main(%arg0: tensor<?xf32>) -> tensor<?xf32> {
  %0 = arith.addf %arg0, %arg0 : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// FLAGS: --forbid tensor.bitcast
// FIRES: bitcast-as-generic
// CHECK: arith.bitcast
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xi32> {
  %0 = tensor.bitcast %arg0 : tensor<4xf32> to tensor<4xi32>
  return %0 : tensor<4xi32>
}

// -----

// FLAGS: --forbid linalg.matmul
// FIRES: named-as-generic
// CHECK: linalg.generic
func.func @main(%arg0: tensor<2x3xf32>, %arg1: tensor<3x4xf32>, %arg2: tensor<2x4xf32>) -> tensor<2x4xf32> {
  %0 = linalg.matmul ins(%arg0, %arg1 : tensor<2x3xf32>, tensor<3x4xf32>) outs(%arg2 : tensor<2x4xf32>) -> tensor<2x4xf32>
  return %0 : tensor<2x4xf32>
}

// -----

// FLAGS: --forbid flow.tensor.empty
// FIRES: flow-empty-as-tensor
// CHECK: = tensor.empty(%arg0)
func.func @main(%arg0: index) -> tensor<?xf32> {
  %0 = flow.tensor.empty : tensor<?xf32>{%arg0}
  return %0 : tensor<?xf32>
}

// -----

// FLAGS: --forbid flow.tensor.splat
// FIRES: flow-splat-as-tensor
// CHECK: linalg.fill
func.func @main(%arg0: f32) -> tensor<4xf32> {
  %0 = flow.tensor.splat %arg0 : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// FLAGS: --forbid flow.tensor.clone
// FIRES: flow-clone-as-tensor
// CHECK: return %arg0
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = flow.tensor.clone %arg0 : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// FLAGS: --forbid flow.tensor.slice
// FIRES: flow-slice-as-tensor
// CHECK: tensor.extract_slice
func.func @main(%arg0: tensor<8xf32>) -> tensor<2xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = flow.tensor.slice %arg0[%c1 for %c2] : tensor<8xf32> -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// FLAGS: --forbid flow.tensor.update
// FIRES: flow-update-as-tensor
// CHECK: tensor.insert_slice
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<8xf32>) -> tensor<8xf32> {
  %c1 = arith.constant 1 : index
  %0 = flow.tensor.update %arg0, %arg1[%c1] : tensor<2xf32> -> %arg1 as tensor<8xf32>
  return %0 : tensor<8xf32>
}

// -----

// FLAGS: --forbid flow.tensor.load
// FIRES: flow-load-as-tensor
// CHECK: tensor.extract
func.func @main(%arg0: tensor<4xf32>) -> f32 {
  %c1 = arith.constant 1 : index
  %0 = flow.tensor.load %arg0[%c1] : tensor<4xf32>
  return %0 : f32
}

// -----

// FLAGS: --forbid flow.tensor.store
// FIRES: flow-store-as-tensor
// CHECK: tensor.insert
func.func @main(%arg0: f32, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %c1 = arith.constant 1 : index
  %0 = flow.tensor.store %arg0, %arg1[%c1] : tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// FLAGS: --forbid flow.tensor.reshape
// FIRES: flow-reshape-as-tensor
// CHECK: tensor.expand_shape
func.func @main(%arg0: tensor<4xf32>) -> tensor<2x2xf32> {
  %0 = flow.tensor.reshape %arg0 : tensor<4xf32> -> tensor<2x2xf32>
  return %0 : tensor<2x2xf32>
}

// -----

// FLAGS: --forbid flow.tensor.bitcast
// FIRES: flow-bitcast-as-generic
// CHECK: arith.bitcast
func.func @main(%arg0: tensor<3x2xi32>) -> tensor<2x3xf32> {
  %0 = flow.tensor.bitcast %arg0 : tensor<3x2xi32> -> tensor<2x3xf32>
  return %0 : tensor<2x3xf32>
}

// -----

// FLAGS: --bufferize
// FIRES: dynamic-flow-bitcast-as-generic
// SILENT: flow-bitcast-as-generic
// CHECK: linalg.generic
// CHECK: arith.bitcast
// CHECK-NEXT: arith.negf
func.func @main(%a: tensor<?x2xi32>) -> tensor<?x2xf32> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %a, %c0 : tensor<?x2xi32>
  %0 = flow.tensor.bitcast %a : tensor<?x2xi32>{%n} -> tensor<?x2xf32>{%n}
  %1 = arith.negf %0 : tensor<?x2xf32>
  return %1 : tensor<?x2xf32>
}

// -----

// The widths differ, so it is a loop of shifts.
// FLAGS: --bufferize
// SILENT: dynamic-flow-bitcast-as-generic
// CHECK: scf.for
// CHECK: arith.shrui
func.func @main(%a: tensor<?xi32>) -> tensor<?x2xf16> {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %a, %c0 : tensor<?xi32>
  %0 = flow.tensor.bitcast %a : tensor<?xi32>{%n} -> tensor<?x2xf16>{%n}
  return %0 : tensor<?x2xf16>
}

// -----

// The slice has a static size and a dynamic length.
// FLAGS: --bufferize
// FIRES: flow-slice-as-tensor
// CHECK: memref.subview
func.func @main(%a: tensor<4xf32>, %n: index, %cond: i1, %other: tensor<2xf32>) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %r = scf.if %cond -> tensor<2xf32> {
    %0 = flow.tensor.slice %a[%c0 for %n] : tensor<4xf32> -> tensor<2xf32>
    scf.yield %0 : tensor<2xf32>
  } else {
    scf.yield %other : tensor<2xf32>
  }
  return %r : tensor<2xf32>
}

// -----

// The clone states another size where it never runs.
// FLAGS: --bufferize
// FIRES: flow-clone-as-tensor
// CHECK: scf.if
func.func @main(%a: tensor<4xf32>, %cond: i1, %other: tensor<?xf32>) -> tensor<?xf32> {
  %c5 = arith.constant 5 : index
  %r = scf.if %cond -> tensor<?xf32> {
    %0 = tensor.cast %a : tensor<4xf32> to tensor<?xf32>
    %1 = flow.tensor.clone %0 : tensor<?xf32>{%c5}
    scf.yield %1 : tensor<?xf32>
  } else {
    scf.yield %other : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

// -----

// The slice states two sizes where it never runs.
// FLAGS: --bufferize
// FIRES: flow-slice-as-tensor
// CHECK: scf.if
func.func @main(%a: tensor<4xf32>, %cond: i1, %other: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %r = scf.if %cond -> tensor<?xf32> {
    %0 = flow.tensor.slice %a[%c0 for %c2] : tensor<4xf32> -> tensor<?xf32>{%c3}
    scf.yield %0 : tensor<?xf32>
  } else {
    scf.yield %other : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

// -----

// The same, with a static result.
// FLAGS: --bufferize
// FIRES: flow-slice-as-tensor
// CHECK: scf.if
func.func @main(%a: tensor<4xf32>, %cond: i1, %other: tensor<2xf32>) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %r = scf.if %cond -> tensor<2xf32> {
    %0 = flow.tensor.slice %a[%c0 for %c4] : tensor<4xf32> -> tensor<2xf32>
    scf.yield %0 : tensor<2xf32>
  } else {
    scf.yield %other : tensor<2xf32>
  }
  return %r : tensor<2xf32>
}

// -----

// There is no element. Only the rank is used, so the op can go.
// FLAGS: --forbid flow.tensor.bitcast
// SILENT: flow-bitcast-as-generic
// CHECK: return %c1
func.func @main(%a: tensor<0xi32>) -> index {
  %0 = flow.tensor.bitcast %a : tensor<0xi32> -> tensor<0xf32>
  %1 = tensor.rank %0 : tensor<0xf32>
  return %1 : index
}

// -----

// arith.bitcast takes no index. Only the rank is used, so the op can go.
// FLAGS: --forbid flow.tensor.bitcast
// SILENT: flow-bitcast-as-generic
// CHECK: return %c1
func.func @main(%a: tensor<4xindex>) -> index {
  %0 = flow.tensor.bitcast %a : tensor<4xindex> -> tensor<4xi64>
  %1 = tensor.rank %0 : tensor<4xi64>
  return %1 : index
}

// -----

// The counts differ. Only the rank is used, so the op can go.
// FLAGS: --forbid flow.tensor.bitcast
// SILENT: flow-bitcast-as-generic
// CHECK: return %c1
func.func @main(%a: tensor<4xi32>) -> index {
  %0 = flow.tensor.bitcast %a : tensor<4xi32> -> tensor<2xi64>
  %1 = tensor.rank %0 : tensor<2xi64>
  return %1 : index
}

// -----

// The widths differ, where it never runs. Only the rank is used, so the op can go.
// FLAGS: --forbid flow.tensor.bitcast
// SILENT: flow-bitcast-as-generic
// CHECK: scf.if
func.func @main(%a: tensor<4xi16>, %cond: i1, %other: index) -> index {
  %r = scf.if %cond -> index {
    %0 = flow.tensor.bitcast %a : tensor<4xi16> -> tensor<4xf32>
    %1 = tensor.rank %0 : tensor<4xf32>
    scf.yield %1 : index
  } else {
    scf.yield %other : index
  }
  return %r : index
}

// -----

// The sizes of the source do not suit the type of the result.
// FLAGS: --bufferize
// SILENT: bitcast-as-generic
// CHECK: arith.bitcast
func.func @main(%arg0: tensor<4xf32>) -> tensor<?xi32> {
  %0 = tensor.bitcast %arg0 : tensor<4xf32> to tensor<?xi32>
  return %0 : tensor<?xi32>
}

// -----

// A static reshape takes neither a dynamic source nor a dynamic result.
// FLAGS: --bufferize
// SILENT: flow-bitcast-as-generic
// COUNTS: arith.bitcast=2
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<4xf32>, %arg2: index) -> (tensor<4xi32>, tensor<?xi32>) {
  %c0 = arith.constant 0 : index
  %n = tensor.dim %arg0, %c0 : tensor<?xf32>
  %0 = flow.tensor.bitcast %arg0 : tensor<?xf32>{%n} -> tensor<4xi32>
  %1 = flow.tensor.bitcast %arg1 : tensor<4xf32> -> tensor<?xi32>{%n}
  return %0, %1 : tensor<4xi32>, tensor<?xi32>
}

// -----

// The verifier lets these ops list too few starts or lengths. Then they have no window, and cannot run.
// FLAGS: --bufferize --allow-unknown-ops --without control
// SILENT: flow-slice-as-tensor flow-update-as-tensor
// COUNTS: flow.tensor.slice=2 flow.tensor.update=1
func.func @main(%arg0: tensor<2x3xf32>, %arg1: tensor<1x3xf32>) -> (tensor<1x3xf32>, tensor<1x3xf32>, tensor<2x3xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %false = arith.constant false
  %0:3 = scf.if %false -> (tensor<1x3xf32>, tensor<1x3xf32>, tensor<2x3xf32>) {
    %1 = flow.tensor.slice %arg0[%c0 for %c1, %c3] : tensor<2x3xf32> -> tensor<1x3xf32>
    %2 = flow.tensor.slice %arg0[%c0, %c0 for %c1] : tensor<2x3xf32> -> tensor<1x3xf32>
    %3 = flow.tensor.update %arg1, %arg0[%c0] : tensor<1x3xf32> -> %arg0 as tensor<2x3xf32>
    scf.yield %1, %2, %3 : tensor<1x3xf32>, tensor<1x3xf32>, tensor<2x3xf32>
  } else {
    scf.yield %arg1, %arg1, %arg0 : tensor<1x3xf32>, tensor<1x3xf32>, tensor<2x3xf32>
  }
  return %0#0, %0#1, %0#2 : tensor<1x3xf32>, tensor<1x3xf32>, tensor<2x3xf32>
}

// -----

// The counts differ, in a branch that does not run.
// FLAGS: --bufferize --allow-unknown-ops
// SILENT: flow-reshape-as-tensor
// CHECK: flow.tensor.reshape
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<3xf32>, %arg2: index) -> tensor<3xf32> {
  %c12345 = arith.constant 12345 : index
  %0 = arith.cmpi eq, %arg2, %c12345 : index
  %1 = scf.if %0 -> tensor<3xf32> {
    %2 = flow.tensor.reshape %arg0 : tensor<4xf32> -> tensor<3xf32>
    scf.yield %2 : tensor<3xf32>
  } else {
    scf.yield %arg1 : tensor<3xf32>
  }
  return %1 : tensor<3xf32>
}

// -----

// FLAGS: --bufferize
// FIRES: reshape-with-index-sizes
// COUNTS: memref.alloc=1 memref.reshape=0 memref.reinterpret_cast=1
func.func @main(%a: tensor<?xf32>, %c: i1) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i64
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %size = arith.index_cast %n : index to i64
  %rows = arith.select %c, %size, %one : i64
  %columns = arith.select %c, %one, %size : i64
  %shape = tensor.from_elements %rows, %columns : tensor<2xi64>
  %0 = tensor.reshape %a(%shape) : (tensor<?xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----

// The sizes are already indices.
// FLAGS: --bufferize
// SILENT: reshape-with-index-sizes
// COUNTS: memref.alloc=1 memref.reshape=0 memref.reinterpret_cast=1
func.func @main(%a: tensor<?xf32>, %c: i1) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : index
  %n = tensor.dim %a, %c0 : tensor<?xf32>
  %size = arith.addi %n, %c0 : index
  %rows = arith.select %c, %size, %one : index
  %columns = arith.select %c, %one, %size : index
  %shape = tensor.from_elements %rows, %columns : tensor<2xindex>
  %0 = tensor.reshape %a(%shape) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----

// The source is static.
// FLAGS: --bufferize
// SILENT: reshape-with-index-sizes
// COUNTS: memref.reshape=1
func.func @main(%a: tensor<6xf32>, %c: i1) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i64
  %n = tensor.dim %a, %c0 : tensor<6xf32>
  %size = arith.index_cast %n : index to i64
  %rows = arith.select %c, %size, %one : i64
  %columns = arith.select %c, %one, %size : i64
  %shape = tensor.from_elements %rows, %columns : tensor<2xi64>
  %0 = tensor.reshape %a(%shape) : (tensor<6xf32>, tensor<2xi64>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}
