"""How whoever runs games talks to an agent: start them, ask for shots, tell of throws, end them."""

import copy
import math
import weakref
from collections.abc import Sequence
from typing import Any

import numpy as np

from curling_env.agents.base import Agent, batch_of_one
from curling_env.agents.signatures import can_take
from curling_env.game.batch import GameBatch
from curling_env.game.batch_inputs import checked_shots
from curling_env.game.games import game_of
from curling_env.game.rules import Rules
from curling_env.game.shots import OPENING_THROWS, AnyShot, shot_from
from curling_env.game.state import GameState
from curling_env.support.errors import InputError, show

PastThrow = tuple[GameState, AnyShot | None, GameState]
"""What `inform` takes: the position before, the shot as delivered, and the position after."""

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

    def seconds_spent(self, here: float) -> float:
        """The CPU time of its last call, which took `here` seconds in this process."""
        return here


class SideWrapper(Side):
    """Passes every call on to another side. A subclass changes what it is shown, or its shots."""

    def __init__(self, side: Side) -> None:
        self._side = side
        self.remembers = side.remembers
        self.one_game_at_a_time = side.one_game_at_a_time

    def shown(self, games: GameBatch) -> GameBatch:
        """Some games as the inner side is to see them."""
        return games

    def start(self, rows: np.ndarray, games: GameBatch, teams: np.ndarray) -> None:
        """Begin games on the inner side."""
        self._side.start(rows, self.shown(games), teams)

    def choose(self, rows: np.ndarray, games: GameBatch) -> np.ndarray:
        """The inner side's (k, size) shots."""
        return self._side.choose(rows, self.shown(games))

    def inform(
        self, rows: np.ndarray, before: GameBatch, shots: np.ndarray, after: GameBatch
    ) -> None:
        """Tell the inner side of one throw in each game."""
        self._side.inform(rows, self.shown(before), shots, self.shown(after))

    def end(self, rows: np.ndarray) -> None:
        """Let the inner side forget some games."""
        self._side.end(rows)


class UnawareSide(SideWrapper):
    """A side that is not shown what `randomize` drew."""

    def shown(self, games: GameBatch) -> GameBatch:
        """The games, under the rules as they were before the draw."""
        return GameBatch(games.rules, games.records)


def side_of(agent: Agent | Side) -> Side:
    """A new side for an agent, with no game in play. A side passes through."""
    if isinstance(agent, Side):
        return agent
    if hasattr(type(agent), "new_side"):
        return agent.new_side()  # type: ignore[attr-defined]
    if _has_method(agent, "new_game") or _has_method(agent, "inform"):
        return _PlayerForEachGame(agent)
    return Side(agent)


def ask_once(agent: Agent | Side, games: GameBatch) -> np.ndarray:
    """An agent's (k, size) shots in lone positions. Each is a game that starts there."""
    side = side_of(agent)
    rows = np.arange(len(games))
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


def choose_by_team(sides: Sequence[Side], rows: np.ndarray, games: GameBatch) -> np.ndarray:
    """The (k, size) shots of one agent, which has a side as Coral and one as Mint."""
    if not sides[0].remembers:
        return sides[0].choose(rows, games)
    shots = np.empty((len(rows), games.rules.physics.shot_space.size))
    for team, side in enumerate(sides):
        some = np.flatnonzero(games.to_throw == team)
        if len(some):
            shots[some] = side.choose(rows[some], games.take(some))
    return shots


def past_throw(before: GameBatch, shots: np.ndarray, after: GameBatch, k: int) -> PastThrow:
    """The throw in game `k` of those that a side is told of, as an agent's `inform` takes it."""
    numbers = shots[k].tolist()
    return before.state(k), None if math.isnan(numbers[0]) else shot_from(numbers), after.state(k)


def _ask(agent: Agent, games: GameBatch) -> np.ndarray:
    """Ask for a shot in each game, in a batch if the agent can, and refuse a bad answer."""
    count = len(games)
    if hasattr(agent, "choose_batch"):
        return checked_shots(games.widest_rules, agent.choose_batch(games), count)
    physics = games.widest_rules.physics
    shots = []
    for k in range(count):
        numbers = _numbers(agent.choose(games.state(k), games.rng(k)), games.rules)
        physics.check_shot(numbers)
        shots.append(numbers)
    return np.array(shots, float)


def _numbers(shot: object, rules: Rules) -> tuple[float, ...]:
    """The numbers of what an agent chose, which must be a shot of these rules' game.

    A plain tuple, such as `aim_at` gives, is one too. An array is not, as it may well be an action.
    """
    game = game_of(rules)
    if type(shot) is tuple and len(shot) == len(game.wording):
        shot = game.shot(*shot)
    if not isinstance(shot, game.shot):
        example = rules.physics.shot_space.example
        raise InputError(f"An agent must choose {example}, not {show(shot)}.")
    return tuple(shot)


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
        self._copies_in_play: dict[int, Agent] = {}
        self._spare_copies: list[Agent] = []

    def __setstate__(self, state: dict[str, Any]) -> None:
        vars(self).update(state)
        _in_play.update({id(player): self for player in self._players.values()})

    def start(self, rows: np.ndarray, games: GameBatch, teams: np.ndarray) -> None:
        for row in rows.tolist():
            agent = self.agent
            if id(agent) in _in_play:
                agent = self._copies_in_play[row] = self._spare_copy()
            player = self._players[row] = _new_player(agent)
            _in_play[id(player)] = self

    def choose(self, rows: np.ndarray, games: GameBatch) -> np.ndarray:
        players = [self._players[row] for row in rows.tolist()]
        return np.concatenate([_ask(player, games.take([k])) for k, player in enumerate(players)])

    def inform(
        self, rows: np.ndarray, before: GameBatch, shots: np.ndarray, after: GameBatch
    ) -> None:
        for k, row in enumerate(rows.tolist()):
            if _has_method(player := self._players[row], "inform"):
                player.inform(*past_throw(before, shots, after, k))  # type: ignore[attr-defined]

    def end(self, rows: np.ndarray) -> None:
        for row in rows.tolist():
            if row in self._players:
                _in_play.pop(id(self._players.pop(row)), None)
            if row in self._copies_in_play:
                self._spare_copies.append(self._copies_in_play.pop(row))

    def _spare_copy(self) -> Agent:
        if self._spare_copies:
            return self._spare_copies.pop()
        try:
            return copy.deepcopy(self.agent)
        except Exception as error:
            raise InputError(
                f"{type(self.agent).__name__} is needed in two games at once and cannot be "
                f"copied ({error}); let its new_game return a new object."
            ) from error


def _new_player(agent: Agent) -> Agent:
    """What an agent's `new_game` returns, or the agent itself if that is nothing."""
    player = None
    if _has_method(agent, "new_game"):
        player = _checked_method(agent, "new_game")()
    if player is None:
        player = agent
    if not (hasattr(player, "choose") or hasattr(player, "choose_batch")):
        raise InputError(f"new_game must return an agent or None, not {show(player)}.")
    if _has_method(player, "inform"):
        _checked_method(player, "inform", "before", "shot", "after")
        if id(player) in _in_play:
            raise InputError("new_game returned a player that is still in another game.")
    return player


def _has_method(agent: Agent, name: str) -> bool:
    """An agent may well have a flag called `new_game`."""
    return callable(getattr(agent, name, None))


def _checked_method(agent: Agent, name: str, *arguments: str) -> Any:
    """An agent's method, which must be able to take some arguments."""
    method = getattr(agent, name)
    if not can_take(method, len(arguments)):
        raise InputError(f"An agent's {name} must be {name}({', '.join(('self', *arguments))}).")
    return method


class OneGame:
    """Any agent as the player of one game, for a caller that has positions and no batches.

    It is also what an agent with `new_side` returns from `new_game`. Its team is not known until
    it is first asked, so it holds earlier throws back until then.
    """

    def __init__(self, agent: Agent) -> None:
        self._side = side_of(agent)
        self._keys: np.ndarray | None = None
        self._random_opening = False
        self._held_back: list[PastThrow] = []

    def choose(self, state: GameState, rng: np.random.Generator) -> AnyShot:
        """The shot that the thrower intends. The game draws from the first `rng` that it gets.

        If its team's first stone, and no other, was thrown for it, the game has a random opening.
        """
        game = batch_of_one(state, rng)
        if self._keys is None and len(self._held_back) == state.thrown:
            game.records["random_opening"] = state.thrown in (OPENING_THROWS, OPENING_THROWS + 1)
        return self.choose_in(game if self._keys is None else game.with_keys(self._keys))

    def choose_in(self, game: GameBatch) -> AnyShot:
        """The shot that the thrower intends in a batch that holds only this game."""
        if self._keys is None:
            self._random_opening = bool(game.random_opening[0])
            start = self._batch_of(self._held_back[0][0], game.keys) if self._held_back else game
            self._side.start(ONLY_ROW, start, game.to_throw)
            self._keys = game.keys
            for throw in self._held_back:
                self.inform(*throw)
        return shot_from(self._side.choose(ONLY_ROW, game)[0].tolist())

    def inform(self, before: GameState, shot: AnyShot | None, after: GameState) -> None:
        """Tell of a throw as delivered, or of a skipped one with None."""
        if self._keys is None:
            self._held_back.append((before, shot, after))
            return
        names = before.rules.physics.shot_space.names
        shots = np.array([[math.nan if shot is None else getattr(shot, name) for name in names]])
        was, now = (self._batch_of(state, self._keys) for state in (before, after))
        self._side.inform(ONLY_ROW, was, shots, now)
        if after.is_over:
            self.end()

    def end(self) -> None:
        """Free the game's memory. A game that is played to its finish does so by itself."""
        self._side.end(ONLY_ROW)

    def _batch_of(self, state: GameState, keys: np.ndarray) -> GameBatch:
        """A position of this game, with the opening that a state does not tell."""
        game = GameBatch.of([state], keys)
        game.records["random_opening"] = self._random_opening
        return game
