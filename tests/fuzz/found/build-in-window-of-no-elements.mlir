// eqsat fuzz: {"pipeline": true, "bufferize": true}
module {
  func.func @main(%arg0: tensor<3x0xf32>, %arg1: tensor<0x?xf32> {fuzz.sizes = array<i64: 0, 0>}, %arg2: f32, %arg3: index {fuzz.value = 0 : i64}) -> tensor<3x0xf32> {
    %padded = tensor.pad %arg1 low[0, 0] high[1, 0] {
    ^bb0(%arg4: index, %arg5: index):
      tensor.yield %arg2 : f32
    } : tensor<0x?xf32> to tensor<1x?xf32>
    %inserted_slice = tensor.insert_slice %padded into %arg0[0, %arg3] [1, %arg3] [1, 1] : tensor<1x?xf32> into tensor<3x0xf32>
    return %inserted_slice : tensor<3x0xf32>
  }
}
