// The Ch and Ma functions of SHA-256 and SHA-512, as bit selects. Both have several common spellings:
// the standard's, and shorter ones.
include "AMDGPU.td"

// Applies a 32-bit result pattern to both halves of a 64-bit value.
class ShaHalves<OutPatFrag half> : OutPatFrag<(ops node:$x, node:$y, node:$z),
  (REG_SEQUENCE VReg_64, (half (LowHalf $x), (LowHalf $y), (LowHalf $z)), sub0,
                         (half (HighHalf $x), (HighHalf $y), (HighHalf $z)), sub1)>;

def ShaChoose : OutPatFrag<(ops node:$x, node:$y, node:$z), (V_BFI_B32_e64 $x, $y, $z)>;
// Where x and y differ, z decides.
def ShaMajority : OutPatFrag<(ops node:$x, node:$y, node:$z), (V_BFI_B32_e64 (V_XOR_B32_e64 $x, $y), $z, $y)>;

multiclass Sha<ValueType type, OutPatFrag choose, OutPatFrag majority> {
  def Ch : GCNPat<(DivergentBinFrag<xor> type:$z, (and type:$x, (xor type:$y, type:$z))), (choose $x, $y, $z)>;
  def ChStandard : GCNPat<(DivergentBinFrag<xor> (and type:$x, type:$y), (and (not type:$x), type:$z)),
                          (choose $x, $y, $z)>;
  def Ma : GCNPat<(DivergentBinFrag<or> (and type:$x, type:$z), (and type:$y, (or type:$x, type:$z))),
                  (majority $x, $y, $z)>;
  def MaFactored : GCNPat<(DivergentBinFrag<xor> (and (xor type:$x, type:$y), type:$z), (and type:$x, type:$y)),
                          (majority $x, $y, $z)>;
  def MaStandard : GCNPat<(DivergentBinFrag<xor> (xor (and type:$x, type:$y), (and type:$x, type:$z)),
                                                 (and type:$y, type:$z)),
                          (majority $x, $y, $z)>;
}

defm Sha256 : Sha<i32, ShaChoose, ShaMajority>;
defm Sha512 : Sha<i64, ShaHalves<ShaChoose>, ShaHalves<ShaMajority>>;
