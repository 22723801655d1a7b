// Conditions on the subtarget: predicates, hardware modes, and the types and sizes that depend on a mode.

class Predicate<string condition> {
  string CondString = condition;
}

class HwMode<string features, list<Predicate> predicates> {
  string Features = features;
  list<Predicate> Predicates = predicates;
}
def DefaultMode : HwMode<"", []>;

class HwModeSelect<list<HwMode> modes> {
  list<HwMode> Modes = modes;
}

class ValueTypeByHwMode<list<HwMode> modes, list<ValueType> types> : HwModeSelect<modes>, ValueType<0, 0> {
  list<ValueType> Objects = types;
}

class RegInfo<int size, int spillSize, int spillAlignment> {
  int RegSize = size;
  int SpillSize = spillSize;
  int SpillAlignment = spillAlignment;
}
class RegInfoByHwMode<list<HwMode> modes = [], list<RegInfo> infos = []> : HwModeSelect<modes> {
  list<RegInfo> Objects = infos;
}
