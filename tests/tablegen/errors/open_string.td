def X { string s = "never ends; }
