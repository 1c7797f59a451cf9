"""Write the list of problems in docs/environments.md from the registry and each problem's docstring."""

import inspect
import re
from pathlib import Path

import gymnasium as gym
from gymnasium.envs.registration import load_env_creator

import rl_envs

PAGE = Path(__file__).parents[1] / "docs" / "environments.md"
MARK = "<!-- scripts/document_environments.py writes the rest of this page. -->\n"
HEADINGS = ["Description", "States", "Actions", "Rewards", "Arguments", "Source"]


def describe(env_id: str) -> tuple[str, str]:
    """Return a problem's row of the table and its section."""
    spec, model = gym.spec(env_id), gym.make(env_id).unwrapped.model
    make = load_env_creator(spec.entry_point)
    title, *pieces = (piece.strip() for piece in re.split(r"^## (.+)$", inspect.getdoc(make), flags=re.M))
    if pieces[::2] != HEADINGS:
        raise ValueError(f"the docstring of {env_id} must have the headings {HEADINGS}")
    parts = dict(zip(HEADINGS, pieces[1::2], strict=True))
    is_borrowed = parts["Arguments"].startswith("As in")
    for name, parameter in () if is_borrowed else inspect.signature(make).parameters.items():
        if parameter.kind is parameter.KEYWORD_ONLY and name != "render_mode":
            if f"- `{name}`:" not in parts["Arguments"]:
                raise ValueError(f"the docstring of {env_id} leaves out the argument {name}")
            default = "" if parameter.default is None else f"={parameter.default!r}".replace("'", '"')
            parts["Arguments"] = parts["Arguments"].replace(f"- `{name}`:", f"- `{name}{default}`:")
    limit = f"{spec.max_episode_steps:,}" if spec.max_episode_steps else "none"
    title = title.removesuffix(".")
    cells = (
        f"[`{env_id}`](#{env_id.lower()})",
        title,
        f"{model.n_states:,}",
        model.n_actions,
        f"{model.gamma:g}",
        limit,
    )
    paragraphs = [f"### {env_id}", f"![{title}](images/{env_id}.png)", parts.pop("Description")]
    for heading, text in parts.items():
        paragraphs.append(f"**{heading}.**" + ("\n\n" if text.startswith("- ") else " ") + text)
    return f"| {' | '.join(map(str, cells))} |", "\n\n".join(paragraphs)


def updated_page() -> str:
    rows, sections = zip(*map(describe, rl_envs.IDS), strict=True)
    table = ["| Id | Problem | States | Actions | γ | Time limit |", "|---|---|--:|--:|--:|--:|", *rows]
    opening = PAGE.read_text(encoding="utf-8").partition(MARK)[0]
    return opening + "\n".join([MARK, *table, ""]) + "".join(f"\n{section}\n" for section in sections)


if __name__ == "__main__":
    PAGE.write_text(updated_page(), encoding="utf-8")
