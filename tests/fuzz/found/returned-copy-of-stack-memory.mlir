// eqsat fuzz: {"pipeline": true}
module {
  func.func @main(%arg0: i1, %arg1: tensor<f32>, %arg2: tensor<f32>, %arg3: tensor<f32>) -> tensor<f32> {
    %alloca = memref.alloca() : memref<f32>
    cf.cond_br %arg0, ^bb1, ^bb2
  ^bb1:  // pred: ^bb0
    cf.br ^bb3(%arg3 : tensor<f32>)
  ^bb2:  // pred: ^bb0
    cf.br ^bb3(%arg2 : tensor<f32>)
  ^bb3(%0: tensor<f32>):  // 2 preds: ^bb1, ^bb2
    %1 = bufferization.to_tensor %alloca restrict : memref<f32> to tensor<f32>
    %2 = linalg.copy ins(%1 : tensor<f32>) outs(%arg1 : tensor<f32>) -> tensor<f32>
    return %2 : tensor<f32>
  }
}
