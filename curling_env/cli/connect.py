"""`curling connect`: play a game of ice curling on a DigitalCurling 3 server."""

import itertools
import os
import warnings
from collections.abc import Iterator
from dataclasses import replace
from pathlib import Path
from typing import Annotated

import typer

from curling_env.agents.base import Agent, BatchAgent, check_rules
from curling_env.agents.names.players import Player
from curling_env.agents.trained import TrainedAgent
from curling_env.cli import options
from curling_env.evaluation.digital_curling.client import ServerMatch
from curling_env.evaluation.digital_curling.link import parse_address
from curling_env.evaluation.outputs import check_file
from curling_env.game.digital_curling import SERVER_TEAMS
from curling_env.game.games import game_of
from curling_env.game.ice import ICE
from curling_env.game.records import GameRecord
from curling_env.game.rules import TEAMS, Rules
from curling_env.game.state import GameState
from curling_env.support.assignments import apply_assignments
from curling_env.support.draws import check_seed
from curling_env.support.errors import InputError, printable
from curling_env.support.files import new_file, numbered, user_path
from curling_env.support.stops import cleanup_before_exit, stops_postponed

app = typer.Typer(add_completion=False)


def _say_score(state: GameState) -> None:
    if state.thrown == 0 and state.end > 1:
        options.say(f"After end {state.end - 1}: {state.score.coral} to {state.score.mint}")


def _outcome(match: ServerMatch) -> str:
    """How a finished game went for our team, in a sentence."""
    record = GameRecord.of_transcript(match.heard)
    ours = SERVER_TEAMS.index(str(match.heard.team))
    result = record.about["result"]
    team = TEAMS[ours]
    names = record.coral, record.mint
    verb = {None: "drew", team.value: "won"}.get(result["winner"], "lost")
    score = record.states()[-1].score
    points = f"{score[team]} to {score[team.other]}"
    if result["reason"] != "score":
        points += f" ({result['reason'].replace('_', ' ')})"
    return f"{names[ours]} {verb} against {names[1 - ours]}, {points}."


def _refuse_if_for_the_table(agent: Agent) -> None:
    """Refuse one of our agents that cannot play on ice, before a server is kept waiting.

    The server's own rules are checked once it has sent them.
    """
    if isinstance(agent, TrainedAgent) and agent.rules and game_of(agent.rules) is ICE:
        return
    if isinstance(agent, BatchAgent):
        check_rules(agent, Rules.ice())


def _save_record(match: ServerMatch, player: Player, seed: int, out: Path | None) -> None:
    """Write as much of the game as was played."""
    record = GameRecord.of_transcript(match.heard)
    about = {
        **record.about,
        "agent": {**player.to_dict(), "hand": [str(hand) for hand in match.hands]},
        "team": match.heard.team,
        "faults": match.faults,
        "seed": seed,
    }
    if match.budgets:
        about["budgets"] = match.budgets
    with new_file(_record_names(out)) as file:
        replace(record, about=about).save(file)
    options.say(f"Wrote {file}")


def _record_names(out: Path | None) -> Iterator[Path]:
    """Where the record goes: in the first of these that no other command has taken by then."""
    if out is not None:
        return numbered(out)
    return (Path(f"ice-game-{number}.json") for number in itertools.count(1))


@app.command()
def connect(
    address: Annotated[str, typer.Argument(metavar="HOST:PORT", help="One team's port.")],
    agent: Annotated[
        str, typer.Option(metavar="NAME", help="Any agent that `evaluate --game ice` takes.")
    ] = "ice-master",
    name: Annotated[
        str | None, typer.Option(help="What the server calls the team, if not the agent's name.")
    ] = None,
    out: Annotated[
        Path | None,
        typer.Option(metavar="FILE.json", help="A new record.", show_default="ice-game-N.json"),
    ] = None,
    settings: options.SettingsOption = None,
    seed: options.SeedOption = 0,
) -> None:
    """Play a game on a DigitalCurling 3 server, with its rules, hand and thinking time."""
    parse_address(address)
    check_file(out or Path("ice-game.json"), ".json")
    if out is not None and os.path.lexists(user_path(out)):
        raise InputError(f"{out} already exists; remove it, or choose another --out.")
    with options.only_results_on_stdout():
        player = Player.of(agent, "hard", apply_assignments(settings, fold=True))
        with warnings.catch_warnings(action="ignore"):
            _refuse_if_for_the_table(player.make())
    match = ServerMatch(player, name or player.short_name, check_seed(seed))
    with cleanup_before_exit():
        try:
            match.play(address, _say_score)
            print(printable(_outcome(match)))  # First, as the record may not fit on the disk.
        finally:
            if match.heard.start is not None:
                with stops_postponed():  # The game cannot be played again.
                    _save_record(match, player, seed, out)
