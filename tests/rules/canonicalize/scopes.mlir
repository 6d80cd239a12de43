// FIRES: constant-within
// CHECK: [0] [3] [1]
// CHECK: [1] [3] [1]
func.func @main(%arg0: tensor<8xf32>, %arg1: i1) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = arith.addi %c1, %c2 : index
  %1 = scf.if %arg1 -> tensor<?xf32> {
    %2 = tensor.extract_slice %arg0[0] [%0] [1] : tensor<8xf32> to tensor<?xf32>
    scf.yield %2 : tensor<?xf32>
  } else {
    %3 = tensor.extract_slice %arg0[1] [%0] [1] : tensor<8xf32> to tensor<?xf32>
    scf.yield %3 : tensor<?xf32>
  }
  return %1 : tensor<?xf32>
}

// -----

// FIRES: static-within cast-within
// CHECK-NOT: tensor.cast
// CHECK: extract_slice %arg0[1]
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<2xf32>, %arg2: i1) -> tensor<2xf32> {
  %0 = tensor.cast %arg0 : tensor<4xf32> to tensor<?xf32>
  %1 = scf.if %arg2 -> tensor<2xf32> {
    %2 = tensor.extract_slice %0[1] [2] [1] : tensor<?xf32> to tensor<2xf32>
    scf.yield %2 : tensor<2xf32>
  } else {
    scf.yield %arg1 : tensor<2xf32>
  }
  return %1 : tensor<2xf32>
}

// -----

// FIRES: empty-within
// CHECK: linalg.fill
func.func @main(%arg0: index, %arg1: f32, %arg2: tensor<?xf32>, %arg3: i1) -> tensor<?xf32> {
  %0 = tensor.empty(%arg0) : tensor<?xf32>
  %1 = scf.if %arg3 -> tensor<?xf32> {
    %2 = linalg.fill ins(%arg1 : f32) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
    scf.yield %2 : tensor<?xf32>
  } else {
    scf.yield %arg2 : tensor<?xf32>
  }
  return %1 : tensor<?xf32>
}

// -----

// CHECK: return %arg0
func.func @main(%arg0: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %true = arith.constant true
  %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
  %1 = scf.if %true -> tensor<?xf32> {
    %2 = tensor.extract_slice %arg0[0] [%0] [1] : tensor<?xf32> to tensor<?xf32>
    scf.yield %2 : tensor<?xf32>
  } else {
    %3 = tensor.dim %arg0, %c0 : tensor<?xf32>
    %4 = tensor.empty(%3) : tensor<?xf32>
    %5 = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>],
                        iterator_types = ["parallel"]}
        ins(%arg0 : tensor<?xf32>) outs(%4 : tensor<?xf32>) {
    ^bb0(%a: f32, %out: f32):
      %r = arith.negf %a : f32
      linalg.yield %r : f32
    } -> tensor<?xf32>
    scf.yield %5 : tensor<?xf32>
  }
  return %1 : tensor<?xf32>
}

// -----

// What a cast requires in a branch is not true outside.
// CHECK: scf.if
// CHECK: tensor.dim %arg0
func.func @main(%arg0: tensor<?xf32>, %arg1: index) -> (f32, index) {
  %c0_0 = arith.constant 0.0 : f32
  %c12345 = arith.constant 12345 : index
  %c0 = arith.constant 0 : index
  %0 = arith.cmpi eq, %arg1, %c12345 : index
  %1 = scf.if %0 -> f32 {
    %2 = tensor.cast %arg0 : tensor<?xf32> to tensor<4xf32>
    %3 = tensor.extract %2[%c0] : tensor<4xf32>
    scf.yield %3 : f32
  } else {
    scf.yield %c0_0 : f32
  }
  %4 = tensor.dim %arg0, %c0 : tensor<?xf32>
  return %1, %4 : f32, index
}

// -----

// Neither the size nor the tensor is static.
// SILENT: constant-within static-within
// CHECK: scf.if
func.func @main(%a: tensor<?xf32>, %n: index, %cond: i1, %other: f32) -> f32 {
  %r = scf.if %cond -> f32 {
    %0 = tensor.extract %a[%n] : tensor<?xf32>
    scf.yield %0 : f32
  } else {
    scf.yield %other : f32
  }
  return %r : f32
}

// -----

// What a branch and the code after it both compute is computed once, as it is if that code comes first.
// COUNTS: math.exp=1
func.func @main(%c: i1, %x: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>) {
  %r = scf.if %c -> tensor<4xf32> {
    %a = math.exp %x : tensor<4xf32>
    scf.yield %a : tensor<4xf32>
  } else {
    scf.yield %x : tensor<4xf32>
  }
  %b = math.exp %x : tensor<4xf32>
  return %r, %b : tensor<4xf32>, tensor<4xf32>
}
