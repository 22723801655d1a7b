"""Fuzzes one of patsel's readers with atheris. A hang, or any exception but `PatselError`, is a failure.

Fuzzing continues after an exception, and saves the shortest input for each line that raised one.
"""

import argparse
import contextlib
import random
import re
import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path

import atheris

ROOT = Path(__file__).resolve().parent.parent

with atheris.instrument_imports(include=["patsel"]):
    from patsel import api
    from patsel.cache import Cache
    from patsel.cxx import translate
    from patsel.cxx.environment import Environment
    from patsel.cxx.shapes import MachineType, NodeShape, SnippetContext
    from patsel.cxx.values import SDValue
    from patsel.dag import read  # noqa: F401  Imported here to be instrumented.
    from patsel.dag.dump import read as dump  # noqa: F401  Imported here to be instrumented.
    from patsel.dag.expr import read as expression  # noqa: F401  Imported here to be instrumented.
    from patsel.files import STDIN
    from patsel.frontend import build  # noqa: F401
    from patsel.frontend.load import load_records, load_rules
    from patsel.tablegen import dump_json

Subject = tuple[Callable[[bytes], object], list[bytes]]
_TOKEN = re.compile(rb"[\w$!]+|\s+|\[\{|\}\]|->|::|<<|>>|&&|\|\||.", re.S)
_EDGES = [b"0", b"-1", b"64", b"65536", b"0x7fffffffffffffff", b"99999999999999999999", b'""', b"?", b"[]"]


def _contents(*patterns: str) -> list[bytes]:
    return [path.read_bytes() for pattern in patterns for path in sorted(ROOT.glob(pattern))]


def tablegen() -> Subject:
    seeds = _contents("tests/tablegen/language/*.td", "tests/tablegen/errors/*.td")
    return lambda data: dump_json(load_records(STDIN, stdin=data), None), seeds


def rules() -> Subject:
    includes = [ROOT / "tests/frontend/errors"]
    seeds = _contents("tests/frontend/errors/*.td")
    return lambda data: load_rules(STDIN, include_dirs=includes, stdin=data, cache=Cache(None)), seeds


def dag() -> Subject:
    from oracles.amdgpu.llc_errors import PERM, STORE, cannot_select

    patterns = api.load()
    matcher = patterns.matcher()
    written = re.findall(rb"""["'](\(\w+ .*\))["']""", b"".join(_contents("tests/dag/test_expression.py")))
    logs = re.findall(rb'"""([^"]*\bt\d+: [^"]*)"""', b"".join(_contents("tests/dag/test_dump.py")))
    dumps = [cannot_select(19, PERM), cannot_select(19, STORE), cannot_select(22, PERM)]
    seeds = [*_contents("examples/*.json"), *written, *logs, *dumps]
    return lambda data: matcher.select(patterns.read_dag(data).dag, None), seeds


def cxx() -> Subject:
    types = {f"i{bits}": MachineType(f"i{bits}", "int", bits) for bits in (1, 8, 16, 32, 64)}
    types["f32"] = MachineType("f32", "float", 32)
    context = SnippetContext(Environment(), types, {})
    constant = NodeShape("ISD::Constant", types["i32"], constant=True)
    sum = NodeShape("ISD::ADD", types["i32"], (NodeShape(type=types["i32"]), constant))
    load = NodeShape("ISD::LOAD", types["f32"], (NodeShape(type=types["i64"]),), hidden=1, memory=True)

    def run(data: bytes) -> None:
        code = data.decode(errors="replace")
        translate.predicate(context, code)
        translate.guard(context, code, SDValue((), sum))
        translate.guard(context, code, SDValue((), load), "LoadSDNode")
        translate.transform(context, code, SDValue((), constant), "ConstantSDNode")
        for type in ("int64_t", "APInt"):
            translate.immediate_guard(context, code, SDValue((), constant), type)

    files = b"".join(_contents("patterns/**/*.td", "tests/**/*.td", "examples/**/*.td"))
    tests = b"".join(_contents("tests/cxx/*.py", "tests/rules/test_guards.py"))
    tested = re.findall(rb'"([^"\n]*return [^"]*)"', tests)
    renamed = [re.sub(rb"\b[xyz]\b", b"Imm", each) for each in tested]
    return run, [*dict.fromkeys([*re.findall(rb"\[\{(.*?)\}\]", files, re.S), *renamed])]


def mutator(seeds: list[bytes]) -> Callable[[bytes, int, int], bytes]:
    """Return a mutator that mostly changes whole tokens, since random bytes rarely get past a lexer."""
    donors = [_TOKEN.findall(seed) for seed in seeds if seed]
    words = sorted(
        {token for tokens in donors for token in tokens if token[:1].isalpha() or token[:1] == b"!"}
    )

    def mutate(data: bytes, most: int, seed: int) -> bytes:
        rng, tokens = random.Random(seed), _TOKEN.findall(data)
        if not tokens or rng.random() < 0.15:
            return atheris.Mutate(data, most)
        at, donor = rng.randrange(len(tokens)), rng.choice([tokens, rng.choice(donors)])
        start = rng.randrange(len(donor))
        if tokens[at][:1].isdigit():
            tokens[at] = rng.choice(_EDGES)
        elif tokens[at][:1].isalpha() and rng.random() < 0.7:
            tokens[at] = rng.choice([each for each in donor if each[:1].isalpha()] * 9 + words)
        else:
            tokens[at : at + rng.choice([0, 1, 1, 2, 5])] = donor[
                start : start + rng.choice([0, 1, 2, 4, 12])
            ]
        return b"".join(tokens)[:most]

    return mutate


def main() -> None:
    subjects = {each.__name__: each for each in (tablegen, rules, dag, cxx)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subject", choices=subjects)
    parser.add_argument("finds", type=Path, help="a directory for the inputs that fail")
    parser.add_argument("--seconds", type=int, default=600)
    arguments = parser.parse_args()
    run, seeds = subjects[arguments.subject]()
    arguments.finds.mkdir(parents=True, exist_ok=True)

    def try_one(data: bytes) -> None:
        try:
            with contextlib.suppress(api.PatselError):
                run(data)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            path = arguments.finds / f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
            if not path.exists() or path.stat().st_size > len(data):
                path.write_bytes(data)

    with tempfile.TemporaryDirectory() as corpus:
        for number, seed in enumerate(seeds):
            Path(corpus, str(number)).write_bytes(seed)
        options = [
            f"-max_total_time={arguments.seconds}",
            "-timeout=60",
            "-rss_limit_mb=4096",
            "-max_len=6000",
        ]
        options += [f"-artifact_prefix={arguments.finds}/", "-print_final_stats=1"]
        atheris.Setup([sys.argv[0], corpus, *options], try_one, custom_mutator=mutator(seeds))
        atheris.Fuzz()


if __name__ == "__main__":
    main()
