// The scalar ALU. One value serves all lanes.

class SALU<RegisterClass result, list<DAGOperand> sources>
    : GCNInstruction<(outs result:$sdst), Sources<sources>.List>;

multiclass SALUFamily<list<string> names, RegisterClass result, list<DAGOperand> sources> {
  foreach name = names in
    def NAME # name : SALU<result, sources>;
}

defm S_ : SALUFamily<["MOV_B32", "BREV_B32", "FF1_I32_B32", "FLBIT_I32_B32", "FLBIT_I32",
                      "SEXT_I32_I8", "SEXT_I32_I16"], SReg_32, [SSrc_b32]>;
defm S_ : SALUFamily<["MOV_B64", "BREV_B64"], SReg_64, [SSrc_b64]>;
defm S_ : SALUFamily<["FF1_I32_B64", "FLBIT_I32_B64", "FLBIT_I32_I64"], SReg_32, [SSrc_b64]>;
defm S_ : SALUFamily<["MUL_I32", "MUL_HI_I32", "MUL_HI_U32", "BFM_B32",
                      "PACK_LL_B32_B16", "PACK_LH_B32_B16", "PACK_HH_B32_B16"], SReg_32, [SSrc_b32, SSrc_b32]>;
def S_BFM_B64 : SALU<SReg_64, [SSrc_b32, SSrc_b32]>;
def S_MOV_B64_IMM_PSEUDO : SALU<SReg_64, [i64imm]>;

let Uses = [SCC] in {
  def S_CSELECT_B32 : SALU<SReg_32, [SSrc_b32, SSrc_b32]>;
  def S_CSELECT_B64 : SALU<SReg_64, [SSrc_b64, SSrc_b64]>;
}

let Defs = [SCC] in {
  defm S_ : SALUFamily<["NOT_B32", "ABS_I32", "BCNT0_I32_B32", "BCNT1_I32_B32"], SReg_32, [SSrc_b32]>;
  defm S_ : SALUFamily<["BCNT0_I32_B64", "BCNT1_I32_B64"], SReg_32, [SSrc_b64]>;
  def S_NOT_B64 : SALU<SReg_64, [SSrc_b64]>;

  defm S_ : SALUFamily<["ADD_I32", "ADD_U32", "SUB_I32", "SUB_U32", "ABSDIFF_I32",
                        "MIN_I32", "MIN_U32", "MAX_I32", "MAX_U32",
                        "LSHL_B32", "LSHR_B32", "ASHR_I32", "BFE_I32", "BFE_U32",
                        "LSHL1_ADD_U32", "LSHL2_ADD_U32", "LSHL3_ADD_U32", "LSHL4_ADD_U32"],
                       SReg_32, [SSrc_b32, SSrc_b32]>;
  defm S_ : SALUFamily<["LSHL_B64", "LSHR_B64", "ASHR_I64", "BFE_I64", "BFE_U64"], SReg_64, [SSrc_b64, SSrc_b32]>;
  defm S_ : SALUFamily<["ADD_U64_PSEUDO", "SUB_U64_PSEUDO"], SReg_64, [SSrc_b64, SSrc_b64]>;

  let Uses = [SCC] in
  defm S_ : SALUFamily<["ADDC_U32", "SUBB_U32"], SReg_32, [SSrc_b32, SSrc_b32]>;

  foreach op = ["AND", "OR", "XOR", "NAND", "NOR", "XNOR", "ANDN2", "ORN2"] in {
    def S_ # op # _B32 : SALU<SReg_32, [SSrc_b32, SSrc_b32]>;
    def S_ # op # _B64 : SALU<SReg_64, [SSrc_b64, SSrc_b64]>;
  }

  // A compare's only result is SCC.
  foreach relation = ["EQ", "LG", "LT", "LE", "GT", "GE"] in
  foreach type = ["I32", "U32"] in
    def S_CMP_ # relation # _ # type : GCNInstruction<(outs), Sources<[SSrc_b32, SSrc_b32]>.List>;
  foreach relation = ["EQ", "LG"] in
    def S_CMP_ # relation # _U64 : GCNInstruction<(outs), Sources<[SSrc_b64, SSrc_b64]>.List>;
}
