class Checked<int n> { assert n, "zero"; int value = n; }
class Uses<int n> { int v = Checked<n>.value; }
def X : Uses<0>;
