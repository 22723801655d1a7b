"""Logs what C++ asks about the DAG of a search, so that a call's questions can be asked again without it."""

from collections.abc import Callable, Hashable, Sequence
from typing import Any, TypeAlias, TypeVar

from patsel.cxx.shapes import MachineType, Path
from patsel.terms import TRUE, Term

_Answer = TypeVar("_Answer", bound=Hashable)
# A method of the DAG, its arguments, and what it returned or raised.
Question: TypeAlias = tuple[str, tuple[Any, ...], Any]


class QuestionLog:
    """An `OpenDag` and a `Search` that stands for each run's in turn, so that runs have equal values."""

    def __init__(self) -> None:
        self._dag: object = None
        self._asked: list[Question] = []
        # An answer may change the DAG. So after this is set back, the answers come from the log.
        self.position = 0

    def start(self, dag: object) -> None:
        self._dag, self._asked, self.position = dag, [], 0

    def since(self, position: int) -> list[Question]:
        return self._asked[position : self.position]

    def repeat(self, questions: Sequence[Question], first: int) -> tuple[int, Hashable] | None:
        """Asks these from `first` on, until one gets another answer. Returns its number and that answer."""
        for number in range(first, len(questions)):
            method, arguments, expected = questions[number]
            if (answer := self._answer(method, arguments)) != expected:
                return number, answer
        return None

    def _answer(self, method: str, arguments: tuple[Any, ...]) -> Any:
        position, asked = self.position, self._asked
        self.position += 1
        if position < len(asked):
            assert asked[position][0] == method
            return asked[position][2]
        try:
            answer = getattr(self._dag, method)(*arguments)
        except Exception as error:  # `_ask` raises it, at the step that has the question.
            answer = error
        asked.append((method, arguments, answer))
        return answer

    def _ask(self, method: str, *arguments: object) -> Any:
        if isinstance(answer := self._answer(method, arguments), Exception):
            raise answer
        return answer

    def fork(self, condition: Term, given: Term = TRUE) -> bool:
        return bool(self._ask("fork", condition, given))

    def assume(self, assumption: str) -> None:
        self._ask("assume", assumption)

    def bank(self) -> str:
        return str(self._ask("bank"))

    def is_one_of(self, path: Path, opcodes: Sequence[str]) -> bool:
        return bool(self._ask("is_one_of", path, opcodes))

    def opcode(self, path: Path) -> str:
        return str(self._ask("opcode", path))

    def operand_count(self, path: Path) -> int:
        return int(self._ask("operand_count", path))

    def symbol(self, path: Path) -> str:
        return str(self._ask("symbol", path))

    def result_count(self, path: Path) -> int:
        return int(self._ask("result_count", path))

    def is_same(self, a: Path, b: Path) -> bool:
        return bool(self._ask("is_same", a, b))

    def mask(self, path: Path) -> Sequence[int]:
        return tuple(self._ask("mask", path))

    def classify(self, path: Path, measure: Callable[[MachineType], _Answer]) -> _Answer:
        answer: _Answer = self._ask("classify", path, measure)
        return answer

    def classify_user(self, measure: Callable[[str, int], _Answer]) -> _Answer:
        answer: _Answer = self._ask("classify_user", measure)
        return answer
