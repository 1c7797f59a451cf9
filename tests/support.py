"""Helpers that tests in several folders share."""

import io
import shlex
from contextlib import redirect_stderr, redirect_stdout
from types import SimpleNamespace

import gymnasium as gym
import numpy as np
import pytest

from rl_agents.cli import main
from rl_agents.part import Part


def newest(name):
    """Return the id of this Gymnasium's version of one of its envs."""
    return max(env_id for env_id in gym.registry if env_id.startswith(f"{name}-v"))


def run_command(line):
    """Run `rl-course` with these arguments. Anything that would print a traceback fails the test."""
    with (
        redirect_stdout(io.StringIO()) as out,
        redirect_stderr(io.StringIO()) as err,
        pytest.raises(SystemExit) as exit,
    ):
        main(shlex.split(line, comments=True))
    return SimpleNamespace(code=exit.value.code, out=out.getvalue(), err=err.getvalue())


def hand_loop(agent, env, *, episodes=None, steps=None, seed=None):
    """Train as the manual's loop does, with no help from `train`. Return the returns of finished episodes."""
    returns, taken = [], 0
    while len(returns) != episodes and taken != steps:
        action = agent.reset(*env.reset(seed=seed, options=agent.start_options()))
        seed, total = None, 0.0
        while action is not None and taken != steps:
            result = env.step(action)
            action = agent.step(*result)
            total += result[1]
            taken += 1
        if action is None:
            returns.append(total)
    return returns


def assert_same_agent(first, second):
    """Assert that every number, table and generator of two agents is the same, bit for bit."""
    assert type(first) is type(second)
    for name, value in vars(first).items():
        other = vars(second)[name]
        if isinstance(value, Part):
            assert_same_agent(value, other)
        elif isinstance(value, np.random.Generator):
            assert value.bit_generator.state == other.bit_generator.state, name
        elif isinstance(value, np.ndarray | np.generic | int | float):
            np.testing.assert_array_equal(value, other, err_msg=name)
