// Shifts. The vector instructions take the amount first.
include "AMDGPU.td"

multiclass Shift<SDPatternOperator op, ValueType type, Instruction scalar, Instruction vector> {
  def Uniform : GCNPat<(type (UniformBinFrag<op> type:$a, i32:$n)), (scalar $a, $n)>;
  def Divergent : GCNPat<(type (DivergentBinFrag<op> type:$a, i32:$n)), (vector $n, $a)>;
  if !eq(type, i64) then {
    def UniformBy64 : GCNPat<(i64 (UniformBinFrag<op> i64:$a, i64:$n)), (scalar $a, (LowHalf $n))>;
    def DivergentBy64 : GCNPat<(i64 (DivergentBinFrag<op> i64:$a, i64:$n)), (vector (LowHalf $n), $a)>;
  }
}

defm Shl : Shift<shl, i32, S_LSHL_B32, V_LSHLREV_B32_e64>;
defm Srl : Shift<srl, i32, S_LSHR_B32, V_LSHRREV_B32_e64>;
defm Sra : Shift<sra, i32, S_ASHR_I32, V_ASHRREV_I32_e64>;
defm Shl64 : Shift<shl, i64, S_LSHL_B64, V_LSHLREV_B64_e64>;
defm Srl64 : Shift<srl, i64, S_LSHR_B64, V_LSHRREV_B64_e64>;
defm Sra64 : Shift<sra, i64, S_ASHR_I64, V_ASHRREV_I64_e64>;

// The instructions read five bits of the amount.
foreach row = [["shl", "LSHL_B32", "LSHLREV_B32"], ["srl", "LSHR_B32", "LSHRREV_B32"], ["sra", "ASHR_I32", "ASHRREV_I32"]] in {
  defvar op = !cast<SDNode>(row[0]);
  def MaskedUniform_ # op : GCNPat<(i32 (UniformBinFrag<op> i32:$a, (and i32:$n, 31))),
                                   (!cast<Instruction>("S_" # row[1]) $a, $n)>;
  def MaskedDivergent_ # op : GCNPat<(i32 (DivergentBinFrag<op> i32:$a, (and i32:$n, 31))),
                                     (!cast<Instruction>("V_" # row[2] # "_e64") $n, $a)>;
}

// The 64-bit ones read six.
foreach row = [["shl", "LSHL_B64", "LSHLREV_B64"], ["srl", "LSHR_B64", "LSHRREV_B64"], ["sra", "ASHR_I64", "ASHRREV_I64"]] in {
  defvar op = !cast<SDNode>(row[0]);
  def Masked64Uniform_ # op : GCNPat<(i64 (UniformBinFrag<op> i64:$a, (and i32:$n, 63))),
                                     (!cast<Instruction>("S_" # row[1]) $a, $n)>;
  def Masked64Divergent_ # op : GCNPat<(i64 (DivergentBinFrag<op> i64:$a, (and i32:$n, 63))),
                                       (!cast<Instruction>("V_" # row[2] # "_e64") $n, $a)>;
}
