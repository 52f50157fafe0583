"""A tournament entry in a process of its own, where its faults cost it a game and nothing more.

This contains accidents. It is no defence against an author who means harm.
"""

import contextlib
import importlib
import random
from typing import Any

import numpy as np

from curling_env.agents.base import Agent, check_rules
from curling_env.agents.names.players import Player
from curling_env.agents.sides import ask_once
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.shots import shot_from
from curling_env.game.state import GameState
from curling_env.parallel.child import Child, ChildDiedError, pack_call, unpack_reply
from curling_env.support.errors import InputError

LOAD_SECONDS = 60.0
MAX_REASON = 300
KEPT_RUNNING = 5
"""Each worker keeps the processes of this many entries between pairings."""

LOAD, ERROR, BAD_SHOT, TIME, EXIT = "load", "error", "bad shot", "time", "exit"
"""The causes of a forfeit."""

_loaded: tuple[Player, Agent]
"""In an entry's process, what `_load` last made."""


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
    return f"line {line}: " * bool(line) + " ".join(text[:MAX_REASON].split())


def _warm_up(task: tuple[Player, Rules, int]) -> None:
    """Load what any entry of this kind needs, so that none of it is on the entry's clock."""
    player, rules, _ = task
    GameBatch.of(
        [GameState.new(rules).play(shot_from(rules.physics.shot_space.low))]
    ).observations()
    if player.file and player.file.suffix == ".zip":
        with contextlib.suppress(ImportError):
            importlib.import_module("stable_baselines3")


def _load(task: tuple[Player, Rules, int]) -> dict[str, Any]:
    global _loaded
    player, rules, seed = task
    # Entries should draw from their `rng`, but many will not.
    random.seed(seed)
    np.random.seed(seed % 2**32)  # noqa: NPY002
    try:
        agent = player.make()
        check_rules(agent, rules)
        _loaded = player, agent
        return player.described_by(agent).settings
    except BaseException as error:
        raise ForfeitError(LOAD, _described(error, player)) from None


def _choose(game: GameBatch) -> list[float]:
    player, agent = _loaded
    try:
        return ask_once(agent, game)[0].tolist()
    except BaseException as error:
        cause = {InputError: BAD_SHOT, SystemExit: EXIT}.get(type(error), ERROR)
        raise ForfeitError(cause, _described(error, player)) from None


class EntryProcess:
    """Asks an entry's process for one shot at a time, and starts another if it is lost."""

    _task: tuple[Player, Rules, int]

    def __init__(self) -> None:
        self._child: Child | None = None

    @property
    def running(self) -> bool:
        """Whether it has a process."""
        return self._child is not None

    def load(self, player: Player, rules: Rules, seed: int) -> dict[str, Any]:
        """Make the agent afresh, and return the settings that it declares."""
        self._task = player, rules, seed
        if self._child is None:
            self._child = Child(quiet=True)
            self._ask(_warm_up, self._task, None, LOAD)
        try:
            return self._ask(_load, self._task, LOAD_SECONDS, LOAD)
        except ForfeitError:
            self.stop()
            raise

    def shot(self, game: GameBatch, seconds: float) -> list[float]:
        """The shot that it intends in a batch of one game."""
        if self._child is None:
            self.load(*self._task)
        return self._ask(_choose, game, seconds)

    def _ask(self, function: Any, task: Any, seconds: float | None, cause: str = "") -> Any:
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


_running: dict[tuple[str, str | None], EntryProcess] = {}


def process_for(player: Player) -> EntryProcess:
    """This worker's process for a player. The one unused for longest makes room."""
    key = player.name, player.sha256
    _running[key] = _running.pop(key) if key in _running else EntryProcess()
    if len(_running) > KEPT_RUNNING:
        _running.pop(next(iter(_running))).stop()
    return _running[key]


def stop_all() -> None:
    """End every entry's process that this one started."""
    while _running:
        _running.popitem()[1].stop()
