import numpy as np
import pytest

import stress


@pytest.mark.parametrize("game", stress.GAMES)
def test_a_short_run_tries_every_kind_of_house(game):
    report = stress.stress(6500, seed=0, game=game)
    assert all(kind in report for kind in stress.HOUSES)
    assert "1,500" in report
    assert "All 6,500 throws ended" in report


@pytest.mark.parametrize(
    ("rest", "fault"),
    [
        ([(0, 0), (0, -25.999)], "overlaps"),
        ([(0, 150), (0, -26)], "off the sheet"),
        ([(0, 100), (0, -26)], "left a stone moving"),
    ],
)
def test_a_wrong_result_is_reported_with_its_throw(monkeypatch, rest, fault):
    monkeypatch.setattr(stress.ce, "simulate_throws", lambda *_: np.array([rest], float))
    with pytest.raises(stress.Fault, match=rf'{fault}.*"shots": \[\[0.0, 0.8\]\]'):
        stress.try_house(np.zeros((1, 2)), np.array([(0, 0.8)]))
