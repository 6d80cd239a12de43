// eqsat fuzz: {"pipeline": true, "bufferize": true, "keep_signatures": true}
module {
  func.func @main(%arg0: i1, %arg1: tensor<2xf32>) -> tensor<2xf32> {
    %0 = tensor.empty() : tensor<2xf32>
    %1 = scf.if %arg0 -> (tensor<2xf32>) {
      scf.yield %arg1 : tensor<2xf32>
    } else {
      scf.yield %0 : tensor<2xf32>
    }
    return %1 : tensor<2xf32>
  }
}
