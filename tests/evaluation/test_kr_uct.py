"""The example agents/kr_uct.py."""

import ast
import math
import runpy
from pathlib import Path

import numpy as np
import pytest

import curling_env as ce

FILE = Path(__file__).parents[2] / "agents/kr_uct.py"
CODE = runpy.run_path(str(FILE))
LEAVES = pytest.mark.parametrize("leaves", ["forecast", "play_outs"])


def grown(games, **settings):
    return CODE["KRUCT"](**settings).search(games, [games.rng(row) for row in range(len(games))])


def depth_of(node):
    return 1 + max(map(depth_of, node.children.values()), default=0)


def test_it_uses_public_names_alone():
    tree = list(ast.walk(ast.parse(FILE.read_text("utf-8"))))
    modules = [node.module for node in tree if isinstance(node, ast.ImportFrom)]
    assert not any("curling_env" in module for module in modules)
    reference = (FILE.parents[1] / "docs/reference/api.md").read_text("utf-8")
    for node in tree:
        if isinstance(node, ast.Attribute) and ast.unparse(node.value) in ("ce", "games"):
            assert node.attr in reference


def test_a_shots_estimate_is_the_kernel_regression_of_all_results():
    node = CODE["Node"](ce.GameBatch.start(1, first="mint"), np.array([0.01, 0.02]))
    node.add(np.array([[0, 0.6], [0.01, 0.6]]), np.array([0.0, 1.0]))
    node.add(np.array([[0, 0.64]]), np.array([0.75]))
    node.update(1, 0.5)
    # For Mint: 1 at the first shot, 0 and 0.5 one width away, and 0.25 two widths away.
    near, far = math.exp(-1 / 2), math.exp(-4 / 2)
    assert node.density[0] == pytest.approx(1 + 2 * near + far)
    assert node.smoothed[0] == pytest.approx(1 + 0.5 * near + 0.25 * far)
    assert (node.best(0), node.best(10)) == (0, 2)


@LEAVES
def test_the_tree_goes_down_and_widens_as_the_budget_grows(leaves):
    games = ce.GameBatch.start(2, opening="random")
    small, large = (grown(games, leaves=leaves, budget=n) for n in (500, 3000))
    for few, many in zip(small, large, strict=True):
        assert len(few.root.shots) < len(many.root.shots)
        assert depth_of(many.root) >= 2
    assert depth_of(grown(games, leaves=leaves, depth=1)[0].root) == 1


def test_it_prefers_a_wide_target_to_a_lucky_throw():
    """With a shaky hand, its shot must win far more often than those that win if exact."""
    stones = [{"team": "mint", "x": 10, "y": 5}, {"team": "mint", "x": -16, "y": -150}]
    games = ce.GameBatch.of([{"end": 2, "first": "mint", "thrown": 7, "stones": stones}])
    (search,) = grown(games, hand="normal")

    def share_won(shots):
        return (games.play(np.repeat(shots, 200, axis=0)[None], "normal").lead > 0).mean()

    proposals = ce.propose_shots(games, 600)
    lucky = proposals[0, games.play(proposals).lead > 0]
    assert share_won([search.shot]) > share_won(lucky) + 0.15


@LEAVES
@pytest.mark.parametrize("game", ["table", "ice"])
def test_it_plays_both_games_within_its_budget(game, leaves):
    settings = {"budget": 200, "leaves": leaves}
    results = ce.evaluate(FILE, "random", "random", games=6, game=game, settings=settings)
    assert results.worst.value > 0.8
    assert 180 < results.throws.mean <= results.throws.max <= 200


def test_with_forecasts_it_beats_hard():
    results = ce.evaluate(FILE, "hard", "random", games=24, seed=5, settings={"budget": 600})
    assert results.worst.low > 0.6


@LEAVES
def test_a_games_shot_does_not_depend_on_the_batch(leaves):
    games = ce.GameBatch.start(3, opening="random")
    agent = ce.make_agent(FILE, budget=400, leaves=leaves)
    assert np.array_equal(agent.choose_batch(games)[2], agent.choose_batch(games.take([2]))[0])
    assert isinstance(agent.choose(games.state(0), games.rng(0)), ce.Shot)
