// The producer can fuse only once `structured` has dropped its unused result.
#id = affine_map<(i) -> (i)>
func.func @main(%x: tensor<128xf32>) -> tensor<128xf32> {
  %e = tensor.empty() : tensor<128xf32>
  %both:2 = linalg.generic {indexing_maps = [#id, #id, #id], iterator_types = ["parallel"]}
      ins(%x : tensor<128xf32>) outs(%e, %e : tensor<128xf32>, tensor<128xf32>) {
  ^bb0(%a: f32, %out0: f32, %out1: f32):
    %n = arith.negf %a : f32
    %s = arith.mulf %a, %a : f32
    linalg.yield %n, %s : f32, f32
  } -> (tensor<128xf32>, tensor<128xf32>)
  %r = linalg.sqrt ins(%both#1 : tensor<128xf32>) outs(%e : tensor<128xf32>) -> tensor<128xf32>
  return %r : tensor<128xf32>
}
