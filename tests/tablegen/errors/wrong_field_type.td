class Rule { int cost = 0; }
let cost = "high" in
def : Rule;
