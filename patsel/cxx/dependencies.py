"""Which definitions a piece of C++ may use, judged by its words alone, and whether they were edited."""

import functools
import os
import re
from collections.abc import Collection, Iterable, Iterator, Sequence

from patsel.cache import digest
from patsel.cxx.definitions import Definition, Sort
from patsel.cxx.lexical import without_comments
from patsel.cxx.names import is_constant
from patsel.cxx.program import Program, Scope
from patsel.cxx.syntax import declared_names

_NOT_LOCAL = (".", "->", "::")
_SMALL = re.compile(r"\s*(-?\d{1,9}|0x[\da-fA-F]{1,7}|\(?1[uU]?\s*<<\s*([12]?\d|30)\)?)\s*")
_INCLUDE = re.compile(r'#\s*include\s*"([^"]+)"')


class Dependencies:
    def __init__(self, program: Program) -> None:
        self._program = program
        self._used_by = functools.cache(self._find_used)
        self._wide = functools.cache(self._find_wide)
        self._whole = functools.cache(self._whole_file)

    def named(self, name: str) -> list[Definition]:
        """The definitions of a function that a snippet or a ComplexPattern names, or that a method has."""
        return list(dict.fromkeys(self.mentioned([name, ".", name])))

    def mentioned(self, words: Sequence[str], scope: Scope | None = None) -> Iterator[Definition]:
        program = self._program
        scope = scope or program.home
        for index, word in enumerate(words):
            if not (word.isidentifier() and (found := program.sources.lookup(word, scope.file))):
                continue
            start = index
            while start > 1 and words[start - 1] == "::" and words[start - 2].isidentifier():
                start -= 2
            if start and words[start - 1] in (".", "->"):
                found = [each for each in found if each.scope and self._is_reachable(each.scope[-1])]
            else:
                written = (*(each for each in words[start:index:2] if each != "llvm"), word)
                found = [*(program.find(written, scope) or program.find(written, scope, True))]
                found += self._overriding(found[0]) if found else ()
                if start == index and "(" in words[index + 1 : index + 2]:
                    found += program.by_arguments(word, scope)
            found += program.macros(word, scope)
            # A constructor runs before selection, and a class's head is all that a mention of it needs.
            yield from (each for each in found if each.scope[-1:] != (each.name,))

    def _overriding(self, member: Definition) -> Sequence[Definition]:
        """What a call of this method runs, if it is virtual."""
        owner = self._program.object_of(member.scope[-1]) if member.scope else None
        return self._program.members(owner.cxx_class, member.name) if owner else ()

    def _is_reachable(self, cxx_class: str) -> bool:
        """Whether C++ that runs during selection can have an object of this class."""
        program = self._program
        return bool(program.object_of(cxx_class)) or "MachineFunctionInfo" in program.lineage(cxx_class)

    def _find_used(self, definition: Definition) -> list[Definition]:
        words = [*definition.words]
        if definition.sort is Sort.ENUM:  # Each enumerator is a definition of its own.
            words = words[: words.index("{")]
        if definition.name in words:  # Its head doesn't mention its namesakes.
            words[words.index(definition.name)] = ""
        used = [*self.mentioned(words, self._program.scope_of(definition))]
        used += self._declared_later(definition, used)
        operators = self._program.operators(definition.enum) if definition.enum else ()
        members = self._members(definition) if definition.sort is Sort.CLASS else ()
        return list(
            dict.fromkeys(
                (*used, *operators, *members, *self._widening(definition), *self._included(definition))
            )
        )

    def _declared_later(self, caller: Definition, used: Sequence[Definition]) -> list[Definition]:
        """A mark for each overload that the caller can't see, so that moving one counts as an edit."""
        functions = [each for each in used if each.sort is Sort.FUNCTION]
        later = [each for each in functions if not self._program.is_declared_by(each, caller)]
        return [
            Definition(Sort.MACRO, (), each.name, f"{each.name} comes later")
            for each in dict.fromkeys(later)
            if each.file == caller.file and any(other.name == each.name for other in {*functions} - {each})
        ]

    def _members(self, head: Definition) -> Sequence[Definition]:
        """All those of a class whose objects the C++ may make, since words don't show which it calls."""
        program = self._program
        if self._is_reachable(head.name) or not all(
            map(program.definition_of, program.lineage(head.name)[1:])
        ):
            return program.plain_members(head)
        file = program.scope_of(head).file
        found = (
            each for member in program.declared_in(head) for each in program.sources.lookup(member.name, file)
        )
        return [each for each in found if each.scope[-1:] == (head.name,)]

    def _widening(self, definition: Definition) -> list[Definition]:
        """What decides the type of an enum or an enumerator. The first of those leads to the others."""
        enum = definition if definition.sort is Sort.ENUM else definition.enum
        wide = self._wide(enum) if enum and not enum.value else []
        return wide if definition in wide[:1] else wide[:1]

    def _find_wide(self, enum: Definition) -> list[Definition]:
        """The enumerators that may not fit an `int`."""
        siblings = self._program.enumerators(enum)
        names = {each.name for each in siblings}
        return [
            each
            for each in siblings
            if not (_SMALL.fullmatch(each.value) or each.value.strip().removesuffix(" + 1") in names)
        ]

    def _included(self, definition: Definition) -> Iterator[Definition]:
        """The files that are included in the middle of a definition, such as the rows of a table."""
        sources = self._program.sources
        for name in _INCLUDE.findall(definition.text):
            if (path := sources.resolve(name, definition.file)) is not None:
                yield self._whole(path)

    def _whole_file(self, path: str) -> Definition:
        text = without_comments(self._program.sources.read(path))
        return Definition(Sort.MACRO, (), os.path.basename(path), text, path)

    def reach(self, start: Iterable[Definition]) -> list[Definition]:
        """These definitions and all that they may use, directly or through others, nearest first."""
        reached = dict.fromkeys(start)
        waiting = list(reached)
        for definition in waiting:
            new = [each for each in self._used_by(definition) if each not in reached]
            waiting += new
            reached |= dict.fromkeys(new)
        return waiting


def exact_digest(definitions: Iterable[Definition]) -> str:
    return digest(
        *(f"{each.file}:{each.line}:{each.qualified}:{each.text}:{each.conditions}" for each in definitions)
    )


def first_edit(now: Sequence[Definition], then: Sequence[Definition]) -> str:
    """The name of the first definition that differs by more than names, comments and spacing, or ""."""
    if [each.words for each in now] == [each.words for each in then]:
        return ""
    ours, theirs = _renamed(now), _renamed(then)
    if ours == theirs:
        return ""
    # A new definition shifts the numbers of later names, so look for an edit by the real names first.
    for own, other in ((now, then), (then, now)):
        known = {(each.qualified, *_renamed([each], False)) for each in other}
        if edited := next(
            (each for each in own if (each.qualified, *_renamed([each], False)) not in known), None
        ):
            return edited.name
    return (now or then)[0].name


def _is_known_by_name(definition: Definition, functions: Collection[str]) -> bool:
    """Whether its text doesn't say what it is: a field, an option, an opcode, or a function with no body."""
    if definition.sort is Sort.VARIABLE:
        return not (is_constant(definition.words) and {"=", "{"}.intersection(definition.words))
    if definition.sort is Sort.PROTOTYPE:
        return definition.name not in functions
    return "ISD::" in definition.qualified


def _renamed(definitions: Sequence[Definition], globally: bool = True) -> list[tuple[object, ...]]:
    """Each definition's words, with numbers for its local names, and if `globally` for the defined ones."""
    numbered = enumerate(definitions) if globally else ()
    names: dict[str, object] = {each.name: ("global", number) for number, each in numbered}
    functions = {each.name for each in definitions if each.sort is Sort.FUNCTION}
    names |= {each.name: each.name for each in definitions if _is_known_by_name(each, functions)}
    found: list[tuple[object, ...]] = []
    for each in definitions:
        local = declared_names(each.text) if each.sort in (Sort.FUNCTION, Sort.PROTOTYPE) else ()
        numbers = {name: ("local", number) for number, name in enumerate(local) if name not in names}
        pairs = zip(("", *each.words), each.words, strict=False)
        found.append(
            tuple(
                (before not in _NOT_LOCAL and numbers.get(word)) or names.get(word, word)
                for before, word in pairs
            )
        )
    return found
