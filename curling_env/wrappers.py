"""Wrappers for the environments.

All but `RecordVideo` take one environment, a Gymnasium vector environment, a Stable-Baselines3
`VecEnv` or our PettingZoo environment, and return the same kind. To score a policy trained under
them, pass the wrapped environment to `agent_from_policy`. `Mirror`, `AimedActions` and
`CountShaping` read the plain observation, so put them inside any wrapper that changes it.
"""

from curling_env.envs.wrappers.actions import DiscreteActions
from curling_env.envs.wrappers.aimed import AimedActions, StoneFeatures
from curling_env.envs.wrappers.image import ImageObservation
from curling_env.envs.wrappers.mirror import Mirror
from curling_env.envs.wrappers.named import DictObservation
from curling_env.envs.wrappers.shaping import CountShaping
from curling_env.envs.wrappers.video import RecordVideo

__all__ = [
    "AimedActions",
    "CountShaping",
    "DictObservation",
    "DiscreteActions",
    "ImageObservation",
    "Mirror",
    "RecordVideo",
    "StoneFeatures",
]
