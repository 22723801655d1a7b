// Before gfx10 only a short encoding takes a literal, as its first source. Later the matcher folds one anywhere.
include "AMDGPU.td"

// An inline constant fits the long encoding. The inline floats are powers of two, and 1/2pi.
def NeedsLiteral : ImmLeaf<i32, [{
  const uint32_t Size = uint32_t(Imm) & 0x7fffffff;
  const bool IsFloat = (Size & 0x7fffff) == 0 && Size >= 0x3f000000 && Size <= 0x40800000;
  return (Imm < -16 || Imm > 64) && !IsFloat && Imm != 0x3e22f983;
}]>;

// These outrank the plain rules, and none that saves an instruction.
let SubtargetPredicate = isGFX9Only, AddedComplexity = -3 in {
  foreach row = [["add", "ADD_U32"], ["and", "AND_B32"], ["or", "OR_B32"], ["xor", "XOR_B32"], ["sub", "SUBREV_U32"],
                 ["smin", "MIN_I32"], ["smax", "MAX_I32"], ["umin", "MIN_U32"], ["umax", "MAX_U32"],
                 ["AMDGPUmul_u24", "MUL_U32_U24"], ["AMDGPUmul_i24", "MUL_I32_I24"]] in
    def Literal_ # row[0] : GCNPat<(i32 (DivergentBinFrag<!cast<SDNode>(row[0])> i32:$a, NeedsLiteral:$b)),
                                   (!cast<Instruction>("V_" # row[1] # "_e32") imm:$b, $a)>;
}
