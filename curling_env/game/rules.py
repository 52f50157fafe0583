"""The teams and the rules of a game."""

import enum
import functools
from collections.abc import Mapping
from typing import TYPE_CHECKING, Annotated, Any, Self

import numba
import numpy as np
from pydantic import Field, SerializeAsAny, WrapValidator, model_serializer, model_validator

from curling_env.game.games import DEFAULT_GAME, GAMES, game_named, game_of
from curling_env.game.ice import ICE
from curling_env.physics.solvers import SOLVERS, AnyPhysics
from curling_env.physics.table.sheet import Physics
from curling_env.support import configs
from curling_env.support.errors import InputError, choice, show
from curling_env.support.fields import Whole
from curling_env.support.jit import pack, struct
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

if TYPE_CHECKING:
    _EitherPhysics = AnyPhysics
else:  # With a union, pydantic would answer a mistake on the table with the ice's keys too.
    _PASS = WrapValidator(
        lambda given, read: given if isinstance(given, AnyPhysics) else read(given)
    )
    _EitherPhysics = Annotated[Physics, _PASS, SerializeAsAny()]


class Rules(Settings):
    """The rules of a game. The defaults are Table Curling's, and `Rules.ice()` gives the ice's.

    Attributes:
        stones_per_team: how many stones each team throws in an end.
        ends: how many ends a game has, before any extra ones.
        extra_ends: a level game goes on until it is decided.
        hog_rule: a thrown stone that stops short of the hog line, touching no other, is removed.
            On ice it always holds, for every stone.
        free_guard_zone: a throw among an end's first this many may not put out of play an
            opposing stone in front of the button and outside the house. If it does, it is
            removed and the other stones go back.
        no_tick: nor may those throws move such a stone off the centre line, if it touched that
            line. The penalty is the same. It needs a `free_guard_zone`.
        physics: the sheet and the motion of stones: a `Physics`, or an `IcePhysics`.
        version: the game's version, as in the environments' names. A file without one has 0.
    """

    stones_per_team: Whole = Field(4, ge=1, le=MAX_STONES_PER_TEAM)
    ends: Whole = Field(2, ge=1, le=20)
    extra_ends: bool = False
    hog_rule: bool = False
    free_guard_zone: Whole = Field(0, ge=0, le=2 * MAX_STONES_PER_TEAM)
    no_tick: bool = Field(False, exclude_if=lambda no_tick: not no_tick)
    physics: _EitherPhysics = Physics()
    version: Whole = Field(0, exclude_if=lambda version: version == 0, repr=False)

    @classmethod
    def ice(cls, **changes: Any) -> Self:
        """The competition's rules on ice: eight stones, ten ends, extra ends, five-rock rule."""
        return cls(**{**changes, "game": ICE.name})

    def replace(self, **changes: Any) -> Self:
        """A validated copy with some fields changed. A mapping as `physics` is for this game."""
        same = {"game": self.game} if isinstance(changes.get("physics"), Mapping) else {}
        return super().replace(**same | changes)

    @classmethod
    def over(cls, defaults: Mapping[str, Any], given: Any, source: object = None) -> Self:
        """`given`, taking what it leaves out from `defaults`, whose game it must be for."""
        given = {} if given is None else given
        rules = cls.parse({**defaults, **given} if isinstance(given, Mapping) else given, source)
        if rules.game != defaults.get("game", rules.game):
            raise InputError(
                f"The rules are for the {rules.game} game, but this is the {defaults['game']} game."
            )
        return rules

    @model_validator(mode="before")
    @classmethod
    def _read_game(cls, data: Any) -> Any:
        if not isinstance(data, Mapping):
            return data
        fields = dict(data)
        physics = fields.get("physics", {})
        own = physics.game if isinstance(physics, AnyPhysics) else None
        game = GAMES[choice("game", fields.pop("game", own or DEFAULT_GAME.name), GAMES)]
        if own not in (None, game.name):
            raise ValueError(f"the game is {game.name}, but the physics is the {own}'s")
        if game is DEFAULT_GAME:  # The fields' own defaults and types are this game's.
            return fields
        return {**game.default_rules, **fields, "physics": game.physics.parse(physics, "physics")}

    @model_serializer(mode="wrap")
    def _write_game(self, write: Any) -> Any:
        return {**self._game_key(), **write(self)}

    def _game_key(self) -> dict[str, str]:
        """The key that names the game in a file. The default game needs none."""
        return {} if game_of(self) is DEFAULT_GAME else {"game": self.game}

    @model_validator(mode="after")
    def _can_be_played(self) -> Self:
        game = game_of(self)
        for rule, reason in game.fixed_rules.items():
            if getattr(self, rule) != game.default_rules[rule]:
                raise ValueError(reason)
        if self.no_tick and not self.free_guard_zone:
            raise ValueError(
                "no_tick holds only in the free guard zone, so set free_guard_zone too"
            )
        return self.in_version(self.version, "it")

    def __setstate__(self, state: dict[str, Any]) -> None:
        # A rule that was added after these were pickled is off.
        defaults = {name: field.default for name, field in Rules.model_fields.items()}
        super().__setstate__({**state, "__dict__": defaults | state["__dict__"]})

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

    def changed(self) -> dict[str, Any]:
        """The game if it is not the table, and what differs from its defaults, ready for JSON."""
        defaults = {name: field.default for name, field in Rules.model_fields.items()}
        defaults |= game_of(self).default_rules
        values = {name: getattr(self, name) for name in _PLAIN_FIELDS}
        changed = {name: value for name, value in values.items() if value != defaults[name]}
        if physics := self.physics.changed():
            changed["physics"] = physics
        return {**self._game_key(), **changed}

    def to_dict(self) -> dict[str, object]:
        """The size of the game, and whatever else differs from its defaults, ready for JSON."""
        # A key that the benchmark changes is always written, so that it reads the same over those.
        always = ("stones_per_team", "ends", *game_of(self).benchmark_rules)
        size = {name: getattr(self, name) for name in always}
        return {**self._game_key(), **size, **self.changed()}

    def differences(self, other: "Rules") -> list[str]:
        """A phrase for each setting in which these rules differ: "ends is 4, not 2"."""
        if self.game != other.game:
            return [f"game is {self.game}, not {other.game}"]
        changed = configs.differences(self._every_setting(), other._every_setting())
        return [f"{key} is {mine}, not {theirs}" for key, mine, theirs in changed]

    def _every_setting(self) -> dict[str, Any]:
        """The rules' own settings and then those of the physics, in one flat mapping."""
        return {name: getattr(self, name) for name in _PLAIN_FIELDS} | dict(self.physics)


def defaults_of(game: object) -> dict[str, Any]:
    """The rules of a named game's benchmark, as a mapping. With None it is empty."""
    if game is None:
        return {}
    named = game_named(game)
    return {"game": named.name, **named.benchmark_rules}


def table_physics(rules: Rules, what: str) -> Physics:
    """The physics of rules for Table Curling. Other rules are refused, as `what` needs these."""
    if not isinstance(rules.physics, Physics):
        raise InputError(f"{what} is for Table Curling only, not {game_of(rules).title}.")
    return rules.physics


_PLAIN_FIELDS = [name for name in Rules.model_fields if name != "physics"]
"""The fields of `Rules` that are whole numbers or flags. Kernels see each as an integer."""
RULES = {
    game: struct(sheet=SOLVERS[game].sheet, **dict.fromkeys(_PLAIN_FIELDS, "i8")) for game in GAMES
}
SHOT_TYPES = {
    name: numba.types.UniTuple(numba.float64, len(game.wording)) for name, game in GAMES.items()
}
"""The type of each game's shot in a kernel."""


@functools.lru_cache(maxsize=256)
def pack_rules(rules: Rules) -> np.ndarray:
    """The `RULES` struct of a `Rules`. It is shared, so nobody may change it."""
    fields = {name: getattr(rules, name) for name in _PLAIN_FIELDS}
    sheet = SOLVERS[rules.game].pack_sheet(rules.physics)
    return pack(RULES[rules.game], sheet=sheet, **fields)
