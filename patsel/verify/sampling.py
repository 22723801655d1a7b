"""Concrete inputs: edge-biased samples, and the shrinking of a counterexample."""

import random
from collections.abc import Callable, Iterator, Sequence

from patsel.terms import Term, mask, postorder

Inputs = dict[str, int]


def samples(term: Term, variables: Sequence[Term], count: int) -> Iterator[Inputs]:
    """Bugs sit at widths, signs and the rule's own constants, which uniform values all but never hit."""
    rng = random.Random(0)
    constants = [part.value for part in postorder([term]) if part.is_const and part.width > 1] or [0]
    yield {variable.name: 0 for variable in variables}
    for _ in range(count if variables else 0):
        inputs: Inputs = {}
        for variable in variables:
            inputs[variable.name] = _edge(rng, variable.width, constants, inputs) & mask(variable.width)
        yield inputs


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
