// eqsat fuzz: {"seed": 186, "pipeline": true, "bufferize": true, "allow_unknown_ops": true}
module {
  func.func @main(%arg0: tensor<2x1x3xi8>) -> tensor<2xi8> {
    %extracted_slice = tensor.extract_slice %arg0[0, 0, 0] [2, 1, 2] [1, 1, 1] : tensor<2x1x3xi8> to tensor<2x1x2xi8>
    %0 = flow.tensor.reshape %extracted_slice : tensor<2x1x2xi8> -> tensor<2xi8>
    return %0 : tensor<2xi8>
  }
}
