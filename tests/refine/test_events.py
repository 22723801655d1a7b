from patsel.refine.effects import EffectComparison
from patsel.semantics.context import Machine, ProofContext
from patsel.semantics.effects import MEMORY_BITS, Effects, Place, World
from patsel.terms import FALSE, TRUE, any_of, const, var


def test_leaving_out_an_idle_event_lets_no_store_pass_another():
    def failing(store_first):
        world, place = World(ProofContext(Machine())), Place(const(0, MEMORY_BITS), var("p", 64))
        source, result = Effects(world), Effects(world)
        if store_first:
            source.perform("idle", {}, optional=TRUE)
        source.perform("wait", {})
        source.store(place, var("x", 8))
        steps = [lambda: result.perform("wait", {}), lambda: result.store(place, var("x", 8))]
        for step in reversed(steps) if store_first else steps:
            step()
        return any_of(failure.condition for failure in EffectComparison(source, result).failures())

    assert failing(store_first=False) is FALSE
    assert failing(store_first=True) is not FALSE
