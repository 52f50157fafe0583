import json
from concurrent.futures import ThreadPoolExecutor

import pytest

from curling_env import GameRecord, Shot
from tests.web.agents import held
from tests.web.serving import AWAY, DRAW, PATIENCE, Site, play_out, start


@pytest.mark.parametrize(
    ("people", "order"),
    [
        (2, "C1 M1 C1 M1 C1 M1 C1 M1"),
        (3, "C1 M1 C2 M1 C1 M1 C2 M1"),
        (4, "C1 M1 C2 M2 C1 M1 C2 M2"),
        (5, "C1 M1 C2 M2 C3 M1 C1 M2 C2 M1 C3 M2"),
        (6, "C1 M1 C2 M2 C3 M3 C1 M1 C2 M2 C3 M3"),
    ],
)
def test_players_take_turns_within_their_teams(site, people, order):
    order = order.split()
    steps = play_out(site, start(site, *[None] * people), [AWAY] * (len(order) - 1) + [DRAW, AWAY])
    seats = [0] + [step["game"]["seat"] for step in steps]
    # Mint scores with the last stone, and so starts the second end.
    assert [f"{'CM'[seat % 2]}{seat // 2 + 1}" for seat in seats] == [*order, "M1", "C1"]
    assert steps[-1]["game"]["ends"] == [-1]


def test_a_game_against_the_computer_becomes_a_record_that_replays(site):
    game = start(site, None, "easy", ends=1)
    for turn in range(0, 8, 2):
        site.post(f"{game}/throw", turn=turn, **DRAW)
        last = site.post(f"{game}/agent", turn=turn + 1)["game"]
    stored = site.http.get(f"{game}/record").json()
    record = GameRecord.from_dict(stored)
    assert last["over"] and record.states()[-1].to_dict() == last["position"]
    assert [throw.shot for throw in record.throws[::2]] == [Shot(**DRAW)] * 4
    errors = [abs(throw.shot.angle - throw.intended.angle) for throw in record.throws[1::2]]
    assert min(errors) > 0 and max(errors) <= 0.03
    assert site.post("records/replay", **stored)["steps"][-1]["game"] == last


@pytest.mark.parametrize(
    ("body", "status", "words"),
    [
        (b"{", 400, "not valid JSON"),
        (b"", 400, "empty"),
        (b"[]", 400, "mapping"),
        pytest.param(b"[" * 100 + b"]" * 100, 400, "nested", id="nested"),
        (b"\x00\x01", 400, "not a text file"),
        (b'{"turn": 0, "angle": NaN, "weight": 0.5}', 400, "finite"),
        (b'{"turn": 0, "angle": 0, "weight": 66}', 400, "did you mean 0.66"),
        (b'{"turn": 0, "angle": "\\ud800", "weight": 0.5}', 400, "angle"),
        (b'{"turn": 0, "angel": 0, "weight": 0.5}', 400, "did you mean 'angle'"),
        (b'{"turn": 3, "angle": 0, "weight": 0.5}', 409, "It is turn 0"),
        pytest.param(b" " * 20_000, 413, "limit of 16,384 bytes", id="oversized"),
    ],
)
def test_a_bad_throw_is_explained_and_changes_nothing(site, body, status, words):
    game = start(site, None, "easy")
    before = site.http.get(game).json()
    headers = {"Content-Type": "application/json"}
    response = site.http.post(f"{game}/throw", content=body, headers=headers)
    assert (response.status_code, words in response.json()["message"]) == (status, True)
    assert site.http.get(game).json() == before


def test_nobody_throws_out_of_turn_or_twice(site):
    game = start(site, None, "wide")
    assert site.http.post(f"{game}/agent", json={"turn": 0}).json()["code"] == "out_of_turn"
    site.post(f"{game}/throw", turn=0, **DRAW)
    codes = [
        site.http.post(f"{game}/throw", json={"turn": t, **DRAW}).json()["code"] for t in (0, 1)
    ]
    assert codes == ["stale_turn", "out_of_turn"]
    assert site.http.get(game).json()["game"]["turn"] == 1


def test_only_listed_agents_that_can_play_the_rules_are_offered(site, tmp_path):
    def offers(**rules):
        return {offer["id"]: offer for offer in site.post("agents", rules=rules)}

    assert {"easy", "normal", "hard", "master", "champion", "points", "wide"} <= set(offers())
    assert "short" in offers(ends=1) and "short" not in offers()
    assert offers(ends=1)["champion"]["doubtful"] and not offers()["champion"]["doubtful"]
    (tmp_path / "a.py").write_text(f"open({str(tmp_path / 'ran')!r}, 'w')")
    for name, words in [("short", "cannot play"), (str(tmp_path / "a.py")[-100:], "Unknown agent")]:
        assert words in site.http.post("games", json={"seats": [None, name]}).json()["message"]
    assert not (tmp_path / "ran").exists()


def test_a_failing_agent_is_reported_without_its_paths(site, caplog):
    game = start(site, "broken", None)
    answer = site.http.post(f"{game}/agent", json={"turn": 0}).json()
    assert answer["code"] == "agent_failed" and "secret" not in answer["message"]
    assert "/secret/folder/weights" in caplog.text
    assert site.http.get(game).json()["game"]["turn"] == 0


def test_a_slow_agent_holds_up_no_other_game():
    agent, asked, go = held()
    with Site({"Slow": agent}) as site, ThreadPoolExecutor() as pool:
        slow = start(site, "slow", None)
        waiting = [pool.submit(site.http.post, f"{slow}/agent", json={"turn": 0}) for _ in "12"]
        assert asked.wait(PATIENCE)
        assert site.post(f"{start(site, 'hard', None)}/agent", turn=0)["game"]["turn"] == 1
        assert not any(future.done() for future in waiting)
        go.set()
        assert sorted(future.result().status_code for future in waiting) == [200, 409]


def test_an_agent_that_never_answers_is_given_up():
    agent, _, go = held()
    with Site({"Slow": agent}, thinking=0.05) as site:
        answer = site.http.post(f"{start(site, 'slow', None)}/agent", json={"turn": 0}).json()
        go.set()
    assert answer == {"code": "too_slow", "message": "Slow did not answer within 0.05 seconds."}


def test_games_are_limited_in_number_and_expire():
    with Site(games_per_address=2) as site:
        finished, going = (
            start(site, None, None, ends=1, stones_per_team=1),
            start(site, None, None),
        )
        assert site.http.post("games", json={"seats": [None, None]}).status_code == 429
        play_out(site, finished, [DRAW, DRAW])
        start(site, None, None)
        assert [site.http.get(game).status_code for game in (finished, going)] == [404, 200]
        site.clock.now += 12 * 3600
        assert "expired" in site.http.get(going).json()["message"]


def test_a_record_is_read_as_it_was_saved_and_refused_if_damaged(site):
    game = start(site, None, None, ends=1, stones_per_team=1)
    play_out(site, game, [DRAW, AWAY])
    record = site.http.get(f"{game}/record").json()

    def replay(content):
        headers = {"Content-Type": "application/json"}
        return site.http.post("records/replay?name=a.json", content=content, headers=headers).json()

    assert replay(json.dumps(record).encode("utf-16"))["steps"][-1]["game"]["winner"] == "coral"
    record["score"]["mint"] = 1
    assert "'a.json' is damaged" in replay(json.dumps(record))["message"]
    assert "not a game record" in replay(json.dumps(record["start"]))["message"]
    assert "limit of 1,000,000 bytes" in replay(" " * 1_000_001)["message"]


def test_the_editor_fits_the_throws_to_the_stones_and_refuses_an_overlap(site):
    stones = [{"team": "mint", "x": 0, "y": 0}]
    game = site.post("positions/edit", position={"thrown": 0, "stones": stones}, fit=True)["game"]
    assert (game["position"]["thrown"], game["scoring"]) == (2, [0])
    refused = site.http.post(
        "positions/edit", json={"position": {"stones": stones * 2}, "fit": True}
    )
    assert "overlap" in refused.json()["message"]
    hit = site.post("positions/throw", position=game["position"], angle=0, weight=0.8)["throw"]
    assert [stone["y"] for stone in hit["stones"]] == pytest.approx([135.37, -25.45], abs=0.01)


def test_a_finished_game_keeps_its_last_house_and_its_log(site):
    game = start(site, None, None, ends=1, stones_per_team=2)
    play_out(site, game, [DRAW, {"angle": 0, "weight": 0.95}, AWAY, AWAY])
    found = site.http.get(game).json()
    house = found["game"]["house"]
    # The guide: a hit at 95% puts the struck stone out, and stops about a stone short.
    assert [(s["team"], round(s["y"])) for s in house["stones"]] == [("mint", -25)]
    assert (house["scoring"], found["game"]["position"]["stones"]) == ([0], [])
    fates = [(t["seat"], t["knocked_out"], t["went_out"], t["points"]) for t in found["log"]]
    assert fates == [(0, 0, 0, None), (1, 1, 0, None), (0, 0, 1, None), (1, 0, 1, -1)]


def test_the_editor_opens_a_saved_game_where_play_can_go_on(site):
    game = start(site, None, None, ends=1, stones_per_team=1)
    for turn, where in enumerate(["where it stopped", "before its last stone"]):
        site.post(f"{game}/throw", turn=turn, **DRAW)
        opened = site.post("positions/open", **site.http.get(f"{game}/record").json())
        assert where in opened["note"]
        assert (opened["game"]["to_throw"], opened["game"]["scoring"]) == ("mint", [0])


@pytest.mark.parametrize("throws", [0, 3])
def test_a_saved_forfeit_reopens_as_one(site, throws):
    host, guest = site.full_room()
    for turn in range(throws):
        (host, guest)[turn % 2].throw(turn)
        host.until("throw")
    guest.send("leave")
    replay = site.post("records/replay", **host.until("room", event="left")["room"]["record"])
    *earlier, last = [replay["game"], *(step["game"] for step in replay["steps"])]
    assert (last["over"], last["winner"], last["forfeit"]) == (True, "coral", "mint")
    assert not any(game["over"] for game in earlier)
    assert replay["record"]["about"]["forfeit"] == "mint"
