// The programs differ from the second call on.
func.func @main(%x: f32) -> f32 {
  %z = arith.constant 0.0 : f32
  %r = arith.addf %z, %x : f32
  return %r : f32
}
