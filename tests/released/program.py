"""A user's program over the whole first release. README.md says how its output was recorded."""

import json
import sys

from tests.released import commands, games, online, runs
from tests.released.tools import in_empty_folder

PARTS = {
    part.__name__: part
    for part in (
        *(games.engine, games.single, games.vector, games.wrappers, games.pettingzoo),
        *(commands.names, commands.players, commands.evaluate, commands.tournament),
        *(commands.analyze, commands.records, commands.dice, commands.experiment, online.room),
        *(games.sb3_env, runs.zips),
        *(runs.run_ppo, runs.run_sac, runs.run_td3, runs.run_self_play, runs.run_distil),
    )
}


def as_text(results):
    """JSON with a line for each result."""
    lines = (f"{json.dumps(key)}: {json.dumps(value)}" for key, value in results.items())
    return "{\n" + ",\n".join(lines) + "\n}"


if __name__ == "__main__":
    print(as_text(in_empty_folder(PARTS[sys.argv[1]])))
