// eqsat fuzz: {"pipeline": true, "bufferize": true}
module {
  func.func @main(%arg0: tensor<?x?x?xf32> {fuzz.sizes = array<i64: 2, 2, 2>}) -> tensor<*xf32> {
    %0 = tensor.bitcast %arg0 : tensor<?x?x?xf32> to tensor<*xf32>
    return %0 : tensor<*xf32>
  }
}
