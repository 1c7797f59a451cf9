"""The colours of every scene. The hues are Okabe and Ito's, which colour-blind readers can tell apart."""

from typing import TypeAlias

Colour: TypeAlias = tuple[int, int, int]

PAPER: Colour = (255, 255, 255)
PANEL: Colour = (243, 245, 248)
RULE: Colour = (208, 215, 224)
FAINT: Colour = (150, 160, 174)
MUTED: Colour = (88, 99, 116)
WALL: Colour = (62, 73, 92)
INK: Colour = (24, 31, 44)

BLUE: Colour = (0, 101, 168)
SKY: Colour = (86, 180, 233)
GREEN: Colour = (0, 138, 100)
AMBER: Colour = (230, 159, 0)
RED: Colour = (196, 78, 0)
PINK: Colour = (204, 84, 153)
PURPLE: Colour = (106, 76, 168)

AGENT, TRAIL, GOAL, DANGER, TRACE, HIGHLIGHT = BLUE, SKY, GREEN, RED, PINK, AMBER
ROUTE: Colour = (255, 208, 112)

# Every ramp stays light enough for INK to be read on it.
VALUE_RAMP: tuple[Colour, ...] = ((254, 248, 208), (186, 228, 184), (104, 197, 200), (78, 150, 214))
SIGNED_RAMP: tuple[Colour, ...] = ((232, 138, 44), (250, 212, 160), PAPER, (204, 196, 230), (152, 130, 204))
COUNT_RAMP: tuple[Colour, ...] = (PAPER, (236, 208, 226), (208, 128, 176))
BELIEF_RAMP: tuple[Colour, ...] = (PAPER, (253, 224, 148), (247, 176, 60), (232, 116, 40))


def tint(colour: Colour, strength: float) -> Colour:
    """Return `colour` thinned with paper: all paper at strength 0, unchanged at 1."""
    red, green, blue = (round(255 + (channel - 255) * strength) for channel in colour)
    return red, green, blue


def reward_colour(reward: float) -> Colour:
    return GOAL if reward > 0 else DANGER if reward < 0 else MUTED
