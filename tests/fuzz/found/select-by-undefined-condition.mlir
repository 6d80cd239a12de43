// eqsat fuzz: {"pipeline": true, "few_rules": true, "bufferize": true}
func.func @main(%v0: f32, %v2: tensor<1xf32>) -> (tensor<1xf32>) {
%v1 = "arith.fptosi"(%v0)  : (f32) -> i1
%v3 = "arith.select"(%v1, %v2, %v2)  : (i1, tensor<1xf32>, tensor<1xf32>) -> tensor<1xf32>
return %v3 : tensor<1xf32>
}
