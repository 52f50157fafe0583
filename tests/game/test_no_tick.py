"""The no-tick rule, in both games."""

import pickle

import numpy as np
import pytest

import curling_env as ce

ICE = ce.IcePhysics()


def on_ice(place, owner="mint", thrown=2, no_tick=True):
    stones = [{"team": owner, "x": place[0], "y": place[1]}]
    rules = ce.Rules.ice(no_tick=no_tick)
    return ce.GameState.from_dict({"rules": rules, "stones": stones, "thrown": thrown})


def tick(x, y):
    """A gentle throw that meets a stone's left side, and leaves it in play on the right."""
    return ce.IceShot(*ICE.aim_at(x - 0.2, y, 1, 2.36))


@pytest.mark.parametrize(
    ("place", "changes", "protected"),
    [
        ((0, -4), {}, True),
        ((0, -4), {"thrown": 4}, True),
        ((0.145, -4), {}, True),  # Its edge is on the line.
        ((0.15, -4), {}, False),
        ((0, -4), {"thrown": 6}, False),
        ((0, -4), {"owner": "coral"}, False),
        ((0, -4), {"no_tick": False}, False),
        ((0, -1.9), {}, False),  # In the house.
    ],
)
def test_a_centre_guard_may_not_be_ticked(place, changes, protected):
    before = on_ice(place, **changes)
    throw = before.follow(tick(*place))
    assert throw.trajectory.rest[0][0] > 0.16
    assert throw.rule_broken == ("no_tick" if protected else None)
    assert (throw.after.stones == before.stones) == protected


def test_a_guard_that_is_put_out_of_play_breaks_the_zone_itself():
    throw = on_ice((0, -4)).follow(ce.IceShot(*ICE.aim_at(0, -4, 1, 3.8)))
    assert throw.rule_broken == "free_guard_zone"


def test_on_the_table_a_guard_may_be_raised_along_the_line_but_not_off_it():
    rules = {"free_guard_zone": 4, "no_tick": True}
    stones = [{"team": "coral", "x": 0, "y": -130}]
    before = ce.GameState.from_dict({"rules": rules, "stones": stones, "thrown": 1})
    raised, ticked = ce.Shot(0, 0.6), ce.Shot(0.02, 0.6)
    assert before.play(raised).stones[0].y > -100
    assert before.follow(ticked).rule_broken == "no_tick"
    games = ce.GameBatch.of([before]).play(np.array([[raised, ticked]]))
    assert [games.state(0).stones, games.state(1).stones] == [
        before.play(raised).stones,
        before.stones,
    ]


def test_it_needs_a_free_guard_zone():
    with pytest.raises(ce.InputError, match="set free_guard_zone"):
        ce.Rules(no_tick=True)


def test_it_is_stored_only_when_it_is_on():
    rules = ce.Rules.ice(no_tick=True)
    assert ce.Rules.parse(rules.to_dict()) == ce.Rules.parse(rules.model_dump()) == rules
    assert "no_tick" not in ce.Rules.ice().to_dict() | ce.Rules.ice().model_dump()


def test_rules_that_were_pickled_without_it_have_it_off():
    old = ce.Rules(ends=3)
    del vars(old)["no_tick"]
    assert pickle.loads(pickle.dumps(old)) == ce.Rules(ends=3)
