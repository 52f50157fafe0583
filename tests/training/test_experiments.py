import csv

import numpy as np
import pytest
import yaml

import curling_env as ce
from curling_env.experiments.players import learners
from curling_env.experiments.players.learners_report import bootstrap
from curling_env.training.run import learn


def rows(path):
    return list(csv.DictReader(path.read_text(encoding="utf-8-sig").splitlines()))


def recipe_file(folder, experiment, **fields):
    (folder / "recipe.yaml").write_text(yaml.safe_dump({"experiment": experiment, **fields}))
    return folder / "recipe.yaml"


def test_the_bootstrap_agrees_with_the_normal_interval_for_many_seeds():
    sample = np.random.default_rng(1).normal(0.5, 0.1, 200)
    mean, half = sample.mean(), 1.96 * sample.std() / 200**0.5
    assert bootstrap(sample) == pytest.approx((mean, mean - half, mean + half), abs=0.001)


def test_every_learner_gets_the_same_steps_and_updates():
    recipe = learners.LearnersRecipe()
    ppo, sac, td3 = (recipe.config(algo, {}, 0) for algo in ("ppo", "sac", "td3"))
    for other, section in ((sac, sac.sac), (td3, td3.td3)):
        assert (other.steps, other.env, other.network) == (ppo.steps, ppo.env, ppo.network)
        assert section.gradient_steps / other.env.count == ppo.ppo.n_epochs / ppo.ppo.batch_size
        assert (section.batch_size, section.gamma) == (ppo.ppo.batch_size, ppo.ppo.gamma)


@pytest.mark.parametrize(
    ("trials", "words"),
    [
        ({"ppo": [{}]}, "same number of trials"),
        ({"ppo": [{"lerning_rate": 0.1}], "sac": [{}], "td3": [{}]}, "mean 'learning_rate'"),
    ],
)
def test_unfair_or_misspelt_trials_are_refused(curling, tmp_path, trials, words):
    file = recipe_file(tmp_path, "learners", trials=trials)
    assert words in curling("experiment", file, "--out", tmp_path / "out").error


def test_the_comparison_trains_each_best_trial_on_each_seed(curling, tmp_path, monkeypatch):
    trained = []

    def watched(config):
        trained.append(config)
        return learn(config)

    def faster_is_better(config):
        return getattr(config, config.algo).learning_rate

    monkeypatch.setattr(learners, "learn", watched)
    monkeypatch.setattr(learners, "_trial", faster_is_better)
    rates = [{"learning_rate": rate} for rate in (0.001, 0.004, 0.002)]
    file = recipe_file(
        tmp_path,
        "learners",
        **dict.fromkeys(("steps", "anchored_steps"), 32),
        **dict.fromkeys(("games", "curve_games"), 2),
        trials=dict.fromkeys(("ppo", "sac", "td3"), rates),
        points=1,
        env={"count": 2},
        baselines=["hard"],
    )
    out = tmp_path / "out"
    assert curling("experiment", file, "--seeds", 2, "--out", out).status == 0
    assert [config.seed for config in trained] == [1, 2] * 5
    assert {faster_is_better(config) for config in trained[:6]} == {0.004}
    mixed, rote = trained[6], trained[8]
    assert (rote.env.opponent, rote.env.opening) == ({"hard": 1}, "empty")
    assert rote.replace(env=mixed.env) == mixed
    seeds, summary = rows(out / "learners-seeds.csv"), rows(out / "learners.csv")
    sac = [float(row["Easy, empty"]) for row in seeds if row["Learner"] == "SAC"]
    assert float(summary[1]["Easy, empty"]) == np.mean(sac)
    hard = ce.evaluate("hard", "normal", "random", games=2)[0]
    assert (summary[-1]["Agent"], float(summary[-1]["Normal, random"])) == ("hard", hard.score)


def test_a_best_response_is_kept_and_scores_as_reported(curling, tmp_path):
    targets = [{"name": "hard", "sparring": "random", "steps": 1, "games": 30}]
    file = recipe_file(
        tmp_path, "exploits", targets=targets, points=1, selection_games=10, ppo={"n_steps": 2}
    )
    assert curling("experiment", file, "--out", tmp_path / "out").status == 0
    table = rows(tmp_path / "out" / "exploits.csv")
    assert [row["Opening"] for row in table] == ["empty", "random"]
    for row in table:
        for when, agent in (("Before", "ppo"), ("After", tmp_path / "out" / row["Response"])):
            assert float(row[when]) == ce.evaluate(agent, "hard", row["Opening"], games=30)[0].score
        assert float(row["Gain"]) == pytest.approx(float(row["After"]) - float(row["Before"]))
