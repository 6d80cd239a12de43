// eqsat fuzz: {"seed": 61, "pipeline": true, "bufferize": true}
func.func @main(%v0: i1 {fuzz.value = 0}, %v3: tensor<3xi32, "blocked">) -> (tensor<3xi32, "blocked">) {
%v8 = scf.if %v0 -> (tensor<3xi32, "blocked">) {
%v1 = arith.constant 0 : i32
%v2 = arith.constant -1 : index
%v5 = tensor.pad %v3 low[0] high[%v2] {
^bb0(%v4: index):

tensor.yield %v1 : i32
} : tensor<3xi32, "blocked"> to tensor<?xi32, "blocked">
%v7 = tensor.pad %v5 low[0] high[0] {
^bb0(%v6: index):

tensor.yield %v1 : i32
} : tensor<?xi32, "blocked"> to tensor<3xi32, "blocked">
scf.yield %v7 : tensor<3xi32, "blocked">
} else {
scf.yield %v3 : tensor<3xi32, "blocked">
}
return %v8 : tensor<3xi32, "blocked">
}
