// What the other files build their meanings from.

// A node that only meanings use. Unlike a fragment, it is typed once, and computes each operand once.
// `types` are those of the result and the operands. Each iAny stands for the same type.
class PatselA64Step<string name, list<ValueType> types>
  : SDNode<"PatselA64::" # name,
           SDTypeProfile<1, !sub(!size(types), 1),
                         !foreach(n, !range(types),
                                  !if(!eq(types[n], iAny),
                                      SDTCisSameAs<n, !head(!filter(m, !range(types), !eq(types[m], iAny)))>,
                                      SDTCisVT<n, types[n]>))>>;

// The letter by which LLVM names an instruction of this width.
class PatselA64Width<ValueType type> {
  string Letter = !if(!eq(type.Size, 32), "W", "X");
}

class PatselA64Field<int low, int width>
  : PatFrag<(ops node:$x), (and (srl $x, (i32 low)), !sub(!shl(1, width), 1))>;
class PatselA64Bit<int number> : PatFrag<(ops node:$x), (i1 (trunc (srl $x, (i32 number))))>;

// Types its operand as an i1. A cast wouldn't, since a fragment drops those on its parameters.
def PatselA64Truth : PatFrag<(ops node:$x), (i1 (and $x, -1))>;

// The value where the condition holds, and poison elsewhere.
def PatselA64Only : PatFrag<(ops node:$holds, node:$x), (select (PatselA64Truth $holds), $x, (shl 0, (i32 64)))>;

// The option whose number is `index`, or else the last one.
class PatselA64Choice<dag index, list<dag> options> {
  dag Picked = !foldl(options[!sub(!size(options), 1)], !range(!sub(!size(options), 1)), others, n,
                      (select (i1 (seteq index, n)), options[n], others));
}
