"""Tianshou's DQN on separate envs. Needs `pip install tianshou`."""

import gymnasium as gym
import numpy as np
import torch
from scoring import Score, score
from tianshou.algorithm import DQN
from tianshou.algorithm.modelfree.dqn import DiscreteQLearningPolicy
from tianshou.algorithm.optim import AdamOptimizerFactory
from tianshou.data import Collector, VectorReplayBuffer
from tianshou.env import DummyVectorEnv
from tianshou.trainer import OffPolicyTrainerParams


class Table(torch.nn.Module):
    """Tianshou gives states as numbers, so the network can be a table of action values."""

    def __init__(self, states: int, actions: int) -> None:
        super().__init__()
        self.q = torch.nn.Parameter(torch.zeros(states, actions))

    def forward(self, obs: np.ndarray, state: None = None, info: object = None) -> tuple[torch.Tensor, None]:
        return self.q[torch.as_tensor(obs)], state


def run(env_id: str, steps: int, seed: int) -> Score:
    np.random.seed(seed)  # noqa: NPY002  Tianshou explores with NumPy's global generator.
    env = gym.make(f"rl_envs:{env_id}")
    envs = DummyVectorEnv([lambda: gym.make(env_id)] * 8)
    envs.seed(seed)

    table = Table(int(env.observation_space.n), int(env.action_space.n))
    policy = DiscreteQLearningPolicy(model=table, action_space=env.action_space, eps_training=0.2)
    algorithm = DQN(policy=policy, optim=AdamOptimizerFactory(lr=0.1), gamma=0.99, target_update_freq=10)
    collector = Collector(algorithm, envs, VectorReplayBuffer(steps, len(envs)), exploration_noise=True)
    algorithm.run_training(
        OffPolicyTrainerParams(
            training_collector=collector,
            max_epochs=1,
            epoch_num_steps=steps,
            collection_step_num_env_steps=32,
            update_step_num_gradient_steps_per_sample=1 / 32,
            batch_size=256,
            show_progress=False,
            verbose=False,
        )
    )
    return score(env, table.q.argmax(1).numpy())


if __name__ == "__main__":
    torch.set_num_threads(1)
    print(f"Tianshou's DQN on Cliff-v0: {run('Cliff-v0', 32_000, seed=0)}")
