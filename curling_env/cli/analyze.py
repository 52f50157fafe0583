"""`curling analyze`: the best throws in a position."""

from pathlib import Path
from typing import Annotated

import numpy as np
import typer

from curling_env.agents.base import Agent, batch_of_one, check_rules, choose_shots
from curling_env.agents.loading.players import Player, as_search
from curling_env.agents.search.analysis import Option, analyze, judge
from curling_env.agents.search.player import SearchPlayer
from curling_env.cli import options
from curling_env.game.shots import Hand, Shot
from curling_env.game.state import GameState
from curling_env.rendering.analysis import draw_analysis
from curling_env.reporting import plots
from curling_env.reporting.tables import Table
from curling_env.support.assignments import apply_assignments
from curling_env.support.draws import check_seed
from curling_env.support.errors import printable

app = typer.Typer(add_completion=False)

_DEFAULT = "master"


def _table(state: GameState, hand: Hand, named: dict[str, Option]) -> Table:
    rows = []
    for name, option in named.items():
        spread = ", ".join(f"{p:+d}: {c:.0%}" for p, c in option.spread.items() if c >= 0.02)
        shot = (f"{option.shot.angle:+.4f}", f"{option.shot.weight:.1%}")
        chances = (f"{chance:.1%}" for chance in (option.win, option.draw, option.loss))
        rows.append([name, *shot, *chances, spread.replace("+0:", "0:")])
    title = (
        f"{state.to_throw.title()} to throw stone {state.thrown + 1} of end {state.end}, "
        f"with the {hand} hand"
    )
    return Table(["Throw", "Angle", "Weight", "Win", "Draw", "Loss", "This end"], rows, title=title)


def _choice_of(agent: Agent, state: GameState, seed: int) -> Shot:
    return Shot(*choose_shots(agent, batch_of_one(state, np.random.default_rng(seed)))[0])


@app.command(name="analyze")
def command(
    position: Annotated[Path, typer.Argument(help="A position, as a JSON file.")],
    agent: Annotated[
        str,
        typer.Option(metavar="NAME", help="A search player, or any agent for the judge to judge."),
    ] = _DEFAULT,
    judged_by: Annotated[
        str | None,
        typer.Option("--judge", metavar="NAME", help=f"A search player: {_DEFAULT}, unless given."),
    ] = None,
    hand: options.HandOption = "hard",
    out: Annotated[Path | None, typer.Option(metavar="FILE.png", help="Draw it too.")] = None,
    settings: options.SettingsOption = None,
    seed: options.SeedOption = 0,
    as_json: options.JsonOption = False,
) -> None:
    """Find the best throws in a position, with the chance to win and the end's likely score."""
    state, seed = GameState.load(position), check_seed(seed)
    if out is not None:
        plots.check_plot(out)
    with options.only_results_on_stdout():
        player = Player.of(agent, hand, apply_assignments(settings, fold=True))
        asked = player.make()
        check_rules(asked, state.rules)
        own, name = None, player.name
        if isinstance(asked, SearchPlayer) and judged_by is None:
            search = asked
        else:
            search = as_search(name := judged_by or _DEFAULT, hand)
            search.check_rules(state.rules)
            own = judge(state, _choice_of(asked, state, seed), as_search(name, player.hand))
    analysis = analyze(state, search, seed=seed)
    if out is not None:
        with plots.figure(out, 12, 4.2) as figure:
            draw_analysis(figure, analysis)
        options.say(f"Wrote {out}")
    if as_json:
        result = {"format": 1, "agent": player.name, "settings": player.settings, "seed": seed}
        result |= {"hand": str(search.hand), "to_throw": state.to_throw.value}
        result["throws"] = [option.to_dict() for option in analysis.options]
        options.print_json(result | ({"agent_throw": own.to_dict(), "judge": name} if own else {}))
        return
    named = {str(rank): option for rank, option in enumerate(analysis.options, 1)}
    named |= {f"{printable(player.name)}'s": own} if own else {}
    print(_table(state, search.hand, named).text())
    if Player.unloaded(name).source == _DEFAULT:
        print("The chances hold if both teams play on like Master.")
    else:
        print(f"The chances hold if {printable(name)} plays on against those it was trained on.")
