// eqsat fuzz: {"seed": 146, "pipeline": true, "bufferize": true, "allow_unknown_ops": true}
module {
  func.func @main(%arg0: tensor<3x4x2x3x?xf16> {fuzz.sizes = array<i64: 3, 4, 2, 3, 3>}, %arg1: tensor<4x2x1x?xf16> {fuzz.sizes = array<i64: 4, 2, 1, 3>}) -> tensor<3x4x2x3x?xf16> {
    %c3 = arith.constant 3 : index
    %inserted_slice = tensor.insert_slice %arg1 into %arg0[2, 0, 0, 0, 0] [1, 4, 2, 1, %c3] [1, 1, 1, 1, 1] : tensor<4x2x1x?xf16> into tensor<3x4x2x3x?xf16>
    return %inserted_slice : tensor<3x4x2x3x?xf16>
  }
}
