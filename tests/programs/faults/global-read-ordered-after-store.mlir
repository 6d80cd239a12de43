// The global is reduced before it is updated, so the result is 20.
// FLAGS: --bufferize --allow-unknown-ops
// NOT-RUN: ml_program
// CHECK: linalg.reduce
// CHECK: ml_program.global_store
ml_program.global private mutable @state(dense<5> : tensor<4xi32>) : tensor<4xi32>
func.func @main() -> i32 {
  %c0 = arith.constant 0 : index
  %one = arith.constant 1 : i32
  %previous = ml_program.global_load @state : tensor<4xi32>
  %zero = arith.constant dense<0> : tensor<i32>
  %sum = linalg.reduce { arith.addi } ins(%previous : tensor<4xi32>) outs(%zero : tensor<i32>) dimensions = [0]
  %updated = tensor.insert %one into %previous[%c0] : tensor<4xi32>
  ml_program.global_store @state = %updated : tensor<4xi32>
  %total = tensor.extract %sum[] : tensor<i32>
  return %total : i32
}

// -----

// The reader of a global is not fused into an op below the store.
// FLAGS:
// CHECK: arith.muli
// CHECK: util.global.store
// CHECK: arith.addi
util.global private mutable @state = dense<5> : tensor<4xi32>
func.func @main(%a: tensor<4xi32>) -> tensor<4xi32> {
  %old = util.global.load @state : tensor<4xi32>
  %e = tensor.empty() : tensor<4xi32>
  %square = linalg.map { arith.muli } ins(%old, %old : tensor<4xi32>, tensor<4xi32>) outs(%e : tensor<4xi32>)
  util.global.store %a, @state : tensor<4xi32>
  %r = linalg.map { arith.addi } ins(%square, %a : tensor<4xi32>, tensor<4xi32>) outs(%e : tensor<4xi32>)
  return %r : tensor<4xi32>
}

// -----

// A loaded value that outlives the store is copied before it.
// FLAGS: --bufferize --allow-unknown-ops
// CHECK: memref.copy
// CHECK: util.global.store
util.global private mutable @state = dense<5> : tensor<4xi32>
func.func @main(%a: tensor<4xi32>) -> tensor<4xi32> {
  %old = util.global.load @state : tensor<4xi32>
  util.global.store %a, @state : tensor<4xi32>
  return %old : tensor<4xi32>
}
