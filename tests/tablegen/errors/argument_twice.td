class Rule<int cost, int size = 0>;
def : Rule<1, cost = 2>;
