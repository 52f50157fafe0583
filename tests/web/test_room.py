"""The room as a pure state machine."""

import json
import random
from collections import Counter

import pytest

from curling_env import GameRecord, InputError, Shot
from curling_env.web.limits import Limits
from curling_env.web.rooms.room import Room
from curling_env.web.rooms.seats import Occupant
from curling_env.web.seated_game import EXACT, original_rules
from tests.web.serving import Clock

DRAW = Shot(0, 0.6655)


def room_of(size, people):
    clock = Clock()
    room = Room("TEST", size, original_rules(2 * size), Limits(), clock, random.Random(0))
    for seat in range(people):
        room.join("", EXACT, f"secret-{seat}")

    def wait(seconds):
        clock.now += seconds
        room.tick()

    return room, wait


def playing(size=1):
    room, wait = room_of(size, 2 * size)
    wait(3)
    return room, wait


def throws(room):
    return [(sent["seat"], sent["skipped"]) for sent, _ in room.outbox if sent["type"] == "throw"]


def test_a_full_room_starts_after_three_seconds_unless_somebody_leaves():
    room, wait = room_of(1, 2)
    wait(2.9)
    room.leave(1)
    wait(60)
    assert (room.phase, room.join("", EXACT, "another")) == ("lobby", 1)
    wait(2.9)
    assert room.phase == "countdown"
    wait(0.2)
    assert room.phase == "playing"


def test_the_clock_gives_twenty_seconds_from_when_the_stones_stop():
    room, wait = playing()
    room.throw(0, 0, DRAW)
    sliding = (120 + 420 * 0.6655) / 190
    wait(sliding + 19.9)
    assert throws(room) == [(0, None)]
    wait(0.2)
    assert throws(room) == [(0, None), (1, "clock")]
    assert room.view()["game"]["left"] == {"coral": 3, "mint": 3}


def test_a_dropped_player_has_left_only_after_the_grace_time():
    room, wait = playing()
    room.drop(1)
    wait(29.9)
    room.resume(room.seats.held_by("secret-1"))
    room.drop(1)
    wait(29.9)
    assert room.phase == "playing"
    wait(0.2)
    assert (room.phase, room.view()["game"]["winner"]) == ("over", "coral")
    assert room.seats.held_by("secret-1") is None


def test_the_game_waits_five_minutes_for_a_host_who_is_sending_the_link():
    room, wait = room_of(1, 1)
    room.drop(0)
    wait(10)
    room.join("", EXACT, "friend")
    wait(289)
    assert (room.phase, room.view()["seconds"]) == ("countdown", None)
    room.resume(0)
    wait(2.9)
    assert room.phase == "countdown"
    wait(0.2)
    assert room.phase == "playing"


def test_a_host_who_never_comes_back_forfeits_nothing():
    room, wait = room_of(1, 1)
    room.drop(0)
    room.join("", EXACT, "friend")
    wait(301)
    assert (room.phase, room.seats.host, room.seats[0]) == ("lobby", 1, None)
    assert "more than 5 minutes" in room.lost["secret-0"]["reason"]


def test_looking_elsewhere_holds_the_start_but_costs_no_seat_and_stops_no_game():
    room, wait = room_of(1, 2)
    wait(2)
    room.look_away(1, True)
    wait(600)
    assert (room.phase, room.view()["seats"][1]["status"]) == ("countdown", "away")
    room.look_away(1, False)
    wait(3)
    room.look_away(1, True)
    assert (room.phase, room.view()["seats"][1]["status"]) == ("playing", "here")


def test_a_rematch_waits_for_a_newcomer_who_is_looking_elsewhere():
    room, wait = playing()
    room.leave(1)
    room.look_away(room.join("", EXACT, "newcomer"), True)
    room.rematch(0)
    wait(60)
    assert room.phase == "countdown"
    room.look_away(1, False)
    wait(3)
    assert room.phase == "playing"


def test_a_leavers_turns_are_skipped_and_an_empty_team_loses():
    room, _ = playing(2)
    room.leave(1)
    room.throw(0, 0, DRAW)
    assert (throws(room), room.game.seat) == ([(0, None), (1, "left")], 2)
    room.leave(3)
    assert room.view()["game"]["winner"] == "coral"


def test_a_rematch_needs_everyone_and_opens_a_leavers_seat():
    room, wait = playing(2)
    room.leave(1)
    room.leave(3)
    room.rematch(0)
    assert room.phase == "over"
    room.rematch(2)
    assert [room.join("", EXACT, token) for token in "ab"] == [1, 3]
    wait(3)
    assert (room.phase, room.game.seat) == ("playing", 1)
    with pytest.raises(InputError, match="already been played"):
        room.throw(1, 0, DRAW)


def test_a_rematch_waits_for_a_player_who_asked_for_it_and_then_looked_elsewhere():
    room, wait = playing()
    for turn in range(16):
        room.throw(room.game.seat, turn, DRAW)
    room.rematch(0)
    room.look_away(0, True)
    room.rematch(1)
    wait(60)
    assert room.phase == "countdown"


def test_after_an_outage_the_first_one_back_does_not_win_at_once():
    room, wait = playing()
    room.drop(0)
    wait(20)
    room.drop(1)
    wait(25)
    room.resume(1)
    wait(29.9)
    assert room.phase == "playing"
    wait(0.2)
    assert room.view()["game"]["winner"] == "mint"


def test_an_outage_leaves_a_host_without_a_seat_an_empty_lobby():
    room, wait = room_of(1, 0)
    room.host_unseated("teacher")
    for token in "ab":
        room.join("", EXACT, token)
    wait(3)
    room.drop(0)
    room.drop(1)
    wait(31)
    assert (room.phase, list(room.seats), room.series.last()) == ("lobby", [None, None], None)
    assert [room.lost[token]["result"] for token in "ab"] == [None, None]


def test_only_the_host_frees_a_seat_and_only_that_of_a_player_who_is_away():
    room, _ = room_of(2, 3)
    room.drop(2)
    for by, seat in [(1, 2), (0, 1), (0, 3), (0, 5)]:
        with pytest.raises(InputError):
            room.free(by, seat)
    room.free(0, 2)
    assert room.seats[2] is None and "freed your seat" in room.lost["secret-2"]["reason"]


def test_the_tally_starts_again_when_a_seat_changes_hands():
    room, _ = playing()
    room.leave(1)
    assert room.view()["series"] == {"coral": 1, "mint": 0, "draws": 0}
    room.join("", EXACT, "newcomer")
    assert room.view()["series"] == {"coral": 0, "mint": 0, "draws": 0}


def test_an_idle_room_closes():
    room, wait = room_of(1, 1)
    wait(1799)
    room.react(0, "Hi")
    wait(1799)
    assert room.phase == "lobby"
    wait(2)
    assert room.outbox[-1][0]["code"] == "room_closed"


class Referee:
    """Checks a room against the rules, from its messages alone."""

    def __init__(self, size):
        self.size, self.seen, self.last, self.shots = size, Counter(), None, []

    def read(self, message, team):
        assert "secret" not in json.dumps(message)
        self.seen[message.get("event") or message.get("skipped") or message["type"]] += 1
        if message["type"] == "call":
            assert team == ("coral", "mint")[message["seat"] % 2] == self.last["game"]["to_throw"]
        if message["type"] == "throw":
            self.check_throw(message)
        if "room" in message:
            self.check_room(message["room"])

    def check_throw(self, message):
        before, seat = self.last["game"], message["seat"]
        assert self.last["phase"] == "playing"
        assert message["turn"] == before["turn"] == message["room"]["game"]["turn"] - 1
        thrown, first = before["position"]["thrown"], before["position"]["first"] == "mint"
        assert seat == 2 * (thrown // 2 % self.size) + (thrown + first) % 2
        assert (message["skipped"] == "left") == (self.last["seats"][seat]["status"] == "left")
        assert (message["skipped"] is None) == (message["throw"]["shot"] is not None)
        self.shots.append(message["throw"]["shot"])

    def check_room(self, room):
        step = (self.last["phase"] if self.last else "lobby", room["phase"])
        after = {
            "lobby": ["countdown"],
            "countdown": ["lobby", "playing"],
            "playing": ["over"],
            "over": ["lobby", "countdown"],
        }
        assert step[0] == step[1] or step[1] in after[step[0]]
        assert all(room["seats"]) == (room["phase"] != "lobby")
        assert room["seats"][room["host"]]["status"] != "left"
        if step == ("countdown", "playing"):
            assert all(seat["status"] == "here" for seat in room["seats"])
        gone = [all(s and s["status"] == "left" for s in room["seats"][t::2]) for t in (0, 1)]
        assert not (any(gone) and room["phase"] == "playing")
        if step == ("playing", "over"):
            self.seen["forfeit" if room["forfeit"] else "finish"] += 1
            assert [throw["shot"] for throw in room["record"]["throws"]] == self.shots
            if room["forfeit"]:
                assert room["game"]["winner"] == ("mint" if gone[0] else "coral")
            else:
                assert len(self.shots) == (24 if self.size == 3 else 16)
                final = GameRecord.from_dict(room["record"]).states()[-1]
                assert (final.is_over, final.winner) == (True, room["game"]["winner"])
            self.shots = []
        self.seen["again"] += step == ("over", "countdown")
        self.last = room


def act_at_random(room, wait, rng, number, unrest):
    people = {s: p for s, p in enumerate(room.seats) if p and p.token and not p.left}
    seat = rng.choice(list(people))
    shot = Shot(rng.uniform(-0.2, 0.2), rng.uniform(0.5, 0.9))
    actions = {
        lambda: room.throw(room.game.seat, room.game.turn, shot): 40,
        lambda: room.throw(seat, room.game.turn + rng.randint(-1, 1), shot): 6,
        lambda: room.join("", EXACT, f"secret-{number}"): 8,
        lambda: room.fill(seat, rng.randrange(6), rng.choice([None, Occupant(agent="easy")])): 9,
        lambda: (room.drop if people[seat].away_since is None else room.resume)(seat): 2 * unrest,
        lambda: room.look_away(seat, not people[seat].elsewhere): unrest,
        lambda: room.leave(seat): unrest,
        lambda: room.call(seat, 0, rng.uniform(-600, 100)): 4,
        lambda: room.rematch(seat): 16,
        lambda: wait(rng.choice([1, 3, 3, 3, 24])): 12,
    }
    rng.choices(list(actions), list(actions.values()))[0]()


@pytest.mark.parametrize("size", [1, 2, 3])
def test_random_sequences_keep_every_rule(size):
    seen = Counter()
    for seed in range(12):
        (room, wait), rng, referee = room_of(size, 1), random.Random(seed), Referee(size)
        for number in range(300):
            for message, team in room.outbox:
                referee.read(message, team)
            room.outbox.clear()
            if room.phase == "closed":
                break
            before = (room.view(), room.due, [])
            try:
                act_at_random(room, wait, rng, number, unrest=seed / 6)
            except InputError:
                assert (room.view(), room.due, room.outbox) == before
        else:
            for _ in range(60):
                wait(60)
            assert room.phase == "closed"
        seen += referee.seen
    expected = {"throw", "clock", "dropped", "returned", "left", "filled", "finish", "again"}
    assert expected | {"forfeit" if size == 1 else "call"} <= set(seen)
