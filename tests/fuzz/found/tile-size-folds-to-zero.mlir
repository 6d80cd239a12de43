// eqsat fuzz: {"pipeline": true}
func.func @main(%c: i1 {fuzz.value = 0}, %z: tensor<0xf32>, %x: tensor<?xf32>, %out: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %r = scf.if %c -> tensor<?x?xf32> {
    %tile = tensor.dim %z, %c0 : tensor<0xf32>
    %packed = linalg.pack %x inner_dims_pos = [0] inner_tiles = [%tile] into %out : tensor<?xf32> -> tensor<?x?xf32>
    scf.yield %packed : tensor<?x?xf32>
  } else {
    scf.yield %out : tensor<?x?xf32>
  }
  return %r : tensor<?x?xf32>
}
