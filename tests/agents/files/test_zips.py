"""A `.zip` plays as its model did, with its own run's statistics, or is refused with the reason."""

import gymnasium as gym
import numpy as np
import pytest
from sb3_contrib import ARS, TQC, TRPO, CrossQ, MaskablePPO, RecurrentPPO
from stable_baselines3 import A2C, DQN, PPO, SAC, TD3
from stable_baselines3.common.callbacks import CheckpointCallback
from stable_baselines3.common.env_util import make_vec_env
from stable_baselines3.common.vec_env import VecFrameStack, VecNormalize

import curling_env as ce
from tests.agents.policies.models import AIMED, batch, predictor, trained
from tests.agents.policies.tools import OPTIONS, assert_plays_as_in_env, single, throw

pytestmark = pytest.mark.filterwarnings(
    "error::UserWarning", "ignore::UserWarning:stable_baselines3"
)
LOW, HIGH = np.float32(0), np.float32(1)
IDS = [name for name in gym.registry if "Curling" in name and "Dice" not in name]


def assert_plays_as(model, name):
    assert_plays_as_in_env([ce.make_agent(str(name))], model.get_env(), predictor(model), steps=4)


def unstamped(model):
    """A model whose file tells no more of its environment than its spaces do."""
    vars(model.observation_space).pop("curling_env", None)
    return model


@pytest.mark.parametrize("algorithm", [A2C, ARS, CrossQ, SAC, TD3, TQC, TRPO])
def test_the_zip_of_any_algorithm_plays_as_its_model(algorithm, tmp_path):
    settings = {"n_delta": 2, "zero_policy": False} if algorithm is ARS else {}
    model = trained(algorithm, ce.make_sb3_env(1, **OPTIONS), **settings)
    model.save(tmp_path / "model.zip")
    ce.save_agent(tmp_path / "model.zip", tmp_path / "model.agent")
    agents = [ce.make_agent(tmp_path / name) for name in ("model.zip", "model.agent")]
    agents.append(ce.agent_from_policy(algorithm.load(tmp_path / "model.zip")))
    assert_plays_as_in_env(agents, model.get_env(), predictor(model), steps=4)


@pytest.mark.parametrize("env_id", IDS)
def test_a_zip_from_any_id_plays_by_its_name_and_by_its_spaces_alone(env_id, tmp_path):
    options = {} if "SelfPlay" in env_id else {"opponent": "random"}
    options |= {"task": "takeout"} if "Shot" in env_id else {}
    model = trained(PPO, ce.make_sb3_env(2, env_id, **options))
    model.save(tmp_path / "model.zip")
    unstamped(model).save(tmp_path / "bare.zip")
    names = ["model.zip", "bare.zip", f"bare.zip@env={env_id}"]
    agents = [ce.make_agent(f"{tmp_path}/{name}") for name in names]
    assert_plays_as_in_env(agents, model.get_env(), predictor(model), steps=4)


OURS = {
    "flat": lambda: trained(DQN, batch(AIMED, flat=True)),
    "masked": lambda: trained(MaskablePPO, make_vec_env(AIMED, env_kwargs=OPTIONS)),
    "other rules": lambda: trained(PPO, batch(AIMED, rules={"ends": 3, "stones_per_team": 3})),
    "no mirror": lambda: trained(PPO, ce.wrappers.StoneFeatures(ce.wrappers.AimedActions(batch()))),
    "grid": lambda: trained(DQN, ce.wrappers.DiscreteActions(batch(), angles=np.int64(9))),
    "dict": lambda: trained(PPO, ce.wrappers.DictObservation(batch()), "MultiInputPolicy"),
}


@pytest.mark.parametrize("name", OURS)
def test_a_zip_plays_under_whichever_of_our_wrappers_it_had(name, tmp_path):
    model = OURS[name]()
    model.save(tmp_path / "model.zip")
    assert_plays_as(model, tmp_path / "model.zip")


def test_a_zip_trained_on_mirrored_copies_of_games_needs_no_mirror(tmp_path):
    model = trained(PPO, ce.wrappers.CountShaping(ce.wrappers.Mirror(batch())))
    model.save(tmp_path / "model.zip")
    assert_plays_as_in_env([ce.make_agent(tmp_path / "model.zip")], batch(), predictor(model))
    assert ce.evaluate(tmp_path / "model.zip", "random", games=2, rules={"hog_rule": True})


def test_a_recurrent_zip_remembers_that_it_saw_both_teams_turns(tmp_path):
    env = ce.make_sb3_env(2, "TableCurlingSelfPlay-v0")
    model = trained(RecurrentPPO, env, "MlpLstmPolicy", policy_kwargs={"lstm_hidden_size": 4})
    model.save(tmp_path / "model.zip")
    agents = [model, tmp_path / "model.zip", ce.agent_from_policy(model, env=batch())]
    scored = [ce.evaluate(each, "random", "empty", games=20).margins.tolist() for each in agents]
    assert scored[0] == scored[1] != scored[2]


def without_mirror():
    return ce.wrappers.StoneFeatures(ce.wrappers.AimedActions(ce.make_sb3_env(8, opponent="easy")))


@pytest.mark.parametrize(
    ("make", "words"),
    [
        (lambda: gym.wrappers.RescaleAction(single(), LOW, HIGH), r"action space is Box\(0.0"),
        (lambda: gym.wrappers.RescaleObservation(single(), -HIGH, HIGH), "is not ours"),
        (lambda: gym.wrappers.NormalizeObservation(single()), "is not ours"),
        (lambda: VecFrameStack(batch(), 3), r"shape \(162,\), is not ours"),
        (lambda: gym.wrappers.TransformObservation(single(), lambda o: o / 2, None), "last obs"),
        (lambda: gym.wrappers.TransformObservation(gym.make(AIMED), np.cos, None), "last obs"),
        (without_mirror, "without Mirror"),
    ],
)
def test_the_zip_of_a_wrapped_model_is_refused_with_the_way_to_score_it(make, words, tmp_path):
    unstamped(trained(PPO, make())).save(tmp_path / "model.zip")
    with pytest.raises(ce.InputError, match=f"under a wrapper: .*{words}.*agent_from_policy"):
        ce.make_agent(tmp_path / "model.zip")


def test_settings_that_contradict_a_zip_are_refused(tmp_path):
    model = trained(PPO, batch())
    model.save(tmp_path / "model.zip")
    unstamped(model).save(tmp_path / "bare.zip")
    for name, words in {
        f"model.zip@env={AIMED}": "trained under no wrapper",
        f"bare.zip@env={AIMED}": "other spaces than",
        "model.zip@env=IceCurling-v0": "on the table game",
        "model.zip@env=TableCurling": "did you mean 'TableCurling-v0'",
        "model.zip@evn=1": "did you mean 'env'",
        "model.zip@normalize=true": "save its VecNormalize",
        "model.zip@normalize=3": "true or false",
    }.items():
        with pytest.raises(ce.InputError, match=words):
            ce.make_agent(f"{tmp_path}/{name}")
    slow = {"games": 2, "rules": {"physics": {"deceleration": 170}}}
    told = ce.evaluate(f"{tmp_path}/bare.zip@env=TableCurling-v0", "random", **slow)
    assert list(told.trained_physics.values()) == [{"deceleration": 190}]


def normalised_run(algorithm=PPO, env_id="TableCurling-v0", **options):
    return trained(algorithm, VecNormalize(batch(env_id, **options)))


@pytest.mark.parametrize("stamped", [True, False])
@pytest.mark.parametrize(("algorithm", "env_id"), [(PPO, AIMED), (SAC, "TableCurling-v0")])
def test_a_zip_is_never_played_with_another_runs_statistics(algorithm, env_id, stamped, tmp_path):
    first, second = (normalised_run(algorithm, env_id, opening=o) for o in ("empty", "random"))
    for model in () if stamped else (first, second):
        unstamped(model)
    first.save(tmp_path / "first.zip")
    for more in (0, 32):  # The other run is as long, and then longer.
        second.get_env().training = True
        second.learn(more, reset_num_timesteps=False).get_env().save(tmp_path / "vecnormalize.pkl")
        with pytest.raises(ce.InputError, match="does not seem to be from its run"):
            ce.make_agent(tmp_path / "first.zip")
    first.get_env().save(tmp_path / "first_vecnormalize.pkl")
    assert_plays_as(first, tmp_path / "first.zip")


@pytest.mark.parametrize(("algorithm", "share"), [(PPO, 0.2), (PPO, 0.7), (SAC, 0.7)])
def test_a_model_trained_anew_is_not_played_with_its_first_runs_statistics(
    algorithm, share, tmp_path
):
    first = normalised_run(algorithm)
    first.get_env().training = True
    first.learn(64).save(tmp_path / "first.zip")
    first.get_env().save(tmp_path / "vecnormalize.pkl")
    second = algorithm.load(tmp_path / "first.zip", VecNormalize(batch()))
    second.learn(int(share * first.get_env().obs_rms.count)).save(tmp_path / "second.zip")
    with pytest.raises(ce.InputError, match="does not seem to be from its run"):
        ce.make_agent(tmp_path / "second.zip")
    assert ce.make_agent(f"{tmp_path}/second.zip@normalize=true")


@pytest.mark.parametrize("stamped", [True, False])
def test_a_checkpoint_plays_with_the_statistics_of_its_moment_or_of_its_runs_end(stamped, tmp_path):
    model = normalised_run()
    env = (model if stamped else unstamped(model)).get_env()
    env.training = True
    model.learn(
        16, CheckpointCallback(5, tmp_path, save_vecnormalize=True), reset_num_timesteps=False
    )
    env.training = False
    file = tmp_path / "rl_model_26_steps.zip"
    statistics = tmp_path / "rl_model_vecnormalize_26_steps.pkl"
    then = PPO.load(file, env=VecNormalize.load(statistics, batch()))
    assert throw(ce.make_agent(file)) == throw(ce.agent_from_policy(then))
    statistics.unlink()
    env.save(tmp_path / "vecnormalize.pkl")
    assert throw(ce.make_agent(file)) == throw(ce.agent_from_policy(PPO.load(file, env=env)))


@pytest.mark.parametrize("env_id", ["TableCurling-v0", "IceCurlingAimed-v0"])
def test_a_folder_of_the_zoo_plays_by_its_name(env_id, tmp_path):
    model = normalised_run(env_id=env_id)
    (own := tmp_path / f"{env_id}_1" / env_id).mkdir(parents=True)
    (own / "args.yml").touch()
    model.get_env().save(own / "vecnormalize.pkl")
    model.save(own.parent / "best_model.zip")
    agents = [ce.make_agent(own.parent / "best_model.zip"), ce.make_agent(own.parent)]
    model.save(own.parent / f"{env_id}.zip")
    (own.parent / "best_model.zip").write_bytes(b"not the one that plays")
    agents.append(ce.make_agent(own.parent))
    assert_plays_as_in_env(agents, model.get_env(), predictor(model), steps=4)


@pytest.mark.parametrize("norm_obs", [True, False])
def test_a_zip_saved_again_after_loading_plays_the_same(norm_obs, tmp_path):
    model = trained(PPO, VecNormalize(batch(), norm_obs=norm_obs))
    model.save(tmp_path / "first.zip")
    env = model.get_env()
    PPO.load(tmp_path / "first.zip", env=env).save(tmp_path / "second.zip")
    with pytest.raises(ce.InputError, match="save its VecNormalize"):
        ce.make_agent(tmp_path / "second.zip")
    env.save(tmp_path / "vecnormalize.pkl")
    agents = [ce.make_agent(tmp_path / name) for name in ("first.zip", "second.zip")]
    assert_plays_as_in_env(agents, env, predictor(model), steps=4)


@pytest.mark.parametrize("normalised", [True, False])
def test_a_zip_that_does_not_show_if_it_was_normalised_is_not_guessed_at(normalised, tmp_path):
    model = trained(SAC, VecNormalize(batch()) if normalised else batch())
    model.set_env(env := model.get_env())
    model.save(tmp_path / "again.zip")
    with pytest.raises(ce.InputError, match=r"does not show if .* @normalize=false"):
        ce.make_agent(tmp_path / "again.zip")
    if normalised:
        env.save(tmp_path / "vecnormalize.pkl")
    assert_plays_as(model, tmp_path / ("again.zip" if normalised else "again.zip@normalize=false"))


def test_a_zip_that_never_stepped_uses_the_statistics_of_its_environment(tmp_path):
    teacher = normalised_run()
    model = PPO("MlpPolicy", env := teacher.get_env(), policy_kwargs={"net_arch": [8]})
    model.set_parameters(teacher.get_parameters())
    model.save(tmp_path / "copy.zip")
    env.save(tmp_path / "vecnormalize.pkl")
    assert_plays_as(teacher, tmp_path / "copy.zip")


def test_a_released_zip_that_names_mirror_without_its_settings_needs_its_environment(tmp_path):
    model = trained(PPO, ce.wrappers.Mirror(batch(), "left"))
    model.observation_space.curling_env = {"game_version": 0, "rules": {}, "wrapper": "Mirror"}
    model.save(tmp_path / "model.zip")
    with pytest.raises(ce.InputError, match="saw the game through Mirror"):
        ce.make_agent(tmp_path / "model.zip")
    assert ce.agent_from_policy(PPO.load(tmp_path / "model.zip", env=model.get_env()))
