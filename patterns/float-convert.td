// Conversions between floats, and to and from integers.
include "shared/steps.td"

class FromFloat<SDPatternOperator op, ValueType to, ValueType from, Instruction inst>
    : GCNPat<(to (op (from (VOP3Mods from:$a, i32:$am)))), (inst $am, $a)>;

def ExtendF32 : FromFloat<fpextend, f64, f32, V_CVT_F64_F32_e64>;
def NarrowF64 : FromFloat<fpround, f32, f64, V_CVT_F32_F64_e64>;

foreach form = HalfForms in
let SubtargetPredicate = form.Where in {
  defvar suffix = !if(!eq(form, Gfx9Half), "", "Fake16");
  def ExtendF16 # suffix : FromFloat<fpextend, f32, f16, InForm<form, "CVT_F32_F16">.Op>;
  def NarrowF32 # suffix : FromFloat<fpround, f16, f32, InForm<form, "CVT_F16_F32">.Op>;
  def F16ToSigned # suffix : FromFloat<fp_to_sint, i16, f16, InForm<form, "CVT_I16_F16">.Op>;
  def F16ToUnsigned # suffix : FromFloat<fp_to_uint, i16, f16, InForm<form, "CVT_U16_F16">.Op>;
  def SignedToF16 # suffix : GCNPat<(f16 (sint_to_fp i16:$a)), (InForm<form, "CVT_F16_I16">.Op $a, 0, 0)>;
  def UnsignedToF16 # suffix : GCNPat<(f16 (uint_to_fp i16:$a)), (InForm<form, "CVT_F16_U16">.Op $a, 0, 0)>;

  // These go through f32, which holds every f16, and every integer that doesn't overflow one.
  defvar widened = (f32 (InForm<form, "CVT_F32_F16">.Op $am, $a));
  defvar modified = (f16 (VOP3Mods f16:$a, i32:$am));
  def ExtendF16ToF64 # suffix : GCNPat<(f64 (fpextend modified)), (V_CVT_F64_F32_e32 widened)>;
  foreach row = [["sint", "I32"], ["uint", "U32"]] in {
    defvar toInteger = (!cast<Instruction>("V_CVT_" # row[1] # "_F32_e32") widened);
    def F16To # row[1] # suffix : GCNPat<(i32 (!cast<SDNode>("fp_to_" # row[0]) modified)), toInteger>;
    def Saturating_ # row[0] # _f16 # suffix : GCNPat<(i32 (!cast<SDNode>("fp_to_" # row[0] # "_sat") modified, i32)), toInteger>;
    def "" # row[1] # ToF16 # suffix : GCNPat<(f16 (!cast<SDNode>(row[0] # "_to_fp") i32:$a)),
                                              (Narrowed16<form> (f32 (!cast<Instruction>("V_CVT_F32_" # row[1] # "_e32") $a)))>;
  }
}

foreach type = [f32, f64] in {
  defvar float = "F" # type.Size;
  def float # ToSigned : FromFloat<fp_to_sint, i32, type, !cast<Instruction>("V_CVT_I32_" # float # "_e64")>;
  def float # ToUnsigned : FromFloat<fp_to_uint, i32, type, !cast<Instruction>("V_CVT_U32_" # float # "_e64")>;
  def SignedTo # float : GCNPat<(type (sint_to_fp i32:$a)), (!cast<Instruction>("V_CVT_" # float # "_I32_e32") $a)>;
  def UnsignedTo # float : GCNPat<(type (uint_to_fp i32:$a)), (!cast<Instruction>("V_CVT_" # float # "_U32_e32") $a)>;

  def float # ToSigned16 : FromFloat<fp_to_sint, i16, type, !cast<Instruction>("V_CVT_I32_" # float # "_e64")>;
  def float # ToUnsigned16 : FromFloat<fp_to_uint, i16, type, !cast<Instruction>("V_CVT_U32_" # float # "_e64")>;
  foreach row = [["sint", "I32"], ["uint", "U32"]] in
    def "" # row[0] # "16To" # float : GCNPat<(type (!cast<SDNode>(row[0] # "_to_fp") i16:$a)),
      (!cast<Instruction>("V_CVT_" # float # "_" # row[1] # "_e32")
        (i32 (!cast<Instruction>("V_BFE_" # row[1] # "_e64") $a, (i32 0), (i32 16))))>;

  // Only 0 and what an i1 holds are in range.
  foreach op = [fp_to_sint, fp_to_uint] in
    def float # ToBit_ # op : GCNPat<(i1 (op type:$a)), (!cast<Instruction>("V_CMP_GE_" # float # "_e64")
                                                          2, $a, 0, !if(!eq(type, f32), (i32 0x3f800000), (i64 0x3ff0000000000000)))>;
}

// True is 1 or -1. These are the bits of that in the upper word of each type.
multiclass FromBit<SDNode op, int half, int single, int double> {
  def F16 : GCNPat<(f16 (op i1:$a)), (V_CNDMASK_B32_e64 0, (i32 0), 0, (V_MOV_B32_e32 (i32 half)), $a)>;
  def F32 : GCNPat<(f32 (op i1:$a)), (V_CNDMASK_B32_e64 0, (i32 0), 0, (i32 single), $a)>;
  def F64 : GCNPat<(f64 (op i1:$a)),
                   (VectorWords (V_MOV_B32_e32 (i32 0)), (PickBy $a, (i32 (V_MOV_B32_e32 (i32 double))), (i32 0)))>;
}
defm UnsignedBitTo : FromBit<uint_to_fp, 0x3c00, 0x3f800000, 0x3ff00000>;
defm SignedBitTo : FromBit<sint_to_fp, 0xbc00, 0xbf800000, 0xbff00000>;

def F32FloorToSigned : FromFloat<cvt_flr_i32_f32, i32, f32, V_CVT_FLR_I32_F32_e64>;
def F32HalfUpToSigned : FromFloat<cvt_rpi_i32_f32, i32, f32, V_CVT_RPI_I32_F32_e64>;

foreach index = 0...3 in
  def Byte # index # ToF32 : GCNPat<
    (f32 (DivergentUnaryFrag<uint_to_fp> !cond(!eq(index, 0) : (and i32:$a, 255), !eq(index, 3) : (srl i32:$a, (i32 24)),
                                               true : (and (srl i32:$a, (i32 !mul(8, index))), 255)))),
    (!cast<Instruction>("V_CVT_F32_UBYTE" # index # "_e32") $a)>;

// The instructions saturate, and give 0 for a NaN.
foreach type = [f32, f64] in
foreach row = [["sint", "I32"], ["uint", "U32"]] in
  def Saturating_ # row[0] # _ # type
      : GCNPat<(i32 (!cast<SDNode>("fp_to_" # row[0] # "_sat") (type (VOP3Mods type:$a, i32:$am)), i32)),
               (!cast<Instruction>("V_CVT_" # row[1] # "_F" # type.Size # "_e64") $am, $a)>;
