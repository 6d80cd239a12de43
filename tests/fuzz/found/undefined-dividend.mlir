// eqsat fuzz: {"seed": 57, "pipeline": true, "few_rules": true, "bufferize": true}
module {
  func.func @main(%arg0: index {fuzz.value = 0 : i64}, %arg1: index {fuzz.value = 2 : i64}, %arg2: index {fuzz.value = 1 : i64}, %arg3: tensor<2x2xi32>, %arg4: i32, %arg5: tensor<2x2xi32>, %arg6: index {fuzz.value = 0 : i64}) -> tensor<2x2xi32> {
    %0:2 = scf.for %arg7 = %arg0 to %arg1 step %arg2 iter_args(%arg8 = %arg3, %arg9 = %arg3) -> (tensor<2x2xi32>, tensor<2x2xi32>) {
      %2 = tensor.empty() : tensor<2x2xi32>
      %inserted = tensor.insert %arg4 into %2[%arg0, %arg6] : tensor<2x2xi32>
      scf.yield %inserted, %inserted : tensor<2x2xi32>, tensor<2x2xi32>
    }
    %1 = arith.ceildivsi %0#0, %arg5 : tensor<2x2xi32>
    return %1 : tensor<2x2xi32>
  }
}
