"""The routes of saved games and lone positions: replays, the editor and the coach."""

from typing import Any

from fastapi import APIRouter, Request, Response
from pydantic import Field

from curling_env.evaluation.review.hands import MAX_SEATS
from curling_env.game.games import DEFAULT_GAME, game_named, game_of
from curling_env.game.ice import ICE
from curling_env.game.records import GameRecord
from curling_env.game.rules import Rules
from curling_env.game.shots import Hand, HandSetting
from curling_env.game.state import GameState
from curling_env.game.transcripts import parse_log
from curling_env.support.errors import InputError
from curling_env.support.files import decode, parse_json
from curling_env.support.settings import Settings
from curling_env.web.api.reading import Reader
from curling_env.web.coach import Coach
from curling_env.web.given_shot import GivenShot
from curling_env.web.limits import Limits, Refusal
from curling_env.web.replays import replay_view
from curling_env.web.roster import Roster
from curling_env.web.seated_game import EXACT
from curling_env.web.security import reply
from curling_env.web.sheets import describe, free_throws
from curling_env.web.threads import ThreadPool
from curling_env.web.views import Json, position_view, shot_view, throw_view


class _RulesRequest(Settings):
    rules: Rules = Rules()


class _PositionRequest(Settings):
    position: dict[str, Any]


class _EditRequest(_PositionRequest):
    fit: bool = False


class _ShotRequest(_PositionRequest, GivenShot):
    pass


class _CoachRequest(_PositionRequest):
    hand: HandSetting = EXACT


class _AgentRequest(_PositionRequest):
    agent: str = Field(max_length=100)


def _game_in(data: Any) -> str:
    """The game of a position or a record that is not yet checked, since that takes its kernels."""
    try:
        return game_named(data.get("start", data)["rules"]["game"]).name
    except (AttributeError, InputError, KeyError, TypeError):
        return DEFAULT_GAME.name


def _position(state: GameState) -> Json:
    return {"sheet": describe(state.rules), "game": position_view(state)}


def _last_position(record: GameRecord, source: str) -> Json:
    """The last position of a saved game from which play can go on."""
    *earlier, state = record.states()
    where = "where it stopped"
    if state.is_over and earlier:
        state = earlier[-1]
        where = "before its last stone"
    return {**_position(state), "note": f"{source} is a saved game. This is its position {where}."}


def _edited(position: dict[str, Any], fit: bool) -> GameState:
    """The editor's position. With `fit`, more throws have been made if a new stone needs that."""
    try:
        return GameState.from_dict(position, "Position")
    except InputError as error:
        if fit:
            return _edited({**position, "thrown": None}, fit=False)
        reason = str(error).removeprefix("Position: ")
        raise InputError(reason[0].upper() + reason[1:]) from None


def _unfinished(state: GameState) -> GameState:
    if state.is_over:
        raise Refusal("game_over", "The game is over, so there is no shot to choose.", 409)
    return state


def study_routes(roster: Roster, coach: Coach, reader: Reader, limits: Limits) -> APIRouter:
    """Whatever is asked of a record or a position, outside a game in progress."""
    api = APIRouter(prefix="/api")
    threads = ThreadPool("The server", 2)

    async def state_of(asked: _PositionRequest, request: Request) -> GameState:
        await reader.until_ready(_game_in(asked.position), request)
        return GameState.from_dict(asked.position)

    async def read_file(request: Request, or_position: bool = False) -> tuple[Any, str]:
        """The record in an upload, or if that is allowed its position, and the file's name."""
        body, source, is_log = await reader.file(request)
        data: Any = None if is_log else parse_json(decode(body, source), source)
        await reader.until_ready(ICE.name if is_log else _game_in(data), request)

        def read() -> GameRecord | GameState:
            if is_log:
                return GameRecord.of_transcript(parse_log(decode(body, source), source))
            if or_position and not (isinstance(data, dict) and "throws" in data):
                return GameState.from_dict(data, source)
            return GameRecord.from_dict(data, source)

        return await threads.run(read, limits.thinking), source

    @api.post("/free-throws")
    async def free(request: Request) -> Response:
        rules = (await reader.settings(request, _RulesRequest)).rules
        if game_of(rules).curls:  # Only a curved path needs the solver.
            await reader.until_ready(rules.game, request)
        return await threads.run(lambda: reply(free_throws(rules.physics)), limits.thinking)

    @api.post("/records/replay")
    async def replay(request: Request) -> Response:
        record, _ = await read_file(request)
        return await threads.run(lambda: reply(replay_view(record)), limits.thinking)

    @api.post("/records/review")
    async def review(request: Request) -> Response:
        record, _ = await read_file(request)
        hands = [Hand.parse(hand) for hand in request.query_params.getlist("hand")]
        if hands and not 2 <= len(hands) <= MAX_SEATS:
            raise InputError(f"A review takes the hands of 2 to {MAX_SEATS} seats.")
        await reader.until_ready(record.start.rules.game, request, coach=True)
        return reply(await coach.review(record, hands))

    @api.post("/positions/open")
    async def open_position(request: Request) -> Response:
        opened, source = await read_file(request, or_position=True)
        if isinstance(opened, GameState):
            return reply(_position(opened))
        return await threads.run(lambda: reply(_last_position(opened, source)), limits.thinking)

    @api.post("/positions/edit")
    async def edit(request: Request) -> Response:
        asked = await reader.settings(request, _EditRequest)
        await reader.until_ready(_game_in(asked.position), request)
        return reply(_position(_edited(asked.position, asked.fit)))

    @api.post("/positions/throw")
    async def try_throw(request: Request) -> Response:
        asked = await reader.settings(request, _ShotRequest)
        state = await state_of(asked, request)

        def follow() -> Response:
            made = state.follow(asked.read(state.rules))
            return reply({"throw": throw_view(made), "game": position_view(made.after, last=made)})

        return await threads.run(follow, limits.thinking)

    @api.post("/positions/ask")
    async def ask(request: Request) -> Response:
        asked = await reader.settings(request, _AgentRequest)
        state = _unfinished(await state_of(asked, request))
        shot = await roster.pick(asked.agent, state.rules).choose(state, limits.thinking)
        return reply(shot_view(shot))

    @api.post("/positions/coach")
    async def advise(request: Request) -> Response:
        asked = await reader.settings(request, _CoachRequest)
        state = _unfinished(await state_of(asked, request))
        await reader.until_ready(state.rules.game, request, coach=True)
        return reply(await coach.advise(state, asked.hand))

    return api
