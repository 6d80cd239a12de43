// eqsat fuzz: {"seed": 45}
module {
  func.func @main(%arg0: i1 {fuzz.value = 0 : i64}, %arg1: tensor<2x2x3xi8>, %arg2: index {fuzz.value = 2 : i64}, %arg3: tensor<4x?xi8> {fuzz.sizes = array<i64: 4, 2>}, %arg4: index, %arg5: tensor<3xindex>) -> tensor<4x?xi8> {
    %0 = scf.if %arg0 -> (tensor<4x?xi8>) {
      %reshape = tensor.reshape %arg1(%arg5) : (tensor<2x2x3xi8>, tensor<3xindex>) -> tensor<2x2x?xi8>
      %from_elements = tensor.from_elements %arg4, %arg2 : tensor<2xindex>
      %reshape_0 = tensor.reshape %reshape(%from_elements) : (tensor<2x2x?xi8>, tensor<2xindex>) -> tensor<4x?xi8>
      scf.yield %reshape_0 : tensor<4x?xi8>
    } else {
      scf.yield %arg3 : tensor<4x?xi8>
    }
    return %0 : tensor<4x?xi8>
  }
}
