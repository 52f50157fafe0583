"""`curling analyze`: the best throws in a position."""

import warnings
from pathlib import Path
from typing import Annotated, NamedTuple

import numpy as np
import typer

from curling_env.agents.base import Agent, batch_of_one, check_rules
from curling_env.agents.names.players import Player, as_search
from curling_env.agents.search.analysis import Option, analyze, judge
from curling_env.agents.search.hands import is_too_shaky
from curling_env.agents.search.player import SearchPlayer
from curling_env.agents.sides import OneGame, PastThrow
from curling_env.cli import options
from curling_env.evaluation.chances import unchecked
from curling_env.evaluation.match import naming_faults
from curling_env.game.games import game_of
from curling_env.game.numbering import ThrowNumber
from curling_env.game.purposes import leaves_play, purpose
from curling_env.game.records import GameRecord
from curling_env.game.rules import Rules, defaults_of
from curling_env.game.shots import OPENING_THROWS, AnyShot, Hand
from curling_env.game.state import GameState
from curling_env.rendering.analysis import draw_analysis
from curling_env.reporting import plots
from curling_env.reporting.tables import Table
from curling_env.support.assignments import apply_assignments
from curling_env.support.counts import check_count
from curling_env.support.draws import check_seed
from curling_env.support.errors import InputError, printable
from curling_env.support.files import read_json

app = typer.Typer(add_completion=False)

_USUAL = "master, or on ice ice-master"


def _table(state: GameState, hand: Hand, named: dict[str, Option]) -> Table:
    game = game_of(state.rules)
    rows = []
    for name, option in named.items():
        spread = ", ".join(f"{p:+d}: {c:.0%}" for p, c in option.spread.items() if c >= 0.02)
        aim = purpose(state, option.shot)
        stone = "leaves play" if leaves_play(state, option.shot) else "stays"
        shot = [f"{option.shot.angle:+.4f}", *game.in_words(option.shot)[1:]]
        chances = (f"{chance:.1%}" for chance in (option.win, option.draw, option.loss))
        rows.append([name, aim, stone, *shot, *chances, spread.replace("+0:", "0:")])
    title = f"{ThrowNumber.of(state).heading}: {state.to_throw.title()}, with the {hand} hand"
    numbers = [wording.label for wording in game.wording]
    columns = ["Shot", "What it is for", "Its stone", *numbers, "Win", "Level", "Loss", "This end"]
    return Table(columns, rows, title=title, text_columns=3)


class _Past(NamedTuple):
    """A game's throws so far, whether it has the random opening, and any hand that it names."""

    throws: list[PastThrow]
    random_opening: bool
    hand: Hand | None = None


def _throws_before(path: Path, states: list[GameState], end: int | None, throw: int | None) -> int:
    """How many of a game's throws come before one. Without an end, throws count on through all."""
    if not states:
        raise InputError(f"The game in {path} is over before its first throw.")
    numbers = [ThrowNumber.of(state) for state in states]
    span = f"from {numbers[0]} to {numbers[-1]}"
    if throw is None:
        raise InputError(f"{path} is a whole game; choose an --end and a --throw, {span}.")
    if end is None:
        return check_count("Without --end, --throw", throw, len(states)) - 1
    if (end, throw) not in numbers:
        raise InputError(f"{path} has no {ThrowNumber(end, throw)}: it goes {span}.")
    return numbers.index(ThrowNumber(end, throw))


def _read_position(
    path: Path, end: int | None, throw: int | None, game: str | None
) -> tuple[GameState, _Past]:
    """The position in a file, and what led to it if the file is a game."""
    defaults = defaults_of(game)
    past = _Past([], False)
    data = {"throws": ()} if path.suffix.lower() == ".dcl2" else read_json(path)
    if isinstance(data, dict) and "throws" in data:
        record = GameRecord.load(path)
        states = [state for state in record.states() if not state.is_over]
        made = _throws_before(path, states, end, throw)
        state = states[made]
        history = [(states[k], record.throws[k].shot, states[k + 1]) for k in range(made)]
        random_opening = made >= OPENING_THROWS and record.throws[0].opening
        past = _Past(history, random_opening, record.server_hand(state))
    elif throw is not None or end is not None:
        raise InputError(f"--end and --throw are for a game, and {path} is one position.")
    elif game and isinstance(data, dict):
        rules = Rules.over(defaults, data.get("rules"), f"{path}: rules")
        said = isinstance(data.get("rules"), dict) and "game" in data["rules"]
        state = GameState.from_dict(data if said else {**data, "rules": rules}, path)
    else:
        state = GameState.from_dict(data, path)
    Rules.over(defaults, state.rules)  # This refuses another game's.
    return state, past


def _choice_of(agent: Agent, state: GameState, past: _Past, seed: int) -> AnyShot:
    player = OneGame(agent)
    for throw in past.throws:
        player.inform(*throw)
    game = batch_of_one(state, np.random.default_rng(seed))
    game.records["random_opening"] = past.random_opening
    return player.choose_in(game)


def _caveat(forecaster: Player, doubt: str) -> str:
    """A sentence on how far to trust the chances, given what was not checked about them."""
    name = printable(forecaster.short_name)
    if doubt:
        return f"The chances are {name}'s own, and may be far off: they were never checked {doubt}."
    return f"The chances hold if both teams play on like {name}."


@app.command(name="analyze")
def command(
    position: Annotated[
        Path,
        typer.Argument(help="A position, as a JSON file, or with --throw a record or a .dcl2 log."),
    ],
    agent: Annotated[
        str | None,
        typer.Option(
            metavar="NAME",
            help="A search player, or any agent for the judge to judge.",
            show_default=_USUAL,
        ),
    ] = None,
    judged_by: Annotated[
        str | None,
        typer.Option("--judge", metavar="NAME", help="A search player.", show_default=_USUAL),
    ] = None,
    end: Annotated[int | None, options.whole("In a game, the end of --throw, from 1.")] = None,
    throw: Annotated[
        int | None,
        options.whole(
            "The position before this throw of that end, from 1. Without --end, the count runs on "
            "through the game."
        ),
    ] = None,
    game: Annotated[
        str | None, typer.Option(metavar="NAME", help="table or ice, if the file does not say.")
    ] = None,
    hand: options.RecordedHandOption = None,
    out: Annotated[Path | None, typer.Option(metavar="FILE.png", help="Draw it too.")] = None,
    settings: options.SettingsOption = None,
    seed: options.SeedOption = 0,
    as_json: options.JsonOption = False,
) -> None:
    """Find the best throws in a position, with the chance to win and the end's likely score."""
    state, past = _read_position(position, end, throw, game)
    hand = str(past.hand or "hard") if hand is None else hand
    seed = check_seed(seed)
    analyst = game_of(state.rules).analyst
    if out is not None:
        plots.check_plot(out)
    with options.only_results_on_stdout():
        player = Player.of(agent or analyst, hand, apply_assignments(settings, fold=True))
        asked = player.make()
        check_rules(asked, state.rules)
        if isinstance(asked, SearchPlayer) and judged_by is None:
            forecaster = player
            own = None
        else:
            name = judged_by or analyst
            as_search(name, hand).check_rules(state.rules)
            forecaster = Player.of(name, hand)
            with naming_faults(player):
                shot = _choice_of(asked, state, past, seed)
            own = judge(state, shot, as_search(name, player.hand))
        search = as_search(forecaster.make())
    if is_too_shaky(search.hand, state.rules.game):
        warnings.warn(
            "No search has trained with a hand shakier than Easy's, so the chances may be far off.",
            stacklevel=2,
        )
    analysis = analyze(state, search, seed=seed)
    doubt = unchecked(forecaster, state.rules, [search.hand, player.hand])
    caveat = _caveat(forecaster, doubt)
    if out is not None:
        with plots.figure(out, 14.5 if own else 12, 4.2) as figure:
            draw_analysis(figure, analysis, (player.short_name, own) if own else None)
            if doubt:
                figure.supxlabel(caveat, x=0.01, ha="left", fontsize="small")
        options.say(f"Wrote {out}")
    if as_json:
        result = {
            "format": 1,
            "agent": player.name,
            "settings": player.settings,
            "seed": seed,
            "hand": str(search.hand),
            "to_throw": state.to_throw.value,
            "checked": not doubt,
            "throws": [option.to_dict() for option in analysis.options],
        }
        if own:
            result["agent_throw"] = own.to_dict()
            result["agent_hand"] = str(player.hand)
            result["judge"] = forecaster.name
        options.print_json(result)
        return
    named = {str(rank): option for rank, option in enumerate(analysis.options, 1)}
    if own:
        named[f"{printable(player.name)}'s"] = own
    print(_table(state, search.hand, named).text())
    if player.hand != search.hand:
        print(f"The last row is for the {player.hand} hand, which that agent always throws with.")
    print(caveat)
