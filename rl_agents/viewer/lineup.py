"""From the methods that a user names to titled agents and planners."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from rl_agents.catalogue import METHODS, Method, find_method, make_seeded
from rl_agents.planning import Planner, Solution
from rl_agents.spaces import Env
from rl_agents.viewer.follower import follower_of, is_policy

MOST_METHODS = 6


class Entry(NamedTuple):
    """A method, as something that makes it or else ready-made."""

    title: str
    maker: Callable[..., Any] | None
    ready: Any = None

    def make(self, env: Env, seed: int | None) -> Any:
        made = self.ready if self.maker is None else make_seeded(self.maker, env, seed)
        if not _is_ready(made):
            raise TypeError(f"{self.title} must give an agent or a planner, got {type(made).__name__}")
        return made


def line_up(methods: Iterable[Any]) -> list[Entry]:
    """Return an entry with a title of its own for each name, class, function, agent, planner or policy."""
    entries: list[Entry] = []
    for title, method in _titled(methods):
        entry = _entry(method)
        if entry.maker is None and any(entry.ready is other.ready for other in entries):
            raise ValueError(f"the same {entry.title} is given twice; each panel needs its own")
        stem, copies = entry.title if title is None else str(title), 1
        title = stem
        while any(title == other.title for other in entries):
            copies += 1
            title = f"{stem} {copies}"
        entries.append(entry._replace(title=title))
        if len(entries) > MOST_METHODS:
            raise ValueError(f"at most {MOST_METHODS} methods fit side by side; for more, use compare")
    return entries


def _titled(methods: Iterable[Any]) -> Iterator[tuple[Any, Any]]:
    for method in methods:
        if isinstance(method, Mapping):
            yield from method.items()
        elif isinstance(method, list | tuple) and not is_policy(method):
            yield from _titled(method)
        else:
            yield None, method


def _entry(method: Any) -> Entry:
    method = find_method(method) if isinstance(method, str) else method
    if isinstance(method, Method):
        return Entry(method.title, method)
    if isinstance(method, Solution):
        return Entry("Solution", follower_of(method.policy))
    if is_policy(method):
        return Entry("Policy", follower_of(method))
    if _is_ready(method):
        listed = _listed(type(method))
        return Entry(listed.title if listed else type(method).__name__, None, method)
    if not callable(method):
        raise TypeError(
            "a method must be a name, a class, a function, an agent, a planner, a solution or a policy's "
            f"array of numbers, got {type(method).__name__}"
        )
    target = getattr(method, "func", method)
    listed, name = _listed(target), getattr(target, "__name__", "")
    title = listed.title if listed else name if name.isidentifier() else "Agent"
    keywords = getattr(method, "keywords", {})
    if shown := [f"{key}={value}" for key, value in keywords.items() if isinstance(value, int | float)]:
        title += f" ({', '.join(shown)})"
    return Entry(title, listed if listed and target is method else method)


def _is_ready(method: Any) -> bool:
    speaks_protocol = hasattr(method, "reset") and hasattr(method, "step") and not isinstance(method, type)
    return speaks_protocol or isinstance(method, Planner)


def _listed(cls: Any) -> Method | None:
    name = getattr(cls, "__name__", None)
    return next((m for m in METHODS.values() if m.class_name == name and m.cls is cls), None)
