"""Selects the one-block functions of LLVM's AMDGPU tests with the library, and counts beside `llc`.

python -m benchmarks.select_tests TREE [--mcpu CPU] [--every N] [--mir] [--check] [--evaluate]
"""

import argparse
import dataclasses
import functools
import json
import re
import statistics
import subprocess
import sys
import time
import zlib
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from benchmarks.support import llvm_tests
from oracles import sampled_runs
from patsel import api
from patsel.dag.machine_ir import MachineFunction
from patsel.report.selection import as_assembly

_LLVM = "22"
_BOTH_REFUSED = "refused, as the IR itself is"
_library = functools.cache(api.load)


def _cause(error: Exception) -> str:
    """The message without what is particular to one function."""
    message = str(error).partition("\n")[0].partition("error: ")[2]
    if found := re.match(r"cannot select node `.*`, (\w+)\((.*?)\)", message):
        return f"no rule for {found[1]} of {re.sub(r'v[0-9]+', 'vN', found[2].partition(',')[0])}"
    message = re.sub(r"^node `.*?`, by rule `.*?`: |(?<=: )\d+ of.*", "", message)
    return re.sub(r"`[%@].*?`", "it", message)[:90]


def _read(module, name: str) -> api.Input:
    """The function, with the feature that llc gets on its command line."""
    given = module.read(name)
    attributes = (*given.function.attributes, ("target-features", "+unaligned-access-mode"))
    return dataclasses.replace(given, function=given.function._replace(attributes=attributes))


def _select(module, name: str, options: argparse.Namespace) -> tuple[dict, MachineFunction | None]:
    patterns, started = _library(), time.process_time()
    checks = api.Checks(verify=not options.no_verify, timeout=options.timeout, jobs=1)
    try:
        selected = patterns.select(_read(module, name), mcpu=options.mcpu, checks=checks, check=options.check)
        text, function = as_assembly(patterns.assemble(selected)), patterns.machine_function(selected)
    except api.PatselError as error:
        return {"stopped": _cause(error), "message": str(error)[:300]}, None
    # llc's count has the loads of a kernel's arguments, so ours must.
    found = {"ours": llvm_tests.count(text) + function.prologue, "code": text}
    found["seconds"] = time.process_time() - started
    found["unproved"] = [f"{each.status}: {each.rule.name}" for each in selected.unproved]
    if selected.checked:
        found["check"], found["reason"] = selected.checked.status, selected.checked.reason
    if options.evaluate:
        try:
            found["differences"], found["runs"] = sampled_runs.differences(patterns, selected, 0, 3)
        except api.PatselError:
            found["runs"] = 0
    return found, function


def _compiled(functions: dict[str, MachineFunction], mcpu: str) -> dict[str, str]:
    """What llc says of each function's machine IR. A file that it refuses is halved."""
    command = [f"llc-{_LLVM}", "-x=mir", f"-mcpu={mcpu}", "-start-after=amdgpu-isel", "-verify-machineinstrs"]
    text = _library().machine_ir(*functions.values()).encode()
    done = subprocess.run([*command, "-filetype=obj"], input=text, capture_output=True)
    if not done.returncode:
        return dict.fromkeys(functions, "accepted")
    if len(functions) == 1:
        said = re.search(r"(Bad machine code|error|ERROR): .*", done.stderr.decode(errors="replace"))
        return dict.fromkeys(functions, said[0] if said else "it crashed")
    listed, half = [*functions.items()], len(functions) // 2
    return _compiled(dict(listed[:half]), mcpu) | _compiled(dict(listed[half:]), mcpu)


def _theirs(path: Path, names: list[str], options: argparse.Namespace) -> dict[str, str]:
    kept = options.keep and options.keep / f"{options.mcpu}-{zlib.crc32(str(path).encode()):08x}.json"
    found = json.loads(kept.read_text()) if kept and kept.exists() else {}
    if missing := [name for name in names if name not in found]:
        found |= dict.fromkeys(missing, "") | llvm_tests.llc_code(path, missing, options.mcpu, _LLVM)
        if kept:
            kept.write_text(json.dumps(found))
    return found


def _run_file(path: Path, options: argparse.Namespace) -> list[dict]:
    text = llvm_tests.without_processors(path.read_text(errors="replace"))
    names = llvm_tests.one_block_functions(text)
    names = [name for name in names if not zlib.crc32(f"{path.name} {name}".encode()) % options.every]
    try:
        module = _library().read_ir(text.encode()) if names else None
    except api.InputError as error:
        return [{"file": str(path), "name": name, "stopped": _cause(error)} for name in names]
    results = {name: _select(module, name, options) for name in names}
    selected = {name: each for name, (_, each) in results.items() if each}
    for name, code in _theirs(path, [*selected], options).items():
        if code and name in selected:
            results[name][0].update(theirs=llvm_tests.count(code), llc=code)
    for triple in {each.triple for each in selected.values()} if options.mir else ():
        alike = {name: each for name, each in selected.items() if each.triple == triple}
        for name, said in _compiled(alike, options.mcpu).items():
            is_bad_input = said != "accepted" and "theirs" not in results[name][0]
            results[name][0]["mir"] = _BOTH_REFUSED if is_bad_input else said
    return [{"file": str(path), "name": name, **found} for name, (found, _) in results.items()]


def _report(rows: list[dict]) -> bool:
    selected = [row for row in rows if "stopped" not in row]
    print(f"{len(selected)} of {len(rows)} functions select ({len(selected) / len(rows):.1%})")
    both = [(max(1, row["ours"]), max(1, row["theirs"])) for row in selected if "theirs" in row]
    mean, total = statistics.geometric_mean(a / b for a, b in both), [*map(sum, zip(*both, strict=True))]
    print(f"of the {len(both)} that llc compiles: {mean:.3f} times its instructions by the geometric mean,")
    print(f"and {total[0]} against {total[1]} in all ({total[0] / total[1]:.3f})")
    tallies = {
        "stopped": Counter(row["stopped"] for row in rows if "stopped" in row),
        "used, and not proved": Counter(each for row in selected for each in row["unproved"]),
        "--check": Counter(row["check"] for row in selected if "check" in row),
        "MIR": Counter(row["mir"] for row in selected if "mir" in row),
        "evaluated": Counter(
            "differs" if row.get("differences") else "agrees" if row["runs"] else "no defined run"
            for row in selected
            if "runs" in row
        ),
    }
    for title, tally in tallies.items():
        if tally:
            print(f"{title}:", *(f"{count:7} {what}" for what, count in tally.most_common(60)), sep="\n")
    is_wrong = (
        tallies["--check"]["refuted"]
        or tallies["evaluated"]["differs"]
        or {*tallies["MIR"]} - {"accepted", _BOTH_REFUSED}
    )
    return not is_wrong and mean <= 1.1 and len(selected) >= 0.8 * len(rows)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("tree", type=Path)
    parser.add_argument("--mcpu", default="gfx900")
    parser.add_argument("--files", default="*.ll", help="a glob for the files' names")
    parser.add_argument("--every", type=int, default=1, help="take one function in this many")
    parser.add_argument("--no-verify", action="store_true")
    parser.add_argument("--timeout", type=float, default=api.DEFAULT_TIMEOUT)
    parser.add_argument("--mir", action="store_true", help="have llc verify the MIR and compile it")
    parser.add_argument("--check", action="store_true", help="prove each selection")
    parser.add_argument("--evaluate", action="store_true", help="run the given DAG and the code on values")
    parser.add_argument("--keep", type=Path, help="a directory in which to keep llc's code")
    parser.add_argument("-o", dest="output", type=Path, help="write each function's results here, as JSON")
    parser.add_argument("-j", dest="jobs", type=int, default=None)
    options = parser.parse_args()
    paths = sorted((options.tree / "llvm/test/CodeGen/AMDGPU").rglob(options.files))
    with ProcessPoolExecutor(options.jobs) as pool:
        rows = [
            row for found in pool.map(functools.partial(_run_file, options=options), paths) for row in found
        ]
    if options.output:
        options.output.write_text(json.dumps(rows))
    return int(not _report(rows))


if __name__ == "__main__":
    sys.exit(main())
