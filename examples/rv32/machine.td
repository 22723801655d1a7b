// Registers, features and processors.

let Namespace = "RV32" in {
  let isConstant = true in
  def X0 : Register<"x0">;
  foreach i = 1...31 in def X # i : Register<"x" # i>;
}
def GPR : RegisterClass<"RV32", [i32], 32, (sequence "X%u", 0, 31)>;

def FeatureZbb : SubtargetFeature<"zbb", "HasZbb", "true", "Basic bit manipulation">;
def HasZbb : Predicate<"Subtarget->hasZbb()">;
def NoZbb : Predicate<"!Subtarget->hasZbb()">;

// The first is the default.
def : ProcessorModel<"rv32im", NoSchedModel, []>;
def : ProcessorModel<"rv32im-zbb", NoSchedModel, [FeatureZbb]>;
