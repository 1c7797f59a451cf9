"""The work of a study: a job is a list of runs, done wherever an executor puts it."""

import threading
from collections.abc import Mapping
from contextlib import closing
from typing import Any, TypeAlias

import gymnasium as gym
import numpy as np

from rl_agents.spaces import is_toy_text
from rl_agents.studies.plan import Env, Measure, Plan, Task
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
        self.plan, self.stop = plan, stop
        self._env: Env | None = None
        self._made_for = -1
        self._measures: Mapping[str, Measure] = plan.measures or {}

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
    plan: Plan, task: Task, seed: int, env: Env, measures: Mapping[str, Measure], stop: threading.Event | None
) -> Record | None:
    agent = plan.variants[task.variant].make(env, seed=seed)
    trainer = Trainer(agent, env, seed=seed, like=plan.precedents.setdefault(task.variant, Precedent()))
    steps, episodes = trainer.budget(plan.steps, plan.episodes)
    measured = {name: np.empty(len(plan.checkpoints)) for name in measures}
    parts: list[History] = []
    reached = 0
    for index, mark in enumerate([*plan.checkpoints, plan.episodes or steps]):
        if mark > reached:
            leg = (mark - reached, episodes) if plan.episodes is None else (steps, mark - reached)
            for part in trainer.stretches(*leg):
                parts.append(part)
                if stop is not None and stop.is_set():
                    return None
        reached = mark
        for name, measure in measures.items() if index < len(plan.checkpoints) else ():
            measured[name][index] = measure(agent, env)
    history = History.join(parts)
    record = {"returns": history.returns, "lengths": history.lengths, "first_actions": history.first_actions}
    return record | measured | ({} if history.regrets is None else {"pull_regrets": history.regrets})
