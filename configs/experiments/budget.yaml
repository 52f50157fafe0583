# Strength over the throws that an agent simulates. planners.yaml compares several agents so.
#   curling experiment budget --out runs/budget
format: 1
experiment: budget
seed: 0
players: [champion]
opponents: [hard, points@budget=300]
games: {100: 1000, 300: 1000, 1500: 500, 6000: 200, 35_000: 60}  # for each budget
opening: random
rules: {}
