"""What a study is to do, as one value that can travel to a worker."""

import copy
import inspect
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import partial
from itertools import product
from typing import Any, NamedTuple, TypeAlias

import gymnasium as gym
import numpy as np
from gymnasium.envs.registration import EnvSpec

from rl_agents.catalogue import find_method
from rl_agents.training.trainer import Precedent
from rl_envs import TabularEnv, TabularModel
from rl_envs.checks import whole_number

MAX_RUNS = 10_000_000

Env: TypeAlias = gym.Env[Any, Any]
EnvSource: TypeAlias = str | Env | TabularModel | Callable[..., Env]
AgentMaker: TypeAlias = Callable[..., Any] | str
Measure: TypeAlias = Callable[..., float]


class Variant(NamedTuple):
    """One agent at one combination of settings."""

    name: str
    agent: str
    settings: dict[str, Any]
    make: Callable[..., Any]


class Task(NamedTuple):
    """One run of one variant."""

    run: int
    variant: int


@dataclass(frozen=True)
class Plan:
    variants: list[Variant]
    make_env: Callable[[int], Env]
    env_varies: bool
    """Whether each run has a problem of its own."""
    runs: int
    seed: int
    episodes: int | None
    steps: int | None
    checkpoints: list[int]
    measures: dict[str, Measure] | None
    """None stands for the exact error and regret."""
    precedents: dict[int, Precedent] = field(default_factory=dict)

    @property
    def unit(self) -> str:
        """What the checkpoints count."""
        return "step" if self.episodes is None else "episode"

    def seeds(self) -> list[int]:
        """Return the seed of each run. Every variant gets the same ones, and more runs only add to them."""
        # Other frameworks take 32 bits. An odd stride repeats none of those, where random draws soon would.
        first, stride = np.random.SeedSequence(self.seed).generate_state(2).tolist()
        return [(first + run * (stride | 1)) % 2**32 for run in range(self.runs)]


def variants_of(
    agents: Mapping[str, AgentMaker] | Iterable[AgentMaker], settings: Mapping[str, Iterable[Any]]
) -> list[Variant]:
    """Return every agent at every combination of `settings`."""
    if not isinstance(agents, Iterable) or isinstance(agents, str):
        raise TypeError(
            f"agents must be like {{'Sarsa': partial(Sarsa, alpha=0.5)}} or [Sarsa], got {agents!r}"
        )
    named = agents.items() if isinstance(agents, Mapping) else ((_name(make), make) for make in agents)
    pairs = [(name, find_method(make) if isinstance(make, str) else make) for name, make in named]
    grid = {}
    for name, values in settings.items():
        if not isinstance(values, Iterable) or isinstance(values, str):
            raise TypeError(f"settings[{name!r}] must list the values to try, got {values!r}")
        grid[name] = [value.item() if isinstance(value, np.generic) else value for value in values]
    variants: dict[str, Variant] = {}
    for (agent, make), values in product(pairs, product(*grid.values())):
        if not callable(make):
            raise TypeError(
                f"{agent!r} must be a name, a class or a partial, since every run needs a new agent"
            )
        chosen = dict(zip(grid, values, strict=True))
        name = label(str(agent), chosen)
        if name in variants:
            raise ValueError(f"two agents are both named {name!r}; give them names in a dict")
        variants[name] = Variant(name, str(agent), chosen, partial(make, **chosen))
    if not variants:
        raise ValueError("a study needs at least one agent, and one value of each setting")
    return list(variants.values())


def label(agent: str, settings: Mapping[str, Any]) -> str:
    """Return "Sarsa (alpha=0.5)"."""
    shown = [
        f"{name}={value:.10g}" if type(value) is float else f"{name}={value}"
        for name, value in settings.items()
    ]
    return f"{agent} ({', '.join(shown)})" if shown else agent


def env_maker(source: EnvSource) -> tuple[Callable[[int], Env], bool]:
    """Return a function from a run's number to a new env, and whether the number matters to it."""
    if isinstance(source, str):
        with gym.make(source) as env:
            # The spec reaches workers in which the id is not registered.
            return partial(_from_spec, env.spec), False
    if isinstance(source, TabularModel):
        source = TabularEnv(source)
    if isinstance(source, gym.Env):
        return partial(copy_of, source), False
    if not callable(source):
        raise TypeError(f"env must be an id, an env, a model or a function that makes an env, got {source!r}")
    return (partial(_call, source), False) if takes(source, 0) else (source, True)


def takes(function: Callable[..., Any], arguments: int) -> bool:
    """Return whether `function` can be called with just so many arguments."""
    try:
        inspect.signature(function).bind(*range(arguments))
    except TypeError:
        return False
    return True


def checkpoints_of(checkpoints: int | Sequence[int] | None, length: int, unit: str) -> list[int]:
    """Return the marks at which runs are measured: those listed, or so many evenly spaced."""
    if checkpoints is None:
        return []
    if np.ndim(checkpoints) == 0:
        count = min(whole_number("checkpoints", checkpoints, 1), length)
        return [length * mark // count for mark in range(1, count + 1)]
    return sorted(
        {whole_number(f"a checkpoint, in {unit}s,", mark, 0, length) for mark in np.ravel(checkpoints)}
    )


def _name(make: Any) -> str:
    if isinstance(make, str):
        return find_method(make).title
    if isinstance(make, partial):
        return label(_name(make.func), make.keywords)
    return getattr(make, "__name__", type(make).__name__)


def _from_spec(spec: EnvSpec | None, run: int) -> Env:
    assert spec is not None
    return gym.make(spec)


def copy_of(env: Env, run: int = 0) -> Env:
    # A model never changes, so copies share it.
    model = getattr(env.unwrapped, "model", None)
    return copy.deepcopy(env, {id(model): model} if isinstance(model, TabularModel) else {})


def _call(make: Callable[[], Env], run: int) -> Env:
    return make()
