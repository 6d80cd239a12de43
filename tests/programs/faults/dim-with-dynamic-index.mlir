// A tensor.dim whose axis may be out of bounds stays in its loop.
// FLAGS:
// CHECK: scf.for
// CHECK: tensor.dim
func.func @main(%t: tensor<?x?xf32>, %wide: i32) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c8 = arith.constant 8 : index
  %big = arith.constant 1099511627776 : index
  %rows = tensor.dim %t, %c0 : tensor<?x?xf32>
  %axis = arith.addi %rows, %big : index
  %valid = arith.cmpi ult, %axis, %c2 : index
  %count = arith.select %valid, %c8, %c0 : index
  %sum = scf.for %i = %c0 to %count step %c1 iter_args(%s = %c0) -> index {
    %d = tensor.dim %t, %axis : tensor<?x?xf32>
    %n = arith.addi %s, %d : index
    scf.yield %n : index
  }
  return %sum : index
}

// -----

// A constant axis within the rank is always defined.
// FLAGS:
// CHECK: tensor.dim
// CHECK: scf.for
func.func @main(%t: tensor<?xf32>, %n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c3) -> index {
    %d = tensor.dim %t, %c0 : tensor<?xf32>
    %next = arith.muli %s, %d : index
    scf.yield %next : index
  }
  return %sum : index
}
