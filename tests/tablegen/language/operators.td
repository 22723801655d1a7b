// Every operator, on constants and on arguments.
class Op;
class Sub : Op { int n = 3; }
def add : Op;
def sub : Sub;
class All<int i, string s, list<int> l, dag d, Op o> {
  list<int> arithmetic = [!add(i, 1, 2), !sub(i, 9), !mul(i, i, -1), !div(i, -2), !logtwo(i), !not(i)];
  list<int> logic = [!and(i, 6), !or(i, 8), !xor(i, 1, 2), !shl(i, 62), !sra(!sub(0, i), 1), !srl(-1, i)];
  int wraps = !mul(0x7fffffffffffffff, i);
  list<bit> compares = [!eq(i, 7), !ne(s, "x"), !lt(i, 7), !le(s, "b"), !gt(i, 0b11), !ge(i, 8), !eq(o, add)];
  list<string> strings = [!strconcat(s, "-", s), !substr(s, 1), !substr(s, 1, 2), !toupper(s), !tolower(s),
                          !subst("a", s, "banana"), !interleave(l, s), !cast<string>(i), !cast<string>(o)];
  list<int> positions = [!find(s, "b"), !find(s, "b", 3), !size(s), !size(l), !size(d), !empty(l)];
  list<bit> matches = [!match(s, "^a.*[[:upper:]]"), !match(s, "\\d"), !match(s, "(x|b)+$")];
  list<list<int>> lists = [!tail(l), !listconcat(l, [0], l), !listsplat(i, 2), !listremove(l, [2]),
                           !listflatten([l, l]), !range(l), !range(i), !range(i, 0, -3), l[1...0, 2], l[0,],
                           !filter(x, l, !gt(x, 1)), !foreach(x, l, !foldl(x, l, sum, y, !add(sum, y)))];
  int element = !add(!head(l), l[2]);
  string choice = !cond(!lt(i, 0): "negative", !eq(i, 7): "seven", true: "other");
  list<dag> dags = [!con(d, (? 5:$e)), !dag(o, l, ["a", ?, "c"]), !dag(o, ?, ["a"]), !setdagop(d, sub),
                    !setdagarg(d, "a", 0), !setdagname(d, 1, "z"), !setdagopname(d, "top"),
                    !foreach(x, (add sub, (add add)), !subst(add, o, x))];
  Op operator = !getdagop<Op>(d);
  list<string> labels = [!getdagname(d, 0), !getdagname(d, 1), !getdagopname(d)];
  int argument = !getdagarg<int>(d, "a");
  string otherType = !getdagarg<string>(d, 0);
  list<int> tests = [!isa<Sub>(o), !isa<Op>(o), !isa<string>(i), !initialized(i), !initialized(?)];
  int down = !if(!isa<Sub>(o), !cast<Sub>(o).n, -1);
  list<string> printed = [!repr(d), !repr(l), !repr(s), !repr(o), !repr([{code}]), !repr(0b10)];
  list<int> removedTooEarly = !listremove([1, i, 7], [7, !add(i, -6)]);
}
def First : All<7, "abC", [1, 2, 3], (add:$r 1:$a, "s"), sub>;
def Second : All<1, "bé b", [9, 2, 2], (add:$q 4:$a, (sub $x)), add>;

class Variables<string a, string b, string c> { string unchanged = !subst(a, b, c); }
def ThreeBareVariables : Variables<"a", "b", "cat">;
