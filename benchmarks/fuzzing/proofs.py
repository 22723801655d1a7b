"""The subjects that end in obligations. None is solved: each gets a made-up answer."""

import contextlib
import functools
import itertools
import re
import shutil
import tempfile
from collections.abc import Generator, Sequence
from pathlib import Path

from benchmarks.fuzzing import ROOT, Subject, contents
from patsel import api
from patsel.cache import Cache
from patsel.files import DISK, STDIN, Disk
from patsel.frontend.load import load_records, load_rules
from patsel.frontend.mir import read_mir_rules
from patsel.refine.forms import FormProofs
from patsel.refine.mir.combine import prove_combine
from patsel.refine.mir.equivalence import EquivalenceProof
from patsel.refine.obligation import Answer, Obligation, Outcome
from patsel.refine.rule_verifier import RuleVerifier
from patsel.rules.global_isel import for_global_isel
from patsel.rules.mir import Combine, Equivalence
from patsel.semantics.gisel.opcodes import OPCODES
from patsel.semantics.target import Target, check_records
from patsel.verify.cxx_changes import CxxChanges

_ANSWERS = (Answer.HOLDS, Answer.HOLDS, Answer.FAILS)  # A counterexample of zeros is then replayed.
_MEANING = b"def : Meaning<("
_BUILT_IN = {b"iPTR", b"OtherVT", b"isVoid", b"untyped", b"Glue", b"node", b"imm", b"CCR", b"Cpu", b"Fpu"}
_COMBINE_CLASSES = """
def defs; def match; def apply; def root; def outs; def ins; def pattern; def not; def MIFlags;
def t; def variable_ops;
class ValueType; class SDNode;
class Instruction<dag o, dag i> { dag OutOperandList = o; dag InOperandList = i; }
class GIBuiltinInst; def GIReplaceReg : GIBuiltinInst; def GIEraseRoot : GIBuiltinInst;
class MIFlagEnum { string EnumName = NAME; }
class GITypeOf<string name> { string OpName = name; }
class GIVariadic<int least = 1, int most = 0> { int MinArgs = least; int MaxArgs = most; }
class GICombinePatFrag<dag o, dag i, list<dag> a> {
  dag OutOperands = o; dag InOperands = i; list<dag> Alternatives = a;
}
class GICombineRule<dag d, dag m, dag a> { dag Defs = d; dag Action0 = m; dag Action1 = a; }
class Rule<dag from, dag to> : GICombineRule<(defs root:$r), from, to>;
class GINodeEquiv<Instruction i, SDNode node> {
  Instruction I = i; SDNode Node = node; Instruction IfSignExtend = ?; Instruction IfZeroExtend = ?;
  bit CheckMMOIsNonAtomic = 0; bit CheckMMOIsAtomic = 0;
}
"""


def _answer(task: Generator[Obligation, Outcome, object]) -> None:
    with contextlib.suppress(StopIteration):
        obligation = next(task)
        for answer in _ANSWERS:
            obligation.pack()
            obligation = task.send(Outcome(answer))


@functools.lru_cache(maxsize=1024)
def _words(text: bytes) -> set[bytes]:
    return {*re.findall(rb"\w+", text)}


def _statements(text: bytes) -> list[bytes]:
    """Those of a TableGen file that start at the margin, without comments, directives and includes."""
    return re.split(rb"(?<! in)\n(?=\w)", re.sub(rb"(?m)//.*|^(#|include ).*", b"", text))[1:]


@functools.lru_cache(maxsize=1024)
def _subjects(statement: bytes) -> set[bytes]:
    """The names that a statement defines, or gives a meaning to."""
    if meaning := re.search(rb"def : Meaning<\((\w+)", statement):
        return {meaning[1], *_words(b" ".join(re.findall(rb"\[(.*?)\]", statement[: meaning.start()])))}
    return {*re.findall(rb"^(?:let [^{]*? in\s+)?(?:def|class) (\w+)", statement)}


def _needed(statements: Sequence[bytes], names: set[bytes]) -> bytes:
    """The statements about these names, those that they need, and those that are about no one name."""
    while True:
        kept = [each for each in statements if not _subjects(each) or _subjects(each) & names]
        if names == (names := names.union(*map(_words, kept))):
            return b"\n".join(kept)


class _Edited(Disk):
    def __init__(self, file: Path, content: bytes) -> None:
        self._file, self._content = file, content

    def read_if_there(self, path: Path) -> bytes:
        return self._content if path == self._file else DISK.read_if_there(path)


def backend() -> Subject:
    """An input is a file's name on a line, and its new content. As in `--changed`, only the edit is tried."""
    scratch = tempfile.TemporaryDirectory()
    home = Path(shutil.copytree(ROOT / "tests/backend/Toy", Path(scratch.name, "Toy")))
    shutil.copytree(ROOT / "tests/backend/ToyGISel", home, dirs_exist_ok=True)
    (home / "Toy.td").write_bytes((home / "Toy.td").read_bytes() + (home / "Toy.td.added").read_bytes())
    rules = api.load(home, cache=False).rule_set
    earlier = [Target(each) for each in (rules, for_global_isel(rules)) if each]

    def run(data: bytes) -> None:
        name, _, content = data.partition(b"\n")
        disk = _Edited(Path(scratch.name, "Toy", name.decode(errors="replace")), content)
        old = earlier[b"InstructionSelector" in name]
        new = Target(old.rules, disk=disk)
        changes, verifier = CxxChanges(new, old), RuleVerifier(new, new.machines)
        for index in changes.rules:
            _answer(verifier.task(index))
        proofs = FormProofs(new, verifier)
        for pattern in changes.patterns:
            for form in new.complex_models.finder.preview(pattern).forms:
                _answer(proofs.task(new.rules.complex_patterns[pattern], form))

    files = [each for each in sorted(home.rglob("*")) if each.suffix in (".cpp", ".h")]
    return run, [f"{each.relative_to(home).as_posix()}\n".encode() + each.read_bytes() for each in files]


def combines() -> Subject:
    """Only the records that an input names are declared, since reading LLVM's takes a second."""
    rules = api.load().rule_set
    target = Target(rules)
    declared = {name: "SDNode" for name in rules.operators if name not in _COMBINE_CLASSES}
    declared |= dict.fromkeys(rules.types, "ValueType")
    declared |= dict.fromkeys(("NoUWrap", "NoSWrap", "IsExact", "FmNoNans", "Disjoint"), "MIFlagEnum")
    for name, opcode in OPCODES.items():
        results, operands = (["t"] * count for count in opcode.signature.counts(1))
        outs = ["variable_ops"] if "..." in opcode.signature.text.partition("=")[0] else results
        declared[name] = f"Instruction<(outs {','.join(outs)}), (ins {','.join(operands)})>"

    def run(data: bytes) -> None:
        named = sorted({each.decode() for each in _words(data)} & declared.keys())
        prelude = _COMBINE_CLASSES + "".join(f"def {name} : {declared[name]};\n" for name in named)
        for each in read_mir_rules(load_records(STDIN, stdin=prelude.encode() + data), rules):
            if isinstance(each.body, Combine):
                _answer(prove_combine(target, each.body, target.machines))
            elif isinstance(each.body, Equivalence):
                _answer(EquivalenceProof(target, each.body).run(target.machines))

    _, *statements = _statements(*contents("tests/mir/combines.td"))
    seeds = [_needed(statements, _subjects(each)) for each in statements if each.startswith(b"def ")]
    # One of each opcode, so that a swap of words reaches them all.
    for name, opcode in OPCODES.items():
        results, operands = opcode.signature.counts(2)
        listed = ", ".join([*("$r", "$s")[:results], *(f"$x{number}" for number in range(operands))])
        seeds.append(f"def : Rule<(match ({name} {listed}):$r), (apply ({name} {listed}))>;".encode())
    return run, seeds


def meanings() -> Subject:
    """An input is a test file's name on a line, and meanings that replace its own.

    Of that file and the prelude, only what they need is read, with the first rules that use them.
    """
    parts = "types modes machine patterns integer vector float memory control"
    files = [f"patterns/prelude/generic/{each}.td" for each in parts.split()]
    prelude = b"\n".join(contents(*files, "patterns/patsel/Meaning.td", "patterns/patsel/Floats.td"))
    # Most vector types go, since they take half of the time.
    prelude = re.sub(
        rb"(?s)foreach row = \[PatselVectors.*?(?=\n\n)|foreach count = .*?(?=\n\n)", b"", prelude
    )
    bases = {
        name.encode(): _statements(b"\n".join([prelude, *contents(f"tests/semantics/{name}")]))
        for name in ("flags.td", "floats.td")
    }

    def run(data: bytes) -> None:
        name, _, text = data.partition(b"\n")
        heads = {head for each in _statements(data) for head in _subjects(each)}
        base = [each for each in bases.get(name, ()) if not (_MEANING in each and _subjects(each) & heads)]
        users = (_subjects(each) for each in base if b"Pat<" in each and _words(each) & heads)
        source = _needed(base, _words(text).union(_BUILT_IN, *itertools.islice(users, 2))) + b"\n" + text
        target = Target(load_rules(STDIN, stdin=source, cache=Cache(None)))
        check_records(target)
        verifier = RuleVerifier(target, target.machines)
        for index in range(len(target.rules.rules)):
            _answer(verifier.task(index))

    return run, [name + b"\n" + each for name, base in bases.items() for each in base if _MEANING in each]
