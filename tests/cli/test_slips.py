"""The slips of a new user: each message says what to do."""

import pytest

ADD = 'define i32 @f(i32 %a) "target-cpu"="{}" {{\n  %b = add i32 %a, %a\n  ret i32 %b\n}}\n'
BRANCH = "define void @f() {} {{\n  br label %next\nnext:\n  ret void\n}}\n"


@pytest.mark.parametrize(
    ("line", "files", "advice"),
    [
        ("select f.c", {"f_c": "int f(int a) { return a; }"}, "-emit-llvm"),
        ("select f.s --block f", {"f_s": "\t.text\nf:\n"}, "-emit-llvm"),
        ("select f.o", {"f_o": "\x7fELF\2\1"}, "-emit-llvm"),
        ("select r.td", {"r_td": ""}, "give the rules with -p"),
        ("select r.td -e (x)", {"r_td": ""}, "give the rules with -p"),
        ("select f.ll --function f", {"f_ll": BRANCH.format("noinline optnone")}, "compile it with -O2"),
        ("select f.ll", {"f_ll": BRANCH.format("")}, "a function of its own"),
        ("select f.ll", {"f_ll": ADD.format("gfx803")}, "pick one with --mcpu"),
    ],
)
def test_a_refusal_of_select_says_what_to_do(patsel, line, files, advice):
    code, output, told = patsel(line, **files)
    assert (code, output) == (2, "") and advice in told


@pytest.mark.parametrize(("named", "option"), [("gfx1101", "--mcpu gfx1100"), ("generic", "")])
def test_another_processor_is_used_if_it_is_picked_or_any_will_do(patsel, named, option):
    code, output, told = patsel(f"select f.ll --no-verify {option}", f_ll=ADD.format(named))
    assert code == 0 and "V_ADD" in output and f"`{named}`" in told


def test_a_path_above_or_inside_a_back_end_leads_to_its_directory(patsel, tmp_path):
    (own := tmp_path / "llvm/lib/Target/Own").mkdir(parents=True)
    (own / "Own.td").write_text('class Base;\ninclude "Rules.td"\n')
    for name in ("Rules.td", "Stray.td"):
        (own / name).write_text("def A : Base;\n")
    assert "give one back end's directory" in patsel("verify .")[2]
    assert "`--only Rules.td`" in patsel("verify llvm/lib/Target/Own/Rules.td")[2]
    assert "--only" not in patsel("verify llvm/lib/Target/Own/Stray.td")[2]
