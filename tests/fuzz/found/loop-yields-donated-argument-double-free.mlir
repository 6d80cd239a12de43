// eqsat fuzz: {"seed": 189, "pipeline": true, "bufferize": true}
#map = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>
#map1 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2)>
module {
  func.func @main(%arg0: tensor<?x?x?x?x?xf64> {bufferization.writable = true, fuzz.sizes = array<i64: 1, 1, 2, 1, 1>}, %arg1: tensor<?x?x?xf64> {fuzz.sizes = array<i64: 1, 1, 2>}, %arg2: tensor<?x?x?xf64> {bufferization.writable = true, fuzz.sizes = array<i64: 1, 1, 2>}, %arg3: tensor<?xf64> {fuzz.sizes = array<i64: 1>}, %arg4: tensor<?xf64> {fuzz.sizes = array<i64: 1>}, %arg5: index {fuzz.value = 1 : i64}, %arg6: index {fuzz.value = 2 : i64}, %arg7: index {fuzz.value = 6 : i64}, %arg8: index {fuzz.value = 0 : i64}) -> (tensor<?x?x?xf64>, f64) {
    %0 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]} ins(%arg0 : tensor<?x?x?x?x?xf64>) outs(%arg1 : tensor<?x?x?xf64>) {
    ^bb0(%in: f64, %out: f64):
      linalg.yield %in : f64
    } -> tensor<?x?x?xf64>
    %1 = scf.for %arg9 = %arg8 to %arg7 step %arg6 iter_args(%arg10 = %0) -> (tensor<?x?x?xf64>) {
      scf.yield %arg2 : tensor<?x?x?xf64>
    }
    %dim = tensor.dim %0, %arg5 : tensor<?x?x?xf64>
    %inserted_slice = tensor.insert_slice %arg3 into %arg4[0] [%dim] [2] : tensor<?xf64> into tensor<?xf64>
    %2 = flow.tensor.load %inserted_slice[%arg8] : tensor<?xf64>{%dim}
    return %1, %2 : tensor<?x?x?xf64>, f64
  }
}
