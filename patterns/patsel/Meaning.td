// What patsel adds to TableGen. llvm-tblgen reads these classes and ignores them.
#ifndef PATSEL_MEANING_TD
#define PATSEL_MEANING_TD

// What an instruction or a node of your own computes, what a hard-wired register holds, or how the
// outputs of a ComplexPattern give the value that it matched:
//   def : Meaning<(ANDN i32:$a, i32:$b), (and $a, (not $b))>;
//   def : Meaning<(ZERO), (i32 0)>;
//   def : Meaning<(Address i32:$base, Short:$offset), (add $base, $offset)>;
// `outs` lists several results, writes to implicit registers, stores and branches:
//   def : Meaning<(DEC i32:$a), (outs (sub $a, 1):$r, (set Z, (i1 (seteq $r, 0))))>;
//   def : Meaning<(JZ bb:$to), (brcond (i1 Z), $to)>;
class Meaning<dag head, dag body> {
  dag MeaningHead = head;
  dag MeaningBody = body;
}

// In a meaning, stands for the record of this name. If there is none, the meaning is left out:
//   def : Meaning<(RecordNamed<"ANDN"> i32:$a, i32:$b), (and $a, (not $b))>;
class RecordNamed<string name> {
  string RecordName = name;
}

// The head's operands have the names of the instruction's inputs, and may stand in any order:
//   def : Meaning<(SW i32:$rs1, i32:$rs2), (store $rs2, $rs1)>, OperandsByName;
class OperandsByName;

// Says that an intrinsic is the instruction in the head:
//   def : Meaning<(ANDN i32:$a, i32:$b), (and $a, (not $b))>, ForIntrinsic<(int_andn $a, $b)>;
// To say only that, and not what they compute:
//   def : Meaning<(int_andn i32:$a, i32:$b), (ANDN $a, $b)>;
class ForIntrinsic<dag intrinsic> {
  dag MeaningIntrinsic = intrinsic;
}

// Says of a node of your own, or an intrinsic, only that it depends on its operands and on nothing else in the
// rule. The meanings of instructions may then use it, and a proof compares its operands on the two sides:
//   def : Uninterpreted<(call i32:$callee)>;
//   def : Meaning<(CALL_NEAR i32:$offset), (call (and $offset, 0xffff))>;
class Uninterpreted<dag head> : Meaning<head, head>;

// One shape that a ComplexPattern matches, and its outputs there. The first that fits wins.
// The pattern needs a Meaning<>, unless the contract of its C++ function is built in.
//   def : ComplexAlternative<(add i32:$base, Short:$offset), (Address $base, $offset)>;
class ComplexAlternative<dag source, dag outputs> {
  dag AlternativeSource = source;
  dag AlternativeOutputs = outputs;
}

// The hardware keeps only so many bits of this operand, and a Meaning<> gets them extended:
//   def offset : Operand<i32>, SignedField<16>;
class ImmediateField<int width, bit isSigned> {
  int FieldBits = width;
  bit FieldIsSigned = isSigned;
}
class SignedField<int width> : ImmediateField<width, 1>;
class UnsignedField<int width> : ImmediateField<width, 0>;

// Gives the field to an operand that is defined elsewhere:
//   def : SignedField<12>, FieldOf<"simm12">;
class FieldOf<string operand> {
  string FieldOwner = operand;
}

// The order of a value's bytes in memory, and of a vector's elements in a bit cast:
//   def : LittleEndian;
class ByteOrder<bit isBigEndian> {
  bit IsBigEndian = isBigEndian;
}
class LittleEndian : ByteOrder<0>;
class BigEndian : ByteOrder<1>;

// For a target with both orders: it has this one just where the Predicate of this name holds.
//   def : LittleEndianIf<"IsLE">;
class ByteOrderIf<bit isBigEndian, string predicate> {
  bit IsBigEndian = isBigEndian;
  string ByteOrderPredicate = predicate;
}
class LittleEndianIf<string predicate> : ByteOrderIf<0, predicate>;
class BigEndianIf<string predicate> : ByteOrderIf<1, predicate>;

// Which bits of a register hold a vector's element 0, where the target is big-endian:
//   def : FirstElementLowest;
class FirstElement<bit isHighest> {
  bit IsFirstElementHighest = isHighest;
}
class FirstElementLowest : FirstElement<0>;
class FirstElementHighest : FirstElement<1>;

// What `iPTR` is. Without this, it is each of i32 and i64 that a register holds:
//   def : PointerType<i64>;
class PointerType<ValueType type> {
  ValueType PointerValueType = type;
}

// An instruction that writes this subregister clears the rest of the register, as SUBREG_TO_REG may claim:
//   def : ClearsUpperBits<"sub_32">;
class ClearsUpperBits<string subregister> {
  string ClearedAround = subregister;
}

// Names the pass of your compiler that gives each atomic access its ordering, after selection:
//   def : OrderingPass<"InsertFences">;
class OrderingPass<string name> {
  string OrderingPassName = name;
}

// Makes the accesses of an instruction's meaning atomic, with this ordering, or with the one whose number in
// LLVM's AtomicOrdering an operand holds:
//   def : Meaning<(LW i32:$base), (load $base)>, WithOrdering<"monotonic">;
//   def : Meaning<(SWAP i32:$base, i32:$x, i32:$order), (atomic_swap_i32 $base, $x)>, WithOrdering<"$order">;
class WithOrdering<string ordering> {
  string MeaningOrdering = ordering;
}

// Where the C++ condition holds, every atomic "load", "store" or "update" of an instruction has this ordering:
//   def : ImpliedOrdering<"load", "acquire", "Subtarget->hasTotalStoreOrder()">;
class ImpliedOrdering<string access, string ordering, string condition = "true"> {
  string ImpliedAccess = access;
  string ImpliedOrderingName = ordering;
  string ImpliedIf = condition;
}

// Where the C++ condition holds, this function has fences replace these orderings before selection:
//   def : FencedAtomics<"shouldInsertFencesForAtomic", "load", ["acquire", "seq_cst"]>;
class FencedAtomics<string function, string access, list<string> orderings, string condition = "true"> {
  string FencingFunction = function;
  string FencedAccess = access;
  list<string> FencedOrderings = orderings;
  string FencedIf = condition;
}

// A C++ condition that holds of every subtarget, because this function computes a field or rejects the others:
//   def : SubtargetInvariant<"checkFeatures", "!Subtarget->hasTiny() || !Subtarget->is64Bit()">;
class SubtargetInvariant<string function, string condition> {
  string InvariantFunction = function;
  string InvariantCondition = condition;
}

// This C++ function holds of a node only if its users read no more than so many of its low bits:
//   def : UsersGuard<"hasAllWUsers", 32>;
class UsersGuard<string function, int width> {
  string UsersGuardFunction = function;
  int UsersReadBits = width;
}

// A path through the C++ ends as untranslated where it calls this function, which saves the time of trying:
//   def : UnreadFunction<"generateInstSeq">;
class UnreadFunction<string function> {
  string UnreadName = function;
}

// `verify` only counts the rules on vectors that no meaning covers, unless they are new or are asked for:
//   def : VectorsLeftOut;
class VectorsLeftOut;

// What to tell a user whose DAG has one of these nodes or intrinsics, if no rule selects it:
//   def : Advice<["udiv", "urem"], "expand it first, or use --mcpu rv32im">;
class Advice<list<string> operators, string text> {
  list<string> AdviceOperators = operators;
  string AdviceText = text;
}

// Accepts a rule that isn't proved, for the reason given:
//   def : Pat<...>, Trusted<"checked on the hardware for all inputs">;
// Where no solver would finish, `solve = false` leaves only the concrete tests to look for a counterexample.
class Trusted<string reason, bit solve = true> {
  string TrustedReason = reason;
  bit TrustedSolve = solve;
}

#endif
