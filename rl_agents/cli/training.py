"""`rl-course train` and `rl-course compare`."""

import sys
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

import rl_agents
from rl_agents.cli import answer_key
from rl_agents.cli.output import check_writable, fixed, print_json, print_table, say
from rl_agents.cli.problems import Env, name_of, read_assignment, read_value
from rl_agents.files import replacing
from rl_envs import ModelError
from rl_envs.layouts import GridLayout

DEFAULT_EPISODES = 1000
_TITLES = {
    "episodes": "Episodes",
    "steps": "Steps",
    "mean_return": "Mean return",
    "late_return": "Mean return, last tenth",
    "policy_value": "Exact value of its policy",
    "optimal_value": "Exact optimum",
    "value_error": "RMS error of its values",
}


def train_one(
    env: Env,
    name: str | None,
    episodes: int | None,
    steps: int | None,
    seed: int | None,
    save: Path | None,
    resume: Path | None,
    as_json: bool,
) -> None:
    if (name is None) == (resume is None):
        raise ValueError("name a method, such as q-learning, or give --resume with a saved agent")
    check_writable(save)
    if resume is not None:
        agent = rl_agents.load(resume, env)
        title = type(agent).__name__
    else:
        method, seed = _agent_method(str(name)), seed or 0
        agent, title = method(env, seed=seed), method.title
    if save and not hasattr(agent, "save"):
        raise ValueError(f"{title} plans afresh from the model, and has nothing to save")
    interrupted = False
    try:
        history = rl_agents.train(agent, env, **_length(episodes, steps), seed=seed)
    except rl_agents.TrainingInterrupted as stop:
        history, interrupted = stop.history, True
    if save:
        agent.save(save)
    returns = history.returns if len(history.returns) else np.array([np.nan])
    facts: dict[str, Any] = {
        "episodes": len(history.returns),
        "steps": history.steps,
        "mean_return": returns.mean(),
        "late_return": returns[-_tenth(len(returns)) :].mean(),
    }
    scorer = None if interrupted else _score(agent, env, facts)
    if as_json:
        tables = {key: getattr(agent, key) for key in ("v", "policy") if scorer}
        print_json({"problem": name_of(env), "method": title, **facts, "returns": history.returns, **tables})
    else:
        say(f"{title} on {name_of(env)}" + (", stopped by Ctrl-C\n" if interrupted else "\n"))
        print_table(
            ["Measure", "Value"], ([_TITLES[key], _shown(value)] for key, value in facts.items()), "<>"
        )
        if scorer and isinstance(scorer.model.layout, GridLayout) and not scorer.model.sensor:
            answer_key.print_tables(scorer.model, agent.v, agent.policy, 1, "Policy")
        if save:
            say(f"Wrote {save}")
    if interrupted:
        sys.exit(130)


def compare_many(
    env: Env,
    names: list[str],
    episodes: int | None,
    steps: int | None,
    sweeps: list[str] | None,
    options: dict[str, Any],
    csv: Path | None,
    plot: Path | None,
    as_json: bool,
) -> None:
    check_writable(csv, plot)
    if plot and plot.suffix.lower() not in (".png", ".pdf", ".svg"):
        raise ValueError(f"--plot must end in .png, .pdf or .svg, got {plot}")
    methods = {method.title: method for method in map(_agent_method, names)}
    if len(methods) < len(names):
        raise ValueError("a method is named twice with the same settings")
    settings = {
        read_assignment(text)[0]: list(map(read_value, text.partition("=")[2].split(",")))
        for text in sweeps or ()
    }
    study = rl_agents.compare(methods, env, **_length(episodes, steps), settings=settings, **options)
    last = _tenth(min(returns.shape[1] for returns in study.returns.values()))
    scores = {name: (study.score(name), study.score(name, last=last)) for name in study.names}
    if csv:
        study.to_csv(csv)
    if plot:
        _plot(study, list(settings), plot)
    if as_json:
        keys = ("mean", "low", "high")
        results = [
            {"agent": study.agents[name], "settings": study.settings[name]}
            | {
                "return": dict(zip(keys, whole, strict=True)),
                "late_return": dict(zip(keys, late, strict=True)),
            }
            for name, (whole, late) in scores.items()
        ]
        print_json(
            {"problem": name_of(env), "runs": len(study.seeds), "optimum": study.optimum, "results": results}
        )
        return
    optimum = "" if study.optimum is None else f" The exact optimum is {study.optimum:.6g}."
    say(f"{name_of(env)}: {len(study.seeds):,} runs, with 95 % bands.{optimum}\n")
    rows = (
        [name, *(f"{fixed(mean)} ± {fixed(mean - low)}" for mean, low, _ in both)]
        for name, both in scores.items()
    )
    print_table(["Method", "Mean return", f"Last {last:,} episodes"], rows, "<>")
    for path in filter(None, (csv, plot)):
        say(f"Wrote {path}")


def _agent_method(name: str) -> Any:
    method = rl_agents.find_method(name)
    if method.kind == "planner":
        raise ValueError(f"{method.name} is a planner and takes no steps; use `rl-course solve` or `watch`")
    return method


def _length(episodes: int | None, steps: int | None) -> dict[str, Any]:
    return {"episodes": episodes or (None if steps else DEFAULT_EPISODES), "steps": steps}


def _tenth(count: int) -> int:
    return max(1, count // 10)


def _score(agent: Any, env: Env, facts: dict[str, Any]) -> Any:
    """Add the exact scores that exist to `facts`. Return the scorer, if the agent has tables to score."""
    if not isinstance(agent, rl_agents.Agent):
        return None
    try:
        scorer = rl_agents.Scorer(env)
    except ModelError:
        return None
    with suppress(rl_agents.NoFiniteValueError):
        facts["policy_value"] = scorer.value(agent)
        if not scorer.model.sensor:
            facts["optimal_value"] = scorer.best(agent.gamma).start_value
            facts["value_error"] = scorer.error(agent)
    return scorer


def _shown(value: float) -> str:
    return f"{value:,}" if isinstance(value, int) else "never finishes" if value == -np.inf else fixed(value)


def _plot(study: Any, swept: list[str], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.8), layout="constrained")
    if len(swept) == 1:
        study.plot_sweep(swept[0], ax=figure.add_subplot())
    else:
        episodes = min(returns.shape[1] for returns in study.returns.values())
        study.plot(smooth=max(1, episodes // 50), ax=figure.add_subplot())
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=200)
