"""Pictures of a position, and of a throw as it slides. Each is a (height, width, 3) uint8 array."""

import math
import numbers
from collections.abc import Iterator, Sequence
from dataclasses import replace

import numpy as np
from PIL import Image

from curling_env.game.games import game_of
from curling_env.game.rules import Team
from curling_env.game.state import GameState, Stone, Throw, scoring_stones
from curling_env.physics.interface import BUMPER
from curling_env.physics.solvers import AnyTrajectory
from curling_env.physics.table.solver import blocks_delivery
from curling_env.rendering import captions, scoreboard, sheet
from curling_env.rendering.scoreboard import Scoreboard, draw_scoreboard
from curling_env.support.errors import InputError, show

FPS = 20
MIN_SCALE = 0.25
MAX_SCALE = 3.0

Names = tuple[str, str]
"""Who plays Coral, and who plays Mint."""

_TEAM_NAMES = ("Coral", "Mint")
_AIM_SECONDS = 0.2
_REST_SECONDS = 0.5
_END_SECONDS = 2.5
_TRAIL_SECONDS = 0.05
_NO_SLIDE_FPS = 1e-3


class _Frame:
    """The parts of a frame that stay the same while a stone slides."""

    def __init__(self, state: GameState, board: Scoreboard, scale: float) -> None:
        if not isinstance(scale, numbers.Real) or not MIN_SCALE <= float(scale) <= MAX_SCALE:
            raise InputError(
                f"The scale must be {MIN_SCALE:g} to {MAX_SCALE:g}, not {show(scale)}."
            )
        # Video encoders need even sides.
        left, right, height = (
            2 * round(side * scale / 2) for side in (sheet.WIDTH, scoreboard.WIDTH, sheet.HEIGHT)
        )
        self.painter: sheet.SheetPainter = sheet.painter_for(
            state.rules.physics, scale, (left, height)
        )
        self.picture: Image.Image = Image.new("RGB", (left + right, height))
        self.picture.paste(self.painter.background)
        self.picture.paste(draw_scoreboard(board, scale, (right, height)), (left, 0))

    def mark(self, places: Sequence[Stone], kind: str) -> None:
        self.painter.draw(self.picture, places, kind)

    def with_stones(self, stones: Sequence[Stone], scoring: Sequence[Stone] = ()) -> np.ndarray:
        picture = self.picture.copy()
        self.painter.draw(picture, scoring, "scoring")  # First, so that no gold covers a neighbour.
        self.painter.draw(picture, stones)
        return np.array(picture)


def _board(state: GameState, names: Names) -> Scoreboard:
    return Scoreboard(
        title=captions.end_caption(state),
        names=(str(names[0]), str(names[1])),
        score=(state.score.coral, state.score.mint),
        stones_left=(state.stones_left(Team.CORAL), state.stones_left(Team.MINT)),
        stones_per_team=state.rules.stones_per_team,
        hammer=None if state.is_over else state.hammer,
        thrower=None if state.is_over else state.to_throw,
        caption=captions.state_caption(state),
        game=game_of(state.rules),
    )


def draw_state(state: GameState, names: Names = _TEAM_NAMES, scale: float = 1.0) -> np.ndarray:
    """A position, with the next stone on the delivery point. At scale 1 it is 624 by 576."""
    stones = list(state.stones)
    physics = state.rules.physics
    in_view = physics.delivery_y >= sheet.nearest_in_view(physics) and not state.is_over
    if in_view and not any(blocks_delivery(physics, x, y) for _, x, y in stones):
        stones.append(Stone(state.to_throw, 0.0, physics.delivery_y))
    return _Frame(state, _board(state, names), scale).with_stones(stones, state.scoring)


def forfeit_frames(
    state: GameState, loser: Team, names: Names, scale: float, fps: float
) -> list[np.ndarray]:
    """The position in which a team gave the game up, held as a result is."""
    caption = captions.forfeit_caption(loser)
    board = replace(
        _board(state, names), title="Game over", hammer=None, thrower=None, caption=caption
    )
    return [_Frame(state, board, scale).with_stones(state.stones)] * math.ceil(_END_SECONDS * fps)


def _counted(throw: Throw) -> tuple[Stone, ...]:
    """The stones to ring after a throw: none, if another simulator scored the end differently."""
    scoring = scoring_stones(throw.stones, throw.before.rules)
    points = sum(1 if stone.team is Team.CORAL else -1 for stone in scoring)
    return scoring if throw.points in (None, points) else ()


def _times_in_view(throw: Throw, trajectory: AnyTrajectory, a_second: float) -> np.ndarray:
    """Even times from when the thrown stone comes into the picture, so many a second as shown."""
    rules = throw.before.rules
    rate = a_second / game_of(rules).look.pace
    times = np.arange(math.ceil(trajectory.duration * rate)) / rate
    return times[~(trajectory.at(times)[:, -1, 1] < sheet.nearest_in_view(rules.physics))]


def _marks(
    trajectory: AnyTrajectory, times: np.ndarray, teams: list[Team]
) -> list[tuple[float, Stone, str]]:
    """What a throw leaves on the ice, and when: a dot at even times, a cross at a bumper."""
    places = trajectory.at(times)
    moved = np.linalg.norm(np.diff(places, axis=0), axis=-1) > 0
    marks = [(times[k], Stone(teams[i], *places[k, i]), "trail") for k, i in np.argwhere(moved)]
    for time, (i, met) in zip(trajectory.times[1:], trajectory.events, strict=True):
        if met == BUMPER:
            marks.append((time, Stone(teams[i], *trajectory.at(time, before=True)[i]), "out"))
    return sorted(marks, key=lambda mark: mark[0])


def throw_frames(
    throw: Throw, names: Names = _TEAM_NAMES, scale: float = 1.0, fps: float = FPS
) -> Iterator[np.ndarray]:
    """A throw from release to rest, then held, for longer if it finished an end.

    A held frame is the same array again, so copy a frame before changing it.
    """
    before = throw.before
    after = throw.after
    trajectory = throw.trajectory
    board = _board(before, names)
    left = list(board.stones_left)
    left[before.to_throw.number] -= 1
    board = replace(board, shot=throw.shot, stones_left=(left[0], left[1]))
    marks = []
    if trajectory is not None:
        teams = [*(stone.team for stone in before.stones), before.to_throw]
        marks = _marks(trajectory, _times_in_view(throw, trajectory, 1 / _TRAIL_SECONDS), teams)
        frame = _Frame(before, board, scale)
        drawn = 0
        for time in _times_in_view(throw, trajectory, fps):
            while drawn < len(marks) and marks[drawn][0] <= time:
                frame.mark([marks[drawn][1]], marks[drawn][2])
                drawn += 1
            stones = [Stone(t, x, y) for t, (x, y) in zip(teams, trajectory.at(time), strict=True)]
            picture = frame.with_stones(stones, [s for s in before.scoring if s in stones])
            yield from [picture] * (1 if time else math.ceil(_AIM_SECONDS * fps))

    def at_rest(board: Scoreboard, seconds: float) -> list[np.ndarray]:
        frame = _Frame(before, board, scale)
        for _, place, kind in marks:
            frame.mark([place], kind)
        return [frame.with_stones(throw.stones, _counted(throw))] * math.ceil(seconds * fps)

    score = (after.score.coral, after.score.mint)
    board = replace(board, score=score, caption=captions.outcome_caption(throw))
    yield from at_rest(board, _REST_SECONDS if throw.points is None else _END_SECONDS)
    if after.is_over:
        yield from at_rest(_board(after, names), _END_SECONDS)


def draw_throw(throw: Throw, names: Names = _TEAM_NAMES, scale: float = 1.0) -> np.ndarray:
    """The stones at rest after a throw, with their tracks."""
    *_, frame = throw_frames(throw, names, scale, _NO_SLIDE_FPS)
    return frame


def draw_side_by_side(throws: Sequence[Throw]) -> list[Image.Image]:
    """Throws from one position, each on the part of the sheet that matters to any of them.

    They have their tracks, and ghosts where stones lay before.
    """
    before = throws[0].before
    physics = before.rules.physics
    painter = sheet.painter_for(physics, 1.0, (sheet.WIDTH, sheet.HEIGHT))
    stones = [*before.stones, *(stone for throw in throws for stone in throw.stones)]
    nearest = min([-2 * physics.house_radius, *(stone.y for stone in stones)])
    box = painter.box_beyond(nearest - 2 * physics.stone_diameter)
    teams = [*(stone.team for stone in before.stones), before.to_throw]
    pictures = []
    for throw in throws:
        picture = painter.background.copy()
        painter.draw(picture, before.stones, "ghost")
        if throw.trajectory is not None:
            times = _times_in_view(throw, throw.trajectory, 3 / _TRAIL_SECONDS)
            for _, place, kind in _marks(throw.trajectory, times, teams):
                painter.draw(picture, [place], kind)
        painter.draw(picture, scoring_stones(throw.stones, before.rules), "scoring")
        painter.draw(picture, throw.stones)
        pictures.append(picture.crop(box))
    return pictures
