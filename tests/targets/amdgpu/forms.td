// What the pseudocode doesn't show: the other half of a register, modifiers, and indirect access.
include "llvm/Target/Target.td"

let Namespace = "AMDGPU" in def VGPR0 : Register<"v0">;
def VGPR_32 : RegisterClass<"AMDGPU", [i32, i16, v2i16], 32, (add VGPR0)>;
def VReg_128 : RegisterClass<"AMDGPU", [v4i32], 128, (add VGPR0)>;
def AMDGPUInstrInfo : InstrInfo;
def AMDGPU : Target { let InstructionSet = AMDGPUInstrInfo; }

def UpToGFX9 : Predicate<"Subtarget->getGeneration() <= AMDGPUSubtarget::GFX9">;
def FromGFX10 : Predicate<"Subtarget->getGeneration() >= AMDGPUSubtarget::GFX10">;
def MOVRELOffset : ComplexPattern<i32, 2, "SelectMOVRELOffset">;
def Mul24 : SDNode<"AMDGPUISD::MUL_I24", SDTIntBinOp>;

class VALU<dag inputs, RegisterClass result = VGPR_32> : Instruction {
  let Namespace = "AMDGPU";
  let OutOperandList = (outs result:$vdst);
  let InOperandList = inputs;
  let hasSideEffects = 0;
}
defvar Modified = (ins i32imm:$src0_modifiers, VGPR_32:$src0, i32imm:$src1_modifiers, VGPR_32:$src1,
                       i1imm:$clamp);

def V_ADD_U16_e32 : VALU<(ins VGPR_32:$src0, VGPR_32:$src1)>;
def V_ADD_NC_U16_e64 : VALU<!con(Modified, (ins i32imm:$op_sel))>;
def V_ADD_NC_U16_t16_e64 : VALU<!con(Modified, (ins i32imm:$op_sel))>;
def V_PK_ADD_U16 : VALU<Modified>;
def V_MUL_I32_I24_e32 : VALU<(ins VGPR_32:$src0, VGPR_32:$src1)>;
def V_BFE_I32_e64 : VALU<(ins VGPR_32:$src0, i32imm:$src1, i32imm:$src2)>;
def SI_INDIRECT_SRC_V4 : VALU<(ins VReg_128:$src, VGPR_32:$idx, i32imm:$offset)>;
def SI_INDIRECT_DST_V4 : VALU<(ins VReg_128:$src, VGPR_32:$idx, i32imm:$offset, VGPR_32:$val), VReg_128>;

defvar WideSum = (i32 (zext (add i16:$a, i16:$b)));
defvar SumWithHighHalf = (add (i16 (trunc (srl i32:$a, (i32 16)))), i16:$b);

let Predicates = [UpToGFX9] in {
// expect: proved
def ClearsUpToGFX9 : Pat<WideSum, (V_ADD_U16_e32 $a, $b)>;
// expect: refuted
def OpSelFormKeeps : Pat<WideSum, (V_ADD_NC_U16_e64 0, $a, 0, $b, 0, 0)>;
}
let Predicates = [FromGFX10] in
// expect: refuted
def KeepsFromGFX10 : Pat<WideSum, (V_ADD_U16_e32 $a, $b)>;

// expect: proved
def ReadsHighHalf : Pat<SumWithHighHalf, (V_ADD_NC_U16_e64 4, $a, 0, $b, 0, 0)>;
// expect: refuted
def ReadsWrongHalf : Pat<SumWithHighHalf, (V_ADD_NC_U16_e64 0, $a, 4, $b, 0, 0)>;
// expect: refuted
def WritesHighHalf : Pat<(add i16:$a, i16:$b), (V_ADD_NC_U16_e64 8, $a, 0, $b, 0, 0)>;
// expect: unknown
def True16HasNoOpSel : Pat<SumWithHighHalf, (V_ADD_NC_U16_t16_e64 4, $a, 0, $b, 0, 0)>;
// expect: unknown
def NegatesAnInteger : Pat<(sub i16:$a, i16:$b), (V_ADD_NC_U16_e64 0, $a, 1, $b, 0, 0)>;
let Predicates = [FromGFX10] in
// expect: proved
def Saturates : Pat<(uaddsat i16:$a, i16:$b), (V_ADD_NC_U16_t16_e64 0, $a, 0, $b, 1, 0)>;
// Before gfx8, an integer instruction ignores its clamp bit.
// expect: refuted
def SaturatesEverywhere : Pat<(uaddsat i16:$a, i16:$b), (V_ADD_NC_U16_t16_e64 0, $a, 0, $b, 1, 0)>;
let Predicates = [FromGFX10] in
// expect: refuted
def SaturatesUnsigned : Pat<(saddsat i16:$a, i16:$b), (V_ADD_NC_U16_t16_e64 0, $a, 0, $b, 1, 0)>;

// expect: proved
def Packed : Pat<(add v2i16:$a, v2i16:$b), (V_PK_ADD_U16 8, $a, 8, $b, 0)>;
// expect: refuted
def PackedWithoutOpSelHi : Pat<(add v2i16:$a, v2i16:$b), (V_PK_ADD_U16 8, $a, 0, $b, 0)>;

defvar FieldProduct = (Mul24 (sra (shl i32:$a, (i32 20)), (i32 28)), i32:$b);
// expect: proved
def MultipliesAField : Pat<FieldProduct, (V_MUL_I32_I24_e32 (V_BFE_I32_e64 $a, 8, 4), $b)>;
// expect: refuted
def MultipliesAnotherField : Pat<FieldProduct, (V_MUL_I32_I24_e32 (V_BFE_I32_e64 $a, 4, 4), $b)>;

// expect: proved
def IndirectRead : Pat<(i32 (extractelt v4i32:$v, (MOVRELOffset i32:$i, (i32 imm:$k)))),
                       (SI_INDIRECT_SRC_V4 $v, $i, imm:$k)>;
// expect: proved
def IndirectWrite : Pat<(insertelt v4i32:$v, i32:$x, (and:$i srcvalue, (i32 3))),
                        (SI_INDIRECT_DST_V4 $v, $i, 0, $x)>;
// expect: refuted
def IndirectPastTheEnd : Pat<(insertelt v4i32:$v, i32:$x, (MOVRELOffset i32:$i, (i32 imm:$k))),
                             (SI_INDIRECT_DST_V4 $v, $i, imm:$k, $x)>;
// expect: refuted
def IndirectFromNegativeBase : Pat<(i32 (extractelt v4i32:$v, (add i32:$i, (i32 1)))),
                                   (SI_INDIRECT_SRC_V4 $v, $i, 1)>;
