"""Execution of C++ statements."""

from msgspec import Struct

from patsel.cxx import operators
from patsel.cxx.calls import CallEvaluator
from patsel.cxx.functions import read_declarator
from patsel.cxx.integers import number, truth
from patsel.cxx.run import Run
from patsel.cxx.syntax import Syntax
from patsel.cxx.values import VOID, CxxValue, Int, IntType, Query, Untranslatable, merge
from patsel.terms import FALSE, TRUE, Term, any_of

MAX_ITERATIONS = 128


class _Exits(Struct):
    """The paths that have left the innermost function, loop or switch."""

    result: IntType | str
    returns: list[tuple[Term, CxxValue]] = []
    broken: Term | None = None
    continued: Term | None = None


class Interpreter(CallEvaluator):
    def __init__(self, run: Run) -> None:
        super().__init__(run)
        self._exits = _Exits("void")

    def body(self, block: Syntax, result: IntType | str) -> CxxValue:
        outer, self._exits = self._exits, _Exits(result)
        self.execute(block)
        returns, self._exits = self._exits.returns, outer
        if result == "void":
            return VOID
        self.run.require(FALSE)  # For the paths that fall off the end.
        if not returns:
            if isinstance(result, IntType):
                return number(0, result)
            raise Untranslatable("the C++ returns nothing")
        value = returns.pop()[1]
        for live, earlier in reversed(returns):
            value = merge(live, earlier, value)
        return value

    def execute(self, node: Syntax) -> None:
        run, exits = self.run, self._exits
        run.step()
        if run.live is FALSE:
            return
        match node.kind:
            case "compound_statement":
                with run.scope():
                    for child in node.children:
                        self.execute(child)
            case "expression_statement" | "init_statement":
                for child in node.children:
                    self._statement_or_expression(child)
            case "declaration":
                self._declare(node)
            case "return_statement":
                value = self.evaluate(node.children[0]) if node.children else VOID
                exits.returns.append((run.live, operators.coerce(exits.result, value)))
                run.live = FALSE
            case "break_statement" if exits.broken is not None:
                exits.broken, run.live = exits.broken | run.live, FALSE
            case "continue_statement" if exits.continued is not None:
                exits.continued, run.live = exits.continued | run.live, FALSE
            case "if_statement":
                with run.scope():
                    self._if(node)
            case "switch_statement":
                with run.scope():
                    self._switch(node)
            case "for_statement" | "while_statement" | "do_statement":
                with run.scope(run.live):
                    self._loop(node)
            case _:
                raise node.unsupported()

    def _statement_or_expression(self, node: Syntax) -> None:
        if node.kind in ("declaration", "expression_statement"):
            self.execute(node)
        else:
            self.evaluate(node)

    def _declare(self, node: Syntax) -> CxxValue | None:
        if self.run.find(node["type"].text):
            raise Untranslatable(f"{node.quoted} has no effect")  # `a * b;` reads as a declaration.
        value = None
        for child in node.children:
            if child is node["type"] or child is node.fields.get("value") or child.kind == "type_qualifier":
                continue
            if child.kind == "storage_class_specifier" and "constexpr" in node.words:
                continue
            if child.kind != "identifier" and not child.kind.endswith("_declarator"):
                raise node.unsupported()
            name = read_declarator(node, child)
            type, initial, value = name.type, name.initial, None
            # The name is in scope in its own initializer.
            self.run.declare(name.name, type, None)
            if initial:
                if initial.kind in ("argument_list", "initializer_list") and len(initial.children) == 1:
                    initial = initial.children[0]
                value = operators.coerce(type, self.evaluate(initial))
                if type == "auto" and isinstance(value, Int):
                    type = value.type
                for word in initial.words if name.reference else ():
                    if shared := self.run.find(word):
                        shared.aliased = True
            elif type == "auto" or not (isinstance(type, IntType) or type.endswith(("*", "SDValue", "VT"))):
                raise node.unsupported()
            # The type that `auto` deduces from a query is unknown, so `aliased` forbids assigning to it.
            self.run.declare(name.name, type, value).aliased = name.reference or isinstance(value, Query)
        return value

    def _condition(self, clause: Syntax) -> CxxValue:
        if clause.kind != "condition_clause":
            return self.evaluate(clause)
        if "initializer" in clause.fields:
            self.execute(clause["initializer"])
        if clause["value"].kind != "declaration":
            return self.evaluate(clause["value"])
        value = self._declare(clause["value"])
        if value is None:
            raise clause.unsupported()
        return value

    def _branch(self, live: Term, node: Syntax | None) -> Term:
        """Execute a statement under the path condition `live`, and return the path condition at its end."""
        with self.run.scope(live):
            if node:
                self.execute(node)
        return self.run.live

    def _if(self, node: Syntax) -> None:
        run = self.run
        condition = truth(self._condition(node["condition"]))
        otherwise = node["alternative"].children[0] if "alternative" in node.fields else None
        if condition.is_const:
            if taken := node["consequence"] if condition is TRUE else otherwise:
                self.execute(taken)
            return
        live = run.live
        entries = live & condition, live & ~condition
        ends = self._branch(entries[0], node["consequence"]), self._branch(entries[1], otherwise)
        run.live = live if ends == entries else ends[0] | ends[1]

    def _switch(self, node: Syntax) -> None:
        run, exits = self.run, self._exits
        subject = self._condition(node["condition"])
        cases = node["body"].children
        if any(case.kind != "case_statement" for case in cases):
            raise node.unsupported()
        # A label inside a nested block could be jumped to even where the block's start can't be reached.
        if _labels(node["body"]) != len(cases):
            raise Untranslatable("a `case` label inside a nested statement")
        tests = {
            case: truth(operators.binary(run, "==", subject, self.evaluate(case["value"])))
            for case in cases
            if "value" in case.fields
        }
        live, unmatched = run.live, ~any_of(tests.values())
        outer, exits.broken, falling = exits.broken, FALSE, FALSE
        for case in cases:
            with run.scope(falling | (live & tests.get(case, unmatched))):
                for child in case.children:
                    if child.kind == "declaration" and case is not cases[-1]:
                        raise Untranslatable("a declaration that later cases can see; put it in braces")
                    if child is not case.fields.get("value"):
                        self.execute(child)
            falling = run.live
        skipped = live & unmatched if len(tests) == len(cases) else FALSE
        run.live, exits.broken = falling | exits.broken | skipped, outer

    def _loop(self, node: Syntax) -> None:
        """Unroll a loop until its path condition is false."""
        run, exits = self.run, self._exits
        if "initializer" in node.fields:
            self._statement_or_expression(node["initializer"])
        outer, exits.broken = (exits.broken, exits.continued), FALSE
        for iteration in range(MAX_ITERATIONS + 1):
            if "condition" in node.fields and (iteration or node.kind != "do_statement"):
                continues = truth(self._condition(node["condition"]))
                exits.broken, run.live = exits.broken | (run.live & ~continues), run.live & continues
            exits.continued = FALSE
            run.live = self._branch(run.live, node["body"]) | exits.continued
            if run.live is FALSE:
                run.live = exits.broken
                exits.broken, exits.continued = outer
                return
            if "update" in node.fields:
                self.evaluate(node["update"])
        raise Untranslatable(f"a loop that isn't seen to end within {MAX_ITERATIONS} rounds")


def _labels(node: Syntax) -> int:
    inner = sum(_labels(child) for child in node.children if child.kind != "switch_statement")
    return inner + (node.kind == "case_statement")
