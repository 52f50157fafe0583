import numpy as np
import pytest

import curling_env as ce
from curling_env.agents.search import player as player_module
from curling_env.agents.search.analysis import analyze, judge
from curling_env.agents.search.features import CONTEXTS
from curling_env.agents.search.inputs import inputs_of
from curling_env.agents.search.match_odds import MatchOdds
from curling_env.agents.search.rounds import wide_shots
from curling_env.game.batch import GameBatch
from curling_env.game.shots import HANDS
from tests.game.positions import position

HOUSE = position([(12, 5), (-50, -60)], [(20, -140)])
BOTH = pytest.mark.parametrize("name", ["champion", "master"])


def choose(state, hand="hard", name="champion", **settings):
    return ce.make_agent(name, hand, **settings).choose(state, np.random.default_rng(0))


def leads_after(state, shot, hand):
    """The thrower's lead after each of many deliveries of a shot."""
    rows = np.arange(1000)
    games = GameBatch.of([state] * len(rows), rows)
    games.throw(rows, [(shot.angle, shot.weight)] * len(rows), HANDS[hand])
    return games.lead * (1 - 2 * state.to_throw.number)


@BOTH
def test_the_search_finds_a_plain_draw(name):
    state = position([(80, 0)], end=2, thrown=7)
    assert (leads_after(state, choose(state, name=name), "hard") > 0).all()


@BOTH
def test_the_search_finds_a_plain_double_take_out(name):
    # Two behind, Mint wins only by removing both of Coral's stones, so that its own three count.
    state = position(
        [(-16, 0), (16, 0)], [(-100, -30), (100, -30)], end=2, thrown=7, score={"coral": 2}
    )
    assert (leads_after(state, choose(state, name=name), "hard") > 0).mean() > 0.9


def test_a_poor_hand_prefers_the_safe_shot():
    # A fine double take-out scores three and a miss can give up the end. A plain draw scores one.
    state = position([(30, -70), (80, -30)], [(80, -60), (-90, 60)], thrown=7)
    bold, safe = (choose(state, hand, "points") for hand in ("exact", "easy"))
    assert leads_after(state, bold, "exact").mean() > leads_after(state, safe, "exact").mean()
    assert leads_after(state, safe, "easy").mean() > leads_after(state, bold, "easy").mean()
    assert (leads_after(state, safe, "easy") > 0).mean() > 0.95
    assert safe.weight < 0.75 < bold.weight


@pytest.mark.parametrize("hand", ["exact", "hard"])
@pytest.mark.parametrize("budget", [100, 777, None, 35_000])
@BOTH
def test_the_search_keeps_to_its_budget(monkeypatch, hand, budget, name):
    thrown, real = [], player_module.value_throws

    def counting(game, rules, games, shots, *rest):
        thrown.append(shots.shape[1])
        real(game, rules, games, shots, *rest)

    monkeypatch.setattr(player_module, "value_throws", counting)
    choose(HOUSE, hand, name, **({"budget": budget} if budget else {}))
    allowed = budget or 1500  # The manual's default.
    assert (0.9 if allowed > 100 else 0.5) * allowed < sum(thrown) <= allowed


@BOTH
def test_the_compiled_network_is_the_plain_one(name):
    player, games = ce.make_agent(name), GameBatch.of([HOUSE] * 50, np.arange(50))
    shots, after = wide_shots(games, 1), games.take(np.arange(50))
    after.throw(np.arange(50), shots[:, 0], HANDS["exact"])
    inputs = inputs_of(games, player.hand, after, player.design.inputs)
    arrays = player.weights.arrays
    units = inputs.features.astype(float)
    for layer in ("first", "second"):
        units = np.maximum(units @ arrays[layer][1:] + arrays[layer][0], 0)
    head = arrays["heads"][3]  # Four throws are left.
    plain = np.exp(units @ head[1:] + head[0])
    plain /= plain.sum(axis=1, keepdims=True)
    assert np.abs(player.spreads(games, shots)[:, 0, 4:13] - plain).max() < 0.02


@BOTH
def test_mirrored_throws_have_the_same_value(name):
    player, games = ce.make_agent(name), GameBatch.of([HOUSE])
    shots = wide_shots(games, 200)
    mirrored = player.values(GameBatch.of([HOUSE.mirrored()]), shots * (-1, 1))
    assert np.array_equal(player.values(games, shots), mirrored)


@pytest.mark.parametrize(("name", "thrown"), [("champion", 3), ("master", 3), ("master", 6)])
def test_a_limited_search_keeps_to_its_kind(name, thrown):
    player, state = ce.make_agent(name), position([(12, 5)], [(20, -140)], thrown=thrown)
    gentle = player.limited_to(lambda games, shots: shots[..., 1] < 0.45)
    assert gentle.choose(state, np.random.default_rng(0)).weight < 0.45
    assert player.allow is None


def test_stakes_follow_the_hammer_across_ends():
    ends = np.zeros((CONTEXTS, 2, 9))
    ends[:, 1, 5] = ends[:, 0, 3] = 1  # The hammer always takes one.
    chances = MatchOdds(ce.Rules(), ends).chances(GameBatch.of([position(thrown=7)]))[0]
    outcomes = dict(zip(range(-8, 9), chances.argmax(axis=1), strict=True))
    win, draw, loss = range(3)
    assert [outcomes[points] for points in (-2, -1, 0, 1, 2)] == [loss, draw, win, draw, win]


@pytest.mark.parametrize(
    "rules",
    [{"stones_per_team": 6}, {"stones_per_team": 8, "ends": 1}, {"ends": 3, "extra_ends": True}],
)
@BOTH
def test_the_search_warns_of_other_rules_and_plays_them(rules, name):
    with pytest.warns(UserWarning, match="trained for other rules"):
        (cell,) = ce.evaluate(f"{name}@budget=200", "easy", "empty", games=20, rules=rules)
    assert cell.score > 0.8


def test_the_policy_refuses_other_rules():
    with pytest.raises(ce.InputError, match="stones_per_team is 6, not 4"):
        choose(position(rules={"stones_per_team": 6}), name="policy")


def test_the_chances_of_a_last_stone_are_those_of_real_throws():
    state, shot = position([(20, 10)], end=2, thrown=7), ce.Shot(-0.03, 0.66)
    won = (leads_after(state, shot, "easy") > 0).mean()
    assert 0.1 < won < 0.9
    assert judge(state, shot, ce.make_agent("champion", "easy")).win == pytest.approx(won, abs=0.06)


def test_the_map_of_an_empty_last_stone_is_the_house():
    analysis = analyze(position(end=2, thrown=7), ce.make_agent("champion", "exact"))
    straight = analysis.values[:, len(analysis.angles) // 2]
    assert np.array_equal(straight == 1, (analysis.weights > 0.5249) & (analysis.weights < 0.7878))
    assert set(straight.round(9)) == {0.5, 1}


def test_the_command_reports_and_draws(curling, tmp_path):
    position([(80, 0)], end=2, thrown=7).save(tmp_path / "p.json")
    result = curling("analyze", tmp_path / "p.json", "--agent", "random", "--json").json
    assert result["throws"][0]["spread"] == {"1": 1}
    assert (result["agent_throw"]["loss"], result["judge"]) == (1, "master")
    judged = curling("analyze", tmp_path / "p.json", "--agent", "points", "--judge", "champion")
    assert "points's" in judged.out
    assert "Champion's own, and may be far off" in judged.out
    assert "search player" in curling("analyze", tmp_path / "p.json", "--judge", "hard").error
    shown = curling("analyze", tmp_path / "p.json", "--out", tmp_path / "a.png")
    assert "100.0%" in shown.out
    assert "if both teams play on like Master" in shown.out
    assert (tmp_path / "a.png").read_bytes().startswith(b"\x89PNG")
    assert "End 2, throw 8: Mint" in shown.out and "to win the game  stays" in shown.out
    position(end=3).save(tmp_path / "over.json")
    assert "game is over" in curling("analyze", tmp_path / "over.json").error


def test_the_picture_shows_the_agents_own_throw(curling, tmp_path):
    position([(80, 0)], end=2, thrown=7).save(tmp_path / "p.json")
    pictures = set()
    for angle in (-0.6, 0.6):
        agent = f"class A:\n    def choose(self, state, rng):\n        return {angle}, 1\n"
        (tmp_path / "a.py").write_text(agent)
        asked = ("--agent", tmp_path / "a.py", "--out", tmp_path / "a.png")
        assert "leaves play" in curling("analyze", tmp_path / "p.json", *asked).out
        pictures.add((tmp_path / "a.png").read_bytes())
    assert len(pictures) == 2


@pytest.mark.parametrize("thrown", range(1, 5))
def test_early_throws_of_six_stones_get_a_learned_spread(thrown):
    state = position([(0, 0)], thrown=thrown, rules={"stones_per_team": 6})
    with pytest.warns(UserWarning, match="stones_per_team is 6"):
        spread = judge(state, choose(state), ce.make_agent("champion")).spread
    assert max(spread.values()) > 0.25  # An untrained head gives each outcome a ninth.


def test_analyze_warns_of_a_hand_that_no_search_has_met(curling, tmp_path):
    ce.GameState.new().save(file := tmp_path / "position.json")
    asked = ("analyze", file, "--set", "budget=100", "--hand")
    shaky, easy = curling(*asked, "0.05,0.15"), curling(*asked, "easy")
    assert "may be far off" in shaky.err and "chances hold" not in shaky.out
    assert "may be far off" not in easy.err


@pytest.mark.parametrize(
    ("rules", "flags", "words"),
    [
        ({"physics": {"min_weight": 0.9}}, [], "under these rules"),
        ({}, ["--hand", "easy"], "with the easy hand"),
        ({}, ["--agent", "normal"], "with the normal hand"),
        ({}, ["--set", "budget=100"], "for this player"),
    ],
)
def test_analyze_promises_no_chances_that_were_never_checked(
    curling, tmp_path, rules, flags, words
):
    position(end=2, thrown=7, rules=rules).save(file := tmp_path / "position.json")
    printed = curling("analyze", file, *flags).out
    assert printed.endswith(f"never checked {words}.\n")
    assert "chances hold" not in printed
    assert curling("analyze", file, *flags, "--json").json["checked"] is False


def test_analyze_names_the_line_at_which_an_agent_fails(curling, tmp_path):
    ce.GameState.new().save(file := tmp_path / "position.json")
    (agent := tmp_path / "mine.py").write_text("class A:\n  def choose(self, s, rng): 1 / 0\n")
    assert "failed at line 2 (ZeroDivision" in curling("analyze", file, "--agent", agent).error
