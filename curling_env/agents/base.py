"""What an agent is."""

import abc
from typing import Protocol, runtime_checkable

import numpy as np

from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.shots import AnyShot, Hand, HandLike, shot_from
from curling_env.game.state import GameState, read_state
from curling_env.support.errors import InputError


@runtime_checkable
class Agent(Protocol):
    """Anything with `choose`. It may also have any of these:

    - `new_game()`: called before each game. It returns the player of that game, which may be a new
      object. If it returns nothing, the agent itself plays;
    - `inform(before, shot, after)`: tells that player of every throw of its game, with the shot as
      delivered, or None if it was skipped;
    - `choose_batch(games)`: a (k, 2) array of angles and weights for a `GameBatch`, or on ice a
      (k, 3) array of angles, speeds and turns;
    - `check_rules(rules)`: raises `InputError` for rules that it cannot play, or warns;
    - `own_hand`: the hand that it always throws with, as the computer levels have;
    - `settings`: a dict, for results to record, of whatever is not its default.
    """

    def choose(self, state: GameState, rng: np.random.Generator) -> AnyShot:
        """The shot that the thrower intends. The hand's error is added afterwards."""
        ...


class BatchAgent(abc.ABC):
    """An agent that thinks in batches: `choose` is a batch of one."""

    @abc.abstractmethod
    def choose_batch(self, games: GameBatch) -> np.ndarray:
        """The (k, size) intended shots for k unfinished games."""

    def choose(self, state: GameState, rng: np.random.Generator) -> AnyShot:
        """The shot that the thrower intends."""
        return shot_from(self.choose_batch(batch_of_one(state, rng))[0])


def batch_of_one(state: GameState, rng: np.random.Generator) -> GameBatch:
    """An unfinished game as a batch, keyed by one draw from a generator."""
    state = read_state(state)
    if state.is_over:
        raise InputError("The game is over, so there is no shot to choose.")
    return GameBatch.of([state], rng.integers(2**64, dtype=np.uint64))


def hand_of(agent: object, hand: HandLike) -> Hand:
    """The hand that an agent throws with when it is offered `hand`."""
    own = getattr(agent, "own_hand", None)
    return Hand.parse(hand if own is None else own)


def check_rules(agent: Agent, rules: Rules) -> None:
    """Let an agent refuse, or warn about, rules that it was not made for."""
    if hasattr(agent, "check_rules"):
        agent.check_rules(rules)
