"""Runs `llvm-tblgen --dump-json`, and compares its records with patsel's.

The numbers in `anonymous_N` can't be reproduced, so such a record is compared by its content.
"""

import hashlib
import json
import re
import subprocess
from collections import Counter
from pathlib import Path
from typing import NamedTuple

from patsel.tablegen import dump_json

_ANONYMOUS = re.compile(r"anonymous_\d+")
_ERROR = re.compile(r"^(?:(.*?):(\d+):\d+: )?error: (.*)", re.MULTILINE)


class Refusal(NamedTuple):
    """llvm-tblgen's first error. Some errors have no location."""

    file: str | None
    line: int | None
    message: str


def tblgen_json(tblgen, file, include_dirs=(), defines=()):
    """Return llvm-tblgen's JSON for `file`, or a `Refusal` if it fails."""
    options = [*(f"-I{directory}" for directory in include_dirs), *(f"-D{name}" for name in defines)]
    done = subprocess.run([tblgen, "--dump-json", *options, file], capture_output=True, check=False)
    if done.returncode == 0:
        return json.loads(done.stdout)
    error = _ERROR.search(done.stderr.decode(errors="replace"))
    if error is None:
        return Refusal(None, None, f"exit status {done.returncode}")
    return Refusal(error[1], error[2] and int(error[2]), error[3])


def is_numbered(name):
    return "anonymous_" in name


def unnumbered(text):
    return _ANONYMOUS.sub("anonymous", text) if is_numbered(text) else text


class _Contents:
    """Records with every anonymous name replaced by a digest of what it names."""

    def __init__(self, dump):
        self._dump = dump
        self._digests = {}

    def of(self, name):
        record = self._dump[name]
        content = {field: self._value(value) for field, value in record.items() if field != "!locs"}
        content["!name"] = unnumbered(name)
        return content

    def digest(self, name):
        if name not in self._digests:
            self._digests[name] = "itself"
            text = json.dumps(self.of(name), sort_keys=True)
            self._digests[name] = hashlib.sha256(text.encode()).hexdigest()[:16]
        return self._digests[name]

    def _value(self, value):
        if type(value) is str:
            return unnumbered(value)
        if type(value) is list:
            return [item if type(item) is int else self._value(item) for item in value]
        if type(value) is not dict:
            return value
        if value["kind"] == "def":
            name = value["def"]
            return {"def": self.digest(name) if is_numbered(name) else name}
        return {key: self._value(item) for key, item in value.items()}


def differences(records, theirs):
    """Return a line for each difference between patsel's records and llvm-tblgen's JSON.

    llvm-tblgen also dumps `Class<args>` values that nothing refers to, such as those in the untaken arm of an
    `!if`. patsel may lack those, but no anonymous `def` or `defm`.
    """
    found = []
    ours = dump_json(records)
    files = [path for path, digest in records.inputs.items() if digest]
    if ours["!instanceof"].keys() != theirs["!instanceof"].keys():
        found.append(f"classes differ: {sorted(ours['!instanceof'].keys() ^ theirs['!instanceof'].keys())}")
    left, right = _Contents(ours), _Contents(theirs)
    names = (ours.keys() | theirs.keys()) - {"!instanceof", "!tablegen_json_version"}
    numbered = {name for name in names if is_numbered(name)}
    for name in sorted(names - numbered):
        if name not in ours or name not in theirs:
            found.append(f"{name}: only {'patsel' if name in ours else 'llvm-tblgen'} has it")
        elif ours[name] != theirs[name]:
            found += _field_differences(name, left.of(name), right.of(name))
            if ours[name]["!locs"][0] != theirs[name].get("!locs", ours[name]["!locs"])[0]:
                found.append(f"{name}: is at {ours[name]['!locs'][0]}, not {theirs[name]['!locs'][0]}")
    our_names = {left.digest(name): name for name in sorted(numbered & ours.keys())}
    our_count = Counter(left.digest(name) for name in numbered & ours.keys())
    their_count = Counter(right.digest(name) for name in numbered & theirs.keys())
    for digest in our_count - their_count:
        name = our_names[digest]
        found.append(f"{name} at {ours[name]['!locs'][0]}: llvm-tblgen has no record like it")
    lacking, def_lines = their_count - our_count, _anonymous_def_lines(files)
    for name in sorted(numbered & theirs.keys()):
        if lacking[right.digest(name)] and _is_def(theirs[name], def_lines):
            found.append(f"{name} at {theirs[name].get('!locs')}: patsel has no record like it")
    return found


def _is_def(record, def_lines):
    """Return whether a numbered record is a `def`, not a `Class<args>` value, going by its locations."""
    places = record.get("!locs", [])
    if not record["!anonymous"] or len(places) > 1:
        return True
    return any(def_lines.get(place) in record["!superclasses"] for place in places)


def _anonymous_def_lines(files):
    """Map the `file:line` of each anonymous def to its first parent class."""
    return {
        f"{file.name}:{number}": match[1]
        for file in map(Path, files)
        for number, line in enumerate(file.read_text(errors="replace").split("\n"), 1)
        if (match := re.search(r"\bdef\s*:\s*(\w+)", line))
    }


def _field_differences(name, ours, theirs):
    for field in sorted(ours.keys() | theirs.keys()):
        left, right = ours.get(field, "<absent>"), theirs.get(field, "<absent>")
        if left != right:
            if type(left) is type(right) is list and len(left) == len(right):
                left, right = next(pair for pair in zip(left, right, strict=True) if pair[0] != pair[1])
            yield f"{name}.{field}: patsel has {str(left)[:300]}, llvm-tblgen {str(right)[:300]}"
