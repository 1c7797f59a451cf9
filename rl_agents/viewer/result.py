"""What `watch` and `play` return."""

from base64 import b64encode
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from rl_agents.training import History


@dataclass(frozen=True, eq=False, repr=False)
class Watched:
    """The outcome of a lesson, by the titles of its panels. In a notebook it shows as the animation."""

    agents: dict[str, Any]
    """The agents and planners, as they were left."""
    histories: dict[str, History]
    """Each agent's episodes. A run with no limit keeps its latest million or so."""
    errors: dict[str, Exception]
    """What stopped a run, such as a `DivergenceError`."""
    files: list[Path] = field(default_factory=list)
    """The pictures that were written."""
    gif: bytes | None = None

    def __repr__(self) -> str:
        return f"Watched({', '.join(self.agents)})"

    def _repr_html_(self) -> str | None:
        if self.gif is None:
            return None
        return f'<img alt="the lesson, animated" src="data:image/gif;base64,{b64encode(self.gif).decode()}">'
