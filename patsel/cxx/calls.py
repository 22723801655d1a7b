"""Evaluation of C++ calls: of models, and of the back end's functions and structs."""

import functools
import re
from collections.abc import Callable, Sequence

from msgspec.structs import replace

from patsel.cxx import apint, bits, containers, helpers, nodes, operators, users
from patsel.cxx.apfloat import FLOAT_STATICS
from patsel.cxx.conversions import coerce, default, zero
from patsel.cxx.facts import Ask
from patsel.cxx.functions import CxxFunction, read_function
from patsel.cxx.integers import integer, truth
from patsel.cxx.mir import builder, patterns, registers
from patsel.cxx.names import BOOL, INT, TEMPLATES, UNSIGNED, integer_type, read_type, unqualified
from patsel.cxx.objects import ObjectCaller
from patsel.cxx.prelude import PRELUDE
from patsel.cxx.run import Frame
from patsel.cxx.selectiondag import ANALYSES, FUNCTIONS
from patsel.cxx.syntax import Syntax
from patsel.cxx.values import (
    DAG,
    SUBTARGET,
    VOID,
    APInt,
    CxxValue,
    Int,
    IntType,
    Items,
    Lambda,
    MachineInstr,
    Matcher,
    Maybe,
    Name,
    Place,
    Query,
    SDNode,
    Template,
    Untranslatable,
    Users,
    Variable,
    VReg,
)
from patsel.terms import FALSE, TRUE, Term

_DAG_QUERIES = ("getTarget", "getDataLayout", "shouldOptForSize")
_CASTS = ("cast", "dyn_cast", "dyn_cast_or_null", "dyn_cast_if_present", "isa")
_MODELS = (helpers.HELPERS, apint.STATICS, FLOAT_STATICS, FUNCTIONS, registers.UTILITIES, builder.FUNCTIONS)
_USERS = re.compile(r"\b(users|uses|use_nodbg_instructions)\(\w*\)$")


def is_modelled(name: str) -> bool:
    return any(name in table for table in _MODELS) or bool(PRELUDE.find((name,), PRELUDE.home))


def _is_llvms_too(name: str, count: int) -> bool:
    written = map(read_function, PRELUDE.find((name,), PRELUDE.home))
    return any(table.takes(name, count) for table in _MODELS) or any(each.takes(count) for each in written)


@functools.lru_cache(maxsize=1 << 14)
def _callee(call: Syntax) -> tuple[str, str, Sequence[Syntax]]:
    """A function's name as it is written and with no `llvm::` or `std::`, and its template's arguments."""
    last = call["function"]
    written = last.text.partition("<")[0]
    while last.kind == "qualified_identifier":
        last = last["name"]
    if last.kind not in ("identifier", "primitive_type", "template_function"):
        raise call.unsupported()
    return (
        written,
        unqualified(written),
        last["arguments"].children if last.kind == "template_function" else (),
    )


@functools.lru_cache(maxsize=1024)
def _class_names(parameters: Sequence[Syntax]) -> list[str]:
    return [unqualified(each.text).removeprefix("const") for each in parameters]


class CallEvaluator(ObjectCaller):
    def call(self, node: Syntax) -> CxxValue:
        run, callee, arguments = self.run, node["function"], node["arguments"].children
        if callee.kind == "field_expression":
            return self._method(callee, node["arguments"])
        if place := run.find(callee.text):
            if not isinstance(closure := run.read(callee.text, place), Lambda):
                raise node.unsupported()
            return self._inline([closure.function], arguments, closure.frame.this, closure=closure.frame)
        written, name, constants = _callee(node)
        if special := self._special(name, node):
            return special
        if run.context.machine_ir and (
            matching := self._matching(name.removeprefix("MIPatternMatch::"), arguments)
        ):
            return matching
        if isinstance(made := self.symbols.type(name, run.frame.scope), Template):
            if made.name == "struct":
                return self._constructed(made, arguments)
            if made.name == "tuple" and len(arguments) == len(made.arguments):
                return coerce(made, Items(tuple(self.operands(*arguments))))
        if (found := self.memo.get(key := self.in_place(callee))) is None:
            is_class = isinstance(read_type(callee.words), Template)
            found = self.memo[key] = [] if is_class else self._functions(written, len(arguments))
        if found:
            return self._call_found(found, arguments, constants, "::" in written)
        if constants:
            return self._template(name, callee, constants, arguments)
        for table in _MODELS:
            if name in table:
                values = self.operands(*arguments)
                if callee.text == "abs" and any(
                    isinstance(v, Int) and v.type.bits > INT.bits for v in values
                ):
                    raise Untranslatable("plain `abs` may be C's, which takes an `int`; write `std::abs`")
                return table.call(run, name, values)
        if isinstance(type := self.type(callee.words), IntType) and len(arguments) <= 1:
            return coerce(type, self.evaluate(arguments[0])) if arguments else zero(type)
        if (this := run.frame.this) and this.text == SUBTARGET and "::" not in written:
            return self._of_object(this, name, "->", node["arguments"])
        raise Untranslatable(f"no model of the function {callee.quoted}")

    def _special(self, name: str, node: Syntax) -> CxxValue | None:
        arguments, program = node["arguments"].children, self.run.context.environment.program
        match name, len(arguments):
            case "numeric_limits", _:
                return self.limit(node)
            case "getSubtarget", 0:
                return program.subtarget
            case "getTargetLowering", 0:
                return program.lowering
            case "assert", 1:
                self._assert(arguments[0])
            case "llvm_unreachable" | "report_fatal_error", _:
                self.run.require(FALSE, f"reaches `{name}`")
            case _, 1 if name in self.run.context.environment.users_guards:
                return self._of_users(name, self.evaluate(arguments[0]))
            case "all_of" | "any_of" | "none_of", 2 if _USERS.search(arguments[0].text):
                if not isinstance(listed := self.evaluate(arguments[0]), Users):
                    raise node.unsupported()
                return Int(users.quantified(self.run, listed, node), BOOL)
            case "LLVM_LIKELY" | "LLVM_UNLIKELY", 1:
                return Int(truth(self.evaluate(arguments[0])), BOOL)
            case "move", 1:
                return self._moved(arguments[0])
            case "subregisterAt", 2:  # For stand-ins.
                return self._subregister(*self.operands(*arguments))
            case _ if name != "LLVM_DEBUG":
                return None
        return VOID

    def _moved(self, node: Syntax) -> CxxValue:
        """`std::move` may empty a list or an `APInt`, so the variable can't be used until it is assigned."""
        if (place := self.place(node)) is None:
            return self.evaluate(node)
        if isinstance(value := self.run.read(node.text, place), APInt | Items):
            self.run.write(place, Name("a moved-from value"))
        return value

    def _of_users(self, name: str, subject: CxxValue) -> CxxValue:
        subject = subject.register if isinstance(subject, MachineInstr) else subject
        if not isinstance(subject, SDNode | VReg):
            raise Untranslatable(f"`{name}` is asked of something that is no node")
        self.run.unread.add(name)
        return Int(nodes.ask(subject.value, Ask.ANALYSIS, name), BOOL)

    def _matching(self, name: str, arguments: Sequence[Syntax]) -> CxxValue | None:
        if patterns.is_matcher(name):
            given = map(self._argument, arguments)
            return Matcher(name, tuple(each if isinstance(each, Place) else each.values[0] for each in given))
        if name != "mi_match" or len(arguments) != 3:
            return None
        subject, matcher = self.evaluate(arguments[0]), self.evaluate(arguments[2])
        register = subject.register if isinstance(subject, MachineInstr) else subject
        if not isinstance(register, VReg):
            raise Untranslatable("`mi_match` is given a register that isn't in the DAG")
        return Int(patterns.match(self.run, matcher, register), BOOL)

    def _constructed(self, struct: Template, arguments: Sequence[Syntax]) -> CxxValue:
        blank = self.run.items(default(replace(struct, has_constructor=False)))
        place = Place(Variable(struct, replace(blank, struct=struct), self.run.region))
        if struct.has_constructor:
            self._of_struct(place, struct, struct.size, arguments)
        elif arguments:
            raise Untranslatable(f"`{struct.size}` has no such constructor")
        return self.run.read(struct.size, place)

    def _of_struct(self, place: Place, struct: Template, name: str, arguments: Sequence[Syntax]) -> CxxValue:
        """Calls a method, to which the fields are variables of an enclosing function."""
        program = self.run.context.environment.program
        overloads = self.symbols.overloads(program.members(struct.size, name))
        if (
            not (found := [each for each in overloads if each.takes(len(arguments))])
            or not found[0].definition
        ):
            raise Untranslatable(f"no model of the method `{name}` of `{struct.size}`")
        definition = found[0].definition
        fields = Frame(program.scope_of(definition), None, None, definition)
        for index, field_name in enumerate(struct.fields):
            fields.variables[0][field_name] = Place(place.variable, (*place.indices, index))
        self.run.entered |= {each.definition: each.body for each in found if each.definition and each.body}
        return self._inline(found, arguments, None, closure=fields)

    def _subregister(self, offset: CxxValue, size: CxxValue) -> Name:
        terms = integer(offset).term, integer(size).term
        found = self.run.context.subregisters.get((terms[0].value, terms[1].value))
        if found is None or not (terms[0].is_const and terms[1].is_const):
            raise Untranslatable("asks for a subregister index that isn't known")
        return Name(f"{self.run.context.environment.program.target}::{found}")

    def _assert(self, condition: Syntax) -> None:
        """A release build skips an assertion. So an unreadable one is skipped, and none may have effects."""
        run = self.run
        saved = run.frame, run.live, run.region, run.accesses, run.asserting
        defined = run.defined
        log = run.accesses = []
        run.asserting = True
        try:
            holds = truth(self.evaluate(condition))
        except Untranslatable:
            holds = TRUE
        run.frame, run.live, run.region, run.accesses, run.asserting = saved
        written = {variable for variable, wrote in log if wrote}
        if written and any(p.variable in written for block in run.frame.variables for p in block.values()):
            raise Untranslatable("changes a variable inside a larger expression, an `assert`")
        if run.release:
            run.defined = defined
        run.expect(holds, f"fails the assertion {condition.quoted}" if holds is FALSE else "")

    def _functions(self, written: str, count: int) -> list[CxxFunction]:
        """The overloads that a call may mean, unless a model in Python is the best."""
        symbols, scope, name = self.symbols, self.run.frame.scope, unqualified(written)
        if self.run.context.environment.program.macros(name.rpartition("::")[2], scope):
            raise Untranslatable(f"calls the macro `{name}`")
        searches: tuple[Callable[[], list[CxxFunction]], ...] = (
            lambda: symbols.overloads(symbols.stand_ins(name)),
            lambda: [] if written.startswith("std::") else symbols.callable_from(self.run.frame, written),
            lambda: symbols.overloads(PRELUDE.find((name,), PRELUDE.home)),
            lambda: [] if is_modelled(name) else symbols.functions(written, scope, True),
        )
        fitting = ([each for each in search() if each.takes(count)] for search in searches)
        found = next(filter(None, fitting), [])
        if symbols.stand_ins(name):
            return found
        rivals = symbols.by_arguments(written, scope, count) if "::" not in written else []
        if (found or is_modelled(name)) and any(each not in found for each in rivals):
            raise Untranslatable(f"another namespace has a `{name}`, which the arguments' types may pick")
        own = symbols.functions(written, scope)
        if found and found[0] in own and _is_llvms_too(name, count):
            assert found[0].definition
            if written.startswith("llvm::"):
                raise Untranslatable(f"`{written}` may be LLVM's function or the back end's")
            if not self.run.context.environment.program.is_member(found[0].definition):
                return [replace(each, overloads_llvm=True) for each in found]
        return found

    def _call_found(
        self,
        found: Sequence[CxxFunction],
        arguments: Sequence[Syntax],
        constants: Sequence[Syntax],
        is_qualified: bool,
    ) -> CxxValue:
        program, definition, this = (
            self.run.context.environment.program,
            found[0].definition,
            self.run.frame.this,
        )
        assert definition
        if self.symbols.stand_ins(definition.name):
            self._trust(definition.name)
        elif not (this and definition.scope and definition.scope[-1] in program.lineage(this.cxx_class)):
            this = None
        elif (own := program.members(this.cxx_class, definition.name)) and own[0].scope != definition.scope:
            # A derived class has a method of this name, which overrides only a virtual one.
            declared = program.members(definition.scope[-1], definition.name)
            if is_qualified or not program.is_virtual(definition.scope[-1], definition.name):
                return self._inline(found, arguments, this, constants=constants)
            found = self.symbols.overloads(own)
            if len(found) != 1 or len(self.symbols.overloads(declared)) != 1:
                raise Untranslatable(f"the virtual method `{definition.name}` is overloaded")
        if this and this.text == SUBTARGET and not arguments:
            return self._getter(this, definition.name)
        return self._inline(found, arguments, this, constants=constants)

    def _method(self, access: Syntax, argument_list: Syntax) -> CxxValue:
        run, owner, name, arguments = (
            self.run,
            self.owner(access),
            access["field"].text,
            argument_list.children,
        )
        if owner == DAG:
            if (stem := name.partition("<")[0]) == "getMachineFunction":
                return Query("MF")
            if stem in _DAG_QUERIES or stem == "getSubtarget":
                owner = Query(DAG.text)
            elif name not in ANALYSES and (
                generic := self.symbols.overloads(PRELUDE.find((name,), PRELUDE.home))
            ):
                return self._inline(generic, arguments, None)
        if type(owner) is Query:
            return self._of_object(
                owner,
                name,
                "->" if owner.text in ("MF", SUBTARGET) else access["operator"].text,
                argument_list,
            )
        if type(owner) is APInt and name == "isShiftedMask" and len(arguments) == 2:
            return self._shifted_mask(owner.term, arguments)
        if type(owner) is Items and owner.struct and owner.struct.initial:
            copy = Place(Variable(owner.struct, owner, run.region, is_copy=True))
            return self._of_struct(self.place(access["argument"]) or copy, owner.struct, name, arguments)
        values = self.operands(*arguments) if arguments else []
        if name not in (containers.MUTATORS if type(owner) in (Items, Maybe) else apint.MUTATORS):
            # An argument may have changed the object.
            if values and type(owner) is APInt and (place := self.place(access["argument"])):
                owner = operators.dereference(run, run.read(access["argument"].text, place))
            return operators.member(run, owner, name, values)
        if access["operator"].text == "->":
            raise access.unsupported()
        place = self.target(access["argument"])  # Read again, since an argument may have changed it.
        run.write(place, operators.member(run, run.read(access["argument"].text, place), name, values))
        return VOID

    def _shifted_mask(self, mask: Term, outputs: Sequence[Syntax]) -> CxxValue:
        """The overload that also gives the position and the length of the ones."""
        found, low = bits.is_shifted_mask(mask), mask.ctz().zext(32)
        length = -mask.clz().zext(32) + mask.width - low  # Far easier for a solver than counting the ones.
        with self.run.only_if(found):
            for output, count in zip(outputs, (low, length), strict=True):
                self.store(output.text, self.target(output), Int(count, UNSIGNED))
        return Int(found, BOOL)

    def _template(
        self, name: str, callee: Syntax, parameters: Sequence[Syntax], arguments: Sequence[Syntax]
    ) -> CxxValue:
        if name not in TEMPLATES:
            raise Untranslatable(f"unknown template `{name}`")
        values = self.operands(*arguments)
        if f"{name}<>" in helpers.HELPERS:
            return helpers.HELPERS.call(self.run, f"{name}<>", [*self._constants(parameters), *values])
        if name in _CASTS and len(values) == 1:
            return operators.node_cast(self.run, name, _class_names(parameters), values[0])
        if name in ("static_cast", "const_cast") and len(parameters) == len(values) == 1:
            type = self.type(parameters[0].words)
            if isinstance(type, str) and type.endswith("SDNode*"):
                return operators.node_cast(self.run, "cast", [type[:-1]], values[0])
            return coerce(type, values[0])
        if isinstance(container := self.type(callee.words), Template):
            if (
                container.name == "vector"
                and values
                and not (len(values) == 1 and isinstance(values[0], Items))
            ):
                raise Untranslatable("no model of this constructor of a vector")
            return coerce(container, values[0] if len(values) == 1 else Items(tuple(values)))
        if len(parameters) != 1:
            raise Untranslatable(f"no model of `{name}` with {len(parameters)} template arguments")
        return helpers.call_at_type(self.run, name, integer_type(parameters[0].words), values)
