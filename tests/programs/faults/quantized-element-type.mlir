// A memref cannot hold this element type.
// ERROR: :4:1: error: cannot bufferize: !quant.uniform
!quantized = !quant.uniform<i8:f32, 0.25>
func.func @main(%weights: tensor<8x!quantized>) -> tensor<4x!quantized> {
  %half = tensor.extract_slice %weights[0] [4] [1] : tensor<8x!quantized> to tensor<4x!quantized>
  return %half : tensor<4x!quantized>
}
