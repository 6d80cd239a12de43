func.func @main(%x: tensor<8xcomplex<f32>>) -> (tensor<8xcomplex<f32>>, tensor<8xf32>) {
  %once = "dsp.conjugate"(%x) : (tensor<8xcomplex<f32>>) -> tensor<8xcomplex<f32>>
  %twice = "dsp.conjugate"(%once) : (tensor<8xcomplex<f32>>) -> tensor<8xcomplex<f32>>
  %size = "dsp.magnitude"(%once) {decibels} : (tensor<8xcomplex<f32>>) -> tensor<8xf32>
  return %twice, %size : tensor<8xcomplex<f32>>, tensor<8xf32>
}
