import csv
import io
import multiprocessing
import pickle
from concurrent.futures import ProcessPoolExecutor
from functools import partial

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.envs.registration import EnvSpec
from matplotlib.figure import Figure
from scipy import stats

import rl_envs
from rl_agents import TD0, DivergenceError, QLearning, Sarsa, Scorer, compare, train
from tests.planning.oracles import from_table

AGENTS = {"Sarsa": partial(Sarsa, alpha=0.5), "Q-learning": partial(QLearning, alpha=0.5)}
SMALL = {"runs": 6, "episodes": 30, "seed": 1, "checkpoints": 2}


@pytest.fixture(scope="module")
def study():
    return compare(AGENTS, "Cliff-v0", workers=1, **SMALL)


def assert_same(first, second):
    assert first.measures == second.measures
    for measure in first.measures:
        np.testing.assert_equal(first[measure], second[measure])


def test_each_run_is_train_with_its_seed(study):
    assert study.returns["Sarsa"].shape == (6, 30)
    assert len(set(study.seeds)) == 6
    for name, make in AGENTS.items():
        for run, seed in enumerate(study.seeds):
            env = gym.make("Cliff-v0")
            history = train(make(env, seed=seed), env, episodes=30, seed=seed)
            np.testing.assert_array_equal(study.returns[name][run], history.returns)
            np.testing.assert_array_equal(study.lengths[name][run], history.lengths)


@pytest.mark.parametrize(
    "env",
    [
        "rl_envs:Cliff-v0",
        gym.make("Cliff-v0"),
        gym.make("Cliff-v0").unwrapped.model,
        partial(gym.make, "Cliff-v0"),
        lambda run: gym.make("Cliff-v0"),
    ],
    ids=["id", "env", "model", "function", "function of the run"],
)
def test_neither_workers_nor_the_form_of_the_env_change_the_result(study, env):
    assert_same(compare(AGENTS, env, workers=3, **SMALL), study)


def test_more_runs_and_fewer_agents_leave_the_other_runs_alone(study):
    more = compare({"Sarsa": AGENTS["Sarsa"]}, "Cliff-v0", runs=9, episodes=30, seed=1)
    np.testing.assert_array_equal(more.returns["Sarsa"][:6], study.returns["Sarsa"])


def test_a_wrapper_with_memory_starts_afresh_in_every_run_and_in_every_process():
    env = gym.wrappers.NormalizeReward(gym.make("SmallGridworld-v0"))
    arguments = {"runs": 60, "episodes": 2}
    assert_same(compare([Sarsa], env, workers=1, **arguments), compare([Sarsa], env, workers=2, **arguments))


def test_a_process_pool_takes_lambdas(study):
    with ProcessPoolExecutor(1, multiprocessing.get_context("spawn")) as pool:
        assert_same(compare(AGENTS, lambda: gym.make("rl_envs:Cliff-v0"), executor=pool, **SMALL), study)


def test_a_dask_cluster_gives_the_same_study(study):
    distributed = pytest.importorskip("distributed")
    cluster = distributed.LocalCluster(
        host="127.0.0.1",
        n_workers=1,
        threads_per_worker=2,
        dashboard_address=None,
        scheduler_kwargs={"dashboard": False, "dashboard_address": "127.0.0.1:0"},
    )
    with cluster, distributed.Client(cluster) as client:
        assert_same(compare(AGENTS, "Cliff-v0", executor=client.get_executor(), **SMALL), study)


def test_the_testbed_has_a_problem_for_each_run_and_the_same_one_for_each_agent():
    def testbed(run):
        return gym.make("Bandit-v0", problem_seed=run)

    study = compare([QLearning], testbed, runs=4, episodes=50, settings={"epsilon": [0.2, 1.0]})
    for name in study.names:
        for run in range(4):
            means = testbed(run).unwrapped.model.expected_rewards[0]
            pulls = study["first_actions"][name][run]
            np.testing.assert_allclose(study["pull_regrets"][name][run], means.max() - means[pulls])
            np.testing.assert_array_equal(study["optimal_pulls"][name][run], pulls == means.argmax())
    assert study.optimum is None


def test_the_error_and_regret_are_exact():
    # Before learning, q is 0 and the policy uniform, so both are known by hand.
    study = compare([QLearning], "StudentMDP-v0", runs=2, episodes=3000, checkpoints=[0, 3000])
    np.testing.assert_allclose(study.errors["QLearning"][:, 0], np.sqrt((36 + 64 + 100 + 36) / 4))
    np.testing.assert_allclose(study.regrets["QLearning"], [[6 + 17 / 13, 0]] * 2, atol=1e-7)


def test_a_predictor_is_measured_against_its_own_policy():
    study = compare([TD0], "StudentMDP-v0", runs=1, episodes=1, checkpoints=[0])
    assert study.errors["TD0"][0, 0] == pytest.approx(np.sqrt((17**2 + 35**2 + 96**2 + 30**2) / 4) / 13)


def test_a_policy_that_never_finishes_has_infinite_regret():
    upwards = partial(QLearning, initial=np.tile([1.0, 0, 0, 0], (48, 1)))
    assert compare({"up": upwards}, "Cliff-v0", runs=1, steps=1, checkpoints=[0]).regrets["up"] == np.inf


def test_own_measures_see_the_agent_at_each_checkpoint():
    measures = {"steps": lambda agent, env: agent.steps}
    study = compare([Sarsa], "Cliff-v0", runs=2, steps=1000, checkpoints=4, measures=measures)
    assert study["steps"]["Sarsa"].tolist() == [[250, 500, 750, 1000]] * 2


def test_runs_of_so_many_steps_are_padded_and_curves_stop_at_the_shortest():
    study = compare([Sarsa], "Cliff-v0", runs=5, steps=3000)
    counts = (~np.isnan(study.returns["Sarsa"])).sum(axis=1)
    assert counts.min() < counts.max()
    assert len(study.curve("Sarsa").mean) == counts.min()
    assert study.score("Sarsa")[0] == pytest.approx(np.nanmean(study.returns["Sarsa"], axis=1).mean())


def test_the_band_is_students_t_interval(study):
    returns = study.returns["Sarsa"][:, 4:7].mean(axis=1)
    expected = stats.ttest_1samp(returns, 0).confidence_interval(0.9)
    x, mean, low, high = (part[4] for part in study.curve("Sarsa", smooth=3, confidence=0.9))
    assert (x, mean, low, high) == pytest.approx((7, returns.mean(), *expected))


def test_plots_show_the_curves_the_optimum_and_names_as_they_are():
    names = ["_hidden", r"costs $5 or $\bad"]
    study = compare(
        dict.fromkeys(names, Sarsa), "Cliff-v0", runs=3, episodes=9, settings={"alpha": [0.5, 0.1]}
    )
    figure = Figure()
    curves, sweep = figure.subplots(2)
    study.plot(ax=curves)
    study.plot_sweep("alpha", last=4, ax=sweep)
    figure.canvas.print_figure(io.BytesIO())
    np.testing.assert_allclose(curves.lines[0].get_ydata(), study.returns["_hidden (alpha=0.5)"].mean(axis=0))
    assert curves.lines[-1].get_ydata()[0] == pytest.approx(-13)
    assert sweep.lines[0].get_xydata()[0] == pytest.approx(
        [0.1, study.returns["_hidden (alpha=0.1)"][:, -4:].mean()]
    )
    assert sweep.get_legend().get_texts()[0].get_text() == "_hidden"


def test_the_csv_is_tidy_and_holds_no_formula(tmp_path):
    study = compare(
        {"=1+1, λ": Sarsa}, "Cliff-v0", runs=2, steps=3000, checkpoints=3, settings={"initial": [-1, 0]}
    )
    study.to_csv(tmp_path / "episodes.csv")
    study.to_csv(tmp_path / "marks.csv", checkpoints=True)
    episodes, marks = (
        list(csv.DictReader((tmp_path / name).read_text(encoding="utf-8-sig").splitlines()))
        for name in ("episodes.csv", "marks.csv")
    )
    first = study.names[0]
    assert list(episodes[0]) == ["agent", "initial", "run", "episode", "return", "length", "first_action"]
    assert list(episodes[0].values())[:5] == ["'=1+1, λ", "-1", "0", "1", str(study.returns[first][0, 0])]
    assert sum(float(row["return"]) for row in episodes) == sum(map(np.nansum, study.returns.values()))
    assert [(row["step"], float(row["error"])) for row in marks[:3]] == list(
        zip(["1000", "2000", "3000"], study.errors[first][0], strict=True)
    )


def test_a_study_pickles_even_with_lambdas():
    study = compare({"S": lambda env, seed: Sarsa(env, seed=seed)}, "Cliff-v0", runs=2, episodes=2)
    copy = pickle.loads(pickle.dumps(study))
    assert_same(copy, study)
    assert copy.optimum == pytest.approx(-13)


def test_an_error_names_its_run():
    model = rl_envs.TabularModel.from_arrays(np.ones((1, 1, 1)), [[1e308]])
    with pytest.raises(DivergenceError) as failure:
        compare([QLearning], model, runs=2, steps=100)
    assert "of QLearning, with seed" in failure.value.__notes__[0]


@pytest.mark.parametrize(
    ("changes", "error", "message"),
    [
        ({"agents": Sarsa}, TypeError, "agents must be like"),
        ({"agents": {"S": Sarsa(gym.make("Cliff-v0"))}}, TypeError, "every run needs a new agent"),
        ({"agents": [Sarsa, Sarsa]}, ValueError, "both named"),
        ({"agents": []}, ValueError, "at least one agent"),
        ({"env": 5}, TypeError, "env must be"),
        ({"env": lambda: None}, TypeError, "must return a Gymnasium"),
        ({"runs": 0}, ValueError, "runs must be"),
        ({"runs": 10**12}, ValueError, "runs must be"),
        ({"steps": 5}, TypeError, "one of episodes= and steps="),
        ({"settings": {"alpha": 0.1}}, TypeError, "must list the values"),
        ({"settings": {"alpha": [0.1, 7]}}, ValueError, "alpha must be"),
        ({"checkpoints": [9]}, ValueError, "checkpoint"),
        ({"measures": {"returns": len}}, ValueError, "cannot be named"),
    ],
)
def test_mistakes_are_named(changes, error, message):
    with pytest.raises(error, match=message):
        compare(**{"agents": [Sarsa], "env": "Cliff-v0", "runs": 2, "episodes": 5} | changes)


def test_a_measure_may_play_in_its_env_without_upsetting_the_run():
    def one_lap(agent, env):
        env.reset()
        return env.step(0)[1]

    run = partial(compare, ["sarsa"], partial(gym.make, "Cliff-v0", slip=0.2), runs=2, steps=2000)
    measured = run(checkpoints=7, measures={"lap": one_lap, "steps": lambda agent: agent.steps})
    np.testing.assert_equal(measured.returns, run().returns)
    assert measured["steps"]["Sarsa"][0, -1] == 2000


def test_regret_is_at_the_problems_own_discount():
    # Taking 1 now forgoes 10 a step later, which is worth 9.
    table = {"now": {"take": [(1, "end", 1)], "wait": [(1, "later", 0)]}, "later": {"take": [(1, "end", 10)]}}
    model = from_table(table, "now").with_gamma(0.9)
    study = compare([QLearning], model, runs=2, episodes=2000, checkpoints=1, settings={"gamma": [0, 0.5]})
    np.testing.assert_allclose([regrets[:, 0] for regrets in study.regrets.values()], [[8, 8], [0, 0]])
    assert Scorer(model, gamma=0.05).regret([1, 0, 0]) == pytest.approx(0.5)


def test_with_no_finite_optimum_regret_is_at_the_agents_discount():
    env = rl_envs.TabularEnv(from_table({"a": {"rest": [(1, "a", 0)], "work": [(1, "a", 1)]}}, "a"))
    assert Scorer(env).regret(QLearning(env, gamma=0.9)) == pytest.approx(5)


def test_the_optimum_allows_for_a_time_limit_that_binds():
    coin = from_table({"a": {"toss": [(0.5, "a", 0), (0.5, "end", 1)]}}, "a")
    for limit, best in ((2, 0.75), (10_000, 1)):
        env = gym.wrappers.TimeLimit(rl_envs.TabularEnv(coin), limit)
        assert compare([QLearning], env, runs=1, episodes=1).optimum == pytest.approx(best)


def test_a_plot_says_where_some_policies_never_finish():
    study = compare([QLearning], "Cliff-v0", runs=20, episodes=500, checkpoints=5)
    regrets, ax = study.regrets["QLearning"], study.plot("regrets", ax=Figure().add_subplot())
    assert np.isinf(regrets).any()
    assert "never finish" in ax.get_title("right")
    assert ax.lines[-1].get_ydata()[-1] == pytest.approx(regrets[np.isfinite(regrets[:, -1]), -1].mean())


def test_worker_processes_know_the_ids_registered_here(monkeypatch):
    monkeypatch.setitem(gym.registry, "Here-v0", EnvSpec("Here-v0", lambda: gym.make("StudentMDP-v0")))
    run = partial(
        compare, [QLearning], lambda: gym.wrappers.TransformReward(gym.make("Here-v0"), abs), runs=2
    )
    np.testing.assert_equal(run(episodes=3, workers=2).returns, run(episodes=3, workers=1).returns)
