// eqsat fuzz: {"seed": 113, "pipeline": true, "few_rules": true, "bufferize": true, "out_params": true}
#map = affine_map<(d0, d1) -> (d1, d0)>
#map1 = affine_map<(d0, d1) -> (d1)>
module {
  func.func @main(%arg0: tensor<1x1xi32>, %arg1: tensor<1xi32>) -> tensor<i32> {
    %0 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["reduction", "parallel"]} ins(%arg0 : tensor<1x1xi32>) outs(%arg1 : tensor<1xi32>) {
    ^bb0(%in: i32, %out: i32):
      linalg.yield %in : i32
    } -> tensor<1xi32>
    %collapsed = tensor.collapse_shape %0 [] : tensor<1xi32> into tensor<i32>
    return %collapsed : tensor<i32>
  }
}
