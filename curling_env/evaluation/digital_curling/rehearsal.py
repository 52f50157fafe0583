"""The quick level, and an end that is played before the game so that nothing loads on the clock."""

from curling_env.agents.computer import Computer
from curling_env.agents.sides import PastThrow
from curling_env.game.batch import GameBatch
from curling_env.game.rules import Rules
from curling_env.game.shots import AnyShot, shot_from
from curling_env.game.state import GameState

QUICK_LEVEL = "hard"


def quick_shot(game: GameBatch) -> AnyShot:
    """The shot of the level that throws for an agent that fails. It takes some milliseconds."""
    return shot_from(Computer(QUICK_LEVEL).choose_batch(game)[0].tolist())


def rehearse(rules: Rules) -> list[PastThrow]:
    """The throws of a first end between two quick levels. It loads all that this process needs."""
    state = GameState.new(rules)
    throws: list[PastThrow] = []
    while state.end == 1:
        shot = quick_shot(GameBatch.of([state]))
        after = GameState.from_dict(state.play(shot).to_dict())  # As a server's positions are read.
        throws.append((state, shot, after))
        state = after
    return throws
