"""What tests have workers run. A worker imports this module, so it imports little."""

import contextlib
import os
import signal
import time

from patsel.refine.decide import decide
from patsel.refine.obligation import Answer, Outcome
from patsel.verify import workers


def die(*_):
    os.kill(os.getpid(), signal.SIGKILL)


def die_once(mark, packed, work):
    with contextlib.suppress(FileExistsError):
        os.mkdir(mark)
        die()
    return decide(packed, work)


def hang(*_):
    time.sleep(600)


def recurse(*_):
    recurse()


def always_fails(*_):
    return Outcome(Answer.FAILS, {"x": "0x1"})


def hang_in_solver():
    workers._GRACE_SECONDS = 0
    with workers.deciding_with(hang), workers.workers(1) as pool:
        pool.start(b"N", 1, 0.05)  # `marshal`'s None.


def on_variable(name, fault, packed, work):
    return fault() if repr(name) in repr(packed) else decide(packed, work)


def on_rule(index, fault, prover, indices):
    return fault() if index in indices else [*prover.rules(indices)]
