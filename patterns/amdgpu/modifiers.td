// The ComplexPatterns that fold a negation and a magnitude into a source's modifiers.

// A source and its sign modifiers; the same with a zero clamp and omod; a source that needs none.
def VOP3Mods : ComplexPattern<untyped, 2, "SelectVOP3Mods">;
def VOP3Mods0 : ComplexPattern<untyped, 4, "SelectVOP3Mods0">;
def VOP3NoMods : ComplexPattern<untyped, 1, "SelectVOP3NoMods">;
// For an instruction that does no arithmetic: it doesn't take `fsub -0.0, x` for a negation.
def VOP3ModsNonCanonicalizing : ComplexPattern<untyped, 2, "SelectVOP3ModsNonCanonicalizing">;

def FP_NEG_ZERO : PatLeaf<(fpimm), [{ return N->getValueAPF().isNegZero(); }]>;

// The longest form comes first. Bit 0 of the modifiers negates, and bit 1 takes the magnitude.
// `fsub +0.0, x` is no negation: it gives +0 for +0.
multiclass SignModifiers<ComplexPattern pattern, ValueType type, bit subtracts, dag rest = (pattern)> {
  if type.isFP then
  foreach magnitude = [2, 0] in {
    defvar operand = !if(magnitude, (fabs type:$x), (type type:$x));
    defvar negated = !con((pattern $x, !or(magnitude, 1)), rest);
    def _Neg # !if(magnitude, "Abs", "") : ComplexAlternative<(fneg operand), negated>;
    if !and(subtracts, !not(type.isVector)) then
    def _Sub # !if(magnitude, "Abs", "") : ComplexAlternative<(fsub FP_NEG_ZERO, operand), negated>;
  }
  if type.isFP then
  def _Abs : ComplexAlternative<(fabs type:$x), !con((pattern $x, 2), rest)>;
  def _Plain : ComplexAlternative<(type type:$x), !con((pattern $x, 0), rest)>;
}

foreach type = Types32 # [i64, f64, v2f32] in {
  defm VOP3Mods_ # type : SignModifiers<VOP3Mods, type, true>;
  defm VOP3Mods0_ # type : SignModifiers<VOP3Mods0, type, true, (VOP3Mods0 0, 0)>;
  defm VOP3ModsNonCanonicalizing_ # type : SignModifiers<VOP3ModsNonCanonicalizing, type, false>;

  def no_sign_node_ # type : PatFrag<(ops node:$x), (type $x), [{
    return N->getOpcode() != ISD::FNEG && N->getOpcode() != ISD::FABS;
  }]>;
  def VOP3NoMods_ # type : ComplexAlternative<(!cast<PatFrag>("no_sign_node_" # type) type:$x), (VOP3NoMods $x)>;
}

// A pair of 16-bit values, and which half of a register each element is. Modifier 8 is the pair as it is.
def VOP3PMods : ComplexPattern<untyped, 2, "SelectVOP3PMods">;

def VOP3PMods_Neg : ComplexAlternative<(fneg v2f16:$x), (VOP3PMods $x, 11)>;
foreach element = [i16, f16] in {
  defvar pair = !cast<ValueType>("v2" # element);
  foreach row = [[0, 0], [1, 0], [1, 1]] in
    def VOP3PMods_ # pair # _ # row[0] # row[1] : ComplexAlternative<
      (pair (build_vector (element (extractelt pair:$x, (i32 row[0]))), (element (extractelt pair:$x, (i32 row[1]))))),
      (VOP3PMods $x, !add(!mul(4, row[0]), !mul(8, row[1])))>;
  def VOP3PMods_ # pair # _Splat : ComplexAlternative<(pair (build_vector element:$x, element:$x)), (VOP3PMods $x, 0)>;
  def VOP3PMods_ # pair # _Plain : ComplexAlternative<(pair pair:$x), (VOP3PMods $x, 8)>;
}

// An f32, or with modifier 8 the extension of an f16, which modifier 4 takes from the upper half.
def VOP3PMadMixMods : ComplexPattern<untyped, 2, "SelectVOP3PMadMixMods">;
def VOP3PMadMixModsExt : ComplexPattern<untyped, 2, "SelectVOP3PMadMixModsExt">;

foreach pattern = [VOP3PMadMixMods, VOP3PMadMixModsExt] in
foreach upper = [4, 0] in {
  defvar half = !if(upper, (f16 (extractelt v2f16:$x, (i32 1))), (f16 f16:$x));
  def "" # pattern # _Neg # upper : ComplexAlternative<(f32 (fneg (fpextend half))), (pattern $x, !add(9, upper))>;
  def "" # pattern # _Half # upper : ComplexAlternative<(f32 (fpextend half)), (pattern $x, !add(8, upper))>;
}
defm VOP3PMadMixMods_f32 : SignModifiers<VOP3PMadMixMods, f32, false>;
