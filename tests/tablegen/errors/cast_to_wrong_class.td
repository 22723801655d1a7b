class Node;
def other;
class Uses<string name> { Node node = !cast<Node>(name); }
def X : Uses<"other">;
