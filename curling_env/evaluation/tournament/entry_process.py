"""A tournament entry in a process of its own, where its faults cost it a game and nothing more.

This contains accidents. It is no defence against an author who means harm.
"""

import contextlib
import importlib
import os
import random
from typing import Any, NamedTuple

import numpy as np

from curling_env.agents.base import Agent, check_rules
from curling_env.agents.names.players import Player
from curling_env.agents.sides import OneGame, PastThrow, side_of
from curling_env.agents.spending import Meter
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.shots import AnyShot, shot_from
from curling_env.game.state import GameState
from curling_env.parallel.child import Child, ChildDiedError, pack_call, unpack_reply
from curling_env.support.errors import InputError
from curling_env.support.throw_count import count_throws

LOAD_SECONDS = 60.0
MAX_REASON = 300
KEPT_RUNNING = 5
"""Each worker keeps the processes of this many entries between pairings."""

LOAD = "load"
ERROR = "error"
BAD_SHOT = "bad shot"
TIME = "time"
EXIT = "exit"
"""The causes of a forfeit."""

_loaded: tuple[Player, Agent]
"""In an entry's process, what `_load` last made."""
_game: OneGame | None = None
"""In an entry's process, the game in play."""


class Loaded(NamedTuple):
    """What an entry's agent declares: its settings, and how its `Side` wants to be played."""

    settings: dict[str, Any]
    remembers: bool
    one_game_at_a_time: bool


class _News(NamedTuple):
    """What an entry's process has yet to hear of a game, and the position to choose in, if any."""

    is_new_game: bool
    throws: list[PastThrow]
    position: GameBatch | None


class ForfeitError(Exception):
    """An entry's fault. The arguments are its cause and a phrase about it."""


def _described(error: BaseException, player: Player) -> str:
    line = player.line_of(error.__cause__ or error) or player.line_of(error)
    try:
        text = str(error)
    except Exception:
        text = ""
    if not isinstance(error, InputError):
        text = f"{type(error).__name__}: {text}".removesuffix(": ")
    if player.file:  # A published table should not show our folders.
        text = text.replace(player.file.path, player.file.name)
    reason = " ".join(text[:MAX_REASON].split())
    return f"line {line}: {reason}" if line else reason


def _warm_up(task: tuple[Player, Rules, int]) -> None:
    """Load what any entry of this kind needs, so that none of it is on the entry's clock."""
    player, rules, _ = task
    state = GameState.new(rules).play(shot_from(rules.physics.shot_space.low))
    GameBatch.of([state]).observations()
    if player.file and player.file.suffix == ".zip":
        with contextlib.suppress(ImportError):
            importlib.import_module("stable_baselines3")


def _load(task: tuple[Player, Rules, int]) -> Loaded:
    global _loaded
    player, rules, seed = task
    # Entries should draw from their `rng`, but many will not.
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    if player.folder:
        with contextlib.suppress(OSError):  # A machine of a cluster may not have it.
            os.chdir(player.folder)
    try:
        agent = player.make()
        check_rules(agent, rules)
        _loaded = player, agent
        side = side_of(agent)
        return Loaded(player.described_by(agent).settings, side.remembers, side.one_game_at_a_time)
    except BaseException as error:
        raise ForfeitError(LOAD, _described(error, player)) from None


def _follow(news: _News) -> AnyShot | None:
    """Tell the agent the news, and return its shot if one is wanted."""
    global _game
    player, agent = _loaded
    try:
        if news.is_new_game and _game:
            _game.end()
        if news.is_new_game or not _game:
            _game = OneGame(agent)
        for throw in news.throws:
            _game.inform(*throw)
        return None if news.position is None else _game.choose_in(news.position)
    except BaseException as error:
        cause = {InputError: BAD_SHOT, SystemExit: EXIT}.get(type(error), ERROR)
        raise ForfeitError(cause, _described(error, player)) from None


def _set_budget(budget: int) -> None:
    _, agent = _loaded
    vars(agent)["budget"] = budget


def _follow_counted(news: _News) -> tuple[AnyShot | None, int, float]:
    """What `_follow` returns, with the throws that the agent simulated and its CPU time."""
    with Meter(1) as meter:
        shot = _follow(news)
    return shot, round(meter.throws[0]), meter.seconds


class EntryProcess:
    """Asks an entry's process for one shot at a time, and starts another if it is lost.

    The throws that the entry simulates count as if they were simulated here.

    Attributes:
        cpu_seconds: what the entry has spent on the answers that it gave.
    """

    _task: tuple[Player, Rules, int]

    def __init__(self) -> None:
        self._child: Child | None = None
        self._remembers = False
        self._following: list[PastThrow] | None = None
        self._told = 0
        self.cpu_seconds = 0.0

    @property
    def running(self) -> bool:
        """Whether it has a process."""
        return self._child is not None

    def load(self, player: Player, rules: Rules, seed: int) -> Loaded:
        """Make the agent afresh."""
        self._task = player, rules, seed
        self._following = None
        if self._child is None:
            self._child = Child(quiet=True)
            self._ask(_warm_up, self._task, None, LOAD)
        try:
            loaded: Loaded = self._ask(_load, self._task, LOAD_SECONDS, LOAD)
        except ForfeitError:
            self.stop()
            raise
        self._remembers = loaded.remembers
        return loaded

    def shot(self, game: GameBatch, history: list[PastThrow], seconds: float) -> AnyShot:
        """The shot that it intends in a batch of one game.

        `history` has that game's throws so far. It is one list, which grows, throughout a game:
        another list begins another game. A process that is lost hears it all again.
        """
        if self._child is None:
            self.load(*self._task)
        return self._tell(self._news(history, game), seconds)

    def set_budget(self, budget: int, seconds: float) -> None:
        """Change the `budget` of an agent that has one, for as long as this process lasts."""
        if self._child is None:
            self.load(*self._task)
        self._ask(_set_budget, budget, seconds)

    def finish(self, history: list[PastThrow], seconds: float) -> None:
        """Tell it of the last throws of a game that it has played in, if it has a memory."""
        if self._child and self._remembers and history is self._following:
            self._tell(self._news(history, None), seconds)

    def _tell(self, news: _News, seconds: float) -> Any:
        shot, throws, spent = self._ask(_follow_counted, news, seconds)
        count_throws(throws, news.position.decisions if news.position else None)
        self.cpu_seconds += spent
        return shot

    def _news(self, history: list[PastThrow], position: GameBatch | None) -> _News:
        is_new_game = history is not self._following
        if is_new_game:
            self._following = history
            self._told = 0
        throws = history[self._told :] if self._remembers else []
        self._told += len(throws)
        return _News(is_new_game, throws, position)

    def _ask(self, function: Any, task: Any, seconds: float | None, cause: str = "") -> Any:
        """Make a call in the process. If that is lost, the forfeit has any `cause` given."""
        assert self._child
        try:
            return unpack_reply(self._child.call(pack_call(function, task), seconds))
        except TimeoutError:
            fault = (cause or TIME, f"no answer within {seconds:g} s")
        except ChildDiedError as death:
            fault = (cause or EXIT, f"its process ended with status {death}")
        except ForfeitError:
            raise
        except Exception as error:  # It has broken something that its process needs.
            fault = (cause or ERROR, f"its process failed with {type(error).__name__}")
        self.stop()
        raise ForfeitError(*fault)

    def stop(self) -> None:
        """End its process."""
        if self._child:
            self._child.kill()
        self._child = None


_running: dict[tuple[str, str], EntryProcess] = {}


def process_for(player: Player) -> EntryProcess:
    """This worker's process for a player. The one unused for longest makes room."""
    key = player.name, player.fingerprint
    _running[key] = _running.pop(key, EntryProcess())  # It goes to the end of the line.
    if len(_running) > KEPT_RUNNING:
        oldest = next(iter(_running))
        _running.pop(oldest).stop()
    return _running[key]


def stop_all() -> None:
    """End every entry's process that this one started."""
    while _running:
        _running.popitem()[1].stop()
