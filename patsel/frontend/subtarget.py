"""What the getters of a back end's subtarget class return on each processor, read from its headers."""

import re
from collections.abc import Callable, Mapping
from pathlib import Path

from patsel.cxx.definitions import Definitions, without_comments
from patsel.cxx.headers import Header

FeatureValues = Mapping[str, str]
Read = Callable[[Path], bytes]  # Returns b"" for a missing file.

_MACRO = b"GET_SUBTARGETINFO_MACRO"


def with_getters(
    processors: Mapping[str, FeatureValues], target: str, headers: list[Path], read: Read
) -> dict[str, dict[str, str]]:
    """Add keys such as `hasFMA()` to each processor's fields, for each getter that they determine."""
    files = _class_files(target, headers, read)
    sources = [read(file) for file in files]
    header = Header(Definitions(sources))
    assigned = {
        name
        for file in files
        for name in re.findall(r"\b(\w+)\s*[-+*|&]?=(?!=)", without_comments(read(file.with_suffix(".cpp"))))
    }
    # A boolean that some processor sets defaults to the opposite value, unless the C++ assigns it. One that
    # no processor sets is a user option, and stays unknown.
    defaults = {
        field: str(int(value == "false"))
        for fields in processors.values()
        for field, value in fields.items()
        if value in ("true", "false") and field not in assigned
    }
    generates_getters = any(_MACRO in source for source in sources)

    def answers(fields: FeatureValues) -> dict[str, str]:
        def member(name: str) -> int | None:
            if name.endswith("()"):
                return member(name[0].upper() + name[1:-2]) if generates_getters else None
            # By LLVM's convention, the user may flip such a field on any processor.
            value = None if name.startswith("Enable") else fields.get(name, defaults.get(name))
            return None if value is None else header.value(value, lambda name: None)

        found = ((getter, header.answer(getter, member)) for getter in header.getters)
        return {f"{getter}()": str(answer) for getter, answer in found if answer is not None}

    known = {frozenset(fields.items()): fields for fields in processors.values()}
    answered = {key: {**fields, **answers(fields)} for key, fields in known.items()}
    return {name: answered[frozenset(fields.items())] for name, fields in processors.items()}


def _class_files(target: str, headers: list[Path], read: Read) -> list[Path]:
    """Return the header of the class derived from `<Target>GenSubtargetInfo`, then those of its bases."""
    derives = re.compile(rf"\bclass\s+\w+[^;{{]*:([^;{{]*\b{re.escape(target)}GenSubtargetInfo\b[^;{{]*)\{{")
    for file in headers:
        if match := derives.search(without_comments(read(file))):
            bases = re.findall(r"\w+", match[1])
            return [file, *(each for each in headers if each.stem in bases and each != file)]
    return []
