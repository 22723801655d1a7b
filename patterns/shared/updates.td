// The atomic updates, under the names that each kind of rule needs.
#ifndef PATSEL_UPDATES_TD
#define PATSEL_UPDATES_TD

include "AMDGPU.td"

// The generic node, the buffer intrinsic, and the data share's instruction with the letter of its type.
class Update<string node, string intrinsic, string shared, string letter> {
  string Node = "atomic_" # node;
  string Intrinsic = intrinsic;
  string Shared = shared;
  string Letter = letter;
}

defvar Updates = [
  Update<"swap", "swap", "WRXCHG", "B">,
  Update<"load_add", "add", "ADD", "U">,
  Update<"load_sub", "sub", "SUB", "U">,
  Update<"load_and", "and", "AND", "B">,
  Update<"load_or", "or", "OR", "B">,
  Update<"load_xor", "xor", "XOR", "B">,
  Update<"load_min", "smin", "MIN", "I">,
  Update<"load_max", "smax", "MAX", "I">,
  Update<"load_umin", "umin", "MIN", "U">,
  Update<"load_umax", "umax", "MAX", "U">,
  Update<"load_uinc_wrap", "inc", "INC", "U">,
  Update<"load_udec_wrap", "dec", "DEC", "U">,
];

// Outside the data share, an integer instruction is named as its buffer intrinsic is.
class UpdateName<string intrinsic, ValueType type> {
  string Name = "ATOMIC_" # !toupper(intrinsic) # !if(!eq(type.Size, 64), "_X2", "");
}

// (ops node:$x0, node:$x1, ...)
class Nodes<int count> {
  dag List = !dag(ops, !listsplat(node, count), !foreach(i, !range(count), "x" # i));
}

class Unused<SDPatternOperator op, int count> : PatFrag<Nodes<count>.List, !setdagop(Nodes<count>.List, op)> {
  let HasNoUse = true;
}

// A compare-and-swap's data operand.
def SwapPair_i32 : OutPatFrag<(ops node:$value, node:$expected), (i64 (REG_SEQUENCE VReg_64, $value, sub0, $expected, sub1))>;
def SwapPair_i64 : OutPatFrag<(ops node:$value, node:$expected),
                              (v2i64 (REG_SEQUENCE VReg_128, $value, sub0_sub1, $expected, sub2_sub3))>;

#endif
