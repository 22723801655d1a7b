"""Reproducers as lit tests for a bug report."""

import re
import textwrap
from collections.abc import Iterator, Sequence

from patsel.report import lit
from patsel.report.verdicts import headline
from patsel.reproduce.driver import Reproducer
from patsel.reproduce.function import NAME
from patsel.reproduce.listing import Listing
from patsel.semantics.context import WIRING_ONLY

# LLVM's lit obeys these anywhere in a file, so a rule's name could otherwise make it run a command.
_DIRECTIVES = re.compile(r"(RUN|XFAIL|REQUIRES|UNSUPPORTED|ALLOW_RETRIES|DEFINE|END)(?=[:.])")
_CHECKS = re.compile(rf"(?<![\w-])({'|'.join(lit.PREFIXES)})(?=[-_:{{])")  # And FileCheck these.
_WIDTH = 108
_OF_RULE = "Expected", "The rule's instructions give", "the rule's instructions"
_OF_FORM = "The matched value is", "The outputs stand for", "the outputs"


def names(reproducers: Sequence[Reproducer]) -> list[str]:
    """A safe file name for each reproducer, distinct even on a case-insensitive file system."""
    found: dict[str, str] = {}
    for each in reproducers:
        rule, suffix = each.verdict.rule, "mir" if each.is_mir else "ll"
        stem = re.sub(r"[^A-Za-z0-9_]+", "-", rule.name.replace(".td:", "-")).strip("-")[:80] or "rule"
        name, count = f"{stem}-{rule.id}.{suffix}", 1
        while name.lower() in found:
            count += 1
            name = f"{stem}-{rule.id}-{count}.{suffix}"
        found[name.lower()] = name
    return [*found.values()]


def _inert(text: str) -> str:
    """Text that stays on its line, and that neither lit nor FileCheck obeys."""
    plain = "".join(character if character.isprintable() else " " for character in text)
    return _CHECKS.sub(r"\1 ", _DIRECTIVES.sub(r"\1 ", plain))


def as_text(reproducer: Reproducer) -> str:
    def comments(*lines: str) -> str:
        return "".join(f"{'#' if reproducer.is_mir else ';'} {line}".rstrip() + "\n" for line in lines)

    header = [*map(_inert, _header(reproducer))]
    if not reproducer.module:
        return comments(*header)
    checks = comments(*textwrap.wrap(lit.purpose(reproducer), _WIDTH), *lit.check_lines(reproducer))
    return "\n".join([comments(*lit.run_lines(reproducer), "", *header), checks, reproducer.module])


def summary(reproducer: Reproducer) -> str:
    if not reproducer.module:
        return f"has no function: {reproducer.notes[0]}"
    found = [f"llc {reproducer.probe.message}"] if reproducer.probe else []
    # A form's first note only says where it is.
    found += ["see its notes"] if reproducer.notes[reproducer.is_form :] else ()
    return "; ".join(found)


def _header(reproducer: Reproducer) -> Iterator[str]:
    verdict = reproducer.verdict
    rule, found = verdict.rule, verdict.counterexample
    expected, given, result = _OF_FORM if reproducer.is_form else _OF_RULE
    yield f"patsel refutes {headline(verdict)}"
    yield f"  defined at {rule.span}"
    yield from (f"  instantiated at {span}" for span in rule.instantiated_at)
    yield from (f"     {rule.source}", f"  => {rule.result}")
    yield from [f"  hint: {verdict.hint}"] if verdict.hint else ()
    yield ""
    if not reproducer.module:
        yield f"There is no function here: {reproducer.notes[0]}."
    elif reproducer.is_mir:
        yield "Inputs, which the function loads:"
    if reproducer.is_mir or not reproducer.module:
        yield from (f"  ${name} = {value}" for name, value in found.inputs.items()) if found else ()
    else:
        arguments = ", ".join(f"{each.operand.type} {each.value}" for each in reproducer.parameters)
        yield f"Inputs: @{NAME}({arguments})"
        yield from (f"  {each.operand.text} = {each.shown}" for each in reproducer.parameters)
    if found:
        yield from (f"  with {name} = {value}" for name, value in found.state.items())
        for title, value, effects in (
            (expected, found.with_decimal("source", found.source), found.source_effects),
            (given, found.with_decimal("result", found.result), found.result_effects),
        ):
            yield f"{title}: {value or 'no value'}"
            yield from (f"  {effect}" for effect in effects)
        if found.difference and (
            found.source_effects
            or found.source == found.result
            or not found.difference.result.startswith("gives")
        ):
            yield from textwrap.wrap(f"What differs: {found.difference}.", _WIDTH, subsequent_indent="  ")
    notes = [*reproducer.notes] if reproducer.module else []
    if reproducer.is_nondeterministic:
        notes.append(f"The source may allow other results too, but not that of {result}.")
    if WIRING_ONLY in verdict.assumptions:
        notes.append(
            "An operation here is uninterpreted, so what it yields is made up, and these inputs may not show"
            " the fault. What is wrong is which operands reach it."
        )
    notes += [f"The llc that was tried {reproducer.probe.message}."] if reproducer.probe else ()
    yield from [""] if notes else ()
    for note in notes:
        yield from textwrap.wrap(note, _WIDTH, subsequent_indent="  ")
    yield from _assembly(reproducer.listing, reproducer.is_confirmed) if reproducer.listing else ()


def _assembly(listing: Listing, is_wrong: bool) -> Iterator[str]:
    yield ""
    yield f"llc ({listing.version}) {listing.failure or 'emits:'}"
    width = max((len(listing.lines[index]) for index in listing.marked), default=0)
    mark = "wrong" if is_wrong else "as in the rule"
    for index, line in enumerate(listing.lines):
        indent = "  " if line.endswith(":") else "    "
        yield indent + (f"{line:{width}}  <-- {mark}" if index in listing.marked else line)
