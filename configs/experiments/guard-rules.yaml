# What do the guard rules do? One search plays itself on ice with no free guard zone, with four
# rocks, with five, and with five and no-tick.
#   curling experiment guard-rules --out runs/guard-rules
format: 1
experiment: guard-rules
seed: 3  # The study was tried out on seed 0.
player: ice-master  # It was trained on all four rules alike.
budget: 250  # Throws simulated for each decision, on average.
hands: [hard, normal]
ends: 10
games: 150  # Whole games, for each rule and hand.
comeback_games: 600  # From two down with the hammer and two ends left.
