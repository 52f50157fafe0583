"""The environments' options, checked and packed for the kernel."""

import os
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from typing import Any, Self

import numpy as np

from curling_env.agents.base import Agent, check_rules, hand_of
from curling_env.agents.computer import CompiledAgent
from curling_env.agents.loading.players import as_agent
from curling_env.envs.inputs import check_number, refuse_unknown
from curling_env.envs.stepping import FIRSTS, OPPONENT, SETUP
from curling_env.envs.tasks import DRAW, GUARD, HAMMER, RAISE, TASKS, WHOLE_GAME
from curling_env.game.rules import Rules, Team, pack_rules
from curling_env.game.shots import OPENINGS, Hand, HandLike, check_opening
from curling_env.game.state import GameState, to_records
from curling_env.support.errors import InputError, choice, show
from curling_env.support.jit import pack

MAX_OPPONENTS = 10_000


@dataclass(frozen=True)
class Options:
    """What `gym.make` may be given. docs/environment.md describes each."""

    opponent: Any = "normal"
    hand: HandLike = "exact"
    opponent_hand: HandLike = "hard"
    opening: str = "empty"
    first: str = "random"
    reward: str = "points"
    rules: Rules | Mapping[str, Any] | None = None
    positions: Sequence[GameState | Mapping[str, Any]] = ()
    position_share: float = 1.0
    task: str | None = None

    @classmethod
    def parse(cls, given: Mapping[str, Any], *form_options: str) -> Self:
        """Refuse an unknown option, naming the nearest of these or of the form's own."""
        if "threads" in given:
            raise InputError("Only a native batch has threads: use gym.make_vec or make_sb3_env.")
        refuse_unknown(given, [*(field.name for field in fields(cls)), *form_options])
        return cls(**given)


class Conditions:
    """The checked options, and the arrays in which the kernel reads them."""

    def __init__(self, options: Options, same_step: bool) -> None:
        self.rules = rules = Rules.parse({} if options.rules is None else options.rules)
        self.task = _task_number(options, rules)
        # A task's default opening must not bar one stone a team, and only the hammer's has one.
        opens = self.task == WHOLE_GAME or (self.task == HAMMER and rules.stones_per_team > 1)
        opening = check_opening(options.opening, rules if opens else Rules())
        self.names, self.agents, self.opponents = _opponents(options, rules)
        if isinstance(options.positions, Mapping | str) or not np.iterable(options.positions):
            raise InputError("The option 'positions' must be a list of positions.")
        self.positions = to_records([self.read_position(each) for each in options.positions])
        share = check_number("position_share", options.position_share, 0, 1)
        self.setup = pack(
            SETUP,
            rules=pack_rules(rules),
            hand=Hand.parse(options.hand),
            opening=OPENINGS.index(opening if opens else "empty"),
            first=FIRSTS.index(choice("first thrower", options.first, FIRSTS)),
            task=self.task,
            position_share=share if len(self.positions) else 0.0,
            rewards_wins=choice("reward", options.reward, ("points", "win")) == "win",
            same_step=same_step,
        )

    def read_position(self, position: Any) -> GameState:
        """Check that a game can go on from a position here. One without rules takes these."""
        state = read_position(position, self.rules)
        last_end = state.end >= self.rules.ends
        if last_end and not state.stones_left(Team.CORAL):
            raise InputError("The learner is Coral, who has no throw left in this position.")
        if self.task == WHOLE_GAME:
            return state
        if state.to_throw is not Team.CORAL:
            raise InputError("A task is Coral's throw, but Mint is to throw in this position.")
        if self.task == HAMMER:
            if state.stones_left(Team.MINT):
                raise InputError("The hammer task needs a position with one stone left to throw.")
            return state
        team = Team.CORAL if self.task in (GUARD, RAISE) else Team.MINT
        if self.task == DRAW and state.stones:
            raise InputError("The draw task needs a position with no stones.")
        if self.task != DRAW and not (state.stones and state.stones[0].team is team):
            raise InputError(
                f"The {TASKS[self.task]} task plays at the position's first stone, which must be "
                f"{team.title()}'s."
            )
        return state


def read_position(position: Any, rules: Rules) -> GameState:
    """An unfinished position under some rules, from a `GameState` or its dict."""
    if isinstance(position, Mapping):
        position = {"rules": rules, **position}
    state = position if isinstance(position, GameState) else GameState.from_dict(position)
    if state.rules != rules:
        differences = "; ".join(state.rules.differences(rules))
        raise InputError(f"The position has other rules than the environment: {differences}.")
    if state.is_over:
        raise InputError("The game in this position is over, so it cannot be started from.")
    return state


def _task_number(options: Options, rules: Rules) -> int:
    if options.task is None:
        return WHOLE_GAME
    name = choice("task", str(options.task).replace("-", "").replace("_", ""), TASKS)
    if name in ("guard", "raise") and rules.stones_per_team == 1:
        raise InputError(f"The {name} task needs at least two stones a team.")
    for key in ("first", "reward"):
        if getattr(options, key) != getattr(Options, key):
            raise InputError(f"The option {key!r} is for whole games; a task has its own.")
    return TASKS.index(name)


def _opponents(options: Options, rules: Rules) -> tuple[list[str], list[Agent], np.ndarray]:
    given = options.opponent
    if isinstance(given, Mapping):
        entries = list(given.items())
    else:
        entries = [(each, 1) for each in (given if isinstance(given, list | tuple) else [given])]
    if not 1 <= len(entries) <= MAX_OPPONENTS:
        raise InputError(f"There must be 1 to {MAX_OPPONENTS:,} opponents, not {len(entries)}.")
    shares = np.cumsum(
        [check_number(f"The weight of {show(entry)}", share, 0, 1e12) for entry, share in entries]
    )
    if not shares[-1]:
        raise InputError("At least one opponent must have a weight above 0.")
    hand = Hand.parse(options.opponent_hand)
    agents = [as_agent(entry, hand) for entry, _ in entries]
    packed = np.zeros(len(agents), OPPONENT)
    packed["share_up_to"] = shares / shares[-1]
    for row, agent in enumerate(agents):
        check_rules(agent, rules)
        packed["hand"][row] = hand_of(agent, hand)
        # A subclass with a choice of its own must be asked like any other agent.
        if getattr(type(agent), "choose_batch", None) is CompiledAgent.choose_batch:
            packed["compiled"][row], packed["computer"][row] = True, agent.packed[0]  # type: ignore[attr-defined]
    names = [
        os.fspath(entry) if isinstance(entry, str | os.PathLike) else type(entry).__name__
        for entry, _ in entries
    ]
    return names, agents, packed
