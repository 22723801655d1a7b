// And, or, xor and not: on 16, 32 and 64 bits, and on lane masks.
include "AMDGPU.td"

multiclass Logic<SDPatternOperator op, Instruction scalar32, Instruction scalar64, Instruction vector> {
  def Uniform : GCNPat<(i32 (UniformBinFrag<op> i32:$a, i32:$b)), (scalar32 $a, $b)>;
  def Divergent : GCNPat<(i32 (DivergentBinFrag<op> i32:$a, i32:$b)), (vector $a, $b)>;
  def Uniform64 : GCNPat<(i64 (UniformBinFrag<op> i64:$a, i64:$b)), (scalar64 $a, $b)>;
  def Divergent64 : GCNPat<(i64 (DivergentBinFrag<op> i64:$a, i64:$b)),
    (REG_SEQUENCE VReg_64, (vector (LowHalf $a), (LowHalf $b)), sub0, (vector (HighHalf $a), (HighHalf $b)), sub1)>;
  foreach type = [i16, v2i16] in {
    def Uniform_ # type : GCNPat<(type (UniformBinFrag<op> type:$a, type:$b)), (scalar32 $a, $b)>;
    def Divergent_ # type : GCNPat<(type (DivergentBinFrag<op> type:$a, type:$b)), (vector $a, $b)>;
  }
  def Uniform_v2i32 : GCNPat<(v2i32 (UniformBinFrag<op> v2i32:$a, v2i32:$b)), (scalar64 $a, $b)>;
  def Divergent_v2i32 : GCNPat<(v2i32 (DivergentBinFrag<op> v2i32:$a, v2i32:$b)),
    (REG_SEQUENCE VReg_64, (vector (LowHalf $a), (LowHalf $b)), sub0, (vector (HighHalf $a), (HighHalf $b)), sub1)>;
  // A mask has a bit for each lane, so one scalar instruction serves them all.
  let WaveSizePredicate = isWave64 in
  def Mask : GCNPat<(i1 (op i1:$a, i1:$b)), (scalar64 $a, $b)>;
  let WaveSizePredicate = isWave32 in
  def Mask32 : GCNPat<(i1 (op i1:$a, i1:$b)), (scalar32 $a, $b)>;
}

defm And : Logic<and, S_AND_B32, S_AND_B64, V_AND_B32_e64>;
defm Or : Logic<or, S_OR_B32, S_OR_B64, V_OR_B32_e64>;
defm Xor : Logic<xor, S_XOR_B32, S_XOR_B64, V_XOR_B32_e64>;

def NotUniform : GCNPat<(i32 (UniformUnaryFrag<not> i32:$a)), (S_NOT_B32 $a)>;
def NotDivergent : GCNPat<(i32 (DivergentUnaryFrag<not> i32:$a)), (V_NOT_B32_e32 $a)>;
def NotUniform64 : GCNPat<(i64 (UniformUnaryFrag<not> i64:$a)), (S_NOT_B64 $a)>;
def NotDivergent64 : GCNPat<(i64 (DivergentUnaryFrag<not> i64:$a)),
  (REG_SEQUENCE VReg_64, (V_NOT_B32_e32 (LowHalf $a)), sub0, (V_NOT_B32_e32 (HighHalf $a)), sub1)>;
