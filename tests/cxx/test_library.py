"""Every model of an LLVM helper, against the real one."""

import random
import re

from oracles.gxx import Case, assert_agree, edges, grid
from patsel.cxx.apfloat import APFLOAT, FLOAT_STATICS
from patsel.cxx.apint import APINT, KNOWN_BITS, MUTATORS, STATICS
from patsel.cxx.helpers import HELPERS
from patsel.cxx.names import CONSTANTS

VALUES = sorted(
    {*edges(8), *edges(13), *edges(32), *edges(64), 3, 0xFF0, 0xFFFF0000, -16, -17, -128, -129, 12345}
)
COUNTS = [0, 1, 2, 5, 12, 13, 14, 31, 32, 33, 63, 64, 65, 1 << 13, -1]
FEW = sorted({*edges(64), 3, 0xFFF, 0x1000, 0x1FFF, 1 << 31, (1 << 32) - 1})
ONE, TWO, COUNTED = grid(VALUES), grid(FEW, FEW), grid(FEW, COUNTS)
UNSIGNED = ["uint8_t", "uint16_t", "uint32_t", "uint64_t"]
SEMANTICS = {"F16": "IEEEhalf", "BF16": "BFloat", "F32": "IEEEsingle", "F64": "IEEEdouble"}

OLD_METHODS = ["isNullValue", "isOneValue", "isAllOnesValue", "getMinSignedBits", "countPopulation"]
OLD_STATICS = ["APInt::getNullValue", "APInt::getAllOnesValue"]
# These are compiled into libLLVM without assertions, so only valid arguments can be tried.
IN_LIBRARY = {
    "getLoBits",
    "getHiBits",
    "extractBits",
    "extractBitsAsZExtValue",
    "flipBit",
    "trunc",
    "zext",
    "sext",
}
IN_LIBRARY |= {"udiv", "urem", "sdiv", "srem", "concat"}


def calls(names, arguments, inputs, exact=True):
    return [Case(f"return {name}{arguments};", inputs, exact) for name in names.split()]


def helper_cases():
    cases = calls(
        """isMask_32 isMask_64 isShiftedMask_32 isShiftedMask_64 isPowerOf2_32 isPowerOf2_64 Log2_32 Log2_64
        Log2_32_Ceil Log2_64_Ceil Hi_32 Lo_32 NextPowerOf2 PowerOf2Ceil llvm::bit_cast<int64_t> alignTo<8u>
        countr_zero<uint32_t> popcount<uint8_t> labs llabs""",
        "(x)",
        ONE,
    )
    for n in (0, 1, 5, 8, 31, 32):
        cases += calls(f"isInt<{n}> isUInt<{n}> isInt<{n}+32> isUInt<{n}+32>", "(x)", ONE)
        cases += calls(f"SignExtend32<{n}> SignExtend64<{2 * n}>", "(x)", ONE)
        cases += calls(f"isShiftedInt<{n},2> isShiftedUInt<{n},4> isShiftedInt<32,{n}>", "(x)", ONE)
    cases += calls("SignExtend32 SignExtend64", "(x, y)", COUNTED)
    cases += calls("isIntN isUIntN", "(y, x)", COUNTED)
    cases += calls("maxUIntN minIntN maxIntN", "(x)", grid(COUNTS))
    cases += calls("ConstantLog2<64> CTLog2<1>", "()", grid([0]))
    cases += calls("Make_64 std::min<int> std::max<uint8_t> alignToPowerOf2", "(x, y)", TWO)
    cases += calls("alignTo alignDown", "(x, y, 5)", TWO)
    cases += [Case("return Align(x).value();", ONE)]
    for width in (32, 64):
        code = (
            f"unsigned i = 77, n = 99; bool b = isShiftedMask_{width}(x, i, n); return b + 2 * i + 256 * n;"
        )
        cases.append(Case(code, ONE))
        method = f"APInt(64, x).zextOrTrunc({width}).isShiftedMask(i, n)"
        cases.append(Case(f"unsigned i = 77, n = 99; bool b = {method}; return b + 2 * i + 256 * n;", ONE))
    for type in UNSIGNED:
        names = "popcount countr_zero countl_zero countr_one countl_one has_single_bit bit_width bit_floor"
        cases += calls(f"{names} bit_ceil reverseBits byteswap AbsoluteValue", f"({type}(x))", ONE)
        cases += calls("llvm::rotl llvm::rotr", f"({type}(x), y)", COUNTED)
        cases += calls("SaturatingAdd SaturatingMultiply std::min std::max", f"({type}(x), {type}(y))", TWO)
        cases += calls("SaturatingMultiplyAdd", f"({type}(x), {type}(y), {type}(3))", TWO)
        for end in ("TrailingOnes", "LeadingOnes", "TrailingZeros", "LeadingZeros"):
            cases += calls(f"mask{end}<{type}>", "(x)", grid(COUNTS))
    for a, b in (
        ("uint64_t", "uint64_t"),
        ("uint32_t", "uint32_t"),
        ("uint64_t", "int"),
        ("uint8_t", "uint64_t"),
    ):
        names = "MinAlign divideCeil divideNearest alignTo alignDown AbsoluteDifference"
        cases += calls(names, f"({a}(x), {b}(y))", TWO)
    for type in ("int", "int64_t"):
        cases += calls("divideCeilSigned divideFloorSigned mod std::min", f"({type}(x), {type}(y))", TWO)
        for name in ("AddOverflow", "SubOverflow", "MulOverflow"):
            head = f"{type} r; bool overflowed = {name}({type}(x), {type}(y), r);"
            cases += [Case(f"{head} return {result};", TWO) for result in ("r", "overflowed")]
        cases += calls("std::abs AbsoluteValue byteswap", f"({type}(x))", ONE)
    tests = "ISD::isSignedIntSetCC ISD::isUnsignedIntSetCC ISD::isIntEqualitySetCC"
    cases += calls(tests, "(ISD::CondCode(x))", grid(range(24)))
    cases += calls(
        "isAcquireOrStronger isReleaseOrStronger", "(AtomicOrdering(x))", grid([0, 1, 2, 4, 5, 6, 7])
    )
    return cases + [Case(f"return int({name});", grid([0])) for name in CONSTANTS if "::" in name]


def apint_cases(names):
    """A case for each overload, made from its signature."""
    cases = []
    for width in (1, 13, 64):
        head = f"APInt a = APInt(64, x).zextOrTrunc({width}), b = APInt(64, y).zextOrTrunc({width});"
        for name in names:
            for parameters, _, _ in APINT.overloads[name]:
                if "n" in parameters or name == "concat":
                    continue
                arguments = ["a" if parameters[0] == "ap" else "x"]
                arguments += ["b" if kind in ("ap", "same") else "y" for kind in parameters[1:]]
                inputs = ONE if len(parameters) == 1 else COUNTED if "u32" in parameters else TWO
                if name in IN_LIBRARY:
                    inputs = [point for point in inputs if valid(name, point[1] % (1 << 64), width)]
                cases.append(Case(f"{head} {statement(name, arguments)}", inputs))
    return cases


def valid(name, y, width):
    return y % (1 << width) if name[1:] in ("div", "rem") else y < width + (name != "flipBit")


def statement(name, arguments):
    if name == "[]":
        return "return a[y];"
    if not name.isidentifier():
        return f"return {name}a;" if len(arguments) == 1 else f"return {name.join(arguments)};"
    call = f"a.{name}({', '.join(arguments[1:])})"
    return f"{call}; return a;" if name in MUTATORS else f"return {call};"


def resizing_cases():
    cases = calls("trunc(5) trunc(13) zext(40) sext(40) sext(13) zextOrTrunc(3) sextOrTrunc(50)", "", ONE)
    cases += calls("extractBits(5,8) extractBitsAsZExtValue(13,0) concat(APInt(4,9))", "", ONE)
    cases += calls("getZExtValue() getSExtValue() getLimitedValue() slt(-3) ugt(9)", "", ONE)
    wide = [Case(c.code.replace("return ", "return (APInt(64, x).sext(100) * 3)."), ONE) for c in cases[-5:]]
    return wide + [Case(c.code.replace("return ", "return APInt(64, x).trunc(13)."), ONE) for c in cases]


def static_cases(names):
    cases = []
    for name in names:
        count = len(STATICS.overloads[name][0][0])
        for width in (1, 13, 64):
            arguments = ", ".join([str(width), "x", "y"][:count])
            cases += calls(name, f"({arguments})", grid(*[COUNTS] * (count - 1) or [[0]]))
    return cases


def known_bits_cases():
    cases = calls(
        "KnownBits::haveNoCommonBitsSet",
        "(K64, KnownBits::makeConstant(APInt(64, z)))",
        [(x, y, z) for x, y, _ in TWO for z in (0, 1, -2)],
    )
    # Each operand has known zeros, known ones and unknown bits.
    other = "KnownBits b = KnownBits::add(K64, KnownBits::makeConstant(APInt(64, z)));"
    rng = random.Random(0)
    inputs = [
        (rng.getrandbits(64) | rng.getrandbits(64), *map(rng.getrandbits, (64, 64))) for _ in range(200)
    ]
    for sum in ("b", "KnownBits::add(b, K64)", "KnownBits::add(K13, K13)"):
        cases += [Case(f"{other} return {sum}.{bits};", inputs + TWO) for bits in ("Zero", "One")]
    for name in KNOWN_BITS.overloads:
        member = name if name.startswith(".") else f".{name}()"
        cases += calls("K13 K64", member, TWO)
    return cases


def float_cases():
    cases = calls("llvm::bit_cast<uint32_t>(-0.5f) llvm::bit_cast<int32_t>(4.0f)", "", grid([0]))
    cases += calls("llvm::bit_cast<uint64_t>(0.1) llvm::bit_cast<int64_t>(-0.0)", "", grid([0]))
    for name, width, exponent in (("F16", 16, 5), ("BF16", 16, 8), ("F32", 32, 8), ("F64", 64, 11)):
        fraction, ones = width - 1 - exponent, (1 << exponent) - 1
        inputs = grid(
            [
                sign << (width - 1) | e << fraction | f
                for sign in (0, 1)
                for e in (0, 1, ones // 2 - 1, ones // 2, ones // 2 + 1, ones - 1, ones)
                for f in (0, 1, 2, 3, 1 << (fraction - 1), (1 << fraction) - 1)
            ]
        )
        for method in APFLOAT.overloads.keys() - {"isExactlyValue", "getSemantics"}:
            cases += calls(f"{name}.{method}", "()", inputs)
        bits = f"APInt(64, x).trunc({width})"
        for semantics in (f"{name}.getSemantics()", f"APFloatBase::{SEMANTICS[name]}()"):
            cases += calls("APFloat", f"({semantics}, {bits}).isInfinity()", inputs)
        for other in SEMANTICS.values():
            cases += calls(
                "APFloat::SemanticsToEnum", f"({name}.getSemantics()) == APFloat::S_{other}", grid([0])
            )
        literals = (
            "0.0 -0.0 1 +1.0 -.5 0.5f 2. 1.5 65504.0 65520.0 1e300 6e-8 2.9e-8 1.4e-45 5e-324 1.00048828125"
        )
        for literal in [*literals.split(), "1.00146484375", "1.9999999999"]:
            cases += calls(f"{name}.isExactlyValue", f"({literal})", inputs)
    return cases


def current_cases():
    statics = [name for name in STATICS.overloads if name.startswith("APInt::") and name not in OLD_STATICS]
    cases = helper_cases() + resizing_cases() + static_cases(statics) + known_bits_cases() + float_cases()
    for arguments in ("13, x", "13, x, true", "13, x, false, true", "64, x", "1, x, true", "APInt(64, x)"):
        cases += calls("APInt", f"({arguments})", ONE)
    return cases + apint_cases([name for name in APINT.overloads if name not in OLD_METHODS])


def old_cases():
    cases = apint_cases(OLD_METHODS) + static_cases(OLD_STATICS) + calls("PowerOf2Floor", "(x)", ONE)
    names = "countPopulation countTrailingZeros countLeadingZeros countTrailingOnes countLeadingOnes"
    for type in UNSIGNED:
        cases += calls(f"{names} findFirstSet findLastSet", f"({type}(x))", ONE)
    return cases


def test_models_agree_with_llvm_22(tmp_path):
    assert_agree(current_cases(), tmp_path)


def test_old_names_agree_with_llvm_14(tmp_path):
    assert_agree(old_cases(), tmp_path, version=14)


def test_every_model_is_compared():
    called = set(re.findall(r"\w+", " ".join(case.code for case in current_cases() + old_cases())))
    names = [
        name
        for table in (HELPERS, APINT, KNOWN_BITS, STATICS, APFLOAT, FLOAT_STATICS)
        for name in table.overloads
    ]
    modelled = set(re.findall(r"\w+", " ".join(names)))
    # test_language.py covers the `INT64_C` family of macros with the literals.
    assert {name for name in modelled - called if not name.endswith("_C")} == set()
