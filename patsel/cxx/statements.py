"""Execution of C++ statements."""

import functools
from collections.abc import Sequence

from msgspec.structs import replace

from patsel.cxx import operators, users
from patsel.cxx.calls import CallEvaluator, is_modelled
from patsel.cxx.conversions import MAX_LENGTH, coerce, default, zero
from patsel.cxx.functions import Declarator, read_declarator
from patsel.cxx.integers import constant, truth
from patsel.cxx.names import is_constant
from patsel.cxx.run import MAX_STEPS, out_of_steps
from patsel.cxx.syntax import Syntax
from patsel.cxx.values import (
    VOID,
    CxxType,
    CxxValue,
    Int,
    IntType,
    Items,
    Lambda,
    Place,
    Query,
    Template,
    Untranslatable,
    Users,
    merge,
)
from patsel.terms import FALSE, TRUE, Term, any_of

MAX_ITERATIONS = 128
_LOOPS = ("for_statement", "while_statement", "do_statement")


class Interpreter(CallEvaluator):
    def body(self, block: Syntax, result: CxxType) -> CxxValue:
        run, frame = self.run, self.run.frame
        frame.result = result
        self.execute(block)
        returns = frame.returns
        if result == "void" or (result == "auto" and all(value == VOID for _, value in returns)):
            return VOID
        if run.live is not FALSE:
            run.require(FALSE, "falls off the end of a function")
        if not returns:
            if isinstance(result, IntType) or (isinstance(result, Template) and result.name == "optional"):
                return zero(result)
            raise Untranslatable("the C++ returns nothing")
        value = returns.pop()[1]
        for live, earlier in reversed(returns):
            value = merge(live, earlier, value)
        return value

    def execute(self, node: Syntax) -> None:
        run = self.run
        if (live := run.live) is FALSE:
            return
        frame, region, blocks = run.frame, run.region, len(run.frame.variables)
        run.line = node.line
        run.executed.add(node)
        try:
            run.steps += 1
            if run.steps > MAX_STEPS:
                raise out_of_steps()
            self._execute(node)
        except Untranslatable as error:
            if run.search is None or run.asserting:
                raise
            # Only the paths that reach this statement are lost.
            if run.search.fork(live):
                raise run.stop(str(error), crashes=False) from None
            run.live, run.frame, run.region = FALSE, frame, region
        finally:
            if node.kind != "declaration":
                del frame.variables[blocks:]

    def _execute(self, node: Syntax) -> None:
        run, frame = self.run, self.run.frame
        match node.kind:
            case "expression_statement" | "init_statement":
                for child in node.children:
                    self._statement_or_expression(child)
            case "compound_statement":
                frame.open_block()
                for child in node.children:
                    self.execute(child)
            case "if_statement":
                frame.open_block()
                self._if(node)
            case "return_statement":
                value = self.evaluate(node.children[0]) if node.children else VOID
                frame.returns.append((run.live, coerce(frame.result, value)))
                run.live = FALSE
            case "declaration":
                self._declare(node)
            case "break_statement" if frame.broken is not None:
                frame.broken, run.live = frame.broken | run.live, FALSE
            case "continue_statement" if frame.continued is not None:
                frame.continued, run.live = frame.continued | run.live, FALSE
            case "switch_statement":
                frame.open_block()
                self._switch(node)
            case kind if kind in _LOOPS or kind == "for_range_loop":
                frame.open_block()
                self._loop(node)
            case "using_declaration":
                self._using(node)
            case "static_assert_declaration":
                pass
            case _:
                raise node.unsupported()

    def _using(self, node: Syntax) -> None:
        """A name that only `using` makes visible is found without it, if it is unique."""
        frame = self.run.frame
        if (key := self.in_place(node)) in self.memo:
            return
        names = [node.text[5:-1]]
        if node.words[1] == "namespace":
            words = frame.definition.words if frame.definition else []
            triples = zip(words, words[1:], words[2:], strict=False)
            called = {
                name for before, name, after in triples if after == "(" and before not in (".", "->", "::")
            }
            qualified = ("".join((*node.words[2:-1], "::", name)) for name in sorted(called))
            names = [each for each in qualified if self.symbols.functions(each, frame.scope)]
        if any(
            self.symbols.hides(each, frame.scope, is_modelled(each.rpartition("::")[2])) for each in names
        ):
            raise Untranslatable(f"{node.quoted} hides another definition")
        self.memo[key] = None

    def _statement_or_expression(self, node: Syntax) -> None:
        if node.kind in ("declaration", "expression_statement"):
            self.execute(node)
        elif not (node.kind == "update_expression" and self._is_statistic(node["argument"].text)):
            self.evaluate(node)

    def _is_statistic(self, name: str) -> bool:
        """Whether it counts events for `-stats`. To read it stays untranslated."""
        run = self.run
        if run.find(name):
            return False
        declared = run.context.environment.program.sources.lookup("STATISTIC", run.frame.scope.file)
        return any(each.words[2:3] == [name] for each in declared)

    def _declarators(self, node: Syntax) -> list[Declarator]:
        found = []
        for child in node.children:
            if child is node["type"] or child is node.fields.get("value") or child.kind == "type_qualifier":
                continue
            if child.kind == "storage_class_specifier" and is_constant(node.words):
                continue
            if child.kind != "identifier" and not child.kind.endswith("_declarator"):
                raise node.unsupported()
            found.append(self._declarator(node, child))
        return found

    def _declarator(self, node: Syntax, declarator: Syntax) -> Declarator:
        declared = read_declarator(node, declarator)
        return replace(declared, type=self.symbols.type(declared.type, self.run.frame.scope))

    def _declare(self, node: Syntax) -> Place | None:
        run = self.run
        if run.find(node["type"].text):
            raise Untranslatable(f"{node.quoted} has no effect")  # `a * b;` reads as a declaration.
        if (declarators := self.memo.get(key := self.in_place(node))) is None:
            declarators = self.memo[key] = self._declarators(node)
        for declared in declarators:
            # The name is in scope in its own initializer.
            place = run.declare(declared.name, declared.type, None)
            if declared.initial is not None or declared.size is not None:
                initial = self._initial(declared)
                if any(each.text == "static" for each in node.children) and self._may_vary(declared, initial):
                    raise node.unsupported()  # Only the first call would initialize it.
                if type(initial) is Items and type(initial.values[0]) is Lambda:
                    self.store(declared.name, place, initial.values[0])  # It may call itself by this name.
                else:
                    self._bind_all(declared, initial)
            elif declared.type == "auto":
                raise node.unsupported()
            else:
                run.declare(declared.name, declared.type, default(declared.type))
        return run.find(declarators[-1].name) if declarators else None

    def _may_vary(self, declared: Declarator, initial: Place | Items) -> bool:
        """Whether an initializer names a local variable, or asks the subtarget."""
        if isinstance(initial, Place) or (
            declared.initial and any(map(self.run.find, declared.initial.words))
        ):
            return True
        value = initial.values[0]
        return isinstance(value, Query) or (isinstance(value, Int) and not value.term.is_const)

    def _bind_all(self, declared: Declarator, value: Place | Items) -> None:
        """Bind the declared name, and each name of a structured binding to an element of it."""
        self.bind(declared, value, declared.initial.text if declared.initial else "")
        whole = self.run.frame.variables[-1][declared.name]
        for index, name in enumerate(declared.bindings):
            self.run.frame.variables[-1][name] = Place(whole.variable, (*whole.indices, index))

    def _initial(self, declared: Declarator) -> Place | Items:
        type, initial = declared.type, declared.initial
        if isinstance(type, Template) and type.name == "vector":
            if declared.size:
                given = self.run.items(self.evaluate(initial)).values if initial else ()
                if not initial and default(type.arguments[0]) is None:
                    raise Untranslatable(f"the array `{declared.name}` has no initializer")
                missing = self._count(declared.size) - len(given)
                return Items((Items((*given, *(zero(type.arguments[0]) for _ in range(missing)))),))
            if initial and declared.is_direct and not type.is_view:
                return Items((self._new_vector(type, initial.children or (initial,)),))
        assert initial
        if initial.kind == "argument_list":
            if len(initial.children) > 1 and isinstance(type, Template) and type.is_view:
                raise Untranslatable("no model of this constructor of an `ArrayRef`")
            if len(initial.children) != 1:
                return Items((Items(tuple(self.operands(*initial.children))),))
            initial = initial.children[0]
        elif initial.kind == "initializer_list" and type == "auto" and len(initial.children) == 1:
            initial = initial.children[0]
        return self._argument(initial)

    def _count(self, node: Syntax) -> int:
        count = constant(self.evaluate(node), "the size of a list")
        if not 0 <= count <= MAX_LENGTH:
            raise Untranslatable(f"a list of {count} elements")
        return count

    def _new_vector(self, type: Template, arguments: Sequence[Syntax]) -> CxxValue:
        first, *rest = arguments
        if len(rest) == 1 and first.text.endswith(".begin()") and rest[0].text == f"{first.text[:-7]}end()":
            return self.evaluate(first["function"]["argument"])
        if not rest and isinstance(copied := self.repeatable(first), Items):
            return copied
        if len(rest) > 1:
            raise Untranslatable("no model of this constructor of a vector")
        return Items((self.evaluate(rest[0]) if rest else zero(type.arguments[0]),) * self._count(first))

    def _condition(self, clause: Syntax) -> CxxValue:
        if clause.kind != "condition_clause":
            return self.evaluate(clause)
        if "initializer" in clause.fields:
            self.execute(clause["initializer"])
        if clause["value"].kind != "declaration":
            return self.evaluate(clause["value"])
        place = self._declare(clause["value"])
        if place is None:
            raise clause.unsupported()
        return self.run.read(clause.text, place)

    def _branch(self, live: Term, *nodes: Syntax) -> Term:
        """Execute statements under the path condition `live`, and return the path condition at their end."""
        run, region = self.run, self.run.region
        run.live = live
        if live is FALSE or not nodes:
            return live
        run.region = object()
        run.frame.open_block()
        for node in nodes:
            self.execute(node)
        run.frame.variables.pop()
        run.region = region
        return run.live

    def _if(self, node: Syntax) -> None:
        run = self.run
        condition = truth(self._condition(node["condition"]))
        otherwise = node["alternative"].children[:1] if "alternative" in node.fields else ()
        if run.search and condition is not FALSE and not run.asserting:
            run.line = node.line
            run.branches.append((run.site(_condition_text(node)), run.live & condition))
        if condition.is_const:
            for taken in [node["consequence"]] if condition is TRUE else otherwise:
                self.execute(taken)
            return
        live = run.live
        entries = live & condition, live & ~condition
        ends = self._branch(entries[0], node["consequence"]), self._branch(entries[1], *otherwise)
        run.live = live if ends == entries else ends[0] | ends[1]

    def _switch(self, node: Syntax) -> None:
        run, frame = self.run, self.run.frame
        subject = self._condition(node["condition"])
        cases = _cases(node)
        tests = {
            case: truth(operators.binary(run, "==", subject, self.evaluate(case["value"])))
            for case in cases
            if "value" in case.fields
        }
        live, unmatched = run.live, ~any_of(tests.values())
        outer, frame.broken, falling = frame.broken, FALSE, FALSE
        try:
            for case, statements in cases.items():
                falling = self._branch(falling | (live & tests.get(case, unmatched)), *statements)
            skipped = live & unmatched if len(tests) == len(cases) else FALSE
            run.live = falling | frame.broken | skipped
        finally:
            frame.broken = outer

    def _loop(self, node: Syntax) -> None:
        """Unroll a loop until its path condition is false."""
        run, frame = self.run, self.run.frame
        outer, region = (frame.broken, frame.continued), run.region
        run.region, frame.broken = object(), FALSE
        try:
            if "initializer" in node.fields:
                self._statement_or_expression(node["initializer"])
            listed = self._argument(node["right"]) if node.kind == "for_range_loop" else None
            if isinstance(listed, Items) and isinstance(listed.values[0], Users):
                for ends, statement in users.exits(run, listed.values[0], node):
                    live = run.live
                    self._branch(live & ends, statement)
                    run.live = live & ~ends
                return
            size = len(self._elements(node, listed)) if listed else 0
            for iteration in range(MAX_ITERATIONS + 1):
                if listed and len(self._elements(node, listed)) != size:
                    raise Untranslatable("changes the size of a list in a loop over it")
                continues = self._next(node, iteration, listed)
                frame.broken, frame.continued = frame.broken | (run.live & ~continues), FALSE
                run.live = self._branch(run.live & continues, node["body"]) | frame.continued
                if run.live is FALSE:
                    run.live = frame.broken
                    return
                if "update" in node.fields:
                    self.evaluate(node["update"])
        finally:
            (frame.broken, frame.continued), run.region = outer, region
        raise Untranslatable(f"a loop that isn't seen to end within {MAX_ITERATIONS} rounds")

    def _elements(self, loop: Syntax, listed: Place | Items) -> Sequence[CxxValue]:
        whole = listed.values[0] if isinstance(listed, Items) else self.run.read(loop["right"].text, listed)
        return self.run.items(whole).values

    def _next(self, loop: Syntax, iteration: int, listed: Place | Items | None) -> Term:
        """Whether the loop goes on. A loop over a list gets its variable for this round."""
        run = self.run
        if listed is not None:
            if iteration >= len(values := self._elements(loop, listed)):
                return FALSE
            if isinstance(listed, Items):
                element: Place | Items = Items((run.pick(values[iteration]),))
            else:
                element = Place(listed.variable, (*listed.indices, iteration))
            if (declared := self.memo.get(key := self.in_place(loop))) is None:
                declared = self.memo[key] = self._declarator(loop, loop["declarator"])
            self._bind_all(declared, element)
        elif "condition" in loop.fields and (iteration or loop.kind != "do_statement"):
            return truth(self._condition(loop["condition"]))
        return TRUE


@functools.lru_cache(maxsize=1024)
def _condition_text(statement: Syntax) -> str:
    return statement["condition"]["value"].quoted


@functools.lru_cache(maxsize=1024)
def _cases(switch: Syntax) -> dict[Syntax, list[Syntax]]:
    """Each label, with the statements up to the next."""
    cases = [each for each in switch["body"].children if each.kind != "using_declaration"]
    if any(case.kind != "case_statement" for case in cases):
        raise switch.unsupported()
    # A label inside a nested block could be jumped to even where the block's start can't be reached.
    if _labels(switch["body"]) != len(cases):
        raise Untranslatable("a `case` label inside a nested statement")
    if any(child.kind == "declaration" for case in cases[:-1] for child in case.children):
        raise Untranslatable("a declaration that later cases can see; put it in braces")
    return {case: [each for each in case.children if each is not case.fields.get("value")] for case in cases}


def _labels(node: Syntax) -> int:
    inner = sum(_labels(child) for child in node.children if child.kind != "switch_statement")
    return inner + (node.kind == "case_statement")
