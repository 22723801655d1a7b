"""A DAG as a TableGen dag."""

import contextlib

import pytest
from hypothesis import given
from hypothesis import strategies as st

from patsel import api
from patsel.dag.model import Memory


@pytest.fixture(scope="module")
def library():
    return api.load()


def spelled(dag):
    """Return the DAG's last node as a nested expression with every type and flag written out."""

    def spell(node):
        if node.op == "arg":
            return f"{node.types[0]}:${node.id}"
        operands = [each if isinstance(each, str) else spell(dag.nodes[each.node]) for each in node.operands]
        head = f"{node.value:#x}" if "imm" in node.op else node.op
        return f"({' '.join([':'.join([head, *node.types]), *sorted(node.flags), *operands])})"

    return spell(dag.nodes[-1])


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("(add i32:$x, (i32 5))", "(add:i32 i32:$x (0x5:i32))"),
        ("(i16 (add<nsw, nuw> $x, -1))", "(add:i16 nsw nuw i16:$x (0xffff:i16))"),
        ("(srl i64:$x, 0b11)", "(srl:i64 i64:$x (0x3:i32))"),
        ("(and VGPR_32:$x, i32:$x) // twice", "(and:i32 i32:$x i32:$x)"),
        ("(not i64:$x)", "(xor:i64 i64:$x (0xffffffffffffffff:i64))"),
        ("(setult i32:$a, 010)", "(setcc:i1 i32:$a (0xa:i32) SETULT)"),
        ("(setcc i32:$a, $a, (OtherVT SETEQ))", "(setcc:i1 i32:$a i32:$a SETEQ)"),
        ("(fmul f32:$a, -1.5)", "(fmul:f32 f32:$a (0xbfc00000:f32))"),
        ("(fadd f16:$a, 1)", "(fadd:f16 f16:$a (0x3c00:f16))"),
        ("(sext_inreg i32:$x, i8)", "(sext_inreg:i32 i32:$x i8)"),
        ("(uaddo i32:$a, ?:$b)", "(uaddo:i32:i1 i32:$a i32:$b)"),
        ("(mul (sub i32:$a, 1):$d, $d)", "(mul:i32 (sub:i32 i32:$a (0x1:i32)) (sub:i32 i32:$a (0x1:i32)))"),
        ("\ufeff(add\ti32:$x,\xa0\r\n 5)", "(add:i32 i32:$x (0x5:i32))"),
    ],
)
def test_types_are_inferred_and_fragments_expanded(library, text, expected):
    assert spelled(library.read_dag(api.Expression(text)).dag) == expected
    assert spelled(library.read_dag(text.encode()).dag) == expected


def test_a_fragment_sets_the_access(library):
    dag = library.read_dag(
        api.Expression("(store_align8_local (i32 (sextloadi8_global i64:$p)), i32:$q)")
    ).dag
    assert [dag.nodes[index].memory for index in dag.effects] == [
        Memory(1, 1, "i8", "sext"),
        Memory(3, 8, "i32"),
    ]


def test_equal_nodes_are_one_unless_they_have_an_effect(library):
    text = "(add (xor (sub i32:$a, 1), (sub $a, 1)), (xor (load i64:$p), (load $p)))"
    ops = [node.op for node in library.read_dag(api.Expression(text)).dag.nodes]
    assert (ops.count("sub"), ops.count("imm"), ops.count("ld")) == (1, 1, 2)


def test_a_guard_in_cxx_gets_a_warning(library):
    (warning,) = library.read_dag(api.Expression("(or_disjoint i32:$a, $b)")).warnings
    assert warning.message == "`or_disjoint` is read without its C++ guard"


def test_inputs_are_divergent_unless_named(library):
    def opcode(*uniform):
        read = library.read_dag(api.Expression("(and i32:$x, $y)"), uniform=uniform)
        return library.select(read, checks=api.Checks(verify=False)).code.instructions[0].opcode

    assert (opcode("x"), opcode("x", "$y")) == ("V_AND_B32_e64", "S_AND_B32")
    with pytest.raises(api.InputError, match="unknown input `z`"):
        opcode("z")


def test_an_edited_fragment_is_read_again(tmp_path):
    rule = "def : GCNPat<(and i32:$a, i32:$b), (V_AND_B32_e64 $a, $b)>;"
    for mask in (1, 2, 2):
        fragment = f"def low : PatFrag<(ops node:$a), (UnaryFragment<bswap> (and $a, {mask}))>;"
        (tmp_path / "f.td").write_text(f'include "AMDGPU.td"\n{fragment}\n{rule}')
        dag = api.load(tmp_path / "f.td").read_dag(api.Expression("(low i32:$x)")).dag
        assert spelled(dag) == f"(bswap:i32 (and:i32 i32:$x ({mask:#x}:i32)))"


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("^", "expected a dag in brackets"),
        ("(add i32:$x, 5^", "expected `,` or `)`, but the text ends"),
        ("(add i32:$x, 5) ^x", "nothing after the dag"),
        ("(add i32:^, 5)", "use single quotes"),
        ("(^addd i32:$x, 5)", "did you mean `add"),
        ("(^add i32:$x)", "takes 2 operands, but is given 1"),
        ("(^not i32:$x, 1)", "takes 1 operand, but is given 2"),
        ("(add ^$x, $y)", "can't tell the type of `$x`"),
        ("(^bitconvert i32:$x)", "can't tell the type of `bitconvert`"),
        ("(^add i32:$x, f32:$y)", "must have the type of"),
        ("(add i32:$x, ^i64:$x)", "`$x` is i32, and can't be i64"),
        ("(add i8:$x, ^256)", "doesn't fit in i8"),
        ("(add i32:$x, ^imm:$k)", "stands for any constant"),
        ("(add i32:$x, ^i32)", "takes a value"),
        ("(setcc i32:$x, $x, ^3)", "takes a condition code"),
        ("(add i32:$x, (^sub $x, 1):$x)", "already names another value"),
        ("(add (^store i32:$x, i64:$p), 1)", "has no value"),
        ("(^add<fast> i32:$x, 1)", "unknown flag `fast`"),
        ("(^DivergentBinFrag<or> i32:$x, 1)", "a class can't be used here"),
        ("(^V_AND_B32_e64 i32:$x, 1)", "is an instruction"),
        ("(fneg (^VOP3Mods f32:$x, i32:$m))", "is a ComplexPattern"),
        ("(i32 ^$x)", "no node to select"),
        ("(fneg " * 101 + "^(fneg", "nested more than 100 deep"),
    ],
    ids=lambda value: value[:40],
)
def test_an_error_points_at_its_cause(library, text, message):
    with pytest.raises(api.InputError) as caught:
        library.read_dag(api.Expression(text.replace("^", "")))
    assert message in caught.value.message
    assert caught.value.span.column == text.index("^") + 1


_VALUES = ["$x", "i32:$x", "f32:$y", "v2i16:$v", "iPTR:$p", "1", "-1", "1e999", "0.5", "3:$x", "undef", "?"]
_LEAVES = [*_VALUES, "i8", "OtherVT", "SETLT"]
_NODES = ["add", "setcc", "select", "load", "store", "uaddo", "adde", "build_vector", "sext_inreg", "vt"]
_HEADS = [*_NODES, "assertzext", "i32", "not", "setlt"]
_DAGS = st.recursive(
    st.sampled_from(_LEAVES),
    lambda inner: st.builds(
        lambda head, operands, name: f"({head} {', '.join(operands)}){name}",
        st.sampled_from(_HEADS),
        st.lists(inner, max_size=3),
        st.sampled_from(["", "", ":$x"]),
    ),
    max_leaves=6,
)


@given(_DAGS)
def test_any_dag_is_read_or_refused(library, text):
    with contextlib.suppress(api.InputError):
        assert library.read_dag(api.Expression(text)).dag.nodes
