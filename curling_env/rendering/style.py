"""The colours and proportions that frames and figures share."""

from curling_env.game.rules import Team
from curling_env.reporting import plots

CORAL, GOLD, INK = plots.CORAL, plots.GOLD, plots.INK
MINT = "#4fdcb0"
ICE = "#f3f9fd"
WHITE = "#ffffff"
CARD = "#203453"
MUTED = "#93a7c4"
BUMPER = "#4a6691"
LINE = "#b4c8dc"
HOG = "#d9788f"
GRANITE = "#59636f"

TEAM_COLOURS = {Team.CORAL: CORAL, Team.MINT: MINT}
PATH_COLOURS = {Team.CORAL: "#d63f2c", Team.MINT: "#0f9470"}
"""Darker, for thin lines on ice or paper."""
MARK_COLOURS = {Team.CORAL: WHITE, Team.MINT: INK}
"""Coral carries a light dot and Mint a dark diamond, so they differ without colour too."""

RINGS = ((1.0, "#9cc7f0"), (2 / 3, WHITE), (1 / 3, "#5f8fdc"), (1 / 8, WHITE))
"""Each ring's share of the house's radius, and its colour, from the outside in."""

CAP = 0.76
MARK = 0.3
GLOW = 1.3
"""The radii of a stone's coloured cap, its mark and its gold, as shares of its own."""
DIAMOND = 1.45
"""A diamond's corners reach this much further than a dot's edge, so the two look as large."""
