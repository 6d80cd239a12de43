// The f64 views, and the arena, are aligned to 8 bytes.
// FLAGS: --bufferize --alignment 1
// NOT-RUN: a declaration
// CHECK: memref.alloc() {alignment = 8 : i64} : memref<6152xi8>
// CHECK: arith.constant 4104 : index
func.func private @consume(tensor<4099xi8> {bufferization.access = "read"}, tensor<256xf64> {bufferization.access = "read"})
func.func @main(%a: i8, %b: f64, %c: i8, %d: f64) {
  %0 = tensor.splat %a : tensor<4099xi8>
  %1 = tensor.splat %b : tensor<256xf64>
  func.call @consume(%0, %1) : (tensor<4099xi8>, tensor<256xf64>) -> ()
  %2 = tensor.splat %c : tensor<4099xi8>
  %3 = tensor.splat %d : tensor<256xf64>
  func.call @consume(%2, %3) : (tensor<4099xi8>, tensor<256xf64>) -> ()
  return
}

// -----

// FLAGS: --bufferize --alignment 1
// CHECK: memref.global {{.*}} {alignment = 8 : i64}
func.func @main(%i: index) -> f64 {
  %table = arith.constant dense<[1.0, 2.0]> : tensor<2xf64>
  %r = tensor.extract %table[%i] : tensor<2xf64>
  return %r : f64
}
