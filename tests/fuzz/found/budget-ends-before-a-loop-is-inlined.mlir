// eqsat fuzz: {"seed": 221, "pipeline": true}
#map = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2, d3, d4)>
#map1 = affine_map<(d0, d1, d2, d3, d4) -> (d1, d0, d2, d4, d3)>
#map2 = affine_map<(d0, d1, d2, d3, d4) -> (d0, d1, d2)>
module {
  func.func private @callee28(%arg0: tensor<?x?x?x?x?xi64>, %arg1: tensor<?x?x?x?x?xi64>, %arg2: index, %arg3: i64, %arg4: tensor<2x1x2x2x1xi64>, %arg5: tensor<2x2x1x1x2xi64>, %arg6: tensor<?x?x?x?x?xi32>, %arg7: tensor<?x?x?x?x?xi32>) -> (tensor<?x?x?x?x?xi64>, tensor<?x?x?x?x?xi32>, tensor<?x?x?x?x?xi32>) {
    %c0 = arith.constant 0 : index
    %c1 = arith.constant 1 : index
    %c2 = arith.constant 2 : index
    %0:2 = scf.for %arg8 = %c0 to %c1 step %c2 iter_args(%arg9 = %arg1, %arg10 = %arg0) -> (tensor<?x?x?x?x?xi64>, tensor<?x?x?x?x?xi64>) {
      %c1_0 = arith.constant 1 : index
      %c0_1 = arith.constant 0 : index
      %dim = tensor.dim %arg9, %c0_1 : tensor<?x?x?x?x?xi64>
      %c1_2 = arith.constant 1 : index
      %2 = arith.subi %dim, %c1_2 : index
      %extracted_slice = tensor.extract_slice %arg9[1, 0, 0, 0, 0] [%2, %c2, %c1_0, %c1_0, %c2] [1, 1, 1, 1, 1] : tensor<?x?x?x?x?xi64> to tensor<?x?x?x?x?xi64>
      %c0_3 = arith.constant 0 : index
      %3 = linalg.fill ins(%arg3 : i64) outs(%arg10 : tensor<?x?x?x?x?xi64>) -> tensor<?x?x?x?x?xi64>
      %4 = linalg.fill ins(%arg3 : i64) outs(%arg0 : tensor<?x?x?x?x?xi64>) -> tensor<?x?x?x?x?xi64>
      %5:3 = scf.while (%arg11 = %c0_3, %arg12 = %3, %arg13 = %4) : (index, tensor<?x?x?x?x?xi64>, tensor<?x?x?x?x?xi64>) -> (index, tensor<?x?x?x?x?xi64>, tensor<?x?x?x?x?xi64>) {
        %6 = arith.cmpi slt, %arg11, %arg2 : index
        scf.condition(%6) %arg11, %arg0, %arg12 : index, tensor<?x?x?x?x?xi64>, tensor<?x?x?x?x?xi64>
      } do {
      ^bb0(%arg11: index, %arg12: tensor<?x?x?x?x?xi64>, %arg13: tensor<?x?x?x?x?xi64>):
        %cast = tensor.cast %arg4 : tensor<2x1x2x2x1xi64> to tensor<?x?x?x?x?xi64>
        %transposed = linalg.transpose ins(%cast : tensor<?x?x?x?x?xi64>) outs(%arg0 : tensor<?x?x?x?x?xi64>) permutation = [2, 3, 4, 1, 0] 
        %cast_4 = tensor.cast %arg5 : tensor<2x2x1x1x2xi64> to tensor<?x?x?x?x?xi64>
        scf.yield %arg11, %transposed, %cast_4 : index, tensor<?x?x?x?x?xi64>, tensor<?x?x?x?x?xi64>
      }
      scf.yield %extracted_slice, %5#1 : tensor<?x?x?x?x?xi64>, tensor<?x?x?x?x?xi64>
    }
    %1 = linalg.generic {indexing_maps = [#map, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%arg6 : tensor<?x?x?x?x?xi32>) outs(%arg6 : tensor<?x?x?x?x?xi32>) {
    ^bb0(%in: i32, %out: i32):
      linalg.yield %in : i32
    } -> tensor<?x?x?x?x?xi32>
    return %0#0, %1, %arg7 : tensor<?x?x?x?x?xi64>, tensor<?x?x?x?x?xi32>, tensor<?x?x?x?x?xi32>
  }
  func.func @main(%arg0: index {fuzz.value = 1 : i64}, %arg1: index {fuzz.value = 0 : i64}, %arg2: index {fuzz.value = 1 : i64}, %arg3: tensor<?x?x?x?x?xi1> {fuzz.sizes = array<i64: 2, 1, 2, 1, 1>}, %arg4: tensor<?x?x?x?xi1> {fuzz.sizes = array<i64: 1, 2, 1, 1>}, %arg5: tensor<?x?x?x?x?xi1> {fuzz.sizes = array<i64: 1, 2, 2, 1, 1>}, %arg6: tensor<?x?x?x?x?xi32> {fuzz.sizes = array<i64: 2, 1, 2, 1, 1>}, %arg7: tensor<?x?x?x?x?xi32> {fuzz.sizes = array<i64: 2, 1, 2, 1, 1>}, %arg8: i32, %arg9: tensor<?x?x?x?xi32> {fuzz.sizes = array<i64: 1, 0, 1, 1>}, %arg10: index {fuzz.value = 2 : i64}, %arg11: tensor<?x?x?x?x?xi64> {fuzz.sizes = array<i64: 2, 2, 1, 1, 2>}, %arg12: tensor<?x?x?x?x?xi64> {fuzz.sizes = array<i64: 3, 2, 1, 1, 2>}, %arg13: i64, %arg14: tensor<2x1x2x2x1xi1>, %arg15: tensor<2x1x2x2x1xi64>, %arg16: tensor<2x2x1x1x2xi64>, %arg17: tensor<?x?x?x?x?xi64> {fuzz.sizes = array<i64: 1, 1, 1, 1, 2>}, %arg18: tensor<?x?x?x?x?xi64> {fuzz.sizes = array<i64: 2, 2, 1, 2, 1>}, %arg19: tensor<?x?x?xi64> {fuzz.sizes = array<i64: 2, 2, 1>}, %arg20: index {fuzz.value = 3 : i64}, %arg21: i32 {fuzz.value = 2 : i64}, %arg22: i32 {fuzz.value = 7 : i64}, %arg23: i1 {fuzz.value = 1 : i64}) -> tensor<?x?x?xi64> {
    %c1 = arith.constant 1 : index
    %0:2 = scf.if %arg23 -> (tensor<?x?x?x?x?xi1>, tensor<?x?x?x?x?xi1>) {
      %broadcasted = linalg.broadcast ins(%arg4 : tensor<?x?x?x?xi1>) outs(%arg3 : tensor<?x?x?x?x?xi1>) dimensions = [0] 
      scf.yield %arg3, %broadcasted : tensor<?x?x?x?x?xi1>, tensor<?x?x?x?x?xi1>
    } else {
      %8 = linalg.generic {indexing_maps = [#map1, #map], iterator_types = ["parallel", "parallel", "parallel", "parallel", "parallel"]} ins(%arg5 : tensor<?x?x?x?x?xi1>) outs(%arg3 : tensor<?x?x?x?x?xi1>) {
      ^bb0(%in: i1, %out: i1):
        linalg.yield %in : i1
      } -> tensor<?x?x?x?x?xi1>
      scf.yield %8, %8 : tensor<?x?x?x?x?xi1>, tensor<?x?x?x?x?xi1>
    }
    %1 = linalg.fill ins(%arg22 : i32) outs(%arg7 : tensor<?x?x?x?x?xi32>) -> tensor<?x?x?x?x?xi32>
    %2 = arith.select %0#0, %arg6, %1 : tensor<?x?x?x?x?xi1>, tensor<?x?x?x?x?xi32>
    %3 = linalg.fill ins(%arg21 : i32) outs(%arg9 : tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32>
    %4 = linalg.fill ins(%arg8 : i32) outs(%3 : tensor<?x?x?x?xi32>) -> tensor<?x?x?x?xi32>
    %inserted_slice = tensor.insert_slice %4 into %2[%arg1, 0, 1, 0, 0] [%arg0, %arg1, 1, %arg2, %c1] [%c1, 1, 1, 2, 2] : tensor<?x?x?x?xi32> into tensor<?x?x?x?x?xi32>
    %5 = arith.select %arg14, %arg15, %arg15 : tensor<2x1x2x2x1xi1>, tensor<2x1x2x2x1xi64>
    %6:3 = call @callee28(%arg11, %arg12, %arg20, %arg13, %5, %arg16, %inserted_slice, %inserted_slice) : (tensor<?x?x?x?x?xi64>, tensor<?x?x?x?x?xi64>, index, i64, tensor<2x1x2x2x1xi64>, tensor<2x2x1x1x2xi64>, tensor<?x?x?x?x?xi32>, tensor<?x?x?x?x?xi32>) -> (tensor<?x?x?x?x?xi64>, tensor<?x?x?x?x?xi32>, tensor<?x?x?x?x?xi32>)
    %inserted_slice_0 = tensor.insert_slice %arg17 into %6#0[1, %arg2, 0, 0, %arg1] [%c1, %c1, %arg0, %arg2, %arg10] [1, 1, 1, %arg10, 1] : tensor<?x?x?x?x?xi64> into tensor<?x?x?x?x?xi64>
    %7 = linalg.generic {indexing_maps = [#map1, #map, #map, #map2], iterator_types = ["parallel", "parallel", "parallel", "reduction", "reduction"]} ins(%inserted_slice_0, %arg18, %arg18 : tensor<?x?x?x?x?xi64>, tensor<?x?x?x?x?xi64>, tensor<?x?x?x?x?xi64>) outs(%arg19 : tensor<?x?x?xi64>) {
    ^bb0(%in: i64, %in_1: i64, %in_2: i64, %out: i64):
      linalg.yield %in : i64
    } -> tensor<?x?x?xi64>
    return %7 : tensor<?x?x?xi64>
  }
}
