"""`curling evaluate` on a class's entries."""

import csv
import json
import os
import re
import shutil
from pathlib import Path

import pytest

import curling_env as ce
from curling_env.evaluation.tournament import entry_process
from tests.evaluation.players import OUT, write_agent

SAMPLE = Path(__file__).parents[1] / "samples" / "marks-1.json"
SHORT = ("--rules", "ends=1,stones_per_team=1", "--opening", "empty", "--games", 6)
WAVERS = "return ce.Shot(rng.uniform(-0.1, 0.1), 0.66)"


@pytest.fixture(autouse=True)
def _in_a_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_everything_handed_in_has_a_row_and_text_stays_text(curling):
    write_agent(Path("class/ann.py"), WAVERS, top="import helper")
    Path("class/helper.py").touch()
    hostile = "assert state.hammer == state.to_throw, '=1+1 <script>'"
    write_agent(Path("class/=<b>ob/agent.py"), hostile, top="open('data.txt').close()")
    Path("class/=<b>ob/data.txt").touch()
    write_agent(Path("class/Cy.py"), "return ce.Shot(0, 66)")
    write_agent(Path("class/dan/mine.py"), "pass")
    Path("class/erin.pt").touch()
    Path("class/marks.html").touch()
    write_agent(Path("waster.py"), f"return ce.Shot{OUT}")
    games = (*SHORT, "--against", "waster.py,easy", "--time-limit", 60)
    files = ("--html", "class/marks.html", "--csv", "marks.csv", "--record", "games")
    outcome = curling("evaluate", "class", *games, *files, "--json")
    bob, ann, *unrated = outcome.json["entries"]
    assert [(one["name"], one["mark"], one["unrated"]["cause"]) for one in unrated] == [
        ("Cy", None, "bad shot"),
        ("dan", None, "file"),
        ("erin.pt", None, "file"),
    ]
    assert [bob["results"][0][key] for key in ("wins", "draws", "losses")] == [3, 0, 3]
    assert [(one["cause"], one["games"]) for one in bob["forfeits"]] == [("error", 6)]
    assert (
        ce.GameRecord.load("games/b_ob-waster_py-empty-0000-loss.json").about["forfeit"] == "coral"
    )
    stored = json.loads(SAMPLE.read_text())
    assert stored.keys() <= outcome.json.keys()
    assert stored["entries"][0].keys() <= bob.keys()
    assert stored["entries"][1].keys() <= unrated[2].keys()

    alone = curling("evaluate", "class/ann.py", *SHORT, "--against", "waster.py,easy", "--json")
    assert ann["results"] == [
        {key: cell[key] for key in ann["results"][0]} for cell in alone.json["results"]
    ]
    assert (ann["mark"], ann["interval"]) == tuple(
        alone.json["worst"][k] for k in ("score", "interval")
    )
    for path, row in (("class/=<b>ob", bob), ("class/erin.pt", unrated[2])):
        assert curling("evaluate", path, *games, "--json").json["entries"] == [row]

    with Path("marks.csv").open(newline="") as stream:
        rows = list(csv.DictReader(stream))
    assert [row["entry"] for row in rows] == ["'=<b>ob", "ann", "Cy", "dan", "erin.pt"]
    assert (rows[0]["waster.py empty"], rows[0]["forfeits_error"]) == ("0.5", "6")
    assert rows[2]["mark"] == "unrated" and "did you mean 0.66" in rows[2]["note"]
    page = Path("class/marks.html").read_text()
    assert "=&lt;b&gt;ob" in page and "&lt;script&gt;" in page and "<script>" not in page
    assert page.count(">unrated<") == 3 and str(Path.cwd()) not in page
    assert not entry_process._running


def test_a_review_is_played_from_the_entrys_process_and_against_the_clock(curling, monkeypatch):
    monkeypatch.setattr("curling_env.evaluation.classroom.reviews.MOST_STALLS", 1)
    noted = "open('../pids', 'a').write(f'{os.getpid()} ')"
    write_agent(Path("class/<i>ann.py"), f"return ce.Shot{OUT}", top=noted)
    once_marked = "while os.path.exists('../marks.html'): time.sleep(1)"
    write_agent(Path("class/bob.py"), once_marked)
    Path("class/erin.pt").touch()
    review = ("--html", "marks.html", "--review", "--review-minutes", 0.005)
    outcome = curling("evaluate", "class", *SHORT, "--against", "easy", "--time-limit", 3, *review)
    assert outcome.status == 0, outcome.err
    ann, bob = re.findall(r'href="(.*?)"', Path("marks.html").read_text())
    assert (ann, bob) == ("marks-reviews/i_ann.html", "marks-reviews/bob.html")
    page = Path(ann).read_text()
    assert "&lt;i&gt;ann against easy" in page and "<i>ann" not in page and "play-outs" in page
    assert "given up" in Path(bob).read_text() and "no answer within 3 s" in outcome.err
    assert str(os.getpid()) not in Path("pids").read_text().split()
    assert not entry_process._running


@pytest.mark.parametrize("command", ["evaluate", "tournament"])
def test_one_students_best_npz_does_not_hide_the_class(curling, command):
    write_agent(Path("class/ann.py"), "pass")
    shutil.copy(Path(ce.__file__).parent / "agents/shipped/ppo.npz", "class/best.npz")
    assert "ann.py beside best.npz" in curling(command, "class", "--csv", "marks.csv").error


@pytest.mark.parametrize(
    ("arguments", "words"),
    [
        ("class --ladder", "--ladder cannot go with"),
        ("class --set a=1", "--set cannot go with"),
        ("class --randomize deceleration=170,210", "--randomize cannot go with"),
        ("class --plot a.png", "--plot cannot go with"),
        ("class --time-limit 0", "time limit"),
        ("class --review --review-minutes 0", "minutes must be"),
        ("class --review-minutes 1", "give --review too"),
        ("class --csv register.csv", "is not a class's marks"),
        ("class --review", "is not a page that curling-env wrote"),
        ("hard --time-limit 1", "a file or a folder as it is handed in"),
        ("absent.py --time-limit 1", "Cannot read absent.py"),
        ("reviews", "is not a run with a saved model"),
    ],
)
def test_a_mistake_gets_one_sentence(curling, arguments, words):
    write_agent(Path("class/ann.py"), "pass")
    Path("register.csv").write_text("entry,mark\nann,17\n")
    Path("reviews").mkdir()
    Path("reviews/ann.html").write_text("<p>My own remarks")
    assert words in curling("evaluate", *arguments.split()).error
