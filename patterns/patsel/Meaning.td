// What patsel adds to TableGen. llvm-tblgen reads these classes and ignores them.
#ifndef PATSEL_MEANING_TD
#define PATSEL_MEANING_TD

// What an instruction, or a node of your own, computes:
//   def : Meaning<(ANDN i32:$a, i32:$b), (and $a, (not $b))>;
class Meaning<dag head, dag body> {
  dag MeaningHead = head;
  dag MeaningBody = body;
}

// Accepts a rule that isn't proved, for the reason given:
//   def : Pat<...>, Trusted<"checked on the hardware for all inputs">;
class Trusted<string reason> {
  string TrustedReason = reason;
}

#endif
