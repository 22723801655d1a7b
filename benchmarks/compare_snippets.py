"""Compares each guard and transform of a tree that needs only an integer constant with what g++ makes of it.

The C++ runs on the nodes of a real SelectionDAG, from Debian's LLVM 22, under UBSan.
"""

import argparse
import random
import re
import struct
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from oracles import gxx
from patsel.cache import Cache
from patsel.cxx import translate
from patsel.cxx.environment import Environment, SnippetContext
from patsel.cxx.facts import Ask, Fact, Translation
from patsel.cxx.shapes import CONSTANTS, MachineType, NodeShape
from patsel.cxx.values import SDValue
from patsel.frontend.load import load_rules
from patsel.terms import Program, mask, variables

TYPES = {f"i{bits}": MachineType(f"i{bits}", "int", bits) for bits in (1, 8, 16, 32, 64, 128)}
WIDTHS = (8, 16, 32, 64)
VALUE = Fact(Ask.VALUE).term
_IMMEDIATES = {
    "int64_t": "int64_t Imm = N->getSExtValue();",
    "APInt": "const APInt &Imm = N->getAPIntValue();",
}


class Snippet(NamedTuple):
    kind: str  # "guard", "transform", or the type of `Imm`.
    code: str

    def translated(self, bits: int) -> Translation | None:
        context = SnippetContext(Environment(), TYPES, {})
        node = SDValue((), NodeShape(CONSTANTS[0], TYPES[f"i{bits}"], constant=True))
        if self.kind in _IMMEDIATES:
            found = translate.immediate_guard(context, self.code, node, self.kind)
        else:
            found = getattr(translate, self.kind)(context, self.code, node, "ConstantSDNode")
        plain = isinstance(found, Translation) and {*variables(found.value, found.defined)} <= {VALUE}
        return found if plain else None

    def function(self, number: int) -> str:
        names = "SDValue V = Op; SDNode *Node = Op.getNode(); auto *N = cast<ConstantSDNode>(Node);"
        body = f'{names} {_IMMEDIATES.get(self.kind, "")} {{\n#line 1 "snippet{number}"\n{self.code}\n}}'
        result = "SDValue" if self.kind == "transform" else "bool"
        return f"Result s{number}(SDValue Op) {{ return [&]() -> {result} {{ {body} }}(); }}"


def snippets(llvm: Path) -> Iterator[tuple[Snippet, str]]:
    for directory in sorted(llvm.glob("lib/Target/*/")):
        for file in directory.glob("*.td"):
            if re.search(r"^def \w+ *: *Target\b", file.read_text(), re.M):
                rules = load_rules(
                    file, include_dirs=[llvm / "include", llvm / "lib/Target"], cache=Cache.default()
                )
                found = [
                    (Snippet("transform", t.code), t)
                    for t in rules.transforms.values()
                    if t.node_class == "ConstantSDNode"
                ]
                for guard in rules.guards.values():
                    if guard.immediate_code.strip() and guard.immediate_type in _IMMEDIATES:
                        found.append((Snippet(guard.immediate_type, guard.immediate_code), guard))
                    elif guard.code.strip() and guard.node_class == "ConstantSDNode":
                        found.append((Snippet("guard", guard.code), guard))
                yield from ((snippet, f"{file.stem}'s {record.name}") for snippet, record in found)


def inputs(code: str, bits: int) -> list[int]:
    """Return test values: near each power of two and each number in `code`, and random ones."""
    rng = random.Random(bits)
    written = [
        int(number, 16 if "x" in number else 10) for number in re.findall(r"\b(?:0x[\da-fA-F]+|\d+)", code)
    ]
    marks = [*range(0, 130, 3), *(1 << n for n in range(bits)), *written]
    near = [sign * mark + step for mark in marks for sign in (1, -1) for step in (-4, -2, -1, 0, 1)]
    runs = [mask(rng.randint(1, bits)) << rng.randrange(bits) for _ in range(100)]
    sparse = [rng.getrandbits(rng.randint(1, bits)) << rng.randrange(bits) for _ in range(200)]
    return sorted({value & mask(bits) for value in (*near, *runs, *(~each for each in runs), *sparse)})


def build(listed: list[Snippet], directory: Path) -> tuple[list[Snippet], Path]:
    """Return the snippets that compile outside their back end, and the program that runs them."""
    while True:
        table = ", ".join(f"s{number}" for number in range(len(listed)))
        functions = [each.function(number) for number, each in enumerate(listed)]
        (directory / "snippets.inc").write_text(
            "\n".join([*functions, f"Result (*snippets[])(SDValue) = {{{table}}};"])
        )
        done = gxx.build(Path(__file__).with_name("snippets.cpp"), directory, "-fmax-errors=0")
        if not done.returncode:
            return listed, directory / "driver"
        broken = {int(number) for number in re.findall(r"^snippet(\d+):\S* error", done.stderr, re.M)}
        if not broken:
            sys.exit(done.stderr)
        print(*re.findall(r"^snippet\d+:\S* (error.*)", done.stderr, re.M), sep="\n")
        listed = [each for number, each in enumerate(listed) if number not in broken]


def difference(program: Path, number: int, snippet: Snippet, bits: int, tally: Counter[str]) -> str:
    if not (translation := snippet.translated(bits)):
        return ""
    values, ours = inputs(snippet.code, bits), Program([translation.value, translation.defined])
    # Undefined behaviour that UBSan misses could do anything, so only what patsel calls defined is run.
    cases = [(value, *ours.run({VALUE.name: value})) for value in values]
    cases = [(value, result) for value, result, defined in cases if defined]
    data = b"".join(struct.pack("3Q", number, bits, value) for value, _ in cases)
    theirs = struct.iter_unpack("2Q", subprocess.check_output([program], input=data))
    tally["values"] += len(cases)
    for (value, result), found in zip(cases, theirs, strict=True):
        if found != (result, translation.value.width):
            return f"at i{bits} {value:#x}: {result:#x}, but g++ gives {found[0]:#x} in {found[1]} bits"
    return ""


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path, help="an LLVM checkout")
    tree = parser.parse_args().tree
    names = dict(snippets(tree / "llvm" if (tree / "llvm/lib").is_dir() else tree))
    plain = [each for each in names if any(map(each.translated, WIDTHS))]
    tally: Counter[str] = Counter()
    with tempfile.TemporaryDirectory() as scratch:
        compiled, program = build(plain, Path(scratch))
        for number, snippet in enumerate(compiled):
            faults = [*filter(None, (difference(program, number, snippet, bits, tally) for bits in WIDTHS))]
            tally["differ" if faults else "agree"] += 1
            if faults:
                print(f"{names[snippet]} {faults[0]}\n{snippet.code}")
    print(
        f"{len(names)} distinct snippets on constants; {len(plain)} are translated, {len(compiled)} compile"
    )
    print(f"{tally['agree']} agree and {tally['differ']} differ, on {tally['values']:,} values")
    return bool(tally["differ"])


if __name__ == "__main__":
    sys.exit(main())
