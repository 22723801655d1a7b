"""The types, templates and constants that every snippet may name. Sizes are those of LP64."""

import re
from collections.abc import Sequence

from patsel.cxx.values import CxxType, IntType, Template, Untranslatable

BOOL = IntType(1, False)
INT, UNSIGNED = IntType(32, True), IntType(32, False)
INT64, UINT64 = IntType(64, True), IntType(64, False)
ENUM_INT = IntType(32, True, sign_unknown=True)

_SIZED = {f"{'' if s else 'u'}int{n}_t": IntType(n, s) for n in (8, 16, 32, 64) for s in (True, False)}
# Classes and enumerations that are modelled as their numbers.
_AS_INTEGERS = {
    **dict.fromkeys(("Align", "TypeSize", "LocationSize"), UINT64),
    **dict.fromkeys(("MCRegister", "MCPhysReg", "ISD::NodeType", "Intrinsic::ID"), UNSIGNED),
    **dict.fromkeys(("ISD::CondCode", "ISD::LoadExtType", "ISD::MemIndexedMode", "AtomicOrdering"), INT),
}
_ALIASES = {
    **_SIZED,
    "bool": BOOL,
    **dict.fromkeys(("size_t", "uintptr_t", "uintmax_t"), UINT64),
    **dict.fromkeys(("ssize_t", "intptr_t", "intmax_t", "ptrdiff_t"), INT64),
    **_AS_INTEGERS,
}
_RENDERERS = Template("optional", (Template("vector", ("auto",)),))
_TUPLE_OF_REFERENCES = re.compile(r"(pair|tuple)<[^()]*&[,>]")
_KEYWORDS = {"signed", "unsigned", "char", "short", "int", "long"}
_QUALIFIERS = {
    "const",
    "constexpr",
    "&",
    "&&",
    "static",
    "inline",
    "virtual",
    "mutable",
    "typename",
    "extern",
}
_CONTAINERS = {
    **dict.fromkeys(("SmallVector", "SmallVectorImpl", "ArrayRef", "vector", "array"), "vector"),
    **dict.fromkeys(("pair", "tuple"), "tuple"),
    **dict.fromkeys(("function", "function_ref"), "function"),
    "optional": "optional",
    "Optional": "optional",
}

CLASSES = frozenset(
    {"APInt", "APFloat", "KnownBits", "SDValue", "SDLoc", "SDNodeFlags", "EVT", "MVT", "Register", "LLT"}
)

# The only names after which `<` opens a list of arguments.
TEMPLATES = frozenset(
    re.findall(
        r"\w+",
        """static_cast const_cast reinterpret_cast cast dyn_cast dyn_cast_or_null isa numeric_limits
        min max isInt isUInt isShiftedInt isShiftedUInt SignExtend32 SignExtend64 CTLog2 ConstantLog2
        maskTrailingOnes maskLeadingOnes maskTrailingZeros maskLeadingZeros alignTo bit_cast
        popcount countr_zero countl_zero countr_one countl_one countPopulation countTrailingZeros
        countLeadingZeros countTrailingOnes countLeadingOnes findFirstSet findLastSet has_single_bit
        bit_width bit_floor bit_ceil byteswap reverseBits rotl rotr SaturatingAdd SaturatingMultiply
        SaturatingMultiplyAdd AbsoluteValue getInfo getSubtarget cast_or_null dyn_cast_if_present""",
    )
).union(_CONTAINERS)


def unqualified(name: str) -> str:
    return name.removeprefix("::").removeprefix("llvm::").removeprefix("std::")


def _arguments(words: Sequence[str]) -> list[list[str]]:
    parts: list[list[str]] = [[]]
    depth = 0
    for word in words:
        depth += word in ("<", "(")
        depth -= word in (">", ")")
        if word == "," and not depth:
            parts.append([])
        else:
            parts[-1].append(word)
    return parts


def _container(name: str, words: list[str]) -> Template:
    kind, parts = _CONTAINERS[name], _arguments(words)
    if kind == "function" and "(" in words:
        start = words.index("(")
        parameters = _arguments(words[start + 1 : -1])
        parts = [words[:start], *(each for each in parameters if each not in ([], ["void"]))]
    elif kind == "vector":
        size = "".join(parts[-1]) if name == "array" else ""
        return Template(kind, (read_type(parts[0]),), size, name == "ArrayRef")
    return Template(kind, tuple(map(read_type, parts)))


def is_constant(declaration: Sequence[str]) -> bool:
    """Whether the declared variable is itself `const`, unlike a pointer to a constant or a list of them."""
    head = re.sub(r"<.*>", "", re.split(r"[=({]", " ".join(declaration))[0])
    own = head if "[" in head else head.rpartition("*")[2]
    return "constexpr" in head.split() or "const" in own.split()


def read_type(words: Sequence[str]) -> CxxType:
    if "&" in words and _TUPLE_OF_REFERENCES.search(whole := "".join(words)):
        return whole  # It has no model.
    words = [part for word in words if word not in _QUALIFIERS for part in (">>" if word == ">>" else [word])]
    if words[-1:] == [">"] and "<" in words:
        start = words.index("<")
        if (name := unqualified("".join(words[:start]))) in _CONTAINERS:
            return _container(name, words[start + 1 : -1])
    if words and _KEYWORDS.issuperset(words):
        bits = 8 if "char" in words else 16 if "short" in words else 64 if "long" in words else 32
        return IntType(bits, "unsigned" not in words)
    name = unqualified("".join(words))
    return _RENDERERS if name.rpartition("::")[2] == "ComplexRendererFns" else _ALIASES.get(name, name)


def integer_type(words: Sequence[str]) -> IntType:
    found = read_type(words)
    if not isinstance(found, IntType):
        raise Untranslatable(f"`{''.join(words)}` is not a known integer type")
    return found


def size_of(words: Sequence[str]) -> int:
    if (name := unqualified("".join(word for word in words if word not in _QUALIFIERS))) in _AS_INTEGERS:
        raise Untranslatable(f"the size of `{name}` is not known")
    return (integer_type(words).bits + 7) // 8


def is_type(words: Sequence[str]) -> bool:
    found = read_type(words)
    if not isinstance(found, str):
        return True
    return found in CLASSES or found in ("void", "float", "double") or found.endswith("*")


def limits(type: IntType) -> tuple[int, int]:
    size = 1 << (type.bits - type.signed)
    return (-size if type.signed else 0), size - 1


def _macros() -> dict[str, tuple[int, IntType]]:
    types = {name[:-2].upper(): type for name, type in _SIZED.items()}
    for stem, bits in (("CHAR", 8), ("SHRT", 16), ("INT", 32), ("LONG", 64), ("LLONG", 64)):
        types |= {stem: IntType(bits, True), f"U{stem}": IntType(bits, False)}
    types |= {"SCHAR": types["CHAR"], "SIZE": UINT64}
    macros = {"CHAR_BIT": (8, INT)}
    for stem, type in types.items():
        promoted = type if type.bits >= 32 else INT
        macros[f"{stem}_MAX"] = (limits(type)[1], promoted)
        if type.signed:
            macros[f"{stem}_MIN"] = (limits(type)[0], promoted)
    return macros


def _enumerators(prefix: str, names: str) -> dict[str, tuple[int, IntType]]:
    return {prefix + name: (value, INT) for value, name in enumerate(names.split()) if name != "-"}


MEMORY_FLAGS = {"Volatile": 4, "Invariant": 32}

CONSTANTS = {
    **_macros(),
    **{f"MachineMemOperand::MO{name}": (bit, INT) for name, bit in MEMORY_FLAGS.items()},
    **_enumerators("ISD::", "NON_EXTLOAD EXTLOAD SEXTLOAD ZEXTLOAD"),
    **_enumerators("ISD::", "UNINDEXED PRE_INC PRE_DEC POST_INC POST_DEC"),
    **_enumerators(
        "ISD::SET",
        "FALSE OEQ OGT OGE OLT OLE ONE O UO UEQ UGT UGE ULT ULE UNE TRUE FALSE2 EQ GT GE LT LE NE TRUE2",
    ),
    **_enumerators(
        "AtomicOrdering::",
        "NotAtomic Unordered Monotonic - Acquire Release AcquireRelease SequentiallyConsistent",
    ),
    **_enumerators(
        "RoundingMode::",
        "TowardZero NearestTiesToEven TowardPositive TowardNegative NearestTiesToAway - - Dynamic",
    ),
}
