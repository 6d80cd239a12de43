// eqsat fuzz: {"seed": 150, "pipeline": true, "few_rules": true, "bufferize": true}
module {
  func.func @main(%arg0: tensor<1x0xf32>, %arg1: i1) -> tensor<1x0xf32> {
    %cst = arith.constant 1.000000e+00 : f32
    %0 = scf.if %arg1 -> (tensor<1x0xf32>) {
      scf.yield %arg0 : tensor<1x0xf32>
    } else {
      %c1 = arith.constant 1 : index
      %dim = tensor.dim %arg0, %c1 : tensor<1x0xf32>
      %padded = tensor.pad %arg0 low[0, %dim] high[0, 0] {
      ^bb0(%arg2: index, %arg3: index):
        tensor.yield %cst : f32
      } : tensor<1x0xf32> to tensor<1x0xf32>
      scf.yield %padded : tensor<1x0xf32>
    }
    return %0 : tensor<1x0xf32>
  }
}
