"""A classroom with no window, on the test's own clock."""

from rl_agents.viewer.screen import Picture  # isort: skip

import pygame

from rl_agents.viewer.background import Background
from rl_agents.viewer.classroom import Classroom
from rl_agents.viewer.knobs import KNOBS
from rl_agents.viewer.lineup import Entry, line_up
from rl_agents.viewer.run import Setup
from rl_agents.viewer.screen.keys import commands_of
from rl_agents.viewer.stage import Stage

ALPHA, EPSILON, GAMMA, LAM = KNOBS


def classroom(problem, *methods, seed=0, steps=None, episodes=None, threaded=False, **options):
    setup = Setup(Stage(problem), Background(threaded), seed, steps, episodes)
    return Classroom(setup, line_up(methods) or [Entry("You", None)], **options)


def commands(room):
    return commands_of(room, Picture(room).scene, print, print)


def press(room, *keys):
    for key in keys:
        {name: act for command in commands(room) for name, act in command.keys.items()}[key]()


def drawn(room, size=(1280, 720)):
    surface = pygame.Surface(size)
    Picture(room).draw(surface, commands(room))
    return surface


def take(room, steps):
    """Take steps in plain Python, and bring the scores up to date."""
    for run in room.runs:
        run.advance(steps, float("inf"))
    room.settle()
    return room
