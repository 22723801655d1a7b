"""Fuzzes one of patsel's readers with atheris. A hang, or any exception but `PatselError`, is a failure.

Fuzzing continues after an exception, and saves the shortest input for each line that raised one.
"""

import argparse
import contextlib
import importlib
import random
import re
import sys
import tempfile
import traceback
from collections.abc import Callable
from pathlib import Path

import atheris

from benchmarks.fuzzing import ROOT
from patsel.diagnostics import PatselError

# For each subject: its module, and the code whose coverage guides it. That code runs several times slower.
_SUBJECTS = {
    "tablegen": ("readers", "tablegen/"),
    "rules": ("readers", "tablegen/ frontend/ rules/"),
    "dag": ("readers", "dag/ matcher/"),
    "ir": ("readers", "dag/ir/ targets/amdgpu/ir_"),
    "cxx": ("readers", "cxx/"),
    "backend": ("proofs", "cxx/ verify/cxx_changes"),
    "combines": ("proofs", "frontend/mir/ refine/mir/ semantics/gisel/"),
    "meanings": ("proofs", "frontend/meaning rules/bodies semantics/"),
}
_TOKEN = re.compile(rb"[\w$!]+|\s+|\[\{|\}\]|->|::|<<|>>|&&|\|\||.", re.S)
_EDGES = [b"0", b"-1", b"64", b"65536", b"0x7fffffffffffffff", b"99999999999999999999", b'""', b"?", b"[]"]


def _modules(prefixes: str) -> list[str]:
    paths = (each.relative_to(ROOT / "patsel").with_suffix("") for each in ROOT.glob("patsel/**/*.py"))
    wanted = (each for each in paths if each.as_posix().startswith(tuple(prefixes.split())))
    return [".".join(("patsel", *each.parts)) for each in wanted]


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
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("subject", choices=_SUBJECTS)
    parser.add_argument("finds", type=Path, help="a directory for the inputs that fail")
    parser.add_argument("--seconds", type=int, default=600)
    arguments = parser.parse_args()
    module, prefixes = _SUBJECTS[arguments.subject]
    arguments.finds.mkdir(parents=True, exist_ok=True)

    def try_one(data: bytes) -> None:
        try:
            with contextlib.suppress(PatselError):
                run(data)
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            path = arguments.finds / f"{type(error).__name__}-{Path(place.filename).stem}-{place.lineno}"
            if not path.exists() or path.stat().st_size > len(data):
                path.write_bytes(data)

    with atheris.instrument_imports(include=_modules(prefixes)):
        run, seeds = getattr(importlib.import_module(f"benchmarks.fuzzing.{module}"), arguments.subject)()
        for seed in seeds:  # Stages are imported when they are first used.
            try_one(seed)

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
