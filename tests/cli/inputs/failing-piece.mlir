// With `--split-input-file F -o F`, the status is 1 and F is unchanged.
func.func @main(%a: tensor<8xf32>) -> tensor<8xf32> {
  %0 = arith.negf %a : tensor<8xf32>
  %1 = math.exp %0 : tensor<8xf32>
  return %1 : tensor<8xf32>
}
// -----
func.func @broken(%a: f32) -> i32 { return %a : f32 }
