"""What the tests of rendering share."""

import gymnasium as gym
import numpy as np

import rl_envs
from rl_envs.rendering import Overlay
from rl_envs.rendering.overlay import TABLES

VARIANTS = [
    ("Gridworld-v0", {"layout": "5x5"}),
    ("Gridworld-v0", {"layout": "dyna"}),
    ("WindyGridworld-v0", {"king_moves": True}),
    ("Maze-v0", {"size": 50}),
    ("RandomWalk-v0", {"states": 19}),
    ("RandomWalk-v0", {"states": 70_000}),
    ("Bandit-v0", {"arms": 200}),
    ("MaximizationBias-v0", {"actions": 30}),
    ("Racetrack-v0", {"track": "right"}),
]
PROBLEMS = [(env_id, {}) for env_id in rl_envs.IDS] + VARIANTS


def name_of(problem):
    return "-".join(map(str, (problem[0], *problem[1].values())))


def played(env_id, steps=3, mode="rgb_array", seed=0, **arguments):
    """Return an env after a few random steps of one episode."""
    env = gym.make(env_id, render_mode=mode, **arguments)
    env.reset(seed=seed)
    env.action_space.seed(seed)
    for _ in range(steps):
        if env.step(env.action_space.sample(env.unwrapped.action_masks().view(np.int8)))[2]:
            break
    return env


def random_tables(model, seed=0, per_observation=False):
    """Return every field of an overlay, filled with numbers of awkward length."""
    rng = np.random.default_rng(seed)
    rows = model.n_observations if per_observation else model.n_states
    tables = {name: rng.normal(-80, 60, (rows, model.n_actions)) for name in TABLES}
    tables |= {name: tables[name][:, 0] for name in ("v", "true_v", "error")}
    tables |= {"policy": rng.random((rows, model.n_actions)), "traces": rng.random(rows)}
    tables["visits"] = rng.integers(10**6, size=(rows, model.n_actions))
    choosing = np.arange(rows) if per_observation else np.flatnonzero(~model.terminal[:200])
    return tables | {"highlight": [rng.choice(choosing)]}


def everything(model, per_observation=False):
    return Overlay(**random_tables(model, 0, per_observation), per_observation=per_observation)
