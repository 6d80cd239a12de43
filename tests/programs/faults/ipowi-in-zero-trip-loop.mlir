// 0 to a negative power is undefined, so the power stays in its loop.
// FLAGS:
// CHECK: scf.for
// CHECK: math.ipowi
func.func @main(%n: i32) -> i32 {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %minus_one = arith.constant -1 : i32
  %base = arith.andi %n, %c1 : i32
  %sum = scf.for %i = %c0 to %base step %c1 iter_args(%partial = %c0) -> i32 : i32 {
    %power = math.ipowi %base, %minus_one : i32
    %next = arith.addi %partial, %power : i32
    scf.yield %next : i32
  }
  return %sum : i32
}

// -----

// Of two invariant ops, only the one that is always defined leaves the loop.
// FLAGS:
// CHECK: index.mul
// CHECK: scf.for
// CHECK: index.remu
func.func @main(%n: index, %x: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %sum = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c3) -> index {
    %square = index.mul %x, %x
    %remainder = index.remu %square, %n
    %next = arith.addi %s, %remainder : index
    scf.yield %next : index
  }
  return %sum : index
}

// -----

// An op that MLIR reports to have no effects is merged with its equal, though eqsat has no rule for it.
// FLAGS:
// NOT-RUN: vector.shuffle
// COUNTS: vector.shuffle=1
func.func @main(%v: vector<2xf32>) -> (vector<2xf32>, vector<2xf32>) {
  %a = vector.shuffle %v, %v [1, 2] : vector<2xf32>, vector<2xf32>
  %b = vector.shuffle %v, %v [1, 2] : vector<2xf32>, vector<2xf32>
  %unused = vector.shuffle %v, %v [0, 3] : vector<2xf32>, vector<2xf32>
  return %a, %b : vector<2xf32>, vector<2xf32>
}
