// The type of a function constant cannot follow its function to memrefs.
// FLAGS: --bufferize --allow-unknown-ops
// ERROR: :6:8: error: func.constant refers to @g
func.func private @g(%a: tensor<4xf32>) -> tensor<4xf32> { return %a : tensor<4xf32> }
func.func @main(%a: tensor<4xf32>) -> tensor<4xf32> {
  %f = func.constant @g : (tensor<4xf32>) -> tensor<4xf32>
  %r = func.call_indirect %f(%a) : (tensor<4xf32>) -> tensor<4xf32>
  return %r : tensor<4xf32>
}
