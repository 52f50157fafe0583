"""The words that go with a position or a throw, in frames and in text."""

from collections.abc import Sequence

from curling_env.game.house_rules import HOUSE_RULES
from curling_env.game.records import GameRecord
from curling_env.game.rules import TEAMS, Team
from curling_env.game.state import GameState, Stone, Throw

_REMOVED = dict(HOUSE_RULES.values())


def end_caption(state: GameState) -> str:
    """Which end it is."""
    if state.is_over:
        return "Final score"
    if state.end > state.rules.ends:
        return f"Extra end {state.end - state.rules.ends}"
    return f"End {state.end} of {state.rules.ends}"


def count_caption(scoring: Sequence[Stone]) -> str:
    """Which team lies how many."""
    return f"{scoring[0].team.title()} lies {len(scoring)}" if scoring else "Nobody counts yet"


def state_caption(state: GameState) -> str:
    """The count, or the result of a finished game."""
    if not state.is_over:
        return count_caption(state.scoring)
    return f"{state.winner.title()} wins" if state.winner else "A draw"


def forfeit_of(record: GameRecord) -> Team | None:
    """The team that gave up the game, if the record's `about` names one.

    A game that was played out has no forfeit, but a server scores an end that was given up at its
    last stone, which may be the game's last.
    """
    named = record.about.get("forfeit")
    if named not in TEAMS:
        return None
    last = record.throws[-1] if record.throws else None
    given_up_last = last is not None and last.shot is None and last.after is not None
    return Team(named) if given_up_last or not record.states()[-1].is_over else None


def forfeit_caption(loser: Team) -> str:
    """The result of a game that was given up."""
    return f"{loser.other.title()} wins by forfeit"


def outcome_caption(throw: Throw) -> str:
    """What a throw came to."""
    if throw.points == 0:
        return "A blank end"
    if throw.points is not None:
        team = "Coral" if throw.points > 0 else "Mint"
        verb = "scores" if team == throw.before.hammer.title() else "steals"
        return f"{team} {verb} {abs(throw.points)}"
    if throw.shot is None:
        return f"{throw.before.to_throw.title()} skips a stone"
    return _REMOVED[throw.rule_broken] if throw.rule_broken else state_caption(throw.after)
