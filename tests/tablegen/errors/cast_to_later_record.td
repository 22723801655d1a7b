class Node;
class Uses<string name> { Node node = !cast<Node>(name); }
def X : Uses<"Later">;
def Later : Node;
