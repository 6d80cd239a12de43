"""The runner, on a rule that adds one e-node in each step."""

import pytest

from eqsat.egraph.encoding import Term
from eqsat.egraph.graph import EGraph
from eqsat.egraph.pool import SHARED_POOL, EnginePool
from eqsat.egraph.runner import Runner, StopReason
from eqsat.rewrite.library import load_built_in_library

LIBRARY = load_built_in_library().with_file(
    """(relation counter (i64))
    (rule () ((counter 0)) :ruleset count)
    (rule ((counter n) (< n 9)) ((counter (+ n 1)) (Index (+ n 1000))) :ruleset count)""",
    "count.egg",
)


@pytest.fixture
def egraph():
    with SHARED_POOL.acquire(LIBRARY) as engine:
        yield EGraph(engine, tables=None)


def get_step_count(egraph):
    return egraph.engine.get_table_sizes()["counter"]


@pytest.mark.parametrize(
    ("arguments", "expected_reason", "expected_steps"),
    [
        ({"step_limit": 20}, StopReason.SATURATED, 10),
        ({"step_limit": 3}, StopReason.ITERATION_LIMIT, 3),
        ({"step_limit": 0}, StopReason.ITERATION_LIMIT, 0),
        ({"step_limit": 20, "node_limit": -1}, StopReason.NODE_LIMIT, 0),
        ({"step_limit": 20, "hooks": [lambda _: None, lambda _: StopReason.TIMEOUT]}, StopReason.TIMEOUT, 0),
    ],
)
def test_stop_reasons(egraph, arguments, expected_reason, expected_steps):
    assert Runner(egraph, **arguments).run(["count"]) == (expected_steps > 0, expected_reason)
    assert get_step_count(egraph) == expected_steps


def test_the_node_limit_stops_the_run_after_the_first_step_that_exceeds_it(egraph):
    runner = Runner(egraph, step_limit=2)
    runner.run(["count"])
    node_limit = egraph.count_nodes() + 3
    assert Runner(egraph, 20, node_limit).run(["count"]).stop_reason is StopReason.NODE_LIMIT
    assert egraph.count_nodes() == node_limit + 1


def test_a_scheduler_can_disable_a_group(egraph):
    class FourSteps:
        step_count = 0

        def before_step(self, groups):
            return groups if self.step_count < 4 else []

        def after_step(self):
            self.step_count += 1

    assert Runner(egraph, 20, schedulers=[FourSteps()]).run(["count"]) == (True, StopReason.SATURATED)
    assert get_step_count(egraph) == 4


@pytest.mark.parametrize("pool", [SHARED_POOL, EnginePool(clear_tables=True)], ids=["pop", "clear"])
def test_a_pool_reuses_an_engine_without_its_contents_unless_it_failed(pool):
    with pool.acquire(LIBRARY) as first:
        first.execute("(counter 5)")
    with pytest.raises(KeyError), pool.acquire(LIBRARY) as second:
        assert second.native_egraph is first.native_egraph
        assert 5 not in [row.fields[0] for row in second.read_terms("counter", Term)]
        raise KeyError
    with pool.acquire(LIBRARY) as third:
        assert third.native_egraph is not first.native_egraph
