class Rule { int AddedComplexity = 0; }
def : Rule {
  let AddedComplexty = 1;
}
