// `structured` has to drop the unused result before fusion, and to remove the copy after it.
#rows = affine_map<(i, j) -> (i, j)>
#columns = affine_map<(i, j) -> (j, i)>
func.func @main(%x: tensor<8x16xf32>) -> tensor<8x16xf32> {
  %e0 = tensor.empty() : tensor<16x8xf32>
  %e1 = tensor.empty() : tensor<8x16xf32>
  %both:2 = linalg.generic {indexing_maps = [#rows, #columns, #rows], iterator_types = ["parallel", "parallel"]}
      ins(%x : tensor<8x16xf32>) outs(%e0, %e1 : tensor<16x8xf32>, tensor<8x16xf32>) {
  ^bb0(%a: f32, %out0: f32, %out1: f32):
    %n = arith.negf %a : f32
    linalg.yield %a, %n : f32, f32
  } -> (tensor<16x8xf32>, tensor<8x16xf32>)
  %r = linalg.transpose ins(%both#0 : tensor<16x8xf32>) outs(%e1 : tensor<8x16xf32>) permutation = [1, 0]
  return %r : tensor<8x16xf32>
}
