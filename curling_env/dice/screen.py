"""A game as text: the house, the state of play and the score sheet.

Everything is a rich `Text`, never markup, as names are the players' own.
"""

import dataclasses
from collections import Counter

from rich.cells import cell_len
from rich.text import Text

from curling_env.dice.game import DiceGame, House
from curling_env.dice.odds import win_chances
from curling_env.dice.rules import BUTTON, GUARD_RING, OUTER_RING, RINGS, DiceRules
from curling_env.dice.wording import counted, percent
from curling_env.support.errors import InputError, printable, show

MAX_NAME = 40
ASCII = str.maketrans("╭╮╰╯─│●○…", "++++-|XO~")

_STONES = "●○"
_STYLES = "bold red", "bold yellow"
_RING_STYLES = "blue", "blue", "blue", "dim", "dim", "magenta", "magenta", ""
_LABEL_WIDTH = 16
_NO_HAMMER_YET = -1


@dataclasses.dataclass(frozen=True)
class Lineup:
    """One player, or several who share the stones of each end."""

    players: tuple[str, ...]

    @classmethod
    def parse(cls, text: str, rules: DiceRules) -> "Lineup":
        """Read names separated by commas."""
        players = tuple(" ".join(name.split()) for name in text.split(",") if name.strip())
        if not 1 <= len(players) <= rules.throws:
            raise InputError(f"A team has 1 to {rules.throws} names, but got {show(text)}.")
        if any(len(name) > MAX_NAME for name in players):
            raise InputError(f"A name has at most {MAX_NAME} characters, but got {show(text)}.")
        return cls(tuple(map(printable, players)))

    @property
    def name(self) -> str:
        """All the players' names."""
        return " & ".join(self.players)

    def player(self, stone: int, rules: DiceRules) -> str:
        """Who throws the team's numbered stone, counted from 0."""
        return self.players[stone * len(self.players) // rules.throws]


Lineups = tuple[Lineup, Lineup]


def badge(team: int, name: str, width: int | None = None) -> Text:
    """A name after its team's stone, cut or padded to `width` where that is given."""
    text = Text.assemble((f"{_STONES[team]} {name}", _STYLES[team]))
    if width:
        text.truncate(width, overflow="ellipsis", pad=True)
    return text


def _label_width(teams: Lineups) -> int:
    return min(_LABEL_WIDTH, max(5, *(cell_len(team.name) + 2 for team in teams)))


def house(stones: House) -> list[Text]:
    """The rings, one inside another, with each team's stones beside the ring's number."""
    upper = []
    lower = []
    for depth, ring in enumerate(RINGS):
        style = _RING_STYLES[depth]
        reach = 6 + 2 * (BUTTON - ring)
        left = Text.assemble(*(("│ ", outer) for outer in _RING_STYLES[:depth]))
        right = Text.assemble(*((" │", outer) for outer in reversed(_RING_STYLES[:depth])))
        # Stones are spaced out wherever the ring has room.
        counts = [side.count(ring) for side in stones]
        gap = " " if 2 * max(counts) <= reach else ""
        red = (gap + _STONES[0]) * counts[0]
        yellow = (_STONES[1] + gap) * counts[1]
        top = Text.assemble(
            ("╭" + "─" * (reach - len(red)), style),
            (red, _STYLES[0]),
            f" {ring:>2} ",
            (yellow, _STYLES[1]),
            ("─" * (reach - len(yellow)) + "╮", style),
        )
        upper.append(Text.assemble(left, top, right))
        lower.append(Text.assemble(left, ("╰" + "─" * (2 * reach + 4) + "╯", style), right))
    return upper + lower[::-1]


def panel(game: DiceGame, teams: Lineups) -> list[Text]:
    """The end, the hammer, the stones to come and the exact chances."""
    rules = game.rules
    width = _label_width(teams)
    lines = [Text("Game over", "bold")]
    if not game.over:
        end = game.ends_played + 1
        title = f"End {end} of {rules.ends}" if end <= rules.ends else "Extra end"
        if rules.skins:
            title += f", for {counted(game.carried + 1, 'prize')}"
        lines = [Text(title, "bold"), Text(), Text("Stones to throw")]
        for i, team in enumerate(teams):
            left = f"  {rules.throws - game.thrown_by(i)}"
            if i == game.hammer:
                left += "  hammer"
            lines.append(badge(i, team.name, width) + left)
    chances = win_chances(game)
    labels = [badge(i, team.name, width) for i, team in enumerate(teams)]
    if not rules.until_decided:
        labels.append(Text("Draw".ljust(width)))
    lines += [Text(), Text("Chance to win")]
    return lines + [label + f"{percent(chances[i], 1):>8}" for i, label in enumerate(labels)]


def score_sheet(game: DiceGame, teams: Lineups, columns: int) -> list[Text]:
    """The score of each end, folded to fit in `columns`. A star marks the hammer."""
    rules = game.rules
    width = _label_width(teams)
    ends = [(end.hammer, str(max(end.gain, 0)), str(max(-end.gain, 0))) for end in game.history]
    if not game.over:
        ends.append((game.hammer, "", ""))
    ends += [(_NO_HAMMER_YET, "", "")] * (rules.ends - len(ends))
    per_row = max(1, (columns - width - 8) // 4)
    lines = []
    for start in range(0, len(ends), per_row):
        rows = [Text("End".ljust(width))] + [badge(i, t.name, width) for i, t in enumerate(teams)]
        for number, (hammer, *gains) in enumerate(ends[start : start + per_row], start + 1):
            rows[0].append(f"{number if number <= rules.ends else 'X':>3} ")
            for team, gain in enumerate(gains):
                rows[team + 1].append(f"{gain:>3}{'*' if team == hammer else ' '}")
        lines += rows
    totals = "Prizes" if rules.skins else "Total", *game.score
    for row, total in zip(lines[-3:], totals, strict=True):
        row.append(f"{total:>8}", "bold")
    return lines


def _house_after(game: DiceGame) -> House:
    """The house that the last roll left, even if that roll finished the end."""
    return game.history[-1].stones if game.history and not game.thrown else game.stones


def board(game: DiceGame, teams: Lineups, columns: int) -> list[Text]:
    """The house with the panel beside it, or under it in a narrow terminal, then the scores."""
    lines = house(_house_after(game))
    side = panel(game, teams)
    if game.history and not (game.thrown or game.over):
        side = [Text(f"The house shows end {game.ends_played}.", "dim"), Text(), *side]
    if columns < lines[0].cell_len + 3 + max(line.cell_len for line in side):
        lines += side
    else:
        for line, extra in zip(lines[1:], side, strict=False):
            line.append("   ").append_text(extra)
    return lines + score_sheet(game, teams, columns)


def commentary(before: DiceGame, dice: tuple[int, ...], teams: Lineups) -> Text:
    """What a roll does. `dice` is both dice, or their sum alone."""
    roll = sum(dice)
    team = before.thrower
    rules = before.rules
    left = _house_after(before.roll(roll))[1 - team]
    gone = list((Counter(before.stones[1 - team]) - Counter(left)).elements())
    if roll < OUTER_RING:
        what = "out of play"
    elif rules.guard and gone == [GUARD_RING]:
        what = f"takes out a guard and lands on {roll}"
    elif gone:
        what = f"takes out the {' and the '.join(map(str, gone))} and lands on {roll}"
    elif rules.guard and roll == GUARD_RING:
        what = f"sets a guard on {roll}"
    else:
        what = f"lands on {roll}"
    shown = f"{dice[0]}+{dice[1]} = {roll}" if len(dice) == 2 else roll
    player = teams[team].player(before.thrown_by(team), rules)
    return badge(team, player) + f" rolls {shown}: {what}."


def verdict(game: DiceGame, teams: Lineups) -> Text:
    """The result of the end just finished, and of the game if that is over too."""
    end = game.history[-1]
    skins = game.rules.skins
    text = Text(f"End {game.ends_played}")
    if end.points:
        team = 0 if end.points > 0 else 1
        text += f": {counted(abs(end.gain), 'prize' if skins else 'point')} to "
        text += badge(team, teams[team].name) + ("." if team == end.hammer else ", a steal.")
    elif skins and not game.over:
        text += " is blank, so the prize is carried."
    else:
        text += " is blank."
    if game.winner is not None:
        text += Text(" Won by ") + badge(game.winner, teams[game.winner].name)
        text += f", {max(game.score)} to {min(game.score)}."
    elif game.over:
        text += f" The game is drawn, {game.score[0]} all."
    return text
