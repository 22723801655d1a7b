"""`Class<args>` values: anonymous records that are made when first needed, and shared."""

from typing import Any

from patsel.tablegen import limits
from patsel.tablegen.classes import Body, Class, Parent
from patsel.tablegen.record import Record, Shape
from patsel.tablegen.session import Session
from patsel.tablegen.values import Symbolic, is_concrete, show


class Instance:
    """A place where `Class<args>` is written as a value. Equal arguments give the same record."""

    __slots__ = ("cls", "known", "position", "session", "slots", "written")

    def __init__(
        self, session: Session, cls: Class, slots: tuple[int, ...], written: tuple[str, ...], position: int
    ) -> None:
        self.session = session
        self.cls = cls
        self.slots = slots
        # The name of each argument that is given by name, and "" for the others.
        self.written = written
        self.position = position
        self.known = cls.instances.setdefault(written, {})

    def make(self, args: tuple[Any, ...]) -> Record:
        session, body = self.session, self.cls.body
        index, asker = len(session.records), session.now
        shape = self.cls.shape or self._first_shape()
        frame = body.frame.copy()
        for slot, value in zip(self.slots, args, strict=False):
            frame[slot] = value
        record = Record(session.anonymous_name(), index, body, shape, frame, None)
        record.anonymous = True
        record.position = self.position
        record.depth = 1
        record.arguments = args
        if asker:
            record.horizon = asker.horizon
            record.depth += asker.depth
            if record.depth > limits.CLASS_RECURSION:
                message = (
                    f"values of class '{self.cls.name}' recurse more than {limits.CLASS_RECURSION:,} deep"
                )
                raise record.error(message)
        session.add(record)
        self.known[args] = record
        if body.checks:
            try:
                session.check_record(record)
            except BaseException:
                del self.known[args]  # Whoever asks again must meet the error again.
                raise
        return record

    def _first_shape(self) -> Shape:
        user = Body(self.session.empty_type, self.position)
        user.inherit(Parent(self.cls.body, [], self.position, 0), self.session.inheritances)
        shape = self.cls.shape = self.session.new_shape(user.type)
        return shape

    def reduce(self, args: tuple[Any, ...]) -> Record | Symbolic:
        if is_concrete(args):
            return self.known.get(args) or self.make(args)
        pairs = enumerate(zip(self.written, args, strict=True))
        texts = [
            f"{f'{self.cls.name}:{name}' if name else index}: {show(arg)}" for index, (name, arg) in pairs
        ]
        return Symbolic(f"{self.cls.name}<{', '.join(texts)}>")
