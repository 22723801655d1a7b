"""Calls on the objects that outlive a selection: the subtarget, the function, and the back end's services."""

from patsel.cxx import nodes
from patsel.cxx.conversions import coerce
from patsel.cxx.facts import UNCHECKED, Ask, Fact
from patsel.cxx.inlining import Inliner
from patsel.cxx.mir import builder, registers
from patsel.cxx.names import BOOL
from patsel.cxx.run import Run
from patsel.cxx.symbols import feature_test, field
from patsel.cxx.syntax import Syntax
from patsel.cxx.values import (
    DAG,
    LOWERING,
    SUBTARGET,
    CxxValue,
    Int,
    Name,
    Query,
    SDValue,
    Untranslatable,
    VReg,
)
from patsel.terms import TRUE, variables

_SUBTARGET_MACRO = "GET_SUBTARGETINFO_MACRO"


class ObjectCaller(Inliner):
    def _of_object(self, owner: Query, name: str, operator: str, argument_list: Syntax) -> CxxValue:
        run, arguments, environment = self.run, argument_list.children, self.run.context.environment
        if name.partition("<")[0] == "getSubtarget" and not arguments:
            return environment.program.subtarget
        if name == "getTargetLowering" and not arguments:
            return environment.program.lowering
        if owner.text == LOWERING and name in environment.analyses:
            match self.operands(*arguments):
                case [first, SDValue() as value] if first == DAG:
                    self._trust(name)
                    return Int(nodes.ask(value, Ask.ANALYSIS, name), BOOL)
                case [VReg() as register, Query(text="MF")]:
                    self._trust(name)
                    return Int(nodes.ask(register.value, Ask.ANALYSIS, name), BOOL)
        if run.context.machine_ir and name in builder.IR_BUILDER:
            return builder.IR_BUILDER.call(run, name, [owner, *self.operands(*arguments)])
        for services in (registers.SERVICES, builder.SERVICES) if run.context.machine_ir else ():
            if name in services and not (
                owner.cxx_class and environment.program.members(owner.cxx_class, name)
            ):
                return services.call(run, name, self.operands(*arguments))
        if owner.cxx_class:
            is_option = owner.text == SUBTARGET and f"{name}()" in environment.options  # Its C++ isn't read.
            if not is_option and environment.program.is_redefined(owner.cxx_class, name):
                raise Untranslatable(f"`{name}` isn't virtual, and both a class and its base have one")
            if owner.text == SUBTARGET and not arguments:
                return self._getter(owner, name)
            replaced = self.symbols.stand_ins(name)
            if replaced:
                self._trust(name)
            overloads = self.symbols.overloads(replaced or environment.program.members(owner.cxx_class, name))
            if found := [each for each in overloads if each.takes(len(arguments))]:
                return self._inline(found, arguments, owner)
            if owner.text != SUBTARGET:
                raise Untranslatable(f"no model of the method `{name}` of `{owner.cxx_class}`")
        # The call's text identifies the fact, so it must mean the same in every snippet.
        texts = [self._fixed_argument(name, each) for each in arguments]
        if name == "test" and len(texts) == 1 and (test := feature_test(owner, Name(texts[0]))):
            return test
        run.unread.add(name.partition("<")[0])
        return Query(f"{owner.text}{operator}{name}({','.join(texts)})")

    def _fixed_argument(self, method: str, node: Syntax) -> str:
        if node.kind in ("qualified_identifier", "number_literal"):
            return node.text
        if isinstance(value := self.evaluate(node), Name) and "::" in value.text:
            return value.text
        raise Untranslatable(f"`{method}` is asked of the subtarget with an argument that may vary")

    def _getter(self, subtarget: Query, name: str) -> CxxValue:
        """A getter's C++ as a term over the subtarget's fields, or else a fact of its own."""
        if (key := ("getter", name)) not in self.memo:
            self.memo[key] = None  # Stops infinite recursion.
            self.memo[key] = self._translated_getter(subtarget, name)
        found: tuple[CxxValue, Run] | None = self.memo[key]
        if found is None:
            self.run.unread.add(name)
            return Query(f"{SUBTARGET}->{name}()")
        self.run.adopt(found[1])
        return found[0]

    def _translated_getter(self, subtarget: Query, name: str) -> tuple[CxxValue, Run] | None:
        environment = self.run.context.environment
        program, run = environment.program, Run(self.run.context)
        if f"{name}()" in environment.options:
            return None
        try:
            if found := [
                each
                for each in self.symbols.overloads(program.members(subtarget.cxx_class, name))
                if each.takes(0)
            ]:
                value = type(self)(run)._inline(found, (), subtarget)
            elif program.sources.lookup(_SUBTARGET_MACRO, program.sources.home) and name[:3] != "get":
                # TableGen generates a getter for each boolean field. A `get...` is a base class's.
                value = coerce(BOOL, field(name[0].upper() + name[1:]))
            else:
                return None
        except Untranslatable:
            return None
        asked = {Fact.of(each).detail for each in variables(value.term)} if isinstance(value, Int) else set()
        # The target may know the answer although the features don't settle a field.
        is_known = f"{name}()" in environment.answered and not all(
            each in environment.answered for each in asked
        )
        return None if is_known or run.defined is not TRUE else (value, run)

    def _trust(self, name: str) -> None:
        """Note a function for which the target has a model of its own."""
        self.run.unread.add(name)
        if self.run.context.environment.backend:
            self.run.assumptions.add(f"{UNCHECKED}: `{name}` does what patsel takes it to do")
