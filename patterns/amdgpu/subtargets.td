// The predicates that tie a rule or an instruction to some subtargets.

def TruePredicate : Predicate<"">;

def isWave32 : Predicate<"Subtarget->isWave32()">;
def isWave64 : Predicate<"Subtarget->isWave64()">;

class PredicateControl {
  Predicate SubtargetPredicate = TruePredicate;
  Predicate WaveSizePredicate = TruePredicate;
  list<Predicate> OtherPredicates = [];
  list<Predicate> Predicates =
      !listremove([SubtargetPredicate, WaveSizePredicate] # OtherPredicates, [TruePredicate]);
}

class GCNPat<dag source, dag result> : Pat<source, result>, PredicateControl;
class AMDGPUPat<dag source, dag result> : Pat<source, result>, PredicateControl;
