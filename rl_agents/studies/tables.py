"""A study as text: a summary for people, and tidy CSV for other programs."""

import csv
import os
from itertools import repeat
from numbers import Number
from typing import TYPE_CHECKING, Any

import numpy as np

from rl_agents.files import replacing
from rl_agents.studies.jobs import EPISODE_MEASURES

if TYPE_CHECKING:
    from rl_agents.studies.study import Study

_COLUMNS = {measure: measure.removesuffix("s") for measure in (*EPISODE_MEASURES, "errors", "regrets")}
_WHOLE = ("lengths", "first_actions", "optimal_pulls")


def summary(study: "Study") -> str:
    """Return each agent's mean return, with the half-width of its 95 % band."""
    width = max(map(len, study.names))
    lines = [f"Study of {len(study.seeds)} runs. Mean return an episode:"]
    for name in study.names:
        mean, low, _ = study.score(name)
        text = f"{mean:9.4g}" + (f" ± {mean - low:.2g}" if np.isfinite(low) else "")
        lines.append(f"  {name:{width}}  {'a run finished no episode' if np.isnan(mean) else text}")
    return "\n".join(lines)


def write_csv(study: "Study", path: str | os.PathLike[str], checkpoints: bool) -> None:
    measures = [measure for measure in study.measures if (measure in EPISODE_MEASURES) != checkpoints]
    if not measures:
        raise ValueError("this study has no checkpoints; pass checkpoints= to compare")
    unit = study.checkpoint_unit if checkpoints else "episode"
    header = ["agent", *study.settings[study.names[0]], "run", unit, *(_COLUMNS.get(m, m) for m in measures)]
    # The byte-order mark lets Excel read names such as "Sarsa(λ)".
    with replacing(path) as temporary, temporary.open("w", newline="", encoding="utf-8-sig") as file:
        writer = csv.writer(file)
        writer.writerow(map(_cell, header))
        for name in study.names:
            labels = [_cell(value) for value in (study.agents[name], *study.settings[name].values())]
            for run, lengths in enumerate(study.lengths[name]):
                marks = (
                    study.checkpoints.tolist() if checkpoints else range(1, np.sum(~np.isnan(lengths)) + 1)
                )
                columns = [
                    study[measure][name][run, : len(marks)]
                    .astype(int if measure in _WHOLE else float)
                    .tolist()
                    for measure in measures
                ]
                writer.writerows(zip(*map(repeat, labels), repeat(run), marks, *columns, strict=False))


def _cell(value: Any) -> Any:
    """Return `value` so that a spreadsheet never takes its text for a formula."""
    if isinstance(value, Number):
        return value
    text = str(value)
    return f"'{text}" if text.startswith(("=", "+", "-", "@", "\t", "\r")) else text
