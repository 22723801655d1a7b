// What the packaged meanings of LLVM's targets share. They are read after a user's files, so each global name
// starts with `Patsel`, and a record that some tree may lack is reached only through RecordNamed<>.
#ifndef PATSEL_MEANINGS_COMMON_TD
#define PATSEL_MEANINGS_COMMON_TD

include "patsel/Meaning.td"

// The meaning of the record with this name, whose operands are given as `(ins i32:$a, ...)`.
class PatselMeaning<string name, dag operands, dag body>
  : Meaning<!setdagop(operands, RecordNamed<name>), body>;

// The low bits of a value, extended again: what an immediate's field holds of it.
class PatselSigned<ValueType type, int width>
  : PatFrag<(ops node:$x), (type (sra (type (shl $x, (type !sub(type.Size, width)))), (type !sub(type.Size, width))))>;
class PatselUnsigned<ValueType type, int width>
  : PatFrag<(ops node:$x), (type (and $x, (type !sub(!shl(1, width), 1))))>;

// A value at another width. Where that is greater, `extend` gives the new bits.
class PatselResize<ValueType from, ValueType to, SDNode extend = zext>
  : PatFrag<(ops node:$x), !cond(!lt(from.Size, to.Size) : (to (extend $x)),
                                 !gt(from.Size, to.Size) : (to (trunc $x)),
                                 true : (to $x))>;

// Atomic accesses, whatever fragments the tree has. An `ordering` of "" is monotonic.
class PatselAtomicAccess<dag operands, dag access, ValueType type, string ordering> : PatFrag<operands, access> {
  let IsAtomic = true;
  let MemoryVT = type;
  let IsAtomicOrderingAcquire = !if(!eq(ordering, "acquire"), true, ?);
  let IsAtomicOrderingRelease = !if(!eq(ordering, "release"), true, ?);
  let IsAtomicOrderingSequentiallyConsistent = !if(!eq(ordering, "seq_cst"), true, ?);
}
class PatselAtomicLoad<ValueType type, string ordering>
  : PatselAtomicAccess<(ops node:$p), (type (atomic_load $p)), type, ordering>;
// Before LLVM 18, the address came first.
defvar PatselStoredAt = !head(!filter(each, SDTAtomicStore.Constraints, !isa<SDTCisPtrTy>(each))).OperandNum;
class PatselAtomicStore<ValueType type, string ordering>
  : PatselAtomicAccess<(ops node:$v, node:$p), !if(PatselStoredAt, (atomic_store $v, $p), (atomic_store $p, $v)),
                    type, ordering>;
class PatselAtomicUpdate<SDNode update, ValueType type, string ordering>
  : PatselAtomicAccess<(ops node:$p, node:$v), (type (update $p, $v)), type, ordering>;
class PatselCompareExchange<ValueType type, string ordering = "seq_cst">
  : PatselAtomicAccess<(ops node:$p, node:$old, node:$new), (type (atomic_cmp_swap $p, $old, $new)), type, ordering>;

// In the meaning of a target's own node: how many bytes its memory operand has.
def PatselAccessSize : SDNode<"Patsel::ACCESS_SIZE", SDTypeProfile<1, 0, [SDTCisVT<0, i64>]>>;

// A node of which only the operands are compared, and the instructions that do just what it does.
multiclass PatselEffect<string node, list<string> instructions, dag operands> {
  defvar applied = !setdagop(operands, RecordNamed<node>);
  def : Uninterpreted<applied>;
  foreach name = instructions in
    def : PatselMeaning<name, operands, applied>;
}

#endif
