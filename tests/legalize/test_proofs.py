"""A wrong rewrite is refuted, and a right one that differs from it in one step is proved."""

import pytest

from patsel import api
from patsel.legalize import passes
from patsel.legalize.rewriter import joined
from patsel.terms import mask

PLACE = "ptr addrspace(1) %p"


def fitting(context, node):
    return node.arg if node.args[1].constant and context.facts.fits(node.arg, 8) else None


def unrecorded(context, node):
    return (
        node.arg
        if node.args[1].constant and not mask(32) & ~255 & ~context.facts.known(node.arg).zeros
        else None
    )


def storing(change):
    def rewrite(context, node):
        value, pointer = node.args
        if node.memory.align == 1:
            return None
        return context.graph.node("st", "", *change(value, pointer), memory=node.memory._replace(align=1))

    return rewrite


def loading(**changes):
    def rewrite(context, node):
        if node.memory.align == 1:
            return None
        return context.graph.node(
            node.op, "i32", node.arg, memory=node.memory._replace(**{"align": 1, **changes})
        )

    return rewrite


MASKED = "i32 @f(i32 %a) {\n %b = lshr i32 %a, 24\n %r = urem i32 %b, 256\n ret i32 %r"
SUM = "i32 @f(i32 %a, i32 %b) {\n %r = add i32 %a, %b\n ret i32 %r"
CHOICE = "i1 @f(i1 %c, i32 %a, i32 %n) {\n %s = shl i32 %a, %n\n %t = icmp eq i32 %s, 0\n"
CHOICE += " %r = select i1 %c, i1 %t, i1 false\n ret i1 %r"
STORE = f"void @f(i32 %a, {PLACE}) {{\n store i32 %a, {PLACE}\n ret void"
LOAD = f"i32 @f({PLACE}) {{\n %r = load volatile i32, {PLACE}\n ret i32 %r"
FLOAT = "float @f(float %a, float %b) {\n %r = fsub float %a, %b\n ret float %r"


def flagged(context, node):
    return None if node.flags else context.graph.node("add", "i32", *node.args, flags=frozenset({"nuw"}))


# The function, the node, a wrong rewrite of it, and a right one.
CASES = {
    "a wrong value": (SUM, "add", lambda _, n: n.arg | n.args[1], lambda _, n: n.arg - -n.args[1]),
    "a fact that isn't recorded": (MASKED, "urem", unrecorded, fitting),
    "a constant that isn't read": (
        MASKED,
        "urem",
        lambda _, n: n.arg & 255,
        lambda _, n: n.arg & n.args[1].constant - 1,
    ),
    "a new flag": (SUM, "add", flagged, None),
    "poison from the arm that isn't taken": (
        CHOICE,
        "select",
        lambda _, n: n.arg & n.args[1] if n.args[2].constant == 0 else None,
        lambda c, n: n.arg & c.facts.frozen(n.args[1]) if n.args[2].constant == 0 else None,
    ),
    "a division that may trap": (
        SUM,
        "add",
        lambda _, n: n.arg - -n.args[1] ^ n.arg.apply("udiv", n.args[1]) & 0,
        None,
    ),
    "free bits that are relied on": (
        "i32 @f(i16 %a) {\n %r = zext i16 %a to i32\n ret i32 %r",
        "zext",
        lambda _, n: n.arg.resize(32),
        lambda _, n: n.arg.resize(32) & 0xFFFF,
    ),
    "a zero of the other sign": (
        FLOAT,
        "fsub",
        lambda _, n: n.args[1].apply("fneg").apply("fadd", n.arg).apply("fadd", 0),
        lambda _, n: n.args[1].apply("fneg").apply("fadd", n.arg),
    ),
    "another address": (STORE, "st", storing(lambda v, p: (v, p + 4)), storing(lambda v, p: (v, p))),
    "stored poison": (STORE, "st", storing(lambda v, p: (v ^ v.graph.poison("i32") & 0, p)), None),
    "a load that is no longer volatile": (LOAD, "ld", loading(volatile=False), loading()),
    "a load that is now invariant": (LOAD.replace("volatile", ""), "ld", loading(invariant=True), loading()),
    "a load that claims more alignment": (
        LOAD.replace(f"i32, {PLACE}", f"i32, {PLACE}, align 2"),
        "ld",
        lambda c, n: loading(align=4)(c, n) if n.memory.align == 2 else None,
        None,
    ),
}


@pytest.mark.parametrize("name", CASES)
def test_a_rewrite_is_used_only_if_it_is_proved(library, monkeypatch, name):
    text, op, wrong, right = CASES[name]
    usual = passes._ALWAYS

    def select(rewrite):
        monkeypatch.setattr(passes, "_ALWAYS", joined({op: [rewrite]}, usual))
        return library.select(f"define {text}\n}}".encode(), checks=api.Checks(jobs=1))

    with pytest.raises(api.Refused, check=lambda error: isinstance(error, api.InternalError)) as refused:
        select(wrong)
    assert [each.status for each in refused.value.verdicts] == [api.Status.REFUTED]
    assert f"of {op} " in refused.value.verdicts[0].rule.name
    assert not right or not select(right).unproved


def test_a_trusted_rewrite_is_named_and_limits_what_check_says(library):
    selected = library.select(
        api.Expression("(udiv i64:$a, i64:$b)"), check=True, checks=api.Checks(verify=False)
    )
    name = "the rewrite `long_division` of udiv i64"
    assert [(each.rule.name, each.status) for each in selected.unproved] == [(name, "trusted")]
    assert selected.checked.status is api.Status.TRUSTED
    assert "F64Divide is trusted; " in selected.checked.reason and name in selected.checked.reason
