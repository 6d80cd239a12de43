// eqsat fuzz: {"seed": 26, "pipeline": true, "bufferize": true}
#map = affine_map<(d0, d1, d2) -> (d0, d2, d1)>
#map1 = affine_map<(d0, d1, d2) -> (d0, d2)>
module {
  func.func @main(%arg0: tensor<0x?x?xi32> {fuzz.sizes = array<i64: 0, 4, 1>}, %arg1: tensor<0x4xi32>, %arg2: tensor<?x?x2x1xi32> {fuzz.sizes = array<i64: 0, 2, 2, 1>}, %arg3: tensor<i32>, %arg4: i32 {fuzz.value = 1 : i64}, %arg5: index {fuzz.value = 1 : i64}, %arg6: index {fuzz.value = 2 : i64}, %arg7: index {fuzz.value = 0 : i64}) -> tensor<?x?xi32> {
    %cast = tensor.cast %arg1 : tensor<0x4xi32> to tensor<?x?xi32>
    %0 = linalg.generic {indexing_maps = [#map, #map1], iterator_types = ["parallel", "reduction", "parallel"]} ins(%arg0 : tensor<0x?x?xi32>) outs(%cast : tensor<?x?xi32>) {
    ^bb0(%in: i32, %out: i32):
      linalg.yield %in : i32
    } -> tensor<?x?xi32>
    %1:3 = scf.for %arg8 = %arg7 to %arg6 step %arg5 iter_args(%arg9 = %0, %arg10 = %arg4, %arg11 = %arg3) -> (tensor<?x?xi32>, i32, tensor<i32>) {
      %unpack = linalg.unpack %arg2 inner_dims_pos = [1, 0] inner_tiles = [2, 1] into %cast : tensor<?x?x2x1xi32> -> tensor<?x?xi32>
      scf.yield %unpack, %arg10, %arg11 : tensor<?x?xi32>, i32, tensor<i32>
    }
    return %1#0 : tensor<?x?xi32>
  }
}
