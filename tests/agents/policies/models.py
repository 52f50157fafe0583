"""Tiny Stable-Baselines3 models."""

import torch
from sb3_contrib import ARS, TRPO, MaskablePPO, RecurrentPPO
from sb3_contrib.common.maskable.utils import get_action_masks
from stable_baselines3 import A2C, PPO

import curling_env as ce
from tests.agents.policies.tools import GAME, OPTIONS

AIMED = "TableCurlingAimed-v0"


def batch(env_id=GAME, **options):
    return ce.make_sb3_env(2, env_id, **OPTIONS | options)


def trained(algorithm, env, policy="MlpPolicy", **settings):
    """A model that has been through one update, with weights large enough to vary its throws."""
    if algorithm in (PPO, MaskablePPO, RecurrentPPO, TRPO):
        settings |= {"n_steps": 8, "batch_size": 8}
    elif algorithm not in (A2C, ARS):
        settings |= {"buffer_size": 50, "learning_starts": 8, "batch_size": 4}
    settings.setdefault("policy_kwargs", {"net_arch": [8]})
    model = algorithm(policy, env, seed=0, **settings).learn(12)
    for name, weights in model.policy.named_parameters():
        if name.startswith(("action_net", "q_net.", "quantile_net.")):
            torch.nn.init.normal_(weights, std=0.2)
    if normaliser := model.get_vec_normalize_env():
        normaliser.training = False
    return model


def predictor(model):
    def act(observations):
        masked = isinstance(model, MaskablePPO)
        masks = {"action_masks": get_action_masks(model.get_env())} if masked else {}
        return model.predict(observations, deterministic=True, **masks)[0]

    return act
