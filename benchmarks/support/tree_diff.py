"""Splits the difference between two checkouts into changes that can each be applied alone.

Hunks belong together if they touch one top-level definition, or share a name that only one checkout has.
"""

import bisect
import itertools
import re
import subprocess
from collections import defaultdict
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import NamedTuple

from patsel.cxx.definitions import words_in
from patsel.cxx.lexical import without_comments

_HEADER = re.compile(r"^@@ -(\d+)(?:,(\d+))? \+(\d+)(?:,(\d+))? @@", re.MULTILINE)
_STRING = re.compile(r'"(?:[^"\\\n]|\\.)*"')
_NAME = re.compile(r"\b[A-Za-z_]\w+")
_BRACKET = re.compile(r"\b(\w+)\(|[(){},]")
_ENCODING = re.compile(r"(_t16|_fake16)?(_e32|_e64)?$")  # A multiclass pastes these onto a name.


def code_of(text: str) -> str:
    return without_comments(text.encode())


class Hunk(NamedTuple):
    file: Path  # Relative to the checkout.
    start: int  # The first line that it replaces, from 0.
    new_start: int
    removed: tuple[str, ...]
    added: tuple[str, ...]
    definitions: range  # The numbers of the top-level definitions that it touches.
    context: str  # Their text before the change.

    @property
    def changes_code(self) -> bool:
        before, after = (words_in(code_of("".join(lines))) for lines in (self.removed, self.added))
        return before != after


def sources(checkout: Path) -> set[Path]:
    return {
        path.relative_to(checkout) for path in checkout.rglob("*") if path.suffix in (".td", ".cpp", ".h")
    }


def changes(old: Path, new: Path) -> list[list[Hunk]]:
    """Leaves out those that need a file which only one checkout has."""
    files = sources(old), sources(new)
    before, after = (
        {file: _names(root / file) for file in own} for root, own in zip((old, new), files, strict=True)
    )

    def vocabulary(side: dict[Path, list[set[str]]], among: set[Path]) -> set[str]:
        return set().union(*(line for file in among & side.keys() for line in side[file]))

    one_sided = vocabulary(before, files[0]) ^ vocabulary(after, files[1])
    blocked = one_sided & (vocabulary(before, files[0] - files[1]) | vocabulary(after, files[1] - files[0]))
    links = {}
    for file in sorted(files[0] & files[1]):
        for hunk in filter(lambda each: each.changes_code, _hunks(old, new, file)):
            lines = (
                before[file][hunk.start :][: len(hunk.removed)]
                + after[file][hunk.new_start :][: len(hunk.added)]
            )
            links[hunk] = set().union(*lines) & one_sided | {
                f"{file}:{number}" for number in hunk.definitions
            }
    return [group for group in _components(links) if all(blocked.isdisjoint(links[each]) for each in group)]


def _names(file: Path) -> list[set[str]]:
    """The names on each line. A C++ call also counts as `name/arity`, which ties it to its declaration."""
    lines = _STRING.sub(_keep_calls, code_of(file.read_text())).split("\n")
    names = [{_ENCODING.sub("", word, count=1) for word in _NAME.findall(line)} for line in lines]
    open_calls = []  # Each with its name, its first line and its commas so far.
    for number, line in enumerate(lines) if file.suffix != ".td" else ():
        for found in _BRACKET.finditer(line):
            if found[0][-1] in "({":
                open_calls.append([found[1], number, 0])
            elif found[0] == "," and open_calls:
                open_calls[-1][2] += 1
            elif open_calls and (call := open_calls.pop())[0]:
                for each in names[call[1] : number + 1]:
                    each.add(f"{call[0]}/{call[2]}")
    return names


def _keep_calls(string: re.Match[str]) -> str:
    """A predicate's C++ is a string. Any other string is prose or a mnemonic."""
    return string[0] if "(" in string[0] or " " not in string[0] else ""


def _hunks(old: Path, new: Path, file: Path) -> Iterator[Hunk]:
    before, after = ((root / file).read_text().splitlines(keepends=True) for root in (old, new))
    if before == after:
        return
    command = [
        "git",
        "diff",
        "--no-index",
        "--no-ext-diff",
        "--no-color",
        "--histogram",
        "-U0",
        old / file,
        new / file,
    ]
    diff = subprocess.run(command, capture_output=True, text=True).stdout
    pairs = enumerate(itertools.pairwise(before), 1)
    starts = [
        0,
        *(n for n, (above, line) in pairs if not above.strip() and re.match(r"[^\s}]", line)),
        len(before),
    ]
    for found in _HEADER.finditer(diff):
        count, added = (int(each or 1) for each in found.group(2, 4))
        start, first = int(found[1]) - bool(count), int(found[3]) - bool(added)
        low, high = (
            bisect.bisect_right(starts, min(n, len(before) - 1)) - 1
            for n in (start, start + max(count - 1, 0))
        )
        # Text that is put between two definitions touches neither.
        touched = range(0) if not count and start in starts else range(low, high + 1)
        context = "".join(before[starts[low] : starts[high + 1]]) if touched else ""
        yield Hunk(
            file,
            start,
            first,
            (*before[start : start + count],),
            (*after[first : first + added],),
            touched,
            context,
        )


def _components(links: dict[Hunk, set[str]]) -> Iterator[list[Hunk]]:
    sharing = defaultdict(list)
    for hunk, keys in links.items():
        for key in keys:
            sharing[key].append(hunk)
    seen = set()
    for first in links:
        group = [] if first in seen else [first]
        seen.add(first)
        for hunk in group:
            found = {other for key in links[hunk] for other in sharing.pop(key, ())} - seen
            seen |= found
            group += found
        if group:
            yield sorted(group, key=lambda hunk: (hunk.file, hunk.start))


def apply(checkout: Path, change: Sequence[Hunk]) -> None:
    for file, hunks in itertools.groupby(change, lambda hunk: hunk.file):
        lines = (checkout / file).read_text().splitlines(keepends=True)
        for hunk in reversed([*hunks]):
            lines[hunk.start : hunk.start + len(hunk.removed)] = hunk.added
        (checkout / file).write_text("".join(lines))
