// BPF's instructions, from RFC 9669, and the nodes and pseudos that LLVM's back end defines.
include "meanings/common.td"

def : LittleEndianIf<"BPFIsLittleEndian">;
def : PointerType<i64>;
def : ClearsUpperBits<"sub_32">;

// LLVM names an instruction on the low halves of registers after the one on whole registers.
class PatselBpfWidth<ValueType type, string half> {
  string Suffix = !if(!eq(type.Size, 32), half, "");
}

include "meanings/bpf/arithmetic.td"
include "meanings/bpf/jumps.td"
include "meanings/bpf/memory.td"
