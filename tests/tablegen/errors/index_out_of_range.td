class A<list<int> l> { int x = l[2]; }
def X : A<[1, 2]>;
