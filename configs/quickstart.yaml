# The quickstart's run: the default recipe, cut short.
format: 2
steps: 500_000
evaluation: {times: 10, games: 100}
