"""The render modes, and videos."""

import gymnasium as gym
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from moviepy.video.io.ffmpeg_reader import FFMPEG_VideoReader

import curling_env as ce
from curling_env.rendering.frames import draw_state
from curling_env.rendering.window import Window
from tests.envs.tools import DRAW, GAME, SHOT, Waster, actions, make, play_game, same

SHORT = {"rules": {"stones_per_team": 1, "ends": 1}, "opponent": Waster(), "first": "agent"}


def distinct(frames):
    return len({frame.tobytes() for frame in frames})


def frames_in(folder):
    (path,) = folder.iterdir()
    reader = FFMPEG_VideoReader(str(path))
    frames = [reader.last_read] + [reader.read_frame() for _ in range(reader.n_frames - 1)]
    reader.close()
    return frames, reader.fps


@pytest.mark.filterwarnings("error")
def test_gymnasiums_checker_builds_every_mode():
    check_env(make(render_mode="rgb_array"))


def test_drawing_does_not_change_the_game():
    drawn, plain = make(render_mode="ansi", opening="random"), make(opening="random")
    same(drawn.reset(seed=0), plain.reset(seed=0))
    texts = set()
    for action in actions(6):
        same(drawn.step(action), plain.step(action))
        texts.add(drawn.render())
        throws = drawn.scene().throws
        assert throws[0].before.to_throw == "coral"
        assert throws[-1].after == drawn.state
    assert len(texts) == 6
    assert plain.render() is None


def test_a_frame_shows_the_position_and_keeps_the_last_house():
    env = make(render_mode="rgb_array", **SHORT)
    env.reset(seed=0)
    first = env.render()
    same(first, draw_state(env.state, ("agent", "Waster")))
    env.step(DRAW)
    ice = np.s_[:, : first.shape[1] // 2]
    assert (env.render()[ice] != draw_state(env.state)[ice]).any()
    env.reset()
    same(env.render(), first)


def test_the_list_mode_holds_the_slides_since_the_last_call():
    env = gym.make(SHOT, render_mode="rgb_array_list")
    play_game(env, DRAW)
    # A draw to the button leaves at 399.5 and slows by 190, so it slides for 2.1 s.
    assert distinct(env.render()) == pytest.approx(2.1 * env.metadata["render_fps"], abs=4)
    assert env.render() == []


def test_a_window_plays_each_throw_as_it_is_stepped(monkeypatch):
    shown = []
    monkeypatch.setattr(Window, "show", lambda window, frame: shown.append(frame))
    envs = gym.make_vec(SHOT, 2, render_mode="human")
    envs.reset(seed=0)
    assert distinct(shown) == 1
    envs.step([DRAW, DRAW])
    assert distinct(shown) > 35
    envs.close()


def test_our_video_shows_the_stones_sliding(tmp_path):
    env = ce.wrappers.RecordVideo(gym.make(SHOT, render_mode="rgb_array"), tmp_path / "v", fps=5)
    play_game(env, DRAW)
    env.close()
    frames, fps = frames_in(tmp_path / "v")
    assert fps == 5
    ice = [frame[:, : frame.shape[1] // 2].astype(int) for frame in frames]
    coral = [np.nonzero((f[..., 0] > 220) & (f[..., 1] < 110) & (f[..., 2] < 95))[0] for f in ice]
    rows = [round(np.median(each)) for each in coral]
    assert len(set(rows)) >= 9
    assert rows[0] - rows[-1] > 250
    assert max(np.diff(rows)) <= 2


def test_gymnasiums_video_has_a_frame_a_step_in_both_forms(tmp_path):
    env = gym.make(GAME, render_mode="rgb_array", **SHORT)
    env = gym.wrappers.RecordVideo(env, str(tmp_path / "one"))
    play_game(env, DRAW)
    env.close()
    envs = gym.make_vec(GAME, 2, render_mode="rgb_array", **SHORT)
    envs = gym.wrappers.vector.RecordVideo(envs, str(tmp_path / "two"))
    envs.reset(seed=0)
    envs.step(actions(2))
    envs.close()
    (one, fps), (two, _) = frames_in(tmp_path / "one"), frames_in(tmp_path / "two")
    assert (distinct(one), distinct(two), fps) == (2, 2, 1)
    assert two[0].size == 2 * one[0].size
