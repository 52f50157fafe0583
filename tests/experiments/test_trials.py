import numpy as np
import pytest

from curling_env.agents.names.players import Player, as_search
from curling_env.agents.search.rounds import wide_shots
from curling_env.evaluation.advised import AdvisedFixture, classify
from curling_env.experiments.method.arms import Arm
from curling_env.experiments.method.choosing import Effort
from curling_env.experiments.method.positions import Situation, set_out
from curling_env.experiments.method.trials import Trial, run_trials
from curling_env.experiments.method.verdicts import weigh
from curling_env.experiments.runner import TaskRunner
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.shot_kinds import GUARD
from curling_env.game.shots import HANDS, Shot
from curling_env.game.state import GameState
from curling_env.parallel.workers import Workers

BUTTON, AWAY = Arm(shot={"angle": 0, "weight": 0.66}), Arm(shot={"angle": 0, "weight": 1})


@pytest.fixture
def runner(tmp_path):
    return TaskRunner(tmp_path, Workers())


def computers(hand="normal", games=1, seed=0, names=("hard", "hard"), **how):
    return AdvisedFixture.of(names, HANDS[hand], Rules(), games, seed, **how)


def real_play(runner, **how):
    fixture = computers(describe=classify, **how)
    return fixture, runner.matches("", {0: fixture})[0]


def ask(runner, position, arms, hand="normal", positions=30, play_outs=2, whole_game=False, seed=0):
    source = set_out([GameState.from_dict(position)], positions)
    search = Player.of("points@budget=600", hand)
    fixture = computers(hand, seed=seed, purpose="test", one_end=not whole_game)
    trial = Trial(fixture, source, arms, search, play_outs, Effort(times=0, later_ends=20))
    return run_trials(runner, "", [trial])[0]


def test_two_identical_arms_differ_by_nothing(runner):
    answer = ask(
        runner, {}, {"a": Arm(kind="draw"), "b": Arm(kind="draw")}, "easy", whole_game=True
    )
    for measure in ("points", "score"):
        assert answer.results("a", measure).std() > 0.2
        assert np.array_equal(answer.results("a", measure), answer.results("b", measure))
        assert answer.gain("a", "b", 1, measure).value == 0
    assert (answer.results("a")[:, 0] != answer.results("a")[:, 1]).any()


@pytest.mark.parametrize("first", ["coral", "mint"])
def test_a_planted_effect_is_found_for_either_team(runner, first):
    """With the game's last stone and an empty house, a draw scores one and wins."""
    position = {"end": 2, "thrown": 7, "first": first}
    answer = ask(runner, position, {"draw": BUTTON, "away": AWAY}, whole_game=True)
    assert answer.gain("draw", "away", 1).value == 1
    assert answer.gain("draw", "away", 1, "score").value == 0.5
    assert weigh(answer.gain("draw", "away", 1), 0.1) is True
    assert weigh(answer.gain("away", "draw", 1), 0.1) is False


def test_a_planted_chance_is_measured(runner):
    """A draw aimed at the very edge of the house counts half the time."""
    edge = Arm(shot={"angle": 0, "weight": 0.5249})
    answer = ask(runner, {"thrown": 7}, {"edge": edge, "away": AWAY}, positions=600, play_outs=1)
    gain = answer.gain("edge", "away", 1)
    assert 0.4 < gain.low < 0.5 < gain.high < 0.6


def test_a_blank_and_a_point_lead_to_different_last_ends(runner):
    arms = {"one": BUTTON, "blank": AWAY}
    answer = ask(runner, {"thrown": 7}, arms, "hard", positions=100, whole_game=True)
    assert (answer.results("one") == 1).all()
    assert (answer.results("blank") == 0).all()
    assert (answer.results("one", "score") != answer.results("blank", "score")).mean() > 0.2


def test_each_arm_gets_a_shot_of_its_kind_or_the_position_is_left_out(runner):
    position = {"thrown": 2, "stones": [{"team": "coral", "x": 0, "y": 0}]}
    arms = {
        "guard": Arm(kind="guard", best={"cover": 1}),
        "not guard": Arm(kind="guard", forbid=True),
        "side": Arm(lies=2, thrown={"x": [60, None]}, weight=[0.6, 0.7]),
    }
    answer, state = ask(runner, position, arms, positions=6), GameState.from_dict(position)
    assert len(answer.rows) >= 4
    for guard, _, side, _ in answer.shots:
        _, x, y = state.play(Shot(*guard)).stones[-1]
        assert y < -115
        assert abs(x) < 20
        assert state.play(Shot(*side)).stones[-1].x >= 60
        assert 0.6 <= side[1] <= 0.7
    impossible = ask(runner, position, {"draw": BUTTON, "hit": Arm(kind="take-out")}, positions=3)
    assert str(impossible.gain("draw", "hit", 1)) == "no data"


def test_a_rare_kind_is_searched_as_well_as_a_common_one():
    """Few scattered shots cover a stone at the side, so the scatter has to be drawn for longer."""
    stones = [{"team": "coral", "x": 40, "y": -65}]
    state = GameState.from_dict({"end": 2, "thrown": 6, "score": {"coral": 1}, "stones": stones})
    games, arm = GameBatch.of([state] * 20, np.arange(20)), Arm(kind="guard", best={"cover": 1})
    assert arm.allows(games, wide_shots(games, 200)).mean() < 0.05
    assert arm.allows(games, arm.propose(games, 200)).mean() > 0.95
    assert Arm(kind="guard").allows(games, Arm(kind="guard").propose(games, 200)).all()
    search = as_search(Player.of("champion@budget=2000", "normal").make())
    thorough = as_search(Player.of("champion@budget=20000", "normal").make())
    best = arm.limit(thorough).search(games.take([0]))[0].values
    assert arm.limit(search).search(games)[0].values.mean() == pytest.approx(best.item(), abs=0.03)


def test_real_positions_are_the_advised_teams_and_fit_the_situation(runner):
    play, played = real_play(runner, games=40)
    assert len(played.throws) == 40 * 16
    assert played.first_ends["hammer"].sum() == 20
    found = Situation(end=2, throw=[3, 8], hammer=True, lies=[None, -1]).pick(play, played, 1000)
    assert (
        found.batch.records.dtype.isalignedstruct
    )  # Or every kernel would be compiled a second time.
    assert len(found.games) > len(set(found.games)) > 5
    for row in range(len(found.games)):
        state = found.batch.state(row)
        assert (state.end, state.to_throw, state.hammer) == (2, "coral", "coral")
        assert state.scoring[0].team == "mint"


def test_a_few_real_positions_come_from_many_games_and_throws(runner):
    found = Situation().pick(*real_play(runner, games=40), 40)
    assert len(set(found.games)) > 20  # Forty draws from forty games meet 25 of them, on average.
    assert len(set(found.batch.thrown)) > 6


def test_a_player_kept_from_guards_throws_none(runner):
    how, shares = {"hand": "easy", "names": ("points@budget=100", "easy"), "one_end": True}, []
    for ban in (True, False):
        _, played = real_play(runner, games=10, keep_to=Arm(kind="guard", forbid=ban), **how)
        own = played.throws[played.throws["team"] == 0]
        shares.append((own["kind"] == GUARD).mean())
    assert shares[0] == 0
    assert shares[1] > 0.9


def test_a_limit_that_rules_nothing_out_changes_no_throw(runner):
    how = {"games": 4, "names": ("master@budget=100", "hard"), "one_end": True}
    free, kept = (real_play(runner, keep_to=arm, **how)[1] for arm in (None, Arm(weight=(0, 1))))
    np.testing.assert_array_equal(kept.throws["rest"]["x"], free.throws["rest"]["x"])


@pytest.mark.parametrize(("bell", "spread"), [(False, 3**-0.5), (True, 6**-0.5)])
def test_the_advised_team_throws_with_the_hand_named(bell, spread):
    games = GameBatch.new(Rules(), 0, np.arange(4000), 0)
    errors = computers("easy", bell=bell).throw(games, np.tile([0, 0.6], (4000, 1))) - [0, 0.6]
    assert (errors / HANDS["easy"]).std(axis=0) == pytest.approx([spread] * 2, rel=0.04)
    assert (np.abs(errors) <= HANDS["easy"]).all()
