"""What an agent's class offers: the settings that its constructors hand on to each other, and its hooks."""

import inspect
from collections.abc import Collection
from difflib import get_close_matches


def full_signature(kind: type) -> inspect.Signature:
    """Return the signature of `kind` with every setting and its default, for `help` and for notebooks."""
    found: dict[str, inspect.Parameter] = {}
    constructors = [vars(base)["__init__"] for base in kind.__mro__[:-1] if "__init__" in vars(base)]
    for constructor in constructors:
        parameters = list(inspect.signature(constructor).parameters.values())[1:]
        for parameter in parameters:
            is_own = constructor is constructors[0] and parameter.kind is not parameter.VAR_KEYWORD
            if is_own or parameter.kind is parameter.KEYWORD_ONLY:
                found.setdefault(parameter.name, parameter.replace(annotation=parameter.empty))
        if all(parameter.kind is not parameter.VAR_KEYWORD for parameter in parameters):
            break
    return inspect.Signature(list(found.values()))


def refuse_unknown(kind: type, names: Collection[str]) -> None:
    """Raise if there are `names` that no constructor of `kind` took, and list its settings."""
    for name in names:
        known = [setting for setting in full_signature(kind).parameters if setting != "env"]
        hint = "".join(f" (did you mean {close!r}?)" for close in get_close_matches(name, known, 1))
        raise TypeError(f"{kind.__name__} has no setting {name!r}{hint}; it has {', '.join(known)}")


def require_rule(kind: type, base: type) -> None:
    """Raise if `kind` has no learning of its own beyond `base`, as when a hook's name is misspelt."""
    if all(getattr(kind, hook) is getattr(base, hook) for hook in ("update", "end_episode", "step")):
        raise TypeError(
            f"{kind.__name__} would learn nothing: write update(self, state, action, reward, next_state, "
            "terminated) or end_episode(self, final_state, terminated)"
        )
