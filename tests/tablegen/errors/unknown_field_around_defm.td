multiclass Rules { def _a; }
let Predicates = [1] in
defm X : Rules;
