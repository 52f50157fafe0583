"""Dice Curling: the luck-only twin of the table game, with exact odds."""

from curling_env.dice.game import DiceGame
from curling_env.dice.odds import Chances, Odds, exact_odds, win_chances
from curling_env.dice.rules import DiceRules
from curling_env.dice.simulation import Sample, simulate

__all__ = [
    "Chances",
    "DiceGame",
    "DiceRules",
    "Odds",
    "Sample",
    "exact_odds",
    "simulate",
    "win_chances",
]
