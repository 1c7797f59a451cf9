"""The problem on show: copies of its env, its model, and the names of its states and actions."""

import os
import re
from copy import deepcopy
from dataclasses import replace
from functools import cached_property
from pathlib import Path
from typing import Any, TypeAlias

import gymnasium as gym
from gymnasium.envs.registration import EnvSpec

from rl_agents.spaces import Env, action_numbering
from rl_agents.viewer.editing import Editor
from rl_envs import TabularEnv, TabularModel
from rl_envs.belief import under_beliefs
from rl_envs.layouts import Cell, GridLayout, RacetrackLayout
from rl_envs.snapshot import Snapshot
from rl_envs.wording import one_line
from rl_envs.wrappers import opaque_wrapper, overridden

Problem: TypeAlias = str | Env | TabularModel

# Gymnasium's envs do not name their actions.
_ACTION_NAMES = {
    "CliffWalkingEnv": ("up", "right", "down", "left"),
    "FrozenLakeEnv": ("left", "down", "right", "up"),
    "TaxiEnv": ("down", "up", "right", "left", "pick up", "drop off"),
    "BlackjackEnv": ("stick", "hit"),
}
_LONGEST_NAME = 24


class Stage:
    """Every run gets its own copy of the env, so the user's is left as it was."""

    def __init__(self, problem: Problem) -> None:
        env = gym.make(problem) if isinstance(problem, str) else problem
        env = TabularEnv(env) if isinstance(env, TabularModel) else env
        actions = action_numbering(env)
        inner: Any = env.unwrapped
        self.env, self.first_action = env, actions.firsts[0]
        self.is_ours = isinstance(inner, TabularEnv)
        self.title = _name_in(env.spec) if env.spec else "Problem" if self.is_ours else type(inner).__name__
        self.model: TabularModel | None = None
        """What the scene draws, whatever the wrappers do."""
        if self.is_ours:
            self.model = inner.model
        elif hasattr(inner, "P") and hasattr(inner, "initial_state_distrib"):
            self.model = TabularModel.from_table(inner.P, start=inner.initial_state_distrib)
        is_told = not (overridden(env) or getattr(inner, "fickle_passenger", False))
        self.is_exact = self.model is not None and is_told and opaque_wrapper(under_beliefs(env)) is None
        """Whether the model tells what agents really earn."""
        self.shows_tables = self.model is not None and env.observation_space == inner.observation_space
        numbers = [str(self.first_action + action) for action in range(actions.count)]
        names = inner.model.action_names if self.is_ours else _ACTION_NAMES.get(type(inner).__name__, numbers)
        self.action_names = [_short(name) for name in names]
        if self.model and not self.is_ours:
            self.model = replace(self.model, action_names=self.action_names)
        self.is_bandit = self.model is not None and self.model.is_bandit
        has_time_limit = bool(env.spec and env.spec.max_episode_steps)
        self.is_endless = self.model is not None and not self.model.ends.any() and not has_time_limit
        self.is_grid = self.model is not None and isinstance(self.model.layout, GridLayout)
        is_plain = type(inner) is TabularEnv and opaque_wrapper(env) is None
        self.is_editable = self.is_grid and is_plain and not inner.model.sensor

    @property
    def picture_path(self) -> Path:
        """Where a picture goes that the user has not named, such as cliff-v0.png."""
        stem = re.sub(r"\W+", "-", Path(self.title).stem.lower()).strip("-")
        return Path(f"{stem or 'lesson'}.png").absolute()

    @cached_property
    def action_symbols(self) -> list[str]:
        """The actions as they stand in a formula, where a bare comma would split one in two."""
        if self.model and isinstance(layout := self.model.layout, RacetrackLayout):
            pairs = (f"({up:+d}, {right:+d})" for up, right in layout.accelerations)
            return [pair.replace("+0", "0").replace("-", "−") for pair in pairs]
        return [f"({name})" if "," in name and name[0] != "(" else name for name in self.action_names]

    def new_env(self) -> Env:
        """Return a copy that records its steps for the scene, and opens no window of its own."""
        inner: Any = self.env.unwrapped
        shared: dict[int, Any] = {id(self.model): self.model} if self.model else {}
        if type(inner) is TabularEnv and self.model:
            shared[id(inner)] = TabularEnv(self.model, "rgb_array")
            shared[id(inner)].spec = inner.spec
        try:
            env = deepcopy(self.env, shared)
        except TypeError as error:
            raise TypeError(f"each agent needs a copy of the env, so pass a fresh one: {error}") from None
        if "rgb_array" in inner.metadata.get("render_modes", ()):
            env.unwrapped.render_mode = "rgb_array"
        return env

    def snapshot(self, env: Env) -> Snapshot:
        inner: Any = env.unwrapped
        if self.is_ours:
            return inner.snapshot()
        return Snapshot(int(inner.s) if self.model and hasattr(inner, "s") else None)

    def state_name(self, state: int) -> str:
        """Return what to call a row of an agent's table."""
        if not (self.model and self.shows_tables):
            return str(state)
        return _short((self.model.sensor.names if self.model.sensor else self.model.labels)[state])

    def cell(self, cell: tuple[int, int]) -> Cell:
        assert self.model is not None
        return Cell(self.model.layout.cells[cell])

    def toggle_cell(self, cell: tuple[int, int], kind: Cell) -> None:
        """Make a cell of the grid this kind or, if it is that already, what it was before."""
        self.model = self._editor.toggle(cell, kind)

    @cached_property
    def _editor(self) -> Editor:
        assert self.model is not None
        return Editor(self.model)


def _name_in(spec: EnvSpec) -> str:
    """Return the name of the map's file, or else the id."""
    source = spec.kwargs.get("layout", spec.kwargs.get("track"))
    return Path(source).name if isinstance(source, str | os.PathLike) and os.path.isfile(source) else spec.id


def _short(label: Any) -> str:
    name = one_line(f"({', '.join(map(str, label))})" if isinstance(label, tuple) else str(label))
    return name if len(name) <= _LONGEST_NAME else name[: _LONGEST_NAME - 1] + "…"
