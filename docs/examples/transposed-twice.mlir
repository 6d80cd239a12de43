// Fusing the two transposes leaves a plain copy, which `structured` then removes.
func.func @main(%x: tensor<8x16xf32>) -> tensor<8x16xf32> {
  %e0 = tensor.empty() : tensor<16x8xf32>
  %t = linalg.transpose ins(%x : tensor<8x16xf32>) outs(%e0 : tensor<16x8xf32>) permutation = [1, 0]
  %e1 = tensor.empty() : tensor<8x16xf32>
  %u = linalg.transpose ins(%t : tensor<16x8xf32>) outs(%e1 : tensor<8x16xf32>) permutation = [1, 0]
  return %u : tensor<8x16xf32>
}
