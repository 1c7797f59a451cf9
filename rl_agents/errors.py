"""What can go wrong while learning."""

__all__ = ["CoverageError", "DivergenceError", "MismatchError", "NotCompiledWarning"]


class CoverageError(ValueError):
    """A behaviour policy never takes an action that the target policy may take."""


class DivergenceError(ArithmeticError):
    """An agent's values have reached infinity or NaN."""

    def __init__(self, message: str = "the values diverged to infinity or NaN; try a smaller alpha") -> None:
        super().__init__(message)


class MismatchError(ValueError):
    """An agent and an environment do not fit each other."""


class NotCompiledWarning(UserWarning):
    """An agent's code runs in the plain Python loop, because Numba cannot compile it."""


def finite(value: float) -> float:
    """Return `value`, or raise if it is NaN or so large that the next update might overflow."""
    if not abs(value) < 1e200:
        raise DivergenceError
    return value
