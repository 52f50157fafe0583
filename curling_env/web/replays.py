"""A saved game as the page replays it, with what its `about` says of the hands and a forfeit."""

import json
import random

from curling_env.evaluation.review.hands import hands_of
from curling_env.game.records import GameRecord
from curling_env.rendering.captions import forfeit_of
from curling_env.web.seated_game import SeatedGame
from curling_env.web.sheets import describe
from curling_env.web.views import Json, throw_view


def replay_view(record: GameRecord) -> Json:
    """The first position, and each throw with the position that it leaves."""
    hands = hands_of(record)
    game = SeatedGame(record.start, len(hands), random.Random(0))
    start = game.view()
    steps = []
    for recorded, throw in zip(record.throws, record.replay(), strict=True):
        game.note(throw, recorded.intended)
        steps.append({"throw": throw_view(throw), "game": game.view()})
    if forfeit := forfeit_of(record):
        game.forfeit = forfeit
        last_view = steps[-1]["game"] if steps else start
        last_view.update(game.view())
    stored = record.to_dict()
    return {
        "sheet": describe(record.start.rules),
        "names": stored["players"],
        "hands": [str(hand) for hand in hands],
        "server_hands": [hand and str(hand) for hand in map(record.server_hand, record.states())],
        "game": start,
        "steps": steps,
        # A browser cannot read NaN, which Python may have written there.
        "record": {**stored, "about": json.loads(json.dumps(stored["about"]), parse_constant=str)},
    }
