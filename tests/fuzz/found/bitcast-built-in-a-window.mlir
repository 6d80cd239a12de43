// eqsat fuzz: {"seed": 41, "pipeline": true, "few_rules": true, "bufferize": true, "allow_unknown_ops": true}
module {
  func.func @main(%arg0: tensor<3x3xf32>) -> tensor<3x3xf32> {
    %0 = scf.forall (%arg1) in (3) shared_outs(%arg2 = %arg0) -> (tensor<3x3xf32>) {
      %extracted_slice = tensor.extract_slice %arg2[%arg1, 0] [1, 3] [1, 1] : tensor<3x3xf32> to tensor<1x3xf32>
      %1 = flow.tensor.bitcast %extracted_slice : tensor<1x3xf32> -> tensor<1x3xf32>
      scf.forall.in_parallel {
        tensor.parallel_insert_slice %1 into %arg2[%arg1, 0] [1, 3] [1, 1] : tensor<1x3xf32> into tensor<3x3xf32>
      }
    }
    return %0 : tensor<3x3xf32>
  }
}
