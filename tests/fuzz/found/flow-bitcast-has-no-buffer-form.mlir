// eqsat fuzz: {"seed": 91, "pipeline": true, "bufferize": true}
module {
  func.func @main(%arg0: tensor<3x2xi32>) -> tensor<2x3xi32> {
    %0 = flow.tensor.bitcast %arg0 : tensor<3x2xi32> -> tensor<2x3xi32>
    return %0 : tensor<2x3xi32>
  }
}
