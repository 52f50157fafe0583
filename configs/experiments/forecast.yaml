# Whether the chances that ce.forecast gives come true, along a search's games against itself.
#   curling experiment forecast --out runs/forecast
format: 1
experiment: forecast
seed: 0
player: null  # the game's own: master, or ice-master on ice
games: 1000
rules: {}
