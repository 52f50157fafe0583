import json
from pathlib import Path

import numpy as np
import pytest

import curling_env as ce
from tests.game.positions import position

SAMPLE = Path(__file__).parents[1] / "samples" / "position-1.json"


def test_format_1_opens():
    state = ce.GameState.load(SAMPLE)
    assert state.stones == (("coral", 0, 0), ("mint", 0, -160))
    assert (state.end, state.to_throw, state.score.coral, state.thrown) == (2, "coral", 1, 2)
    assert state.to_dict() == json.loads(SAMPLE.read_text())


def test_keys_left_out_take_a_new_games_values():
    assert ce.GameState.from_dict({}) == ce.GameState.new()
    assert position([(0, 0)]).thrown == 1
    assert position(mint=[(0, 0)]).thrown == 2
    assert position([(0, 0), (50, 0)], first="mint").thrown == 4


@pytest.mark.parametrize(
    "rules",
    [{}, {"stones_per_team": 6, "ends": 1, "extra_ends": True, "physics": {"top_edge": 200}}],
)
def test_every_position_of_a_game_survives_json(rules):
    rng, state = np.random.default_rng(0), ce.GameState.new(rules)
    while not state.is_over:
        state = state.play(ce.Shot(rng.uniform(-0.1, 0.1), rng.uniform(0.5, 0.9)))
        loaded = ce.GameState.from_dict(json.loads(json.dumps(state.to_dict())))
        assert loaded == state
        assert np.array_equal(ce.observe(loaded), ce.observe(state))


@pytest.mark.parametrize(
    ("fields", "words"),
    [
        ({"coral": [(0, 0)], "mint": [(25.9, 0)]}, "overlap"),
        ({"coral": [(167, 0)]}, "off the sheet"),
        ({"coral": [(0, 147)]}, "off the sheet"),
        ({"coral": [(0, float("nan"))]}, "finite"),
        ({"coral": [(0, 0), (50, 0)], "thrown": 2}, "more stones than throws"),
        ({"mint": [(0, 0)], "thrown": 1}, "more stones than throws"),
        ({"coral": [(30 * i, 0) for i in range(5)]}, "more stones than throws"),
        ({"thrown": 8}, "scored and cleared"),
        ({"score": {"coral": 1}}, "cannot be 1 to 0 before end 1"),
        ({"end": 2, "score": {"coral": 1, "mint": 1}}, "cannot be 1 to 1"),
        ({"end": 4}, "has no end 4"),
        ({"end": 3, "coral": [(0, 0)]}, "game is over"),
        ({"format": 2}, "format 2"),
        ({"thrwon": 2}, "did you mean 'thrown'"),
    ],
)
def test_impossible_positions_are_refused_with_the_reason(fields, words):
    with pytest.raises(ce.InputError, match=words):
        position(**fields)


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_file_from_a_windows_editor_reads_the_same(tmp_path, encoding):
    text = SAMPLE.read_text().replace("\n", "\r\n").replace('"team": "mint"', '"team": " Mint"')
    (tmp_path / "p.json").write_bytes(text.encode(encoding))
    assert ce.GameState.load(tmp_path / "p.json") == ce.GameState.load(SAMPLE)


def test_the_observation_is_from_the_throwers_side():
    state = position([(0, -92)], [(46, 0), (-46, 0)], end=2, score={"mint": 3}, first="mint")
    stones, game = ce.observe(state)[:48].reshape(2, 4, 6), ce.observe(state)[48:]
    # Coral throws. A stop at y = -92 takes sqrt(380 * 328) = 353.04, which is a weight of 0.55486.
    assert stones[0, 0] == pytest.approx([1, 0, -0.8, 0.8, 0, (0.55486 - 0.625) / 0.375], abs=1e-4)
    assert stones[1, :2, 1] == pytest.approx([-0.4, 0.4])
    assert stones[1, 1, 4] == pytest.approx(np.arctan(46 / 420) / 0.65)
    assert not stones[0, 1:].any()
    assert game == pytest.approx([0.75, 0.5, 1, 1, -3, -2])
    assert ce.action_for(ce.Shot(-0.325, 1.0)) == pytest.approx([-0.5, 1])
