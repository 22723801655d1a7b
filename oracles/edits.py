"""Seeded edits to rules, and what loading after one gives with and without the earlier load's help."""

import random
import re
from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

from patsel.cache import Cache
from patsel.diagnostics import InputError
from patsel.files import Disk
from patsel.frontend.load import load_rules
from patsel.frontend.reuse.snapshot import Snapshot
from patsel.rules.model import RuleSet


class EditedDisk(Disk):
    def __init__(self, file: Path, text: str) -> None:
        self.file, self.text = file, text

    def read(self, path: Path) -> bytes:
        return self.text.encode() if path == self.file else super().read(path)


class Comparison(NamedTuple):
    plain: RuleSet | str  # The rules, or the error.
    helped: RuleSet | str
    reused: int  # How many of the entries' sources are the snapshot's own objects.


def compare(path: Path, search: Mapping[str, Any], snapshot: Snapshot, disk: Disk) -> Comparison:
    def load(earlier: Snapshot | None) -> RuleSet | str:
        try:
            return load_rules(path, cache=Cache(None), disk=disk, earlier=lambda: earlier, **search)
        except InputError as error:
            return str(error)

    helped, known = load(snapshot), {id(entry.source) for entry in snapshot.rules.entries}
    reused = sum(id(entry.source) in known for entry in helped.entries) if isinstance(helped, RuleSet) else 0
    return Comparison(load(None), helped, reused)


def random_edit(rules: RuleSet, chance: random.Random) -> EditedDisk:
    """Changes the statement of some rule, or of a `defm` that made it."""
    spans = sorted(
        {(span.file, span.line) for rule in rules.rules for span in (rule.span, *rule.instantiated_at)}
    )
    file, line = chance.choice(spans)
    text = Path(file).read_text()

    def statement(line: int) -> tuple[int, int]:
        start = sum(len(each) + 1 for each in text.split("\n")[: line - 1])
        return start, text.index(";", start) + 1

    start, end = statement(line)
    own = text[start:end]
    near = [number for name, number in spans if name == file and abs(number - line) < 60]
    other = text[slice(*statement(chance.choice(near)))]

    def replaced(pattern: str, donor: str) -> str:
        places, words = [*re.finditer(pattern, own)], re.findall(pattern, donor)
        if not (places and words):
            return f"\n{own}"
        place = chance.choice(places)
        return own[: place.start()] + chance.choice(words) + own[place.end() :]

    names = [*dict.fromkeys(re.findall(r"\$\w+", own))]
    swap = dict(zip(names[-2:], names[-2:][::-1], strict=True))
    half = own.rfind("\n") + 1 or len(own) // 2
    edited = chance.choice(
        [
            "",
            f"{own}\n{own}",
            f"{other}\n{own}",
            other,
            f"let AddedComplexity = 3 in {own}",
            own[:half] + re.sub(r"\$\w+", lambda name: swap.get(name[0], name[0]), own[half:]),
            replaced(r"(?<=\()[A-Z]\w+(?= )", other),
            replaced(r"(?<=\()[a-z]\w+(?= )", other),
            replaced(r"\b\d+\b", "0 1 2 8"),
        ]
    )
    return EditedDisk(Path(file), text[:start] + edited + text[end:])
