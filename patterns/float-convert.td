// Conversions between floats, and to and from integers.
include "AMDGPU.td"

class FromFloat<SDPatternOperator op, ValueType to, ValueType from, Instruction inst>
    : GCNPat<(to (op (from (VOP3Mods from:$a, i32:$am)))), (inst $am, $a)>;

def ExtendF32 : FromFloat<fpextend, f64, f32, V_CVT_F64_F32_e64>;
def NarrowF64 : FromFloat<fpround, f32, f64, V_CVT_F32_F64_e64>;

// From gfx11 on, LLVM has other records for the 16-bit forms.
let SubtargetPredicate = isGFX9GFX10 in {
  def ExtendF16 : FromFloat<fpextend, f32, f16, V_CVT_F32_F16_e64>;
  def NarrowF32 : FromFloat<fpround, f16, f32, V_CVT_F16_F32_e64>;
}

foreach type = [f32, f64] in {
  defvar float = "F" # type.Size;
  def float # ToSigned : FromFloat<fp_to_sint, i32, type, !cast<Instruction>("V_CVT_I32_" # float # "_e64")>;
  def float # ToUnsigned : FromFloat<fp_to_uint, i32, type, !cast<Instruction>("V_CVT_U32_" # float # "_e64")>;
  def SignedTo # float : GCNPat<(type (sint_to_fp i32:$a)), (!cast<Instruction>("V_CVT_" # float # "_I32_e32") $a)>;
  def UnsignedTo # float : GCNPat<(type (uint_to_fp i32:$a)), (!cast<Instruction>("V_CVT_" # float # "_U32_e32") $a)>;
}

def F32FloorToSigned : FromFloat<cvt_flr_i32_f32, i32, f32, V_CVT_FLR_I32_F32_e64>;
def F32HalfUpToSigned : FromFloat<cvt_rpi_i32_f32, i32, f32, V_CVT_RPI_I32_F32_e64>;
