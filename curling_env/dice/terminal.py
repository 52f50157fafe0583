"""A game in the terminal: the prompt, undoing, and playing by itself."""

import contextlib
import io
import sys
from collections.abc import Iterable

from rich.console import Console
from rich.text import Text

from curling_env.dice import screen
from curling_env.dice.game import DiceGame
from curling_env.dice.odds import win_chances
from curling_env.dice.rolls import SeededDice, parse_roll
from curling_env.dice.wording import percent
from curling_env.support.errors import InputError

HELP = "Enter rolls. With real dice, type 7, 3 4 or 3+4. u undoes a roll, q quits."


class Terminal:
    """Runs one game between two teams on a console."""

    def __init__(self, console: Console, teams: screen.Lineups, dice: SeededDice) -> None:
        self._console = console
        self._teams = teams
        self._dice = dice

    def watch(self, game: DiceGame) -> None:
        """Roll a whole game, with a line for each throw and the board after each end."""
        while not game.over:
            dice = self._roll(game)
            line = screen.commentary(game, dice, self._teams)
            game = game.roll(sum(dice))
            chances = win_chances(game)
            line.pad_right(max(0, 56 - line.cell_len))
            for team in 0, 1:
                line += Text("  ") + screen.badge(team, f"{percent(chances[team], 1):>6}")
            self._say([line])
            if not game.thrown:
                self._show(game, [screen.verdict(game, self._teams), Text()])

    def play(self, game: DiceGame) -> None:
        """Ask for rolls until the game is over, or the players quit or their input ends."""
        with contextlib.suppress(AttributeError, io.UnsupportedOperation):
            sys.stdin.reconfigure(errors="replace")  # type: ignore[union-attr]
        earlier: list[DiceGame] = []
        self._show(game, [Text(HELP)])
        while (answer := self._ask(game)) not in ("q", "quit"):
            if answer in ("u", "undo"):
                if earlier:
                    game = earlier.pop()
                    self._show(game, [Text("The last roll is undone.")])
                else:
                    self._say([Text("There is no roll to undo.")])
            elif game.over:
                if not answer:
                    break
            else:
                try:
                    dice = parse_roll(answer) if answer else self._roll(game)
                except InputError as error:
                    self._say([Text(str(error)), Text(HELP)])
                    continue
                news = [screen.commentary(game, dice, self._teams) + " Hurry hard!"]
                earlier.append(game)
                game = game.roll(sum(dice))
                if not game.thrown:
                    news.append(screen.verdict(game, self._teams))
                self._show(game, news)
        if not game.over:
            self._say([Text(f"Stopped in end {game.ends_played + 1}.")])

    def _roll(self, game: DiceGame) -> tuple[int, int]:
        return self._dice.fall(2 * game.rules.throws * game.ends_played + game.thrown)

    def _ask(self, game: DiceGame) -> str:
        prompt = Text("Enter finishes, u undoes the last roll > ")
        if not game.over:
            team = game.thrower
            rules = game.rules
            stone = game.thrown_by(team)
            prompt = screen.badge(team, self._teams[team].player(stone, rules))
            prompt += f", stone {stone + 1} of {rules.throws} > "
        self._say([prompt], end="")
        line = sys.stdin.readline()
        if not (line and sys.stdin.isatty()):  # No Enter key was echoed.
            self._console.print()
        if not line:
            return "quit"
        return line.lstrip("\N{ZERO WIDTH NO-BREAK SPACE}").strip().lower()

    def _show(self, game: DiceGame, news: list[Text]) -> None:
        self._say([Text(), *screen.board(game, self._teams, self._console.width), *news])

    def _say(self, lines: Iterable[Text], end: str = "\n") -> None:
        text = Text("\n").join(lines)
        if self._console.options.ascii_only:
            text.plain = text.plain.translate(screen.ASCII)
        self._console.print(text, end=end, soft_wrap=True)
