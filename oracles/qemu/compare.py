"""Compares each instruction's meaning with what qemu does: results, flags, memory and branches."""

import itertools
import math
import random
import re
import signal
import tempfile
from collections.abc import Collection, Iterator, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path

from oracles.qemu import program, values
from oracles.qemu.isa import Isa
from oracles.qemu.model import LANDING, MEMORY, UNDEFINED, WINDOW, WINDOW_ADDRESS, Model, Row
from oracles.qemu.program import Layout, Probe
from patsel.rules.model import Kind, RuleSet, ValueType
from patsel.semantics.values import LABEL, Unsupported
from patsel.targets import target_for
from patsel.terms import mask

_ROWS_PER_PROBE = 4  # At least.


@dataclass
class Comparison:
    """By the name of an instruction."""

    compared: dict[str, int] = field(default_factory=dict)  # How many runs.
    wrong: dict[str, str] = field(default_factory=dict)  # The first difference.
    unchecked: dict[str, str] = field(default_factory=dict)  # Why it didn't run.
    loose: set[str] = field(default_factory=set)  # Its meaning leaves bits of a result open.

    def __ior__(self, other: "Comparison") -> "Comparison":
        for name, count in other.compared.items():
            self.compared[name] = self.compared.get(name, 0) + count
        self.wrong |= other.wrong
        self.loose |= other.loose
        self.unchecked = {
            name: why for name, why in (self.unchecked | other.unchecked).items() if name not in self.compared
        }
        return self


def compare(
    rules: RuleSet, isa: Isa, runs: int = 100, seed: int = 0, only: Collection[str] | None = None
) -> Comparison:
    """Run each instruction that has a meaning on about `runs` sets of values."""
    found, rng = Comparison(), random.Random(seed)
    candidates = []
    for model, template in _models(rules, isa, only, found):
        candidates.append((model, dict(_variants(rng, isa, model, template, runs // _ROWS_PER_PROBE))))
    refused = program.refusals(isa, [text for _, variants in candidates for text in variants])
    planned: list[tuple[Model, Probe, list[tuple[Row, Row]]]] = []
    table = program.DATA
    for model, variants in candidates:
        layout, usable = Layout(model), [text for text in variants if text not in refused]
        why = "it is undefined on all the values that were tried"
        if not usable:
            why = f"the assembler refuses it: {refused[next(iter(variants))]}"
        found.unchecked[model.instruction.name] = why
        for text in usable:
            count = max(_ROWS_PER_PROBE, runs // len(usable))
            given = variants[text] | {LANDING: program.landing(len(planned))}
            if kept := _defined_rows(rng, model, given, range(table, 1 << 31, layout.stride)[:count]):
                probe = Probe(text, layout, table, [row for row, _ in kept])
                planned.append((model, probe, [outputs for _, outputs in kept]))
                table += probe.size
    with tempfile.TemporaryDirectory() as scratch:
        outcomes = program.run(isa, [probe for _, probe, _ in planned], Path(scratch)) if planned else []
    for (model, probe, expected), outcome in zip(planned, outcomes, strict=True):
        _judge(found, model, probe, expected, outcome)
    found |= Comparison()
    return found


def _models(
    rules: RuleSet, isa: Isa, only: Collection[str] | None, found: Comparison
) -> Iterator[tuple[Model, str]]:
    target = target_for(rules)
    for name, meanings in rules.meanings.items():
        for meaning in meanings if only is None or name in only else ():
            if meaning.head.kind is not Kind.INSTRUCTION or meaning.implied or not isa.has(rules, meaning):
                continue
            if not (template := isa.template(rules, rules.instructions[name])):
                found.unchecked[name] = "it has no assembly"
                continue
            try:
                model = Model(target, isa, meaning)
            except Unsupported as error:
                found.wrong[name] = f"its meaning can't be evaluated: {error}"
                continue
            if model.is_uninterpreted:
                found.unchecked[name] = "its meaning is uninterpreted"
            else:
                yield model, template


def _variants(
    rng: random.Random, isa: Isa, model: Model, template: str, most: int
) -> Iterator[tuple[str, Row]]:
    """The instruction's text with several sets of immediates, and their values."""
    texts = {each.name: each.location.text for each in (*model.inputs, *model.outputs) if each.location}
    texts |= {each.name: program.LABEL_TEXT for each in model.inputs if each.type is LABEL}
    choices = {
        each.name: isa.immediates(model.instruction, each.operand)
        for each in model.inputs
        if each.name not in texts
    }
    columns = [[*each] for each in choices.values()]
    if math.prod(map(len, columns)) <= most or len(columns) == 1:
        picked = [*itertools.product(*columns)]
    else:
        picked = [tuple(map(rng.choice, columns)) for _ in range(most)]
    for numbers in picked:
        given = dict(zip(choices, numbers, strict=True))
        yield _filled(template, texts | {name: choices[name][value] for name, value in given.items()}), given


def _filled(template: str, texts: Mapping[str, str]) -> str:
    named = re.sub(r"\$\{([\w.]+)(?::\w+)?\}|\$(\w+)", lambda m: texts.get(m[1] or m[2], m[0]), template)
    return re.sub(r"\{([^{}|]*)\|[^{}]*\}", r"\1", named)  # The first of the assembler's dialects.


def _defined_rows(
    rng: random.Random, model: Model, given: Row, windows: Sequence[int]
) -> list[tuple[Row, tuple[Row, Row]]]:
    """Rows on which the meaning is defined, with its outputs. The nth row's window is at `windows[n]`."""
    kept: list[tuple[Row, tuple[Row, Row]]] = []
    # Only an access depends on the row's place, so other rows can be evaluated in one batch.
    for batch in [1] * len(windows) if model.accesses else [len(windows)]:
        rows = [*filter(None, (_row(rng, model, given, windows[len(kept)]) for _ in range(batch)))]
        kept += (each for each in zip(rows, model.run(rows), strict=True) if not each[1][0][UNDEFINED])
    return kept


def _row(rng: random.Random, model: Model, given: Row, window: int) -> Row | None:
    row, drawn = given | {WINDOW_ADDRESS: window, MEMORY: rng.getrandbits(8 * WINDOW)}, []
    for name, type, location, _ in model.inputs:
        if location and location.values:
            row[name] = rng.choice(location.values)
        elif location:
            drawn.append(values.value(rng, type, drawn))
            row[name] = values.in_register(rng, drawn[-1], type, location.bits)
    if model.address is None:
        return row
    address = row[LANDING]
    for access in model.accesses[:1]:
        offset, bits = 16 + (0 if access.atomic or rng.random() < 0.7 else rng.randrange(8)), 8 * access.size
        held = values.value(rng, ValueType(f"i{bits}", "int", bits), drawn)
        row[MEMORY] = row[MEMORY] & ~(mask(bits) << 8 * offset) | held << 8 * offset
        address = window + offset
    change = model.aim(row, address)
    return None if change is None else row | change


def _judge(
    found: Comparison,
    model: Model,
    probe: Probe,
    expected: Sequence[tuple[Row, Row]],
    outcome: Sequence[Row] | signal.Signals,
) -> None:
    name = model.instruction.name
    found.unchecked.pop(name, None)
    if outcome is signal.SIGILL and not model.branches:  # A stray branch lands on no instruction.
        found.unchecked[name] = "qemu doesn't have it"
        return
    if isinstance(outcome, signal.Signals):
        found.wrong.setdefault(name, f"`{probe.text}` dies of {outcome.name}")
        return
    found.compared[name] = found.compared.get(name, 0) + len(outcome)
    for row, (ours, open_bits), theirs in zip(probe.rows, expected, outcome, strict=True):
        if open_bits[MEMORY] or any(open_bits[each.name] & mask(each.type.bits) for each in model.outputs):
            found.loose.add(name)
        for key, value in theirs.items():
            if (value ^ ours[key]) & ~open_bits[key] and name not in found.wrong:
                inputs = ", ".join(
                    f"{each.name} = {row[each.name]:#x}" for each in model.inputs if each.location
                )
                found.wrong[name] = f"`{probe.text}` on {inputs}: {key} is {value:#x}, not {ours[key]:#x}"
