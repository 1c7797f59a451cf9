"""What can go wrong with a saved agent."""


class SaveError(ValueError):
    """An agent holds something that a file cannot. Nothing was written."""


class LoadError(ValueError):
    """A file is not a whole saved agent that this release can open."""


class UnsoundError(Exception):
    """What is wrong, in words that `save` and `load` complete."""
