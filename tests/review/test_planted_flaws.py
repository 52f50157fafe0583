"""A review must find a flaw that was put into a good agent, and price it as real games do."""

import time

import gymnasium as gym
import numpy as np
import pytest

import curling_env as ce
from curling_env.game.shot_kinds import TAKE_OUT, foresee

AWAY = (0.65, 1.0)
GOOD, RIVAL = "hard@angles=15", "normal"
SHORT = {"rules": {"stones_per_team": 2}, "opening": "empty"}


class Spoiled:
    """A good agent that throws the stone away wherever `spoils(games, shots)` says so."""

    def __init__(self, spoils, good=GOOD):
        self.good = ce.make_agent(good)
        self.spoils = spoils

    def choose(self, state, rng):
        return ce.Shot(*self.choose_batch(ce.GameBatch.of([state]))[0])

    def choose_batch(self, games):
        shots = self.good.choose_batch(games)
        return np.where(self.spoils(games, shots)[:, None], AWAY, shots)


def really_lost(spoiled):
    good, bad = (ce.evaluate(one, RIVAL, games=2000, seed=1, **SHORT) for one in (GOOD, spoiled))
    return ce.compare(good, bad).mean


def agree(one, other):
    return abs(one.value - other.value) < np.hypot(one.high - one.value, other.high - other.value)


def test_a_spoiled_throw_is_named_first_and_costs_what_was_really_lost():
    spoiled = Spoiled(lambda games, _: (games.end == 2) & (games.thrown == 3))
    found = ce.review(spoiled, RIVAL, games=300, play_outs=8000, judge=GOOD, **SHORT)
    lost = really_lost(spoiled)
    assert lost.low > 0.1 and agree(found.by_throw[2, 4], lost)
    assert found.total.value == pytest.approx(found.by_throw[2, 4].value)
    assert found.findings[0].startswith("Most is lost on end 2, throw 4 (its last stone)")
    assert {(one.number, one.thrown) for one in found.worst} == {((2, 4), ce.Shot(*AWAY))}
    assert {(one.end, one.thrown, one.to_throw) for one in found.positions} == {(2, 3, "coral")}


def test_a_spoiled_kind_of_shot_is_named_first_and_costs_what_was_really_lost():
    def hits(games, shots):
        return (foresee(games, shots[:, None])["kind"][:, 0] == TAKE_OUT) & (games.throws_left < 3)

    spoiled = Spoiled(lambda games, shots: hits(games, shots) & (games.end == 2))
    found = ce.review(spoiled, RIVAL, games=300, play_outs=8000, judge=GOOD, **SHORT)
    lost = really_lost(spoiled)
    assert lost.low > 0.1 and agree(found.by_kind["take-out"], lost)
    assert found.total.value == pytest.approx(found.by_kind["take-out"].value)
    assert "by playing a throw-away where a" in found.findings[0]


def test_a_search_finds_the_flaw_among_an_agents_own():
    spoiled = Spoiled(lambda games, _: (games.end == 2) & (games.thrown == 6), "policy")
    found = ce.review(spoiled, RIVAL, games=60, play_outs=4000, judge="master@budget=200")
    assert found.findings[0].startswith("Most is lost on end 2, throw 7 (its second-last stone)")


def test_an_agent_reviewed_against_its_own_choices_costs_nothing():
    found = ce.review(GOOD, RIVAL, games=20, play_outs=2000, judge=GOOD, **SHORT)
    assert found.total == (0, 0, 0) and not found.worst and not found.positions
    assert found.findings[0].startswith("No other shot did better")
    assert found.score == ce.evaluate(GOOD, RIVAL, games=20, **SHORT)[0].estimate


def test_picking_the_luckiest_of_equal_shots_adds_no_cost():
    """Its mirror image is as good as any first stone, and wins half of the picks by luck."""

    class Aside:
        def __init__(self, side):
            self.side = side

        def choose(self, state, rng):
            raise NotImplementedError

        def choose_batch(self, games):
            angles = np.where(games.thrown == 0, 0.1 * self.side, 0.0)
            return np.column_stack([angles, np.full(len(games), 0.66)])

    rules = {"stones_per_team": 1, "ends": 1}
    sizes = {"games": 600, "play_outs": 50_000, "rules": rules, "hand": "easy"}
    found = ce.review(
        Aside(1), Aside(1), "empty", judge=Aside(-1), opponent_hand="0.3,0.2", **sizes
    )
    assert found.total.low < 0 < found.total.high < 0.015


def test_a_shaky_hand_is_blamed_and_not_the_choice():
    """With one stone each and a rival who throws away, a draw wins unless the hand spoils it."""
    rival = Spoiled(lambda games, _: games.thrown >= 0)

    class Drawer:
        def choose(self, state, rng):
            return ce.Shot(0, 0.665)

    rules = {"stones_per_team": 1, "ends": 1}
    sizes = {"games": 200, "play_outs": 2000, "rules": rules, "hand": (0.5, 0.2)}
    found = ce.review(Drawer(), rival, "empty", judge=Drawer(), **sizes)
    assert found.total.value == 0 and found.score.value < 0.9
    assert found.hand.value == pytest.approx(1 - found.score.value)
    (slip, *_) = found.slips
    assert (slip.better, slip.cost.value) == (ce.Shot(0, 0.665), 0.5)
    assert not slip.position.follow(slip.thrown).points and slip.thrown != slip.better


class Sulker:
    """It draws to the button, but after one wild throw of its own it throws every stone away."""

    def new_game(self):
        self.sulks = False
        self.asked = False

    def inform(self, before, shot, after):
        self.sulks |= self.asked and shot.angle > 0.5
        self.asked = False

    def choose(self, state, rng):
        self.asked = True
        is_first = state.end == 1 and state.thrown < 2
        return ce.Shot(*AWAY) if self.sulks or is_first else ce.Shot(0, 0.665)


def test_an_agent_with_a_memory_plays_on_with_what_it_remembers():
    """The rival never scores, so the game is drawn unless one of Coral's stones counts."""

    class Dabbler:
        def choose(self, state, rng):
            return ce.Shot(0.0, 0.3)  # Far short of the house, but not wild.

    rival = Spoiled(lambda games, _: games.thrown >= 0)
    sizes = {"games": 2, "play_outs": 40, "rules": {"stones_per_team": 1, "ends": 3}}
    found = ce.review(Sulker(), rival, "empty", judge=Dabbler(), hand="exact", **sizes)
    by_end = {
        end: sum(lost.value for (at, _), lost in found.by_throw.items() if at == end)
        for end in (1, 2, 3)
    }
    # A fresh agent in end 2 would not know of end 1's wild throw, and would win after the change.
    assert by_end == {1: 0.5, 2: 0, 3: 0}


def test_a_policys_wrappers_play_on_as_the_same_policy_does_without_them():
    def act(observations):
        return np.column_stack([observations[:, 0] / 9, np.full(len(observations), 0.1)])

    plain = gym.make("TableCurling-v0", rules=SHORT["rules"])
    stacked = gym.wrappers.FrameStackObservation(plain, 2)
    agents = (
        ce.agent_from_policy(act, env=plain, batched=True),
        ce.agent_from_policy(lambda frames: act(frames[:, -1]), env=stacked, batched=True),
    )
    sizes = {"games": 4, "play_outs": 200, "judge": GOOD, **SHORT}
    direct, stepped = (ce.review(agent, RIVAL, **sizes) for agent in agents)
    assert direct.total.value > 0 and direct.by_throw == stepped.by_throw


def test_a_slow_agent_gets_fewer_play_outs_and_wider_intervals(monkeypatch):
    """Its slowness is only on the review's clock, so that no test waits."""
    now = [0.0]

    class Slow(Spoiled):
        def choose_batch(self, games):
            now[0] += 0.1 * len(games)
            return super().choose_batch(games)

    monkeypatch.setattr(time, "perf_counter", lambda: now[0])
    slow = Slow(lambda games, _: games.thrown == 3)
    found = ce.review(slow, RIVAL, judge=GOOD, **SHORT)
    assert 30 < now[0] < 120
    assert found.games < 200 and found.about["decisions_measured"] < found.about["decisions"]
    sizes = {"games": found.games, "judge": GOOD, **SHORT}
    assert ce.review(slow, RIVAL, play_outs=found.about["play_outs"], **sizes).total == found.total
    more = ce.review(slow, RIVAL, play_outs=8000, **sizes).total
    assert found.total.high - found.total.low > more.high - more.low
