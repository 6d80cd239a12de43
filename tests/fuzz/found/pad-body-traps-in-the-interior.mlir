// eqsat fuzz: {"seed": 140, "pipeline": true, "few_rules": true, "bufferize": true}
module {
  func.func @main(%arg0: tensor<2x1x1xi32, "blocked">, %arg1: i32) -> tensor<2x1x1xi32, "blocked"> {
    %padded = tensor.pad %arg0 low[0, 0, 0] high[0, 0, 0] {
    ^bb0(%arg2: index, %arg3: index, %arg4: index):
      %0 = arith.divui %arg1, %arg1 : i32
      tensor.yield %0 : i32
    } : tensor<2x1x1xi32, "blocked"> to tensor<2x1x1xi32, "blocked">
    return %padded : tensor<2x1x1xi32, "blocked">
  }
}
