"""A remembered call has the effects of an executed one."""

import pytest

from patsel.cxx.call_memo import CallMemo
from patsel.cxx.environment import Environment, SnippetContext
from patsel.cxx.names import INT64
from patsel.cxx.questions import QuestionLog
from patsel.cxx.run import MAX_STEPS, Frame, Run, Stopped
from patsel.cxx.statements import Interpreter
from patsel.cxx.syntax import parse_body
from patsel.cxx.values import Int, Untranslatable
from patsel.terms import var
from tests.cxx.test_constructs import FUNCTIONS, LAMBDAS, REFERENCES

MORE = """
int picked(bool c) { SmallVector<int> v = {1}; if (c) v.push_back(2); return v.size(); }
int twice(int &a) { return ++a; }
"""
SNIPPETS = [
    *REFERENCES,
    *LAMBDAS,
    "return picked(x) + picked(y) + picked(x);",
    "int a = 1; twice(a); a = 1; if (x) twice(a); return a;",
    "int a = 1; twice(a); a = 1; return twice(a) + a;",
    "int a = 1; twice(a); a = 1; assert(twice(a)); return a;",
    "int n = 0; for (int i = 0; i < 100; ++i) for (int j = 0; j < 100; ++j) n += picked(x); return n;",
]


class Answers:
    def __init__(self, bits):
        self.bits, self.asked = bits, []

    def fork(self, condition, given):
        self.asked.append(condition)
        return condition.value == 1 if condition.is_const else bool(self.bits >> len(self.asked) % 2 & 1)


def outcome(context, code, bits, log, calls):
    log.start(answers := Answers(bits))
    run = Run(context, log, calls)
    run.steps = MAX_STEPS - 1000
    run.frame = Frame(run.frame.scope, None, run.frame, None)
    for name in "xyz":
        run.declare(name, INT64, Int(var(name, 64), INT64))
    try:
        result = Interpreter(run).body(parse_body(code), INT64)
    except (Stopped, Untranslatable) as error:
        result = str(error)
    return result, run.defined, run.steps, run.branches, run.executed, [*run.entered], answers.asked


@pytest.fixture(scope="module")
def context():
    return SnippetContext(Environment(functions=FUNCTIONS + MORE), {}, {})


def test_every_effect_is_repeated(context):
    log = QuestionLog()
    calls = CallMemo(log)
    for code in SNIPPETS:
        for bits in (0, 1, 2, 3, 0):
            assert outcome(context, code, bits, log, calls) == outcome(context, code, bits, log, None), code
    size = calls.size
    outcome(context, "return picked(x);", 3, log, calls)
    assert calls.size == size > len(REFERENCES)
