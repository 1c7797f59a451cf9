"""The two training loops: one on any env's protocol, and one on a `World`, which compiles."""

from typing import Any, Protocol

import gymnasium as gym

from rl_agents.agent import NO_ACTION, Agent
from rl_agents.errors import MismatchError
from rl_agents.part import Part
from rl_agents.spaces import is_toy_text
from rl_agents.training.ledger import Ledger
from rl_agents.training.world import World
from rl_envs.wrappers import opaque_wrapper


class Player(Protocol):
    """Anything that speaks the agent protocol. It need not be an `Agent`."""

    def reset(self, observation: Any, info: dict[str, Any], /) -> Any: ...

    def step(
        self, observation: Any, reward: float, terminated: bool, truncated: bool, info: dict[str, Any], /
    ) -> Any: ...


class EnvLoop:
    """An agent in an env, in plain Python."""

    def __init__(self, agent: Player, env: gym.Env[Any, Any], ledger: Ledger) -> None:
        self.agent, self.env, self.ledger = agent, env, ledger
        self.action: Any = None

    def run(self) -> None:
        agent, env, ledger = self.agent, self.env, self.ledger
        while ledger.is_open():
            if self.action is None:
                self.begin_episode()
            observation, reward, terminated, truncated, info = env.step(self.action)
            self.action = agent.step(observation, float(reward), terminated, truncated, info)
            ledger.add(float(reward), terminated or truncated)

    def begin_episode(self, seed: int | None = None) -> None:
        agent, env = self.agent, self.env
        options = agent.start_options() if isinstance(agent, Agent) else None
        observation, info = env.reset(seed=seed, options=options)
        if isinstance(agent, Agent) and options:
            if is_toy_text(env) and opaque_wrapper(env) is None:
                observation, info = options["state"], {}
                env.unwrapped.s = observation  # type: ignore[attr-defined]
            elif agent.observations.number(observation) != options["state"]:
                raise MismatchError(
                    "the agent has its own starts, but this env cannot start in a chosen state"
                )
        self.action = agent.reset(observation, info)
        self.ledger.begin(int(self.action))


class ModelLoop(Part):
    """An agent in a world."""

    def __init__(self, agent: Agent, world: World, ledger: Ledger) -> None:
        self.agent, self.world, self.ledger = agent, world, ledger

    def run(self) -> None:
        agent, world, ledger = self.agent, self.world, self.ledger
        while ledger.is_open() and not agent.needs_room():
            if agent.action == NO_ACTION:
                agent.begin(world.reset(agent.pick_start()))
                ledger.begin(agent.action)
                continue
            next_state, reward, terminated, truncated = world.step(agent.action)
            agent.advance(reward, next_state, terminated, truncated)
            ledger.add(reward, terminated or truncated)
