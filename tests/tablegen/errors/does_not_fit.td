class A<int n> { bits<2> b = n; }
def X : A<4>;
