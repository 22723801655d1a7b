"""IR past a limit is an error that names it."""

import pytest

from patsel import api
from patsel.dag.ir import read, translate
from patsel.legalize import graph

DOUBLING = "%s0 = type { i8 }\n" + "".join(f"%s{n + 1} = type {{ %s{n}, %s{n} }}\n" for n in range(40))
NESTED = "{" * 101 + "i8" + "}" * 101
SUM = "define i64 @f(i64 %a) {\n%b = add i64 %a, 1\n%c = add i64 %b, %a\nret i64 %c\n}\n"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("define void @f(i65537 %a) { ret void }", "65,536 bits"),
        ("define void @f({ <8193 x i8> } %a) { ret void }", "65,536 bits"),
        (f"define void @f({NESTED} %a) {{ ret void }}", "100 levels"),
        (f"{DOUBLING}define void @f(ptr %p) {{\nload %s12, ptr %p\nret void }}", "1024 members"),
        ("define void @f([4000000000 x {}] %a) { ret void }", "1024 members"),
    ],
    ids=["integer", "vector", "depth", "struct", "empty members"],
)
def test_a_type_is_too_large(library, text, message):
    with pytest.raises(api.InputError, match=message):
        library.read_dag(text.encode())


def test_a_huge_type_can_be_indexed(library):
    text = f"{DOUBLING}define ptr @f(ptr %p) {{\n%q = getelementptr %s40, ptr %p, i32 1\nret ptr %q }}"
    assert 1 << 40 in [node.value for node in library.read_dag(text.encode()).dag.nodes]


def test_a_constant_may_have_thousands_of_digits(library):
    text = f"define i20000 @f() {{ ret i20000 1{'0' * 5000} }}"
    assert [node.value for node in library.read_dag(text.encode()).dag.nodes] == [10**5000]


def test_a_function_past_a_limit_leaves_the_others_readable(library):
    module = library.read_ir(f"define void @deep({NESTED} %a) {{ ret void }}\n{SUM}".encode())
    assert len(module.read("f").dag.nodes) == 4
    with pytest.raises(api.InputError, match="100 levels"):
        module.read("deep")


@pytest.mark.parametrize(
    ("module", "limit", "message"),
    [
        (read, "MAX_TEXT_BYTES", "2 bytes"),
        (translate, "MAX_NODES", "2 nodes"),
        (translate, "MAX_ELEMENTS", "2 scalars"),
    ],
)
def test_a_count_is_too_large(library, monkeypatch, module, limit, message):
    monkeypatch.setattr(module, limit, 2)
    with pytest.raises(api.InputError, match=f"the limit is {message}"):
        library.read_dag(SUM.encode())


def test_the_legalizer_stops(library, monkeypatch):
    monkeypatch.setattr(graph, "MAX_STEPS", 100)
    with pytest.raises(api.InputError, match=r"too large to legalize.*: the limit is 100 steps"):
        library.select(
            b"define i65536 @f(i64 %a) {\n%c = sext i64 %a to i65536\n%d = mul i65536 %c, %c\nret i65536 %d }"
        )
