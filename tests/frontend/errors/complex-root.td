include "toy.inc"
def Address : ComplexPattern<i32, 1, "selectAddress">;
def : Pat<(Address i32:$x), (NEG $x)>;
