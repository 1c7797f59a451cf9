"""Q-learning beside its peers, every agent beside Q-learning, and the wait for a first result."""

import os
import sys
import tempfile
from collections.abc import Callable, Iterator
from contextlib import redirect_stderr
from functools import partial
from io import StringIO

import gymnasium as gym

import rl_agents as rl
from benchmarks.timing import Row, best_times, process_seconds

ONE_STEP = (rl.TD0, rl.Sarsa, rl.ExpectedSarsa, rl.DoubleQLearning)
FIRST_RESULT = """
import gymnasium as gym
from rl_agents import QLearning, train
env = gym.make("rl_envs:Cliff-v0")
train(QLearning(env, alpha=0.5, seed=0), env, episodes=500, seed=0, compiled=True)
"""


def measure() -> Iterator[Row]:
    yield beside_jax()
    yield beside_bettermdptools()
    yield beside_bettermdptools(compiled=False)
    yield from first_result()
    yield traces_on_a_large_maze()
    yield from every_agent()
    yield from searchers()


def job(kind: type[rl.Agent], env: gym.Env, steps: int, **settings: object) -> Callable[[], object]:
    """Return a whole run, from making the agent on."""
    return lambda: rl.train(
        kind(env, seed=0, **settings), env, steps=steps, seed=0, compiled=True, progress=False
    )


def beside_jax() -> Row:
    from benchmarks._jax_peer import ALPHA, EPSILON, q_learning_job

    steps, cliff = 2_000_000, gym.make("Cliff-v0")
    ours, peer = best_times(
        job(rl.QLearning, cliff, steps, alpha=ALPHA, epsilon=EPSILON), q_learning_job(1, steps), in_a_row=3
    )
    return Row("Q-learning on the cliff, one run", steps / ours, "steps/s", "JAX", steps / peer, 3)


def beside_bettermdptools(compiled: bool = True) -> Row:
    from bettermdptools.algorithms.rl import RL

    episodes, env = 500, gym.make("CliffWalking-v1")
    constants = {"init_alpha": 0.5, "min_alpha": 0.5, "init_epsilon": 0.1, "min_epsilon": 0.1}

    def ours() -> None:
        rl.train(
            rl.QLearning(env, alpha=0.5, epsilon=0.1, seed=0),
            env,
            episodes=episodes,
            seed=0,
            compiled=compiled,
        )

    def peer() -> None:
        with redirect_stderr(StringIO()):
            RL(env).q_learning(gamma=1.0, n_episodes=episodes, seed=0, **constants)

    rates = [episodes / seconds for seconds in best_times(ours, peer)]
    work = f"Q-learning on Gymnasium's CliffWalking-v1, {episodes} episodes" + (
        "" if compiled else ", plain loop"
    )
    return Row(work, rates[0], "episodes/s", "bettermdptools", rates[1], 4 if compiled else None)


def first_result() -> Iterator[Row]:
    cold, warm = [], []
    for _ in range(3):
        with tempfile.TemporaryDirectory() as cache:
            for seconds in (cold, warm):
                settings = os.environ | {"NUMBA_CACHE_DIR": cache}
                seconds.append(process_seconds([sys.executable, "-c", FIRST_RESULT], env=settings))
    yield Row("A fresh process's first trained agent, nothing cached", min(cold), "s", target=3)
    yield Row("A fresh process's first trained agent, compiled code cached", min(warm), "s", target=3)


def traces_on_a_large_maze() -> Row:
    steps, envs = 2_000_000, (gym.make("Maze-v0", size=100), gym.make("Cliff-v0"))
    maze, cliff = best_times(*(job(rl.SarsaLambda, env, steps) for env in envs))
    return Row("Sarsa(λ) on a 100 × 100 maze", steps / maze, "steps/s", "on the cliff", steps / cliff, 1 / 3)


def every_agent() -> Iterator[Row]:
    steps, cliff, bandit = 1_000_000, gym.make("Cliff-v0"), gym.make("Bandit-v0")
    for kind in rl.LEARNERS:
        env, place = (
            (bandit, "ten arms")
            if issubclass(kind, rl.SimpleBandit | rl.GradientBandit)
            else (cliff, "the cliff")
        )
        ours, peer = best_times(job(kind, env, steps), job(rl.QLearning, env, steps), repeats=3)
        target = 1 / 2 if kind in ONE_STEP else None
        yield Row(
            f"`{kind.__name__}` on {place}", steps / ours, "steps/s", "`QLearning`", steps / peer, target
        )


def searchers() -> Iterator[Row]:
    (seconds,) = best_times(job(rl.MCTS, gym.make("Cliff-v0"), 1000), repeats=3)
    yield Row("`MCTS` on the cliff, 200 simulations a step", 1000 / seconds, "steps/s")
    for env_id in ("Tiger-v0", "POMDPGrid-v0"):
        (seconds,) = best_times(partial(rl.PointBasedValueIteration, gym.make(env_id), seed=0), repeats=1)
        yield Row(f"`PointBasedValueIteration` on `{env_id}`", seconds, "s")
