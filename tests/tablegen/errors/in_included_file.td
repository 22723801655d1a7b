include "included.inc"
defm X : Rules<0>;
