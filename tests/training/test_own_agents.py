import os
import shutil
import subprocess
import sys
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import rl_agents
import rl_envs
from rl_agents import DivergenceError, EpisodeAgent, NotCompiledWarning, QLearning, train
from rl_agents.bases.values import ActionValueAgent
from tests.support import assert_same_agent

BONUS = 1.0


def shaped(reward):
    return reward + BONUS


class Mine(ActionValueAgent):
    """Uses a helper, a global, a class constant, a property, keywords, NumPy calls and a negative index."""

    decay = 0.5

    def __init__(self, env, **settings):
        super().__init__(env, **settings)
        self.trace = np.zeros_like(self.q)
        self.total = 0.0

    @property
    def fading(self):
        return self.gamma * self.decay

    def target(self, reward, next_state, terminated=False):
        return shaped(reward) + (0.0 if terminated else self.gamma * np.max(self.q[next_state]))

    def update(self, state, action, reward, next_state, terminated):
        self.trace *= self.fading
        self.trace[state, action] = 1.0
        self.total += self.rng.normal() + self.q[-1, -1]
        error = self.target(reward, next_state, terminated=terminated) - self.q[state, action]
        self.q += self.alpha * error * self.trace


def both_ways(kind):
    env = gym.make("FrozenLake-v1")
    compiled, plain = kind(env, seed=0), kind(env, seed=0)
    history = train(compiled, env, steps=500, seed=0)
    train(plain, env, steps=500, seed=0, compiled=False)
    assert_same_agent(compiled, plain)
    return history.compiled, compiled


def test_a_users_rule_compiles_and_follows_an_edited_global(monkeypatch):
    compiled, before = both_ways(Mine)
    monkeypatch.setattr(sys.modules[__name__], "BONUS", 5.0)
    compiled_again, after = both_ways(Mine)
    assert compiled
    assert compiled_again
    assert after.q.max() > before.q.max() > 0


def test_a_patched_library_rule_is_not_served_from_the_cache(monkeypatch):
    both_ways(QLearning)
    monkeypatch.setattr(QLearning, "update", lambda self, s, a, r, n, t: self.move_q(s, a, 7.0))
    assert both_ways(QLearning)[1].q.max() > 1


class Logging(QLearning):
    def __init__(self, env, **settings):
        super().__init__(env, **settings)
        self.log, self.total, self.copy = [], 0, self.q.copy()

    def start_episode(self, state):
        self.log.append(state)


class Rounding(Logging):
    def start_episode(self, state):
        self.total += 0.5


class Replacing(Logging):
    def start_episode(self, state):
        self.copy = self.q * 2


class Formatting(Logging):
    def start_episode(self, state):
        self.total += len(os.getcwd())


class Unseeded(QLearning):
    def start_episode(self, state):
        self.q[state, 0] += 0 * np.random.rand()  # noqa: NPY002


class Choosing(QLearning):
    def choose(self, state):
        return self.rng.choice(self.n_actions)


class Peeking(QLearning):
    def choose(self, state):
        return self.sample(self.policy[state])


class Stepping(QLearning):
    def step(self, observation, reward, *rest):
        return super().step(observation, reward + 1, *rest)


@pytest.mark.parametrize(
    ("kind", "cause"),
    [
        (Logging, r"Logging\.log is not a number"),
        (Rounding, r"Rounding\.total cannot take a float64"),
        (Replacing, r"Replacing\.copy is replaced"),
        (Formatting, r"getcwd.*test_own_agents"),
        (Stepping, "its own step"),
        (Unseeded, "global generator.*use self.rng"),
        (Choosing, r"it has self\.sample\(p\).*test_own_agents"),
        (Peeking, r"Peeking\.policy builds a whole table.*test_own_agents"),
    ],
)
def test_code_that_cannot_compile_runs_plain_and_says_why(kind, cause):
    with pytest.warns(NotCompiledWarning, match=cause):
        assert not both_ways(kind)[0]


class Fading(ActionValueAgent):
    def choose(self, state):
        return self.sample(self.behaviour_in(state))

    def update(self, state, action, reward, next_state, terminated):
        best = self.argmax(self.q[next_state], next_state)
        self.move_q(state, action, reward + (0.0 if terminated else self.q[next_state, best]))

    def end_episode(self, final_state, terminated):
        self.epsilon *= 0.5


def test_a_rule_that_samples_and_lowers_its_epsilon_compiles():
    compiled, agent = both_ways(Fading)
    assert compiled
    assert agent.episodes > 0
    assert agent.epsilon == 0.1 * 0.5**agent.episodes


def test_slips_in_a_class_are_named():
    env = gym.make("FrozenLake-v1")
    with pytest.raises(TypeError, match="Misspelt would learn nothing"):
        type("Misspelt", (ActionValueAgent,), {"updat": QLearning.update})(env)
    with pytest.raises(TypeError, match="Waiting would learn nothing"):
        type("Waiting", (EpisodeAgent, ActionValueAgent), {})(env)
    with pytest.raises(TypeError, match="write @property"):
        type("Plain", (QLearning,), {"policy": lambda self: None})
    with pytest.raises(TypeError, match="must call super"):
        train(type("Orphan", (QLearning,), {"__init__": lambda self: None})(), env, steps=1)


class Clumsy(ActionValueAgent):
    def __init__(self, env, fault):
        super().__init__(env, seed=0)
        self.fault = fault

    def choose(self, state):
        return 99 if self.fault == 0 else 0

    def update(self, state, action, reward, next_state, terminated):
        if self.fault == 1:
            self.move_q(state + 10**6, action, reward)
        self.q[state, action] = np.nan


@pytest.mark.parametrize(("fault", "error"), [(0, ValueError), (1, IndexError), (2, DivergenceError)])
def test_a_faulty_rule_raises_and_does_not_crash(fault, error):
    env = gym.make("FrozenLake-v1")
    with pytest.raises(error):
        train(Clumsy(env, fault), env, steps=10, compiled=True)


def test_any_bit_generator_gives_the_same_run_both_ways():
    def with_dxsm(env, seed):
        agent = QLearning(env, initial=1.0, seed=seed)
        agent.rng = np.random.Generator(np.random.PCG64DXSM(seed))
        return agent

    assert both_ways(with_dxsm)[0]


def test_the_disk_cache_follows_an_edit_in_another_file(tmp_path):
    for package in (rl_agents, rl_envs):
        source = Path(package.__file__).parent
        shutil.copytree(source, tmp_path / source.name, ignore=shutil.ignore_patterns("__pycache__"))
    program = (
        "import gymnasium as gym; from rl_agents import QLearning, train; env = gym.make('FrozenLake-v1');"
        "print(train(QLearning(env), env, episodes=1, compiled=True).returns[0] > 1.5)"
    )

    def run():
        return subprocess.check_output([sys.executable, "-c", program], cwd=tmp_path, text=True).strip()

    assert run() == "False"
    world = tmp_path / "rl_agents" / "training" / "world.py"
    world.write_text(world.read_text().replace("return self.rewards[outcome]", "return 2.0"))
    assert run() == "True"
