"""Malformed DAG files that every matcher for the toy target must refuse, with `read_dag`'s messages."""

import json

from oracles.matchers import encode, load_node, node, store_node

X, F, W = node("x", "arg"), node("f", "arg", type="f32"), node("w", "arg", type="i64")
LOW = node("low", "addc", "x", "x")


def _with(*nodes, roots=()):
    return encode([X, F, W, *nodes], roots)


def _constant(value, type="i32"):
    return _with(node("n", "fpimm" if type[0] in "fb" else "imm", type=type, value=value))


def _mem(type="i32", **mem):
    return _with(node("n", "load", "x", type=type, mem={"addrspace": 0, **mem}))


def named_roots(*names):
    """One value as two roots."""
    return json.dumps({"nodes": [X], "roots": ["x", "x"], "root_names": names}).encode()


MISTAKES = {
    "`root_names` must have a different name": named_roots("a", "a"),
    "name for each root": named_roots("a"),
    "node `n`: unknown op `addd`; did you mean `add`?": _with(node("n", "addd", "x", "x")),
    "node `n`: unknown type `I32`; did you mean `i32`?": _with(node("n", "arg", type="I32")),
    "node `n`: unknown key `operand`; did you mean `operands`?": _with(node("n", "arg", operand=[])),
    "node `n`: unknown key `algin`; did you mean `align`?": _mem(algin=4),
    "unknown key `root`; did you mean `roots`?": b'{"nodes": [], "root": []}',
    "unknown key `flush_f23`; did you mean `flush_f32`?": b'{"nodes": [], "mode": {"flush_f23": true}}',
    "expected `bool`, got `int` in `mode.ieee`": b'{"nodes": [], "mode": {"ieee": 1}}',
    "node `n`: unknown scope `device`": _mem(ordering="acquire", scope="device"),
    "node `n`: `scope` is for an access with an `ordering`": _mem(scope="agent"),
    "node `n`: `invariant` is for a load": _with(
        node("n", "store", "x", "x", type=None, mem={"addrspace": 0, "invariant": True})
    ),
    "missing key `nodes`": b"{}",
    "this DAG has no `roots` and no effect": json.dumps({"nodes": [X, LOW]}).encode(),
    "has no `roots` and no effect,": _with(LOW, roots=[]),
    "no `roots` and no effect, so there is nothing to select": b'{"nodes": [], "void": false}',
    "`void` is for a DAG with no `roots`": json.dumps({"nodes": [X], "roots": ["x"], "void": True}).encode(),
    "expected `object`, got `array`": b"[]",
    "node number 4: missing key `id`": _with({"op": "arg"}),
    "node number 4: expected `object`": _with(3),
    "node `n`: missing key `op`": _with({"id": "n"}),
    "node `7`: expected `str`, got `int`": _with(node(7, "arg")),
    "an id can't be empty": _with(node("", "arg")),
    "node `x`: an earlier node has this id": _with(X),
    "node `n`: unknown id `xx`; did you mean `x`?": _with(node("n", "add", "x", "xx")),
    "node `n`: expected `str`, got `int` in `operands[1]`": _with(node("n", "add", "x", 1)),
    "node `n`: expected `bool`, got `int`": _with(node("n", "arg", divergent=1)),
    "node `n`: expected `object`, got `null`": _with(node("n", "load", "x", mem=None)),
    "in `roots`: unknown id `nothing`": _with(roots=["nothing"]),
    "in `roots`: `x:1` is no value": _with(roots=["x:1"]),
    "node `n`: `s` is no value": _with(store_node("s", "x", "x"), node("n", "add", "s", "x")),
    "it is on a cycle: `a` needs `b` needs `a`": _with(
        node("a", "add", "b", "x"), node("b", "add", "a", "x")
    ),
    "node `n`: it is on a cycle": _with(node("n", "add", "n", "x"), roots=["n"]),
    "(effects keep the order in which they are listed)": _with(
        store_node("s", "v", "x"), load_node("v", "x")
    ),
    "node `n`: `add` takes 2 operands, but is given 1": _with(node("n", "add", "x")),
    "node `n`: `add` takes 2 operands, but is given 3": _with(node("n", "add", "x", "x", "x")),
    "node `n`: `add` has 1 result, but `type` gives 0": _with(node("n", "add", "x", "x", type=None)),
    "`umullohi` has 2 results, but `type` gives 1": _with(node("n", "umullohi", "x", "x")),
    "must have the type of operand 1 (i64)": _with(node("n", "add", "x", "w")),
    "the result (f32) must be an integer": _with(node("n", "add", "f", "f", type="f32")),
    "operand 0 (i64) must be narrower than the result (i32)": _with(node("n", "zext", "w")),
    "operand 1 (i64) must be narrower": _with(node("n", "sext_inreg", "x", "i64")),
    "must have the size of operand 0 (i64)": _with(node("n", "bitconvert", "w")),
    "operand 0 (f32) must be a scalar integer": _with(load_node("n", "f")),
    "operand 0 (i64) must be i32": _with(node("n", "toy_odd", "w", type="i1")),
    "operand 2 (i8) must be a condition code": _with(node("n", "setcc", "x", "x", "i8", type="i1")),
    "`setult`; did you mean `SETULT`?": _with(node("n", "setcc", "x", "x", "setult", type="i1")),
    "node `n`: unknown flag `nws`": _with(node("n", "add", "x", "x", flags=["nws"])),
    "`imm` needs a `value`": _with(node("n", "imm")),
    "`arg` takes no `value`": _with(node("n", "arg", value=1)),
    "`add` takes no `divergent`": _with(node("n", "add", "x", "x", divergent=True)),
    "`add` takes no `mem`": _with(node("n", "add", "x", "x", mem={"addrspace": 0})),
    "`add` takes no `chain`": _with(node("n", "add", "x", "x", chain=[])),
    "4294967296 doesn't fit in i32": _constant(1 << 32),
    "-2147483649 doesn't fit in i32": _constant(-(1 << 31) - 1),
    "doesn't fit in i64": _constant(hex(1 << 64), "i64"),
    "2 doesn't fit in i1": _constant(2, "i1"),
    "node `n`: ": _constant(1 << 70, "i64"),
    "`1.0` is not an integer": _constant(1.0),
    "`0x` is not an integer": _constant("0x"),
    "`1_0` is not an integer": _constant("1_0"),
    "`+1` is not an integer": _constant("+1"),
    "got `bool`": _constant(True),
    "65520.0 doesn't fit in f16": _constant(65520.0, "f16"),
    "1e+300 doesn't fit in f32": _constant(1e300, "f32"),
    "a float's value is a number, or its bits": _constant("1.5", "f32"),
    "a constant must be a scalar": _constant(0, "v2i32"),
    "`load` needs a `mem`": _with(node("n", "load", "x")),
    "missing key `addrspace`": _with(node("n", "load", "x", mem={})),
    "`addrspace` must be between": _mem(addrspace=-1),
    "`align` must be a power of two": _mem(align=3),
    "`align` must be a power of two,": _mem(align=0),
    "expected `int`, got `float`": _mem(align=4.0),
    "the type in memory (i64) must be i32, or a narrower": _with(
        load_node("n", "x") | {"mem": {"addrspace": 0, "type": "i64"}}
    ),
    "`ext` is for a load whose `mem` has a narrower `type`": _mem(ext="zext"),
    "`ext` must be `zext`, `sext` or `anyext`": _with(load_node("n", "x", type="i8", ext="none")),
    "unknown ordering `relaxed`": _mem(ordering="relaxed"),
    "`toy_st` takes no ordering": _with(
        store_node("n", "x", "x") | {"op": "toy_st", "mem": {"addrspace": 0, "ordering": "release"}}
    ),
    "its chain names `x`, which has no effect": _with(store_node("n", "x", "x", chain=["x"])),
    "`adde` takes 2 operands and then glue": _with(LOW, node("n", "adde", "x", "x")),
    "`adde` takes 2 operands and then glue,": _with(LOW, node("n", "adde", "x", "x", "low")),
    "another node already takes the glue": _with(LOW, *(node(n, "adde", "x", "x", "low:1") for n in "ab")),
    "not valid JSON: input data was truncated": b'{"nodes": [',
    "not valid JSON: trailing characters": b'{"nodes": []}\0x',
    "not valid JSON: invalid character": _constant(float("nan"), "f32"),
    "not valid JSON: it is nested too deeply": b"[" * 200_000,
    "not valid JSON: unexpected end of": encode([node("\ud800", "arg")]),
    "not valid JSON": b"",
    "this file is UTF-16": json.dumps({"nodes": []}).encode("utf-16"),
    "byte 0xe9 is not UTF-8": b'{"nodes": [{"id": "\xe9", "op": "arg", "type": "i32"}]}',
}

_WHOLE = encode([X, load_node("v", "x")], ["v"], {"ieee": False})


def _twice(key, first):
    return _WHOLE.replace(b'"%b": ' % key, first + b', "%b": ' % key, 1)


def _copied(op="add", *operands, **keys):
    return _with(node("n", op, *operands or "xx", **keys), roots=["n"])


_BYTE = {"addrspace": 0, "type": "i8"}
# Files that all matchers refuse with these very words.
SAME_WORDS = [
    ("the key `nodes` is given twice", _twice(b"nodes", b'"nodes": []')),
    ("the key `roots` is given twice", _twice(b"roots", b'"roots": []')),
    ("the key `op` is given twice", _twice(b"op", b'"op": "arg"')),
    ("the key `operands` is given twice", _twice(b"operands", b'"operands": []')),
    ("the key `addrspace` is given twice", _twice(b"addrspace", b'"addrspace": 3')),
    ("the key `ieee` is given twice", _twice(b"ieee", b'"ieee"\n: true')),
    ("the key `type` is given twice", _twice(b"type", rb'"\u0074ype": "i64"')),
    # The escaped colon makes up for that of the lost key.
    ("the key `id` is given twice", _twice(b"id", b'"id": "y"').replace(b'"v"', rb'"\u003A"', 1)),
    ("this DAG has no `roots` and no effect", _with(LOW)),
    *(
        (f"unknown op `{copied}`; did you mean `{name}`", _copied(copied))
        for copied, name in {
            **dict.fromkeys(("ISD::ADD", "llvm::ISD::ADD", "ADD"), "add"),
            **dict.fromkeys(("ISD::ZERO_EXTEND", "zero_extend"), "zext"),
            **dict.fromkeys(("ISD::LOAD", "ISD::ZEXTLOAD"), "load"),
            "ISD::Constant": "imm",
            "Constant": "imm",
            "ISD::BITCAST": "bitconvert",
        }.items()
    ),
    *(
        ("; did you mean `i32`?", _copied(type=copied))
        for copied in ("MVT::i32", "llvm::MVT::i32", "MVT::SimpleValueType::i32")
    ),
    ("did you mean `SETULT`?", _copied("setcc", "x", "x", "ISD::CondCode::SETULT", type="i1")),
    ("did you mean `i8`?", _copied("sext_inreg", "x", "MVT::i8")),
    ("did you mean `nsw`?", _copied(flags=["SDNodeFlags::NoSignedWrap"])),
    ("did you mean `sext`?", _copied("load", "x", mem=_BYTE | {"ext": "ISD::SEXTLOAD"})),
    ("did you mean `i8`?", _copied("load", "x", mem=_BYTE | {"type": "MVT::i8"})),
    ("did you mean `acquire`?", _mem(ordering="AtomicOrdering::Acquire")),
    ("did you mean `seq_cst`?", _mem(ordering="AtomicOrdering::SequentiallyConsistent")),
    ("did you mean `singlethread`?", _mem(ordering="acquire", scope="SyncScope::SingleThread")),
]

# Unusual but valid constants: the type, the value as written, and its bits.
CONSTANTS = [
    ("i32", -1, 0xFFFFFFFF),
    ("i32", "0XFFffFFff", 0xFFFFFFFF),
    ("i32", "-0x80000000", 1 << 31),
    ("i32", "010", 10),
    ("i1", -1, 1),
    ("i64", (1 << 64) - 1, (1 << 64) - 1),
    ("i64", -(1 << 63), 1 << 63),
    ("f32", 1, 0x3F800000),
    ("f32", -0.0, 1 << 31),
    ("f32", 0.1, 0x3DCCCCCD),
    ("f32", 1e-45, 1),
    ("f32", "0x7fc00000", 0x7FC00000),
    ("f16", 65519.0, 0x7BFF),
    ("f16", 2049.0, 0x6800),
    ("bf16", -1.5, 0xBFC0),
    ("f64", 5e-324, 1),
    ("f64", 0.1, 0x3FB999999999999A),
]


def constant_file(type, value):
    return encode([node("n", "fpimm" if type[0] in "fb" else "imm", type=type, value=value)], ["n"])
