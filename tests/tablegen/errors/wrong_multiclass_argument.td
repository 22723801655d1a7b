class Node;
def other;
multiclass Rules<Node op> { def _a; }
defm X : Rules<other>;
