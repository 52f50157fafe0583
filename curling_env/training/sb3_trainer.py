"""TD3's noise under the name by which the first release's `.zip` files import it."""

from curling_env.training.sb3.built_in import BatchNoise as _BatchNoise

__all__ = ["_BatchNoise"]
