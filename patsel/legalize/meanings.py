"""Applies the meanings of nodes for one processor and float mode."""

from collections.abc import Mapping, Sequence

from patsel.dag import model
from patsel.dag.model import Dag, FloatMode
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.effects import Effects, World
from patsel.semantics.interpreter import Interpreter
from patsel.semantics.target import Target
from patsel.terms import Term, all_of
from patsel.validate.dag_values import DagValues


class Meanings:
    def __init__(
        self, target: Target, mcpu: str, wave_size: int | None, mode: FloatMode, state: Mapping[str, Term]
    ) -> None:
        self.target, self.mode, self._state = target, mode, state
        self._machine = Machine(mcpu, target.selection.answers(mcpu, mode, wave_size), mcpu)
        self._modes = mode.answers(target.selection.modes)
        self.key = repr((mcpu, wave_size, mode))

    def values(self, nodes: Sequence[model.Node]) -> DagValues:
        """In a new proof. An effect happens when its node is first asked for."""
        context = ProofContext(self._machine)
        for label, value in self._state.items():
            context.fix_input(label, value)
        return DagValues(Dag(tuple(nodes), {}), Interpreter(self.target, Effects(World(context))))

    def in_mode(self, context: ProofContext) -> Term:
        answer = self.target.meanings.answer
        return all_of(answer(context, question).eq(value) for question, value in self._modes.items())
