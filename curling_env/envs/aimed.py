"""The aimed environments: three public wrappers around any form of the game."""

from collections.abc import Callable
from functools import partial
from typing import Any

import numpy as np

from curling_env.compiling.parts import expect
from curling_env.envs.single import TableCurlingEnv
from curling_env.envs.vector import TableCurlingVectorEnv
from curling_env.envs.wrappers.aimed import AimedActions, StoneFeatures
from curling_env.envs.wrappers.mirror import Mirror
from curling_env.features.mirror import mirror_observations
from curling_env.features.stones import describe
from curling_env.game.encoding import observation_size
from curling_env.game.rules import Rules


def _compile_observing(rules: Rules) -> None:
    seen = np.zeros((1, observation_size(rules)), np.float32)
    mirror_observations(seen, rules.stones_per_team, 0, np.zeros(1, bool))
    describe(rules, seen)


def make_aimed(form: Callable[..., Any], /, flat: bool = False, **options: Any) -> Any:
    """Make a form of the game, mirror it by its best stone, aim it and describe its stones."""
    env = form(**options)
    aimed = StoneFeatures(AimedActions(Mirror(env, "best"), flat))
    expect(env.rules.game, [partial(_compile_observing, env.rules)])
    return aimed


make_single = partial(make_aimed, TableCurlingEnv)
make_vector = partial(make_aimed, TableCurlingVectorEnv)
