"""The format's version, and the steps that bring older files up to it.

Whenever a built-in agent or part gains, loses or renames an attribute, or is itself renamed, add a step.
"""

from collections.abc import Callable, Iterator
from typing import Any

from rl_agents.saving.archive import Arrays
from rl_agents.saving.errors import UnsoundError

MIGRATIONS: list[Callable[[Any, Arrays], None]] = []
"""Entry i rewrites the tree and the arrays of format i + 1, in place, as those of format i + 2."""


def current() -> int:
    return len(MIGRATIONS) + 1


def bring_up_to_date(version: Any, tree: Any, arrays: Arrays) -> None:
    if type(version) is not int or version < 1:
        raise UnsoundError(f"{version!r} is not the number of a format")
    if version > current():
        raise UnsoundError(
            f"it is in format {version}, and this release reads up to format {current()}: upgrade rl-course"
        )
    for migrate in MIGRATIONS[version - 1 :]:
        migrate(tree, arrays)


def instances(tree: Any, name: str) -> Iterator[dict[str, Any]]:
    """Yield the node of every instance of a built-in class, for a migration to change its "fields"."""
    if isinstance(tree, dict | list):
        if isinstance(tree, dict) and "class" in tree and name in (tree["class"], *tree["bases"]):
            yield tree
        for branch in tree.values() if isinstance(tree, dict) else tree:
            yield from instances(branch, name)
