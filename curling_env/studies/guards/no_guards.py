"""What a search player loses when it may never throw a guard."""

from collections.abc import Mapping, Sequence

from curling_env.evaluation.match import Match
from curling_env.experiments.blocks import Block, DataTable, Plot, Section
from curling_env.experiments.method.arms import Arm
from curling_env.experiments.method.control import Control
from curling_env.experiments.method.drawing import dot_plot
from curling_env.experiments.method.statistics import mean_of
from curling_env.experiments.runner import TaskRunner
from curling_env.reporting.intervals import Estimate
from curling_env.studies.guards.design import StudyDesign
from curling_env.studies.guards.recipe import GuardStudy

NO_GUARDS = Arm(kind=("guard",), forbid=True)


def cost_of_ban(free: Match, banned: Match, rows: int) -> dict[str, Estimate]:
    """A row's figures, from the same games with guards and without, in a table of so many rows."""
    count = 4 * rows
    return {
        "Free": mean_of(free.scores, count, "share"),
        "No guards": mean_of(banned.scores, count, "share"),
        "Loss": mean_of(free.scores - banned.scores, count, "signed share"),
        "Loss in points a game": mean_of(free.margins - banned.margins, count),
    }


def control_of_ban(name: str, pairs: Sequence[tuple[Mapping[str, str], Match, Match]]) -> Control:
    """Whether the ban beats free play, from each row's words, free games and banned games."""
    return Control(
        name,
        [
            (words, "no guards", mean_of(banned.scores - free.scores, len(pairs), "signed share"))
            for words, free, banned in pairs
        ],
        "So this player's own guards lose it games there, and the row does not show what "
        "well-chosen guards are worth.",
    )


def run(recipe: GuardStudy, runner: TaskRunner) -> Section:
    """Whole games with and without the ban, on the same draws."""
    design = StudyDesign(recipe, runner, search_plays_on=True)
    fixtures = {
        (cell, ban): design.fixture(cell, "match", recipe.forbidden_games, keep_to=ban)
        for cell in design.cells
        for ban in (None, NO_GUARDS)
    }
    played = runner.matches("Guards forbidden", fixtures)
    pairs = {cell: (played[cell, None], played[cell, NO_GUARDS]) for cell in design.cells}
    rows = [cell.columns | cost_of_ban(*pair, len(pairs)) for cell, pair in pairs.items()]
    control = control_of_ban("no-guards-control", [(c.columns, *pairs[c]) for c in pairs])
    dots = [{**row, "Ban": "No guards"} for row in rows]
    margin = recipe.matters.match_score
    blocks: list[Block] = [
        Plot(
            "no-guards",
            "The match score that the ban costs.",
            lambda figure: dot_plot(figure, dots, "Ban", "Loss", "Match score lost", margin),
            (8.0, 2.0),
        ),
        DataTable("no-guards", "The match score with and without guards", rows),
        f"Here the advised team is {recipe.players.match} throughout, against the computer too. It "
        f"plays {recipe.forbidden_games:,} games freely, and the same games searching only among "
        "shots that are not guards. It was not retrained, so it still hopes for guards that it "
        "will never throw, and the loss is what the ban costs a player who has not adapted.",
        *control.blocks,
    ]
    return Section("Playing without guards", blocks, flags=control.flags)
