include "base.td"

def Negate : SDNodeXForm<imm, [{ return CurDAG->getTargetConstant(-N->getSExtValue(), SDLoc(N), MVT::i32); }]>;
def Small : ImmLeaf<i32, [{ return Imm >= 0 && Imm < 16; }]>;
def Negated : ImmLeaf<i32, [{ return Imm < 0; }], Negate>;
def Known : PatLeaf<(i32 GPR:$v), [{ return isKnown(N); }]>;
class OneUse<SDPatternOperator op> : PatFrag<(ops node:$a, node:$b), (op $a, $b), [{ return N->hasOneUse(); }]>;
def shift_right : PatFrags<(ops node:$a, node:$b), [(srl node:$a, node:$b), (sra node:$a, node:$b)]>;
def swapped_sub : PatFrag<(ops node:$a, node:$b), (sub node:$b, node:$a)>;
def square : PatFrag<(ops node:$a), (mul node:$a, node:$a)>;
def plain_udiv : PatFrag<(ops node:$a, node:$b), (udiv node:$a, node:$b)>;
def Twice : OutPatFrag<(ops node:$a), (OP2 $a, $a)>;

def shift_add : PatFrag<(ops node:$x, node:$y, node:$z), (add (shl $x, $y), $z), [{ return fits(Operands); }]> {
  let PredicateCodeUsesOperands = 1;
}
def aligned_load : PatFrag<(ops node:$p), (load node:$p)> {
  let IsLoad = 1;
  let MinAlignment = 4;
  let AddressSpaces = [1, 3];
}
def LOADA : Unary<GPR> { let mayLoad = 1; }

def SmallShift : Pat<(shl GPR:$x, Small:$k), (OPI $x, $k)>;
def AddNegated : Pat<(add GPR:$x, Negated:$k), (OPI $x, Negated:$k)>;
def SubConstant : Pat<(sub GPR:$x, imm:$k), (OPI $x, (Negate imm:$k))>;
def KnownDivisor : Pat<(sdiv GPR:$x, Known:$y), (OP2 $x, $y)>;
def TwoShifts : Pat<(shift_right (shift_right (not GPR:$x), GPR:$y), GPR:$z), (OP3 $x, $y, $z)>;
def SingleUse : Pat<(srem (OneUse<shl> GPR:$x, GPR:$y), GPR:$z), (OP3 $x, $y, $z)>;
def Swapped : Pat<(swapped_sub GPR:$x, (square GPR:$y)), (OP2 $x, (Twice (OP1 $y)))>;
def ShiftAdd : Pat<(shift_add GPR:$x, GPR:$y, GPR:$z), (OP3 $x, $y, $z)>;
def AlignedLoad : Pat<(i32 (aligned_load GPR:$p)), (LOADA $p)>;
def Renamed : Pat<(plain_udiv GPR:$x, GPR:$y), (OP2 $x, $y)>;
def Off : Pat<(null_frag GPR:$x, (not GPR:$y)), (OP2 $x, $y)>;
