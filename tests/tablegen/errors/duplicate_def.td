multiclass Inner { def _a; }
multiclass Outer { defm _in : Inner; }
def X_in_a;
defm X : Outer;
