"""The `curling` command: one thin module a subcommand."""
