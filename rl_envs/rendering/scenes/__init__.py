"""One scene for each kind of problem."""

from collections.abc import Callable

from rl_envs import layouts
from rl_envs.model import TabularModel
from rl_envs.rendering.scene import Scene
from rl_envs.rendering.scenes.bandit import BanditScene
from rl_envs.rendering.scenes.blackjack import BlackjackScene
from rl_envs.rendering.scenes.car_rental import CarRentalScene
from rl_envs.rendering.scenes.gambler import GamblerScene
from rl_envs.rendering.scenes.graph import GraphScene
from rl_envs.rendering.scenes.grid import GridScene
from rl_envs.rendering.scenes.racetrack import RacetrackScene
from rl_envs.rendering.scenes.sensing import SensingScene
from rl_envs.rendering.scenes.table import TableScene
from rl_envs.rendering.scenes.tiger import TigerScene
from rl_envs.rendering.scenes.walk import WalkScene, is_walk

_SCENES: dict[type, Callable[[TabularModel], Scene]] = {
    layouts.GridLayout: lambda model: SensingScene(model) if model.sensor else GridScene(model),
    layouts.GraphLayout: lambda model: WalkScene(model) if is_walk(model) else GraphScene(model),
    layouts.BanditLayout: BanditScene,
    layouts.BlackjackLayout: BlackjackScene,
    layouts.RacetrackLayout: RacetrackScene,
    layouts.GamblerLayout: GamblerScene,
    layouts.CarRentalLayout: CarRentalScene,
    layouts.TigerLayout: TigerScene,
}


def scene_for(model: TabularModel) -> Scene:
    """Return the scene that fits `model.layout`, or a plain table."""
    return _SCENES.get(type(model.layout), TableScene)(model)
