"""C++'s operators, literals and statements, against g++."""

import itertools
import random

from oracles.gxx import Case, assert_agree, edges, grid, translate

TYPES = {"bool": 1} | {f"{sign}int{bits}_t": bits for bits in (8, 16, 32, 64) for sign in ("", "u")}
OPERATORS = ["+", "-", "*", "/", "%", "<<", ">>", "&", "|", "^", "<", "<=", ">", ">=", "==", "!=", "&&", "||"]
SPELLINGS = ["char", "signed char", "unsigned char", "short", "unsigned short int", "signed", "unsigned"]
SPELLINGS += ["long", "long unsigned", "long long int", "unsigned long long", "size_t", "std::int16_t"]
LITERALS = """0 017 0b101 2147483647 2147483648 0x7fffffff 0x80000000 0xFFFFFFFF 4294967296 0x100000000
    0x8000000000000000 020000000000 1u 4294967296U 1l 1LL 1ul 1LLU 0x80000000L 1'000'000 0xff'ff 0x1e 0x1f 'U'
    -1u -2147483648 -0x80000000 ~0ull true !0 INT8_MIN UINT8_MAX INT16_MAX UINT16_MAX INT32_MIN UINT32_MAX
    INT64_MIN UINT64_MAX INT_MAX UINT_MAX LONG_MIN ULLONG_MAX SHRT_MIN CHAR_MAX CHAR_BIT SIZE_MAX INT64_C(1)
    UINT64_C(1) INT32_C(1) UINT32_C(1) sizeof(int) sizeof(bool)*8 std::numeric_limits<int8_t>::min()
    std::numeric_limits<unsigned>::max() std::numeric_limits<int64_t>::lowest()
    std::numeric_limits<short>::digits"""

MISREAD = [
    "return x < 32 && x > (0);",
    "return x < y || z > (1) || x < 5;",
    "return (x) - 1;",
    "return (x) & y | 4;",
    "return (x) * (y) + (z) + 1;",
    "return (x) && (y);",
    "return (Lo_32(x)) & 3 * 2;",
    "return (uint8_t(x)) - 1;",
    "return (x & (y)) - 1;",
    "return (uint8_t)(x) - 1;",
    "return (uint8_t) - x;",
    "return (unsigned)~x >> 3;",
    "return isUInt<3>(x) && y > (2);",
    "return isInt<(3 > 2) + 4>(x) > (y < 1);",
    "return x -1 - -2;",
    "return x & y == z;",
    "return x ? y : z ? 1 : 2;",
    "return not x or y and z;",
    "return x // > (\n < /* ) */ y;",
]

STATEMENTS = [
    "// c:\\ \n return 1;\n /* a *\\\n/ return 2; /* */ return 3;",
    "ret\\\nurn x <\\\n< 1;",
    "(void)x; int a = x, b(y), c{3}; a ^= b; { int a = 9; c += a; } return a | c;",
    "auto a = uint8_t(x); a += 200; const auto &b = a; return b;",
    "int a = x; a++; --a; return a;",
    "int a = x & 7; int b = a++; int c = ++a; return b * 100 + c;",
    "bool a = x; a |= y & 2; return a;",
    "int a = x; if (a == INT_MAX) return 0; return a + 1;",
    "int a = x; return a != INT_MIN && -a > 0;",
    "int a = x, b = y; return b == 0 || b == -1 ? 0 : a / b;",
    "unsigned r = 0; if (x & 1) r |= 4; else if (x & 2) r = 8; else { if (y) return 3u; r = 1; } return r;",
    "unsigned r; if (x) r = 1; else r = 2; return r;",
    "if (x) if (y) return 1; else return 2; return 3;",
    "if (int a = x & 3) return a; else return a - 1;",
    "if (unsigned a = x; a > 5) return a; return 0u;",
    "if (x > 2) return 1;",
    'assert(x < 32 && "too wide"); return 1u << x;',
    "if (x) assert(y); return 0;",
    "int r = 0; switch (x) { case 0: r = 1; case 1: r += 2; break; default: r = 7; case 7: r++; } return r;",
    """switch (int8_t(x)) { case -1: case 2: return 1; case 7: { int a = y & 1; if (a) break; return 2; } }
    return 3;""",
    """int r = 0;
    switch (x) { case 1: switch (y) { case 2: r = 1; break; } r += 4; [[fallthrough]]; case 2: ++r; }
    return r;""",
    """int n = 0;
    for (unsigned i = 0; i < 8; ++i) { if (x >> i & 1) continue; if (y == i) break; n += i; }
    return n;""",
    """for (int i = 0; i < 4; i++) {
      switch (x + i) { case 2: continue; case 3: break; default: return i; }
      y++;
    }
    return int(y & 63);""",
    "int i = 0; while (i < 5) { x += i; ++i; } do x ^= 3; while (false); return x;",
    "int i = 0; for (; i < 6; i += 2) ; return i;",
    "int a = 0; x && (a = 5); y ? a += 1 : a += 2; return a;",
    "APInt a(64, x); APInt b(64, y); if (z) a = b; a += 3; a <<= 2; return a;",
    "return pick(int8_t(x)) + 10 * pick(x) + 100 * pick(APInt(64, y));",
    "return inner::twice(x) + scaled(y) + scaled(y, 3);",
    "unsigned low = 9; if (split(x, low)) return low; return low + 1;",
    "int a = x; return clash(a, a);",
    "auto &r = x; r = 0; return x;",
    "const auto &r = x; x = 0; return r;",
    "return x < 32 ? checked(x) : false && checked(y) ? 1 : 2;",
]
FUNCTIONS = """
int pick(int V) { return 1; }
int pick(uint64_t V) { return 2; }
static inline int pick(const APInt &V) { return V.isZero() ? 3 : 4; }
uint8_t scaled(uint8_t V, unsigned By = 2) { V *= By; return V; }
namespace inner {
  uint64_t once(uint32_t x) { return x; }
  uint64_t twice(uint64_t y) { return once(y) + once(y); }
}
bool split(uint64_t V, unsigned &Low) { if (V > 40) return false; Low = V & 3; return true; }
bool clash(int &A, const int &B) { A = 1; return B; }
int checked(unsigned N) { assert(N != 7); return 1 << N; }
"""


def test_every_operator_at_every_pair_of_types(tmp_path):
    cases = []
    for (left, m), (right, n) in itertools.product(TYPES.items(), repeat=2):
        head, inputs = f"{left} a = x; {right} b = y;", grid(edges(m), edges(n))
        cases += [Case(f"{head} return a {op} b;", inputs) for op in OPERATORS]
        cases.append(Case(f"{head} return a > 1 ? a : b;", inputs))
        cases += [Case(f"{head} a {op}= b; return a;", inputs, exact=m >= max(n, 32)) for op in ("-", ">>")]
    for type, bits in TYPES.items():
        cases += [Case(f"{type} a = x; return {op}a;", grid(edges(bits))) for op in "+-~!"]
    assert_agree(cases, tmp_path)


def test_literals_casts_and_statements(tmp_path):
    cases = [Case(f"return {literal};", grid([0])) for literal in LITERALS.split()]
    for type in [*SPELLINGS, *TYPES]:
        casts = [f"({type})x", f"static_cast<{type}>(x)", f"(const {type})(int8_t)x"]
        casts += [] if " " in type else [f"{type}(x)"]
        cases += [Case(f"return {cast};", grid(edges(64))) for cast in casts]
    cases.append(Case("return uint64_t{uint8_t(x)};", grid(edges(64))))
    inputs = grid([3, *edges(32), -1], [0, 1, 2, 3, 7, -1], [0, 2])
    cases += [Case(code, inputs) for code in MISREAD + STATEMENTS]
    assert_agree(cases, tmp_path, functions=FUNCTIONS)


def random_expression(rng, depth):
    """Return a random C++ expression with few parentheses, so that precedence is tested too."""
    if depth == 0:
        return rng.choice([*"abcabc", "1", "3", "31", "5u", "0xff", "2ll", "0x80000000"])
    a, b, c = (random_expression(rng, rng.randrange(depth)) for _ in range(3))
    type = rng.choice(list(TYPES))
    forms = [f"{a} {rng.choice(OPERATORS)} {b}", f"({a}) {rng.choice(OPERATORS)} ({b})"] * 3
    forms += [f"{rng.choice('-~!+')} {a}", f"({type}){a}", f"{type}({a})", f"{a} ? {b} : {c}", f"({a})"]
    return rng.choice(forms)


def test_random_expressions(tmp_path):
    rng = random.Random(1)
    cases = []
    for _ in range(600):
        types = rng.choices(list(TYPES), k=3)
        head = " ".join(f"{t} {name} = {raw};" for t, name, raw in zip(types, "abc", "xyz", strict=True))
        inputs = [tuple(rng.choice(edges(TYPES[type])) for type in types) for _ in range(40)]
        cases.append(Case(f"{head} return {random_expression(rng, 5)};", inputs, exact=False))
    assert_agree(cases, tmp_path)


def test_no_break_spaces_are_spaces():
    assert translate("return\u00a0x\u202f+\u00a01;") == translate("return x + 1;")
