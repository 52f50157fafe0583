"""The teams and the rules of a game."""

import enum
import functools
from typing import Self

import numpy as np
from pydantic import Field, model_validator

from curling_env.physics.table.sheet import SHEET, Physics, pack_sheet
from curling_env.support.errors import InputError, choice, show
from curling_env.support.fields import Whole
from curling_env.support.jit import pack, record
from curling_env.support.settings import Settings

MAX_STONES_PER_TEAM = 8
MAX_ENDS_PLAYED = 100
"""Extra ends stop here, with a draw, so that two players who only blank still finish."""


class Team(enum.StrEnum):
    """A team. Kernels and arrays number Coral 0 and Mint 1."""

    CORAL = "coral"
    MINT = "mint"

    @classmethod
    def parse(cls, name: object) -> "Team":
        """The team of a name in any letter case."""
        return cls(choice("team", name, ("coral", "mint")))

    @property
    def other(self) -> "Team":
        """The opposing team."""
        return Team.MINT if self is Team.CORAL else Team.CORAL

    @property
    def number(self) -> int:
        """0 for Coral and 1 for Mint."""
        return int(self is Team.MINT)


TEAMS = (Team.CORAL, Team.MINT)


class Rules(Settings):
    """The rules of a game. The defaults are the original.

    Attributes:
        stones_per_team: in each end.
        ends: before any extra ones.
        extra_ends: a level game goes on until it is decided.
        hog_rule: a thrown stone that stops short of the hog line, touching no other, is removed.
        free_guard_zone: a throw among an end's first this many may not put out of play an
            opposing stone in front of the button and outside the house. If it does, it is
            removed and the other stones go back.
        version: of the game, as in the environments' names. What is stored without one is 0.
    """

    stones_per_team: Whole = Field(4, ge=1, le=MAX_STONES_PER_TEAM)
    ends: Whole = Field(2, ge=1, le=20)
    extra_ends: bool = False
    hog_rule: bool = False
    free_guard_zone: Whole = Field(0, ge=0, le=2 * MAX_STONES_PER_TEAM)
    physics: Physics = Physics()
    version: Whole = Field(0, exclude_if=lambda version: version == 0, repr=False)

    @model_validator(mode="after")
    def _version_exists(self) -> Self:
        return self.in_version(self.version, "it")

    @property
    def game(self) -> str:
        """The name of the game, which its physics decides."""
        return self.physics.game

    def in_version(self, version: object, source: object) -> Self:
        """These rules in the version that a stored file names, or a refusal of one unknown here."""
        if isinstance(version, bool) or version not in self.physics.versions:
            raise InputError(
                f"{source} is for version {show(version)} of the game, and this curling-env plays "
                f"version {', '.join(map(str, self.physics.versions))}."
            )
        return self if version == self.version else self.replace(version=version)

    def to_dict(self) -> dict[str, object]:
        """The size of the game, and whatever else differs from the original, ready for JSON."""
        return {"stones_per_team": self.stones_per_team, "ends": self.ends, **self.changed()}

    def differences(self, other: "Rules") -> list[str]:
        """A phrase for each setting in which these rules differ: "ends is 4, not 2"."""
        mine, theirs = ({**dict(rules), **dict(rules.physics)} for rules in (self, other))
        changed = [key for key in mine if key != "physics" and mine[key] != theirs[key]]
        return [f"{key} is {mine[key]}, not {theirs[key]}" for key in changed]


_COUNTS = [name for name in Rules.model_fields if name != "physics"]
RULES = record(sheet=SHEET, **dict.fromkeys(_COUNTS, "i8"))


@functools.lru_cache(maxsize=256)
def pack_rules(rules: Rules) -> np.ndarray:
    """The `RULES` record of a `Rules`. It is shared, so nobody may change it."""
    counts = {name: getattr(rules, name) for name in _COUNTS}
    return pack(RULES, sheet=pack_sheet(rules.physics), **counts)
