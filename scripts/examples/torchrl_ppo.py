"""TorchRL's PPO on the native vector env. Needs `pip install torchrl`."""

import gymnasium as gym
import torch
from scoring import Score, score
from tensordict.nn import TensorDictModule
from torchrl.collectors import Collector
from torchrl.envs import GymWrapper
from torchrl.modules import OneHotCategorical, ProbabilisticActor, ValueOperator
from torchrl.objectives import ClipPPOLoss
from torchrl.objectives.value import GAE


class Table(torch.nn.Linear):
    """TorchRL gives states as one-hot integers, so one layer holds a row for each."""

    def forward(self, states: torch.Tensor) -> torch.Tensor:
        return super().forward(states.float())


def run(env_id: str, steps: int, seed: int) -> Score:
    """Return the score of the policy as trained: it samples its actions."""
    torch.manual_seed(seed)
    env = gym.make(f"rl_envs:{env_id}")
    states, actions = int(env.observation_space.n), int(env.action_space.n)
    # TorchRL resets finished copies itself, and refuses Gymnasium's default of doing so at the next step.
    envs = GymWrapper(gym.make_vec(env_id, 64, autoreset_mode="Disabled"))
    envs.set_seed(seed)

    logits = Table(states, actions)
    actor = ProbabilisticActor(
        TensorDictModule(logits, ["observation"], ["logits"]),
        in_keys=["logits"],
        distribution_class=OneHotCategorical,
        return_log_prob=True,
    )
    critic = ValueOperator(Table(states, 1))
    advantage = GAE(gamma=0.99, lmbda=0.8, value_network=critic)
    loss = ClipPPOLoss(actor, critic, normalize_advantage=True)
    optimizer = torch.optim.Adam(loss.parameters(), lr=0.1)

    batches = Collector(
        envs, actor, frames_per_batch=1024, total_frames=steps, auto_register_policy_transforms=True
    )
    for batch in batches:
        with torch.no_grad():
            advantage(batch)
        for _ in range(8):
            losses = loss(batch.reshape(-1))
            optimizer.zero_grad()
            (losses["loss_objective"] + losses["loss_critic"] + losses["loss_entropy"]).backward()
            optimizer.step()
    return score(env, logits(torch.eye(states)).double().softmax(1).detach().numpy())


if __name__ == "__main__":
    torch.set_num_threads(1)
    for env_id in ("Maze-v0", "Cliff-v0"):
        print(f"TorchRL's PPO on {env_id}: {run(env_id, 204_800, seed=0)}", flush=True)
