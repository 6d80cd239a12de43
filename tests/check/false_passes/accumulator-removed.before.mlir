// The programs differ from the second call on.
memref.global "private" @state : memref<f32> = dense<0.0>
func.func @main(%x: f32) -> f32 {
  %m = memref.get_global @state : memref<f32>
  %old = memref.load %m[] : memref<f32>
  %new = arith.addf %old, %x : f32
  memref.store %new, %m[] : memref<f32>
  return %new : f32
}
