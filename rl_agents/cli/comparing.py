"""`rl-course compare`."""

import math
from pathlib import Path
from typing import Any

import rl_agents
from rl_agents.cli.output import fixed, print_json, print_table
from rl_agents.cli.problems import Env, name_of, read_assignments
from rl_agents.cli.runs import agent_method, last_tenth, run_length
from rl_agents.files import replacing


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
    methods = {method.title: method for method in map(agent_method, names)}
    if len(methods) < len(names):
        raise ValueError("a method is named twice with the same settings")
    settings = dict(agent_method(names[0]).read_sweep(*sweep) for sweep in read_assignments(sweeps).items())
    for method in methods.values():
        for name in method.settings.keys() & settings.keys():
            raise ValueError(f"{name} is both swept and set, in {method.title}")
    study = rl_agents.compare(methods, env, **run_length(episodes, steps), settings=settings, **options)
    last = last_tenth(min(returns.shape[1] for returns in study.returns.values()))
    columns = {"return": "Mean return", "late_return": f"Last {last:,} episodes"}
    scores = {name: [study.score(name), study.score(name, last=last)] for name in study.names}
    if "regrets" in study.measures:
        columns["regret"] = "Exact regret at the end"
        for name, row in scores.items():
            row.append(study.score(name, "regrets"))
    if csv:
        study.to_csv(csv)
    if plot:
        _plot(study, list(settings), plot)
    if as_json:
        keys = ("mean", "low", "high")
        results = [
            {"agent": study.agents[name], "settings": study.settings[name]}
            | {
                column: dict(zip(keys, score, strict=True))
                for column, score in zip(columns, row, strict=True)
            }
            for name, row in scores.items()
        ]
        print_json(
            {"problem": name_of(env), "runs": len(study.seeds), "optimum": study.optimum, "results": results}
        )
        return
    optimum = "" if study.optimum is None else f" The exact optimum is {study.optimum:.6g}."
    print(f"{name_of(env)}: {len(study.seeds):,} runs, with 95 % bands.{optimum}\n")
    rows = ([name, *(_with_band(mean, low) for mean, low, _ in row)] for name, row in scores.items())
    print_table(["Method", *columns.values()], rows, "<>")
    for path in filter(None, (csv, plot)):
        print(f"Wrote {path}")


def _with_band(mean: float, low: float) -> str:
    if mean == math.inf:
        return "a policy never finishes"
    return fixed(mean) if math.isnan(low) else f"{fixed(mean)} ± {fixed(mean - low)}"


def _plot(study: rl_agents.Study, swept: list[str], path: Path) -> None:
    from matplotlib.figure import Figure

    figure = Figure(figsize=(8, 4.8), layout="constrained")
    if len(swept) == 1:
        study.plot_sweep(swept[0], ax=figure.add_subplot())
    else:
        episodes = min(returns.shape[1] for returns in study.returns.values())
        study.plot(smooth=max(1, episodes // 50), ax=figure.add_subplot())
    with replacing(path) as temporary:
        figure.savefig(temporary, dpi=200)
