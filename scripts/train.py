"""The same as `curling train`."""

import sys

from curling_env.cli.main import run

if __name__ == "__main__":
    sys.exit(run(["train", *sys.argv[1:]]))
