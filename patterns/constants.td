// Constants, and values that cost nothing.
include "AMDGPU.td"

// The 32 bits of a 64-bit constant from bit `shift` up.
class ConstantWord<SDNode constant, string value, int shift> : SDNodeXForm<constant,
  "return CurDAG->getTargetConstant(uint32_t(" # value # ".getZExtValue() >> " # shift # "), SDLoc(N), MVT::i32);">;

multiclass Constant64<ValueType type, SDNode constant, string value> {
  def Low : ConstantWord<constant, value, 0>;
  def High : ConstantWord<constant, value, 32>;
  def "" : GCNPat<(type constant:$c),
    (REG_SEQUENCE SReg_64, (S_MOV_B32 (i32 (!cast<SDNodeXForm>(NAME # "Low") $c))), sub0,
                           (S_MOV_B32 (i32 (!cast<SDNodeXForm>(NAME # "High") $c))), sub1)>;
}

def ConstantI16 : GCNPat<(i16 imm:$c), (S_MOV_B32 imm:$c)>;
def ConstantI32 : GCNPat<(i32 imm:$c), (S_MOV_B32 imm:$c)>;
def ConstantF16 : GCNPat<(f16 fpimm:$c), (S_MOV_B32 (i32 (FloatBits32 $c)))>;
def ConstantF32 : GCNPat<(f32 fpimm:$c), (S_MOV_B32 (i32 (FloatBits32 $c)))>;
defm ConstantI64 : Constant64<i64, imm, "N->getAPIntValue()">;
defm ConstantF64 : Constant64<f64, fpimm, "N->getValueAPF().bitcastToAPInt()">;

// A literal has only 32 bits, but these 64-bit constants are inline and need no literal.
def InlineI64 : ImmLeaf<i64, [{ return Imm >= -16 && Imm <= 64; }]>;
def ConstantInlineI64 : GCNPat<(i64 InlineI64:$c), (S_MOV_B64 $c)>;

def InlineF64 : FPImmLeaf<f64, [{
  const uint64_t Bits = Imm.bitcastToAPInt().getZExtValue(), Exponent = Bits >> 52 & 0x7ff;
  return Bits == 0 || ((Bits << 12) == 0 && Exponent >= 0x3fe && Exponent <= 0x401);
}]>;
def FloatBits64 : SDNodeXForm<fpimm, [{
  return CurDAG->getTargetConstant(N->getValueAPF().bitcastToAPInt().getZExtValue(), SDLoc(N), MVT::i64);
}]>;
def ConstantInlineF64 : GCNPat<(f64 InlineF64:$c), (S_MOV_B64 (i64 (FloatBits64 $c)))>;

// True is -1, which sets every lane's bit.
let WaveSizePredicate = isWave64 in
def ConstantI1 : GCNPat<(i1 imm:$c), (S_MOV_B64 imm:$c)>;
let WaveSizePredicate = isWave32 in
def ConstantI1Wave32 : GCNPat<(i1 imm:$c), (S_MOV_B32 imm:$c)>;

foreach type = [i1, i16, i32, i64, f16, f32, f64, v2i16, v2f16, v2i32, v2f32, v3i32, v3f32, v4i32, v4f32,
                v2i64, v2f64, v8i32, v8f32, v16i32, v16f32] in {
  def Undef_ # type : GCNPat<(type (undef_or_poison)), (IMPLICIT_DEF)>;
  def Freeze_ # type : GCNPat<(type (freeze type:$a)), (COPY $a)>;
}
