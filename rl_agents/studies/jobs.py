"""The work of a study: a job is a list of runs, done wherever an executor puts it."""

import threading
from collections.abc import Callable, Mapping
from contextlib import closing
from typing import Any, TypeAlias

import gymnasium as gym
import numpy as np

from rl_agents.sb3 import is_sb3_model
from rl_agents.spaces import is_toy_text
from rl_agents.studies.plan import Env, Measure, Plan, Task, copy_of, takes
from rl_agents.studies.sb3_runs import check_budget, run_sb3
from rl_agents.studies.scoring import Scorer
from rl_agents.training import History, Trainer
from rl_agents.training.trainer import Precedent
from rl_envs import TabularEnv
from rl_envs.wrappers import STANDARD, layers

Record: TypeAlias = dict[str, Any]
"""The arrays of one run, by measure."""
EPISODE_MEASURES = ("returns", "lengths", "first_actions", "pull_regrets", "optimal_pulls")


class Worker:
    """Does jobs one after another, and keeps its env and the exact answers from each run for the next."""

    def __init__(self, plan: Plan, stop: threading.Event | None = None) -> None:
        self.plan, self.stop = plan, stop or threading.Event()
        self._env: Env | None = None
        self._made_for = -1
        self._measures = {name: _harmless(measure) for name, measure in (plan.measures or {}).items()}

    def run(self, tasks: Mapping[Task, int]) -> dict[Task, Record]:
        """Do each task with its seed. Once `stop` is set, return the runs that have finished."""
        records = {}
        for task, seed in tasks.items():
            env = self._env_for(task.run)
            try:
                record = _run(self.plan, task, seed, env, self._measures, self.stop)
            except Exception as error:
                error.add_note(
                    f"in run {task.run} of {self.plan.variants[task.variant].name}, with seed {seed}"
                )
                raise
            if record is None:
                break
            records[task] = record
        return records

    def close(self) -> None:
        if self._env is not None:
            self._env.close()

    def _env_for(self, run: int) -> Env:
        """Return an env that no earlier run has left a trace in."""
        plan = self.plan
        new_problem = self._env is None or (plan.env_varies and run != self._made_for)
        if self._env is None or new_problem or not _seed_resets_all(self._env):
            self.close()
            self._env, self._made_for = new_env(plan, run), run
        if new_problem and plan.checkpoints and plan.measures is None:
            self._measures = _exact_measures(Scorer(self._env))
        return self._env


def run_job(plan: Plan, tasks: Mapping[Task, int]) -> dict[Task, Record]:
    """Do one job from scratch, as an executor does."""
    with closing(Worker(plan)) as worker:
        return worker.run(tasks)


def new_env(plan: Plan, run: int) -> Env:
    env = plan.make_env(run)
    if not isinstance(env, gym.Env):
        raise TypeError(f"the env function must return a Gymnasium environment, got {type(env).__name__}")
    return env


def _harmless(measure: Measure) -> Measure:
    """Give a measure that wants the env a copy, in which it may play without upsetting the run."""
    if takes(measure, 1):
        return lambda agent, env: measure(agent)
    return lambda agent, env: measure(agent, copy_of(env))


def _exact_measures(scorer: Scorer) -> dict[str, Measure]:
    return {
        "errors": lambda agent, env: scorer.error(agent),
        "regrets": lambda agent, env: scorer.regret(agent),
    }


def _seed_resets_all(env: Env) -> bool:
    inner = type(env.unwrapped)
    ours = issubclass(inner, TabularEnv) and inner.__module__.startswith("rl_envs.")
    return (ours or is_toy_text(env)) and all(type(layer) in STANDARD for layer in layers(env))


def _run(
    plan: Plan, task: Task, seed: int, env: Env, measures: Mapping[str, Measure], stop: threading.Event
) -> Record | None:
    agent = plan.variants[task.variant].make(env, seed=seed)
    measured: dict[str, list[float]] = {name: [] for name in measures}

    def measure() -> None:
        for name, take in measures.items():
            measured[name].append(float(take(agent, env)))

    if is_sb3_model(agent):
        history = run_sb3(agent, check_budget(agent, plan.steps), plan.checkpoints, measure, stop.is_set)
    else:
        trainer = Trainer(agent, env, seed=seed, like=plan.precedents.setdefault(task.variant, Precedent()))
        history = _train(plan, trainer, measure, stop)
    if history is None:
        return None
    record = {"returns": history.returns, "lengths": history.lengths, "first_actions": history.first_actions}
    record |= {name: np.array(values) for name, values in measured.items()}
    return record | ({} if history.regrets is None else {"pull_regrets": history.regrets})


def _train(
    plan: Plan, trainer: Trainer, measure: Callable[[], None], stop: threading.Event
) -> History | None:
    steps, episodes = trainer.budget(plan.steps, plan.episodes)
    parts: list[History] = []
    reached = 0
    for index, mark in enumerate([*plan.checkpoints, plan.episodes or steps]):
        if mark > reached:
            leg = (mark - reached, episodes) if plan.episodes is None else (steps, mark - reached)
            for part in trainer.stretches(*leg):
                parts.append(part)
                if stop.is_set():
                    return None
        reached = mark
        if index < len(plan.checkpoints):
            measure()
    return History.join(parts)
