"""Between Stable-Baselines3 models and the weights that play without torch."""

from typing import Any

import torch
from stable_baselines3 import PPO, SAC
from stable_baselines3.common.base_class import BaseAlgorithm

from curling_env.agents.names.players import make_agent
from curling_env.agents.networks.network import Architecture, NetworkPlayer
from curling_env.agents.weights import Header, Weights
from curling_env.support.errors import InputError
from curling_env.training.sb3.settings import SB3Config


def _anchored_weights(name: str, config: SB3Config) -> tuple[Weights, Architecture]:
    """The weights and the shape of the player that a run is to start from."""
    player = make_agent(name)
    if not isinstance(player, NetworkPlayer) or player.weights.header.model["policy"] != "anchored":
        raise InputError(f"network.start_from needs an anchored policy, and {name} is not one.")
    player.check_rules(config.rules)
    weights = player.weights
    return weights, Architecture.parse(weights.header.model, weights.source)


def anchors_of(config: SB3Config) -> str:
    """The name of the shots that a run's anchored policy starts from."""
    network = config.network
    if network.anchors != "auto":
        return network.anchors
    if network.start_from is None:
        return "fine"
    return _anchored_weights(network.start_from, config)[1].anchors


def _architecture(model: Any, config: SB3Config) -> Architecture:
    layers: Any = config.network.layers
    if config.anchored:
        return Architecture(
            policy="anchored",
            layers=layers,
            stone_layers=config.network.stone_layers,
            anchors=model.policy.anchors,
        )
    return Architecture(policy="mlp", layers=layers, squash=config.algo != "ppo")


def _plain_actor(model: BaseAlgorithm) -> torch.nn.Module:
    policy: Any = model.policy
    if isinstance(model, PPO):
        parts = [*policy.mlp_extractor.policy_net, policy.action_net]
    elif isinstance(model, SAC):
        parts = [*policy.actor.latent_pi, policy.actor.mu]
    else:
        parts = list(policy.actor.mu)
    linear = torch.nn.ModuleList(part for part in parts if isinstance(part, torch.nn.Linear))
    return torch.nn.ModuleDict({"actor": linear})


def export(model: BaseAlgorithm, config: SB3Config) -> Weights:
    """A copy of a model's policy. The anchored one keeps its critic, so training can go on."""
    network = model.policy if config.anchored else _plain_actor(model)
    arrays = {name: tensor.cpu().numpy().copy() for name, tensor in network.state_dict().items()}
    shape = _architecture(model, config)
    header = Header(kind="network", rules=config.rules, model=shape.changed())
    return Weights(header, arrays)


def start_from(model: BaseAlgorithm, config: SB3Config, name: str) -> None:
    """Put a named player's weights into a fresh anchored policy of the same shape."""
    weights, shape = _anchored_weights(name, config)
    if shape != _architecture(model, config):
        raise InputError(
            f"To start from {name}, set network.layers to {list(shape.layers)}, "
            f"network.stone_layers to {list(shape.stone_layers)} and network.anchors to auto."
        )
    fresh = model.policy.state_dict()
    model.policy.load_state_dict(
        {key: torch.from_numpy(weights.array(key, *old.shape)) for key, old in fresh.items()}
    )
