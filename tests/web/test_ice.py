"""The ice behind the page: its paths, games, logs and rooms."""

import asyncio
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import numpy as np
import pytest

from curling_env import GameRecord, GameState, IceShot, Rules, make_agent
from curling_env.web import readiness
from curling_env.web.rooms.client import RoomClient
from curling_env.web.views import throw_view
from tests.web.serving import ICE_DRAW, PATIENCE, Site, start, wait_until

LOG = Path(__file__).parents[1] / "samples" / "ice-game.dcl2"
SHORT = {"game": "ice", "ends": 1, "stones_per_team": 1, "extra_ends": False}


def test_a_draw_of_29_seconds_is_shown_in_a_few_and_its_approach_fastest():
    made = GameState.new(Rules.ice()).follow(IceShot(**ICE_DRAW))
    shown = throw_view(made)
    times, xs, ys, *_ = np.array(shown["paths"][0]["keys"]).T
    assert made.trajectory.duration == pytest.approx(28.8, abs=0.1)
    assert 3 < shown["duration"] == times[-1] < 5
    assert np.interp(-6.401, ys, times) < 1.1  # 32 of the 38 metres.
    assert (xs[-1], ys[-1]) == pytest.approx((0, 0), abs=0.005)


def test_the_named_weights_go_as_curlers_expect(site):
    weights = site.post("free-throws", rules={"game": "ice"})["weights"]
    assert " ".join(w["name"] for w in weights) == "Guard Draw Hack Control Normal Peel"
    state = GameState.new(Rules.ice(physics={"sheet_width": 20, "back_line": 6}))
    slides = [state.follow(IceShot(0, weight["strength"], 1)).trajectory for weight in weights]
    guard, draw, hack = (slide.rest[0, 1] for slide in slides[:3])
    assert -4 < guard < -2.5 and (draw, hack) == pytest.approx((0, 3.66), abs=0.05)
    for slide, seconds in zip(slides[3:], (10.5, 9, 7), strict=True):
        times = np.linspace(0, slide.duration, 200)
        near, far = np.interp((-28.346, -6.401), slide.at(times, before=True)[:, 0, 1], times)
        assert far - near == pytest.approx(seconds, abs=0.4)


@pytest.mark.parametrize("hand", ["exact", "easy"])
def test_a_person_throws_with_the_hand_that_they_chose(site, hand):
    started = site.post("games", seats=[None, "easy"], rules=SHORT, hand=hand)
    game = f"games/{started['id']}"
    site.post(f"{game}/throw", turn=0, shot=ICE_DRAW)
    assert site.post(f"{game}/agent", turn=1)["game"]["over"]
    record = GameRecord.from_dict(site.http.get(f"{game}/record").json())
    assert (record.throws[0].shot == IceShot(**ICE_DRAW)) == (hand == "exact")
    assert record.about["seat_hands"] == [hand, "easy"]


@pytest.mark.parametrize(
    ("given", "words"),
    [
        ({"angle": 0, "weight": 0.66}, "has one 'shot', with the keys angle, speed, turn"),
        ({"shot": {**ICE_DRAW, "turn": 0}}, "must be 1 or -1"),
        ({"shot": {**ICE_DRAW, "speed": 4.2}}, "outside 2 to 4 m/s"),
        ({"shot": {**ICE_DRAW, "speed": "fast"}}, "shot.speed"),
    ],
)
def test_a_bad_shot_on_ice_is_explained(site, given, words):
    game = start(site, None, None, **SHORT)
    assert words in site.http.post(f"{game}/throw", json={"turn": 0, **given}).json()["message"]
    assert site.http.get(game).json()["game"]["turn"] == 0


def test_a_log_replays_by_its_own_positions_and_is_reviewed(site):
    def upload(route, content=LOG.read_bytes()):  # noqa: B008
        headers = {"Content-Type": "application/json"}
        return site.http.post(f"{route}?name=GAME.dcl2", content=content, headers=headers).json()

    states = GameRecord.load(LOG).states()
    shown = [step["game"]["position"] for step in upload("records/replay")["steps"]]
    assert shown == [state.to_dict() for state in states[1:]]
    assert upload("positions/open")["game"]["position"] == states[-2].to_dict()
    assert "not a DigitalCurling log" in upload("records/replay", b"{}\n{}")["message"]
    faults = upload("records/review")["throws"]
    assert faults and all(f["cost"] == pytest.approx(f["before"] - f["after"]) for f in faults)


def test_a_click_on_the_ices_map_is_the_throw_that_it_values(site):
    stones = [{"team": "mint", "x": 0.5, "y": 0}]
    asked = {"rules": SHORT, "first": "mint", "stones": stones}
    advice = site.post("positions/coach", position=asked)
    state, turn, cells = GameState.from_dict(asked), advice["best"]["turn"], advice["map"]
    agreed = []
    for speed, angles, values in zip(*cells.values(), strict=True):
        for angle, value in list(zip(np.linspace(*angles, len(values)), values, strict=True))[::4]:
            if value == 1:
                agreed.append(state.play(IceShot(angle, speed, turn)).winner == "coral")
    assert len(agreed) > 20 and np.mean(agreed) > 0.95


def test_an_ice_room_needs_protocol_2_and_a_table_room_keeps_its_rules(site):
    assert site.client().refused("host", protocol=1, rules=SHORT)["code"] == "protocol"
    refusal = site.client().refused("host", protocol=2, rules={"ends": 4})
    assert "original rules" in refusal["message"]
    assert site.host(protocol=2).welcome["protocol"] == 1
    host = site.host(protocol=2, rules=SHORT)
    assert site.client().refused("join", protocol=1, code=host.code)["code"] == "protocol"
    guest = site.join(host.code, protocol=2)
    assert (guest.seat, guest.welcome["protocol"], guest.welcome["rules"]) == (1, 2, SHORT)


def test_agents_open_an_ice_room_by_its_link_and_join_it_by_its_code(tmp_path):
    said = [], []

    async def match(site):
        link = f"{site.url}?host=1&game=ice&ends=1&stones_per_team=2"
        first = RoomClient(link, "One", make_agent("hard"), 1, said[0].append, tmp_path)
        game = asyncio.create_task(first.play())
        await asyncio.to_thread(wait_until, lambda: said[0])
        second = RoomClient(said[0][0].split()[-1], "Two", make_agent("easy"), 1, said[1].append)
        await asyncio.wait_for(asyncio.gather(game, second.play()), PATIENCE)

    with Site(countdown=0) as site:
        asyncio.run(match(site))
    record = GameRecord.load(next(tmp_path.iterdir()))
    assert record.states()[-1].winner and all(isinstance(t.shot, IceShot) for t in record.throws)


def test_each_game_is_got_ready_only_when_asked_for_and_its_computer_goes_first(monkeypatch):
    done, go = [], threading.Event()

    class Adviser:
        def warm_up(self, rules):
            done.append((rules.game, "coach"))

    def warm_up(roster, rules, kind="level"):
        done.append((rules.game, kind))
        go.wait(PATIENCE)

    monkeypatch.setattr(readiness, "warm_up", warm_up)
    monkeypatch.setattr(readiness, "_settle", lambda: None)
    ready = readiness.Readiness(None, Adviser())
    assert not ready.can_play("table")
    wait_until(lambda: done)
    assert not ready.can_play("ice") and ready.busy
    go.set()
    wait_until(lambda: not ready.busy)
    assert done[:2] == [("table", "level"), ("ice", "level")] and len(done) == 6
    assert ready.can_play("ice") and ready.can_coach("ice")


def test_a_request_waits_for_its_game_unless_it_prefers_to_be_told(site):
    game = start(site, None, None, **SHORT)
    throw = {"turn": 0, "shot": ICE_DRAW}
    with ThreadPoolExecutor() as pool, site.not_ready():
        waiting = pool.submit(site.post, f"{game}/throw", **throw)
        told = site.http.post(f"{game}/throw", json=throw, headers={"Prefer": "respond-async"})
        assert (told.status_code, waiting.done()) == (202, False)
    assert waiting.result()["game"]["turn"] == 1
