# The champion's strength over the throws that it may simulate, from random openings.
#   curling experiment budget --out runs/budget
format: 1
experiment: budget
seed: 0
agent: champion
opponents: [hard, points@budget=300]
games: {100: 1000, 300: 1000, 1500: 500, 6000: 200, 35_000: 60}  # for each budget
