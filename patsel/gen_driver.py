"""One run of `gen`: verify the rules, prove their decision tree, and write it as code."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING, Literal

from patsel import files
from patsel.dag.vocabulary import unknown
from patsel.diagnostics import InputError
from patsel.frontend.load import Search
from patsel.gc_pause import paused_gc
from patsel.proof_gate import Checks, ProofGate
from patsel.refine.verdict import Verdict
from patsel.rules.model import Rule

if TYPE_CHECKING:
    from patsel.matcher.plan import Callback
    from patsel.semantics.assembly_job import ReadLibrary


@dataclass(frozen=True)
class Generated:
    files: Mapping[str, str]
    callbacks: Sequence[Callback]  # What the host must supply for every rule to fire.
    unproved: list[Verdict]
    dropped: list[Verdict]
    left_out: list[tuple[Rule, str]]  # Rules that no matcher can run, each with the reason.


def generate_matcher(
    gate: ProofGate,
    searches: Mapping[Path, Search],
    lang: Literal["cpp", "python"],
    directory: Path | None,
    namespace: str,
    checks: Checks,
    read_library: ReadLibrary,
) -> Generated:
    from patsel.codegen import check_replaceable, generate, leftovers
    from patsel.codegen.origin import Verdicts, origin_of
    from patsel.validate.tree import prove_matcher

    if lang not in ("cpp", "python"):
        raise InputError(unknown("language", lang, ["cpp", "python"]))
    (matcher, unproved, dropped), counts = gate.for_all(checks)
    origin = origin_of(gate.target, searches, Verdicts(counts, unproved, dropped) if checks.verify else None)
    with paused_gc():  # One pause, or a collection would follow each step.
        prove_matcher(matcher)
        output = generate(matcher, lang, namespace, origin, gate.target.asm_strings(read_library))
    if directory is not None:
        texts = {directory / name: text for name, text in output.files.items()}
        check_replaceable(texts)
        files.write(texts)
        files.remove(leftovers(directory, output.files) if lang == "cpp" else ())
    left_out = [(gate.target.rules.rules[index], reason) for index, reason in output.left_out]
    return Generated(output.files, output.callbacks, unproved, dropped, left_out)
