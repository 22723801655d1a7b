import contextlib
import json
import os
import pty
import subprocess
import sys

import pytest

from oracles.tools import ROOT
from tests.cli.conftest import HEAD

RIGHT = "def Right : GCNPat<(add i32:$x, i32:$y), (V_ADD_U32_e64 $x, $y)>;\n"
WRONG = "let AddedComplexity = 9 in def Wrong : GCNPat<(add i32:$x, i32:$y), (V_XOR_B32_e64 $x, $y)>;\n"
MINE = "def MINE : VALU<Result32, [VSrc_b32, VSrc_b32]>; "
TRUSTED = MINE + 'def Vouched : GCNPat<(sub i32:$x, i32:$y), (MINE $x, $y)>, Trusted<"a hunch">;\n'
GUARDED = (
    "def G : ImmLeaf<i32, [{ %s }]>;\ndef Guarded : GCNPat<(mul i32:$x, G:$c), (V_ADD_U32_e64 $x, $c)>;\n"
)


def binary(op):
    args = [{"id": name, "op": "arg", "type": "i32"} for name in "xy"]
    return json.dumps(
        {"nodes": [*args, {"id": "r", "op": op, "type": "i32", "operands": ["x", "y"]}], "roots": ["r"]}
    )


@pytest.mark.parametrize(
    ("rules", "code"),
    [
        (RIGHT + TRUSTED, 0),
        (RIGHT + GUARDED % "return false;", 0),
        (RIGHT + "def : GCNPat<(null_frag i32:$x), (COPY $x)>;", 0),
        (RIGHT + WRONG + GUARDED % "return mystery(Imm);", 1),
        ("", 2),
        ("def : GCNPat<(add i32:$x, i64:$y), (V_ADD_U32_e64 $x, $y)>;", 2),
        (RIGHT + GUARDED % "return mystery(Imm);", 3),
        (RIGHT + GUARDED % "return Imm > 3 && Imm < 2;", 3),
    ],
)
def test_verify_exit_codes(patsel, rules, code):
    assert patsel("verify r.td", r_td=rules)[0] == code


def test_the_json_report(patsel, tmp_path):
    rules = "multiclass M {\n  def : GCNPat<(add i32:$x, i32:$y), (V_XOR_B32_e64 $x, $y)>;\n}\ndefm A : M;\n"
    assert patsel("verify r.td --format json -o out/report.json", r_td=rules) == (1, "", "")
    report = json.loads((tmp_path / "out/report.json").read_text())
    assert report["summary"] == {
        "proved": 0,
        "refuted": 1,
        "trusted": 0,
        "vacuous": 0,
        "unknown": 0,
        "unsupported": 0,
    }
    (rule,) = report["rules"]
    assert (rule["file"], rule["line"], rule["instantiated_at"]) == ("r.td", 3, [{"file": "r.td", "line": 5}])
    assert (rule["kind"], rule["source"], rule["result"]) == (
        "integer",
        "(add $x, $y)",
        "(V_XOR_B32_e64 $x, $y)",
    )
    inputs = {name: int(value, 16) for name, value in rule["counterexample"]["inputs"].items()}
    assert int(rule["counterexample"]["source"], 16) == (inputs["x"] + inputs["y"]) % 2**32
    assert int(rule["counterexample"]["result"], 16) == inputs["x"] ^ inputs["y"]
    moved = json.loads(patsel("verify r.td --format json", r_td=RIGHT + rules)[1])
    assert moved["rules"][1]["id"] == rule["id"]


@pytest.mark.parametrize(
    ("only", "names"),
    [("Right", ["Right"]), ("r.td:3", ["Wrong"]), ("./r.td", ["Right", "Wrong"]), ("s.td", ["Vouched"])],
)
def test_only(patsel, only, names):
    out = patsel(f"verify r.td s.td --format json --only {only}", r_td=RIGHT + WRONG, s_td=TRUSTED)[1]
    assert [rule["name"] for rule in json.loads(out)["rules"]] == names


def test_an_only_that_matches_nothing_is_an_error(patsel):
    code, out, err = patsel("verify r.td --only Right --only Rigth", r_td=RIGHT)
    assert (code, out) == (2, "")
    assert "did you mean Right?" in err


def test_rules_that_fail_at_one_line_are_shown_once(patsel):
    rules = "foreach op = [add, sub] in def W#op : GCNPat<(op i32:$x, i32:$y), (V_XOR_B32_e64 $x, $y)>;"
    out = patsel("verify r.td", r_td=rules)[1]
    assert out.count("inputs:") == 1
    assert "also refuted: Wsub" in out


@pytest.mark.parametrize("command", ["select d.json --format json -p r.td", "gen r.td --lang python -o out"])
def test_a_refuted_rule_is_not_used(patsel, command, tmp_path):
    def used(flags):
        code, out, err = patsel(f"{command} {flags}", r_td=RIGHT + WRONG, d_json=binary("add"))
        generated = tmp_path / "out/matcher.py"
        return code, "V_XOR_B32_e64" in (generated.read_text() if generated.exists() else out), err

    code, wrong, err = used("")
    assert (code, wrong) == (1, False)
    assert "refuted: Wrong" in err and "inputs:" in err
    code, wrong, err = used("--drop-refuted")
    assert (code, wrong) == (0, False)
    assert "dropped Wrong" in err
    assert used("--no-verify") == (0, True, "")


def test_select_checks_only_what_it_picked_and_lists_what_is_unproved(patsel):
    files = {"r_td": WRONG + TRUSTED, "d_json": binary("sub")}
    code, _, err = patsel("select d.json -p r.td", **files)
    assert code == 0
    assert "used Vouched, which is trusted" in err and "Wrong" not in err
    assert patsel("select d.json -p r.td --require-proved", **files)[:2] == (1, "")


def test_select_checks_a_rule_that_emits_nothing(patsel):
    nodes = [
        {"id": "x", "op": "arg", "type": "i32"},
        {"id": "r", "op": "abs", "type": "i32", "operands": ["x"]},
    ]
    rules = "def Free : GCNPat<(abs VGPR_32:$x), (i32 VGPR_32:$x)>;"
    code, _, err = patsel(
        "select d.json -p r.td", r_td=rules, d_json=json.dumps({"nodes": nodes, "roots": ["r"]})
    )
    assert code == 1
    assert "refuted: Free" in err


def test_gen_removes_the_parts_of_a_larger_matcher_and_nothing_else(patsel, tmp_path):
    assert patsel("gen r.td --lang cpp -o out", r_td=RIGHT)[0] == 0
    old, own = (tmp_path / f"out/rules_{number}.cpp" for number in (2, 3))
    old.write_text((tmp_path / "out/rules_1.cpp").read_text())
    own.write_text("int mine;")
    assert patsel("gen r.td --lang cpp -o out")[0] == 0
    assert (old.exists(), own.exists()) == (False, True)


def test_a_node_that_no_rule_covers(patsel):
    code, out, err = patsel("select d.json", d_json=binary("frem").replace("i32", "f32"))
    assert (code, out) == (1, "")
    assert "frem" in err and "f32" in err


def test_rules_and_records(patsel):
    listed = json.loads(patsel("rules r.td --format json", r_td=RIGHT + WRONG)[1])["rules"]
    assert [(e["name"], e["opcode"], e["complexity"]) for e in listed] == [
        ("Wrong", "V_XOR_B32_e64", 12),
        ("Right", "V_ADD_U32_e64", 3),
    ]
    records = json.loads(patsel("records r.td --class Pattern")[1])
    assert {name: r["AddedComplexity"] for name, r in records.items() if name[0] != "!"} == {
        "Right": 0,
        "Wrong": 9,
    }


@pytest.mark.parametrize(
    "line",
    [
        "verify missing.td",
        "select missing.json",
        "select .",
        "verify r.td -o r.td/report",
        "verify r.td -o /dev/full",
        "verify r.td --timeout nan",
        "verify r.td -j 0",
        "records r.td --class Nothing",
        "gen r.td --lang cpp -o r.td",
        "gen r.td --lang cpp -o out --no-verify --require-proved",
        "frobnicate",
    ],
)
def test_bad_usage_is_a_message(patsel, line, tmp_path):
    code, out, err = patsel(line, r_td=RIGHT)
    assert (code, out) == (2, "")
    assert "error" in err.lower()
    assert os.listdir(tmp_path) == ["r.td"]


def test_standard_input():
    command = [sys.executable, "-m", "patsel", "verify", "-"]
    done = subprocess.run(command, input=HEAD + WRONG, capture_output=True, text=True)
    assert (done.returncode, done.stderr) == (1, "")
    assert done.stdout.startswith("<stdin>:2:")


def test_a_terminal_gets_a_progress_bar():
    ours, theirs = pty.openpty()
    command = [sys.executable, "-m", "patsel", "verify", ROOT / "patterns", "--no-cache", "-j1"]
    command += ["--only", "float-compare.td"]
    environment = os.environ | {"TERM": "xterm"}
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=theirs, env=environment) as process:
        os.close(theirs)
        shown = b""
        with contextlib.suppress(OSError):  # How Linux reports that the other end has closed.
            while chunk := os.read(ours, 1 << 16):
                shown += chunk
        assert b"proved" in process.stdout.read()
    os.close(ours)
    assert b"Proving" in shown


def test_no_output_replaces_a_file_of_the_user(patsel, tmp_path):
    (tmp_path / "main.cpp").write_text("int main() {}")
    for line in (
        "gen a.td --lang cpp -o .",
        "gen a.td --lang cpp -o -",
        "rules . -o a.td",
        "select d.json -o d.json",
    ):
        assert patsel(line, a_td=RIGHT, d_json=binary("add"))[0] == 2, line
        assert (tmp_path / "a.td").read_text() == HEAD + RIGHT
    assert sorted(path.name for path in tmp_path.iterdir()) == ["a.td", "d.json", "main.cpp"]
    assert (tmp_path / "main.cpp").read_text() == "int main() {}"


@pytest.mark.parametrize("line", ["rules examples/toy.td >&-", "verify - <&-", "verify nowhere.td 2>&-"])
def test_a_closed_stream_is_bad_usage(line):
    done = subprocess.run(f"'{sys.executable}' -m patsel {line}", shell=True, cwd=ROOT, capture_output=True)
    assert (done.returncode, done.stdout) == (2, b"")


def test_a_processor_that_no_rule_is_for_is_not_a_success(patsel):
    code, output, _ = patsel(
        "verify a.td --mcpu gfx900", a_td="let SubtargetPredicate = isGFX11Plus in " + RIGHT
    )
    assert code == 3 and "the processor chosen" in output


def test_a_selection_that_fails_its_check_is_still_explained(patsel):
    line = "select d.json -p a.td --no-verify --check --explain"
    code, out, err = patsel(line, a_td=WRONG, d_json=binary("add"))
    assert code == 1 and "picked Wrong" in out and "%0" not in out and "doesn't refine" in err


def test_a_node_whose_only_rule_was_dropped_says_so(patsel):
    code, out, err = patsel(
        "select d.json -p a.td --drop-refuted --explain", a_td=WRONG, d_json=binary("add")
    )
    assert code == 1 and "`Wrong` was dropped" in err and "picked" not in out
