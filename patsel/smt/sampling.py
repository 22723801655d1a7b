"""Concrete inputs: edge-biased samples, and the shrinking of a counterexample."""

import functools
import random
from collections import defaultdict
from collections.abc import Callable, Iterator, Sequence

from patsel.smt.limits import Inputs
from patsel.terms import TRUE, Op, Program, Term, all_of, mask, postorder
from patsel.terms import variables as variables_of
from patsel.terms.conjunctions import conjuncts
from patsel.terms.floats import FORMATS
from patsel.terms.ieee import Format
from patsel.terms.ops import FLOAT_OPS, FloatParams

_TRIES = 8
_POOL_BITS = 11


def samples(term: Term, variables: Sequence[Term], count: int, guards: Term = TRUE) -> Iterator[Inputs]:
    """Seeded inputs, biased to where bugs are: bit widths, sign changes and the term's own constants."""
    yield {variable.name: 0 for variable in variables}
    rng, parts = random.Random(0), postorder([term])
    constants = [part.value for part in parts if part.is_const and part.width > 1] or [0]
    formats, tests = _formats(parts), _guards_by_variable(guards)
    fitting = {each: [f for f in formats if each.width % f.width == 0] for each in variables}
    for _ in range(count if variables else 0):
        inputs: Inputs = {}
        for variable in variables:
            width, passes = variable.width, tests.get(variable)
            for _ in range(_TRIES):
                if fitting[variable] and rng.random() < 0.75:
                    value = _float_elements(rng, rng.choice(fitting[variable]), width)
                else:
                    value = _edge(rng, width, constants, inputs) & mask(width)
                if not passes or passes(value):
                    break
            inputs[variable.name] = value
        yield inputs
    yield from _plain_floats(parts, variables, formats)


def _plain_floats(
    parts: Sequence[Term], variables: Sequence[Term], formats: Sequence[Format]
) -> Iterator[Inputs]:
    """Floats that the term compares with, and single denormals: where an approximation's value is known."""
    tested = {part.args[1] for part in parts if part.op is Op.EQ and part.args[1].is_const}
    for f in formats:
        sizes = {each.value & ~f.sign for each in tested if each.width in (f.width, f.width - 1)}
        for number in (size | sign for size in sorted(sizes) for sign in (0, f.sign)):
            yield {variable.name: number * (variable.width == f.width) for variable in variables}
        for lone in (variable for variable in variables if variable.width == f.width):
            yield {variable.name: int(variable is lone) for variable in variables}


def _formats(parts: Sequence[Term]) -> list[Format]:
    """The float formats that the terms compute in, or whose infinity they compare a magnitude with."""
    found = {
        Format(part.width, FloatParams.of(part.value).exponent) for part in parts if part.op in FLOAT_OPS
    }
    constants = {(part.width, part.value) for part in parts if part.is_const}
    return [f for f in FORMATS.values() if f in found or (f.width - 1, f.infinity) in constants]


def _guards_by_variable(guards: Term) -> dict[Term, Callable[[int], int]]:
    """The guards on each single variable, for rejection sampling. Few random inputs would pass them all."""
    own: dict[Term, list[Term]] = defaultdict(list)
    for part in conjuncts(guards):
        if len(names := variables_of(part)) == 1:
            own[names[0]].append(part)
    return {variable: _test_of(all_of(parts), variable.name) for variable, parts in own.items()}


@functools.lru_cache(maxsize=1 << 9)
def _test_of(guard: Term, name: str) -> Callable[[int], int]:
    program = Program([guard])
    return functools.lru_cache(maxsize=1 << 9)(lambda value: program.run({name: value})[0])


def _float_elements(rng: random.Random, f: Format, width: int) -> int:
    pool = _edge_floats(f)
    return sum([pool[rng.getrandbits(_POOL_BITS)] << low for low in range(0, width, f.width)])


@functools.cache
def _edge_floats(f: Format) -> list[int]:
    rng = random.Random(0)
    return [_edge_float(rng, f) for _ in range(1 << _POOL_BITS)]


def _edge_float(rng: random.Random, f: Format) -> int:
    """Zeros, denormals, infinities and NaNs; values near 1 and near integers' limits; ties when narrowed."""
    near = [f.bias + rng.randint(-2, 2)] * 3
    limits = f.bias + rng.choice((15, 16, 31, 32, 63, 64, f.fraction, -14, -24, -126)) + rng.randint(-1, 0)
    exponent = rng.choice((0, 0, 1, -1, -1, -2, limits, rng.getrandbits(f.exponent), *near))
    bit = 1 << rng.randrange(f.fraction)
    tie = 1 << max(f.fraction - 1 - rng.choice((7, 10, 23)), 0)
    edges = (0, 0, 0, 1, -1, 1 << (f.fraction - 1), bit, -bit, tie + rng.randint(-1, 1))
    fraction = rng.choice((*edges, rng.getrandbits(f.fraction), rng.getrandbits(f.fraction)))
    return rng.choice((0, f.sign)) | (exponent & mask(f.exponent)) << f.fraction | fraction & mask(f.fraction)


def _edge(rng: random.Random, width: int, constants: Sequence[int], earlier: Inputs) -> int:
    match rng.randrange(10):
        case 0:
            return rng.choice((0, 1, -1))
        case 1:
            return rng.choice((width, 16, 32, 64, 1 << (width - 1))) + rng.randint(-1, 1)
        case 2:
            return rng.randrange(2 * width)
        case 3:
            return (1 << rng.randint(0, width)) - rng.randint(0, 1)
        case 4:
            return -(1 << rng.randrange(width))
        case 5:
            return rng.choice(constants) + rng.randint(-1, 1)
        case 6 if earlier:
            return rng.choice(list(earlier.values()))
        case 7:
            return -1
    return rng.getrandbits(width)


def shrink(inputs: Inputs, still_fails: Callable[[Inputs], bool]) -> Inputs:
    """Lower each input in turn while the rule keeps failing, for a few rounds."""
    for _ in range(4):
        before = inputs
        for name in inputs:
            for step in _STEPS:
                inputs = step(inputs, name, still_fails)
        if inputs == before:
            break
    return inputs


def _replace_whole(inputs: Inputs, name: str, still_fails: Callable[[Inputs], bool]) -> Inputs:
    value = inputs[name]
    powers = (1 << bit for bit in range(3, min(value.bit_length(), 64)))
    smaller = ({**inputs, name: small} for small in (*range(8), *powers) if small < value)
    return next(filter(still_fails, smaller), inputs)


def _clear_bits(inputs: Inputs, name: str, still_fails: Callable[[Inputs], bool]) -> Inputs:
    # Whole runs first, so that a wide vector doesn't cost a try for each bit.
    runs = [(0, inputs[name].bit_length())]
    while runs:
        low, count = runs.pop()
        smaller = {**inputs, name: inputs[name] & ~(mask(count) << low)}
        if smaller[name] == inputs[name] or still_fails(smaller):
            inputs = smaller
        elif count > 1:
            runs += [(low, count // 2), (low + count // 2, count - count // 2)]
    return inputs


_STEPS = (_replace_whole, _clear_bits)
