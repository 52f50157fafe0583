"""Every public function reads a shot, a position and physics the same way."""

import numpy as np
import pytest

import curling_env as ce

NEW = ce.GameState.new()
TAKES_A_SHOT = {
    "action_for": lambda shot: ce.action_for(shot).tolist(),
    "play": NEW.play,
    "follow": lambda shot: NEW.follow(shot).after,
    "simulate_throws": lambda shot: ce.simulate_throws([], [shot]).tolist(),
    "GameBatch.play": lambda shot: ce.GameBatch.of([NEW]).play([shot]).state(0),
}
TAKES_A_POSITION = {
    "observe": lambda position: ce.observe(position).tolist(),
    "GameBatch.of": lambda position: ce.GameBatch.of([position]).state(0),
    "GameRecord": lambda position: ce.GameRecord(position, ()).to_dict(),
    "choose": lambda position: ce.make_agent("hard").choose(position, np.random.default_rng(0)),
}
TAKES_PHYSICS = {
    "action_for": lambda physics: ce.action_for(ce.Shot(0.1, 0.6), physics).tolist(),
    "simulate_throws": lambda physics: ce.simulate_throws([], [(0.1, 0.6)], physics).tolist(),
    "trace_throw": lambda physics: ce.trace_throw([], 0.1, 0.6, physics).rest.tolist(),
}


@pytest.mark.parametrize("name", TAKES_A_SHOT)
def test_shots(name):
    call = TAKES_A_SHOT[name]
    assert call((0.1, 0.6)) == call(ce.Shot(0.1, 0.6)) != call(ce.Shot(0.1, 0.7))
    for shot, words in ((ce.Shot(0, 66), r"did you mean 0\.66"), ((30, 0.6), "radians")):
        with pytest.raises(ce.InputError, match=words):
            call(shot)
    for shot in ("draw", (0.1,), (np.nan, 0.6), {"angle": 0}):
        with pytest.raises(ce.InputError):
            call(shot)


@pytest.mark.parametrize("name", TAKES_A_POSITION)
def test_positions(name):
    call, state = TAKES_A_POSITION[name], NEW.play((0, 0.66))
    assert call(state.to_dict()) == call(state) != call({})
    for position, words in (([], "GameState or its dict"), ({"stone": []}, "'stones'")):
        with pytest.raises(ce.InputError, match=words):
            call(position)


@pytest.mark.parametrize("name", TAKES_PHYSICS)
def test_physics(name):
    call, changes = TAKES_PHYSICS[name], {"deceleration": 200, "max_angle": 0.5}
    assert call(changes) == call(ce.Physics(**changes)) != call(None)
    for physics in (0, "", [], ce.Rules(), {"friction": 1}):
        with pytest.raises(ce.InputError, match="Physics"):
            call(physics)


def test_a_shot_given_as_two_arguments_is_checked_too():
    with pytest.raises(ce.InputError, match="Expected a Shot"):
        ce.trace_throw([], "left", 0.6)
