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

#endif
