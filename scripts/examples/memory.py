"""What memory is worth on the partially observed grid: discounted returns from the start."""

import gymnasium as gym
import numpy as np

import rl_agents as rl
from rl_envs import DiscreteBeliefWrapper

env = gym.make("rl_envs:POMDPGrid-v0")
gamma = env.unwrapped.model.gamma


def sampled(lengths: np.ndarray) -> str:
    # Every step costs 1, so an episode's length gives its return.
    returns = -(1 - gamma**lengths) / (1 - gamma)
    return f"{returns.mean():.2f} ± {returns.std() / np.sqrt(len(returns)):.2f}"


print(f"Seeing the state: {rl.solve(rl.fully_observed(env)).start_value:.2f}")
for planner in (rl.PointBasedValueIteration, rl.QMDP):
    history = rl.train(planner(env, seed=0), env, episodes=2000, seed=0)
    print(f"{planner.__name__}: {sampled(history.lengths)}")

rounded = DiscreteBeliefWrapper(env)
agent = rl.QLearning(rounded, seed=0)
rl.train(agent, rounded, steps=200_000, seed=0)
agent.alpha = agent.epsilon = 0.0
print(f"QLearning on rounded beliefs: {sampled(rl.train(agent, rounded, episodes=2000, seed=1).lengths)}")

for learner in (rl.MonteCarloControl, rl.SarsaLambda, rl.QLearning, rl.Sarsa):
    agent = learner(env, seed=0)
    rl.train(agent, env, steps=1_000_000, seed=0)
    # Without memory, some randomness can help.
    policies = [(1 - noise) * agent.policy + noise * rl.uniform_policy(env) for noise in (0, 0.1, 0.3)]
    print(
        f"{learner.__name__}, memoryless: {max(rl.evaluate(env, each).start_value for each in policies):.2f}"
    )
