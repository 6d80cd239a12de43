// eqsat fuzz: {"seed": 250, "pipeline": true, "few_rules": true, "bufferize": true}
module {
  func.func @main(%arg0: tensor<f64>) -> tensor<1xf64> {
    %extracted_slice = tensor.extract_slice %arg0[] [] [] : tensor<f64> to tensor<f64>
    %expanded = tensor.expand_shape %extracted_slice [] output_shape [1] : tensor<f64> into tensor<1xf64>
    return %expanded : tensor<1xf64>
  }
}
