// A few of RISC-V's atomic instructions, for its packaged meanings. Each `expect:` line is for the rule below it.
include "llvm/Target/Target.td"

def HasZalasr : Predicate<"Subtarget->hasStdExtZalasr()">;
def NoZalasr : Predicate<"!Subtarget->hasStdExtZalasr()">;
def HasZtso : Predicate<"Subtarget->hasStdExtZtso()">;
let Namespace = "RISCV" in def X5 : Register<"x5">;
def GPR : RegisterClass<"RISCV", [i64], 64, (add X5)>;

class Op<dag outputs, dag inputs, bit loads = true, bit stores = true> : Instruction {
  let Namespace = "RISCV";
  let OutOperandList = outputs;
  let InOperandList = inputs;
  let mayLoad = loads;
  let mayStore = stores;
  let hasSideEffects = !not(!or(loads, stores));
}
def LD : Op<(outs GPR:$rd), (ins GPR:$rs1, i64imm:$offset), true, false>;
def LD_AQ : Op<(outs GPR:$rd), (ins GPR:$rs1), true, false>;
// The two orders of operands that LLVM has had.
def AMOMAX_W : Op<(outs GPR:$rd), (ins GPR:$rs1, GPR:$rs2)>;
def AMOMAX_W_AQ : Op<(outs GPR:$rd), (ins GPR:$rs2, GPR:$rs1)>;
def PseudoAtomicLoadNand64 : Op<(outs GPR:$rd, GPR:$scratch), (ins GPR:$address, GPR:$x, i64imm:$ordering)>;
def FENCE : Op<(outs), (ins i64imm:$before, i64imm:$after), false, false>;
def FENCE_TSO : Op<(outs), (ins), false, false>;
def RISCVInstrInfo : InstrInfo;
def RISCV : Target { let InstructionSet = RISCVInstrInfo; }

let IsAtomic = true, MinAlignment = 8 in {
  def read : PatFrag<(ops node:$p), (i64 (atomic_load_nonext_64 (i64 $p)))>;
  class Aligned<SDPatternOperator op> : PatFrag<(ops node:$p, node:$x), (i64 (op (i64 $p), $x))>;
}

// expect: proved
def Fenced : Pat<(read GPR:$p), (LD $p, 0)>, Requires<[NoZalasr]>;
// expect: refuted
def NotFenced : Pat<(read GPR:$p), (LD $p, 0)>, Requires<[HasZalasr]>;
// expect: refuted
def OnlyAcquires : Pat<(read GPR:$p), (LD $p, 0)>, Requires<[HasZalasr, HasZtso]>;
// expect: proved
def Acquires : Pat<(read GPR:$p), (LD_AQ $p)>;
// expect: refuted
def Misaligned : Pat<(i64 (load (i64 GPR:$p))), (LD_AQ $p)>;
// expect: proved
def Acquire : Pat<(Aligned<atomic_load_max_i32_acquire> GPR:$p, GPR:$x), (AMOMAX_W_AQ $x, $p)>;
// expect: refuted
def Release : Pat<(Aligned<atomic_load_max_i32_release> GPR:$p, GPR:$x), (AMOMAX_W_AQ $x, $p)>;
// expect: proved
def TotalOrder : Pat<(Aligned<atomic_load_max_i32> GPR:$p, GPR:$x), (AMOMAX_W $p, $x)>, Requires<[HasZtso]>;
// expect: refuted
def Unsigned : Pat<(Aligned<atomic_load_umax_i32_monotonic> GPR:$p, GPR:$x), (AMOMAX_W $p, $x)>;
// expect: proved
def Loop : Pat<(Aligned<atomic_load_nand_i64_acq_rel> GPR:$p, GPR:$x), (PseudoAtomicLoadNand64 $p, $x, 6)>;
// expect: proved
def StrongerFence : Pat<(atomic_fence (i64 4), (timm)), (FENCE_TSO)>;
// expect: refuted
def WeakerFence : Pat<(atomic_fence (i64 7), (timm)), (FENCE_TSO)>;
// expect: proved
def ReleaseFence : Pat<(atomic_fence (i64 5), (timm)), (FENCE 0b11, 0b01)>;
// expect: refuted
def SwappedFence : Pat<(atomic_fence (i64 5), (timm)), (FENCE 0b01, 0b11)>;
