// 16-bit integers, alone and in pairs. A 32-bit instruction serves where the upper half can't reach the lower.
include "shared/units.td"

defm Add16 : Arithmetic<add, S_ADD_I32, V_ADD_U32_e64, i16>;
defm Sub16 : Arithmetic<sub, S_SUB_I32, V_SUB_U32_e64, i16>;
defm Mul16 : Arithmetic<mul, S_MUL_I32, V_MUL_U32_U24_e64, i16>;
def Mad16 : GCNPat<(DivergentBinFrag<add> (HasOneUseBinOp<mul> i16:$a, i16:$b), i16:$c), (V_MAD_U32_U24_e64 $a, $b, $c)>;

// A shift takes its amount first. `rest` is the clamp bit.
multiclass Packed16<SDPatternOperator op, string name, bit isShift = false, dag rest = (ops)> {
  defvar packed = !cast<Instruction>("V_PK_" # name);
  defvar order = !if(isShift, (ops $bm, $b, $am, $a), (ops $am, $a, $bm, $b));
  def Pair : GCNPat<(v2i16 (op (v2i16 (VOP3PMods v2i16:$a, i32:$am)), (v2i16 (VOP3PMods v2i16:$b, i32:$bm)))),
                    !setdagop(!con(order, rest), packed)>;
}

// The low element of a packed instruction serves a single value.
multiclass Either16<SDPatternOperator op, string name, bit isShift = false, dag rest = (ops)>
    : Packed16<op, name, isShift, rest> {
  defvar order = !if(isShift, (ops 8, $b, 8, $a), (ops 8, $a, 8, $b));
  foreach amount = !if(isShift, [i16, i32], [i16]) in
    def !if(!eq(amount, i32), "By32", "Single")
        : GCNPat<(i16 (op i16:$a, amount:$b)), !setdagop(!con(order, rest), !cast<Instruction>("V_PK_" # name))>;
}

defm Add16 : Packed16<add, "ADD_U16">;
defm Sub16 : Packed16<sub, "SUB_U16">;
defm Mul16 : Packed16<mul, "MUL_LO_U16">;
defm Shl16 : Either16<shl, "LSHLREV_B16", true>;
defm Srl16 : Either16<srl, "LSHRREV_B16", true>;
defm Sra16 : Either16<sra, "ASHRREV_I16", true>;
defm SMin16 : Either16<smin, "MIN_I16">;
defm SMax16 : Either16<smax, "MAX_I16">;
defm UMin16 : Either16<umin, "MIN_U16">;
defm UMax16 : Either16<umax, "MAX_U16">;
defm SAddSat16 : Either16<saddsat, "ADD_I16", false, (ops 1)>;
defm SSubSat16 : Either16<ssubsat, "SUB_I16", false, (ops 1)>;
defm UAddSat16 : Either16<uaddsat, "ADD_U16", false, (ops 1)>;
defm USubSat16 : Either16<usubsat, "SUB_U16", false, (ops 1)>;

// The added complexity outranks the sum, whose modifiers give it a high one.
let AddedComplexity = 20 in
def Mad16Pair : GCNPat<(v2i16 (add (HasOneUseBinOp<mul> (v2i16 (VOP3PMods v2i16:$a, i32:$am)),
                                                        (v2i16 (VOP3PMods v2i16:$b, i32:$bm))), v2i16:$c)),
                       (V_PK_MAD_U16 $am, $a, $bm, $b, 8, $c)>;

foreach type = [i16, v2i16] in
  def Abs_ # type : GCNPat<(type (abs type:$a)), (V_PK_MAX_I16 8, $a, 8, (V_PK_SUB_I16 8, (i32 0), 8, $a))>;

// gfx9's own instructions take a literal, and clear the upper half.
multiclass Gfx9Half<SDPatternOperator op, string name, bit isShift = false> {
  defvar result = !setdagop(!if(isShift, (ops $b, $a), (ops $a, $b)), !cast<Instruction>("V_" # name # "_e64"));
  let SubtargetPredicate = isGFX9Only, AddedComplexity = 1 in {
    def Gfx9 : GCNPat<(i16 (DivergentBinFrag<op> i16:$a, i16:$b)), result>;
    def Extended : GCNPat<(i32 (DivergentUnaryFrag<zext> (i16 (HasOneUseBinOp<op> i16:$a, i16:$b)))), result>;
  }
}

defm Add16 : Gfx9Half<add, "ADD_U16">;
defm Sub16 : Gfx9Half<sub, "SUB_U16">;
defm Mul16 : Gfx9Half<mul, "MUL_LO_U16">;
defm Shl16 : Gfx9Half<shl, "LSHLREV_B16", true>;
defm Srl16 : Gfx9Half<srl, "LSHRREV_B16", true>;
defm Sra16 : Gfx9Half<sra, "ASHRREV_I16", true>;
defm SMin16 : Gfx9Half<smin, "MIN_I16">;
defm SMax16 : Gfx9Half<smax, "MAX_I16">;
defm UMin16 : Gfx9Half<umin, "MIN_U16">;
defm UMax16 : Gfx9Half<umax, "MAX_U16">;

def ByteSwap16 : GCNPat<(bswap i16:$a), (V_PERM_B32_e64 (i32 0), $a, (S_MOV_B32 (i32 0x0c0c0001)))>;
def ByteSwap16Pair : GCNPat<(bswap v2i16:$a), (V_PERM_B32_e64 (i32 0), $a, (S_MOV_B32 (i32 0x02030001)))>;

// A uniform shift to the left needs no extension, and one to the right needs only that of its value.
foreach amount = [i16, i32] in
let AddedComplexity = 1 in {
  def Shl16Uniform_ # amount : GCNPat<(i16 (UniformBinFrag<shl> i16:$a, amount:$b)), (S_LSHL_B32 $a, $b)>;
  def Srl16Uniform_ # amount : GCNPat<(i16 (UniformBinFrag<srl> i16:$a, amount:$b)), (S_LSHR_B32 (S_AND_B32 (i32 0xffff), $a), $b)>;
  def Sra16Uniform_ # amount : GCNPat<(i16 (UniformBinFrag<sra> i16:$a, amount:$b)), (S_ASHR_I32 (S_SEXT_I32_I16 $a), $b)>;
}
