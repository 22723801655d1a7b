import re
import struct
import subprocess
import sys
from dataclasses import replace

import pytest

from oracles.tools import ROOT, tool
from patsel import api
from patsel.report.reproducer import as_text, names
from patsel.reproduce.llc import Closeness
from patsel.rules.model import ValueType
from patsel.semantics.ir import constant
from tests.backend.standin import write_back_end
from tests.verify.helpers import TOY, expectations

CASES = sorted((ROOT / "tests/refine/cases").glob("*.td"))
BFE = ROOT / "examples/wrong-bfe.td"
HEAD = 'include "AMDGPU.td"\n'


def reproduce(path, directory=None, **options):
    patterns = api.load(path)
    return patterns.reproducers(
        patterns.verify(jobs=1, timeout=120, hints=False), directory, jobs=1, **options
    )


def one(tmp_path, text, head=HEAD, **options):
    (tmp_path / "rules.td").write_text(head + text)
    (found,) = reproduce(tmp_path / "rules.td", **options).values()
    return found


def run(*command, text=None):
    done = subprocess.run([*map(str, command)], input=text, capture_output=True, text=True)
    assert done.returncode == 0, done.stderr
    return done.stdout


def passes(file, version):
    """Whether lit would pass the test. FileCheck may complain only of a line that the test forbids."""
    for line in re.findall(r"^[;#] RUN: (.*)", file.read_text(), re.M):
        llc, check = (
            part.replace("%s", str(file)).split()[1:] for part in line.replace("< ", "-o - ").split(" | ")
        )
        output = run(tool(f"llc-{version}"), *llc)
        done = subprocess.run([tool("FileCheck-22"), *check], input=output, capture_output=True, text=True)
        if done.returncode:
            assert "excluded string found" in done.stderr, done.stderr
            return False
    return True


def verify(*arguments):
    command = [sys.executable, "-m", "patsel", "verify", "-j1", "--no-hints", *map(str, arguments)]
    return subprocess.run(command, capture_output=True, text=True)


@pytest.fixture(scope="module")
def of_cases(tmp_path_factory):
    directory = tmp_path_factory.mktemp("reproducers")
    return {path: each for case in CASES for path, each in reproduce(case, directory).items()}


@pytest.mark.parametrize(("version", "is_wrong"), [(19, True), (22, False)])
def test_the_bfe_reproducer_shows_the_bug_in_llvm_19_and_not_in_22(tmp_path, version, is_wrong):
    llc = tool(f"llc-{version}")
    done = verify(BFE, "--reproducers", tmp_path, "--llc", llc)
    (file,) = tmp_path.iterdir()
    text = file.read_text()
    options = re.match(r"; RUN: llc (.*) < %s", text)[1].split()
    assert ("v_bfe_u32" in run(llc, *options, text=text)) == is_wrong
    assert passes(file, version) != is_wrong and passes(file, 22)
    assert re.search(rf"^; llc \(.*LLVM version {version}\.\S+\) emits:\n;     s_waitcnt", text, re.M)
    assert re.findall(r"^; +(\w+) .*<-- wrong$", text, re.M) == ["v_bfe_u32"] * is_wrong
    assert done.returncode == 1
    assert (
        "llc selects the rule's instructions" if is_wrong else "llc doesn't select V_BFE_U32"
    ) in done.stderr
    assert "; Inputs: @reproducer(i32 1, i32 32)\n" in text
    assert "; Expected: 0x00000001\n" in text


def test_every_refuted_case_gets_a_file_that_assembles(of_cases):
    refuted = {name for case in CASES for name, words in expectations(case).items() if words == ["refuted"]}
    assert len(refuted) > 60 and refuted <= {each.verdict.rule.name for each in of_cases.values()}
    for path in of_cases:
        run(tool("llvm-as-22"), path, "-o", "-", "--disable-output")
    assert [each.verdict.rule.name for each in of_cases.values() if not each.module] == ["OverflowAsCarry"]


def test_llvm_computes_the_expected_value_from_the_inputs(of_cases):
    """Where the source has one value, LLVM's constant folder is the oracle for the IR and its inputs."""
    folded = 0
    for each in of_cases.values():
        found = each.verdict.counterexample
        exact = re.fullmatch("0x[0-9a-f]+", found.source) and not found.source_effects
        if not each.module or not exact or "undef" in each.module or "freeze" in each.module:
            continue
        type = re.search(r"define (\w+)", each.module)[1]
        bits = {"half": "i16", "float": "i32", "double": "i64"}.get(type, type)
        arguments = ", ".join(f"{p.operand.type} {p.value}" for p in each.parameters)
        caller = f"""define {bits} @caller() {{
          %r = call {type} @reproducer({arguments}) alwaysinline
          %bits = bitcast {type} %r to {bits}
          ret {bits} %bits
        }}"""
        output = run(tool("opt-22"), "-passes=always-inline,instsimplify", "-S", text=each.module + caller)
        value = re.search(r"@caller\(.*?ret \w+ (\S+)", output, re.S)[1]
        is_nan = type == "float" and int(found.source, 16) & 0x7FFFFFFF > 0x7F800000
        if not value.startswith("%") and not is_nan:  # LLVM can't fold every AMDGPU intrinsic.
            number = int({"true": "1", "false": "0"}.get(value, value)) % (1 << int(bits[1:]))
            assert number == int(found.source, 16), each.verdict.rule.name
            folded += 1
    assert folded >= 30


SHAPES = {
    "uniform": (
        "def R : GCNPat<(sub i32:$a, i32:$b), (S_ADD_I32 $a, $b)>;",
        ["i32 inreg %a, i32 inreg %b"],
    ),
    "uniform by a guard": (
        "def R : GCNPat<(UniformBinFrag<sub> i32:$a, i32:$b), (V_XOR_B32_e64 $a, $b)>;",
        ["i32 inreg %a, i32 inreg %b"],
    ),
    "divergent by a guard": (
        "def R : GCNPat<(DivergentBinFrag<sub> i32:$a, i32:$b), (S_ADD_I32 $a, $b)>;",
        ["(i32 %a, i32 %b)"],
    ),
    "flag": (
        """def f : PatFrag<(ops node:$a, node:$b), (sub $a, $b),
          [{ return N->getFlags().hasNoSignedWrap(); }]>;
        def R : GCNPat<(f i32:$a, i32:$b), (V_XOR_B32_e64 $a, $b)>;""",
        ["sub nsw i32 %a, %b"],
    ),
    "constant": (
        """def Big : ImmLeaf<i32, [{ return Imm == 77; }]>;
        def R : GCNPat<(add i32:$a, Big:$c), (V_XOR_B32_e64 $a, $c)>;""",
        ["(i32 %a)", "add i32 %a, 77"],
    ),
    "known bits": (
        """def Small : PatLeaf<(i32 VGPR_32:$w),
          [{ return CurDAG->computeKnownBits(Op).countMaxActiveBits() <= 5; }]>;
        def R : GCNPat<(add i32:$a, Small:$b), (V_XOR_B32_e64 $a, $b)>;""",
        ["and i32 %b, 31"],
    ),
    "second use": (
        """def shared : PatFrag<(ops node:$a, node:$b), (and $a, $b), [{ return !N->hasOneUse(); }]>;
        def R : GCNPat<(add (shared i32:$a, i32:$b), (i32 5)), (V_XOR_B32_e64 $a, $b)>;""",
        ["store volatile i32 %t.0"],
    ),
    "processor": (
        "let WaveSizePredicate = isWave32 in def R : GCNPat<(i1 (or i1:$a, i1:$b)), (S_AND_B32 $a, $b)>;",
        ["-mcpu=gfx1", "+wavefrontsize32"],
    ),
    "float mode": (
        "def R : GCNPat<(fneg f32:$x), (V_ADD_F32_e64 1, $x, 0, (i32 0x80000000), 0, 0)>;",
        ['"denormal-fp-math-f32"="ieee,preserve-sign"'],
    ),
    "dropped modifiers": (
        "def R : GCNPat<(ffloor (f32 (VOP3Mods f32:$x))), (V_FLOOR_F32_e64 0, $x, 0, 0)>;",
        ["fneg float %x", "@llvm.floor.f32(float %t.0)"],
    ),
    "offset added twice": (
        """def R : GCNPat<(i32 (load_local (DS1Addr1Offset i32:$p, i32:$o))),
                       (DS_READ_B32_gfx9 (V_ADD_U32_e64 $p, $o, 0), Offset:$o, 0)>;""",
        ["getelementptr i8, ptr addrspace(3) %p, i32 ", "load i32, ptr addrspace(3) %t.0"],
    ),
    "extending load": (
        "def R : GCNPat<(i32 (sextloadi16_global i64:$p)), (GLOBAL_LOAD_USHORT $p, 0)>;",
        ["load i16, ptr addrspace(1) %p, align 2", "sext i16 %t.0 to i32"],
    ),
    "node of the target": (
        "def R : GCNPat<(i32 (AMDGPUmul_u24 i32:$a, i32:$b)), (V_MUL_I32_I24_e64 $a, $b, 0)>;",
        ["call i32 @llvm.amdgcn.mul.u24(i32 %a, i32 %b)"],
    ),
}


@pytest.mark.parametrize(("rule", "parts"), SHAPES.values(), ids=SHAPES)
def test_the_function_meets_the_guards(tmp_path, rule, parts):
    text = as_text(one(tmp_path, rule))
    for part in parts:
        assert part in text
    run(tool("llvm-as-22"), "--disable-output", text=text)


CLOSENESS = {
    # LLVM 22 has this same wrong rule.
    "(i1 (fp_to_uint f32:$x)), (V_CMP_EQ_F32_e64 0, (i32 0x3f800000), 0, $x, 0)": Closeness.SELECTED,
    "(srl i32:$x, i32:$n), (V_LSHRREV_B32_e64 $x, $n)": Closeness.OTHER_OPERANDS,
    "(i32 (sext_inreg i32:$x, i8)), (V_BFE_I32_e64 $x, (i32 0), (i32 7))": Closeness.OTHER_OPERANDS,
    "(xor (mul i32:$x, i32:$y), (i32 5)), (V_MUL_LO_U32_e64 $x, $y)": Closeness.AMONG_OTHERS,
    "(sra i32:$x, i32:$n), (V_LSHRREV_B32_e64 $n, $x)": Closeness.MISSED,
    "(i32 (zext i16:$x)), (COPY $x)": Closeness.UNKNOWN,
}


@pytest.mark.parametrize("rule", CLOSENESS)
def test_llc_is_said_to_select_a_rule_only_with_its_operands(tmp_path, rule):
    found = one(tmp_path, f"def R : GCNPat<{rule}>;", llc=tool("llc-22"), directory=tmp_path / "out")
    assert found.probe.closeness is CLOSENESS[rule], found.probe.message
    # Only code that is surely the rule's may be called wrong.
    [file], is_wrong = (tmp_path / "out").iterdir(), CLOSENESS[rule] is Closeness.SELECTED
    assert (not passes(file, 22), "<-- wrong" in file.read_text()) == (is_wrong, is_wrong)


def test_without_llc_the_test_forbids_the_rules_instructions(tmp_path):
    [file] = reproduce(BFE, tmp_path)
    assert not passes(file, 19) and passes(file, 22)


def test_what_later_passes_rewrite_is_forbidden_just_after_selection(tmp_path):
    [(file, found)] = reproduce(BFE, tmp_path, llc=tool("llc-19")).items()
    file.write_text(text := as_text(replace(found, listing=replace(found.listing, is_complete=False))))
    assert "CHECK-NOT" not in text and "ISEL-NOT" in text and not passes(file, 19) and passes(file, 22)


@pytest.mark.parametrize(
    ("dag", "global_isel", "is_used"),
    [("true", "true", False), ("true", "false", False), ("false", "true", True)],
)
def test_global_isel_is_used_where_it_alone_is_at_fault(tmp_path, dag, global_isel, is_used):
    rules = f"""
        let GISelPredicateCode = [{{ return {global_isel}; }}] in
        def turn : PatFrag<(ops node:$x, node:$n), (rotr node:$x, node:$n), [{{ return {dag}; }}]>;
        def R : GCNPat<(i32 (turn i32:$x, i32:$n)), (V_ALIGNBIT_B32_e64 $n, $x, $x)>;
    """
    write_back_end(tmp_path, {"rules.td": rules})
    patterns = api.load(tmp_path / "AMDGPU.td")
    [found] = patterns.reproducers(patterns.verify(jobs=1, hints=False), jobs=1).values()
    assert ("-global-isel <" in as_text(found)) == is_used


def test_a_node_that_ir_lacks_is_named(of_cases):
    (path,) = (path for path, each in of_cases.items() if not each.module)
    assert "There is no function here: patsel knows no IR from which LLVM makes `subc`" in path.read_text()
    assert "RUN:" not in path.read_text()
    (stand_in,) = (each for each in of_cases.values() if each.verdict.rule.name == "AnyextTwice")
    assert "IR has no `anyext`" in as_text(stand_in)


def test_a_target_without_a_triple_says_so(tmp_path):
    text = """def ADD : Op2; def : Meaning<(ADD i32:$a, i32:$b), (add $a, $b)>;
    def R : Pat<(i32 (sub GPR:$x, GPR:$y)), (ADD $x, $y)>;"""
    found = one(tmp_path, text, TOY, llc=sys.executable)
    assert found.probe.closeness is Closeness.UNKNOWN
    assert "knows no triple" in as_text(found)
    assert "inreg" not in found.module


def test_names_stay_in_comments_and_out_of_paths(tmp_path):
    name = r"../a b\ndefine void @x() RUN: false END. CHECK: x ISEL-NOT: y"
    rules = "".join(
        f'def "{each}" : GCNPat<(sub i32:$_, i32:$t), (V_XOR_B32_e64 $_, $t)>;\n'
        for each in (name, "same", "SAME", "x" * 400)
    )
    (tmp_path / "rules.td").write_text(HEAD + rules)
    found = reproduce(tmp_path / "rules.td", tmp_path / "out")
    assert sorted(found) == sorted((tmp_path / "out").iterdir())
    assert len({name.lower() for name in names([*found.values()] * 2)}) == 8
    for path in found:
        text = path.read_text()
        assert re.fullmatch(r"\w[\w-]{1,100}\.ll", path.name)
        assert (text.count("RUN:"), text.count("END."), text.count("\ndefine")) == (2, 0, 1)
        assert (text.count("CHECK:"), text.count("ISEL-NOT:")) == (0, 1)
        run(tool("llvm-as-22"), "--disable-output", text=text)


@pytest.mark.parametrize("bits", [0, 1, 0x80000001, 0x400000, 0x7FFFFF, 0x800000, 0x3F800001, 0xFF800000])
def test_a_float_is_written_as_the_equal_double(bits):
    (number,) = struct.unpack("<f", bits.to_bytes(4, "little"))
    assert (
        constant(ValueType("f32", "float", 32), bits).text == "0x" + struct.pack(">d", number).hex().upper()
    )


def test_bad_options_are_refused_before_anything_is_written(tmp_path):
    (tmp_path / "file").write_text("mine")
    for arguments, message in [
        (["--llc", sys.executable], "--llc needs --reproducers"),
        (["--reproducers", tmp_path / "out", "--llc", tmp_path / "none"], "is no program"),
        (["--reproducers", tmp_path / "file"], "is not a directory"),
        (["--reproducers", tmp_path / "file/below"], "can't write"),
    ]:
        done = verify(BFE, *arguments)
        assert (done.returncode, message in done.stderr, "Traceback" in done.stderr) == (2, True, False)
    assert [path.name for path in tmp_path.iterdir()] == ["file"]


def test_a_program_that_is_no_llc_is_reported():
    (found,) = reproduce(BFE, llc=tool("false")).values()
    assert found.probe.closeness is Closeness.FAILED
    assert found.module
