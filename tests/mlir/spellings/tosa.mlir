// TOSA in the syntax of MLIR 22.
module {
tosa.variable @var = dense<1.0> : tensor<2xf32>
func.func @f(%a: tensor<1x4x4x2xf32>, %w: tensor<2x1x1x2xf32>, %b: tensor<2xf32>, %z: tensor<1xf32>, %i: tensor<4xi32>, %n: i32, %s: i8, %m: tensor<1xi32>, %sh: tensor<1xi8>, %c: tensor<i1>, %f: tensor<1x4x4xf32>) {
  %0 = tosa.conv2d %a, %w, %b, %z, %z {acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 1, 1>, local_bound = true} : (tensor<1x4x4x2xf32>, tensor<2x1x1x2xf32>, tensor<2xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x4x4x2xf32>
  %1 = "tosa.const"() <{values = dense<1.0> : tensor<2xf32>}> : () -> tensor<2xf32>
  %2 = tosa.const_shape {values = dense<[4, 8]> : tensor<2xindex>} : () -> !tosa.shape<2>
  %3 = tosa.reshape %a, %2 : (tensor<1x4x4x2xf32>, !tosa.shape<2>) -> tensor<4x8xf32>
  %4 = tosa.clamp %b {min_val = 0.0 : f32, max_val = 6.0 : f32, nan_mode = IGNORE} : (tensor<2xf32>) -> tensor<2xf32>
  %5 = tosa.maximum %b, %b : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %6 = tosa.maximum %b, %b {nan_mode = IGNORE} : (tensor<2xf32>, tensor<2xf32>) -> tensor<2xf32>
  %7 = tosa.reduce_sum %b {axis = 0 : i32} : (tensor<2xf32>) -> tensor<1xf32>
  %8 = tosa.transpose %3 {perms = array<i32: 1, 0>} : (tensor<4x8xf32>) -> tensor<8x4xf32>
  %9 = tosa.apply_scale %n, %n, %s {rounding_mode = DOUBLE_ROUND} : (i32, i32, i8) -> i32
  %10 = tosa.rescale %i, %m, %sh, %m, %m {scale32 = true, rounding_mode = SINGLE_ROUND, per_channel = false, input_unsigned = false, output_unsigned = false} : (tensor<4xi32>, tensor<1xi32>, tensor<1xi8>, tensor<1xi32>, tensor<1xi32>) -> tensor<4xi32>
  %11 = tosa.cast %i : (tensor<4xi32>) -> tensor<4xf32>
  %12 = tosa.concat %b, %b {axis = 0 : i32} : (tensor<2xf32>, tensor<2xf32>) -> tensor<4xf32>
  %13 = tosa.cond_if %c : tensor<i1> -> tensor<2xf32> { tosa.yield %b : tensor<2xf32> } else { tosa.yield %b : tensor<2xf32> }
  %14 = tosa.variable_read @var : tensor<2xf32>
  tosa.variable_write @var, %b : tensor<2xf32>
  %15:2 = tosa.rfft2d %f : (tensor<1x4x4xf32>) -> (tensor<1x4x3xf32>, tensor<1x4x3xf32>)
  %16 = tosa.const_shape {values = dense<1> : tensor<4xindex>} : () -> !tosa.shape<4>
  %17 = tosa.const_shape {values = dense<0> : tensor<2xindex>} : () -> !tosa.shape<2>
  %18 = tosa.resize %a, %16, %17, %17 {mode = BILINEAR} : (tensor<1x4x4x2xf32>, !tosa.shape<4>, !tosa.shape<2>, !tosa.shape<2>) -> tensor<1x4x4x2xf32>
  %19 = tosa.custom %b {operator_name = "a", domain_name = "b", implementation_attrs = ""} : (tensor<2xf32>) -> tensor<2xf32>
  return
}}
