"""Positions and throws as the page is sent them. The page draws these and works out no rule."""

import json
import math
from collections.abc import Sequence
from dataclasses import asdict
from typing import Any

from curling_env.game.rules import TEAMS, Rules
from curling_env.game.shots import AnyShot
from curling_env.game.state import GameState, Stone, Throw, scoring_stones
from curling_env.web.paths import frames_of

Json = dict[str, Any]

encode = json.JSONEncoder(separators=(",", ":"), allow_nan=False).encode


def sheet_view(rules: Rules) -> Json:
    """The fields of the physics, as a room's welcome gives them."""
    return dict(rules.physics)


def shot_view(shot: AnyShot) -> Json:
    """A shot's numbers by name."""
    return asdict(shot)


def _scoring(stones: Sequence[Stone], rules: Rules) -> list[int]:
    """The indices of the stones that would score."""
    return [stones.index(stone) for stone in scoring_stones(stones, rules)]


def _house(throw: Throw) -> Json:
    """The stones as a throw left them, and which of them score."""
    return {
        "stones": [{"team": team.value, "x": x, "y": y} for team, x, y in throw.stones],
        "scoring": _scoring(throw.stones, throw.before.rules),
    }


def position_view(
    state: GameState, ends: Sequence[int | None] | None = None, last: Throw | None = None
) -> Json:
    """A position and all that follows from it.

    `ends` holds each finished end's points, positive for Coral, or None where they are not known.
    If the `last` throw finished an end, the position is empty and `house` has the end's stones.
    """
    return {
        "position": state.to_dict(),
        "ends": [None] * (state.end - 1) if ends is None else list(ends),
        "to_throw": state.to_throw.value,
        "hammer": state.hammer.value,
        "left": {team.value: state.stones_left(team) for team in TEAMS},
        "scoring": _scoring(state.stones, state.rules),
        "house": _house(last) if last and last.points is not None else None,
        "over": state.is_over,
        "winner": state.winner,
    }


def log_entry(throw: Throw) -> Json:
    """A throw in brief: its team, its shot and what came of it."""
    rest_xs = throw.trajectory.positions[-1, :, 0].tolist() if throw.trajectory else [0.0]
    return {
        "team": throw.before.to_throw.value,
        "end": throw.before.end,
        "shot": throw.shot and shot_view(throw.shot),
        "knocked_out": sum(map(math.isnan, rest_xs[:-1])),
        "went_out": math.isnan(rest_xs[-1]),
        "rule_broken": throw.rule_broken,
        "points": throw.points,
    }


def throw_view(throw: Throw) -> Json:
    """A throw: how the stones slide, and how they lie before a finished end is cleared."""
    view = {**log_entry(throw), **_house(throw), "duration": 0, "paths": []}
    if not throw.trajectory:
        return view
    frames = frames_of(throw.trajectory)
    teams = [*(stone.team for stone in throw.before.stones), throw.before.to_throw]
    paths = [{"team": team.value, **frames.path(stone)} for stone, team in enumerate(teams)]
    return {**view, "duration": round(float(frames.times[-1]), 4), "paths": paths}
