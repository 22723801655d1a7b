// Addresses, loads and stores. An access of one register is atomic if it is aligned, as LLVM's atomics are.

// A symbol's page and its offset in that page, or its four pieces of 16 bits.
defvar PatselA64Page = (and $page, -4096);
foreach name = ["ADR", "AArch64adr"] in
  def : PatselMeaning<name, (ins i64:$symbol), (i64 $symbol)>;
foreach name = ["ADRP", "AArch64adrp"] in
  def : PatselMeaning<name, (ins i64:$page), PatselA64Page>;
foreach name = ["ADDlowTLS", "AArch64addlow"] in
  def : PatselMeaning<name, (ins i64:$base, i64:$symbol), (add $base, (and $symbol, 0xfff))>;
foreach kind = ["", "JT", "CP", "BA", "TLS", "EXT"] in
  def : PatselMeaning<"MOVaddr" # kind, (ins i64:$page, i64:$symbol), (add PatselA64Page, (and $symbol, 0xfff))>;
def PatselA64Appended : PatFrag<(ops node:$x, node:$piece), (or (shl $x, (i32 16)), (i64 (zext (and $piece, 0xffff))))>;
def : PatselMeaning<"AArch64WrapperLarge", (ins i32:$a, i32:$b, i32:$c, i32:$d),
                    (PatselA64Appended (PatselA64Appended (PatselA64Appended (i64 (zext $a)), $b), $c), $d)>;

// The addressing modes, for an access of 2 to the `scale` bytes.
class PatselA64Mode<dag operands, dag address> {
  dag Operands = !con((ins i64:$base), operands);
  dag Address = (add $base, address);
}
class PatselA64Scaled<int scale> : PatselA64Mode<(ins i64:$k), (shl (and $k, 0xfff), (i32 scale))>;
def PatselA64Unscaled : PatselA64Mode<(ins i64:$k), (PatselSigned<i64, 9> $k)>;
class PatselA64Paired<int scale>
  : PatselA64Mode<(ins i32:$k), (shl (i64 (sext (PatselSigned<i32, 7> $k))), (i32 scale))>;
class PatselA64Indexed<ValueType type, int scale>
  : PatselA64Mode<(ins type:$index, i32:$signed, i32:$shifts),
                  (shl (select (i1 (trunc $signed)), (PatselResize<type, i64, sext> $index), (PatselResize<type, i64> $index)),
                       (select (i1 (trunc $shifts)), (i32 scale), 0))>;

def PatselA64UInt12 : ImmLeaf<i64, [{ return isUInt<12>(Imm); }]>;
def PatselA64Int9 : ImmLeaf<i64, [{ return isInt<9>(Imm); }]>;
def PatselA64Int7 : ImmLeaf<i32, [{ return isInt<7>(Imm); }]>;

foreach scale = 0...4 in {
  defvar size = !shl(8, scale);
  def : PatselMeaning<"am_indexed" # size, (ins i64:$base, PatselA64UInt12:$k), (add $base, (shl $k, (i32 scale)))>;
  def : PatselMeaning<"am_unscaled" # size, (ins i64:$base, PatselA64Int9:$k), (add $base, $k)>;
  def : PatselMeaning<"am_indexed7s" # size, (ins i64:$base, PatselA64Int7:$k),
                      (add $base, (shl (i64 (sext $k)), (i32 scale)))>;
  foreach type = [i32, i64] in
    def : PatselMeaning<"ro_" # PatselA64Width<type>.Letter # "indexed" # size,
                        (ins i64:$base, type:$index, (i32 imm:$signed), (i32 imm:$shifts)),
                        PatselA64Indexed<type, scale>.Address>;
}

class PatselA64Read<ValueType stored, ValueType type, SDNode extend = zext>
  : PatFrag<(ops node:$p), (PatselResize<stored, type, extend> (PatselAtomicLoad<stored, ""> $p))>;
class PatselA64Write<ValueType stored, ValueType type>
  : PatFrag<(ops node:$v, node:$p), (PatselAtomicStore<stored, ""> (PatselResize<type, stored> $v), $p)>;

// `access` lacks its address, which is its last operand, and `inputs` come before those of the address.
multiclass PatselA64Modes<string stem, string size, ValueType stored, dag inputs, dag access> {
  defvar scale = !logtwo(!srl(stored.Size, 3));
  defvar modes = [PatselA64Scaled<scale>, PatselA64Indexed<i32, scale>, PatselA64Indexed<i64, scale>, PatselA64Unscaled];
  defvar names = [stem # "R" # size # "ui", stem # "R" # size # "roW", stem # "R" # size # "roX", stem # "UR" # size # "i"];
  foreach n = 0...3 in
    def : PatselMeaning<names[n], !con(inputs, modes[n].Operands),
                        !con(access, !setdagop((ins modes[n].Address), !getdagop(access)))>;
  // These write the address back as their first result.
  foreach when = ["pre", "post"] in
    def : PatselMeaning<stem # "R" # size # when, !con(inputs, PatselA64Unscaled.Operands),
                        (outs PatselA64Unscaled.Address,
                              !con(access, !setdagop(!if(!eq(when, "pre"), (ins PatselA64Unscaled.Address), (ins $base)),
                                                     !getdagop(access))))>;
}
multiclass PatselA64Loads<string size, ValueType stored, ValueType type, SDNode extend = zext>
  : PatselA64Modes<"LD", size, stored, (ins), (PatselA64Read<stored, type, extend>)>;
multiclass PatselA64Transfers<string size, ValueType stored, ValueType type>
  : PatselA64Loads<size, stored, type>,
    PatselA64Modes<"ST", size, stored, (ins type:$v), (PatselA64Write<stored, type> $v)>;

defm : PatselA64Transfers<"BB", i8, i32>;
defm : PatselA64Transfers<"HH", i16, i32>;
defm : PatselA64Transfers<"W", i32, i32>;
defm : PatselA64Transfers<"X", i64, i64>;
defm : PatselA64Loads<"SBW", i8, i32, sext>;
defm : PatselA64Loads<"SBX", i8, i64, sext>;
defm : PatselA64Loads<"SHW", i16, i32, sext>;
defm : PatselA64Loads<"SHX", i16, i64, sext>;
defm : PatselA64Loads<"SW", i32, i64, sext>;

// A literal's offset counts words.
defvar PatselA64Literal = (and $symbol, -4);
def : PatselMeaning<"LDRWl", (ins i64:$symbol), (PatselA64Read<i32, i32> PatselA64Literal)>;
def : PatselMeaning<"LDRXl", (ins i64:$symbol), (PatselA64Read<i64, i64> PatselA64Literal)>;
def : PatselMeaning<"LDRSWl", (ins i64:$symbol), (PatselA64Read<i32, i64, sext> PatselA64Literal)>;

// A pair is one access, whose first register is at the lower address in both byte orders.
class PatselA64Pair<ValueType pair, ValueType type, dag address> {
  dag Load = (outs (type (extractelt (pair (load address):$pair), (i64 0))), (type (extractelt $pair, (i64 1))));
  dag Store = (store (pair (build_vector $a, $b)), address);
}
foreach type = [i32, i64] in
foreach hint = ["", "N"] in {
  defvar name = hint # "P" # PatselA64Width<type>.Letter # "i";
  defvar mode = PatselA64Paired<!logtwo(!srl(type.Size, 3))>;
  defvar pair = PatselA64Pair<!cast<ValueType>("v2" # type), type, mode.Address>;
  def : PatselMeaning<"LD" # name, mode.Operands, pair.Load>;
  def : PatselMeaning<"ST" # name, !con((ins type:$a, type:$b), mode.Operands), pair.Store>;
}
def : PatselMeaning<"AArch64ldp", (ins i64:$p), PatselA64Pair<v2i64, i64, (i64 $p)>.Load>;
def : PatselMeaning<"AArch64stp", (ins i64:$a, i64:$b, i64:$p), PatselA64Pair<v2i64, i64, (i64 $p)>.Store>;
