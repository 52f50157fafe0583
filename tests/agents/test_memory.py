"""`new_game` and `inform`, and the order in which an agent sees its games."""

import re
import threading
from pathlib import Path

import gymnasium as gym
import numpy as np
import pytest

import curling_env as ce
from curling_env.agents.names.players import Player
from curling_env.agents.sides import OneGame
from curling_env.evaluation.advised import AdvisedFixture
from curling_env.evaluation.match import play_match
from curling_env.evaluation.play_outs import play_on
from curling_env.evaluation.tournament.round_robin import run_tournament
from curling_env.game.shots import HANDS
from tests.agents.witness import Witness, games_in, write_witness
from tests.evaluation.players import BUTTON, write_agent

THROWS = [(end, thrown) for end in (1, 2) for thrown in range(8)]
SLOWING = {"deceleration": (150, 230)}


@pytest.fixture
def diary(tmp_path):
    return tmp_path / "diary"


class Noting:
    """Has no `new_game`, and notes where it was asked."""

    def __init__(self):
        self.asked = []

    def choose(self, state, rng):
        self.asked.append((state.end, state.thrown))
        return ce.Shot(*BUTTON)


class Batched:
    """Makes another agent's choices, but takes its games side by side."""

    def __init__(self, agent):
        self.choose = agent.choose

    def choose_batch(self, games):
        return [self.choose(games.state(row), games.rng(row)) for row in range(len(games))]


class Scattering:
    def choose(self, state, rng):
        return ce.Shot(rng.uniform(-0.1, 0.1), rng.uniform(0.6, 0.9))


def test_an_agent_that_plays_itself_sees_each_game_whole_and_in_order():
    agent = Noting()
    ce.evaluate(agent, agent, "empty", games=5)
    assert agent.asked == THROWS * 5


def test_playing_games_in_order_changes_no_throw():
    drawn = {**SLOWING, "hand": ["easy", "hard"]}
    results = [
        ce.evaluate(agent, "hard", "mixed", games=30, randomize=drawn)
        for agent in (Scattering(), Batched(Scattering()))
    ]
    assert results[0].results == results[1].results
    assert np.array_equal(results[0].margins, results[1].margins)


@pytest.mark.parametrize("game", ["table", "ice"])
def test_it_is_told_of_every_throw_as_delivered(diary, game):
    results = ce.evaluate(Witness(diary), "easy", "random", games=4, hand="easy", game=game)
    games = games_in(diary)
    assert [game["lead"] for game in games] == results.margins[0].tolist()
    throws = 4 * results.rules.stones_per_team
    heard = {(game["team"], game["told"], game["asked"], game["as_delivered"]) for game in games}
    assert heard == {("coral", throws, throws // 2 - 2, True)}


def test_one_object_on_both_sides_has_a_memory_for_each(diary):
    agent = Witness(diary)
    play_match(agent, agent, games=3)
    assert [(game["team"], game["asked"]) for game in games_in(diary)] == [
        ("coral", 8),
        ("mint", 8),
    ] * 3


def test_new_game_may_return_another_player(diary):
    class Factory:
        def new_game(self):
            player = Witness(diary)
            player.new_game()
            return player

        def choose(self, state, rng):
            raise AssertionError("Only its players are asked.")

    ce.evaluate(Factory(), Factory(), "empty", games=2)
    assert len(games_in(diary)) == 4


def test_a_lone_position_is_a_game_that_starts_there():
    class Counting:
        def new_game(self):
            self.throws = 0

        def choose(self, state, rng):
            self.throws += 1
            return ce.Shot(0.1 * self.throws, 0.6)

    assert ce.choose_shots(Counting(), ce.GameBatch.start(3)).tolist() == [[0.1, 0.6]] * 3


def test_a_memory_that_cannot_be_kept_apart_is_refused(diary):
    locked, shared = Witness(diary), Witness(diary)
    locked.lock = threading.Lock()
    with pytest.raises(ce.InputError, match="two games at once and cannot be copied"):
        play_match(locked, locked, games=1)
    assert len(play_match(locked, "easy", games=2).margins) == 2
    sharing, confused = Noting(), Noting()
    sharing.new_game, confused.new_game = lambda: shared, lambda: 3
    with pytest.raises(ce.InputError, match="still in another game"):
        play_match(sharing, sharing, games=1)
    with pytest.raises(ce.InputError, match="must return an agent or None, not 3"):
        play_match(confused, "easy", games=1)


def test_one_game_holds_back_the_throws_before_its_first_choice(diary):
    player, state, rng = OneGame(Witness(diary)), ce.GameState.new(), np.random.default_rng(0)
    while not state.is_over:
        shot = player.choose(state, rng) if state.to_throw == "mint" else None
        after = state.play(shot) if shot else state.skip()
        player.inform(state, shot, after)
        state = after
    (game,) = games_in(diary)
    assert (game["team"], game["told"], game["skipped"]) == ("mint", 16, 8)


def test_play_outs_are_games_that_start_after_the_given_shot(diary):
    witness = Player.of(Witness(diary))
    fixture = AdvisedFixture(
        witness, Player.of("easy"), ce.Rules(), "empty", 3, 0, hand=HANDS["hard"]
    )
    shots = np.array([[BUTTON, (0.1, 0.6)]])
    points, scores = play_on(fixture, ce.GameBatch.start(1), shots, range(3))
    games = games_in(diary)
    assert [(game["start"], game["told"]) for game in games] == [([1, 1], 15)] * 6
    assert sorted(scores.ravel()) == sorted((np.sign(game["lead"]) + 1) / 2 for game in games)
    first_ends = play_on(
        AdvisedFixture(**vars(fixture) | {"one_end": True}), ce.GameBatch.start(1), shots, range(3)
    )
    assert np.array_equal(points, first_ends[0])


def test_a_tournament_plays_an_entrys_games_whole_and_in_order(tmp_path, diary):
    order = (
        "assert state.end * 8 + state.thrown > self.last\nself.last = state.end * 8 + state.thrown"
    )
    counter = write_agent(tmp_path / "entries" / "counter.py", f"{order}\nself.count()")
    with counter.open("a") as file:
        file.write(
            "    last = asked = 0\n    def count(self):\n        self.asked += 1\n"
            "        self.last = self.last if self.asked % 8 else 0\n"
        )
    witness = write_witness(tmp_path / "mine.py", diary)
    standings = run_tournament([counter, witness], games=4, opening="empty")
    assert not standings.forfeits
    assert [(game["told"], game["asked"]) for game in games_in(diary)] == [(16, 8)] * 8


def test_an_entry_that_loses_its_process_or_fails_to_listen_forfeits_one_game(tmp_path, diary):
    died = tmp_path / "died"
    once = f"os.path.exists({str(died)!r}) or (os.mkdir({str(died)!r}), os._exit(3))"
    standings = run_tournament([write_witness(tmp_path / "mine.py", diary, once)], games=3)
    assert [(one.cause, one.games) for one in standings.forfeits] == [("exit", 1)]
    assert len(games_in(diary)) == 2
    unwritable = write_witness(tmp_path / "deaf.py", tmp_path / "nowhere" / "diary")
    ((_, problem),) = run_tournament([unwritable], games=2).unrated
    assert "forfeited every game" in problem.reason and "FileNotFoundError" in problem.reason


class Peeking:
    """Notes every deceleration that it is shown."""

    def __init__(self):
        self.seen = set()

    def inform(self, before, shot, after):
        self.seen |= {before.rules.physics.deceleration, after.rules.physics.deceleration}

    def choose(self, state, rng):
        self.seen.add(state.rules.physics.deceleration)
        return ce.Shot(*BUTTON)


class PeekingInBatches(Peeking):
    def choose_batch(self, games):
        self.seen |= {games.state(row).rules.physics.deceleration for row in range(len(games))}
        self.seen |= set(games.packed_rules["sheet"]["deceleration"].tolist())
        return np.tile(BUTTON, (len(games), 1))


@pytest.mark.parametrize("kind", [Peeking, PeekingInBatches])
def test_hidden_draws_move_the_stones_and_are_shown_only_to_the_opponent(kind):
    blind, sighted, opponent = kind(), kind(), Peeking()
    hidden = ce.evaluate(blind, opponent, "empty", games=6, randomize=SLOWING, hidden=True)
    shown = ce.evaluate(sighted, opponent, "empty", games=6, randomize=SLOWING)
    assert blind.seen == {190}
    assert len(sighted.seen) == 6 and opponent.seen == sighted.seen
    assert hidden.results == shown.results
    assert "hidden" in hidden.conditions and "hidden" not in shown.to_dict()
    assert type(hidden).from_dict(hidden.to_dict()).hidden


@pytest.mark.parametrize("hidden", [True, False])
def test_a_policys_wrappers_are_shown_the_draw_unless_it_is_hidden(hidden):
    seen = set()

    class Peeks(gym.Wrapper):
        def step(self, action):
            *outcome, info = self.env.step(action)
            seen.update((info["deceleration"], self.unwrapped.state.rules.physics.deceleration))
            return *outcome, info

    env = Peeks(gym.make("TableCurling-v0", randomize=SLOWING))
    agent = ce.agent_from_policy(lambda observation: np.zeros(2), env=env)
    seen.clear()
    ce.evaluate(agent, "easy", "empty", games=4, randomize=SLOWING, hidden=hidden)
    assert (seen == {190}) if hidden else len(seen - {190}) == 4


def test_hidden_needs_something_to_hide(curling):
    assert "give randomize" in curling("evaluate", "easy", "--hidden").error
    assert (
        "--hidden cannot go with --ladder"
        in curling("evaluate", "easy", "--hidden", "--ladder").error
    )


def test_analyze_tells_an_agent_of_a_records_earlier_throws(curling, tmp_path, diary):
    (record,) = play_match("easy", "easy", games=1, record=1).records
    record.save(tmp_path / "game.json")
    agent = write_witness(tmp_path / "mine.py", diary, "assert len(self.throws) == 10")
    options = "--throw", 11, "--agent", agent, "--judge", "champion@budget=300", "--json"
    assert "agent_throw" in curling("analyze", tmp_path / "game.json", *options).json


def test_the_manuals_agent_corrects_its_weight(capsys):
    page = (Path(__file__).parents[2] / "docs/how-to/memory.md").read_text("utf-8")
    code = re.search(r"```python\n(.*?)```", page, re.S)[1]
    exec(code.replace("games=200", "games=2"), names := {})
    assert "draws hidden from the agent" in capsys.readouterr().out
    player = names["Corrects"]()
    player.new_game()
    slow = ce.GameState.new({"physics": {"deceleration": 230}})
    misses = []
    for _ in range(2):
        shot = player.choose(ce.GameState.new(), None)
        player.inform(slow, shot, slow.play(shot))
        misses.append(slow.play(shot).stones[0].distance)
    assert misses[1] < misses[0] / 4


@pytest.mark.parametrize("self_play", [False, True])
def test_collect_tells_an_agent_of_its_games(diary, self_play):
    env_id = "TableCurlingSelfPlay-v0" if self_play else None
    data = ce.collect(Witness(diary), 3, env_id=env_id, opening="random")
    games = games_in(diary)
    assert [game["team"] for game in games] == ["coral", "mint"][: 1 + self_play] * 3
    assert {(game["told"], game["asked"], game["as_delivered"]) for game in games} == {
        (16, 6, True)
    }
    assert len(data) == 6 * len(games)


def test_collect_plays_the_same_games_in_order():
    agent = Noting()
    ce.collect(agent, 3, opponent=agent, opening="empty")
    assert agent.asked == THROWS * 3
    options = {"opponent": ["easy", "hard"], "randomize": SLOWING}
    one, other = (ce.collect(a, 6, **options) for a in (Scattering(), Batched(Scattering())))
    for name in ("observations", "actions", "rewards", "games", "final_observations"):
        assert np.array_equal(getattr(one, name), getattr(other, name))
    assert one.conditions["opponent"].tolist() == other.conditions["opponent"].tolist()


def test_collect_and_the_environment_hide_their_draws():
    agent = Peeking()
    data = ce.collect(agent, 3, randomize=SLOWING, hidden=True)
    assert agent.seen == {190} and data.header.options["hidden"]
    assert len(set(data.conditions["deceleration"])) == 3
    envs = gym.make_vec("TableCurling-v0", 2, randomize=SLOWING, hidden=True)
    assert "deceleration" not in envs.reset(seed=0)[1]
    states = *envs.unwrapped.states, envs.unwrapped.games.state(1)
    assert {state.rules.physics.deceleration for state in states} == {190}


@pytest.mark.parametrize(
    ("members", "reason"),
    [
        ({"new_game": lambda self, state: None}, r"must be new_game\(self\)"),
        ({"inform": lambda self, shot: None}, r"must be inform\(self, before, shot, after\)"),
    ],
)
def test_a_method_with_other_parameters_is_told_the_right_ones(members, reason):
    with pytest.raises(ce.InputError, match=reason):
        play_match(type("Mine", (Noting,), members)(), "random", games=1)


def test_a_flag_called_new_game_is_no_method():
    agent = Noting()
    agent.new_game = True
    play_match(agent, "random", games=1)
    assert len(agent.asked) == 8
