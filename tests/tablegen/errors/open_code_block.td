def X { code c = [{ return true; } }
