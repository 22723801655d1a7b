// How a Meaning<> describes a float unit. Include this after Target.td.
#ifndef PATSEL_FLOATS_TD
#define PATSEL_FLOATS_TD

include "patsel/Meaning.td"

def PatselRounding : SDNode<"Patsel::ROUNDING", SDTypeProfile<1, 8, [
  SDTCisSameAs<0, 1>, SDTCisInt<2>, SDTCisSameAs<2, 3>, SDTCisSameAs<2, 4>, SDTCisSameAs<2, 5>, SDTCisSameAs<2, 6>,
  SDTCisSameAs<2, 7>, SDTCisSameAs<2, 8>]>>;
def PatselCanonicalNaN : SDNode<"Patsel::CANONICAL_NAN", SDTypeProfile<1, 1, [SDTCisSameAs<0, 1>]>>;

// Computes a value in the rounding mode that a number gives. The arguments are the number of each mode, or -1 if
// there is none. `dynamic` stands for the mode that the program has set. Any other number is undefined.
//   def rounded : Rounded<0, 1, 2, 3>;
//   def : Meaning<(FADD f32:$a, f32:$b, i32:$mode), (rounded (fadd $a, $b), $mode)>;
class Rounded<int even, int zero, int down, int up, int away = -1, int dynamic = -1>
  : PatFrag<(ops node:$value, node:$mode), (PatselRounding $value, $mode, even, zero, down, up, away, dynamic)>;

// Computes a value so that each NaN from arithmetic is the quiet one with no sign and no payload, and not just any.
//   def : Meaning<(FADD f32:$a, f32:$b), (CanonicalNaN<> (fadd $a, $b))>;
class CanonicalNaN : PatFrag<(ops node:$value), (PatselCanonicalNaN $value)>;

// In these register classes, all the bits above a float are 1. An instruction writes them so, and takes an operand
// for the canonical NaN if they aren't:
//   def : NaNBoxed<["FPR32", "FPR64"]>;
class NaNBoxed<list<string> classes> {
  list<string> NaNBoxedClasses = classes;
}

// An instruction that only moves bits may take them as they are:
//   def : Meaning<(FSW f32:$value, i32:$p), (store $value, $p)>, IgnoresNaNBox;
class IgnoresNaNBox;

#endif
