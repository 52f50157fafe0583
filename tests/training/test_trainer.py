import copy
import functools
import inspect

import numpy as np
import pytest
import torch
from stable_baselines3 import PPO, SAC, TD3

import curling_env as ce
from curling_env.agents.names.registry import agent_from_weights
from curling_env.training.algorithms import make_trainer
from curling_env.training.sb3.env import make_env
from curling_env.training.soap import SOAP
from tests.training.small import games_in_play, small

KINDS = {
    "anchored": {},
    "fine": {"network__anchors": "fine"},
    "six stones": {"rules__stones_per_team": 6},
    "plain": {"network__policy": "mlp"},
    "sac": {"algo": "sac"},
    "td3": {"algo": "td3"},
}


def untrained(config):
    return make_trainer(config, None)


def trained(config):
    trainer, done = untrained(config), 0
    while done < config.steps:
        done += trainer.advance(done, config.steps).steps
    return trainer


def shaken(trainer):
    """A new policy's outputs are all near zero, which would hide most mistakes."""
    for parameter in trainer.model.policy.parameters():
        parameter.data += 0.1 * torch.randn_like(parameter)
    return trainer


@pytest.mark.parametrize("kind", KINDS)
def test_exported_weights_and_the_zip_throw_as_the_model_does(kind, tmp_path):
    config = small(**KINDS[kind])
    trainer, games = shaken(trained(config)), games_in_play(config.rules)
    actions, _ = trainer.model.predict(games.observations(), deterministic=True)
    shots = actions * (0.65, 0.375) + (0, 0.625)
    assert shots.std(axis=0).min() > 0.005
    trainer.snapshot().save(tmp_path / "model.npz")
    trainer.save(tmp_path)
    for name in ("model.npz", "model.zip"):
        agent = ce.make_agent(tmp_path / name)
        np.testing.assert_allclose(agent.choose_batch(games), shots, atol=1e-5)
        with pytest.raises(ce.InputError, match="other rules: here hog_rule is True, not False"):
            ce.evaluate(agent, "random", games=2, rules=config.rules.replace(hog_rule=True))


@pytest.mark.parametrize("kind", ["anchored", "sac", "td3"])
def test_a_restored_trainer_has_the_weights_optimiser_and_replay(kind, tmp_path):
    config = small(**KINDS[kind])
    old, new = trained(config), untrained(config)
    old.save(tmp_path)
    new.restore(tmp_path, 256)
    for name, state in old.model.get_parameters().items():
        restored = new.model.get_parameters()[name]
        torch.testing.assert_close(restored.get("state", restored), state.get("state", state))
    if kind == "sac":
        assert new.model.log_ent_coef == old.model.log_ent_coef
    if kind != "anchored":
        mine, theirs = new.model.replay_buffer, old.model.replay_buffer
        assert (mine.pos, mine.full) == (theirs.pos, True)
        np.testing.assert_array_equal(mine.next_observations, theirs.next_observations)


def test_rates_fall_over_the_whole_run_and_not_over_each_slice():
    trainer = untrained(small(ppo__learning_rate=0.01, ppo__final_share=0.2))
    rates = [trainer.advance(done, 256).metrics["train/learning_rate"] for done in (0, 64, 128)]
    assert rates == pytest.approx([0.01, 0.008, 0.006])


def test_training_starts_from_given_weights_of_the_same_shape(tmp_path):
    weights = shaken(untrained(small())).snapshot()
    weights.save(file := tmp_path / "old.npz")
    new = untrained(small(seed=9, network__start_from=str(file))).snapshot()
    np.testing.assert_equal(new.arrays, weights.arrays)
    with pytest.raises(ce.InputError, match=r"set network.layers to \[16\]"):
        untrained(small(network__start_from=str(file), network__layers=[8]))


@pytest.mark.parametrize("anchors", ["rough", "fine"])
def test_a_run_takes_the_anchors_of_the_weights_that_it_starts_from(anchors, tmp_path):
    weights = untrained(small(network__anchors=anchors)).snapshot()
    weights.save(file := tmp_path / "old.npz")
    new = untrained(small(seed=9, format=3, network__start_from=str(file))).snapshot()
    np.testing.assert_equal(new.arrays, weights.arrays)
    other = {"rough": "fine", "fine": "rough"}[anchors]
    with pytest.raises(ce.InputError, match=r"network.anchors to auto"):
        untrained(small(network__start_from=str(file), network__anchors=other))


def test_training_games_are_the_environments_with_the_result_in_the_reward():
    games = make_env(small(env__reward={"points": 0.25, "win": 3}))
    env = ce.make_sb3_env(16, seed=4, opponent="random", opening="mixed", hand="hard")
    games.seed(4)
    np.testing.assert_array_equal(games.reset(), env.reset())
    results = []
    for actions in np.random.default_rng(0).uniform(-0.5, 0.5, (24, 16, 2)):
        observations, rewards, finished, _ = games.step(actions)
        expected, points, _, infos = env.step(actions)
        signs = np.array([np.sign(np.subtract(*info.get("score", (0, 0)))) for info in infos])
        np.testing.assert_array_equal(observations, expected)
        np.testing.assert_array_equal(rewards, 0.25 * points + 3 * signs * finished)
        results += signs[finished].tolist()
    assert {1, -1} <= set(results)


def test_the_mixtures_density_is_that_of_its_samples():
    policy = shaken(untrained(small())).model.policy
    observation = torch.from_numpy(games_in_play(ce.Rules()).observations()[5])
    angles, weights = torch.linspace(-1, 1, 200), torch.linspace(-1.5, 2.5, 80)
    grid, cell = torch.cartesian_prod(angles, weights), (2 / 199) * (4 / 79)
    with torch.no_grad():
        mass = policy.evaluate_actions(observation.repeat(len(grid), 1), grid)[1].exp() * cell
        samples = policy(observation.repeat(8000, 1))[0]
    assert mass.sum() == pytest.approx(1, abs=0.01)
    mean = mass @ grid
    torch.testing.assert_close(samples.mean(0), mean, atol=0.02, rtol=0)
    torch.testing.assert_close(samples.var(0), mass @ (grid - mean) ** 2, atol=0, rtol=0.08)


def test_the_anchored_policy_mirrors_its_throw_on_a_mirrored_sheet():
    player = agent_from_weights(shaken(untrained(small())).snapshot())
    seen = games_in_play(ce.Rules()).observations()
    seen = seen[seen[:, :48:6].any(axis=1)]
    mirrored = seen * np.array([1, -1, 1, 1, -1, 1] * 8 + [1] * 6, np.float32)
    np.testing.assert_allclose(player.act(mirrored), player.act(seen) * (-1, 1), atol=1e-6)


@pytest.mark.parametrize("algo", ["sac", "td3"])
def test_returns_stop_where_a_resumed_run_began_fresh_games(algo, tmp_path):
    config = small(algo=algo, **{f"{algo}__buffer_size": 1600, f"{algo}__gradient_steps": 64})
    config = config.replace(**{algo: getattr(config, algo).replace(learning_starts=10_000)})
    trainer = untrained(config)
    for done in range(0, 80, 16):  # A step of the 16 games each time, and none of them finishes.
        if done in (32, 48):
            (folder := tmp_path / str(done)).mkdir()
            trainer.save(folder)
            trainer = untrained(config)
            trainer.restore(folder, done)
        trainer.advance(done, 256)
    buffer = trainer.model.replay_buffer
    assert buffer.pos == 5 and not buffer.dones.any()
    buffer.rewards[:5] = np.array([1, 10, 100, 1000, 10_000])[:, None]
    sample = buffer.sample(400)
    assert set(sample.rewards.flatten().tolist()) == {11, 10, 100, 11_000, 10_000}
    assert not sample.dones.any()  # The games were cut short, so their values still count.


def test_overlapping_gives_the_weights_of_taking_turns(monkeypatch):
    config = small(ppo__overlap=True, ppo__optimizer="soap", env__opponent="easy")
    at_once = trained(config).snapshot().arrays
    monkeypatch.setattr(type(config), "code_names", lambda _: ["any:Code"])  # So, one thread.
    np.testing.assert_equal(trained(config).snapshot().arrays, at_once)
    assert not np.array_equal(
        untrained(config).snapshot().arrays["head.0.bias"], at_once["head.0.bias"]
    )


def test_an_overlapped_rollout_is_played_by_the_policy_of_one_update_ago():
    trainer, policies = untrained(small(ppo__overlap=True, ppo__learning_rate=0.02)), []
    for done in (0, 64, 128):
        policies.append(copy.deepcopy(trainer.model.policy))
        trainer.advance(done, 256)
    rollout = next(trainer.model.rollout_buffer.get())
    played_by = [
        torch.allclose(p.evaluate_actions(*rollout[:2])[1], rollout.old_log_prob, atol=1e-4)
        for p in policies
    ]
    assert played_by == [False, True, False]


def test_soap_fits_correlated_inputs_sooner_than_adam():
    errors = []
    for kind in (SOAP, torch.optim.Adam):
        normal = functools.partial(torch.randn, generator=torch.Generator().manual_seed(0))
        mixing = torch.logspace(0, -2, 12)[:, None] * torch.linalg.qr(normal(12, 12))[0]
        truth, weights = normal(3, 12), torch.zeros(3, 12, requires_grad=True)
        optimiser = kind([weights], 0.1)
        for step in range(400):
            optimiser.param_groups[0]["lr"] = 0.1 * (1 - step / 400)
            optimiser.zero_grad()
            misses = normal(64, 12) @ mixing @ (weights - truth).T + 0.03 * normal(64, 3)
            misses.square().mean().backward()
            optimiser.step()
        errors.append((weights - truth).norm().item())
    assert errors[0] < 0.7 * errors[1]


def test_a_zip_trained_with_soap_goes_on_learning_in_stable_baselines3(tmp_path):
    trainer = trained(small(ppo__overlap=True, ppo__optimizer="soap"))
    trainer.save(tmp_path)
    model = PPO.load(tmp_path / "model.zip", ce.make_sb3_env(16, opponent="random")).learn(64)
    assert {state["count"] for state in model.policy.optimizer.state.values()} == {10}


@pytest.mark.parametrize("algorithm", [PPO, SAC, TD3])
def test_every_argument_of_the_built_in_algorithms_is_a_key(algorithm):
    keys = small(algo=algorithm.__name__.lower()).learner_keys()
    set_by_the_run = {"policy", "env", "seed", "tensorboard_log", "_init_setup_model"}
    assert inspect.signature(algorithm).parameters.keys() - keys.keys() == set_by_the_run


def test_those_keys_reach_the_model():
    model = trained(small(ppo__target_kl=0.03, ppo__use_sde=True)).model
    assert (model.target_kl, model.policy.use_sde) == (0.03, True)
    model = trained(small(algo="sac", sac__train_freq=[4, "step"], sac__ent_coef="auto")).model
    steps = {float(state["step"]) for state in model.actor.optimizer.state.values()}
    assert steps == {4}  # 256 steps are 16 of each game.


def test_games_have_the_openings_in_their_shares():
    keys = {"ppo__n_steps": 1024, "ppo__stats_window_size": 9999, "network__policy": "mlp"}
    trainer = untrained(small(env__opening={"empty": 1, "random": 3}, env__count=8, **keys))
    trainer.advance(0, 10**6)
    lengths = np.array([game["l"] for game in trainer.model.ep_info_buffer])
    assert set(lengths) == {6, 8}  # The random opening makes one of each end's four throws.
    assert np.mean(lengths == 8) == pytest.approx(0.25, abs=0.06)
