"""Stable-Baselines3's PPO on the grids, and MaskablePPO where only some actions are legal."""

import gymnasium as gym
import torch
from sb3_contrib import MaskablePPO
from scoring import Score, score
from stable_baselines3 import PPO

from rl_agents import sb3_policy
from rl_envs.sb3 import make_vec_env

# States arrive one-hot, so a network with no hidden layer is a table, and can take large steps.
SETTINGS = {
    "policy_kwargs": {"net_arch": []},
    "learning_rate": 0.1,
    "n_steps": 16,
    "batch_size": 512,
    "n_epochs": 4,
    "gae_lambda": 0.8,
    "ent_coef": 0.01,
    "device": "cpu",
}


def run(algorithm: type, env_id: str, steps: int, seed: int | None = None) -> Score:
    """Return the score of the policy as trained: it samples its actions."""
    model = algorithm("MlpPolicy", make_vec_env(env_id, n_envs=64), seed=seed, **SETTINGS).learn(steps)
    env = gym.make(env_id)
    return score(env, sb3_policy(model, env, deterministic=False))


if __name__ == "__main__":
    torch.set_num_threads(1)
    for algorithm, env_id, steps in (
        (PPO, "SmallGridworld-v0", 50_000),
        (PPO, "Maze-v0", 200_000),
        (PPO, "Cliff-v0", 200_000),
        (MaskablePPO, "StudentMDP-v0", 50_000),
        (MaskablePPO, "Racetrack-v0", 500_000),
    ):
        print(f"{algorithm.__name__} on {env_id}: {run(algorithm, env_id, steps, seed=0)}", flush=True)
