// FIRES: identity-cast
// CHECK: return %arg0
func.func @main(%arg0: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %arg0 : tensor<?xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// The cast changes the encoding.
// SILENT: identity-cast
// CHECK: tensor.cast
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32, "tagged"> {
  %0 = tensor.cast %arg0 : tensor<4xf32> to tensor<4xf32, "tagged">
  return %0 : tensor<4xf32, "tagged">
}

// -----

// FIRES: cast-of-widened
// CHECK: tensor.cast %arg0 : tensor<4x2xf32> to tensor<4x?xf32>
func.func @main(%arg0: tensor<4x2xf32>) -> tensor<4x?xf32> {
  %0 = tensor.cast %arg0 : tensor<4x2xf32> to tensor<?x?xf32>
  %1 = tensor.cast %0 : tensor<?x?xf32> to tensor<4x?xf32>
  return %1 : tensor<4x?xf32>
}

// -----

// The inner cast may fail, so the rule is a refinement.
// FIRES: cast-of-cast
// SILENT: cast-of-widened
// CHECK: tensor.cast %arg0 : tensor<?x?xf32> to tensor<2x3xf32>
func.func @main(%arg0: tensor<?x?xf32>) -> tensor<2x3xf32> {
  %0 = tensor.cast %arg0 : tensor<?x?xf32> to tensor<2x?xf32>
  %1 = tensor.cast %0 : tensor<2x?xf32> to tensor<2x3xf32>
  return %1 : tensor<2x3xf32>
}

// -----

// The sizes disagree where the casts never run, and no single cast expresses that.
// FIRES: cast-of-widened
// CHECK: tensor.cast
// CHECK: tensor.cast
func.func @main(%arg0: tensor<3xf32>, %arg1: tensor<4xf32>, %arg2: index) -> tensor<4xf32> {
  %c12345 = arith.constant 12345 : index
  %0 = arith.cmpi eq, %arg2, %c12345 : index
  %1 = scf.if %0 -> tensor<4xf32> {
    %2 = tensor.cast %arg0 : tensor<3xf32> to tensor<?xf32>
    %3 = tensor.cast %2 : tensor<?xf32> to tensor<4xf32>
    scf.yield %3 : tensor<4xf32>
  } else {
    scf.yield %arg1 : tensor<4xf32>
  }
  return %1 : tensor<4xf32>
}

// -----

// FIRES: known-sizes
// CHECK: outs(%{{.*}} : tensor<4xf32>)
func.func @main(%arg0: i1, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.cast %arg1 : tensor<4xf32> to tensor<?xf32>
  %1 = tensor.cast %arg2 : tensor<4xf32> to tensor<?xf32>
  %2 = arith.select %arg0, %0, %1 : tensor<?xf32>
  %3 = tensor.dim %2, %c0 : tensor<?xf32>
  %4 = tensor.empty(%3) : tensor<?xf32>
  %5 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%2 : tensor<?xf32>) outs(%4 : tensor<?xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<?xf32>
  return %5 : tensor<?xf32>
}

// -----

// FIRES: static-empty
// CHECK: tensor.empty(%arg0) : tensor<3x?xf32>
// CHECK: tensor.cast
func.func @main(%arg0: index) -> tensor<?x?xf32> {
  %c3 = arith.constant 3 : index
  %0 = tensor.empty(%c3, %arg0) : tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----

// A negative size, in dead code.
// SILENT: static-empty
// CHECK: tensor.empty(%c-2)
func.func @main(%arg0: tensor<?xf32>, %arg1: index) -> tensor<?xf32> {
  %c12345 = arith.constant 12345 : index
  %cm2 = arith.constant -2 : index
  %0 = arith.cmpi eq, %arg1, %c12345 : index
  %1 = scf.if %0 -> tensor<?xf32> {
    %2 = tensor.empty(%cm2) : tensor<?xf32>
    scf.yield %2 : tensor<?xf32>
  } else {
    scf.yield %arg0 : tensor<?xf32>
  }
  return %1 : tensor<?xf32>
}

// -----

// FIRES: static-splat
// CHECK: tensor.splat %arg0 : tensor<3xf32>
func.func @main(%arg0: f32) -> tensor<?xf32> {
  %c3 = arith.constant 3 : index
  %0 = tensor.splat %arg0[%c3] : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// FIRES: static-generate
// CHECK: } : tensor<3xf32>
func.func @main() -> tensor<?xf32> {
  %c3 = arith.constant 3 : index
  %0 = tensor.generate %c3 {
  ^bb0(%i0: index):
    %whole = arith.index_cast %i0 : index to i32
    %real = arith.sitofp %whole : i32 to f32
    tensor.yield %real : f32
  } : tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// FIRES: static-slice
// CHECK: %arg0[1] [3] [1] : tensor<8xf32, "tagged"> to tensor<3xf32, "tagged">
func.func @main(%arg0: tensor<8xf32, "tagged">) -> tensor<?xf32, "tagged"> {
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %0 = tensor.extract_slice %arg0[%c1] [%c3] [1] : tensor<8xf32, "tagged"> to tensor<?xf32, "tagged">
  return %0 : tensor<?xf32, "tagged">
}

// -----

// FIRES: static-pad
// CHECK: low[1] high[2]
// CHECK: to tensor<7xf32>
func.func @main(%arg0: tensor<4xf32>, %arg1: f32) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = tensor.pad %arg0 low[%c1] high[%c2] {
  ^bb0(%i0: index):
    tensor.yield %arg1 : f32
  } : tensor<4xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// Negative padding, in dead code.
// SILENT: static-pad
// CHECK: low[%c-2]
func.func @main(%arg0: tensor<1xf32>, %arg1: tensor<?xf32>, %arg2: index) -> tensor<?xf32> {
  %c12345 = arith.constant 12345 : index
  %cm2 = arith.constant -2 : index
  %c0_0 = arith.constant 0.0 : f32
  %0 = arith.cmpi eq, %arg2, %c12345 : index
  %1 = scf.if %0 -> tensor<?xf32> {
    %2 = tensor.pad %arg0 low[%cm2] high[0] {
    ^bb0(%i0: index):
      tensor.yield %c0_0 : f32
    } : tensor<1xf32> to tensor<?xf32>
    scf.yield %2 : tensor<?xf32>
  } else {
    scf.yield %arg1 : tensor<?xf32>
  }
  return %1 : tensor<?xf32>
}

// -----

// FIRES: static-computed-pad
// CHECK: low[1] high[2]
// CHECK: to tensor<7xf32>
func.func @main(%arg0: tensor<4xf32>) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = tensor.pad %arg0 low[%c1] high[%c2] {
  ^bb0(%i0: index):
    %whole = arith.index_cast %i0 : index to i32
    %real = arith.sitofp %whole : i32 to f32
    tensor.yield %real : f32
  } : tensor<4xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// FIRES: static-concat concat-of-widened
// CHECK: (tensor<2xf32>, tensor<3xf32>) -> tensor<5xf32>
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<3xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %arg0 : tensor<2xf32> to tensor<?xf32>
  %1 = tensor.cast %arg1 : tensor<3xf32> to tensor<?xf32>
  %2 = tensor.concat dim(0) %0, %1 : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %2 : tensor<?xf32>
}

// -----

// Many such parts do not multiply the variants.
// FIRES: concat-of-widened
// CHECK: -> tensor<18xf32>
func.func @main(%arg0: tensor<1xf32>, %arg1: tensor<1xf32>, %arg2: tensor<1xf32>, %arg3: tensor<1xf32>, %arg4: tensor<1xf32>, %arg5: tensor<1xf32>, %arg6: tensor<1xf32>, %arg7: tensor<1xf32>, %arg8: tensor<1xf32>, %arg9: tensor<1xf32>, %arg10: tensor<1xf32>, %arg11: tensor<1xf32>, %arg12: tensor<1xf32>, %arg13: tensor<1xf32>, %arg14: tensor<1xf32>, %arg15: tensor<1xf32>, %arg16: tensor<1xf32>, %arg17: tensor<1xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %arg0 : tensor<1xf32> to tensor<?xf32>
  %1 = tensor.cast %arg1 : tensor<1xf32> to tensor<?xf32>
  %2 = tensor.cast %arg2 : tensor<1xf32> to tensor<?xf32>
  %3 = tensor.cast %arg3 : tensor<1xf32> to tensor<?xf32>
  %4 = tensor.cast %arg4 : tensor<1xf32> to tensor<?xf32>
  %5 = tensor.cast %arg5 : tensor<1xf32> to tensor<?xf32>
  %6 = tensor.cast %arg6 : tensor<1xf32> to tensor<?xf32>
  %7 = tensor.cast %arg7 : tensor<1xf32> to tensor<?xf32>
  %8 = tensor.cast %arg8 : tensor<1xf32> to tensor<?xf32>
  %9 = tensor.cast %arg9 : tensor<1xf32> to tensor<?xf32>
  %10 = tensor.cast %arg10 : tensor<1xf32> to tensor<?xf32>
  %11 = tensor.cast %arg11 : tensor<1xf32> to tensor<?xf32>
  %12 = tensor.cast %arg12 : tensor<1xf32> to tensor<?xf32>
  %13 = tensor.cast %arg13 : tensor<1xf32> to tensor<?xf32>
  %14 = tensor.cast %arg14 : tensor<1xf32> to tensor<?xf32>
  %15 = tensor.cast %arg15 : tensor<1xf32> to tensor<?xf32>
  %16 = tensor.cast %arg16 : tensor<1xf32> to tensor<?xf32>
  %17 = tensor.cast %arg17 : tensor<1xf32> to tensor<?xf32>
  %18 = tensor.concat dim(0) %0, %1, %2, %3, %4, %5, %6, %7, %8, %9, %10, %11, %12, %13, %14, %15, %16, %17 : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %18 : tensor<?xf32>
}

// -----

// The parts disagree where the concat never runs.
// FIRES: concat-of-widened
// CHECK: tensor.concat
func.func @main(%arg0: tensor<2x2xf32>, %arg1: tensor<2x3xf32>, %arg2: tensor<?x?xf32>, %arg3: index) -> tensor<?x?xf32> {
  %c12345 = arith.constant 12345 : index
  %0 = tensor.cast %arg0 : tensor<2x2xf32> to tensor<?x?xf32>
  %1 = tensor.cast %arg1 : tensor<2x3xf32> to tensor<?x?xf32>
  %2 = arith.cmpi eq, %arg3, %c12345 : index
  %3 = scf.if %2 -> tensor<?x?xf32> {
    %4 = tensor.concat dim(0) %0, %1 : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
    scf.yield %4 : tensor<?x?xf32>
  } else {
    scf.yield %arg2 : tensor<?x?xf32>
  }
  return %3 : tensor<?x?xf32>
}

// -----

// FIRES: static-expand
// CHECK: tensor<6xf32> into tensor<2x3xf32>
func.func @main(%arg0: tensor<6xf32>) -> tensor<?x?xf32> {
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %0 = tensor.cast %arg0 : tensor<6xf32> to tensor<?xf32>
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [%c2, %c3] : tensor<?xf32> into tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// -----

// FIRES: static-reshape
// CHECK: -> tensor<1x2xf32>
func.func @main(%arg0: tensor<?xf32>) -> tensor<?x?xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = tensor.from_elements %c1, %c2 : tensor<2xindex>
  %1 = tensor.reshape %arg0(%0) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %1 : tensor<?x?xf32>
}

// -----

// FIRES: static-if
// CHECK: scf.if %arg1 -> (tensor<4xf32>)
func.func @main(%arg0: tensor<4xf32>, %arg1: i1) -> tensor<?xf32> {
  %0 = scf.if %arg1 -> tensor<?xf32> {
    %1 = tensor.empty() : tensor<4xf32>
    %2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                        iterator_types = ["parallel"]}
        ins(%arg0 : tensor<4xf32>) outs(%1 : tensor<4xf32>) {
    ^bb0(%a: f32, %out: f32):
      %r = arith.negf %a : f32
      linalg.yield %r : f32
    } -> tensor<4xf32>
    %3 = tensor.cast %2 : tensor<4xf32> to tensor<?xf32>
    scf.yield %3 : tensor<?xf32>
  } else {
    %4 = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
    scf.yield %4 : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// -----

// The branches have different sizes.
// SILENT: static-if
// CHECK: scf.if %arg2 -> (tensor<?xf32>)
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<3xf32>, %arg2: i1) -> tensor<?xf32> {
  %0 = scf.if %arg2 -> tensor<?xf32> {
    %1 = tensor.cast %arg1 : tensor<3xf32> to tensor<?xf32>
    scf.yield %1 : tensor<?xf32>
  } else {
    %2 = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
    scf.yield %2 : tensor<?xf32>
  }
  return %0 : tensor<?xf32>
}

// -----

// FIRES: static-loop
// CHECK-NOT: tensor.cast
// CHECK: -> (tensor<4xf32>)
// CHECK-NOT: tensor.cast
func.func @main(%arg0: index, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = tensor.cast %arg1 : tensor<4xf32> to tensor<?xf32>
  %1 = scf.for %i = %c0 to %arg0 step %c1 iter_args(%carried = %0) -> tensor<?xf32> {
    %2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                        iterator_types = ["parallel"]}
        ins(%carried : tensor<?xf32>) outs(%carried : tensor<?xf32>) {
    ^bb0(%a: f32, %out: f32):
      %r = arith.negf %a : f32
      linalg.yield %r : f32
    } -> tensor<?xf32>
    scf.yield %2 : tensor<?xf32>
  }
  %3 = tensor.cast %1 : tensor<?xf32> to tensor<4xf32>
  return %3 : tensor<4xf32>
}

// -----

// The size changes.
// SILENT: static-loop
// CHECK: scf.for {{.*}} -> (tensor<?xf32>)
func.func @main(%arg0: index, %arg1: tensor<4xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c0_0 = arith.constant 0.0 : f32
  %0 = tensor.cast %arg1 : tensor<4xf32> to tensor<?xf32>
  %1 = scf.for %i = %c0 to %arg0 step %c1 iter_args(%carried = %0) -> tensor<?xf32> {
    %2 = tensor.pad %carried low[1] high[0] {
    ^bb0(%i0: index):
      tensor.yield %c0_0 : f32
    } : tensor<?xf32> to tensor<?xf32>
    scf.yield %2 : tensor<?xf32>
  }
  return %1 : tensor<?xf32>
}

// -----

// FIRES: fill-of-widened
// CHECK: linalg.fill {{.*}} -> tensor<4xf32>
func.func @main(%arg0: f32, %arg1: tensor<4xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %arg1 : tensor<4xf32> to tensor<?xf32>
  %1 = linalg.fill ins(%arg0 : f32) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// FIRES: slice-of-widened
// CHECK: extract_slice %arg0[1]
func.func @main(%arg0: tensor<8xf32>) -> tensor<2xf32> {
  %0 = tensor.cast %arg0 : tensor<8xf32> to tensor<?xf32>
  %1 = tensor.extract_slice %0[1] [2] [1] : tensor<?xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// The slice is out of bounds in dead code.
// FIRES: slice-of-widened
// CHECK: tensor.extract_slice
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<4xf32>, %arg2: index) -> tensor<4xf32> {
  %c12345 = arith.constant 12345 : index
  %0 = tensor.cast %arg0 : tensor<2xf32> to tensor<?xf32>
  %1 = arith.cmpi eq, %arg2, %c12345 : index
  %2 = scf.if %1 -> tensor<4xf32> {
    %3 = tensor.extract_slice %0[1] [4] [1] : tensor<?xf32> to tensor<4xf32>
    scf.yield %3 : tensor<4xf32>
  } else {
    scf.yield %arg1 : tensor<4xf32>
  }
  return %2 : tensor<4xf32>
}

// -----

// FIRES: insert-slice-into-widened
// CHECK: %arg0 into %arg1[1]
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<8xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %arg1 : tensor<8xf32> to tensor<?xf32>
  %1 = tensor.insert_slice %arg0 into %0[1] [2] [1] : tensor<2xf32> into tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// FIRES: insert-slice-of-widened
// CHECK: %arg0 into %arg1[1] [2] [1]
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<8xf32>, %arg2: index) -> tensor<8xf32> {
  %0 = tensor.cast %arg0 : tensor<2xf32> to tensor<?xf32>
  %1 = tensor.insert_slice %0 into %arg1[1] [%arg2] [1] : tensor<?xf32> into tensor<8xf32>
  return %1 : tensor<8xf32>
}

// -----

// FIRES: insert-slice-of-constant-sizes
// CHECK: tensor<2xf32> into tensor<8xf32>
func.func @main(%arg0: tensor<4xf32>, %arg1: index, %arg2: tensor<8xf32>) -> tensor<8xf32> {
  %c2 = arith.constant 2 : index
  %0 = tensor.extract_slice %arg0[0] [%arg1] [1] : tensor<4xf32> to tensor<?xf32>
  %1 = tensor.insert_slice %0 into %arg2[1] [%c2] [1] : tensor<?xf32> into tensor<8xf32>
  return %1 : tensor<8xf32>
}

// -----

// A negative size, in dead code.
// SILENT: insert-slice-of-constant-sizes
// CHECK: tensor<?xf32> into tensor<8xf32>
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<8xf32>, %arg2: index) -> tensor<8xf32> {
  %c12345 = arith.constant 12345 : index
  %cm2 = arith.constant -2 : index
  %0 = arith.cmpi eq, %arg2, %c12345 : index
  %1 = scf.if %0 -> tensor<8xf32> {
    %2 = tensor.insert_slice %arg0 into %arg1[1] [%cm2] [1] : tensor<?xf32> into tensor<8xf32>
    scf.yield %2 : tensor<8xf32>
  } else {
    scf.yield %arg1 : tensor<8xf32>
  }
  return %1 : tensor<8xf32>
}

// -----

// FIRES: insert-into-widened
// CHECK: tensor.insert %arg0 into %arg1
func.func @main(%arg0: f32, %arg1: tensor<4xf32>) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.cast %arg1 : tensor<4xf32> to tensor<?xf32>
  %1 = tensor.insert %arg0 into %0[%c1] : tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// FIRES: collapse-of-widened
// CHECK: tensor<2x3xf32> into tensor<6xf32>
func.func @main(%arg0: tensor<2x3xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %arg0 : tensor<2x3xf32> to tensor<?x?xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<?x?xf32> into tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// FIRES: pad-of-widened
// CHECK: tensor.pad %arg0
func.func @main(%arg0: tensor<4xf32>, %arg1: f32) -> tensor<?xf32> {
  %0 = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
  %1 = tensor.pad %0 low[1] high[1] {
  ^bb0(%i0: index):
    tensor.yield %arg1 : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// FIRES: computed-pad-of-widened
// CHECK: tensor.pad %arg0
func.func @main(%arg0: tensor<4xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
  %1 = tensor.pad %0 low[1] high[1] {
  ^bb0(%i0: index):
    %whole = arith.index_cast %i0 : index to i32
    %real = arith.sitofp %whole : i32 to f32
    tensor.yield %real : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// FIRES: pack-of-widened pack-into-widened
// CHECK: linalg.pack %arg0 {{.*}} tensor<4x6xf32> -> tensor<2x6x2xf32>
func.func @main(%arg0: tensor<4x6xf32>) -> tensor<?x?x2xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = tensor.cast %arg0 : tensor<4x6xf32> to tensor<?x?xf32>
  %1 = tensor.dim %0, %c0 : tensor<?x?xf32>
  %2 = tensor.dim %0, %c1 : tensor<?x?xf32>
  %3 = arith.ceildivsi %1, %c2 : index
  %4 = tensor.empty(%3, %2) : tensor<?x?x2xf32>
  %5 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %4 : tensor<?x?xf32> -> tensor<?x?x2xf32>
  return %5 : tensor<?x?x2xf32>
}

// -----

// The tile size is not known to be the destination's.
// SILENT: pack-into-widened
// CHECK: inner_tiles = [%arg1]
func.func @main(%arg0: tensor<4x6xf32>, %arg1: index, %arg2: f32, %arg3: tensor<2x6x2xf32>) -> tensor<?x?x?xf32> {
  %0 = tensor.cast %arg3 : tensor<2x6x2xf32> to tensor<?x?x?xf32>
  %1 = linalg.pack %arg0 padding_value(%arg2 : f32) inner_dims_pos = [0] inner_tiles = [%arg1] into %0 : tensor<4x6xf32> -> tensor<?x?x?xf32>
  return %1 : tensor<?x?x?xf32>
}

// -----

// FIRES: unpack-of-widened unpack-into-widened
// CHECK: tensor<2x6x2xf32> -> tensor<4x6xf32>
func.func @main(%arg0: tensor<2x6x2xf32>, %arg1: tensor<4x6xf32>) -> tensor<?x?xf32> {
  %0 = tensor.cast %arg0 : tensor<2x6x2xf32> to tensor<?x?x2xf32>
  %1 = tensor.cast %arg1 : tensor<4x6xf32> to tensor<?x?xf32>
  %2 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [2] into %1 : tensor<?x?x2xf32> -> tensor<?x?xf32>
  return %2 : tensor<?x?xf32>
}

// -----

// The tile size is not known to be the source's.
// SILENT: unpack-of-widened
// CHECK: inner_tiles = [%arg1]
func.func @main(%arg0: tensor<2x6x2xf32>, %arg1: index) -> tensor<4x6xf32> {
  %0 = tensor.cast %arg0 : tensor<2x6x2xf32> to tensor<?x?x?xf32>
  %1 = tensor.empty() : tensor<4x6xf32>
  %2 = linalg.unpack %0 inner_dims_pos = [0] inner_tiles = [%arg1] into %1 : tensor<?x?x?xf32> -> tensor<4x6xf32>
  return %2 : tensor<4x6xf32>
}

// -----

// FIRES: input-of-widened output-of-widened
// CHECK: ins(%arg0, %arg1 : {{.*}} outs(%arg2 :
func.func @main(%arg0: tensor<2x3xf32>, %arg1: tensor<3x4xf32>, %arg2: tensor<2x4xf32>) -> tensor<?x?xf32> {
  %0 = tensor.cast %arg0 : tensor<2x3xf32> to tensor<?x?xf32>
  %1 = tensor.cast %arg1 : tensor<3x4xf32> to tensor<?x?xf32>
  %2 = tensor.cast %arg2 : tensor<2x4xf32> to tensor<?x?xf32>
  %3 = linalg.matmul ins(%0, %1 : tensor<?x?xf32>, tensor<?x?xf32>) outs(%2 : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %3 : tensor<?x?xf32>
}

// -----

// An unknown attribute might depend on the types.
// SILENT: input-of-widened output-of-widened
// CHECK: ins(%{{.*}} : tensor<?xf32>)
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
  %1 = tensor.cast %arg1 : tensor<4xf32> to tensor<?xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%0 : tensor<?xf32>) outs(%1 : tensor<?xf32>) attrs = {tuned} {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<?xf32>
  return %2 : tensor<?xf32>
}

// -----

// FIRES: outputs-of-widened
// CHECK: -> (tensor<4xf32>, tensor<4xf32>)
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>, %arg2: tensor<4xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %0 = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
  %1 = tensor.cast %arg1 : tensor<4xf32> to tensor<?xf32>
  %2 = tensor.cast %arg2 : tensor<4xf32> to tensor<?xf32>
  %3, %4 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%0 : tensor<?xf32>) outs(%1, %2 : tensor<?xf32>, tensor<?xf32>) {
  ^bb0(%a: f32, %out: f32, %other: f32):
    %r = arith.addf %a, %other : f32
    %s = arith.mulf %r, %out : f32
    linalg.yield %r, %s : f32, f32
  } -> (tensor<?xf32>, tensor<?xf32>)
  return %3, %4 : tensor<?xf32>, tensor<?xf32>
}

// -----

// FIRES: narrowed-fill
// CHECK: linalg.fill {{.*}} -> tensor<2xf32>
// CHECK-NOT: tensor.cast
func.func @main(%arg0: f32, %arg1: index) -> tensor<2xf32> {
  %0 = tensor.empty(%arg1) : tensor<?xf32>
  %1 = linalg.fill ins(%arg0 : f32) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
  %2 = tensor.cast %1 : tensor<?xf32> to tensor<2xf32>
  return %2 : tensor<2xf32>
}

// -----

// FIRES: narrowed-slice
// CHECK: %arg0[1] [2] [1]
// CHECK-NOT: tensor.cast
func.func @main(%arg0: tensor<8xf32>, %arg1: index) -> tensor<2xf32> {
  %0 = tensor.extract_slice %arg0[1] [%arg1] [1] : tensor<8xf32> to tensor<?xf32>
  %1 = tensor.cast %0 : tensor<?xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// FIRES: narrowed-output
// CHECK: outs(%{{.*}} : tensor<2xf32>)
func.func @main(%arg0: tensor<?xf32>) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
  %1 = tensor.empty(%0) : tensor<?xf32>
  %2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<?xf32>) outs(%1 : tensor<?xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<?xf32>
  %3 = tensor.cast %2 : tensor<?xf32> to tensor<2xf32>
  return %3 : tensor<2xf32>
}

// -----

// FIRES: output-sized-by-input
// CHECK: outs(%{{.*}} : tensor<2xf32>)
func.func @main(%arg0: tensor<2xf32>, %arg1: index) -> tensor<?xf32> {
  %0 = tensor.empty(%arg1) : tensor<?xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<2xf32>) outs(%0 : tensor<?xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// The static size belongs to another loop.
// SILENT: output-sized-by-input
// CHECK: -> tensor<?xf32>
func.func @main(%arg0: tensor<?x3xf32>, %arg1: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                      iterator_types = ["parallel", "reduction"]}
      ins(%arg0 : tensor<?x3xf32>) outs(%arg1 : tensor<?xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.addf %a, %out : f32
    linalg.yield %r : f32
  } -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// The cast may fail.
// SILENT: slice-of-widened
// CHECK: tensor.cast
// CHECK: tensor.extract_slice
func.func @main(%arg0: tensor<?xf32>) -> tensor<2xf32> {
  %0 = tensor.cast %arg0 : tensor<?xf32> to tensor<4xf32>
  %1 = tensor.extract_slice %0[1] [2] [1] : tensor<4xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// The more static type has the encoding of the cast.
// FIRES: fill-of-widened
// CHECK: linalg.fill {{.*}} "tagged"
func.func @main(%arg0: f32, %arg1: tensor<4xf32>) -> tensor<?xf32, "tagged"> {
  %0 = tensor.cast %arg1 : tensor<4xf32> to tensor<?xf32, "tagged">
  %1 = linalg.fill ins(%arg0 : f32) outs(%0 : tensor<?xf32, "tagged">) -> tensor<?xf32, "tagged">
  return %1 : tensor<?xf32, "tagged">
}

// -----

// An unknown attribute.
// SILENT: narrowed-output output-sized-by-input
// CHECK: -> tensor<?xf32>
// CHECK: tensor.cast
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<?xf32>) -> tensor<2xf32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<2xf32>) outs(%arg1 : tensor<?xf32>) attrs = {tuned} {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<?xf32>
  %1 = tensor.cast %0 : tensor<?xf32> to tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// The casts before, inside and after an scf.forall are all removed.
// FIRES: static-shared-output static-inserted-part
// COUNTS: tensor.cast=0
// CHECK: scf.forall {{.*}} = %arg0) -> (tensor<4xf32>)
// CHECK: tensor.parallel_insert_slice {{.*}} [2] [1] : tensor<2xf32> into tensor<4xf32>
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %c2 = arith.constant 2 : index
  %0 = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
  %1 = scf.forall (%i) = (0) to (4) step (2) shared_outs(%shared = %0) -> tensor<?xf32> {
    %2 = tensor.extract_slice %shared[%i] [%c2] [1] : tensor<?xf32> to tensor<?xf32>
    %3 = linalg.add ins(%2, %2 : tensor<?xf32>, tensor<?xf32>) outs(%2 : tensor<?xf32>) -> tensor<?xf32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %3 into %shared[%i] [%c2] [1] : tensor<?xf32> into tensor<?xf32>
    }
  }
  %4 = tensor.cast %1 : tensor<?xf32> to tensor<4xf32>
  return %4 : tensor<4xf32>
}

// -----

// A slice that is out of bounds for the more static type, in a loop that never runs, gets a dynamic offset.
// FLAGS: --without zero-trip-forall
// FIRES: static-shared-output
// CHECK: tensor.parallel_insert_slice %arg1 into %{{.*}}[%c3] [2] [1] : tensor<2xf32> into tensor<4xf32>
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<2xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
  %1 = scf.forall (%i) in (0) shared_outs(%shared = %0) -> tensor<?xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %arg1 into %shared[3] [2] [1] : tensor<2xf32> into tensor<?xf32>
    }
  }
  return %1 : tensor<?xf32>
}

// -----

// One shared output of two becomes partly static, and takes a part of lower rank.
// FLAGS: --bufferize --without one-trip-region
// FIRES: static-shared-output static-inserted-part
// CHECK: scf.forall
// CHECK: memref<3xf32
func.func @main(%arg0: tensor<?x3xf32>, %arg1: tensor<3xf32>, %arg2: tensor<?x?xf32>) -> (tensor<?x?xf32>, tensor<?x?xf32>) {
  %c3 = arith.constant 3 : index
  %0 = tensor.cast %arg0 : tensor<?x3xf32> to tensor<?x?xf32>
  %1 = tensor.cast %arg1 : tensor<3xf32> to tensor<?xf32>
  %2:2 = scf.forall (%i) in (1) shared_outs(%a = %arg2, %b = %0) -> (tensor<?x?xf32>, tensor<?x?xf32>) {
    %3 = tensor.extract_slice %b[%i, 0] [1, 1] [1, 1] : tensor<?x?xf32> to tensor<f32>
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %3 into %a[%i, 0] [1, 1] [1, 1] : tensor<f32> into tensor<?x?xf32>
      tensor.parallel_insert_slice %1 into %b[%i, 0] [1, %c3] [1, 1] : tensor<?xf32> into tensor<?x?xf32>
    }
  }
  return %2#0, %2#1 : tensor<?x?xf32>, tensor<?x?xf32>
}

// -----

// A narrowing cast stays before the loop.
// SILENT: static-shared-output static-inserted-part untouched-shared-output
// CHECK: tensor.cast
// CHECK: scf.forall {{.*}} -> (tensor<2xf32>)
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<1xf32>) -> tensor<2xf32> {
  %0 = tensor.cast %arg0 : tensor<?xf32> to tensor<2xf32>
  %1 = scf.forall (%i) in (2) shared_outs(%shared = %0) -> tensor<2xf32> {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %arg1 into %shared[%i] [1] [1] : tensor<1xf32> into tensor<2xf32>
    }
  }
  return %1 : tensor<2xf32>
}

// -----

// The cast makes one size dynamic and another static, so it may fail.
// SILENT: slice-of-widened narrowed-slice
// CHECK: tensor.cast
func.func @main(%a: tensor<2x?xf32>) -> tensor<1x1xf32> {
  %0 = tensor.cast %a : tensor<2x?xf32> to tensor<?x2xf32>
  %1 = tensor.extract_slice %0[0, 0] [1, 1] [1, 1] : tensor<?x2xf32> to tensor<1x1xf32>
  return %1 : tensor<1x1xf32>
}

// -----

// The cast of the destination may fail.
// SILENT: fill-of-widened
// CHECK: linalg.fill
func.func @main(%a: tensor<?xf32>, %p: f32) -> tensor<2xf32> {
  %0 = tensor.cast %a : tensor<?xf32> to tensor<2xf32>
  %1 = linalg.fill ins(%p : f32) outs(%0 : tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// The casts may fail.
// SILENT: insert-slice-into-widened insert-slice-of-widened insert-into-widened
// CHECK: tensor.cast
func.func @main(%a: tensor<?xf32>, %b: tensor<?xf32>, %p: f32) -> tensor<2xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.cast %a : tensor<?xf32> to tensor<1xf32>
  %1 = tensor.cast %b : tensor<?xf32> to tensor<2xf32>
  %2 = tensor.insert_slice %0 into %1[0] [1] [1] : tensor<1xf32> into tensor<2xf32>
  %3 = tensor.insert %p into %1[%c1] : tensor<2xf32>
  %4 = arith.addf %2, %3 : tensor<2xf32>
  return %4 : tensor<2xf32>
}

// -----

// The cast may fail.
// SILENT: pad-of-widened computed-pad-of-widened concat-of-widened
// CHECK: tensor.cast
func.func @main(%a: tensor<?xf32>, %p: f32) -> tensor<8xf32> {
  %0 = tensor.cast %a : tensor<?xf32> to tensor<2xf32>
  %1 = tensor.pad %0 low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %p : f32
  } : tensor<2xf32> to tensor<3xf32>
  %2 = tensor.pad %0 low[1] high[0] {
  ^bb0(%i: index):
    %v = arith.index_cast %i : index to i32
    %w = arith.sitofp %v : i32 to f32
    tensor.yield %w : f32
  } : tensor<2xf32> to tensor<3xf32>
  %3 = tensor.concat dim(0) %0, %1, %2 : (tensor<2xf32>, tensor<3xf32>, tensor<3xf32>) -> tensor<8xf32>
  return %3 : tensor<8xf32>
}

// -----

// The cast drops an encoding too.
// SILENT: collapse-of-widened
// CHECK: tensor.cast
func.func @main(%a: tensor<2x2xf32, "e">) -> tensor<?xf32> {
  %0 = tensor.cast %a : tensor<2x2xf32, "e"> to tensor<?x2xf32>
  %1 = tensor.collapse_shape %0 [[0, 1]] : tensor<?x2xf32> into tensor<?xf32>
  return %1 : tensor<?xf32>
}

// -----

// The cast may fail.
// SILENT: pack-of-widened
// CHECK: tensor.cast
func.func @main(%a: tensor<?xf32>, %d: tensor<1x2xf32>) -> tensor<1x2xf32> {
  %0 = tensor.cast %a : tensor<?xf32> to tensor<2xf32>
  %1 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<2xf32> -> tensor<1x2xf32>
  return %1 : tensor<1x2xf32>
}

// -----

// The cast may fail.
// SILENT: unpack-into-widened
// CHECK: return
func.func @main(%a: tensor<1x2xf32>, %d: tensor<?xf32>) -> tensor<2xf32> {
  %0 = tensor.cast %d : tensor<?xf32> to tensor<2xf32>
  %1 = linalg.unpack %a inner_dims_pos = [0] inner_tiles = [2] into %0 : tensor<1x2xf32> -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// A negative size, in dead code.
// SILENT: static-splat static-slice static-generate
// CHECK: scf.if
func.func @main(%a: tensor<4xf32>, %p: f32, %cond: i1, %other: tensor<?xf32>) -> tensor<?xf32> {
  %c_1 = arith.constant -1 : index
  %r = scf.if %cond -> tensor<?xf32> {
    %0 = tensor.splat %p[%c_1] : tensor<?xf32>
    %1 = tensor.extract_slice %a[0] [%c_1] [1] : tensor<4xf32> to tensor<?xf32>
    %2 = tensor.generate %c_1 {
    ^bb0(%i: index):
      tensor.yield %p : f32
    } : tensor<?xf32>
    %3 = tensor.concat dim(0) %0, %1, %2 : (tensor<?xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
    scf.yield %3 : tensor<?xf32>
  } else {
    scf.yield %other : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}

// -----

// A negative size, in dead code.
// SILENT: static-expand
// CHECK: scf.if
func.func @main(%a: tensor<?xf32>, %cond: i1, %other: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %c_1 = arith.constant -1 : index
  %r = scf.if %cond -> tensor<?x2xf32> {
    %0 = tensor.expand_shape %a [[0, 1]] output_shape [%c_1, 2] : tensor<?xf32> into tensor<?x2xf32>
    scf.yield %0 : tensor<?x2xf32>
  } else {
    scf.yield %other : tensor<?x2xf32>
  }
  return %r : tensor<?x2xf32>
}

// -----

// One part has an unknown size.
// SILENT: static-concat
// CHECK: -> tensor<?xf32>
func.func @main(%a: tensor<?xf32>, %b: tensor<2xf32>) -> tensor<?xf32> {
  %0 = tensor.concat dim(0) %a, %b : (tensor<?xf32>, tensor<2xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// The padding is not known.
// SILENT: static-computed-pad
// CHECK: tensor.pad
func.func @main(%a: tensor<2xf32>, %n: index) -> tensor<?xf32> {
  %0 = tensor.pad %a low[%n] high[0] {
  ^bb0(%i: index):
    %v = arith.index_cast %i : index to i32
    %w = arith.sitofp %v : i32 to f32
    tensor.yield %w : f32
  } : tensor<2xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// The parts disagree where the concat never runs, so it cannot have their types.
// FIRES: static-concat
// CHECK: tensor.concat
func.func @main(%a: tensor<1x3xf32>, %b: tensor<1x4xf32>, %cond: i1, %other: tensor<2x?xf32>) -> tensor<2x?xf32> {
  %r = scf.if %cond -> tensor<2x?xf32> {
    %0 = tensor.cast %a : tensor<1x3xf32> to tensor<1x?xf32>
    %1 = tensor.concat dim(0) %0, %b : (tensor<1x?xf32>, tensor<1x4xf32>) -> tensor<2x?xf32>
    scf.yield %1 : tensor<2x?xf32>
  } else {
    scf.yield %other : tensor<2x?xf32>
  }
  return %r : tensor<2x?xf32>
}

// -----

// The pad states another size in dead code, so it cannot take the static source.
// FIRES: pad-of-widened
// CHECK: tensor.pad
func.func @main(%a: tensor<4xf32>, %p: f32, %cond: i1, %other: tensor<7xf32>) -> tensor<7xf32> {
  %r = scf.if %cond -> tensor<7xf32> {
    %0 = tensor.cast %a : tensor<4xf32> to tensor<?xf32>
    %1 = tensor.pad %0 low[1] high[0] {
    ^bb0(%i: index):
      tensor.yield %p : f32
    } : tensor<?xf32> to tensor<7xf32>
    scf.yield %1 : tensor<7xf32>
  } else {
    scf.yield %other : tensor<7xf32>
  }
  return %r : tensor<7xf32>
}

// -----

// A tile is partial where the pack never runs, so it cannot take the static source.
// FIRES: pack-of-widened
// CHECK: linalg.pack
func.func @main(%a: tensor<3xf32>, %d: tensor<2x2xf32>, %cond: i1, %other: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %r = scf.if %cond -> tensor<2x2xf32> {
    %0 = tensor.cast %a : tensor<3xf32> to tensor<?xf32>
    %1 = linalg.pack %0 inner_dims_pos = [0] inner_tiles = [2] into %d : tensor<?xf32> -> tensor<2x2xf32>
    scf.yield %1 : tensor<2x2xf32>
  } else {
    scf.yield %other : tensor<2x2xf32>
  }
  return %r : tensor<2x2xf32>
}

// -----

// An unknown attribute.
// SILENT: outputs-of-widened
// CHECK: tensor.cast
func.func @main(%a: tensor<2xf32>, %b: tensor<2xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %a : tensor<2xf32> to tensor<?xf32>
  %1 = tensor.cast %b : tensor<2xf32> to tensor<?xf32>
  %2:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%0, %1 : tensor<?xf32>, tensor<?xf32>) attrs = {note} {
  ^bb0(%o: f32, %q: f32):
    linalg.yield %q, %o : f32, f32
  } -> (tensor<?xf32>, tensor<?xf32>)
  return %2#0 : tensor<?xf32>
}

// -----

// The cast adds an encoding too.
// SILENT: narrowed-fill
// CHECK: linalg.fill
func.func @main(%d: tensor<?xf32>, %p: f32) -> tensor<2xf32, "e"> {
  %0 = linalg.fill ins(%p : f32) outs(%d : tensor<?xf32>) -> tensor<?xf32>
  %1 = tensor.cast %0 : tensor<?xf32> to tensor<2xf32, "e">
  return %1 : tensor<2xf32, "e">
}

// -----

// The op has two results.
// SILENT: output-of-widened
// CHECK: linalg.generic
func.func @main(%a: tensor<2xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tensor.cast %a : tensor<2xf32> to tensor<?xf32>
  %1:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      outs(%0, %b : tensor<?xf32>, tensor<?xf32>) {
  ^bb0(%o: f32, %q: f32):
    linalg.yield %q, %o : f32, f32
  } -> (tensor<?xf32>, tensor<?xf32>)
  return %1#0 : tensor<?xf32>
}

// -----

// The cast is of an input.
// SILENT: output-of-widened
// CHECK: linalg.abs
func.func @main(%a: tensor<2xf32>, %d: tensor<2xf32>) -> tensor<2xf32> {
  %0 = tensor.cast %a : tensor<2xf32> to tensor<?xf32>
  %1 = linalg.abs ins(%0 : tensor<?xf32>) outs(%d : tensor<2xf32>) -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// Nothing is known of the new sizes.
// SILENT: static-reshape
// CHECK: tensor.reshape {{.*}} -> tensor<?x?xf32>
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<2xindex>) -> tensor<?x?xf32> {
  %0 = tensor.reshape %arg0(%arg1) : (tensor<?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %0 : tensor<?x?xf32>
}

// -----

// The result of a loop that never runs has 4 elements, but what its body yields need not.
// SILENT: static-loop
// CHECK: tensor.cast %arg0
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
  %1 = scf.for %i = %c0 to %c0 step %c1 iter_args(%x = %0) -> tensor<?xf32> {
    scf.yield %arg1 : tensor<?xf32>
  }
  return %1 : tensor<?xf32>
}

// -----

// The only iteration starts with 4 elements, but need not end with 4.
// SILENT: static-loop
// CHECK: return %arg1
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
  %1 = scf.for %i = %c0 to %c1 step %c1 iter_args(%x = %0) -> tensor<?xf32> {
    scf.yield %arg1 : tensor<?xf32>
  }
  return %1 : tensor<?xf32>
}

// -----

// Only the input is known to be static, which gives no result a more static type.
// SILENT: outputs-of-widened
// CHECK: linalg.generic
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<?xf32>, %arg2: tensor<?xf32>) -> (tensor<?xf32>, tensor<?xf32>) {
  %wide = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
  %0:2 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                        iterator_types = ["parallel"]}
      ins(%wide : tensor<?xf32>) outs(%arg1, %arg2 : tensor<?xf32>, tensor<?xf32>) {
  ^bb0(%a: f32, %first: f32, %second: f32):
    %r = arith.addf %a, %second : f32
    %s = arith.mulf %a, %first : f32
    linalg.yield %r, %s : f32, f32
  } -> (tensor<?xf32>, tensor<?xf32>)
  return %0#0, %0#1 : tensor<?xf32>, tensor<?xf32>
}

// -----

// The cast says nothing of the op beside it.
// SILENT: narrowed-output
// CHECK: linalg.generic {{.*}} outs({{.*}} : tensor<?xf32>)
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>) -> (tensor<4xf32>, tensor<?xf32>) {
  %0 = tensor.cast %arg0 : tensor<?xf32> to tensor<4xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg1 : tensor<?xf32>) outs(%arg1 : tensor<?xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<?xf32>
  return %0, %1 : tensor<4xf32>, tensor<?xf32>
}

// -----

// The static input of one op does not size the output of another.
// SILENT: output-sized-by-input
// CHECK-NOT: tensor.cast
// CHECK: return
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<?xf32>) -> (tensor<4xf32>, tensor<?xf32>) {
  %0 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg0 : tensor<4xf32>) outs(%arg0 : tensor<4xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<4xf32>
  %1 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                      iterator_types = ["parallel"]}
      ins(%arg1 : tensor<?xf32>) outs(%arg1 : tensor<?xf32>) {
  ^bb0(%a: f32, %out: f32):
    %r = arith.negf %a : f32
    linalg.yield %r : f32
  } -> tensor<?xf32>
  return %0, %1 : tensor<4xf32>, tensor<?xf32>
}

// -----

// The static sizes disagree, which is valid where the op never runs. No cast leads from 3 to 5.
// SILENT: output-sized-by-input
// CHECK: outs({{.*}} : tensor<3x?x?xf32>)
func.func @main(%arg0: tensor<5x4x?xf32>, %arg1: tensor<3x?x?xf32>, %arg2: i1) -> tensor<3x?x?xf32> {
  %result = scf.if %arg2 -> tensor<3x?x?xf32> {
    %0 = linalg.generic {indexing_maps = [affine_map<(i, j, k) -> (i, j, k)>, affine_map<(i, j, k) -> (i, j, k)>],
                        iterator_types = ["parallel", "parallel", "parallel"]}
        ins(%arg0 : tensor<5x4x?xf32>) outs(%arg1 : tensor<3x?x?xf32>) {
    ^bb0(%a: f32, %out: f32):
      %r = arith.negf %a : f32
      linalg.yield %r : f32
    } -> tensor<3x?x?xf32>
    scf.yield %0 : tensor<3x?x?xf32>
  } else {
    scf.yield %arg1 : tensor<3x?x?xf32>
  }
  return %result : tensor<3x?x?xf32>
}
