// eqsat fuzz: {}
// IndexError in _name (eqsat/kernels/builder.py): `len(draft.operands) == 2` also holds for two outputs and no input, then reads draft.inputs[0].
func.func @main(%a: tensor<2xi32>, %b: tensor<2xi32>, %c: tensor<2xi32>) -> tensor<2xi32> {
  %m = linalg.map { arith.andi } ins(%a, %c : tensor<2xi32>, tensor<2xi32>) outs(%a : tensor<2xi32>)
  %x, %y = linalg.generic {indexing_maps = [affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>, affine_map<(d0) -> (d0)>], iterator_types = ["parallel"]} ins(%m, %m : tensor<2xi32>, tensor<2xi32>) outs(%b, %b : tensor<2xi32>, tensor<2xi32>) {
  ^bb0(%p: i32, %q: i32, %r: i32, %s: i32):
    linalg.yield %r, %r : i32, i32
  } -> (tensor<2xi32>, tensor<2xi32>)
  return %y : tensor<2xi32>
}
