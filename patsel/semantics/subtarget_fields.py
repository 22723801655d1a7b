"""The values of the subtarget's fields: what features set, unless the subtarget's C++ may overrule them."""

import functools
import re
from collections import defaultdict
from collections.abc import Iterator, Mapping
from pathlib import Path

from patsel.cxx.definitions import Sort, words_in
from patsel.cxx.environment import Environment, SnippetContext
from patsel.cxx.lexical import without_comments
from patsel.cxx.program import Program
from patsel.cxx.translate import number
from patsel.semantics.features import FeatureFields

_BOOLEANS = ("true", "false")
# Over words that single spaces separate.
_WRITE = re.compile(
    r"(?:[;{}(),:=]|\belse|\bthis ->) (\w+) (?=(?:[*/%|&^] |<< |>> )?= |[-+]= |\+\+|--)|(?:\+\+|--) (\w+)"
)
# It gives a default, as in `if (Gen == INVALID) Gen = ...`.
_DEFAULT = re.compile(r"\bif \( (?:[\w .()]+ && )?(?:(\w+) == ([\w :]+)|! (\w+)) \) (?:\{ )?(\w+) $")
_LONGEST_TEST = 200
_CONTROL = re.compile(r"\b(?:if|else|for|while|switch|case)\b")


def field_values(program: Program, processors: Mapping[str, FeatureFields]) -> dict[str, dict[str, int]]:
    """For each processor, the value of each field that its features settle."""
    writes = _writes(program)
    value_of = functools.cache(
        functools.partial(number, SnippetContext(Environment(backend=program), {}, {}))
    )
    initializer = functools.cache(functools.partial(_initializer, program))
    # A boolean that some processor sets defaults to its initializer, or else to the opposite value.
    # One that no processor sets is a user option, and stays unknown.
    defaults = {
        field: initializer(field) or str(int(value == "false"))
        for fields in processors.values()
        for field, value in fields.items()
        if value in _BOOLEANS
    }

    @functools.cache
    def settled(field: str, text: str) -> int | None:
        # By LLVM's convention, the user may flip a field named `Enable...` on any processor.
        if not field.isidentifier() or field.startswith("Enable") or (value := value_of(text)) is None:
            return None
        if any(not each or value_of(each) in (None, value) for each in writes.get(field, ())):
            return None
        # A feature only raises a number.
        first = "" if field in defaults else initializer(field)
        return None if first and (value_of(first) or 0) > value else value

    def values(fields: FeatureFields) -> dict[str, int]:
        found = ((field, settled(field, text)) for field, text in {**defaults, **fields}.items())
        return {field: value for field, value in found if value is not None}

    return {name: values(fields) for name, fields in processors.items()}


def field_code(program: Program, processors: Mapping[str, FeatureFields]) -> dict[str, list[str]]:
    """For each field, its initializer and the statements that write it, each with the tests around it."""
    of_features = {field for fields in processors.values() for field in fields}
    # A new field that starts at 0 is the usual way to add a feature.
    initializers = {field: _initializer(program, field) for field in of_features}
    found = {field: [first] for field, first in initializers.items() if first not in ("", "0", "false")}
    for context, statement in (each for words in _code(program) for each in _statements(words)):
        for name in {write[1] or write[2] for write in _WRITE.finditer(f"; {statement}")}:
            if name in of_features or program.members(program.subtarget.cxx_class, name):
                found.setdefault(name, []).append(f"{context} {statement}")
    return found


def _statements(words: list[str]) -> Iterator[tuple[str, str]]:
    """Each with the heads of the control statements that it is in. An `else` has its `if`'s head too."""
    heads: list[str] = []
    start, previous = 0, ""
    for index, word in enumerate(words):
        if word in (";", "{", "}"):
            text = f"{previous} " * (words[start] == "else") + " ".join(words[start : index + 1])
            yield " ".join(heads), text
            if word == "{":
                heads.append(text if _CONTROL.search(text) else "")
            start, previous = index + 1, heads.pop() if word == "}" and heads else text


def _initializer(program: Program, field: str) -> str:
    declared = program.members(program.subtarget.cxx_class, field)
    texts = (re.search(rf"\b{field} [={{] ([^,}}]*)", " ".join(each.words)) for each in declared)
    return next((each[1].strip() for each in texts if each), "")


def _writes(program: Program) -> Mapping[str, set[str]]:
    """By name, the value that each statement replaces, or "" if that may be any."""
    found: dict[str, set[str]] = defaultdict(set)
    for code in map(" ".join, _code(program)):
        for write in _WRITE.finditer(code):
            name = write[1] or write[2]
            test = _DEFAULT.search(code, max(write.start() - _LONGEST_TEST, 0), write.end())
            is_default = test and name == (test[1] or test[3]) == test[4]
            found[name].add((test[2] or "0") if test and is_default else "")
    return found


def _code(program: Program) -> Iterator[list[str]]:
    """The words of the subtarget's `.cpp` files, and of the methods in its headers."""
    for head in filter(None, map(program.definition_of, program.lineage(program.subtarget.cxx_class))):
        yield words_in(without_comments(program.sources.read(str(Path(head.file).with_suffix(".cpp")))))
        yield from (each.words for each in program.declared_in(head) if each.sort is Sort.FUNCTION)
