class A<int n> { int x = !div(1, n); }
def X : A<0>;
