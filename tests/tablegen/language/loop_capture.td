// A loop's variable takes over references to a field of the same name, even in a superclass.
class Reg { int Index = -1; int Encoding = Index; }
foreach Index = 0...2 in def R#Index : Reg;
multiclass Pair { def _lo : Reg; def _hi : Reg { let Index = 9; } }
foreach Index = [5] in foreach Other = [1] in defm P : Pair;
foreach Index = [1] in foreach Index = [2] in def Innermost : Reg;
def Outside : Reg;

foreach i = {0-2, 7, 10...9} in def N#i;
foreach i = 3-1 in def Down#i;
foreach i = []<int> in def Never#i;
foreach r = [R0, R1] in if r.Encoding then def r#_odd; else { defvar s = "_even"; def r#s; }

// A class that is added outside the loop doesn't see the loop's variable.
multiclass Looped { foreach Index = [1] in def _r; }
defm Trailing : Looped, Reg;

// A loop over a literal is unrolled before any argument arrives.
multiclass Unrolled<int n> { foreach i = [1] in def _#i { int v = n; } }
foreach i = [7] in defm U : Unrolled<i>;
