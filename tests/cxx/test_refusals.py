"""What can't be translated is opaque, with a reason."""

import random

import pytest

from patsel.cxx import translate
from patsel.cxx.environment import Environment, SnippetContext
from patsel.cxx.facts import Opaque, Translation
from patsel.cxx.shapes import MachineType, NodeShape
from patsel.cxx.values import SDValue
from patsel.terms import FALSE, TRUE

I32 = MachineType("i32", "int", 32)
FUNCTIONS = """
bool forever(int V) { return forever(V); }
bool either(int V) { return true; }
bool either(unsigned V) { return false; }
int bump(int &V) { return ++V; }
"""
CONTEXT = SnippetContext(Environment({"T::Four": 4}, FUNCTIONS), {"i32": I32}, {})
IMMEDIATE = SDValue((), NodeShape("ISD::Constant", I32, constant=True))

REFUSALS = {
    "if (isUInt<5>(Imm) return true; return false;": "malformed C++",
    "return Imm": "missing `;`",
    "return true; } void g() { return false;": "unbalanced braces",
    "return true; /* open": "stray '/*'",
    "#if 0\nreturn true;\n#endif": "stray '#'",
    "return Imm \u2264 3;": "stray '\\u2264'",
    "return askTheScheduler(Imm);": "no model of the function `askTheScheduler`",
    "return isWeird<5>(Imm);": "unknown template `isWeird`",
    "return Imm == T::Five;": "unknown name `T::Five`",
    "return (Mystery) - Imm;": "unknown name `Mystery`",
    "int Align = Imm; return (Align) - Imm * 2;": "`Align` has the name of a type",
    "return sizeof(Align) == 1;": "the size of `Align`",
    "Imm * b; return true;": "has no effect",
    "return isMask_32(Imm, 1);": "no model of `isMask_32` for (an integer, an integer)",
    "return llvm::popcount(Imm);": "one unsigned type",
    "return abs(Imm) < 4;": "write `std::abs`",
    "return Imm & ~T::Four;": "whether an enumerator",
    "return int(Imm) < T::Four;": "whether an enumerator",
    "return Subtarget->fits(Imm);": "an argument that may vary",
    "return Imm++ + Imm;": "inside a larger expression",
    "int a = 0; return bump(a) + a;": "inside a larger expression",
    "assert(Imm = 1); return true;": "inside a larger expression",
    "static int first = Imm; return first;": "unsupported declaration",
    "EVT T; return T == Op.getValueType();": "a value type that isn't known",
    "int a; return a;": "`a` is read before it has a value",
    "{ int Imm = Imm; return Imm; }": "`Imm` is read before it has a value",
    "int a[2]; return true;": "has no initializer",
    "goto out; out: return true;": "unsupported goto statement",
    "switch (Imm) { case 0: return true; { case 1: return true; } } return false;": "nested statement",
    "while (Imm) Imm /= 2; return true;": "isn't seen to end",
    "for (int i = 0; i < 99; ++i) for (int j = 0; j < 99; ++j) Imm ^= j; return Imm;": "steps",
    "return forever(1);": "calls nest deeper",
    "return either(Imm);": "no single overload",
    "return either(T::Four);": "no single overload",
    "return Imm * 0.5 > 1;": "no known integer value",
    "return 99999999999999999999;": "unsupported literal",
    "return APInt(1000000000, 0).isZero();": "1 to 128",
    "return APInt(8, 0) == APInt(9, 0);": "APInts of 8 and 9 bits",
    "return APInt(Imm, 0).isZero();": "must be a constant",
    "return " + "(" * 5000 + "Imm" + ")" * 5000 + ";": "nests deeper",
    "return " + "!" * 5000 + "Imm;": "nests deeper",
    "return Imm" + " + 1" * 50000 + ";": "longer than",
}


@pytest.mark.parametrize("code", REFUSALS, ids=lambda code: code[:50])
def test_refusal(code):
    result = translate.immediate_guard(CONTEXT, code, IMMEDIATE)
    assert isinstance(result, Opaque)
    assert REFUSALS[code] in result.reason
    assert len(result.reason) < 200


def test_an_enumerator_translates_where_its_sign_is_no_matter():
    code = "unsigned V = Imm; return (V & ~T::Four) == (Imm ? T::Four : T::Four | 1) && Imm < T::Four;"
    plain = code.replace("T::Four", "4")
    assert translate.immediate_guard(CONTEXT, code, IMMEDIATE) == translate.immediate_guard(
        CONTEXT, plain, IMMEDIATE
    )


def test_code_that_never_runs_is_not_refused():
    code = "if (2 > 3) return askTheScheduler(); return true || 1 / 0;"
    assert translate.immediate_guard(CONTEXT, code, IMMEDIATE) == Translation(TRUE)


def test_falling_off_the_end_is_undefined():
    assert translate.immediate_guard(CONTEXT, "(void)Imm;", IMMEDIATE).defined is FALSE


def test_a_fault_in_the_targets_functions_is_named():
    context = SnippetContext(Environment(functions="bool broken(int V) { return V }"), {}, {})
    assert "in `broken`" in translate.immediate_guard(context, "return broken(1);", IMMEDIATE).reason


SEEDS = [
    "if ( auto * C = dyn_cast < ConstantSDNode > ( N ) ) return C -> getZExtValue ( ) <= 4 ; return false ;",
    "APInt A ( 32 , 5 ) ; A . setBit ( 3 ) ; return CurDAG -> MaskedValueIsZero ( Op , A ) && A [ 1 ] ;",
    "int a ( b ) , c { 1 } ; for ( int i = 0 ; i < 3 ; ++ i ) c += bump ( c ) ; return either ( c ) ;",
    "switch ( N -> getOpcode ( ) ) { case ISD :: ADD : break ; default : return Subtarget -> has ( ) ; }",
    "return isShiftedInt < 3 , 2 > ( std :: numeric_limits < int > :: max ( ) ) + sizeof ( int ) ;",
    "return CurDAG -> getTargetConstant ( ( uint8_t ) N -> getSExtValue ( ) , SDLoc ( N ) , MVT :: i32 ) ;",
    "return N -> getValueType ( 0 ) . getSizeInBits ( ) == maskTrailingOnes < unsigned > ( 5 ) ;",
]


def mutants(count, seed=0):
    rng = random.Random(seed)
    words = " ".join(SEEDS).split()
    for _ in range(count):
        tokens = rng.choice(SEEDS).split()
        for _ in range(rng.randint(1, 2)):
            at = rng.randrange(len(tokens))
            tokens[at : at + rng.randrange(3)] = rng.choices(words, k=rng.randrange(2))
        yield " ".join(tokens)


def test_damaged_code_gives_a_verdict_and_no_traceback():
    kinds = set()
    for code in mutants(1500):
        for entry in (translate.guard, translate.transform):
            kinds.add(type(entry(CONTEXT, code, IMMEDIATE, "ConstantSDNode")))
        kinds.add(type(translate.predicate(CONTEXT, code.removeprefix("return").removesuffix(";"))))
    assert kinds == {Translation, Opaque}
