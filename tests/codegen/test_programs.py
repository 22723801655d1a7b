"""`select` and the two generated programs agree."""

import codecs
import itertools
import json
import os
import random
import re
import signal
import subprocess
import sys

import pytest

from oracles.amdgpu.memory_dags import random_program
from oracles.generated_matchers import SANITIZERS, run
from oracles.matchers import encode, load_node, node, read, store_node, uniform
from oracles.tools import ROOT
from patsel import api
from patsel.codegen import generate
from patsel.codegen.namespace import check_namespace
from patsel.dag import limits
from patsel.diagnostics import InputError
from tests.dag.mistakes import CONSTANTS, MISTAKES, SAME_WORDS, constant_file, named_roots
from tests.matcher.random_dags import RandomDags
from tests.matcher.toy import toy as toy_matcher

COUNT = encode([*uniform("x"), node("r", "ctpop", "x")], ["r"])


@pytest.mark.parametrize(("target", "count"), [("library", 300), ("toy", 500)])
def test_on_random_dags(request, target, count):
    programs = request.getfixturevalue(target)
    dags = RandomDags(programs.matcher, skip={rule for rule, _ in programs.matcher.left_out})
    statuses = [programs.agreed(*dags.make(seed, shapes=8))[0] for seed in range(count)]
    assert statuses.count(0) > 0.7 * count and 2 not in statuses


def test_where_accesses_alias(library):
    for dag, _, mcpu in map(random_program, range(100)):
        assert library.agreed(json.dumps(dag).encode(), mcpu)[0] == 0


@pytest.mark.parametrize(("mcpu", "opcode"), [("gfx900", "S_MOV_B64"), ("gfx1100", "S_MOV_B32")])
def test_true_is_a_full_mask_in_a_register_and_one_in_a_field(library, mcpu, opcode):
    nodes = [node("x", "arg"), node("r", "uaddsat", "x", "x")]
    nodes += [node("t", "imm", type="i1", value=1), node("u", "timm", type="i1", value=1)]
    _, code = library.agreed(encode([*nodes, node("s", "select", "u", "x", "r")], ["t", "r", "s"]), mcpu)
    assert [(each["opcode"], each["operands"][-1]) for each in code["instructions"]] == [
        (opcode, -1),
        ("V_ADD_U32_e64", 1),
        ("V_CNDMASK_B32_e64", -1),
    ]


def test_on_mistakes(toy):
    for message, data in MISTAKES.items():
        with pytest.raises(InputError) as ours:
            read(toy.matcher, data)
        with pytest.raises(toy.module.Mistake) as pythons:
            toy.module.read_dag(data)
        done = run(toy.binary, "-", data=data)
        assert (done.returncode, done.stdout) == (2, b""), message
        # Compare the node that the error names, except for a cycle, where any node may be named, and for an
        # id that isn't a string, which C++ reports by number.
        named = re.match(
            r"node (`[^7]*?`|number \d+): (?!it is on a cycle)|this file is UTF-16", ours.value.message
        )
        assert not named or (named[0] in str(pythons.value) and named[0] in done.stderr.decode()), message


def test_all_name_a_repeated_key_and_respell_a_copied_name(toy):
    for words, data in SAME_WORDS:
        with pytest.raises(InputError, match=re.escape(words)):
            read(toy.matcher, data)
        with pytest.raises(toy.module.Mistake, match=re.escape(words)):
            toy.module.read_dag(data)
        done = run(toy.binary, "-", data=data)
        assert done.returncode == 2 and words in done.stderr.decode(), words


def test_on_files_that_are_too_large(toy):
    for unit, count, what in (
        (b'"op" :', limits.MAX_NODES, "1,200,000 nodes"),
        (b"[", limits.MAX_MARKS, "16,000,000 commas and opening brackets"),
    ):
        data, words = b"{" + unit * (count + 1), f"too large: the limit is {what}"
        with pytest.raises(InputError, match=words):
            read(toy.matcher, data)
        with pytest.raises(toy.module.Mistake, match=words):
            toy.module.read_dag(data)
        done = run(toy.binary, "-", data=data)
        assert done.returncode == 2 and words in done.stderr.decode()
    for program in ([toy.binary], [sys.executable, toy.directory / "matcher.py"]):
        done = run(*program, "/dev/zero")
        assert done.returncode == 2 and b"the limit is 250,000,000 bytes" in done.stderr


def test_on_dags_with_one_key_changed(toy):
    dags, statuses = RandomDags(toy.matcher), set()
    for seed in range(250):
        rng, file = random.Random(seed), json.loads(dags.make(seed)[0])
        changed, donor = rng.choice(file["nodes"]), rng.choice(file["nodes"])
        key = rng.choice(list(donor))
        changed[key] = rng.choice([donor[key]] * 6 + [None, [], "i64", ["n0"], 0.5])
        statuses.add(toy.agreed(json.dumps(file).encode())[0])
    assert statuses == {0, 1, 2}


def test_on_odd_files_that_are_right(toy):
    name = 'é"\\\x7f\0:1\U0001f600'
    files = [
        *(constant_file(type, value) for type, value, _ in CONSTANTS),
        codecs.BOM_UTF8 + COUNT,
        b'{"nodes": [], "void": true}',
        encode([node("{:", "arg")], ["{:"]).replace(b"{:", rb"{\u003a"),
        named_roots("b", "a"),
        encode([node('"\\', "arg")], ['"\\']).replace(b" ", "\xa0\r\n\t".encode()),
        encode([node("a b", "arg")], ["a b"]).replace(b" ", "\xa0".encode()),
        encode([*uniform(name), store_node("s", name, name)], [name, "s", name, f"{name}:0"]),
        encode([*uniform("x"), node("k", "timm", value=-3), node("r", "add", "x", "k")], ["r", "k"]),
        encode([*uniform("x"), node("n", "assertzext", "x", "i8"), node("r", "mul", "n", "n")], ["r"]),
    ]
    assert [toy.agreed(data)[0] for data in files] == [0] * len(files)


def test_on_a_deep_chain_of_values_effects_and_glue(toy):
    nodes = [*uniform("v0"), node("c0", "addc", "v0", "v0")]
    for n in range(1, 3000):
        nodes.append(node(f"v{n}", "mul", f"v{n - 1}", "v0"))
        nodes.append(node(f"c{n}", "adde", "v0", "v0", f"c{n - 1}:1"))
    stores = [store_node(f"s{n}", "v0", "v0", chain=[f"s{n + 1}"] * (n < 2999)) for n in range(3000)]
    _, code = toy.agreed(encode(nodes[::-1] + stores, ["v2999", "c2999"]))
    assert len(code["instructions"]) == 3 * 3000 - 1


def test_the_programs_take_the_same_arguments(toy, tmp_path):
    path = tmp_path / "a dag.json"
    path.write_bytes(COUNT)
    for program in ([toy.binary], [sys.executable, "-I", "-S", toy.directory / "matcher.py"]):
        assert run(*program, path, "--mcpu=big").stdout.decode() == toy.by_select(COUNT, "big")[1]
        assert run(*program, "-", data=COUNT.replace(b"ctpop", b"cttz")).returncode == 1
        for arguments in ([], [tmp_path], ["missing"], [path, "--mcpu"], [path, "--mcpu", "x"], [path, "-x"]):
            done = run(*program, *arguments)
            assert (done.returncode, done.stdout) == (2, b"") and b"error" in done.stderr


@pytest.mark.parametrize(
    ("module", "code", "message"),
    [
        ("raise KeyboardInterrupt", 130, b""),
        ("loads = None", 4, b"internal error: "),
        ("def loads(_): raise MemoryError", 2, b"-: error: out of memory"),
    ],
    ids=["Ctrl-C as it loads", "a fault as it runs", "no memory"],
)
def test_the_python_program_gives_no_traceback(toy, tmp_path, module, code, message):
    (tmp_path / "json.py").write_text(module)
    command = [sys.executable, "-S", toy.directory / "matcher.py", "-"]
    done = subprocess.run(command, input=COUNT, capture_output=True, env={"PYTHONPATH": str(tmp_path)})
    assert done.returncode == code and done.stderr.startswith(message) and b"Traceback" not in done.stderr


def test_the_programs_fail_when_their_output_does(toy):
    reader, writer = os.pipe()
    os.close(reader)
    with open("/dev/full", "wb") as full, open(writer, "wb") as closed:
        for program in ([toy.binary], [sys.executable, "-I", "-S", toy.directory / "matcher.py"]):
            for output, codes in ((full, {2}), (closed, {141, -signal.SIGPIPE})):
                done = subprocess.run(
                    [*program, "-", "--mcpu="],
                    input=COUNT,
                    stdout=output,
                    stderr=subprocess.PIPE,
                    env=SANITIZERS,
                )
                assert done.returncode in codes and b"processor" not in done.stderr


def test_repeating_reports_the_time_and_changes_nothing(toy):
    data, _ = RandomDags(toy.matcher, skip=dict(toy.matcher.left_out)).make(1, shapes=8)
    done = run(toy.binary, "-", "--repeat", "3", data=data)
    assert done.stdout.decode() == toy.by_select(data)[1]
    assert re.fullmatch(rb"ns/node: [\d.]+\n", done.stderr)


@pytest.mark.parametrize(
    "namespace", ["", "a b", "class", "a::", "9", "é", "size_t", "NULL", "select", "a::EOF", "a::std", "__a"]
)
def test_a_namespace_must_be_one(namespace):
    with pytest.raises(InputError, match="namespace"):
        generate(toy_matcher(), "cpp", namespace)


@pytest.mark.parametrize("namespace", ["AMDGPU", "my::select", "a::size_t", "isel", "ELF", "selector"])
def test_a_name_that_no_header_takes_may_be_a_namespace(namespace):
    check_namespace(namespace)


@pytest.mark.parametrize("lang", ["cpp", "python"])
def test_the_committed_matchers_are_up_to_date(lang):
    directory = ROOT / "generated" / lang
    committed = {path.name: path.read_text() for path in directory.iterdir() if path.is_file()}
    fresh = api.load().generate(lang, checks=api.Checks(verify=False)).files
    verdicts = re.compile(r"^(?:#|//) Verdicts?: (.*)\n", re.MULTILINE)
    stale = sorted(
        name
        for name in committed | fresh
        if verdicts.sub("", committed.get(name, "")) != verdicts.sub("", fresh.get(name, ""))
    )
    assert not stale, f"run: patsel gen patterns --lang {lang} -o generated/{lang}"
    assert " proved" in verdicts.findall("".join(committed.values()))[0], "don't pass --no-verify"
    assert not any(str(ROOT) in text for text in fresh.values())


def test_coverage_counts_the_rules_that_fire(toy):
    nodes = [
        *uniform("x"),
        node("a", "mul", "x", "x"),
        node("b", "mul", "a", "x"),
        node("c", "xor", "a", "b"),
    ]
    names = [each["rule"] for each in toy.agreed(encode(nodes, ["c"]))[1]["instructions"]]
    for program in ([toy.binary], [sys.executable, toy.directory / "matcher.py"]):
        listed = run(*program, "-", "--coverage", data=encode(nodes, ["c"])).stderr.decode()
        assert sorted(listed.splitlines()) == [f"1 {names[2]}", f"2 {names[0]}"]


def test_on_every_question_that_a_guard_can_ask(toy):
    asked = [
        node("v", "imm", value=-6),
        node("v", "timm", value=5),
        node("v", "arg"),
        node("v", "add", "k", "x", flags=["nsw"]),
        node("v", "or", "x", "k"),
        node("v", "select", "c", "k", "k"),
        load_node("v", "x", addrspace=3, ordering="acquire"),
        load_node("v", "x", type="i8", ext="zext", align=2, volatile=True),
    ]
    leaves = [*uniform("x"), *uniform("c", type="i1"), node("k", "imm", value=12)]
    users = [node("p", "smax", "x", "v"), store_node("s", "x", "p")]
    offsets = []
    for each, roots in itertools.product(asked, ([], ["v"])):
        status, code = toy.agreed(encode([*leaves, each, *users], roots))
        offsets += [i["operands"][-1] for i in code["instructions"] if "p" in i["covers"]] if code else []
        assert status == 0 or roots or "mem" in each
    assert len(set(offsets)) == len(offsets) >= 12
