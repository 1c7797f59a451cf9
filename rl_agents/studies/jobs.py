"""The work of a study: a job is a list of runs, done wherever an executor puts it."""

import threading
from collections.abc import Iterator, Mapping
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


def run_job(plan: Plan, tasks: Mapping[Task, int], stop: threading.Event | None = None) -> dict[Task, Record]:
    """Do each task with its seed. Once `stop` is set, return the runs that have finished."""
    records = {}
    for task, env, measures in _equipped(plan, tasks):
        try:
            record = _run(plan, task, tasks[task], env, measures, stop)
        except Exception as error:
            error.add_note(
                f"in run {task.run} of {plan.variants[task.variant].name}, with seed {tasks[task]}"
            )
            raise
        if record is None:
            break
        records[task] = record
    return records


def new_env(plan: Plan, run: int) -> Env:
    env = plan.make_env(run)
    if not isinstance(env, gym.Env):
        raise TypeError(f"the env function must return a Gymnasium environment, got {type(env).__name__}")
    return env


def _equipped(plan: Plan, tasks: Mapping[Task, int]) -> Iterator[tuple[Task, Env, Mapping[str, Measure]]]:
    """Yield each task with an env that no earlier run has left a trace in, and with its measures."""
    env, made_for = None, -1
    measures = plan.measures
    try:
        for task in tasks:
            new_problem = env is None or (plan.env_varies and task.run != made_for)
            if env is None or new_problem or not _seed_resets_all(env):
                if env is not None:
                    env.close()
                env, made_for = new_env(plan, task.run), task.run
            if new_problem and plan.checkpoints and plan.measures is None:
                measures = _exact_measures(Scorer(env))
            yield task, env, measures or {}
    finally:
        if env is not None:
            env.close()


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
