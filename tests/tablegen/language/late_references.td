// Fields are read after every override, and hide arguments once they are declared.
class Base { int size = 4; int doubled = !mul(size, 2); }
class Takes<int n> { int got = n; }
def InParentArguments : Base, Takes<size> { let size = 16; }

class Hides<int v> { int before = v; int v = 100; int after = v; }
def Hidden : Hides<1>;
multiclass M<int size> { def _before : Takes<size>, Base; def _after : Base, Takes<size>; }
defm Multi : M<7>;

class Defaults<int a, int b = !add(a, 1), string c = "n" # b> { string text = c; }
def AllDefaults : Defaults<1>;
def Named : Defaults<c = "given", a = 5>;
def Mixed : Defaults<1, c = "x">;

class Guarded { bit flag = 0; int a = 0; int b = !if(flag, a, 3); }
def NoCycleOnThePathTaken : Guarded { let a = b; }

class Unset { int u; int n = !size([u, 1]); int first = !head([2, u]); }
def UnsetButUnneeded : Unset;

class Shadow<int v> { defvar v = 2; int outside = v; list<int> inside = !foreach(i, [0], v); }
def Shadowed : Shadow<1>;
