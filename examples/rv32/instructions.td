// The instructions, each with its meaning by the RISC-V unprivileged ISA.
// A name is the mnemonic in capitals, with `_` for a dot.

class Inst<dag outputs, dag inputs> : Instruction {
  let Namespace = "RV32";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let Size = 4;
  let hasSideEffects = false;
  let mayLoad = false;
  let mayStore = false;
}

multiclass Unary<dag body, list<Predicate> needs = []> {
  def NAME : Inst<(outs GPR:$d), (ins GPR:$a)>, Requires<needs>;
  def : Meaning<(!cast<Inst>(NAME) i32:$a), body>;
}

multiclass Binary<dag body, DAGOperand second = GPR, list<Predicate> needs = []> {
  def NAME : Inst<(outs GPR:$d), (ins GPR:$a, second:$b)>, Requires<needs>;
  def : Meaning<(!cast<Inst>(NAME) i32:$a, i32:$b), body>;
}

multiclass Load<PatFrag access> {
  let mayLoad = true in
  def NAME : Inst<(outs GPR:$d), (ins GPR:$base, simm12:$offset)>;
  def : Meaning<(!cast<Inst>(NAME) i32:$base, i32:$offset), (access (add $base, $offset))>;
}

multiclass Store<PatFrag access> {
  let mayStore = true in
  def NAME : Inst<(outs), (ins GPR:$value, GPR:$base, simm12:$offset)>;
  def : Meaning<(!cast<Inst>(NAME) i32:$value, i32:$base, i32:$offset),
                (access $value, (add $base, $offset))>;
}

// ---- RV32I

def LUI : Inst<(outs GPR:$d), (ins uimm20:$upper)>;
def : Meaning<(LUI i32:$upper), (shl $upper, (i32 12))>;

defm ADD : Binary<(add $a, $b)>;
defm SUB : Binary<(sub $a, $b)>;
defm AND : Binary<(and $a, $b)>;
defm OR : Binary<(or $a, $b)>;
defm XOR : Binary<(xor $a, $b)>;
defm SLT : Binary<(setlt $a, $b)>;
defm SLTU : Binary<(setult $a, $b)>;
defm SLL : Binary<(shl $a, (and $b, 31))>;
defm SRL : Binary<(srl $a, (and $b, 31))>;
defm SRA : Binary<(sra $a, (and $b, 31))>;

defm ADDI : Binary<(add $a, $b), simm12>;
defm ANDI : Binary<(and $a, $b), simm12>;
defm ORI : Binary<(or $a, $b), simm12>;
defm XORI : Binary<(xor $a, $b), simm12>;
defm SLTI : Binary<(setlt $a, $b), simm12>;
defm SLTIU : Binary<(setult $a, $b), simm12>;
defm SLLI : Binary<(shl $a, $b), uimm5>;
defm SRLI : Binary<(srl $a, $b), uimm5>;
defm SRAI : Binary<(sra $a, $b), uimm5>;

// These take the execution environment to carry out a misaligned access, as Linux does.
defm LB : Load<sextloadi8>;
defm LBU : Load<zextloadi8>;
defm LH : Load<sextloadi16>;
defm LHU : Load<zextloadi16>;
defm LW : Load<load>;
defm SB : Store<truncstorei8>;
defm SH : Store<truncstorei16>;
defm SW : Store<store>;

// ---- M

class UpperHalf<SDNode extend> {
  dag Body = (i32 (trunc (srl (mul (i64 (extend $a)), (i64 (extend $b))), (i32 32))));
}
defm MUL : Binary<(mul $a, $b)>;
defm MULH : Binary<UpperHalf<sext>.Body>;
defm MULHU : Binary<UpperHalf<zext>.Body>;

// Division never traps. The manual has a table of what a zero divisor and overflow give.
defvar ByZero = (i32 (seteq $b, 0));
defvar Overflows = (and (i32 (seteq $a, 0x80000000)), (i32 (seteq $b, -1)));
defm DIV : Binary<(select ByZero, -1, (select Overflows, $a, (sdiv $a, $b)))>;
defm REM : Binary<(select ByZero, $a, (select Overflows, 0, (srem $a, $b)))>;
defm DIVU : Binary<(select ByZero, -1, (udiv $a, $b))>;
defm REMU : Binary<(select ByZero, $a, (urem $a, $b))>;

// ---- Zbb

class FilledByte<int mask> {
  dag Body = (i32 (select (i32 (seteq (and $a, mask), 0)), 0, mask));
}

multiclass ZbbUnary<dag body> : Unary<body, [HasZbb]>;
multiclass ZbbBinary<dag body, DAGOperand second = GPR> : Binary<body, second, [HasZbb]>;

defm ANDN : ZbbBinary<(and $a, (not $b))>;
defm ORN : ZbbBinary<(or $a, (not $b))>;
defm XNOR : ZbbBinary<(not (xor $a, $b))>;
defm MIN : ZbbBinary<(select (i32 (setlt $a, $b)), $a, $b)>;
defm MAX : ZbbBinary<(select (i32 (setlt $a, $b)), $b, $a)>;
defm MINU : ZbbBinary<(select (i32 (setult $a, $b)), $a, $b)>;
defm MAXU : ZbbBinary<(select (i32 (setult $a, $b)), $b, $a)>;
defm ROL : ZbbBinary<(rotl $a, (and $b, 31))>;
defm ROR : ZbbBinary<(rotr $a, (and $b, 31))>;
defm RORI : ZbbBinary<(rotr $a, $b), uimm5>;
defm CLZ : ZbbUnary<(ctlz $a)>;
defm CTZ : ZbbUnary<(cttz $a)>;
defm CPOP : ZbbUnary<(ctpop $a)>;
defm REV8 : ZbbUnary<(bswap $a)>;
defm SEXT_B : ZbbUnary<(sext_inreg $a, i8)>;
defm SEXT_H : ZbbUnary<(sext_inreg $a, i16)>;
defm ZEXT_H : ZbbUnary<(and $a, 0xffff)>;
defm ORC_B : ZbbUnary<(or (or FilledByte<0xff>.Body, FilledByte<0xff00>.Body),
                          (or FilledByte<0xff0000>.Body, FilledByte<0xff000000>.Body))>;
