// eqsat fuzz: {"seed": 36, "pipeline": true}
#map = affine_map<(d0, d1, d2) -> ()>
#map1 = affine_map<(d0, d1, d2) -> (d0, d1, d2)>
module {
  func.func @main(%arg0: tensor<2x2x2xindex>, %arg1: index {fuzz.value = 0 : i64}, %arg2: index {fuzz.value = 0 : i64}) -> index {
    %0 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel"]} ins(%arg1 : index) outs(%arg0 : tensor<2x2x2xindex>) {
    ^bb0(%in: index, %out: index):
      linalg.yield %in : index
    } -> tensor<2x2x2xindex>
    %extracted = tensor.extract %0[%arg2, %arg2, %arg1] : tensor<2x2x2xindex>
    return %extracted : index
  }
}
