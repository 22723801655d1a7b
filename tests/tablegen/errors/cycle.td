class A { int x = 0; int y = x; }
def X : A {
  let x = !add(y, 1);
}
