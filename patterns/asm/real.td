// What a processor's assembler calls an instruction, and how it encodes it.

class Chip<int column, int generation> {
  int Column = column;
  int Generation = generation;
}

def gfx900 : Chip<0, 9>;
def gfx90a : Chip<1, 9>;
def gfx1030 : Chip<2, 10>;
def gfx1100 : Chip<3, 11>;
def gfx1200 : Chip<4, 12>;

defvar Chips = [gfx900, gfx90a, gfx1030, gfx1100, gfx1200];

// From this generation on, an operation has another mnemonic. The assembler keeps most old ones as aliases.
class From<int generation, string mnemonic> {
  int Generation = generation;
  string Mnemonic = mnemonic;
}

// An operation, with its opcode on each of `Chips`, or -1. Its name and its mnemonics lack their unit's prefix.
class Op<string name, list<int> opcodes, list<From> renamed = []> {
  string Name = name;
  list<int> Opcodes = opcodes;
  list<From> Renamed = renamed;
}

// One operation as one processor has it.
class On<Chip chip, Op op> {
  Chip Processor = chip;
  string Name = op.Name;
  int Opcode = op.Opcodes[chip.Column];
  bit IsAtomic = !eq(!find(op.Name, "ATOMIC"), 0);
  // Only gfx90a has the cache bit `scc`, and not on its float atomics.
  bit HasSCC = !and(!eq(chip, gfx90a), !lt(!find(op.Name, "_F"), 0));
  string Mnemonic = !foldl(!tolower(op.Name), op.Renamed, last, each,
                           !if(!le(each.Generation, chip.Generation), each.Mnemonic, last));
}

class Present<Chip chip, list<Op> table> {
  list<On> List = !foreach(op, !filter(each, table, !ge(each.Opcodes[chip.Column], 0)), On<chip, op>);
}

// `pseudos` name the records that it stands for; one that the description lacks is passed over.
// Commas part the `operands`, and spaces the `modifiers`. An item is left out where the pseudo lacks its
// `$operand`, whose field in `Inst` is then 0. A register's field takes the low bits of its number.
class Real<On op, list<string> pseudos, string mnemonic, list<string> operands, list<string> modifiers = []> {
  Chip Processor = op.Processor;
  list<string> Pseudos = pseudos;
  string Mnemonic = mnemonic;
  list<string> Operands = operands;
  list<string> Modifiers = modifiers;
  // What runs it, which decides its counters and its hazards. `isa.py` lists the units.
  string Unit = ?;
  // Sources that read a constant as the type `Constants`, and not as the pseudo's operand says.
  list<string> Retyped = [];
  string Constants = "IMM_INT16";
}

// What stands in the field of a scalar register that isn't used.
class NoScalar<Chip chip> {
  bits<7> Number = !cond(!eq(chip.Generation, 9) : 0x7f, !eq(chip.Generation, 10) : 0x7d, true : 0x7c);
}
