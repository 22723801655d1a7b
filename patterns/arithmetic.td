// Plain 32-bit arithmetic.
include "shared/units.td"

defm Add : Arithmetic<add, S_ADD_I32, V_ADD_U32_e64>;
defm Sub : Arithmetic<sub, S_SUB_I32, V_SUB_U32_e64>;
defm Mul : Arithmetic<mul, S_MUL_I32, V_MUL_LO_U32_e64>;
defm MulHighSigned : Arithmetic<mulhs, S_MUL_HI_I32, V_MUL_HI_I32_e64>;
defm MulHighUnsigned : Arithmetic<mulhu, S_MUL_HI_U32, V_MUL_HI_U32_e64>;
defm SMin : Arithmetic<smin, S_MIN_I32, V_MIN_I32_e64>;
defm SMax : Arithmetic<smax, S_MAX_I32, V_MAX_I32_e64>;
defm UMin : Arithmetic<umin, S_MIN_U32, V_MIN_U32_e64>;
defm UMax : Arithmetic<umax, S_MAX_U32, V_MAX_U32_e64>;

def AbsUniform : GCNPat<(i32 (UniformUnaryFrag<abs> i32:$a)), (S_ABS_I32 $a)>;
def AbsDivergent : GCNPat<(i32 (DivergentUnaryFrag<abs> i32:$a)), (V_MAX_I32_e64 $a, (V_SUB_U32_e64 (i32 0), $a))>;

// Only the vector ALU saturates. The last operand is its clamp bit.
def SAddSat : GCNPat<(saddsat i32:$a, i32:$b), (V_ADD_I32_e64 $a, $b, 1)>;
def SSubSat : GCNPat<(ssubsat i32:$a, i32:$b), (V_SUB_I32_e64 $a, $b, 1)>;
def UAddSat : GCNPat<(uaddsat i32:$a, i32:$b), (V_ADD_U32_e64 $a, $b, 1)>;
def USubSat : GCNPat<(usubsat i32:$a, i32:$b), (V_SUB_U32_e64 $a, $b, 1)>;
