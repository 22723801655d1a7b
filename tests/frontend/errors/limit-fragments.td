include "toy.inc"
def grow0 : PatFrag<(ops node:$a), (sub $a, $a)>;
foreach i = 1-6 in {
  defvar last = !cast<PatFrag>("grow" # !sub(i, 1));
  def grow#i : PatFrag<(ops node:$a), (last (last $a))>;
}
def : Pat<(grow6 i32:$x), (NEG $x)>;
