// The programs differ where x * 1024 overflows.
func.func @main(%x: tensor<64xf16>) -> tensor<64xf16> {
  %r = tensor.cast %x : tensor<64xf16> to tensor<64xf16>
  return %r : tensor<64xf16>
}
