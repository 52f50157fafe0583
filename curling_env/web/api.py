"""The HTTP routes that the page calls. They serve this version's page, and are not public."""

import asyncio
from collections.abc import Awaitable, Callable
from typing import Annotated, Any, TypeVar

from fastapi import APIRouter, Depends, Request, Response
from pydantic import Field
from starlette.requests import ClientDisconnect

from curling_env.game.records import GameRecord
from curling_env.game.rules import Rules
from curling_env.game.shots import HandSetting, Shot
from curling_env.game.state import GameState
from curling_env.physics.table.sheet import Physics
from curling_env.support.errors import InputError, show
from curling_env.support.fields import Number, Whole
from curling_env.support.files import decode, parse_json
from curling_env.support.settings import Settings
from curling_env.web.coach import Coach
from curling_env.web.limits import Limits, Refusal
from curling_env.web.local_games import LocalGames
from curling_env.web.replays import replay_view
from curling_env.web.rooms.manager import RoomManager
from curling_env.web.rooms.messages import ThrowMessage
from curling_env.web.roster import Roster
from curling_env.web.seated_game import EXACT, MAX_SEATS, check_table, original_rules
from curling_env.web.security import address_of, reply
from curling_env.web.threads import ThreadPool
from curling_env.web.views import Json, position_view, sheet_view, shot_view, throw_view

_S = TypeVar("_S", bound=Settings)
_UPLOAD_SECONDS = 30


class _RulesRequest(Settings):
    rules: Rules = Rules()


class _GameRequest(Settings):
    seats: tuple[Annotated[str, Field(max_length=100)] | None, ...] = Field(
        min_length=2, max_length=MAX_SEATS
    )
    rules: dict[str, Any] = Field(default_factory=dict)


class _TurnRequest(Settings):
    turn: Whole = Field(ge=0, le=2**53)


class _SeatRequest(Settings):
    code: str
    token: str


class _PositionRequest(Settings):
    position: dict[str, Any]

    def state(self) -> GameState:
        return _read_position(self.position)


class _EditRequest(_PositionRequest):
    fit: bool = False


class _ShotRequest(_PositionRequest):
    angle: Number
    weight: Number


class _CoachRequest(_PositionRequest):
    hand: HandSetting = EXACT


class _AgentRequest(_PositionRequest):
    agent: str = Field(max_length=100)


async def _read_json(request: Request, limit: int, source: str) -> Any:
    # A form on another site cannot send this type.
    if request.headers.get("content-type", "").split(";")[0].strip().lower() != "application/json":
        raise Refusal("bad_request", "A request's Content-Type must be application/json.", 415)
    body = bytearray()
    try:
        async with asyncio.timeout(_UPLOAD_SECONDS):
            async for chunk in request.stream():
                body += chunk
                if len(body) > limit:
                    message = f"{source} is larger than the limit of {limit:,} bytes."
                    raise Refusal("too_large", message, 413)
    except (TimeoutError, ClientDisconnect):
        raise Refusal("bad_request", f"{source} did not arrive in full.", 408) from None
    return parse_json(decode(bytes(body), source), source)


def _read_position(data: Any, source: str = "Position") -> GameState:
    state = GameState.from_dict(data, source)
    check_table(state.rules, source)
    return state


def _read_record(data: Any, source: str) -> GameRecord:
    record = GameRecord.from_dict(data, source)
    check_table(record.start.rules, source)
    return record


def _position(state: GameState) -> Json:
    return {"sheet": sheet_view(state.rules), "game": position_view(state)}


def _opened(data: Any, source: str) -> Json:
    """A position file's position, or the last one of a saved game from which play can go on."""
    if not (isinstance(data, dict) and "throws" in data):
        return _position(_read_position(data, source))
    *earlier, state = _read_record(data, source).states()
    where = "where it stopped"
    if state.is_over and earlier:
        state = earlier[-1]
        where = "before its last stone"
    return {**_position(state), "note": f"{source} is a saved game. This is its position {where}."}


def routes(
    games: LocalGames,
    rooms: RoomManager,
    roster: Roster,
    coach: Coach,
    limits: Limits,
    until_ready: Callable[[], Awaitable[None]],
) -> APIRouter:
    """Games, records, positions and the coach. Whatever moves stones awaits `until_ready`."""
    moves_stones = [Depends(until_ready)]
    api = APIRouter(prefix="/api")
    threads = ThreadPool("The server", 2)

    async def read(request: Request, model: type[_S]) -> _S:
        data = await _read_json(request, limits.request_bytes, "The request")
        return model.parse(data, "The request")

    async def read_file(request: Request) -> tuple[Any, str]:
        query = request.query_params
        source = show(query["name"]) if "name" in query else "The file"
        if query.get("name", "").lower().endswith(".dcl2"):
            check_table(Rules.ice(), source)
        return await _read_json(request, limits.file_bytes, source), source

    async def read_record(request: Request) -> GameRecord:
        data, source = await read_file(request)
        return await threads.run(lambda: _read_record(data, source), limits.thinking)

    @api.post("/agents")
    async def agents(request: Request) -> Response:
        asked = await read(request, _RulesRequest)
        return reply(roster.offers(asked.rules))

    @api.post("/games")
    async def new_game(request: Request) -> Response:
        asked = await read(request, _GameRequest)
        rules = Rules.parse({**dict(original_rules(len(asked.seats))), **asked.rules})
        if rules.physics != Physics():
            raise InputError("A game in the browser is played with the original physics.")
        seats = [None if id is None else roster.pick(id, rules) for id in asked.seats]
        return reply(games.start(rules, seats, address_of(request.scope)).view())

    @api.get("/games/{id}")
    async def game(id: str) -> Response:
        return reply(games.find(id).view())

    @api.post("/games/{id}/throw", dependencies=moves_stones)
    async def throw(id: str, request: Request) -> Response:
        asked = await read(request, ThrowMessage)
        shot = Shot(asked.angle, asked.weight)
        return reply(await games.find(id).throw(asked.turn, shot, limits.thinking))

    @api.post("/games/{id}/agent", dependencies=moves_stones)
    async def agent_throw(id: str, request: Request) -> Response:
        asked = await read(request, _TurnRequest)
        return reply(await games.find(id).agent_throw(asked.turn, limits.thinking))

    @api.get("/games/{id}/record")
    async def record(id: str) -> Response:
        return reply(games.find(id).record().to_dict())

    @api.post("/rooms/seat")
    async def seat(request: Request) -> Response:
        asked = await read(request, _SeatRequest)
        return reply(rooms.about_seat(asked.code, asked.token))

    @api.post("/records/replay", dependencies=moves_stones)
    async def replay(request: Request) -> Response:
        opened = await read_record(request)
        return await threads.run(lambda: reply(replay_view(opened)), limits.thinking)

    @api.post("/records/review", dependencies=moves_stones)
    async def review(request: Request) -> Response:
        return reply(await coach.review(await read_record(request)))

    @api.post("/positions/open", dependencies=moves_stones)
    async def open_position(request: Request) -> Response:
        data, source = await read_file(request)
        return reply(await threads.run(lambda: _opened(data, source), limits.thinking))

    @api.post("/positions/edit", dependencies=moves_stones)
    async def edit(request: Request) -> Response:
        asked = await read(request, _EditRequest)
        try:
            return reply(_position(asked.state()))
        except InputError:
            if not asked.fit:
                raise
        # A stone was added, so more throws may have to have been made.
        return reply(_position(_read_position({**asked.position, "thrown": None})))

    @api.post("/positions/throw", dependencies=moves_stones)
    async def try_throw(request: Request) -> Response:
        asked = await read(request, _ShotRequest)

        def follow() -> Response:
            made = asked.state().follow(Shot(asked.angle, asked.weight))
            return reply({"throw": throw_view(made), "game": position_view(made.after, last=made)})

        return await threads.run(follow, limits.thinking)

    @api.post("/positions/ask", dependencies=moves_stones)
    async def ask(request: Request) -> Response:
        asked = await read(request, _AgentRequest)
        state = _unfinished(asked.state())
        shot = await roster.pick(asked.agent, state.rules).choose(state, limits.thinking)
        return reply(shot_view(shot))

    @api.post("/positions/coach", dependencies=moves_stones)
    async def advise(request: Request) -> Response:
        asked = await read(request, _CoachRequest)
        return reply(await coach.advise(_unfinished(asked.state()), asked.hand))

    return api


def _unfinished(state: GameState) -> GameState:
    if state.is_over:
        raise Refusal("game_over", "The game is over, so there is no shot to choose.", 409)
    return state
