"""How whoever runs games talks to an agent: start them, ask for shots, tell of throws, end them."""

import copy
import math
import weakref
from typing import Any

import numpy as np

from curling_env.agents.base import Agent, batch_of_one
from curling_env.game.batch import GameBatch, checked_shots
from curling_env.game.shots import AnyShot, GivenShot, shot_from
from curling_env.game.state import GameState
from curling_env.support.errors import InputError, show

ONLY_ROW = np.zeros(1, np.int64)
"""The `rows` of a side that plays a single game."""


class Side:
    """An agent that plays one team in each of some games. Get one from `side_of`.

    In every method, `rows` is (k,) numbers by which the caller knows k games, and each batch holds
    those games in that order. A number may stand for a new game once its last has ended.

    This class serves an agent without a memory. An agent that keeps a memory for many games at
    once has a method `new_side()`, which returns a subclass.

    Attributes:
        remembers: it must be told of every start, throw and end. If not, `choose` is enough.
        one_game_at_a_time: a caller that can should finish each game before it starts the next.
    """

    remembers = False

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.one_game_at_a_time = not hasattr(agent, "choose_batch")

    def start(self, rows: np.ndarray, games: GameBatch, teams: np.ndarray) -> None:
        """Begin games at these positions, with the agent as the (k,) `teams`."""

    def choose(self, rows: np.ndarray, games: GameBatch) -> np.ndarray:
        """The (k, size) legal shots that the agent intends, in games where it is to throw."""
        return _ask(self.agent, games)

    def inform(
        self, rows: np.ndarray, before: GameBatch, shots: np.ndarray, after: GameBatch
    ) -> None:
        """Tell of one throw in each game, by either team or the opening.

        `shots` is (k, size), as delivered, and NaN where the throw was skipped.
        """

    def end(self, rows: np.ndarray) -> None:
        """Forget games that are over or abandoned. Rows that are not in play are passed over."""


def side_of(agent: Agent) -> Side:
    """A new side for an agent, with no game in play."""
    if hasattr(type(agent), "new_side"):
        return agent.new_side()  # type: ignore[attr-defined]
    if hasattr(agent, "new_game") or hasattr(agent, "inform"):
        return _PlayerForEachGame(agent)
    return Side(agent)


def ask_once(agent: Agent, games: GameBatch) -> np.ndarray:
    """An agent's (k, size) shots in lone positions. Each is a game that starts there."""
    side, rows = side_of(agent), np.arange(len(games))
    if not side.remembers:
        return side.choose(rows, games)
    shots = []
    for some in rows[:, None] if side.one_game_at_a_time else [rows]:
        positions = games.take(some)
        try:
            side.start(some, positions, positions.to_throw)
            shots.append(side.choose(some, positions))
        finally:
            side.end(some)
    return np.concatenate(shots)


def _ask(agent: Agent, games: GameBatch) -> np.ndarray:
    """Ask for a shot in each game, in a batch if the agent can, and refuse a bad answer."""
    if hasattr(agent, "choose_batch"):
        return checked_shots(games.widest_rules, agent.choose_batch(games), len(games))
    space = games.rules.physics.shot_space
    shots = []
    for row in range(len(games)):
        shot = agent.choose(games.state(row), games.rng(row))
        if not (isinstance(shot, AnyShot) and hasattr(shot, space.names[1])):
            raise InputError(f"An agent must choose {space.example}, not {show(shot)}.")
        shots.append(shot)
    return checked_shots(games.widest_rules, shots, len(games))  # type: ignore[arg-type]


_in_play: weakref.WeakValueDictionary[int, Side] = weakref.WeakValueDictionary()
"""By `id`, each object that is now the player of a game, with the side on which it plays."""


class _PlayerForEachGame(Side):
    """The side of an agent that has `new_game` or `inform`.

    An agent that is its own player can be in only one game. For a further game at the same time,
    on this side or any other, a deep copy of it is asked instead.
    """

    remembers = True

    def __init__(self, agent: Agent) -> None:
        self.agent = agent
        self.one_game_at_a_time = True
        self._players: dict[int, Agent] = {}
        self._copies: dict[int, Agent] = {}

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        _in_play.update({id(player): self for player in self._players.values()})

    def start(self, rows: np.ndarray, games: GameBatch, teams: np.ndarray) -> None:
        for row in rows.tolist():
            agent = self._copy_for(row) if id(self.agent) in _in_play else self.agent
            player = self._players[row] = _new_player(agent)
            _in_play[id(player)] = self

    def choose(self, rows: np.ndarray, games: GameBatch) -> np.ndarray:
        players = [self._players[row] for row in rows.tolist()]
        return np.concatenate([_ask(player, games.take([k])) for k, player in enumerate(players)])

    def inform(
        self, rows: np.ndarray, before: GameBatch, shots: np.ndarray, after: GameBatch
    ) -> None:
        for k, (row, numbers) in enumerate(zip(rows.tolist(), shots.tolist(), strict=True)):
            if hasattr(player := self._players[row], "inform"):
                shot = None if math.isnan(numbers[0]) else shot_from(numbers)
                player.inform(before.state(k), shot, after.state(k))

    def end(self, rows: np.ndarray) -> None:
        for row in rows.tolist():
            if row in self._players:
                _in_play.pop(id(self._players.pop(row)), None)

    def _copy_for(self, row: int) -> Agent:
        if row not in self._copies:
            try:
                self._copies[row] = copy.deepcopy(self.agent)
            except Exception as error:
                raise InputError(
                    f"{type(self.agent).__name__} is needed in two games at once and cannot be "
                    f"copied ({error}); let its new_game return a new object."
                ) from error
        return self._copies[row]


def _new_player(agent: Agent) -> Agent:
    """What an agent's `new_game` returns, or the agent itself if that is nothing."""
    player = agent.new_game() if hasattr(agent, "new_game") else None
    if player is None:
        return agent
    if not (hasattr(player, "choose") or hasattr(player, "choose_batch")):
        raise InputError(f"new_game must return an agent or None, not {show(player)}.")
    if id(player) in _in_play and hasattr(player, "inform"):
        raise InputError("new_game returned a player that is still in another game.")
    return player


class OneGame:
    """The player of one game for any agent: what an agent with `new_side` gives from `new_game`.

    Its team is not known until it is first asked, so it holds earlier throws back until then.
    """

    def __init__(self, agent: Agent) -> None:
        self._side = side_of(agent)
        self._started = False
        self._untold: list[tuple[GameState, AnyShot | None, GameState]] = []

    def choose(self, state: GameState, rng: np.random.Generator) -> GivenShot:
        """The shot that the thrower intends."""
        game = batch_of_one(state, rng)
        if not self._started:
            first = GameBatch.of([self._untold[0][0]], game.keys) if self._untold else game
            self._side.start(ONLY_ROW, first, game.to_throw)
            self._started = True
            for throw in self._untold:
                self.inform(*throw)
        return shot_from(self._side.choose(ONLY_ROW, game)[0])

    def inform(self, before: GameState, shot: AnyShot | None, after: GameState) -> None:
        """Tell of a throw as delivered, or of a skipped one with None."""
        if not self._started:
            self._untold.append((before, shot, after))
            return
        names = before.rules.physics.shot_space.names
        numbers = np.array([[getattr(shot, name, math.nan) for name in names]], float)
        self._side.inform(ONLY_ROW, GameBatch.of([before]), numbers, GameBatch.of([after]))
        if after.is_over:
            self._side.end(ONLY_ROW)
