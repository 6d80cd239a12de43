// eqsat fuzz: {"seed": 43}
module {
  func.func @main(%arg0: tensor<?x?xf32> {fuzz.sizes = array<i64: 2, 2>}) -> tensor<?x2xf32, "blocked"> {
    %cast = tensor.cast %arg0 : tensor<?x?xf32> to tensor<*xf32>
    %cast_0 = tensor.cast %cast : tensor<*xf32> to tensor<?x2xf32, "blocked">
    return %cast_0 : tensor<?x2xf32, "blocked">
  }
}
