"""C++ that stands for the few definitions in LLVM's back end that depend on more than the DAG.

`--changed` gives exit 3 for an edit to any of them.
"""

CODE = """
// LLVM fills its table of these at run time, from the records' offsets and sizes.
unsigned getSubRegFromChannel(unsigned Channel, unsigned NumRegs = 1) {
  return subregisterAt(32 * Channel, 32 * NumRegs);
}

// It reads the IR. A load whose pointer it finds uniform is as good as one that isn't divergent.
bool isUniformMMO(const MachineMemOperand *Operand) { return false; }

// It marks a load that no earlier store may clobber, which for one load is the same as invariant.
const unsigned MONoClobber = MachineMemOperand::MOInvariant;
"""
