import numpy as np
import pytest

import curling_env as ce
from curling_env.evaluation.match import CHUNK_GAMES, play_match
from tests.evaluation.players import OUT, DrawsOnce, Wastes, write_agent


def test_one_point_an_end_against_an_opponent_who_wastes_every_stone():
    match = play_match(DrawsOnce(), Wastes(), games=6)
    assert match.tally == (6, 0, 0)
    assert match.margins.tolist() == [2] * 6
    assert match.measures == (1.0, 1.0, 1.0, 0.0, 0.0)
    # It has the hammer in the first end of every other game, and scoring gives the hammer away.
    assert match.ends["hammer"].tolist() == [False, False, True, False] * 3
    assert match.ends["end"].tolist() == [1, 2] * 6


def test_the_same_games_from_the_other_side():
    match = play_match(Wastes(), DrawsOnce(), games=6)
    assert match.tally == (0, 0, 6)
    assert match.measures == (-1.0, -1.0, 0.0, 1.0, 0.0)


def test_half_the_games_are_from_each_seat_and_a_blank_keeps_the_hammer():
    match = play_match(DrawsOnce(needs_hammer=True), Wastes(), games=8)
    assert match.margins.tolist() == [0, 1] * 4
    assert match.score.value == 0.75
    assert match.measures == (1.0, 0.0, 0.0, 0.0, 0.75)


def test_a_measure_with_no_ends_behind_it_is_none():
    measures = play_match(Wastes(), Wastes(), games=1).measures
    assert measures == (None, 0.0, 0.0, None, 1.0)


def test_extra_ends_are_counted():
    rules = {"ends": 1, "stones_per_team": 1, "extra_ends": True}
    match = play_match(Wastes(), Wastes(), games=1, rules=rules)
    assert match.ends["end"].tolist() == list(range(1, 101))


def test_a_game_depends_on_its_seed_and_number_alone():
    def margins(games, seed):
        return play_match("easy", "normal", games=games, seed=seed, opening="random").margins

    long = margins(CHUNK_GAMES + 20, 1)
    assert (margins(20, 1) == long[:20]).all()
    assert (margins(20, 2) != long[:20]).any()
    assert (long[CHUNK_GAMES:] != long[:20]).any()


def test_ends_add_up_to_margins_across_chunks():
    match = play_match("random", "random", games=CHUNK_GAMES + 30, opening="mixed")
    assert (np.bincount(match.ends["game"], match.ends["points"]) == match.margins).all()
    assert match.margins.any()


def test_records_replay_to_the_scores_with_each_hands_error():
    match = play_match(
        DrawsOnce(), "easy", games=5, opening="random", hands=("normal", "exact"), record=3
    )
    assert [r.states()[-1].score.lead("coral") for r in match.records] == match.margins[:3].tolist()
    errors = {"coral": [], "mint": []}
    for record in match.records:
        for state, throw in zip(record.states(), record.throws, strict=False):
            assert throw.opening == (state.thrown < 2)
            if not throw.opening:
                errors[state.to_throw].append(abs(throw.shot.angle - throw.intended.angle))
    assert 0.004 < max(errors["coral"]) <= 0.011 < max(errors["mint"]) <= 0.03


def test_a_batched_agent_is_asked_for_many_games_at_once():
    class Counts(Wastes):
        calls = 0

        def choose_batch(self, games):
            self.calls += 1
            return super().choose_batch(games)

    play_match(agent := Counts(), Wastes(), games=CHUNK_GAMES)
    assert 8 <= agent.calls <= 17


def test_an_agents_own_exception_reaches_a_python_caller():
    class Raises:
        def choose(self, state, rng):
            raise KeyError("mine")

    with pytest.raises(KeyError, match="mine"):
        play_match(Raises(), Wastes(), games=1)


def test_a_file_agent_starts_afresh_for_each_chunk(tmp_path):
    body = f"self.n = getattr(self, 'n', 0) + 1\nif self.n > 1: return ce.Shot{OUT}"
    file = write_agent(tmp_path / "once.py", body)
    rules = ce.Rules(ends=1, stones_per_team=1)
    assert play_match(file, Wastes(), games=CHUNK_GAMES + 1, rules=rules).tally.wins == 2
