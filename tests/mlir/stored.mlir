// The source of stored-3.11.mlirbc. Its ops and its i1 constant are encoded differently in MLIR 24's bytecode.
func.func @main(%x: tensor<12xf32>, %i: index, %j: index) -> (tensor<12xf32>, f32, i1) {
  %mask = arith.constant dense<[true, false, false, true, true, false, true, false, false, false, true, true]> : tensor<12xi1>
  %empty = tensor.empty() : tensor<12xf32>
  %sum = linalg.add ins(%x, %x : tensor<12xf32>, tensor<12xf32>) outs(%empty : tensor<12xf32>) -> tensor<12xf32>
  %selected = arith.select %mask, %sum, %x : tensor<12xi1>, tensor<12xf32>
  %first = arith.constant 0 : index
  %element = tensor.extract %x[%first] : tensor<12xf32>
  %square = arith.mulf %element, %element fastmath<contract> : f32
  %less = index.cmp ult(%i, %j)
  return %selected, %square, %less : tensor<12xf32>, f32, i1
}
