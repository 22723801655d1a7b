// The ALU and ALU64 classes. An immediate has 32 bits, and is sign-extended.

class PatselBpfShift<SDNode shift, ValueType type>
  : PatFrag<(ops node:$a, node:$b), (shift $a, (type (and $b, !sub(type.Size, 1))))>;

// No division traps. By zero, a quotient is 0 and a remainder is the dividend. The one overflow wraps.
class PatselBpfOverflows<ValueType type>
  : PatFrag<(ops node:$a, node:$b),
            (i1 (and (seteq $a, (type (shl 1, (type !sub(type.Size, 1))))), (seteq $b, -1)))>;
def PatselBpfDiv : PatFrag<(ops node:$a, node:$b), (select (i1 (seteq $b, 0)), 0, (udiv $a, $b))>;
def PatselBpfMod : PatFrag<(ops node:$a, node:$b), (select (i1 (seteq $b, 0)), $a, (urem $a, $b))>;
class PatselBpfSignedDiv<ValueType type>
  : PatFrag<(ops node:$a, node:$b),
            (select (i1 (seteq $b, 0)), 0, (select (PatselBpfOverflows<type> $a, $b), $a, (sdiv $a, $b)))>;
class PatselBpfSignedMod<ValueType type>
  : PatFrag<(ops node:$a, node:$b),
            (select (i1 (seteq $b, 0)), $a, (select (PatselBpfOverflows<type> $a, $b), 0, (srem $a, $b)))>;

multiclass PatselBpfAlu<string name, ValueType type, SDPatternOperator operation> {
  defvar suffix = PatselBpfWidth<type, "_32">.Suffix;
  def : PatselMeaning<name # "_rr" # suffix, (ins type:$a, type:$b), (operation $a, $b)>;
  def : PatselMeaning<name # "_ri" # suffix, (ins type:$a, type:$k), (operation $a, (PatselSigned<type, 32> $k))>;
}

foreach type = [i32, i64] in {
  defm : PatselBpfAlu<"ADD", type, add>;
  defm : PatselBpfAlu<"SUB", type, sub>;
  defm : PatselBpfAlu<"MUL", type, mul>;
  defm : PatselBpfAlu<"AND", type, and>;
  defm : PatselBpfAlu<"OR", type, or>;
  defm : PatselBpfAlu<"XOR", type, xor>;
  defm : PatselBpfAlu<"SLL", type, PatselBpfShift<shl, type>>;
  defm : PatselBpfAlu<"SRL", type, PatselBpfShift<srl, type>>;
  defm : PatselBpfAlu<"SRA", type, PatselBpfShift<sra, type>>;
  defm : PatselBpfAlu<"DIV", type, PatselBpfDiv>;
  defm : PatselBpfAlu<"MOD", type, PatselBpfMod>;
  defm : PatselBpfAlu<"SDIV", type, PatselBpfSignedDiv<type>>;
  defm : PatselBpfAlu<"SMOD", type, PatselBpfSignedMod<type>>;

  defvar suffix = PatselBpfWidth<type, "_32">.Suffix;
  def : PatselMeaning<"NEG_" # type.Size, (ins type:$a), (sub 0, $a)>;
  def : PatselMeaning<"MOV_rr" # suffix, (ins type:$a), (type $a)>;
  def : PatselMeaning<"MOV_ri" # suffix, (ins type:$k), (PatselSigned<type, 32> $k)>;
  foreach width = [8, 16, 32] in
    if !lt(width, type.Size) then
      def : PatselMeaning<"MOVSX_rr" # suffix # "_" # width, (ins type:$a), (PatselSigned<type, width> $a)>;
}

def : PatselMeaning<"MOV_32_64", (ins i32:$a), (i64 (zext $a))>;
def : PatselMeaning<"NOP", (ins i32:$ignored), (outs)>;
foreach name = ["LD_imm64", "LDIMM64", "BPFWrapper"] in
  def : PatselMeaning<name, (ins i64:$k), (i64 $k)>;

// A bit cast puts element 1 lowest only on a big-endian machine.
def PatselBpfIsBigEndian : PatFrag<(ops), (i1 (trunc (i16 (bitconvert (v2i8 (build_vector (i8 0), (i8 1)))))))>;

// Byte swaps. Each keeps only the low bytes, also where it has nothing to swap.
foreach type = [i16, i32, i64] in {
  defvar widened = PatselResize<type, i64>;
  defvar kept = (PatselResize<i64, type> i64:$a);
  defvar swapped = (bswap kept);
  def : PatselMeaning<"BSWAP" # type.Size, (ins i64:$a), (widened swapped)>;
  def : PatselMeaning<"BE" # type.Size, (ins i64:$a), (widened (select (PatselBpfIsBigEndian), kept, swapped))>;
  def : PatselMeaning<"LE" # type.Size, (ins i64:$a), (widened (select (PatselBpfIsBigEndian), swapped, kept))>;
}

// The loader gives this one its value, such as the address of a map.
def : Uninterpreted<(RecordNamed<"int_bpf_pseudo"> i64:$kind, i64:$k)>;
def : PatselMeaning<"LD_pseudo", (ins i64:$kind, i64:$k), (RecordNamed<"int_bpf_pseudo"> $kind, $k)>;
