import numpy as np
import pytest
from PIL import ImageColor
from scipy import ndimage

from curling_env import GameState, InputError, Rules, Shot
from curling_env.rendering import captions, style
from curling_env.rendering.frames import FPS, draw_state, throw_frames

ZOOM = 588 / 660  # The sheet's length fills the height, less its margins.


def position(*stones, **rest):
    listed = [{"team": team, "x": x, "y": y} for team, x, y in stones]
    return GameState.from_dict({"stones": listed, **rest})


def pixel(x, y):
    """The row and column of a point of the original sheet, whose middle is at y = -170."""
    return 312 - (y + 170) * ZOOM - 0.5, 180 + x * ZOOM - 0.5


def blobs(picture, colour, least=60):
    """The centre of each patch of one colour."""
    labels, count = ndimage.label((picture == ImageColor.getrgb(colour)).all(axis=2))
    patches = (np.argwhere(labels == label) for label in range(1, count + 1))
    return [patch.mean(axis=0) for patch in patches if len(patch) >= least]


def on_ice(frame, colour):
    return np.array(blobs(frame[:, :360], colour))


def test_stones_are_drawn_where_they_lie_and_only_the_scorer_is_gold():
    frame = draw_state(position(("coral", 50, 20), ("mint", -90, -40)))
    assert (frame.shape, frame.dtype) == ((624, 576, 3), np.uint8)
    waiting = pixel(0, -420)
    np.testing.assert_allclose(on_ice(frame, style.CORAL), [pixel(50, 20), waiting], atol=0.6)
    np.testing.assert_allclose(on_ice(frame, style.MINT), [pixel(-90, -40)], atol=0.6)
    np.testing.assert_allclose(on_ice(frame, style.GOLD), [pixel(50, 20)], atol=0.6)


def test_the_teams_differ_in_grey_and_edges_are_smooth():
    frame = draw_state(position(("coral", 130, -200), ("mint", -130, -200)))
    coral, mint = (np.round(pixel(x, -200)).astype(int) for x in (130, -130))
    assert frame[tuple(coral)].mean() - frame[tuple(mint)].mean() > 150
    around = frame[coral[0] - 14 : coral[0] + 14, coral[1] - 14 : coral[1] + 14]
    assert len(np.unique(around.reshape(-1, 3), axis=0)) > 20


def test_the_board_shows_the_hammer_and_the_stones_left():
    for first, hammer_rows in (("coral", range(242, 384)), ("mint", range(90, 232))):
        board = draw_state(position(first=first))[:390, 360:]
        assert all(round(row) in hammer_rows for row, _ in blobs(board, style.GOLD, 30))
        assert blobs(board, style.GOLD, 30)
    board = draw_state(position(thrown=3))[:, 370:555]
    assert len(blobs(board[170:192], style.CORAL)) == 2
    assert len(blobs(board[322:344], style.MINT)) == 3


@pytest.mark.parametrize("change", [{"score": {"coral": 2}}, {"score": {"mint": 2}}, {"end": 1}])
def test_the_board_changes_with_the_score_and_the_end(change):
    assert (draw_state(position(end=2)) != draw_state(position(**{"end": 2, **change}))).any()


@pytest.mark.parametrize(
    "physics",
    [
        {"sheet_width": 2000, "stone_diameter": 5},
        {"sheet_width": 100, "sheet_length": 5000, "house_radius": 1000, "stone_diameter": 60},
    ],
)
def test_any_sheet_and_any_names_fit_the_same_frame(physics):
    state = GameState.new(Rules(stones_per_team=8, ends=20, physics=physics))
    frame = draw_state(state, ("Zoë 冰壶\n" * 200, ""), scale=0.5)
    assert frame.shape == (312, 288, 3)
    assert (frame[:, :4] == ImageColor.getrgb(style.INK)).all()


def test_a_throw_slides_as_the_formula_says_and_is_then_held():
    frames = list(throw_frames(GameState.new().follow(Shot(0.0, 0.66))))
    distinct = list({id(frame): frame for frame in frames}.values())
    speed = 120 + 420 * 0.66
    assert len(distinct) == np.ceil(speed / 190 * FPS) + 1
    after_one_second = pixel(0, -420 + speed - 95)
    np.testing.assert_allclose(on_ice(distinct[FPS], style.CORAL), [after_one_second], atol=0.6)
    np.testing.assert_allclose(on_ice(frames[-1], style.GOLD), [pixel(0, -4.82)], atol=0.6)
    assert frames[-1] is frames[-5]


def test_the_last_stones_stay_in_view_after_the_end_is_scored():
    throw = position(("coral", 30, 0), end=2, thrown=7).follow(None)
    assert throw.after.is_over
    last = list(throw_frames(throw))[-1]
    np.testing.assert_allclose(on_ice(last, style.GOLD), [pixel(30, 0)], atol=0.6)


@pytest.mark.parametrize(
    ("state", "shot", "caption"),
    [
        (position(thrown=7), Shot(0, 0.66), "Mint scores 1"),
        (position(("coral", 30, 0), thrown=7), None, "Coral steals 1"),
        (position(thrown=7), Shot(0, 1), "A blank end"),
        (position(), None, "Coral skips a stone"),
        (position(), Shot(0, 0.66), "Coral lies 1"),
        (position(rules={"hog_rule": True}), Shot(0, 0.25), "Short of the hog line"),
    ],
)
def test_captions(state, shot, caption):
    assert captions.outcome_caption(state.follow(shot)) == caption


@pytest.mark.parametrize("scale", [0, 100, float("nan")])
def test_a_silly_scale_is_refused(scale):
    with pytest.raises(InputError, match="scale"):
        draw_state(GameState.new(), scale=scale)


def test_a_name_in_another_script_is_drawn_in_latin_letters():
    state = GameState.new()
    assert np.array_equal(draw_state(state, ("Иван", "Zoë")), draw_state(state, ("Ivan", "Zoe")))
