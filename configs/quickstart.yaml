# The quickstart's run: the default recipe, cut short.
format: 3
steps: 300_000
evaluation: {times: 6, games: 100}
