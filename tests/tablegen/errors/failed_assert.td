class Width<int n> { assert !le(n, 32), "too wide: " # n; }
multiclass Both<int n> { def _w : Width<n>; }
defm X : Both<33>;
