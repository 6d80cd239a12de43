// eqsat fuzz: {"seed": 27, "pipeline": true, "few_rules": true, "bufferize": true, "keep_signatures": true}
func.func private @callee0(%v1: tensor<?x?xf32>, %v2: tensor<2x0xf32>, %v4: tensor<2x0xf32>, %v7: f32, %v9: tensor<0x0xf32>) -> (tensor<?x?xf32>, tensor<?x?xf32>, f32) {
%v3 = tensor.cast %v2 : tensor<2x0xf32> to tensor<?x?xf32>
%v5 = tensor.cast %v4 : tensor<2x0xf32> to tensor<?x?xf32>
%v6 = "math.fma"(%v3, %v3, %v5)  : (tensor<?x?xf32>, tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
%v8 = linalg.fill ins(%v7 : f32) outs(%v6 : tensor<?x?xf32>) -> tensor<?x?xf32>
%v10 = tensor.insert_slice %v9 into %v8[0, 0] [0, 0] [1, 1] : tensor<0x0xf32> into tensor<?x?xf32>
return %v6, %v10, %v7 : tensor<?x?xf32>, tensor<?x?xf32>, f32
}
func.func @main(%v11: tensor<?x?xf32> {fuzz.sizes = array<i64: 2, 0>, bufferization.writable = true}, %v12: tensor<?x?x1x1xf32> {fuzz.sizes = array<i64: 2, 0, 1, 1>}, %v13: tensor<?x?xf32> {fuzz.sizes = array<i64: 2, 0>, bufferization.writable = true}, %v19: tensor<2x0xf32> {bufferization.writable = true}, %v20: tensor<2x0xf32>, %v21: f32, %v22: tensor<0x0xf32>, %v28: index {fuzz.value = 0}, %v29: index {fuzz.value = 1}, %v30: index {fuzz.value = 2}, %v37: i1 {fuzz.value = 1}, %v38: tensor<2x0xf32> {bufferization.writable = true}) -> (tensor<?x?xf32>, tensor<2x0xf32>, tensor<2x0xf32>, tensor<2x0xf32>) {
%v17 = linalg.generic {indexing_maps = [affine_map<(d0, d1, d2, d3) -> (d0, d1, d2, d3)>, affine_map<(d0, d1, d2, d3) -> (d0, d1)>], iterator_types = ["parallel", "parallel", "reduction", "reduction"]} ins(%v12 : tensor<?x?x1x1xf32>) outs(%v13 : tensor<?x?xf32>) attrs = {lowering_config = 1} {
^bb0(%v14: f32, %v15: f32):
%v16 = arith.addf %v14, %v15 : f32
linalg.yield %v16 : f32
} -> (tensor<?x?xf32>)
%v18 = "arith.mulf"(%v11, %v17)  : (tensor<?x?xf32>, tensor<?x?xf32>) -> tensor<?x?xf32>
%v23 = linalg.fill ins(%v21 : f32) outs(%v22 : tensor<0x0xf32>) -> tensor<0x0xf32>
%v24, %v25, %v26 = func.call @callee0(%v18, %v19, %v20, %v21, %v23) : (tensor<?x?xf32>, tensor<2x0xf32>, tensor<2x0xf32>, f32, tensor<0x0xf32>) -> (tensor<?x?xf32>, tensor<?x?xf32>, f32)
%v27 = tensor.insert_slice %v23 into %v24[2, 0] [0, 0] [1, 1] : tensor<0x0xf32> into tensor<?x?xf32>
%v39, %v40 = scf.for %v31 = %v28 to %v29 step %v30 iter_args(%v32 = %v20, %v33 = %v19) -> (tensor<2x0xf32>, tensor<2x0xf32>) {
%v34 = tensor.empty() : tensor<2x0x1x2xf32>
%v35 = tensor.empty() : tensor<2x0xf32>
%v36 = linalg.unpack %v34 outer_dims_perm = [0, 1] inner_dims_pos = [0, 1] inner_tiles = [1, 2] into %v35 : tensor<2x0x1x2xf32> -> tensor<2x0xf32>
cf.assert %v37, "holds"
scf.yield %v36, %v38 : tensor<2x0xf32>, tensor<2x0xf32>
}
return %v27, %v39, %v38, %v20 : tensor<?x?xf32>, tensor<2x0xf32>, tensor<2x0xf32>, tensor<2x0xf32>
}
