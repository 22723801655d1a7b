// Bit select: the bits of y where x has a one, and those of z elsewhere. It has no scalar form.
include "AMDGPU.td"

def Bfi64Halves : OutPatFrag<(ops node:$x, node:$y, node:$z),
  (REG_SEQUENCE VReg_64, (V_BFI_B32_e64 (LowHalf $x), (LowHalf $y), (LowHalf $z)), sub0,
                         (V_BFI_B32_e64 (HighHalf $x), (HighHalf $y), (HighHalf $z)), sub1)>;

def Bfi : GCNPat<(DivergentBinFrag<or> (and i32:$y, i32:$x), (and i32:$z, (not i32:$x))), (V_BFI_B32_e64 $x, $y, $z)>;
def Bfi64 : GCNPat<(DivergentBinFrag<or> (and i64:$y, i64:$x), (and i64:$z, (not i64:$x))), (Bfi64Halves $x, $y, $z)>;
def BfiNode : GCNPat<(AMDGPUbfi i32:$x, i32:$y, i32:$z), (V_BFI_B32_e64 $x, $y, $z)>;
