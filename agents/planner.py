"""A planner to copy and change. It looks two throws ahead: its own, and the best reply to that.

curling evaluate agents/planner.py --against hard --games 200
curling evaluate agents/planner.py --against hard --games 200 --set replies=0
curling evaluate agents/planner.py --against hard --games 20 --game ice
"""

import numpy as np

import curling_env as ce


def rate(games: ce.GameBatch, team: int) -> np.ndarray:
    """(k,) how good each position is for a team, from -1 to 1.

    This is the part to improve. It has learned nothing, while `ce.forecast` asks a network.
    """
    seen = games.observations()  # Each from the side of the team that throws next.
    # Each stone has six numbers, and the last six are the game's.
    present = seen[:, 0:-6:6]
    distance = seen[:, 3:-6:6]
    hammer = seen[:, -4]
    lead = seen[:, -2]
    count = seen[:, -1]
    sides = np.repeat([1, -1], games.rules.stones_per_team)
    closeness = (present * np.maximum(1.2 - distance, 0)) @ sides
    margin = lead + 0.6 * count + 0.5 * closeness + (hammer - 0.5)
    # Past a point or two, more points add little to the chance of winning.
    ratings = np.tanh(np.where(games.over, 2 * lead, margin / 2))
    return np.where(games.to_throw == team, ratings, -ratings)


class Planner:
    """Minimax over sampled shots, averaged over the errors of its own hand.

    Args:
        hand: its errors, which whoever runs the game passes in.
        shots: how many it tries exactly.
        kept: how many of the best of those it looks further into.
        errors: how many times it throws each kept shot with its hand.
        replies: how many answers it tries to each result. 0 looks only one throw ahead.
        budget: scales `shots`, `kept` and `replies`, so that it simulates at most so many throws.
    """

    def __init__(
        self,
        hand: ce.Hand | str = "hard",
        shots: int = 600,
        kept: int = 16,
        errors: int = 4,
        replies: int = 60,
        budget: int | None = None,
    ) -> None:
        if min(shots, kept, errors) < 1 or replies < 0:
            raise ce.InputError("shots, kept and errors must be 1 or more, and replies 0 or more.")
        if budget is not None:
            scale = budget / (shots + kept * errors * (1 + replies))
            kept = round(kept * scale ** (0.5 if replies else 1))
            replies = int(replies * scale**0.5)
            shots = int(budget) - kept * errors * (1 + replies)
            if min(shots, kept) < 1:
                raise ce.InputError(f"A budget of {budget} is too small for these settings.")
        self.hand = hand
        self.shots = shots
        self.kept = kept
        self.errors = errors
        self.replies = replies

    def after_best_reply(
        self, games: ce.GameBatch, team: int, rng: np.random.Generator
    ) -> np.ndarray:
        """(k,) each position's rating for a team once the other has made its best throw."""
        replies = ce.propose_shots(games, self.replies, seed=int(rng.integers(2**63)))
        answered = games.play(replies)  # k * replies games.
        return rate(answered, team).reshape(len(games), self.replies).min(axis=1)

    def choose(self, state: ce.GameState, rng: np.random.Generator) -> ce.Shot | ce.IceShot:
        """The shot that leaves the other team the least."""
        game = ce.GameBatch.of([state])
        team = int(game.to_throw[0])

        shots = ce.propose_shots(game, self.shots, seed=int(rng.integers(2**63)))
        kept = shots[:, np.argsort(-rate(game.play(shots), team))[: self.kept]]

        # `play` leaves `game` as it was, and each copy of a shot draws an error of its own.
        copies = kept.repeat(self.errors, axis=1)
        after = game.play(copies, hand=self.hand, seed=int(rng.integers(2**63)))
        ratings = rate(after, team)
        if self.replies and game.throws_left[0] > 1:
            # Its own rating breaks the tie between shots that have the same answer.
            ratings = 0.1 * ratings + self.after_best_reply(after, team, rng)
        best = kept[0, ratings.reshape(-1, self.errors).mean(axis=1).argmax()]
        return ce.Shot(*best) if len(best) == 2 else ce.IceShot(*best)
