"""References, lambdas, containers, enums and names, against g++."""

from pathlib import Path

import pytest

from oracles.gxx import Case, assert_agree, grid, translate
from patsel.cxx.values import Untranslatable
from tests.cxx import random_programs

FUNCTIONS = Path(__file__).with_name("constructs.cpp").read_text()
INPUTS = grid([0, 1, 2, 3, 4, 7, 128, 255, 256, 300, 1001, -1, -128], [0, 1, 2, 3, 300, -1], [0, 2])

LOOPS = [
    "int n = 0; while (true) { if (n == 5 || (x >> n & 1)) break; ++n; } return n;",
    "int n = 0, i = 0; while (i < 6) { ++i; if (x >> i & 1) continue; n += i; } return n;",
    """int n = 0, i = 0; do { if (++i == y) continue; if (i == x) break; n += i; } while (i < 4);
    return n * 8 + i;""",
    "int i = 0; while (i++ < 3 && x != i) ; return i;",
    "int i = 3, n = 0; while (int left = i--) n += left; return n + i;",
    """for (int i = 0; i < 3; ++i) for (int j = 0; j < 3; ++j) { if (j == x) break;
    if (i + j == y) return i * 4 + j; } return -1;""",
    "int i = 0, j = 5; for (; i < 4; ++i, --j) if (x == i) break; return i * 8 + j;",
    """int n = 0; for (int i = 0; i < 3; ++i) { int i2 = i; if (x == i) continue; i2 += 2; n += i2;
    } return n;""",
    "unsigned n = 64; do { n /= 2; if (x >> n & 1) { n *= 2; break; } } while (n > 2); return n;",
    "int n = 1; if (x) { n = 2; if (y) n = x; else if (z) return n; return n + 8; } return n;",
    "return factorial(4) + x;",
]
REFERENCES = [
    "unsigned a = 1; if (y) set(a, x); return a;",
    "int a = 5; setBoth(a, a); return a;",
    "int a = 5, b = 6; setBoth(b, a); return a * 16 + b;",
    "Byte a = 3; bool ok = maybeSet(x, &a); return a + 256 * ok + 512 * maybeSet(y);",
    "int a = x; return readAfter(&a, &a);",
    "int a = x; return readConverted(a, a);",
    "int a = x; int &r = a; int &s = r; if (y) s = 4; return a;",
    "int a = 1; int *p = &a; int *q = p; *q += 2; (*p)++; return a + (p != nullptr);",
    "int a = 1, b = 2; int *p = &a; p = &b; *p = x; return a + 2u * b;",
    "Byte a = x; const int &r = a; a = 0; return r;",
    "int a = 1, b = 2; const int &r = x ? a : b; return r;",
    "unsigned a[2] = {1, 2}; set(a[1], x); return a[0] * 8 + a[1];",
    "APInt a(8, 1); auto f = [&] { a = APInt(8, 9); return 5; }; return a.ult(f());",
    "int a = x, b = y; std::swap(a, b); return a - 2u * b;",
]
LAMBDAS = [
    "int a = 1; auto f = [a](Byte b) { return a + b; }; a = 5; return f(x);",
    "int a = 1; auto f = [&a](Byte b) { return a + b; }; a = 5; return f(x);",
    "int a = 1, b = 2; auto f = [=, &b] { b += a; }; a = 5; if (x) f(); return b;",
    "int a = 1, b = 2; auto f = [&, a]() { b += a; }; a = 5; f(); f(); return b;",
    "int a = 1; int &r = a; auto f = [=] { return r; }; a = 5; return f();",
    "auto f = [](uint64_t v) -> Byte { if (v > 9) return v; return 300; }; return f(x);",
    "auto f = [](auto v) { return v; }; return f(int8_t(x));",
    "auto f = [](int &v, int by = 2) { v += by; }; int a = 0; f(a); f(a, 5); return a;",
    "int a = 0; auto f = [&] { auto g = [&] { if (x) return; a = 3; }; g(); a += 1; }; f(); return a;",
    "int a = 1; auto f = [&] { return a; }; { int a = 2; return f() * 4 + a; }",
    "std::function<int(int)> f = [&](int v) { return v & int(y); }; return f(x);",
    "std::function<Byte(int)> f = [](int v) { return v; }; return f(x);",
    "std::function<int(int)> f = [&](int v) { return v ? v + f(v - 1) : 0; }; return f(3);",
    "std::function<int(int)> f; f = [&](int v) { return v ? v + f(v - 1) : 0; }; return f(3);",
    "std::function<void(int &)> f = [](int v) { v = 2; }; int a = 1; f(a); return a;",
    "return apply([](auto v) { return v + 1; }, x);",
    "return apply([](Byte v) { return v + 1; }, x);",
    "return applyRef([](int v) { return v; }, x);",
]
OPTIONAL = [
    "auto o = lowByte(x); return o ? *o : -1;",
    "return lowByte(x).value_or(300);",
    "std::optional<Byte> o; return o.value_or(300);",
    "std::optional<Byte> o = std::nullopt; if (y) o = x; return o.has_value() ? o.value() + 1 : 0;",
    "auto o = lowByte(x); o = y; return !o ? -1 : *o;",
    "auto o = lowByte(x); if (y) o = std::nullopt; return o == std::nullopt;",
    "auto o = lowByte(x); if (y) o = {}; return o != std::nullopt;",
    "if (auto o = lowByte(x)) return *o + 0; return -1;",
    "std::optional<bool> o = false; return o ? 1 + *o : 0;",
    "std::optional<int> o = lowByte(x); return bool(o);",
    "std::optional<int> o(0), p{0}, q{}; return bool(o) + 2 * bool(p) + 4 * bool(q);",
    "auto o = std::optional<Byte>(x); return *o;",
    "auto o = true ? 0 : lowByte(x); return o ? 1 : 2;",
    "auto o = y ? 0 : lowByte(x); return o ? 1 : 2;",
    "auto o = both(x); return o ? o->first + 256 * o->second : -1;",
]
PAIRS = [
    "return split(x).first;",
    "auto p = split(x); p.first += 200; p.second = y; return p.first + 1u * p.second;",
    "auto p = split(x); p = {y, y}; return p.first;",
    "auto p = std::make_pair(Byte(x), 1); p = std::make_pair(300, 2); return p.first;",
    "auto [a, b] = split(x); a += 200; return a + 1u * b;",
    "Range p; auto &[a, b] = p; a = x; return p.first + p.second;",
    "Range p(x, 2); auto [a, b] = p; a = 0; return p.first;",
    "const auto &[a, b] = split(x); return a;",
    "int8_t a; uint64_t b; std::tie(a, b) = split(x); return a + b;",
    "int a = 1; std::tie(std::ignore, a) = split(x); return a;",
    "int a = x, b = y; std::tie(a, b) = std::make_pair(b, a); return a - 2u * b;",
    "return std::pair<Byte, int>(x, 1).first;",
    "std::tuple<Byte, int, bool> t{x, y, z}; auto [a, b, c] = t; return a + c;",
]
LISTS = [
    "SmallVector<Byte, 4> v; v.push_back(x); extend(v, y); return total(v) + v.size();",
    "SmallVector<Byte, 4> v(3, x); v[1] = y; v.pop_back(); return v.back() + 256 * v.front();",
    "SmallVector<int> v(3), w{3}; return v.size() * 8 + w.size() + v[2];",
    "SmallVector<int> v = {3, 4}; auto w = v; w[0] = 1; w.append(v); v.clear(); return w[x & 3] + v.empty();",
    "SmallVector<int> v = {3, 4}; SmallVector<Byte> w(v.begin(), v.end()); return w[1];",
    "SmallVector<Byte, 2> v = {1, 2}; byValue(v); return v[0];",
    "SmallVector<Byte, 2> v; v.push_back(grow(v)); return v.size();",
    "SmallVector<Byte, 2> v = {1}; auto w = v; w = {Byte(2), Byte(3)}; w.push_back(x); return w[2];",
    "SmallVector<int> v = {1}; auto w = std::move(v); return w[0];",
    "SmallVector<int> v = {1}; auto w = std::move(v); v = {2, 3}; return v[1] + std::move(x);",
    "return total({1, 2, Byte(x)});",
    "std::array<int, 3> a = {1}; return a.size();",
    "std::array<int, 3> a{}; return a.size();",
    "std::array<Byte, 2> a = {1, 2}; a[1] = x; return a[1] + a.size();",
    "return Table[x];",
    "return Table[int8_t(x)];",
    "return Padded[x & 3];",
    "return Large[int8_t(x)];",
    "return Grid[x & 1][y % 3];",
    "return Ragged[x & 1][y % 3];",
    "return std::size(Table);",
    "const Byte t[3] = {Byte(x), 2}; return t[y % 3];",
    "int a[2] = {1, 2}; fill(a); return a[0];",
    "int n = 0; for (int v : Table) { if (v == int8_t(x)) break; n += v; } return n;",
    "unsigned n = 0; for (Byte v : Table) { if (v == x) continue; n += v; } return n;",
    """int a[] = {1, 2, 3}; for (auto &v : a) if (v != x) v *= 2; for (auto v : a) v = 0;
    return a[0] + a[1] * 8 + a[2] * 64;""",
    "uint64_t n = 0; for (auto v : {x, y, z}) n = n * 3 + v; return n;",
    "Range l[] = {{1, 2}, {Byte(x), 4}}; int n = 0; for (auto [a, b] : l) n += a * b; return n;",
]
PRELUDE = [
    "return any_of(Table, [&](int v) { return v == int8_t(x); });",
    "return all_of(Table, [&](int v) { return v & x; }) + 2 * none_of(Table, [&](int v) { return v & y; });",
    "return is_contained(Table, x);",
    "return is_contained({1, 2, 7}, x);",
]
ENUMS = [
    "return One - 2;",
    "return AfterMinus;",
    "return Low - 2;",
    "return Small - 2;",
    "return N255 + 1;",
    "return F1 - 2;",
    "return FAll + 0;",
    "return int(Scoped::B) + int(Tiny::B);",
    "Scoped s = x ? Scoped::A : Scoped::C; return s < Scoped::B;",
    "return int(Tiny(x));",
    "return static_cast<Narrow>(x) + 0;",
    "Huge h = x ? Big : Small; return h + 0;",
    "High h = x ? Top : Low; return h > 5;",
    "Signed s = x ? Minus : AfterMinus; return int(s);",
    "Plain p = x ? Plain::Seven : One; switch (p) { case Seven: return 1; default: return 2; }",
    "return first::Last * 16 + second::Last;",
]
NAMES = [
    "return TWELVE * NEGATIVE;",
    "return SUM * 2;",
    "Octet a = x; Long b = a; return b;",
    "return Octet(x) + static_cast<Byte>(y) + (Byte)z;",
    "return Wrapped;",
    "return first::Twice * 100 + second::Twice;",
    "return first::Called * 100 + second::Called;",
    "return first::own() + first::inner::found() + third::deep::only(x) + hidden(y);",
    "return first::outer();",
    "int Base = 7; return ::Base + Base;",
    "using namespace third::deep; return only(x);",
    "using third::deep::only; return only(x);",
    "return width(Byte(x)) + width(int8_t(x)) + width(x) + width(true) + width(1, 2);",
    "return generic(Byte(x));",
    "return next(Byte(x));",
    "return larger(int8_t(x), int8_t(y));",
    "return fits<5>(x) + 2 * fits<TWELVE>(x);",
    "return adjust<3, true>(x) + adjust<Base, false>(y);",
    "return trailing(x);",
    "return deduced(x);",
    "return later(x) + later(y, 5) * 3 + later(z, 1, false);",
    "return shadowing(5);",
    "return Braced;",
    "return Left * 100 + Right * 10 + Rows[1];",
    "return beforeOverload() * 4 + nearest(1);",
    "Counter c; c.next(); return c.next();",
    "static const int a = 2; static constexpr int b[] = {3}; return a + b[0];",
]
# Valid C++ on which a simple model would differ from g++, by the reason for which it is refused.
REFUSED = {
    "assigns through a reference": [
        "int a = 1, b = 2; int &r = x ? a : b; r = 7; return a * 8 + b;",
        "int a = 1; int &r = ++a; r = 7; return a;",
        "unsigned a[2] = {1, 2}; set(a[x & 1], 7); return a[0] * 8 + a[1];",
        "SmallVector<Byte, 2> v = {1}; auto &b = v.back(); b = 5; return v[0];",
        "int a[2] = {1, 2}; auto p = a; p[0] = 9; return a[0];",
    ],
    "may refer to a variable that has changed": [
        "int a = 1, b = 2; const int &r = x ? a : b; a = 7; return r;",
        "int a = 1, b = 2; return readElement(a, x ? a : b);",
        "int a = 1; const int &r = (a = 2); a = 7; return r;",
        "int a = 1; const int &r = static_cast<const int &>(a); a = 7; return r;",
        "int a = 1; const int &r = (const int &)a; a = 7; return r;",
        "int a = 1, b = 2; const int &r = std::min(a, b); a = 7; return r;",
        "int a[2] = {1, 2}; const int &r = a[x & 1]; a[0] = 7; return r;",
        "std::optional<int> o = 1; const int &r = *o; o = 2; return r;",
        "SmallVector<Byte, 2> v = {1}; const auto &b = v.front(); v[0] = 5; return b;",
        "SmallVector<int> v = {1}; ArrayRef<int> r = v; v[0] = 5; return r[0];",
        "SmallVector<int> v = {1}; ArrayRef<int> r; r = v; v[0] = 5; return r[0];",
        "int v[] = {1, 2}; return readView(v, v[0]);",
        "int a[2] = {1, 2}; auto p = a; a[0] = 9; return p[0];",
    ],
    "can't follow a choice": [
        "int a = 1, b = 2; int *p = x ? &a : &b; *p = 7; return a * 8 + b;",
        "SmallVector<Byte, 2> v; if (x) v.push_back(1); return v.size();",
        "SmallVector<Byte, 2> v; if (x) v.push_back(1); else v.push_back(y); return v[0];",
    ],
    "changes a variable": [
        "int a = 1; return sumOf(a, bump(a));",
        """int a = x & 7; int b = sumOf(Table[bump(a)], 0); int t[2] = {1, 2};
        b += sumOf(t[bump(a)], 0); return a + b;""",
        "int a = 0; int t[2] = {1, 2}; t[bump(a)]++; return a;",
        "Counter c; return sumOf(c.next(), c.Count);",
    ],
    "`mutable`": [
        "int a = 1; auto f = [a]() mutable { return ++a; }; auto g = f; f(); return g();",
    ],
    "isn't known": [
        "auto f = [] { return uint64_t(1); }; return true ? -1 : f();",
        "return Over + 0;",
        "Counter c; return c.second();",
        "return UNGUARDED * 2;",
    ],
    "those of its `std::function`": [
        "std::function<int(Byte)> f = [](int v) { return v; }; return f(x);",
        "std::function<void(int)> f = [](auto &&v) { v = 2; }; int a = 1; f(a); return a;",
    ],
    "constructor of a vector": [
        "return SmallVector<int>(3, 7).size();",
    ],
    "no known integer value": [
        "int a[1] = {0}; return a ? 1 : 2;",
    ],
    "can't convert a list": [
        "int a[1] = {0}; bool b = a; return b;",
    ],
    "calls the macro": [
        "return DOUBLED(x);",
    ],
    "hides another": [
        "using first::Base; return Base;",
        "using second::same; return same(0);",
    ],
    "no single overload": [
        "return kind(One);",
        "return kind(1);",
        "return narrow(Byte(x));",
        "return generic(1);",
    ],
    "moved-from": [
        "SmallVector<int> v = {1}; auto w = std::move(v); return v.size();",
    ],
    "changes the size of a list": [
        "SmallVector<int> v = {1}; for (int e : v) if (e == 1) v.push_back(2); return v.size();",
    ],
    "unsupported declaration": [
        "static const int *last = nullptr; bool first = !last; int a = 1; last = &a; return first;",
        "static const bool first = Subtarget->hasFeature(); return first;",
    ],
    "can't convert": [
        "int a = 1, b = 2; std::pair<int &, int &> p{a, b}; p.first = 7; return a;",
    ],
    "to a `float`": [
        "float f = 0.1; return F64.isExactlyValue(f);",
    ],
    "specialized": [
        "return special<3>();",
    ],
}


def test_constructs_and_random_programs_agree_with_gxx(tmp_path):
    written = LOOPS + REFERENCES + LAMBDAS + OPTIONAL + PAIRS + LISTS + PRELUDE + ENUMS + NAMES
    cases = [Case(code, INPUTS) for code in written] + random_programs.cases(count=40, seed=1)
    assert_agree(cases, tmp_path, functions=FUNCTIONS + random_programs.FUNCTIONS)


@pytest.mark.parametrize(
    ("reason", "code"), [(reason, code) for reason in REFUSED for code in REFUSED[reason]]
)
def test_what_has_no_exact_model_is_refused(reason, code):
    with pytest.raises(Untranslatable, match=reason):
        translate(code, FUNCTIONS)


# Likewise, with definitions of their own: those, a snippet, and the reason.
REFUSED_DEFINITIONS = [
    (
        "enum Way { Up = 1, Down = 2 }; Way operator|(Way a, Way b) { return a; }",
        "return Up | Down;",
        "`Way` has operators of its own",
    ),
    ("enum { A [[deprecated]] = 3, B };", "return B;", "needs the preprocessor"),
    ("enum { TWO_OF(A), B };", "return B;", "needs the preprocessor"),
    ("const int *Last = nullptr;", "return !Last;", "no constant"),
    ("SmallVector<const int *> Seen;", "return Seen.empty();", "no constant"),
    ("const int A = 1\n#ifdef MORE\n+ 2\n#endif\n;", "return A;", "stray '#'"),
    (
        "int f(long) { return 1; }\n#ifdef X\nint f(int) { return 2; }\n#endif",
        "return f(1);",
        "`#if` chooses",
    ),
    (
        "const int A = 1; namespace N {\n#if X\nconst int A = 2;\n#endif\nconst int B = A; }",
        "return N::B;",
        "`#if`",
    ),
    ("#if X\nusing T = int8_t;\n#else\nusing T = int;\n#endif", "T a = x; return a;", "can't convert"),
    ("#define V W\nint f(int V) { int W = 2; return V; }", "return f(1);", "replaces a name"),
    ("const int A = 1;\n#define B A", "int A = 2; return B;", "means something else"),
    (
        "namespace N { int f(int) { return 2; } } int f(long) { return 1; }"
        "int g() { using namespace N; return f(1); }",
        "return g();",
        "hides another",
    ),
    (
        "struct A : SelectionDAGISel { int f() { return 1; } int g() { return this->f(); } };"
        "struct B : A { int f() { return 2; } };",
        "return g();",
        "isn't virtual",
    ),
    ("bool isMask_32(uint64_t V) { return true; }", "return isMask_32(unsigned(x));", "LLVM's `isMask_32`"),
    ("bool isMask_32(unsigned V) { return true; }", "return llvm::isMask_32(1u);", "may be LLVM's"),
    (
        "namespace N { enum E { A }; int f(E) { return 2; } } int f(long) { return 1; }",
        "return f(N::A);",
        "the arguments' types may pick",
    ),
    ("namespace N { enum E { A }; int Lo_32(E) { return 2; } }", "return Lo_32(N::A);", "types may pick"),
    ("using Out = int &;", "int a = 1; Out r = a; r = 2; return a;", "can't convert"),
    (
        "const int &f(const int &V) { return V; }",
        "int a = 1; auto &r = f(a); a = 2; return r;",
        "a reference",
    ),
    ("", "int a = 1; auto f = [&]() -> int & { return a; }; auto &r = f(); a = 2; return r;", "a reference"),
    ("template <class T = int8_t> T f(int V) { return V; }", "return f(x);", "the type of its result"),
]


@pytest.mark.parametrize(("functions", "code", "reason"), REFUSED_DEFINITIONS)
def test_a_definition_with_no_exact_model_is_refused(functions, code, reason):
    with pytest.raises(Untranslatable, match=reason):
        translate(code, functions)
