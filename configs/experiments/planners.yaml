# The example planners beside the shipped searches, by the throws that each simulates. In a clone:
#   curling experiment configs/experiments/planners.yaml
format: 1
experiment: budget
seed: 1
players:
  - champion  # The others are compared with the first.
  - master
  - agents/kr_uct.py
  - agents/kr_uct.py@leaves=play_outs
  - agents/planner.py
opponents: [hard, champion]
games: {300: 200, 1500: 400, 6000: 100}  # for each budget
