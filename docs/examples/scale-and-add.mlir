func.func @main(%x: tensor<64xf32>, %y: tensor<64xf32> {bufferization.writable = true}) -> tensor<64xf32> {
  %half = arith.constant 0.5 : f32
  %empty = tensor.empty() : tensor<64xf32>
  %halves = linalg.fill ins(%half : f32) outs(%empty : tensor<64xf32>) -> tensor<64xf32>
  %scaled = linalg.mul ins(%x, %halves : tensor<64xf32>, tensor<64xf32>) outs(%empty : tensor<64xf32>) -> tensor<64xf32>
  %sum = linalg.add ins(%scaled, %y : tensor<64xf32>, tensor<64xf32>) outs(%empty : tensor<64xf32>) -> tensor<64xf32>
  return %sum : tensor<64xf32>
}
