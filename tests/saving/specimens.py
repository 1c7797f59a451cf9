"""Agents that between them hold every kind of part, and the means to compare them.

Run as a module, it writes the specimens that the current format's folder lacks.
"""

from collections import Counter, defaultdict, deque
from functools import partial
from pathlib import Path

import gymnasium as gym
import numpy as np

import rl_agents as rl
from rl_agents.saving.storage import FORMAT
from rl_agents.training.bookmark import Bookmark
from rl_envs import BeliefWrapper

HERE = Path(__file__).parent


class Halving(rl.Schedule):
    def __init__(self, every):
        self.every = every

    def at(self, n, episode):
        return 0.5 ** (1 + n // self.every)


class Hoarder(rl.QLearning):
    """A user's agent, whose rule depends on every kind of thing that a file can hold."""

    def __init__(self, env, **settings):
        super().__init__(env, alpha=Halving(5), **settings)
        self.flat, self.backwards = self.q.reshape(-1), self.q[::-1]
        self.recent = self.alias = deque(maxlen=3)
        self.seen, self.tally, self.lists = set(), Counter(), defaultdict(list)
        self.noise = np.random.Generator(np.random.MT19937(1))
        self.odds = {"text": "=γ\n", "small": np.float32(0.1), "huge": 2**80, "none": None, (1, 2): -np.inf}
        self.friend = Halving(2)
        self.friend.owner = self

    def update(self, state, action, reward, next_state, terminated):
        self.recent.append((state, action))
        self.seen.add(frozenset((state, next_state)))
        self.tally[state] += 1
        self.lists[action].append(reward)
        bonus = len(self.seen) + self.tally[state] + sum(self.lists[action]) + self.alias[0][0]
        self.flat[state * self.n_actions + action] += self.noise.random() * self.odds["small"]
        super().update(state, action, reward + bonus / 100 + self.backwards[0, 0], next_state, terminated)


def walk():
    return gym.make("rl_envs:SmallGridworld-v0", slip=0.2, max_episode_steps=9)


def made(env_id, **arguments):
    return partial(gym.make, f"rl_envs:{env_id}", **arguments)


SPECIMENS = {kind.__name__: (walk, kind) for kind in rl.LEARNERS} | {
    "MCTS": (walk, partial(rl.MCTS, simulations=2, depth=4)),
    "softmax": (walk, partial(rl.Sarsa, exploration=rl.Softmax(rl.ExponentialDecay(2, 0.5, 3)))),
    "schedules": (walk, partial(rl.SarsaLambda, alpha=rl.LinearDecay(1, 0, 50), epsilon=rl.OneOverEpisode())),
    "fixed": (
        walk,
        partial(rl.QLearning, exploration=rl.FixedPolicy(np.tile([0.1, 0.2, 0.3, 0.4], (16, 1)))),
    ),
    "greedy": (walk, partial(rl.QLearning, exploration=rl.Greedy(), starts=[5, 6])),
    "offline": (walk, partial(rl.TDLambda, offline=True)),
    "drifting": (made("Bandit-v0", drift=0.1), rl.UCB),
    "hidden": (made("POMDPGrid-v0", max_episode_steps=9), rl.Sarsa),
    # The chances on the slippery lake differ in their last bit between releases of Gymnasium.
    "toy-text": (partial(gym.make, "FrozenLake-v1", is_slippery=False), rl.QLearning),
    "own": (walk, Hoarder),
}
# In these envs no episode can be taken up in its middle.
OPAQUE_SPECIMENS = {
    "tuples": (partial(gym.make, "Blackjack-v1"), rl.MonteCarloControl),
    "beliefs": (
        lambda: BeliefWrapper(gym.make("Tiger-v0", max_episode_steps=9)),
        partial(rl.LinearSarsaLambda, features=rl.TileCoding(2, 3)),
    ),
    "tiles": (
        partial(gym.make, "MountainCar-v0", max_episode_steps=9),
        partial(rl.LinearSarsaLambda, features=rl.TileCoding(2, 3)),
    ),
    "groups": (
        partial(gym.make, "MountainCar-v0", max_episode_steps=9),
        partial(rl.LinearTDLambda, features=rl.StateAggregation(3)),
    ),
}
ALL = SPECIMENS | OPAQUE_SPECIMENS


def trained(name, **length):
    """Return a specimen after some plain training, and its env."""
    make_env, make_agent = ALL[name]
    env = make_env()
    agent = make_agent(env, seed=0)
    rl.train(agent, env, seed=1, compiled=False, **(length or {"steps": 40}))
    return agent, env


def contents(value, path="agent", above=()):
    """Return all that `value` holds as {path: plain data}, without any help from saving's own code."""
    if any(value is outer for outer in above):
        return {path: "cycle"}
    if isinstance(value, np.ndarray):
        return {path: (value.dtype, value.shape, value.tobytes())}
    if isinstance(value, np.random.Generator):
        return contents(value.bit_generator.state, path)
    if isinstance(value, Bookmark):
        return contents(value._asdict(), path)
    if isinstance(value, set):
        return {path: value}
    if isinstance(value, list | tuple | deque):
        inside = enumerate(value)
    elif isinstance(value, dict) or hasattr(value, "__dict__"):
        inside = (value if isinstance(value, dict) else vars(value)).items()
    else:
        # The two loops differ in whether a number is Python's or NumPy's.
        return {path: repr(value.item() if isinstance(value, np.generic) else value)}
    found = {path: type(value)}
    for key, item in inside:
        found |= contents(item, f"{path}.{key}", (*above, value))
    return found


if __name__ == "__main__":
    from tests.saving import specimens  # So that users' classes are not named after __main__.

    folder = HERE / f"format-{FORMAT}"
    folder.mkdir(exist_ok=True)
    for name in ALL:
        if not (folder / f"{name}.npz").exists():
            specimens.trained(name)[0].save(folder / f"{name}.npz")
