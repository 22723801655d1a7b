// Rules that bear on one another, for the tests of a load that reuses an earlier one.
include "toy.inc"
class Intrinsic;
def int_first : Intrinsic;
include "idle.td"
def int_last : Intrinsic;
include "edited.inc"
