import asyncio
import errno
import re
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor

import httpx
import pytest

from curling_env import GameRecord, Rules, Shot, action_for, agent_from_policy, save_agent
from curling_env.support.errors import InputError
from curling_env.web.addresses import check_public_url, urls
from curling_env.web.rooms.client import RoomClient, read_link
from curling_env.web.roster import Roster
from tests.disks import full_disk
from tests.web.agents import Broken, Wide
from tests.web.serving import PATIENCE, Site, wait_until

AGENT = """
from curling_env import Shot

class Straight:
    def choose(self, state, rng):
        return Shot(0.0, 0.66)
"""


@pytest.fixture
def agent_file(tmp_path):
    (tmp_path / "mine.py").write_text(AGENT)
    return f"{tmp_path / 'mine.py'}:Straight"


def test_it_serves_the_page_and_named_agents_until_interrupted(agent_file, tmp_path):
    action = action_for(Shot(0.3, 0.8))
    save_agent(agent_from_policy(lambda seen: action), tmp_path / "saved.agent")
    command = [sys.executable, "-m", "curling_env", "play", "--no-browser", "--port", "0"]
    command += ["--agent", "saved.agent"]
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "text": True}
    with subprocess.Popen([*command, "--agent", agent_file], cwd=tmp_path, **pipes) as server:
        try:
            url = re.search(r"http://127\.0\.0\.1:\d+/", server.stdout.readline())[0]
            with httpx.Client(base_url=url, timeout=PATIENCE, trust_env=False) as http:
                assert "Table Curling" in http.get("/").text
                assert "javascript" in http.get("js/main.js").headers["content-type"]
                offers = http.post("api/agents", json={})
                game = http.post("api/games", json={"seats": ["saved", None]}).json()
                shot = http.post(f"api/games/{game['id']}/agent", json={"turn": 0}).json()
            assert shot["throw"]["shot"] == pytest.approx({"angle": 0.3, "weight": 0.8}, abs=0.0061)
            assert offers.json()[-1]["id"] == "straight" and str(tmp_path) not in offers.text
        finally:
            server.send_signal(signal.SIGINT)
        assert (server.wait(PATIENCE), "Traceback" in server.stderr.read()) == (0, False)


def test_a_port_in_use_gets_a_sentence(curling, site):
    error = curling("play", "--no-browser", "--port", site.port).error
    assert error == f"Error: Port {site.port} is already in use; choose another with --port."


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("--port 0 --agent hrad", "did you mean 'hard'"),
        ("--public-url curling.example", "must be like https://"),
        ("--games 2", "goes with --join"),
        ("--record games", "--record goes with --join"),
        ("--port 0 --coach hard", "needs a search player"),
        ("--port 0 --coach points", "must play to win the game"),
        ("--join localhost/?host=4 --agent easy", "?host=1, 2 or 3"),
        ("--join localhost/?room=K7QM&watch --agent easy", "is for watching"),
        ("--join K7QM --agent easy", "takes a room's link"),
        ("--join localhost/?room=K7QM", "exactly one --agent"),
        ("--join localhost/?room=K7QM --agent easy --port 1", "--port is for serving"),
    ],
)
def test_mistakes_get_a_sentence(curling, arguments, words):
    assert words in curling("play", *arguments.split()).error


def test_agents_of_one_name_are_told_apart(agent_file):
    roster = Roster([agent_file, "HARD", "hard@angles=41", agent_file])
    roster.add("Hard", Wide())
    assert list(roster.agents)[-3:] == ["straight", "hard-angles-41", "hard-2"]


def test_an_agent_for_ice_alone_is_offered_there_alone(tmp_path):
    refusal = "    def check_rules(self, rules):\n        assert rules.game == 'ice'\n"
    (tmp_path / "mine.py").write_text(AGENT + refusal)
    roster = Roster([f"{tmp_path / 'mine.py'}:Straight"])
    table, ice = ({offer["id"] for offer in roster.offers(r)} for r in (Rules(), Rules.ice()))
    assert ice - table == {"straight", "ice-champion", "ice-master"}
    assert ice & table == {"easy", "normal", "hard"}


def test_addresses_are_written_as_browsers_write_them():
    assert check_public_url("https://Curling.example:443/club") == "https://curling.example/club/"
    assert urls("::1", 80) == ("http://[::1]:80/", None)
    assert urls("192.0.2.7", 8000)[1] == "http://192.0.2.7:8000/"
    assert "0.0.0.0" not in "".join(urls("0.0.0.0", 8000))
    assert read_link(" https://curling.example/club/?room=k7qm")[1:] == (
        "wss://curling.example/club/rooms",
        {"type": "join", "code": "k7qm"},
    )


def play_away(site, host):
    host.until("room", event="joined", seat=1)
    site.clock.now += 3
    host.until("room", event="started")
    while host.room["phase"] == "playing":
        if host.room["game"]["seat"] == 0:
            host.throw(host.room["game"]["turn"], 0.65, 1)
        host.until("throw")


def test_an_agent_joins_by_link_and_throws_with_hards_hand(curling, site, agent_file, tmp_path):
    host = site.host(hand="0,0.000001")
    link = f"{site.url}?room={host.code.lower()}"
    (earlier := tmp_path / "game-0001-draw.json").write_text("kept")

    with ThreadPoolExecutor() as pool:
        opponent = pool.submit(play_away, site, host)
        outcome = curling("play", "--join", link, "--agent", agent_file, "--record", tmp_path)
        opponent.result()
    score = host.room["game"]["position"]["score"]["mint"]
    assert outcome.out.splitlines()[-1] == f"Straight wins: Coral 0, Mint {score}."
    theirs = [m["throw"]["shot"] for m in host.heard if m["type"] == "throw" and m["seat"] == 1]
    assert len(theirs) == 8 and all(0 < abs(shot["angle"]) <= 0.004 for shot in theirs)
    saved = GameRecord.load(tmp_path / "game-0002-win.json")
    assert (saved.to_dict(), earlier.read_text()) == (host.room["record"], "kept")


def test_a_record_that_cannot_be_written_does_not_hide_the_result(curling, site, tmp_path):
    host = site.host(hand="0,0.000001")
    link = f"{site.url}?room={host.code}"
    with ThreadPoolExecutor() as pool, full_disk():
        opponent = pool.submit(play_away, site, host)
        outcome = curling("play", "--join", link, "--agent", "easy", "--record", tmp_path)
        opponent.result()
    assert ": Coral 0, Mint " in outcome.out.splitlines()[-1]
    assert "Cannot write" in outcome.error and not list(tmp_path.iterdir())


def test_output_to_a_full_disk_is_not_blamed_on_the_server(site):
    def say(text):
        raise OSError(errno.ENOSPC, "No space left on device")

    with pytest.raises(OSError, match="No space"):
        asyncio.run(RoomClient(f"{site.url}?host=1", "One", Wide(), 1, say).play())


def test_a_remote_agent_that_raises_loses_its_stone_at_once():
    with Site(countdown=0) as site, ThreadPoolExecutor() as pool:
        host, said = site.host(), []
        client = RoomClient(f"{site.url}?room={host.code}", "Bad", Broken(), 1, said.append)
        playing = pool.submit(asyncio.run, client.play())
        host.until("room", event="started")
        host.throw(0)
        assert host.until("throw", turn=1)["skipped"] == "failed"  # The clock has not moved.
        host.send("leave")
        playing.result()
    assert "Bad failed to choose a shot, so the stone was skipped." in said


def test_two_remote_agents_open_a_room_and_play_a_rematch():
    class Unsteady(Wide):
        own_hand = "hard"

    said = [], []

    async def match(site):
        first = RoomClient(f"{site.url}?host=1", "One", Unsteady(), 3, said[0].append)
        games = asyncio.create_task(first.play())
        await asyncio.to_thread(wait_until, lambda: said[0])
        second = RoomClient(said[0][0].split()[-1], "Two", Unsteady(), 2, said[1].append)
        await asyncio.wait_for(asyncio.gather(games, second.play()), PATIENCE)

    with Site(countdown=0) as site:
        asyncio.run(match(site))
    for name, lines in zip(("One", "Two"), said, strict=True):
        assert lines.count(f"{name} draws: Coral 0, Mint 0.") == 2
    assert said[0][-1] == "Another player has left, with 1 still to play."
    assert "draws" in said[1][-1]


def test_a_remote_agent_warms_up_before_it_asks_for_a_seat(site):
    asked = []

    class Noting:
        def choose(self, state, rng):
            asked.append(state.thrown)
            return Shot(0.0, 0.66)

    with pytest.raises(InputError, match="no room"):
        asyncio.run(RoomClient(f"{site.url}?room=0000", "One", Noting(), 1, print).play())
    assert asked == [0]


def test_joining_a_missing_room_says_so(curling, site):
    assert (
        "no room '0000'"
        in curling("play", "--join", f"{site.url}?room=0000", "--agent", "easy").error
    )
