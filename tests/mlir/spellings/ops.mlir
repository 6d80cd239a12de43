// Ops whose spelling differs between MLIR 22 and MLIR 24, and others that the loop generator emits.
memref.global "private" constant @g : memref<4xf32> = dense<1.0> {alignment = 64 : i64, foo}
memref.global @g2 : memref<4xf32> = uninitialized {alignment = 64 : i64}
memref.global @g3 : memref<4xf32> {alignment = 64 : i64}
ml_program.global private mutable @gl(dense<4> : tensor<4xi32>) : tensor<4xi32>
func.func private @h(f32) -> f32 attributes {no_inline, foo}
func.func @f(%m: memref<?xf32>, %i: index, %x: f32, %v: vector<4xf32>, %k: vector<4xi1>, %iv: vector<4xi32>, %t: tensor<4xf32>, %w: vector<2x4xf32>, %fn: (f32) -> f32, %n: i32, %t2: tensor<4x4xf32>, %ti: tensor<4x4xi8>, %s: tensor<?xindex>, %c: i1, %z: complex<f32>, %tp: tensor<2x2xf32>, %mp: memref<2x2xf32>, %m4: memref<4xf32>, %ti2: tensor<1xindex>) {
  %0 = memref.alloc(%i) {alignment = 64 : i64, foo} : memref<?xf32>
  %1 = memref.alloca() {alignment = 64 : i64} : memref<4xf32>
  %2 = memref.realloc %m(%i) {alignment = 64 : i64, foo} : memref<?xf32> to memref<?xf32>
  %3 = memref.load %m[%i] {alignment = 8 : i64, nontemporal = true, foo} : memref<?xf32>
  %a3 = memref.load %m[%i] {nontemporal = false} : memref<?xf32>
  memref.store %x, %m[%i] {alignment = 8 : i64, nontemporal = true, foo} : memref<?xf32>
  %4 = func.call @h(%x) {no_inline, foo, arg_attrs = [{a.b}], res_attrs = [{a.c}]} : (f32) -> f32
  %a4 = func.call @h(%x) {no_inline} : (f32) -> f32
  %5 = func.call_indirect %fn(%x) {foo, arg_attrs = [{a.b}], res_attrs = [{a.c}]} : (f32) -> f32
  %6 = math.isnan %x {fastmath = #arith.fastmath<nnan,ninf>, foo} : f32
  %a6 = math.isinf %x : f32
  %7 = vector.load %m[%i] {alignment = 8 : i64, nontemporal = true, foo} : memref<?xf32>, vector<4xf32>
  vector.store %v, %m[%i] {alignment = 8 : i64, nontemporal = true, foo} : memref<?xf32>, vector<4xf32>
  %8 = vector.maskedload %m[%i], %k, %v {alignment = 8 : i64, foo} : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.maskedstore %m[%i], %k, %v {alignment = 8 : i64, foo} : memref<?xf32>, vector<4xi1>, vector<4xf32>
  %9 = vector.expandload %m[%i], %k, %v {alignment = 8 : i64, foo} : memref<?xf32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.compressstore %m[%i], %k, %v {alignment = 8 : i64, foo} : memref<?xf32>, vector<4xi1>, vector<4xf32>
  %10 = vector.gather %m[%i][%iv], %k, %v {alignment = 8 : i64, foo} : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32> into vector<4xf32>
  vector.scatter %m[%i][%iv], %k, %v {alignment = 8 : i64, foo} : memref<?xf32>, vector<4xi32>, vector<4xi1>, vector<4xf32>
  %11 = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1], foo} : vector<4xf32> to vector<2xf32>
  %12 = vector.insert_strided_slice %11, %v {offsets = [1], strides = [1], foo} : vector<2xf32> into vector<4xf32>
  %13:2 = vector.scan <add>, %w, %v {reduction_dim = 0, inclusive = true, foo} : vector<2x4xf32>, vector<4xf32>
  %14 = bufferization.alloc_tensor() copy(%t) {memory_space = 1, foo} : tensor<4xf32>
  %a14 = bufferization.alloc_tensor(%i) size_hint=%i {memory_space = "a"} : tensor<?xf32>
  %15 = linalg.elementwise kind=#linalg.elementwise_kind<add> {foo} ins(%t, %t : tensor<4xf32>, tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %16 = linalg.elementwise kind=#linalg.elementwise_kind<exp> indexing_maps = [affine_map<(a,b)->(b)>, affine_map<(a,b)->(a,b)>] {foo} ins(%t : tensor<4xf32>) outs(%t2 : tensor<4x4xf32>) -> tensor<4x4xf32>
  %17 = index.cmp ult(%i, %i)
  %18 = linalg.matmul {cast = #linalg.type_fn<cast_unsigned>, foo} ins(%ti, %ti : tensor<4x4xi8>, tensor<4x4xi8>) outs(%t2 : tensor<4x4xf32>) -> tensor<4x4xf32>
  %19 = linalg.copy {cast = #linalg.type_fn<cast_unsigned>, foo} ins(%ti : tensor<4x4xi8>) outs(%t2 : tensor<4x4xf32>) -> tensor<4x4xf32>
  %20 = shape.broadcast %s, %s {error = "x", foo} : tensor<?xindex>, tensor<?xindex> -> tensor<?xindex>
  %21 = vector.transfer_read %m[%i], %x {in_bounds = [true], foo} : memref<?xf32>, vector<4xf32>
  vector.transfer_write %v, %m[%i] {in_bounds = [true], foo} : vector<4xf32>, memref<?xf32>
  %22 = vector.outerproduct %v, %x, %v {kind = #vector.kind<mul>} : vector<4xf32>, f32
  %23 = vector.contract {indexing_maps = [affine_map<(a)->(a)>, affine_map<(a)->(a)>, affine_map<(a)->()>], iterator_types = ["reduction"], kind = #vector.kind<add>} %v, %v, %x : vector<4xf32>, vector<4xf32> into f32
  %24 = vector.multi_reduction <add>, %w, %v [0] : vector<2x4xf32> to vector<4xf32>
  %25 = vector.reduction <add>, %v, %x fastmath<reassoc> : vector<4xf32> into f32
  %26 = vector.broadcast %x : f32 to vector<4xf32>
  %27 = vector.shuffle %v, %v [0, 5, -1, 2] : vector<4xf32>, vector<4xf32>
  %28 = vector.extract %v[%i] : f32 from vector<4xf32>
  %29 = vector.from_elements %x, %x : vector<2xf32>
  %30 = vector.step : vector<4xindex>
  %31 = vector.constant_mask [2] : vector<4xi1>
  %32 = vector.create_mask %i : vector<4xi1>
  %33 = vector.insert %x, %v[1] : f32 into vector<4xf32>
  %34 = vector.fma %v, %v, %v : vector<4xf32>
  %35 = memref.reinterpret_cast %m to offset: [%i], sizes: [4], strides: [1] : memref<?xf32> to memref<4xf32, strided<[1], offset: ?>>
  %36:4 = memref.extract_strided_metadata %m : memref<?xf32> -> memref<f32>, index, index, index
  %37 = memref.assume_alignment %m, 64 : memref<?xf32>
  %38 = memref.atomic_rmw addf %x, %m[%i] : (f32, memref<?xf32>) -> f32
  memref.prefetch %m[%i], read, locality<3>, data : memref<?xf32>
  %39 = arith.truncf %x downward fastmath<fast> : f32 to f16
  %40 = arith.extf %39 fastmath<fast> : f16 to f32
  %41 = arith.trunci %n overflow<nsw> : i32 to i8
  %42 = arith.divsi %n, %n exact : i32
  %43 = arith.cmpf olt, %x, %x fastmath<nnan> : f32
  %44 = affine.linearize_index disjoint [%i, %i] by (2, 4) : index
  %45:2 = affine.delinearize_index %i into (2, 4) : index, index
  %46 = ub.poison : f32
  %a46 = ub.poison <#ub.poison> : f32
  scf.for unsigned %j = %i to %i step %i { } {foo}
  scf.forall (%j) in (4) { } {mapping = [#gpu.thread<x>]}
  scf.parallel (%j) = (%i) to (%i) step (%i) { scf.reduce }
  scf.execute_region no_inline { scf.yield }
  scf.index_switch %i case 1 { scf.yield } default { scf.yield }
  %47 = bufferization.to_tensor %m restrict writable : memref<?xf32> to tensor<?xf32>
  %48 = bufferization.to_buffer %t read_only : tensor<4xf32> to memref<4xf32>
  %49 = tensor.gather %t[%ti2] gather_dims([0]) unique : (tensor<4xf32>, tensor<1xindex>) -> tensor<1xf32>
  %50 = linalg.pack %t inner_dims_pos = [0] inner_tiles = [2] into %tp : tensor<4xf32> -> tensor<2x2xf32>
  %52 = complex.abs %z fastmath<fast> : complex<f32>
  %53 = linalg.softmax dimension(0) ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %54 = linalg.map { arith.addf {fastmath = #arith.fastmath<fast>} } ins(%t, %t : tensor<4xf32>, tensor<4xf32>) outs(%t : tensor<4xf32>)
  %55 = linalg.transpose ins(%t2 : tensor<4x4xf32>) outs(%t2 : tensor<4x4xf32>) permutation = [1, 0] {foo}
  %56 = linalg.reduce { arith.addf } ins(%t2 : tensor<4x4xf32>) outs(%t : tensor<4xf32>) dimensions = [1] {foo}
  %57 = affine.load %m[%i] : memref<?xf32>
  %58 = linalg.add {foo} ins(%t, %t : tensor<4xf32>, tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  vector.print %x : f32 punctuation <comma>
  vector.print str "a"
  cf.assert %c, "a"
  cf.cond_br %c weights([1, 2]), ^a, ^a
^a:
  cf.switch %n : i32, [default: ^b, 1: ^b]
^b:
  return
}
