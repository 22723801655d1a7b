class Rule<dag source, int cost>;
def add;
def : Rule<(add),
           "high">;
