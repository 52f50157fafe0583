"""The same as `curling evaluate`."""

import sys

from curling_env.cli.main import run

if __name__ == "__main__":
    sys.exit(run(["evaluate", *sys.argv[1:]]))
