// The out parameter receives -%a.
// FLAGS: --bufferize --out-params
// COUNTS: memref.alloc=0 memref.copy=0
func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  cf.br ^exit
^exit:
  %r = arith.negf %a : tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// Each of two returns, one of them after a loop, writes the out parameter.
func.func @main(%a: tensor<4xi32>, %n: index) -> tensor<4xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %skip = arith.cmpi eq, %n, %c3 : index
  cf.cond_br %skip, ^early, ^loop(%a, %c0 : tensor<4xi32>, index)
^early:
  return %a : tensor<4xi32>
^loop(%t: tensor<4xi32>, %i: index):
  %next = arith.addi %t, %a : tensor<4xi32>
  %j = arith.addi %i, %c1 : index
  %more = arith.cmpi ult, %j, %c3 : index
  cf.cond_br %more, ^loop(%next, %j : tensor<4xi32>, index), ^exit
^exit:
  return %next : tensor<4xi32>
}
