// RISC-V's scalar instructions, from the ISA's specification, and the nodes that LLVM's back end defines.
include "meanings/riscv/common.td"

if !empty(!instances<ByteOrder>()) then
  def : LittleEndian;
def : VectorsLeftOut;

// In older trees, XLEN is a field of its own.
def : SubtargetInvariant<"initializeSubtargetDependencies",
                         "Subtarget->is64Bit() ? Subtarget->getXLen() == 64 : Subtarget->getXLen() == 32">;
def : SubtargetInvariant<"RISCVISAInfo::checkDependency", "!Subtarget->hasVendorXqcilia() || !Subtarget->is64Bit()">;

include "meanings/riscv/base.td"
include "meanings/riscv/multiply.td"
include "meanings/riscv/atomics.td"
include "meanings/riscv/bits.td"
include "meanings/riscv/system.td"
include "meanings/riscv/operands.td"
include "meanings/riscv/float.td"
include "meanings/riscv/vendor.td"
