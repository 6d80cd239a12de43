// eqsat fuzz: {"seed": 231, "pipeline": true, "bufferize": true}
module {
  func.func @main(%arg0: tensor<?xf32> {fuzz.sizes = array<i64: 4>}, %arg1: tensor<?xf32, "other"> {fuzz.sizes = array<i64: 4>}, %arg2: tensor<?xf32> {fuzz.sizes = array<i64: 4>}, %arg3: index {fuzz.value = 0 : i64}, %arg4: index {fuzz.value = 4 : i64}) -> tensor<?xf32> {
    %inserted_slice = tensor.insert_slice %arg1 into %arg2[%arg3] [%arg4] [0] : tensor<?xf32, "other"> into tensor<?xf32>
    %inserted_slice_0 = tensor.insert_slice %inserted_slice into %arg0[%arg3] [%arg4] [0] : tensor<?xf32> into tensor<?xf32>
    return %inserted_slice_0 : tensor<?xf32>
  }
}
