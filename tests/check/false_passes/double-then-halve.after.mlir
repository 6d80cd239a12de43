// The programs differ where x * 1024 overflows.
func.func @main(%x: tensor<64xf16>) -> tensor<64xf16> {
  %k = arith.constant dense<1024.0> : tensor<64xf16>
  %d = arith.mulf %x, %k : tensor<64xf16>
  %r = arith.divf %d, %k : tensor<64xf16>
  return %r : tensor<64xf16>
}
