"""The aimed environments: three public wrappers around any form of the game."""

from collections.abc import Callable
from functools import partial
from typing import Any

from curling_env.envs.single import TableCurlingEnv
from curling_env.envs.vector import TableCurlingVectorEnv
from curling_env.envs.wrappers.aimed import AimedActions, StoneFeatures
from curling_env.envs.wrappers.mirror import Mirror


def make_aimed(form: Callable[..., Any], /, flat: bool = False, **options: Any) -> Any:
    """Make a form of the game, mirror it by its best stone, aim it and describe its stones."""
    return StoneFeatures(AimedActions(Mirror(form(**options), "best"), flat))


make_single = partial(make_aimed, TableCurlingEnv)
make_vector = partial(make_aimed, TableCurlingVectorEnv)
