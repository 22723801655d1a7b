"""Reads a file of LLVM's IR, as text or as bitcode."""

import functools
import re
from collections.abc import Collection

from patsel.dag.given import Input
from patsel.dag.ir.isolated import parse_isolated
from patsel.dag.ir.layout import check_layout
from patsel.dag.ir.limits import MAX_BITCODE_BYTES, MAX_MEMORY, MAX_TEXT_BYTES, check_limit
from patsel.dag.ir.locate import Locator
from patsel.dag.ir.model import IrFunction, IrModule, Rejected
from patsel.dag.ir.target import IrTarget
from patsel.dag.ir.translate import Translator
from patsel.dag.text import decode, is_bitcode
from patsel.dag.vocabulary import Mistake, Vocabulary, unknown
from patsel.diagnostics import InputError, Note, Span
from patsel.processes.worker import Died

_LAYOUT = r'\btarget\s+datalayout\s*=\s*"([^"]*)"'
_LISTED = 20


def _text(data: bytes, name: str) -> str:
    """The text without what editors and web pages add to it. Its strings stay as they are."""
    try:
        text = decode(data).replace("\r\n", "\n").replace("\r", "\n")
    except Mistake as mistake:
        raise InputError(str(mistake), Span(name, mistake.line)) from None
    if "\0" in text:
        raise InputError("this text has a null byte", Span(name, text.count("\n", 0, text.index("\0")) + 1))
    text = re.sub(r"\x1b\[[0-9;]*m", "", text)
    if text.isascii():
        return text
    return re.sub(r'("[^"]*"|;.*)|[\xa0\ufeff\u200b]', lambda found: found[1] or " ", text)


class IrFile:
    """A module, parsed once. `only` names the one function that will be read, which saves time."""

    def __init__(
        self,
        data: bytes,
        name: str,
        target: IrTarget,
        vocabulary: Vocabulary,
        processors: Collection[str],
        only: str | None = None,
    ) -> None:
        self._name, self._target, self._vocabulary, self._processors = name, target, vocabulary, processors
        try:
            if is_bitcode(data):
                check_limit(len(data), MAX_BITCODE_BYTES, "bytes of bitcode")
            check_limit(len(data), MAX_TEXT_BYTES, "bytes")
        except Mistake as mistake:
            raise InputError(str(mistake), Span(name, 1)) from None
        self._text = "" if is_bitcode(data) else _text(data, name)
        self._source = data if is_bitcode(data) else self._with_layout()
        self._module = self._parse(only)
        self.functions = {function.name: function for function in self._module.functions}
        triple = self._module.triple
        if triple and not triple.startswith(target.architecture):
            message = f"this module is for {triple}, and the rules are for {target.architecture}"
            advice = Note(f"compile it with --target={target.architecture}")
            raise InputError(message, self._locator.first(r"\btarget\s+triple"), [advice])
        stated = [found[1] for found in re.finditer(rf"^[^;\n]*?{_LAYOUT}", self._text, re.M)]
        try:
            for layout in (*stated, self._module.layout):
                check_layout(layout, target.layout)
        except Mistake as mistake:
            raise InputError(str(mistake), self._locator.first(_LAYOUT)) from None

    @functools.cached_property
    def _locator(self) -> Locator:
        return Locator(self._name, self._text)

    def _with_layout(self) -> str:
        """The text with the target's layout, from which the parser takes the alignments that are left out."""
        if not (layout := self._target.layout):
            return "\n" + self._text
        line = f'target datalayout = "{layout}"'
        return (
            f"{line}\n{re.sub(_LAYOUT, lambda found: line + chr(10) * found[0].count(chr(10)), self._text)}"
        )

    def _parse(self, only: str | None) -> IrModule:
        try:
            return parse_isolated(self._source, self._target.layout, only)
        except ImportError:
            advice = "install the extra patsel[llvm] with `pip install '.[llvm]'` in patsel's checkout"
            raise InputError(f"{self._name} is LLVM IR, which needs llvmlite; {advice}") from None
        except (Rejected, Died) as error:
            message, span = self._locator.rejection(error.printed if isinstance(error, Died) else str(error))
            if isinstance(error, Died) and (not message or "Assertion" in message):
                message = "its parser crashed, as it does on damaged bitcode and on very deep nesting"
            elif "out of memory" in message:
                message = f"it ran out of memory: the limit is {MAX_MEMORY >> 30} GiB"
            raise InputError(f"LLVM can't read this: {message}", span) from None
        except Mistake as mistake:
            raise InputError(str(mistake), Span(self._name, 1)) from None
        except (RecursionError, UnicodeError, ValueError, MemoryError):
            message = "this module is nested too deeply, or has a name or a constant that can't be read"
            raise InputError(message, Span(self._name, 1)) from None

    def read(self, name: str | None = None) -> Input:
        """The function with this name, or the only one."""
        given = self._pick(name)
        if not given.instructions:  # It was only listed. Alone, it may be within the limits.
            given = next(each for each in self._parse(given.name).functions if each.name == given.name)
        try:
            translator = Translator(self._module, given, self._target, self._vocabulary)
            dag, function = translator.run()
        except Mistake as mistake:
            raise self._error(given, str(mistake), mistake.node) from None
        refused = {
            name: self._error(given, f"on {name}, {why}", at)
            for name, (why, at) in translator.refused.items()
        }
        mcpu, warnings = dict(function.attributes).get("target-cpu") or None, []
        needs_mcpu = False
        if mcpu and mcpu not in self._processors:
            # Code for the default processor may not run on the one that is named.
            needs_mcpu = bool(self._processors) and not mcpu.startswith("generic")
            message = f"these rules don't have the function's processor `{mcpu}`"
            mcpu, warnings = None, [Note(message, self._locator.function(given))]
        return Input(dag, mcpu, warnings, self._target.wave_size(function), function, refused, needs_mcpu)

    def _pick(self, name: str | None) -> IrFunction:
        if name in self.functions:
            return self.functions[name]
        names = [*self.functions]
        if name is None and len(names) == 1:
            return self.functions[names[0]]
        if not names:
            raise InputError("this module defines no function", Span(self._name, 1))
        listed = ", ".join(names[:_LISTED]) + f" and {len(names) - _LISTED} more" * (len(names) > _LISTED)
        message = "pick a function with --block" if name is None else unknown("function", name, names)
        raise InputError(message, None, [Note(f"{self._name} defines {listed}")])

    def _error(self, function: IrFunction, message: str, instruction: int | None) -> InputError:
        """An error at the instruction with this number, or at the function's header."""
        if instruction is None:
            span, shown = self._locator.function(function), function.header
        else:
            span = self._locator.instruction(function, instruction)
            shown = function.instructions[instruction].text
        notes = [] if self._text else [Note(f"in `{function.name}`, at: {shown}")]
        if "optnone" in function.attributes.split():
            notes.append(Note("compile it with -O2, which removes small branches and inlines calls"))
        elif function.blocks > 1:
            notes.append(Note("move the code that has no branch or loop to a function of its own"))
        return InputError(message, span, notes)
