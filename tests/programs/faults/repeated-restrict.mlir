// The two ops share one to_tensor.
// FLAGS: --bufferize --allow-unknown-ops
// NOT-RUN: flow.tensor.trace
// COUNTS: bufferization.to_tensor=1 memref.copy=0
func.func @main(%a: tensor<4xf32>) {
  flow.tensor.trace "first" = [%a : tensor<4xf32>]
  flow.tensor.trace "second" = [%a : tensor<4xf32>]
  return
}

// -----

// Overlapping windows cannot both be `restrict`, so one is copied.
// FLAGS: --bufferize --allow-unknown-ops
// NOT-RUN: flow.tensor.trace
// COUNTS: bufferization.to_tensor=2 memref.copy=1
func.func @main(%a: tensor<4xi32>) {
  %part = tensor.extract_slice %a[1] [2] [1] : tensor<4xi32> to tensor<2xi32>
  flow.tensor.trace "part" = [%part : tensor<2xi32>]
  flow.tensor.trace "whole" = [%a : tensor<4xi32>]
  return
}

// -----

// A buffer that has been wrapped is neither overwritten and wrapped again, nor reused.
// FLAGS: --bufferize --allow-unknown-ops
// NOT-RUN: flow.tensor.trace
// COUNTS: bufferization.to_tensor=3 memref.view=0
func.func @main(%a: tensor<4xi32>, %x: i32, %i: index) {
  %first = arith.muli %a, %a : tensor<4xi32>
  flow.tensor.trace "first" = [%first : tensor<4xi32>]
  %second = tensor.insert %x into %first[%i] : tensor<4xi32>
  flow.tensor.trace "second" = [%second : tensor<4xi32>]
  %third = arith.addi %a, %a : tensor<4xi32>
  flow.tensor.trace "third" = [%third : tensor<4xi32>]
  return
}
