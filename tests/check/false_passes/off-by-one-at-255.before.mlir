// The programs differ at 255.
func.func @main(%x: tensor<16xi32>) -> tensor<16xi1> {
  %k = arith.constant dense<255> : tensor<16xi32>
  %r = arith.cmpi slt, %x, %k : tensor<16xi32>
  return %r : tensor<16xi1>
}
