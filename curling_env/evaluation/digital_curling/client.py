"""One team's side of the match protocol, version 1."""

import collections
import contextlib
import warnings
from collections.abc import Callable
from dataclasses import replace
from typing import Any

from curling_env.agents.names.players import Player
from curling_env.agents.sides import PastThrow
from curling_env.evaluation.digital_curling.link import ServerLink
from curling_env.evaluation.digital_curling.timed_agent import TimedAgent
from curling_env.evaluation.tournament.entry_process import ForfeitError
from curling_env.game.batch import GameBatch
from curling_env.game.digital_curling import SERVER_TEAMS, move_of
from curling_env.game.numbering import ThrowNumber
from curling_env.game.shots import Hand, IceShot
from curling_env.game.state import GameState
from curling_env.game.transcripts import Transcript, playable, player_number
from curling_env.support.draws import game_keys
from curling_env.support.errors import InputError, show

HARMLESS = IceShot(0.0, 1.0, 1)
"""Thrown when the agent fails. It stops far short of the hog line."""

_THINKING_SHARE = 0.8
"""The share of the time left that the agent may use. The rest is for the network and for us."""
_MOST_SECONDS = 600.0
_FINISH_SECONDS = 5.0
"""How long an agent has to take in the game's last throws."""


def seconds_for_a_throw(state: GameState, remaining: float) -> float:
    """An even share of the time left. An extra end has a clock of its own."""
    later_ends = max(state.rules.ends - state.end, 0)
    throws = state.stones_left(state.to_throw) + later_ends * state.rules.stones_per_team
    return min(_THINKING_SHARE * max(remaining, 0.0) / throws, _MOST_SECONDS)


class ServerMatch:
    """A game on a server.

    Attributes:
        heard: the game so far, whether or not `play` got to its end.
        hands: the hands of our four players.
        faults: the number of throws at which the agent failed.
    """

    def __init__(self, player: Player, name: str, seed: int = 0) -> None:
        self._player = player
        self._name = name
        self._seed = seed
        self._agents: dict[Hand, TimedAgent] = collections.defaultdict(TimedAgent)
        self._history: list[PastThrow] = []
        self.hands: list[Hand] = []
        self.heard = Transcript()
        self.faults = 0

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
        for hand in set(self.hands):
            agent = self._agents[hand]  # No clock runs until we say that we are ready.
            agent.load(replace(self._player, hand=hand), self.heard.rules(link.name), self._seed)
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
        remaining = update.state.thinking_time_remaining.get(update.next_team, _MOST_SECONDS)
        agent = self._agents[self.hands[player_number(state)]]
        game = GameBatch.of([state], game_keys(self._seed, [0]))
        seconds = seconds_for_a_throw(state, remaining)
        fault = None
        try:
            shot = agent.shot(game, self._history, seconds)
        except ForfeitError as error:
            shot = HARMLESS
            fault = error.args[1]
        move = {"cmd": "move", "move": move_of(shot)}
        link.send(move)
        self.heard.hear(move, "Our move")
        if fault is not None:
            self.faults += 1
            warnings.warn(
                f"{self._player.name} failed at {ThrowNumber.of(state)} "
                f"({fault.rstrip('.')}), so it threw a harmless stone.",
                stacklevel=2,
            )
