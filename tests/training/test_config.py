import itertools
from pathlib import Path

import pytest
import yaml

from curling_env import InputError
from curling_env.game.shots import HANDS
from curling_env.support.assignments import parse_assignment
from curling_env.training.config import change_config, load_config, parse_config

CONFIGS = Path(__file__).parents[2] / "configs"


def read(tmp_path, text, encoding="utf-8"):
    (tmp_path / "mine.yaml").write_bytes(text.encode(encoding))
    return load_config(tmp_path / "mine.yaml")


@pytest.mark.parametrize("path", sorted(CONFIGS.glob("*.yaml")), ids=lambda path: path.stem)
def test_each_config_comes_back_from_its_resolved_form(path, tmp_path):
    config = load_config(path)
    assert read(tmp_path, yaml.safe_dump(config.resolved())) == config


def test_the_default_config_is_the_default_run():
    assert load_config(CONFIGS / "default.yaml") == load_config(None)


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize("steps", ["1e6", "1_000_000", "1.0e+6", "'1000000'"])
def test_a_config_as_people_type_it_is_read_as_meant(tmp_path, steps, encoding):
    lines = [
        f"steps: {steps}",
        "algo: PPO",
        "hand: Normal",
        "ppo: {learning_rate: 3e-4}",
        "env: {opening: Empty, reward: Win, opponent: [easy, hard, hard]}",
        "network:",
        "  # layers: [8]",
    ]
    config = read(tmp_path, "\r\n".join(lines), encoding)
    assert (config.steps, config.algo, config.hand) == (1_000_000, "ppo", HANDS["normal"])
    assert config.ppo.learning_rate == 0.0003
    assert (config.env.opening, config.env.opponent) == ("empty", {"easy": 1, "hard": 2})
    assert (config.env.reward.points, config.env.reward.win) == (0, 1)


@pytest.mark.parametrize(
    ("text", "words"),
    [
        ("stpes: 5", ["'stpes'", "did you mean 'steps'"]),
        ("ppo: {learning_rat: 1e-3}", ["'ppo.learning_rat'", "did you mean 'learning_rate'"]),
        ("learning_rate: 1e-3", ["'learning_rate'", "ppo.learning_rate"]),
        ("opponent: hard", ["'opponent'", "env.opponent"]),
        ("steps: 5\nseed: 1\nsteps: 6", ["'steps'", "repeated on line 3"]),
        ("rules: {physics: {min_weight: 66}}", ["min_weight", "0.66"]),
        ("algo: pop", ["algo", "did you mean 'ppo'"]),
        ("steps: 1.5", ["steps", "1.5"]),
        ("evaluation: {seed: 0}", ["evaluation.seed", "published"]),
        ("env: {reward: {win: 0}}", ["env.reward", "nothing to learn"]),
        ("algo: sac\nnetwork: {policy: anchored}", ["anchored", "sac"]),
        ("rules: {stones_per_team: 1}", ["opening", "'empty'"]),
        ("env: {count: 60000}\nppo: {n_steps: 9000}", ["limit"]),
        ("sac: {tua: 1}", ["sac", "did you mean 'tau'"]),
        ("format: 99", ["format 99"]),
        ("- steps", ["mapping"]),
        ("# nothing", ["empty"]),
    ],
)
def test_a_mistake_names_the_file_the_key_and_the_intent(tmp_path, text, words):
    with pytest.raises(InputError) as caught:
        read(tmp_path, text)
    for word in ["mine.yaml", *words]:
        assert word in str(caught.value)


def test_a_setting_changes_its_own_key_and_no_other():
    def changed(*texts):
        return change_config({}, map(parse_assignment, texts), "--set")

    reward = changed("env.reward.win=2").env.reward
    assert (reward.points, reward.win) == (0.25, 2)
    assert changed("env.opponent.hard=9").env.opponent == {"easy": 1, "normal": 2, "hard": 9}
    assert changed("env.opponent={hard: 9}").env.opponent == {"hard": 9}
    assert changed("env.opponent=easy, hard").env.opponent == {"easy": 1, "hard": 1}
    assert changed("network.layers=32,16").network.layers == (32, 16)
    assert changed("steps=1", "steps=2").steps == 2
    with pytest.raises(InputError, match="KEY=VALUE"):
        changed("steps")


@pytest.mark.parametrize("key", ["env.opponent", "self_play.opponents", "distil.opponents"])
def test_each_mention_in_a_list_is_one_share(key):
    section, name = key.split(".")
    algo = "ppo" if section == "env" else section
    config = load_config(None, [("algo", algo), (key, ["hard", "hard", "easy"])])
    assert config.resolved()[section][name] == {"hard": 2, "easy": 1}


def test_algo_chooses_among_a_files_sections(tmp_path):
    read(tmp_path, "ppo: {gamma: 0.5}\nsac: {gamma: 0.25}\nenv: {reward: win}")
    changes = [("algo", "sac"), ("env.reward.points", 2)]
    resolved = load_config(tmp_path / "mine.yaml", changes).resolved()
    assert (resolved["sac"]["gamma"], "ppo" in resolved) == (0.25, False)
    assert resolved["env"]["reward"] == {"points": 2, "win": 1}


def test_training_seeds_are_apart_from_each_other_and_from_evaluations():
    seeds = sorted(parse_config({"seed": s}).seed_for(i) for s in range(20) for i in range(20))
    assert seeds[0] > 2**32
    # A batch uses the seeds that follow its own, one for each game.
    assert min(b - a for a, b in itertools.pairwise(seeds)) > 65_536


def test_a_percentage_for_the_least_weight_gets_a_hint_in_any_command(curling, tmp_path):
    for command in (
        ("train", "--out", tmp_path / "run", "--set", "rules.physics.min_weight=25"),
        ("evaluate", "easy", "--rules", "physics.min_weight=25"),
    ):
        assert "did you mean 0.25?" in curling(*command).error


def test_a_config_of_today_has_the_default_runs_values_and_an_older_one_keeps_its_own():
    assert parse_config({"format": 3}) == load_config(CONFIGS / "default.yaml")
    for older in ({}, {"format": 1}):
        config = parse_config({**older, "ppo": {"n_epochs": 3}})
        assert (config.format, config.steps, config.evaluation.games) == (3, 800_000, 200)
        assert (config.ppo.n_epochs, config.ppo.n_steps, config.ppo.optimizer) == (3, 16, "adam")
        assert (config.env.opening, config.env.reward.points) == ("mixed", 0.25)
    for older in (1, 2):
        config = parse_config({"format": older})
        assert (config.ppo.learning_rate, config.ppo.vf_coef) == (0.002, 0.5)
        assert config.network.anchors == "rough"
    second = parse_config({"format": 2})
    assert (second.evaluation.times, second.ppo.ent_coef, second.env.reward.points) == (6, 0.05, 0)
    assert second.steps == 1_300_000
    assert second.env.opponent == {"easy": 1, "normal": 3, "hard": 8}


def test_evaluations_draw_what_training_does_unless_the_config_is_older():
    drawn = {"deceleration": [150, 230]}
    env = {"options": {"randomize": drawn}}
    assert parse_config({"format": 2, "env": env}).evaluation_draws() == drawn
    assert parse_config({"format": 1, "env": env}).evaluation_draws() == {}


@pytest.mark.parametrize(
    ("config", "changes"),
    [
        ({}, {"rules.physics.curl": 0.004, "game": "ice"}),
        ({"game": "ice"}, {"rules.physics.curl": 0.004}),
        ({"rules": {"physics": {"curl": 0.004}}}, {"game": "ice"}),
        ({"env": {"id": "IceCurlingAimed-v0"}}, {"rules.physics.curl": 0.004}),
    ],
)
def test_the_physics_of_the_ice_can_be_set_however_the_game_is_named(config, changes):
    assert change_config(config, changes.items(), "test").rules.physics.curl == 0.004
