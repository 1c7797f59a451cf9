"""A run that is saved, loaded and resumed in a new env is the run that never stopped."""

import subprocess
import sys

import gymnasium as gym
import numpy as np
import pytest

import rl_agents as rl
from tests.saving.specimens import ALL, HERE, SPECIMENS, contents, trained, walk


def assert_resumes(name, path, unit, before, after, compiled=False):
    make_env, make_agent = ALL[name]
    whole = make_agent(make_env(), seed=0)
    expected = rl.train(whole, make_env(), seed=1, compiled=False, **{unit: before + after})
    agent = make_agent(make_env(), seed=0)
    first = rl.train(agent, make_env(), seed=1, compiled=compiled, **{unit: before})
    agent.save(path)
    env = make_env()
    loaded = rl.load(path, env)
    assert contents(loaded) == contents(agent)
    second = rl.train(loaded, env, compiled=compiled, **{unit: after})
    assert contents(loaded) == contents(whole)
    for column in ("returns", "lengths", "first_actions"):
        assert [*getattr(first, column), *getattr(second, column)] == list(getattr(expected, column))
    return agent


@pytest.mark.parametrize("name", ALL)
def test_between_episodes(name, path):
    assert_resumes(name, path, "episodes", 4, 5)


@pytest.mark.parametrize("name", SPECIMENS)
def test_in_mid_episode(name, path):
    stopped = [assert_resumes(name, path, "steps", steps, 40) for steps in (30, 31)]
    assert name == "drifting" or any(agent.action >= 0 for agent in stopped)


def test_in_the_compiled_loop(path):
    assert assert_resumes("SarsaLambda", path, "steps", 31, 300, compiled=True).action >= 0


@pytest.mark.parametrize("kind", ["MonteCarloPrediction", "BatchTD"])
@pytest.mark.parametrize("steps", [256, 257])
def test_with_a_buffer_that_is_full_or_has_just_grown(kind, steps, path, monkeypatch):
    monkeypatch.setitem(ALL, "long", (lambda: gym.make("Cliff-v0", max_episode_steps=400), ALL[kind][1]))
    assert assert_resumes("long", path, "steps", steps, 200).episodes == 0


def test_an_untrained_agent(path):
    agent = rl.QLearning(walk())
    agent.save(path)
    assert contents(rl.load(path, walk())) == contents(agent)


def test_predictions_go_on_alike(path):
    agent = rl.QLearning(walk())
    agent.predict(np.arange(16))
    agent.save(path)
    np.testing.assert_array_equal(rl.load(path).predict(np.arange(16))[0], agent.predict(np.arange(16))[0])


def test_an_episode_that_cannot_go_on_gives_way_to_a_new_one(path):
    agent, _ = trained("tiles", steps=4)
    agent.save(path)
    assert rl.train(rl.load(path), ALL["tiles"][0](), episodes=1).lengths.tolist() == [9]


def test_in_a_new_process(path):
    trained("MCTS", steps=31)[0].save(path)
    script = """
import sys, gymnasium as gym
from rl_agents.saving import load
agent = load(sys.argv[1])
from rl_agents import train
train(agent, gym.make("SmallGridworld-v0", slip=0.2, max_episode_steps=9), steps=20, compiled=False)
agent.save(sys.argv[1])
"""
    subprocess.run([sys.executable, "-c", script, path], cwd=HERE.parents[1], check=True)
    assert contents(rl.load(path)) == contents(trained("MCTS", steps=51)[0])
