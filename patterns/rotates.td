// Rotates and funnel shifts. Their amount is taken modulo 32.
include "AMDGPU.td"

def RotateRightDivergent : GCNPat<(DivergentBinFrag<rotr> i32:$a, i32:$n), (V_ALIGNBIT_B32_e64 $a, $a, $n)>;
def RotateLeftDivergent : GCNPat<(DivergentBinFrag<rotl> i32:$a, i32:$n),
                                 (V_ALIGNBIT_B32_e64 $a, $a, (V_SUB_U32_e64 (i32 0), $n))>;

def FunnelRightDivergent : GCNPat<(DivergentTernaryFrag<fshr> i32:$high, i32:$low, i32:$n),
                                  (V_ALIGNBIT_B32_e64 $high, $low, $n)>;
// Right by 1 and then by 31 - n, since right by 32 - n is wrong at n = 0.
def FunnelLeftDivergent : GCNPat<(DivergentTernaryFrag<fshl> i32:$high, i32:$low, i32:$n),
  (V_ALIGNBIT_B32_e64 (V_LSHRREV_B32_e64 (i32 1), $high), (V_ALIGNBIT_B32_e64 $high, $low, (i32 1)),
                      (V_NOT_B32_e32 $n))>;

// The scalar ALU shifts a pair of registers, and reads six bits of the amount.
class PairShift<Instruction shift, SubRegIndex half> : OutPatFrag<(ops node:$high, node:$low, node:$n),
  (i32 (EXTRACT_SUBREG (shift (i64 (REG_SEQUENCE SReg_64, $low, sub0, $high, sub1)), (S_AND_B32 $n, (i32 31))), half))>;
def PairShiftRight : PairShift<S_LSHR_B64, sub0>;
def PairShiftLeft : PairShift<S_LSHL_B64, sub1>;

def RotateRightUniform : GCNPat<(UniformBinFrag<rotr> i32:$a, i32:$n), (PairShiftRight $a, $a, $n)>;
def RotateLeftUniform : GCNPat<(UniformBinFrag<rotl> i32:$a, i32:$n), (PairShiftLeft $a, $a, $n)>;
def FunnelRightUniform : GCNPat<(UniformTernaryFrag<fshr> i32:$high, i32:$low, i32:$n),
                                (PairShiftRight $high, $low, $n)>;
def FunnelLeftUniform : GCNPat<(UniformTernaryFrag<fshl> i32:$high, i32:$low, i32:$n),
                               (PairShiftLeft $high, $low, $n)>;
