"""Many backups in a row: in Python while the job is small, and compiled once it is not."""

from typing import TYPE_CHECKING

from rl_agents.part import Part

if TYPE_CHECKING:
    from rl_agents.planning.planner import Planner

# Python reads this many outcomes in about the time that it takes to load the compiler.
_OUTCOMES_WORTH_COMPILING = 1_500_000
_compiles: dict[type, bool] = {}


class Stretch(Part):
    def __init__(self, planner: "Planner", backups: int) -> None:
        self.planner, self.backups = planner, backups

    def run(self) -> None:
        for _ in range(self.backups):
            self.planner.back_up_next()


def compile_backups(planner: "Planner") -> None:
    """Compile the backups of this kind of planner. One that Numba cannot compile stays in Python."""
    from rl_agents.compiler import CompileError, compile_method

    try:
        compile_method(Stretch(planner, 0))
    except CompileError:
        _compiles[type(planner)] = False
    else:
        _compiles[type(planner)] = True


def back_up_many(planner: "Planner", backups: int) -> None:
    """Make `backups` backups within one sweep. Both ways give the same bits."""
    outcomes = (planner.backups + backups) * len(planner.onward) / len(planner.values)
    if type(planner) not in _compiles and outcomes > _OUTCOMES_WORTH_COMPILING:
        compile_backups(planner)
    if _compiles.get(type(planner)):
        from rl_agents.compiler import call_compiled

        call_compiled(Stretch(planner, backups))
    else:
        Stretch(planner, backups).run()
