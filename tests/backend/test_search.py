"""The search for forms finds the same whether or not it remembers calls."""

from patsel import api
from patsel.cache import Cache
from patsel.cxx.call_memo import CallMemo
from patsel.cxx.statements import Interpreter
from patsel.semantics.forms.model import encode
from patsel.targets import target_for
from tests.backend.conftest import SELECTOR

HELPERS = """
static bool peel(SDValue In, SDValue &Out, unsigned &Count) {
  if (In.getOpcode() == ISD::XOR && isAllOnesConstant(In.getOperand(1))) {
    ++Count;
    Out = In.getOperand(0);
    peel(Out, Out, Count);
    return true;
  }
  if (In.getOpcode() == ISD::SUB && In.getOperand(0) == In.getOperand(1))
    Out = In.getOperand(2);
  return In.getOpcode() == ISD::ADD && In.getValueSizeInBits() == 32 && peel(In.getOperand(0), Out, Count);
}

static std::pair<SDValue, unsigned> withoutInversion(SDValue In) {
  unsigned Count = 0;
  peel(In, In, Count);
  if (Count)
    return {In, Count & 1};"""


def test_remembered_calls_change_no_form(toy, monkeypatch):
    toy.edit((SELECTOR, "static std::pair<SDValue, unsigned> withoutInversion(SDValue In) {", HELPERS))
    rules, bodies, body = api.load(".").rule_set, [], Interpreter.body
    monkeypatch.setattr(Interpreter, "body", lambda *given: bodies.append(None) or body(*given))

    def search():
        bodies.clear()
        found = target_for(rules, Cache(None)).complex_models.finder.preview("Inverted")
        assert len(found.forms) > 5 and found.stops and found.bound is not None
        return encode(found), len(bodies)

    remembering = search()
    monkeypatch.setattr(CallMemo, "call", lambda _, run, block, type, execute: execute(block, type))
    plain = search()
    assert remembering[0] == plain[0]
    assert remembering[1] < plain[1]
