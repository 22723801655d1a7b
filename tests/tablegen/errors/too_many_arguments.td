class Rule<int cost>;
def : Rule<1,
           2>;
