// eqsat fuzz: {"seed": 140, "pipeline": true, "few_rules": true, "bufferize": true}
module {
  func.func private @callee23(%arg0: tensor<5x1x?xi32>, %arg1: index, %arg2: i32, %arg3: tensor<5x0x?xi32>) -> (tensor<5x1x?xi32>, tensor<5x1x?xi32>) {
    %c1 = arith.constant 1 : index
    %0 = tensor.empty(%c1) : tensor<5x1x?xi32>
    %c0 = arith.constant 0 : index
    %1 = arith.addi %arg1, %c0 : index
    %padded = tensor.pad %arg3 low[0, 0, 0] high[%1, 1, 0] {
    ^bb0(%arg4: index, %arg5: index, %arg6: index):
      tensor.yield %arg2 : i32
    } : tensor<5x0x?xi32> to tensor<5x1x?xi32>
    return %0, %padded : tensor<5x1x?xi32>, tensor<5x1x?xi32>
  }
  func.func @main(%arg0: tensor<5x1x?xi32> {fuzz.sizes = array<i64: 5, 1, 1>}, %arg1: tensor<5x1x?xi32> {fuzz.sizes = array<i64: 5, 1, 1>}, %arg2: index {fuzz.value = 0 : i64}, %arg3: index, %arg4: i1 {fuzz.value = 0 : i64}, %arg5: index {fuzz.value = 0 : i64}, %arg6: index, %arg7: i32 {fuzz.value = 1 : i64}) {
    %0:3 = scf.while (%arg8 = %arg5, %arg9 = %arg1, %arg10 = %arg0) : (index, tensor<5x1x?xi32>, tensor<5x1x?xi32>) -> (index, tensor<5x1x?xi32>, tensor<5x1x?xi32>) {
      scf.condition(%arg4) %arg8, %arg9, %arg10 : index, tensor<5x1x?xi32>, tensor<5x1x?xi32>
    } do {
    ^bb0(%arg8: index, %arg9: tensor<5x1x?xi32>, %arg10: tensor<5x1x?xi32>):
      %1 = tensor.empty(%arg6) : tensor<5x0x?xi32>
      %2:2 = func.call @callee23(%arg9, %arg2, %arg7, %1) : (tensor<5x1x?xi32>, index, i32, tensor<5x0x?xi32>) -> (tensor<5x1x?xi32>, tensor<5x1x?xi32>)
      scf.yield %arg3, %arg9, %2#0 : index, tensor<5x1x?xi32>, tensor<5x1x?xi32>
    }
    return
  }
}
