"""`compare` beside vmapped JAX."""

from collections.abc import Iterator
from functools import partial

import rl_envs  # noqa: F401
from benchmarks.timing import Row, best_times
from rl_agents import QLearning, compare

AGENTS = {"Q-learning": partial(QLearning, alpha=0.5, epsilon=0.1)}


def measure() -> Iterator[Row]:
    from benchmarks._jax_peer import q_learning_job

    study = partial(compare, AGENTS, "Cliff-v0", progress=False)
    runs, steps = 100, 100_000
    ours, peer = best_times(
        lambda: study(runs=runs, steps=steps).returns, q_learning_job(runs, steps), in_a_row=3
    )
    work = "Q-learning on the cliff, 100 runs of 100,000 steps"
    yield Row(work, runs * steps / ours, "steps/s", "JAX, vmapped", runs * steps / peer, 6)
    (seconds,) = best_times(partial(study, runs=5000, steps=1), repeats=3)
    yield Row("The fixed cost of a run", 1e3 * seconds / 5000, "ms")
