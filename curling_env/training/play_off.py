"""Whether an earlier model of a run is measurably better than its latest, at the run's own goal."""

from pathlib import Path

import numpy as np

from curling_env.agents.names.players import make_agent
from curling_env.evaluation.benchmark import evaluate
from curling_env.parallel.workers import Workers
from curling_env.training.settings import ITSELF, TrainConfig

_FIRST_SEED = 2**61
"""Added to the evaluations' seed. The games that made a model look good must not judge it."""
_STANDARD_ERRORS = 1.96


def _rewards(model: Path, latest: Path, config: TrainConfig, workers: Workers) -> np.ndarray:
    """A model's reward in each of the play-off's games, which have the shares of training."""
    goal = config.goal()
    plan = config.evaluation
    total = sum(goal.opponents.values()) * sum(goal.openings.values())
    margins: list[int] = []
    for name, opponent_share in goal.opponents.items():
        opponent = make_agent(latest, config.hand, **plan.agent) if name == ITSELF else name
        for opening, opening_share in goal.openings.items():
            games = round(plan.games * opponent_share * opening_share / total)
            if games == 0:
                continue
            results = evaluate(
                model,
                [opponent],
                opening,
                hand=config.hand,
                opponent_hand=goal.opponent_hand,
                games=games,
                seed=_FIRST_SEED + plan.seed % _FIRST_SEED + len(margins),
                rules=config.rules,
                randomize=goal.randomize,
                hidden=plan.hidden and bool(goal.randomize),
                settings=plan.agent,
                workers=workers,
            )
            margins.extend(results.margins[0])
    return goal.points * np.array(margins) + goal.win * np.sign(margins)


def wins_play_off(earlier: Path, latest: Path, config: TrainConfig, workers: Workers) -> bool:
    """Whether the earlier model earns more than the latest, in the same games, beyond luck."""
    gains = _rewards(earlier, latest, config, workers) - _rewards(latest, latest, config, workers)
    # Between equals, each game's gain is as likely to have either sign.
    standard_error = np.sqrt(np.square(gains).sum())
    return bool(gains.sum() > _STANDARD_ERRORS * standard_error)
