// A bit cast leaves its register as it is.
include "AMDGPU.td"

multiclass BitCasts<list<ValueType> types, RegisterClass registers> {
  foreach from = types in
  foreach to = !listremove(types, [from]) in
    def _ # from # _ # to : GCNPat<(to (bitconvert (from registers:$a))), (to registers:$a)>;
}

defm BitCast : BitCasts<[i16, f16], VGPR_32>;
defm BitCast : BitCasts<[i32, f32, v2i16, v2f16], VGPR_32>;
defm BitCast : BitCasts<[i64, f64, v2i32, v2f32, v4i16, v4f16], VReg_64>;
defm BitCast : BitCasts<[v3i32, v3f32], VReg_96>;
defm BitCast : BitCasts<[v4i32, v4f32, v2i64, v2f64, v8i16, v8f16], VReg_128>;
defm BitCast : BitCasts<[v8i32, v8f32, v16i16, v16f16], VReg_256>;
defm BitCast : BitCasts<[v16i32, v16f32], VReg_512>;
