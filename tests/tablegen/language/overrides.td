// The order in which values override one another.
class A { int x = 1; int y = 1; string who = "A"; }
class B { int x = ?; string who = "B"; }
class Trailing<int n> { int y = n; int extra = !add(y, 1); }

def LaterParentWinsEvenUnset : A, B;
let x = 5 in def LetBeatsParents : A, B;
let x = 5 in def BodyBeatsLet : A { let x = 6; }
let x = 1 in let x = 2, y = 3 in def InnerLetBeatsOuter : A;
def RedeclaredIsUnset : A { int x; }
let y = 9 in class LetOnClass : A;
def FromLetOnClass : LetOnClass;

multiclass Inner { def _a : A { let y = 2; let x = 2; } }
multiclass Outer<int n> {
  defm _trailing : Inner, Trailing<n>;
  let y = !mul(n, 10) in defm _let : Inner, Trailing<n>;
  foreach i = [1, 2] in let x = !add(i, n) in defm _loop#i : Inner;
}
defm Plain : Outer<3>;
let y = 77 in defm OuterLetWins : Outer<4>;
defm OuterClassWins : Outer<5>, B;

class Left : A { let x = 2; }
class Right : A;
def Diamond : Left, Right;

class Narrow { bits<4> v = 3; }
class Wide { int v = 9; }
def FirstTypeStays : Narrow, Wide;
def FirstTypeStaysToo : Wide, Narrow;
