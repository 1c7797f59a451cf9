"""`compare`: agents × settings × seeds, spread over the cores or over an executor."""

import os
import signal
import threading
import warnings
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping, Sequence
from concurrent.futures import Executor, Future, ThreadPoolExecutor, as_completed
from contextlib import closing
from functools import partial
from typing import Any

import gymnasium as gym
from gymnasium.vector.utils import CloudpickleWrapper

from rl_agents.errors import NotCompiledWarning
from rl_agents.sb3 import is_sb3_model
from rl_agents.studies.folder import Folder
from rl_agents.studies.identity import describe
from rl_agents.studies.jobs import EPISODE_MEASURES, Record, Worker, new_env, run_job
from rl_agents.studies.plan import (
    MAX_RUNS,
    AgentMaker,
    EnvSource,
    Measure,
    Plan,
    Task,
    checkpoints_of,
    env_maker,
    variants_of,
)
from rl_agents.studies.sb3_runs import check_budget
from rl_agents.studies.study import Study
from rl_agents.training import Trainer
from rl_agents.training.progress import Progress
from rl_envs.checks import whole_number

_JOBS_PER_WORKER = 25
# A crash loses only the jobs under way, and a cluster may have many workers: both want small jobs.
_FINE_JOBS = 500


def compare(
    agents: Mapping[str, AgentMaker] | Iterable[AgentMaker],
    env: EnvSource,
    *,
    runs: int = 30,
    episodes: int | None = None,
    steps: int | None = None,
    seed: int = 0,
    settings: Mapping[str, Iterable[Any]] | None = None,
    checkpoints: int | Sequence[int] | None = None,
    measures: Mapping[str, Measure] | None = None,
    workers: int | None = None,
    executor: Executor | None = None,
    folder: str | os.PathLike[str] | None = None,
    progress: bool = True,
) -> Study:
    """Train every agent `runs` times. The result does not depend on who does the runs.

    `agents` maps names to classes or partials, each called as `make(env, seed=...)`; `settings` maps more of
    their arguments to values to try in every combination. `env` is an id, an env, a model, or a function that
    makes an env, and which may take the run's number. At the `checkpoints`, a count or a list of episodes
    (or steps), each run records its exact error and regret, or else each `measures[name](agent)`.
    A `folder` keeps finished runs, and the same call resumes from it.
    """
    if (episodes is None) == (steps is None):
        raise TypeError("say how long each run is, with one of episodes= and steps=")
    if workers is not None and executor is not None:
        raise TypeError("give workers or executor, not both")
    if taken := set(measures or ()) & set(EPISODE_MEASURES):
        raise ValueError(f"a measure cannot be named {min(taken)!r}: every study has that one")
    unit = "step" if episodes is None else "episode"
    length = whole_number(f"{unit}s", steps if episodes is None else episodes, 1)
    variants = variants_of(agents, settings or {})
    plan = Plan(
        variants,
        *env_maker(env),
        runs=whole_number("runs", runs, 1, MAX_RUNS // len(variants)),
        seed=whole_number("seed", seed),
        episodes=None if episodes is None else length,
        steps=None if steps is None else length,
        checkpoints=checkpoints_of(1 if measures and checkpoints is None else checkpoints, length, unit),
        measures=dict(measures) if measures else None,
    )
    workers = _cores() if workers is None else whole_number("workers", workers, 1)
    compiled = _try_out(plan, compile_here=executor is None)
    store = None if folder is None else Folder(folder, describe(plan))
    records = store.read() if store else {}
    seeds = plan.seeds()
    tasks = [Task(run, variant) for run in range(plan.runs) for variant in range(len(variants))]
    tasks = [task for task in tasks if task not in records]
    size = max(1, len(tasks) // (_FINE_JOBS if executor or store else _JOBS_PER_WORKER * workers))
    jobs = [
        {task: seeds[task.run] for task in tasks[first : first + size]}
        for first in range(0, len(tasks), size)
    ]

    def keep(finished: dict[Task, Record]) -> None:
        if store:
            store.write(finished)
        records.update(finished)
        bar.add(len(finished))

    with Progress("Study", plan.runs * len(variants), "runs", progress, len(records)) as bar:
        if executor is not None:
            _on_executor(executor, plan, jobs, keep)
        elif compiled or min(workers, len(jobs)) <= 1:
            _on_threads(workers, plan, jobs, keep)
        else:
            _on_processes(min(workers, len(jobs)), plan, jobs, keep)
    return Study(plan, records)


Jobs = list[dict[Task, int]]
Keeper = Callable[[dict[Task, Record]], None]


def _cores() -> int:
    import loky

    return loky.cpu_count()


def _try_out(plan: Plan, compile_here: bool) -> bool:
    """Make every agent once, so that a mistake shows before any work. Return whether all runs compile."""
    with closing(new_env(plan, 0)) as env:
        compiled = compile_here
        for variant in plan.variants:
            if is_sb3_model(agent := variant.make(env, seed=0)):
                check_budget(agent, plan.steps)
                compiled = False
            else:
                trainer = Trainer(agent, env)
                trainer.budget(plan.steps, plan.episodes)
                compiled &= compile_here and trainer.why_plain is None
        return compiled


def _on_threads(workers: int, plan: Plan, jobs: Jobs, keep: Keeper) -> None:
    """Compiled runs release the GIL, so threads use every core with nothing to start or to copy."""
    stop = threading.Event()
    crew: defaultdict[int, Worker] = defaultdict(lambda: Worker(plan, stop))

    def run(job: dict[Task, int]) -> dict[Task, Record]:
        return crew[threading.get_ident()].run(job)

    def halt() -> None:
        stop.set()
        pool.shutdown(cancel_futures=True)

    try:
        with ThreadPoolExecutor(workers) as pool:
            _gather((pool.submit(run, job) for job in jobs), keep, halt)
    finally:
        for worker in crew.values():
            worker.close()


def _on_processes(workers: int, plan: Plan, jobs: Jobs, keep: Keeper) -> None:
    import loky

    pool = loky.ProcessPoolExecutor(
        workers, initializer=_prepare_process, initargs=(dict(gym.registry),), env={"OMP_NUM_THREADS": "1"}
    )
    try:
        _on_executor(pool, plan, jobs, keep)
    finally:
        pool.shutdown(kill_workers=True)


def _prepare_process(registry: dict[str, Any]) -> None:
    """Know the ids that the parent registered, and leave Ctrl-C and the one warning to it."""
    gym.registry.update(registry)
    signal.signal(signal.SIGINT, signal.SIG_IGN)
    warnings.simplefilter("ignore", NotCompiledWarning)


def _on_executor(executor: Executor, plan: Plan, jobs: Jobs, keep: Keeper) -> None:
    # cloudpickle carries lambdas and a notebook's classes to pools that use plain pickle.
    calls: Iterator[Any] = (partial(run_job, plan, job) for job in jobs)
    _gather((executor.submit(CloudpickleWrapper(call)) for call in calls), keep, lambda: None)


def _gather(submissions: Iterator[Future[Any]], keep: Keeper, halt: Callable[[], object]) -> None:
    """Keep each job's runs as they come. After an error or Ctrl-C, halt and keep what has finished."""
    pending: set[Future[Any]] = set()
    try:
        pending.update(submissions)
        for future in as_completed(pending):
            keep(future.result())
            pending.remove(future)
    except BaseException:
        halt()
        for future in pending:
            if not future.cancel() and future.done() and future.exception() is None:
                keep(future.result())
        raise
