"""What LLVM 22 and main have added to pattern typing."""

import pytest

from patsel.diagnostics import InputError
from tests.frontend.support import entries, on_toy
from tests.frontend.test_tblgen_agreement import agreed


def test_a_pointer_test_between_two_equal_entries_keeps_both(tmp_path):
    (tmp_path / "repeats.td").write_text("""
        include "base.td"
        def Address : ComplexPattern<iPTR, 1, "selectAddress", [], [], -3>;
        def LOAD : Unary<GPR, Wide>;
        def LOAD32 : Unary<GPR>;
        let Predicates = [HasFast] in foreach i = 0...1 in {
          def : Pat<(i32 (load (Address i32:$p))), (LOAD32 $p)>;
          def : Pat<(i32 (load (i64 Wide:$p))), (LOAD $p)>;
        }
    """)
    assert agreed(tmp_path / "repeats.td") == 4


def test_a_pointer_may_be_a_capability_where_a_register_holds_one(tmp_path):
    (tmp_path / "cheri.td").write_text("""
        include "base.td"
        def Caps : RegisterClass<"Toy", [c128], 128, (add V0)>;
        def LOADC : Unary<GPR, Caps>;
        def LOAD : Unary<GPR>;
        def : Pat<(i32 (load Caps:$p)), (LOADC $p)>;
        def : Pat<(i32 (load GPR:$p)), (LOAD $p)>;
    """)
    assert agreed(tmp_path / "cheri.td") == 2


# The classes of main's Intrinsics.td, as far as patterns read them.
INTRINSICS = """
def iAny : ValueType<0, 100>;
class LLVMType<ValueType vt> { ValueType VT = vt; }
class LLVMDependentType<int index> : LLVMType<OtherVT> { int OverloadIndex = index; }
class LLVMPartiallyDependentType<int index> : LLVMDependentType<index>;
class Property; class Place; def Flags : Place;
class IntrRead<list<Place> places> : Property { list<Place> MemLoc = places; }
class IntrWrite<list<Place> places> : Property { list<Place> MemLoc = places; }
class Intrinsic<list<LLVMType> types> {
  list<LLVMType> RetTypes = [LLVMType<i32>];
  list<LLVMType> ParamTypes = types;
  list<Property> IntrProperties = [IntrRead<[Flags]>, IntrWrite<[]>];
  list<Property> Properties = [];
}
"""


def test_dependent_types_and_the_places_that_an_intrinsic_touches():
    def load(index):
        types = f"LLVMType<iAny>, LLVMPartiallyDependentType<0>, LLVMDependentType<{index}>"
        rule = "def R : Pat<(int_x i32:$a, i32:$a, i32:$b), (ADD $a, $b)>;"
        return on_toy(f"{INTRINSICS} def int_x : Intrinsic<[{types}]>; {rule}")

    rules = load(0)
    assert len(entries(rules, "R")) == 1
    assert rules.operators["int_x"].properties == {"SDNPMayLoad", "SDNPHasChain"}
    for index in (1, 2):
        with pytest.raises(InputError, match="matches an overload that it doesn't have"):
            load(index)
