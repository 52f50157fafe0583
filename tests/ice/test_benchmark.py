"""That the ice's benchmark measures the right things. No test here depends on a speed."""

import json

import benchmark_ice


def test_pymunk_plays_the_same_game_and_the_published_agreement_is_todays(tmp_path, capsys):
    benchmark_ice.main(["--quick", "--out", str(tmp_path / "solver.json")])
    results = json.loads((tmp_path / "solver.json").read_text("utf-8"))
    assert results["speed"]["pymunk"]["median_mm"] < 10
    assert results["agreement"] == json.loads(benchmark_ice.DATA.read_text("utf-8"))["agreement"]
    assert "| 2 or more | 146 |" in capsys.readouterr().out
