"""The environments' options."""

import dataclasses
import os
from collections.abc import Mapping
from typing import Annotated, Any, Self

import numpy as np
from pydantic import (
    BeforeValidator,
    PlainSerializer,
    PlainValidator,
    ValidationInfo,
    model_validator,
)

from curling_env.envs.inputs import refuse_unknown
from curling_env.envs.layout import LAYOUTS
from curling_env.envs.opponent_labels import read_opponents
from curling_env.envs.tasks import TASKS, WHOLE_GAME, check_task_position, check_task_rules
from curling_env.game.position_files import load_positions
from curling_env.game.randomize import Randomization
from curling_env.game.rules import Rules, Team, pack_rules
from curling_env.game.shots import HANDS, OPENINGS, HandSetting, check_opening
from curling_env.game.state import GameState, read_state
from curling_env.support.errors import InputError, choice
from curling_env.support.fields import Share, one_of
from curling_env.support.jit import pack
from curling_env.support.settings import Settings

CONFIGURABLE = (
    *("opponent", "hand", "opponent_hand", "opening", "first"),
    *("positions", "position_share", "randomize"),
)
"""The options that are read only as a game begins, and so can change between games."""


def _read_task(name: object) -> str | None:
    plain = str(name).replace("-", "").replace("_", "")
    return None if name is None else choice("task", plain, TASKS)


def _read_list(positions: Any, read: ValidationInfo) -> tuple[Any, ...]:
    if isinstance(positions, str | os.PathLike):
        return load_positions(positions, read.data.get("rules"))
    if isinstance(positions, Mapping) or not np.iterable(positions):
        raise InputError("it must be a list of positions, or the name of their file")
    return tuple(positions)


class EnvOptions(Settings):
    """What `gym.make`, `gym.make_vec` and `make_sb3_env` take. An id may have other defaults.

    Attributes:
        opponent: an agent or its name, or a list or a dict of weights to draw from for each game.
            `random` and the three levels reply inside the compiled step. Any other agent is asked
            from Python, once for all its waiting games if it has `choose_batch`.
        hand: the learner's error: `exact`, `hard`, `normal`, `easy`, or bounds `(angle, weight)`.
        opponent_hand: the same for the opponent. Easy, Normal and Hard keep their own.
        opening: `empty`, `random` or `mixed`. With one stone a team it must be `empty`.
        first: who throws first in end 1: `agent`, `opponent` or `random`. In self-play it is
            `coral`, `mint` or `random`.
        reward: `points` or `win`.
        rules: a `Rules`, or a dict such as `{"stones_per_team": 6, "ends": 4}`.
        positions: those that new games go on from: a list, or a file such as a review writes.
        position_share: the share of new games that do so.
        task: makes an episode one throw: `draw`, `guard`, `takeout`, `raise` or `hammer`.
        self_play: the learner throws for both teams. There is then no `opponent`, `opponent_hand`
            or `task`.
        info: `sparse` gives a key only when it applies, and `fixed` gives every key every time.
        randomize: what to draw anew for each game. A number of the physics takes a least and a
            greatest value, or one value. `hand` takes a list of up to 100 hands or a dict of their
            shares, and replaces the option `hand`.
        hidden: the learner is not shown what `randomize` drew. `info` leaves it out, and `state`
            and `games` have the physics of `rules`.
    """

    opponent: Annotated[Any, BeforeValidator(read_opponents)] = "normal"
    hand: HandSetting = HANDS["exact"]
    opponent_hand: HandSetting = HANDS["hard"]
    opening: Annotated[str, one_of("opening", OPENINGS)] = "empty"
    first: str = "random"
    reward: Annotated[str, one_of("reward", ("points", "win"))] = "points"
    rules: Rules = Rules()
    positions: Annotated[tuple[Any, ...], PlainValidator(_read_list)] = ()
    position_share: Share = 1.0
    task: Annotated[str | None, PlainValidator(_read_task)] = None
    self_play: bool = False
    info: Annotated[str, one_of("kind of info", ("sparse", "fixed"))] = "sparse"
    randomize: Annotated[
        Randomization, PlainValidator(Randomization.parse), PlainSerializer(Randomization.to_dict)
    ] = Randomization()
    hidden: bool = False

    @classmethod
    def of(cls, given: Mapping[str, Any], *form_options: str) -> Self:
        """Check the options. An unknown one is refused with the nearest, which may be a form's."""
        if "threads" in given:
            raise InputError("Only a native batch has threads: use gym.make_vec or make_sb3_env.")
        given = dict(given)
        defaults = given.pop("default_rules", {})  # Those of the environment's name.
        refuse_unknown(given, [*cls.model_fields, *form_options])
        rules = Rules.over(defaults, given.get("rules"))
        read = {"rules": rules, "randomize": Randomization.parse(given.get("randomize"))}
        return cls.parse({**given, **read}, "The environment's options")

    def reconfigured(self, changes: Mapping[str, Any]) -> Self:
        """These options with some changed, which must be among the `CONFIGURABLE`."""
        for key in changes:
            if key in EnvOptions.model_fields and key not in CONFIGURABLE:
                raise InputError(
                    f"configure cannot change {key!r}: make a new environment instead."
                )
        refuse_unknown(changes, CONFIGURABLE)
        options = self.of({**dict(self), **changes})
        if "hand" in changes and "randomize" not in changes and self.randomize.hands:
            one_hand = dataclasses.replace(self.randomize, hands=((options.hand, 1.0),))
            options = options.replace(randomize=one_hand)
        if list(options.randomize.to_dict()) != (keys := list(self.randomize.to_dict())):
            raise InputError(
                "configure can change randomize's values but not its keys, which are "
                f"{', '.join(keys) or 'none'} here."
            )
        return options

    @model_validator(mode="after")
    def _suit_each_other(self) -> Self:
        if self.hidden and not self.randomize:
            raise InputError("hidden hides what randomize draws, so give randomize as well.")
        if self.task:
            for rules in self.randomize.extremes(self.rules):
                check_task_rules(self.task, rules)
            if keys := self.changed_of("first", "reward"):
                raise InputError(f"The option {keys[0]!r} is for whole games; a task has its own.")
        if self.self_play and (keys := self.changed_of("opponent", "opponent_hand", "task")):
            raise InputError(f"Self-play has no {keys[0]!r}: the actions are both teams' throws.")
        return self

    def changed_of(self, *keys: str) -> list[str]:
        """Those of some options that differ from their defaults."""
        return [key for key in keys if getattr(self, key) != EnvOptions.model_fields[key].default]

    def check_start(self) -> tuple[int, int]:
        """Refuse options under which no game can begin. Return the opening and who throws first."""
        # A task's default opening must not bar one stone a team, and only the hammer's has one.
        opens = not self.task or (self.task == "hammer" and self.rules.stones_per_team > 1)
        opening = check_opening(self.opening if opens else "empty", self.rules)
        teams = ("coral", "mint") if self.self_play else ("agent", "opponent")
        firsts = (*teams, "random")
        first = choice("first thrower", self.first, firsts)
        self.randomize.extremes(self.rules)
        for hand in (self.hand, *(hand for hand, _ in self.randomize.hands)):
            hand.in_game(self.rules.game)
        return OPENINGS.index(opening), firsts.index(first)

    def packed(self, same_step: bool) -> np.ndarray:
        """The layout's `setup` struct."""
        opening, first = self.check_start()
        return pack(
            LAYOUTS[self.rules.game].setup,
            rules=pack_rules(self.rules),
            hand=self.hand.in_game(self.rules.game),
            opening=opening,
            first=first,
            task=TASKS.index(self.task) if self.task else WHOLE_GAME,
            position_share=self.position_share if self.positions else 0.0,
            rewards_wins=self.reward == "win",
            self_play=self.self_play,
            same_step=same_step,
            ranges=self.randomize.packed(self.rules, self.hand),
        )

    def read_position(self, position: Any) -> GameState:
        """Check that a game can go on from a position here. One without rules takes these."""
        if isinstance(position, Mapping):
            position = {"rules": self.rules, **position}
        state = read_state(position)
        if state.rules != self.rules:
            differences = "; ".join(state.rules.differences(self.rules))
            raise InputError(f"The position has other rules than the environment: {differences}.")
        if state.is_over:
            raise InputError("The game in this position is over, so it cannot be started from.")
        last_end = state.end >= self.rules.ends
        if last_end and not self.self_play and not state.stones_left(Team.CORAL):
            raise InputError("The learner is Coral, who has no throw left in this position.")
        if self.task:
            check_task_position(self.task, state)
        self.randomize.check_position(state)
        return state
