// A concat with a part of negative size, in code that never runs, keeps a dynamic type.
// FLAGS:
// CHECK: tensor.concat {{.*}} -> tensor<?xi32>
func.func @main(%a: tensor<3xi32>, %n: index) -> tensor<?xi32> {
  %negative = arith.constant -2 : index
  %never = arith.cmpi eq, %n, %negative : index
  %r = scf.if %never -> tensor<?xi32> {
    %e = tensor.empty(%negative) : tensor<?xi32>
    %both = tensor.concat dim(0) %a, %e : (tensor<3xi32>, tensor<?xi32>) -> tensor<?xi32>
    scf.yield %both : tensor<?xi32>
  } else {
    %same = tensor.cast %a : tensor<3xi32> to tensor<?xi32>
    scf.yield %same : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}

// -----

// So does a pad by a negative amount.
// FLAGS:
// CHECK: tensor.pad
// CHECK: tensor<3xi32> to tensor<?xi32>
// CHECK: } else {
func.func @main(%a: tensor<3xi32>, %n: index, %x: i32) -> tensor<?xi32> {
  %negative = arith.constant -2 : index
  %never = arith.cmpi eq, %n, %negative : index
  %r = scf.if %never -> tensor<?xi32> {
    %padded = tensor.pad %a low[0] high[%negative] {
    ^bb0(%i: index):
      tensor.yield %x : i32
    } : tensor<3xi32> to tensor<?xi32>
    scf.yield %padded : tensor<?xi32>
  } else {
    %same = tensor.cast %a : tensor<3xi32> to tensor<?xi32>
    scf.yield %same : tensor<?xi32>
  }
  return %r : tensor<?xi32>
}
