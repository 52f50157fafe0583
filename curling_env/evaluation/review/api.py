"""`curling_env.review`, which is also what `curling review` runs."""

from collections.abc import Mapping
from numbers import Real
from typing import Any

from curling_env.agents.names.players import Player
from curling_env.evaluation.match import Fixture
from curling_env.evaluation.review.effort import FEWEST_GAMES, FEWEST_PLAY_OUTS, USUAL_GAMES
from curling_env.evaluation.review.of_agent import review_agent
from curling_env.evaluation.review.of_records import review_records
from curling_env.evaluation.review.record_files import MAX_RECORDS, are_records, read_records
from curling_env.evaluation.review.results import Review
from curling_env.game.games import game_of
from curling_env.game.rules import Rules, defaults_of
from curling_env.game.shots import Hand, HandLike
from curling_env.parallel.workers import Workers, using
from curling_env.support.counts import check_count
from curling_env.support.errors import InputError, show

USUAL_MINUTES = 2.0
MAX_GAMES = 10_000
MAX_PLAY_OUTS = 2**28


def check_minutes(minutes: object) -> float:
    """Return the minutes that a review may take, or refuse them."""
    if isinstance(minutes, bool) or not isinstance(minutes, Real) or not 0 < float(minutes) <= 1e4:
        raise InputError(f"minutes must be above 0 and at most 10,000, not {show(minutes)}.")
    return float(minutes)


def _refuse_for_records(**given: object) -> None:
    named = [name for name, value in given.items() if value]
    if named:
        raise InputError(
            f"The option {named[0]} is for playing an agent, and these games are recorded already."
        )


def review(
    agent: Any,
    against: Any = "hard",
    opening: str = "random",
    *,
    games: int | None = None,
    seed: int = 0,
    hand: HandLike | None = None,
    game: str | None = None,
    rules: Rules | Mapping[str, Any] | None = None,
    settings: Mapping[str, Any] | None = None,
    opponent_hand: HandLike = "hard",
    judge: Any = None,
    play_outs: int | None = None,
    minutes: float = USUAL_MINUTES,
    player: str | None = None,
    workers: int | Workers = 1,
    ray: str | None = None,
    progress: bool = False,
) -> Review:
    """Find out why an agent loses: play games, and measure what each of its decisions cost.

    A cost is what it would gain by changing that one throw, and then playing on as itself.

    Args:
        agent: whatever `evaluate` takes. Or recorded games, which a search's own values then
            judge: a `GameRecord`, its file, a `.dcl2` log, a folder of those, or a list.
        against, opening: one opponent, and `empty`, `random` or `mixed`.
        games: 200 unless the agent is too slow for that. Of recorded games, the first so many.
        seed, game, rules, settings, opponent_hand: as for `evaluate`, whose games these are.
        hand: the agent's, by default Hard's. For records it replaces those that they name.
        judge: proposes the other shots. By default it is the game's strongest search. Any agent
            can, but only a search can judge records.
        play_outs: about how many in all. It is 262,144 unless the agent is too slow for that.
        minutes: about the most that one core should take. It can only lower `games` and
            `play_outs`, and only where they are not given. With both given, results repeat exactly.
        player: in recorded games, whose throws to add up: a name, `coral` or `mint`.
        workers, ray: a number of processes, or a cluster's address. Neither changes the results.
        progress: show a bar on standard error.
    """
    seconds = 60 * check_minutes(minutes)
    if are_records(agent):
        _refuse_for_records(
            against=against != "hard",
            opening=opening != "random",
            seed=seed,
            game=game,
            rules=rules,
            settings=settings,
            opponent_hand=opponent_hand != "hard",
            play_outs=play_outs is not None,
            minutes=minutes != USUAL_MINUTES,
        )
        most = None if games is None else check_count("The number of games", games, MAX_RECORDS)
        records = read_records(agent, most)
        given = None if hand is None else Hand.parse(hand)
        with using(workers, ray) as pool:
            return review_records(
                records, judge, pool, player=player, hand=given, progress=progress
            )
    if player is not None:
        raise InputError("The option player picks a team of recorded games, and this is an agent.")
    count = USUAL_GAMES if games is None else games
    count = check_count("The number of games", count, MAX_GAMES, FEWEST_GAMES)
    if play_outs is not None:
        what = "The number of play-outs"
        play_outs = check_count(what, play_outs, MAX_PLAY_OUTS, FEWEST_PLAY_OUTS)
    chosen = Rules.over(defaults_of(game), rules)
    reviewed = Player.of(agent, "hard" if hand is None else hand, settings)
    fixture = Fixture(reviewed, Player.of(against, opponent_hand), chosen, opening, count, seed)
    proposer = Player.of(game_of(chosen).analyst if judge is None else judge, reviewed.hand)
    with using(workers, ray) as pool:
        return review_agent(
            fixture,
            proposer,
            pool,
            seconds=seconds,
            fit_games=games is None,
            play_outs=play_outs,
            progress=progress,
        )
