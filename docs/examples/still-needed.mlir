func.func @main(%x: tensor<64xf32>, %own: tensor<64xf32> {bufferization.writable = true}, %i: index)
    -> (tensor<64xf32>, tensor<64xf32>, tensor<64xf32>) {
  %one = arith.constant 1.0 : f32
  %e = tensor.empty() : tensor<64xf32>
  %n = linalg.negf ins(%x : tensor<64xf32>) outs(%e : tensor<64xf32>) -> tensor<64xf32>
  %s = linalg.abs ins(%n : tensor<64xf32>) outs(%e : tensor<64xf32>) -> tensor<64xf32>
  %new = tensor.insert %one into %own[%i] : tensor<64xf32>
  %step = linalg.sub ins(%new, %own : tensor<64xf32>, tensor<64xf32>) outs(%e : tensor<64xf32>) -> tensor<64xf32>
  return %s, %new, %step : tensor<64xf32>, tensor<64xf32>, tensor<64xf32>
}
