"""Stable-Baselines3's DQN on the grids, straight from `gym.make`."""

import gymnasium as gym
import torch
from scoring import Score, score
from stable_baselines3 import DQN

from rl_agents import sb3_policy


def run(env_id: str, steps: int, seed: int | None = None) -> Score:
    env = gym.make(f"rl_envs:{env_id}")
    model = DQN(
        "MlpPolicy",
        env,
        # States arrive one-hot, so a network with no hidden layer can hold any table of values.
        policy_kwargs={"net_arch": []},
        learning_rate=lambda remaining: 0.3 * remaining,
        gamma=0.99,
        batch_size=256,
        train_freq=16,
        target_update_interval=160,
        exploration_fraction=0.2,
        # The edge of the cliff must stay explored, or the safe path looks best.
        exploration_final_eps=0.4,
        buffer_size=steps,
        seed=seed,
        device="cpu",
    )
    return score(env, sb3_policy(model.learn(steps), env))


if __name__ == "__main__":
    torch.set_num_threads(1)
    for env_id in ("Cliff-v0", "Maze-v0", "SmallGridworld-v0"):
        print(f"DQN on {env_id}: {run(env_id, 30_000, seed=0)}", flush=True)
