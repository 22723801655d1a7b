// The steps of expansions: rules whose result is a sequence of instructions.
#ifndef PATSEL_STEPS_TD
#define PATSEL_STEPS_TD

include "shared/units.td"

// No solver finishes these, so tests/patterns/test_expansions.py runs them on AMD's pseudocode.
class Expansion<string reason> : Trusted<reason # "; it is tested on edge and random values", false>;
class Exact : Expansion<"its result is exact or correctly rounded, but the proof is slow">;

def PickBy : OutPatFrag<(ops node:$mask, node:$a, node:$b), (i32 (V_CNDMASK_B32_e64 0, $b, 0, $a, (i1 $mask)))>;

// A constant that isn't inline. A long encoding has no literal before gfx10.
class Literal<int value> : OutPatFrag<(ops), (i32 (S_MOV_B32 (i32 value)))>;

// a * b + c, and c - a * b.
class FusedStep<ValueType type, int sign> : OutPatFrag<(ops node:$a, node:$b, node:$c),
  (type (!cast<Instruction>("V_FMA_F" # type.Size # "_e64") sign, $a, 0, $b, 0, $c))>;
def Plus32 : FusedStep<f32, 0>;
def Minus32 : FusedStep<f32, 1>;
def Plus64 : FusedStep<f64, 0>;
def Minus64 : FusedStep<f64, 1>;

// a * 2^n.
def Scaled32 : OutPatFrag<(ops node:$a, node:$n), (f32 (V_LDEXP_F32_e64 0, $a, 0, $n))>;
def Scaled64 : OutPatFrag<(ops node:$a, node:$n), (f64 (V_LDEXP_F64_e64 0, $a, 0, $n))>;

class Widened16<HalfForm form> : OutPatFrag<(ops node:$a), (f32 (InForm<form, "CVT_F32_F16">.Op 0, $a))>;
class Narrowed16<HalfForm form> : OutPatFrag<(ops node:$a), (f16 (InForm<form, "CVT_F16_F32">.Op 0, $a))>;

#endif
