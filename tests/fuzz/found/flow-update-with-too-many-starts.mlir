// eqsat fuzz: {"pipeline": true, "bufferize": true, "allow_unknown_ops": true}
func.func @main(%c: i1 {fuzz.value = 0}, %x: tensor<4xf32>, %part: tensor<2xf32>, %i: index) -> tensor<4xf32> {
  %r = scf.if %c -> tensor<4xf32> {
    %updated = flow.tensor.update %part, %x[%i, %i] : tensor<2xf32> -> %x as tensor<4xf32>
    scf.yield %updated : tensor<4xf32>
  } else {
    scf.yield %x : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}
