// A complex<i4> takes 2 bytes, so two live tensors take 1024.
// NOT-RUN: complex integers
// CHECK: memref.alloc() {{.*}}: memref<1024xi8>
func.func @last(%a: tensor<256xcomplex<i4>>, %b: tensor<256xcomplex<i4>>) -> i32 {
  %index = arith.constant 200 : index
  %element = tensor.extract %a[%index] : tensor<256xcomplex<i4>>
  %pair = builtin.unrealized_conversion_cast %element : complex<i4> to !llvm.struct<(i4, i4)>
  %real = llvm.extractvalue %pair[0] : !llvm.struct<(i4, i4)>
  %wide = arith.extui %real : i4 to i32
  return %wide : i32
}
func.func @run(%one: complex<i4>, %five: complex<i4>, %six: complex<i4>) -> i32 {
  %a = tensor.splat %one : tensor<256xcomplex<i4>>
  %b = tensor.splat %five : tensor<256xcomplex<i4>>
  %first = func.call @last(%a, %b) : (tensor<256xcomplex<i4>>, tensor<256xcomplex<i4>>) -> i32
  %c = tensor.splat %six : tensor<256xcomplex<i4>>
  %second = func.call @last(%a, %c) : (tensor<256xcomplex<i4>>, tensor<256xcomplex<i4>>) -> i32
  %sum = arith.addi %first, %second : i32
  return %sum : i32
}
func.func @main() -> i32 {
  %one = complex.constant [1 : i4, 1 : i4] : complex<i4>
  %five = complex.constant [5 : i4, 5 : i4] : complex<i4>
  %six = complex.constant [6 : i4, 6 : i4] : complex<i4>
  %sum = func.call @run(%one, %five, %six) : (complex<i4>, complex<i4>, complex<i4>) -> i32
  return %sum : i32
}
