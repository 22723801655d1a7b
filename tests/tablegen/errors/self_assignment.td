class A { int x = 0; }
def X : A {
  let x = x;
}
