// eqsat fuzz: {}
module {
  func.func @main(%arg0: tensor<?x?x1xf32> {fuzz.sizes = array<i64: 1, 1, 1>}) -> tensor<?x?xf32> {
    %c1 = arith.constant 1 : index
    %0 = tensor.empty(%c1, %c1) : tensor<?x?xf32>
    %reduced = linalg.reduce ins(%arg0 : tensor<?x?x1xf32>) outs(%0 : tensor<?x?xf32>) dimensions = [2] 
      (%in: f32, %init: f32) {
        linalg.yield %init : f32
      }
    return %reduced : tensor<?x?xf32>
  }
}
