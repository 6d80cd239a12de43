// eqsat fuzz: {"seed": 245, "alone": "constant-branch"}
module {
  func.func @main(%arg0: i1 {fuzz.value = 0 : i64}, %arg1: tensor<3x?x2x0x0xi32> {fuzz.sizes = array<i64: 3, 0, 2, 0, 0>}, %arg2: tensor<1x?x2x0x?xi32> {fuzz.sizes = array<i64: 1, 0, 2, 0, 0>}, %arg3: tensor<3x0x2x0x0xi32>, %arg4: index, %arg5: index) -> tensor<3x0x2x0x0xi32> {
    %0 = scf.if %arg0 -> (tensor<3x0x2x0x0xi32>) {
      %true = arith.constant true
      %1 = scf.if %true -> (tensor<3x0x2x0x0xi32>) {
        %inserted_slice = tensor.insert_slice %arg2 into %arg1[0, 0, 0, %arg4, %arg5] [1, %arg5, 2, 0, %arg5] [1, 1, 1, 1, 1] : tensor<1x?x2x0x?xi32> into tensor<3x?x2x0x0xi32>
        %cast = tensor.cast %inserted_slice : tensor<3x?x2x0x0xi32> to tensor<3x0x2x0x0xi32>
        scf.yield %cast : tensor<3x0x2x0x0xi32>
      } else {
        scf.yield %arg3 : tensor<3x0x2x0x0xi32>
      }
      scf.yield %1 : tensor<3x0x2x0x0xi32>
    } else {
      scf.yield %arg3 : tensor<3x0x2x0x0xi32>
    }
    return %0 : tensor<3x0x2x0x0xi32>
  }
}
