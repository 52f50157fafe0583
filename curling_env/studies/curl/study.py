"""`curling experiment curl`: its recipe, tables and figure."""

import itertools
from collections.abc import Callable
from functools import partial
from typing import Annotated, Any, ClassVar

from matplotlib.figure import Figure
from pydantic import Field

from curling_env.agents.base import check_rules
from curling_env.agents.computer import Computer
from curling_env.agents.names.players import Player, as_search
from curling_env.agents.search.player import SearchPlayer
from curling_env.experiments.blocks import DataTable, Plot, Remark, Section
from curling_env.experiments.method.control import Compared, Control
from curling_env.experiments.method.drawing import distinct
from curling_env.experiments.method.trials import FREE, run_trials
from curling_env.experiments.recipe import Recipe, SampleSize
from curling_env.experiments.runner import TaskRunner
from curling_env.experiments.words import hand_in_words, hand_title, hands_of
from curling_env.game.cover import TAKE_OUT_WEIGHT, hidden_by
from curling_env.game.rules import Rules, defaults_of
from curling_env.game.shots import HANDS, HandSetting
from curling_env.physics.ice.sheet import IcePhysics
from curling_env.reporting import plots
from curling_env.reporting.intervals import mean_interval, share_interval
from curling_env.studies.curl.measures import ROUND, Layout, come_off, wins
from curling_env.support.errors import InputError
from curling_env.support.fields import Listed, Names, Number, Whole

Rows = list[dict[str, Any]]
_Curl = Annotated[Number, Field(ge=0, le=2)]
_Left = Annotated[Whole, Field(ge=1, le=11)]
WEIGHTS = {"tap": 1.0, "take-out": TAKE_OUT_WEIGHT}
"""How far past the button a free throw would slide."""
_A_PLAY_OUT = 16
"""A play-out of a come-around takes a reply, so there is one for every so many tries."""
_DASHES = ("-", "--", ":", "-.")
_CHANGE = "Change from the least curl"
_TRIES = {
    "exposed": "Beaten, with no guard",
    "any": "Beaten",
    "clean": "Beaten by going round",
    "hidden": "Drawn behind the guard",
}


class CurlStudy(Recipe):
    """One guard on several ices, which differ only in their curl.

    Attributes:
        curls: as multiples of the competition's.
        guard: metres in front of the button. The default is the guide's guard, to scale.
        tries: at each kind of shot, with each of `hands`.
        search: offers the candidates for those shots.
        players: each plays both teams in the play-outs, with Hard's hand unless it has its own.
        stones_left: in the end when the play-outs begin. If it is even, the guard's team is next.
    """

    TITLE: ClassVar = "Do guards work because nothing curls?"
    QUICK: ClassVar = {"curls": (0, 1), "hands": ("hard",), "tries": 200, "play_outs": 20}

    curls: Annotated[tuple[_Curl, ...], Listed] = Field(
        (0, 0.25, 0.5, 0.75, 1), min_length=2, max_length=20
    )
    guard: Number = Field(2.75, ge=2.0, le=6.0)
    hands: Annotated[tuple[HandSetting, ...], Listed] = Field(
        (HANDS["hard"], HANDS["normal"], HANDS["easy"]), min_length=1, max_length=8
    )
    tries: SampleSize = 4000
    search: str = "ice-champion@budget=600"
    players: Names = ("ice-champion@budget=250", "hard")
    stones_left: Annotated[tuple[_Left, ...], Listed] = Field((5, 4), min_length=1, max_length=4)
    play_outs: SampleSize = 1000

    def agents(self) -> list[str]:
        """Everyone who plays."""
        return [self.search, *self.players]

    def check(self) -> None:
        """Refuse a player that is not for ice, and a repeat, which would count once."""
        for key in ("curls", "hands", "players", "stones_left"):
            values = getattr(self, key)
            if len(set(values)) < len(values):
                raise InputError(f"The recipe's {key} hold the same one twice.")
        as_search(self.search)
        for name in self.agents():
            check_rules(Player.of(name).make(), Rules.parse(defaults_of("ice")))

    def ices(self) -> dict[float, IcePhysics]:
        """Each curl's physics, from the least."""
        return {share: IcePhysics(curl=share * IcePhysics().curl) for share in sorted(self.curls)}


def _cover_rows(recipe: CurlStudy) -> Rows:
    return [
        {
            "Curl": share,
            "A draw curls (m)": ice.aim_at(0, 0)[0] * ice.delivery_y + 0.0,  # Never -0.0.
            **{
                f"Cover from a {name}": hidden_by(ice, (0, 0), [(0, -recipe.guard)], past)
                for name, past in WEIGHTS.items()
            },
        }
        for share, ice in recipe.ices().items()
    ]


def _shot_rows(recipe: CurlStudy, runner: TaskRunner) -> tuple[Rows, Control]:
    rows = []
    compared = []
    tries = recipe.tries
    for hand, (share, ice) in itertools.product(recipe.hands, recipe.ices().items()):
        layout = Layout(ice, recipe.guard, recipe.seed)
        trials = layout.last_stones(recipe.search, hand, tries)
        trials["draw"] = layout.come_around(recipe.search, hand, max(tries // _A_PLAY_OUT, 2))
        played = run_trials(runner, f"Shots with curl {share:g}", list(trials.values()))
        results = dict(zip(trials, played, strict=True))
        guarded = results[ROUND] if len(results[ROUND].rows) else results["guarded"]
        worked = {
            "exposed": wins(results["exposed"], FREE, tries),
            "any": wins(guarded, FREE, tries),
            "clean": wins(results[ROUND], ROUND, tries),
            "hidden": come_off(results["draw"], tries),
        }
        shares = {name: share_interval(worked[key]) for key, name in _TRIES.items()}
        rows.append({"Hand": str(hand), "Curl": share} | shares)
        words = {"Hand": str(hand), "Curl": f"{share:g}"}
        compared += [Compared(words, result, "score") for result in (guarded, results["draw"])]
    return rows, Control.of("curl-control", compared)


def _worth_rows(recipe: CurlStudy, runner: TaskRunner) -> Rows:
    rows = []
    for name, left in itertools.product(recipe.players, recipe.stones_left):
        least = None
        for share, ice in recipe.ices().items():
            layout = Layout(ice, recipe.guard, recipe.seed)
            fixtures = {
                has_guard: layout.last_throws(name, left, has_guard, recipe.play_outs)
                for has_guard in (True, False)
            }
            guarded, bare = runner.matches(f"Playing on with curl {share:g}", fixtures).values()
            gains = guarded.margins - bare.margins
            if least is None:
                least = gains  # With the least curl, which comes first.
            rows.append(
                {
                    "Players": name,
                    "Stones left": left,
                    "Curl": share,
                    "Points with the guard": float(guarded.margins.mean()),
                    "Gain in points": mean_interval(gains),
                    "Gain in match score": mean_interval(guarded.scores - bare.scores),
                    _CHANGE: mean_interval(gains - least),
                }
            )
    return rows


def _trained_for(name: str) -> str:
    agent = Player.of(name).make()
    if isinstance(agent, Computer):
        return f"{name} follows a fixed rating, and was not trained."
    rules = getattr(agent, "rules", None)
    if isinstance(agent, SearchPlayer):
        rules = agent.weights.header.rules
    if not isinstance(rules, Rules):
        return f"{name} does not say which ice it was made for."
    share = dict(rules.physics)["curl"] / IcePhysics().curl
    return f"{name} was trained with curl {share:g} only, and was not retrained for the others."


def _by(rows: Rows, key: str) -> dict[Any, Rows]:
    """Rows grouped by their value in one column."""
    return {name: [row for row in rows if row[key] == name] for name in distinct(rows, key)}


def _answer(covers: Rows, shots: Rows, worth: Rows) -> str:
    """What changes between the least curl and the most, for the first hand and for each player."""
    hand, own = next(iter(_by(shots, "Hand").items()))

    def shares(key: str) -> str:
        return f"from {own[0][_TRIES[key]].value:.0%} to {own[-1][_TRIES[key]].value:.0%}"

    sentences = [
        f"As curl goes from {covers[0]['Curl']:g} to {covers[-1]['Curl']:g}, the guard's cover "
        f"from a take-out goes from {covers[0]['Cover from a take-out']:.0%} to "
        f"{covers[-1]['Cover from a take-out']:.0%}. With a {hand_in_words(hand)}, the "
        f"chance to beat the stone goes {shares('any')}, and to draw behind the guard "
        f"{shares('hidden')}."
    ]
    for name, played in _by(worth, "Players").items():
        sentences += [
            f"To {name}, with {left} left to throw, the guard's worth goes from "
            f"{least['Gain in points'].value:.2f} to {most['Gain in points'].value:.2f} points, a "
            f"change of {most[_CHANGE]}."
            for left, (least, *_, most) in _by(played, "Stones left").items()
        ]
    return " ".join(sentences)


def _lines(
    axes: Any, series: dict[str, Rows], column: str, label: Callable[[str], str], dashes: str = "-"
) -> None:
    for other, (name, rows) in zip(itertools.cycle(plots.SERIES[4:]), series.items(), strict=False):
        curls, estimates = [row["Curl"] for row in rows], [row[column] for row in rows]
        colour = plots.LEVEL_COLOURS.get(name, other)
        plots.band(axes, curls, estimates, color=colour, linestyle=dashes, label=label(name))


def _draw(covers: Rows, shots: Rows, worth: Rows, figure: Figure) -> None:
    every = figure.subplots(2, 2, sharex=True).ravel()
    covered, removed, hidden, gain = every
    for name in WEIGHTS:
        shares = [row[f"Cover from a {name}"] for row in covers]
        covered.plot([row["Curl"] for row in covers], shares, ".-", label=f"{name.capitalize()}s")
    hands = _by(shots, "Hand")
    _lines(removed, hands, _TRIES["any"], hand_title)
    _lines(removed, hands, _TRIES["clean"], lambda _: "", "--")
    removed.plot([], [], "--", color=plots.GREY, label="By going round the guard")
    _lines(hidden, hands, _TRIES["hidden"], hand_title)
    for dashes, (left, rows) in zip(_DASHES, _by(worth, "Stones left").items(), strict=False):
        label = f"{{}}, {left} stones left".format
        _lines(gain, _by(rows, "Players"), "Gain in points", label, dashes)
    gain.axhline(0, color=plots.INK, linewidth=0.8)
    gain.set_ylim(top=1.45 * gain.get_ylim()[1])  # Room for the legend.
    titles = (
        "Throws at the stone that the guard blocks",
        "Chance to beat the stone",
        "Chance to draw behind the guard",
        "The guard's worth in points",
    )
    for axes, title in zip(every, titles, strict=True):
        axes.set_title(title)
        axes.legend(fontsize="small", handlelength=3.5)
        if axes is not gain:
            axes.set_ylim(-0.03, 1.03)
            axes.yaxis.set_major_formatter("{x:.0%}")
    for axes in (hidden, gain):
        axes.set_xlabel("Curl (1 is the competition's)")


def run(recipe: CurlStudy, runner: TaskRunner) -> Section:
    """Measure the guard on each ice."""
    covers = _cover_rows(recipe)
    shots, control = _shot_rows(recipe, runner)
    worth = _worth_rows(recipe, runner)
    picture = (
        f"A stone on the button, guarded {recipe.guard:g} m in front. Bands are 95% intervals."
    )
    tries = (
        f"The best shot's chance in {recipe.tries:,} tries that did not choose it, seed "
        f"{recipe.seed}. The stone is beaten when the end's last throw stops it from scoring. A "
        "draw is behind the guard when it counts and is at least half covered."
    )
    play_outs = (
        f"The guard's gain over a stone thrown away, in {recipe.play_outs:,} paired play-outs of "
        "the last stones of a level last end, without the hammer. With an even number left, the "
        f"guard's own team throws next. Both teams have {hands_of(map(Player.of, recipe.players))}."
    )
    return Section(
        recipe.TITLE,
        [
            Plot("curl", picture, partial(_draw, covers, shots, worth), (8.6, 5.8)),
            DataTable(
                "curl-cover",
                "Of the exact throws that would move the stone, the share that meet the guard.",
                covers,
            ),
            DataTable("curl-shots", tries, shots),
            DataTable("curl-worth", play_outs, worth),
            Remark(_answer(covers, shots, worth)),
            Remark(" ".join(map(_trained_for, recipe.players))),
            *control.blocks,
        ],
        flags=control.flags,
    )
