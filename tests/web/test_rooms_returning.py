"""Coming to a room late, coming back to it, and being there without a seat."""

import itertools

import pytest
from websockets.exceptions import ConnectionClosed

from curling_env import GameRecord
from tests.web.serving import Site, wait_until


def drop(client, witness):
    client.socket.close()
    witness.until("room", event="dropped", seat=client.seat)


def come_back(site, client):
    return site.client().refused("join", protocol=1, code=client.code, token=client.token)


def test_a_returning_player_gets_the_log_and_only_their_own_teams_call(site):
    clients = site.full_room(2)
    clients[0].throw(0)
    clients[3].until("throw")
    clients[3].send("call", x=10, y=-20)
    clients[1].until("call")
    rival, thrower = (site.join(c.code, token=c.token).welcome for c in clients[:2])
    assert [(made["seat"], made["shot"]["weight"]) for made in thrower["log"]] == [(0, 0.66)]
    assert ([call["x"] for call in thrower["calls"]], rival["calls"]) == ([10], [])


def test_a_game_can_be_saved_before_it_ends(site):
    host, _ = site.full_room()
    host.throw(0)
    host.send("save")
    assert len(GameRecord.from_dict(host.until("record")["record"]).throws) == 1


def test_only_a_client_that_asked_for_heartbeats_is_dropped_for_missing_them():
    with Site(heartbeat=0.1, missed_heartbeats=5) as site:
        released = site.host(2)
        silent = site.join(released.code)
        for _ in range(8):
            silent.send("heartbeat")
            silent.until("heartbeat")
        dropped = released.until("room", event="dropped")
        assert [seat["status"] for seat in dropped["room"]["seats"][:2]] == ["here", "away"]
        assert {message["type"] for message in released.heard} == {"welcome", "room"}


def test_a_lost_seat_is_explained_with_the_result_even_once_the_room_has_closed(site):
    host, guest = site.full_room()
    drop(guest, host)
    site.clock.now += 31
    record = host.until("room", event="left")["room"]["record"]
    first = come_back(site, guest)
    host.send("leave")
    with pytest.raises(ConnectionClosed):
        host.next()
    for error, code in [(first, "seat_lost"), (come_back(site, guest), "no_room")]:
        assert (error["code"], error["seat"], error["result"]["record"]) == (code, 1, record)
        assert error["message"] == (
            f"You were away for more than 30 seconds, so you lost your place in room {host.code}. "
            "Coral won by forfeit: Coral 0, Mint 0."
        )


def test_a_teammate_who_lost_their_seat_hears_the_result_when_there_is_one(site):
    clients = site.full_room(2)
    drop(clients[3], clients[0])
    site.clock.now += 31
    clients[0].until("room", event="left")
    assert come_back(site, clients[3])["result"] is None
    clients[1].send("leave")
    clients[0].until("room", event="left")
    assert come_back(site, clients[3])["result"]["game"]["winner"] == "coral"


def test_a_restart_is_told_from_a_closed_room(site):
    host = site.host()
    with Site() as restarted:
        error = come_back(restarted, host)
    assert (error["code"], "server restarted" in error["message"]) == ("no_room", True)
    host.send("leave")
    wait_until(lambda: not site.post("rooms/seat", code=host.code, token=host.token)["held"])
    assert come_back(site, host)["message"] == f"Room {host.code} has closed."
    assert "blank" in site.client().refused("join", protocol=1, code=" ")["message"]


def test_a_newcomer_takes_a_leavers_seat_and_sees_only_the_next_game(site):
    host, guest = site.full_room()
    host.throw(0)
    guest.until("throw")
    guest.send("leave")
    host.until("room", event="left")
    newcomer = site.join(host.code, name="Cy")
    room = host.until("room", event="joined")["room"]
    assert (room["phase"], room["record"]["players"]["mint"]) == ("over", "Mint 1")
    assert (newcomer.seat, newcomer.room["phase"], newcomer.welcome["log"]) == (1, "lobby", [])
    assert not newcomer.room["game"]["over"]
    host.send("rematch")
    assert newcomer.until("room", event="rematch")["room"]["phase"] == "countdown"


def test_a_host_without_a_seat_runs_two_agents_for_a_watcher(site):
    teacher = site.host(watch=True)
    pupil = site.join(teacher.code, watch=True)
    assert (teacher.seat, pupil.seat, pupil.token, pupil.room["host"]) == (None,) * 4
    assert pupil.refused("fill", seat=0, agent="easy")["code"] == "not_allowed"
    assert teacher.refused("throw", turn=0, angle=0, weight=0.5)["code"] == "not_allowed"
    teacher = site.join(teacher.code, token=teacher.token)
    for seat in (0, 1):
        teacher.send("fill", seat=seat, agent="wide")
    pupil.until("room", event="filled", seat=1)
    site.clock.now += 3
    for turn in range(16):
        pupil.until("throw", turn=turn)
        site.clock.now += 4
    assert (pupil.room["phase"], pupil.room["watchers"]) == ("over", 2)
    teacher.send("rematch")
    assert pupil.until("room", event="rematch")["room"]["phase"] == "countdown"
    teacher.send("leave")
    assert pupil.until("error")["code"] == "room_closed"


def test_watchers_hear_no_call_and_are_limited():
    with Site(watchers_per_room=1) as site:
        clients = site.full_room(2)
        watcher = site.join(clients[0].code, watch=True)
        refused = site.client().refused("join", protocol=1, code=watcher.code, watch=True)
        clients[2].send("call", x=0, y=0)
        clients[2].send("react", reaction="Hi")
        assert (refused["code"], watcher.next()["type"]) == ("too_many", "reaction")


RELEASED_TYPES = {"welcome", "room", "throw", "reaction", "call", "error"}
RELEASED_EVENTS = {"joined", "dropped", "returned", "left", "renamed", "filled", "rematch"}


def test_clients_of_the_first_release_hear_nothing_new_in_a_room_with_new_ones(site):
    teacher = site.host(watch=True)
    players = [site.join(teacher.code) for _ in range(2)]
    site.join(teacher.code, watch=True).send("heartbeat")
    site.join(teacher.code, token=teacher.token)
    site.clock.now += 3
    for turn, player in zip(range(16), itertools.cycle(players)):
        player.throw(turn, 0.65, 1)
        for one in players:
            one.until("throw", turn=turn)
    for player in players:
        assert player.room["phase"] == "over"
        assert {message["type"] for message in player.heard} <= RELEASED_TYPES
        news = [message for message in player.heard if message["type"] == "room"]
        assert all(m["event"] == "started" or m["event"] in RELEASED_EVENTS for m in news)
        assert all(m["event"] == "started" or m["seat"] in (0, 1) for m in news)
