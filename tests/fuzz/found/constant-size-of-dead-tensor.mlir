// eqsat fuzz: {}
func.func @main(%other: tensor<0x?xf32> {fuzz.sizes = array<i64: 0, 0>}, %taken: i1 {fuzz.value = 0},
                %size: index {fuzz.value = 0}) -> tensor<0x?xf32> {
  %result = scf.if %taken -> tensor<0x?xf32> {
    %empty = tensor.empty(%size) : tensor<?xf32>
    %negative = arith.constant -2 : index
    %expanded = tensor.expand_shape %empty [[0, 1]] output_shape [0, %negative] : tensor<?xf32> into tensor<0x?xf32>
    scf.yield %expanded : tensor<0x?xf32>
  } else {
    scf.yield %other : tensor<0x?xf32>
  }
  return %result : tensor<0x?xf32>
}
