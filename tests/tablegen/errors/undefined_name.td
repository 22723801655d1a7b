def add;
def Rule { dag source = (addd 1, 2); }
