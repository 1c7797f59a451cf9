"""`solve` beside QuantEcon's DiscreteDP at equal accuracy, and on a million states."""

import subprocess
import sys
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import partial
from typing import Any

import gymnasium as gym
import numpy as np

from benchmarks.timing import Row, best_times
from rl_agents import ModifiedPolicyIteration, Planner, ValueIteration, evaluate, solve
from rl_envs import Outcomes, TabularModel
from rl_envs.mazes import random_maze

TOLERANCE = 1e-6
# A process inherits its parent's peak memory.
VIA_A_SMALL_PARENT = [
    sys.executable,
    "-c",
    "import subprocess, sys; subprocess.run(sys.argv[1:], check=True)",
]
MILLION = """
import resource, time
began = time.perf_counter()
import gymnasium as gym
from benchmarks.planning import random_maze, room
from rl_agents import solve
solve(gym.make("rl_envs:Maze-v0", layout={layout}, slip=0.2), gamma={gamma})
print(time.perf_counter() - began, resource.getrusage(resource.RUSAGE_SELF).ru_maxrss)
"""


def room(size: int, goal: tuple[int, int]) -> list[str]:
    cells = np.full((size, size), ".")
    cells[0, size // 2], cells[goal] = "S", "G"
    return ["".join(row) for row in cells]


def slippery(layout: str | list[str], gamma: float) -> TabularModel:
    return TabularModel.from_env(gym.make("rl_envs:Maze-v0", layout=layout, slip=0.2), gamma=gamma)


def random_sparse(
    gamma: float, n_states: int = 20_000, n_actions: int = 8, successors: int = 10
) -> TabularModel:
    rng = np.random.default_rng(0)
    outcomes = Outcomes(
        np.arange(n_states)[:, None, None],
        np.arange(n_actions)[:, None],
        rng.integers(n_states, size=(n_states, n_actions, successors)),
        rng.dirichlet(np.ones(successors), (n_states, n_actions)),
        rng.random((n_states, n_actions, 1)),
    )
    return TabularModel.from_outcomes(n_states, n_actions, outcomes, gamma=gamma)


def peers_for(model: TabularModel) -> tuple[dict[str, Callable[[], Any]], np.ndarray]:
    """Return QuantEcon's methods, with their arrays ready-made and without the walls, and the states kept."""
    from quantecon.markov import DiscreteDP
    from scipy.sparse import csr_matrix

    table = csr_matrix(
        (model.probabilities, model.next_states, model.offsets), (model.legal.size, model.n_states)
    )
    kept = ~model.terminal
    kept[model.next_states[np.repeat(kept, np.diff(model.offsets[:: model.n_actions]))]] = True
    states, actions = np.nonzero(model.legal[kept])
    pairs = (model.legal & kept[:, None]).ravel()
    sparse, rewards = table[pairs][:, kept], model.expected_rewards.ravel()[pairs]
    forms = {"": sparse} | (
        {", dense": sparse.toarray()} if len(sparse.data) > np.prod(sparse.shape) / 10 else {}
    )
    options = {"epsilon": 2 * TOLERANCE, "max_iter": 100_000}  # Its values are within epsilon / 2.
    peers = {}
    for form, transitions in forms.items():
        peer = DiscreteDP(rewards, transitions, model.gamma, states, actions)
        for k in (5, 20, 80):
            peers[f"modified policy iteration, k = {k}{form}"] = partial(peer.solve, "mpi", k=k, **options)
        # Past these sizes the other two take many times as long.
        if model.n_states <= 50_000:
            peers[f"value iteration{form}"] = partial(peer.solve, "vi", **options)
        if model.n_states <= 10_000:
            peers[f"policy iteration{form}"] = partial(peer.solve, "pi", max_iter=250)
    return peers, kept


def beside_quantecon(work: str, model: TabularModel, target: float) -> Row:
    """`solve` beside the peer's fastest method. Each keeps the arrays that it derives from the problem."""
    peers, kept = peers_for(model)
    truth = solve(model, tolerance=TOLERANCE / 1000).v

    def ours() -> np.ndarray:
        return solve(model, tolerance=TOLERANCE).v

    first = dict(zip(peers, best_times(*peers.values(), repeats=1), strict=True))
    name = min(first, key=first.__getitem__)
    np.testing.assert_allclose(ours(), truth, rtol=0, atol=TOLERANCE)
    np.testing.assert_allclose(peers[name]().v, truth[kept], rtol=0, atol=TOLERANCE)
    seconds, peer_seconds = best_times(ours, peers[name], in_a_row=2)
    return Row(f"`solve`: {work}", 1e3 * seconds, "ms", f"QuantEcon, {name}", 1e3 * peer_seconds, target)


def textbook_planners() -> Iterator[Row]:
    for size in (30, 200):
        model = slippery(random_maze(size, loops=0.1), 0.99)
        peers, _ = peers_for(model)
        for kind, name in (
            (ValueIteration, "value iteration"),
            (ModifiedPolicyIteration, "modified policy iteration, k = 5"),
        ):
            kind(model).compile()
            ours, peer = best_times(partial(converge, kind, model), peers[name], repeats=3)
            work = f"`{kind.__name__}`: slippery {size} × {size} maze"
            yield Row(work, 1e3 * ours, "ms", f"QuantEcon, {name}", 1e3 * peer)


def converge(kind: type[Planner], model: TabularModel) -> None:
    kind(model, tolerance=TOLERANCE).run()


def measure() -> Iterator[Row]:
    for size, gamma in ((40, 0.95), (100, 0.99), (300, 0.99)):
        middle = (size // 2, size // 3)
        layouts = {
            "room, goal in a corner": room(size, (size - 1, size - 1)),
            "room, goal inside": room(size, middle),
            "maze, goal first": random_maze(size, start=middle, goal=(0, 0)),
            "maze with loops, goal inside": random_maze(size, goal=middle, loops=0.1),
        }
        for name, layout in layouts.items():
            yield beside_quantecon(
                f"slippery {size} × {size} {name}, γ = {gamma}", slippery(layout, gamma), 3
            )
    for gamma in (0.9, 0.99):
        yield beside_quantecon(f"random 20,000 × 8 × 10, γ = {gamma}", random_sparse(gamma), 2)
    rental = TabularModel.from_env(gym.make("rl_envs:CarRental-v0"))
    yield beside_quantecon("car rental", rental, 2)

    for work, model in (("car rental", rental), ("random 20,000 × 8 × 10", random_sparse(0.99))):
        (seconds,) = best_times(lambda model=model: solve(replace(model), tolerance=TOLERANCE))
        yield Row(f"`solve`: {work}, the first time on a model", 1e3 * seconds, "ms")
    yield from textbook_planners()

    cliff = gym.make("rl_envs:Cliff-v0")
    yield Row(
        "`evaluate`: the cliff", 1e3 * best_times(partial(evaluate, cliff, solve(cliff).policy))[0], "ms"
    )

    for name, layout in (("maze", "random_maze(1000)"), ("room", "room(1000, (999, 999))")):
        for gamma in (0.999, 1):
            code = f"import sys; sys.path[:0] = {sys.path!r}" + MILLION.format(layout=layout, gamma=gamma)
            done = subprocess.run(
                [*VIA_A_SMALL_PARENT, sys.executable, "-c", code], check=True, capture_output=True, text=True
            )
            seconds, peak = map(float, done.stdout.split())
            work = f"Build and `solve` a slippery 1000 × 1000 {name}, γ = {gamma}"
            yield Row(work, seconds, "s", target=30)
            yield Row(
                f"{work}: peak memory",
                peak / (1e9 if sys.platform == "darwin" else 1e9 / 1024),
                "GB",
                target=2,
            )
