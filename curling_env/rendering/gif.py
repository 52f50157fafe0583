"""Small GIFs, written a frame at a time so that a game of any length fits in memory."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

import numpy as np
from PIL import GifImagePlugin, Image

from curling_env.game.records import GameRecord
from curling_env.rendering.captions import forfeit_of
from curling_env.rendering.frames import FPS, draw_state, forfeit_frames, throw_frames
from curling_env.reporting.palette import choose_palette
from curling_env.support.errors import InputError, show
from curling_env.support.files import PathLike, atomic
from curling_env.support.progress import progress_bar

MIN_SPEED = 0.25
MAX_SPEED = 8.0
DEFAULT_SPEED = 1.5


def _patch(frame: np.ndarray, shown: np.ndarray | None) -> tuple[Image.Image, tuple[int, int]]:
    """What a frame changes, with index 0 for the pixels that stay, and where it goes."""
    differs = np.ones(frame.shape, bool) if shown is None else frame != shown
    changed = differs[..., 0] | differs[..., 1] | differs[..., 2]
    rows, columns = (np.flatnonzero(changed.any(axis=axis)) for axis in (1, 0))
    area = np.s_[rows[0] : rows[-1] + 1, columns[0] : columns[-1] + 1]
    pixels = frame[area][changed[area]]
    size = 15 if len(pixels) < 1_500 else 31 if len(pixels) < 30_000 else 127
    palette, nearest = choose_palette(pixels, size)
    indices = np.zeros(changed[area].shape, np.uint8)
    indices[changed[area]] = nearest + 1
    image = Image.fromarray(indices)
    image.putpalette(bytes(3) + palette.tobytes())
    return image, (int(columns[0]), int(rows[0]))


def _runs(frames: Iterable[np.ndarray]) -> Iterator[tuple[np.ndarray, int]]:
    """Each distinct frame, and how many times in a row it comes."""
    last = None
    count = 0
    for frame in frames:
        if last is not None and not (frame is last or np.array_equal(frame, last)):
            yield last, count
            count = 0
        last = frame
        count = count + 1
    if last is not None:
        yield last, count


def gif_parts(frames: Iterable[np.ndarray], fps: float = FPS) -> Iterator[bytes]:
    """The bytes of a looping GIF of (height, width, 3) uint8 frames of one shape, in order."""
    shown = None
    for frame, count in _runs(frames):
        image, corner = _patch(frame, shown)
        options = {"duration": round(1000 * count / fps), "disposal": 1}
        if shown is None:
            yield from GifImagePlugin.getheader(image.copy(), info={"loop": 0})[0]
        else:
            options |= {"transparency": 0, "include_color_table": True}
        yield from GifImagePlugin.getdata(image, corner, **options)
        shown = frame
    if shown is None:
        raise InputError("There are no frames to write.")
    yield b";"


def write_gif(frames: Iterable[np.ndarray], path: PathLike, fps: float = FPS) -> None:
    """Write frames as a looping GIF, atomically."""
    if Path(path).suffix.lower() != ".gif":
        raise InputError(f"Cannot write {path}: its name must end in .gif.")
    with atomic(path) as partial, partial.open("wb") as stream:
        stream.writelines(gif_parts(frames, fps))


def replay_frames(
    record: GameRecord,
    scale: float,
    speed: float,
    advance: Callable[[int], object] = lambda _: None,
) -> Iterator[np.ndarray]:
    """A game's frames, `speed` times as fast as it was played. `advance` hears of each throw."""
    names = (record.coral, record.mint)
    yield from [draw_state(record.start, names, scale)] * (FPS // 4)
    for throw in record.replay():
        yield from throw_frames(throw, names, scale, FPS / speed)
        advance(1)
    if loser := forfeit_of(record):
        yield from forfeit_frames(record.states()[-1], loser, names, scale, FPS / speed)


def write_replay(
    record: GameRecord,
    path: PathLike,
    scale: float = 1.0,
    speed: float = DEFAULT_SPEED,
    progress: bool = False,
) -> None:
    """Write a game as a GIF, `speed` times as fast as it was played."""
    if not MIN_SPEED <= speed <= MAX_SPEED:
        raise InputError(f"The speed must be {MIN_SPEED:g} to {MAX_SPEED:g}, not {show(speed)}.")
    with progress_bar("Drawing", len(record.throws), show=progress) as advance:
        write_gif(replay_frames(record, scale, speed, advance), path)
