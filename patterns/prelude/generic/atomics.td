// The generic atomics. An update yields the value that memory held before it.

def SDTAtomicLoad : SDTypeProfile<1, 1, [SDTCisPtrTy<1>]>;
def SDTAtomicStore : SDTypeProfile<0, 2, [SDTCisInt<0>, SDTCisPtrTy<1>]>;
def SDTAtomic2 : SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisPtrTy<1>, SDTCisSameAs<0, 2>]>;
def SDTFPAtomic2 : SDTypeProfile<1, 2, [SDTCisFP<0>, SDTCisPtrTy<1>, SDTCisSameAs<0, 2>]>;
def SDTAtomic3 : SDTypeProfile<1, 3, SDTAtomic2.Constraints # [SDTCisSameAs<0, 3>]>;
def SDTAtomicFence : SDTypeProfile<0, 2, [SDTCisSameAs<0, 1>, SDTCisPtrTy<0>]>;

def atomic_fence : SDNode<"ISD::ATOMIC_FENCE", SDTAtomicFence, [SDNPHasChain, SDNPSideEffect]>;
def atomic_load : SDNode<"ISD::ATOMIC_LOAD", SDTAtomicLoad, [SDNPHasChain, SDNPMayLoad, SDNPMemOperand]>;
def atomic_store : SDNode<"ISD::ATOMIC_STORE", SDTAtomicStore, [SDNPHasChain, SDNPMayStore, SDNPMemOperand]>;

let IsAtomic = true in {
  let IsNonExtLoad = true in
  def atomic_load_nonext : PatFrag<(ops node:$ptr), (atomic_load $ptr)>;
  let IsAnyExtLoad = true in
  def atomic_load_aext : PatFrag<(ops node:$ptr), (atomic_load $ptr)>;
  let IsSignExtLoad = true in
  def atomic_load_sext : PatFrag<(ops node:$ptr), (atomic_load $ptr)>;
  let IsZeroExtLoad = true in
  def atomic_load_zext : PatFrag<(ops node:$ptr), (atomic_load $ptr)>;

  foreach type = [i8, i16, i32, i64] in
  let MemoryVT = type in {
    foreach op = [atomic_load, atomic_load_nonext, atomic_load_aext, atomic_load_sext, atomic_load_zext] in
      def op # _ # type.Size : PatFrag<(ops node:$ptr), (op $ptr)>;
    def atomic_store_ # type.Size : PatFrag<(ops node:$val, node:$ptr), (atomic_store $val, $ptr)>;
  }
}

// An extension that may be left open.
foreach kind = ["z", "s"] in
foreach size = [8, 16, 32] in
  def atomic_load_a # kind # ext_ # size
      : PatFrags<(ops node:$ptr), [(!cast<PatFrag>("atomic_load_aext_" # size) $ptr),
                                   (!cast<PatFrag>("atomic_load_" # kind # "ext_" # size) $ptr)]>;

// NAME_i32 tests the type in memory, and NAME_i32_acquire the ordering too.
multiclass AtomicFragments<SDNode op, dag operands, list<ValueType> types> {
  let IsAtomic = true in
  foreach type = types in {
    let MemoryVT = type in
    def _ # type : PatFrag<operands, !setdagop(operands, op)>;

    defvar typed = !setdagop(operands, !cast<PatFrag>(NAME # "_" # type));
    let IsAtomicOrderingMonotonic = true in
    def _ # type # _monotonic : PatFrag<operands, typed>;
    let IsAtomicOrderingAcquire = true in
    def _ # type # _acquire : PatFrag<operands, typed>;
    let IsAtomicOrderingRelease = true in
    def _ # type # _release : PatFrag<operands, typed>;
    let IsAtomicOrderingAcquireRelease = true in
    def _ # type # _acq_rel : PatFrag<operands, typed>;
    let IsAtomicOrderingSequentiallyConsistent = true in
    def _ # type # _seq_cst : PatFrag<operands, typed>;
  }
}

multiclass binary_atomic_op<SDNode op> : AtomicFragments<op, (ops node:$ptr, node:$val), [i8, i16, i32, i64]>;
multiclass binary_atomic_op_fp<SDNode op>
    : AtomicFragments<op, (ops node:$ptr, node:$val), [f16, bf16, v2f16, v2bf16, f32, f64]>;
multiclass ternary_atomic_op<SDNode op>
    : AtomicFragments<op, (ops node:$ptr, node:$cmp, node:$val), [i8, i16, i32, i64]>;

class AtomicUpdateNode<string name, SDTypeProfile profile>
    : SDNode<"ISD::" # !toupper(name), profile, [SDNPHasChain, SDNPMayLoad, SDNPMayStore, SDNPMemOperand]>;

foreach op = ["swap", "load_add", "load_sub", "load_and", "load_clr", "load_or", "load_xor", "load_nand",
              "load_min", "load_max", "load_umin", "load_umax", "load_uinc_wrap", "load_udec_wrap"] in {
  def atomic_ # op : AtomicUpdateNode<"atomic_" # op, SDTAtomic2>;
  defm atomic_ # op : binary_atomic_op<!cast<SDNode>("atomic_" # op)>;
}
foreach op = ["usub_cond", "usub_sat"] in
  def atomic_load_ # op : AtomicUpdateNode<"atomic_load_" # op, SDTAtomic2>;
foreach op = ["fadd", "fsub", "fmin", "fmax", "fminimum", "fmaximum"] in
  def atomic_load_ # op : AtomicUpdateNode<"atomic_load_" # op, SDTFPAtomic2>;

// The expected value comes before the new one.
def atomic_cmp_swap : AtomicUpdateNode<"atomic_cmp_swap", SDTAtomic3>;
defm atomic_cmp_swap : ternary_atomic_op<atomic_cmp_swap>;
