"""When `select` legalizes a DAG, and what a user then sees."""

import pytest

from oracles import sampled_runs
from patsel import api

UNCHECKED = api.Checks(verify=False)
P = "ptr addrspace(1)"


def opcodes(selected):
    renamings = ("COPY", "EXTRACT_SUBREG", "REG_SEQUENCE", "S_MOV_B32")
    return [each.opcode for each in selected.code.instructions if each.opcode not in renamings]


def from_ir(library, signature, *lines):
    selected = library.select(f"define {signature} {{\n{chr(10).join(lines)}\n}}".encode(), check=True)
    assert selected.checked.status is api.Status.PROVED and not selected.unproved
    assert sampled_runs.differences(library, selected, 0, 3) == ([], 3)
    return opcodes(selected)


def test_a_dag_that_the_rules_select_is_left_alone(library):
    given = library.read_dag(api.Expression("(add (add i32:$x, 1), 2)"))
    assert library.select(given).dag is given.dag


def test_a_narrow_value_keeps_its_name_in_the_low_bits_of_a_word(library):
    selected = library.select(api.Expression("(add i8:$x, i8:$y)"))
    assert [each.operands[:2] for each in selected.code.instructions] == [("$x", "$y")]
    assert [tuple(part) for part in selected.parts.arguments["x"]] == [("x", "i32", 0, 8)]
    assert [root.value for root in library.evaluate(selected, {"x": 200, "y": 100}).roots.values()] == [44]


def test_a_division_by_a_constant_is_a_proved_multiply_in_any_notation(library):
    selected = library.select(api.Expression("(udiv i32:$x, 10)"))
    assert (opcodes(selected), selected.unproved) == (["V_MUL_HI_U32_e64", "V_LSHRREV_B32_e64"], [])


def test_an_error_names_the_operation_that_has_no_legal_form(library):
    given = b"define i128 @f(i128 %x, i128 %y) {\n%q = udiv i128 %x, %y\n%r = add i128 %q, %x\nret i128 %r\n}"
    with pytest.raises(api.PatselError, match=r"cannot select node `q`, udiv\(i128, i128\)"):
        library.select(given, checks=UNCHECKED)


def test_explain_has_the_nodes_that_were_matched(library):
    given = api.Expression("(add i8:$x, i8:$y)")
    assert len(library.explain(given)) == len(library.select(given).code.instructions) == 1


def test_a_long_chain_needs_no_recursion(library):
    made = library.builder()
    value = x = made.arg("x", "i8")
    for number in range(1500):
        value = made.node(("add", "xor")[number % 2], value, x)
    assert 750 <= len(library.select(made.dag(value), checks=UNCHECKED).code.instructions) <= 1500


def test_bytes_from_two_words_are_one_permute(library):
    body = "%x = lshr i32 %a, 24", "%y = shl i32 %b, 8", "%z = and i32 %y, 16711680", "%r = or i32 %x, %z"
    assert from_ir(library, "i32 @f(i32 %a, i32 %b)", *body, "ret i32 %r") == ["V_PERM_B32_e64"]


def test_an_index_by_the_work_item_is_an_offset_from_a_scalar_base(library):
    text = f"""define amdgpu_kernel void @f({P} %p, i32 %v) {{
      %id = call i32 @llvm.amdgcn.workitem.id.x()
      %at = getelementptr [3 x i32], {P} %p, i32 %id, i32 1
      store i32 %v, {P} %at
      ret void
    }}"""
    assert opcodes(library.select(text.encode())) == ["V_MUL_U32_U24_e64", "GLOBAL_STORE_DWORD_SADDR"]


def updates(volatile="", second="%p"):
    for n, base in enumerate(("%p", second)):
        yield f"%p{n} = getelementptr i32, {P} {base}, i64 {n}"
        yield f"%v{n} = load {volatile} i32, {P} %p{n}"
        yield f"%w{n} = xor i32 %v{n}, 5"
        yield f"store i32 %w{n}, {P} %p{n}"
    yield "ret void"


def test_adjacent_accesses_are_merged_unless_they_are_volatile_or_may_alias(library):
    def accesses(lines):
        found = from_ir(library, f"void @f({P} %p, {P} %q)", *lines)
        return [name.removeprefix("GLOBAL_") for name in found if name.startswith("GLOBAL")]

    assert accesses(updates()) == ["LOAD_DWORDX2", "STORE_DWORDX2"]
    assert accesses(updates(volatile="volatile")) == ["LOAD_DWORD", "STORE_DWORD"] * 2
    assert accesses(updates(second="%q")) == ["LOAD_DWORD", "STORE_DWORD"] * 2


def test_a_volatile_access_is_split_only_if_no_instruction_makes_it(library):
    for count, wanted in ((4, 1), (8, 2)):
        text = f"define void @f({P} %p) {{\n%v = load volatile <{count} x i32>, {P} %p\nret void\n}}"
        listed = library.select(text.encode()).code.instructions
        assert [(each.opcode, each.mem.volatile) for each in listed] == [
            ("GLOBAL_LOAD_DWORDX4", True)
        ] * wanted


TWO_BYTES = f"""%q = getelementptr i8, {P} %p, i64 1
store i8 1, {P} %p
store i8 2, {P} %q
"""


@pytest.mark.parametrize(
    ("system", "convention", "features", "has_mode"),
    [
        ("amdhsa", "", "", True),
        ("amdhsa", "", "-unaligned-access-mode", False),
        ("amdpal", "", "", False),
        ("mesa3d", "amdgpu_cs", "+unaligned-access-mode", True),
        ("", "", "", True),
        ("", "amdgpu_cs", "", False),
    ],
)
def test_an_access_is_misaligned_only_if_the_runtime_allows(library, system, convention, features, has_mode):
    head = f'target triple = "amdgcn-amd-{system}"\n' * bool(system)
    head += f'define {convention} void @f({P} %p) "target-features"="{features}" {{\n'
    for body in (TWO_BYTES, f"store i16 513, {P} %p, align 1\n"):
        selected = library.select(f"{head}{body}ret void\n}}".encode())
        assert [each.mem.type for each in selected.code.instructions if each.mem] == (
            ["i16"] if has_mode else ["i8", "i8"]
        )
        assert library.assemble(selected).unaligned == has_mode
        run = library.evaluate(selected, {"p": 4097})
        assert not run.undefined and run.bytes_at(1, 4097, 2) == b"\1\2"


def test_the_aligned_accesses_of_a_bare_dag_stay_aligned(library):
    made = library.builder()
    p = made.arg("p", "i64")
    for n in range(2):
        made.store(made.constant(n, "i8"), made.node("add", p, made.constant(n, "i64")), addrspace=1)
    assert not library.assemble(library.select(made.dag())).unaligned


@pytest.mark.parametrize(
    ("signature", "body", "wanted"),
    [
        ("zeroext i1 @f(i1 zeroext %a, i1 zeroext %b)", "%r = xor i1 %a, %b; ret i1 %r", "V_XOR_B32"),
        ("i32 @f(i32 %a)", "%b = and i32 %a, 1; %r = sub i32 0, %b; ret i32 %r", "V_BFE_I32"),
        ("float @f(i16 zeroext %a)", "%r = uitofp i16 %a to float; ret float %r", "V_CVT_F32_U32"),
        ("i64 @f(i64 %a, i64 %n)", "%m = and i64 %n, 63; %r = shl i64 %a, %m; ret i64 %r", "V_LSHLREV_B64"),
    ],
)
def test_what_one_instruction_does_takes_one(library, signature, body, wanted):
    assert [name[:-4] for name in from_ir(library, signature, *body.split("; "))] == [wanted]


def test_a_load_through_a_32_bit_pointer_is_proved(library):
    lines = (
        "%q = getelementptr i32, ptr addrspace(6) %p, i32 3",
        "%v = load i32, ptr addrspace(6) %q",
        "ret i32 %v",
    )
    assert from_ir(library, "i32 @f(ptr addrspace(6) inreg %p)", *lines)[-1].startswith("S_LOAD_DWORD")
