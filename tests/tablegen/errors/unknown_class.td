class Pattern;
def : Patern;
