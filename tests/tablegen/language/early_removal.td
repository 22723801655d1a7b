// llvm-tblgen runs !listremove as soon as it has two lists, though an element be unknown yet.
class T;
def a1 : T;
def a2 : T;
def a3 : T;

foreach n = [1, 2] in {
  defvar named = [!cast<T>("a" # n), a3];
  defvar mapped = !foreach(k, [0, 1], !cast<T>("a" # !add(k, n)));
  def Removed # n {
    list<T> unknown = !listremove(named, [a1]);
    list<T> known = !listremove(named, [a3]);
    list<T> byUnknown = !listremove([a1, a2, a3], named);
    list<T> ofMapped = !listremove(mapped, [a2]);
    list<T> ofJoined = !listremove(named # [a2] # mapped, [a1, a2]);
    list<T> late = !listremove(!if(!eq(n, 1), named, mapped), [a2, a3]);
  }
  foreach from = named in
  foreach to = !listremove(named, [from]) in
    def Pair # n # from # to;
}

class Without<T x> {
  defvar both = [x, a3];
  list<T> rest = !listremove(both, [a1, a3]);
}
def InClass : Without<a1>;
