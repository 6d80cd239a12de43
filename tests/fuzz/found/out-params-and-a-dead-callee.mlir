// eqsat fuzz: {"seed": 47, "pipeline": true, "bufferize": true, "out_params": true}
module {
  func.func private @callee5(%arg0: tensor<?x4xf32>) -> tensor<?x4xf32> {
    return %arg0 : tensor<?x4xf32>
  }
  func.func @main(%arg0: tensor<?x4xf32> {fuzz.sizes = array<i64: 1, 4>}) {
    %false = arith.constant false
    %0:2 = scf.if %false -> (tensor<?x4xf32>, tensor<?x4xf32>) {
      %1 = func.call @callee5(%arg0) : (tensor<?x4xf32>) -> tensor<?x4xf32>
      scf.yield %arg0, %1 : tensor<?x4xf32>, tensor<?x4xf32>
    } else {
      scf.yield %arg0, %arg0 : tensor<?x4xf32>, tensor<?x4xf32>
    }
    return
  }
}
