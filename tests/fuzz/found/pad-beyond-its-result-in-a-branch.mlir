// eqsat fuzz: {"seed": 238, "pipeline": true, "few_rules": true, "bufferize": true}
module {
  func.func @main(%arg0: i1, %arg1: tensor<0x1x1x0xf16>, %arg2: tensor<1x1x1x0xf16>) -> tensor<1x1x1x0xf16> {
    %0:2 = scf.if %arg0 -> (tensor<1x1x1x0xf16>, tensor<1x1x1x0xf16>) {
      %c5 = arith.constant 5 : index
      %padded = tensor.pad %arg1 low[%c5, 0, 0, 0] high[0, 0, 0, 0] {
      ^bb0(%arg3: index, %arg4: index, %arg5: index, %arg6: index):
        %1 = arith.index_cast %arg3 : index to i64
        %2 = arith.sitofp %1 : i64 to f16
        tensor.yield %2 : f16
      } : tensor<0x1x1x0xf16> to tensor<1x1x1x0xf16>
      scf.yield %padded, %padded : tensor<1x1x1x0xf16>, tensor<1x1x1x0xf16>
    } else {
      scf.yield %arg2, %arg2 : tensor<1x1x1x0xf16>, tensor<1x1x1x0xf16>
    }
    return %0#1 : tensor<1x1x1x0xf16>
  }
}
