// What RISC-V's float instructions and nodes share. Exception flags aren't modelled.
include "patsel/Floats.td"

def : NaNBoxed<["FPR16", "FPR32", "FPR64", "FPR128"]>;

// A float format, with its letter in an instruction's name and the integer type of its size.
class PatselFPFormat<string letter, ValueType type, ValueType integer, int fraction> {
  string Letter = letter;
  ValueType Type = type;
  ValueType Integer = integer;
  int Fraction = fraction;
}
def PatselFPHalf : PatselFPFormat<"H", f16, i16, 10>;
def PatselFPSingle : PatselFPFormat<"S", f32, i32, 23>;
def PatselFPDouble : PatselFPFormat<"D", f64, i64, 52>;

// Generic nodes that older trees don't declare.
def PatselFPMin : SDNode<"ISD::FMINIMUMNUM", SDTFPBinOp>;
def PatselFPMax : SDNode<"ISD::FMAXIMUMNUM", SDTFPBinOp>;
def PatselFPToSigned : SDNode<"ISD::FP_TO_SINT_SAT", SDTFPToIntOp>;
def PatselFPToUnsigned : SDNode<"ISD::FP_TO_UINT_SAT", SDTFPToIntOp>;
def PatselFPIsClass : SDNode<"ISD::IS_FPCLASS", SDTypeProfile<1, 2, [SDTCisInt<0>, SDTCisFP<1>, SDTCisInt<2>]>>;

// A value, computed in the mode of an `rm` field.
class PatselFPRounded<ValueType xlen> : PatFrag<(ops node:$value, node:$rm),
  (CanonicalNaN<> (Rounded<0, 1, 2, 3, 4, 7> $value, (PatselUnsigned<xlen, 3> $rm)))>;

// An integer of one type as another: its low bits, or extended.
class PatselFPResized<ValueType to, ValueType from, SDNode extension = sext> : PatFrag<(ops node:$x),
  !cond(!lt(to.Size, from.Size) : (to (trunc $x)), !gt(to.Size, from.Size) : (to (extension $x)),
        1 : (to (bitconvert $x)))>;

// A conversion saturates, and a NaN gives the greatest integer. A word is sign-extended even if it is unsigned.
class PatselFPToInteger<ValueType xlen, ValueType type, bit isSigned> : PatFrag<(ops node:$a, node:$rm),
  (PatselFPResized<xlen, type>
    (type (select (i1 (setuo $a, $a)), (type (srl (type -1), (type !if(isSigned, 1, 0)))),
                  (!if(isSigned, PatselFPToSigned, PatselFPToUnsigned) (PatselFPRounded<xlen> (frint $a), $rm)))))>;

// `a`, with its sign flipped if that of `b` is set.
class PatselFPSignXor<ValueType integer> : PatFrag<(ops node:$a, node:$b),
  (select (i1 (setlt (integer (bitconvert $b)), 0)), (fneg $a), $a)>;

// One bit for each class, from -inf up to +inf, and then the signalling and the quiet NaNs.
// LLVM's masks have the same order, but start with the NaNs.
class PatselFPClass<ValueType xlen> : PatFrag<(ops node:$a),
  !foldl((xlen 0), [0, 1, 2, 3, 4, 5, 6, 7, 8, 9], rest, n,
         (or rest, (select (i1 (PatselFPIsClass $a, (i32 !shl(1, !if(!lt(n, 8), !add(n, 2), !add(n, -8)))))),
                           (xlen !shl(1, n)), (xlen 0))))>;

// The constants of `fli`, as the upper halves of singles. Entry 1 is the least normal number of each format.
class PatselFPConstant<ValueType xlen, PatselFPFormat f> : PatFrag<(ops node:$index),
  (select (i1 (seteq (PatselUnsigned<xlen, 5> $index), 1)),
    (f.Type (bitconvert (f.Integer !shl(1, f.Fraction)))),
    (PatselFPRounded<xlen>
      (!cond(!eq(f.Letter, "H") : fpround, !eq(f.Letter, "D") : fpextend, 1 : bitconvert)
        (f32 (bitconvert !foldl((i32 0), [
          [0, 0xBF80], [2, 0x3780], [3, 0x3800], [4, 0x3B80], [5, 0x3C00], [6, 0x3D80], [7, 0x3E00], [8, 0x3E80],
          [9, 0x3EA0], [10, 0x3EC0], [11, 0x3EE0], [12, 0x3F00], [13, 0x3F20], [14, 0x3F40], [15, 0x3F60],
          [16, 0x3F80], [17, 0x3FA0], [18, 0x3FC0], [19, 0x3FE0], [20, 0x4000], [21, 0x4020], [22, 0x4040],
          [23, 0x4080], [24, 0x4100], [25, 0x4180], [26, 0x4300], [27, 0x4380], [28, 0x4700], [29, 0x4780],
          [30, 0x7F80], [31, 0x7FC0]], rest, entry,
          (select (i1 (seteq (PatselUnsigned<xlen, 5> $index), !head(entry))),
                  (i32 !shl(!head(!tail(entry)), 16)), rest))))),
      (xlen 0)))>;

// `a` rounded to an integer, if its magnitude is below `limit`.
class PatselFPRoundBelow<ValueType xlen> : PatFrag<(ops node:$a, node:$limit, node:$rm),
  (select (i1 (setolt (fabs $a), $limit)), (PatselFPRounded<xlen> (frint $a), $rm), $a)>;

def PatselFPJoin : PatFrag<(ops node:$low, node:$high),
  (f64 (bitconvert (or (i64 (zext $low)), (shl (i64 (zext $high)), (i64 32)))))>;
class PatselFPWord<int number> : PatFrag<(ops node:$a),
  (i32 (trunc (srl (i64 (bitconvert $a)), (i64 !shl(number, 5)))))>;
