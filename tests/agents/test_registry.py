from pathlib import Path

import numpy as np
import pytest

import curling_env as ce
from curling_env.agents.weights import Weights

SAMPLES = Path(__file__).parents[1] / "samples"
STATE = ce.GameState.new()
SOURCE = """
import dataclasses
import curling_env as ce

@dataclasses.dataclass
class Draw:
    hand: tuple
    weight: float = 0.6
    def choose(self, state, rng):
        return ce.Shot(self.hand[0], self.weight)
"""


def first_shot(agent):
    return agent.choose(STATE, np.random.default_rng(0))


def test_a_python_file_gets_its_hand_and_settings(tmp_path):
    (tmp_path / "mine.py").write_text(SOURCE, encoding="utf-8-sig")
    assert first_shot(ce.make_agent(f"{tmp_path}/mine.py:Draw", "easy", weight=0.7)) == ce.Shot(
        0.03, 0.7
    )
    assert first_shot(ce.make_agent(tmp_path / "mine.py")) == ce.Shot(0.004, 0.6)
    with pytest.raises(ce.InputError, match=r"no agent 'Drew'.*Draw"):
        ce.make_agent(f"{tmp_path}/mine.py:Drew")


def test_weights_play_from_a_file_or_a_run_folder(tmp_path):
    champion = ce.make_agent(" Champion")
    champion.weights.save(tmp_path / "best.npz")
    shots = {first_shot(ce.make_agent(name)) for name in (tmp_path, str(tmp_path / "best.npz"))}
    assert shots == {first_shot(champion)}


@pytest.mark.parametrize("kind", ["search", "policy"])
def test_format_1_weights_still_play(kind):
    last_stone = ce.GameState.from_dict({"thrown": 7, "end": 2})
    shot = ce.make_agent(SAMPLES / f"{kind}-1.npz").choose(last_stone, np.random.default_rng(0))
    assert last_stone.play(shot).winner == "mint"


@pytest.mark.parametrize(
    ("name", "settings", "words"),
    [
        ("hrad", {}, "did you mean 'hard'"),
        ("champoin", {}, "did you mean 'champion'"),
        ("runs/none", {}, "no run folder"),
        ("none.npz", {}, "Cannot read"),
        ("none.py:A", {}, "Cannot read"),
        ("x" * 5000, {}, "Unknown agent"),
        ("hard", {"angels": 3}, "did you mean 'angles'"),
        ("hard", {"angles": 1000}, "at most 8,192"),
        ("champion", {"budget": 5}, "budget should be greater"),
        ("random", {"budget": 5}, "has no settings"),
    ],
)
def test_a_bad_name_or_setting_is_named(name, settings, words):
    with pytest.raises(ce.InputError, match=words):
        ce.make_agent(name, **settings)


@pytest.mark.parametrize(
    ("header", "arrays", "words"),
    [
        ({"game_version": 3}, {}, "version 3 of the game"),
        ({"format": 2}, {}, "format 2"),
        ({"kind": "oracle"}, {}, "Unknown kind"),
        ({}, {"second": np.zeros((5, 64))}, "'second' has shape"),
        ({}, {"heads": np.array([np.nan])}, "NaN"),
        ({}, {"heads": np.array([print])}, "not an array of numbers"),
    ],
)
def test_foreign_weights_are_refused(tmp_path, header, arrays, words):
    good = ce.make_agent("champion").weights
    Weights(good.header.replace(**header), good.arrays | arrays).save(tmp_path / "w.npz")
    with pytest.raises(ce.InputError, match=words):
        ce.make_agent(tmp_path / "w.npz")


def test_each_python_file_imports_its_own_neighbour(tmp_path):
    source = "import curling_env as ce\nfrom my_helper import PUSH\n"
    source += "agent = ce.agent_from_policy(lambda _: (0, PUSH))\n"
    for push in (-1, 1):
        (tmp_path / str(push)).mkdir()
        (tmp_path / str(push) / "my_helper.py").write_text(f"PUSH = {push}")
        (tmp_path / str(push) / "agent.py").write_text(source)
    shots = [first_shot(ce.make_agent(tmp_path / name / "agent.py")) for name in ("-1", "1")]
    assert [shot.weight for shot in shots] == [0.25, 1]


def test_settings_may_follow_any_name_and_results_keep_the_name():
    agent = ce.make_agent("hard@angles=41")
    assert agent.settings == {"angles": 41}
    (cell,) = ce.evaluate("random", agent, "empty", games=2)
    assert cell.opponent == "hard"
