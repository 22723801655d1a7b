"""Refuses a key that an object of JSON has twice, since a decoder silently takes its last value."""

import json
import re

from patsel.dag.vocabulary import Mistake

_STRING = r'"(?:[^"\\]++|\\.)*+"'
# The next key or brace. The last alternative takes the end of the text in one match.
_KEY_OR_BRACE = re.compile(rf'(?:[^"{{}}]++|{_STRING}(?!\s*+:)|(?!))*+({_STRING}|[{{}}]|\Z)')


def has_all_keys(text: str, colons: int) -> bool:
    """A quick test that decoding lost no key. `colons` is how many its result has when encoded again.

    A key that is lost takes its colon with it, and only an escape could bring another in its place.
    """
    return colons == text.count(":") and not ("\\" in text and re.search(r"\\u003[aA]", text))


def refuse_repeated_keys(text: str) -> None:
    """The text must be valid JSON."""
    keys: set[str] = set()
    outer = []
    for found in _KEY_OR_BRACE.finditer(text):
        token = found[1]
        if token == "{":
            outer.append(keys)
            keys = set()
        elif token == "}":
            keys = outer.pop()
        elif (key := json.loads(token) if "\\" in token else token[1:-1]) not in keys:
            keys.add(key)
        elif token:
            mistake = Mistake(f"the key `{key[:200]}` is given twice")
            mistake.offset, mistake.line = found.start(1), text.count("\n", 0, found.start(1)) + 1
            raise mistake
