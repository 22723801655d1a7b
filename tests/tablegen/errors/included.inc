multiclass Rules<int n> { def _a { int x = !logtwo(n); } }
