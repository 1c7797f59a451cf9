"""The words and numbers that pictures and text frames share."""

from math import isfinite, isnan

from rl_envs.model import TabularModel
from rl_envs.snapshot import Snapshot


def figure(value: float, digits: int = 3, *, signed: bool = False) -> str:
    """Return a short number, to about `digits` significant digits and with a true minus sign."""
    size = abs(value)
    if not isfinite(value):
        text = "–" if isnan(value) else "∞"
    elif size >= 1e15:
        text = f"{size:.0e}".replace("e+", "e")
    elif size >= 1e4:
        unit = max(unit for unit in range(1, 5) if size >= 1000**unit)
        text = figure(size / 1000**unit, digits) + " kMGT"[unit]
    else:
        text = f"{size:.{max(digits - len(str(int(size))), 0)}f}"
        text = text.rstrip("0").rstrip(".") if "." in text else text
    sign = "−" if value < 0 else "+" if signed and value > 0 else ""
    return text if text == "0" else sign + text


def one_line(text: str) -> str:
    """Return a user's text with line breaks, escapes and other control characters as spaces."""
    return text if text.isprintable() else "".join(letter if letter.isprintable() else " " for letter in text)


def status(model: TabularModel, snapshot: Snapshot) -> str:
    """Return one line on the last step and the episode so far."""
    if (last := snapshot.last) is None:
        return ""
    name = str(model.action_names[last.action])
    parts = [f"action {name}" if name == str(last.action) else name] if model.n_actions > 1 else []
    parts.append(f"reward {figure(last.reward, signed=True)}")
    if not model.is_bandit:
        parts = [
            f"step {snapshot.n_steps}",
            *parts,
            f"return {figure(snapshot.total_reward, 4, signed=True)}",
        ]
        parts += ["finished"] if last.terminated else []
    return "  ·  ".join(parts)
