import subprocess
import sys
from functools import partial

import gymnasium as gym
import pytest

import rl_agents
from rl_agents import METHODS, MismatchError, find_method, methods_for
from rl_agents.catalogue import make_seeded


def test_every_learner_and_planner_is_listed_once():
    classes = [method.cls for method in METHODS.values()]
    assert [cls for cls in classes if cls in rl_agents.LEARNERS] == list(rl_agents.LEARNERS)
    bases = (rl_agents.Planner, rl_agents.BeliefAgent, rl_agents.Agent)
    exported = [getattr(rl_agents, name) for name in sys.modules["rl_agents.planning"].__all__]
    planners = {cls for cls in exported if isinstance(cls, type) and issubclass(cls, bases)} - set(bases)
    assert set(classes) - set(rl_agents.LEARNERS) == planners
    for method in METHODS.values():
        assert (method.kind == "prediction") == issubclass(method.cls, rl_agents.PredictionAgent)
        assert (method.kind == "planner") == issubclass(method.cls, rl_agents.Planner)


def test_every_spelling_finds_the_method():
    for method in METHODS.values():
        for spelling in (method.name, method.class_name, method.title, method.name.upper().replace("-", "_")):
            assert find_method(spelling) is method


def test_settings_reach_the_agent():
    method = find_method(
        "sarsa-lambda: alpha=1/n, lambda=0.5,replacing=true,starts=[0,1],exploration=Softmax(2)"
    )
    agent = method(gym.make("Cliff-v0"), seed=0)
    assert (agent.alpha.at(4, 1), agent.lam, agent.replacing) == (0.25, 0.5, True)
    assert (agent.starts.tolist(), agent.exploration.temperature) == ([0, 1], 2)
    assert find_method("sarsa:alpha=0.5").title == "Sarsa (alpha=0.5)"


@pytest.mark.parametrize(
    ("spec", "message"),
    [
        ("q-lerning", "did you mean q-learning"),
        ("zzz", "the methods are simple-bandit"),
        ("sarsa:alpah=0.5", "did you mean alpha"),
        ("value-iteration:epsilon=0.5", "no setting 'epsilon'; it has in_place"),
        ("sarsa:0.5", "name=value"),
        ("sarsa:alpha=0.5 0.1", "cannot read"),
        ("sarsa:alpha=print(1)", "print is no schedule"),
        ("sarsa:alpha=0.5,alpha=0.1", "twice"),
    ],
)
def test_a_mistake_is_named(spec, message):
    with pytest.raises(ValueError, match=message):
        find_method(spec)


@pytest.mark.parametrize(
    ("env_id", "kinds"),
    [
        ("Bandit-v0", {"bandit", "planner", "prediction", "control", "search"}),
        ("Cliff-v0", {"planner", "prediction", "control", "search"}),
        ("Tiger-v0", {"prediction", "control", "belief"}),
        ("Blackjack-v1", {"prediction", "control"}),
        ("Pendulum-v1", set()),
    ],
)
def test_what_fits(env_id, kinds):
    assert {method.kind for method in methods_for(gym.make(env_id))} == kinds


def test_a_misfit_lists_what_fits():
    with pytest.raises(
        MismatchError, match=r"(?s)sarsa does not fit MountainCar-v0.*: linear-td-lambda, linear-s"
    ):
        find_method("sarsa")(gym.make("MountainCar-v0"))


def test_the_seed_goes_to_makers_that_take_one():
    env, sarsa = gym.make("Cliff-v0"), rl_agents.Sarsa
    draw = sarsa(env, seed=3).rng.random()
    for maker in (sarsa, partial(sarsa, alpha=0.5), lambda env, **rest: sarsa(env, **rest), METHODS["sarsa"]):
        assert make_seeded(maker, env, 3).rng.random() == draw
    assert make_seeded(partial(sarsa, seed=3), env, 4).rng.random() == draw
    assert make_seeded(rl_agents.ValueIteration, env, 3).sweeps == 0


def test_importing_is_light():
    code = "import sys, rl_agents.catalogue; assert not {'numba', 'scipy', 'pygame'} & set(sys.modules)"
    subprocess.run([sys.executable, "-c", code], check=True)
