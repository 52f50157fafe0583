from dataclasses import replace

import numpy as np
import pytest
from PIL import Image, ImageSequence

from curling_env import GameRecord, GameState, Rules, Shot, Team
from curling_env.game.records import RecordedThrow
from curling_env.rendering import captions
from curling_env.rendering.frames import forfeit_frames, throw_frames
from curling_env.rendering.gif import write_gif

THROWS = (RecordedThrow(Shot(0.0, 0.66)), RecordedThrow(Shot(0.01, 0.95)))
RECORD = GameRecord(GameState.new(Rules(stones_per_team=1, ends=1)), THROWS, "me", "hard")


def read(path):
    """Each frame, and how many milliseconds it is shown."""
    with Image.open(path) as gif:
        assert gif.info["loop"] == 0
        frames = ImageSequence.Iterator(gif)
        return [(np.array(frame.convert("RGB")), frame.info["duration"]) for frame in frames]


@pytest.fixture
def record(tmp_path):
    RECORD.save(tmp_path / "game.json")
    return tmp_path / "game.json"


def test_a_gif_plays_back_its_frames_for_as_long_as_they_last(tmp_path):
    frames = [frame for throw in RECORD.replay() for frame in throw_frames(throw, scale=0.5, fps=5)]
    write_gif(frames, tmp_path / "a.gif", fps=5)
    shown = [frame for frame, ms in read(tmp_path / "a.gif") for _ in range(ms // 200)]
    assert len(shown) == len(frames)
    for drawn, decoded in zip(frames, shown, strict=True):
        error = np.abs(drawn.astype(int) - decoded)
        assert error.mean() < 0.2
        assert error.max() < 60


def test_frames_survive_a_change_in_every_pixel_and_in_one(tmp_path):
    frames = np.zeros((3, 6, 8, 3), np.uint8)
    frames[1:] = 200
    frames[2, 5, 7] = 0
    write_gif(frames, tmp_path / "a.gif")
    assert np.array_equal([frame for frame, _ in read(tmp_path / "a.gif")], frames)


def test_a_failure_leaves_the_old_gif(tmp_path):
    def frames():
        yield np.zeros((4, 4, 3), np.uint8)
        raise KeyboardInterrupt

    (tmp_path / "a.gif").write_text("old")
    with pytest.raises(KeyboardInterrupt):
        write_gif(frames(), tmp_path / "a.gif")
    assert [file.read_text() for file in tmp_path.iterdir()] == ["old"]


def test_replay_ends_on_the_last_frame_of_the_game(curling, record):
    outcome = curling("replay", record, "--scale", 0.5, "--speed", 8)
    assert str(record.with_suffix(".gif")) in outcome.out
    *_, last = throw_frames(list(RECORD.replay())[-1], ("me", "hard"), 0.5, fps=1)
    assert np.abs(read(record.with_suffix(".gif"))[-1][0] - last.astype(int)).mean() < 0.2


def test_a_forfeit_ends_the_gif_unless_the_game_was_played_out(curling, record):
    given_up = replace(RECORD, throws=THROWS[:1], about={"forfeit": "mint"})
    given_up.save(record)
    curling("replay", record, "--scale", 0.5, "--speed", 8)
    *_, last = forfeit_frames(given_up.states()[-1], Team.MINT, ("me", "hard"), 0.5, fps=1)
    assert np.abs(read(record.with_suffix(".gif"))[-1][0] - last.astype(int)).mean() < 0.2
    assert captions.forfeit_caption(Team.MINT) == "Coral wins by forfeit"
    assert captions.forfeit_of(replace(given_up, throws=THROWS)) is None
    assert captions.forfeit_of(replace(given_up, about={"forfeit": ["mint"]})) is None


def test_a_game_without_throws_is_one_picture(curling, tmp_path):
    GameRecord(GameState.new(), ()).save(tmp_path / "new.json")
    curling("replay", tmp_path / "new.json", "--out", tmp_path / "a" / "NEW.GIF", "--scale", 0.5)
    assert len(read(tmp_path / "a" / "NEW.GIF")) == 1


@pytest.mark.parametrize(
    ("options", "cause"),
    [
        (["--out", "game.json"], "must end in .gif"),
        (["--speed", 0], "speed"),
        (["--speed", "nan"], "speed"),
        (["--scale", 50], "scale"),
    ],
)
def test_bad_options_get_a_sentence_and_write_nothing(curling, record, monkeypatch, options, cause):
    monkeypatch.chdir(record.parent)
    assert cause in curling("replay", record, *options).error
    assert list(record.parent.iterdir()) == [record]
    assert GameRecord.load(record) == RECORD


def test_what_is_not_a_record_gets_a_sentence(curling, record, tmp_path):
    GameState.new().save(tmp_path / "position.json")
    record.write_text(record.read_text()[:100])
    assert "not valid JSON" in curling("replay", record).error
    assert "not a game record" in curling("replay", tmp_path / "position.json").error
    assert "Cannot read" in curling("replay", tmp_path / "absent.json").error
    assert "folder" in curling("replay", tmp_path).error
