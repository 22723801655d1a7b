"""Names as people copy them from LLVM's C++, its IR and its dumps."""

import pytest

from oracles.matchers import node
from patsel import api
from tests.tablegen.helpers import refusal


def message(call):
    with pytest.raises(api.InputError) as caught:
        call()
    return caught.value.message


@pytest.mark.parametrize(
    ("copied", "ending"),
    [
        ("ISD::ADD", "did you mean `add`?"),
        ("ISD::SETCC", "did you mean `setcc`?"),
        ("ISD::TRUNCATE", "did you mean `trunc`?"),
        ("sign_extend", "did you mean `sext`?"),
        ("AMDGPUISD::BFE_U32", "did you mean `AMDGPUbfe_u32`?"),
        ("BFE_U32", "did you mean `AMDGPUbfe_u32`?"),
        ("Intrinsic::amdgcn_ds_swizzle", "did you mean `int_amdgcn_ds_swizzle`?"),
        ("llvm.amdgcn.ds.swizzle.i32", "did you mean `int_amdgcn_ds_swizzle`?"),
        ("AMDGPU::V_AND_B32_e64", "an instruction; write the nodes that it should be selected for"),
        # A name that was copied has no typo, so a similar one is no help.
        ("ISD::ADDX", "`ISD::ADDX`"),
        ("X86ISD::ADD", "`X86ISD::ADD`"),
        ("MVT::i32x", "`MVT::i32x`"),
        ("llvm.amdgcn.ds.swizle", "`llvm.amdgcn.ds.swizle`"),
    ],
)
def test_an_operator(library, copied, ending):
    b = library.builder()
    for call in (
        lambda: library.read_dag({"nodes": [node("n", copied)], "roots": ["n"]}),
        lambda: library.read_dag(api.Expression(f"({copied} i32:$x, 1)")),
        lambda: b.node(copied, type="i32"),
    ):
        assert message(call).endswith(ending)


def test_types_and_condition_codes(library):
    b = library.builder()
    x = b.arg("x", "i32")
    for call, name in [
        (lambda: library.read_dag(api.Expression("(add MVT::i32:$x, 1)")), "i32"),
        (lambda: library.read_dag(api.Expression("(setcc i32:$x, 1, ISD::SETULT)")), "SETULT"),
        (lambda: b.arg("y", "MVT::i24"), "i24"),
        (lambda: b.node("setcc", x, x, "ISD::SETULT", type="i1"), "SETULT"),
    ]:
        assert message(call).endswith(f"did you mean `{name}`?")
    assert message(lambda: b.arg("y", "ISD::ADD")).endswith("unknown type `ISD::ADD`")


def test_the_opcode_of_a_decision_tree(library):
    assert len({library.decision_tree(each).dot() for each in ("bswap", "BSWAP", "llvm::ISD::BSWAP")}) == 1
    assert "is an instruction" in message(lambda: library.decision_tree("AMDGPU::V_AND_B32_e64"))


@pytest.mark.parametrize(
    ("value", "said", "meant"),
    [
        ("(^ISD::ZERO_EXTEND i32:$x)", "'ISD::ZERO_EXTEND' is a name of C++", "zext"),
        ("(zext ^llvm::MVT::i32:$x)", "'llvm::MVT::i32' is a name of C++", "i32"),
        ("(^Toy::V_ADD $x)", "'Toy::V_ADD' is a name of C++", "V_ADD"),
        ("[^Toy::V_ADD]", "'Toy::V_ADD' is a name of C++", "V_ADD"),
        ("(^Intrinsic::toy_rcp $x)", "'Intrinsic::toy_rcp' is a name of C++", "int_toy_rcp"),
        ("(^llvm.toy.rcp.f32 $x)", "'llvm.toy.rcp.f32' is a name of LLVM IR", "int_toy_rcp"),
        ("(^zero_extend i32:$x)", "'zero_extend' is not defined", "zext"),
        ("(^ISD::ZEXTLOAD i32:$x)", "'ISD::ZEXTLOAD' is a name of C++", None),
    ],
)
def test_in_tablegen(value, said, meant):
    head = 'class SDNode<string o> { string Opcode = o; } def zext : SDNode<"ISD::ZERO_EXTEND">;'
    line = f"def i32; def Toy; def V_ADD; class Intrinsic; def int_toy_rcp; defvar v = {value};"
    error = refusal(f"{head}\n{line.replace('^', '')}")
    assert error.message.startswith(said) and error.span.column == line.index("^") + 1
    assert [note.message for note in error.notes] == [f"did you mean '{meant}'?"] * bool(meant)
