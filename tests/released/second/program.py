"""A user's program over what the second release added. ../README.md says how it was recorded."""

import json
import sys
from functools import partial

from tests.released.second import files, games, manual
from tests.released.tools import in_empty_folder

PARTS = {
    **{f"agent {name}": partial(files.agent, name) for name in files.AGENTS},
    **{f"run {name}": partial(files.run, name) for name in files.RUNS},
    **{
        part.__name__: part
        for part in (
            *(files.recorded_run, files.data_sets, files.curves, files.evaluations),
            *(files.ice_record, games.table_environments, games.ice_environments),
            *(games.new_wrappers, games.ice_engine, games.batches, games.table_players),
            *(games.ice_players, manual.signatures, manual.flags, manual.defaults),
            *(manual.measuring, manual.training, manual.comparing, manual.collecting),
            manual.analysing,
        )
    },
}

if __name__ == "__main__":
    for name in sys.argv[1:]:
        print(json.dumps({name: in_empty_folder(PARTS[name])}))
