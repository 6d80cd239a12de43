// FIRES: no-padding
// CHECK: return %arg0
func.func @main(%arg0: tensor<?xf32>, %arg1: f32) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.pad %arg0 low[0] high[%c0] {
  ^bb0(%i0: index):
    tensor.yield %arg1 : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// The pad adds an encoding.
// SILENT: no-padding
// CHECK: tensor.pad
func.func @main(%arg0: tensor<4xf32>, %arg1: f32) -> tensor<4xf32, "tagged"> {
  %0 = tensor.pad %arg0 low[0] high[0] {
  ^bb0(%i0: index):
    tensor.yield %arg1 : f32
  } : tensor<4xf32> to tensor<4xf32, "tagged">
  return %0 : tensor<4xf32, "tagged">
}

// -----

// SILENT: no-padding
// CHECK: tensor.pad
func.func @main(%arg0: tensor<4xf32>, %arg1: index, %arg2: f32) -> tensor<?xf32> {
  %0 = tensor.pad %arg0 low[0] high[%arg1] {
  ^bb0(%i0: index):
    tensor.yield %arg2 : f32
  } : tensor<4xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// FIRES: no-computed-padding
// CHECK: return %arg0
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.pad %arg0 low[0] high[0] {
  ^bb0(%i0: index):
    %whole = arith.index_cast %i0 : index to i32
    %real = arith.sitofp %whole : i32 to f32
    tensor.yield %real : f32
  } : tensor<4xf32> to tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// FIRES: pad-of-pad
// CHECK: tensor.pad %arg0 low[4] high[2]
func.func @main(%arg0: tensor<4xf32>, %arg1: f32) -> tensor<10xf32> {
  %0 = tensor.pad %arg0 low[1] high[2] {
  ^bb0(%i0: index):
    tensor.yield %arg1 : f32
  } : tensor<4xf32> to tensor<7xf32>
  %1 = tensor.pad %0 low[3] high[0] {
  ^bb0(%i0: index):
    tensor.yield %arg1 : f32
  } : tensor<7xf32> to tensor<10xf32>
  return %1 : tensor<10xf32>
}

// -----

// The padding values differ.
// SILENT: pad-of-pad
// CHECK: tensor.pad
// CHECK: tensor.pad
func.func @main(%arg0: tensor<4xf32>, %arg1: f32, %arg2: f32) -> tensor<10xf32> {
  %0 = tensor.pad %arg0 low[1] high[2] {
  ^bb0(%i0: index):
    tensor.yield %arg1 : f32
  } : tensor<4xf32> to tensor<7xf32>
  %1 = tensor.pad %0 low[3] high[0] {
  ^bb0(%i0: index):
    tensor.yield %arg2 : f32
  } : tensor<7xf32> to tensor<10xf32>
  return %1 : tensor<10xf32>
}

// -----

// FIRES: pad-of-nothing
// CHECK: return %arg1
func.func @main(%arg0: tensor<0x2xf32>, %arg1: f32, %arg2: index, %arg3: index) -> f32 {
  %0 = tensor.pad %arg0 low[1, 0] high[1, 0] {
  ^bb0(%i0: index, %i1: index):
    tensor.yield %arg1 : f32
  } : tensor<0x2xf32> to tensor<2x2xf32>
  %1 = tensor.extract %0[%arg2, %arg3] : tensor<2x2xf32>
  return %1 : f32
}

// -----

// FIRES: concat-of-one
// CHECK: return %arg0
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = tensor.concat dim(0) %arg0 : (tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// FIRES: concat-of-nothing
// CHECK: tensor.concat dim(0) %arg0, %arg2 :
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<0xf32>, %arg2: tensor<3xf32>, %arg3: tensor<0xf32>) -> tensor<5xf32> {
  %0 = tensor.concat dim(0) %arg0, %arg1, %arg2, %arg3 : (tensor<2xf32>, tensor<0xf32>, tensor<3xf32>, tensor<0xf32>) -> tensor<5xf32>
  return %0 : tensor<5xf32>
}

// -----

// The size of 0 is not along the axis.
// SILENT: concat-of-nothing
// CHECK: return
func.func @main(%arg0: tensor<2x0xf32>, %arg1: tensor<3x0xf32>) -> tensor<5x0xf32> {
  %0 = tensor.concat dim(0) %arg0, %arg1 : (tensor<2x0xf32>, tensor<3x0xf32>) -> tensor<5x0xf32>
  return %0 : tensor<5x0xf32>
}

// -----

// FIRES: concat-of-concat
// CHECK: tensor.concat dim(0) %arg0, %arg1, %arg2, %arg3 :
func.func @main(%arg0: tensor<1xf32>, %arg1: tensor<2xf32>, %arg2: tensor<3xf32>, %arg3: tensor<4xf32>) -> tensor<10xf32> {
  %0 = tensor.concat dim(0) %arg0, %arg1 : (tensor<1xf32>, tensor<2xf32>) -> tensor<3xf32>
  %1 = tensor.concat dim(0) %arg2, %arg3 : (tensor<3xf32>, tensor<4xf32>) -> tensor<7xf32>
  %2 = tensor.concat dim(0) %0, %1 : (tensor<3xf32>, tensor<7xf32>) -> tensor<10xf32>
  return %2 : tensor<10xf32>
}

// -----

// The axes differ.
// SILENT: concat-of-concat
// CHECK: concat dim(1)
// CHECK: concat dim(0)
func.func @main(%arg0: tensor<1x2xf32>, %arg1: tensor<1x2xf32>, %arg2: tensor<3x4xf32>) -> tensor<4x4xf32> {
  %0 = tensor.concat dim(1) %arg0, %arg1 : (tensor<1x2xf32>, tensor<1x2xf32>) -> tensor<1x4xf32>
  %1 = tensor.concat dim(0) %0, %arg2 : (tensor<1x4xf32>, tensor<3x4xf32>) -> tensor<4x4xf32>
  return %1 : tensor<4x4xf32>
}

// -----

// SILENT: no-computed-padding
// CHECK: tensor.pad
func.func @main(%arg0: tensor<4xf32>) -> tensor<5xf32> {
  %0 = tensor.pad %arg0 low[0] high[1] {
  ^bb0(%i0: index):
    %whole = arith.index_cast %i0 : index to i32
    %real = arith.sitofp %whole : i32 to f32
    tensor.yield %real : f32
  } : tensor<4xf32> to tensor<5xf32>
  return %0 : tensor<5xf32>
}

// -----

// The concat adds an encoding.
// SILENT: concat-of-one
// CHECK: tensor.concat
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32, "tagged"> {
  %0 = tensor.concat dim(0) %arg0 : (tensor<4xf32>) -> tensor<4xf32, "tagged">
  return %0 : tensor<4xf32, "tagged">
}

// -----

// Some part must stay.
// SILENT: concat-of-nothing
// CHECK: tensor.concat
func.func @main(%arg0: tensor<0xf32>, %arg1: tensor<0xf32>) -> tensor<0xf32> {
  %0 = tensor.concat dim(0) %arg0, %arg1 : (tensor<0xf32>, tensor<0xf32>) -> tensor<0xf32>
  return %0 : tensor<0xf32>
}

// -----

// The middle of a long list.
// SILENT: concat-of-concat
// CHECK: tensor.concat
// CHECK: tensor.concat
func.func @main(%arg0: tensor<1xf32>) -> tensor<8xf32> {
  %0 = tensor.concat dim(0) %arg0, %arg0 : (tensor<1xf32>, tensor<1xf32>) -> tensor<2xf32>
  %1 = tensor.concat dim(0) %arg0, %arg0, %arg0, %0, %arg0, %arg0, %arg0 : (tensor<1xf32>, tensor<1xf32>, tensor<1xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<8xf32>
  return %1 : tensor<8xf32>
}

// -----

// SILENT: pad-of-nothing
// CHECK: tensor.pad
func.func @main(%arg0: tensor<?xf32>, %arg1: f32) -> tensor<?xf32> {
  %0 = tensor.pad %arg0 low[1] high[1] {
  ^bb0(%i0: index):
    tensor.yield %arg1 : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// Only the low side is padded.
// SILENT: no-padding
// CHECK: tensor.pad
func.func @main(%a: tensor<?xf32>, %p: f32) -> tensor<?xf32> {
  %0 = tensor.pad %a low[1] high[0] {
  ^bb0(%i: index):
    tensor.yield %p : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// The high padding may not be 0.
// SILENT: no-padding
// CHECK: tensor.pad
func.func @main(%a: tensor<?xf32>, %p: f32, %n: index) -> tensor<?xf32> {
  %0 = tensor.pad %a low[0] high[%n] {
  ^bb0(%i: index):
    tensor.yield %p : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// Only the low side is padded.
// SILENT: no-computed-padding
// CHECK: tensor.pad
func.func @main(%a: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tensor.pad %a low[1] high[0] {
  ^bb0(%i: index):
    %v = arith.index_cast %i : index to i32
    %w = arith.sitofp %v : i32 to f32
    tensor.yield %w : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// The high padding may not be 0.
// SILENT: no-computed-padding
// CHECK: tensor.pad
func.func @main(%a: tensor<?xf32>, %n: index) -> tensor<?xf32> {
  %0 = tensor.pad %a low[0] high[%n] {
  ^bb0(%i: index):
    %v = arith.index_cast %i : index to i32
    %w = arith.sitofp %v : i32 to f32
    tensor.yield %w : f32
  } : tensor<?xf32> to tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// The pad adds an encoding.
// SILENT: no-computed-padding
// CHECK: tensor.pad
func.func @main(%a: tensor<2xf32>) -> tensor<2xf32, "e"> {
  %0 = tensor.pad %a low[0] high[0] {
  ^bb0(%i: index):
    %v = arith.index_cast %i : index to i32
    %w = arith.sitofp %v : i32 to f32
    tensor.yield %w : f32
  } : tensor<2xf32> to tensor<2xf32, "e">
  return %0 : tensor<2xf32, "e">
}

// -----

// There are two parts.
// SILENT: concat-of-one concat-of-nothing
// CHECK: tensor.concat
func.func @main(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = tensor.concat dim(0) %a, %b : (tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %0 : tensor<?xf32>
}

// -----

// Parts of more static types are next to one of size 0.
// FIRES: concat-of-nothing concat-of-widened
// CHECK: tensor.concat
func.func @main(%a: tensor<?xf32>, %z: tensor<0xf32>, %p: f32) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.cast %a : tensor<?xf32> to tensor<2xf32>
  %1 = tensor.pad %0 low[%c1] high[0] {
  ^bb0(%i: index):
    tensor.yield %p : f32
  } : tensor<2xf32> to tensor<?xf32>
  %2 = tensor.cast %0 : tensor<2xf32> to tensor<?xf32>
  %3 = tensor.concat dim(0) %z, %1, %2 : (tensor<0xf32>, tensor<?xf32>, tensor<?xf32>) -> tensor<?xf32>
  return %3 : tensor<?xf32>
}
