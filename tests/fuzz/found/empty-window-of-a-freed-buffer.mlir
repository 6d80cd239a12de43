// eqsat fuzz: {"seed": 110, "pipeline": true, "few_rules": true, "bufferize": true}
module {
  func.func @main(%arg0: tensor<0x1xf32> {bufferization.writable = true}, %arg1: tensor<?x?xf32> {bufferization.writable = true, fuzz.sizes = array<i64: 1, 2>}, %arg2: index {fuzz.value = 1 : i64}, %arg3: index {fuzz.value = 2 : i64}, %arg4: index {fuzz.value = 0 : i64}, %arg5: index {fuzz.value = 0 : i64}, %arg6: f32, %arg7: index {fuzz.value = 1 : i64}, %arg8: index {fuzz.value = 0 : i64}, %arg9: index {fuzz.value = 0 : i64}, %arg10: index {fuzz.value = 1 : i64}) -> (tensor<?x?xf32>, f32) {
    %c0 = arith.constant 0 : index
    %padded = tensor.pad %arg0 low[1, %arg7] high[%arg8, %arg9] {
    ^bb0(%arg11: index, %arg12: index):
      tensor.yield %arg6 : f32
    } : tensor<0x1xf32> to tensor<?x?xf32>
    %extracted_slice = tensor.extract_slice %padded[0, 0] [%arg10, %c0] [1, %arg10] : tensor<?x?xf32> to tensor<?x?xf32>
    %0 = scf.for %arg11 = %arg4 to %arg3 step %arg2 iter_args(%arg12 = %padded) -> (tensor<?x?xf32>) {
      scf.yield %arg1 : tensor<?x?xf32>
    }
    %extracted = tensor.extract %0[%arg5, %arg5] : tensor<?x?xf32>
    return %extracted_slice, %extracted : tensor<?x?xf32>, f32
  }
}
