"""Why some code does not compile, in one line."""

import re
from collections.abc import Iterator
from contextlib import contextmanager

from numba.core import errors

_DRAWS = "Numba lacks this draw; it has self.sample(p), and rng.random(), .integers(low, high) and .normal()"


class CompileError(Exception):
    """Numba cannot compile this code. The message says why."""


@contextmanager
def explained() -> Iterator[None]:
    """Turn Numba's report into a `CompileError`, which passes up through its callers without growing."""
    try:
        yield
    except (errors.NumbaError, errors.UnsupportedBytecodeError, NotImplementedError) as error:
        lines = [line.strip() for line in re.sub(r"\x1b\[[0-9;]*m", "", str(error)).splitlines()]
        complaints = [line for line in lines if line and not line.startswith(("Failed in", "- Resolution"))]
        cause = " ".join(complaints[:2]) if complaints[0].endswith("signature:") else complaints[0]
        if "NumPyRandomGeneratorType" in cause:
            cause = _DRAWS
        place = next((f" ({line.rstrip(':')})" for line in lines if line.startswith('File "')), "")
        raise CompileError(cause + place) from error
