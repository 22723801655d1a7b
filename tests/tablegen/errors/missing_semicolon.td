def X { int x = 1 }
