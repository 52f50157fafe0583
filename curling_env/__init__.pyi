# The public names. Type checkers read this file, and so does lazy_loader when the package loads.

from . import wrappers as wrappers
from .agents.base import Agent as Agent
from .agents.names.asking import choose_shots as choose_shots
from .agents.names.players import make_agent as make_agent
from .agents.names.saving import save_agent as save_agent
from .agents.names.values import forecast as forecast
from .agents.names.values import propose_shots as propose_shots
from .agents.names.values import shot_values as shot_values
from .agents.policies.from_policy import agent_from_policy as agent_from_policy
from .envs.registration import make_aec_env as make_aec_env
from .envs.registration import make_sb3_env as make_sb3_env
from .evaluation.benchmark import evaluate as evaluate
from .evaluation.comparison import compare as compare
from .evaluation.datasets.collection import collect as collect
from .evaluation.datasets.dataset import Dataset as Dataset
from .evaluation.ladder.climb import evaluate_ladder as evaluate_ladder
from .evaluation.review.api import review as review
from .game.actions import action_for as action_for
from .game.batch import GameBatch as GameBatch
from .game.encoding import observe as observe
from .game.records import GameRecord as GameRecord
from .game.rules import Rules as Rules
from .game.rules import Team as Team
from .game.shots import Hand as Hand
from .game.shots import IceShot as IceShot
from .game.shots import Shot as Shot
from .game.state import GameState as GameState
from .physics.ice.sheet import IcePhysics as IcePhysics
from .physics.table.sheet import Physics as Physics
from .physics.throws import simulate_throws as simulate_throws
from .physics.throws import trace_throw as trace_throw
from .rendering.pictures import render as render
from .support.errors import InputError as InputError
from .training.api import train as train
from .training.recorder import Recorder as Recorder

__version__: str
