// Records can be looked up only once they are defined, though fields are computed later.
class Node { int n = 0; }
class Asks<string name> {
  bit there = !exists<Node>(name);
  list<Node> all = !instances<Node>();
  list<Node> some = !instances<Node>("^N[[:digit:]]+$");
}
def N10 : Node;
def N9 : Node;
def Early : Asks<"Late">;
class Forward { Node target = !cast<Node>("Late"); }
def Late : Node;
def After : Asks<"Late">, Forward;
def WrongClass : Asks<"Early">;
def Self : Node, Asks<"Self"> { Node me = Self; }

multiclass Shared<bit seen> {
  def _before { bit value = seen; }
  def _node : Node;
  def _after { bit value = seen; Node sibling = !cast<Node>(NAME # "_node"); }
}
defm S : Shared<!exists<Node>("S_node")>;

multiclass Decides {
  def _node : Node;
  if !exists<Node>(NAME # "_node") then def _saw; else def _missed;
}
defm D : Decides;

class Probe<string name> { bit found = !exists<Node>(name); }
class Probes<string name> { bit found = Probe<name>.found; }
def FirstAsker : Probes<"Last">;
def Last : Node;
def SecondAsker : Probes<"Last">;

defset list<Node> Outer = { def O1 : Node; defset list<Node> Nested = { foreach i = [1, 2] in def I#i : Node; } }
def Sets { list<Node> outer = Outer; list<Node> nested = Nested; }

// A def hides an earlier global variable of its name.
defvar Hidden = 1;
def BeforeHiding { int value = Hidden; }
def Hidden;
def AfterHiding { dag value = (Hidden); }
