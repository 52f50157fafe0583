"""The rules on ice, its hands, positions and records, and the computer."""

import json
import math

import numpy as np
import pytest

import curling_env as ce
from curling_env.game.shots import HANDS

ICE, RULES = ce.IcePhysics(), ce.Rules.ice(ends=2, extra_ends=False)
AWAY = ce.IceShot(0.0, 2.0, 1)


def position(coral=(), mint=(), rules=RULES, **fields):
    stones = [{"team": "coral", "x": x, "y": y} for x, y in coral]
    stones += [{"team": "mint", "x": x, "y": y} for x, y in mint]
    return ce.GameState.from_dict({"rules": rules, "stones": stones, **fields})


def hit(x, y):
    return ce.IceShot(*ICE.aim_at(x, y, 1, 3.8))


def test_the_competitions_rules_and_how_they_are_stored():
    rules = ce.Rules.ice()
    assert (rules.game, rules.stones_per_team, rules.ends, rules.extra_ends) == ("ice", 8, 10, True)
    assert rules == ce.Rules(physics=ICE) == ce.Rules.parse({"game": "ICE"})
    for each in (rules, RULES, ce.Rules.ice(stones_per_team=4, physics={"curl": 0})):
        for stored in (each.to_dict(), each.changed(), each.model_dump(mode="json")):
            assert stored["game"] == "ice"
            assert ce.Rules.parse(json.loads(json.dumps(stored))) == each
    assert "game" not in ce.Rules().to_dict()


@pytest.mark.parametrize(
    ("call", "words"),
    [
        (lambda: ce.Rules.ice(hog_rule=False), "always holds"),
        (lambda: ce.Rules.ice(physics={"curls": 0}), "did you mean 'curl'"),
        (lambda: ce.Rules.ice(physics=ce.Physics()), "the physics is the table's"),
        (lambda: ce.Rules(physics={"curl": 0}), "unknown key 'physics.curl'"),
        (lambda: position().play(ce.Shot(0, 0.6)), r"an IceShot\(angle, speed, turn\)"),
        (lambda: ce.GameState.new().play(AWAY), r"a Shot\(angle, weight\)"),
        (lambda: ce.GameBatch.start(1, RULES).play([(0, 4.1, 1)]), "outside 2 to 4 m/s"),
        (lambda: ce.GameBatch.start(1, RULES).play([AWAY], (0.004, 0.006)), "the table's hard"),
        (lambda: ce.evaluate("ppo", game="ice"), "game is ice, not table"),
        (lambda: ce.evaluate("champion", game="ice"), "plays only the table game"),
        (lambda: ce.evaluate("hard@angles=9", game="ice"), "on ice: unknown key 'angles'"),
        (lambda: ce.evaluate("hard@aims=9"), "unknown key 'aims'"),
        (lambda: ce.evaluate("hard", game="table", rules=RULES), "rules are for the ice game"),
    ],
)
def test_what_belongs_to_the_other_game_is_refused(call, words):
    with pytest.raises(ce.InputError, match=words):
        call()


@pytest.mark.parametrize(
    ("place", "thrown", "protected"),
    [
        ((0, -3), 4, True),
        ((0, -3), 6, False),
        ((0, -1.9), 2, False),  # In the house.
        ((2.0, -0.15), 2, True),
        ((2.0, -0.14), 2, False),  # Not wholly short of the button's line.
    ],
)
def test_the_five_rock_rule(place, thrown, protected):
    before = position(mint=[place], thrown=thrown)
    throw = before.follow(ce.IceShot(*ICE.aim_at(*place, 1, 3.8)))
    assert np.isnan(throw.trajectory.rest[0]).all()
    assert throw.rule_broken == ("free_guard_zone" if protected else None)
    assert (throw.after.stones == before.stones) == protected


def test_the_sixth_throw_may_remove_a_guard_and_any_may_remove_its_own():
    assert position(coral=[(0, -3)], thrown=5).follow(hit(0, -3)).rule_broken is None
    assert position(coral=[(0, -3)], thrown=2).follow(hit(0, -3)).rule_broken is None


def test_a_stone_must_be_wholly_past_the_hog_line():
    short, past = (position().follow(ce.IceShot(*ICE.aim_at(0, y))) for y in (-6.26, -6.25))
    assert (short.rule_broken, short.stones) == ("hog_rule", ())
    assert (past.rule_broken, len(past.stones)) == (None, 1)


def test_scoring_the_hammer_and_an_extra_end():
    rules = ce.Rules.ice(ends=1)
    assert not position([(1.974, 0)], rules=rules).scoring
    won = position([(1.973, 0), (0, 1)], rules=rules, thrown=15).play(AWAY)
    assert (won.score.coral, won.winner) == (2, "coral")
    blank = position(rules=rules, thrown=15).play(AWAY)
    assert (blank.end, blank.is_over, blank.hammer) == (2, False, "mint")


@pytest.mark.parametrize(("hand", "times"), [("hard", 1), ("normal", 2.5), ("easy", 7)])
def test_a_hand_adds_normal_errors_even_past_the_greatest_speed(hand, times):
    games = ce.GameBatch.start(20_000, RULES)
    thrown = games.throw(np.arange(20_000), [(0.0, 4.0, -1)] * 20_000, HANDS[hand])
    errors = (thrown[:, :2] - (0, 4)) / (0.0018 * times, 0.0076 * times)
    np.testing.assert_allclose(np.cov(errors.T), np.eye(2), atol=0.03)
    np.testing.assert_allclose((abs(errors) > 1.96).mean(axis=0), 0.05, atol=0.006)
    assert (thrown[:, 2] == -1).all()


def test_a_batch_plays_as_single_games_do():
    games = ce.GameBatch.start(6, RULES, opening="mixed", first="alternate")
    states = [games.state(row) for row in range(6)]
    for _ in range(12):
        shots = ce.choose_shots("normal", games)
        games = games.play(shots)
        states = [s.play(ce.IceShot(*shot)) for s, shot in zip(states, shots, strict=True)]
    assert states == [games.state(row) for row in range(6)]
    np.testing.assert_array_equal(games.observations(), [ce.observe(s) for s in states])


def test_an_observation_gives_each_stones_bearing_and_the_speed_of_a_draw_to_it():
    seen = ce.observe(position([(0.5, -4)], thrown=2))
    assert seen[4] == pytest.approx(math.atan2(0.5, 34.405) / 0.12)
    assert seen[5] == pytest.approx(ce.action_for(ce.IceShot(*ICE.aim_at(0.5, -4)))[1], abs=0.002)


def test_hard_picks_the_best_rated_of_a_thousand_throws():
    state = position([(0.3, -2.9), (1.0, 0.4)], [(0.1, 0.2), (-0.6, -0.5)], thrown=14)
    depths, extra = np.linspace(-4, 1.2, 14), (4 - 2.40334) * (np.arange(1, 7) / 6) ** 2
    aims = [(x, turn) for x in np.linspace(-1.5, 1.5, 25) for turn in (-1, 1)]
    lines = [(y, ICE.aim_at(0, y)) for y in depths]
    lines += [(0, ICE.aim_at(0, 0, 1, 2.40334 + more)) for more in extra]
    grid = [(x / (y + 38.405) + t * a, v, t) for y, (a, v, _) in lines for x, t in aims]

    def rating(shot):
        after = state.play(ce.IceShot(*shot))
        own = [s.distance for s in after.stones if s.team == "coral"]
        points = sum(10 if s.team == "coral" else -14 for s in after.scoring)
        return points + 2 * (1 - min([*own, 1.974]) / 1.974)

    (chosen,) = ce.choose_shots("hard", ce.GameBatch.of([state]))
    assert len(grid) == 1000
    assert rating(chosen) == pytest.approx(max(map(rating, grid)), abs=0.002)


@pytest.mark.parametrize(("level", "below"), [("hard", "normal"), ("normal", "easy")])
def test_each_level_beats_the_one_below(level, below):
    assert ce.evaluate(level, below, "mixed", game="ice", games=60, seed=3).worst.low > 0.5


def test_a_record_says_which_game_it_is_and_replays(curling, tmp_path):
    flags = ("--against", "easy", "--opening", "random", "--games", 2, "--hand", "easy")
    found = curling("evaluate", "random", "--game", "ice", *flags, "--record", tmp_path, "--json")
    assert found.json["rules"] == RULES.to_dict()
    record = ce.GameRecord.load(sorted(tmp_path.iterdir())[0])
    assert record.start.rules == RULES and len(record.throws) == 32
    assert isinstance(record.throws[2].intended, ce.IceShot)
    assert [throw.after for throw in record.replay()] == record.states()[1:]
    record.states()[5].save(tmp_path / "position.json")
    assert ce.GameState.load(tmp_path / "position.json") == record.states()[5]


def test_a_tournament_takes_the_game(curling):
    found = curling("tournament", "random", "--game", "ice", "--games", 4, "--json").json
    assert found["rules"]["game"] == "ice"
