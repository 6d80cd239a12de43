// eqsat fuzz: {"seed": 186, "pipeline": true, "few_rules": true, "allow_unknown_ops": true}
module {
  func.func @main(%arg0: tensor<1x1x2xi32>, %arg1: tensor<1x1xi32>) -> tensor<1x1xi32> {
    %0 = scf.forall (%arg2) in (0) shared_outs(%arg3 = %arg1) -> (tensor<1x1xi32>) {
      %1 = flow.tensor.reshape %arg0 : tensor<1x1x2xi32> -> tensor<1x1xi32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %1 into %arg3[0, %arg2] [1, 1] [1, 1] : tensor<1x1xi32> into tensor<1x1xi32>
      }
    }
    return %0 : tensor<1x1xi32>
  }
}
