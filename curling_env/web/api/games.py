"""The routes of the games that one page plays or watches."""

from typing import Annotated, Any

from fastapi import APIRouter, Request, Response
from pydantic import Field

from curling_env.evaluation.review.hands import MAX_SEATS
from curling_env.game.rules import Rules
from curling_env.game.shots import HandSetting
from curling_env.support.fields import Whole
from curling_env.support.settings import Settings
from curling_env.web.api.reading import Reader
from curling_env.web.given_shot import GivenShot
from curling_env.web.limits import Limits
from curling_env.web.local_games import LocalGame, LocalGames
from curling_env.web.roster import Roster
from curling_env.web.seated_game import EXACT, chosen_rules
from curling_env.web.security import address_of, reply


class _RulesRequest(Settings):
    rules: Rules = Rules()


class _GameRequest(Settings):
    seats: tuple[Annotated[str, Field(max_length=100)] | None, ...] = Field(
        min_length=2, max_length=MAX_SEATS
    )
    rules: dict[str, Any] = Field(default_factory=dict)
    hand: HandSetting = EXACT


class _TurnRequest(Settings):
    turn: Whole = Field(ge=0, le=2**53)


class _ThrowRequest(_TurnRequest, GivenShot):
    pass


def game_routes(games: LocalGames, roster: Roster, reader: Reader, limits: Limits) -> APIRouter:
    """Choosing opponents, starting a game and throwing in it."""
    api = APIRouter(prefix="/api")

    async def playable(id: str, request: Request) -> LocalGame:
        local = games.find(id)
        await reader.until_ready(local.game.state.rules.game, request)
        return local

    @api.post("/agents")
    async def agents(request: Request) -> Response:
        asked = await reader.settings(request, _RulesRequest)
        return reply(roster.offers(asked.rules))

    @api.post("/games")
    async def new_game(request: Request) -> Response:
        asked = await reader.settings(request, _GameRequest)
        rules = chosen_rules(asked.rules, len(asked.seats))
        asked.hand.in_game(rules.game)  # It refuses the table's numbers on ice.
        seats = [None if id is None else roster.pick(id, rules) for id in asked.seats]
        return reply(games.start(rules, seats, asked.hand, address_of(request.scope)).view())

    @api.get("/games/{id}")
    async def game(id: str) -> Response:
        return reply(games.find(id).view())

    @api.post("/games/{id}/throw")
    async def throw(id: str, request: Request) -> Response:
        asked = await reader.settings(request, _ThrowRequest)
        local = await playable(id, request)
        shot = asked.read(local.game.state.rules)
        return reply(await local.throw(asked.turn, shot, limits.thinking))

    @api.post("/games/{id}/agent")
    async def agent_throw(id: str, request: Request) -> Response:
        asked = await reader.settings(request, _TurnRequest)
        local = await playable(id, request)
        return reply(await local.agent_throw(asked.turn, limits.thinking))

    @api.get("/games/{id}/record")
    async def record(id: str) -> Response:
        return reply(games.find(id).record().to_dict())

    return api
