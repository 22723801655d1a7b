// Classes as values: shared by their arguments, and recursive.
class Box<int v, string s = "d"> { int value = v; string text = s; }
class Holds<int v> { Box box = Box<v>; Box named = Box<v = v>; bit shared = !eq(Box<v>, Box<1>); }
def One : Holds<1>;
def Two : Holds<2>;

class Factorial<int n> { int value = !if(!le(n, 1), 1, !mul(n, Factorial<!sub(n, 1)>.value)); }
class Sum<list<int> l> {
  int value = !foldl(0, l, total, x, !add(total, !if(!gt(x, 0), Sum<[!sub(x, 1)]>.value, 0), x));
}
def Recursion { int factorial = Factorial<10>.value; int sum = Sum<[3, 2]>.value; }

class Later;
class Uses { list<Later> items = []; }
class Later { int n = 1; }
def User : Uses { let items = [Later<>]; }

foreach i = 0...2 in def : Box<i, "anonymous def">;
multiclass M<int n> { assert !gt(n, 0), "positive"; def : Box<n> { assert !eq(value, n), "kept"; } }
defm : M<1>;
defm : M<1>;
