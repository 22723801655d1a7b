"""Random C++ programs that branch, loop and share variables, and that have no undefined behaviour."""

import itertools
import random

from oracles.gxx import Case

TYPES = ("bool", "int8_t", "uint8_t", "int16_t", "unsigned", "int64_t", "uint64_t")
FUNCTIONS = """
bool mix(unsigned &Out, const unsigned &In, uint8_t By) {
  if (By & 1) return false;
  Out += By;
  if (In & 2) { Out ^= In >> 1; return true; }
  return Out & 4;
}
std::optional<uint8_t> halved(unsigned V, unsigned *Rest) {
  if (V & 1) return std::nullopt;
  *Rest ^= V >> 9;
  return V >> 1;
}
"""


class _Writer:
    def __init__(self, rng):
        self.rng = rng
        self.names = (f"v{number}" for number in itertools.count())

    def value(self, scope, depth=2):
        """An `unsigned` expression with no effects."""
        if not depth:
            leaves = [*scope, *scope, f"list[{self.rng.choice([*scope])} & 1]", str(self.rng.randrange(9))]
            return f"unsigned({self.rng.choice(leaves)})"
        a, b = (self.value(scope, self.rng.randrange(depth)) for _ in range(2))
        return self.rng.choice(
            [f"({a} {op} {b})" for op in "+-^&"] + [f"({a} & 1 ? {b} : 3u)", f"({a} >> 1)"]
        )

    def test(self, scope):
        a, b = self.value(scope, 1), self.value(scope, 1)
        first, second = (self.rng.choice(self.words(scope)) for _ in range(2))
        return self.rng.choice(
            [f"{a} & 2", f"{a} < {b}", f"({a} & 3) == 1", f"{a} & 1 && mix({first}, {second}, {b})"]
        )

    def words(self, scope):
        """What a reference to `unsigned` can bind."""
        return [name for name, type in scope.items() if type == "unsigned"] + ["list[0]", "list[1]"]

    def block(self, scope, depth, exits):
        """`scope` has the type of each variable, and `exits` the statements that may leave the block."""
        scope = dict(scope)
        return (
            "{ "
            + " ".join(
                self.statement(scope, depth, exits) for _ in range(self.rng.randint(1, 2 if depth else 3))
            )
            + " }"
        )

    def statement(self, scope, depth, exits):
        if depth and self.rng.random() < 0.6:
            return self.compound(scope, depth - 1, exits)
        rng, name, value, word = (
            self.rng,
            next(self.names),
            self.value(scope),
            self.rng.choice(self.words(scope)),
        )
        target = rng.choice([name for name, type in scope.items() if type != "counter"])
        match rng.randrange(8):
            case 0:
                scope[name] = rng.choice(TYPES)
                return f"{scope[name]} {name} = {value};"
            case 1:
                scope[name] = "unsigned"
                return f"auto &{name} = {word};"
            case 2:
                return f"std::tie({target}, {word}) = std::make_pair({value}, {self.value(scope, 0)});"
            case 3:
                return f"{target} = {rng.randrange(4)};"
            case 4 | 5:
                return f"if ({self.test(scope)}) {rng.choice(exits).format(value)}"
        return rng.choice([f"{target} ^= {value};", f"{word} += {value};"])

    def compound(self, scope, depth, exits):
        rng, name, test, value = self.rng, next(self.names), self.test(scope), self.value(scope)
        looped = (scope | {name: "counter"}, depth, [exits[0], "break;", "continue;"])
        word = rng.choice(self.words(scope))
        match rng.randrange(9):
            case 0:
                return f"for (int {name} = 0; {name} < 2; ++{name}) {self.block(*looped)}"
            case 1:
                # Under nested branches, patsel may lose sight of a counter that outlives its loop.
                body = self.block(looped[0], 0, looped[2])
                return f"{{ int {name} = 0; while ({name}++ < 2) {body} {word} += {name}; }}"
            case 2:
                return f"for (uint8_t {name} : list) {self.block(*looped)}"
            case 3:
                labels = rng.sample(["case 0:", "case 1:", "case 3:", "default:"], 3)
                arms = (f"{label} {self.block(scope, depth, [*exits, 'break;'])}" for label in labels)
                body = " ".join(arm + rng.choice(["", " break;"]) for arm in arms)
                return f"switch ({value} & 3) {{ {body} }}"
            case 4:
                body = self.block(scope, depth, exits[:1])
                made = f"auto {name} = [&]() -> unsigned {{ {body} return 1; }};"
                copied = f"auto {name}c = [=] {{ return {value}; }};"
                return f"{made} {copied} if ({test}) {word} += {name}(); {word} ^= {name}c();"
            case 5:
                body = self.block(scope, depth, exits)
                return f"if (auto {name} = halved({value}, &{word})) {{ {word} += *{name}; {body} }}"
        arms = [self.block(scope, depth, exits) for _ in range(rng.randint(1, 2))]
        return f"if ({test}) {' else '.join(arms)}"


def cases(count, seed):
    rng = random.Random(seed)
    scope = {"a": "unsigned", "b": "unsigned", "c": "int8_t"}
    head = "unsigned a = x, b = y, list[2] = {5, b >> 2}; int8_t c = z;"
    tail = "return a + 3 * b + 5u * c + 7 * list[0] + 11 * list[1];"
    found = []
    for _ in range(count):
        writer = _Writer(rng)
        body = " ".join(writer.compound(scope, 2, ["return {};"]) for _ in range(2))
        inputs = [tuple(rng.getrandbits(rng.choice((3, 12, 64))) for _ in "xyz") for _ in range(24)]
        found.append(Case(f"{head} {body} {tail}", inputs))
    return found
