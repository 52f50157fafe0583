"""`python -m curling_env` is the `curling` command."""

from curling_env.cli.main import main

if __name__ == "__main__":
    main()
