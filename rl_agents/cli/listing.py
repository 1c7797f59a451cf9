"""`rl-course list`."""

import inspect
from typing import Any

import rl_agents
import rl_envs
from rl_agents.cli.output import print_json, print_table
from rl_agents.cli.problems import make_env, maker_of


def show(what: str | None, problem: str | None, as_json: bool) -> None:
    if problem is not None and what not in (None, "methods"):
        raise ValueError("--for goes with `list methods`")
    sections = {"problems": _problems, "methods": lambda: _methods(problem), "figures": _figures}
    wanted = ["methods"] if problem else [what] if what else list(sections)
    found = {name: sections[name]() for name in wanted}
    if as_json:
        print_json(found)
        return
    for name, rows in found.items():
        columns = [column for column in (rows[0] if rows else ()) if column != "name"]
        cells = (
            [", ".join(cell) if isinstance(cell, list) else cell for cell in row.values()] for row in rows
        )
        print_table([name[:-1].capitalize(), *map(str.capitalize, columns)], cells, "<", wrap=True)


def _problems() -> list[dict[str, Any]]:
    makers = {env_id: maker_of(env_id) for env_id in rl_envs.IDS}
    return [
        {
            "name": env_id,
            "summary": maker.__doc__.splitlines()[0].rstrip("."),
            "arguments": [name for name in inspect.signature(maker).parameters if name != "render_mode"],
        }
        for env_id, maker in makers.items()
    ]


def _methods(problem: str | None) -> list[dict[str, Any]]:
    methods = rl_agents.methods_for(make_env(problem)) if problem else rl_agents.METHODS.values()
    return [{"name": method.name, "kind": method.kind, "summary": method.summary} for method in methods]


def _figures() -> list[dict[str, Any]]:
    from rl_agents.figures import FIGURES

    return [{"name": name, "title": entry.title} for name, entry in FIGURES.items()]
