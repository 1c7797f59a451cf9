"""Draw docs/images/<id>.png for every id: a moment from a seeded episode."""

from pathlib import Path

import gymnasium as gym
import numpy as np
from PIL import Image

import rl_envs
from rl_agents.planning import fully_observed, solve

FOLDER = Path(__file__).parents[1] / "docs" / "images"
STEPS = {
    "Bandit-v0": 150,
    "BeliefGrid-v0": 0,
    "CarRental-v0": 7,
    "Cliff-v0": 9,
    "CourseBlackjack-v0": 3,
    "Gambler-v0": 9,
    "Gridworld-v0": 4,
    "Maze-v0": 10,
    "Racetrack-v0": 8,
    "RandomWalk-v0": 10,
    "SmallGridworld-v0": 1,
    "WindyGridworld-v0": 11,
}
# Where the best play makes a dull picture.
ACTIONS = {"Gambler-v0": [9, 14, 4], "CourseBlackjack-v0": [0], "Tiger-v0": [0], "MaximizationBias-v0": [0]}


def picture(env_id: str, seed: int = 1) -> np.ndarray:
    env = gym.make(env_id, render_mode="rgb_array")
    inner, rng = env.unwrapped, np.random.default_rng(seed)
    policy = solve(fully_observed(inner.model)).policy
    if inner.model.is_bandit:
        policy = 0.3 * policy + 0.7 / inner.model.n_actions
    env.reset(seed=seed)
    for _ in range(STEPS.get(env_id, 1)):
        if inner.model.terminal[inner.state]:
            if not inner.model.is_bandit:
                break
            env.reset()
        best = rng.choice(inner.model.n_actions, p=policy[inner.state])
        env.step(rng.choice(ACTIONS.get(env_id, [best])))
    return env.render()


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    for env_id in rl_envs.IDS:
        # A palette makes the files much smaller.
        image = Image.fromarray(picture(env_id)).quantize(256, Image.Quantize.MAXCOVERAGE)
        image.save(FOLDER / f"{env_id}.png", optimize=True)


if __name__ == "__main__":
    main()
