// eqsat fuzz: {"seed": 196, "pipeline": true, "few_rules": true, "bufferize": true, "keep_signatures": true}
#map = affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>
#map1 = affine_map<(d0, d1, d2, d3) -> (d1, d3, d0, d2)>
module {
  func.func @main(%arg0: i1, %arg1: tensor<2x2x2x3xi32> {bufferization.writable = true}, %arg2: i32, %arg3: i32 {fuzz.value = 3 : i64}, %arg4: i32, %arg5: tensor<2x2x2x3xi32>) -> tensor<2x2x2x3xi32> {
    %0:3 = scf.if %arg0 -> (tensor<2x2x2x3xi32>, tensor<2x2x2x3xi32>, i32) {
      %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} ins(%arg5 : tensor<2x2x2x3xi32>) outs(%arg1 : tensor<2x2x2x3xi32>) {
      ^bb0(%in: i32, %out: i32):
        linalg.yield %out : i32
      } -> tensor<2x2x2x3xi32>
      scf.yield %1, %1, %arg4 : tensor<2x2x2x3xi32>, tensor<2x2x2x3xi32>, i32
    } else {
      %1 = linalg.generic {indexing_maps = [#map1], iterator_types = ["parallel", "parallel", "parallel", "parallel"]} outs(%arg1 : tensor<2x2x2x3xi32>) {
      ^bb0(%out: i32):
        linalg.yield %arg2 : i32
      } -> tensor<2x2x2x3xi32>
      scf.yield %1, %arg1, %arg3 : tensor<2x2x2x3xi32>, tensor<2x2x2x3xi32>, i32
    }
    return %0#0 : tensor<2x2x2x3xi32>
  }
}
