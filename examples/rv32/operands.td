// Immediates and addresses.

// The fields of the encodings. They say what the hardware keeps, and the guards below are proved to fit.
def simm12 : Operand<i32>, SignedField<12>;
def uimm20 : Operand<i32>, UnsignedField<20>;
def uimm5 : Operand<i32>, UnsignedField<5>;

def Short : ImmLeaf<i32, [{ return isInt<12>(Imm); }]>;
def Amount : ImmLeaf<i32, [{ return isUInt<5>(Imm); }]>;
def UpperOnly : ImmLeaf<i32, [{ return (Imm & 0xfff) == 0; }]>;
def ShortIfNegated : ImmLeaf<i32, [{ return isInt<12>(-Imm); }]>;
def PowerOfTwo : ImmLeaf<i32, [{ return isPowerOf2_32(Imm); }]>;

class Transform<string value> : SDNodeXForm<imm,
  "int64_t Imm = N->getSExtValue();" #
  "return CurDAG->getSignedTargetConstant(" # value # ", SDLoc(N), MVT::i32);">;

// The low part is signed, so the high part is rounded to make up for it.
def Low12 : Transform<"SignExtend64<12>(Imm)">;
def High20 : Transform<"((Imm + 0x800) >> 12) & 0xfffff">;
def Negated : Transform<"-Imm">;
def NegatedAmount : Transform<"-Imm & 31">;
def Log2 : Transform<"Log2_32(Imm)">;

// Rules are proved against this contract. The alternatives that keep it are in rules.td.
def Address : ComplexPattern<i32, 2, "selectAddress">;
def : Meaning<(Address i32:$base, Short:$offset), (add $base, $offset)>;
