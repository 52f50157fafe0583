"""The structs through which Python and the environments' kernel talk."""

from typing import NamedTuple

import numpy as np

from curling_env.agents.computer import COMPUTER
from curling_env.game.games import GAMES
from curling_env.game.randomize import RANGES
from curling_env.game.rules import RULES
from curling_env.support.jit import struct

INTENDED, DELIVERED, REPLY, SECOND_REPLY = range(4)
"""A report's shots: the learner's before and after the hand's error, and the opponent's."""

EITHER = 2
"""In place of a team's number: the first thrower is drawn for each game."""

OPPONENT = struct(
    computer=COMPUTER,
    hand=("f8", 2),
    share_up_to="f8",  # Of games, those against this opponent or an earlier one.
    compiled="?",
)

READY, FINISHED, NEW, GIVEN, WAITING, ANSWERED = range(6)
"""An environment's stages. Between steps it is READY or FINISHED. Python sets NEW to ask for a new
game, and GIVEN for one from the position that it has put there. One is WAITING for an opponent
that is not compiled, until Python has put that shot in `answer` and set ANSWERED."""

MAX_THROWS_A_STEP = 5
"""The learner's, the opponent's last of an end, two opening throws and the opponent's next."""


class Layout(NamedTuple):
    """The structs that differ from game to game, by the size of a shot or of the rules.

    Attributes:
        report: what happened in one environment in one step or reset. It must begin as zeros.
        setup: what all the environments of a batch share.
        env: what one environment keeps beside its game. It plays one game after another.
    """

    report: np.dtype
    setup: np.dtype
    env: np.dtype


def _layout(game: str) -> Layout:
    size = GAMES[game].physics().shot_space.size
    report = struct(
        shots=("f8", (4, size)),
        reward="f8",  # This, `end_points` and `success` are the thrower's.
        end_points="i8",
        score=("i8", 2),
        episode_return="f8",  # This and the length are set only at the finish.
        episode_length="i4",
        opponent="i4",
        success="?",
        finished="?",
        threw="?",
        scored="?",
        replies="i1",
        thrower="i1",  # The team that acted.
        team="i1",  # The team from whose side the observation is.
    )
    setup = struct(
        rules=RULES[game],
        task="i8",
        rewards_wins="?",
        self_play="?",  # The actions are both teams', and there is no opponent.
        same_step="?",  # A finished environment starts its next game at once.
        blank_report=report,
        hand=("f8", 2),  # From here on, all is read only as a game begins, and so may change.
        opening="i8",
        first="i8",  # A team, or EITHER.
        position_share="f8",  # Of new games, those that go on from one of the stored positions.
        ranges=RANGES[game],
    )
    env = struct(
        stage="i2",
        logged="i2",
        opponent="i4",
        given_end="i4",  # The end of the position that the game began from, which has no opening.
        episode_length="i4",
        hand=("f8", 2),
        log=("f8", (MAX_THROWS_A_STEP, size)),  # The last step's throws as delivered, for drawing.
        answer=("f8", size),
        episode_return="f8",
        seed_key="u8",
        games_begun="i8",  # Under that seed.
    )
    return Layout(report, setup, env)


LAYOUTS = {game: _layout(game) for game in GAMES}
