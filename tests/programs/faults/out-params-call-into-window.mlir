// The result is %a with -%b in the elements 1 and 3.
// FLAGS: --bufferize --out-params
// COUNTS: bufferize.result=2
func.func @negate(%x: tensor<2xf32>) -> tensor<2xf32> {
  %n = arith.negf %x : tensor<2xf32>
  return %n : tensor<2xf32>
}
func.func @main(%a: tensor<4xf32>, %b: tensor<2xf32>) -> tensor<4xf32> {
  %n = call @negate(%b) : (tensor<2xf32>) -> tensor<2xf32>
  %r = tensor.insert_slice %n into %a[1] [2] [2] : tensor<2xf32> into tensor<4xf32>
  return %r : tensor<4xf32>
}

// -----

// A declaration has the signature of its separately compiled definition.
// FLAGS: --bufferize --out-params
// NOT-RUN: a declaration
// CHECK: @external(memref<4xi32> {bufferization.access = "read"}, memref<4xi32> {bufferize.result, test.name = "t"}) -> i32
// CHECK: call @external(%arg0, %arg1)
func.func private @external(tensor<4xi32> {bufferization.access = "read"}) -> (tensor<4xi32> {test.name = "t"}, i32)
func.func @main(%a: tensor<4xi32>) -> tensor<4xi32> {
  %r:2 = func.call @external(%a) {res_attrs = [{test.name = "t"}, {}]} : (tensor<4xi32>) -> (tensor<4xi32>, i32)
  return %r#0 : tensor<4xi32>
}
