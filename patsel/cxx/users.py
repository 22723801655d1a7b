"""Tests of a matched node's users, which a ComplexPattern makes to see whether folding the node pays.

No form says what its users are, so such a test may go either way. That covers the C++ only if the test can do
nothing else: it may name no variable from outside, and return only constants.
"""

import zlib
from collections.abc import Iterator

from patsel.cxx import nodes
from patsel.cxx.facts import OF_USERS, Ask
from patsel.cxx.run import Run
from patsel.cxx.syntax import Syntax
from patsel.cxx.values import Untranslatable, Users
from patsel.terms import Term


def exits(run: Run, users: Users, loop: Syntax) -> Iterator[tuple[Term, Syntax]]:
    """Each `return` in a loop over the users, with the condition under which the loop ends there."""
    _check(run, loop["body"])
    for number, statement in enumerate(_returns(loop["body"])):
        if statement.words[1:] not in (("true", ";"), ("false", ";")):
            raise Untranslatable("returns what it computes from a node's users")
        yield _outcome(users, loop, number), statement


def quantified(run: Run, users: Users, call: Syntax) -> Term:
    """`all_of`, `any_of` or `none_of`."""
    test = call["arguments"].children[1]
    if test.kind != "lambda_expression":
        raise Untranslatable("tests a node's users with something other than a lambda")
    _check(run, test["body"])
    return _outcome(users, call, 0)


def _check(run: Run, body: Syntax) -> None:
    if run.search is None:
        raise Untranslatable("looks at a node's users")
    if name := next((each for each in body.words if run.find(each) or each == "goto"), None):
        raise Untranslatable(f"uses `{name}` while it looks at a node's users")


def _returns(node: Syntax) -> Iterator[Syntax]:
    if node.kind == "return_statement":
        yield node
    elif node.kind != "lambda_expression":
        for child in node.children:
            yield from _returns(child)


def _outcome(users: Users, test: Syntax, number: int) -> Term:
    name = zlib.crc32(test.text.encode(errors="replace"))
    return nodes.ask(users.value, Ask.PROPERTY, f"{OF_USERS} {name:08x}.{number}{users.register}")
