// The programs differ for more than 32 elements.
func.func @main(%x: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %limit = arith.constant 32 : index
  %n = tensor.dim %x, %c0 : tensor<?xf32>
  %end = arith.minui %n, %limit : index
  %r = scf.for %i = %c0 to %end step %c1 iter_args(%t = %x) -> tensor<?xf32> {
    %v = tensor.extract %x[%i] : tensor<?xf32>
    %w = arith.negf %v : f32
    %u = tensor.insert %w into %t[%i] : tensor<?xf32>
    scf.yield %u : tensor<?xf32>
  }
  return %r : tensor<?xf32>
}
