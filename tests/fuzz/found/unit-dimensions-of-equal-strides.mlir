// eqsat fuzz: {"seed": 163, "pipeline": true, "bufferize": true}
module {
  func.func @main(%arg0: tensor<1x1x1x1xi32>, %arg1: tensor<1x1x1xi32>) -> tensor<1x1x1x1xi32> {
    %inserted_slice = tensor.insert_slice %arg1 into %arg0[0, 0, 0, 0] [1, 1, 1, 1] [1, 2, 1, 1] : tensor<1x1x1xi32> into tensor<1x1x1x1xi32>
    return %inserted_slice : tensor<1x1x1x1xi32>
  }
}
