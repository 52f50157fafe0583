"""The anchored policy under the name by which the first release's `.zip` files import it."""

from curling_env.training.sb3.anchored_policy import AnchoredPolicy

__all__ = ["AnchoredPolicy"]
