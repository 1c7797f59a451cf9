"""Memory pays: the same PPO on the robot's beliefs, and on its latest reading alone."""

import numpy as np
import torch
from stable_baselines3 import PPO
from stable_baselines3.common.evaluation import evaluate_policy

from rl_envs.sb3 import make_vec_env


def run(env_id: str, steps: int, seed: int | None = None, episodes: int = 2_000) -> tuple[float, float]:
    """Return the mean sampled return, and its standard error."""
    envs = make_vec_env(env_id, n_envs=64)
    settings = {"learning_rate": 0.005, "n_steps": 16, "batch_size": 256, "n_epochs": 4, "gae_lambda": 0.9}
    model = PPO("MlpPolicy", envs, seed=seed, device="cpu", **settings).learn(steps)
    # With no memory the best policy is a random one, so both sample their actions.
    returns, _ = evaluate_policy(model, envs, episodes, deterministic=False, return_episode_rewards=True)
    return float(np.mean(returns)), float(np.std(returns) / np.sqrt(episodes))


if __name__ == "__main__":
    torch.set_num_threads(1)
    for env_id in ("BeliefGrid-v0", "POMDPGrid-v0"):
        mean, error = run(env_id, 300_000, seed=0)
        print(f"PPO on {env_id}: {mean:.2f} ± {error:.2f}", flush=True)
