// No element of the result is defined, so the check does not pass.
func.func @main(%x: tensor<4xf32>) -> tensor<4xf32> {
  %e = tensor.empty() : tensor<4xf32>
  %r = arith.addf %e, %x : tensor<4xf32>
  return %r : tensor<4xf32>
}
