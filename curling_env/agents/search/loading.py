"""The search player that some weights are for."""

from typing import Any

from curling_env.agents.search.designs import DESIGNS
from curling_env.agents.search.player import SearchModel, SearchPlayer
from curling_env.agents.search.replies import ReplySearchPlayer
from curling_env.agents.search.scoreboard import ScoreboardPlayer
from curling_env.agents.weights import Weights
from curling_env.game.shots import Hand


def load(weights: Weights, hand: Hand, **settings: Any) -> SearchPlayer:
    """The player for weights of the kind "search"."""
    design = DESIGNS[SearchModel.parse(weights.header.model, weights.source).design]
    if design.scoreboard:
        return ScoreboardPlayer(weights, hand, **settings)
    return (ReplySearchPlayer if design.replies else SearchPlayer)(weights, hand, **settings)
