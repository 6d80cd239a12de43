// relu(x * w), for any number of rows, and the number of rows.
func.func @main(%x: tensor<?x2xf32>) -> (tensor<?x3xf32>, index) {
  %w = arith.constant dense<[[1.0, 0.0, -1.0], [0.0, 2.0, -1.0]]> : tensor<2x3xf32>
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32
  %rows = tensor.dim %x, %c0 : tensor<?x2xf32>
  %empty = tensor.empty(%rows) : tensor<?x3xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<?x3xf32>) -> tensor<?x3xf32>
  %product = linalg.matmul ins(%x, %w : tensor<?x2xf32>, tensor<2x3xf32>) outs(%zeros : tensor<?x3xf32>) -> tensor<?x3xf32>
  %result = arith.maximumf %product, %zeros : tensor<?x3xf32>
  return %result, %rows : tensor<?x3xf32>, index
}
