// Cases where llvm-tblgen differs from Python, or from the obvious implementation.

def Regexes {
  list<bit> braces = [!match("a", "a{,2}"), !match("a{,2}", "^a{,2}$"), !match("aa", "^a{1,2}$")];
  list<bit> words = [!match("a b", "[[:<:]]b"), !match("ab", "[[:<:]]b"), !match("a b", "a[[:>:]]")];
  list<bit> bytes = [!match("é", "^.$"), !match("é", "^..$"), !match("é", "^é$")];
  list<bit> dashes = [!match(",", "[+--]"), !match(".", "[+--]")];
}

def OneNameTwice { int last = !foldl(0, [1, 2], x, x, x); }

class Pair<int a = 1, int b = 2> { list<int> both = [a, b]; }
def QuotedName : Pair<"b" = 3>;
