// Nothing in edited.td uses these.
class Foreign { int Size = 0; }
def int_foreign : Intrinsic, Foreign;
foreach n = 0-1 in def spare#n : Foreign;
def : Foreign;
