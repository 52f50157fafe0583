import copy

from curling_env.support.configs import assign, differences, merge

BASE = {"steps": 5, "env": {"count": 2, "opponent": {"easy": 1}}}


def test_sections_merge_key_by_key_and_deeper_values_are_replaced():
    before, layer = copy.deepcopy(BASE), {"env": {"opponent": {"hard": 1}}}
    assert merge(BASE, layer, {"steps": 6}) == {
        "steps": 6,
        "env": {"count": 2, "opponent": {"hard": 1}},
    }
    assert merge(BASE, layer, depth=1)["env"] == {"opponent": {"hard": 1}}
    assert merge(BASE, layer, depth=3)["env"]["opponent"] == {"easy": 1, "hard": 1}
    assert before == BASE


def test_a_dotted_key_replaces_its_own_value_and_no_other():
    assert assign(BASE, "env.opponent.hard", 2)["env"]["opponent"] == {"easy": 1, "hard": 2}
    assert assign(BASE, "env", {"id": "x"}) == {"steps": 5, "env": {"id": "x"}}
    assert assign(BASE, "steps.many", 1)["steps"] == {"many": 1}


def test_differences_name_each_key_with_both_values():
    other = {"steps": 5, "env": {"count": 3, "opponent": {"hard": 1}}, "seed": None}
    assert differences(BASE, other) == [
        ("env.count", 2, 3),
        ("env.opponent.easy", 1, None),
        ("env.opponent.hard", None, 1),
    ]
