// RV32IM with Zbb, described in TableGen alone. Given this directory, patsel reads this file.
include "llvm/Target/Target.td"
include "patsel/Meaning.td"

include "machine.td"
include "operands.td"
include "instructions.td"
include "nodes.td"
include "rules.td"
include "bit-rules.td"

def RV32InstrInfo : InstrInfo;
// With this name, the target gets the meanings that patsel proves LLVM's RISC-V back end with.
def RISCV : Target { let InstructionSet = RV32InstrInfo; }
