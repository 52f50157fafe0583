import csv
import json
from pathlib import Path

import pytest

import curling_env as ce
from curling_env.evaluation.tournament import entries, entry_process, refereeing
from curling_env.evaluation.tournament.entries import gather_entries
from curling_env.evaluation.tournament.round_robin import run_tournament
from curling_env.game.shots import HANDS
from tests.evaluation.players import OUT, write_agent

SHORT = {"rules": {"ends": 1, "stones_per_team": 1}, "opening": "empty"}


def pair(report, one, other):
    for result in report["results"]:
        counts = result["wins"], result["draws"], result["losses"]
        if {result["entry"], result["opponent"]} == {one, other}:
            return counts if result["entry"] == one else counts[::-1]


def test_the_levels_are_rated_in_order_with_normal_at_1500(curling):
    report = curling("tournament", "easy", "Hard", "random", "--games", 100, "--json").json
    assert [entry["name"] for entry in report["entries"]] == ["hard", "normal", "easy", "random"]
    hard, normal, *_ = report["entries"]
    assert (normal["rating"], normal["rating_interval"]) == (1500, [1500, 1500])
    assert 1500 < hard["rating_interval"][0] < hard["rating"] < hard["rating_interval"][1]
    assert [result["games"] for result in report["results"]] == [100] * 6
    assert hard["wins"] == sum(pair(report, "hard", n)[0] for n in ("normal", "easy", "random"))
    assert report["forfeits"] == []

    fewer = run_tournament(["normal", "hard", "easy"], games=100).to_dict()
    assert pair(fewer, "hard", "easy") == pair(report, "hard", "easy")
    assert pair(fewer, "hard", "normal") == pair(report, "hard", "normal")

    stored = json.loads((Path(__file__).parents[1] / "samples/tournament-1.json").read_text())
    assert stored.keys() <= report.keys()
    assert stored["entries"][0].keys() <= hard.keys()
    assert stored["results"][0].keys() <= report["results"][0].keys()


def test_each_fault_forfeits_its_own_game_and_no_other(tmp_path, capfd):
    # It notes its throws in a file, because some of the faults end its process.
    body = f"""\
with open({str(tmp_path / "count")!r}, "a") as log:
    log.write("x")
    n = log.tell()
print("chatter"); os.write(1, b"raw"); os.write(2, b"raw")
if n == 2: raise KeyError("oops")
if n == 3: input()
if n == 4: return ce.Shot(0, 66)
if n == 5: return [0, 0.6]
if n == 6: return ce.Shot(float("nan"), 0.6)
if n == 7: sys.exit(3)
if n == 8: os._exit(4)
while n == 9: pass
return ce.Shot{OUT}"""
    file = write_agent(tmp_path / "faulty.py", body)
    standings = run_tournament([file], games=12, time_limit=3, **SHORT)
    found = {one.cause: (one.games, one.reason) for one in standings.forfeits}
    assert {cause: games for cause, (games, _) in found.items()} == {
        "error": 2,
        "bad shot": 3,
        "exit": 2,
        "time": 1,
    }
    assert found["error"][1] == "line 10: KeyError: 'oops'"
    assert found["time"][1] == "no answer within 3 s"
    assert {one.entry for one in standings.forfeits} == {str(file)}
    assert (tmp_path / "count").stat().st_size == 12
    assert capfd.readouterr() == ("", "")


def test_a_folder_is_a_leaderboard(curling, tmp_path):
    folder = tmp_path / "class"
    # Each draws to the button. `half` would win every game against `waster`, but forfeits half.
    write_agent(folder / "half.py", "assert state.hammer == state.to_throw, 'my secret'", "")
    write_agent(folder / "=waster&co" / "agent.py", f"return ce.Shot{OUT}")
    with (folder / "half.py").open("a") as file:
        file.write("Entry.own_hand = 'exact'\n")
    (folder / "typo.py").write_text("class Entry\n")
    write_agent(folder / "broken.py", "raise KeyError('private')")
    (folder / "erin.pt").touch()
    (folder / "._half.py").touch()
    outcome = curling(
        *("tournament", folder, "--games", 6, "--opening", "empty", "--json", "--time-limit", 60),
        *("--rules", "ends=1,stones_per_team=1", "--title", "<b>Class</b>"),
        *("--csv", tmp_path / "board.csv", "--html", tmp_path / "board.html"),
        *("--record", tmp_path / "games", "--record-games", 2),
    )
    report = outcome.json
    assert pair(report, "half", "=waster&co") == (3, 0, 3)
    assert [(one["name"], one["games"]) for one in report["entries"]] == [
        (name, 12) for name in ("normal", "half", "=waster&co")
    ]
    assert [(one["name"], one["cause"]) for one in report["unrated"]] == [
        ("broken", "error"),
        ("erin.pt", "file"),
        ("typo", "load"),
    ]
    (forfeit,) = report["forfeits"]
    assert (forfeit["entry"], forfeit["cause"], forfeit["games"]) == ("half", "error", 6)
    assert forfeit["position"]["thrown"] == 0
    assert "typo is unrated: typo.py failed to load (SyntaxError" in outcome.err

    won, lost = (
        ce.GameRecord.load(tmp_path / "games" / f"waster_co-half-{name}.json")
        for name in ("0001-win", "0000-loss")
    )
    assert (won.throws, won.about["forfeit"], won.about["cause"]) == ((), "mint", "error")
    assert (lost.mint, lost.states()[-1].winner) == ("half", "mint")

    with (tmp_path / "board.csv").open(newline="") as stream:
        rows = {row["entry"]: row for row in csv.DictReader(stream)}
    assert rows.keys() == {"normal", "half", "typo", "'=waster&co", "broken", "erin.pt"}
    assert [rows["half"][key] for key in ("vs =waster&co", "forfeits", "hand")] == [
        "0.5",
        "6",
        "hard",
    ]
    assert (rows["half"]["forfeits_error"], rows["half"]["forfeits_time"]) == ("6", "0")
    assert rows["half"]["note"] == "error in 6 games (line 6: AssertionError: my secret)"
    assert (rows["typo"]["rank"], rows["normal"]["rating"]) == ("unrated", "1500.0")
    assert "SyntaxError" in rows["typo"]["note"]
    page = (tmp_path / "board.html").read_text()
    assert "=waster&amp;co" in page and "&lt;b&gt;Class" in page
    assert "erin.pt" in page and "it failed to load" in page
    assert not any(words in page for words in ("SyntaxError", "my secret", "private"))
    assert str(tmp_path) not in page
    assert not entry_process._running


def test_an_entry_that_never_loads_or_always_stalls_is_not_waited_for(tmp_path, monkeypatch):
    monkeypatch.setattr(refereeing, "TRIAL_GAMES", 2)
    monkeypatch.setattr(entry_process, "LOAD_SECONDS", 2.0)
    write_agent(tmp_path / "sleeps.py", "pass", top="time.sleep(3600)")
    write_agent(tmp_path / "quits.py", "sys.exit()")
    with pytest.warns(UserWarning, match="is unrated"):
        standings = run_tournament([tmp_path], games=1_000_000, time_limit=60, **SHORT)
    assert [(player.name, problem.reason) for player, problem in standings.unrated] == [
        ("quits", "it forfeited all 2 trial games (line 6: SystemExit)"),
        ("sleeps", "no answer within 2 s"),
    ]
    assert "no answer within 2 s" in standings.text()
    assert json.loads(json.dumps(standings.to_dict(), allow_nan=False))["results"] == []
    assert len(standings.sheet().rows) == 3


def test_entries_get_distinct_names_and_none_takes_a_levels(tmp_path):
    for name in ("normal.py", "ann.py", "ann.npz", "bob.zip", "cy/best.npz", "_helper.py"):
        write_agent(tmp_path / name, "pass")
    (tmp_path / "bob_vecnormalize.pkl").touch()
    found = gather_entries([tmp_path, "normal", "easy", "EASY", "easy@angles=5"], HANDS["hard"])
    assert [entry.player.name for entry in found] == [
        *("normal", "ann.npz", "ann.py", "bob", "cy", "easy", "easy@angles=5", "normal.py")
    ]


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("normal", "an entry besides normal"),
        ("easy hrad", "did you mean 'hard'"),
        ("easy absent.py", "Cannot read absent.py"),
        ("easy@angle=3", "did you mean 'angles'"),
        (".", "holds no entry"),
        ("easy hard random", "at most 3 entries"),
        ("easy --time-limit 0", "time limit"),
        ("easy --time-limit nan", "time limit"),
        ("easy --games 0", "from 1 to"),
        ("easy --csv entry.py", "must end in .csv"),
        ("easy --opening empty,random", "Unknown opening"),
    ],
)
def test_a_mistake_gets_one_sentence(curling, tmp_path, monkeypatch, arguments, words):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(entries, "MAX_ENTRIES", 3)
    assert words in curling("tournament", *arguments.split()).error


def test_the_help_says_that_entries_run_code(curling):
    assert "runs its author's code" in curling("tournament", "--help").out
