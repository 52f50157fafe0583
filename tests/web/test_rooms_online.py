"""Rooms through real sockets."""

import asyncio
import re
import types
from concurrent.futures import ThreadPoolExecutor, wait
from pathlib import Path

import pytest
from websockets.exceptions import ConnectionClosed

from curling_env.web.limits import Limits, RateLimit
from curling_env.web.rooms.connection import Connection
from tests.web.agents import held
from tests.web.serving import PATIENCE, Clock, Site, wait_until


def close_code(client):
    with pytest.raises(ConnectionClosed) as closed:
        while True:
            client.next()
    return closed.value.rcvd and closed.value.rcvd.code


def test_six_clients_play_three_a_side_with_a_time_out_and_a_leaver(site):
    clients = site.full_room(3)
    assert [client.seat for client in clients] == [0, 1, 2, 3, 4, 5]
    clients.pop().send("leave")
    clients[0].until("room", event="left")
    for turn in range(24):
        if turn == 2:
            site.clock.now += 25
        elif turn % 6 != 5:
            clients[turn % 6].throw(turn, *((0, 0.6655) if turn % 12 == 0 else (0.65, 1)))
        clients[0].until("throw", turn=turn)
    expected = [
        (t, t % 6, "left" if t % 6 == 5 else "clock" if t == 2 else None) for t in range(24)
    ]
    for client in clients:
        if client.seat:
            client.until("throw", turn=23)
        heard = [(m["turn"], m["seat"], m["skipped"]) for m in client.heard if m["type"] == "throw"]
        assert heard == expected
        assert (client.room["game"]["ends"], client.room["game"]["winner"]) == ([1, 1], "coral")


def test_a_code_is_taken_as_people_type_it(site):
    code = site.host(2).code
    assert re.fullmatch("[A-HJKMNP-Z2-9]{4}", code)
    assert site.join(f" {code[:2].lower()}\u00a0{code[2:]}\n").seat == 1


def test_only_the_token_holds_a_seat(site):
    host, guest = site.full_room()
    assert guest.refused("throw", turn=0, angle=0, weight=0.5)["code"] == "out_of_turn"
    for token, code in [(None, "room_full"), ("x" * 24, "seat_lost"), ("é", "seat_lost")]:
        assert (
            site.client().refused("join", protocol=1, code=host.code, token=token)["code"] == code
        )
    assert host.token not in str(guest.heard)
    again = site.join(host.code, token=host.token)
    assert (again.seat, host.until("error")["code"]) == (0, "replaced")
    again.throw(0)
    assert guest.until("throw")["room"]["seats"][0]["status"] == "here"


def test_a_dropped_seat_comes_back_and_a_throw_sent_twice_counts_once(site):
    host, guest = site.full_room()
    host.throw(0)
    host.until("throw")
    host.socket.close()
    guest.until("room", event="dropped")
    host = site.join(host.code, token=host.token)
    assert host.refused("throw", turn=0, angle=0, weight=0.66)["code"] == "stale_turn"
    assert guest.until("room", event="returned")["room"]["game"]["turn"] == 1


def test_a_call_reaches_teammates_only_and_a_reaction_everyone(site):
    clients = site.full_room(2)
    assert clients[1].refused("call", x=0, y=0)["code"] == "not_allowed"
    clients[2].send("call", x=10, y=-20)
    clients[2].send("react", reaction="Wow")
    assert [client.until("reaction")["reaction"] for client in clients] == ["Wow"] * 4
    called = [[m["x"] for m in client.heard if m["type"] == "call"] for client in clients]
    assert called == [[10], [], [10], []]


def test_the_host_fills_seats_with_agents_and_a_failing_one_only_loses_its_stone(site):
    host = site.host(2)
    guest = site.join(host.code)
    assert guest.refused("fill", seat=2, agent="easy")["code"] == "not_allowed"
    assert "not open" in host.refused("fill", seat=1, agent="easy")["message"]
    assert "cannot play" in host.refused("fill", seat=2, agent="short")["message"]
    host.send("fill", seat=2, agent="hard")
    host.send("fill", seat=3, agent="broken")
    host.until("room", event="filled", seat=3)
    site.clock.now += 3
    host.throw(0)
    guest.until("throw")
    guest.throw(1)
    host.until("throw", turn=1)
    made = []
    for _ in range(2):
        site.clock.now += 6
        made.append(host.until("throw"))
    assert [(m["seat"], m["skipped"]) for m in made] == [(2, None), (3, "failed")]


def test_a_slow_agent_loses_its_stone_to_the_clock_and_delays_no_other_room():
    agent, asked, go = held()
    with Site({"Slow": agent}) as site:
        host = site.host()
        host.send("fill", seat=1, agent="slow")
        host.until("room", event="filled")
        site.clock.now += 3
        host.throw(0)
        host.until("throw")
        other, _ = site.full_room()
        assert asked.wait(PATIENCE)
        other.throw(0)
        other.until("throw")
        site.clock.now += 20
        assert host.until("throw")["skipped"] == "clock"
        go.set()
        host.throw(2)
        assert host.until("throw")["turn"] == 2


def test_the_server_applies_a_declared_hand(site):
    host = site.host(hand="easy")
    site.join(host.code)
    site.clock.now += 3
    host.throw(0)
    assert 0 < abs(host.until("throw")["throw"]["shot"]["angle"]) <= 0.03


def test_a_name_is_one_short_line(site):
    host = site.host(name=" Ann\x1b\u202e \n Lee" + "e" * 100)
    assert host.room["seats"][0]["name"] == "Ann Le" + "e" * 18


def test_bad_messages_are_explained_and_the_game_goes_on(site):
    host, guest = site.full_room()
    for frame, words in [
        ("{", "not valid JSON"),
        (b"{}", "as text"),
        ("[1]", "JSON object"),
        ('{"type": "thorw"}', "did you mean 'throw'"),
        ('{"type": "throw", "turn": 0, "angle": 1e999, "weight": 1}', "finite"),
        ('{"type": "throw", "turn": 0, "angle": 2, "weight": 1}', "outside"),
        ('{"type": "react", "reaction": "<b>"}', "reaction should be"),
        ('{"type": "host", "protocol": 1}', "already has a seat"),
    ]:
        host.socket.send(frame)
        assert words in host.until("error")["message"]
    host.throw(0)
    assert guest.next()["turn"] == 0


def test_a_bad_first_message_ends_the_connection(site):
    for hello, code in [
        ({"type": "host", "protocol": 3, "novelty": 1}, "protocol"),
        ({"type": "host"}, "bad_request"),
        ({"type": "host", "protocol": 1, "size": 4}, "bad_request"),
        ({"type": "join", "protocol": 1, "code": "0000"}, "no_room"),
        ({"type": "rematch"}, "not_allowed"),
    ]:
        client = site.client()
        assert (client.refused(**hello)["code"], close_code(client)) == (code, 1008)


def test_an_oversized_message_or_a_flood_ends_only_that_connection(site):
    large, flood, calm, _ = site.full_room(2)
    large.socket.send(" " * 4097)
    assert close_code(large) == 1009
    for _ in range(101):
        flood.send("react", reaction="Hi")
    assert flood.until("error")["code"] == "too_fast"
    assert calm.until("room", event="dropped", seat=1)["room"]["phase"] == "playing"


def test_rooms_connections_and_wrong_codes_are_limited_and_all_are_given_back():
    limits = {"rooms_per_address": 1, "connections_per_address": 3}
    with Site(**limits, wrong_codes_per_address=RateLimit(2, 0.5)) as site:

        def refusal(type, **fields):
            client = site.client()
            error = client.refused(type, protocol=1, **fields)
            wait_until(lambda: site.status()["connections"] == 1)
            return error["code"]

        host = site.host()
        assert refusal("host") == "too_many"
        codes = [refusal("join", code=code) for code in ("0000", "1111", host.code)]
        assert codes == ["no_room", "no_room", "too_fast"]
        host = site.join(host.code, token=host.token)
        wait_until(lambda: site.status()["connections"] == 1)
        silent = [site.client(), site.client()]
        wait_until(lambda: site.status()["connections"] == 3)
        assert site.client().until("error")["code"] == "too_many"
        site.clock.now += 1800
        assert [c.until("error")["code"] for c in (host, silent[0])] == ["room_closed", "too_slow"]
        wait_until(lambda: site.status() == {"games": 0, "rooms": 0, "connections": 0})


def test_a_classroom_behind_one_address_meets_no_limit(site):
    for _ in range(20):
        host = site.host()
        for _ in range(3):
            assert site.client().refused("join", protocol=1, code="0000")["code"] == "no_room"
        assert site.join(host.code).room["phase"] == "countdown"


def test_the_client_in_the_docs_plays_a_game(capsys):
    page = (Path(__file__).parents[2] / "docs/reference/rooms.md").read_text(encoding="utf-8")
    (example,) = re.findall(r"```python\n(.*?)```", page, re.DOTALL)
    patient = dict.fromkeys(["turn", "room_idle", "first_message"], 1e9)
    with Site(**patient) as site, ThreadPoolExecutor() as pool:
        game = pool.submit(exec, example.replace(":8000", f":{site.port}"), {})
        while not wait([game], timeout=0.02).done:
            site.clock.now += 10
        game.result()
    assert re.fullmatch(r"{'coral': \d, 'mint': \d}\n", capsys.readouterr().out)


def test_a_client_that_stops_reading_is_cut_off():
    async def never(*_):
        await asyncio.Event().wait()

    async def stuff():
        stuck = types.SimpleNamespace(scope={}, receive=never, send_text=never)
        connection = Connection(stuck, Limits(), Clock())
        running = asyncio.create_task(connection.run(print))
        sent = 0
        while not running.done() and sent < 1000:
            connection.send("news")
            sent += 1
            await asyncio.sleep(0)
        return sent

    assert 500 < asyncio.run(stuff()) < 520
