"""Hashes of the functions that a C++ file defines, to tell whether a model still describes them."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import pairwise

import tree_sitter

from patsel.cache import digest
from patsel.cxx.syntax import parser


def _words(node: tree_sitter.Node) -> Iterator[bytes]:
    stack = [node]
    while stack:
        part = stack.pop()
        if part.children:
            stack += reversed(part.children)
        elif part.type != "comment":
            yield part.text or b""


class Definitions:
    def __init__(self, source: bytes) -> None:
        root = parser().parse(source).root_node
        self._words: dict[bytes, list[bytes]] = defaultdict(list)
        stack = [root]
        while stack:
            node = stack.pop()
            if node.type != "function_definition":
                stack += reversed(node.children)
                continue
            words = list(_words(node))
            if b"(" in words:
                self._words[words[words.index(b"(") - 1]] += words

    @property
    def names(self) -> list[str]:
        return [name.decode(errors="replace") for name in self._words]

    def hash_of(self, name: str) -> str | None:
        """Covers the function and those of the file that it calls, but no comment or spacing."""
        if name.encode() not in self._words:
            return None
        reached = [name.encode()]
        for each in reached:
            words = self._words[each]
            called = (word for word, after in pairwise(words) if after == b"(")
            reached += [word for word in dict.fromkeys(called) if word in self._words and word not in reached]
        return digest(*(word for each in reached for word in self._words[each]))[:8]
