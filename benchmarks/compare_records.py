"""Compare patsel's records with llvm-tblgen's, on LLVM's own TableGen tests or on given files.

python -m benchmarks.compare_records llvm-project/llvm --tblgen build/bin/llvm-tblgen
python -m benchmarks.compare_records llvm-project/llvm --tblgen ... lib/Target/BPF/BPF.td
"""

import argparse
import gc
import itertools
import re
import subprocess
import sys
import tempfile
from collections import Counter
from collections.abc import Iterator
from pathlib import Path

from oracles.tblgen_records import Refusal, differences, is_numbered, tblgen_json, unnumbered
from patsel.diagnostics import InputError
from patsel.gc_pause import paused_gc
from patsel.tablegen import dump_json, load
from patsel.tablegen.session import represent

AGREEMENTS = ("same records", "refused at the same line", "refused, where llvm-tblgen gives no line")


def compare(tblgen: str, file: Path, include_dirs: list[Path], defines: list[str]) -> tuple[str, list[str]]:
    """Compare the records of one file with `--dump-json`. Return the outcome and its details."""
    theirs = tblgen_json(tblgen, file, include_dirs, defines)
    try:
        records = load([file], include_dirs=include_dirs, defines=defines)
        if isinstance(theirs, Refusal):
            dump_json(records)
            return "only llvm-tblgen refuses", [str(theirs)]
        found = differences(records, theirs)
        return "records differ" if found else AGREEMENTS[0], found
    except InputError as error:
        ours = f"{error.span}: {error.message}"
        if not isinstance(theirs, Refusal):
            return "only patsel refuses", [ours]
        if theirs.file is None:
            return AGREEMENTS[2], []
        if error.span and (Path(error.span.file).name, error.span.line) == (
            Path(theirs.file).name,
            theirs.line,
        ):
            return AGREEMENTS[1], []
        return "refused at another line", [ours, str(theirs)]


def compare_printed(tblgen: str, file: Path, include_dirs: list[Path]) -> tuple[str, list[str]]:
    """Compare with `-print-records`, one record at a time. The JSON of a large target takes gigabytes."""
    records = load([file], include_dirs=include_dirs)
    records.check(records)
    unmatched = Counter(hash(unnumbered(represent(record))) for record in records if is_numbered(record.name))
    named = {record.name for record in records if not is_numbered(record.name)}
    found, spare = [], 0
    for name, text in printed_records(tblgen, file, include_dirs):
        if is_numbered(name):
            spare += unmatched[hash(unnumbered(text))] <= 0
            unmatched[hash(unnumbered(text))] -= 1
        elif (record := records.get(name)) is None:
            found.append(f"{name}: only llvm-tblgen has it")
        else:
            named.remove(name)
            found += line_differences(name, unnumbered(represent(record)), unnumbered(text))
    found += [f"{name}: only patsel has it" for name in sorted(named)]
    if +unmatched:
        odd = (r for r in records if is_numbered(r.name) and unmatched[hash(unnumbered(represent(r)))] > 0)
        found += [f"{record.name} at {record.span}: llvm-tblgen has no record like it" for record in odd]
    print(f"{file.name}: {len(records)} records; llvm-tblgen has {spare} more anonymous ones")
    return "records differ" if found else AGREEMENTS[0], found


def printed_records(tblgen: str, file: Path, include_dirs: list[Path]) -> Iterator[tuple[str, str]]:
    command = [tblgen, "-print-records", *(f"-I{directory}" for directory in include_dirs), str(file)]
    with tempfile.TemporaryFile("w+") as output:
        subprocess.run(command, stdout=output, check=True)
        output.seek(0)
        lines: list[str] = []
        for line in itertools.dropwhile(lambda line: not line.startswith("------------- Defs"), output):
            # A code block may have a line that is just a brace, so only the next `def` ends a record.
            if line.startswith("def ") and (len(lines) < 2 or lines[-1] == "}\n"):
                if len(lines) > 1:
                    yield lines[0].rpartition(" {")[0], "".join(lines)
                lines, line = [], line.removeprefix("def ")
            lines.append(line)
        yield lines[0].rpartition(" {")[0], "".join(lines)


def line_differences(name: str, ours: str, theirs: str) -> list[str]:
    if ours == theirs:
        return []
    pairs = itertools.zip_longest(ours.split("\n"), theirs.split("\n"))
    return [
        f"{name}: patsel has {left}\n    llvm-tblgen has {right}" for left, right in pairs if left != right
    ]


def variants(file: Path) -> list[list[str]]:
    """The sets of `-D` options in a test's RUN lines."""
    runs = re.findall(r"RUN:([^|\n]*)", file.read_text(errors="replace"))
    found = {tuple(re.findall(r"\s-D ?(\w+)", run)) for run in runs if "tblgen" in run}
    return [list(defines) for defines in sorted(found) if defines]


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawTextHelpFormatter)
    parser.add_argument("tree", type=Path, help="an LLVM checkout")
    parser.add_argument("files", type=Path, nargs="*", help="under llvm/ (default: test/TableGen/*.td)")
    parser.add_argument("--tblgen", required=True, help="an llvm-tblgen of the tree's version")
    parser.add_argument("--variants", action="store_true", help="use the -D options of the RUN lines instead")
    parser.add_argument("--printed", action="store_true", help="use -print-records, for large targets")
    parser.add_argument("--show", type=int, default=5, help="differences to show for each file")
    options = parser.parse_intermixed_args()
    tree = options.tree / "llvm" if (options.tree / "llvm/include").is_dir() else options.tree
    files = [tree / file for file in options.files] or sorted(tree.glob("test/TableGen/*.td"))
    if not files:
        sys.exit(f"error: {tree} has no test/TableGen/*.td")
    outcomes: Counter[str] = Counter()
    for file in files:
        for defines in variants(file) if options.variants else [[]]:
            with paused_gc():
                include_dirs = [
                    file.parent,
                    tree / "include",
                    tree / "lib/Target",
                    tree / "test/TableGen/Common",
                ]
                if options.printed:
                    outcome, details = compare_printed(options.tblgen, file, include_dirs)
                else:
                    outcome, details = compare(options.tblgen, file, include_dirs, defines)
            gc.collect()
            outcomes[outcome] += 1
            if outcome not in AGREEMENTS:
                print(file.name, *defines, f"{outcome} ({len(details)})")
                print("".join(f"    {line}\n" for line in details[: options.show]), end="", flush=True)
    for outcome, count in outcomes.most_common():
        print(f"{count:5} {outcome}")
    return 0 if outcomes.keys() <= set(AGREEMENTS) else 1


if __name__ == "__main__":
    sys.exit(main())
