"""The code of the README, the tutorial and the notebooks, run as printed but for its sizes."""

import ast
import functools
import re
from pathlib import Path

import matplotlib.pyplot as plt
import nbformat
import pytest
from IPython.core.formatters import DisplayFormatter
from PIL import Image
from stable_baselines3.common.on_policy_algorithm import OnPolicyAlgorithm

import curling_env as ce

ROOT = Path(__file__).parents[1]
NOTEBOOKS = ROOT / "docs/notebooks"
STEPS, GAMES = 8192, 40


@pytest.fixture(autouse=True)
def small(monkeypatch, tmp_path):
    """Cuts training and evaluations short, in an empty folder."""
    learn, evaluate, review = OnPolicyAlgorithm.learn, ce.evaluate, ce.review

    def learn_less(model, total_timesteps, **options):
        return learn(model, min(total_timesteps, STEPS), **options)

    def evaluate_less(*arguments, games=GAMES, **options):
        return evaluate(*arguments, games=min(games, GAMES), **options)

    monkeypatch.setattr(OnPolicyAlgorithm, "learn", learn_less)
    monkeypatch.setattr(ce, "evaluate", evaluate_less)
    monkeypatch.setattr(ce, "review", functools.partial(review, games=4, play_outs=400))
    monkeypatch.setattr(plt, "show", lambda: plt.gcf().draw_without_rendering())
    monkeypatch.chdir(tmp_path)
    plt.switch_backend("agg")
    yield
    plt.close("all")


def blocks(page, language):
    text = (ROOT / page).read_text("utf-8")
    return re.findall(rf"^```{language}\n(.*?)^```", text, re.S | re.M)


def run_page(page):
    names = {"__name__": "__main__"}
    for block in blocks(page, "python"):
        exec(block, names)
    return names


def run_notebook(name, smaller=()):
    """Run the cells here, where torch is loaded once, and draw each result as a notebook would."""
    notebook = nbformat.read(NOTEBOOKS / f"{name}.ipynb", 4)
    cells = [cell.source for cell in notebook.cells if cell.cell_type == "code"]
    for size, less in dict(smaller).items():
        assert any(size in cell for cell in cells)
        cells = [cell.replace(size, less) for cell in cells]
    names = {"__name__": "__main__"}
    for cell in cells:
        code = ast.parse(cell)
        last = code.body.pop().value if isinstance(code.body[-1], ast.Expr) else ast.Constant(None)
        exec(ast.unparse(code), names)
        if (result := eval(ast.unparse(last), names)) is not None:
            assert DisplayFormatter().format(result)[0].keys() & {"image/png", "text/html"}, cell
    return names


def test_the_readme_scores_a_model_before_and_after_training(capsys):
    assert run_page("README.md")["model"].num_timesteps == STEPS
    scored = re.findall(r"^(\w+): 0\.\d+ \[", capsys.readouterr().out, re.M)
    assert scored == ["Before", "After"]


def test_the_tutorial_goes_from_a_throw_to_a_saved_agent(capsys):
    names = run_page("docs/tutorial.md")
    (shown,) = blocks("docs/tutorial.md", "text")
    assert shown in capsys.readouterr().out
    drawn, guarded, take_out = names["drawn"], names["guarded"], names["take_out"]
    assert drawn.play(take_out).scoring[0].team == "mint"
    assert guarded.play(take_out).scoring == drawn.scoring
    assert (
        names["baseline"]["hard", "random"].score < 0.5 < names["baseline"]["hard", "empty"].score
    )
    assert names["review"].worst[0].setting in Path("why/report.html").read_text("utf-8")
    assert ce.evaluate("mine.agent").results == names["results"].results


def test_the_first_agents_notebook_draws_a_curve_and_saves_its_model():
    names = run_notebook("first-agent", {"% 120": "% 8"})
    assert 0 < names["mint_scores"].mean() < 0.1
    assert len(names["curve"]) == 2 and names["game"].states()[-1].is_over
    assert ce.evaluate("runs/mine.agent").results == names["results"].results


def test_the_notebooks_planner_guards_and_beats_hard():
    names = run_notebook("planner", {"games=200": "games=12", "Planner(16)": "Planner(6)"})
    assert names["after"].lead.max() == 2
    assert tuple(names["shots"][names["points"].argmax()]) == ce.Physics().aim_at(0, -150)
    assert names["results"].scores.mean() > 0.65
    assert names["valued"].throws == (600 + 10 * 55,) * 2
    assert names["valued"].scores.mean() > 0.8


def test_the_first_planner_beats_hard():
    assert run_page("docs/how-to/planning.md")["results"].worst.low > 0.7


def test_the_guard_notebook_answers_both_questions():
    smaller = {'"games": 150': '"games": 20', '["hard", "easy"]': '["hard"]'}
    names = run_notebook("guard-question", smaller)
    assert names["against_hard"] != names["against_search"]
    assert names["low"] < names["gain"] < names["high"] and names["gain"] > 0
    with Image.open(names["against_hard"] / "shots.png") as picture:
        assert picture.format == "PNG"


def test_each_notebook_is_run_here_and_is_stored_without_output():
    paths = sorted(NOTEBOOKS.glob("*.ipynb"))
    assert [path.stem for path in paths] == ["first-agent", "guard-question", "planner"]
    for path in paths:
        nbformat.validate(notebook := nbformat.read(path, 4))
        assert not any(cell.get("outputs") for cell in notebook.cells), path.name
