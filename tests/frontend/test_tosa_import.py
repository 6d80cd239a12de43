import numpy as np
import torch
from torch.nn import functional

import eqsat

CLASSIFIER = """
func.func @main(%image: tensor<1x8x8x3xf32>, %filter: tensor<4x3x3x3xf32>, %bias: tensor<4xf32>,
                %weights: tensor<1x64x5xf32>) -> (tensor<1x1x5xf32>, tensor<1x1xi32>) {
  %zero = "tosa.const"() <{values = dense<0.0> : tensor<1xf32>}> : () -> tensor<1xf32>
  %shape = "tosa.const_shape"() <{values = dense<[1, 1, 64]> : tensor<3xindex>}> : () -> !tosa.shape<3>
  %convolved = "tosa.conv2d"(%image, %filter, %bias, %zero, %zero)
      <{acc_type = f32, dilation = array<i64: 1, 1>, pad = array<i64: 1, 1, 1, 1>, stride = array<i64: 1, 1>}>
      : (tensor<1x8x8x3xf32>, tensor<4x3x3x3xf32>, tensor<4xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x8x8x4xf32>
  %clamped = "tosa.clamp"(%convolved) <{min_val = 0.0 : f32, max_val = 6.0 : f32}>
      : (tensor<1x8x8x4xf32>) -> tensor<1x8x8x4xf32>
  %pooled = "tosa.max_pool2d"(%clamped)
      <{kernel = array<i64: 2, 2>, pad = array<i64: 0, 0, 0, 0>, stride = array<i64: 2, 2>}>
      : (tensor<1x8x8x4xf32>) -> tensor<1x4x4x4xf32>
  %features = "tosa.reshape"(%pooled, %shape) : (tensor<1x4x4x4xf32>, !tosa.shape<3>) -> tensor<1x1x64xf32>
  %logits = "tosa.matmul"(%features, %weights, %zero, %zero)
      : (tensor<1x1x64xf32>, tensor<1x64x5xf32>, tensor<1xf32>, tensor<1xf32>) -> tensor<1x1x5xf32>
  %label = "tosa.argmax"(%logits) <{axis = 2 : i32}> : (tensor<1x1x5xf32>) -> tensor<1x1xi32>
  return %logits, %label : tensor<1x1x5xf32>, tensor<1x1xi32>
}
"""


def test_convolutional_classifier():
    torch.manual_seed(0)
    image, filters, bias, weights = map(torch.randn, [(1, 8, 8, 3), (4, 3, 3, 3), (4,), (1, 64, 5)])
    convolved = functional.conv2d(image.permute(0, 3, 1, 2), filters.permute(0, 3, 1, 2), bias, padding=1)
    expected = functional.max_pool2d(functional.relu6(convolved), 2).permute(0, 2, 3, 1).reshape(1, 1, 64) @ weights
    logits, label = eqsat.compile(CLASSIFIER, eqsat.Options(threads=1))(image, filters, bias, weights)
    np.testing.assert_allclose(logits, expected, atol=1e-4)
    assert label.item() == expected.argmax().item()
