"""Agents that check what they are told, and write each finished game down."""

import json
from pathlib import Path

import curling_env as ce


class Witness:
    """Fails unless it hears its game whole: each throw begins where the last one finished.

    It is its own player, so two games that shared it would break that chain. A finished game is a
    line of JSON in the file `diary`, which a copy or another process can write too.
    """

    def __init__(self, diary):
        self.diary = str(diary)

    def new_game(self):
        self.state = self.team = None
        self.throws = []
        self.asked = 0

    def inform(self, before, shot, after):
        assert self.state in (None, before)
        self.state = after
        self.throws.append((before, shot, after))
        if after.is_over:
            self.write()

    def choose(self, state, rng):
        assert self.state in (None, state)
        assert self.team in (None, state.to_throw)
        self.team = state.to_throw
        self.asked += 1
        x = rng.uniform(-0.1, 0.1) * state.rules.physics.side_limit
        numbers = state.rules.physics.aim_at(x, 0)
        return ce.Shot(*numbers) if len(numbers) == 2 else ce.IceShot(*numbers)

    def write(self):
        start = self.throws[0][0]
        played = [(before.play(shot) if shot else before.skip()) for before, shot, _ in self.throws]
        game = {
            "team": self.team,
            "start": [start.end, start.thrown],
            "told": len(self.throws),
            "asked": self.asked,
            "skipped": sum(shot is None for _, shot, _ in self.throws),
            "lead": self.state.score.lead(ce.Team.CORAL),
            "as_delivered": played == [after for _, _, after in self.throws],
        }
        with Path(self.diary).open("a") as file:
            file.write(json.dumps(game) + "\n")


def games_in(diary):
    lines = diary.read_text().splitlines() if diary.exists() else []
    return [json.loads(line) for line in lines]


def write_witness(path, diary, choose="pass"):
    """Write a file whose `Entry` is a witness that runs a statement before each choice."""
    path.write_text(
        "import os, time\nfrom tests.agents import witness\n"
        "class Entry(witness.Witness):\n"
        f"    def __init__(self):\n        super().__init__({str(diary)!r})\n"
        f"    def choose(self, state, rng):\n        {choose}\n"
        "        return super().choose(state, rng)\n"
    )
    return f"{path}:Entry"
