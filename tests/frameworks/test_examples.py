"""Short runs of the scripts in scripts/examples."""

from importlib import import_module
from pathlib import Path

import pytest
from sb3_contrib import MaskablePPO
from stable_baselines3 import PPO

pytestmark = pytest.mark.usefixtures("one_torch_thread")


@pytest.fixture(autouse=True)
def examples_on_the_path(monkeypatch):
    monkeypatch.syspath_prepend(Path(__file__).parents[2] / "scripts" / "examples")


def test_dqn_finds_the_edge_of_the_cliff():
    score = import_module("sb3_dqn").run("Cliff-v0", 30_000, seed=0)
    assert score.learned == pytest.approx(-13)
    assert str(score).startswith("-13.000 (optimal -13.000")


@pytest.mark.parametrize(
    ("algorithm", "env_id", "steps", "optimal", "gap"),
    [
        (PPO, "SmallGridworld-v0", 20_000, -2, 0.1),
        (MaskablePPO, "StudentMDP-v0", 20_000, 6, 0.1),
    ],
)
def test_ppo_comes_near_the_optimum(algorithm, env_id, steps, optimal, gap):
    score = import_module("sb3_ppo").run(algorithm, env_id, steps, seed=0)
    assert score.optimal == pytest.approx(optimal)
    assert optimal - gap < score.learned <= score.optimal


def test_maskable_ppo_learns_to_race():
    score = import_module("sb3_ppo").run(MaskablePPO, "Racetrack-v0", 80_000, seed=0)
    assert score.random / 10 < score.learned < score.optimal


def test_beliefs_beat_readings():
    run = import_module("sb3_beliefs").run
    (believing, its_error), (reading, other_error) = (
        run(env_id, 40_000, seed=0, episodes=256) for env_id in ("BeliefGrid-v0", "POMDPGrid-v0")
    )
    assert believing - reading > 5 * (its_error + other_error)
