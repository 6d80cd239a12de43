// eqsat fuzz: {"seed": 32, "pipeline": true, "few_rules": true, "bufferize": true}
module {
  func.func @main(%arg0: tensor<1x6xf32>, %arg1: tensor<4x6xf32>) -> tensor<4x6xi32> {
    %cst = arith.constant dense<0.000000e+00> : tensor<4x1xf32>
    %0 = linalg.matmul ins(%cst, %arg0 : tensor<4x1xf32>, tensor<1x6xf32>) outs(%arg1 : tensor<4x6xf32>) -> tensor<4x6xf32>
    %1 = tensor.bitcast %0 : tensor<4x6xf32> to tensor<4x6xi32>
    return %1 : tensor<4x6xi32>
  }
}
