"""One team's side of the match protocol, version 1."""

import collections
import contextlib
import time
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any, cast

from curling_env.agents.names.players import Player
from curling_env.agents.search.player import SearchPlayer
from curling_env.agents.sides import PastThrow
from curling_env.evaluation.digital_curling.clock import USUAL_SECONDS, Clock
from curling_env.evaluation.digital_curling.link import ServerLink
from curling_env.evaluation.digital_curling.rehearsal import QUICK_LEVEL, quick_shot, rehearse
from curling_env.evaluation.digital_curling.timed_agent import TimedAgent
from curling_env.evaluation.digital_curling.unhurried import UnhurriedSearch
from curling_env.evaluation.tournament.entry_process import TIME, ForfeitError
from curling_env.game.batch import GameBatch
from curling_env.game.digital_curling import SERVER_TEAMS, move_of
from curling_env.game.numbering import ThrowNumber
from curling_env.game.shots import AnyShot, Hand, IceShot
from curling_env.game.state import GameState
from curling_env.game.transcripts import Transcript, playable, player_number
from curling_env.support.draws import game_keys
from curling_env.support.errors import InputError, show

_FINISH_SECONDS = 5.0
"""How long an agent has to take in the game's last throws."""


def _chooses_its_effort(player: Player) -> bool:
    """Whether a player is a search, by its name or weights, whose budget was left open."""
    by_weights = player.file.suffix == ".npz" if player.file else isinstance(player.source, str)
    if not by_weights or "budget" in player.arguments:
        return False
    return isinstance(player.make(), SearchPlayer)


class ServerMatch:
    """A game on a server.

    Attributes:
        heard: the game so far, whether or not `play` got to its end.
        hands: the hands of our four players.
        faults: the number of throws at which the agent failed.
        budgets: what the clock allowed a search at each throw, if it was given none.
    """

    def __init__(self, player: Player, name: str, seed: int = 0) -> None:
        self._player = player
        self._name = name
        self._seed = seed
        self._clock = Clock()
        self._chooses_effort = _chooses_its_effort(player)
        self._agents: dict[Hand, TimedAgent] = collections.defaultdict(TimedAgent)
        self._history: list[PastThrow] = []
        self.hands: list[Hand] = []
        self.heard = Transcript()
        self.faults = 0
        self.budgets: list[int] = []

    def play(self, address: str, watch: Callable[[GameState], None] | None = None) -> None:
        """Play to the end. `watch` is shown each position."""
        try:
            with contextlib.closing(ServerLink(address)) as link:
                self._shake_hands(link)
                while (message := link.receive("update", "game_over"))["cmd"] == "update":
                    self.heard.hear(message, link.name)
                    self._extend_history()
                    self._answer(link)
                    if watch and self.heard.state:
                        watch(self.heard.state)
                if not self.heard.is_finished:
                    raise InputError(f"{link.name} ended the game without a result.")
            for agent in self._agents.values():
                agent.finish(self._history, _FINISH_SECONDS)
        finally:
            for agent in self._agents.values():
                agent.stop()

    def _shake_hands(self, link: ServerLink) -> None:
        version = link.receive("dc").get("version")
        if not (isinstance(version, dict) and version.get("major") == 1):
            raise InputError(
                f"{link.name} speaks protocol {show(version)}, and we speak version 1."
            )
        link.send({"cmd": "dc_ok", "name": self._name})
        ready: dict[str, Any] = link.receive("is_ready")
        if (team := ready.get("team")) not in SERVER_TEAMS:
            raise InputError(f"{link.name} gave us the team {show(team)}, not team0 or team1.")
        self.heard.team = team
        self.heard.hear(ready, link.name)
        self.hands = self.heard.hands(team)
        rehearsal = rehearse(self.heard.rules(link.name))  # No clock runs until we are ready.
        for hand in set(self.hands):
            player = replace(self._player, hand=hand)
            if self._chooses_effort:
                player = Player(player.name, hand, {}, UnhurriedSearch(player))
            self._agents[hand].load(player, rehearsal, self._seed)
        link.send({"cmd": "ready_ok", "player_order": [0, 1, 2, 3]})
        self.heard.hear(link.receive("new_game"), link.name)

    def _extend_history(self) -> None:
        """Add the throws that have been heard since the last call."""
        for throw in self.heard.throws[len(self._history) :]:
            before = self._history[-1][2] if self._history else self.heard.start
            assert before
            shot = throw.shot and playable(throw.shot, before.rules)
            self._history.append((before, shot, throw.after))

    def _answer(self, link: ServerLink) -> None:
        """Throw, if it is our turn."""
        update = self.heard.update
        state = self.heard.state
        team = self.heard.team
        if not (update and state and team and update.next_team == team):
            return
        if state.is_over or SERVER_TEAMS[state.to_throw.number] != team:
            raise InputError(f"{link.name} asked for a throw that is not ours by its own position.")
        remaining = update.state.thinking_time_remaining.get(update.next_team, USUAL_SECONDS)
        game = GameBatch.of([state], game_keys(self._seed, [0]))
        fault = None
        try:
            shot = self._agents_shot(state, game, remaining)
        except ForfeitError as error:
            shot = quick_shot(game)
            fault = error.args[1]
        move = {"cmd": "move", "move": move_of(cast(IceShot, shot))}
        link.send(move)
        self.heard.hear(move, "Our move")
        if fault is not None:
            self.faults += 1
            warnings.warn(
                f"{self._player.name} failed at {ThrowNumber.of(state)} "
                f"({fault.rstrip('.')}), so {QUICK_LEVEL.title()} threw in its place.",
                stacklevel=2,
            )

    def _agents_shot(self, state: GameState, game: GameBatch, remaining: float) -> AnyShot:
        """The agent's shot, within the time that the clock can spare, or a `ForfeitError`."""
        seconds = self._clock.limit(state, remaining)
        if seconds <= 0:
            raise ForfeitError(TIME, "the clock has no time left for it")
        budget = self._clock.budget(state, remaining) if self._chooses_effort else None
        agent = self._agents[self.hands[player_number(state)]]
        began = time.monotonic()
        shot = agent.shot(game, self._history, seconds, budget)
        self._clock.note(time.monotonic() - began, budget)
        if budget is not None:
            self.budgets.append(budget)
        return shot
