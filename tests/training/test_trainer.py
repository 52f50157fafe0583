import numpy as np
import pytest
import torch

import curling_env as ce
from curling_env.agents.loading.registry import agent_from_weights
from curling_env.training.algorithms import make_trainer
from curling_env.training.sb3.env import make_env
from tests.training.small import games_in_play, small

KINDS = {
    "anchored": {},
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
    trainer.weights().save(tmp_path / "model.npz")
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
    weights = shaken(untrained(small())).weights()
    weights.save(file := tmp_path / "old.npz")
    new = untrained(small(seed=9, network__start_from=str(file))).weights()
    np.testing.assert_equal(new.arrays, weights.arrays)
    with pytest.raises(ce.InputError, match=r"set network.layers to \[16\]"):
        untrained(small(network__start_from=str(file), network__layers=[8]))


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
    player = agent_from_weights(shaken(untrained(small())).weights())
    seen = games_in_play(ce.Rules()).observations()
    seen = seen[seen[:, :48:6].any(axis=1)]
    mirrored = seen * np.array([1, -1, 1, 1, -1, 1] * 8 + [1] * 6, np.float32)
    np.testing.assert_allclose(player.act(mirrored), player.act(seen) * (-1, 1), atol=1e-6)
