"""What can go wrong while learning."""

__all__ = ["DivergenceError", "MismatchError", "NotCompiledWarning"]


class DivergenceError(ArithmeticError):
    """An agent's values have reached infinity or NaN."""

    def __init__(self, message: str = "the values diverged to infinity or NaN; try a smaller alpha") -> None:
        super().__init__(message)


class MismatchError(ValueError):
    """An agent and an environment do not fit each other."""


class NotCompiledWarning(UserWarning):
    """An agent's code runs in the plain Python loop, because Numba cannot compile it."""
