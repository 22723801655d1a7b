include "toy.inc"
def First : Pat<(add i32:$x, i32:$y), (ADD $x, $z)>;
def Fine : Pat<(add i32:$x, i32:$y), (ADD $x, $y)>;
def Second : Pat<(sub i32:$x), (NEG $x)>;
