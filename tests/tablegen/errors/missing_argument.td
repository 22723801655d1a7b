class Rule<int cost, int size>;
def :
  Rule<1>;
