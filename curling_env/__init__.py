"""An exact, fast reinforcement-learning environment for Table Curling.

Importing the package registers its Gymnasium environments. The names in `__all__` are the public
surface, and each is loaded when first used.
"""

import importlib
from typing import TYPE_CHECKING, Any

from curling_env.envs import registration as _registration
from curling_env.support import display as _display
from curling_env.support.version import __version__ as __version__

if TYPE_CHECKING:
    from curling_env import wrappers
    from curling_env.agents.base import Agent
    from curling_env.agents.files.saving import save_agent
    from curling_env.agents.names.players import make_agent
    from curling_env.agents.policies.asking import choose_shots
    from curling_env.agents.policies.from_policy import agent_from_policy
    from curling_env.envs.registration import make_aec_env, make_sb3_env
    from curling_env.evaluation.benchmark import evaluate
    from curling_env.evaluation.comparison import compare
    from curling_env.evaluation.datasets.collection import collect
    from curling_env.evaluation.datasets.dataset import Dataset
    from curling_env.evaluation.ladder.climb import evaluate_ladder
    from curling_env.game.actions import action_for
    from curling_env.game.batch import GameBatch
    from curling_env.game.encoding import observe
    from curling_env.game.records import GameRecord
    from curling_env.game.rules import Rules, Team
    from curling_env.game.shots import IceShot, Shot
    from curling_env.game.state import GameState
    from curling_env.physics.ice.sheet import IcePhysics
    from curling_env.physics.table.sheet import Physics
    from curling_env.physics.throws import simulate_throws, trace_throw
    from curling_env.rendering.pictures import render
    from curling_env.support.errors import InputError
    from curling_env.training.api import train
    from curling_env.training.recorder import Recorder

__all__ = [
    "Agent",
    "Dataset",
    "GameBatch",
    "GameRecord",
    "GameState",
    "IcePhysics",
    "IceShot",
    "InputError",
    "Physics",
    "Recorder",
    "Rules",
    "Shot",
    "Team",
    "action_for",
    "agent_from_policy",
    "choose_shots",
    "collect",
    "compare",
    "evaluate",
    "evaluate_ladder",
    "make_aec_env",
    "make_agent",
    "make_sb3_env",
    "observe",
    "render",
    "save_agent",
    "simulate_throws",
    "trace_throw",
    "train",
    "wrappers",
]

_HOMES = {
    "Agent": "agents.base",
    "Dataset": "evaluation.datasets.dataset",
    "GameBatch": "game.batch",
    "GameRecord": "game.records",
    "GameState": "game.state",
    "IcePhysics": "physics.ice.sheet",
    "IceShot": "game.shots",
    "InputError": "support.errors",
    "Physics": "physics.table.sheet",
    "Recorder": "training.recorder",
    "Rules": "game.rules",
    "Shot": "game.shots",
    "Team": "game.rules",
    "action_for": "game.actions",
    "agent_from_policy": "agents.policies.from_policy",
    "collect": "evaluation.datasets.collection",
    "compare": "evaluation.comparison",
    "choose_shots": "agents.policies.asking",
    "evaluate": "evaluation.benchmark",
    "evaluate_ladder": "evaluation.ladder.climb",
    "make_aec_env": "envs.registration",
    "make_agent": "agents.names.players",
    "make_sb3_env": "envs.registration",
    "observe": "game.encoding",
    "render": "rendering.pictures",
    "save_agent": "agents.files.saving",
    "simulate_throws": "physics.throws",
    "trace_throw": "physics.throws",
    "train": "training.api",
}

_registration.register()
_display.register_painter("curling_env.rendering.pictures")

if not TYPE_CHECKING:  # A type checker would otherwise accept any misspelt name.

    def __getattr__(name: str) -> Any:
        if name == "wrappers":
            return importlib.import_module("curling_env.wrappers")
        if name not in _HOMES:
            raise AttributeError(f"module 'curling_env' has no attribute {name!r}")
        value = getattr(importlib.import_module(f"curling_env.{_HOMES[name]}"), name)
        globals()[name] = value
        return value

    def __dir__() -> list[str]:
        return [*__all__, "__version__"]
