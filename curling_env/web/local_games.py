"""The games that one page plays by itself: against an agent, on a shared device, or watched."""

import asyncio
import random
import secrets
from collections.abc import Sequence

from curling_env.game.records import GameRecord
from curling_env.game.rules import Rules
from curling_env.game.shots import AnyShot, Hand
from curling_env.game.state import GameState, Throw
from curling_env.web.hosted import HostedAgent
from curling_env.web.limits import Clock, Limits, Refusal
from curling_env.web.seated_game import SeatedGame, seat_label, team_of
from curling_env.web.sheets import describe
from curling_env.web.views import Json, throw_view

Seats = Sequence[HostedAgent | None]


class LocalGame:
    """A game whose seats are agents, or None for people. Whoever knows its id may throw.

    The people all throw with `hand`.
    """

    def __init__(self, rules: Rules, agents: Seats, hand: Hand, address: str) -> None:
        self.hand = hand
        self.id = secrets.token_urlsafe(12)
        self.address = address
        self.used = 0.0
        self.game = SeatedGame(GameState.new(rules), len(agents), random.SystemRandom())
        self._agents = agents
        self._thinking = asyncio.Lock()

    def _names(self) -> list[str]:
        names = []
        for seat, agent in enumerate(self._agents):
            if agent:
                names.append(agent.name)
            elif len(self._agents) > 2:
                names.append(seat_label(seat))
            else:
                names.append(team_of(seat).title())
        return names

    def view(self) -> Json:
        """All that a page needs to take the game up."""
        pairs = zip(self._names(), self._agents, strict=True)
        return {
            "id": self.id,
            "sheet": describe(self.game.state.rules),
            "seats": [{"name": name, "agent": agent and agent.id} for name, agent in pairs],
            "hand": str(self.hand),
            "game": self.game.view(),
            "log": self.game.log,
        }

    def record(self) -> GameRecord:
        """The game so far."""
        hands = [agent.hand if agent else self.hand for agent in self._agents]
        return self.game.record(self._names(), hands)

    async def throw(self, turn: int, shot: AnyShot, seconds: float) -> Json:
        """Play a person's throw. If it is the last, agents have `seconds` to hear of it."""
        self.game.expect(turn)
        if agent := self._agents[self.game.seat]:
            raise Refusal("out_of_turn", f"It is {agent.name}'s throw.", 409)
        return await self._step(self.game.play(shot, self.hand), seconds)

    async def agent_throw(self, turn: int, seconds: float) -> Json:
        """Play an agent's throw. It waits to be asked, which is how a hidden tab pauses."""
        async with self._thinking:
            self.game.expect(turn)
            agent = self._agents[self.game.seat]
            if not agent:
                raise Refusal("out_of_turn", "It is a person's throw, not an agent's.", 409)
            shot = await agent.choose_in(self.game, seconds)
            return await self._step(self.game.play(shot, agent.hand), seconds)

    async def _step(self, throw: Throw, seconds: float) -> Json:
        if throw.after.is_over:
            for agent in filter(None, self._agents):
                await agent.finish(self.game, seconds)
        return {"throw": throw_view(throw), "game": self.game.view()}


class LocalGames:
    """The games in memory, limited in number and age."""

    def __init__(self, limits: Limits, clock: Clock) -> None:
        self._limits = limits
        self._clock = clock
        self._games: dict[str, LocalGame] = {}

    def __len__(self) -> int:
        return len(self._games)

    def start(self, rules: Rules, agents: Seats, hand: Hand, address: str) -> LocalGame:
        """A new game. At a limit it replaces a finished or abandoned one, or is refused."""
        own = [game for game in self._games.values() if game.address == address]
        self._make_room(own, self._limits.games_per_address, "Your address")
        self._make_room(list(self._games.values()), self._limits.games, "The server")
        game = LocalGame(rules, agents, hand, address)
        game.used = self._clock()
        self._games[game.id] = game
        return game

    def _make_room(self, games: list[LocalGame], limit: int, holder: str) -> None:
        if len(games) < limit:
            return
        stale = self._clock() - self._limits.game_abandoned
        spare = [local for local in games if local.game.state.is_over or local.used <= stale]
        if not spare:
            message = f"{holder} already has {limit:,} games going, which is the limit."
            raise Refusal("too_many", message, 429)
        del self._games[min(spare, key=lambda game: game.used).id]

    def find(self, id: str) -> LocalGame:
        """The game of an id, which then counts as in use."""
        game = self._games.get(id)
        if not game or game.used + self._limits.game_idle <= self._clock():
            message = "That game is gone: it expired, or the server was restarted."
            raise Refusal("no_game", message, 404)
        game.used = self._clock()
        return game

    def sweep(self) -> None:
        """Drop the games that have expired."""
        stale = self._clock() - self._limits.game_idle
        self._games = {id: game for id, game in self._games.items() if game.used > stale}
