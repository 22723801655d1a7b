include "toy.inc"
def narrow : PatFrag<(ops node:$a), (fneg $a)> {
  code PredicateCode = [{ return isNarrow(N); }];
  ValueType MemoryVT = i8;
}
def : Pat<(narrow f32:$x), (NEG $x)>;
