class A<int n> { int x = !cond(!eq(n, 1): 1); }
def X : A<0>;
