// eqsat fuzz: {"seed": 75, "pipeline": true, "bufferize": true}
module {
  func.func @main(%arg0: tensor<1x3x3x0x1x?xf64> {fuzz.sizes = array<i64: 1, 3, 3, 0, 1, 3>}, %arg1: tensor<1x3x1x0x?xf64> {fuzz.sizes = array<i64: 1, 3, 1, 0, 1>}, %arg2: index {fuzz.value = 0 : i64}) -> tensor<1x3x3x0x1x?xf64> {
    %c1 = arith.constant 1 : index
    %inserted_slice = tensor.insert_slice %arg1 into %arg0[0, %arg2, 2, %arg2, 0, 2] [1, 3, 1, 0, %c1, 1] [1, 1, 1, 2, 2, 1] : tensor<1x3x1x0x?xf64> into tensor<1x3x3x0x1x?xf64>
    return %inserted_slice : tensor<1x3x3x0x1x?xf64>
  }
}
