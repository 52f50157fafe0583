import shutil
import tomllib
from pathlib import Path

import pytest
import yaml

import curling_env as ce
from curling_env.experiments.plan import make_plan
from curling_env.studies.players.learners_recipe import STOCK
from curling_env.studies.registry import CATALOGUE
from curling_env.training.config import parse_config
from curling_env.training.runs import read_runs

ROOT = Path(__file__).parents[2]
OWN_CLASS = """
from stable_baselines3 import A2C
import helper

class Mine(A2C):
    pass
"""


def recipe(*changes, what="learners", quick=False):
    return make_plan(CATALOGUE, str(what), changes, quick).recipe


def test_the_default_is_seven_learners_on_five_seeds_of_five_minutes():
    default = recipe()
    configs = [
        default.config(name, {}, n) for name in default.learners for n in range(default.seeds)
    ]
    assert [(config.seed, config.cpu_minutes) for config in configs] == [
        (seed, 5) for _ in range(7) for seed in (1, 2, 3, 4, 5)
    ]


def test_the_wheel_gets_every_stock_learners_config():
    project = tomllib.loads((ROOT / "pyproject.toml").read_text())
    assert project["tool"]["hatch"]["build"]["targets"]["wheel"]["force-include"] == {
        f"configs/{file}": f"curling_env/studies/players/configs/{file}" for file in STOCK.values()
    }


@pytest.mark.parametrize(
    ("change", "names"),
    [
        ("learners=sac,aimed_ppo", ["SAC", "Aimed PPO"]),
        ("learners={td3: null, Mine: {algo: sac}}", ["td3", "Mine"]),
        ("trials={ppo: [{learning_rate: 0.01}]}", ["PPO"]),
        ("trials={sac: [{sac: {tau: 0.01}}]}", list(STOCK)),
    ],
)
def test_it_can_be_narrowed(change, names):
    assert list(recipe(change).learners) == names


def test_the_first_releases_recipe_trains_what_it_did():
    old = recipe(what=ROOT / "tests/samples/learners-1.yaml")
    assert old == recipe(what=ROOT / "configs/experiments/learners-small.yaml")
    assert list(old.learners) == ["PPO", "SAC", "TD3", "Anchored PPO", "Anchored PPO, by rote"]
    same = {"seed": 3, "evaluation": {"times": 4, "games": 40, "seed": 1}}
    env = {"count": 128, "reward": "points"}
    assert old.config("SAC", old.trials["SAC"][1], 2) == parse_config(
        {"algo": "sac", "steps": 80_000, "env": env, **same}
        | {"network": {"policy": "mlp", "layers": [64, 64]}}
        | {"sac": {"gamma": 0.9, "gradient_steps": 3, "learning_rate": 3e-3, "ent_coef": 0.05}}
    )
    assert old.config("Anchored PPO, by rote", {}, 2) == parse_config(
        {"steps": 40_000, "env": env | {"opponent": "hard", "opening": "empty"}, **same}
        | {"ppo": {"gamma": 0.9, "batch_size": 256}}
    )
    short = recipe("layers=[64, 64]")  # Left out, its keys have that release's defaults.
    assert (short.model, short.games, short.baselines) == ("last", 500, old.baselines)
    for name in old.learners:
        assert short.config(name, {}, 0) == old.config(name, {}, 0)


def test_quick_keeps_a_budget_that_is_given():
    assert recipe(quick=True).cpu_minutes < 1
    assert recipe("steps=5000", quick=True).config("SAC", {}, 0).cpu_minutes is None
    assert recipe("layers=[8]", quick=True).steps == 10_000
    assert recipe("layers=[8]", quick=True).games == recipe(quick=True).games


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        (["learners=sca"], "Unknown learner 'sca'"),
        (["learners=sac,SAC"], "Two rows"),
        (["learners={A: {sac: {tau: 0.1}}}"], "needs the key 'algo'"),
        (["learners={A: {algo: ppo, seed: 3}}"], "may not have a seed"),
        (["learners={A: {algo: 'no_such_module:A'}}"], "Cannot import no_such_module"),
        (["learners={A: {algo: ppo}, B: {algo: ppo, rules: {ends: 3}}}"], "other rules"),
        (["learners=sac", "trials={td3: [{}]}"], "Unknown learner 'td3'"),
        (["trials={ppo: [{}], sac: [{}, {}]}"], "same number of trials"),
        (["trials={ppo: [{lerning_rate: 0.1}]}"], "lerning_rate"),
        (["steps=10", "cpu_minutes=1"], "either steps or cpu_minutes"),
        (["baselines=hrad"], "did you mean 'hard'"),
    ],
)
def test_a_mistake_is_named_before_any_training(curling, tmp_path, changes, cause):
    flags = [part for change in changes for part in ("--set", change)]
    assert cause in curling("experiment", "learners", *flags, "--out", tmp_path / "out").error
    assert not (tmp_path / "out").exists()


def test_runs_are_trained_compared_resumed_and_redone_when_code_changes(curling, tmp_path):
    (tmp_path / "mine.py").write_text(OWN_CLASS)
    (tmp_path / "helper.py").write_text("")
    tiny = {"env": {"count": 4}, "evaluation": {"against": "easy", "opening": "empty"}}
    learners = {
        "Ours": {"algo": "ppo", "ppo": {"n_steps": 4, "batch_size": 16}, **tiny},
        "Mine": {"algo": f"{tmp_path / 'mine.py'}:Mine", **tiny},
    }
    trials = {"ours": [{"ppo": {"learning_rate": rate}} for rate in (1.0, 1e-6)]}
    sizes = {"steps": 16, "seeds": 2, "points": 1, "games": 4, "curve_games": 2, "tuning_games": 30}
    file, out = tmp_path / "recipe.yaml", tmp_path / "out"
    fields = {"learners": learners, "trials": trials, "baselines": "hard", **sizes}
    file.write_text(yaml.safe_dump({"experiment": "learners", **fields}, sort_keys=False))

    def run():
        tables = curling("experiment", file, "--out", out, "--json").json["tables"]
        return tables, [read_runs(out / row["Folder"]) for row in tables["learners-folders"]]

    def written():
        return {path: path.stat().st_mtime_ns for path in out.glob("runs/*/*/progress.json")}

    tables, (ours, mine) = run()
    assert [row["Agent"] for row in tables["learners"]] == ["Ours", "Mine", "hard"]
    best = max(tables["learners-tuning"], key=lambda row: row["Mean"])
    assert [f"ppo.learning_rate={one.config.ppo.learning_rate}" for one in ours] == [
        best["Settings"]
    ] * 2
    assert [one.config.seed for one in mine] == [1, 2]
    assert tables["learners-seeds"][2]["Easy, random"] == ce.evaluate(mine[0], games=4)[1].score

    before = written()
    shutil.rmtree(ours[1].path)
    (tmp_path / "helper.py").write_text("CHANGED = True")
    again, (_, changed) = run()
    redone = {path.parent for path, time in written().items() if before.get(path) != time}
    assert redone == {ours[1].path, changed[0].path, changed[1].path}
    assert changed[0].path != mine[0].path
    assert again["learners"] == tables["learners"]
