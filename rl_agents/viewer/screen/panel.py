"""One run's panel: its title and score, the scene with its overlays, and the equation."""

import math
import re
from collections.abc import Collection
from typing import Any

import numpy as np
import pygame
from pygame import FRect

from rl_agents.learning import GradientBandit
from rl_agents.planning import BeliefAgent, ModifiedPolicyIteration, PolicyIteration
from rl_agents.viewer.agent_run import AgentRun
from rl_agents.viewer.classroom import Classroom
from rl_agents.viewer.equations import DOT, Equation, number, rule_of
from rl_agents.viewer.follower import Follower
from rl_agents.viewer.run import Run
from rl_agents.viewer.screen.layout import PanelAreas
from rl_agents.viewer.screen.text import first_to_fit, formula, halves, paragraph, width_of
from rl_agents.viewer.tables import greedy_route, has_route
from rl_envs.layouts import RacetrackLayout
from rl_envs.rendering import Canvas, Overlay, Scene, theme
from rl_envs.rendering.scales import bulk_range
from rl_envs.rendering.theme import Colour

_WITH_OWN_POLICY = (Follower, GradientBandit, PolicyIteration, ModifiedPolicyIteration)
_ROOMY = 520


def overlay_of(run: Run, shown: Collection[str], highlight: Any, value_range: Any) -> Overlay:
    tables, truth, model = run.tables(), run.score.truth, run.stage.model
    assert model is not None
    layers = {
        name: getattr(tables, name) for name in ("v", "q", "policy", "traces", "visits") if name in shown
    }
    if tables.only_predicts and np.array_equal(tables.policy > 0, model.legal):
        # Arrows every way tell nothing.
        layers.pop("policy", None)
    if truth and tables.v is not None:
        if "error" in shown:
            layers["error"] = tables.v - truth.v
        if "v" in shown or "q" in shown:
            layers["true_v"] = truth.v
    if "route" in shown and tables.policy is not None and has_route(model):
        layers["route"] = greedy_route(model, tables.policy)
    # With no tables on show, a POMDP's picture is of its states, and the rows that changed are observations.
    has_tables = any(table is not None for table in layers.values())
    highlight = highlight if run.stage.shows_tables and (has_tables or not model.sensor) else ()
    weights = _weights(run) if isinstance(model.layout, RacetrackLayout) else None
    return Overlay(
        **layers, weights=weights, highlight=highlight, value_range=value_range, per_observation=has_tables
    )


def _weights(run: Run) -> Any:
    """Return the visits that back each state's value. With action values, those of its greedy actions."""
    tables = run.tables()
    if isinstance(run.method, Follower):
        # Its values are exact, even where it has never been.
        return np.ones(run.method.n_states)
    is_by_action = all(np.ndim(table) == 2 for table in (tables.q, tables.policy, tables.visits))
    return tables.visits * tables.policy if is_by_action else tables.visits


def shared_range(room: Classroom) -> tuple[float, float] | None:
    """Return one colour scale for values that stand side by side."""
    model = room.stage.model
    if len(room.runs) == 1 or model is None or not room.stage.is_grid:
        return None
    tables = [run.tables().v for run in room.runs] + [
        run.score.truth and run.score.truth.v for run in room.runs
    ]
    rows = slice(None) if model.sensor else ~model.terminal
    values = np.concatenate([[], *(table[rows] for table in tables if table is not None)])
    return bulk_range(values) if np.isfinite(values).any() else None


def draw_panel(
    canvas: Canvas,
    areas: PanelAreas,
    room: Classroom,
    run: Run,
    scene: Scene | None,
    colour: Colour,
    value_range: tuple[float, float] | None,
) -> None:
    is_selected = room.selected is not None and room.runs[room.selected] is run
    canvas.box(areas.whole, theme.PAPER, 8, colour if is_selected else theme.RULE, 2.5 if is_selected else 1)
    _draw_title(canvas, areas.title, run, colour)
    equation = run.equation() if room.shows_numbers(run) and not run.fault else Equation()
    place = canvas.pixels(areas.scene)
    wants_own_picture = scene is None or (
        not room.stage.is_ours and (not room.overlays or run.method is None)
    )
    if not (wants_own_picture and _draw_own_picture(canvas, place, run, room.playing)):
        if scene is None:
            paragraph(
                canvas, "This env has no model and no picture of its own.", areas.scene, 18, theme.MUTED
            )
        else:
            overlay = overlay_of(run, room.overlays & scene.overlays, equation.states, value_range)
            scene.draw(canvas.surface, run.snapshot(), overlay, place)
    if run.fault:
        box = FRect(areas.equation.left, areas.whole.bottom - 82, areas.equation.width, 74)
        canvas.box(box, theme.tint(theme.DANGER, 0.12), 6)
        paragraph(canvas, f"Stopped: {run.fault}", box.inflate(-16, -4), 15, theme.DANGER)
    elif areas.equation.height:
        _draw_equation(canvas, areas.equation, run, equation)


def optimum_name(run: Run) -> str:
    """Return what to call the run's optimum. A discounted one says so, since returns are not."""
    model, gamma = run.stage.model, run.score.gamma
    name = "if it saw the state" if model and model.sensor else "optimum"
    return name if gamma == 1 or run.stage.is_bandit else f"{name} (γ = {gamma:g})"


def verdict(run: Run) -> tuple[str, str, Colour]:
    """Return the run's exact score, what it stands beside, and its colour."""
    score, tables = run.score, run.tables()
    beside = "" if math.isnan(score.optimum) else f"{optimum_name(run)} {number(score.optimum)}"
    if tables.only_predicts and not math.isnan(score.error):
        return f"RMS error {number(score.error)}", f"true start value {number(score.value)}", theme.INK
    if isinstance(run, AgentRun) and isinstance(run.method, BeliefAgent):
        return f"expects {number(run.expectation)}", beside, theme.INK
    if math.isnan(score.value):
        return "", beside, theme.INK
    has_own_policy = tables.only_predicts or isinstance(run.method, _WITH_OWN_POLICY)
    name = "policy" if has_own_policy else "greedy policy"
    if score.value == -math.inf:
        return f"{name} never finishes", beside, theme.DANGER
    is_optimal = math.isclose(score.value, score.optimum, rel_tol=1e-7, abs_tol=1e-7)
    return f"{name} {number(score.value)}", beside, theme.GOAL if is_optimal else theme.INK


def _draw_title(canvas: Canvas, area: FRect, run: Run, colour: Colour) -> None:
    headline, beside, ink = verdict(run)
    if area.width < _ROOMY:
        headline = headline.removeprefix("greedy ").replace("policy never", "never")
    first, second = area.top + 14, area.top + 36
    needed = width_of(run.title, 19, canvas.scale, True) + 34
    room = max(area.width - needed, area.width * 0.3)
    taken = canvas.text(headline, (area.right, first), 18, ink, anchor="midright", bold=True, width=room)
    canvas.disc((area.left + 7, first), 7, colour)
    canvas.text(
        run.title, (area.left + 21, first), 19, anchor="midleft", bold=True, width=area.width - taken - 32
    )
    brief = run.progress(brief=True)
    size = 15 if width_of(brief + DOT + beside, 15, canvas.scale) <= area.width else 13
    room = max(area.width - width_of(brief, size, canvas.scale) - 12, area.width / 2)
    room = (
        area.width
        - canvas.text(beside, (area.right, second), size, theme.MUTED, anchor="midright", width=room)
        - 12
    )
    progress = first_to_fit([run.progress(), brief], 13, canvas.scale, room)
    canvas.text(progress, (area.left, second), size, theme.MUTED, anchor="midleft", width=room)


def _draw_equation(canvas: Canvas, area: FRect, run: Run, equation: Equation) -> None:
    canvas.box(FRect(area.left, area.top, area.width, 1 / canvas.scale), theme.RULE)
    x, width = area.centerx, area.width
    if complaint := run.tables().complaint:
        canvas.text(complaint, (x, area.top + 62), 14, theme.DANGER, width=width)
    if not equation.numbers:
        return formula(canvas, rule_of(run.method), (x, area.centery), 19, width)
    numbers, context = equation.numbers, equation.context
    if width_of(numbers, 15, canvas.scale) > width:
        numbers = re.sub(r"^(\w+)\(.*\) ←", r"\1 ←", numbers).replace(" × ", "×")
    if width_of(numbers, 14, canvas.scale) > width:
        # The numbers matter more than the rule, so they take its line too.
        for y, half in zip((16, 38), halves(equation.numbers), strict=True):
            canvas.text(half, (x, area.top + y), 16, width=width)
    else:
        formula(canvas, rule_of(run.method), (x, area.top + 15), 16, width)
        canvas.text(numbers, (x, area.top + 39), 18, width=width)
    if not complaint:
        brief = equation.brief or context
        wordings = [context, _tight(context), brief, _tight(brief), _tight(brief.rpartition(DOT)[0] or brief)]
        context = first_to_fit(wordings, 12, canvas.scale, width)
        canvas.text(context, (x, area.top + 62), 14, theme.MUTED, width=width)


def _tight(words: str) -> str:
    return words.replace(DOT, ", ").replace(" × ", "×")


def _draw_own_picture(canvas: Canvas, place: pygame.Rect, run: Run, is_playing: bool) -> bool:
    """Draw the frame that someone else's env renders, and return whether it has one."""
    if run.env.unwrapped.render_mode != "rgb_array" or not (run.steps or is_playing):
        return False
    frame: Any = run.env.unwrapped.render()
    if frame is None or min(place.size) < 1:
        return False
    image = pygame.image.frombuffer(np.ascontiguousarray(frame).data, frame.shape[1::-1], "RGB")
    fitted = image.get_rect().fit(place.inflate(0, -8))
    canvas.surface.blit(pygame.transform.smoothscale(image, fitted.size), fitted)
    return True
