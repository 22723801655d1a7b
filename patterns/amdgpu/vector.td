// The vector ALU. An _e32 form is shorter, has no modifiers, and needs a vector register as src1.

class VALU<dag outputs, list<DAGOperand> sources, dag modifiers = (ins)>
    : GCNInstruction<outputs, !con(Sources<sources>.List, modifiers)> {
  let Uses = [EXEC];
}

defvar Result32 = (outs VGPR_32:$vdst);
defvar Result64 = (outs VReg_64:$vdst);
defvar ResultMask = (outs VOPDstS64orS32:$sdst);
defvar Saturates = (ins Clamp0:$clamp);

multiclass VOP1Family<list<string> names> {
  foreach name = names in
  foreach form = ["_e32", "_e64"] in
    def NAME # name # form : VALU<Result32, [VSrc_b32]>;
}

multiclass VOP2Family<list<string> names, dag modifiers = (ins)> {
  foreach name = names in {
    def NAME # name # _e32 : VALU<Result32, [VSrc_b32, VGPR_32]>;
    def NAME # name # _e64 : VALU<Result32, [VSrc_b32, VSrc_b32], modifiers>;
  }
}

multiclass VOP3Family<list<string> names, int count, dag modifiers = (ins)> {
  foreach name = names in
    def NAME # name # _e64 : VALU<Result32, !listsplat(VSrc_b32, count), modifiers>;
}

defm V_ : VOP1Family<["MOV_B32", "NOT_B32", "BFREV_B32", "FFBH_U32", "FFBH_I32", "FFBL_B32"]>;

defm V_ : VOP2Family<["AND_B32", "OR_B32", "XOR_B32", "LSHLREV_B32", "LSHRREV_B32", "ASHRREV_I32",
                      "MIN_I32", "MIN_U32", "MAX_I32", "MAX_U32", "MUL_HI_I32_I24", "MUL_HI_U32_U24",
                      "BFM_B32", "BCNT_U32_B32"]>;
defm V_ : VOP2Family<["ADD_U32", "SUB_U32", "SUBREV_U32", "MUL_I32_I24", "MUL_U32_U24"], Saturates>;
let SubtargetPredicate = HasDLInsts in
defm V_ : VOP2Family<["XNOR_B32"]>;

defm V_ : VOP3Family<["MUL_LO_U32", "MUL_HI_I32", "MUL_HI_U32"], 2>;
defm V_ : VOP3Family<["ADD_I32", "SUB_I32"], 2, Saturates>;
defm V_ : VOP3Family<["BFI_B32", "BFE_I32", "BFE_U32", "ALIGNBIT_B32", "ALIGNBYTE_B32", "PERM_B32", "LERP_U8",
                      "MIN3_I32", "MIN3_U32", "MAX3_I32", "MAX3_U32", "MED3_I32", "MED3_U32",
                      "ADD3_U32", "OR3_B32", "AND_OR_B32", "XAD_U32",
                      "LSHL_ADD_U32", "ADD_LSHL_U32", "LSHL_OR_B32"], 3>;
let SubtargetPredicate = isGFX10Plus in
defm V_ : VOP3Family<["XOR3_B32"], 3>;
let SubtargetPredicate = isGFX11Plus in
defm V_ : VOP3Family<["MINMAX_I32", "MINMAX_U32", "MAXMIN_I32", "MAXMIN_U32"], 3>;
defm V_ : VOP3Family<["MAD_I32_I24", "MAD_U32_U24", "SAD_U8", "SAD_U16", "SAD_U32"], 3, Saturates>;

def V_READFIRSTLANE_B32 : VALU<(outs SReg_32:$vdst), [VGPR_32]>;

// 64 bits.
def V_MOV_B64_PSEUDO : VALU<Result64, [VSrc_b64]>;
foreach name = ["LSHLREV_B64", "LSHRREV_B64", "ASHRREV_I64"] in
  def V_ # name # _e64 : VALU<Result64, [VSrc_b32, VSrc_b64]>;
// gfx1100 forwards the low half of the result to a source that overlaps it.
let Constraints = "@earlyclobber $vdst" in
foreach name = ["MAD_I64_I32", "MAD_U64_U32"] in
  def V_ # name # _e64 : VALU<!con(Result64, ResultMask), [VSrc_b32, VSrc_b32, VSrc_b64], Saturates>;
let Defs = [VCC] in
foreach name = ["ADD", "SUB"] in
  def V_ # name # _U64_PSEUDO : VALU<Result64, [VSrc_b64, VSrc_b64]>;

// Carries. An _e32 form keeps them in VCC.
foreach name = ["ADD_CO_U32", "SUB_CO_U32", "SUBREV_CO_U32"] in {
  let Defs = [VCC] in
  def V_ # name # _e32 : VALU<Result32, [VSrc_b32, VGPR_32]>;
  def V_ # name # _e64 : VALU<!con(Result32, ResultMask), [VSrc_b32, VSrc_b32], Saturates>;
}
foreach name = ["ADDC_U32", "SUBB_U32", "SUBBREV_U32"] in {
  let Defs = [VCC], Uses = [VCC, EXEC] in
  def V_ # name # _e32 : VALU<Result32, [VSrc_b32, VGPR_32]>;
  def V_ # name # _e64 : VALU<!con(Result32, ResultMask), [VSrc_b32, VSrc_b32, SSrc_i1], Saturates>;
}

// Compares write a lane mask, and a select reads one.
foreach relation = ["EQ", "NE", "LT", "LE", "GT", "GE"] in
foreach sign = ["I", "U"] in {
  def V_CMP_ # relation # _ # sign # "32_e64" : VALU<ResultMask, [VSrc_b32, VSrc_b32]>;
  def V_CMP_ # relation # _ # sign # "64_e64" : VALU<ResultMask, [VSrc_b64, VSrc_b64]>;
}

def V_CNDMASK_B32_e64 : VALU<Result32, [], (ins FP32InputMods:$src0_modifiers, VSrc_b32:$src0,
                                                FP32InputMods:$src1_modifiers, VSrc_b32:$src1, SSrc_i1:$src2)>;
let Uses = [VCC, EXEC] in
def V_CNDMASK_B32_e32 : VALU<Result32, [VSrc_b32, VGPR_32]>;
