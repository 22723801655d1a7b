include "base.td"

def lanewise : SDNode<"ToyISD::LANEWISE", SDTypeProfile<1, 1, [SDTCVecEltisVT<0, f32>, SDTCisSameNumEltsAs<0, 1>, SDTCisInt<1>]>>;
def repack : SDNode<"ToyISD::REPACK", SDTypeProfile<1, 1, [SDTCisFP<0>, SDTCisSameSizeAs<0, 1>]>>;
def low_half : SDNode<"ToyISD::LOW", SDTypeProfile<1, 1, [SDTCisSubVecOfVec<0, 1>]>>;
def lane0 : SDNode<"ToyISD::LANE0", SDTypeProfile<1, 1, [SDTCisEltOfVec<0, 1>]>>;
def LANE : Unary<Mixed, Vec>;
def WIDEN : Unary<Wide, Mixed>;
def JUMP : Inst<(outs), (ins GPR:$a)>;

let TargetPrefix = "toy" in {
  def int_toy_mix : Intrinsic<[llvm_anyint_ty], [LLVMMatchType<0>, llvm_i32_ty], [IntrNoMem, Commutative]>;
  def int_toy_peek : Intrinsic<[llvm_anyfloat_ty], [llvm_i32_ty], [IntrReadMem]>;
  def int_toy_poke : Intrinsic<[], [llvm_i32_ty], [IntrWriteMem]>;
  def int_toy_unused : Intrinsic<[], [], []>;
}
def PEEK : Unary<Mixed, GPR>;
def POKE : Inst<(outs), (ins GPR:$a)>;

def Narrower : Pat<(i32 (zext Mixed:$x)), (MIX1 $x)>;
def Wider : Pat<(fpextend f32:$x), (WIDEN $x)>;
def InRegister : Pat<(sext_inreg GPR:$x, i8), (OP1 $x)>;
def Lanewise : Pat<(lanewise Vec:$x), (VEC1 $x)>;
def Repack : Pat<(repack i32:$x), (MIX1 $x)>;
def LowHalf : Pat<(low_half Vec:$x), (VEC1 $x)>;
def Element : Pat<(lane0 v8i16:$x), (LANE $x)>;
def Ones : Pat<(xor v4i32:$x, immAllOnesV), (VEC1 $x)>;
def Compare : Pat<(i32 (setcc GPR:$x, GPR:$y, SETULT)), (OP2 $x, $y)>;
def Pointer : Pat<(brind GPR:$x), (JUMP $x)>;
def SameBits : Pat<(f32 (bitconvert (i32 Mixed:$x))), (f32 Mixed:$x)>;
def NeedlessCast : Pat<(ctpop (i32 (bitconvert (i32 GPR:$x)))), (OP1 $x)>;
def FreeChoice : Pat<(fneg f32:$x), (MIX2 (MIX1 $x), $x)>;
def Constant : Pat<(i32 7), (MOVI 7)>;
def Ignored : Pat<(urem GPR:$x, (i32 srcvalue)), (OP1 $x)>;
def Halves : Pat<(and i64:$x, i64:$y),
                 (REG_SEQUENCE Wide, (OP2 (EXTRACT_SUBREG $x, lo), (EXTRACT_SUBREG $y, lo)), lo,
                                     (OP2 (EXTRACT_SUBREG $x, hi), (EXTRACT_SUBREG $y, hi)), hi)>;
def Inserted : Pat<(i64 (anyext i32:$x)), (INSERT_SUBREG (IMPLICIT_DEF), $x, lo)>;
def Untyped : Pat<(i64 (sext i32:$x)), (REG_SEQUENCE Wide, $x, lo, (IMPLICIT_DEF), hi)>;
def Overloaded : Pat<(i32 (int_toy_mix (not GPR:$x), GPR:$y)), (OP2 $x, $y)>;
def Peek : Pat<(int_toy_peek GPR:$x), (PEEK $x)>;
def Poke : Pat<(int_toy_poke GPR:$x), (POKE $x)>;
