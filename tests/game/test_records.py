import json
from pathlib import Path

import pytest

import curling_env as ce

SAMPLE = Path(__file__).parents[1] / "samples" / "record-1.json"


def test_format_1_opens_and_is_written_back_the_same(tmp_path):
    record = ce.GameRecord.load(SAMPLE)
    # A draw to the button is taken out, a guard is left short, and the hammer skips its throw.
    throws = list(record.replay())
    assert [len(throw.stones) for throw in throws] == [1, 1, 2, 2]
    assert (throws[-1].points, throws[-1].after.winner, record.mint) == (-1, "mint", "Guest")
    record.save(tmp_path / "copy.json")
    assert json.loads((tmp_path / "copy.json").read_text()) == json.loads(SAMPLE.read_text())


@pytest.mark.parametrize(
    ("damage", "words"),
    [
        (lambda r: r["score"].update(coral=2), "throws give 0 to 1, but it says 2 to 1"),
        (lambda r: r["throws"].append({"shot": None}), "end 2, throw 1: The game is over"),
        (lambda r: r["throws"][0]["shot"].update(weight=66), "end 1, throw 1: .*did you mean 0.66"),
        (lambda r: r["throws"].extend([{"shot": None}] * 2000), "at most 1600"),
        (lambda r: r.update(game_version=1), "version 1 of the game"),
        (lambda r: r.update(format=3), "format 3"),
        (lambda r: r.pop("throws"), "not a game record"),
    ],
)
def test_a_damaged_record_is_refused(damage, words):
    record = json.loads(SAMPLE.read_text())
    damage(record)
    with pytest.raises(ce.InputError, match=words):
        ce.GameRecord.from_dict(record)
