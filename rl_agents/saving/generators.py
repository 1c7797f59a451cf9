"""NumPy's generators as plain values, and back."""

from typing import Any

import numpy as np

from rl_agents.saving.errors import UnsoundError

BIT_GENERATORS = {
    cls.__name__: cls
    for cls in (np.random.PCG64, np.random.PCG64DXSM, np.random.MT19937, np.random.Philox, np.random.SFC64)
}


def describe(rng: np.random.Generator) -> dict[str, Any]:
    """Return the generator's state, and the seed from which it spawns children."""
    seed: Any = rng.bit_generator.seed_seq
    lineage = None if seed is None else [seed.entropy, seed.spawn_key, seed.n_children_spawned]
    return {"state": rng.bit_generator.state, "lineage": lineage}


def restore(state: dict[str, Any], lineage: list[Any] | None = None) -> np.random.Generator:
    entropy, spawn_key, children = lineage or (0, (), 0)
    seed = np.random.SeedSequence(entropy, spawn_key=spawn_key, n_children_spawned=children)
    bits: Any = BIT_GENERATORS[state["bit_generator"]](seed)
    bits.state = state
    # NumPy takes these on trust: the first two are indices, and an even increment can stall the generator.
    inner = state["state"]
    if not (
        0 <= inner.get("pos", 0) <= 624 and 0 <= state.get("buffer_pos", 0) <= 4 and inner.get("inc", 1) % 2
    ):
        raise UnsoundError("a random generator is in an impossible state")
    return np.random.Generator(bits)
