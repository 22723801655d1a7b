// BPF's instructions, from RFC 9669, and the nodes and pseudos that LLVM's back end defines.
include "meanings/common.td"

def : LittleEndianIf<"BPFIsLittleEndian">;
def : BigEndianIf<"BPFIsBigEndian">;
def : PointerType<i64>;
def : ClearsUpperBits<"sub_32">;

// A value at another width. Where that is greater, `extend` gives the new bits.
class PatselBpfResize<ValueType from, ValueType to, SDNode extend = zext>
  : PatFrag<(ops node:$x), !cond(!lt(from.Size, to.Size) : (to (extend $x)),
                                 !gt(from.Size, to.Size) : (to (trunc $x)),
                                 true : (to $x))>;

// LLVM names an instruction on the low halves of registers after the one on whole registers.
class PatselBpfWidth<ValueType type, string half> {
  string Suffix = !if(!eq(type.Size, 32), half, "");
}

include "meanings/bpf/arithmetic.td"
include "meanings/bpf/jumps.td"
include "meanings/bpf/memory.td"
