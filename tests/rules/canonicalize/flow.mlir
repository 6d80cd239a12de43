// FIRES: static-flow-empty
// CHECK: flow.tensor.empty : tensor<2x?xf32>{%arg0}
func.func @main(%arg0: index) -> tensor<?x?xf32> {
  %c2 = arith.constant 2 : index
  %0 = flow.tensor.empty : tensor<?x?xf32>{%c2, %arg0}
  return %0 : tensor<?x?xf32>
}

// -----

// FIRES: static-flow-splat
// CHECK: flow.tensor.splat %arg0 : tensor<2xf32>
func.func @main(%arg0: f32) -> tensor<?xf32> {
  %c2 = arith.constant 2 : index
  %0 = flow.tensor.splat %arg0 : tensor<?xf32>{%c2}
  return %0 : tensor<?xf32>
}

// -----

// FIRES: flow-update-of-widened flow-update-into-widened
// CHECK: flow.tensor.update %arg0, %arg1
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<4xf32>) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %0 = tensor.cast %arg0 : tensor<2xf32> to tensor<?xf32>
  %1 = tensor.cast %arg1 : tensor<4xf32> to tensor<?xf32>
  %2 = tensor.dim %0, %c0 : tensor<?xf32>
  %3 = tensor.dim %1, %c0 : tensor<?xf32>
  %4 = flow.tensor.update %0, %1[%c1] : tensor<?xf32>{%2} -> %1 as tensor<?xf32>{%3}
  return %4 : tensor<?xf32>
}

// -----

// FIRES: hollow-is-flow-empty
// CHECK-NOT: flow.tensor.{{reshape|clone|slice}}
// CHECK: return
func.func @main(%arg0: tensor<0x2xf32>, %arg1: tensor<4xf32>) -> (tensor<6xf32>, tensor<0x2xf32>, tensor<0xf32>) {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %0 = flow.tensor.empty : tensor<2x3xf32>
  %1 = flow.tensor.reshape %0 : tensor<2x3xf32> -> tensor<6xf32>
  %2 = flow.tensor.clone %arg0 : tensor<0x2xf32>
  %3 = flow.tensor.slice %arg1[%c1 for %c0] : tensor<4xf32> -> tensor<0xf32>
  return %1, %2, %3 : tensor<6xf32>, tensor<0x2xf32>, tensor<0xf32>
}

// -----

// FIRES: uniform-is-flow-splat
// SILENT: uniform-is-fill
// CHECK: flow.tensor.splat %arg0 : tensor<2xf32>
// CHECK-NOT: flow.tensor
func.func @main(%arg0: f32) -> tensor<2xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = flow.tensor.splat %arg0 : tensor<2x3xf32>
  %1 = flow.tensor.reshape %0 : tensor<2x3xf32> -> tensor<6xf32>
  %2 = flow.tensor.slice %1[%c1 for %c2] : tensor<6xf32> -> tensor<2xf32>
  return %2 : tensor<2xf32>
}

// -----

// FIRES: flow-identity-reshape
// CHECK: return %arg0
func.func @main(%arg0: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?x2xf32>
  %1 = tensor.dim %arg0, %c0 : tensor<?x2xf32>
  %2 = flow.tensor.reshape %arg0 : tensor<?x2xf32>{%1} -> tensor<?x2xf32>{%0}
  return %2 : tensor<?x2xf32>
}

// -----

// The sizes are swapped.
// SILENT: flow-identity-reshape
// CHECK: flow.tensor.reshape
func.func @main(%arg0: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c1 = arith.constant 1 : index
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %arg0, %c1 : tensor<?x?xf32>
  %1 = tensor.dim %arg0, %c0 : tensor<?x?xf32>
  %2 = tensor.dim %arg0, %c0 : tensor<?x?xf32>
  %3 = tensor.dim %arg0, %c1 : tensor<?x?xf32>
  %4 = flow.tensor.reshape %arg0 : tensor<?x?xf32>{%2, %3} -> tensor<?x?xf32>{%0, %1}
  return %4 : tensor<?x?xf32>
}

// -----

// The element type changes.
// SILENT: flow-identity-reshape
// CHECK: flow.tensor.bitcast
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xi32> {
  %0 = flow.tensor.bitcast %arg0 : tensor<4xf32> -> tensor<4xi32>
  return %0 : tensor<4xi32>
}

// -----

// FIRES: flow-reshape-chain
// SILENT: flow-bitcast-chain
// CHECK: flow.tensor.reshape %arg0
func.func @main(%arg0: tensor<4xi32>) -> tensor<2x2xi32> {
  %0 = flow.tensor.bitcast %arg0 : tensor<4xi32> -> tensor<8xi16>
  %1 = flow.tensor.bitcast %0 : tensor<8xi16> -> tensor<2x2xi32>
  return %1 : tensor<2x2xi32>
}

// -----

// FIRES: flow-bitcast-chain
// SILENT: flow-reshape-chain
// CHECK: flow.tensor.bitcast %arg0 {{.*}} -> tensor<2x4xi16>
func.func @main(%arg0: tensor<4xi32>) -> tensor<2x4xi16> {
  %0 = flow.tensor.bitcast %arg0 : tensor<4xi32> -> tensor<8xi16>
  %1 = flow.tensor.reshape %0 : tensor<8xi16> -> tensor<2x4xi16>
  return %1 : tensor<2x4xi16>
}

// -----

// FIRES: flow-clone-of-clone
// CHECK: flow.tensor.clone %arg0
// CHECK-NOT: flow.tensor.clone
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = flow.tensor.clone %arg0 : tensor<4xf32>
  %1 = flow.tensor.clone %0 : tensor<4xf32>
  return %1 : tensor<4xf32>
}

// -----

// FIRES: flow-part-of-list
// CHECK: arith.constant {{.*}} tensor<2x1xi32>
// CHECK-NOT: flow.tensor
func.func @main() -> tensor<2x1xi32> {
  %0 = arith.constant dense<[1, 2]> : tensor<2xi32>
  %1 = flow.tensor.reshape %0 : tensor<2xi32> -> tensor<2x1xi32>
  return %1 : tensor<2x1xi32>
}

// -----

// FIRES: slice-of-list insert-slice-into-list insert-into-list
// CHECK: dense<[8, 9, 7]>
// CHECK-NOT: flow.tensor
func.func @main() -> tensor<3xi32> {
  %c7_i32 = arith.constant 7 : i32
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %0 = arith.constant dense<[8, 9]> : tensor<2xi32>
  %1 = arith.constant dense<[1, 2, 3, 4]> : tensor<4xi32>
  %2 = flow.tensor.update %0, %1[%c1] : tensor<2xi32> -> %1 as tensor<4xi32>
  %3 = flow.tensor.store %c7_i32, %2[%c3] : tensor<4xi32>
  %4 = flow.tensor.slice %3[%c1 for %c3] : tensor<4xi32> -> tensor<3xi32>
  return %4 : tensor<3xi32>
}

// -----

// FIRES: element-of-same-insert
// CHECK: return %arg0
func.func @main(%arg0: f32, %arg1: tensor<4xf32>, %arg2: index) -> f32 {
  %0 = flow.tensor.store %arg0, %arg1[%arg2] : tensor<4xf32>
  %1 = flow.tensor.load %0[%arg2] : tensor<4xf32>
  return %1 : f32
}

// -----

// FIRES: flow-whole-slice
// CHECK: return %arg0
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %c4 = arith.constant 4 : index
  %0 = flow.tensor.slice %arg0[%c0 for %c4] : tensor<4xf32> -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// SILENT: flow-whole-slice
// CHECK: flow.tensor.slice
func.func @main(%arg0: tensor<?xf32>, %arg1: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
  %1 = flow.tensor.slice %arg0[%c0 for %arg1] : tensor<?xf32>{%0} -> tensor<?xf32>{%arg1}
  return %1 : tensor<?xf32>
}

// -----

// FIRES: flow-slice-of-update
// CHECK: return %arg0
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<8xf32>, %arg2: index) -> tensor<2xf32> {
  %c2 = arith.constant 2 : index
  %0 = flow.tensor.update %arg0, %arg1[%arg2] : tensor<2xf32> -> %arg1 as tensor<8xf32>
  %1 = flow.tensor.slice %0[%arg2 for %c2] : tensor<8xf32> -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// SILENT: flow-slice-of-update
// CHECK: flow.tensor.update
func.func @main(%arg0: tensor<2xf32>, %arg1: tensor<8xf32>) -> tensor<2xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = flow.tensor.update %arg0, %arg1[%c1] : tensor<2xf32> -> %arg1 as tensor<8xf32>
  %1 = flow.tensor.slice %0[%c2 for %c2] : tensor<8xf32> -> tensor<2xf32>
  return %1 : tensor<2xf32>
}

// -----

// FIRES: flow-whole-update
// CHECK: return %arg0
func.func @main(%arg0: tensor<4xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %0 = flow.tensor.update %arg0, %arg1[%c0] : tensor<4xf32> -> %arg1 as tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// The target may be longer.
// SILENT: flow-whole-update
// CHECK: flow.tensor.update
func.func @main(%arg0: tensor<?xf32>, %arg1: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
  %1 = tensor.dim %arg1, %c0 : tensor<?xf32>
  %2 = flow.tensor.update %arg0, %arg1[%c0] : tensor<?xf32>{%0} -> %arg1 as tensor<?xf32>{%1}
  return %2 : tensor<?xf32>
}

// -----

// FIRES: flow-update-of-nothing
// CHECK: return %arg1
func.func @main(%arg0: tensor<0xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %0 = flow.tensor.update %arg0, %arg1[%c0] : tensor<0xf32> -> %arg1 as tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// FIRES: flow-repeated-transfer
// CHECK: flow.tensor.transfer
// CHECK-NOT: flow.tensor.transfer
func.func @main(%arg0: tensor<4xf32>) -> tensor<2x2xf32> {
  %0 = flow.tensor.transfer %arg0 : tensor<4xf32> to "here"
  %1 = flow.tensor.reshape %0 : tensor<4xf32> -> tensor<2x2xf32>
  %2 = flow.tensor.transfer %1 : tensor<2x2xf32> to "here"
  return %2 : tensor<2x2xf32>
}

// -----

// The targets differ.
// SILENT: flow-repeated-transfer
// CHECK: "here"
// CHECK: "there"
func.func @main(%arg0: tensor<4xf32>) -> tensor<2x2xf32> {
  %0 = flow.tensor.transfer %arg0 : tensor<4xf32> to "here"
  %1 = flow.tensor.reshape %0 : tensor<4xf32> -> tensor<2x2xf32>
  %2 = flow.tensor.transfer %1 : tensor<2x2xf32> to "there"
  return %2 : tensor<2x2xf32>
}

// -----

// FIRES: flow-transfer-chain
// CHECK: flow.tensor.transfer %arg0 {{.*}} "there"
func.func @main(%arg0: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?xf32>
  %1 = flow.tensor.transfer %arg0 : tensor<?xf32>{%0} to "here"
  %2 = tensor.dim %1, %c0 : tensor<?xf32>
  %3 = flow.tensor.transfer %1 : tensor<?xf32>{%2} to "there"
  return %3 : tensor<?xf32>
}

// -----

// FIRES: flow-reshapes-around-transfer
// CHECK: flow.tensor.transfer %arg0
// CHECK-NOT: flow.tensor.reshape
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = flow.tensor.reshape %arg0 : tensor<4xf32> -> tensor<2x2xf32>
  %1 = flow.tensor.transfer %0 : tensor<2x2xf32> to "here"
  %2 = flow.tensor.reshape %1 : tensor<2x2xf32> -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// -----

// SILENT: hollow-is-flow-empty
// CHECK: flow.tensor.clone
func.func @main(%arg0: tensor<?x2xf32>) -> tensor<?x2xf32> {
  %c0 = arith.constant 0 : index
  %0 = tensor.dim %arg0, %c0 : tensor<?x2xf32>
  %1 = flow.tensor.clone %arg0 : tensor<?x2xf32>{%0}
  return %1 : tensor<?x2xf32>
}

// -----

// SILENT: flow-update-of-nothing
// CHECK: flow.tensor.update
func.func @main(%arg0: tensor<1xf32>, %arg1: tensor<4xf32>) -> tensor<4xf32> {
  %c0 = arith.constant 0 : index
  %0 = flow.tensor.update %arg0, %arg1[%c0] : tensor<1xf32> -> %arg1 as tensor<4xf32>
  return %0 : tensor<4xf32>
}

// -----

// The size is not known.
// SILENT: static-flow-empty static-flow-splat
// CHECK: flow.tensor.splat
func.func @main(%p: f32, %n: index) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %0 = flow.tensor.empty : tensor<?xf32>{%n}
  %1 = flow.tensor.splat %p : tensor<?xf32>{%n}
  %2 = flow.tensor.update %1, %0[%c0] : tensor<?xf32>{%n} -> %0 as tensor<?xf32>{%n}
  return %2 : tensor<?xf32>
}

// -----

// The casts may fail.
// SILENT: flow-update-of-widened flow-update-into-widened
// CHECK: tensor.cast
func.func @main(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<2xf32> {
  %c1 = arith.constant 1 : index
  %0 = tensor.cast %a : tensor<?xf32> to tensor<1xf32>
  %1 = tensor.cast %b : tensor<?xf32> to tensor<2xf32>
  %2 = flow.tensor.update %0, %1[%c1] : tensor<1xf32> -> %1 as tensor<2xf32>
  return %2 : tensor<2xf32>
}

// -----

// The encodings differ.
// SILENT: flow-reshape-chain flow-bitcast-chain flow-identity-reshape
// CHECK: flow.tensor.reshape
func.func @main(%a: tensor<4xf32>) -> tensor<4xf32, "e"> {
  %0 = flow.tensor.reshape %a : tensor<4xf32> -> tensor<2x2xf32>
  %1 = flow.tensor.reshape %0 : tensor<2x2xf32> -> tensor<4xf32, "e">
  return %1 : tensor<4xf32, "e">
}

// -----

// The slice has fewer elements than the list.
// SILENT: flow-part-of-list
// CHECK: return
func.func @main(%n: index) -> tensor<1xf32> {
  %c1 = arith.constant 1 : index
  %0 = arith.constant dense<[1.0, 2.0]> : tensor<2xf32>
  %1 = flow.tensor.slice %0[%n for %c1] : tensor<2xf32> -> tensor<1xf32>
  return %1 : tensor<1xf32>
}

// -----

// The slice has the whole length but starts later, in dead code.
// SILENT: flow-whole-slice
// CHECK: flow.tensor.slice
func.func @main(%a: tensor<2xf32>, %cond: i1, %other: tensor<2xf32>) -> tensor<2xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %r = scf.if %cond -> tensor<2xf32> {
    %0 = flow.tensor.slice %a[%c1 for %c2] : tensor<2xf32> -> tensor<2xf32>
    scf.yield %0 : tensor<2xf32>
  } else {
    scf.yield %other : tensor<2xf32>
  }
  return %r : tensor<2xf32>
}

// -----

// The slice has a more static type.
// SILENT: flow-whole-slice
// CHECK: flow.tensor.slice
func.func @main(%a: tensor<?xf32>) -> tensor<2xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %0 = flow.tensor.slice %a[%c0 for %c2] : tensor<?xf32>{%c2} -> tensor<2xf32>
  return %0 : tensor<2xf32>
}

// -----

// The part has a more static type.
// SILENT: flow-slice-of-update
// CHECK: flow.tensor.slice
func.func @main(%a: tensor<2xf32>, %b: tensor<4xf32>) -> tensor<?xf32> {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %0 = flow.tensor.update %a, %b[%c1] : tensor<2xf32> -> %b as tensor<4xf32>
  %1 = flow.tensor.slice %0[%c1 for %c2] : tensor<4xf32> -> tensor<?xf32>{%c2}
  return %1 : tensor<?xf32>
}

// -----

// The slice is shorter than the part.
// SILENT: flow-slice-of-update
// CHECK: flow.tensor.slice
func.func @main(%a: tensor<?xf32>, %b: tensor<16xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %0 = tensor.dim %a, %c0 : tensor<?xf32>
  %1 = flow.tensor.update %a, %b[%c1] : tensor<?xf32>{%0} -> %b as tensor<16xf32>
  %2 = flow.tensor.slice %1[%c1 for %c1] : tensor<16xf32> -> tensor<?xf32>{%c1}
  return %2 : tensor<?xf32>
}

// -----

// The part has a more static type.
// SILENT: flow-whole-update
// CHECK: flow.tensor.update
func.func @main(%a: tensor<2xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %0 = flow.tensor.update %a, %b[%c0] : tensor<2xf32> -> %b as tensor<?xf32>{%c2}
  return %0 : tensor<?xf32>
}

// -----

// The start is not known to be 0.
// SILENT: flow-whole-slice
// CHECK: flow.tensor.slice
func.func @main(%a: tensor<2xf32>, %n: index, %cond: i1, %other: tensor<2xf32>) -> tensor<2xf32> {
  %c2 = arith.constant 2 : index
  %r = scf.if %cond -> tensor<2xf32> {
    %0 = flow.tensor.slice %a[%n for %c2] : tensor<2xf32> -> tensor<2xf32>
    scf.yield %0 : tensor<2xf32>
  } else {
    scf.yield %other : tensor<2xf32>
  }
  return %r : tensor<2xf32>
}

// -----

// The first reshape adds an encoding.
// SILENT: flow-reshapes-around-transfer
// CHECK: flow.tensor.transfer
func.func @main(%a: tensor<4xf32>) -> tensor<4xf32, "e"> {
  %0 = flow.tensor.reshape %a : tensor<4xf32> -> tensor<2x2xf32, "e">
  %1 = flow.tensor.transfer %0 : tensor<2x2xf32, "e"> to #hal.device.promise<@device>
  %2 = flow.tensor.reshape %1 : tensor<2x2xf32, "e"> -> tensor<4xf32, "e">
  return %2 : tensor<4xf32, "e">
}

// -----

// One transfer is not a chain.
// SILENT: flow-transfer-chain
// CHECK: flow.tensor.transfer %arg0
func.func @main(%arg0: tensor<4xf32>) -> tensor<4xf32> {
  %0 = flow.tensor.transfer %arg0 : tensor<4xf32> to "here"
  return %0 : tensor<4xf32>
}
