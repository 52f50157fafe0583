"""Install the project, train an agent briefly, measure it, and film a game."""

from __future__ import annotations

import argparse
import itertools
import os
from pathlib import Path

from bootstrap import ROOT, Failure, call, heading, prepare_and_compile, program, run_main

_STRONGEST_FIRST = ("hard", "normal", "easy")


def fresh_folder(runs: Path) -> Path:
    """The first of quickstart, quickstart-2 and so on that is not yet in `runs`."""
    names = itertools.chain(["quickstart"], (f"quickstart-{n}" for n in itertools.count(2)))
    return next(runs / name for name in names if not (runs / name).exists())


def game_to_film(games: Path) -> Path:
    """A win over the strongest level that was beaten, or else any game."""
    patterns = [*(f"{level}-*-win.json" for level in _STRONGEST_FIRST), "*.json"]
    return next(record for pattern in patterns for record in sorted(games.glob(pattern)))


def _shown(path: Path) -> str:
    """A path as the user can type it from where they are."""
    return os.path.relpath(path) if Path.cwd() == ROOT else str(path)


def train_and_show(python: Path, config: Path, run: Path, *evaluation: str) -> None:
    """Train into a new folder, print the table, and film a game."""

    def curling(*arguments: Path | str) -> None:
        words = [_shown(word) if isinstance(word, Path) else word for word in arguments]
        heading(f"curling {' '.join(words)}")
        if call([python, "-m", "curling_env", *words], Path.cwd()):
            raise Failure(f"`curling {words[0]}` stopped, for the reason it gives above.")

    curling("train", config, "--out", run)
    curling("evaluate", run, "--record", run / "games", *evaluation)
    curling("replay", game_to_film(run / "games"), "--out", run / "game.gif")
    heading("Done")
    print(f"The learning curve:  {_shown(run / 'curve.png')}")
    print(f"A game:              {_shown(run / 'game.gif')}")
    command = _shown(program(ROOT / ".venv", "curling"))
    print(f"Play against it:     {command} play --agent {_shown(run)}")


def main() -> None:
    argparse.ArgumentParser(description=__doc__).parse_args()
    python = prepare_and_compile({"train", "web"}, "--game", "table")
    train_and_show(python, ROOT / "configs" / "quickstart.yaml", fresh_folder(ROOT / "runs"))


if __name__ == "__main__":
    run_main(main)
