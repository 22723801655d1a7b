// A, Zabha, Zacas, Zalasr and Ztso, and `fence`. LLVM has reordered these instructions' operands, but kept
// their names.

// LLVM puts fences around an atomic load or store and makes it monotonic, unless Zalasr can order it.
foreach kind = [["load", "acquire"], ["store", "release"]] in {
  def : FencedAtomics<"shouldInsertFencesForAtomic", kind[0], [kind[1], "seq_cst"],
                      "!Subtarget->hasStdExtZalasr()">;
  def : FencedAtomics<"shouldInsertFencesForAtomic", kind[0], [kind[1]], "Subtarget->hasStdExtZtso()">;
  def : ImpliedOrdering<kind[0], kind[1], "Subtarget->hasStdExtZtso()">;
}
def : ImpliedOrdering<"update", "seq_cst", "Subtarget->hasStdExtZtso()">;

// An access of `size` in memory, which traps unless it is aligned.
class PatselRVAligned<dag operands, SDPatternOperator op, ValueType size, string kind = "update">
  : PatFrag<operands, !setdagop(operands, op)> {
  let IsLoad = !if(!eq(kind, "load"), true, ?);
  let IsStore = !if(!eq(kind, "store"), true, ?);
  let IsAtomic = !if(!eq(kind, "update"), true, ?);
  let MemoryVT = size;
  let MinAlignment = !div(size.Size, 8);
}

// The old value in memory, sign-extended.
class PatselRVOld<ValueType xlen, ValueType size, dag update> {
  dag Value = !if(!eq(xlen, size), (xlen update), (xlen (sext_inreg update, size)));
}

class PatselRVSize<string letter, ValueType type> {
  string Letter = letter;
  ValueType Type = type;
}
class PatselRVUpdate<string amo, string pseudo, SDNode node> {
  string Amo = amo;
  string Pseudo = pseudo;
  SDNode Node = node;
}
defvar PatselRVSizes = [PatselRVSize<"B", i8>, PatselRVSize<"H", i16>, PatselRVSize<"W", i32>, PatselRVSize<"D", i64>];
defvar PatselRVUpdates = [
  PatselRVUpdate<"SWAP", "Swap", atomic_swap>,
  PatselRVUpdate<"ADD", "LoadAdd", atomic_load_add>,
  PatselRVUpdate<"AND", "LoadAnd", atomic_load_and>,
  PatselRVUpdate<"OR", "LoadOr", atomic_load_or>,
  PatselRVUpdate<"XOR", "LoadXor", atomic_load_xor>,
  PatselRVUpdate<"MAX", "LoadMax", atomic_load_max>,
  PatselRVUpdate<"MIN", "LoadMin", atomic_load_min>,
  PatselRVUpdate<"MAXU", "LoadUMax", atomic_load_umax>,
  PatselRVUpdate<"MINU", "LoadUMin", atomic_load_umin>,
  PatselRVUpdate<"", "LoadSub", atomic_load_sub>,
  PatselRVUpdate<"", "LoadNand", atomic_load_nand>,
];

// An instruction with each setting of its aq and rl bits.
multiclass PatselRVAqRl<string name, dag operands, dag body> {
  foreach bits_set = [["", "monotonic"], ["_AQ", "acquire"], ["_RL", "release"], ["_AQ_RL", "seq_cst"],
                      ["_AQRL", "seq_cst"]] in
    def : PatselMeaning<name # bits_set[0], operands, body>, OperandsByName, WithOrdering<bits_set[1]>;
}

foreach xlen = PatselXLens in
foreach row = !filter(each, PatselRVSizes, !le(each.Type.Size, xlen.Size)) in {
  defvar size = row.Type;
  defvar is_whole = !eq(size, xlen);

  // The pseudos become loops of lr and sc, and have a scratch register as their second result. Those that
  // compare need a word operand to be sign-extended, which the lowering sees to.
  foreach update = PatselRVUpdates in {
    defvar access = PatselRVAligned<(ops node:$address, node:$x), update.Node, size>;
    defvar old = PatselRVOld<xlen, size, (access $rs1, $rs2)>.Value;
    if !ne(update.Amo, "") then
      defm : PatselRVAqRl<"AMO" # update.Amo # "_" # row.Letter, (ins xlen:$rs1, xlen:$rs2), old>;
    if !ge(size.Size, 32) then
      def : PatselMeaning<"PseudoAtomic" # update.Pseudo # size.Size, (ins xlen:$rs1, xlen:$rs2, xlen:$ordering),
                          (outs old, (xlen undef))>, WithOrdering<"$ordering">;
  }

  defvar exchange = PatselRVAligned<(ops node:$address, node:$x, node:$y), atomic_cmp_swap, size>;
  defvar found = PatselRVOld<xlen, size, (exchange $rs1, $rd, $rs2)>.Value;
  defm : PatselRVAqRl<"AMOCAS_" # row.Letter # !if(!eq(size, i64), "_RV64", ""),
                      (ins xlen:$rd, xlen:$rs1, xlen:$rs2), found>;
  if !ge(size.Size, 32) then
    def : PatselMeaning<"PseudoCmpXchg" # size.Size, (ins xlen:$rs1, xlen:$rd, xlen:$rs2, xlen:$ordering),
                        (outs found, (xlen undef))>, WithOrdering<"$ordering">;

  // Zalasr's annotations are sequentially consistent, so one bit is as strong as both for a C++ atomic.
  defvar read = PatselRVAligned<(ops node:$address), !if(is_whole, load, sextload), size, "load">;
  defvar write = PatselRVAligned<(ops node:$x, node:$address), !if(is_whole, store, truncstore), size, "store">;
  foreach suffix = ["_AQ", "_AQ_RL", "_AQRL"] in
    def : PatselMeaning<"L" # row.Letter # suffix, (ins xlen:$rs1), (xlen (read $rs1))>, WithOrdering<"seq_cst">;
  foreach suffix = ["_RL", "_AQ_RL", "_AQRL"] in
    def : PatselMeaning<"S" # row.Letter # suffix, (ins xlen:$rs1, xlen:$rs2), (write $rs2, $rs1)>,
          OperandsByName, WithOrdering<"seq_cst">;
}

// Each intrinsic that updates part of a word stands for its pseudo, and only their operands are compared.
multiclass PatselRVMasked<string intrinsic, string pseudo, ValueType xlen, dag operands> {
  foreach name = ["int_riscv_masked_" # intrinsic, "int_riscv_masked_" # intrinsic # "_" # xlen] in
    if !exists<SDPatternOperator>(name) then {
      defvar call = (xlen !setdagop(operands, RecordNamed<name>));
      def : Uninterpreted<call>;
      defvar scratch = !if(!or(!ge(!find(intrinsic, "max"), 0), !ge(!find(intrinsic, "min"), 0)),
                           (outs (xlen undef), (xlen undef)), (outs (xlen undef)));
      def : PatselMeaning<pseudo, operands, !con((outs call), scratch)>;
    }
}

foreach xlen = PatselXLens in {
  foreach pair = [["xchg", "Swap"], ["add", "LoadAdd"], ["sub", "LoadSub"], ["nand", "LoadNand"],
                  ["umax", "LoadUMax"], ["umin", "LoadUMin"]] in
    defm : PatselRVMasked<"atomicrmw_" # pair[0], "PseudoMaskedAtomic" # pair[1] # "32", xlen,
                          (ins xlen:$address, xlen:$x, xlen:$mask, xlen:$ordering)>;
  foreach pair = [["max", "LoadMax"], ["min", "LoadMin"]] in
    defm : PatselRVMasked<"atomicrmw_" # pair[0], "PseudoMaskedAtomic" # pair[1] # "32", xlen,
                          (ins xlen:$address, xlen:$x, xlen:$mask, xlen:$shift, xlen:$ordering)>;
  defm : PatselRVMasked<"cmpxchg", "PseudoMaskedCmpXchg32", xlen,
                        (ins xlen:$address, xlen:$x, xlen:$y, xlen:$mask, xlen:$ordering)>;
}

// Keeps some pairs of accesses in order. From bit 0: write then write, write then read, read then write,
// and read then read.
def PatselRVBarrier : SDNode<"PATSEL::BARRIER", SDTypeProfile<0, 1, [SDTCisVT<0, i8>]>,
                             [SDNPHasChain, SDNPSideEffect]>;
def : Uninterpreted<(PatselRVBarrier i8:$pairs)>;

foreach xlen = PatselXLens in {
  // The low two bits of each operand are its writes and its reads.
  defvar later = (i8 (and (i8 (trunc $after)), 3));
  def : PatselMeaning<"FENCE", (ins xlen:$before, xlen:$after),
    (PatselRVBarrier (or (select (i1 (setne (and $before, 1), 0)), later, 0),
                         (select (i1 (setne (and $before, 2), 0)), (shl later, (i8 2)), 0)))>;
  // Acquire is 4, release 5 and acq_rel 6. A fence may order more than is asked.
  def : PatselMeaning<"atomic_fence", (ins xlen:$ordering, xlen:$scope),
    (PatselRVBarrier (or (and (i8 undef), 15),
                         (select (i1 (seteq $ordering, 4)), 12,
                                 (select (i1 (seteq $ordering, 5)), 5, (select (i1 (seteq $ordering, 6)), 13, 15)))))>;
}
def : PatselMeaning<"FENCE_TSO", (ins), (PatselRVBarrier (i8 13))>;
def : PatselMeaning<"int_riscv_pause", (ins), (PatselRVBarrier (i8 0))>;
